//! The user's workbook comes back as it was, with our columns on its right.

mod typed;
mod unusual;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use calamine::{Data, Reader};
use rust_xlsxwriter::{Format, Formula, Workbook};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::export::{column, read_csv, read_xlsx};
use crate::support::Scene;

on_both_databases!(
    everything_is_kept_and_each_value_is_on_its_own_row,
    an_edited_workbook_gets_no_value_on_a_wrong_row
);

const SHEET: &str = "xl/worksheets/sheet2.xml";
const SHOPS: [&str; 4] = ["半山月面馆", "赤岩火锅", "青禾小馆(白鹭湾店)", "听涛阁中餐厅"];

/// A cover sheet, then the list: a merged title, a filter, a formula, a fill, a hidden column, and a gap after two rows.
fn write_book(scene: &Scene, shops: &[(&str, &str)]) {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("说明").unwrap().write(0, 0, Formula::new("=SUM(客户!C:C)")).unwrap();
    let sheet = book.add_worksheet().set_name("客户").unwrap();
    sheet.merge_range(0, 0, 0, 4, "三月客户", &Format::new().set_bold()).unwrap();
    sheet
        .write_row_with_format(1, 0, ["店名", "城市", "月采购额", "底价", "全年"], &Format::new().set_italic())
        .unwrap();
    for (row, (name, city)) in [2, 3, 5, 6, 7].into_iter().zip(shops) {
        sheet.write_row(row, 0, [*name, *city]).unwrap();
        sheet.write_with_format(row, 2, 6410.5, &Format::new().set_background_color("#ABCDEF")).unwrap();
        sheet.write(row, 3, "仅限内部").unwrap();
        sheet.write(row, 4, Formula::new(format!("=C{}*12", row + 1)).set_result("76926")).unwrap();
    }
    sheet.set_column_hidden(3).unwrap().set_column_width(0, 30).unwrap().autofilter(1, 0, 7, 4).unwrap();
    book.save(scene.path("shops.xlsx")).unwrap();
}

fn load(scene: &Scene, file: &str) {
    scene.enrich(&["--input", file, "--sheet", "客户", "--name", "shops"]).exits(0);
}

fn loaded_book(scene: &Scene) {
    write_book(scene, &SHOPS.map(|name| (name, "杭州")));
    load(scene, "shops.xlsx");
}

fn parts(scene: &Scene, file: &str) -> BTreeMap<String, String> {
    let mut archive = ZipArchive::new(Cursor::new(std::fs::read(scene.path(file)).unwrap())).unwrap();
    let part = |index| {
        let part = archive.by_index(index).unwrap();
        (String::from_utf8_lossy(part.name_raw()).into_owned(), std::io::read_to_string(part).unwrap())
    };
    (0..ZipArchive::new(std::fs::File::open(scene.path(file)).unwrap()).unwrap().len()).map(part).collect()
}

fn write_parts(scene: &Scene, file: &str, parts: BTreeMap<String, String>) {
    let mut archive = ZipWriter::new(std::fs::File::create(scene.path(file)).unwrap());
    for (name, text) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
}

/// The list's sheet from its header on.
fn list_in(scene: &Scene, file: &str) -> Vec<Vec<Data>> {
    let sheet = calamine::open_workbook_auto(scene.path(file)).unwrap().worksheet_range("客户").unwrap();
    sheet.rows().skip(1).map(<[Data]>::to_vec).collect()
}

fn texts(rows: &[Vec<Data>], name: &str) -> Vec<String> {
    column(rows, name).iter().map(ToString::to_string).collect()
}

fn found<'a>(pattern: &str, xml: &'a str) -> Vec<&'a str> {
    regex::Regex::new(pattern)
        .unwrap()
        .captures_iter(xml)
        .map(|it| it.iter().last().flatten().unwrap().as_str())
        .collect()
}

