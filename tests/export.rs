//! `enrich export`: the user's rows come back whole, in every format.

use std::io::Read;

use calamine::{Data, Reader};
use serde_json::{Value, json};

use crate::support::Scene;
use crate::support::scene::FIXTURES;

on_both_databases!(
    the_users_rows_come_back_in_order_with_ours_beside_them,
    an_export_fed_back_costs_nothing,
    a_long_list_loses_no_row_between_pages,
    a_list_replaced_meanwhile_is_noticed,
    large_rows_among_small_ones_come_back_whole,
    a_census_is_exported_by_its_name,
);

/// Cells that a spreadsheet would run, round or shorten.
const AWKWARD: &str = "=编号,店名,城市,电话,备注\n\
    007,半山月面馆,杭州,+8657100000007,\"=HYPERLINK(\"\"x\"\")\"\n\
    330106199001011234,赤岩火锅,杭州,,\"两行,\n@备注\"\n\
    -5,'=鲸落寿司,杭州,, 留空格 ,多出的一格\n\
    1e5,,杭州,,没有店名\n";

/// The rows of a CSV file, its header first.
pub fn read_csv(scene: &Scene, name: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_path(scene.path(name)).unwrap();
    reader.into_deserialize().map(Result::unwrap).collect()
}

pub fn column<'a, T: PartialEq<str>>(rows: &'a [Vec<T>], name: &str) -> Vec<&'a T> {
    let index = rows[0].iter().position(|header| *header == *name).unwrap();
    rows[1..].iter().map(|row| &row[index]).collect()
}

pub fn read_xlsx(scene: &Scene, name: &str) -> Vec<Vec<Data>> {
    let mut workbook = calamine::open_workbook_auto(scene.path(name)).unwrap();
    workbook.worksheet_range_at(0).unwrap().unwrap().rows().map(<[Data]>::to_vec).collect()
}

fn json_lines(scene: &Scene, flags: &[&str]) -> Vec<Value> {
    let ran = scene.enrich(&[&["export", "--output", "-", "--format", "jsonl"], flags].concat());
    ran.exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_file_of_places_names_their_source() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    scene.enrich(&["census", "--city", "杭州", "--brand", "赤岩火锅", "--name", "chain"]).exits(0);
    let sources = |command: &[&str], header| {
        scene.enrich(&[command, &["out.csv"]].concat()).exits(0);
        column(&read_csv(&scene, "out.csv"), header).into_iter().cloned().max().unwrap()
    };
    assert_eq!(sources(&["export", "--name", "chain", "--output"], "place_source"), "高德地图");
    assert_eq!(sources(&["review", "--export"], "place_source"), "高德地图");
    assert_eq!(sources(&["diff", "--name", "list.csv", "--output"], "place_source"), "高德地图");
    let export = ["export", "--name", "list.csv", "--output"];
    assert_eq!(sources(&export, "enrich_place_source"), "高德地图");
    scene.run(&["--places", &format!("{FIXTURES}/places.csv"), "--places-name", "osm"]).exits(0);
    assert_eq!(sources(&export, "enrich_place_source"), "osm");
}

fn the_users_rows_come_back_in_order_with_ours_beside_them(scene: &Scene) {
    scene.run(&[]).exits(0);
    scene.enrich(&["export", "--output", "out.csv"]).exits(0).prints("Wrote 12 rows to out.csv");
    let bytes = std::fs::read_to_string(scene.path("out.csv")).unwrap();
    assert!(bytes.starts_with("\u{feff}编号,店名,城市,地址,enrich_status,"), "{bytes}");
    assert_eq!(bytes.matches("\r\n").count(), 13);

    let rows = read_csv(scene, "out.csv");
    assert_eq!(rows.iter().map(|row| &row[..4]).collect::<Vec<_>>(), read_csv(scene, "list.csv"));
    for ours in rows[0][4..].iter().map(|name| name.strip_prefix("enrich_").unwrap()) {
        assert!(include_str!("../docs/analysts.md").contains(&format!("`{ours}`")), "the manual lacks {ours}");
    }
    assert_eq!(column(&rows, "enrich_status")[9..], ["matched", "ambiguous", "not_found"]);
    let first = |name| column(&rows, name)[0];
    assert_eq!(
        ["enrich_name", "enrich_rating", "enrich_price", "enrich_amap_url"].map(first),
        ["青禾小馆(云杉路店)", "4.6", "88", "https://uri.amap.com/marker?poiid=B0TEST0001"]
    );

    let doubts = json_lines(scene, &["--status", "not_found,ambiguous"]);
    let brief = |row: &Value| json!([row["编号"], row["enrich_line"], row["enrich_name"]]);
    assert_eq!(doubts.iter().map(brief).collect::<Vec<_>>(), [json!(["A11", 12, null]), json!(["A12", 13, null])]);
}

