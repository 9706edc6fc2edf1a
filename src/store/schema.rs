//! The embedded migrations. A released one is never edited: its checksum is in users' databases.

use sqlx::SqlStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

use super::errors::needs_person;
use super::sql::{Dialect, sql};
use super::{Backend, Result, Store};

macro_rules! schema_2 {
    ($dialect:literal) => {
        concat!(
            include_str!(concat!("../../migrations/", $dialect, "/0002_input.sql")),
            include_str!(concat!("../../migrations/", $dialect, "/0002_services.sql")),
            include_str!(concat!("../../migrations/", $dialect, "/0002_history.sql")),
            include_str!(concat!("../../migrations/", $dialect, "/0002_census.sql")),
            include_str!(concat!("../../migrations/", $dialect, "/0002_research.sql")),
            include_str!(concat!("../../migrations/", $dialect, "/0002_views.sql")),
        )
    };
}

/// Description, then the text for SQLite and for Postgres. The version is the position, from 1.
const MIGRATIONS: [(&str, &str, &str); 2] = [
    (
        "initial",
        include_str!("../../migrations/sqlite/0001_initial.sql"),
        include_str!("../../migrations/postgres/0001_initial.sql"),
    ),
    ("history", schema_2!("sqlite"), schema_2!("postgres")),
];
const LATEST: u64 = MIGRATIONS.len() as u64;

impl Store {
    /// The newest migration applied, or 0.
    pub(super) async fn schema_version(&self) -> Result<u64> {
        let has_ledger = match self.dialect() {
            Dialect::Sqlite => "SELECT COUNT(*) AS n FROM sqlite_master WHERE name = '_sqlx_migrations'",
            Dialect::Postgres => "SELECT COUNT(to_regclass('_sqlx_migrations')) AS n",
        };
        if self.count(sql(has_ledger, [])).await? == 0 {
            return Ok(0);
        }
        let version = self.count(sql("SELECT MAX(version) AS n FROM _sqlx_migrations", [])).await?;
        if version > LATEST {
            return Err(needs_person(format!(
                "the database was written by a newer version of enrich (schema {version}; this one knows {LATEST}). \
                 It was left untouched: upgrade enrich, or use another --db"
            )));
        }
        Ok(version)
    }

    /// Brings the schema up to date, and says whether it was made from nothing.
    pub(super) async fn migrate(&self) -> Result<bool> {
        if self.schema_version().await? == LATEST {
            return Ok(false);
        }
        // sqlx's own migration lock does nothing on SQLite.
        let lock = self.wait_for_lock("migration").await?;
        let is_new = self.schema_version().await? == 0;
        let migrations = (1..).zip(MIGRATIONS).map(|(version, (description, sqlite, postgres))| {
            let text = SqlStr::from_static(if self.dialect() == Dialect::Sqlite { sqlite } else { postgres });
            Migration::new(version, description.into(), MigrationType::Simple, text, false)
        });
        let migrator = Migrator::with_migrations(migrations.collect());
        match &self.backend {
            Backend::Sqlite { writer, .. } => {
                // Both settings live in the file, and auto_vacuum takes only before the first table.
                sqlx::raw_sql("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL").execute(writer).await?;
                migrator.run(writer).await?;
            }
            Backend::Postgres { pool, .. } => migrator.run(pool).await?,
        }
        lock.release().await?;
        Ok(is_new)
    }
}
