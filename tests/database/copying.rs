//! `enrich copy`.

use crate::history::{NOW, change_four_shops};
use crate::support::Scene;
use crate::support::scene::Ran;

on_both_databases!(a_copy_during_a_run_is_consistent_and_carries_on, a_target_in_use_is_refused);

const CENSUS: [&str; 7] = ["census", "--city", "杭州", "--brand", "赤岩火锅", "--name", "chain"];

fn enrich_on(scene: &Scene, database: &str, arguments: &[&str]) -> Ran {
    scene.enrich(&[arguments, &["--db", database]].concat())
}

#[test]
fn a_database_comes_back_from_postgres_the_same_and_pays_for_nothing() {
    let Some(scene) = Scene::on_postgres() else { return };
    let (postgres, list) = (scene.database.location.as_str(), ["--input", "list.csv", "--name", "shops"]);
    let on = |database: &str, arguments: &[&str]| enrich_on(&scene, database, arguments).exits(0).stdout.clone();
    // A row that known places settle has no reply of its own, and which row that is depends on timing.
    scene.write("enrich.toml", "known_places = 'ignore'\n");
    on("first.db", &list);
    on("first.db", &CENSUS);
    on("first.db", &["review", "赤岩火锅", "--choose", "amap:B0TEST0006"]);
    scene.server.edit(change_four_shops);
    on("first.db", &[&list[..], &NOW].concat());
    on("first.db", &["copy", "--to", postgres]);
    on(postgres, &["copy", "--to", "back.db"]);
    on("back.db", &["copy", "--to", "backup.db"]);

    let shown = |database: &str| {
        let mut status: serde_json::Value = on(database, &["status", "--json"]).parse().unwrap();
        status["database"].take();
        let commands: [&[&str]; 4] = [
            &["export", "--name", "shops", "--output", "-"],
            &["export", "--name", "chain", "--output", "-"],
            &["history", "赤岩火锅", "--json"],
            &["changes", "--json"],
        ];
        (status, commands.map(|arguments| on(database, arguments)))
    };
    let original = shown("first.db");
    assert!(original.1[0].contains("person") && original.1[3].contains("replaced"), "{original:?}");
    scene.server.take_requests();
    for database in [postgres, "back.db", "backup.db"] {
        assert_eq!(shown(database), original, "{database}");
        on(database, &list);
        assert_eq!(scene.server.take_requests().len(), 0, "{database}");
        // The paid replies came too, and new rows get new ids.
        on(database, &["lookup", "青禾小馆 云杉路店", "--city", "杭州", "--redo"]);
        assert_eq!(scene.server.take_searches().len(), 0, "{database}");
    }
    on(postgres, &["copy", "--to", &format!("{postgres}?currentSchema=backup")]);
    assert_eq!(scene.count("backup.results"), 12);
}

fn a_copy_during_a_run_is_consistent_and_carries_on(scene: &Scene) {
    scene.samples(300);
    let run = scene.start(&["--amap-qps", "100"]);
    scene.wait_for_rows("lookups", 20);
    let copy = scene.enrich(&["copy", "--to", "copy.db", "--json"]).exits(0).json();
    Ran::from(run).exits(0);
    let lookups = copy["tables"]["lookups"].as_u64().unwrap();
    assert!(["row_answers", "traces", "answer_changes"].iter().all(|table| copy["tables"][table] == lookups), "{copy}");
    let summary = scene.run(&["--db", "copy.db", "--json"]).exits(0).json();
    assert_eq!((&summary["matched"], &summary["lookups"]), (&300.into(), &(300 - lookups).into()));
}

fn a_target_in_use_is_refused(scene: &Scene) {
    scene.run(&[]).exits(0);
    scene.write("notes.db", "mine");
    let before = scene.database.dump();
    for target in [scene.database.location.as_str(), "notes.db"] {
        scene.enrich(&["copy", "--to", target]).exits(2).logs("not empty");
    }
    assert_eq!((scene.database.dump(), std::fs::read(scene.path("notes.db")).unwrap()), (before, b"mine".into()));
}

#[test]
fn a_killed_copy_is_no_database_and_the_same_command_starts_over() {
    let Some(scene) = Scene::on_postgres() else { return };
    scene.run(&[]).exits(0);
    let other_schema = format!("{}?currentSchema=backup", scene.database.location);
    for (target, flags) in [("copy.db", ["--db", "copy.db"]), (&other_schema, ["--schema", "backup"])] {
        // The copy stops at this table, when most of the others are done.
        let obstacle = scene.database.hold("LOCK TABLE traces");
        let mut copy = scene.command(&["copy", "--to", target]).spawn().unwrap();
        scene.wait_for_rows("pg_locks WHERE relation = 'traces'::regclass AND NOT granted", 1);
        copy.kill().and_then(|()| copy.wait()).unwrap();
        drop(obstacle);
        let status = [&["status"], &flags[..]].concat();
        scene.enrich(&status).exits(2).logs("there is no database");
        scene.enrich(&["copy", "--to", target]).exits(0);
        scene.enrich(&status).exits(0).prints("12 rows");
    }
    assert!(!scene.path("copy.db-partial").exists());
}
