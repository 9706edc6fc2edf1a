//! Shares of the month, priorities, forecasts, and one key in several folders.

use chrono::{SecondsFormat, TimeDelta, Utc};

use crate::support::amap::sample_keyword;
use crate::support::scene::{AMAP_KEY, Ran};
use crate::support::{Response, Scene};

on_both_databases!(a_backlog_leaves_refreshes_what_they_need_and_no_more, larger_numbers_go_first);

const CENSUS: [&str; 7] = ["census", "--city", "杭州", "--brand", "赤岩火锅", "--brand", "青禾小馆"];

fn age_places(scene: &Scene) {
    let then = (Utc::now() - TimeDelta::days(31)).to_rfc3339_opts(SecondsFormat::Millis, true);
    scene.rows(&format!("UPDATE places SET checked_at = '{then}'"));
    scene.server.take_requests();
}

fn a_backlog_leaves_refreshes_what_they_need_and_no_more(scene: &Scene) {
    scene.samples(30);
    scene.run(&[]).exits(0);
    scene.samples(200);
    // Ten places a call need 3 of the month's 20 searches. One a call would need 30, and gets 60%.
    for (version, refreshed, lookups) in [("v5", 30, 17), ("v3", 12, 8)] {
        scene.rows("DELETE FROM quota_usage; DELETE FROM quota_shares");
        age_places(scene);
        let summary = scene.run(&["--amap-monthly-calls", "20", "--amap-version", version, "--json"]).exits(75).json();
        assert_eq!((&summary["refreshed"], &summary["lookups"]), (&refreshed.into(), &lookups.into()), "{version}");
        assert_eq!(scene.server.take_searches().len(), 20);
    }
}

#[test]
fn what_falls_due_while_a_run_is_under_way_is_provided_for() {
    let scene = Scene::new();
    scene.samples(20);
    scene.run(&[]).exits(0);
    scene.rows("DELETE FROM quota_usage; DELETE FROM quota_shares; DELETE FROM runs");
    age_places(&scene);
    scene.samples(100);
    // Half of the places fall due just after the run has begun, as last month's do under a nightly schedule.
    scene.server.script(|request| request.is_search().then_some(Response::Held));
    let run = scene.start(&["--amap-monthly-calls", "20"]);
    scene.server.wait_for_searches(1);
    let then = (Utc::now() - TimeDelta::days(30)).to_rfc3339_opts(SecondsFormat::Millis, true);
    scene.rows(&format!("UPDATE places SET checked_at = '{then}' WHERE id < 'amap:B100000010'"));
    scene.server.release();
    Ran::from(run).exits(75).prints("10 restaurants refreshed");
    assert!(scene.server.take_searches().len() < 20);
}

#[test]
fn a_census_leaves_waiting_rows_their_share_until_their_list_is_abandoned() {
    let scene = Scene::new();
    let cap = ["--amap-monthly-calls", "20"];
    scene.samples(30);
    scene.run(&[&cap[..], &["--limit", "1"]].concat()).exits(0);
    let again = [&CENSUS[..], &cap, &["--refresh-after", "0s"]].concat();
    let stopped = std::iter::repeat_with(|| scene.enrich(&again)).take(20).find(|ran| ran.code != Some(0)).unwrap();
    stopped.exits(75).logs("kept for the shares of other work");
    assert_eq!(scene.server.take_searches().len(), 16);

    scene.rows("UPDATE quota_shares SET wanted_until = '2020-01-01T00:00:00.000Z'");
    scene.enrich(&again);
    assert!(!scene.server.take_searches().is_empty());
}

#[test]
fn a_backlog_leaves_a_census_its_share() {
    let scene = Scene::new();
    scene.enrich(&[&CENSUS[..], &["--limit", "0"]].concat()).exits(0);
    scene.samples(100);
    scene.run(&["--amap-monthly-calls", "60"]).exits(75).prints("51 matched");
    scene.enrich(&[&CENSUS[..], &["--amap-monthly-calls", "60"]].concat()).exits(0);
    scene.run(&["--amap-monthly-calls", "60"]).exits(75);
    assert_eq!(scene.server.take_searches().len(), 60);
}

