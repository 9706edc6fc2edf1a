//! The first start, a second list and next month's file, in a real browser.

use serde_json::json;

use super::{ONE_ROW, Served};
use crate::browser::{Browser, Screen};
use crate::support::amap::refusal;
use crate::support::scene::AMAP_KEY;
use crate::support::{Response, Scene};

const FIGURES: &str = "texts('.estimate .cost b').slice(0, 4).join(' ')";

fn without_key(scene: &Scene) -> Served {
    scene.server.script(|request| (request.param("key") != AMAP_KEY).then(|| refusal("10001", "INVALID_USER_KEY")));
    Served::of(scene.command(&["serve"]).env_remove("AMAP_API_KEY"))
}

/// Writes a workbook whose first sheet holds one line, and whose second has these rows.
fn monthly(scene: &Scene, rows: &[&[&str]]) -> std::path::PathBuf {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("说明").unwrap().write(0, 0, "每月更新").unwrap();
    book.add_worksheet().set_name("客户").unwrap().write_row_matrix(0, 0, rows.iter().map(|row| row.to_vec())).unwrap();
    book.save(scene.path("月报.xlsx")).unwrap();
    scene.path("月报.xlsx")
}

fn start(browser: &mut Browser) {
    browser.click("#start", "");
    browser.shows("all('#download').length - all('.notice.running').length", 1);
}

#[test]
fn with_no_key_the_sample_runs_and_a_key_is_checked_saved_and_used() {
    let Some(mut browser) = Browser::start("zh-CN", Screen::Phone) else { return };
    let scene = Scene::new();
    scene.write(".env", "# mine\nAMAP_API_KEY=\nOTHER=1\n");
    let served = without_key(&scene);
    browser.open(&served.url);
    browser.reads(".footer", "书面同意");
    browser.shows("fitsTheScreen()", true);
    browser.click("#sample", "");
    start(&mut browser);
    browser.reads("#results", "拾穗饺子馆");
    assert!(scene.server.take_requests().is_empty());

    browser.click("header a", "全部名单");
    browser.type_into("#key", "wrong");
    browser.click("#save-key", "");
    browser.reads("#first-start [role=alert]", "Key 不正确");
    browser.type_into("#key", AMAP_KEY);
    browser.press("Enter");
    browser.reads("main", "Key 可用");
    browser.shows(
        &format!("[all('#first-start').length, document.body.innerHTML.includes('{AMAP_KEY}')]"),
        json!([0, false]),
    );
    assert_eq!(scene.server.take_requests().len(), 2);
    assert_eq!(
        std::fs::read_to_string(scene.path(".env")).unwrap(),
        format!("# mine\nAMAP_API_KEY={AMAP_KEY}\nOTHER=1\n")
    );

    browser.upload(&scene.path("list.csv"));
    start(&mut browser);
    assert_eq!(scene.count("results WHERE input = 'list.csv' AND place_id LIKE 'amap:%'"), 10);
}

#[test]
fn a_key_is_taken_only_from_this_machine_and_only_as_a_key() {
    let scene = Scene::new();
    let served = without_key(&scene);
    let json = ("Content-Type", "application/json");
    let key = json!(AMAP_KEY).to_string();
    assert_eq!(served.send("POST /api/key", &[json, ("X-Forwarded-For", "192.0.2.1")], key.as_bytes()).status, 403);
    assert_eq!(served.post("key", &json!(format!("{AMAP_KEY}\nENRICH_DB=other.db"))).status, 422);
    assert!(Served::start(&scene, &[]).post("key", &json!(AMAP_KEY)).body.contains("cannot be changed here"));
    assert!(!scene.path(".env").exists() && scene.server.take_requests().is_empty());
}

