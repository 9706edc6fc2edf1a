//! `enrich review` without a terminal. The keys of a session are tested beside its module.

use calamine::Data;
use serde_json::json;

use crate::export::{column, read_csv, read_xlsx};
use crate::support::Scene;
use crate::support::amap::refusal;
use crate::support::scene::{FIXTURES, Ran};

on_both_databases!(
    a_filled_sheet_settles_its_rows_without_a_call,
    a_decision_survives_reruns_and_refreshes_until_it_is_undone,
    an_id_outside_the_candidates_costs_one_call_once,
    bad_choices_are_reported_by_line_and_good_ones_applied,
    a_decision_resolves_its_lookups_failure,
);

const CHAIN: &str = "赤岩火锅";
const UNKNOWN: &str = "鲸落寿司";

pub fn write_csv(scene: &Scene, name: &str, rows: &[Vec<String>]) {
    let mut writer = csv::Writer::from_path(scene.path(name)).unwrap();
    for row in rows {
        writer.write_record(row).unwrap();
    }
}

pub fn sheet(scene: &Scene, flags: &[&str]) -> Vec<Vec<String>> {
    scene.enrich(&[&["review", "--export", "sheet.csv"], flags].concat()).exits(0);
    read_csv(scene, "sheet.csv")
}

fn lookup_id(scene: &Scene, keyword: &str) -> String {
    scene.rows(&format!("SELECT lookup_id FROM results WHERE keyword = '{keyword}'")).remove(0)
}

fn standing(scene: &Scene, keyword: &str) -> Vec<String> {
    scene.rows(&format!("SELECT status, decided_by, place_id FROM results WHERE keyword = '{keyword}' ORDER BY line"))
}

fn without_key(scene: &Scene, arguments: &[&str]) -> Ran {
    Ran::of(scene.command(arguments).env_remove("AMAP_API_KEY"))
}

fn a_filled_sheet_settles_its_rows_without_a_call(scene: &Scene) {
    scene.list(&[CHAIN, "半山月面馆", UNKNOWN, CHAIN]);
    scene.run(&[]).exits(0);
    scene.server.take_requests();
    let mut rows = sheet(scene, &[]);
    assert_eq!(column(&rows, "keyword"), [CHAIN, CHAIN, UNKNOWN]);
    assert_eq!(column(&rows, "choice"), ["", "", ""]);
    let [id, name, address] =
        ["_id", "", "_address"].map(|part| column(&rows, &format!("candidate_2{part}"))[0].clone());

    (rows[1][1], rows[2][1], rows[3][1]) = ("2".into(), "2".into(), "无".into());
    rows.swap(1, 3);
    for row in &mut rows {
        row.reverse();
    }
    write_csv(scene, "filled.csv", &rows);
    let text = std::fs::read_to_string(scene.path("filled.csv")).unwrap();
    scene.write("filled.csv", encoding_rs::GB18030.encode(&text).0);
    without_key(scene, &["review", "--import", "filled.csv"]).exits(0).prints("3 decided");

    assert_eq!(standing(scene, CHAIN), vec![format!("matched|person|{id}"); 2]);
    assert_eq!(
        scene.rows("SELECT name, district || ' ' || address FROM results WHERE line = 5"),
        [format!("{name}|{address}")]
    );
    assert_eq!(standing(scene, UNKNOWN), ["not_found|person|NULL"]);
    assert!(scene.count(&format!("opening_intervals WHERE place_id = '{id}'")) >= 7);
    assert_eq!(scene.server.take_requests().len(), 0);

    let decisions = scene.rows("SELECT * FROM decisions ORDER BY row_key");
    scene.enrich(&["review", "--import", "filled.csv"]).exits(0).prints("0 decided, 0 undone, 3 unchanged");
    assert_eq!(scene.rows("SELECT * FROM decisions ORDER BY row_key"), decisions);
    assert_eq!((sheet(scene, &[]).len(), sheet(scene, &["--decided"]).len()), (1, 4));
}

