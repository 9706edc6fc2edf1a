//! `enrich report`, as a browser shows it.

use serde_json::{Value, json};

use crate::browser::{Browser, Screen};
use crate::support::Scene;
use crate::support::scene::FIXTURES;

on_both_databases!(the_page_holds_every_part_and_no_markup_from_outside, a_report_takes_the_name_of_a_census);

pub const HOSTILE: &str = "</script><!--<script>hacked=1</script><img src=x onerror=hacked=1>\"'&amp;";

/// The sample list with hostile text in every part of the page.
pub fn hostile_report(scene: &Scene) -> String {
    let list = std::fs::read_to_string(scene.path("list.csv")).unwrap();
    let quoted = format!("\"{}\"", HOSTILE.replace('"', "\"\""));
    scene.write("list.csv", format!("{list}A13,{quoted},北京,\nA14,{quoted},{quoted},\n"));
    scene.server.edit(|atlas| atlas.set("B0TEST0006", "address", HOSTILE));
    scene.run(&["--name", HOSTILE]).exits(1);
    scene.server.edit(|atlas| {
        for field in ["name", "address", "district", "keytag", "tag", "opening_hours"] {
            atlas.set("B0TEST0007", field, &format!("半山月 {HOSTILE}"));
        }
    });
    scene.run(&["--name", HOSTILE, "--refresh-after", "0s"]).exits(0);
    let text = HOSTILE.replace('\'', "''");
    scene.rows(&format!(
        "INSERT INTO review_sources (place_id, position, url, title, excerpt)
                                    VALUES ('amap:B0TEST0007', 1, 'https://food.example/a', '{text}', ''),
                                           ('amap:B0TEST0007', 2, 'javascript:hacked=1', 'trap', '');
         INSERT INTO review_points VALUES ('amap:B0TEST0007', 1, 'taste', '{text}', '汤头很鲜', ' data:text/html,x');
         INSERT INTO review_summaries (place_id, summary, dishes, pages, model, summarised_at)
                                    VALUES ('amap:B0TEST0007', '{text}', NULL, 2, 'small', '2026-01-01T00:00:00.000Z')"
    ));
    scene.enrich(&["report"]).exits(0).prints("Wrote 9 restaurants to report.html");
    std::fs::read_to_string(scene.path("report.html")).unwrap()
}

/// Two restaurants with an answer each to the question `room`, and one whose pages disagree.
fn add_answers(scene: &Scene) {
    scene.rows(
        "INSERT INTO questions (name, position, ask, type) VALUES ('room', 1, '有包间吗', 'yes_no');
         INSERT INTO place_questions (place_id, question, ask, needs_search, value, quote, url, other_quote, other_url)
         VALUES ('amap:B0TEST0002', 'room', '有包间吗', FALSE, 'yes', '二楼有包间', 'https://food.example/a', NULL, NULL),
                ('amap:B0TEST0007', 'room', '有包间吗', FALSE, 'no', '没有包间', 'https://food.example/b', NULL, NULL),
                ('amap:B0TEST0008', 'room', '有包间吗', FALSE, 'mixed', '有小包间', 'https://food.example/c', '不设包间', 'javascript:x')",
    );
}

