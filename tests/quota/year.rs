//! A year of nights on a small quota, with a list of six times its size, a census, closures and a robot that comes and goes.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use chrono::{Datelike, NaiveDate, TimeDelta};
use serde_json::{Value, json};

use crate::support::amap::{Atlas, sample_keyword};
use crate::support::scene::Ran;
use crate::support::{Response, Scene};

const TWO_REFRESH_PERIODS: i64 = 60;
const DAYS_BETWEEN_CLOSURES: i64 = 16;

/// Runs a command at a quarter past three in Beijing, under `faketime`.
fn at_night(scene: &Scene, day: NaiveDate, cap: usize, arguments: &[&str]) -> Ran {
    let plain = scene.command(arguments);
    let mut command = Command::new("faketime");
    command.args(["-m", "--exclude-monotonic", "-f", &format!("@{day} 03:15:00")]);
    command.arg(plain.get_program()).args(plain.get_args()).current_dir(scene.path("")).env_clear();
    command.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.envs([("TZ", "CST-8"), ("PATH", &std::env::var("PATH").unwrap())]).env("HOME", scene.path("home"));
    command
        .env("ENRICH_AMAP_MONTHLY_CALLS", cap.to_string())
        .env("ENRICH_NOTIFY_URL", format!("{}/robot", scene.server.url));
    Ran::of(command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped()))
}

fn set_world(scene: &Scene, closed: Vec<String>, is_robot_up: bool) {
    let atlas = Atlas::from_fixtures();
    scene.server.script(move |request| {
        if request.path == "/robot" {
            return Some(Response::json(200, &json!({ "errcode": if is_robot_up { 0 } else { 410_100 } })));
        }
        let Response::Raw(status, body) = atlas.answer(request) else { return None };
        Some(Response::Raw(
            status,
            closed.iter().fold(body, |body, name| body.replace(name, &format!("{name}(已关闭)"))),
        ))
    });
}

fn month_number(month: &str) -> i32 {
    let day: NaiveDate = format!("{month}-01").parse().unwrap();
    day.year() * 12 + day.month() as i32
}

/// `ENRICH_TEST_QUOTA=5000` plays every night with that quota. By default the job runs every 16th night, on 40 searches.
#[test]
fn the_cap_holds_the_forecast_comes_true_and_each_closure_is_told_once() {
    if Command::new("faketime").arg("--version").output().is_err() {
        return crate::support::postgres::skip("install faketime");
    }
    let (cap, step) = std::env::var("ENRICH_TEST_QUOTA").map_or((40, 16), |cap| (cap.parse().unwrap(), 1));
    let (scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(34));
    let keyword = |row: usize| if row % 150 == 20 { format!("鲸落寿司{row}号") } else { sample_keyword(row) };
    scene.list(&(0..cap * 6).map(keyword).collect::<Vec<_>>());

    let first: NaiveDate = "2031-03-04".parse().unwrap();
    let (mut searches, mut closed, mut told) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    let (mut promised, mut done_in, mut backlog_months, mut messages) = (None, None, BTreeSet::new(), 0);
    for night in (0..365).step_by(step) {
        let (day, is_robot_up) = (first + TimeDelta::days(night), night > 350 || night / 8 % 7 != 3);
        let month = day.format("%Y-%m").to_string();
        if night > 0 && night % DAYS_BETWEEN_CLOSURES == 0 && night < 365 - TWO_REFRESH_PERIODS {
            let open = scene.rows("SELECT name FROM results WHERE business_status = 'open' ORDER BY line");
            closed.entry(random.choice(open).unwrap()).or_insert(night);
        }
        set_world(&scene, closed.keys().cloned().collect(), is_robot_up);
        let list = at_night(&scene, day, cap, &["--input", "list.csv", "--json"]);
        let census = at_night(&scene, day, cap, &["census", "--city", "杭州", "--brand", "赤岩火锅"]);
        assert!([&list, &census].iter().all(|ran| matches!(ran.code, Some(0 | 75))), "{day}: {list:?} {census:?}");
        if list.json()["pending"] == 0 {
            done_in.get_or_insert(month.clone());
        } else {
            backlog_months.insert(month.clone());
        }
        if night >= 30 && promised.is_none() {
            let status = at_night(&scene, day, cap, &["status", "--json"]).exits(0).json();
            promised = status["inputs"][0]["forecast"]["done_in"].as_str().map(str::to_owned);
        }
        for request in scene.server.take_requests() {
            *searches.entry(month.clone()).or_insert(0) += usize::from(request.is_search());
            if request.path == "/robot" && is_robot_up {
                messages += 1;
                let closures =
                    request.body["news"].as_array().unwrap().iter().filter(|event| event["kind"] == "closed");
                let name = |event: &Value| event["name"].as_str().unwrap().replace("(已关闭)", "");
                told.extend(closures.map(|event| (name(event), night)));
            }
        }
    }

    let (promised, done_in) = (promised.unwrap(), done_in.expect("the list was never done"));
    let slowest = told.iter().map(|(name, night)| night - closed[name]).max().unwrap();
    let passes = scene.count("censuses WHERE complete");
    println!(
        "promised {promised}, done {done_in}; {} closures, slowest {slowest} days; {passes} passes; {messages} messages; {searches:?}",
        closed.len()
    );
    assert!(searches.values().all(|&calls| calls <= cap), "{searches:?}");
    backlog_months.remove(&done_in);
    assert!(backlog_months.iter().all(|month| searches[month] >= cap - cap / 30), "{searches:?}");
    assert!((month_number(&promised) - month_number(&done_in)).abs() <= 1, "promised {promised}, done in {done_in}");
    told.sort();
    assert!(told.iter().map(|(name, _)| name).eq(closed.keys()), "{told:?} against {closed:?}");
    assert!(closed.len() > 15 && slowest <= TWO_REFRESH_PERIODS, "{slowest} days");
    // Beside the closures: for each job and month, the warning at 80%, the spent quota and its end.
    assert!(passes >= 9 && messages <= closed.len() + 2 * 3 * 12, "{passes} passes, {messages} messages");
}