/// The fill of a cell of the list's sheet.
fn fill(parts: &BTreeMap<String, String>, cell: &str) -> String {
    let styles = &parts["xl/styles.xml"];
    let style: usize =
        found(&format!(r#"<c r="{cell}" s="(\d+)""#), &parts[SHEET]).first().map_or(0, |it| it.parse().unwrap());
    let fill: usize = found(r#"fillId="(\d+)""#, styles.split_once("<cellXfs").unwrap().1)[style].parse().unwrap();
    found(r#"fgColor rgb="FF(\w+)""#, found("<fill>.*?</fill>", styles)[fill]).concat()
}

fn everything_is_kept_and_each_value_is_on_its_own_row(scene: &Scene) {
    loaded_book(scene);
    let ran = scene.enrich(&["export", "--output", "out.xlsx"]);
    assert!(!ran.exits(0).prints("Wrote 4 rows").stderr.contains("WARN"), "{}", ran.stderr);
    let (before, after) = (parts(scene, "shops.xlsx"), parts(scene, "out.xlsx"));
    let changed: Vec<_> = after.keys().filter(|name| before.get(*name) != after.get(*name)).collect();
    assert_eq!(
        (changed, after.len()),
        (["xl/styles.xml", "xl/workbook.xml", SHEET].map(String::from).iter().collect(), before.len())
    );
    let theirs = found("<c [^>]*/>|<c .*?</c>|<mergeCell .*?>", &before[SHEET]);
    assert!(theirs.len() > 30 && theirs.iter().all(|piece| after[SHEET].contains(piece)), "{}", after[SHEET]);
    assert_eq!(found(r#"hidden="1"[^>]* min="(\d+)""#, &after[SHEET]), ["4"]);
    assert_eq!(found(r#"<(?:dimension|autoFilter) ref="(.*?)""#, &after[SHEET]), ["A1:R7", "A2:R8"]);
    assert!(after["xl/workbook.xml"].contains("!$A$2:$R$8<"));

    let rows = list_in(scene, "out.xlsx");
    assert_eq!((rows[0].len(), &rows[0][5], &rows[0][17]), (18, &"enrich_status".into(), &"enrich_row_key".into()));
    assert_eq!(texts(&rows, "enrich_address"), ["竹影巷3号", "", "", "白鹭湾路6号", "望潮街9号澄江大酒店2层"]);
    assert_eq!(column(&rows, "enrich_rating")[0], &Data::Float(4.3));
    assert_eq!(
        ["C3", "F3", "F4", "G4", "F6"].map(|cell| fill(&after, cell)),
        ["ABCDEF", "", "FFEB9C", "FFEB9C", "FFC7CE"]
    );
}

fn an_edited_workbook_gets_no_value_on_a_wrong_row(scene: &Scene) {
    loaded_book(scene);
    write_book(scene, &[("拾穗饺子馆", "杭州"), (SHOPS[3], "杭州"), (SHOPS[2], "北京"), (SHOPS[0], "杭州")]);
    scene.enrich(&["export", "--output", "out.xlsx", "-q"]).exits(0).logs("2 rows of").logs("1 row of the last run");
    let rows = list_in(scene, "out.xlsx");
    assert_eq!(texts(&rows, "enrich_name"), ["", SHOPS[3], "", "", SHOPS[0]]);
    assert_eq!(texts(&rows, "enrich_status"), ["pending", "matched", "", "pending", "matched"]);

    write_book(scene, &[("拾穗饺子馆", "杭州")]);
    scene.enrich(&["export", "--output", "out.xlsx"]).exits(0).logs("none of its rows");
    std::fs::remove_file(scene.path("shops.xlsx")).unwrap();
    scene.enrich(&["export", "--output", "out.xlsx"]).exits(0).logs("no longer there");
    let rows = read_xlsx(scene, "out.xlsx");
    assert_eq!((texts(&rows, "店名"), &texts(&rows, "enrich_name")[3][..]), (SHOPS.map(String::from).into(), SHOPS[3]));
}

#[test]
fn a_workbook_that_was_fed_back_has_its_columns_updated() {
    let scene = Scene::new();
    loaded_book(&scene);
    scene.enrich(&["export", "--output", "out.xlsx", "--translate", "--locale", "zh"]).exits(0);
    let styles = parts(&scene, "out.xlsx").remove("xl/styles.xml");
    scene.server.take_requests();
    load(&scene, "out.xlsx");
    assert_eq!(scene.server.take_requests().len(), 0);
    scene.enrich(&["review", "赤岩火锅", "--choose", "amap:B0TEST0005"]).exits(0);
    scene.enrich(&["review", "半山月面馆", "--choose", "none"]).exits(0);

    scene.enrich(&["export", "--output", "out.xlsx"]).exits(0);
    let (rows, mut after) = (list_in(&scene, "out.xlsx"), parts(&scene, "out.xlsx"));
    assert_eq!(
        (rows[0].len(), &texts(&rows, "enrich_address")[..2]),
        (18, &[String::new(), "栖霞桥路77号".into()][..])
    );
    assert_eq!((fill(&after, "F4"), after.remove("xl/styles.xml")), (String::new(), styles));
    scene.enrich(&["export", "--output", "out.xlsx", "--columns", "lng,name"]).exits(0);
    assert_eq!(list_in(&scene, "out.xlsx")[0][17..], ["enrich_row_key", "enrich_lng"]);

    // It is now another list's file, which a new workbook of the old rows must not replace.
    let mut other = parts(&scene, "out.xlsx");
    other.insert("xl/sharedStrings.xml".into(), other["xl/sharedStrings.xml"].replace("杭州", "北京"));
    write_parts(&scene, "out.xlsx", other.clone());
    scene.enrich(&["export", "--output", "out.xlsx"]).exits(2).logs("replacing it would lose");
    assert_eq!(parts(&scene, "out.xlsx"), other);
}

#[test]
fn columns_are_chosen_in_any_format() {
    let scene = Scene::new();
    loaded_book(&scene);
    scene.enrich(&["export", "--output", "out.csv", "--columns", "rating,enrich_status,人均,rating"]).exits(0);
    assert_eq!(read_csv(&scene, "out.csv")[0][5..], ["enrich_rating", "enrich_status", "enrich_price"]);
    scene.enrich(&["export", "--output", "out.csv"]).exits(0);
    scene.enrich(&["export", "--output", "out.xlsx", "--columns", "all"]).exits(0);
    assert_eq!(
        list_in(&scene, "out.xlsx")[0].iter().map(ToString::to_string).collect::<Vec<_>>(),
        read_csv(&scene, "out.csv")[0]
    );
    scene.enrich(&["export", "--output", "out.csv", "--columns", "stars"]).exits(2).logs("stars").logs("opening_hours");
}

#[cfg(target_os = "linux")]
#[test]
fn a_workbook_whose_reader_is_killed_is_not_called_too_large() {
    use rustix::process::{Pid, Signal, kill_process};

    let (scene, mut book) = (Scene::new(), Workbook::new());
    book.add_worksheet().write_column(0, 0, (0..60_000).map(|number| format!("面馆{number}"))).unwrap();
    book.save(scene.path("list.csv")).unwrap();
    let mut run = scene.start(&["--dry-run"]);
    let reader = loop {
        let threads = std::fs::read_dir(format!("/proc/{}/task", run.id())).unwrap().flatten();
        let mut children = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
        if let Some(child) = children.find_map(|child| child.trim().parse().ok()) {
            break Pid::from_raw(child).unwrap();
        }
        assert!(run.try_wait().unwrap().is_none(), "it ended before its reader was seen");
    };
    kill_process(reader, Signal::KILL).unwrap();
    let ran = crate::support::scene::Ran::from(run);
    assert!(!ran.exits(2).logs("was ended").logs("Run this again").stderr.contains("MB"));
}
