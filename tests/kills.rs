//! Signals, kills, a full disk and a lost connection.

use std::collections::HashSet;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(
    a_signal_commits_what_is_done_and_drops_what_hangs,
    after_a_kill_only_what_was_in_flight_is_repeated,
    a_kill_between_commits_loses_no_row_and_repeats_few_searches,
    a_full_disk_is_a_clear_error_and_the_next_run_carries_on,
);

const MATCHED: &str = "results WHERE status = 'matched'";

/// Starts a job on 60 rows and returns when 20 are stored and four more searches hang.
fn start_and_hang(scene: &Scene) -> Child {
    scene.samples(60);
    let child = start_and_answer(scene, 20);
    scene.wait_for_rows(MATCHED, 20);
    child
}

/// Starts a job and returns as soon as it has had this many replies and four more searches hang.
fn start_and_answer(scene: &Scene, replies: usize) -> Child {
    let seen = AtomicUsize::new(0);
    scene.server.script(move |request| {
        (request.is_search() && seen.fetch_add(1, Ordering::Relaxed) >= replies).then_some(Response::Held)
    });
    let child = scene.start(&["--concurrency", "4", "--amap-timeout", "10m"]);
    scene.server.wait_for_searches(replies + 4);
    child
}

fn finish_the_rest(scene: &Scene) -> Ran {
    scene.server.release();
    scene.server.take_requests();
    let ran = scene.run(&[]);
    ran.exits(0).prints("60 matched");
    assert_eq!(scene.server.take_searches().len(), 40);
    ran
}

fn a_signal_commits_what_is_done_and_drops_what_hangs(scene: &Scene) {
    let child = start_and_hang(scene);
    let (signal, code, reason) = if scene.database.is_postgres() {
        (Signal::TERM, 143, "terminated")
    } else {
        (Signal::INT, 130, "interrupted")
    };
    kill_process(Pid::from_child(&child), signal).unwrap();
    Ran::from(child).exits(code).prints("40 pending");
    assert_eq!(scene.rows("SELECT end_reason, exit_code, amap_calls FROM runs"), [format!("{reason}|{code}|24")]);
    assert_eq!(scene.rows("SELECT calls FROM quota_usage"), ["24"]);
    finish_the_rest(scene);
}

fn after_a_kill_only_what_was_in_flight_is_repeated(scene: &Scene) {
    let mut child = start_and_hang(scene);
    child.kill().unwrap();
    child.wait().unwrap();
    finish_the_rest(scene).logs("run 1 of");
    assert_eq!(scene.rows("SELECT end_reason, lookups FROM runs ORDER BY id"), ["dead|20", "finished|40"]);
    assert_eq!(scene.count("quota_usage WHERE calls >= 64"), 1, "a kill may only overcount");
}

fn a_kill_between_commits_loses_no_row_and_repeats_few_searches(scene: &Scene) {
    const ROWS: usize = 400;
    const REPLIES: usize = 110;
    /// The batch being committed, and the one being filled.
    const MAX_LOST: usize = 2 * 32;
    let mut answered = HashSet::new();
    let mut searches = 0;
    let mut kills_between_commits = 0;
    let mut note_searches = |replies: usize| {
        let sent = scene.server.take_searches();
        searches += sent.len();
        let keywords = sent.iter().take(replies).map(|search| search.param("keywords").to_owned());
        let repeated = keywords.filter(|keyword| !answered.insert(keyword.clone())).count();
        assert!(repeated <= MAX_LOST, "{repeated} searches were paid for again");
        answered.len()
    };
    scene.samples(ROWS);
    // One kill may fall just after a commit by chance. Three do not.
    for _ in 0..3 {
        let mut child = start_and_answer(scene, REPLIES);
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), None, "the run ended before the kill");
        let stored = scene.count(MATCHED);
        kills_between_commits += usize::from(stored < note_searches(REPLIES));
        assert_eq!(scene.count("results"), ROWS);
    }
    assert!(kills_between_commits > 0, "every answered row was committed before each kill");

    scene.server.release();
    scene.run(&[]).exits(0).prints("400 matched");
    assert_eq!(note_searches(ROWS), ROWS);
    assert_eq!(scene.rows("SELECT COUNT(DISTINCT place_id) FROM results"), [ROWS.to_string()]);
    assert_eq!(scene.rows("SELECT end_reason FROM runs ORDER BY id"), ["dead", "dead", "dead", "finished"]);
    assert_eq!(scene.count(&format!("quota_usage WHERE calls >= {searches}")), 1, "a kill may only overcount");
}

fn a_full_disk_is_a_clear_error_and_the_next_run_carries_on(scene: &Scene) {
    scene.samples(600);
    scene.run(&["--limit", "1"]).exits(0);
    let ran = if scene.database.is_postgres() {
        scene.rows(
            "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                 IF (SELECT COUNT(*) FROM lookups) > 300 THEN RAISE disk_full; END IF; RETURN NULL; END $$;
             CREATE TRIGGER fill AFTER INSERT ON lookups EXECUTE FUNCTION fill()",
        );
        let ran = scene.run(&[]);
        scene.rows("DROP FUNCTION fill CASCADE");
        ran
    } else {
        let job = scene.command(&[]);
        let mut limited = Command::new("/bin/sh");
        limited.args(["-c", r#"ulimit -f 3000 && exec "$0" --input list.csv"#]).arg(job.get_program());
        limited
            .current_dir(scene.path(""))
            .env_clear()
            .envs(job.get_envs().map(|(name, value)| (name, value.unwrap())));
        Ran::of(limited.stdout(Stdio::piped()).stderr(Stdio::piped()))
    };
    ran.exits(2).logs("disk may be full");
    assert!(scene.count(MATCHED) < 600);
    assert_eq!(scene.count(MATCHED), scene.count("restaurants"));
    scene.run(&[]).exits(0).prints("600 matched");
}

#[test]
fn a_lost_postgres_connection_ends_the_run_for_now() {
    let Some(scene) = Scene::on_postgres() else { return };
    let child = start_and_hang(&scene);
    scene.rows("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
    Ran::from(child).exits(75).logs("the database cannot be reached");
    finish_the_rest(&scene);
}