fn embedded(page: &str, id: &str) -> Value {
    let rest = page.split_once(&format!("<script id=\"{id}\" type=\"application/json\">")).unwrap().1;
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// The report's rows, with the names of their values.
fn rows_of(page: &str) -> Vec<Value> {
    let fields: Vec<String> = serde_json::from_value(embedded(page, "report")["fields"].take()).unwrap();
    let rows: Vec<Vec<Value>> = serde_json::from_value(embedded(page, "rows")).unwrap();
    rows.into_iter().map(|values| fields.iter().cloned().zip(values).collect()).collect()
}

fn the_page_holds_every_part_and_no_markup_from_outside(scene: &Scene) {
    let page = hostile_report(scene);
    assert_eq!([page.matches("<script").count(), page.matches("</script").count()], [3, 3]);
    for unwanted in ["<img", "<!--", "javascript:", "data:text", "href=\"http", "url(", "@import url"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
    assert!(page.contains("matched</span><b>10</b>") && page.contains("failed</span><b>1</b>"));
    let (report, rows) = (embedded(&page, "report"), rows_of(&page));
    assert_eq!(rows[5]["name"], format!("半山月 {HOSTILE}"));
    assert_eq!(rows[5]["sources"], json!([[HOSTILE, "https://food.example/a"], ["trap", null]]));
    assert_eq!(rows.iter().filter(|row| row["doubt"].is_object()).count(), 3);
    let activity = &report["activity"]["en"];
    assert_eq!(activity["failure_kinds"][0]["kind"], "unknown_city");
    assert!(activity["failure_kinds"][0]["remedy"].as_str().unwrap().contains("Write the city as Amap does"));
    assert_eq!(activity["failures"][0]["list"], HOSTILE);
    assert!(report["changes"]["facts"].to_string().contains("竹影巷3号"));
    assert_eq!(report["changes"]["counts"], json!({ "renamed": 1 }));
    assert_eq!(activity["runs"][1]["amap_calls"].to_string(), scene.rows("SELECT amap_calls FROM runs ORDER BY id")[0]);
}

#[test]
fn a_report_covers_every_list_unless_one_is_named() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    scene.write("other.csv", "keyword,city\n听涛阁中餐厅,杭州\n半山月面馆,杭州\n");
    scene.enrich(&["--input", "other.csv"]).exits(0);
    scene.enrich(&["report", "--name", "other.csv"]).exits(0).prints("Wrote 2 restaurants");
    let ran = scene.enrich(&["report", "--output", "-"]);
    ran.exits(0).prints("<h1>list.csv, other.csv</h1>");
    let noodles = rows_of(&ran.stdout).into_iter().filter(|row| row["keyword"] == "半山月面馆");
    let origins: Value = noodles.map(|row| json!([row["list"], row["line"]])).collect();
    assert_eq!(origins, json!([["list.csv", 7], ["other.csv", 3]]));
    assert!(!ran.stdout.contains(&*scene.path("").to_string_lossy()), "the page tells where the lists are kept");
}

fn a_report_takes_the_name_of_a_census(scene: &Scene) {
    let places = format!("{FIXTURES}/places.csv");
    scene.enrich(&["census", "--places", &places, "--city", "杭州", "--brand", "赤岩火锅", "--name", "火锅"]).exits(0);
    scene.enrich(&["report", "--name", "火锅"]).exits(0).prints("Wrote 3 restaurants");
    let rows = rows_of(&std::fs::read_to_string(scene.path("report.html")).unwrap());
    let shown: Value = rows.iter().map(|row| json!([row["brand"], row["district"]])).collect();
    assert_eq!(shown, json!([["赤岩火锅", "上城区"], ["赤岩火锅", "拱墅区"], ["赤岩火锅", "滨江区"]]));
}

#[test]
fn every_row_is_written_across_batches_and_gaps_in_the_lines() {
    let scene = Scene::new();
    let (rows, gap) = ("半山月面馆,杭州\n".repeat(600), "\n".repeat(1200));
    scene.write("list.csv", format!("keyword,city\n{rows}{gap}{rows}"));
    scene.run(&[]).exits(0);
    let written = rows_of(&scene.enrich(&["report", "--output", "-"]).exits(0).stdout);
    let lines: Vec<_> = written.iter().map(|row| row["line"].as_u64().unwrap()).collect();
    assert_eq!(lines, (2..602).chain(1802..2402).collect::<Vec<_>>());
}

#[test]
fn a_workbook_is_never_replaced_by_a_report() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    scene.enrich(&["export", "--output", "results.XLSX"]).exits(0);
    let workbook = std::fs::read(scene.path("results.XLSX")).unwrap();
    scene.enrich(&["report", "--output", "results.XLSX"]).exits(2).logs("Name it .html");
    assert_eq!(std::fs::read(scene.path("results.XLSX")).unwrap(), workbook);
}

