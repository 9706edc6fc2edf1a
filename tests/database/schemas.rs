//! Our tables beside other people's, and users with few rights.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use super::documented;
use crate::support::Scene;
use crate::support::scene::{FIXTURES, Ran};

on_both_databases!(
    someone_elses_table_is_a_clash_and_nothing_is_left,
    a_name_that_an_upgrade_needs_is_a_clash_too,
    a_changed_migration_is_refused,
    a_failed_migration_leaves_the_database_as_it_was
);

const FOREIGN_LEDGER: &str = "
    CREATE TABLE _sqlx_migrations (version BIGINT PRIMARY KEY, description TEXT, checksum BYTEA);
    INSERT INTO _sqlx_migrations VALUES (1, 'users', NULL)";

fn tables(scene: &Scene) -> Vec<String> {
    scene.rows(if scene.database.is_postgres() {
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1"
    } else {
        "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1"
    })
}

fn restore_released(scene: &Scene) {
    let dialect = if scene.database.is_postgres() { "postgres" } else { "sqlite" };
    scene.database.create();
    scene.rows(&std::fs::read_to_string(format!("{FIXTURES}/released/schema-1.{dialect}.sql")).unwrap());
}

fn someone_elses_table_is_a_clash_and_nothing_is_left(scene: &Scene) {
    scene.database.create();
    for (name, creation) in [
        ("restaurants", "CREATE TABLE restaurants (id INT)"),
        ("duplicate_rows", "CREATE TABLE Duplicate_Rows (id INT)"),
        ("_sqlx_migrations", FOREIGN_LEDGER),
    ] {
        scene.rows(creation);
        scene.enrich(&["doctor"]).exits(2).prints(&format!("already holds {name}"));
        scene.run(&[]).exits(2).logs(&format!("already holds {name}")).logs("--schema");
        scene.enrich(&["status"]).exits(2).logs("there is no database");
        assert_eq!(tables(scene).len(), 1);
        scene.rows(&format!("DROP TABLE {name}"));
    }
    assert!(!scene.path("enrich.db-locks").exists());
}

fn a_changed_migration_is_refused(scene: &Scene) {
    scene.run(&["--limit", "1"]).exits(0);
    scene.rows(
        "UPDATE _sqlx_migrations SET checksum = (SELECT checksum FROM _sqlx_migrations WHERE version = 1)
         WHERE version = 2",
    );
    let before = scene.database.dump();
    scene.run(&[]).exits(2).logs("migration 2 in this database is not the one");
    assert_eq!(scene.database.dump(), before);
}

fn a_failed_migration_leaves_the_database_as_it_was(scene: &Scene) {
    restore_released(scene);
    // Only a statement near the end of the upgrade needs this table.
    scene.rows("DROP TABLE review_sources");
    let before = (tables(scene), scene.database.dump());
    scene.enrich(&["status"]).exits(2).logs("review_sources");
    assert_eq!((tables(scene), scene.database.dump()), before);
}

fn a_name_that_an_upgrade_needs_is_a_clash_too(scene: &Scene) {
    restore_released(scene);
    scene.rows("CREATE TABLE candidates (id INT)");
    let before = tables(scene);
    scene.enrich(&["status"]).exits(2).logs("needs the names candidates");
    assert_eq!(tables(scene), before);
    if scene.database.is_postgres() {
        scene.rows(&documented(scene, "Where the tables go"));
        scene.enrich(&["status", "--schema", "enrich"]).exits(0).prints("released");
        assert_eq!(tables(scene), ["candidates"]);
    }
}

