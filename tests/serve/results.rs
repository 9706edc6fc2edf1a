//! Closures, changes, censuses and downloads. What the page and the report share is checked in both.

use calamine::{Reader, Xlsx};
use serde_json::json;

use super::Served;
use crate::browser::{Browser, Screen};
use crate::support::Scene;

/// Runs `check` on the served page, and then on the report. It is told how to reach a part, such as `Changes`.
fn in_both(scene: &Scene, kind: &str, name: &str, check: impl Fn(&mut Browser, &str)) {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let served = Served::start(scene, &[]);
    served.open_as(&mut browser, "sales", &format!("{kind}={name}"));
    check(&mut browser, ".tabs a");
    scene.enrich(&["report", "--name", name]).exits(0);
    browser.open_file(&scene.path("report.html"));
    browser.reads("header", "written by enrich");
    check(&mut browser, "nav button");
}

#[test]
fn a_closed_shop_is_set_apart_and_each_change_leads_to_its_row() {
    let scene = Scene::new();
    scene.list(&["雾屿咖啡 云杉路", "半山月面馆", "拾穗饺子馆"]);
    scene.run(&["--name", "shops"]).exits(0);
    scene.server.edit(|atlas| {
        atlas.set("B0TEST0008", "name", "雾屿咖啡(云杉路店)(已关闭)");
        atlas.set("B0TEST0007", "name", "半山月面馆(竹影总店)");
    });
    scene.run(&["--name", "shops", "--refresh-after", "0s"]).exits(0);
    in_both(&scene, "list", "shops", |browser, parts| {
        browser.click("#results th button", "Rating");
        browser.shows("[names()[1], texts('tr.ceased .badge')]", json!(["雾屿咖啡(云杉路店)", ["closed"]]));
        browser.reads("#results .badge", "renamed");
        browser.click("#place-count button", "1 more no longer trades");
        browser.shows("[names(), texts('#place-count')]", [["雾屿咖啡(云杉路店)"], ["1 restaurant"]]);

        browser.click(parts, "Changes");
        browser.shows("texts('#changes td.short .badge').sort()", ["closed", "renamed"]);
        browser.shows("all('#changes tbody tr').length", 2);
        browser.click("#changes td.asked :is(a, button)", "line 3");
        browser.shows("texts('.row-card h2, #results td.asked span')", ["半山月面馆"]);
    });
}

#[test]
fn a_shop_that_is_gone_or_replaced_is_among_those_that_no_longer_trade() {
    let scene = Scene::new();
    scene.list(&["雾屿咖啡 云杉路", "半山月面馆", "听涛阁中餐厅"]);
    scene.run(&["--name", "shops"]).exits(0);
    scene.server.edit(|atlas| {
        atlas.places.retain(|place| place["id"] != "B0TEST0010");
        atlas.set("B0TEST0007", "name", "鲸落寿司");
    });
    for _ in 0..2 {
        scene.run(&["--name", "shops", "--refresh-after", "0s"]).exits(0);
    }
    in_both(&scene, "list", "shops", |browser, _| {
        browser.click("#place-count button", "2 more no longer trade");
        browser.shows("texts('#results td.asked span')", ["半山月面馆", "听涛阁中餐厅"]);
        browser.shows("all('#results .badge.missing').length", 2);
    });
}

#[test]
fn the_report_counts_the_changes_that_it_leaves_out_and_back_stays_in_it() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.samples(210);
    scene.run(&[]).exits(0);
    scene.server.edit(|atlas| atlas.set("B0TEST0001", "rating", "3.9"));
    scene.run(&["--refresh-after", "0s"]).exits(0);
    scene.enrich(&["report"]).exits(0);
    browser.open_file(&scene.path("report.html"));
    browser.click("nav button", "Changes");
    browser.reads("#changes", "1–200 of 210");
    browser.value("history.back()");
    browser.shows("[location.protocol, scrollY]", json!(["file:", 0]));
}

#[test]
fn a_census_counts_each_filter_by_the_others_and_has_a_table_of_brands() {
    let scene = Scene::new();
    let census = ["census", "--city", "杭州", "--brand", "赤岩火锅", "--brand", "青禾小馆", "--name", "two"];
    scene.enrich(&census).exits(0);
    scene.server.edit(|atlas| atlas.add("B300000001", "赤岩火锅(江畔店)", 120.21, 30.21));
    scene.enrich(&[&census[..], &["--refresh-after", "0s"]].concat()).exits(0);
    in_both(&scene, "census", "two", |browser, parts| {
        browser.shows("new Set(all('.legend .dotted').map((it) => it.style.cssText)).size", 2);
        browser.shows("texts('#by-district tbody tr:last-child td')", ["Total", "4", "2", "6"]);
        browser.choose("brand", "青禾小馆");
        browser
            .shows("texts('#district option').filter((it) => it.includes('(1)')).sort()", ["上城区 (1)", "西湖区 (1)"]);
        browser.shows("texts('#brand option').slice(1)", ["赤岩火锅 (4)", "青禾小馆 (2)"]);
        browser.click(parts, "Changes");
        browser.reads("#openings tr", "赤岩火锅410+1");
    });
}

