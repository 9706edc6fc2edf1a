//! A small JSON file that all of one system user's databases share.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::messages::to_stored_json;

/// The right to change the file, which ends when this is dropped or its process dies.
pub struct UserFile {
    path: PathBuf,
    _lock: File,
}

impl UserFile {
    /// Waits for other processes. Fails where the folder cannot be written.
    pub async fn lock(path: &Path) -> io::Result<Self> {
        let path = path.to_owned();
        let locking = tokio::task::spawn_blocking(move || {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            let lock = File::options().write(true).create(true).truncate(false).open(path.with_extension("lock"))?;
            lock.lock()?;
            Ok(Self { path, _lock: lock })
        });
        locking.await?
    }

    /// The default if it is missing or damaged. It needs no lock, since the file is replaced whole.
    pub fn read<T: Default + DeserializeOwned>(path: &Path) -> T {
        fs::read(path).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    pub fn write(&self, value: &impl Serialize) -> io::Result<()> {
        let partial = self.path.with_extension("part");
        fs::write(&partial, to_stored_json(value))?;
        fs::rename(partial, &self.path)
    }
}
