//! Picking the branch, from a list's cells to its stored verdicts.

mod accuracy;
mod cells;

use crate::support::Scene;
use crate::support::scene::FIXTURES;

const LIST: &str = "\
keyword,city,address,near,phone,lng,lat
请问青禾小館雲杉路店的电话是多少？,杭州,,,,,
青禾小馆,杭州,地址：杭州市上城区望潮街200号,,,,
青禾小馆,杭州,,,+86 571 0000 0001,,
赤岩火锅,杭州,,栖霞桥地铁站,,,
赤岩火锅,杭州,,,,120.1921,30.1914
离白鹭湾公园最近的青禾小馆,杭州,,,,,
青禾小馆(白鹭湾店),杭州,,,,,
Mist Isle Coffee 栖霞桥,杭州,,,,,
澄江大酒店·听涛阁,杭州,,,,,
青禾小馆 槐荫里 北京,,,,,,
赤岩火锅,杭州,,,400-000-0004,,
离火星基地最近的赤岩火锅,杭州,,,,,
青禾小馆(机场店),杭州,,,,,
青禾小馆(槐荫里店),杭州,,,,,
澄江大酒店·望月厅,杭州,,,,,
赤岩火锅停车场,杭州,,,,,
";

const VERDICTS: [&str; 16] = [
    "青禾小馆(云杉路店)",
    "青禾小馆(星澜广场店)",
    "青禾小馆(云杉路店)",
    "赤岩火锅(栖霞桥店)",
    "赤岩火锅(白鹭湾店)",
    "青禾小馆(星澜广场店)",
    "青禾小馆(白鹭湾店)(暂停营业)",
    "雾屿咖啡(栖霞桥店)",
    "听涛阁中餐厅",
    "青禾小馆(槐荫里店)",
    "ambiguous",
    "ambiguous",
    "not_found",
    "not_found",
    "not_found",
    "not_found",
];

#[test]
fn both_sources_pick_the_same_branches_and_hold_the_same_rows() {
    let places = format!("{FIXTURES}/places.csv");
    for flags in [&[][..], &["--places", &places]] {
        let scene = Scene::new();
        scene.write("list.csv", LIST);
        scene.run(flags).exits(0);
        assert_eq!(scene.rows("SELECT COALESCE(name, status) FROM results ORDER BY line"), VERDICTS, "{flags:?}");
        assert_eq!(scene.count("results WHERE reason <> '' AND confidence BETWEEN 0 AND 1"), VERDICTS.len());
        assert_eq!(scene.count("results WHERE business_status = 'suspended'"), 1);
        assert_eq!(scene.count("results WHERE reason LIKE '%火星基地 could not be located%'"), 1);
    }
}

#[test]
fn the_order_of_the_rows_does_not_change_a_verdict() {
    let (header, rows) = LIST.split_once('\n').unwrap();
    let verdicts = |rows: Vec<&str>| {
        let scene = Scene::new();
        scene.write("list.csv", format!("{header}\n{}", rows.join("\n")));
        scene.run(&[]).exits(0);
        scene.rows("SELECT lookup_id, status, place_id, confidence, reason FROM results ORDER BY lookup_id")
    };
    assert_eq!(verdicts(rows.lines().collect()), verdicts(rows.lines().rev().collect()));
}

#[test]
fn an_unknown_city_fails_its_row_and_costs_no_search() {
    let scene = Scene::new();
    scene.write("list.csv", "keyword,city\n半山月面馆,杭洲\n");
    scene.run(&[]).exits(1);
    assert_eq!(scene.rows("SELECT stage, kind FROM failures WHERE message LIKE '%杭洲%'"), ["city|unknown_city"]);
    assert_eq!(scene.server.take_searches().len(), 0);
}

#[test]
fn a_long_sentence_is_parsed_before_it_is_cut_and_no_bar_is_sent() {
    let scene = Scene::new();
    scene.list(&[format!("{}，麻烦帮我查一下青禾小馆|云杉路店的地址", "下周有客人从外地过来".repeat(9))]);
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows("SELECT name FROM results"), ["青禾小馆(云杉路店)"]);
    let searches = scene.server.take_searches();
    assert_eq!(searches.iter().map(|search| search.param("keywords")).collect::<Vec<_>>(), ["青禾小馆 云杉路店"]);
}

#[test]
fn a_match_below_the_least_confidence_is_held_until_that_is_lowered() {
    let scene = Scene::new();
    scene.write("list.csv", "keyword,city,address\n青禾小馆(云杉路店),杭州,云杉路18号\n半山月,杭州,\n");
    let verdicts = || scene.rows("SELECT status, reason_code FROM results ORDER BY line");
    scene.run(&["--min-confidence", "0.98"]).exits(0);
    assert_eq!(verdicts(), ["matched|same_name", "ambiguous|low_confidence"]);
    scene.run(&[]).exits(0);
    assert_eq!(verdicts(), ["matched|same_name", "matched|only_similar_place"]);
}

#[test]
fn a_file_of_aliases_leads_to_a_search_and_proves_nothing_by_itself() {
    let scene = Scene::new();
    scene.list(&["Red Rock(栖霞桥店)", "Half Moon"]);
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows("SELECT status FROM results"), ["not_found"; 2]);
    scene.write("aliases.csv", "name,aliases\n赤岩火锅,Red Rock|红石\n半山月面馆,Half Moon\n");
    scene.run(&["--aliases", "aliases.csv"]).exits(0);
    assert_eq!(
        scene.rows("SELECT COALESCE(name, status) FROM results ORDER BY line"),
        ["赤岩火锅(栖霞桥店)", "ambiguous"]
    );

    scene.write("aliases.csv", "chain,other\n赤岩火锅,Red Rock\n");
    scene.run(&["--aliases", "aliases.csv"]).exits(2).logs("aliases.csv needs the columns name and aliases");
}
