//! A model is tested before its word counts.

use super::model::{chooses, play, reads, take_chats, text_of};
use super::verdicts;
use crate::support::amap::sample_keyword;
use crate::support::{Request, Response, Scene};

on_both_databases!(a_model_that_passes_settles_doubts_both_ways_and_is_tested_once);

const MODEL: [&str; 2] = ["--model", "small"];
/// The rules are in doubt about both.
const DOUBTS: [&str; 2] = ["半山月面馆(机场店)", "半山月烧烤"];

fn list(scene: &Scene, sure_rows: usize) {
    scene.list(&DOUBTS.map(String::from).into_iter().chain((0..sure_rows).map(sample_keyword)).collect::<Vec<_>>());
}

fn capable(request: &Request) -> Response {
    reads(request).unwrap_or_else(|| chooses(text_of(request).contains(DOUBTS[1]).then_some(super::NOODLES)))
}

fn picks_the_first(request: &Request) -> Response {
    chooses(text_of(request).lines().find_map(|line| Some(line.split_once(" | ")?.0)))
}

fn a_model_that_passes_settles_doubts_both_ways_and_is_tested_once(scene: &Scene) {
    list(scene, 12);
    play(scene, capable);
    // With no cache, so that a verdict which waited for the test cannot be paid for twice unnoticed.
    let summary = scene.run(&["--model", "small", "--cache-for", "0s", "--json"]).exits(0).json();
    assert_eq!(verdicts(scene)[..2], ["not_found|agent|NULL", "matched|agent|amap:B0TEST0007"]);
    assert_eq!((&summary["model_calls"], &summary["amap_calls"]), (&22.into(), &14.into()));
    assert_eq!(scene.count("results WHERE decided_by = 'agent' AND confidence BETWEEN 0.95 AND 0.99"), 1);
    scene.enrich(&["status"]).exits(0).prints("small passed its test, with 20 of 20");

    take_chats(scene);
    scene.run(&["--model", "small", "--cache-for", "0s", "--redo"]).exits(0);
    assert_eq!(take_chats(scene).len(), DOUBTS.len());
}

#[test]
fn a_model_that_fails_changes_nothing_and_is_asked_no_more() {
    let scene = Scene::new();
    list(&scene, 12);
    scene.run(&[]).exits(0);
    let by_rules = verdicts(&scene);
    play(&scene, picks_the_first);
    let score = "small failed its test, with 0 of 20";
    assert!(scene.run(&["--model", "small", "--json"]).exits(0).json()["warnings"].to_string().contains(score));
    assert_eq!(verdicts(&scene), by_rules);
    scene.enrich(&["status"]).exits(0).prints(score);
    scene.enrich(&["doctor", "--model", "small"]).exits(2).prints(score);

    take_chats(&scene);
    scene.run(&["--model", "small", "--redo", "--cache-for", "0s"]).exits(0);
    assert_eq!(take_chats(&scene).len(), 0);
}

#[test]
fn a_model_that_fails_opens_nothing_that_one_which_passed_has_settled() {
    let scene = Scene::new();
    list(&scene, 12);
    play(&scene, capable);
    scene.run(&MODEL).exits(0);
    let settled = verdicts(&scene);
    play(&scene, picks_the_first);
    scene.run(&["--model", "other"]).exits(0);
    assert_eq!(verdicts(&scene), settled);
}

#[test]
fn the_word_of_an_untested_model_waits_until_there_are_rows_to_test_it_on() {
    let scene = Scene::new();
    list(&scene, 0);
    play(&scene, capable);
    assert!(scene.run(&["--model", "small", "--json"]).exits(0).json()["warnings"].to_string().contains("not tested"));
    assert_eq!(verdicts(&scene), ["ambiguous|rules|NULL", "ambiguous|agent|NULL"]);

    take_chats(&scene);
    list(&scene, 5);
    scene.run(&MODEL).exits(0);
    assert_eq!(verdicts(&scene)[..2], ["not_found|agent|NULL", "matched|agent|amap:B0TEST0007"]);
    assert_eq!(take_chats(&scene).len(), 10);
}

#[test]
fn the_test_counts_towards_the_budget_and_the_next_run_finishes_it() {
    let scene = Scene::new();
    list(&scene, 12);
    play(&scene, capable);
    let stopped = scene.run(&["--model", "small", "--max-tokens", "4000"]);
    assert!(!stopped.exits(75).stdout.contains("rules are sure of"), "{stopped:?}");
    assert_eq!(scene.count("results WHERE decided_by = 'agent' AND status <> 'ambiguous'"), 0);
    scene.run(&MODEL).exits(0);
    assert_eq!(verdicts(&scene)[1], "matched|agent|amap:B0TEST0007");
}