fn a_decision_survives_reruns_and_refreshes_until_it_is_undone(scene: &Scene) {
    scene.run(&[]).exits(0);
    scene.enrich(&["review", "半山月面馆", "--choose", "B0TEST0006"]).exits(0).prints("赤岩火锅(白鹭湾店)");
    scene.enrich(&["review", CHAIN, "--choose", "none"]).exits(0);
    scene.server.edit(|atlas| atlas.set("B0TEST0006", "cost", "150"));
    for flags in [&["--redo", "--on-ambiguous", "best"][..], &["--refresh-after", "0s"]] {
        scene.run(flags).exits(0);
        assert_eq!(standing(scene, "半山月面馆"), ["matched|person|amap:B0TEST0006"]);
        assert_eq!(standing(scene, CHAIN), ["not_found|person|NULL"]);
    }
    assert_eq!(scene.rows("SELECT price FROM results WHERE line = 7"), ["150"]);

    scene.enrich(&["review", "半山月面馆", "--undo"]).exits(0).prints("undone");
    scene.write("undo.csv", format!("choice,lookup_id\n撤销,{}\n", lookup_id(scene, CHAIN)));
    scene.enrich(&["review", "--import", "undo.csv"]).exits(0).prints("1 undone");
    assert_eq!(standing(scene, "半山月面馆"), ["matched|rules|amap:B0TEST0007"]);
    assert_eq!(standing(scene, CHAIN), ["ambiguous|rules|NULL"]);
}

fn an_id_outside_the_candidates_costs_one_call_once(scene: &Scene) {
    scene.list(&[CHAIN, UNKNOWN]);
    scene.run(&[]).exits(0);
    let searches = scene.server.take_searches().len();
    without_key(scene, &["review", UNKNOWN, "--choose", "B0TEST0010"]).exits(2).logs("AMAP_API_KEY");

    let (chain, unknown) = (lookup_id(scene, CHAIN), lookup_id(scene, UNKNOWN));
    scene.write("sheet.csv", format!("lookup_id,choice\n{chain},amap:B0TEST0010\n{unknown},B0TEST0010\n"));
    scene.enrich(&["review", "--import", "sheet.csv"]).exits(0);
    assert_eq!(scene.rows("SELECT name, price FROM results"), ["听涛阁中餐厅|310"; 2]);
    assert_eq!(scene.server.take_requests().iter().map(|call| &call.path).collect::<Vec<_>>(), ["/v5/place/detail"]);
    assert_eq!(scene.rows("SELECT calls FROM quota_usage"), [(searches + 1).to_string()]);
}

fn bad_choices_are_reported_by_line_and_good_ones_applied(scene: &Scene) {
    scene.run(&[]).exits(0);
    scene.server.take_requests();
    let [chain, unknown, noodles] = [CHAIN, UNKNOWN, "半山月面馆"].map(|keyword| lookup_id(scene, keyword));
    let rows = [
        format!("{chain},9"),
        format!("{chain},maybe\u{1b}[2J"),
        "f00d,1".into(),
        format!("{unknown},B0NOSUCH99"),
        format!("{noodles},1"),
        format!("{noodles},none"),
        format!("{chain},"),
        format!("{chain},１"),
        format!("{chain},1"),
    ];
    scene.write("sheet.csv", format!("lookup_id,choice\n{}\n", rows.join("\n")));
    let ran = scene.enrich(&["review", "--import", "sheet.csv", "--json"]);
    ran.exits(2)
        .logs("sheet.csv, line 2: there is no candidate 9. Write 1 to ")
        .logs("line 3: \"maybe [2J\" is not a choice")
        .logs("line 4: this database has no lookup_id \"f00d\"")
        .logs("line 5: there is no place \"amap:B0NOSUCH99\"")
        .logs("line 6: line 7 has another choice")
        .logs("line 7: line 6 has another choice");
    let summary = ran.json();
    assert_eq!(json!([summary["decided"], summary["blank"], summary["refused"][0]["line"]]), json!([1, 1, 2]));
    assert_eq!(scene.rows("SELECT lookup_id FROM decisions"), [chain]);
    assert_eq!(scene.server.take_requests().len(), 1);
}

fn a_decision_resolves_its_lookups_failure(scene: &Scene) {
    scene.write("list.csv", "keyword,city\n半山月面馆,没有这座城\n");
    scene.run(&[]).exits(1);
    assert_eq!(column(&sheet(scene, &["--status", "failed"]), "status"), ["failed"]);
    scene.enrich(&["review", "半山月面馆", "--choose", "B0TEST0007"]).exits(0);
    assert_eq!(scene.count("failures WHERE resolved_at IS NULL"), 0);
    scene.run(&["--retry-failed"]).exits(0);
    assert_eq!(standing(scene, "半山月面馆"), ["matched|person|amap:B0TEST0007"]);
}

