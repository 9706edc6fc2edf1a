//! `--dry-run`, `status`, `doctor`, and the forms of output for cron.

use serde_json::{Value, json};

use crate::support::amap::{Atlas, refusal};
use crate::support::scene::AMAP_KEY;
use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(
    a_dry_run_calls_nothing_and_stores_nothing,
    status_counts_rows_failures_and_quota,
    reading_never_creates_a_database
);

fn a_dry_run_calls_nothing_and_stores_nothing(scene: &Scene) {
    let ran = scene.run(&["--dry-run"]);
    ran.exits(0).prints("店名 as keyword").prints("ignored: 编号").prints("line 4").prints("it fits");
    ran.prints("12 rows (0 unusable), 11 distinct, 0 already done");
    assert!(scene.database.try_rows("SELECT 1 FROM runs").is_err());
    assert_eq!(scene.server.take_requests().len(), 0);

    scene.samples(40);
    scene.run(&["--limit", "30"]).exits(0);
    scene.server.take_requests();
    let before = scene.database.dump();
    let estimate =
        scene.run(&["--dry-run", "--json", "--refresh-after", "0s", "--amap-monthly-calls", "50"]).exits(0).json();
    let picked = ["already_done", "searches_for_new_rows", "searches_for_refreshes", "quota_left", "fits_quota"];
    assert_eq!(json!(picked.map(|key| &estimate[key])), json!([30, 10, 3, 20, true]));
    scene.run(&["--dry-run", "--redo"]).exits(0).prints("Judging again: up to 45 more");
    assert_eq!(scene.server.take_requests().len(), 0);
    assert_eq!(scene.database.dump(), before);
}

fn status_counts_rows_failures_and_quota(scene: &Scene) {
    scene.samples(3);
    scene
        .server
        .script(|request| request.param("keywords").contains("1号").then(|| refusal("20012", "ILLEGAL_CONTENT")));
    scene.run(&["--name", "three"]).exits(1);
    scene
        .enrich(&["status"])
        .exits(0)
        .prints("three: 3 rows; 2 matched")
        .prints("1 × rejected at search")
        .prints("3 of 5000");
    let status = scene.enrich(&["status", "--json"]).exits(0).json();
    let picked =
        ["/inputs/0/failed", "/runs/0/exit_code", "/failures/0/kind", "/quota/amap_calls"].map(|at| status.pointer(at));
    assert_eq!(json!(picked), json!([1, 1, "rejected", 3]));
}

fn reading_never_creates_a_database(scene: &Scene) {
    for arguments in [&["status"][..], &["explain", "半山月面馆"], &["forget", "list.csv"]] {
        scene.enrich(arguments).exits(2).logs("there is no database");
    }
    scene.enrich(&["doctor"]).exits(0).prints("does not exist yet");
    assert!(scene.database.try_rows("SELECT 1").is_err());
}

#[test]
fn doctor_checks_each_service_once_and_names_the_one_that_fails() {
    let scene = Scene::new();
    scene.enrich(&["doctor"]).exits(0).prints("ok      Amap search").prints("spent: 3 Amap searches, 1 other");
    assert_eq!(scene.server.take_requests().len(), 4);

    scene.server.script(|request| request.is_search().then(|| Response::Raw(503, String::new())));
    scene.enrich(&["doctor"]).exits(75).prints("FAILED  Amap search").prints("ok      Amap geocoding");
    assert_eq!(scene.server.take_requests().len(), 2);

    scene.server.script(|request| request.path.starts_with("/v1").then(|| Response::Raw(401, "{}".into())));
    scene
        .enrich(&["doctor", "--model", "any", "--reviews"])
        .exits(2)
        .prints("FAILED  model")
        .prints("FAILED  web search");
}

#[test]
fn doctors_searches_count_against_the_month_before_there_is_a_database() {
    let scene = Scene::new();
    let capped = |arguments: &[&str]| {
        Ran::of(scene.command(arguments).env("HOME", scene.path("home")).env("ENRICH_AMAP_MONTHLY_CALLS", "3"))
    };
    capped(&["doctor"]).exits(0);
    capped(&["doctor"]).exits(75).prints("--amap-monthly-calls");
    capped(&["--input", "list.csv"]).exits(75);
    assert_eq!(scene.server.take_searches().len(), 3);
}

