//! docs/tables.md is true of both databases.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::Scene;

on_both_databases!(
    every_table_and_column_is_described,
    the_worked_queries_find_the_right_rows,
    the_census_queries_find_the_right_rows
);

const MANUAL: &str = include_str!("../docs/tables.md");

/// Each third-level heading, and the text below it.
fn sections() -> impl Iterator<Item = (&'static str, &'static str)> {
    MANUAL.split("\n### ").skip(1).map(|section| section.split_once('\n').unwrap())
}

/// The first cell and the rest of each row of the table under a heading.
fn rows_under(heading: &str) -> Vec<(&'static str, &'static str)> {
    let (_, text) = sections().find(|(title, _)| *title == heading).unwrap();
    text.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | ")).collect()
}

/// Each table or view whose columns the manual names, with the text that does so.
fn described_tables() -> BTreeMap<&'static str, &'static str> {
    let with_a_section = sections().filter(|(title, _)| title.starts_with('`') && !title.contains('.'));
    with_a_section.map(|(title, text)| (title.trim_matches('`'), text)).chain(rows_under("Released")).collect()
}

/// The tables that the manual only names.
fn internal_tables() -> BTreeSet<&'static str> {
    rows_under("Internal").into_iter().flat_map(|(names, _)| names.split("`, `")).collect()
}

fn query_under(heading: &str, scene: &Scene) -> &'static str {
    let (_, text) = sections().find(|(title, _)| *title == heading).unwrap();
    let other = if scene.database.is_postgres() { "-- SQLite" } else { "-- Postgres" };
    let mut blocks = text.split("```sql\n").skip(1).map(|block| block.split_once("```").unwrap().0);
    blocks.find(|query| !query.starts_with(other)).unwrap()
}

fn every_table_and_column_is_described(scene: &Scene) {
    scene.run(&["--limit", "0"]).exits(0);
    let live = scene.rows(if scene.database.is_postgres() {
        "SELECT table_name, column_name FROM information_schema.columns
         WHERE table_schema = 'public' AND table_name <> '_sqlx_migrations'"
    } else {
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
         WHERE t.type IN ('table', 'view') AND t.name NOT IN ('_sqlx_migrations', 'sqlite_sequence')"
    });
    let live = BTreeSet::from_iter(live);
    let pairs: Vec<_> = live.iter().map(|pair| pair.split_once('|').unwrap()).collect();
    let (described, internal) = (described_tables(), internal_tables());
    let named: BTreeSet<_> = described.keys().chain(&internal).copied().collect();
    assert_eq!(named, pairs.iter().map(|pair| pair.0).collect::<BTreeSet<_>>());
    let is_named = |table: &str, column: &str| {
        let (text, name) = (described[table], format!("`{column}`"));
        text.contains(&name) || text.contains("facts of `restaurants`") && described["restaurants"].contains(&name)
    };
    let is_missing = |pair: &(&str, &str)| !internal.contains(pair.0) && !is_named(pair.0, pair.1);
    let missing: Vec<_> = pairs.iter().copied().filter(is_missing).collect();
    assert!(missing.is_empty(), "{missing:?}");

    if scene.database.is_postgres() {
        let commented = scene.rows(
            "SELECT c.relname, a.attname FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
             WHERE c.relnamespace = 'public'::regnamespace AND a.attnum > 0
               AND col_description(c.oid, a.attnum) <> '' AND obj_description(c.oid, 'pg_class') <> ''",
        );
        assert_eq!(live.difference(&BTreeSet::from_iter(commented)).collect::<Vec<_>>(), [""; 0]);
        let indexes = scene.rows("SELECT indexname FROM pg_indexes");
        assert!(rows_under("Indexes").iter().all(|row| indexes.iter().any(|index| index == row.0)));
    }
}

/// The sample list with an unusable row, and later a refresh that finds two new prices and one place gone.
fn a_month_of_use(scene: &Scene) {
    let list = std::fs::read_to_string(scene.path("list.csv")).unwrap();
    scene.write("list.csv", list + "A13,竹影面馆,没有这座城,\n");
    scene.run(&[]).exits(1);
    scene.server.edit(|atlas| {
        atlas.set("B0TEST0001", "cost", "95");
        atlas.set("B0TEST0007", "cost", "28");
        atlas.set("B0TEST0007", "rating", "4.4");
        atlas.places.retain(|place| place["id"] != "B0TEST0008");
    });
    scene.run(&["--refresh-after", "0s"]).exits(0);
    scene.rows("UPDATE restaurant_changes SET changed_at = '2020-01-31T00:00:00.000Z' WHERE new_value = '95'");
}

