//! Small workbooks that would fill the memory.

use std::io::{Cursor, Write};

use rust_xlsxwriter::Workbook;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::Scene;

/// An `.xls` whose cells all hold one string of 12,000 characters, which goes on in a second record.
fn xls_of_one_string(cells: u16) -> Vec<u8> {
    let record = |kind: u16, body: &[u8]| [&kind.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat();
    let start = |kind| record(0x0809, &[0, 6, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 0, 0, 0]);
    let head = |sheet_at: usize| {
        let sheet = record(0x0085, &[&(sheet_at as u32).to_le_bytes()[..], b"\0\0\x01\0S"].concat());
        let strings = record(0x00FC, &[&[0; 8][..], &12_000_u16.to_le_bytes(), &[0], &[b'x'; 6000]].concat());
        [start(5), sheet, strings, record(0x003C, &[&[0][..], &[b'y'; 6000]].concat()), record(0x000A, &[])].concat()
    };
    let cells = (0..cells).flat_map(|row| record(0x00FD, &[&row.to_le_bytes()[..], &[0; 8]].concat()));
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let stream = [head(head(0).len()), start(0x10), cells.collect(), record(0x000A, &[])].concat();
    file.create_stream("Workbook").unwrap().write_all(&stream).unwrap();
    file.into_inner().into_inner()
}

fn zipped(parts: impl IntoIterator<Item = (String, String)>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// An `.xlsx` with styles that each get a copy of one long number format.
fn xlsx_of_styles(styles: usize) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write_column(0, 0, ["店名", "半山月面馆"]).unwrap();
    let mut archive = ZipArchive::new(Cursor::new(workbook.save_to_buffer().unwrap())).unwrap();
    let format = format!(r#"<numFmts><numFmt numFmtId="200" formatCode="{}"/></numFmts><fonts"#, "0".repeat(100_000));
    let styles = r#"<xf numFmtId="200"/>"#.repeat(styles) + "</cellXfs>";
    zipped((0..archive.len()).map(|index| {
        let part = archive.by_index(index).unwrap();
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        (name, std::io::read_to_string(part).unwrap().replace("<fonts", &format).replace("</cellXfs>", &styles))
    }))
}

/// An `.ods` whose one cell of 10,000 characters is repeated down the sheet.
fn ods_of_one_cell(rows: usize) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><table:table table:name="a"><table:table-row table:number-rows-repeated="{rows}">
           <table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>
           </table:table-row></table:table></office:document-content>"#,
        "x".repeat(10_000)
    );
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ];
    zipped(parts.map(|(name, text)| (name.into(), text.into())))
}

#[test]
fn a_workbook_is_refused_when_reading_it_takes_too_much_memory() {
    let scene = Scene::new();
    for (small, large) in [
        (xls_of_one_string(3), xls_of_one_string(60_000)),
        (xlsx_of_styles(3), xlsx_of_styles(20_000)),
        (ods_of_one_cell(3), ods_of_one_cell(200_000)),
    ] {
        scene.write("list.csv", small);
        scene.run(&["--dry-run"]).exits(0).prints("workbook");
        scene.write("list.csv", large);
        scene.run(&["--dry-run"]).exits(2).logs("limit of 512 MB");
    }
}

#[test]
fn a_workbooks_own_fault_is_told_in_the_users_language() {
    let scene = Scene::new();
    scene.write("list.csv", xlsx_of_styles(0));
    scene.run(&["--sheet", "南区", "--locale", "zh"]).exits(2).logs("南区").logs("工作表").logs("Sheet1");
}
