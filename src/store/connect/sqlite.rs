//! Opening a SQLite file, also for someone who may only read it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rusqlite::{Connection, OpenFlags};
use tempfile::TempDir;
use url::Url;

use super::pool::{BUSY_WAIT, Pool};
use crate::store::Result;
use crate::store::errors::{is_read_only, needs_person, temporary};

const CACHED_STATEMENTS: usize = 64;
const SETTINGS: &str = "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL";
/// Index pages are touched at random, so a long log spares writing the same page again and again.
const WRITER_SETTINGS: &str =
    "PRAGMA cache_size = -6144; PRAGMA wal_autocheckpoint = 8192; PRAGMA journal_size_limit = 67108864";

/// The connections to one file.
#[derive(Clone)]
pub(in crate::store) struct SqliteFile {
    pub readers: Arc<Pool>,
    /// One connection, which makes this process's writers queue in order rather than poll SQLite's lock.
    pub writer: Arc<Pool>,
    path: PathBuf,
    /// Set when the file is read without locks: when it was last written.
    unlocked_since: Option<SystemTime>,
    /// The folder of a temporary copy, which is deleted with the last clone.
    copy: Option<Arc<TempDir>>,
}

impl SqliteFile {
    pub async fn open(path: &Path, read_only: bool) -> Result<Self> {
        let file = Self::lazy(path, path.into(), read_only);
        let probe = file.readers.lease().await?.run_script("SELECT COUNT(*) FROM sqlite_master").await;
        let Err(error) = probe else { return Ok(file) };
        file.close().await;
        // SQLite must make two files beside a WAL database to read it with locks. With no log there, nobody is
        // writing and the file is whole, so it can be read without.
        let has_log =
            ["-wal", "-journal"].iter().any(|log| beside(path, log).metadata().is_ok_and(|log| log.len() > 0));
        let url = std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
        let Some(url) = url.filter(|_| is_read_only(&error) && !has_log) else { return Err(error) };
        Ok(Self { unlocked_since: modified(path), ..Self::lazy(path, format!("{url}?immutable=1").into(), true) })
    }

    /// SQLite is given `name`, which is the path or a URL of it.
    fn lazy(path: &Path, name: PathBuf, read_only: bool) -> Self {
        let access = if read_only { OpenFlags::SQLITE_OPEN_READ_ONLY } else { OpenFlags::SQLITE_OPEN_READ_WRITE };
        let flags = access | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
        let open = move |more_settings| {
            let connection = Connection::open_with_flags(&name, flags)?;
            connection.busy_timeout(BUSY_WAIT)?;
            connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
            connection.execute_batch(SETTINGS)?;
            connection.execute_batch(more_settings)?;
            Ok(connection)
        };
        let open_writer = open.clone();
        Self {
            readers: Pool::new(2, move || open("")),
            writer: Pool::new(1, move || open_writer(WRITER_SETTINGS)),
            path: path.into(),
            unlocked_since: None,
            copy: None,
        }
    }

    pub fn lock_folder(&self) -> PathBuf {
        beside(&self.path, "-locks")
    }

    /// Fails if the file is read without locks and has been written since, as what was read may then be mixed.
    pub fn check_unchanged(&self) -> Result<()> {
        match self.unlocked_since {
            Some(since) if modified(&self.path) != Some(since) => Err(temporary(msg!("database-changed"))),
            _ => Ok(()),
        }
    }

    /// A writable copy in a temporary folder.
    pub(super) async fn temporary_copy(&self) -> Result<Self> {
        let folder = TempDir::new().map_err(|error| needs_person(msg!("database-no-copy", cause = error)))?;
        let path = folder.path().join("copy.db");
        let name = path.to_string_lossy().into_owned();
        self.readers.lease().await?.run(|connection| Ok(connection.execute("VACUUM INTO ?", [name])?)).await?;
        self.check_unchanged()?;
        Ok(Self { copy: Some(Arc::new(folder)), ..Self::lazy(&path, path.clone(), false) })
    }

    /// Refuses writes from now on, so that none is lost with a temporary copy.
    pub(super) async fn into_read_only(self) -> Self {
        self.close().await;
        Self { copy: self.copy, ..Self::lazy(&self.path, self.path.clone(), true) }
    }

    /// SQLite then folds its log into the file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
