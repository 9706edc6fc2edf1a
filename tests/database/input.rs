//! A list from a table or a query.

use super::{create_shops, enrich, run_on_shops};
use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(
    a_table_is_a_list_like_a_file,
    columns_of_any_type_are_read_as_text,
    a_query_that_would_write_is_refused,
    a_query_may_end_in_a_semicolon_and_comments,
    blank_and_repeated_ids_refuse_the_list,
);

fn a_table_is_a_list_like_a_file(scene: &Scene) {
    create_shops(scene);
    assert_eq!(run_on_shops(scene, &["--dry-run", "--json"]).exits(0).json()["rows"], 6);
    run_on_shops(scene, &["--shard", "0/2"]).exits(0);
    // Postgres moves an updated row to the end of the table.
    scene.rows("UPDATE shops SET name = name WHERE id = 1");
    run_on_shops(scene, &["--shard", "1/2"]).exits(0).logs("the list is unchanged").prints("4 matched");
    let export = enrich(scene, &["export", "--input-table", "shops", "--output", "-", "--format", "csv"]);
    export.exits(0).prints("id,name,city,address,phone,lng,lat,").prints("3,拾穗饺子馆,杭州,稻香路105号,,,,");

    enrich(scene, &["--input-table", "shop"]).exits(2).logs("--input-table");
    enrich(scene, &["--input-query", "SELECT * FROM shops"]).exits(2).logs("--name");
    enrich(scene, &["--input-query", "SELECT * FROM shops WHERE id < 0", "--name", "shops"]).exits(2).logs("no rows");
    assert_eq!(scene.count("results WHERE input = 'shops'"), 6);
}

fn columns_of_any_type_are_read_as_text(scene: &Scene) {
    scene.database.create();
    let (kind, bytes) = if scene.database.is_postgres() { ("BYTEA", r"'\xff00'") } else { ("BLOB", "x'ff00'") };
    scene.rows(&format!(
        r#"CREATE TABLE "门店 List" (id BIGINT, 店名 TEXT, 城市 TEXT, opened DATE, share DOUBLE PRECISION, logo {kind}, memo TEXT);
           INSERT INTO "门店 List" VALUES (9007199254740993, '半山月面馆', '杭州', '2020-02-29', 0.30000000000000004, {bytes}, NULL)"#
    ));
    // Our own tables go into a SQLite file.
    let flags = ["--db", "own.db", "--input-db", &scene.database.location, "--input-table", "门店 List"];
    scene.enrich(&flags).exits(0).prints("1 matched");
    scene
        .enrich(&["export", "--db", "own.db", "--output", "-", "--format", "csv"])
        .prints(r"9007199254740993,半山月面馆,杭州,2020-02-29,0.30000000000000004,\xff00,,");
    assert!(scene.database.try_rows("SELECT * FROM results").is_err());
}

fn a_query_that_would_write_is_refused(scene: &Scene) {
    create_shops(scene);
    for query in [
        "DELETE FROM shops RETURNING *",
        "WITH gone AS (DELETE FROM shops RETURNING *) SELECT * FROM gone",
        "SELECT * FROM shops; COMMIT; DELETE FROM shops",
        "SELECT * INTO copied FROM shops",
    ] {
        enrich(scene, &["--input-query", query, "--name", "shops"]).exits(2).logs("only reads");
    }
    assert_eq!(scene.count("shops"), 6);
    let query = "SELECT name, city FROM shops WHERE id < 3 ORDER BY id DESC;";
    enrich(scene, &["--input-query", query, "--name", "some"]).exits(0);
    assert_eq!(scene.rows("SELECT line, keyword FROM results ORDER BY line"), ["1|半山月面馆", "2|青禾小馆 云杉路店"]);
}

fn a_query_may_end_in_a_semicolon_and_comments(scene: &Scene) {
    create_shops(scene);
    for ending in ["; -- it's all", " /* ; */ ;\n-- one\n/* two */\n", " -- no semicolon"] {
        let query = format!("SELECT name, city -- the shop's;\nFROM shops WHERE id < 3 AND name <> '; -- x'{ending}");
        let ran = enrich(scene, &["--input-query", &query, "--name", "some", "--dry-run", "--json"]);
        assert_eq!(ran.exits(0).json()["rows"], 2, "{ending}");
    }
}

