//! An answer follows its row.

use super::{create_shops, decide, documented, enrich, run_on_shops};
use crate::support::Scene;

on_both_databases!(
    the_users_own_update_costs_nothing_and_keeps_every_answer,
    an_edit_that_points_elsewhere_ends_a_match_and_sets_a_decision_aside,
    rows_that_become_equal_do_not_take_each_others_places,
    undoing_an_edit_keeps_the_latest_decision,
    a_decided_row_that_comes_to_equal_another_keeps_its_decision_to_itself,
    a_row_does_not_take_the_later_decision_of_a_row_that_went,
    a_decision_stays_when_another_column_comes_to_be_read,
);

/// Rows 1 and 6 are duplicates, which come to share one lookup and its reason.
const ANSWERS: &str = "SELECT row_id, status, place_id, decided_by,
                              CASE WHEN row_id NOT IN ('1', '6') THEN reason || confidence END
                       FROM results ORDER BY row_id";

fn answer(scene: &Scene, row_id: &str) -> String {
    scene.rows(&format!("SELECT status, place_id, decided_by FROM results WHERE row_id = '{row_id}'")).concat()
}

fn decided_shops(scene: &Scene) {
    create_shops(scene);
    run_on_shops(scene, &[]).exits(0);
    decide(scene, "4", "amap:B0TEST0005");
    scene.server.take_requests();
}

fn the_users_own_update_costs_nothing_and_keeps_every_answer(scene: &Scene) {
    decided_shops(scene);
    let joined = scene.rows(&documented(scene, "Joining the results"));
    assert_eq!((joined.len(), joined[3].as_str()), (6, "4|赤岩火锅|matched|4.5|open"));
    let before = scene.rows(ANSWERS);

    scene.rows(
        "UPDATE shops AS s
         SET name = r.name, address = COALESCE(r.address, s.address), phone = COALESCE(r.phone, s.phone), lng = r.lng, lat = r.lat
         FROM results r WHERE r.row_id = CAST(s.id AS TEXT) AND r.status = 'matched'",
    );
    assert_eq!(
        scene.rows("SELECT * FROM shops WHERE id = 4"),
        ["4|赤岩火锅(栖霞桥店)|杭州|栖霞桥路77号|4000000004|120.1507|30.3108"]
    );
    assert_eq!(run_on_shops(scene, &["--dry-run", "--json"]).exits(0).json()["lookups"], 0);
    let second = run_on_shops(scene, &["--json"]);
    second
        .exits(0)
        .logs("1 kept, 5 edited, 0 added, 0 removed; 0 decisions set aside; 4 edited rows keep their matches");
    assert_eq!((&second.json()["lookups"], &second.json()["duplicates"]), (&0.into(), &2.into()));
    assert_eq!(scene.server.take_requests().len(), 0);
    assert_eq!(scene.rows(ANSWERS), before);
    assert_eq!(
        scene.rows("SELECT row_id, place_id FROM duplicate_rows ORDER BY line"),
        ["1|amap:B0TEST0001", "6|amap:B0TEST0001"]
    );
    enrich(scene, &["explain", "赤岩火锅(栖霞桥店)"]).exits(0).prints("person");
    if scene.database.is_postgres() {
        assert_eq!(
            scene.rows("SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'"),
            ["shops"]
        );
    }
}

fn an_edit_that_points_elsewhere_ends_a_match_and_sets_a_decision_aside(scene: &Scene) {
    decided_shops(scene);
    scene.rows(
        "UPDATE shops SET address = '白鹭湾路52号' WHERE id = 4; UPDATE shops SET name = '听涛阁中餐厅' WHERE id = 2",
    );
    run_on_shops(scene, &[]).exits(0).logs("4 kept, 2 edited, 0 added, 0 removed; 1 decision set aside");
    assert_eq!([answer(scene, "2"), answer(scene, "4")], ["matched|amap:B0TEST0010|rules", "ambiguous|NULL|rules"]);
}

fn rows_that_become_equal_do_not_take_each_others_places(scene: &Scene) {
    create_shops(scene);
    scene.rows("INSERT INTO shops (id, name, city, address) VALUES (7, '拾穗饺子馆', '杭州', '竹影巷58号'), (8, '赤岩火锅', '杭州', '白鹭湾路52号')");
    run_on_shops(scene, &[]).exits(0);
    assert_eq!(scene.count("results WHERE row_id IN ('3', '7', '8') AND status = 'matched'"), 3);
    let answers = || ["3", "4", "7", "8"].map(|row_id| answer(scene, row_id));
    let before = answers();
    scene.rows("UPDATE shops SET address = NULL");
    run_on_shops(scene, &[]).exits(0);
    assert_eq!((answers(), &before[1][..]), (before.clone(), "ambiguous|NULL|rules"));
}

