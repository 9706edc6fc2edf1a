//! `compare`, `duplicates` and `export --not-in`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use calamine::Data;
use serde_json::json;

use crate::export::{column, read_csv, read_xlsx};
use crate::support::Scene;
use crate::support::scene::Ran;

on_both_databases!(
    stored_lists_bring_their_matches_and_decisions,
    prospects_leave_out_customers_and_mark_possible_ones
);

const OURS: &str = "编号,店名,城市,地址,金额
A1,青禾小馆(云杉路店),杭州,云杉路18号,120.5
A2,青禾小馆 云杉路店,杭州,杭州市西湖区云杉路十八号,7
A3,青禾小馆(白鹭湾店),杭州,白鹭湾路6号,1
A4,半山月面馆,杭州,,2
A5,赤岩火锅,杭州,,3
A6,雾屿咖啡(望潮街店),上海,望潮街9号,4
A7,,杭州,,5
";
const THEIRS: &str = "id,name,city,address
B1,青禾小館（雲杉路店）,杭州,云杉路18号1层
B2,青禾小馆(竹影巷店),杭州,竹影巷30号
B3,半山月面馆,杭州,
B4,赤岩火锅(栖霞桥店),杭州,栖霞桥路77号
B5,赤岩火锅(星澜广场店),杭州,星澜路1号
B6,雾屿咖啡(望潮街店),杭州,望潮街9号
";

/// With no key and no database.
fn alone(scene: &Scene, arguments: &[&str]) -> Ran {
    let ran = Ran::of(scene.command(arguments).args(["--output", "out.csv"]).env_remove("AMAP_API_KEY"));
    assert!(scene.server.take_requests().is_empty());
    ran
}

fn lines(scene: &Scene, names: &[&str]) -> Vec<String> {
    let rows = read_csv(scene, "out.csv");
    let columns: Vec<_> = names.iter().map(|name| column(&rows, name)).collect();
    (0..rows.len() - 1).map(|row| columns.iter().map(|it| it[row].as_str()).collect::<Vec<_>>().join(" ")).collect()
}

/// The cells of `id` in each group.
fn groups(scene: &Scene, id: &str) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for line in lines(scene, &["group", id]).iter().filter(|line| !line.starts_with(' ')) {
        let (group, id) = line.split_once(' ').unwrap();
        groups.entry(group.to_owned()).or_default().push(id.to_owned());
    }
    groups.into_values().map(|ids| ids.join(" ")).collect()
}

#[test]
fn every_row_has_an_outcome_whichever_side_comes_first() {
    let scene = Scene::new();
    scene.write("a.csv", OURS);
    scene.write("b.csv", THEIRS);
    let counts = alone(&scene, &["compare", "a.csv", "b.csv", "--json"]).exits(0).json();
    assert_eq!(json!([counts["both"], counts["only_a"], counts["rows_b"]]), json!([3, 3, 6]));
    let found = lines(&scene, &["outcome", "a_编号", "b_id"]);
    let expected = [
        "both A1 B1",
        "both A2 B1",
        "only_a A3 ",
        "both A4 B3",
        "only_a A6 ",
        "only_a A7 ",
        "only_b  B2",
        "only_b  B6",
    ];
    assert_eq!(
        found.iter().filter(|line| !line.contains("A5") && !line.ends_with(['4', '5'])).collect::<Vec<_>>(),
        expected
    );
    assert!(found.iter().any(|line| line.starts_with("unsure A5 B")), "{found:?}");
    let pairs = |names: &[&str]| lines(&scene, names).into_iter().collect::<BTreeSet<_>>();
    let forth = pairs(&["a_编号", "b_id", "probability"]);
    alone(&scene, &["compare", "b.csv", "a.csv"]).exits(0).prints("3 pairs are in both");
    assert_eq!(pairs(&["b_编号", "a_id", "probability"]), forth);
    assert!(!scene.path("enrich.db").exists());

    scene.enrich(&["compare", "a.csv", "b.csv", "-o", "out.xlsx", "--translate", "--locale", "zh"]).exits(0);
    let rows = read_xlsx(&scene, "out.xlsx");
    assert_eq!(
        [column(&rows, "结果")[0], column(&rows, "a_金额")[0]],
        [&Data::String("两边都有".into()), &Data::Float(120.5)]
    );
}

