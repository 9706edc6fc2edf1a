//! Rates, budgets and quotas under faults, and failures that must not pass for answers.

mod network;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::amap::{refusal, sample_keyword};
use crate::support::scene::{LLM_KEY, Ran};
use crate::support::{Request, Response, Scene};

on_both_databases!(lists_that_run_together_share_one_rate);

const AGENT: [&str; 4] = ["--model", "any", "--agent", "always"];
const OPEN_FAILURES: &str = "SELECT keyword, kind FROM failures WHERE resolved_at IS NULL";

fn is_chat(request: &Request) -> bool {
    request.path.ends_with("/chat/completions")
}

/// A model's reply that costs `tokens` in all.
fn completion(place_id: Option<&str>, reason: &str, tokens: usize) -> Value {
    let message = json!({"content": json!({"place_id": place_id, "reason": reason}).to_string()});
    let usage = json!({"prompt_tokens": 600, "completion_tokens": tokens - 600});
    json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})
}

fn lists_that_run_together_share_one_rate(scene: &Scene) {
    scene.samples(1);
    scene.run(&[]).exits(0);
    let start = Instant::now();
    let runs = [1, 2, 3, 4].map(|list| {
        let (name, rows) = (format!("{list}.csv"), (0..5).map(|row| sample_keyword(list * 10 + row) + ",杭州\n"));
        scene.write(&name, format!("keyword,city\n{}", rows.collect::<String>()));
        scene.command(&["--input", &name, "--amap-qps", "8"]).spawn().unwrap()
    });
    for run in runs {
        Ran::from(run).exits(0).prints("5 matched");
    }
    // A lower bound, which load cannot break. At a rate each they would need half a second.
    assert!(start.elapsed() >= Duration::from_secs(19) / 8, "{:?}", start.elapsed());
}

