//! What a person does on the page, in a real browser.

use calamine::{Reader, Xlsx};
use serde_json::json;

use super::Served;
use crate::browser::{Browser, Screen};
use crate::report::{HOSTILE, browsable, check_browsing, hostile_report};
use crate::support::{Response, Scene};

fn open_first_list(browser: &mut Browser, served: &Served) {
    served.open_as(browser, "sales", "");
    browser.click(".card", "");
}

fn from_a_gbk_file_to_a_workbook_with_a_decision(screen: Screen) {
    let Some(mut browser) = Browser::start("zh-CN", screen) else { return };
    let scene = Scene::new();
    let list = "编号,店名,在哪\nA1,半山月面馆,\nA2,拾穗饺子馆,稻香路105号\nA3,鲸落寿司,\nA4,赤岩火锅,\n";
    scene.write("门店.csv", encoding_rs::GBK.encode(list).0);
    let served = Served::start(&scene, &[]);
    browser.open(&served.url);
    browser.reads("main", "还没有名单");
    browser.shows("[location.search, document.cookie, fitsTheScreen()]", json!(["", "", true]));

    browser.upload(&scene.path("门店.csv"));
    browser.shows("[texts('.column b'), all('#role-2')[0].value]", json!([["编号", "店名", "在哪"], "keyword"]));
    browser.choose("role-3", "address");
    browser.reads(".estimate", "有 4 条没有城市");
    browser.type_into("#default-city", "杭州");
    browser.shows("all('.estimate .notice').length", 0);
    browser.reads(".estimate", "本月额度 5,000 次，还剩 5,000 次");
    browser.shows("[all('.estimate')[0].ariaBusy, fitsTheScreen()]", json!(["false", true]));
    assert!(scene.server.take_searches().is_empty());
    browser.click("#start", "开始运行");
    browser.reads(".notice", "有 2 条待确认或未找到");
    browser.reads("#results", "拾穗饺子馆稻香路105号");

    browser.click(".notice a", "去确认");
    browser.shows("[texts('.row-card h2'), all('.option').length, fitsTheScreen()]", json!([["赤岩火锅"], 3, true]));
    browser.reads(".option", "✓ 店名一致");
    browser.shows("/[a-z]{4}/.test(all('.case')[0].innerText)", false);
    browser.click("button.choose[aria-label*=栖霞桥店]", "");
    browser.type_into("#own-name", "销售一部");
    browser.click("dialog button", "保存");
    browser.reads(".row-card h2", "鲸落寿司");
    browser.click("#none", "都不是");
    browser.reads(".finished", "没有需要确认的行");

    browser.click("#download", "下载 Excel");
    let mut workbook: Xlsx<_> = calamine::open_workbook(browser.downloaded("门店-结果.xlsx")).unwrap();
    let sheet = workbook.worksheet_range_at(0).unwrap().unwrap();
    let rows: Vec<_> = sheet.rows().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>()).collect();
    assert_eq!(rows[0][..4], ["编号", "店名", "在哪", "enrich_状态"]);
    assert_eq!(rows[4][..5], ["A4", "赤岩火锅", "", "已匹配", "赤岩火锅(栖霞桥店)"]);
    assert!(rows[4].contains(&"人工".into()) && rows[3].contains(&"人工".into()), "{rows:?}");
    let own = |url: &String| {
        ["data:", "blob:", &format!("http://{}/", served.host)].iter().any(|start| url.starts_with(start))
    };
    assert!(browser.requests.iter().all(own), "{:?}", browser.requests);
}

#[test]
fn on_a_laptop_from_a_gbk_file_to_a_workbook_with_a_decision() {
    from_a_gbk_file_to_a_workbook_with_a_decision(Screen::Laptop);
}

#[test]
fn on_a_phone_from_a_gbk_file_to_a_workbook_with_a_decision() {
    from_a_gbk_file_to_a_workbook_with_a_decision(Screen::Phone);
}

#[test]
fn doubts_are_settled_by_keyboard_and_a_wrong_match_is_corrected() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    let served = Served::start(&scene, &[]);
    let decisions = || scene.rows("SELECT line, name FROM results WHERE decided_by = 'person' ORDER BY line");
    let press = |browser: &mut Browser, key: &str, then: &str| {
        browser.shows("all('[aria-busy=true]').length", 0);
        browser.press(key);
        browser.reads(".row-card h2, .finished h2", then);
    };
    open_first_list(&mut browser, &served);
    browser.click(".tabs a", "To decide");
    browser.reads(".row-card h2", "赤岩火锅");
    let second = browser.value("texts('.option b')[1]");
    press(&mut browser, "2", "鲸落寿司");
    assert_eq!(decisions(), [format!("12|{}", second.as_str().unwrap())]);
    press(&mut browser, "u", "赤岩火锅");
    assert!(decisions().is_empty());
    press(&mut browser, "s", "鲸落寿司");
    press(&mut browser, "/", "鲸落寿司");
    browser.type_into("#other-place", "听涛阁");
    browser.press("Enter");
    browser.reads(".found b", "听涛阁中餐厅");
    let found = browser.value("texts('.found .pin')[0]");
    browser.press("Escape");
    press(&mut browser, found.as_str().unwrap(), "Only what you skipped is left: 1");
    assert_eq!(decisions(), ["13|听涛阁中餐厅"]);

    browser.click("a.button", "See the results");
    browser.click("#results tr:last-child .action a", "Correct");
    browser.reads(".option.current", "听涛阁中餐厅");
    press(&mut browser, "0", "鲸落寿司");
    browser.reads(".row-card .badge", "not found");
    browser.click("#undo", "");
    browser.reads(".option.current", "听涛阁中餐厅");
    assert_eq!(decisions(), ["13|听涛阁中餐厅"]);
}