#[test]
fn each_side_has_its_own_settings_and_is_named_in_errors() {
    let scene = Scene::new();
    scene.write("a.csv", OURS);
    scene.write("b.csv", "B1;青禾小馆(云杉路店)\nB3;半山月面馆\n");
    alone(&scene, &["compare", "a.csv", "b.csv", "--b-no-header", "--b-keyword-column", "2"])
        .exits(0)
        .prints("3 pairs");
    alone(&scene, &["compare", "a.csv", "b.csv", "--b-keyword-column", "名"])
        .exits(2)
        .logs("side B cannot be read: b.csv");
    alone(&scene, &["compare", "a.csv", "b.csv", "--a-input-datum", "mars"]).exits(2).logs("--a-input-datum");
    alone(&scene, &["compare", "c.csv", "b.csv"]).exits(2).logs("side A").logs("c.csv is neither a file");
    scene.enrich(&["duplicates", "a.csv", "--output", "a.csv"]).exits(2);
    assert_eq!(std::fs::read_to_string(scene.path("a.csv")).unwrap(), OURS);
}

#[test]
fn branches_and_bare_names_are_no_duplicates_and_a_vague_row_joins_no_two() {
    let scene = Scene::new();
    let more = "A8,赤岩火锅,杭州,,\nA9,青禾小馆,杭州,,\nA10,听涛阁(东门店),杭州,,\nA11,听涛阁(东门店),杭州,,\n\
                A12,鲸落寿司,杭州,稻香路5号,\nA13,鲸落寿司,杭州,稻香路,\nA14,鲸落寿司,杭州,稻香路905号,\n";
    scene.write("a.csv", format!("{OURS}{more}"));
    assert_eq!(alone(&scene, &["duplicates", "a.csv", "--json"]).exits(0).json()["rows"], 14);
    let found = groups(&scene, "编号");
    assert_eq!(found[..2], ["A1 A2", "A10 A11"]);
    assert!(found[2..].iter().all(|group| ["A12 A13", "A13 A14"].contains(&group.as_str())), "{found:?}");
    assert!(lines(&scene, &["编号", "outcome"]).contains(&"A8 unsure".into()));
}

#[test]
fn neighbouring_branches_are_one_shop_only_at_one_door() {
    let scene = Scene::new();
    scene.write(
        "a.csv",
        "id,name,address,lng,lat
1,雾屿咖啡(星澜中心店),云杉路28号星澜中心,120.1000,30.2
2,雾屿咖啡(竹影坊店),竹影坊东南门旁,120.1010,30.2
3,雾屿咖啡(稻香店),稻香路269号地上一层101号铺位,120.2,30.2
4,雾屿咖啡(澄江店),澄江路701号地上一层101号商铺,120.22,30.2
5,雾屿咖啡(望潮街店),望潮街9号,120.3,30.2
6,雾屿咖啡(金桂大厦店),望潮街9号,120.3001,30.2
",
    );
    alone(&scene, &["duplicates", "a.csv"]).exits(0);
    assert_eq!(groups(&scene, "id"), ["5 6"]);
}

