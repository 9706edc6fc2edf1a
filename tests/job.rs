//! The main job: from a list to the tables, and again.

use std::io::Write;
use std::process::Stdio;

use crate::support::Scene;
use crate::support::scene::{FIXTURES, Ran};

on_both_databases!(
    every_row_gets_its_answer,
    facts_are_the_sources_own,
    a_rerun_asks_nothing_and_changes_nothing,
    an_edited_list_costs_only_its_new_keywords,
    a_bad_file_leaves_the_earlier_rows,
    an_unusable_row_fails_alone_and_only_once,
    changed_settings_judge_again_through_the_cache,
    text_stays_text,
);

const ANSWERS: [&str; 12] = [
    "2|matched|0001",
    "3|matched|0002",
    "4|matched|0003",
    "5|matched|0005",
    "6|matched|0004",
    "7|matched|0007",
    "8|matched|0011",
    "9|matched|0008",
    "10|matched|0013",
    "11|matched|0001",
    "12|ambiguous|NULL",
    "13|not_found|NULL",
];

fn answers(scene: &Scene) -> Vec<String> {
    scene.rows("SELECT line, status, SUBSTR(place_id, LENGTH(place_id) - 3) FROM results ORDER BY line")
}

fn every_row_gets_its_answer(scene: &Scene) {
    let summary = scene.run(&["--json"]).exits(0).logs("created a new database").json();
    assert_eq!(answers(scene), ANSWERS);
    assert_eq!(scene.rows("SELECT cells ->> '编号' FROM results WHERE line = 11"), ["A10"]);
    assert_eq!([&summary["rows"], &summary["matched"], &summary["lookups"]], [12, 10, 11]);
    let searches = scene.server.take_searches().len();
    assert_eq!(summary["amap_calls"], searches);
    assert_eq!(
        scene
            .rows("SELECT end_reason, exit_code, matched, ambiguous, not_found, failed, pending, amap_calls FROM runs"),
        [format!("finished|0|10|1|1|0|0|{searches}")]
    );
    assert_eq!(scene.rows("SELECT calls FROM quota_usage"), [searches.to_string()]);
}

fn facts_are_the_sources_own(scene: &Scene) {
    scene.run(&[]).exits(0);
    let columns = "name, address, city, district, business_area, category, cuisine, dishes, lng, lat, rating, price, \
                   opening_hours, phone, business_status, missing_since";
    assert_eq!(
        scene.rows(&format!("SELECT {columns} FROM results WHERE line = 6")),
        [
            "赤岩火锅(星澜广场店)|望潮街200号星澜广场5层|杭州市|上城区|星澜|餐饮服务;中餐厅;火锅店|火锅|鲜毛肚,手打虾滑|120.2105|30.2503|4.7|134|\
          周一至周日 11:00-02:00|4000000004|open|NULL"
        ]
    );
    assert_eq!(scene.rows("SELECT rating, price, phone FROM results WHERE line = 8"), ["NULL|NULL|NULL"]);
    assert_eq!(scene.rows("SELECT business_status FROM results WHERE line = 4"), ["suspended"]);
    // Around Hangzhou, GPS lies some 450 m west and 250 m north of GCJ-02.
    let shifted =
        "city = '杭州市' AND lng - lng_wgs84 BETWEEN 0.004 AND 0.005 AND lat_wgs84 - lat BETWEEN 0.002 AND 0.003";
    assert_eq!(scene.count(&format!("restaurants WHERE {shifted}")), 8);
    assert_eq!(
        scene.rows(
            "SELECT opens, closes FROM opening_intervals WHERE place_id = 'amap:B0TEST0004' AND weekday = 5 ORDER BY 1"
        ),
        ["00:00|02:00", "11:00|24:00"]
    );
}

