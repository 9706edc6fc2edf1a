//! A new workbook keeps the types of the user's cells, and what was hidden stays out of sight.

use std::io::{Cursor, Write};

use calamine::Data;
use rust_xlsxwriter::{Format, Workbook};

use super::{found, loaded_book, parts, write_parts};
use crate::export::{column, read_xlsx};
use crate::serve::Served;
use crate::support::Scene;

/// The numbers of the hidden columns of a workbook that we wrote.
fn hidden(scene: &Scene, file: &str) -> String {
    found(r#"<col min="(\d+)"[^>]*hidden="1""#, &parts(scene, file)["xl/worksheets/sheet1.xml"]).join(" ")
}

/// Each of these columns' first cell, as its type and value.
fn first_cells(scene: &Scene, file: &str, names: &[&str]) -> Vec<String> {
    let rows = read_xlsx(scene, file);
    let shown = |name: &&str| match column(&rows, name)[0] {
        Data::DateTime(moment) => format!("Date({})", moment.as_f64()),
        other => format!("{other:?}"),
    };
    names.iter().map(shown).collect()
}

#[test]
fn a_selection_and_a_decision_sheet_keep_types_formats_and_hidden_columns() {
    let (scene, mut book) = (Scene::new(), Workbook::new());
    let names = ["店名", "城市", "金额", "签约", "折扣", "柜号", "工号", "证件", "底价"];
    let sheet = book.add_worksheet().write_row(0, 0, names).unwrap().write_row(1, 0, ["赤岩火锅", "杭州"]).unwrap();
    for (column, (number, format)) in
        (2..).zip([(6410.5, "¥#,##0.00"), (46027.0, "yyyy年m月d日"), (0.85, "0%"), (7.0, "000")])
    {
        sheet.write_with_format(1, column, number, &Format::new().set_num_format(format)).unwrap();
    }
    sheet.write_row(1, 6, ["123", "330106199001011234", "仅限内部"]).unwrap().set_column_hidden(8).unwrap();
    book.save(scene.path("list.csv")).unwrap();
    scene.run(&["--name", "shops"]).exits(0);
    let stored = scene.rows("SELECT cells FROM results");

    scene.enrich(&["export", "--output", "some.xlsx", "--status", "ambiguous"]).exits(0);
    scene.enrich(&["review", "--export", "sheet.xlsx"]).exits(0);
    for (file, hidden_column) in [("some.xlsx", "9"), ("sheet.xlsx", "11")] {
        assert_eq!(
            first_cells(&scene, file, &names[2..8]).join(" "),
            r#"Float(6410.5) Date(46027) Float(0.85) String("007") String("123") String("330106199001011234")"#
        );
        assert_eq!(hidden(&scene, file), hidden_column);
        assert!(parts(&scene, file)["xl/styles.xml"].contains("¥#,##0.00"));
    }
    scene.enrich(&["--input", "some.xlsx", "--name", "shops"]).exits(0);
    assert_eq!(scene.rows("SELECT cells FROM results"), stored);
}

#[test]
fn a_text_files_columns_are_typed_unless_they_hold_codes() {
    let scene = Scene::new();
    scene.write(
        "list.csv",
        "店名,金额,签约,柜号,老板,电话\n1912,\"6,410.50\",2026/1/5,12,13800001111,88880000\n半山月面馆,待定,,007,,\n",
    );
    scene.run(&["--city", "杭州", "--limit", "0"]).exits(0);
    scene.enrich(&["export", "--output", "out.xlsx"]).exits(0);
    assert_eq!(
        first_cells(&scene, "out.xlsx", &["店名", "金额", "签约", "柜号", "老板", "电话"]).join(" "),
        r#"String("1912") Float(6410.5) Date(46027) String("12") String("13800001111") String("88880000")"#
    );
}

/// Three columns under `name`, `paid` and `floor`, of which the last is hidden.
fn xls() -> Vec<u8> {
    let record = |kind: u16, body: &[u8]| [&kind.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat();
    let start = |kind| record(0x0809, &[0, 6, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0]);
    let head = |sheet_at: usize| {
        let sheet = record(0x0085, &[&(sheet_at as u32).to_le_bytes()[..], b"\0\0\x01\0S"].concat());
        [start(5), sheet, record(0x000A, &[])].concat()
    };
    let text = |row, at, text: &str| {
        record(0x0204, &[&[row, 0, at, 0, 0, 0, text.len() as u8, 0, 0], text.as_bytes()].concat())
    };
    let number = record(0x0203, &[&[1, 0, 1, 0, 0, 0][..], &6410.5_f64.to_le_bytes()].concat());
    let hidden = record(0x007D, &[2, 0, 2, 0, 0, 9, 0, 0, 1, 0, 0, 0]);
    let cells = [
        text(0, 0, "name"),
        text(0, 1, "paid"),
        text(0, 2, "floor"),
        text(1, 0, "Mist Isle"),
        number,
        text(1, 2, "low"),
    ];
    let stream = [head(head(0).len()), start(0x10), hidden, cells.concat(), record(0x000A, &[])].concat();
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn an_xls_and_an_ods_keep_their_numbers_and_hidden_columns() {
    let scene = Scene::new();
    scene.write("list.xls", xls());
    let text =
        |text| format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#);
    let content = format!(
        r#"<office:document-content><table:table table:name="a"><table:table-column table:number-columns-repeated="2"/>
           <table:table-column table:visibility="collapse"/><table:table-row>{}</table:table-row><table:table-row>{}<table:table-cell
           office:value-type="float" office:value="6410.5"/>{}</table:table-row></table:table></office:document-content>"#,
        ["name", "paid", "floor"].map(text).concat(),
        text("Mist Isle"),
        text("low"),
    );
    let ods = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<m/>"),
        ("content.xml", &content),
    ];
    write_parts(&scene, "list.ods", ods.map(|(name, text)| (name.into(), text.into())).into());
    for file in ["list.xls", "list.ods"] {
        scene.enrich(&["--input", file, "--name", "shops", "--limit", "0"]).exits(0);
        scene.enrich(&["export", "--output", "out.xlsx"]).exits(0).logs("not a plain .xlsx");
        assert_eq!(
            [hidden(&scene, "out.xlsx"), first_cells(&scene, "out.xlsx", &["paid"]).concat()],
            ["3", "Float(6410.5)"]
        );
    }
}

#[test]
fn a_hidden_column_is_not_on_the_page_or_in_the_report() {
    let scene = Scene::new();
    loaded_book(&scene);
    let served = Served::start(&scene, &[]);
    let key = scene.rows("SELECT row_key FROM results WHERE status = 'ambiguous'").concat();
    let case = served.get("case", "row", &key).json().to_string();
    assert!(case.contains("月采购额") && !case.contains("仅限内部"), "{case}");

    let upload = served.upload("shops.xlsx", &std::fs::read(scene.path("shops.xlsx")).unwrap());
    let request = serde_json::json!({ "upload": upload, "target": { "new": "again" }, "choices": { "sheet": "客户" } });
    let preview = served.post("preview", &request).json().to_string();
    assert!(preview.contains("6410.5") && !preview.contains("仅限内部"), "{preview}");
    scene.enrich(&["report"]).exits(0);
    let report = std::fs::read_to_string(scene.path("report.html")).unwrap();
    assert!(report.contains("半山月面馆") && !report.contains("仅限内部"));
}
