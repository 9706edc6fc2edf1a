//! Stored verdicts under other rules and settings.

use serde_json::json;

use super::NOW;
use crate::support::amap::Atlas;
use crate::support::{Response, Scene};

on_both_databases!(a_run_without_a_model_leaves_a_veto_alone, new_rules_judge_old_answers_again_with_no_call);

fn a_run_without_a_model_leaves_a_veto_alone(scene: &Scene) {
    let content = json!({ "place_id": null, "reason": "it is a namesake" }).to_string();
    let veto = Response::json(200, &json!({ "choices": [{ "message": { "content": content } }] }));
    scene.server.script(move |request| request.path.ends_with("completions").then(|| veto.clone()));
    scene.list(&["半山月面馆"]);
    scene.run(&["--model", "any", "--agent", "always"]).exits(0);
    let steps: [(&[&str], &str); 6] = [
        (&[], "ambiguous|agent"),
        (&NOW, "ambiguous|agent"),
        (&["--on-ambiguous", "best"], "matched|guess"),
        (&[], "ambiguous|agent"),
        (&["--types", "050300"], "ambiguous|agent"),
        (&["--redo"], "ambiguous|agent"),
    ];
    for (flags, verdict) in steps {
        scene.run(flags).exits(0);
        assert_eq!(scene.rows("SELECT status, decided_by FROM results"), [verdict], "{flags:?}");
    }
    // The veto outlasts a search that does not find the place.
    for (is_listed, verdict) in [(false, "not_found|agent"), (true, "ambiguous|agent")] {
        scene.server.edit(|atlas| {
            *atlas = Atlas::from_fixtures();
            atlas.places.retain(|place| is_listed || place["id"] != "B0TEST0007");
        });
        scene.run(&NOW).exits(0);
        assert_eq!(scene.rows("SELECT status, decided_by FROM results"), [verdict]);
    }
}

fn new_rules_judge_old_answers_again_with_no_call(scene: &Scene) {
    scene.list(&["青禾小馆 云杉路店", "赤岩火锅 栖霞桥店", "赤岩火锅 白鹭湾店", "鲸落寿司", "雾屿咖啡"]);
    scene.run(&["--cache-for", "0s"]).exits(0);
    // What has happened to a shop since does not count against its match.
    scene.server.edit(|atlas| atlas.set("B0TEST0001", "name", "青禾小馆(云杉里店)(暂停营业)"));
    scene.run(&["--refresh-after", "0s", "--cache-for", "0s"]).exits(0);
    // As if older rules had taken the wrong branch.
    scene.rows(
        "UPDATE lookups SET (place_id, candidates) = (SELECT place_id, candidates FROM lookups WHERE keyword LIKE '%栖霞桥店')
         WHERE keyword LIKE '%白鹭湾店'; UPDATE lookups SET rules_version = NULL",
    );
    scene.server.take_requests();
    scene.run(&[]).exits(0).prints("1 earlier matches no longer hold");
    assert_eq!(scene.server.take_requests().len(), 0);
    let statuses = scene.rows("SELECT status FROM results ORDER BY line");
    assert_eq!(statuses, ["matched", "matched", "ambiguous", "not_found", "ambiguous"]);
    assert_eq!(scene.count("lookups WHERE rules_version IS NULL"), 0);
}

#[test]
fn new_rules_use_the_replies_that_are_still_cached() {
    let scene = Scene::new();
    scene.list(&["半山月面馆"]);
    scene.run(&[]).exits(0);
    scene.rows("UPDATE lookups SET rules_version = NULL, status = 'not_found', place_id = NULL, candidates = '[]'");
    scene.server.take_requests();
    scene.run(&[]).exits(0).prints("1 matched");
    assert_eq!(scene.server.take_requests().len(), 0);
}
