//! What `write-back` has put into the user's table.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;

/// A row of `written_cells`.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenCell {
    pub row_key: String,
    /// The row's cell in the id column, with any spaces around it.
    pub row_id: String,
    pub column: String,
    /// What it held just before, as the database gave it: null, text, or in SQLite also a number.
    pub before: Value,
    /// What the database holds since.
    pub written: String,
    /// What it held before any write-back.
    pub own: String,
    /// Where the value came from.
    pub place_id: Option<String>,
}

/// A database's value as a list's cell.
pub fn cell_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Number(whole) => whole.to_string(),
        _ => String::new(),
    }
}

/// Whether a cell holds `value`. A column may pad text, and round a number to four decimals, which is 5 m of a position.
pub fn holds(cell: &str, value: &Value) -> bool {
    match value.as_f64() {
        Some(number) => cell.trim().parse().is_ok_and(|kept: f64| (kept - number).abs() < 5.1e-5),
        None => cell.trim_end() == cell_of(value).trim_end(),
    }
}

/// Gives a record back what the user had in it, wherever it still holds what was written. A row's query is read from
/// that, so it stays the same query, and a match never becomes evidence for itself.
#[derive(Clone, Debug, Default)]
pub struct OwnCells {
    id_columns: BTreeSet<String>,
    /// By a hash of the row's id, the column and the written text, which keeps a large table's entries small.
    own: HashMap<u64, Box<str>>,
    hasher: RandomState,
}

impl OwnCells {
    /// Oldest first.
    pub fn add(&mut self, id_column: &str, cell: WrittenCell) {
        self.id_columns.insert(id_column.into());
        self.own.insert(self.key(&cell.row_id, &cell.column, &cell.written), cell.own.into());
    }

    fn key(&self, row_id: &str, column: &str, text: &str) -> u64 {
        self.hasher.hash_one((row_id.trim(), column, text))
    }

    /// `point` are the positions of the longitude and the latitude. Whoever edits one of them makes both their own.
    pub fn restore<'a>(&self, header: &[String], cells: &'a [String], point: [Option<usize>; 2]) -> Cow<'a, [String]> {
        let mut restored = Cow::Borrowed(cells);
        for (_, id) in header.iter().zip(cells).filter(|(column, _)| self.id_columns.contains(*column)) {
            let own = |at: usize| self.own.get(&self.key(id, header.get(at)?, cells.get(at)?));
            let is_point_written = point.into_iter().flatten().all(|at| own(at).is_some());
            for at in (0..cells.len()).filter(|at| is_point_written || !point.contains(&Some(*at))) {
                if let Some(own) = own(at) {
                    restored.to_mut()[at] = own.to_string();
                }
            }
        }
        restored
    }
}
