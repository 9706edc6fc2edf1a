//! Making edits in the user's table: each only if its row is as expected, and each read back to see that it fits.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, ensure};
use serde_json::Value;

use super::{Skip, Skipped};
use crate::domain::row::Cells;
use crate::domain::written::{WrittenCell, cell_of, holds};
use crate::messages::Message;
use crate::reader::{cell_text, quoted};
use crate::store::{LiveRow, Location, RowUpdate, TableTransaction};

const ROWS_PER_STATEMENT: usize = 200;

pub struct Target<'a> {
    pub database: &'a Location,
    pub table: &'a str,
    pub id_column: &'a str,
}

/// What is to go into one row.
pub struct Edit {
    pub key: String,
    pub id: String,
    /// The row is left alone unless it holds all of these.
    pub row: Cells,
    pub cells: Vec<CellEdit>,
}

pub struct CellEdit {
    pub column: String,
    pub value: Value,
    /// The cell is left alone, for this reason, unless it holds one of these.
    pub expected: (Vec<String>, Skip),
    /// A longitude and a latitude are written both or neither.
    pub is_half: bool,
    pub own: String,
    pub place_id: Option<String>,
}

/// Each column that changed, with its text before and after. A trigger may have changed more than we wrote.
pub type RowChange = Vec<(String, String, String)>;

#[derive(Default)]
pub struct Applied {
    pub cells: Vec<WrittenCell>,
    /// Whether each of `cells` is now NULL.
    pub nulls: Vec<bool>,
    /// By row key.
    pub rows: BTreeMap<String, RowChange>,
    pub skipped: Vec<Skipped>,
}

/// An open transaction, with its columns under the names that a list gives them.
pub struct Opened {
    pub transaction: TableTransaction,
    names: Vec<String>,
    id_column: usize,
}

impl Target<'_> {
    pub async fn open(&self) -> anyhow::Result<Opened> {
        let transaction = self.database.begin_on_table(self.table).await?;
        let names = transaction.columns().map(cell_text).collect();
        let mut opened = Opened { transaction, names, id_column: 0 };
        opened.id_column = opened.position(self.id_column)?;
        Ok(opened)
    }

    /// Leaves the transaction open. After an error nothing of it remains.
    pub async fn apply(&self, edits: &[Edit]) -> anyhow::Result<(TableTransaction, Applied)> {
        let (mut opened, mut applied) = (self.open().await?, Applied::default());
        for edits in edits.chunks(ROWS_PER_STATEMENT) {
            if let Err(error) = opened.apply(edits, &mut applied).await {
                let _ = opened.transaction.roll_back().await;
                return Err(error);
            }
        }
        Ok((opened.transaction, applied))
    }
}

impl Opened {
    pub fn position(&self, column: &str) -> anyhow::Result<usize> {
        let exact = self.names.iter().position(|name| name == column);
        let found = exact.or_else(|| self.names.iter().position(|name| name.eq_ignore_ascii_case(column)));
        found.with_context(|| msg!("write-back-no-column", column, columns = Message::list(&self.names)))
    }

    /// Locks these rows, and gives those that are there by their ids.
    pub async fn lock(&mut self, ids: &[&str]) -> anyhow::Result<HashMap<String, LiveRow>> {
        let mut rows = HashMap::new();
        for row in self.transaction.lock(self.id_column, ids).await? {
            let id = cell_of(&row[self.id_column]);
            ensure!(rows.insert(id.clone(), row).is_none(), msg!("write-back-id-not-unique", id));
        }
        Ok(rows)
    }