/// Runs 60 rows under a budget. Returns the tokens that the provider billed, and those that the run booked.
fn spend(budget: &str, reply: impl Fn(usize) -> (usize, Response) + Send + Sync + 'static) -> (usize, usize) {
    let (scene, calls, billed) = (Scene::new(), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    scene.samples(60);
    let bill = billed.clone();
    scene.server.script(move |request| {
        let (tokens, response) = is_chat(request).then(|| reply(calls.fetch_add(1, Ordering::Relaxed)))?;
        bill.fetch_add(tokens, Ordering::Relaxed);
        Some(response)
    });
    scene.run(&[&AGENT[..], &["--concurrency", "60", "--max-tokens", budget]].concat()).exits(75).logs("--max-tokens");
    (billed.load(Ordering::Relaxed), scene.rows("SELECT tokens FROM runs")[0].parse().unwrap())
}

#[test]
fn replies_that_are_lost_count_towards_the_budget() {
    let (billed, booked) = spend("10000", |call| {
        (700, if call % 2 == 0 { Response::json(200, &completion(None, "none", 700)) } else { Response::Reset })
    });
    assert!(billed <= booked && booked <= 10_000, "billed {billed}, booked {booked}");
}

#[test]
fn a_short_first_reply_does_not_let_long_ones_pass_the_budget() {
    let (billed, booked) = spend("40000", |call| {
        let tokens = if call == 0 { 610 } else { 6000 };
        let reply = Response::json(200, &completion(None, "none", tokens));
        (tokens, Response::After(Duration::from_millis(100), Box::new(reply)))
    });
    assert!(billed == booked && billed <= 40_000, "billed {billed}, booked {booked}");
}

#[test]
fn ollama_gets_one_call_at_a_time_and_its_queue_is_outside_the_deadline() {
    const REPLY_TIME: Duration = Duration::from_millis(400);
    let (scene, arrivals) = (Scene::new(), Arc::new(Mutex::new(Vec::new())));
    scene.samples(7);
    let seen = arrivals.clone();
    scene.server.script(move |request| {
        is_chat(request).then(|| seen.lock().unwrap().push(Instant::now()))?;
        Some(Response::After(REPLY_TIME, Box::new(Response::json(200, &completion(None, "none", 700)))))
    });
    scene.run(&["--model", "ollama:small", "--agent", "always", "--llm-timeout", "2s"]).exits(0);
    let arrivals = arrivals.lock().unwrap();
    assert!(arrivals.len() == 7 && arrivals.windows(2).all(|pair| pair[1] - pair[0] >= REPLY_TIME), "{arrivals:?}");
}

#[test]
fn a_redirect_or_a_404_for_one_keyword_fails_only_its_row() {
    for status in [302, 404] {
        let scene = Scene::new();
        scene.samples(5);
        scene.server.script(move |request| {
            request.param("keywords").contains("1号").then(|| Response::Raw(status, String::new()))
        });
        scene.run(&[]).exits(1).prints("4 matched");
        assert_eq!(scene.rows(OPEN_FAILURES), ["样品餐厅1号|rejected"]);

        scene.server.script(move |request| request.is_search().then(|| Response::Raw(status, String::new())));
        scene.run(&["--retry-failed"]).exits(2).logs("check the base URL");
    }
}

#[test]
fn rows_that_need_the_quota_abroad_wait_while_the_others_go_on() {
    let scene = Scene::new();
    scene.samples(20);
    let is_abroad = |request: &Request| (0..8).any(|number| request.param("keywords") == sample_keyword(number));
    scene
        .server
        .script(move |request| is_abroad(request).then(|| refusal("10045", "USER_ABROAD_DAILY_QUERY_OVER_LIMIT")));
    scene.run(&["--concurrency", "2"]).exits(75).prints("12 matched, 0 ambiguous, 0 not found, 0 failed, 8 pending");
    scene.server.release();
    scene.run(&[]).exits(0).prints("20 matched");
}

#[test]
fn a_list_of_cities_asks_for_a_city_and_is_not_stored_as_not_found() {
    let scene = Scene::new();
    scene.write("list.csv", "keyword\n青禾小馆\n");
    let suggestion =
        json!({"keywords": [], "cities": [{"name": "宁波市", "num": "31"}, {"name": "北京市", "num": "7"}]});
    let body = json!({"status": "1", "infocode": "10000", "count": "0", "pois": [], "suggestion": suggestion});
    scene.server.script(move |request| request.is_search().then(|| Response::json(200, &body)));
    scene.run(&["--amap-version", "v3"]).exits(1).logs("宁波市").prints("--city");
    assert_eq!(scene.rows(OPEN_FAILURES), ["青禾小馆|city_needed"]);
}

#[test]
fn junk_from_a_blocked_searxng_is_not_stored_as_no_reviews() {
    let scene = Scene::new();
    scene.samples(1);
    let junk = json!({"url": "https://tools.example/", "title": "Install", "content": "Unpack it.", "engine": "bing"});
    let body = json!({"results": [junk], "unresponsive_engines": [["baidu", "CAPTCHA"]]});
    scene.server.script(move |request| (request.path == "/search").then(|| Response::json(200, &body)));
    for _ in 0..2 {
        scene.run(&["--reviews", "--search-provider", "searxng"]).exits(1).logs("baidu");
        assert_eq!(scene.count("review_checks"), 0);
    }
}

#[test]
fn a_429_that_means_no_money_is_not_retried() {
    let scene = Scene::new();
    scene.samples(3);
    let body = json!([{"error": {"code": 429, "message": "The project is over its monthly spending cap."}}]);
    scene.server.script(move |request| is_chat(request).then(|| Response::json(429, &body)));
    scene.run(&[&AGENT[..], &["--llm-concurrency", "1"]].concat()).exits(75).logs("spending cap");
    assert_eq!(scene.rows("SELECT end_reason, model_calls FROM runs"), ["quota|1"]);
}

#[test]
fn a_reply_that_was_cut_names_the_token_limit() {
    let scene = Scene::new();
    scene.samples(1);
    let body =
        json!({"choices": [{"message": {"content": "", "reasoning_content": "先想想"}, "finish_reason": "length"}]});
    scene.server.script(move |request| is_chat(request).then(|| Response::json(200, &body)));
    scene.run(&AGENT).exits(1).prints("Raise max_tokens");
    assert_eq!(scene.rows(OPEN_FAILURES), ["样品餐厅0号|cut_reply"]);
}

#[test]
fn a_key_in_a_successful_reply_is_not_stored() {
    let scene = Scene::new();
    scene.samples(1);
    let body = completion(Some("B100000000"), &format!("the key is {LLM_KEY}"), 700);
    scene.server.script(move |request| is_chat(request).then(|| Response::json(200, &body)));
    scene.run(&AGENT).exits(0);
    let stored = scene.database.dump();
    assert!(stored.contains("the key is [redacted]") && !stored.contains(LLM_KEY));
}
