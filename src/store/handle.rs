//! The handle to a database: its connections, and how a read or a write begins.

use std::time::Duration;

use sqlx::PgPool;

use super::Result;
use super::connect::postgres::Server;
use super::connect::sqlite::{BUSY_WAIT, SqliteFile};
use super::sql::{self, Connection, Dialect, Held, Row, Sql, retry_while_locked};

/// Waits its turn among our own writers, but not for a row that someone else holds, since they would all wait with it.
const BEGIN_POSTGRES: &str = "BEGIN; SET LOCAL lock_timeout = '100s';
    SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ' enrich', 0));
    SET LOCAL lock_timeout = '500ms'";
/// Longer than our own transactions take.
const WARN_AFTER: Duration = Duration::from_secs(10);

/// A database of either kind. Clones share their connections.
#[derive(Clone)]
pub struct Store {
    pub(super) backend: Backend,
}

#[derive(Clone)]
pub(super) enum Backend {
    Sqlite(Box<SqliteFile>),
    Postgres { pool: PgPool, server: Box<Server> },
}

impl Store {
    pub(super) fn dialect(&self) -> Dialect {
        match self.backend {
            Backend::Sqlite(_) => Dialect::Sqlite,
            Backend::Postgres { .. } => Dialect::Postgres,
        }
    }

    pub async fn reader(&self) -> Result<Connection> {
        Ok(Connection(match &self.backend {
            Backend::Sqlite(file) => {
                file.check_unchanged()?;
                Held::Sqlite(Box::pin(file.readers.acquire()).await?)
            }
            Backend::Postgres { pool, .. } => Held::Postgres(Box::pin(pool.acquire()).await?),
        }))
    }

    pub(super) async fn fetch(&self, query: Sql) -> Result<Vec<Row>> {
        self.reader().await?.fetch(query).await
    }

    pub(super) async fn fetch_among(&self, select: &str, column: &str, values: &[String]) -> Result<Vec<Row>> {
        self.reader().await?.fetch_among(select, column, values).await
    }

    pub(super) async fn texts(&self, query: Sql) -> Result<Vec<String>> {
        self.reader().await?.texts(query).await
    }

    /// The first column of the only row.
    pub(super) async fn count(&self, query: Sql) -> Result<u64> {
        self.reader().await?.count(query).await
    }

    /// Runs `work`, which commits, in a transaction that excludes every other writer, on Postgres too. While another
    /// program holds a row that it needs, it is rolled back and run again.
    ///
    /// Transactions are short, so one at a time outruns any quota, and shards can neither deadlock nor
    /// record the same change twice.
    pub async fn transaction<T, F: Future<Output = Result<T>>>(&self, work: impl Fn(Connection) -> F) -> Result<T> {
        let outcome = retry_while_locked(|| async { work(self.write().await?).await }).await?;
        if let Backend::Sqlite(file) = &self.backend {
            // What went into a file that has lost its name must not be reported as stored.
            file.check_unchanged()?;
        }
        Ok(outcome)
    }

    /// Begins one try of a [`Self::transaction`].
    pub(super) async fn write(&self) -> Result<Connection> {
        match &self.backend {
            Backend::Sqlite(file) => {
                file.check_unchanged()?;
                let mut begin = Box::pin(async {
                    Ok(Connection(Held::SqliteWrite(file.writer.begin_with("BEGIN IMMEDIATE").await?)))
                });
                if let Ok(begun) = tokio::time::timeout(WARN_AFTER, &mut begin).await {
                    return begun;
                }
                tracing::warn!("{}", msg!("database-waiting", seconds = BUSY_WAIT.as_secs()));
                begin.await
            }
            Backend::Postgres { pool, .. } => {
                Ok(Connection(Held::PostgresWrite(sql::in_time(pool.begin_with(BEGIN_POSTGRES)).await?)))
            }
        }
    }

    /// Runs one statement as a transaction, and returns how many rows it changed.
    pub(super) async fn execute(&self, statement: Sql) -> Result<u64> {
        self.transaction(|mut connection| async {
            let changed = connection.execute(statement.clone()).await?;
            connection.commit().await?;
            Ok(changed)
        })
        .await
    }

    /// Lets go of a SQLite file until it is next needed, so that it can be replaced safely. Nothing may be using it.
    /// Says whether there is such a file.
    pub async fn disconnect(&self) -> bool {
        let Backend::Sqlite(file) = &self.backend else { return false };
        file.disconnect().await;
        true
    }

    /// Closes every connection.
    pub async fn close(&self) {
        match &self.backend {
            Backend::Sqlite(file) => file.close().await,
            Backend::Postgres { pool, .. } => pool.close().await,
        }
    }
}