#[test]
fn tables_in_a_later_schema_of_the_search_path_are_ignored() {
    let Some(scene) = Scene::on_postgres() else { return };
    scene.database.create();
    scene.rows(&format!("{FOREIGN_LEDGER}; CREATE TABLE restaurants (id INT); CREATE SCHEMA first"));
    let url = |path: &str| format!("{}?currentSchema={path}", scene.database.location);
    scene.run(&["--db", &url("absent")]).exits(2).logs("no schema of the search path (absent)");
    scene.run(&["--db", &url("first,public")]).exits(0);
    scene.run(&["--schema", "Odd \"name\"; --"]).exits(0).logs("created a new database");
    assert_eq!((scene.count("first.results"), scene.count(r#""Odd ""name""; --".results"#)), (12, 12));
    assert_eq!((tables(&scene).len(), scene.count("restaurants"), scene.count("_sqlx_migrations")), (2, 0, 1));
}

#[test]
fn a_released_database_is_not_abandoned_for_an_earlier_schema() {
    let Some(scene) = Scene::on_postgres() else { return };
    restore_released(&scene);
    scene.rows("CREATE SCHEMA enrich");
    scene.enrich(&["status"]).exits(0).prints("released");
}

#[test]
fn doctor_fails_where_the_first_run_would_and_creates_nothing() {
    let Some(scene) = Scene::on_postgres() else { return };
    scene.database.create();
    let role = format!("low_{}", fastrand::u32(..));
    scene.rows(&format!("CREATE ROLE {role} LOGIN PASSWORD 'low'; REVOKE CREATE ON SCHEMA public FROM PUBLIC"));
    let mut low = url::Url::parse(&scene.database.location).unwrap();
    low.set_username(&role).and_then(|()| low.set_password(Some("low"))).unwrap();
    let absent = format!("{low}_absent");
    scene.enrich(&["--input-db", &absent, "--input-table", "shops"]).exits(2).logs("Check its name in the URL");
    for flags in [&["--db", low.as_str()][..], &["--db", low.as_str(), "--schema", "own"], &["--db", &absent]] {
        scene.enrich(&[&["doctor"], flags].concat()).exits(2).prints("FAILED  database");
        scene.run(flags).exits(2);
    }

    scene.rows(&format!("CREATE SCHEMA own AUTHORIZATION {role}"));
    let flags = ["doctor", "--db", low.as_str(), "--schema", "own"];
    scene.enrich(&flags).exits(0);
    assert_eq!(scene.count("pg_tables WHERE schemaname = 'own'"), 0);
    scene.run(&flags[1..]).exits(0);
    scene.enrich(&flags).exits(0);
    scene.rows(&format!("REVOKE INSERT ON own.lookups FROM {role}"));
    scene.enrich(&flags).exits(2).prints("may not read and write lookups");
    scene.rows(&format!("DROP OWNED BY {role} CASCADE; DROP ROLE {role}"));
}

#[test]
fn someone_who_may_only_read_a_sqlite_file_gets_status_and_export() {
    let (current, released) = (Scene::new(), Scene::new());
    current.run(&[]).exits(0);
    restore_released(&released);
    released.rows("PRAGMA journal_mode = WAL");
    for (scene, is_current) in [(current, true), (released, false)] {
        let before = std::fs::read(scene.path("enrich.db")).unwrap();
        let allow = |name, mode| std::fs::set_permissions(scene.path(name), PermissionsExt::from_mode(mode)).unwrap();
        allow("enrich.db", 0o444);
        allow("", 0o555);
        let as_reader = |arguments: &[&str]| {
            let mut command = scene.command(arguments);
            // Permissions do not bind root.
            if rustix::process::geteuid().is_root() {
                command.uid(65534);
            }
            command.spawn().map(Ran::from)
        };
        let Ok(status) = as_reader(&["status"]) else {
            allow("", 0o755);
            return eprintln!("SKIPPED: only root may run the binary where it is");
        };
        if is_current {
            status.exits(0).prints("1 not found");
            as_reader(&["export", "--output", "-", "--format", "csv"]).unwrap().exits(0).prints("青禾小馆(云杉路店)");
        } else {
            status.exits(2).logs("must run enrich once to upgrade them");
        }
        as_reader(&["--input", "list.csv"]).unwrap().exits(2);
        allow("", 0o755);
        assert_eq!(std::fs::read(scene.path("enrich.db")).unwrap(), before);
    }
}