#[test]
fn a_large_chain_pairs_by_branch_or_by_position_in_any_datum() {
    let letters: Vec<char> = "云杉星澜白鹭栖霞竹影稻香望潮槐荫澄江金桂".chars().collect();
    let scene = Scene::new();
    let [mut named, mut spaced, mut located, mut shifted] =
        ["name,id", "name,id", "name,id,lng,lat", "name,id,lng,lat"].map(|header| format!("{header}\n"));
    for (id, (east, north)) in (0..20_u8).flat_map(|east| (0..15_u8).map(move |north| (east, north))).enumerate() {
        let branch = format!("{}{}湾店", letters[usize::from(east)], letters[usize::from(north)]);
        writeln!(named, "赤岩火锅({branch}),{id}").and_then(|()| writeln!(spaced, "赤岩火锅 {branch},{id}")).unwrap();
        let (lng, lat) = (120.0 + f64::from(east) * 0.007, 30.0 + f64::from(north) * 0.007);
        let name = if id < 5 { format!("{}味居", letters[id]) } else { "赤岩火锅".into() };
        let baidu = coordtransform::gcj02_to_bd09(lng, lat);
        writeln!(located, "{name},{id},{lng},{lat}")
            .and_then(|()| writeln!(shifted, "{name},{id},{},{}", baidu.0, baidu.1))
            .unwrap();
    }
    for (a, b) in [(named, spaced), (located, shifted)] {
        scene.write("a.csv", a);
        scene.write("b.csv", b);
        alone(&scene, &["compare", "a.csv", "b.csv"]).exits(0);
        let expected: Vec<_> = (0..300).map(|id| format!("both {id} {id}")).collect();
        assert_eq!(lines(&scene, &["outcome", "a_id", "b_id"]), expected);
    }
}

fn stored_lists_bring_their_matches_and_decisions(scene: &Scene) {
    scene.write(
        "list.csv",
        "id,name,city\nC1,赤岩火锅,杭州\nC2,赤岩火锅,杭州\nC3,赤岩火锅,杭州\nC4,半山月面馆,杭州\nC5,半山月面馆,杭州\n",
    );
    scene.run(&["--name", "shops", "--id-column", "id"]).exits(0);
    for (id, choice) in
        [("C1", "amap:B0TEST0005"), ("C2", "amap:B0TEST0006"), ("C3", "amap:B0TEST0005"), ("C5", "none")]
    {
        scene.enrich(&["review", "--id", id, "--choose", choice]).exits(0);
    }
    scene.server.take_requests();
    alone(scene, &["duplicates", "shops"]).exits(0);
    assert_eq!(groups(scene, "id"), ["C1 C3"]);
    let name = scene.rows("SELECT name FROM restaurants WHERE id = 'amap:B0TEST0006'").remove(0);
    scene.write("shops", format!("name,city\n{name},杭州\n"));
    alone(scene, &["compare", "list:shops", "shops"]).exits(0);
    assert_eq!(lines(scene, &["a_id", "outcome"]), ["C1 only_a", "C2 both", "C3 only_a", "C4 only_a", "C5 only_a"]);
}

fn prospects_leave_out_customers_and_mark_possible_ones(scene: &Scene) {
    scene.server.edit(|atlas| atlas.set("B0TEST0001", "name", "青禾小馆(云杉路店)(已关闭)"));
    scene.server.edit(|atlas| atlas.row_cap = Some(200));
    scene.list(&["半山月面馆", "赤岩火锅"]);
    scene.run(&["--name", "shops"]).exits(0);
    scene.enrich(&["census", "--city", "杭州", "--name", "area"]).exits(0);
    scene.server.take_requests();
    let marked = || {
        alone(scene, &["export", "--name", "area", "--not-in", "shops"]).exits(0);
        let found = lines(scene, &["may_be_line", "name"]);
        assert!(found.iter().all(|line| !line.contains("半山月面馆") && !line.contains("已关闭")), "{found:?}");
        (found.len(), found.into_iter().filter(|line| !line.starts_with(' ')).collect::<Vec<_>>())
    };
    let (count, branches) = marked();
    assert_eq!(count, scene.count("census_places WHERE business_status = 'open'") - 1);
    assert!(branches.len() > 1 && branches.iter().all(|line| line.starts_with("3 赤岩火锅")), "{branches:?}");
    scene.enrich(&["review", "赤岩火锅", "--choose", "1"]).exits(0);
    assert_eq!(marked(), (count - 1, Vec::new()));
    alone(scene, &["export", "--name", "shops", "--not-in", "shops"]).exits(2).logs("needs a census");
}
