//! Keeping old answers true.

use chrono::{SecondsFormat, TimeDelta, Utc};
use serde_json::json;

use crate::support::amap::refusal;
use crate::support::{Request, Response, Scene};

on_both_databases!(
    a_refresh_records_real_changes_and_keeps_missing_fields,
    a_place_that_stays_missing_is_searched_for_again,
    an_unmatched_row_waits_twice_as_long_each_time,
    refreshes_take_the_whole_cap_when_nothing_else_waits,
    expired_replies_and_traces_are_pruned,
);

const NOW: [&str; 2] = ["--refresh-after", "0s"];

/// Makes everything in the database this many days old.
fn age(scene: &Scene, days: i64) {
    let then = (Utc::now() - TimeDelta::days(days)).to_rfc3339_opts(SecondsFormat::Millis, true);
    for (table, column) in
        [("lookups", "checked_at"), ("places", "checked_at"), ("reply_cache", "stored_at"), ("traces", "stored_at")]
    {
        scene.rows(&format!("UPDATE {table} SET {column} = '{then}'"));
    }
    scene.server.take_requests();
}

fn ids_asked(searches: &[Request]) -> Vec<usize> {
    let mut counts: Vec<_> = searches.iter().map(|search| search.param("id").split('|').count()).collect();
    counts.sort_unstable();
    counts
}

fn a_refresh_records_real_changes_and_keeps_missing_fields(scene: &Scene) {
    scene.list(&["半山月面馆"]);
    scene.run(&[]).exits(0);
    scene.server.edit(|atlas| {
        atlas.set("B0TEST0007", "name", "半山月面馆(暂停营业)");
        atlas.set("B0TEST0007", "cost", "29.50");
        atlas.set("B0TEST0007", "opening_hours", "周日 09:00-12:00");
        atlas.set("B0TEST0007", "rating", "");
    });
    scene.run(&NOW).exits(0).prints("1 restaurant refreshed");
    scene.run(&NOW).exits(0);
    assert_eq!(scene.rows("SELECT rating, price, business_status FROM results"), ["4.3|29.5|suspended"]);
    assert_eq!(
        scene.rows("SELECT field, old_value, new_value FROM restaurant_changes ORDER BY field"),
        [
            "business_status|open|suspended",
            "name|半山月面馆|半山月面馆(暂停营业)",
            "opening_hours|周一至周六 06:30-20:00|周日 09:00-12:00",
            "price|26|29.5"
        ]
    );
    assert_eq!(scene.rows("SELECT weekday, opens, closes FROM opening_intervals"), ["7|09:00|12:00"]);

    // The cached search still has the old price, which must not come back.
    scene.run(&["--redo"]).exits(0);
    assert_eq!((scene.rows("SELECT price FROM results"), scene.count("restaurant_changes")), (vec!["29.5".into()], 4));
}

fn a_place_that_stays_missing_is_searched_for_again(scene: &Scene) {
    let state = "SELECT place_id, price, CASE WHEN missing_since IS NULL THEN 'there' ELSE 'missing' END FROM results";
    scene.list(&["半山月面馆"]);
    scene.run(&[]).exits(0);
    scene.server.edit(|atlas| {
        atlas.set("B0TEST0007", "lng", "120.17");
        atlas.set("B0TEST0007", "id", "B0TEST0070");
    });
    scene.run(&NOW).exits(0);
    assert_eq!(scene.rows(state), ["amap:B0TEST0007|26|missing"]);
    scene.run(&NOW).exits(0);
    assert_eq!(scene.rows(state), ["amap:B0TEST0070|26|there"]);
    assert_eq!(scene.count("restaurants WHERE missing_since IS NOT NULL"), 1);
}

fn an_unmatched_row_waits_twice_as_long_each_time(scene: &Scene) {
    scene.list(&["鲸落寿司"]);
    scene.run(&[]).exits(0);
    for (days, is_searched) in [(29, false), (31, true), (59, false), (61, true), (119, false), (121, true)] {
        age(scene, days);
        scene.run(&["--cache-for", "never"]).exits(0);
        assert_eq!(!scene.server.take_searches().is_empty(), is_searched, "after {days} days");
    }
    age(scene, 9000);
    scene.run(&["--refresh-after", "never"]).exits(0);
    assert_eq!(scene.server.take_requests().len(), 0);
}