fn an_export_fed_back_costs_nothing(scene: &Scene) {
    scene.write("list.csv", AWKWARD);
    scene.run(&["--name", "shops"]).exits(1);
    let stored = || scene.rows("SELECT lookup_id, cells FROM results ORDER BY line");
    let before = stored();
    scene.server.take_requests();
    for file in ["out.csv", "out.xlsx"] {
        scene.enrich(&["export", "--output", file]).exits(0);
        scene.enrich(&["--input", file, "--name", "shops"]).exits(0);
        assert_eq!(stored(), before, "{file}");
    }
    assert_eq!(scene.server.take_requests().len(), 0);
    scene.enrich(&["export", "--output", "again.csv"]).exits(0);
    assert_eq!(read_csv(scene, "again.csv")[0], read_csv(scene, "out.csv")[0]);
}

#[test]
fn a_list_without_a_header_can_be_fed_back_too() {
    for list in ["半山月面馆\n青禾小馆, 云杉路店\n", "半山月面馆,杭州\n赤岩火锅,杭州\n"] {
        let scene = Scene::new();
        scene.write("list.csv", list);
        scene.run(&["--no-header"]).exits(0);
        scene.enrich(&["export", "--output", "out.csv"]).exits(0);
        scene.enrich(&["--input", "out.csv"]).exits(0);
        assert_eq!((scene.count("results"), scene.count("lookups")), (4, 2), "{list}");
    }
}

/// Rows that are loaded and never looked up.
fn load_only(scene: &Scene, list: &str) {
    scene.write("list.csv", list);
    scene.run(&["--limit", "0"]).exits(0);
}

fn a_long_list_loses_no_row_between_pages(scene: &Scene) {
    let rows =
        |range: std::ops::Range<u32>| range.map(|number| format!("{number},面馆\n")).collect::<Vec<_>>().concat();
    load_only(scene, &format!("id,keyword\n{}{}{}", rows(0..4100), "\n".repeat(5000), rows(4100..4200)));
    let ids: Vec<u32> = json_lines(scene, &[]).iter().map(|row| row["id"].as_str().unwrap().parse().unwrap()).collect();
    assert_eq!(ids, (0..4200).collect::<Vec<_>>());
}

fn large_rows_among_small_ones_come_back_whole(scene: &Scene) {
    let sizes = [1, 900_000, 900_000, 900_000, 1, 1, 900_000, 1];
    load_only(scene, &format!("keyword,story\n{}", sizes.map(|size| format!("面馆,{}\n", "x".repeat(size))).concat()));
    assert_eq!(
        json_lines(scene, &[]).iter().map(|row| row["story"].as_str().unwrap().len()).collect::<Vec<_>>(),
        sizes
    );
}