#[test]
fn in_a_long_search_each_place_has_one_key_and_the_row_stays_in_view() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.list(&["赤岩火锅"]);
    scene.run(&[]).exits(0);
    scene
        .server
        .edit(|atlas| (0..10).for_each(|n| atlas.add(&format!("B3{n:08}"), &format!("望潮面馆{n}"), 120.2, 30.2)));
    let served = Served::start(&scene, &[]);
    open_first_list(&mut browser, &served);
    browser.click(".tabs a", "To decide");
    browser.type_into("#other-place", "望潮面馆");
    browser.press("Enter");
    browser.shows("texts('.option .pin').join('')", "123456789ABCDE");
    browser.middle_of(".found .pin", "D");
    browser.shows("[isInView('.row-card'), all('[aria-busy=true]').length]", json!([true, 0]));
    browser.press("Escape");
    browser.press("d");
    browser.reads(".finished", "");
    assert_eq!(scene.rows("SELECT name FROM results"), ["望潮面馆9"]);
}

#[test]
fn a_run_outlives_its_tab_and_can_be_stopped_and_continued() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.samples(3);
    scene.server.script(|request| request.param("keywords").contains('2').then_some(Response::Held));
    let served = Served::start(&scene, &[]);
    browser.open(&served.url);
    browser.upload(&scene.path("list.csv"));
    browser.click("#start", "");
    browser.reads(".notice", "2 of 3 rows done");
    browser.open("about:blank");
    browser.shows("location.href", "about:blank");
    open_first_list(&mut browser, &served);
    browser.click("#stop", "");
    browser.reads(".notice", "1 row left to do");
    scene.server.release();
    browser.click("#run", "Continue");
    browser.shows("names()", ["样品餐厅0号", "样品餐厅1号", "样品餐厅2号"]);
    assert_eq!(scene.rows("SELECT end_reason FROM runs ORDER BY id"), ["interrupted", "finished"]);

    drop(served);
    browser.click(".tabs a", "Changes");
    browser.reads("[role=alert]", "The server does not answer");
}

#[test]
fn results_are_browsed_as_in_the_report() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    browsable(&scene);
    let served = Served::start(&scene, &[]);
    open_first_list(&mut browser, &served);
    check_browsing(&mut browser);
}

#[test]
fn hostile_text_stays_text_on_every_screen() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    hostile_report(&scene);
    let served = Served::start(&scene, &[]);
    open_first_list(&mut browser, &served);
    browser.reads("#results td.name", HOSTILE);
    for (tab, part) in [("To decide", ".option"), ("Changes", "#changes"), ("Runs", "#failures")] {
        browser.click(".tabs a", tab);
        browser.reads(part, HOSTILE);
        browser.shows("['hacked' in window, document.images.length]", json!([false, 0]));
    }
}

#[test]
fn tiles_are_drawn_under_the_dots_in_their_datum_with_their_credit() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.list(&["青禾小馆 云杉路店"]);
    scene.run(&[]).exits(0);
    // A bitmap of one green pixel.
    let bitmap = "BM:\0\0\0\0\0\0\0\x36\0\0\0(\0\0\0\x01\0\0\0\x01\0\0\0\x01\0\x18\0".to_owned()
        + &"\0".repeat(24)
        + "\x14\x78\x0a\0";
    scene.server.script(move |request| request.path.starts_with("/tiles").then(|| Response::Raw(200, bitmap.clone())));
    let template = format!("{}/tiles?z={{z}}&x={{x}}&y={{y}}", scene.server.url);
    // The place is 450 m further east in GCJ-02, which at this zoom is in the next tile.
    for (datum, middle, row) in [("wgs84", 54_634, 26_981), ("gcj02", 54_635, 26_981)] {
        let served =
            Served::start(&scene, &["--map-tiles", &template, "--map-datum", datum, "--map-credit", "© 示例地图"]);
        open_first_list(&mut browser, &served);
        let drawn = json!([format!("?z=16&x={middle}&y={row}"), ["© 示例地图"]]);
        browser.shows("[new URL(tileAtCentre).search, texts('.credit')]", drawn);
    }
}