fn the_worked_queries_find_the_right_rows(scene: &Scene) {
    a_month_of_use(scene);
    // Each query, how many of its columns are compared, and its rows in any order.
    let expected: [(&str, usize, &[&str]); 7] = [
        (
            "Best rated per district",
            4,
            &[
                "北京市|东城区|青禾小馆(槐荫里店)|4.5",
                "杭州市|上城区|赤岩火锅(星澜广场店)|4.7",
                "杭州市|拱墅区|赤岩火锅(栖霞桥店)|4.5",
                "杭州市|西湖区|青禾小馆(云杉路店)|4.6",
            ],
        ),
        (
            "Average price by cuisine and business area",
            5,
            &[
                "火锅|杭州市|星澜|1|134",
                "火锅|杭州市|栖霞桥|1|128",
                "浙菜|北京市|槐荫里|1|120",
                "浙菜|杭州市|云杉|1|95",
                "浙菜|杭州市|星澜|1|92",
                "面馆|杭州市|栖霞桥|1|28",
            ],
        ),
        (
            "Which have closed or gone missing",
            3,
            &["青禾小馆(白鹭湾店)(暂停营业)|白鹭湾路6号|suspended", "雾屿咖啡(云杉路店)|云杉路41号|missing"],
        ),
        ("Open on Friday at 23:00", 1, &["赤岩火锅(星澜广场店)", "赤岩火锅(栖霞桥店)"]),
        ("Price changes this month", 3, &["半山月面馆|26|28"]),
        ("What failed and why", 5, &["14|竹影面馆|city|unknown_city|1"]),
        (
            "Join back to my own ids",
            3,
            &[
                "A01|matched|amap:B0TEST0001",
                "A02|matched|amap:B0TEST0002",
                "A03|matched|amap:B0TEST0003",
                "A04|matched|amap:B0TEST0005",
                "A05|matched|amap:B0TEST0004",
                "A06|matched|amap:B0TEST0007",
                "A07|matched|amap:B0TEST0011",
                "A08|matched|amap:B0TEST0008",
                "A09|matched|amap:B0TEST0013",
                "A10|matched|amap:B0TEST0001",
                "A11|ambiguous|NULL",
                "A12|not_found|NULL",
                "A13|failed|NULL",
            ],
        ),
    ];
    assert_eq!(sections().filter(|(_, text)| text.contains("```sql")).count(), expected.len() + CENSUS_QUERIES.len());
    for (heading, columns, rows) in expected {
        let found = scene.database.try_rows(query_under(heading, scene)).unwrap();
        let mut found: Vec<_> = found.iter().map(|row| row[..columns].join("|")).collect();
        let mut rows = rows.to_vec();
        found.sort();
        rows.sort_unstable();
        assert_eq!(found, rows, "{heading}");
    }
}

const CENSUS_QUERIES: [&str; 3] =
    ["Branches by brand and district", "Which branches opened or closed", "Competitors near each of my shops"];

fn the_census_queries_find_the_right_rows(scene: &Scene) {
    scene.server.edit(|atlas| atlas.row_cap = Some(200));
    scene.list(&["赤岩火锅 星澜广场店"]);
    scene.run(&["--name", "mine"]).exits(0);
    let chain = ["census", "--city", "杭州", "--brand", "赤岩火锅", "--name", "chain", "--redo"];
    scene.enrich(&chain).exits(0);
    scene.server.edit(|atlas| atlas.places.retain(|place| place["name"] != "赤岩火锅(栖霞桥店)"));
    scene.enrich(&chain).exits(0);
    scene.enrich(&["census", "--around", "mine", "--radius", "500"]).exits(0);

    let [by_district, events, competitors] = CENSUS_QUERIES.map(|heading| scene.rows(query_under(heading, scene)));
    assert!(by_district.contains(&"chain|赤岩火锅|上城区|1|134".into()), "{by_district:?}");
    assert!(
        events.len() == 1 && events[0].starts_with("chain|disappeared|") && events[0].contains("栖霞桥店"),
        "{events:?}"
    );
    assert!(competitors.len() == 1 && competitors[0].starts_with("mine|2|赤岩火锅(星澜广场店)|"), "{competitors:?}");
}

#[test]
fn the_worked_queries_use_their_indexes() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    for (heading, index) in [
        ("Best rated per district", "restaurants_by_district"),
        ("Which have closed or gone missing", "restaurants_not_trading"),
        ("Open on Friday at 23:00", "PRIMARY KEY (place_id=? AND weekday=? AND opens<?)"),
        ("Price changes this month", "restaurant_changes_by_field"),
        ("What failed and why", "failures_open"),
    ] {
        let plan = scene.rows(&format!("EXPLAIN QUERY PLAN {}", query_under(heading, &scene))).concat();
        assert!(plan.contains(index), "{heading}: {plan}");
    }
}