#[test]
fn a_number_means_the_candidate_that_the_sheet_showed() {
    let scene = Scene::new();
    scene.list(&[CHAIN]);
    scene.run(&[]).exits(0);
    let mut rows = sheet(&scene, &[]);
    let shown = column(&rows, "candidate_1_id")[0].clone();
    scene.server.edit(|atlas| atlas.places.retain(|place| !shown.ends_with(&place["id"])));
    scene.run(&["--refresh-after", "0s"]).exits(0);
    assert_ne!(*column(&sheet(&scene, &[]), "candidate_1_id")[0], shown);

    rows[1][1] = "1".into();
    write_csv(&scene, "filled.csv", &rows);
    scene.enrich(&["review", "--import", "filled.csv"]).exits(0);
    assert_eq!(standing(&scene, CHAIN), [format!("matched|person|{shown}")]);
}

#[test]
fn without_the_ids_a_number_means_the_name_that_the_sheet_showed() {
    let scene = Scene::new();
    scene.list(&[CHAIN]);
    scene.run(&[]).exits(0);
    let rows = sheet(&scene, &[]);
    let [lookup, name, id] = ["lookup_id", "candidate_2", "candidate_2_id"].map(|name| column(&rows, name)[0]);
    // The sheet has first what is now second.
    scene.write("filled.csv", format!("lookup_id,choice,candidate_1\n{lookup},1,{name}\n"));
    scene.enrich(&["review", "--import", "filled.csv"]).exits(0);
    assert_eq!(standing(&scene, CHAIN), [format!("matched|person|{id}")]);
}

#[test]
fn a_sheet_without_row_keys_keeps_to_its_list_and_replaces_no_colleagues_decision() {
    let scene = Scene::new();
    scene.list(&[CHAIN, CHAIN]);
    scene.run(&["--name", "one"]).exits(0);
    scene.run(&["--name", "other"]).exits(0);
    let deciders = || scene.rows("SELECT DISTINCT input, actor FROM decisions");
    let import = |columns: &str, cells: &str, flags: &[&str]| {
        scene.write("filled.csv", format!("lookup_id,choice,{columns}\n{},{cells}\n", lookup_id(&scene, CHAIN)));
        scene.enrich(&[&["review", "--import", "filled.csv"], flags].concat())
    };
    import("input,state", "1,one,s0", &["--by", "sales"]).exits(0);
    import("notes", "2,", &["--by", "finance", "--name", "one"]).exits(2).logs("--overwrite");
    let shown = format!("2,person,{}", scene.rows("SELECT place_id FROM decisions")[0]);
    import("decided_by,place_id", &shown, &["--by", "finance", "--name", "one"]).exits(2).logs("--overwrite");
    import("notes", "2,", &["--by", "sales", "--name", "one"]).exits(0).prints("1 decided");
    assert_eq!(deciders(), ["one|sales"]);
}

#[test]
fn a_correction_is_not_overwritten_until_it_is_imported() {
    let scene = Scene::new();
    scene.list(&[CHAIN]);
    scene.run(&[]).exits(0);
    scene.enrich(&["review", CHAIN, "--choose", "amap:B0TEST0005"]).exits(0);
    let export_over = |choice: &str| {
        let mut rows = sheet(&scene, &["--decided"]);
        rows[1][1] = choice.into();
        write_csv(&scene, "sheet.csv", &rows);
        scene.enrich(&["review", "--decided", "--export", "sheet.csv"])
    };
    export_over("amap:B0TEST0005").exits(0);
    export_over("amap:B0TEST0006").exits(2);
    scene.enrich(&["review", "--import", "sheet.csv"]).exits(0).prints("1 decided");
    assert_eq!(column(&sheet(&scene, &["--decided"]), "place_id"), ["amap:B0TEST0006"]);
}

