//! Opening the database that the settings name, and finding a list in it.

use std::path::Path;

use anyhow::{Context, bail};

use super::config::Config;
use super::logging::NOTICE;
use crate::pipeline::{Storage, default_name};
use crate::store::{Input, Location, Store};

pub fn location(config: &Config) -> anyhow::Result<Location> {
    Ok(config.settings.work.db.parse()?)
}

/// For a run or `lookup`. A new database is always announced, since a mistyped path would otherwise pay for everything again.
pub async fn open_or_create(config: &Config) -> anyhow::Result<Storage> {
    let location = location(config)?;
    let (store, created) = Store::open_or_create(&location).await?;
    if created {
        tracing::info!(target: NOTICE, "created a new database: {location}");
    }
    Ok(Storage::new(store, config.settings.work.cache_for))
}

pub async fn open_if_any(config: &Config) -> anyhow::Result<Option<Storage>> {
    let store = Store::open_existing(&location(config)?).await?;
    Ok(store.map(|store| Storage::new(store, config.settings.work.cache_for)))
}

/// Runs a command that never creates a database, and closes the database whatever comes of it.
pub async fn with_existing<T>(
    config: &Config,
    command: impl AsyncFnOnce(&Storage) -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    let location = location(config)?;
    let missing = || format!("there is no database at {location}. Check --db, or fill one with `enrich --input FILE`");
    let storage = open_if_any(config).await?.with_context(missing)?;
    let result = command(&storage).await;
    storage.store.close().await;
    result
}

/// The list that `--name` or `--input` points at, if either is set.
pub fn named_list(config: &Config) -> Option<String> {
    let list = &config.settings.list;
    list.name.clone().or_else(|| list.input.as_deref().map(|path| default_name(path, list.sheet.as_deref())))
}

/// The list called `wanted`, or loaded from that path, or whose file has that name. With `None`, the only list.
pub async fn find_input(store: &Store, wanted: Option<&str>) -> anyhow::Result<Input> {
    find(store, wanted, true).await
}

/// For removing a list, where a namesake in another folder must not be taken for it.
pub async fn find_exact_input(store: &Store, wanted: &str) -> anyhow::Result<Input> {
    find(store, Some(wanted), false).await
}

async fn find(store: &Store, wanted: Option<&str>, by_file_name: bool) -> anyhow::Result<Input> {
    let inputs = store.inputs().await?;
    let names = inputs.iter().map(|input| input.name.as_str()).collect::<Vec<_>>().join(", ");
    let Some(wanted) = wanted else {
        return match inputs.as_slice() {
            [only] => Ok(only.clone()),
            [] => bail!("the database holds no list yet. Load one with `enrich --input FILE`"),
            _ => bail!("the database holds several lists. Choose one with --name: {names}"),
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
            _ => bail!("{wanted} fits several lists. Give the whole name: {names}"),
        }
    }
    bail!(
        "the database holds no list called {wanted}. Its lists are: {}",
        if names.is_empty() { "none" } else { &names }
    )
}
