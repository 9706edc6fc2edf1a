//! Lists as people save them, through the binary.

use encoding_rs::{BIG5, GBK};
use rust_xlsxwriter::Workbook;

use crate::support::Scene;

const CLEAN: &str = "店名,城市\n半山月面馆,杭州\n青禾小馆 云杉路店,杭州\n";
const ANSWERS: &str = "SELECT lookup_id, status, place_id FROM results ORDER BY line";

/// A scene in which [`CLEAN`] has been run, and its answers.
fn after_the_clean_list() -> (Scene, Vec<String>) {
    let scene = Scene::new();
    scene.write("list.csv", CLEAN);
    scene.run(&[]).exits(0);
    assert_eq!(scene.count("results WHERE status = 'matched'"), 2);
    let answers = scene.rows(ANSWERS);
    (scene, answers)
}

#[test]
fn a_list_saved_another_way_gives_the_same_answers_for_no_calls() {
    let (scene, answers) = after_the_clean_list();
    let excel = format!("十月餐厅名单;\n;\n{}", CLEAN.replace(',', ";")).replace('\n', "\r\n");
    scene.write("list.csv", GBK.encode(&excel).0);
    scene.run(&[]).exits(0).logs("GBK").logs("semicolon").logs("keyword = \"店名\"").logs("above the header");
    assert_eq!(scene.rows(ANSWERS), answers);
    assert_eq!(scene.rows("SELECT line FROM results ORDER BY line"), ["4", "5"]);

    let unicode_text = format!("\u{FEFF}{}", CLEAN.replace(',', "\t"));
    scene.write("list.csv", unicode_text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scene.run(&[]).exits(0).logs("UTF-16LE");
    assert_eq!(scene.rows(ANSWERS), answers);

    scene.write("list.csv", "半山月面馆\u{3000}\r\u{200B}青禾小馆\u{A0}云杉路店");
    scene.run(&["--city", "杭州"]).exits(0).logs("no header");
    assert_eq!(scene.rows(ANSWERS), answers);
    assert_eq!(scene.count("runs WHERE amap_calls > 0"), 1);
}

#[test]
fn an_ambiguous_list_costs_nothing_until_its_flag_settles_it() {
    let (scene, answers) = after_the_clean_list();
    for (list, remedy, flags) in [
        (CLEAN.replace("店名", "品牌"), "--keyword-column", &["--keyword-column", "品牌"][..]),
        (
            "杭州,半山月面馆\n杭州,青禾小馆 云杉路店\n".into(),
            "--no-header",
            &["--no-header", "--keyword-column", "2", "--city-column", "1"],
        ),
    ] {
        scene.write("list.csv", list);
        scene.run(&[]).exits(2).logs(remedy);
        assert_eq!(scene.rows(ANSWERS), answers);
        scene.run(flags).exits(0);
        assert_eq!(scene.rows(ANSWERS), answers);
    }
    assert_eq!(scene.count("runs WHERE amap_calls > 0"), 1);
}

#[test]
fn big5_is_read_with_its_label() {
    let scene = Scene::new();
    scene.write("list.csv", BIG5.encode("店名^城市\n半山月麵館^杭州\n").0);
    scene.run(&["--encoding", "big5", "--delimiter", "^"]).exits(0);
    assert_eq!(scene.rows("SELECT keyword FROM results"), ["半山月麵館"]);
}

#[test]
fn a_damaged_or_binary_file_is_refused_and_changes_nothing() {
    let (scene, answers) = after_the_clean_list();
    let damaged = [&GBK.encode(CLEAN).0, &b"\xFF\xFF,x\n"[..]].concat();
    for (bytes, cause) in [(&damaged[..], "line 4"), (b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", "binary")] {
        scene.write("list.csv", bytes);
        scene.run(&[]).exits(2).logs(cause);
        assert_eq!(scene.rows(ANSWERS), answers);
    }
    assert_eq!(scene.count("runs WHERE amap_calls > 0"), 1);
}

#[test]
fn each_sheet_of_a_workbook_is_an_input_of_its_own() {
    let scene = Scene::new();
    let mut workbook = Workbook::new();
    for (name, keyword) in [("东区", "半山月面馆"), ("西区", "青禾小馆 云杉路店")] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write_row_matrix(0, 0, [["店名", "城市"], [keyword, "杭州"]]).unwrap();
    }
    workbook.save(scene.path("list.xlsx")).unwrap();
    scene.enrich(&["--input", "list.xlsx"]).exits(2).logs("--sheet").logs("东区").logs("西区");
    for sheet in ["东区", "2"] {
        scene.enrich(&["--input", "list.xlsx", "--sheet", sheet]).exits(0);
    }
    assert_eq!(
        scene.rows("SELECT keyword, status FROM results WHERE input LIKE '%西区'"),
        ["青禾小馆 云杉路店|matched"]
    );
    assert_eq!(scene.count("results"), 2);
}

#[test]
fn every_spelling_of_a_city_finds_the_same_branch() {
    let scene = Scene::new();
    let cities = ["杭州", "杭州市", "浙江省杭州市", "Hangzhou", "\"Hangzhou, China\"", "330100"];
    scene.write("list.csv", format!("店名,城市\n{}", cities.map(|city| format!("半山月面馆,{city}\n")).concat()));
    scene.run(&[]).exits(0);
    assert_eq!(
        scene.rows("SELECT status, place_id, COUNT(*) FROM results GROUP BY 1, 2"),
        ["matched|amap:B0TEST0007|6"]
    );
}

#[test]
fn a_branch_in_its_own_column_picks_that_branch_and_no_other() {
    let scene = Scene::new();
    scene.write("list.csv", "name,branchname,city\n青禾小馆,云杉路店,杭州\n青禾小馆,后海店,北京\n");
    scene.run(&[]).exits(0).logs("branch = \"branchname\"");
    assert_eq!(scene.rows("SELECT line, name FROM results WHERE status = 'matched'"), ["2|青禾小馆(云杉路店)"]);

    scene.write("list.csv", "店名,哪家,城市\n青禾小馆,星澜广场店,杭州\n");
    scene.run(&["--branch-column", "哪家"]).exits(0);
    assert_eq!(scene.rows("SELECT name FROM results"), ["青禾小馆(星澜广场店)"]);
}

#[test]
fn the_datum_flag_overrules_a_header() {
    let scene = Scene::new();
    scene.write("list.csv", "店名,gps_lng,gps_lat\n半山月面馆,116.404,39.915\n");
    for (flags, point) in [(&[][..], "116.410244"), (&["--input-datum", "gcj02"], "116.404")] {
        scene.run(flags).exits(0);
        assert_eq!(
            scene.count(&format!("results r JOIN lookups l ON l.id = r.lookup_id WHERE l.query LIKE '%{point},%'")),
            1
        );
    }
}
