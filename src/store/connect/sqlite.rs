//! Opening a SQLite file, also for someone who may only read it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqlitePool};

use crate::domain::failure::{DatabaseError, DatabaseErrorKind};
use crate::services::gateway::lock;
use crate::store::Result;
use crate::store::errors::temporary;

/// How long a statement waits for another program's transaction.
pub(in crate::store) const BUSY_WAIT: Duration = Duration::from_mins(1);

/// The connections to one file.
#[derive(Clone)]
pub(in crate::store) struct SqliteFile {
    pub readers: SqlitePool,
    /// One connection, which makes this process's writers queue in order rather than poll SQLite's lock.
    pub writer: SqlitePool,
    path: PathBuf,
    /// Set when the file is read without locks: when it was last written.
    unlocked_since: Option<SystemTime>,
    /// The [`identity`] of the file and of its log, since the connections were opened.
    opened: Arc<Mutex<[Option<u64>; 2]>>,
}

impl SqliteFile {
    pub async fn open(path: &Path, read_only: bool) -> Result<Self> {
        let options = SqliteConnectOptions::new().filename(path).read_only(read_only).busy_timeout(BUSY_WAIT);
        let options = options.synchronous(SqliteSynchronous::Normal).disable_statement_logging();
        let file = Self::lazy(path, options.clone());
        let probe = sqlx::raw_sql("SELECT COUNT(*) FROM sqlite_master").execute(&file.readers).await;
        let Err(error) = probe.map_err(DatabaseError::from) else { return Ok(file) };
        file.close().await;
        // SQLite must make two files beside a WAL database to read it with locks. With no log there, nobody is
        // writing and the file is whole, so it can be read without.
        let has_log =
            ["-wal", "-journal"].iter().any(|log| beside(path, log).metadata().is_ok_and(|log| log.len() > 0));
        if error.kind != DatabaseErrorKind::ReadOnly || has_log {
            return Err(error);
        }
        Ok(Self { unlocked_since: modified(path), ..Self::lazy(path, options.read_only(true).immutable(true)) })
    }

    fn lazy(path: &Path, options: SqliteConnectOptions) -> Self {
        let pool = |size| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .test_before_acquire(false)
                .idle_timeout(None)
                .max_lifetime(None)
                .acquire_timeout(BUSY_WAIT * 2)
        };
        // Index pages are touched at random, so a long log spares writing the same page again and again.
        let for_writing = options.clone().pragma("cache_size", "-6144").pragma("wal_autocheckpoint", "8192");
        Self {
            readers: pool(2).connect_lazy_with(options),
            writer: pool(1).connect_lazy_with(for_writing.pragma("journal_size_limit", "67108864")),
            path: path.into(),
            unlocked_since: None,
            opened: Arc::default(),
        }
    }

    pub fn lock_folder(&self) -> PathBuf {
        beside(&self.path, "-locks")
    }

    /// Fails if the file has been replaced, as by a restore, since the connections would go on with the old one. Also if
    /// it is read without locks and has been written since, as what was read may then be mixed.
    pub fn check_unchanged(&self) -> Result<()> {
        let now = [identity(&self.path), identity(&beside(&self.path, "-wal"))];
        let mut opened = lock(&self.opened);
        if opened.iter().zip(now).any(|(then, now)| then.is_some() && *then != now) {
            return Err(temporary(msg!("database-replaced")));
        }
        // A log that these connections do not hold open may be another program's, and go with it.
        *opened = [now[0], now[1].filter(|_| self.readers.size() + self.writer.size() > 0)];
        match self.unlocked_since {
            Some(since) if modified(&self.path) != Some(since) => Err(temporary(msg!("database-changed"))),
            _ => Ok(()),
        }
    }

    /// Closes the connections, which must be idle. They open again when they are needed, on whatever file is there then.
    pub async fn disconnect(&self) {
        for pool in [&self.readers, &self.writer] {
            while pool.size() > 0
                && let Ok(connection) = pool.acquire().await
            {
                let _ = connection.close().await;
            }
        }
        *lock(&self.opened) = [None; 2];
    }

    /// SQLite then folds its log into the file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

pub(in crate::store) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// What tells a file from another that later has its name. Windows lets nobody replace an open file.
fn identity(path: &Path) -> Option<u64> {
    #[cfg(unix)]
    return path.metadata().ok().map(|file| std::os::unix::fs::MetadataExt::ino(&file));
    #[cfg(not(unix))]
    return path.metadata().ok().map(|_| 0);
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