#[test]
fn a_workbook_goes_out_and_comes_back_and_holds_guesses() {
    let scene = Scene::new();
    scene.write("list.csv", format!("choice,keyword,city\nnone,{CHAIN},杭州\nnone,半山月面馆,杭州\n"));
    scene.run(&["--on-ambiguous", "best"]).exits(0);
    scene.enrich(&["review", "--export", "sheet.xlsx"]).exits(0).prints("Wrote 1 row to");
    let rows = read_xlsx(&scene, "sheet.xlsx");
    assert_eq!([column(&rows, "decided_by"), column(&rows, "your_choice")], [["guess"], ["none"]]);
    scene.enrich(&["review", "--import", "sheet.xlsx"]).exits(0).prints("1 blank");

    let mut workbook = rust_xlsxwriter::Workbook::new();
    let filled = workbook.add_worksheet();
    for (row, cells) in (0..).zip(&rows) {
        filled.write_row(row, 0, cells.iter().map(Data::to_string)).unwrap();
    }
    filled.write_number(1, 1, 3).unwrap();
    workbook.save(scene.path("filled.xlsx")).unwrap();
    // The list's own sheet is no concern of this workbook.
    scene.write("enrich.toml", "sheet = \"门店\"");
    scene.enrich(&["review", "--import", "filled.xlsx"]).exits(0);
    assert_eq!(standing(&scene, CHAIN), [format!("matched|person|{}", column(&rows, "candidate_3_id")[0])]);
    assert_eq!(sheet(&scene, &["--status", "matched"]).len(), 3);
}

#[test]
fn local_places_are_chosen_from_their_own_file() {
    let (scene, places) = (Scene::new(), format!("{FIXTURES}/places.csv"));
    scene.run(&["--places", &places]).exits(0);
    scene.enrich(&["review", CHAIN, "--choose", "1"]).exits(0).prints("local:places:");
    scene.enrich(&["review", CHAIN, "--choose", "amap:B0TEST0010"]).exits(2).logs("is not a place of the file");
    scene.enrich(&["review", UNKNOWN, "--choose", "local:places:B0TEST0010"]).exits(2).logs("--places");
    scene.enrich(&["review", UNKNOWN, "--choose", "B0TEST0010", "--places", &places]).exits(0);
    assert_eq!(standing(&scene, UNKNOWN), ["matched|person|local:places:B0TEST0010"]);
    assert_eq!(scene.server.take_requests().len(), 0);
}

#[test]
fn a_spent_quota_is_not_a_bad_choice() {
    let scene = Scene::new();
    scene.list(&[UNKNOWN]);
    scene.run(&[]).exits(0);
    scene.server.script(|_| Some(refusal("10044", "USER_DAILY_QUERY_OVER_LIMIT")));
    scene.enrich(&["review", UNKNOWN, "--choose", "B0TEST0010"]).exits(75).logs("could not be read");
    assert_eq!(scene.count("decisions"), 0);
}

#[test]
fn a_keyword_must_name_one_lookup() {
    let scene = Scene::new();
    scene.write("list.csv", format!("keyword,city\n{CHAIN},杭州\n{CHAIN},北京\n"));
    scene.run(&[]).exits(0);
    let start = scene.rows("SELECT SUBSTR(lookup_id, 1, 12) FROM results WHERE line = 2").remove(0);
    scene.enrich(&["review", CHAIN, "--choose", "1"]).exits(2).logs(&format!("{start} (line 2)"));
    scene.enrich(&["review", UNKNOWN, "--undo"]).exits(2).logs("no row asks for");
    scene.enrich(&["review", &start, "--choose", "1"]).exits(0);
    assert_eq!(scene.rows("SELECT line FROM results WHERE decided_by = 'person'"), ["2"]);

    scene.enrich(&["lookup", "拾穗饺子馆", "--city", "杭州"]).exits(0);
    scene.enrich(&["review", "拾穗饺子馆", "--choose", "B0TEST0012"]).exits(0);
    scene.enrich(&["lookup", "拾穗饺子馆", "--city", "杭州"]).exits(0).prints("竹影巷58号");
}

#[test]
fn without_a_terminal_or_a_sheet_it_says_what_to_do() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    scene.enrich(&["review"]).exits(2).logs("--export FILE").logs("--import FILE");
    scene.enrich(&["review", "--import", "list.csv"]).exits(2).logs("no `lookup_id` column");
    scene.enrich(&["review", "--export", "list.csv"]).exits(2).logs("would be lost");
    scene.enrich(&["review", "--export", "sheet.geojson"]).exits(2).logs(".xlsx or .csv");
}

