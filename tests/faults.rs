//! Services that fail, throttle, hang or go down.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::amap::refusal;
use crate::support::{Request, Response, Scene};

on_both_databases!(
    a_row_that_keeps_failing_is_logged_and_the_next_run_resolves_it,
    a_permanent_failure_waits_for_retry_failed,
    an_outage_stops_the_run_and_fails_no_row,
);

const OPEN_FAILURES: &str = "SELECT line, keyword, stage, kind FROM failures WHERE resolved_at IS NULL";

fn is_about_second_sample(request: &Request) -> bool {
    request.param("keywords").contains("1号")
}

fn a_row_that_keeps_failing_is_logged_and_the_next_run_resolves_it(scene: &Scene) {
    scene.samples(3);
    scene.server.script(|request| is_about_second_sample(request).then(|| Response::Raw(502, "<html>".into())));
    scene.run(&[]).exits(1).prints("2 matched, 0 ambiguous, 0 not found, 1 failed");
    assert_eq!(scene.rows(OPEN_FAILURES), ["3|样品餐厅1号|search|server"]);

    scene.server.release();
    scene.server.take_requests();
    scene.run(&[]).exits(0).prints("3 matched");
    assert_eq!(scene.server.take_searches().len(), 1);
    assert_eq!((scene.count("failures"), scene.rows(OPEN_FAILURES).len()), (1, 0));
}

fn a_permanent_failure_waits_for_retry_failed(scene: &Scene) {
    scene.samples(2);
    scene.server.script(|request| is_about_second_sample(request).then(|| refusal("20012", "ILLEGAL_CONTENT")));
    scene.run(&[]).exits(1);
    scene.server.take_requests();
    scene.run(&[]).exits(0).prints("1 failed").prints("--retry-failed");
    assert_eq!(scene.server.take_requests().len(), 0);

    scene.run(&["--retry-failed"]).exits(1);
    assert_eq!(scene.rows("SELECT run_id, attempts FROM failures"), ["3|2"]);
    scene.server.release();
    scene.run(&["--retry-failed"]).exits(0).prints("2 matched");
}

fn an_outage_stops_the_run_and_fails_no_row(scene: &Scene) {
    scene.samples(30);
    let seen = AtomicUsize::new(0);
    scene.server.script(move |request| {
        (request.is_search() && seen.fetch_add(1, Ordering::Relaxed) >= 10).then_some(Response::Reset)
    });
    // Long enough for every row to use up its attempts.
    scene.run(&["--outage-after", "4s", "--amap-timeout", "4s"]).exits(75).logs("no answer for");
    assert_eq!(scene.rows("SELECT end_reason, matched, failed, pending FROM runs"), ["outage|10|0|20"]);
    assert_eq!(scene.count("failures"), 0);
}

