//! Removing a list or a census, and erasing what people typed or decided for it.

use anyhow::bail;
use serde::Serialize;

use super::App;
use super::storage::{find_among, find_exact_input};
use crate::decisions::settle;
use crate::domain::decision::Author;
use crate::engine::Overlap;
use crate::messages::Message;
use crate::store::{Admission, Erased, Store};

/// What `--erase` removed.
#[derive(Serialize)]
pub struct Erasure {
    name: String,
    #[serde(flatten)]
    erased: Erased,
    uploads: u64,
}

impl Erasure {
    pub fn message(&self) -> Message {
        let Self {
            name,
            erased: Erased { rows, decisions, history, lookups, traces, cached_replies, alerts },
            uploads,
        } = self;
        msg!("erase-done", name, rows, decisions, history, lookups, traces, cached_replies, uploads, alerts)
    }
}

fn admitted<T>(admission: Admission<T>) -> anyhow::Result<T> {
    match admission {
        Admission::Granted(outcome) => Ok(outcome),
        Admission::Overlaps(rival) => Err(Overlap(rival).into()),
    }
}

impl App {
    /// Restaurants, answers and decisions stay. Returns what was removed, in words.
    pub(crate) async fn forget(&self, name: &str) -> anyhow::Result<Message> {
        let store = self.store().await?;
        let (name, outcome) = if store.census(name).await?.is_some() {
            (name.to_owned(), msg!("forgot-census", name))
        } else {
            let input = find_exact_input(&store, name).await?;
            (input.name.clone(), msg!("forgot-list", rows = input.rows, name = input.name))
        };
        admitted(store.unless_running(&name, store.forget_input(&name)).await?)?;
        Ok(outcome)
    }

    /// Erases a list or a census, also one that was forgotten, or the row with this id.
    pub(crate) async fn erase(&self, name: &str, id: Option<&str>) -> anyhow::Result<Erasure> {
        let store = self.store().await?;
        let erasure = self.delete(&store, name, id.map(str::trim)).await;
        // Also when nothing was found, so that the same command finishes an erasure that was cut short.
        if !erasure.as_ref().is_err_and(anyhow::Error::is::<Overlap>) {
            store.wipe_free_space().await?;
        }
        erasure
    }

    async fn delete(&self, store: &Store, wanted: &str, id: Option<&str>) -> anyhow::Result<Erasure> {
        let lists = store.reader().await?.lists().await?;
        let name = match find_among(&lists, Some(wanted), false) {
            Ok(list) => list.name,
            Err(_) if id.is_none() && !store.run_starts(Some(wanted), 1).await?.is_empty() => wanted.to_owned(),
            Err(error) => return Err(error),
        };
        let id_column = lists.iter().find(|list| list.name == name).and_then(|list| list.layout.column("id"));
        let left_behind = match id_column.zip(id) {
            Some((column, id)) => store.reader().await?.decisions_left_behind(&name, column, id).await?,
            None => Vec::new(),
        };
        if let Some(id) = id
            && left_behind.is_empty()
            && store.reader().await?.rows_to_erase(&name, Some(id)).await?.is_empty()
        {
            bail!(msg!("erase-no-such-row", name, id));
        }
        let erasing = async {
            // Files go first: once the rows are gone, a second try could not tell whose they were.
            let uploads = self.erase_uploads(&name, &lists).await?;
            self.erase_spare_alerts(&name).await?;
            // A run that could not open its workbook did not know the sheet's name.
            if let Some((file, _)) =
                name.rsplit_once('#').filter(|(file, _)| lists.iter().all(|list| list.name != *file))
            {
                self.erase_spare_alerts(file).await?;
                store.put_alerts(file, &[], &[], &[]).await?;
            }
            if id.is_none() {
                store.forget_input(&name).await?;
            }
            let erased = store.transaction(|mut transaction| async {
                for decision in &left_behind {
                    transaction.delete_decision(decision).await?;
                }
                let (mut erased, decisions) = transaction.erase(&name, id).await?;
                erased.decisions += left_behind.len() as u64;
                let keys: Vec<_> = left_behind.iter().map(|decision| decision.row_key.clone()).collect();
                settle::rows(&mut transaction, &keys, &Author::RUN).await?;
                settle::borrowers(&mut transaction, &decisions, &Author::RUN).await?;
                transaction.commit().await.map(|()| erased)
            });
            anyhow::Ok(Erasure { name: name.clone(), erased: erased.await?, uploads })
        };
        admitted(store.unless_running(&name, erasing).await?)
    }
}
