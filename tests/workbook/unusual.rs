//! Workbooks as other programs write them, and sheets with little room on their right.

use rust_xlsxwriter::{Format, Table, TableColumn, Workbook, Worksheet};

use super::{found, parts, texts, write_parts};
use crate::export::read_xlsx;
use crate::support::Scene;

const ONLY_SHEET: &str = "xl/worksheets/sheet1.xml";

/// Makes `shops.xlsx` two shops under two headers, and whatever `more` adds.
fn book(more: impl FnOnce(&mut Worksheet)) -> Scene {
    let (scene, mut book) = (Scene::new(), Workbook::new());
    let rows = [["店名", "城市"], ["半山月面馆", "杭州"], ["听涛阁中餐厅", "杭州"]];
    more(book.add_worksheet().write_row_matrix(0, 0, rows).unwrap());
    book.save(scene.path("shops.xlsx")).unwrap();
    scene
}

/// Runs it, and gives it back as `out.xlsx` with each shop's name and rating.
fn give_back(scene: &Scene, file: &str) -> String {
    scene.enrich(&["--input", file, "--name", "shops"]).exits(0);
    assert_eq!(
        scene.enrich(&["export", "--output", "out.xlsx", "--columns", "name,rating", "--quiet"]).exits(0).stderr,
        ""
    );
    parts(scene, "out.xlsx").remove(ONLY_SHEET).unwrap()
}

fn edit(scene: &Scene, file: &str, change: impl Fn(&str) -> String) {
    let mut all = parts(scene, file);
    all.insert(ONLY_SHEET.into(), change(&all[ONLY_SHEET]));
    write_parts(scene, file, all);
}

#[test]
fn a_table_grows_by_our_columns_once() {
    let scene = book(|sheet| {
        let columns = ["店名", "城市"].map(|name| TableColumn::new().set_header(name));
        sheet.add_table(0, 0, 2, 1, &Table::new().set_columns(&columns)).unwrap();
    });
    for file in ["shops.xlsx", "out.xlsx"] {
        give_back(&scene, file);
        let table = &parts(&scene, "out.xlsx")["xl/tables/table1.xml"];
        assert_eq!(found(r#" (?:ref|count)="(.*?)""#, table), ["A1:D3", "A1:D3", "4"]);
        assert_eq!(found(r#"<tableColumn id="\d" name="(.*?)""#, table)[2..], ["enrich_name", "enrich_rating"]);
        assert_eq!(read_xlsx(&scene, "out.xlsx")[0][2..], ["enrich_name", "enrich_rating"]);
    }
}

#[test]
fn our_columns_are_in_view_and_cover_nothing() {
    let scene = book(|sheet| {
        sheet.merge_range(1, 2, 1, 3, "", &Format::new()).unwrap();
        sheet
            .write_blank(2, 5, &Format::new().set_bold())
            .unwrap()
            .write_blank(2, 200, &Format::new().set_bold())
            .unwrap();
        sheet.set_column_range_hidden(4, 16_383).unwrap();
    });
    let sheet = give_back(&scene, "shops.xlsx");
    assert_eq!(found(r#"<c r="(\w+)""#, &sheet)[2..4], ["E1", "F1"]);
    assert_eq!(found(r#"<c r="(\w+)3""#, &sheet), ["A", "B", "E", "F", "GS"]);
    assert_eq!(found(r#"hidden="1"[^>]* (min="\d+" max="\d+")"#, &sheet), [r#"min="7" max="16384""#]);
}

#[test]
fn prefixes_missing_references_and_missing_styles_are_no_obstacle() {
    let scene = book(|_| ());
    edit(&scene, "shops.xlsx", |xml| {
        let replaced =
            |pattern, with, xml: &str| regex::Regex::new(pattern).unwrap().replace_all(xml, with).into_owned();
        let bare = replaced(r#" r="\w+"|<dimension.*?>"#, "", xml).replace("</sheetData>", "<row/></sheetData>");
        replaced("<(/?)([a-z])", "<${1}x:$2", &bare).replacen("xmlns=", "xmlns:x=", 1)
    });
    let mut all = parts(&scene, "shops.xlsx");
    all.remove("xl/styles.xml");
    let mention = regex::Regex::new("<[^<]*styles.xml[^>]*>").unwrap();
    for text in all.values_mut() {
        *text = mention.replace(text, "").into();
    }
    write_parts(&scene, "shops.xlsx", all);
    assert_eq!(found("<[a-z]+[ >]", &give_back(&scene, "shops.xlsx")), [""; 0]);
    assert_eq!(texts(&read_xlsx(&scene, "out.xlsx"), "enrich_rating"), ["4.3", "4.7"]);
    let all = parts(&scene, "out.xlsx");
    assert!(
        ["[Content_Types].xml", "xl/_rels/workbook.xml.rels"].iter().all(|part| all[*part].contains("/xl/styles.xml"))
    );
}

#[test]
fn a_cleared_row_loses_our_old_values_and_a_formula_among_them_stays() {
    let scene = book(|_| ());
    scene.server.edit(|atlas| atlas.set("B0TEST0007", "rating", "4.5"));
    give_back(&scene, "shops.xlsx");
    edit(&scene, "out.xlsx", |xml| {
        let cleared = regex::Regex::new(r#"<c r="[AB]3".*?</c>"#).unwrap().replace_all(xml, "");
        cleared.replace("</sheetData>", r#"<row r="9"><c r="D9"><f>MAX(D2:D3)</f><v>4.7</v></c></row></sheetData>"#)
    });
    assert_eq!(found(r#"<c r="(\w+)""#, &give_back(&scene, "out.xlsx"))[4..], ["A2", "B2", "C2", "D2", "D9"]);
}

#[test]
fn a_sheet_without_a_header_gives_a_new_workbook_and_says_why() {
    let scene = book(|sheet| drop(sheet.write_row(0, 0, ["赤岩火锅", "杭州"])));
    scene.enrich(&["--input", "shops.xlsx", "--no-header"]).exits(0);
    scene.enrich(&["export", "--output", "out.xlsx"]).exits(0).logs("no header row");
    assert_eq!(texts(&read_xlsx(&scene, "out.xlsx"), "enrich_rating"), ["", "4.3", "4.7"]);
}
