//! Several processes on one database.

use std::collections::HashSet;

use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(
    a_live_run_turns_its_rivals_away_and_nobody_else,
    shards_that_start_together_on_nothing_cover_each_lookup_once,
    a_shard_follows_a_list_that_another_shard_reloads,
    forgetting_a_list_keeps_its_answers,
    a_newer_database_is_refused_untouched,
);

fn a_live_run_turns_its_rivals_away_and_nobody_else(scene: &Scene) {
    scene.samples(20);
    scene.server.script(|request| request.param("keywords").starts_with("样品").then_some(Response::Held));
    let live = scene.start(&["--shard", "0/2", "--amap-timeout", "10m"]);
    scene.server.wait_for_searches(1);

    for rival in [&["--shard", "0/2"][..], &["--shard", "1/3"], &[]] {
        scene.run(rival).exits(75).logs("is already running: run 1 (shard 0/2)");
    }
    scene.enrich(&["forget", "list.csv"]).exits(75);
    scene.write("other.csv", "keyword,city\n半山月面馆,杭州\n");
    scene.enrich(&["--input", "other.csv"]).exits(0).prints("1 matched");
    scene.enrich(&["status"]).exits(0).prints("not ended");
    assert_eq!(scene.count("results"), 21);

    scene.server.release();
    Ran::from(live).exits(0);
    assert_eq!(scene.rows("SELECT end_reason FROM runs"), ["finished", "finished"]);
}

fn shards_that_start_together_on_nothing_cover_each_lookup_once(scene: &Scene) {
    scene.samples(200);
    let shards = ["0/4", "1/4", "2/4", "3/4"].map(|shard| scene.start(&["--shard", shard, "--name", "shared"]));
    let ran = shards.map(Ran::from);
    assert_eq!(ran.iter().filter(|shard| shard.exits(0).stderr.contains("created a new database")).count(), 1);
    let searches = scene.server.take_searches();
    let distinct: HashSet<_> = searches.iter().map(|search| search.param("keywords")).collect();
    assert_eq!((searches.len(), distinct.len()), (200, 200));
    assert_eq!((scene.count("results WHERE status = 'matched'"), scene.count("input_rows")), (200, 200));
    assert_eq!(scene.count("runs WHERE lookups BETWEEN 1 AND 199"), 4);
}

fn a_shard_follows_a_list_that_another_shard_reloads(scene: &Scene) {
    scene.samples(10);
    scene.server.script(|request| request.is_search().then_some(Response::Held));
    let first = scene.start(&["--shard", "0/2", "--amap-timeout", "10m"]);
    scene.server.wait_for_searches(1);
    scene.samples(40);
    scene.run(&["--shard", "1/2", "--limit", "0"]).exits(0);
    scene.server.release();
    Ran::from(first).exits(0);
    scene.run(&["--shard", "1/2"]).exits(0).prints("40 matched");
}

fn forgetting_a_list_keeps_its_answers(scene: &Scene) {
    scene.run(&["--name", "kept"]).exits(0);
    scene.run(&[]).exits(0);
    scene.write("elsewhere/twin.csv", "keyword,city\n半山月面馆,杭州\n");
    scene.enrich(&["--input", "elsewhere/twin.csv"]).exits(0);
    for not_its_name in ["missing", "twin.csv", ""] {
        scene.enrich(&["forget", not_its_name]).exits(2).logs("kept");
    }
    scene.enrich(&["forget", "elsewhere/twin.csv"]).exits(0);
    scene.enrich(&["forget", "list.csv"]).exits(0).prints("12 rows");
    assert_eq!(scene.rows("SELECT input, COUNT(*) FROM results GROUP BY input"), ["kept|12"]);
    assert_eq!(scene.count("input_rows"), 12);

    scene.enrich(&["forget", "kept"]).exits(0);
    scene.server.take_requests();
    scene.run(&[]).exits(0).prints("10 matched");
    assert_eq!(scene.server.take_requests().len(), 0);
}

fn a_newer_database_is_refused_untouched(scene: &Scene) {
    scene.run(&["--limit", "1"]).exits(0);
    scene.rows(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
         SELECT 9999, 'from the future', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1",
    );
    let before = scene.database.dump();
    scene.run(&[]).exits(2).logs("newer version");
    scene.enrich(&["status"]).exits(2).logs("newer version");
    assert_eq!(scene.database.dump(), before);
}

#[test]
fn a_file_that_is_no_database_is_left_alone() {
    let scene = Scene::new();
    let before = std::fs::read(scene.path("list.csv")).unwrap();
    scene.run(&["--db", "list.csv"]).exits(2).logs("not a SQLite file");
    assert_eq!(std::fs::read(scene.path("list.csv")).unwrap(), before);
}

#[test]
fn a_new_or_restored_sqlite_database_lets_readers_work_beside_the_writer() {
    let scene = Scene::new();
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows("PRAGMA journal_mode"), ["wal"]);
    assert_eq!(scene.rows("PRAGMA journal_mode = DELETE"), ["delete"]);
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows("PRAGMA journal_mode"), ["wal"]);
}