fn a_rerun_asks_nothing_and_changes_nothing(scene: &Scene) {
    scene.run(&[]).exits(0);
    let before = scene.rows("SELECT * FROM results ORDER BY line");
    scene.server.take_requests();
    let rerun = scene.run(&[]);
    rerun.exits(0).prints("12 rows: 10 matched, 1 ambiguous, 1 not found, 0 failed, 0 pending").prints("rules alone");
    assert!(!rerun.stderr.contains("created"), "{}", rerun.stderr);
    assert_eq!(scene.server.take_requests().len(), 0);
    assert_eq!(scene.rows("SELECT * FROM results ORDER BY line"), before);
    assert_eq!(scene.count("loads"), 1);
}

fn an_edited_list_costs_only_its_new_keywords(scene: &Scene) {
    scene.list(&["样品餐厅1号", "样品餐厅2号", "样品餐厅3号"]);
    scene.run(&[]).exits(0);
    scene.enrich(&["review", "样品餐厅2号", "--choose", "none"]).exits(0);
    scene.server.take_requests();

    scene.list(&["样品餐厅4号", "样品餐厅3号", "样品餐厅5号", "样品餐厅1号"]);
    scene.run(&[]).exits(0).logs("4 rows: 2 kept, 0 edited, 2 added, 1 removed; 0 decisions set aside; 1 ");
    assert_eq!(scene.server.take_searches().len(), 2);
    assert_eq!(
        scene.rows("SELECT name FROM results ORDER BY line"),
        ["样品餐厅4号", "样品餐厅3号", "样品餐厅5号", "样品餐厅1号"]
    );
    assert_eq!((scene.count("input_rows"), scene.count("restaurants")), (4, 5));
}

fn a_bad_file_leaves_the_earlier_rows(scene: &Scene) {
    scene.run(&[]).exits(0);
    scene.server.take_requests();
    scene.write("list.csv", format!("keyword,city\n{}\"never closed,杭州\n", "样品餐厅1号,杭州\n".repeat(3000)));
    scene.run(&[]).exits(2).logs("3002");
    assert_eq!(scene.server.take_requests().len(), 0);
    assert_eq!(answers(scene), ANSWERS);
    assert_eq!(scene.count("input_rows"), 12);
}

fn an_unusable_row_fails_alone_and_only_once(scene: &Scene) {
    scene.list(&["样品餐厅1号", "", "样品餐厅2号"]);
    scene.run(&[]).exits(1).prints("2 matched").prints("1 failed");
    assert_eq!(scene.rows("SELECT line, stage, kind FROM failures WHERE resolved_at IS NULL"), ["3|input|invalid_row"]);
    scene.run(&[]).exits(0).prints("1 earlier failures");
    scene.list(&["样品餐厅0号", "样品餐厅1号", "", "样品餐厅2号"]);
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows("SELECT line, resolved_at FROM failures"), ["4|NULL"]);

    scene.list(&["样品餐厅1号", "样品餐厅3号", "样品餐厅2号"]);
    scene.run(&[]).exits(0).prints("3 matched");
    assert_eq!(scene.count("failures WHERE resolved_at IS NULL"), 0);
}

fn changed_settings_judge_again_through_the_cache(scene: &Scene) {
    // A row that known places settle has no reply of its own, and which row that is depends on timing.
    scene.write("enrich.toml", "known_places = 'ignore'\n");
    let chain = "SELECT status, decided_by FROM results WHERE keyword = '赤岩火锅'";
    scene.run(&[]).exits(0);
    scene.server.take_requests();
    assert_eq!(scene.run(&["--on-ambiguous", "best", "--json"]).exits(0).json()["lookups"], 0);
    assert_eq!(scene.rows(chain), ["matched|guess"]);
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows(chain), ["ambiguous|rules"]);
    assert_eq!(scene.run(&["--redo", "--json"]).exits(0).json()["lookups"], 11);
    assert_eq!(scene.server.take_requests().len(), 0);
    assert_eq!(answers(scene), ANSWERS);
    assert_eq!(scene.run(&["--types", "", "--json"]).exits(0).json()["lookups"], 2);
}

