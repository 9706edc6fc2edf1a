//! Nothing is lost while the robot is down, and nothing is told twice.

use chrono::{SecondsFormat, TimeDelta, Utc};
use serde_json::json;

use super::{DINGTALK, TOKEN, night, robot_answers, scene_with_robot};
use crate::history::{NOW, change_four_shops};
use crate::support::amap::refusal;
use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(
    alerts_wait_for_the_robot,
    a_spent_quota_is_told_when_it_begins_and_when_it_ends,
    the_watchdog_barks_once_and_says_when_runs_are_back
);

/// Runs a command with a data folder, and with whatever robot `.env` names. Gives the texts that were posted.
fn at_home(scene: &Scene, arguments: &[&str]) -> (Ran, Vec<String>) {
    let ran = Ran::of(scene.command(arguments).env("HOME", scene.path("home")));
    let posts = scene.server.take_requests().into_iter().filter(|request| request.path == "/robot");
    (ran, posts.map(|post| post.body["text"]["content"].as_str().unwrap().to_owned()).collect())
}

fn robot_in_dotenv(scene: &Scene) -> String {
    let lines =
        format!("ENRICH_NOTIFY_URL='{}/robot?access_token={TOKEN}'\nENRICH_NOTIFY_FORMAT=dingtalk\n", scene.server.url);
    scene.write(".env", &lines);
    lines
}

fn alerts_wait_for_the_robot(scene: &Scene) {
    scene.samples(40);
    night(scene, &[], 0);
    robot_answers(scene, 410_100);
    scene.write("list.csv", "keyword,city\n样品餐厅1号,杭州\n半山月面馆,没有这座城\n");
    night(scene, &[], 1);
    night(scene, &["--keyword-column", "没有这列"], 2);
    robot_answers(scene, 0);
    let text = night(scene, &[], 0).unwrap();
    let places = ["40", "1 new failure.", "没有这列", "Resolved"].map(|part| text.find(part).expect(&text));
    assert!(places.is_sorted(), "{text}");
    assert_eq!((night(scene, &[], 0), scene.count("outbox")), (None, 0));
}

fn a_spent_quota_is_told_when_it_begins_and_when_it_ends(scene: &Scene) {
    robot_answers(scene, 0);
    scene.samples(8);
    let cap = ["--amap-monthly-calls", "3"];
    assert!(night(scene, &cap, 75).unwrap().contains("3 of this month's quota"));
    assert_eq!(night(scene, &cap, 75), None);
    // Other trouble is told, and is not taken for the end of this one.
    assert!(!night(scene, &["--keyword-column", "没有这列"], 2).unwrap().contains("Resolved"));
    let text = night(scene, &cap, 75).unwrap();
    assert!(text.contains("(file not readable) is over") && !text.contains("quota"), "{text}");
    assert!(night(scene, &[], 0).unwrap().contains("(quota spent) is over"));
    assert_eq!(night(scene, &[], 0), None);
}

fn the_watchdog_barks_once_and_says_when_runs_are_back(scene: &Scene) {
    robot_answers(scene, 0);
    robot_in_dotenv(scene);
    let watch = |flags: &[&str], code| {
        let (ran, texts) = at_home(scene, &[&["status", "--max-age", "26h"], flags].concat());
        ran.exits(code);
        texts.concat()
    };
    assert!(watch(&["--notify"], 1).contains("No run of any list"));
    scene.samples(2);
    scene.run(&["--amap-monthly-calls", "1"]).exits(75);
    scene.server.take_requests();
    assert!(watch(&["--notify"], 0).contains("running again"));

    let then = (Utc::now() - TimeDelta::hours(27)).to_rfc3339_opts(SecondsFormat::Millis, true);
    scene.rows(&format!("UPDATE runs SET started_at = '{then}'"));
    scene.enrich(&["lookup", "半山月面馆", "--city", "杭州"]).exits(0);
    assert_eq!(watch(&[], 1), "");
    scene.run(&["--name", "other"]).exits(0);
    scene.server.take_requests();
    assert_eq!(watch(&["--notify"], 0), "");
    scene.write("enrich.toml", "input = 'list.csv'");
    assert!(watch(&["--notify"], 1).contains("longer ago than --max-age"));
    assert_eq!(watch(&["--notify"], 1), "");
    assert_eq!(watch(&["--notify", "--name", "other"], 0), "");
}