fn a_census_is_exported_by_its_name(scene: &Scene) {
    scene.enrich(&["census", "--city", "杭州", "--brand", "赤岩火锅", "--name", "hotpot"]).exits(0);
    let names =
        |flags| json_lines(scene, flags).iter().map(|row| row["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>();
    let branches = scene.rows("SELECT name FROM census_places ORDER BY place_id");
    assert!(branches.len() > 1);
    assert_eq!(names(&[]), branches);
    scene.run(&[]).exits(0);
    assert_eq!((names(&["--name", "hotpot"]), json_lines(scene, &[]).len()), (branches, 12));
    scene.enrich(&["export", "--name", "hotpot", "--output", "out.xlsx", "--translate", "--locale", "zh"]).exits(0);
    let rows = read_xlsx(scene, "out.xlsx");
    assert_eq!([column(&rows, "品牌")[0], column(&rows, "营业状态")[0]], ["赤岩火锅", "营业中"]);
    scene
        .enrich(&["export", "--name", "hotpot", "--output", "out.csv", "--status", "matched"])
        .exits(2)
        .logs("--status");
}

#[test]
fn only_a_translated_export_changes_with_the_locale_and_it_can_be_fed_back() {
    let scene = Scene::new();
    scene.run(&["--name", "shops"]).exits(0);
    let export = |file, flags: &[&str]| {
        scene.enrich(&[&["export", "--output", file], flags].concat()).exits(0);
        read_csv(&scene, file)
    };
    let plain = export("plain.csv", &[]);
    assert_eq!(export("same.csv", &["--locale", "zh"]), plain);
    assert_eq!(
        plain[0][31..],
        ["lookup_id", "row_id", "reason_code", "former_place_id", "row_key", "place_source"]
            .map(|name| format!("enrich_{name}"))
    );

    let chinese = export("chinese.csv", &["--locale", "zh", "--translate"]);
    assert!(chinese[0][4..].iter().all(|name| name.starts_with("enrich_") && !name.is_ascii()), "{:?}", chinese[0]);
    assert_eq!(column(&chinese, "enrich_状态")[9..], ["已匹配", "待确认", "未找到"]);
    assert_eq!(column(&chinese, "enrich_原因代码"), column(&plain, "enrich_reason_code"));
    for (translated, english) in column(&chinese, "enrich_原因").into_iter().zip(column(&plain, "enrich_reason")) {
        assert_ne!(translated, english);
    }

    scene.server.take_requests();
    scene.enrich(&["--input", "chinese.csv", "--name", "shops"]).exits(0);
    assert_eq!((export("again.csv", &[]), scene.server.take_requests().len()), (plain, 0));
}

fn a_list_replaced_meanwhile_is_noticed(scene: &Scene) {
    load_only(scene, &format!("keyword\n{}", "面馆\n".repeat(5000)));
    let mut export = scene.command(&["export", "--output", "-", "--format", "jsonl"]).spawn().unwrap();
    // It has begun, and waits in its first page for the pipe to be read.
    export.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    load_only(scene, "keyword\n饺子馆\n");
    let ended = export.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(75));
    assert!(String::from_utf8_lossy(&ended.stderr).contains("was loaded again"));
}

#[test]
fn text_stays_text_in_spreadsheets() {
    let scene = Scene::new();
    scene.write("list.csv", AWKWARD);
    scene.server.edit(|atlas| atlas.set("B0TEST0007", "address", "=1+1"));
    scene.run(&[]).exits(1);
    scene.enrich(&["export", "--output", "out.csv"]).exits(0);
    let rows = read_csv(&scene, "out.csv");
    assert_eq!(column(&rows, "'=编号"), ["007", "330106199001011234", "-5", "1e5"]);
    assert_eq!(rows[1][3..5], ["'+8657100000007", "'=HYPERLINK(\"x\")"]);
    assert_eq!(column(&rows, "enrich_address")[0], "'=1+1");

    scene.enrich(&["export", "--output", "OUT.XLSX"]).exits(0);
    let rows = read_xlsx(&scene, "OUT.XLSX");
    assert_eq!(column(&rows, "=编号"), ["007", "330106199001011234", "-5", "1e5"]);
    assert_eq!(column(&rows, "enrich_address")[0], "=1+1");
    assert_eq!(column(&rows, "enrich_rating")[..2], [&Data::Float(4.3), &Data::Empty]);
}

#[test]
fn geojson_is_wgs84_and_keeps_rows_without_a_place() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    let collection = scene.enrich(&["export", "--output", "-", "--format", "geojson"]).exits(0).json();
    let features = collection["features"].as_array().unwrap();
    assert_eq!((&collection["type"], features.len()), (&json!("FeatureCollection"), 12));
    let point = &features[0]["geometry"]["coordinates"];
    assert_eq!(
        scene.rows("SELECT lng_wgs84, lat_wgs84 FROM results WHERE line = 2"),
        [format!("{}|{}", point[0], point[1])]
    );
    let last = &features[11];
    assert_eq!(json!([last["type"], last["properties"]["编号"]]), json!(["Feature", "A12"]));
    assert_eq!(last.get("geometry"), Some(&Value::Null));
    let none = scene.enrich(&["export", "--output", "-", "--format", "geojson", "--status", "failed"]).exits(0).json();
    assert_eq!(none["features"], json!([]));
}

