//! A database that a released version wrote opens whole. The dumps in `fixtures/released` are never regenerated.

use serde_json::json;

use crate::support::Scene;
use crate::support::scene::FIXTURES;

on_both_databases!(schema_1_opens_whole_and_carries_on);

const SCHEMA_1_TABLES: [&str; 21] = [
    "candidate_places",
    "decisions",
    "failures",
    "input_lookups",
    "input_rows",
    "inputs",
    "loads",
    "lookups",
    "opening_intervals",
    "quota_usage",
    "reply_cache",
    "restaurant_changes",
    "restaurants",
    "results",
    "review_checks",
    "review_points",
    "review_sources",
    "review_summaries",
    "runs",
    "traces",
    "_sqlx_migrations WHERE version = 1",
];

fn restore(scene: &Scene, schema: u32) {
    let dialect = if scene.database.is_postgres() { "postgres" } else { "sqlite" };
    scene.database.create();
    scene.rows(&std::fs::read_to_string(format!("{FIXTURES}/released/schema-{schema}.{dialect}.sql")).unwrap());
}

/// A query for the columns that `source` has now, which stays valid when later versions add more.
fn query_for_present_columns(scene: &Scene, source: &str) -> String {
    let table = source.split(' ').next().unwrap();
    let columns = scene.rows(&if scene.database.is_postgres() {
        format!("SELECT column_name FROM information_schema.columns WHERE table_name = '{table}'")
    } else {
        format!("SELECT name FROM pragma_table_info('{table}')")
    });
    format!("SELECT {} FROM {source}", columns.join(", "))
}

fn schema_1_opens_whole_and_carries_on(scene: &Scene) {
    restore(scene, 1);
    let queries = SCHEMA_1_TABLES.map(|table| query_for_present_columns(scene, table));
    let sorted_rows = |query: &String| {
        let mut rows = scene.rows(query);
        rows.sort();
        assert!(!rows.is_empty(), "{query}");
        rows
    };
    let before: Vec<_> = queries.iter().map(sorted_rows).collect();

    let input = &scene.enrich(&["status", "--json"]).exits(0).json()["inputs"][0];
    let counts = ["name", "rows", "matched", "ambiguous", "not_found", "failed", "pending"].map(|key| &input[key]);
    assert_eq!(json!(counts), json!(["released", 7, 3, 1, 1, 1, 1]));
    assert_eq!(queries.iter().map(sorted_rows).collect::<Vec<_>>(), before);

    scene
        .enrich(&["export", "--output", "-", "--format", "csv"])
        .exits(0)
        .prints("青禾小馆(云杉路店)")
        .prints("油爆虾很新鲜");
    scene.enrich(&["explain", "赤岩火锅"]).exits(0).prints("Parsed:").prints("Verdict: ambiguous");
    scene.enrich(&["report", "--output", "report.html"]).exits(0);

    // The keys still fit, so the list's stored answers are not paid for again.
    let list = format!("{FIXTURES}/released/list.csv");
    let flags = ["--name", "released", "--refresh-after", "never", "--cache-for", "never", "--limit", "1"];
    let rerun = scene.enrich(&[&["--input", &list], &flags[..]].concat());
    rerun.prints("7 rows: 4 matched, 1 ambiguous, 1 not found, 1 failed, 0 pending");
    assert_eq!(
        scene.server.take_searches().iter().map(|search| search.param("keywords")).collect::<Vec<_>>(),
        ["样品餐厅7号"]
    );
}