    async fn apply(&mut self, edits: &[Edit], applied: &mut Applied) -> anyhow::Result<()> {
        let live = self.lock(&edits.iter().map(|edit| edit.id.as_str()).collect::<Vec<_>>()).await?;
        // Rows that change in the same columns share a statement.
        let mut groups: BTreeMap<Vec<usize>, Vec<(&Edit, Vec<&CellEdit>)>> = BTreeMap::new();
        for edit in edits {
            let cells = self.cells_to_write(edit, live.get(&edit.id), &mut applied.skipped)?;
            let columns = cells.iter().map(|cell| self.position(&cell.column)).collect::<anyhow::Result<Vec<_>>>()?;
            if !cells.is_empty() {
                groups.entry(columns).or_default().push((edit, cells));
            }
        }
        for (columns, rows) in groups {
            let values = |cells: &[&CellEdit]| cells.iter().map(|cell| cell.value.clone()).collect();
            let updates: Vec<RowUpdate> = rows.iter().map(|(edit, cells)| (edit.id.clone(), values(cells))).collect();
            self.transaction.update(self.id_column, &columns, &updates).await?;
            let ids: Vec<_> = updates.iter().map(|(id, _)| id.as_str()).collect();
            let after = self.lock(&ids).await?;
            // The database may take `a1` and `A1` for one id, and has then written to a row that was not meant.
            if let Some(id) = after.keys().find(|id| !ids.contains(&id.as_str())) {
                anyhow::bail!(msg!("write-back-id-not-unique", id));
            }
            for (edit, cells) in rows {
                let after = after.get(&edit.id).with_context(|| msg!("write-back-id-not-unique", id = edit.id))?;
                self.record(edit, columns.iter().copied().zip(cells), &live[&edit.id], after, applied)?;
            }
        }
        Ok(())
    }

    fn cells_to_write<'a>(
        &self,
        edit: &'a Edit,
        live: Option<&LiveRow>,
        skipped: &mut Vec<Skipped>,
    ) -> anyhow::Result<Vec<&'a CellEdit>> {
        let mut skip = |column, reason| skipped.push(Skipped { row_id: edit.id.clone(), column, reason });
        let Some(live) = live else {
            skip(None, Skip::Deleted);
            return Ok(Vec::new());
        };
        let is_edited = |(name, now): (&String, &Value)| edit.row.get(name).is_some_and(|then| then != cell_of(now));
        if self.names.iter().zip(live).any(is_edited) {
            skip(None, Skip::Edited);
            return Ok(Vec::new());
        }
        let now = edit.cells.iter().map(|cell| Ok((cell, cell_of(&live[self.position(&cell.column)?]))));
        let now = now.collect::<anyhow::Result<Vec<_>>>()?;
        let mut cells = Vec::new();
        for own @ (cell, _) in &now {
            let together = || now.iter().filter(|other| std::ptr::eq(*other, own) || cell.is_half && other.0.is_half);
            if together().all(|(cell, now)| holds(now, &cell.value)) {
                continue;
            }
            if together().all(|(cell, now)| cell.expected.0.contains(now)) {
                cells.push(*cell);
            } else {
                skip(Some(cell.column.clone()), cell.expected.1);
            }
        }
        Ok(cells)
    }

    /// A database may round a value, cut it short or drop a leading zero without any error.
    fn record<'a>(
        &self,
        edit: &Edit,
        cells: impl Iterator<Item = (usize, &'a CellEdit)>,
        before: &LiveRow,
        after: &LiveRow,
        applied: &mut Applied,
    ) -> anyhow::Result<()> {
        for (at, CellEdit { value, own, place_id, .. }) in cells {
            let (column, written) = (self.names[at].clone(), cell_of(&after[at]));
            ensure!(
                holds(&written, value),
                msg!(
                    "write-back-misfit",
                    id = edit.id,
                    column,
                    value = quoted(&cell_of(value)),
                    kept = quoted(&written)
                )
            );
            applied.nulls.push(after[at].is_null());
            applied.cells.push(WrittenCell {
                row_key: edit.key.clone(),
                row_id: edit.id.clone(),
                column,
                before: before[at].clone(),
                written,
                own: own.clone(),
                place_id: place_id.clone(),
            });
        }
        let changed = self.names.iter().zip(before.iter().zip(after)).filter(|(_, (old, new))| old != new);
        let changed = changed.map(|(name, (old, new))| (name.clone(), cell_of(old), cell_of(new)));
        applied.rows.insert(edit.key.clone(), changed.collect());
        Ok(())
    }
}
