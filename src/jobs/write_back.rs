//! Writing results into the user's own table, and taking them out again.
//!
//! That table and ours cannot share a transaction. So the journal first says what is about to be committed, and is marked
//! afterwards. If the process dies in between, the next write-back or undo sees from the table which it was.

mod apply;
mod journal;
mod plan;

use std::collections::HashSet;

use anyhow::{Context, ensure};
use chrono::{SubsecRound, Utc};
use serde::Serialize;

use self::apply::{Applied, Edit, Target};
pub use self::journal::own_cells;
pub use self::plan::{Mark, Request};
use crate::domain::written::cell_of;
use crate::messages::Message;
use crate::store::{Input, Location, Store, WriteBack, WriteBackState};

/// What a write-back or an undo did, or in a dry run would do.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub input: String,
    pub table: String,
    pub dry_run: bool,
    pub undo: bool,
    pub rows: usize,
    pub cells: usize,
    pub changes: Vec<Change>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<Message>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub row_id: String,
    pub column: String,
    /// `None` is NULL.
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    pub row_id: String,
    /// `None` for the whole row.
    pub column: Option<String>,
    pub reason: Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Skip {
    Edited,
    Deleted,
    Guess,
    NotTrading,
    /// The sheet accepted a difference that the row no longer has in that form.
    Outdated,
    /// A column that no run has read holds a value which we did not write.
    Unread,
}

impl Outcome {
    fn add(&mut self, applied: Applied) {
        self.rows = applied.rows.len();
        self.skipped.extend(applied.skipped);
        for (cell, is_null) in applied.cells.into_iter().zip(applied.nulls) {
            let old = (!cell.before.is_null()).then(|| cell_of(&cell.before));
            let new = (!is_null).then_some(cell.written);
            if old != new {
                self.changes.push(Change { row_id: cell.row_id, column: cell.column, old, new });
            }
        }
        self.cells = self.changes.len();
    }
}

/// The list `name`, which was read from a table of `database`.
pub struct Job<'a> {
    pub store: &'a Store,
    pub database: &'a Location,
    pub name: &'a str,
    pub dry_run: bool,
}

