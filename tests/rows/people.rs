//! Several people, and an assistant, at work on the same rows.

use serde_json::json;

use super::{EAST, WEST, answers, choose, night};
use crate::mcp::Client;
use crate::review::{sheet, write_csv};
use crate::support::Scene;

on_both_databases!(
    an_older_sheet_replaces_no_newer_decision_unless_told_to,
    a_keyword_decides_its_rows_unless_they_differ,
    an_assistant_never_replaces_a_person,
    the_history_says_who_changed_what,
    a_decision_on_a_single_lookup_goes_to_the_row_that_later_asks_it,
);

const TWO_CUSTOMERS: &str = "C1,赤岩火锅,杭州,,, C2,赤岩火锅,杭州,,,";
const WITH_IDS: [&str; 2] = ["--id-column", "no"];

fn places(scene: &Scene) -> Vec<String> {
    scene.rows("SELECT place_id FROM results ORDER BY line")
}

fn an_older_sheet_replaces_no_newer_decision_unless_told_to(scene: &Scene) {
    night(scene, "a", TWO_CUSTOMERS, &WITH_IDS);
    let mut lines = sheet(scene, &[]);
    scene.enrich(&["review", "--id", "C1", "--choose", EAST, "--by", "sales"]).exits(0);
    lines[1][1] = WEST.into();
    write_csv(scene, "filled.csv", &lines);
    scene.enrich(&["review", "--import", "filled.csv"]).exits(2).logs("sales (terminal) chose 赤岩火锅(栖霞桥店)");
    assert_eq!(places(scene), [EAST, "NULL"]);
    scene.enrich(&["review", "--import", "filled.csv", "--overwrite"]).exits(0);
    assert_eq!(places(scene), [WEST, "NULL"]);

    // Nothing overrules an edit that the sheet did not show.
    night(scene, "a", "C1,赤岩火锅,杭州,,, C2,赤岩火锅,杭州,栖霞桥路77号,,", &WITH_IDS);
    lines[2][1] = WEST.into();
    write_csv(scene, "filled.csv", &lines);
    scene.enrich(&["review", "--import", "filled.csv", "--overwrite"]).exits(2).logs("栖霞桥路77号");
    assert_eq!(places(scene), [WEST, EAST]);
}

fn a_keyword_decides_its_rows_unless_they_differ(scene: &Scene) {
    night(scene, "a", TWO_CUSTOMERS, &WITH_IDS);
    scene.enrich(&["review", "赤岩火锅", "--choose", EAST]).exits(0).prints("2 rows");
    scene.enrich(&["review", "--id", "C2", "--choose", WEST]).exits(0);
    scene.enrich(&["review", "赤岩火锅", "--choose", "none"]).exits(2).logs("--id C1").logs("--id C2");
    assert_eq!(places(scene), [EAST, WEST]);
}

fn an_assistant_never_replaces_a_person(scene: &Scene) {
    night(scene, "a", TWO_CUSTOMERS, &WITH_IDS);
    choose(scene, "a", "C1", EAST);
    let (mut client, keys) = (Client::start(scene, &[]), scene.rows("SELECT row_key FROM results ORDER BY line"));
    for choice in [WEST, "undo"] {
        let refusal = client.call("decide", &json!({ "row_key": keys[0], "choice": choice })).unwrap_err();
        assert!(refusal.contains("栖霞桥店"), "{refusal}");
    }
    client.call("decide", &json!({ "row_key": keys[1], "choice": WEST })).unwrap();
    assert_eq!(answers(scene, "a"), [format!("{EAST}|person_chose"), format!("{WEST}|assistant_chose")]);
    assert_eq!(scene.rows("SELECT decided_by FROM results ORDER BY line"), ["person", "assistant"]);
}

fn the_history_says_who_changed_what(scene: &Scene) {
    night(scene, "a", TWO_CUSTOMERS, &WITH_IDS);
    scene.enrich(&["review", "--id", "C1", "--choose", EAST, "--by", "sales"]).exits(0);
    scene.enrich(&["review", "--id", "C1", "--undo", "--by", "audit"]).exits(0);
    night(scene, "a", TWO_CUSTOMERS, &["--id-column", "no", "--redo"]);
    let history = scene.enrich(&["history", "--id", "C1", "--json"]).exits(0).json();
    let told = history.as_array().unwrap().iter().map(|it| json!([it["actor"], it["channel"], it["new_status"]]));
    assert_eq!(
        told.collect::<serde_json::Value>(),
        json!([[null, "run", "ambiguous"], ["sales", "terminal", "matched"], ["audit", "terminal", "ambiguous"]])
    );
    scene.enrich(&["history", "赤岩火锅"]).exits(0).prints("sales").prints("栖霞桥店");
}

fn a_decision_on_a_single_lookup_goes_to_the_row_that_later_asks_it(scene: &Scene) {
    scene.enrich(&["lookup", "赤岩火锅", "--city", "杭州"]);
    scene.enrich(&["review", "赤岩火锅", "--choose", EAST]).exits(0);
    scene.enrich(&["lookup", "赤岩火锅", "--city", "杭州"]).exits(0).prints("栖霞桥");
    night(scene, "a", "C1,赤岩火锅,杭州,,,", &[]);
    assert_eq!(scene.rows("SELECT input, place_id FROM decisions"), [format!("a|{EAST}")]);
}

#[test]
fn a_sheet_without_states_does_not_reverse_a_later_undo() {
    let scene = Scene::new();
    night(&scene, "a", "C1,赤岩火锅,杭州,,,", &[]);
    scene.write("old.csv", format!("lookup_id,choice\n{},{EAST}\n", scene.rows("SELECT lookup_id FROM results")[0]));
    scene.enrich(&["review", "--import", "old.csv"]).exits(0);
    scene.enrich(&["review", "赤岩火锅", "--undo"]).exits(0);
    scene.enrich(&["review", "--import", "old.csv"]).exits(2).logs("--overwrite");
}

#[test]
fn the_history_names_the_shop_that_had_the_id_at_the_time() {
    let scene = Scene::new();
    night(&scene, "a", "C1,赤岩火锅,杭州,,,", &[]);
    choose(&scene, "a", "C1", EAST);
    scene.server.edit(|atlas| atlas.set("B0TEST0005", "name", "老周麻辣烫"));
    scene.run(&["--name", "a", "--refresh-after", "0s"]).exits(0);
    let told = scene.enrich(&["history", "赤岩火锅"]).stdout;
    assert!(told.matches("栖霞桥店").count() == 2 && !told.contains("老周"), "{told}");
}

#[test]
fn a_server_decides_in_the_file_that_was_restored_under_it() {
    let scene = Scene::new();
    night(&scene, "a", TWO_CUSTOMERS, &[]);
    scene.rows(&format!("VACUUM INTO '{}'", scene.path("backup").display()));
    let mut client = Client::start(&scene, &[]);
    client.call("list_doubts", &json!({})).unwrap();
    std::fs::rename(scene.path("backup"), scene.path("enrich.db")).unwrap();
    let key = scene.rows("SELECT row_key FROM results ORDER BY line").remove(0);
    client.call("decide", &json!({ "row_key": key, "choice": EAST })).unwrap();
    assert_eq!(places(&scene), [EAST, "NULL"]);
}
