//! One message after a run that has news, and none after a quiet night.

mod outbox;

use serde_json::{Value, json};

use crate::history::{NOW, change_four_shops, four_shops};
use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(
    each_event_is_told_once,
    the_events_of_a_failed_message_go_out_with_the_next,
    a_list_hears_of_a_replacement_but_not_of_the_new_shop,
);

const TOKEN: &str = "7f3a9c1e5b2d4f60a8c7";
const DINGTALK: [&str; 2] = ["--notify-format", "dingtalk"];

fn robot_answers(scene: &Scene, errcode: u32) {
    let reply = Response::json(200, &json!({ "errcode": errcode, "errmsg": format!("token {TOKEN}") }));
    scene.server.script(move |request| (request.path == "/robot").then(|| reply.clone()));
}

/// Runs a command with a robot, and gives the bodies that it received.
fn with_robot(scene: &Scene, arguments: &[&[&str]]) -> (Ran, Vec<Value>) {
    let url = format!("{}/robot?access_token={TOKEN}", scene.server.url);
    let ran = Ran::of(scene.command(&arguments.concat()).env("ENRICH_NOTIFY_URL", url));
    let requests = scene.server.take_requests().into_iter();
    (ran, requests.filter(|request| request.path == "/robot").map(|request| request.body).collect())
}

/// Runs the list `shops`, which must exit with `code`, and gives the text of its message if it sent one.
#[track_caller]
fn night(scene: &Scene, flags: &[&str], code: i32) -> Option<String> {
    let (ran, mut bodies) = with_robot(scene, &[&["--input", "list.csv", "--name", "shops"], &DINGTALK, flags]);
    ran.exits(code);
    assert!(bodies.len() < 2, "{bodies:?}");
    bodies.pop().map(|body| body["text"]["content"].as_str().unwrap().to_owned())
}

fn scene_with_robot() -> Scene {
    let scene = Scene::new();
    robot_answers(&scene, 0);
    four_shops(&scene);
    scene
}

fn each_event_is_told_once(scene: &Scene) {
    robot_answers(scene, 0);
    four_shops(scene);
    assert_eq!(night(scene, &[], 0), None);
    scene.server.edit(change_four_shops);
    let text = night(scene, &NOW, 0).unwrap();
    let expected = [
        "enrich: shops",
        "Events: 1 replaced, 1 closed, 1 suspended, 1 missing. See them with `enrich changes`.",
        "- 半山月面馆: replaced by 老周麻辣烫",
        "- 赤岩火锅(栖霞桥店): closed",
        "- 雾屿咖啡(云杉路店): suspended",
        "- 听涛阁中餐厅: missing",
    ];
    assert_eq!(text.lines().filter(|line| expected.contains(line)).collect::<Vec<_>>(), expected, "{text}");
    assert_eq!([night(scene, &NOW, 0), night(scene, &NOW, 0)], [None, None]);
    assert!(night(scene, &["--notify-on", "always"], 0).unwrap().contains("4 rows: 2 matched"));
}

fn the_events_of_a_failed_message_go_out_with_the_next(scene: &Scene) {
    four_shops(scene);
    night(scene, &[], 0);
    scene.server.edit(change_four_shops);
    robot_answers(scene, 310_000);
    let (ran, _) = with_robot(scene, &[&["--input", "list.csv", "--name", "shops", "--quiet"], &DINGTALK, &NOW]);
    ran.exits(0).logs("the notification was not sent");
    assert!(!ran.stderr.contains(TOKEN) && !scene.database.dump().contains(TOKEN), "{ran:?}");

    robot_answers(scene, 0);
    let text = night(scene, &["--locale", "zh"], 0).unwrap();
    assert!(text.contains("赤岩火锅(栖霞桥店)：已关闭") && !text.contains("rows"), "{text}");
    assert_eq!(night(scene, &[], 0), None);
}