#[test]
fn a_failed_export_leaves_the_earlier_file_and_nothing_else() {
    let scene = Scene::new();
    load_only(&scene, &format!("keyword,essay\n面馆,短\n饺子馆,{}\n", "长".repeat(40_000)));
    scene.write("out/shops.xlsx", "earlier");
    scene.enrich(&["export", "--output", "out/shops.xlsx"]).exits(2).logs("line 3").logs("`essay`");
    assert_eq!(std::fs::read(scene.path("out/shops.xlsx")).unwrap(), b"earlier");
    assert_eq!(std::fs::read_dir(scene.path("out")).unwrap().count(), 1);
}

#[test]
fn neither_the_database_nor_the_list_is_overwritten() {
    let scene = Scene::new();
    scene.enrich(&["export", "--output", "out.csv"]).exits(2).logs("there is no database");
    scene.run(&[]).exits(0);
    for (file, refusal) in [
        ("enrich.db", "belongs to a database"),
        ("enrich.db-wal", "belongs to a database"),
        ("list.csv", "would be lost"),
        ("missing/out.csv", "Check that its folder exists"),
        (".", "is a folder"),
    ] {
        scene.enrich(&["export", "--format", "csv", "--output", file]).exits(2).logs(refusal);
    }
    scene.enrich(&["export", "--output", "out.xls"]).exits(2).logs("--format");
    assert_eq!((scene.count("results"), read_csv(&scene, "list.csv")[0].len()), (12, 4));
}

#[test]
fn a_name_is_needed_only_among_several_lists() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    scene.enrich(&["export", "--output", "out.csv", "--status", "ambiguous"]).exits(0);
    scene.enrich(&["--input", "out.csv"]).exits(0);
    scene.enrich(&["export", "--output", "out.csv"]).exits(2).logs("--name");
    let written = scene.enrich(&["export", "--output", "out.csv", "--name", "out.csv", "--json"]).exits(0).json();
    assert_eq!(written, json!({ "output": "out.csv", "rows": 1 }));
}

#[cfg(unix)]
#[test]
fn a_file_gets_ordinary_permissions_or_keeps_its_own() {
    use std::os::unix::fs::PermissionsExt;

    let scene = Scene::new();
    scene.run(&[]).exits(0);
    let mode = |name| std::fs::metadata(scene.path(name)).unwrap().permissions().mode() & 0o777;
    scene.write("ordinary", "");
    scene.enrich(&["export", "--output", "out.csv"]).exits(0);
    assert_eq!(mode("out.csv"), mode("ordinary"));
    std::fs::set_permissions(scene.path("out.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("out.csv", scene.path("link.csv")).unwrap();
    scene.enrich(&["export", "--output", "link.csv", "--status", "not_found"]).exits(0);
    assert_eq!((mode("out.csv"), read_csv(&scene, "out.csv").len()), (0o640, 2));
}

#[cfg(unix)]
#[test]
fn an_interrupted_export_leaves_no_file() {
    use rustix::process::{Pid, Signal, kill_process};

    let scene = Scene::new();
    load_only(&scene, &format!("keyword\n{}", "面馆\n".repeat(40_000)));
    std::fs::create_dir(scene.path("out")).unwrap();
    let files = || std::fs::read_dir(scene.path("out")).unwrap().count();
    let mut export = scene.command(&["export", "--output", "out/shops.xlsx"]).spawn().unwrap();
    while files() == 0 && export.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    kill_process(Pid::from_child(&export), Signal::TERM).unwrap();
    assert_eq!((export.wait().unwrap().code(), files()), (Some(143), 0));
}

#[test]
fn a_renamed_list_and_a_filled_sheet_are_not_overwritten() {
    let scene = Scene::new();
    scene.run(&["--name", "shops"]).exits(0);
    scene.enrich(&["export", "--output", "list.csv"]).exits(2).logs("would be lost");

    let doubt = &scene.rows("SELECT lookup_id FROM results WHERE status = 'ambiguous'")[0];
    scene.write("sheet.csv", format!("lookup_id,choice\n{doubt},1\n"));
    scene.enrich(&["review", "--export", "sheet.csv"]).exits(2).logs("--import");
    scene.enrich(&["review", "--import", "sheet.csv"]).exits(0);
    scene.enrich(&["review", "--export", "sheet.csv"]).exits(0);
}