fn refreshes_take_the_whole_cap_when_nothing_else_waits(scene: &Scene) {
    let flags = ["--amap-version", "v3", "--amap-monthly-calls", "20"];
    scene.samples(12);
    scene.run(&flags).exits(0);
    age(scene, 31);
    scene.run(&flags).exits(75).logs("4 refreshes");
    assert_eq!(ids_asked(&scene.server.take_searches()), [1; 8]);
}

fn expired_replies_and_traces_are_pruned(scene: &Scene) {
    scene.server.edit(|atlas| atlas.decoys = 19);
    scene.samples(100);
    scene.run(&[]).exits(0);
    assert_eq!((scene.count("traces"), scene.count("reply_cache")), (100, 101));
    let size = || scene.path("enrich.db").metadata().map_or(0, |file| file.len());
    let before = size();
    age(scene, 31);
    scene.run(&["--refresh-after", "never"]).exits(0).prints("100 matched");
    assert_eq!((scene.count("traces"), scene.count("reply_cache")), (0, 0));
    assert!(scene.database.is_postgres() || size() < before - 100_000, "{before} bytes became {}", size());
}

#[test]
fn stale_matches_are_read_ten_to_a_call() {
    let scene = Scene::new();
    scene.samples(25);
    scene.run(&[]).exits(0);
    age(&scene, 31);
    scene.run(&[]).exits(0);
    assert_eq!(ids_asked(&scene.server.take_searches()), [5, 10, 10]);
    scene.run(&[]).exits(0);
    assert_eq!(scene.server.take_requests().len(), 0);
}

#[test]
fn an_id_that_is_refused_fails_alone_and_keeps_its_facts() {
    let scene = Scene::new();
    scene.samples(3);
    scene.run(&[]).exits(0);
    scene
        .server
        .script(|request| request.param("id").contains("B100000001").then(|| refusal("20000", "INVALID_PARAMS")));
    scene.run(&NOW).exits(1).prints("3 matched");
    assert_eq!(scene.rows("SELECT place_id, stage, line FROM failures"), ["amap:B100000001|refresh|NULL"]);
    assert_eq!(scene.count("restaurants WHERE missing_since IS NOT NULL"), 0);

    scene.server.release();
    scene.run(&["--retry-failed"]).exits(0);
    assert_eq!(scene.count("failures WHERE resolved_at IS NULL"), 0);
}

#[test]
fn an_id_that_now_belongs_to_another_place_does_not_keep_the_match() {
    let scene = Scene::new();
    scene.list(&["半山月面馆"]);
    scene.run(&[]).exits(0);
    scene.server.edit(|atlas| {
        atlas.set("B0TEST0007", "id", "B0TEST0070");
        atlas.set("B0TEST0010", "id", "B0TEST0007");
    });
    scene.run(&NOW).exits(0);
    assert_eq!(scene.rows("SELECT place_id, name FROM results"), ["amap:B0TEST0070|半山月面馆"]);
}

#[test]
fn a_review_summary_gives_way_only_to_a_new_one() {
    let scene = Scene::new();
    scene.list(&["半山月面馆"]);
    let serve = |text: Option<&'static str>, model_status: u16| {
        scene.server.script(move |request| {
            let url = "https://food.example/1";
            let pages: Vec<_> =
                text.iter().map(|text| json!({ "url": url, "name": "半山月面馆怎么样", "summary": text })).collect();
            let point = json!({ "aspect": "taste", "sentiment": "positive", "quote": text, "source": url });
            let content = json!({ "summary": text, "dishes": [], "points": [point] }).to_string();
            match request.path.as_str() {
                "/v1/web-search" => {
                    Some(Response::json(200, &json!({ "code": 200, "data": { "webPages": { "value": pages } } })))
                }
                "/v1/chat/completions" => {
                    Some(Response::json(model_status, &json!({ "choices": [{ "message": { "content": content } }] })))
                }
                _ => None,
            }
        });
    };
    let (old, new) = ("面条很筋道，汤头也鲜", "浇头比以前更足了");
    let steps = [
        (Some(old), 200, "any", 0, old),
        (Some(new), 402, "any", 75, old),
        (Some(new), 200, "", 0, old),
        (None, 200, "any", 0, old),
        (Some(new), 200, "any", 0, new),
    ];
    for (page, model_status, model, code, kept) in steps {
        serve(page, model_status);
        scene.run(&["--reviews", "--reviews-refresh-after", "0s", "--model", model]).exits(code);
        assert_eq!(scene.rows("SELECT summary FROM review_summaries"), [kept]);
        assert!(scene.rows("SELECT excerpt FROM review_sources")[0].contains(kept));
    }
}