#[test]
fn hostile_text_is_shown_and_never_run() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    let page = hostile_report(&scene);
    // Without its security policy, so that its escaping has to stand alone.
    scene.write("unguarded.html", page.replace("Content-Security-Policy", "Disarmed"));
    browser.open_file(&scene.path("unguarded.html"));
    browser.type_into("#search", "半山月");
    browser.reads("#place-count", "1 restaurant");
    browser.click("canvas", "");
    let name = format!("半山月 {HOSTILE}");
    browser.shows("[texts('h1'), texts('.popup a'), names()]", json!([[HOSTILE], [name], [name]]));
    browser.shows("texts('td.reviews > div')", [format!("{HOSTILE}A model's summary")]);
    browser.shows(
        "texts('#doubt-table td.name')",
        ["赤岩火锅A11 · line 12", "鲸落寿司A12 · line 13", &format!("{HOSTILE}A13 · line 14")],
    );
    browser.shows("[...new Set(all('main a').map((link) => link.protocol))]", ["https:"]);
    browser.shows("['hacked' in window, document.images.length]", json!([false, 0]));

    // As it is written, the page runs its own script and no other.
    scene.write("added.html", format!("{page}<script>hacked = 1</script>"));
    browser.open_file(&scene.path("added.html"));
    browser.shows(
        "[all('#results a')[0].href, 'hacked' in window]",
        json!(["https://uri.amap.com/marker?poiid=B0TEST0001", false]),
    );
    assert_eq!(std::mem::take(&mut browser.errors).len(), 1);
    assert!(browser.requests.iter().all(|url| url.starts_with("file:") || url.starts_with("data:")));
}

fn open_report(browser: &mut Browser, scene: &Scene) {
    scene.enrich(&["report"]).exits(0);
    browser.open_file(&scene.path("report.html"));
}

/// The sample list, with a restaurant of two categories and answers to a question.
pub fn browsable(scene: &Scene) {
    let categories = "生活服务;美容美发店|餐饮服务;中餐厅;东北菜|生活服务;洗浴推拿场所;洗浴推拿场所";
    scene.server.edit(|atlas| atlas.set("B0TEST0011", "type", categories));
    scene.run(&[]).exits(0);
    add_answers(scene);
}

/// What the results of [`browsable`] do, in the report and on the served page alike.
pub fn check_browsing(browser: &mut Browser) {
    browser.shows("texts('figcaption span')", ["median 4.5 · unknown for 1", "median 92 · unknown for 1"]);
    browser.click("#results th button", "Price");
    let prices = ["¥26", "¥35", "¥88", "¥88", "¥92", "¥120", "¥128", "¥134", "", "¥80", "", ""];
    browser.shows("texts('#results td.price')", prices);
    browser.click("#results th button", "Price");
    browser.shows("names()[0]", "赤岩火锅(星澜广场店)");
    browser.click("#results th button", "Rating");
    browser.shows("names()[0]", "雾屿咖啡(云杉路店)");

    browser.type_into("#search", "火锅 （星澜");
    browser.shows("[names(), texts('#place-count')]", [["赤岩火锅(星澜广场店)"], ["1 restaurant"]]);
    browser.type_into("#search", "鲸落");
    browser.shows(
        "[names(), texts('#results td.asked span'), isDrawnAtCentre()]",
        json!([["not found"], ["鲸落寿司"], false]),
    );
    browser.type_into("#search", "%");
    browser.reads("#results", "No rows fit");

    browser.type_into("#search", "青禾");
    browser.choose("city", "杭州市");
    browser.shows("texts('#prices .bars span:first-child')", ["", "", "", "2", "", "", "", ""]);
    browser.choose("district", "西湖区");
    browser.shows("[texts('#place-count'), isDrawnAtCentre()]", json!([["1 restaurant"], true]));
    browser.click("canvas", "");
    browser.shows(
        "all('.popup:not([hidden]) a').map((link) => link.href)",
        ["https://uri.amap.com/marker?poiid=B0TEST0001"],
    );
    browser.press("Escape");
    browser.shows("all('.popup')[0].hidden", true);

    // Back brings the filters and what they let through together.
    browser.open("about:blank");
    browser.shows("location.href", "about:blank");
    browser.value("history.back()");
    browser
        .shows("[all('#district')[0].value, names()]", json!(["西湖区", ["青禾小馆(云杉路店)", "青禾小馆(云杉路店)"]]));

    let mut only = |filters: &[(&str, &str)], names: &[&str]| {
        browser.click(".results .filtered button", "Clear");
        for (id, value) in filters {
            browser.choose(id, value);
        }
        browser.shows("names()", names);
    };
    only(&[("rating", "4.5"), ("price", "50")], &["雾屿咖啡(云杉路店)"]);
    only(&[("cuisine", "东北菜")], &["拾穗饺子馆"]);
    only(&[("status", "ambiguous")], &["ambiguous"]);
    only(&[("ask-room", "no")], &["半山月面馆"]);
    only(&[("ask-room", "mixed")], &["雾屿咖啡(云杉路店)"]);
    only(&[("ask-room", "unanswered"), ("cuisine", "东北菜")], &["拾穗饺子馆"]);
    only(&[("trade", "not_trading")], &["青禾小馆(白鹭湾店)"]);
    only(&[("ask-room", "yes")], &["青禾小馆(星澜广场店)"]);
    browser.reads("td.answers summary", "有包间吗: yes");
    browser.reads("td.answers", "二楼有包间");

    // The user's own id, in full-width letters, a cuisine and a dish.
    browser.click(".results .filtered button", "Clear");
    for (words, expected) in
        [("ａ０７", "拾穗饺子馆"), ("东北菜 A0", "拾穗饺子馆"), ("油爆虾 a10", "青禾小馆(云杉路店)")]
    {
        browser.type_into("#search", words);
        browser.shows("[names(), all('[aria-busy=true]').length]", json!([[expected], 0]));
    }
}

