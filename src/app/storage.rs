//! Opening the database once, and finding a list in it.

mod copy;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail};
use sha2::{Digest, Sha256};
use tokio::sync::{Mutex, RwLock};

use super::App;
use crate::jobs::Storage;
use crate::jobs::list::load::default_name;
use crate::messages::{Message, NOTICE};
use crate::store::{Input, Location, Store};

/// The database, once it has been opened.
#[derive(Default)]
pub(super) struct Connection {
    open: Mutex<Option<Storage>>,
    /// Read by each request of a server.
    in_use: RwLock<()>,
    /// The SQLite file was let go of, and may have been replaced by a backup of an older schema.
    was_released: AtomicBool,
}

impl App {
    /// A new database is always announced, since a mistyped path would otherwise pay for everything again.
    pub(super) async fn storage_or_create(&self) -> anyhow::Result<Storage> {
        let mut open = self.storage.open.lock().await;
        if let Some(storage) = &*open {
            self.check_again(storage).await?;
            return Ok(storage.clone());
        }
        let location = self.location()?;
        let (store, created) = Store::open_or_create(&location).await?;
        if created {
            tracing::info!(target: NOTICE, "{}", msg!("database-was-created", location = location.to_string()));
        }
        Ok(open.insert(Storage::new(store, self.settings.cache_for)).clone())
    }

    pub(super) async fn storage_if_any(&self) -> anyhow::Result<Option<Storage>> {
        let mut open = self.storage.open.lock().await;
        if let Some(storage) = &*open {
            self.check_again(storage).await?;
        } else {
            let store = Store::open_existing(&self.location()?).await?;
            *open = store.map(|store| Storage::new(store, self.settings.cache_for));
        }
        Ok(open.clone())
    }

    async fn check_again(&self, storage: &Storage) -> anyhow::Result<()> {
        if self.storage.was_released.load(Ordering::Relaxed) {
            storage.store.migrate().await?;
            self.storage.was_released.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Does one request of a long-lived server. Between requests it holds no SQLite file open, so each works on the file
    /// that is there now, even after a restore.
    pub(crate) async fn request<T>(&self, work: impl Future<Output = T>) -> T {
        let outcome = {
            let _in_use = self.storage.in_use.read().await;
            work.await
        };
        if let Ok(_idle) = self.storage.in_use.try_write()
            && let Some(storage) = &*self.storage.open.lock().await
        {
            self.storage.was_released.store(storage.store.disconnect().await, Ordering::Relaxed);
        }
        outcome
    }

    pub(super) async fn store_if_any(&self) -> anyhow::Result<Option<Store>> {
        Ok(self.storage_if_any().await?.map(|storage| storage.store))
    }

    /// For the uses that never create a database.
    pub(super) async fn storage(&self) -> anyhow::Result<Storage> {
        let location = self.location()?.to_string();
        self.storage_if_any().await?.with_context(|| msg!("database-is-absent", location))
    }

    pub(super) async fn store(&self) -> anyhow::Result<Store> {
        Ok(self.storage().await?.store)
    }

    pub(crate) async fn holds_amaps_places(&self) -> bool {
        let holds = async { anyhow::Ok(self.store().await?.reader().await?.has_amaps_places().await?) };
        holds.await.unwrap_or(false)
    }

    /// Closes the database, for every clone of this app. SQLite then folds its log into its file.
    pub async fn close(&self) {
        if let Some(storage) = &*self.storage.open.lock().await {
            storage.store.close().await;
        }
    }

    /// The folder of the files that were dropped into the page.
    pub(super) fn uploads_path(&self) -> anyhow::Result<PathBuf> {
        let location = self.location()?;
        let database = match &location {
            Location::Sqlite(path) => path.clone(),
            Location::Postgres(_) | Location::Mysql(_) => {
                let digest =
                    Sha256::digest(format!("{location} {}", self.settings.schema.as_deref().unwrap_or_default()));
                format!("enrich.db-{}", hex::encode(&digest[..4])).into()
            }
        };
        Ok(std::path::absolute(database.with_added_extension("uploads"))?)
    }

    /// The list that the settings name, else every list.
    pub(super) async fn chosen_lists(&self, store: &Store) -> anyhow::Result<Vec<Input>> {
        Ok(match self.named_list() {
            Some(name) => vec![find_input(store, Some(&name)).await?],
            None => store.inputs().await?,
        })
    }
}

/// The list called `wanted`, or loaded from that path, or whose file has that name. With `None`, the only list.
pub(super) async fn find_input(store: &Store, wanted: Option<&str>) -> anyhow::Result<Input> {
    find_among(&store.inputs().await?, wanted, true)
}

/// For removing a list, where a namesake in another folder must not be taken for it.
pub(super) async fn find_exact_input(store: &Store, wanted: &str) -> anyhow::Result<Input> {
    find_among(&store.inputs().await?, Some(wanted), false)
}

pub(super) fn find_among(inputs: &[Input], wanted: Option<&str>, by_file_name: bool) -> anyhow::Result<Input> {
    let names = Message::list(inputs.iter().map(|input| &input.name));
    let Some(wanted) = wanted else {
        return match inputs {
            [only] => Ok(only.clone()),
            [] => bail!(msg!("lists-none-yet")),
            _ => bail!(msg!("lists-several", names)),
        };
    };
    let as_path = default_name(Path::new(wanted), None);
    let without_sheet = |name: &str| name.rsplit_once('#').map_or(name, |(file, _)| file).to_owned();
    let ways: [&dyn Fn(&str) -> bool; 4] =
        [&|name| name == wanted, &|name| name == as_path, &|name| without_sheet(name) == as_path, &|name| {
            by_file_name && [name, &without_sheet(name)].iter().any(|name| Path::new(name).ends_with(wanted))
        }];
    for fits in ways {
        match inputs.iter().filter(|input| fits(&input.name)).collect::<Vec<_>>().as_slice() {
            [] => {}
            [only] => return Ok((*only).clone()),
            _ => bail!(msg!("lists-several-fit", wanted, names)),
        }
    }
    bail!(msg!("lists-no-such", wanted, names = if inputs.is_empty() { msg!("nothing") } else { names }))
}