impl Job<'_> {
    pub async fn write(&self, request: &Request) -> anyhow::Result<Outcome> {
        let lock = self.store.lock_for_loading(self.name).await?;
        let list = self.list().await?;
        let (table, id_column) = self.table_of(&list)?;
        let mut outcome = self.outcome(table);
        if let Some(last) = self.last(&list).await?.filter(|last| last.state != WriteBackState::Done) {
            journal::recover(self.store, &self.target_of(&list, &last)?, &last).await?;
        }
        let edits = plan::edits(self.store, &list, request, &mut outcome).await?;
        if !self.dry_run {
            self.remember(&request.marks).await?;
        }
        let write_back = WriteBack {
            id: 0,
            list_id: list.id,
            origin: self.database.origin(),
            table: table.into(),
            id_column: id_column.into(),
            written_at: Utc::now().trunc_subsecs(3),
            state: WriteBackState::Writing,
        };
        self.carry_out(&Target { database: self.database, table, id_column }, write_back, edits, &mut outcome).await?;
        lock.release().await?;
        Ok(outcome)
    }

    /// Takes back the list's last write-back that still stands.
    pub async fn undo(&self) -> anyhow::Result<Outcome> {
        let lock = self.store.lock_for_loading(self.name).await?;
        let list = self.list().await?;
        let mut outcome = Outcome { undo: true, ..self.outcome(list.layout.table.as_deref().unwrap_or_default()) };
        let Some(last) = self.last(&list).await? else {
            outcome.warnings.push(msg!("write-back-nothing-to-undo"));
            return Ok(outcome);
        };
        let target = self.target_of(&list, &last)?;
        // Going on to the write-back before it would undo more than was meant.
        if last.state != WriteBackState::Done && !journal::recover(self.store, &target, &last).await? {
            outcome.warnings.push(msg!("write-back-left-nothing"));
            return Ok(outcome);
        }
        outcome.table.clone_from(&last.table);
        let edits = plan::undoing(journal::cells(self.store, last.id).await?, &list.layout);
        self.carry_out(&target, WriteBack { state: WriteBackState::Undoing, ..last.clone() }, edits, &mut outcome)
            .await?;
        lock.release().await?;
        Ok(outcome)
    }

    async fn carry_out(
        &self,
        target: &Target<'_>,
        mut write_back: WriteBack,
        mut edits: Vec<Edit>,
        outcome: &mut Outcome,
    ) -> anyhow::Result<()> {
        let is_undo = write_back.state == WriteBackState::Undoing;
        let (mut transaction, mut applied) = target.apply(&edits).await?;
        if self.dry_run || applied.cells.is_empty() && !is_undo {
            transaction.roll_back().await?;
            outcome.add(applied);
            return Ok(());
        }
        if transaction.locks_file() {
            // The journal may be in the same file, so that was a rehearsal, which showed what the table makes of each value.
            transaction.roll_back().await?;
            write_back.id = journal::announce(self.store, &write_back, &applied).await?;
            edits.retain(|edit| applied.rows.contains_key(&edit.key));
            let mut skipped = applied.skipped;
            // Cells of the rows that are tried again will be reported again.
            let again: HashSet<_> = edits.iter().map(|edit| &edit.id).collect();
            skipped.retain(|it| !again.contains(&it.row_id));
            (transaction, applied) = target.apply(&edits).await?;
            applied.skipped.extend(skipped);
        } else {
            write_back.id = journal::announce(self.store, &write_back, &applied).await?;
        }
        transaction.commit().await?;
        let standing = if is_undo { &[][..] } else { &applied.cells };
        let finishing = journal::finish(self.store, &write_back, standing, &applied.rows);
        finishing.await.with_context(|| msg!("write-back-not-recorded"))?;
        outcome.add(applied);
        Ok(())
    }

    /// A no to filling a blank holds for later write-backs, until a sheet says yes.
    async fn remember(&self, marks: &[Mark]) -> anyhow::Result<()> {
        let remember = self.store.transaction(|mut transaction| async move {
            for mark in marks.iter().filter(|mark| mark.yours.trim().is_empty()) {
                transaction.set_kept_blank(&mark.row_key, mark.field.into(), !mark.is_accepted).await?;
            }
            transaction.commit().await
        });
        Ok(remember.await?)
    }

    /// Read under the lock, so that no load comes between.
    async fn list(&self) -> anyhow::Result<Input> {
        self.store.input(self.name).await?.with_context(|| msg!("results-replaced", name = self.name))
    }

    async fn last(&self, list: &Input) -> anyhow::Result<Option<WriteBack>> {
        Ok(self.store.reader().await?.write_backs().await?.into_iter().rfind(|it| it.list_id == list.id))
    }

    fn outcome(&self, table: &str) -> Outcome {
        Outcome { input: self.name.into(), table: table.into(), dry_run: self.dry_run, ..Outcome::default() }
    }

    /// The table that the list was read from, and its id column.
    fn table_of<'a>(&self, list: &'a Input) -> anyhow::Result<(&'a str, &'a str)> {
        let name = &list.name;
        ensure!(!list.layout.roles.is_empty(), msg!("differences-run-first", name));
        let origin = list.origin.as_ref().with_context(|| msg!("write-back-file", name))?;
        let table = list.layout.table.as_deref().with_context(|| msg!("write-back-query", name))?;
        let id_column = list.layout.column("id").with_context(|| msg!("write-back-needs-id", name))?;
        let given = self.database.origin();
        ensure!(*origin == given, msg!("write-back-other-database", name, origin, given));
        Ok((table, id_column))
    }

    /// Where an earlier write-back went. Its table may have moved to another server since, with its list.
    fn target_of<'a>(&'a self, list: &Input, earlier: &'a WriteBack) -> anyhow::Result<Target<'a>> {
        let WriteBack { origin, table, id_column, .. } = earlier;
        let given = self.database.origin();
        let has_moved = list.origin.as_ref() == Some(&given) && list.layout.table.as_ref() == Some(table);
        ensure!(*origin == given || has_moved, msg!("write-back-other-database", name = list.name, origin, given));
        Ok(Target { database: self.database, table, id_column })
    }
}
