//! `enrich lookup` and `enrich explain`.

use serde_json::json;

use crate::support::amap::refusal;
use crate::support::{Response, Scene};

on_both_databases!(
    a_lookup_is_stored_but_adds_no_row,
    a_guess_is_marked_and_never_becomes_a_lists_match,
    explain_tells_the_story
);

fn a_lookup_is_stored_but_adds_no_row(scene: &Scene) {
    let expected = r#"{"name":"赤岩火锅(星澜广场店)","address":"望潮街200号星澜广场5层","price":"¥134","rate":"4.7","location":"120.210500,30.250300","open_time":"周一至周日 11:00-02:00"}"#;
    let arguments = ["lookup", "帮我查一下离星澜广场最近的赤岩火锅"];
    assert_eq!(scene.enrich(&arguments).exits(0).logs("IP address").stdout, format!("{expected}\n"));
    assert_eq!((scene.count("restaurants"), scene.count("results")), (1, 0));
    scene.server.take_requests();
    scene.enrich(&arguments).exits(0).prints(expected);
    assert_eq!(scene.server.take_requests().len(), 0);
}

fn a_guess_is_marked_and_never_becomes_a_lists_match(scene: &Scene) {
    scene.run(&[]).exits(0);
    let ran = scene.enrich(&["lookup", "赤岩火锅", "--city", "杭州"]);
    assert!(ran.exits(0).json()["guess"].is_string());
    assert_eq!(ran.stderr.matches("also possible: 赤岩火锅").count(), 2);
    assert_eq!(scene.rows("SELECT status FROM results WHERE keyword = '赤岩火锅'"), ["ambiguous"]);
    assert_eq!(
        scene.enrich(&["lookup", "赤岩火锅", "--city", "杭州", "--on-ambiguous", "hold"]).exits(0).json(),
        json!({})
    );
}

fn explain_tells_the_story(scene: &Scene) {
    scene.run(&[]).exits(0);
    let keyword = "离栖霞桥地铁站最近的赤岩火锅";
    let ran = scene.enrich(&["explain", keyword]);
    ran.exits(0).prints("Parsed:").prints("Call to Amap geocoding").prints("Verdict: matched 赤岩火锅(栖霞桥店)");
    scene
        .enrich(&["explain", keyword, "--format", "mermaid"])
        .exits(0)
        .prints("sequenceDiagram\n")
        .prints("enrich->>Amap_search: ");
    scene.enrich(&["explain", "never asked"]).exits(2);
    scene.rows("DELETE FROM traces");
    scene.enrich(&["explain", keyword]).exits(0).prints("expired").prints("赤岩火锅(栖霞桥店)");
}

#[test]
fn missing_fields_and_missing_places_have_their_forms() {
    let scene = Scene::new();
    let sparse = scene.enrich(&["lookup", "拾穗饺子馆 稻香路", "--city", "杭州"]).exits(0).json();
    assert_eq!(
        [&sparse["address"], &sparse["price"], &sparse["rate"], &sparse["open_time"]],
        ["稻香路105号", "暂无", "暂无", "暂无"]
    );
    assert_eq!(scene.enrich(&["lookup", "鲸落寿司", "--city", "杭州"]).exits(0).stdout, "{}\n");
    scene.enrich(&["lookup", " "]).exits(2);
}

#[test]
fn the_full_format_is_typed() {
    let record = Scene::new().enrich(&["lookup", "半山月面馆", "--city", "杭州", "--format", "full"]).exits(0).json();
    let picked = ["status", "place_id", "decided_by", "rating", "price"].map(|key| record[key].clone());
    assert_eq!(json!(picked), json!(["matched", "amap:B0TEST0007", "rules", 4.3, 26.0]));
}

#[test]
fn a_failure_prints_nothing_and_is_tried_again() {
    let scene = Scene::new();
    let arguments = ["lookup", "半山月面馆", "--city", "杭州"];
    for (infocode, code) in [("20012", 1), ("10044", 75), ("10001", 2)] {
        scene.server.script(move |request| request.is_search().then(|| refusal(infocode, "NO")));
        assert_eq!(scene.enrich(&arguments).exits(code).logs(infocode).stdout, "");
    }
    scene.server.release();
    scene.enrich(&arguments).exits(0).prints("竹影巷3号");
}

#[test]
fn a_lookup_without_a_model_leaves_a_models_veto_alone() {
    let scene = Scene::new();
    scene.list(&["半山月面馆"]);
    let veto = json!({ "choices": [{ "message": { "content": r#"{"place_id": null, "reason": "no"}"# } }] });
    scene.server.script(move |request| request.path.ends_with("completions").then(|| Response::json(200, &veto)));
    scene.run(&["--model", "any", "--agent", "always"]).exits(0);
    scene.enrich(&["lookup", "半山月面馆", "--city", "杭州"]).exits(0).prints("guess");
    assert_eq!(scene.rows("SELECT status, decided_by FROM results"), ["ambiguous|agent"]);
}