#[test]
fn every_temporary_fault_is_retried() {
    let faults = [
        Response::Reset,
        Response::Held,
        Response::Raw(502, "<html>Bad Gateway</html>".into()),
        Response::Raw(200, r#"{"status":"1","po"#.into()),
        Response::Raw(200, "\n\n".into()),
        Response::Raw(429, String::new()),
        refusal("10016", "SERVER_IS_BUSY"),
        refusal("10021", "CUQPS_HAS_EXCEEDED_THE_LIMIT"),
    ];
    let scene = Scene::new();
    scene.samples(faults.len());
    let seen = AtomicUsize::new(0);
    scene.server.script(move |request| {
        request.is_search().then(|| faults.get(seen.fetch_add(1, Ordering::Relaxed)).cloned())?
    });
    scene.run(&["--amap-timeout", "3s"]).exits(0).prints("8 matched");
    let searches = scene.server.take_searches();
    assert!(searches.len() >= 16, "not every fault was met: {searches:?}");
}

#[test]
fn a_failed_search_leaves_an_earlier_answer_standing() {
    let scene = Scene::new();
    scene.samples(2);
    scene.run(&["--cache-for", "0s"]).exits(0);
    scene.server.script(|request| is_about_second_sample(request).then(|| refusal("20000", "INVALID_PARAMS")));
    scene.run(&["--redo"]).exits(1).prints("2 matched");
    assert_eq!(scene.rows(OPEN_FAILURES), ["3|样品餐厅1号|search|rejected"]);
}

#[test]
fn a_bad_key_stops_the_run_at_once() {
    let scene = Scene::new();
    scene.samples(200);
    scene.server.script(|_| Some(refusal("10001", "INVALID_USER_KEY")));
    scene.run(&["--concurrency", "4"]).exits(2).logs("AMAP_API_KEY").prints("200 pending");
    assert!(scene.server.take_requests().len() <= 4);
}

#[test]
fn one_row_that_hangs_is_not_an_outage() {
    let scene = Scene::new();
    scene.samples(2);
    scene.server.script(|request| is_about_second_sample(request).then_some(Response::Held));
    scene.run(&["--amap-timeout", "2s", "--outage-after", "6s"]).exits(1).prints("1 matched");
    assert_eq!(scene.rows(OPEN_FAILURES), ["3|样品餐厅1号|search|timeout"]);
}

#[test]
fn a_service_that_refuses_everything_is_stopped_before_it_fails_the_list() {
    for (infocode, code) in [("10099", 2), ("20003", 75)] {
        let scene = Scene::new();
        scene.samples(100);
        scene.server.script(move |request| request.is_search().then(|| refusal(infocode, "NO")));
        scene.run(&["--concurrency", "4"]).exits(code).logs("refuses every request").prints("10 failed, 90 pending");
    }
}

#[test]
fn many_refused_rows_are_still_their_own_fault_if_the_service_works() {
    let scene = Scene::new();
    scene.samples(30);
    scene
        .server
        .script(|request| request.param("keywords").starts_with("样品").then(|| refusal("20012", "ILLEGAL_CONTENT")));
    scene.run(&[]).exits(1).prints("30 failed");

    // Each limited retry takes those that have waited longest.
    for _ in 0..3 {
        scene.run(&["--retry-failed", "--limit", "10"]).exits(1);
    }
    assert_eq!(scene.count("failures WHERE attempts = 2"), 30);
}

#[test]
fn a_firewall_that_blocks_one_row_does_not_stop_the_list() {
    let scene = Scene::new();
    scene.samples(5);
    scene.server.script(|request| is_about_second_sample(request).then(|| Response::Raw(405, String::new())));
    scene.run(&[]).exits(1).prints("4 matched");
    assert_eq!(scene.rows(OPEN_FAILURES), ["3|样品餐厅1号|search|rejected"]);
}

#[test]
fn a_failure_shows_under_every_list_that_has_its_row_and_closes_with_the_last() {
    let scene = Scene::new();
    scene.samples(2);
    scene.server.script(|request| is_about_second_sample(request).then(|| refusal("20012", "ILLEGAL_CONTENT")));
    scene.run(&["--name", "one"]).exits(1);
    scene.run(&["--name", "two"]).exits(0).prints("1 earlier failures");
    for (list, still_open) in [("one", 1), ("two", 0)] {
        scene.enrich(&["forget", list]).exits(0);
        assert_eq!(scene.rows(OPEN_FAILURES).len(), still_open);
    }
}

#[test]
fn a_model_that_is_down_holds_up_only_the_rows_that_need_it() {
    let scene = Scene::new();
    scene.list(&["赤岩火锅", "样品餐厅1号", "样品餐厅2号"]);
    scene.server.script(|request| request.path.ends_with("completions").then(|| Response::Raw(503, String::new())));
    let flags =
        ["--model", "any", "--prefer", "便宜的", "--concurrency", "1", "--outage-after", "1s", "--llm-timeout", "1s"];
    scene.run(&flags).exits(75).prints("2 matched, 0 ambiguous, 0 not found, 0 failed, 1 pending");
}