#[test]
fn a_stopped_run_says_why_and_what_to_press_and_a_mended_key_needs_no_restart() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.write(".env", "AMAP_API_KEY=wrong\n");
    let served = without_key(&scene);
    browser.open(&served.url);
    browser.upload(&scene.path("list.csv"));
    start(&mut browser);
    browser.reads(".stopped", "Enter another on the first screen");
    browser.shows("namesAFlag()", false);

    scene.write(".env", format!("AMAP_API_KEY={AMAP_KEY}\n"));
    scene.server.script(|request| request.is_search().then(|| Response::Raw(502, String::new())));
    browser.click("#run", "Continue");
    browser.reads(".running", "Amap is not answering");
    scene.server.script(|request| request.is_search().then(|| refusal("10044", "USER_DAILY_QUERY_OVER_LIMIT")));
    browser.reads(".stopped", "quota spent");
    browser.click("header a", "All lists");
    browser.reads(".card", "quota spent");
    browser.reads("main", "less may be left than was counted here");

    scene.server.release();
    browser.click(".card", "");
    browser.click("#run", "Continue");
    browser.reads("#results", "拾穗饺子馆");
}

#[test]
fn next_months_workbook_is_read_as_last_months_and_keeps_its_decisions() {
    let Some(mut browser) = Browser::start("zh-CN", Screen::Laptop) else { return };
    let scene = Scene::new();
    let served = Served::start(&scene, &[]);
    served.open_as(&mut browser, "sales", "");
    let october = [&["甲", "乙"][..], &["赤岩火锅", ""], &["拾穗饺子馆", "稻香路105号"], &["半山月面馆", ""]];
    browser.upload(&monthly(&scene, &october));
    browser.reads("[role=alert]", "请在“工作表”中选一个");
    browser.choose("sheet", "说明");
    browser.choose("sheet", "客户");
    browser.shows("texts('.column b')", ["甲", "乙"]);
    // A role that is chosen before the name's stays.
    browser.choose("role-2", "address");
    browser.shows(
        "[all('.estimate')[0].ariaBusy, all('#role-2')[0].value, namesAFlag()]",
        json!(["false", "address", false]),
    );
    browser.choose("role-1", "keyword");
    browser.type_into("#default-city", "杭洲");
    browser.reads("[role=alert]", "无法识别城市“杭洲”");
    browser.shows("all('#start')[0].disabled", true);
    browser.type_into("#default-city", "杭州");
    browser.shows("all('#start')[0].disabled", false);
    browser.value("location.reload()");
    browser.shows("['#sheet', '#role-2', '#default-city'].map((id) => all(id)[0].value)", ["客户", "address", "杭州"]);
    start(&mut browser);
    browser.shows("texts('h1')", ["月报.xlsx"]);
    scene.enrich(&["review", "赤岩火锅", "--choose", "amap:B0TEST0005"]).exits(0);
    scene.server.take_requests();

    // Its columns have changed places, a row has gone and one has come.
    let november = [&["乙", "甲"][..], &["", "雾屿咖啡 云杉路"], &["", "赤岩火锅"], &["稻香路105号", "拾穗饺子馆"]];
    browser.click("header a", "全部名单");
    browser.reads(".card", "月报.xlsx");
    browser.upload(&monthly(&scene, &november));
    browser.shows(
        "['#target', '#sheet', '#role-1', '#default-city'].map((id) => all(id)[0].value)",
        ["月报.xlsx", "客户", "address", "杭州"],
    );
    browser.shows(FIGURES, "2 0 1 1");
    browser.reads(".estimate", "人工确认全部保留");
    browser.shows("texts('#changed-rows li')", ["第 2 行 · 雾屿咖啡 云杉路", "第 4 行 · 半山月面馆"]);
    start(&mut browser);
    assert!(scene.server.take_searches().iter().all(|search| search.param("keywords").contains("雾屿")));
    assert_eq!(scene.rows("SELECT line, place_id FROM results WHERE decided_by = 'person'"), ["3|amap:B0TEST0005"]);

    // A file that would end the decision says so first.
    browser.upload(&monthly(&scene, &[&["乙", "甲"], &["", "雾屿咖啡 云杉路"], &["稻香路105号", "拾穗饺子馆"]]));
    browser.reads(".estimate", "1 条人工确认随所在行一起移除");
    browser.reads(".estimate .notice", "第 3 行 · 赤岩火锅");

    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("说明").unwrap().write(0, 0, "每月更新").unwrap();
    book.add_worksheet().set_name("12月").unwrap().write_row_matrix(0, 0, november.map(<[_]>::to_vec)).unwrap();
    book.save(scene.path("月报.xlsx")).unwrap();
    browser.upload(&scene.path("月报.xlsx"));
    browser.shows("['#target', '#sheet'].map((id) => all(id)[0].value)", ["月报.xlsx", "12月"]);
}