#[test]
fn the_sheet_puts_ambiguous_rows_first_with_links_a_dropdown_and_no_hopeless_candidate() {
    let scene = Scene::new();
    scene.list(&["鲸落寿司(白鹭湾店)", CHAIN]);
    scene.run(&[]).exits(0);
    let rows = sheet(&scene, &[]);
    assert_eq!(column(&rows, "status"), ["ambiguous", "not_found"]);
    assert_eq!(scene.count("lookups WHERE status = 'not_found' AND candidates LIKE '%B0TEST%'"), 1);
    assert_eq!(column(&rows, "candidate_1_id")[1], "");
    let url = column(&rows, "candidate_1_id")[0].replace("amap:", "https://uri.amap.com/marker?poiid=");
    assert_eq!(*column(&rows, "candidate_1_url")[0], url);

    scene.enrich(&["review", "--export", "sheet.xlsx", "--locale", "zh"]).exits(0);
    assert_eq!(read_xlsx(&scene, "sheet.xlsx")[0].iter().map(Data::to_string).collect::<Vec<_>>(), rows[0]);
    let mut workbook = zip::ZipArchive::new(std::fs::File::open(scene.path("sheet.xlsx")).unwrap()).unwrap();
    let mut part = |name| std::io::read_to_string(workbook.by_name(name).unwrap()).unwrap();
    assert!(part("xl/worksheets/_rels/sheet1.xml.rels").contains(&url));
    assert!(part("xl/worksheets/sheet1.xml").contains("1,2,3,4,5,对,都不是,不确定,撤销"));
}

#[test]
fn a_translated_sheet_takes_choices_as_people_write_them() {
    let scene = Scene::new();
    scene.list(&[CHAIN]);
    scene.run(&[]).exits(0);
    let mut rows = sheet(&scene, &["--translate", "--locale", "zh"]);
    assert_eq!(column(&rows, "状态"), ["待确认"]);
    let matched = |number| format!("matched|person|{}", column(&rows, &format!("候选{number}_ID"))[0]);
    let name = column(&rows, "候选3")[0].replace('(', "（").replace(')', "）");
    for (choice, after) in [
        ("不确定", "ambiguous|rules|NULL".into()),
        ("第1个", matched(1)),
        ("没有", "not_found|person|NULL".into()),
        ("选2", matched(2)),
        (&name, matched(3)),
        ("不确定", matched(3)),
    ] {
        rows[1][1] = choice.into();
        write_csv(&scene, "filled.csv", &rows);
        scene.enrich(&["review", "--import", "filled.csv", "--overwrite"]).exits(0);
        assert_eq!(standing(&scene, CHAIN), [after], "{choice}");
    }
    scene
        .enrich(&["review", CHAIN, "--choose", column(&rows, "候选1")[0]])
        .exits(0)
        .prints(column(&rows, "候选1_ID")[0]);
    scene.enrich(&["review", CHAIN, "--choose", CHAIN, "--locale", "zh"]).exits(2).logs("无法识别");
}

#[test]
fn headers_are_recognised_however_they_were_retyped() {
    let scene = Scene::new();
    scene.list(&[CHAIN]);
    scene.run(&[]).exits(0);
    scene.write("sheet.csv", format!("Lookup ID,選擇（请填）\n{},2.0\n", lookup_id(&scene, CHAIN)));
    scene.enrich(&["review", "--import", "sheet.csv"]).exits(0).prints("1 decided");
}

#[test]
fn explain_speaks_chinese_and_cannot_drive_the_terminal() {
    let scene = Scene::new();
    scene.list(&[CHAIN]);
    scene.server.edit(|atlas| atlas.set("B0TEST0006", "name", "赤岩火锅(白鹭\u{1b}[2J\u{202e}湾店)"));
    scene.run(&[]).exits(0);
    for format in ["text", "mermaid"] {
        let ran = scene.enrich(&["explain", CHAIN, "--format", format, "--locale", "zh"]);
        assert!(!ran.exits(0).prints("待确认").prints("白鹭").stdout.contains(['\u{1b}', '\u{202e}']));
    }
}

#[test]
fn an_old_sheet_cannot_match_a_row_to_the_shop_that_took_over_an_id() {
    let scene = Scene::new();
    scene.list(&[CHAIN]);
    scene.run(&[]).exits(0);
    let mut rows = sheet(&scene, &[]);
    let id = column(&rows, "candidate_1_id")[0].replace("amap:", "");
    rows[1][1] = "1".into();
    write_csv(&scene, "filled.csv", &rows);
    scene.enrich(&["review", "--import", "filled.csv"]).exits(0);
    scene.server.edit(|atlas| atlas.set(&id, "name", "老周麻辣烫"));
    scene.run(&["--refresh-after", "0s"]).exits(0);
    scene.enrich(&["review", "--import", "filled.csv"]).exits(2).logs("now belongs to 老周麻辣烫");
    assert_eq!(standing(&scene, CHAIN), ["ambiguous|rules|NULL"]);
}
