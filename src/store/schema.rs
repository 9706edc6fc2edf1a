//! The embedded migrations. A released one is never edited: its checksum is in users' databases.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use sqlx::SqlStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use super::connect::postgres::check_encoding;
use super::errors::needs_person;
use super::sql::{Connection, Dialect, Held, params, quoted, retry_while_locked, sql};
use super::{Backend, Result, Store};
use crate::domain::failure::DatabaseErrorKind;
use crate::messages::Message;

/// sqlx's table of applied migrations. Every program that uses sqlx gives it this name.
pub(super) const LEDGER: &str = "_sqlx_migrations";

/// Description, then the text for SQLite and for Postgres. The version is the position, from 1.
const MIGRATIONS: [(&str, &str, &str); 3] = [
    (
        "initial",
        include_str!("../../migrations/sqlite/0001_initial.sql"),
        include_str!("../../migrations/postgres/0001_initial.sql"),
    ),
    (
        "changes and censuses",
        include_str!("../../migrations/sqlite/0002_changes_and_censuses.sql"),
        include_str!("../../migrations/postgres/0002_changes_and_censuses.sql"),
    ),
    (
        "places and rows",
        include_str!("../../migrations/sqlite/0003_places_and_rows.sql"),
        include_str!("../../migrations/postgres/0003_places_and_rows.sql"),
    ),
];
const LATEST: usize = MIGRATIONS.len();

fn migrations(dialect: Dialect) -> Vec<Migration> {
    let migration = |(version, (description, sqlite, postgres)): (i64, (&'static str, _, _))| {
        let text = SqlStr::from_static(if dialect == Dialect::Sqlite { sqlite } else { postgres });
        Migration::new(version, description.into(), MigrationType::Simple, text, false)
    };
    (1..).zip(MIGRATIONS).map(migration).collect()
}

/// The tables, views and indexes that the first `version` migrations create, and the ledger.
fn names_up_to(dialect: Dialect, version: usize) -> BTreeSet<String> {
    static CREATED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?m)^(?:CREATE [A-Z ]*(?:TABLE|VIEW|INDEX)[A-Z ]*|ALTER TABLE .* RENAME TO )([a-z0-9_]+)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut names = BTreeSet::new();
    for migration in migrations(dialect).iter().take(version) {
        names.insert(LEDGER.into());
        names.extend(CREATED.captures_iter(migration.sql.as_str()).map(|created| created[1].to_owned()));
    }
    names
}

/// The names that our Postgres schema holds.
pub(super) fn our_postgres_names() -> BTreeSet<String> {
    names_up_to(Dialect::Postgres, LATEST)
}

impl Store {
    pub(super) async fn has_our_tables(&self) -> Result<bool> {
        Ok(self.version(&self.taken_names().await?).await? > 0)
    }