#[test]
fn a_file_that_only_shares_a_name_is_a_new_list_and_start_runs_only_what_was_shown() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    let served = Served::start(&scene, &[]);
    browser.open(&served.url);
    // The command's own file is the same list, not a second one.
    browser.upload(&scene.path("list.csv"));
    browser.shows(FIGURES, "12 0 0 0");

    browser.click(".heading a", "Cancel");
    browser.reads(".card", "list.csv");
    let other = std::str::from_utf8(ONE_ROW).unwrap().replace("半山月面馆", "听涛阁中餐厅");
    browser.drop_files(&[("list.csv", &other), ("second.csv", &other)]);
    browser.reads("[role=alert]", "Only one file");
    browser.drop_files(&[("list.csv", &other)]);
    browser.reads(".steps .notice", "would keep 0 rows, add 1 and remove 12");
    browser.shows("all('#name')[0].value", "list.csv (2)");
    browser.type_into("#name", "east");
    assert_eq!(browser.value("all('#start')[0].disabled"), true);
    browser.shows("all('#start')[0].disabled", false);

    // A colleague takes the name between the preview and the click.
    scene.run(&["--name", "east"]).exits(0);
    browser.click("#start", "");
    browser.reads("[role=alert]", "east is the name of another list");
    browser.type_into("#name", "west");
    start(&mut browser);
    assert_eq!(scene.rows("SELECT row_count FROM inputs ORDER BY name"), ["12", "12", "1"]);
}

#[test]
fn each_list_continues_its_own_file_and_an_outdated_preview_starts_nothing() {
    let scene = Scene::new();
    let served = Served::start(&scene, &["--limit", "0"]);
    let upload = served.upload("a.csv", "店名\n半山月面馆\n".as_bytes());
    let job = |target, city: &str| {
        let proposal = json!({ "upload": upload, "target": target, "choices": { "city": city } });
        served.post("preview", &proposal).json()["job"].take()
    };
    for (name, city) in [("old", "杭州"), ("new", "北京")] {
        served.post("run", &job(json!({ "new": name }), city)).json();
        served.after_run(name);
    }
    let outdated = job(json!({ "update": "new" }), "上海");
    served.post("run", &job(json!({ "update": "new" }), "南京")).json();
    served.after_run("new");
    assert!(served.post("run", &outdated).body.contains("since the preview"));

    let served = Served::start(&scene, &[]);
    served.post("continue", &json!({ "list": "old" })).json();
    served.after_run("old");
    assert_eq!(scene.rows("SELECT input, status FROM results ORDER BY input"), ["new|pending", "old|matched"]);
}

#[test]
fn two_files_are_compared_and_a_list_is_searched_for_duplicates() {
    let Some(mut browser) = Browser::start("en", Screen::Phone) else { return };
    let scene = Scene::new();
    scene.run(&["--name", "ours"]).exits(0);
    let served = Served::start(&scene, &[]);
    browser.open(&served.url);
    browser.click("a.button", "Compare two lists");
    browser.reads("#b-side", "List B");
    let [a, b] =
        ["甲,乙\n半山月面馆(竹影店),竹影巷3号\n", "店名,地址\n半山月面馆 竹影店,竹影巷3号\n鲸落寿司,望潮街1号\n"];
    browser.drop_files(&[("a.csv", a), ("b.csv", b)]);
    browser.reads("#b-side", "鲸落寿司");
    browser.click("#compare", "");
    browser.reads("#compared", "a.csv");
    browser.shows("[namesAFlag(), fitsTheScreen()]", [false, true]);
    browser.choose("a-role-1", "keyword");
    browser.choose("a-role-2", "address");
    browser.click("#compare", "");
    browser.reads("#compared", "1 pairs are in both, 0 are unsure, 0 rows are only in A and 1 only in B");
    browser.downloaded("Compare two lists.xlsx");

    browser.value("location.hash = 'compare=1'");
    browser.choose("a-list", "ours");
    browser.click("#compare", "");
    browser.reads("#compared", "Of 12 rows, 2 are in 1 groups");
}
