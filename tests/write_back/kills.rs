//! A write-back that is cut short is whole and can be undone, or is not done.

use std::time::Instant;

use super::Crm;
use crate::support::Scene;
use crate::support::amap::sample_keyword;
use crate::support::database::Database;

on_three_databases!(a_kill_at_any_time_leaves_all_or_nothing);

fn a_kill_at_any_time_leaves_all_or_nothing(crm: &Crm) {
    const STEPS: u32 = 8;
    let rows: Vec<_> = (10..260).map(|id| format!("({id}, '{}', '杭州')", sample_keyword(id))).collect();
    crm.sql(&format!("INSERT INTO shops (id, name, city) VALUES {}", rows.join(", ")));
    crm.ok(&[]);
    let (began, start) = (crm.table(), Instant::now());
    crm.ok(&["write-back"]);
    let (whole, time) = (crm.table(), start.elapsed());
    crm.ok(&["write-back", "--undo"]);
    assert_ne!(whole, began);
    for step in 1..STEPS {
        for arguments in [&["write-back"][..], &["write-back", "--undo"]] {
            let mut process = crm.command(arguments).spawn().unwrap();
            std::thread::sleep(time * step / STEPS);
            process.kill().and_then(|()| process.wait()).unwrap();
            assert!([&began, &whole].contains(&&crm.table()), "step {step} of {arguments:?}");
        }
        crm.ok(&["write-back", "--undo"]);
        assert_eq!((crm.table(), crm.scene.count("differences WHERE kind = 'blank'") > 500), (began.clone(), true));
    }
}

/// Stops a command between the commit in the user's table and the note of it in ours, where a kill seldom lands.
fn cut_short(crm: &Crm, arguments: &[&str]) {
    crm.scene.rows("CREATE TRIGGER cut BEFORE UPDATE OF fingerprint ON lists BEGIN SELECT RAISE(ABORT, 'cut'); END");
    crm.enrich(arguments).exits(2).logs("could not note");
    crm.scene.rows("DROP TRIGGER cut");
}

#[test]
fn the_table_shows_whether_a_write_back_or_an_undo_was_committed() {
    let scene = Scene::new();
    std::fs::create_dir(scene.path("crm")).unwrap();
    let own = Database::sqlite(&scene.path("crm"));
    let crm = Crm::new(scene, Some(own));
    crm.ok(&[]);
    let began = crm.table();
    let asked = crm.scene.rows("SELECT lookup_id FROM results ORDER BY line");

    cut_short(&crm, &["write-back"]);
    let filled = crm.table();
    crm.ok(&[]);
    assert_eq!(crm.scene.rows("SELECT lookup_id FROM results ORDER BY line"), asked);
    assert_eq!(crm.ok(&["write-back", "--json"]).json()["cells"], 0);

    // Neither a write-back that was never committed, nor an undo that was, lets the next undo take the one before it.
    let rate = ["write-back", "--set", "stars=rating"];
    cut_short(&crm, &rate);
    crm.sql("UPDATE shops SET stars = NULL");
    crm.ok(&["write-back", "--undo"]).prints("was cut short");
    crm.ok(&rate);
    cut_short(&crm, &["write-back", "--undo"]);
    crm.ok(&["write-back", "--undo"]).prints("was cut short");
    assert_eq!(crm.table(), filled);
    crm.ok(&["write-back", "--undo"]);
    assert_eq!(crm.table(), began);
}