fn larger_numbers_go_first(scene: &Scene) {
    let write = |sales: [&str; 6]| {
        let rows = [0, 1, 2, 3, 4, 0]
            .into_iter()
            .zip(sales)
            .map(|(n, sales)| format!("{},杭州,\"{sales}\"\n", sample_keyword(n)));
        scene.write("list.csv", format!("keyword,city,月销\n{}", rows.collect::<String>()));
    };
    let asked = |parameter: &str| -> String {
        let flags = ["--priority-column", "月销", "--concurrency", "1", "--amap-version", "v3"];
        scene.run(&flags).exits(0);
        let searches = scene.server.take_searches();
        searches.iter().filter_map(|search| search.param(parameter).chars().rfind(char::is_ascii_digit)).collect()
    };
    write(["5", "", "1,200", "-3", "1.5万", "900"]);
    assert_eq!(asked("keywords"), "42031");
    scene.enrich(&["review", &sample_keyword(3), "--choose", "amap:B100000003"]).exits(0);
    write(["5", "", "1,200", "2000", "1.5万", "900"]);
    assert_eq!((asked("keywords").as_str(), scene.count("set_aside_decisions")), ("", 0));
    age_places(scene);
    assert_eq!(asked("id"), "43201");
    scene.run(&["--priority-column", "销量"]).exits(2).logs("--priority-column");
}

#[test]
fn the_last_searches_go_to_the_larger_numbers_at_any_rate() {
    let scene = Scene::new();
    let rows = (0..60).map(|n| [sample_keyword(n), format!(",杭州,{n}\n")].concat());
    scene.write("list.csv", format!("keyword,city,sales\n{}", rows.collect::<String>()));
    scene.run(&["--priority-column", "sales", "--amap-monthly-calls", "20"]).exits(75);
    // Only the few that were in flight at the end can have changed places.
    assert_eq!(scene.count("results WHERE status = 'matched' AND line - 2 >= 37"), 20);
}

#[test]
fn the_dry_run_the_summary_and_status_agree_on_the_month() {
    let scene = Scene::new();
    scene.samples(120);
    let cap = ["--amap-monthly-calls", "20"];
    let dry_run = || scene.run(&[&cap[..], &["--dry-run", "--json"]].concat()).exits(0).json()["forecast"].take();
    let planned = dry_run();
    let text = scene.run(&[&cap[..], &["--dry-run"]].concat()).exits(0).stdout.clone();
    assert!(text.contains(planned["done_in"].as_str().unwrap()) && !text.contains("Time:"), "{text}");

    let ran = scene.run(&cap);
    let own = dry_run();
    assert_eq!([&planned, &own].map(|forecast| forecast["searches_per_lookup"].as_f64()), [Some(1.5), Some(1.0)]);
    assert!(own["done_in"].as_str() < planned["done_in"].as_str());
    let sentence = format!("done in {}. Keeping the whole list fresh takes about 1", own["done_in"].as_str().unwrap());
    ran.exits(75).prints(&sentence);
    scene.enrich(&[&cap[..], &["status"]].concat()).exits(0).prints(&sentence);
}

#[test]
fn the_count_follows_the_key() {
    let scene = Scene::new();
    scene.samples(8);
    scene.write("a-file", "");
    let run = |home: &str, key: &str, database: &str| {
        let mut command = scene.command(&["--input", "list.csv", "--amap-monthly-calls", "12", "--db", database]);
        (Ran::of(command.env("HOME", scene.path(home)).env("AMAP_API_KEY", key)), scene.server.take_searches().len())
    };
    assert_eq!(run("home", AMAP_KEY, "first.db").1, 8);
    let (second, searches) = run("home", AMAP_KEY, "second.db");
    second.exits(75).logs("8 of them were made with the same key outside");
    assert_eq!(searches, 4);
    Ran::of(scene.command(&["status", "--db", "first.db"]).env("HOME", scene.path("home"))).prints("12 of 5000");
    assert_eq!(run("home", "f9e8d7c6b5a4a3b2c1d0", "third.db").1, 8);
    assert_eq!(run("a-file", AMAP_KEY, "fourth.db").0.code, Some(0));
    for file in scene.path("home/.local/share/enrich").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        assert!(!format!("{} {}", file.display(), std::fs::read_to_string(&file).unwrap()).contains(AMAP_KEY));
    }
}

#[test]
fn one_folders_backlog_leaves_anothers_refreshes_their_share() {
    let scene = Scene::new();
    let run = |db: &str| {
        let mut command = scene.command(&["--input", "list.csv", "--db", db, "--amap-monthly-calls", "60", "--json"]);
        Ran::of(command.env("HOME", scene.path("home")))
    };
    let database = scene.database.location.clone();
    scene.samples(30);
    run(&database).exits(0);
    age_places(&scene);
    // It is stopped before it can refresh anything, and says what it still wants.
    let mut command = scene.command(&["--input", "list.csv", "--amap-monthly-calls", "60", "--limit", "0"]);
    Ran::of(command.env("HOME", scene.path("home")));

    scene.samples(200);
    assert_eq!(run("other.db").exits(75).json()["amap_calls"], 27);
    scene.samples(30);
    assert_eq!(run(&database).exits(0).json()["refreshed"], 30);
}
