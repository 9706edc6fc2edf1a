//! A database that a released version wrote opens whole. The dumps in `fixtures/released` are never regenerated.

use serde_json::{Value, json};

use crate::support::Scene;
use crate::support::scene::FIXTURES;

on_both_databases!(
    schema_1_opens_whole_and_carries_on,
    schema_2_opens_whole_and_carries_on,
    schema_3_opens_with_its_rows_and_their_history
);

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

/// Restores a dump, opens it, and finds every row of its `tables` tables and views as it was. Returns its list's counts.
fn open_whole(scene: &Scene, schema: u32, tables: usize) -> Value {
    restore(scene, schema);
    let names = scene.rows(if scene.database.is_postgres() {
        "SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'"
    } else {
        "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name <> 'sqlite_sequence'"
    });
    assert_eq!(names.len(), tables, "{names:?}");
    // Some of its rows were older readings of places that other tables held too.
    let candidates = scene.rows("SELECT id FROM candidate_places");
    let sources = names
        .iter()
        .filter(|name| *name != "candidate_places")
        .map(|name| name.replace("_sqlx_migrations", &format!("_sqlx_migrations WHERE version <= {schema}")));
    let queries: Vec<_> = sources.map(|source| query_for_present_columns(scene, &source)).collect();
    let sorted_rows = |query: &String| {
        let mut rows = scene.rows(query);
        rows.sort();
        // No two rows of the list share a place.
        assert!(!rows.is_empty() || query.ends_with("duplicate_rows"), "{query}");
        rows
    };
    let before: Vec<_> = queries.iter().map(sorted_rows).collect();
    let input = &scene.enrich(&["status", "--json"]).exits(0).json()["inputs"][0];
    for (query, before) in queries.iter().zip(before) {
        assert_eq!(sorted_rows(query), before, "{query}");
    }
    let kept = scene.rows("SELECT id FROM known_places WHERE lng_wgs84 IS NOT NULL AND business_status <> ''");
    assert!(candidates.iter().all(|id| kept.contains(id)), "{kept:?}");
    assert_eq!(
        scene.rows("SELECT facts ->> 'name' FROM candidate_places WHERE id LIKE '%2'"),
        ["青禾小馆(星澜广场店)"]
    );
    json!(["name", "rows", "matched", "ambiguous", "not_found", "failed", "pending"].map(|key| &input[key]))
}

fn schema_3_opens_with_its_rows_and_their_history(scene: &Scene) {
    restore(scene, 3);
    let everything = || {
        ["results", "decisions", "row_history"]
            .map(|view| scene.rows(&format!("SELECT * FROM {view} ORDER BY row_key, 1")))
    };
    let before = everything();
    scene.enrich(&["history", "--id", "C1"]).exits(0).prints("sales (terminal)").prints("栖霞桥店");
    scene.enrich(&["export", "--name", "customers", "--output", "-"]).exits(0).prints("decision_set_aside");
    assert_eq!(everything(), before);
    assert_eq!(scene.count("decisions WHERE input = 'customers'"), 2);
}

fn schema_2_opens_whole_and_carries_on(scene: &Scene) {
    assert_eq!(open_whole(scene, 2, 38), json!(["released", 7, 4, 1, 1, 1, 0]));
    scene
        .enrich(&["export", "--name", "released", "--output", "-"])
        .exits(0)
        .prints("二楼有包间")
        .prints("decision_set_aside");
    scene.enrich(&["export", "--name", "chain", "--output", "-"]).exits(0).prints("赤岩火锅(白鹭湾店)");
    scene.enrich(&["changes", "--since", "never"]).exits(0).prints("石桥麻辣烫");
    scene.enrich(&["explain", "半山月面馆", "--locale", "zh"]).exits(0).prints("已匹配");

    let list = format!("{FIXTURES}/released/list.csv");
    let flags = ["--name", "released", "--id-column", "编号", "--refresh-after", "never", "--cache-for", "never"];
    scene.enrich(&[&["--input", &list], &flags[..]].concat()).exits(0).prints("7 rows: 4 matched, 1 ambiguous");
    assert_eq!(scene.server.take_searches().len(), 0);
    scene.enrich(&["census", "--city", "西湖区", "--name", "unfinished"]).exits(0);
    assert_eq!(scene.count("censuses WHERE name = 'unfinished' AND complete"), 1);
}

fn schema_1_opens_whole_and_carries_on(scene: &Scene) {
    assert_eq!(open_whole(scene, 1, 21), json!(["released", 7, 3, 1, 1, 1, 1]));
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

#[test]
fn an_upgrade_corrects_the_gps_coordinates_of_shenzhen() {
    let scene = Scene::new();
    restore(&scene, 2);
    scene.rows(
        "UPDATE restaurants SET lng = 113.935363, lng_wgs84 = 113.935363, lat = 22.516964, lat_wgs84 = 22.516964",
    );
    scene.rows("DELETE FROM known_places; DELETE FROM candidate_places");
    scene.enrich(&["status"]).exits(0);
    assert_eq!(
        scene.rows("SELECT DISTINCT ROUND(lng_wgs84, 4), ROUND(lat_wgs84, 4) FROM restaurants"),
        ["113.9305|22.52"]
    );
}
