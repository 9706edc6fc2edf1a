//! `enrich audit`.

use serde_json::{Value, json};

use crate::export::{column, read_csv};
use crate::mcp::Client;
use crate::review::write_csv;
use crate::support::Scene;

on_both_databases!(a_checked_sample_gives_the_share_that_was_right);

fn counts(scene: &Scene) -> Value {
    let audit = scene.enrich(&["audit", "--json"]).exits(0).json();
    json!([audit["sampled"], audit["checked"], audit["right"]])
}

fn a_checked_sample_gives_the_share_that_was_right(scene: &Scene) {
    scene.samples(30);
    scene.run(&[]).exits(0);
    scene.enrich(&["audit"]).exits(0).prints("No sample");
    scene.enrich(&["audit", "--sample", "12", "--export", "sheet.csv"]).exits(0);
    assert_eq!(counts(scene), json!([12, 0, 0]));

    let drawn = read_csv(scene, "sheet.csv");
    let (keys, places, mut rows) = (column(&drawn, "row_key"), column(&drawn, "place_id"), drawn.clone());
    let choices = ["yes", "对", "1", places[3], "yes", "yes", "yes", "yes", "none", places[0], "unsure"];
    for (row, choice) in rows[1..].iter_mut().zip(choices) {
        row[1] = choice.into();
    }
    write_csv(scene, "sheet.csv", &rows);
    scene.enrich(&["audit", "--sample", "5", "--export", "sheet.csv"]).exits(2);
    scene.enrich(&["review", "--import", "sheet.csv"]).exits(0);
    Client::start(scene, &[]).call("decide", &json!({ "row_key": keys[11], "choice": "none" })).unwrap();
    assert_eq!((counts(scene), scene.count("decisions")), (json!([12, 10, 8]), 11));
    let sentence = "8 were right (80%). So we can be 95% sure that between 49% and 94.4% of the 30 automatic matches";
    scene.enrich(&["audit"]).prints(sentence).prints("2 of the sample are unchecked");
    scene.enrich(&["status"]).prints(sentence);
    scene.enrich(&["report", "--output", "report.html"]).exits(0);
    assert!(std::fs::read_to_string(scene.path("report.html")).unwrap().contains(sentence));

    scene.enrich(&["review", "--id", keys[8], "--undo"]).exits(0);
    scene.enrich(&["audit", "--export", "rest.csv"]).exits(0);
    assert_eq!(column(&read_csv(scene, "rest.csv"), "row_key"), [keys[8], keys[10], keys[11]]);

    // Next month's file has lost most rows, which changes nothing of what was measured.
    scene.samples(16);
    scene.run(&[]).exits(0);
    assert_eq!(counts(scene), json!([12, 9, 8]));
    scene.enrich(&["audit", "--sample", "500", "--export", "all.csv"]).exits(0);
    assert_eq!(counts(scene), json!([scene.count("results WHERE decided_by = 'rules'"), 0, 0]));
}
