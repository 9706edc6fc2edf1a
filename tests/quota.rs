//! Spent quotas and the monthly cap.

mod sharing;
mod year;

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::Scene;
use crate::support::amap::refusal;
use crate::support::scene::Ran;

on_both_databases!(a_spent_quota_stops_and_the_next_run_repeats_nothing, the_cap_holds_across_shards_and_runs);

fn a_spent_quota_stops_and_the_next_run_repeats_nothing(scene: &Scene) {
    scene.samples(100);
    let seen = AtomicUsize::new(0);
    scene.server.script(move |request| {
        let is_over = request.is_search() && seen.fetch_add(1, Ordering::Relaxed) >= 40;
        is_over.then(|| refusal("10044", "USER_DAILY_QUERY_OVER_LIMIT"))
    });
    scene
        .run(&[])
        .exits(75)
        .prints("40 matched, 0 ambiguous, 0 not found, 0 failed, 60 pending")
        .logs("Left to do: 60 lookups");
    assert_eq!(scene.count("failures"), 0);

    scene.server.release();
    scene.server.take_requests();
    scene.run(&[]).exits(0).prints("100 matched");
    assert_eq!(scene.server.take_searches().len(), 60);
}

fn the_cap_holds_across_shards_and_runs(scene: &Scene) {
    scene.samples(150);
    let cap = ["--amap-monthly-calls", "25", "--amap-qps", "30"];
    let shards = ["0/3", "1/3", "2/3"].map(|shard| scene.start(&[&cap[..], &["--shard", shard]].concat()));
    for shard in shards {
        Ran::from(shard).exits(75).logs("--amap-monthly-calls");
    }
    scene.run(&cap).exits(75);
    assert_eq!(scene.server.take_searches().len(), 25);
    assert_eq!(scene.count("results WHERE status = 'matched'"), 25);
    assert_eq!(scene.rows("SELECT calls FROM quota_usage"), ["25"]);
}

#[test]
fn a_cap_that_is_just_enough_is_no_stop() {
    let scene = Scene::new();
    scene.samples(10);
    scene.run(&["--amap-monthly-calls", "10"]).exits(0).prints("10 matched");
}

#[test]
fn last_months_calls_do_not_count() {
    let scene = Scene::new();
    scene.samples(6);
    scene.run(&["--amap-monthly-calls", "3"]).exits(75);
    scene.rows("UPDATE quota_usage SET month = '2020-01'");
    scene.run(&["--amap-monthly-calls", "3"]).exits(0).prints("6 matched");
}
