//! Named locks that end with their process: a file lock for SQLite, an advisory lock for Postgres.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};
use sqlx::{Connection, PgConnection};

use super::errors::needs_person;
use super::sql::in_time;
use super::{Backend, Result, Store};
use crate::domain::failure::{DatabaseError, DatabaseErrorKind};

const POLL_INTERVAL: Duration = Duration::from_millis(25);
const HEARTBEAT: Duration = Duration::from_secs(1);

/// Held until it is released or dropped.
pub enum Lock {
    File(File),
    Session { connection: Box<PgConnection>, name: String },
}

impl Store {
    /// `None` when another process holds it.
    pub(super) async fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        let mut lock = self.untaken_lock(name).await?;
        Ok(lock.try_take().await?.then_some(lock))
    }

    pub(super) async fn wait_for_lock(&self, name: &str) -> Result<Lock> {
        let mut lock = self.untaken_lock(name).await?;
        while !lock.try_take().await? {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Ok(lock)
    }

    async fn untaken_lock(&self, name: &str) -> Result<Lock> {
        match &self.backend {
            Backend::Sqlite(file) => {
                let folder = file.lock_folder();
                let refused = |error: std::io::Error| msg!("database-no-lock-file", folder, cause = error);
                lock_file(&folder, name)
                    .map(Lock::File)
                    .map_err(|error| DatabaseErrorKind::ReadOnly.error(refused(error)))
            }
            Backend::Postgres { server, .. } => {
                let connection = Box::new(server.clone().connect().await?);
                let name = format!("{} enrich {name}", server.schema.as_deref().unwrap_or_default());
                Ok(Lock::Session { connection, name })
            }
        }
    }
}

/// The files are never deleted: a process could then lock one that has lost its name.
fn lock_file(folder: &Path, name: &str) -> std::io::Result<File> {
    std::fs::create_dir_all(folder)?;
    let path = folder.join(hex::encode(&Sha256::digest(name)[..8]));
    File::options().write(true).create(true).truncate(false).open(path)
}

impl Lock {
    async fn try_take(&mut self) -> Result<bool> {
        match self {
            Self::File(file) => match file.try_lock() {
                Ok(()) => Ok(true),
                Err(TryLockError::WouldBlock) => Ok(false),
                Err(TryLockError::Error(error)) => Err(needs_person(msg!("database-cannot-lock", cause = error))),
            },
            Self::Session { connection, name } => {
                let take = "SELECT pg_try_advisory_lock(hashtextextended($1, 0))";
                in_time(sqlx::query_scalar(take).bind(name.as_str()).fetch_one(&mut **connection)).await
            }
        }
    }

    /// Unlike dropping, returns only when the next process can have the lock.
    pub async fn release(self) -> Result<()> {
        if let Self::Session { mut connection, .. } = self {
            in_time(sqlx::query("SELECT pg_advisory_unlock_all()").execute(&mut *connection)).await?;
            connection.close().await?;
        }
        Ok(())
    }

    /// Returns only if the lock is lost, as it is with its connection.
    pub async fn lost(&mut self) -> DatabaseError {
        let Self::Session { connection, .. } = self else { return std::future::pending().await };
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            if let Err(error) = in_time(connection.ping()).await {
                return error;
            }
        }
    }
}