#[test]
fn doctor_names_each_assumption_that_fails_and_the_setting_that_helps() {
    // The path whose replies are changed, from what to what, and the check that must notice.
    for (path, from, to, check) in [
        ("text", r#""rating":"4.6""#, r#""rating":[]"#, "Amap facts"),
        ("detail", "opentime", "unknown", "Amap ids"),
        ("detail", "B400000001", "B400000002", "Amap ids"),
        ("geo", "116.397029,39.917839", "116.390790,39.916440", "Amap geocoding"),
        ("text", "", "", "Amap pages"),
    ] {
        let (scene, atlas) = (Scene::new(), Atlas::from_fixtures());
        scene.server.script(move |request| {
            let mut request = request.clone();
            request.query.extend(from.is_empty().then(|| ("page_num".into(), "1".into())));
            let Response::Raw(status, body) = atlas.answer(&request) else { return None };
            request.path.ends_with(path).then(|| Response::Raw(status, body.replace(from, to)))
        });
        let ran = scene.enrich(&["doctor"]);
        let failed: Vec<_> = ran.exits(2).stdout.lines().filter(|line| line.starts_with("FAILED")).collect();
        assert!(failed.len() == 1 && failed[0].contains(check) && failed[0].contains("--amap-"), "{check}: {ran:?}");
        assert!(!ran.stdout.contains(AMAP_KEY));
    }
}

#[test]
fn init_writes_what_a_first_run_needs_and_overwrites_nothing() {
    let scene = Scene::new();
    scene.write(".env", "# mine\n");
    let ran = scene.enrich(&["init"]);
    let next = ran.exits(0).prints("Left as they were: .env").stdout.rsplit_once("enrich ").unwrap().1;
    scene.enrich(&next.split_whitespace().collect::<Vec<_>>()).exits(0).prints("12 rows: 10 matched");
    assert_eq!(std::fs::read_to_string(scene.path(".env")).unwrap(), "# mine\n");
    assert_eq!(scene.enrich(&["init", "--json"]).exits(0).json()["written"], json!([]));
    assert!(scene.server.take_requests().is_empty());
    scene.write("places.csv", "name\n我的门店");
    assert!(!scene.enrich(&["init"]).exits(0).prints("places.csv is not the sample's").stdout.contains("--input"));
}

#[test]
fn amaps_terms_are_told_when_a_database_first_stores_its_places() {
    let scene = Scene::new();
    let tells = |flags: &[&str]| scene.run(flags).exits(0).stderr.matches("written agreement").count();
    assert_eq!(tells(&["--places", &format!("{}/places.csv", crate::support::scene::FIXTURES)]), 0);
    assert_eq!(tells(&[]), 1);
    scene.samples(3);
    assert_eq!(tells(&[]), 0);
    for command in [&["diff"][..], &["export", "--output", "all.csv"], &["changes"]] {
        assert!(scene.enrich(command).exits(0).stderr.contains("高德地图"), "{command:?}");
    }
}

#[test]
fn the_help_begins_with_a_dozen_settings() {
    let help = Scene::new().enrich(&["--help"]).stdout;
    let first = help.split_once("What most runs need:").unwrap().1.split("\n\n").next().unwrap();
    assert_eq!(first.lines().filter(|line| line.starts_with("      --")).count(), 12, "{first}");
    assert!(help.find("--amap-monthly-calls") < help.find("--input-table"));
}

#[test]
fn a_quiet_run_speaks_only_of_a_new_database_and_of_trouble() {
    let scene = Scene::new();
    assert_eq!(
        scene.run(&["--quiet"]).exits(0).logs("created a new database").logs("高德地图").stderr.lines().count(),
        2
    );
    let rerun = scene.run(&["--quiet"]);
    assert_eq!((rerun.exits(0).stdout.as_str(), rerun.stderr.as_str()), ("", ""));
    scene.samples(2);
    scene.run(&["--quiet", "--amap-monthly-calls", "1"]).exits(75).logs("Left to do: 2 lookups");
}

#[test]
fn json_logs_are_json_to_the_last_line() {
    let scene = Scene::new();
    scene.server.script(|_| Some(refusal("10001", "INVALID_USER_KEY")));
    for ran in [scene.run(&["--log-format", "json"]), scene.run(&["--log-format", "json", "--input", "absent.csv"])] {
        let lines: Vec<Value> = ran.exits(2).stderr.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(lines.last().unwrap()["level"], "ERROR");
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Scene::new().enrich(&["completions", shell]).exits(0).prints("amap-qps");
    }
}