fn text_stays_text(scene: &Scene) {
    let keyword = r"半山月'); DROP TABLE runs; -- &key=x#\u0000";
    scene.list(&[keyword, "半山月面馆"]);
    scene.server.edit(|atlas| atlas.set("B0TEST0007", "address", "竹影巷\u{0}3号"));
    scene.run(&[]).exits(0);
    assert_eq!(
        scene.rows("SELECT keyword, cells ->> 'keyword' FROM results WHERE line = 2"),
        [format!("{keyword}|{keyword}")]
    );
    assert_eq!(scene.rows("SELECT status FROM results WHERE line = 3"), ["matched"]);
    assert!(scene.server.take_requests().iter().all(|request| request.param("key") != "x"));
}

#[test]
fn both_amap_versions_store_the_same_facts() {
    let facts = |version: &str| {
        let scene = Scene::new();
        scene.run(&["--amap-version", version]).exits(0);
        assert!(scene.server.take_searches().iter().all(|search| search.path.starts_with(&format!("/{version}/"))));
        scene.rows("SELECT place_id, name, address, cuisine, dishes, rating, price, opening_hours, phone FROM results")
    };
    assert_eq!(facts("v3"), facts("v5"));
}

#[test]
fn local_places_need_no_key_and_give_the_same_answers() {
    let scene = Scene::new();
    let mut command = scene.command(&["--input", "list.csv", "--places", &format!("{FIXTURES}/places.csv")]);
    Ran::of(command.env_remove("AMAP_API_KEY")).exits(0);
    assert_eq!(answers(&scene), ANSWERS);
    assert_eq!(scene.rows("SELECT place_id FROM results WHERE line = 2"), ["local:places:B0TEST0001"]);
    assert_eq!(scene.server.take_requests().len(), 0);
}

#[test]
fn with_no_source_both_ways_are_named_and_nothing_is_created() {
    let scene = Scene::new();
    Ran::of(scene.command(&["--input", "list.csv"]).env_remove("AMAP_API_KEY"))
        .exits(2)
        .logs("AMAP_API_KEY")
        .logs("--places");
    assert!(!scene.path("enrich.db").exists());
}

#[test]
fn a_list_on_stdin_needs_a_name() {
    let scene = Scene::new();
    scene.enrich(&["--input", "-"]).exits(2).logs("--name");
    let mut child =
        scene.command(&["--input", "-", "--name", "piped", "--city", "杭州"]).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all("半山月面馆\n".as_bytes()).unwrap();
    Ran::from(child).exits(0);
    assert_eq!(scene.rows("SELECT input, line, status FROM results"), ["piped|1|matched"]);
}

#[test]
fn a_limit_takes_the_first_lookups_and_is_no_error() {
    let scene = Scene::new();
    scene.samples(5);
    scene.run(&["--limit", "2"]).exits(0).prints("3 pending").prints("Left to do: 3 lookups");
    assert_eq!(scene.rows("SELECT line FROM results WHERE status = 'matched' ORDER BY line"), ["2", "3"]);
    assert_eq!(scene.rows("SELECT end_reason FROM runs"), ["limit"]);
}

#[test]
fn equal_searches_in_flight_are_sent_once() {
    let scene = Scene::new();
    let rows: Vec<_> = (0..20).map(|note| format!("半山月面馆,杭州,{note}\n")).collect();
    scene.write("list.csv", format!("keyword,city,notes\n{}", rows.concat()));
    assert_eq!(scene.run(&["--json"]).exits(0).json()["lookups"], 20);
    assert_eq!(scene.server.take_searches().len(), 1);
}

#[tokio::test]
async fn the_library_runs_the_same_job_on_any_task() {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("empty.toml");
    std::fs::write(&config, "").unwrap();
    let job = enrich::Job::new(format!("{FIXTURES}/keywords.csv"))
        .setting("config", config)
        .places(format!("{FIXTURES}/places.csv"))
        .database(folder.path().join("embedded.db"));
    let summary = tokio::spawn(job.clone().run()).await.unwrap().unwrap();
    assert_eq!((summary.exit_code(), summary.rows(), summary.matched(), summary.ambiguous()), (0, 12, 10, 1));
    assert_eq!(job.setting("limit", "many").run().await.unwrap_err().exit_code(), 2);
}