    /// The names in use where our tables go.
    pub(super) async fn taken_names(&self) -> Result<BTreeSet<String>> {
        let query = match &self.backend {
            Backend::Sqlite(_) => sql("SELECT LOWER(name) AS name FROM sqlite_master", []),
            // A table also takes the name of a type.
            Backend::Postgres { server, .. } => sql(
                "SELECT CAST(name AS TEXT) AS name FROM pg_namespace n JOIN (
                     SELECT relname, relnamespace FROM pg_class UNION SELECT typname, typnamespace FROM pg_type
                 ) named (name, namespace) ON namespace = n.oid WHERE nspname = CAST($1 AS name)",
                params![&server.schema],
            ),
        };
        Ok(self.texts(query).await?.into_iter().collect())
    }

    /// Our newest applied migration. 0 if there is no ledger, or it is another program's.
    async fn version(&self, taken: &BTreeSet<String>) -> Result<usize> {
        if !(taken.contains(LEDGER) && taken.contains("reply_cache")) {
            return Ok(0);
        }
        // Larger versions are timestamps, which another program that shares the ledger has written.
        let query = format!("SELECT version, checksum FROM {LEDGER} WHERE version < 1000000 ORDER BY version");
        let applied = self.fetch(sql(query, [])).await?;
        for (row, ours) in applied.iter().zip(migrations(self.dialect())) {
            // The migrator checks this too, but only a user who may write can run it.
            if row.get::<Vec<u8>>("checksum")? != *ours.checksum {
                return Err(MigrateError::VersionMismatch(ours.version).into());
            }
        }
        let version = applied.last().map_or(Ok(0), |row| row.number("version"))? as usize;
        if version > LATEST {
            return Err(needs_person(msg!("database-newer", version, latest = LATEST)));
        }
        Ok(version)
    }

    /// Our schema's version, unless something else has a name that the remaining migrations need.
    async fn version_to_upgrade(&self) -> Result<usize> {
        // The names are read first, so that a migration which ends meanwhile is not taken for a clash.
        let taken = self.taken_names().await?;
        let version = self.version(&taken).await?;
        if version == LATEST {
            return Ok(version);
        }
        let needed = &names_up_to(self.dialect(), LATEST) - &names_up_to(self.dialect(), version);
        if needed.is_disjoint(&taken) {
            return Ok(version);
        }
        let names = Message::list(needed.intersection(&taken));
        Err(needs_person(match (&self.backend, version) {
            (Backend::Sqlite(_), 0) => msg!("database-clash-in-file", names),
            (Backend::Sqlite(_), _) => msg!("database-clash-on-upgrade", names),
            (Backend::Postgres { server, .. }, _) => {
                let schema = server.schema.as_deref().unwrap_or_default();
                if version == 0 {
                    msg!("database-clash-in-schema", schema, names)
                } else {
                    msg!("database-clash-on-upgrade", names).and(msg!("database-clash-move", schema))
                }
            }
        }))
    }

    /// Brings the schema up to date in one transaction, and says whether it was made from nothing.
    pub async fn migrate(&self) -> Result<bool> {
        let version = self.version_to_upgrade().await?;
        if version == LATEST {
            return Ok(false);
        }
        self.upgrade().await.map_err(|error| {
            let lacks_rights = error.kind == DatabaseErrorKind::ReadOnly || self.dialect() == Dialect::Postgres;
            if version > 0 && error.needs_person() && lacks_rights {
                needs_person(msg!("database-not-upgraded", problem = error.message))
            } else {
                error
            }
        })
    }

    async fn upgrade(&self) -> Result<bool> {
        // The migrator's own lock does nothing on SQLite.
        let lock = self.wait_for_lock("migration").await?;
        let version = self.version_to_upgrade().await?;
        // auto_vacuum takes effect only before the first table.
        self.set_in_file("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL").await?;
        self.transaction(|connection| async { self.apply_after(connection, version).await?.commit().await }).await?;
        lock.release().await?;
        Ok(version == 0)
    }

    /// Applies settings that a SQLite file keeps.
    pub(super) async fn set_in_file(&self, settings: &'static str) -> Result<()> {
        let Backend::Sqlite(file) = &self.backend else { return Ok(()) };
        retry_while_locked(|| async { Ok(sqlx::raw_sql(settings).execute(&file.writer).await.map(drop)?) }).await
    }

    /// Runs the remaining migrations and rolls them back.
    pub(super) async fn try_migration(&self) -> Result<()> {
        let version = self.version_to_upgrade().await?;
        self.transaction(|connection| self.apply_after(connection, version)).await.map(drop)
    }

    /// Returns the transaction, uncommitted.
    pub(super) async fn apply_after(&self, mut connection: Connection, version: usize) -> Result<Connection> {
        if let (Backend::Postgres { server, .. }, 0) = (&self.backend, version) {
            let about = "SELECT current_setting('server_encoding') AS encoding, current_schema() IS NULL AS is_missing";
            for row in connection.fetch(sql(about, [])).await? {
                check_encoding(&row.get::<String>("encoding")?)?;
                // Even with IF NOT EXISTS it needs a right that the user of a ready-made schema may lack.
                if let (true, Some(schema)) = (row.get("is_missing")?, &server.schema) {
                    connection.execute(sql(format!("CREATE SCHEMA IF NOT EXISTS {}", quoted(schema)), [])).await?;
                }
            }
        }
        let mut migrator = Migrator::with_migrations(migrations(self.dialect()));
        migrator.set_locking(false).set_ignore_missing(true);
        // `run` gives a future that is not `Send`.
        match &mut connection.0 {
            Held::SqliteWrite(held) => migrator.run_direct(None, &mut **held, false).await?,
            Held::PostgresWrite(held) => migrator.run_direct(None, &mut **held, false).await?,
            Held::Sqlite(_) | Held::Postgres(_) => {}
        }
        if version < 3 {
            super::upgrade::finish_schema_3(&mut connection).await?;
        }
        Ok(connection)
    }

    /// Fails if a run could not take its locks or write each of our tables. It changes nothing.
    pub async fn check_writable(&self) -> Result<()> {
        let lock = self.wait_for_lock("doctor").await?;
        self.execute(sql("UPDATE quota_usage SET calls = calls WHERE calls < 0", [])).await?;
        if self.dialect() == Dialect::Postgres {
            let query = "SELECT DISTINCT CAST(relname AS TEXT) AS name
                         FROM pg_class, unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) AS needed
                         WHERE relname = ANY($1) AND pg_table_is_visible(oid) AND NOT has_table_privilege(oid, needed)
                         AND (relkind = 'r' AND relname <> $2 OR relkind = 'v' AND needed = 'SELECT') ORDER BY 1";
            let rows = self.fetch(sql(query, params![Vec::from_iter(our_postgres_names()), LEDGER])).await?;
            let names = rows.iter().map(|row| row.get("name")).collect::<Result<Vec<String>>>()?;
            if !names.is_empty() {
                return Err(needs_person(msg!("database-no-right-to-tables", names = Message::list(names))));
            }
        }
        lock.release().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Location;

    #[tokio::test]
    async fn the_clash_check_knows_every_name_that_the_migrations_create() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = Store::open_or_create(&Location::Sqlite(folder.path().join("test.db"))).await.unwrap();
        let mut created = store.taken_names().await.unwrap();
        created.retain(|name| !name.starts_with("sqlite_"));
        assert_eq!(&created - &names_up_to(Dialect::Sqlite, LATEST), BTreeSet::new());
    }
}
