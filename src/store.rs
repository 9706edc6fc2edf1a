//! All SQL, for SQLite and Postgres.

mod answers;
mod backlog;
mod cache;
mod changes;
mod connect;
mod counters;
mod decisions;
mod errors;
mod failures;
mod inputs;
mod loading;
mod locks;
mod overview;
mod restaurants;
mod results;
mod reviews;
mod runs;
mod schema;
mod sql;
mod upkeep;

use std::path::PathBuf;

use sqlx::postgres::PgConnectOptions;
use sqlx::{PgPool, SqlitePool};

pub use self::answers::{Answer, StoredAnswer, Unanswered};
pub use self::backlog::{Criteria, Cursor, DueLookup, DuePlace, Need, PlaceChore};
pub use self::cache::ReplyCache;
pub use self::changes::Changes;
pub use self::connect::Location;
pub use self::failures::{FailureCount, LoggedFailure, Subject};
pub use self::inputs::{Input, StatusCounts};
pub use self::loading::NewRow;
pub use self::locks::Lock;
pub use self::overview::{FieldChange, OpenFailure, ReviewEvidence};
pub use self::restaurants::Restaurant;
pub use self::results::ResultRow;
pub use self::reviews::{ReviewUpdate, StoredReviews};
pub use self::runs::{Admission, Effort, Run};
use self::sql::{Dialect, Link, Row, Sql};
use crate::domain::failure::DatabaseError;

type Result<T> = std::result::Result<T, DatabaseError>;

/// A database of either kind. Clones share their connections.
#[derive(Clone)]
pub struct Store {
    backend: Backend,
}

#[derive(Clone)]
enum Backend {
    /// One writing connection makes this process's writers queue in order rather than poll SQLite's lock.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
        lock_folder: PathBuf,
    },
    Postgres {
        pool: PgPool,
        options: Box<PgConnectOptions>,
    },
}

impl Store {
    fn dialect(&self) -> Dialect {
        match self.backend {
            Backend::Sqlite { .. } => Dialect::Sqlite,
            Backend::Postgres { .. } => Dialect::Postgres,
        }
    }

    async fn reader(&self) -> Result<Link> {
        Ok(match &self.backend {
            Backend::Sqlite { readers, .. } => Link::Sqlite(Box::pin(readers.acquire()).await?),
            Backend::Postgres { pool, .. } => Link::Postgres(Box::pin(pool.acquire()).await?),
        })
    }

    async fn fetch(&self, query: Sql) -> Result<Vec<Row>> {
        self.reader().await?.fetch(query).await
    }

    /// The first column of the only row.
    async fn count(&self, query: Sql) -> Result<u64> {
        self.reader().await?.count(query).await
    }

    /// Begins a transaction that excludes every other writer, on Postgres too.
    ///
    /// Transactions are short, so one at a time outruns any quota, and shards can neither deadlock nor
    /// record the same change twice.
    async fn write(&self) -> Result<Link> {
        match &self.backend {
            Backend::Sqlite { writer, .. } => {
                Ok(Link::SqliteWrite(Box::pin(writer.begin_with("BEGIN IMMEDIATE")).await?))
            }
            Backend::Postgres { pool, .. } => {
                let begin = "BEGIN; SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ' enrich', 0))";
                Ok(Link::PostgresWrite(sql::in_time(pool.begin_with(begin)).await?))
            }
        }
    }

    /// Runs one statement as a transaction, and returns how many rows it changed.
    async fn execute(&self, statement: Sql) -> Result<u64> {
        let mut link = self.write().await?;
        let changed = link.execute(statement).await?;
        link.commit().await?;
        Ok(changed)
    }

    /// Closes every connection. SQLite then folds its log into the database file.
    pub async fn close(&self) {
        match &self.backend {
            Backend::Sqlite { readers, writer, .. } => {
                readers.close().await;
                writer.close().await;
            }
            Backend::Postgres { pool, .. } => pool.close().await,
        }
    }
}
