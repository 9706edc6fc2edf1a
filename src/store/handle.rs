//! The handle to a database: its connections, and how a read or a write begins.

use std::path::PathBuf;

use sqlx::postgres::PgConnectOptions;
use sqlx::{PgPool, SqlitePool};

use super::Result;
use super::sql::{self, Dialect, Link, Row, Sql};

/// A database of either kind. Clones share their connections.
#[derive(Clone)]
pub struct Store {
    pub(super) backend: Backend,
}

#[derive(Clone)]
pub(super) enum Backend {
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
    pub(super) fn dialect(&self) -> Dialect {
        match self.backend {
            Backend::Sqlite { .. } => Dialect::Sqlite,
            Backend::Postgres { .. } => Dialect::Postgres,
        }
    }

    pub(super) async fn reader(&self) -> Result<Link> {
        Ok(match &self.backend {
            Backend::Sqlite { readers, .. } => Link::Sqlite(Box::pin(readers.acquire()).await?),
            Backend::Postgres { pool, .. } => Link::Postgres(Box::pin(pool.acquire()).await?),
        })
    }

    pub(super) async fn fetch(&self, query: Sql) -> Result<Vec<Row>> {
        self.reader().await?.fetch(query).await
    }

    /// The first column of the only row.
    pub(super) async fn count(&self, query: Sql) -> Result<u64> {
        self.reader().await?.count(query).await
    }

    /// Begins a transaction that excludes every other writer, on Postgres too.
    ///
    /// Transactions are short, so one at a time outruns any quota, and shards can neither deadlock nor
    /// record the same change twice.
    pub(super) async fn write(&self) -> Result<Link> {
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
    pub(super) async fn execute(&self, statement: Sql) -> Result<u64> {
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