#[test]
fn around_a_list_one_shop_shows_all_its_competitors() {
    let scene = Scene::new();
    scene.server.edit(|atlas| {
        atlas.row_cap = Some(200);
        // Two shops 85 m apart. The rival is nearer to the second.
        for (id, name, lng) in
            [("B31", "望潮面馆", 120.5), ("B32", "槐荫饺子", 120.5009), ("B33", "澄江食堂", 120.5012)]
        {
            atlas.add(id, name, lng, 30.5);
        }
    });
    scene.list(&["望潮面馆", "槐荫饺子"]);
    scene.run(&["--name", "ours"]).exits(0);
    scene.enrich(&["census", "--around", "ours", "--radius", "300", "--name", "near"]).exits(0);
    in_both(&scene, "census", "near", |browser, _| {
        browser.type_into("#search", "澄江");
        browser.reads("#results td.asked", "29 m槐荫饺子");
        browser.choose("around", "amap:B31");
        browser.reads("#results td.asked", "115 m望潮面馆");
        browser.reads(".legend", "★ your shops");
    });

    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let served = Served::start(&scene, &[]);
    served.open_as(&mut browser, "sales", "census=near&search=澄江&around=amap:B31");
    browser.click("#download-filtered", "");
    let mut book: Xlsx<_> = calamine::open_workbook(browser.downloaded("near selection.xlsx")).unwrap();
    let cells: Vec<_> = book.worksheet_range_at(0).unwrap().unwrap().cells().map(|it| it.2.to_string()).collect();
    assert!(cells.contains(&"望潮面馆".into()) && !cells.contains(&"槐荫饺子".into()), "{cells:?}");
}

#[test]
fn only_the_largest_of_many_brands_are_in_the_legend() {
    let scene = Scene::new();
    scene.server.edit(|atlas| {
        atlas.row_cap = Some(200);
        for (n, brand) in "甲乙丙丁戊己庚辛壬癸子丑".chars().enumerate() {
            for branch in ["东门", "西门"] {
                let name = format!("{brand}禾记(江畔{branch}店)");
                atlas.add(&format!("B4{n:02}{}", u8::from(branch == "东门")), &name, 120.5, 30.5);
            }
        }
        atlas.add("B31", "望潮面馆", 120.5, 30.5);
    });
    scene.list(&["望潮面馆"]);
    scene.run(&["--name", "ours"]).exits(0);
    scene.enrich(&["census", "--around", "ours", "--radius", "300", "--name", "near"]).exits(0);
    in_both(&scene, "census", "near", |browser, _| {
        browser.shows("texts('.legend .dotted').slice(5)", ["Other brands"]);
        browser.shows("texts('#by-district tbody tr:last-child td').slice(1, 6)", ["2"; 5]);
    });
}

#[test]
fn an_answer_that_is_a_number_is_filtered_by_a_range() {
    let scene = Scene::new();
    scene.run(&["--name", "shops"]).exits(0);
    scene.rows(
        "INSERT INTO questions (name, position, ask, type) VALUES ('wait', 1, '要等几分钟', 'number');
         INSERT INTO place_questions (place_id, question, ask, needs_search, value, quote, url)
         VALUES ('amap:B0TEST0002', 'wait', '要等几分钟', FALSE, '40', '等了40分钟', 'https://food.example/a'),
                ('amap:B0TEST0007', 'wait', '要等几分钟', FALSE, '5', '等了5分钟', 'https://food.example/b')",
    );
    in_both(&scene, "list", "shops", |browser, _| {
        browser.type_into("#ask-wait-1", "10");
        browser.shows("[names(), texts('td.answers summary')]", [["半山月面馆"], ["要等几分钟: 5"]]);
    });
}

#[test]
fn a_download_holds_the_filtered_rows_or_all_and_differences_are_listed() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.run(&["--name", "shops"]).exits(0);
    let served = Served::start(&scene, &[]);
    served.open_as(&mut browser, "sales", "list=shops&search=青禾");
    let rows = |browser: &mut Browser, button: &str, text: &str, file: &str| {
        browser.click(button, text);
        let mut book: Xlsx<_> = calamine::open_workbook(browser.downloaded(file)).unwrap();
        book.worksheet_range_at(0).unwrap().unwrap().height() - 1
    };
    assert_eq!(rows(&mut browser, "#download-filtered", "these 5 rows", "shops selection.xlsx"), 5);
    assert_eq!(rows(&mut browser, "#download", "all rows", "shops results.xlsx"), 12);

    browser.click(".tabs a", "Differences");
    browser.reads("#differences td", "竹影巷3号");
    let count = scene.count("differences");
    browser.shows("all('#differences tbody tr').length", count);
    assert_eq!(rows(&mut browser, "#download-differences", "", "shops differences.xlsx"), count);
    browser.choose("field", "phone");
    browser.reads("#differences", "There is no difference");
}