fn undoing_an_edit_keeps_the_latest_decision(scene: &Scene) {
    decided_shops(scene);
    scene.rows("UPDATE shops SET phone = '4000000004' WHERE id = 4");
    run_on_shops(scene, &[]).exits(0);
    assert_eq!(answer(scene, "4"), "matched|amap:B0TEST0005|person");
    decide(scene, "4", "amap:B0TEST0006");
    scene.rows("UPDATE shops SET phone = NULL WHERE id = 4");
    run_on_shops(scene, &[]).exits(0);
    assert_eq!(answer(scene, "4"), "matched|amap:B0TEST0006|person");
}

fn a_decided_row_that_comes_to_equal_another_keeps_its_decision_to_itself(scene: &Scene) {
    create_shops(scene);
    scene.rows(
        "INSERT INTO shops (id, name, city, phone) VALUES
             (0, '赤岩火锅', '杭州', '4000000004'), (7, '赤岩火锅', '杭州', '0571-00000099')",
    );
    run_on_shops(scene, &[]).exits(0);
    decide(scene, "0", "amap:B0TEST0005");
    decide(scene, "7", "amap:B0TEST0006");
    let answers = || ["0", "4", "7"].map(|row_id| answer(scene, row_id));
    let before = answers();
    assert!(before[1].starts_with("ambiguous"));
    // Row 4 has these cells already, and then goes. The decisions last through each later load.
    for edit in ["UPDATE shops SET phone = NULL", "DELETE FROM shops WHERE id = 5"] {
        scene.rows(edit);
        let run = run_on_shops(scene, &["--json"]);
        assert_eq!(run.exits(0).logs("; 0 decisions").json()["lookups"], 0);
        assert_eq!(answers(), before);
    }
    scene.rows("DELETE FROM shops WHERE id = 4");
    run_on_shops(scene, &[]).exits(0);
    assert_eq!(answers(), ["matched|amap:B0TEST0005|person", "", "matched|amap:B0TEST0006|person"]);
    assert_eq!(
        scene.rows("SELECT lookup_id, line FROM input_lookups ORDER BY line"),
        scene.rows("SELECT lookup_id, MIN(line) FROM input_rows GROUP BY lookup_id ORDER BY 2")
    );
}

fn a_row_does_not_take_the_later_decision_of_a_row_that_went(scene: &Scene) {
    create_shops(scene);
    scene.rows("INSERT INTO shops (id, name, city, phone) VALUES (7, '赤岩火锅', '杭州', '0571-00000099')");
    run_on_shops(scene, &[]).exits(0);
    decide(scene, "7", "amap:B0TEST0006");
    decide(scene, "4", "amap:B0TEST0005");
    for edit in ["DELETE FROM shops WHERE id = 4", "UPDATE shops SET phone = NULL"] {
        scene.rows(edit);
        run_on_shops(scene, &[]).exits(0);
    }
    assert_eq!(answer(scene, "7"), "matched|amap:B0TEST0006|person");
}

#[test]
fn a_file_with_ids_keeps_its_answers_but_not_for_another_place_source() {
    let scene = Scene::new();
    scene.write("list.csv", "no,name,city,phone\nA,赤岩火锅,杭州,\nB,半山月面馆,杭州,\n");
    scene.run(&["--id-column", "no"]).exits(0);
    decide(&scene, "A", "amap:B0TEST0005");
    scene.write("list.csv", "no,name,city,phone\nB,半山月面馆,杭州,0571-00000007\nA,赤岩火锅(栖霞桥店),杭州,\n");
    assert_eq!(scene.run(&["--id-column", "1", "--json"]).exits(0).json()["lookups"], 0);
    assert_eq!(answer(&scene, "A"), "matched|amap:B0TEST0005|person");

    scene.run(&["--id-column", "no", "--places", &format!("{}/places.csv", crate::support::scene::FIXTURES)]).exits(0);
    assert_eq!(scene.count("results WHERE place_id LIKE 'local:%'"), 2);
}

fn a_decision_stays_when_another_column_comes_to_be_read(scene: &Scene) {
    let list = "no,name,branch,city,visits\nA,赤岩火锅,老店,杭州,7\nB,青禾小馆,云杉路店,杭州,9\n";
    scene.write("list.csv", list);
    let run = |flags: &[&str]| enrich(scene, &[&["--input", "list.csv", "--id-column", "no"], flags].concat());
    run(&["--branch-column", "none"]).exits(0);
    decide(scene, "A", "amap:B0TEST0005");

    let list = list.replace(",7", ",8") + "C,赤岩火锅,白鹭湾店,杭州,1\n";
    scene.write("list.csv", &list);
    run(&[]).exits(0).logs("; 0 decisions set aside");
    assert_eq!(
        ["A", "B", "C"].map(|id| answer(scene, id)),
        ["matched|amap:B0TEST0005|person", "matched|amap:B0TEST0001|rules", "matched|amap:B0TEST0006|rules"]
    );
}