fn a_list_hears_of_a_replacement_but_not_of_the_new_shop(scene: &Scene) {
    robot_answers(scene, 0);
    scene.list(&["半山月面馆"]);
    night(scene, &[], 0);
    scene.write("other.csv", "keyword,city\n老周麻辣烫,杭州\n");
    for (name, is_told) in [("老周麻辣烫", true), ("老周麻辣烫(已关闭)", false)] {
        scene.server.edit(|atlas| atlas.set("B0TEST0007", "name", name));
        scene.enrich(&["--input", "other.csv", "--refresh-after", "0s"]).exits(0).prints("Events: 1");
        assert_eq!(night(scene, &[], 0).is_some(), is_told, "{name}");
    }
}

#[test]
fn a_list_hears_what_another_lists_run_found() {
    let scene = scene_with_robot();
    night(&scene, &[], 0);
    scene.list(&["赤岩火锅 栖霞桥店", "青禾小馆 云杉路店"]);
    scene.run(&[]).exits(0);
    scene.server.edit(change_four_shops);
    scene.server.edit(|atlas| atlas.set("B0TEST0001", "name", "青禾小馆(云杉路店)(已关闭)"));
    scene.run(&NOW).exits(0).prints("2 closed");
    four_shops(&scene);
    let text = night(&scene, &[], 0).unwrap();
    assert!(text.contains("赤岩火锅") && !text.contains("青禾小馆"), "{text}");
}

#[test]
fn trouble_is_news() {
    let scene = scene_with_robot();
    assert!(night(&scene, &["--keyword-column", "没有这列"], 2).unwrap().contains("没有这列"));
    assert!(night(&scene, &["--model", "deepseek:any", "--max-cost", "1"], 2).unwrap().contains("exit code 2"));
    scene.write("broken.db", "not a database, and long enough for SQLite to read its header");
    assert!(night(&scene, &["--db", "broken.db"], 2).unwrap().starts_with("enrich: shops\n"));

    scene.samples(40);
    assert_eq!(night(&scene, &[], 0), None);
    scene.samples(3);
    assert!(night(&scene, &[], 0).unwrap().contains("40"));
    scene.write("list.csv", "keyword,city\n样品餐厅1号,杭州\n样品餐厅2号,杭州\n半山月面馆,没有这座城\n");
    assert!(night(&scene, &[], 1).unwrap().contains("1 new failure."));
    assert_eq!(night(&scene, &[], 0), None);
}

#[test]
fn a_nearly_spent_quota_is_told_once_a_month() {
    let scene = scene_with_robot();
    let told = [7, 8, 9].map(|rows| {
        scene.samples(rows);
        night(&scene, &["--amap-monthly-calls", "10"], 0).map(|text| text.contains("Amap searches: 8 of 10"))
    });
    assert_eq!(told, [None, Some(true), None]);
}

#[test]
fn a_long_night_names_the_first_shops_and_json_has_them_all() {
    let scene = scene_with_robot();
    scene.samples(18);
    scene.run(&["--name", "other"]).exits(0);
    night(&scene, &[], 0);
    scene.rows("UPDATE places SET name = '老周\n麻辣烫'");
    let text = night(&scene, &NOW, 0).unwrap();
    assert_eq!((text.matches("\n- 老周 麻辣烫: replaced").count(), text.contains("and 3 more")), (15, true), "{text}");

    let (_, bodies) = with_robot(&scene, &[&["--input", "list.csv", "--name", "other", "--locale", "zh"]]);
    let (body, news) = (&bodies[0], bodies[0]["news"].as_array().unwrap());
    assert_eq!(
        json!([body["input"], body["matched"], news.len(), news[0]["kind"]]),
        json!(["other", 18, 18, "replaced"])
    );
}

#[test]
fn a_url_that_is_none_is_a_warning() {
    let scene = scene_with_robot();
    let ran = Ran::of(scene.command(&["--input", "list.csv"]).env("ENRICH_NOTIFY_URL", TOKEN));
    ran.exits(0).logs("ENRICH_NOTIFY_URL");
    assert!(!format!("{ran:?}").contains(TOKEN));
}
