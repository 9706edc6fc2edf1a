use std::io::Cursor;

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::*;

pub const XLS: &[u8] = include_bytes!("../../../fixtures/input/list.xls");

fn xlsx(fill: impl FnOnce(&mut Workbook)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(&mut workbook);
    workbook.save_to_buffer().unwrap()
}

fn sheet<'a>(workbook: &'a mut Workbook, name: &str, keyword: &str) -> &'a mut Worksheet {
    workbook.add_worksheet().set_name(name).unwrap().write_column(0, 0, ["店名", keyword]).unwrap()
}

fn zipped(name: &str, content: &[u8]) -> Vec<u8> {
    archive(&[(name, content)])
}

fn archive(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The workbook with `from` replaced in each of its parts.
fn edited(workbook: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut zip = zip::ZipArchive::new(Cursor::new(workbook)).unwrap();
    let part = |index| {
        let part = zip.by_index(index).unwrap();
        (
            String::from_utf8_lossy(part.name_raw()).into_owned(),
            std::io::read_to_string(part).unwrap().replace(from, to),
        )
    };
    let parts: Vec<_> = (0..zip::ZipArchive::new(Cursor::new(workbook)).unwrap().len()).map(part).collect();
    archive(&parts.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect::<Vec<_>>())
}

/// Takes `T`, `R` and `C` for a table, a row and a cell, and `t:` for their attributes' prefix.
pub fn ods(tables: &str) -> Vec<u8> {
    let mut xml = tables.replace("<C><", r#"<C office:value-type="string"><"#).replace(" t:", " table:");
    for (short, long) in [("T", "table:table"), ("R", "table:table-row"), ("C", "table:table-cell"), ("P", "text:p")] {
        xml =
            xml.replace(&format!("<{short}"), &format!("<{long}")).replace(&format!("</{short}"), &format!("</{long}"));
    }
    archive(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", format!("<office:document-content>{xml}</office:document-content>").as_bytes()),
    ])
}

/// The same list as [`XLS`].
pub fn sample_xlsx() -> Vec<u8> {
    xlsx(|workbook| {
        let format = |code: &str| Format::new().set_num_format(code);
        let list = workbook.add_worksheet().set_name("名单").unwrap();
        list.merge_range(0, 0, 0, 4, "十月餐厅名单", &Format::new()).unwrap();
        list.write_row(2, 0, ["编号", "店名", "城市", "电话", "开业"]).unwrap();
        list.write_column_with_format(3, 0, [7, 8], &format("0000")).unwrap();
        list.write_column(3, 1, ["海边小馆", "云杉面馆"]).unwrap();
        list.merge_range(3, 2, 4, 2, "杭州", &Format::new()).unwrap();
        list.write_with_format(3, 3, 57_100_000_001.0, &format("0000\\-00000000")).unwrap();
        list.write(4, 3, 13_800_000_000.0).unwrap();
        list.write_with_format(3, 4, ExcelDateTime::from_ymd(2024, 3, 9).unwrap(), &format("yyyy/m/d")).unwrap();
        workbook.add_worksheet();
        sheet(workbook, "选项", "杭州").set_hidden(true);
    })
}

/// The same list as [`XLS`].
pub const SAMPLE_ODS: &str = r#"
    <style:style style:name="h"><style:table-properties t:display="false"/></style:style>
    <T t:name="名单">
      <R><C><P>十月餐厅名单</P></C><C t:number-columns-repeated="16383"/></R><R><C/></R>
      <R><C><P>编号</P></C><C><P>店名</P></C><C><P>城市</P></C><C><P>电话</P></C><C><P>开业</P></C></R>
      <R><C office:value-type="float" office:value="7"><P>0007</P></C>
         <C><office:annotation><P>批注</P></office:annotation><P>海边<text:span>&#x5C0F;馆</text:span></P></C>
         <C office:value-type="string" t:number-rows-spanned="2"><P>杭州</P></C>
         <C office:value-type="float" office:value="57100000001"><P>0571-00000001</P></C>
         <C office:value-type="date" office:date-value="2024-03-09"><P>09.03.24</P></C></R>
      <R><C office:value-type="float" office:value="8"><P>0008</P></C><C><P>云杉面馆</P></C><table:covered-table-cell/>
         <C office:value-type="float" office:value="13800000000"><P>1.38E+10</P></C></R>
      <R t:number-rows-repeated="1048571"><C t:number-columns-repeated="16384"/></R>
    </T>
    <T t:name="Sheet2"/><T t:name="选项" t:style-name="h"><R><C><P>杭州</P></C></R></T>"#;

#[test]
fn each_kind_of_workbook_is_read_and_an_xlsx_keeps_its_display_masks() {
    for (kind, bytes) in [(".xls ", XLS.to_vec()), (".xlsx", sample_xlsx()), (".ods", ods(SAMPLE_ODS))] {
        let (layout, rows) = read(bytes);
        assert_says(&layout.to_string(), &[kind, "名单"]);
        assert_eq!(layout.format.sheet.as_deref(), Some("名单"));
        assert_eq!((layout.format.sheets.len(), layout.format.sheets[2].as_str()), (3, "选项"));
        let (zeros, phone) = if kind == ".xlsx" { ("000", "0571-00000001") } else { ("", "57100000001") };
        assert_eq!(
            rows.iter().map(|row| format!("{} {}", row.line, cells(row))).collect::<Vec<_>>(),
            [
                format!("4 编号={zeros}7|店名=海边小馆|城市=杭州|电话={phone}|开业=2024-03-09"),
                format!("5 编号={zeros}8|店名=云杉面馆|城市=杭州|电话=13800000000|开业="),
            ],
            "{kind}"
        );
    }
}

#[test]
fn identifiers_keep_their_format_and_measurements_their_digits() {
    for (value, code, shown) in [
        (120.153_576, "0.00", "120.153576"),
        (0.1 + 0.2, "General", "0.3"),
        (13_800_000_001.0, "0.00E+00", "13800000001"),
        (13_800_000_001.0, "000\\ 0000\\ 0000", "138 0000 0001"),
        (5_550_100.0, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "555-0100"),
        (42.0, "\"HZ\"00000", "HZ00042"),
        (12345.0, "000", "12345"),
        (12345.0, "#,##0_ ", "12345"),
        (-7.0, "000", "-7"),
        (12345.0, "0_);[Red]\\(0\\)", "12345"),
        (12345.0, ";;;", "12345"),
        (0.85, "0%", "85%"),
        (0.4375, "h:mm", "10:30"),
    ] {
        let format = Format::new().set_num_format(code);
        let bytes = xlsx(|workbook| {
            sheet(workbook, "a", "海边小馆")
                .write(0, 1, "甲")
                .unwrap()
                .write_with_format(1, 1, value, &format)
                .unwrap();
        });
        assert_eq!(read(bytes).1[0].cells[1].1, shown, "{code}");
    }
}

#[test]
fn several_sheets_with_data_need_a_choice() {
    let bytes = xlsx(|workbook| {
        sheet(workbook, "杭州", "海边小馆");
        workbook.add_worksheet();
        sheet(workbook, "Ningbo", "云杉茶楼");
    });
    assert_says(&refusal(&bytes), &["1 \"杭州\", 3 \"Ningbo\"", "--sheet"]);
    let named = |name: &str| options(|o| o.table.sheet = Some(name.into()));
    for name in ["Ningbo", "ningbo", "3"] {
        assert_eq!(queries_with(&bytes, &named(name))[0].keyword, "云杉茶楼");
    }
    assert_says(&read_with(&bytes, &named("苏州")).unwrap_err(), &["苏州", "杭州", "Ningbo"]);
    assert_says(&read_with(&bytes, &named("2")).unwrap_err(), &["empty"]);
}

#[test]
fn one_far_away_cell_is_just_one_more_row() {
    let bytes = xlsx(|workbook| {
        sheet(workbook, "a", "海边小馆").write(1_048_575, 16_383, "x").unwrap();
    });
    let (_, rows) = read(bytes);
    assert_eq!((rows.len(), rows[0].keyword.as_str()), (2, "海边小馆"));
    assert_eq!((rows[1].line, cells(&rows[1]).as_str()), (1_048_576, "店名=|column_16384=x"));
}

#[test]
fn a_nul_in_a_workbook_never_reaches_a_cell() {
    let bytes = xlsx(|workbook| {
        sheet(workbook, "a", "海边\0小馆\r\n二楼");
    });
    assert_eq!(read(bytes).1[0].keyword, "海边小馆\n二楼");
}

#[test]
fn a_row_over_a_megabyte_refuses_the_workbook() {
    let long = "x".repeat(32_000);
    let bytes = xlsx(|workbook| {
        sheet(workbook, "a", "海边小馆").write_row(1, 1, [&long; 40]).unwrap();
    });
    assert_says(&refusal(bytes), &["line 2", "1 MB"]);
    let row = format!(
        r#"<T t:name="a"><R><C office:value-type="string" t:number-columns-repeated="40"><P>{long}</P></C></R></T>"#
    );
    assert_says(&refusal(ods(&row)), &["line 1", "1 MB"]);
}

#[test]
fn damaged_encrypted_and_foreign_archives_are_told_apart() {
    assert_says(&refusal(&sample_xlsx()[..2000]), &["save it again"]);
    assert_says(&refusal(&XLS[..2000]), &["save it again"]);
    assert_says(&refusal(zipped("word/document.xml", b"<a/>")), &["not a table"]);
    let mut encrypted = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    encrypted.create_stream("EncryptedPackage").unwrap();
    assert_says(&refusal(encrypted.into_inner().into_inner()), &["password"]);
}

#[test]
fn what_programs_write_for_a_blank_string_and_a_dimension_is_read() {
    let bytes = xlsx(|workbook| {
        sheet(workbook, "a", "海边小馆").write_column(0, 1, ["地址", "云杉路"]).unwrap();
    });
    assert_eq!(queries(edited(&bytes, r#"ref="A1:"#, r#"ref="A0:"#)), queries(&bytes));
    assert_eq!(cells(&read(edited(&bytes, "<v>3</v>", "<v>-1</v>")).1[0]), "店名=海边小馆|地址=");
}

#[test]
fn a_merged_cell_counts_in_each_of_its_rows() {
    let text = "x".repeat(900_000);
    let rows = r#"<R t:number-rows-repeated="1000"><C/><C><P>y</P></C></R>"#;
    let table = format!(
        r#"<T t:name="a"><R><C office:value-type="string" t:number-rows-spanned="1001"><P>{text}</P></C></R>{rows}</T>"#
    );
    assert_says(&refusal(ods(&table)), &["expands", "MB"]);
}