fn blank_and_repeated_ids_refuse_the_list(scene: &Scene) {
    scene.write("list.csv", "no,name,city\n1,半山月面馆,杭州\n");
    scene.run(&["--id-column", "no"]).exits(0);
    scene.write("list.csv", "no,name,city\n7,半山月面馆,杭州\n ,赤岩火锅,杭州\n7,鲸落寿司,杭州\n");
    for flags in [&[][..], &["--dry-run"]] {
        let refused = scene.run(&[&["--id-column", "no"], flags].concat());
        refused.exits(2).logs("line 3 has no id").logs("lines 2 and 4 both have the id 7");
    }
    scene.enrich(&["doctor", "--input", "list.csv", "--id-column", "no"]).exits(2).prints("line 3 has no id");
    assert_eq!((scene.rows("SELECT row_id FROM results").concat(), scene.count("input_rows")), ("1".into(), 1));
}

#[test]
fn of_many_bad_ids_the_first_ten_are_shown_in_order() {
    let scene = Scene::new();
    let rows: Vec<_> = (0..1500).map(|row| format!("{},半山月面馆,杭州\n", row % 1200)).collect();
    scene.write("list.csv", format!("no,name,city\n{}", rows.concat()));
    let shown: Vec<_> = (0..10).map(|id| format!("lines {} and {} both have the id {id}", id + 2, id + 1202)).collect();
    scene.run(&["--id-column", "no"]).exits(2).logs(&format!("in 300 of its rows: {}. ", shown.join("; ")));
}

#[test]
fn the_users_table_is_not_hidden_by_ours_of_the_same_name() {
    let Some(scene) = Scene::on_postgres() else { return };
    create_shops(&scene);
    scene.rows("ALTER TABLE shops RENAME TO restaurants");
    for _ in 0..2 {
        enrich(&scene, &["--input-table", "restaurants"]).exits(0).prints("6 rows");
    }
    enrich(&scene, &["--input-query", "SELECT * FROM restaurants", "--name", "all"]).exits(0).prints("6 rows");
    enrich(&scene, &["--input-table", "public.restaurants"]).exits(0).prints("6 rows");
}

#[test]
fn a_missing_input_database_is_not_created() {
    let scene = Scene::new();
    scene.enrich(&["--input-table", "shops"]).exits(2).logs("--input-db");
    assert!(!scene.path("enrich.db").exists());
}

/// Runs a command with a webhook, and returns what was posted to it.
fn notified(scene: &Scene, arguments: &[&str]) -> (Ran, String) {
    scene.server.script(|request| (request.path == "/hook").then(|| Response::Raw(200, "{}".into())));
    let ran = Ran::of(scene.command(arguments).env("ENRICH_NOTIFY_URL", format!("{}/hook", scene.server.url)));
    let posts = scene.server.take_requests().into_iter().filter(|request| request.path == "/hook");
    (ran, posts.map(|post| post.body.to_string()).collect())
}

#[test]
fn a_list_that_loses_most_of_its_rows_warns_even_when_quiet_and_notifies() {
    let scene = Scene::new();
    scene.samples(10);
    scene.run(&[]).exits(0);
    scene.samples(5);
    assert_eq!(scene.run(&["--quiet"]).exits(0).stderr, "");
    scene.samples(2);
    let (ran, posted) = notified(&scene, &["--input", "list.csv", "--quiet"]);
    ran.exits(0).logs("dropped from 5 rows to 2");
    assert!(posted.contains("dropped from 5 rows to 2"), "{posted}");
}

#[test]
fn doctor_sends_a_test_notification_only_when_asked() {
    let scene = Scene::new();
    assert_eq!(notified(&scene, &["doctor"]).1, "");
    let (ran, posted) = notified(&scene, &["doctor", "--notify"]);
    ran.exits(0).prints("ok      notification");
    assert_ne!(posted, "");
    scene.enrich(&["doctor", "--notify"]).exits(2).prints("FAILED  notification");
}

#[test]
fn an_unusable_rows_problem_is_stored_for_both_languages() {
    let scene = Scene::new();
    scene.write("list.csv", "name,city\n,杭州\n半山月面馆,杭州\n");
    scene.run(&["--locale", "zh"]).exits(1);
    let stored = scene.rows("SELECT problem, problem_message FROM input_rows WHERE line = 2").concat();
    assert!(stored.is_ascii() && stored.contains("keyword") && stored.contains(r#"|{"@":"#), "{stored}");
}
