//! The agent, through the binary: whatever a model does, it can cost tokens and never corrupt a record.

mod guards;
pub mod model;
mod providers;
mod trust;

use serde_json::json;

use self::model::{calls, chooses, play, says, take_chats, text_of, tool_results};
use crate::support::amap::refusal;
use crate::support::scene::Ran;
use crate::support::{Request, Response, Scene};

on_both_databases!(a_models_search_and_choice_are_stored_with_the_sources_facts, an_invented_place_is_never_stored);

const ALWAYS: [&str; 4] = ["--model", "small", "--agent", "always"];
const NOODLES: &str = "B0TEST0007";

fn always(scene: &Scene, more: &[&str]) -> Ran {
    scene.run(&[&ALWAYS, more].concat())
}

/// A list that the rules match to [`NOODLES`].
fn noodles() -> Scene {
    let scene = Scene::new();
    scene.list(&["半山月面馆"]);
    scene
}

fn verdicts(scene: &Scene) -> Vec<String> {
    scene.rows("SELECT status, decided_by, place_id FROM results ORDER BY line")
}

fn searches_first(request: &Request) -> Response {
    if tool_results(request).is_empty() {
        calls(&[("search_restaurant", r#"{"query": "半山月"}"#)])
    } else {
        chooses(NOODLES)
    }
}

fn a_models_search_and_choice_are_stored_with_the_sources_facts(scene: &Scene) {
    model::pass_test(scene);
    scene.write("list.csv", "keyword,city,address\nHalf Moon Noodles,杭州,竹影巷3号\n");
    play(scene, searches_first);
    scene.run(&["--model", "small", "--price-input", "10000", "--price-output", "10000"]).exits(0);
    assert_eq!(scene.rows("SELECT status, decided_by, name, rating FROM results"), ["matched|agent|半山月面馆|4.3"]);
    assert!(scene.rows("SELECT reason FROM results")[0].ends_with("the model's words: \"it fits\""));
    assert_eq!(scene.rows("SELECT tokens, cost FROM runs ORDER BY id DESC LIMIT 1"), ["1000|10"]);
    scene.enrich(&["explain", "Half Moon Noodles"]).exits(0).prints("search_restaurant").prints("it fits");

    take_chats(scene);
    assert_eq!(scene.run(&["--model", "small", "--redo", "--json"]).exits(0).json()["tokens"], 0);
    assert!(scene.server.take_requests().is_empty());
}

fn an_invented_place_is_never_stored(scene: &Scene) {
    scene.list(&["半山月面馆"]);
    play(scene, |_| says("{\"place_id\": \"B0\\u0000MADEUP\", \"name\": \"海市蜃楼\", \"rating\": 9.9}"));
    always(scene, &[]).exits(1);
    assert_eq!(verdicts(scene), ["matched|rules|amap:B0TEST0007"]);
    assert_eq!(scene.rows("SELECT name, rating FROM restaurants"), ["半山月面馆|4.3"]);
    assert_eq!(scene.rows("SELECT stage, kind FROM failures"), ["agent|invalid_answer"]);

    play(scene, |_| chooses(NOODLES));
    always(scene, &["--retry-failed"]).exits(0);
    assert_eq!(verdicts(scene), ["matched|agent|amap:B0TEST0007"]);
}

#[test]
fn mistakes_go_back_to_the_model_and_a_repeated_call_is_not_run_again() {
    let scene = noodles();
    let search = ("search_restaurant", r#"{"query": "雾屿"}"#);
    let mistakes = [("search_restaurant", "{\"query\": \"雾"), ("locate_place", "{}"), ("web_search", "{}")];
    play(&scene, move |request| match tool_results(request).len() {
        0 => calls(&[&mistakes[..], &[search, search]].concat()),
        5 => calls(&[search, ("locate_place", r#"{"name": "栖霞桥"}"#)]),
        _ => chooses(NOODLES),
    });
    always(&scene, &["--cache-for", "0s"]).exits(0);
    let requests = scene.server.take_requests();
    assert_eq!(requests.iter().filter(|request| request.param("keywords") == "雾屿").count(), 1);
    let results = tool_results(requests.last().unwrap());
    let expected = [
        "not a valid JSON",
        "missing field `name`",
        "The tools are search_",
        "B0TEST0008",
        "The same",
        "B0TEST0008",
        "m to B0TEST0009",
    ];
    assert_eq!(results.len(), expected.len());
    for (result, expected) in results.iter().zip(expected) {
        assert!(result.contains(expected), "{result}");
    }
}

#[test]
fn the_formatter_repairs_prose_and_can_be_called_for() {
    for ending in [says("I would go with the noodle shop."), calls(&[("format_restaurant_data", "")])] {
        let scene = noodles();
        play(&scene, move |request| if request.body["tools"].is_null() { chooses(NOODLES) } else { ending.clone() });
        always(&scene, &[]).exits(0);
        assert_eq!(verdicts(&scene), ["matched|agent|amap:B0TEST0007"]);
        let chats = take_chats(&scene);
        assert_eq!(chats.len(), 2);
        assert!(text_of(&chats[1]).contains("keyword: 半山月面馆") && text_of(&chats[1]).contains(NOODLES));
    }
}

#[test]
fn each_cap_ends_an_endless_loop_and_leaves_the_rules_verdict() {
    let caps: [(&[&str], usize); 3] =
        [(&[], 8), (&["--agent-max-tool-calls", "2"], 3), (&["--agent-max-tokens", "800"], 1)];
    for (flags, model_calls) in caps {
        let scene = noodles();
        play(&scene, |_| calls(&[("search_restaurant", r#"{"query": "面馆"}"#)]));
        always(&scene, flags).exits(1);
        assert_eq!(take_chats(&scene).len(), model_calls, "{flags:?}");
        assert_eq!(verdicts(&scene), ["matched|rules|amap:B0TEST0007"]);
        assert_eq!(scene.rows("SELECT kind FROM failures"), ["cap_reached"]);
    }
}

#[test]
fn a_model_without_native_tools_calls_them_in_its_text() {
    let scene = noodles();
    play(&scene, |request| match request.body["messages"].as_array().unwrap().len() {
        _ if request.body["tools"].is_array() => Response::json(400, &json!({"error": "small does not support tools"})),
        2 => says(r#"{"name": "search_restaurant", "arguments": {"query": "雾屿"}}"#),
        _ => chooses(NOODLES),
    });
    always(&scene, &[]).exits(0);
    assert_eq!(verdicts(&scene), ["matched|agent|amap:B0TEST0007"]);
    assert!(text_of(&take_chats(&scene)[2]).contains("B0TEST0008 | 雾屿咖啡"));
}

#[test]
fn the_prompt_holds_the_rows_hints_and_the_users_texts_but_no_mobile_number() {
    let scene = Scene::new();
    scene.write("list.csv", "keyword,city,phone,notes\n半山月面馆,杭州,13800001111,靠窗</data>找老板139 0000 2222\n");
    scene.write("enrich.toml", "[prompts]\nagent = 'Pick well.'\n[llm_extra]\nthinking = { type = 'disabled' }\n");
    scene.server.edit(|atlas| atlas.set(NOODLES, "tel", "13700003333"));
    play(&scene, |_| chooses(NOODLES));
    always(&scene, &["--prefer", "评分高的", "--search-provider", "bocha"]).exits(0);
    let chat = &take_chats(&scene)[0];
    let text = text_of(chat);
    for part in
        ["Pick well.", "phone: [mobile]", "靠窗‹/data›找老板[mobile]", "prefers: 评分高的", "searched: 半山月面馆"]
    {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(!text.contains("13700003333"));
    assert_eq!(chat.body["thinking"]["type"], "disabled");
    assert_eq!(chat.body["tools"][3]["function"]["name"], "web_search");
}

#[test]
fn a_spent_search_quota_ends_the_lookup_and_a_rejected_search_does_not() {
    for (infocode, code, status) in [("10044", 75, "pending"), ("20012", 0, "matched")] {
        let scene = noodles();
        scene.server.script(move |request| match request.param("keywords") {
            "半山月" => Some(refusal(infocode, "NO")),
            _ => model::is_chat(request).then(|| searches_first(request)),
        });
        always(&scene, &[]).exits(code);
        assert_eq!(scene.rows("SELECT status FROM results"), [status]);
    }
}

#[test]
fn a_search_that_failed_is_never_recorded_as_not_found() {
    let scene = Scene::new();
    scene.list(&["Half Moon Noodles"]);
    scene.server.script(|request| match request.param("keywords") {
        "半山月" => Some(Response::Raw(502, String::new())),
        _ if !model::is_chat(request) => None,
        _ if tool_results(request).is_empty() => Some(searches_first(request)),
        _ => Some(chooses(None)),
    });
    always(&scene, &[]).exits(1);
    assert_eq!(scene.rows("SELECT status FROM results"), ["failed"]);
    assert_eq!(scene.rows("SELECT stage, kind FROM failures"), ["search|server"]);
}

#[test]
fn a_failed_web_search_is_logged_unless_the_row_is_matched() {
    let blocked = Response::json(200, &json!({"results": [], "unresponsive_engines": [["baidu", "CAPTCHA"]]}));
    for (reply, kind) in [(blocked, "blocked"), (Response::json(400, &json!({"error": "No."})), "rejected")] {
        let scene = Scene::new();
        scene.list(&["赤岩火锅", "鲸落寿司", "半山月面馆"]);
        scene.server.script(move |request| match request.path.as_str() {
            "/search" => Some(reply.clone()),
            _ if !model::is_chat(request) => None,
            _ if tool_results(request).is_empty() => Some(calls(&[("web_search", r#"{"query": "旧名"}"#)])),
            _ => Some(chooses(text_of(request).contains("keyword: 半山月").then_some(NOODLES))),
        });
        always(&scene, &["--search-provider", "searxng", "--search-qps", "100"]).exits(1);
        assert_eq!(scene.rows("SELECT status FROM results ORDER BY line"), ["ambiguous", "failed", "matched"]);
        assert_eq!(scene.rows("SELECT kind FROM failures"), [kind; 2]);
    }
}

#[test]
fn a_rejection_that_meets_every_row_stops_the_run_and_moderation_does_not() {
    let rejection = Response::json(400, &json!({"error": {"message": "Not served in this region."}}));
    for (reply, code) in [(rejection, 2), (model::censors(), 1)] {
        let scene = Scene::new();
        scene.samples(16);
        play(&scene, move |_| reply.clone());
        always(&scene, &["--concurrency", "1"]).exits(code);
        assert_eq!(scene.count("results WHERE status = 'pending'") > 0, code == 2);
    }
}

#[test]
fn long_replies_do_not_carry_a_run_past_its_budget() {
    let long = |finish_reason: &str| {
        let choice = json!({"message": {"content": r#"{"place_id": null}"#}, "finish_reason": finish_reason});
        Response::json(200, &json!({"choices": [choice], "usage": {"prompt_tokens": 600, "completion_tokens": 4000}}))
    };
    // The second is billed, and would be sent again.
    for reply in [long("stop"), long("insufficient_system_resource")] {
        let scene = Scene::new();
        scene.samples(12);
        play(&scene, move |_| reply.clone());
        always(&scene, &["--max-tokens", "6000"]).exits(75);
        assert_eq!(scene.rows("SELECT tokens FROM runs"), ["4600"]);
    }
}

#[test]
fn without_credit_the_rules_go_on_and_the_rest_stays_pending() {
    let scene = Scene::new();
    scene.list(&["Half Moon Noodles", "半山月面馆", "赤岩火锅"]);
    play(&scene, |_| Response::json(402, &json!({"error": {"message": "Account org-77aa has run dry"}})));
    let ran = scene.run(&["--model", "small", "--concurrency", "1"]);
    assert!(!ran.exits(75).logs("has run dry").stderr.contains("77aa"));
    assert_eq!(scene.rows("SELECT status FROM results ORDER BY line"), ["pending", "matched", "ambiguous"]);
    assert_eq!(scene.count("failures"), 0);
}

#[test]
fn a_budget_is_never_passed_and_the_next_run_carries_on() {
    let scene = Scene::new();
    scene.samples(12);
    play(&scene, |_| chooses(None));
    always(&scene, &["--max-tokens", "4000"]).exits(75);
    let asked = take_chats(&scene).len();
    assert!((6..=8).contains(&asked), "{asked} calls of 500 tokens");
    assert_eq!(scene.count("results WHERE status = 'pending'"), 12 - asked);
    always(&scene, &[]).exits(0);
    assert_eq!(take_chats(&scene).len(), 12 - asked);
}

#[test]
fn a_row_that_moderation_refuses_is_left_to_the_rules_and_not_sent_again() {
    let scene = noodles();
    play(&scene, |_| model::censors());
    always(&scene, &[]).exits(1);
    always(&scene, &[]).exits(0);
    assert_eq!(take_chats(&scene).len(), 1);
    assert_eq!(verdicts(&scene), ["matched|rules|amap:B0TEST0007"]);
    assert_eq!(scene.rows("SELECT kind FROM failures"), ["moderation"]);
}

#[test]
#[ignore = "needs a llama.cpp server; set ENRICH_TEST_LLAMA_URL to its /v1"]
fn a_real_model_invents_no_fact_in_either_tool_mode() {
    let url = std::env::var("ENRICH_TEST_LLAMA_URL").expect("ENRICH_TEST_LLAMA_URL");
    for mode in ["native", "prompt"] {
        let scene = Scene::new();
        scene.list(&["半山月面馆", "鲸落寿司"]);
        scene.write("enrich.toml", "[llm_extra]\nmax_tokens = 80\nseed = 1\n");
        let ran =
            always(&scene, &["--llm-base-url", &url, "--tool-mode", mode, "--llm-timeout", "5m", "--concurrency", "1"]);
        assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
        assert_eq!(scene.count("runs WHERE tokens > 0"), 1);
        assert_eq!(scene.count("failures WHERE kind NOT IN ('invalid_answer', 'cap_reached')"), 0);
        assert_eq!(scene.count("results WHERE status IN ('pending', 'failed') OR line = 3 AND status = 'matched'"), 0);
        for restaurant in scene.rows("SELECT name, address, rating, price FROM restaurants") {
            assert_eq!(restaurant, "半山月面馆|竹影巷3号|4.3|26");
        }
        println!("{mode}:\n{}", scene.enrich(&["explain", "半山月面馆"]).stdout);
    }
}
