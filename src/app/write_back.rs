//! Writing results into the user's table, and reading that table afterwards.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;

use super::App;
use super::differences::read_marks;
use super::list::Source;
use super::storage::find_input;
use crate::domain::layout::ListLayout;
use crate::jobs::list::load::OpenList;
use crate::jobs::write_back::{Job, Request, own_cells};
pub use crate::jobs::write_back::{Outcome, Skipped};
use crate::store::{Input, Location, Store, WriteBack};

/// What to do besides filling blanks, or instead of it.
#[derive(Default)]
pub struct WriteBackOptions {
    /// A sheet of differences.
    pub accept: Option<PathBuf>,
    /// Each is a column and the fact that it is to hold.
    pub sets: Vec<(String, String)>,
    pub undo: bool,
    pub dry_run: bool,
}

impl App {
    /// For the list that the settings name, else the only one.
    pub(crate) async fn write_back(&self, options: WriteBackOptions) -> anyhow::Result<Outcome> {
        let WriteBackOptions { accept, sets, undo, dry_run } = options;
        let (settings, store) = (&self.settings, self.store().await?);
        ensure!(
            settings.input_query.is_none(),
            msg!("write-back-query", name = settings.name.as_deref().unwrap_or("--input-query"))
        );
        let list = find_input(&store, self.named_list().as_deref()).await?;
        if let Some((given, read)) = settings.input_table.as_ref().zip(list.layout.table.as_ref()) {
            ensure!(given == read, msg!("write-back-other-table", name = list.name, given, read));
        }
        let database = match &settings.input_db {
            Some(database) => Location::of_flag("--input-db", database)?,
            None => settings.db.parse()?,
        };
        let job = Job { store: &store, database: &database, name: &list.name, dry_run };
        if undo {
            return Box::pin(job.undo()).await;
        }
        let marks = accept.as_deref().map(read_marks).transpose()?.unwrap_or_default();
        Box::pin(job.write(&Request { marks, sets })).await
    }

    /// Opens the list that the settings name. Where a table holds what a write-back wrote, its rows ask what they asked before.
    pub(super) async fn open_list(&self) -> anyhow::Result<OpenList> {
        loop {
            let mut source = self.list_source()?;
            let (Source::Table(table), Some(store)) = (&mut source, self.store_if_table().await?) else {
                return source.open().await;
            };
            let (name, lists) = (self.named_list(), store.reader().await?.lists().await?);
            let list = Input {
                id: lists.iter().find(|list| Some(&list.name) == name.as_ref()).map_or(0, |list| list.id),
                origin: Some(table.database.origin()),
                layout: ListLayout { table: table.selection.table(), ..ListLayout::default() },
                ..Input::default()
            };
            let write_backs = write_backs_of(&store, &list).await?;
            table.options.own_cells = Arc::new(own_cells(&store, &write_backs).await?);
            let open = source.open().await?;
            // Otherwise one came between, and the table may hold cells that we would take for the user's.
            if write_backs_of(&store, &list).await? == write_backs {
                return Ok(open);
            }
        }
    }

    /// A file that is refused must not have upgraded the database first.
    async fn store_if_table(&self) -> anyhow::Result<Option<Store>> {
        if self.settings.input.is_some() { Ok(None) } else { self.store_if_any().await }
    }
}

async fn write_backs_of(store: &Store, list: &Input) -> anyhow::Result<Vec<WriteBack>> {
    Ok(store.reader().await?.write_backs().await?.into_iter().filter(|it| it.is_about(list)).collect())
}