#[test]
fn a_row_that_fails_every_night_is_told_once() {
    let scene = Scene::new();
    scene.samples(3);
    scene.server.script(|request| match request.path.as_str() {
        "/robot" => Some(Response::json(200, &json!({ "errcode": 0 }))),
        _ => request.param("keywords").contains("1号").then(|| refusal("20012", "ILLEGAL_CONTENT")),
    });
    assert!(night(&scene, &[], 1).unwrap().contains("1 new failure."));
    assert_eq!(night(&scene, &["--retry-failed"], 1), None);
}

#[test]
fn a_message_that_is_refused_for_its_words_goes_without_them() {
    for (banned, expected) in [("赤岩", "names are left out"), ("shops", "refused it for its words")] {
        let scene = scene_with_robot();
        night(&scene, &[], 0);
        scene.server.edit(change_four_shops);
        scene.server.script(move |request| {
            let errcode = if request.body.to_string().contains(banned) { 430_102 } else { 0 };
            (request.path == "/robot").then(|| Response::json(200, &json!({ "errcode": errcode })))
        });
        robot_in_dotenv(&scene);
        let (ran, texts) = at_home(&scene, &[&["--input", "list.csv", "--name", "shops"], &NOW[..]].concat());
        let last = texts.last().unwrap();
        assert!(last.contains(expected) && last.contains("1 closed") && !last.contains(banned), "{last}");
        assert!(!ran.exits(0).stdout.contains("not sent"));
        assert_eq!(night(&scene, &[], 0), None);
    }
}

#[test]
fn a_pile_of_alerts_is_not_cut_off() {
    let scene = scene_with_robot();
    robot_in_dotenv(&scene);
    robot_answers(&scene, 45_009);
    let columns = ["甲", "乙", "丙", "丁", "戊", "己", "庚", "辛", "壬", "癸"].map(|letter| letter.repeat(30));
    for column in &columns {
        at_home(&scene, &["--input", "list.csv", "--keyword-column", column]).0.exits(2);
    }
    robot_answers(&scene, 0);
    let (_, texts) = at_home(&scene, &["--input", "list.csv", "--notify-format", "wecom"]);
    assert!(texts.len() > 1 && columns.iter().all(|column| texts.concat().contains(column)), "{texts:?}");
}

#[test]
fn settings_that_cannot_be_read_are_told_once_and_so_is_their_repair() {
    let scene = scene_with_robot();
    let dotenv = robot_in_dotenv(&scene);
    let slips = [
        ("enrich.toml", "refresh_after = '30 dayz'".to_owned(), "30 dayz"),
        ("enrich.toml", "city = 杭州".to_owned(), "line 1"),
        (".env", format!("ENRICH_CITY=\"杭州\n{dotenv}"), "NAME=value"),
    ];
    let run = |flags: &[&str], code| {
        let (ran, texts) = at_home(&scene, &[&["--input", "list.csv"], flags].concat());
        ran.exits(code);
        texts.concat()
    };
    for (file, content, expected) in slips {
        scene.write(file, content);
        assert_eq!(at_home(&scene, &["export"]).1, [""; 0]);
        assert!(run(&[], 2).contains(expected), "{expected}");
        assert_eq!(run(&[], 2), "");
        scene.write("enrich.toml", "");
        robot_in_dotenv(&scene);
        assert!(run(&[], 0).contains("Resolved"));
        assert_eq!(run(&[], 0), "");
    }
    assert!(run(&["--quite"], 2).contains("--quite"));
}

#[test]
fn a_password_reaches_no_log_and_no_chat_from_any_setting() {
    let scene = scene_with_robot();
    robot_in_dotenv(&scene);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let forms = [format!("postgres://crm:Zq7x@{closed}/crm"), format!("crm:Zq7x@{closed}/crm"), "pwd=Zq7x".to_owned()];
    for form in &forms {
        for flag in ["--input", "--db", "--name", "--city", "--places", "--config", "--limit", "--locale", "--typo"] {
            let (ran, texts) = at_home(&scene, &[&["--input", "list.csv", flag, form], &DINGTALK[..]].concat());
            assert!(ran.code != Some(0) && !format!("{ran:?} {texts:?}").contains("Zq7x"), "{flag}: {ran:?} {texts:?}");
        }
        assert!(!scene.enrich(&["forget", form]).exits(2).stderr.contains("Zq7x"));
    }
}