#[test]
fn search_filters_and_sorting_drive_the_table_the_charts_and_the_map() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    browsable(&scene);
    open_report(&mut browser, &scene);
    browser.shows("all('td.answers details')[2].textContent.match(/“.*?”/g)", ["“有小包间”", "“不设包间”"]);
    check_browsing(&mut browser);
    browser.choose("doubt-status", "not_found");
    browser.shows("texts('#doubt-table td.name span')", ["鲸落寿司"]);
}

#[test]
fn a_long_table_is_shown_a_page_at_a_time_and_printed_whole() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.samples(35);
    scene.run(&[]).exits(0);
    scene.rows("UPDATE places SET lng = 120.1, lat = 30.2");
    open_report(&mut browser, &scene);
    let page = "[names()[0], names().length, all('#results .pager button')[1].disabled]";
    browser.shows(page, json!(["样品餐厅0号", 15, false]));
    for expected in [json!(["样品餐厅15号", 15, false]), json!(["样品餐厅30号", 5, true])] {
        browser.click("#results .pager button", "Next");
        browser.shows(page, expected);
        browser.shows("isInView('#results tbody tr')", true);
    }

    browser.click("canvas", "");
    browser.click(".popup button", "Show more (23)");
    browser.shows("all('.popup a').length", 35);

    browser.type_into("#search", "样品");
    browser.shows("names()[0]", "样品餐厅0号");
    browser.value("addEventListener('beforeprint', () => (window.printed = names().length))");
    browser.send("Page.printToPDF", &json!({}));
    browser.shows("[printed, names().length]", [35, 15]);
    browser.send("Emulation.setEmulatedMedia", &json!({ "media": "print" }));
    browser.shows("all('.results')[0].innerText.includes('Filtered by: 样品')", true);
}

#[test]
fn on_a_phone_it_is_in_the_readers_language_and_a_pinch_zooms() {
    let Some(mut browser) = Browser::start("zh-CN", Screen::Phone) else { return };
    let scene = Scene::new();
    let list = std::fs::read_to_string(scene.path("list.csv")).unwrap();
    scene.write("list.csv", format!("{list}A13,青禾小馆（云杉路店）,杭州,\n"));
    scene.run(&[]).exits(0);
    scene.rows("UPDATE runs SET started_at = '2026-05-01T20:30:00.000Z'");
    open_report(&mut browser, &scene);
    browser.reads("#runs", "2026-05-02 04:30");
    browser.shows("/[a-z]{4}/.test(all('#doubt-table')[0].innerText)", false);

    browser.type_into("#search", "云杉路18号");
    browser
        .shows("texts('#results td.asked span')", ["青禾小馆 云杉路店", "青禾小馆 云杉路店", "青禾小馆（云杉路店）"]);
    browser.shows("['#search', 'td.name', 'td.rating', 'td.price'].every(isInView) && fitsTheScreen()", true);

    browser.click(".results .filtered button", "清除");
    browser.choose("city", "杭州市");
    browser.click(".views button", "地图");
    browser.shows("texts('#place-count, .notes')", ["7 家餐厅 · 另有 1 家已不再营业", "地点数据来源：高德地图"]);
    let (x, y) = browser.middle_of("canvas", "");
    browser.touch("touchStart", &[(x, y - 20.0), (x, y + 20.0)]);
    for apart in [40.0, 80.0, 120.0] {
        browser.touch("touchMove", &[(x, y - apart), (x, y + apart)]);
    }
    browser.touch("touchEnd", &[]);
    browser.reads(".notes", "视野外还有 7 家");

    browser.click("button.language", "English");
    browser.reads("#place-count", "7 restaurants");
}
