//! The lists that the database holds, and the statuses of their rows.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::sql::{Row, params, sql};
use super::{Result, Store};
use crate::domain::verdict::Status;

/// A loaded list.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub load_id: u64,
    /// The absolute path of its file. `None` for stdin or a database.
    pub path: Option<String>,
    /// A hash of the list's content and the reading options.
    pub fingerprint: String,
    /// The user's own columns, in the file's order.
    pub columns: Vec<String>,
    pub rows: u64,
    pub loaded_at: DateTime<Utc>,
}

impl Input {
    /// The column `cells` of one of its rows, in the file's order.
    pub(super) fn cells_of(&self, row: &Row) -> Result<Vec<(String, String)>> {
        let mut cells: HashMap<String, String> = row.json("cells")?;
        Ok(self.columns.iter().filter_map(|column| cells.remove_entry(column)).collect())
    }
}

/// Input rows by status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct StatusCounts {
    pub matched: u64,
    pub ambiguous: u64,
    pub not_found: u64,
    pub failed: u64,
    pub pending: u64,
}

/// How many of a list's matched rows have each fact.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Filled {
    pub rating: u64,
    pub price: u64,
    pub opening_hours: u64,
    pub phone: u64,
}

impl StatusCounts {
    pub fn add(&mut self, status: Status, rows: u64) {
        *match status {
            Status::Matched => &mut self.matched,
            Status::Ambiguous => &mut self.ambiguous,
            Status::NotFound => &mut self.not_found,
            Status::Failed => &mut self.failed,
            Status::Pending => &mut self.pending,
        } += rows;
    }

    pub fn total(&self) -> u64 {
        self.matched + self.ambiguous + self.not_found + self.failed + self.pending
    }
}

impl std::fmt::Display for StatusCounts {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { matched, ambiguous, not_found, failed, pending } = self;
        msg!("database-status-counts", matched, ambiguous, not_found, failed, pending).fmt(out)
    }
}

impl Store {
    pub async fn inputs(&self) -> Result<Vec<Input>> {
        let query = "SELECT name, load_id, path, fingerprint, CAST(columns AS TEXT) AS columns, row_count, loaded_at
                     FROM inputs ORDER BY name";
        let rows = self.fetch(sql(query, [])).await?;
        rows.iter()
            .map(|row| {
                Ok(Input {
                    name: row.get("name")?,
                    load_id: row.number("load_id")?,
                    path: row.get("path")?,
                    fingerprint: row.get("fingerprint")?,
                    columns: row.json("columns")?,
                    rows: row.number("row_count")?,
                    loaded_at: row.get("loaded_at")?,
                })
            })
            .collect()
    }

    pub async fn input(&self, name: &str) -> Result<Option<Input>> {
        Ok(self.inputs().await?.into_iter().find(|input| input.name == name))
    }

    /// In one pass over the input's rows: their statuses, their facts, and how many share their place with another.
    pub async fn totals(&self, input: &str) -> Result<(StatusCounts, Filled, u64)> {
        const FACTS: [&str; 4] = ["rating", "price", "opening_hours", "phone"];
        let has = FACTS.map(|fact| format!("{fact} IS NOT NULL AS {fact}")).join(", ");
        let facts = FACTS.join(", ");
        let query = format!(
            "SELECT status, {facts}, is_shared, CAST(SUM(n) AS BIGINT) AS n
             FROM (SELECT status, {has}, place_id IS NOT NULL AND COUNT(*) > 1 AS is_shared, COUNT(*) AS n
                   FROM results WHERE input = $1 GROUP BY place_id, 1, 2, 3, 4, 5) places
             GROUP BY status, {facts}, is_shared"
        );
        let (mut counts, mut filled, mut sharing) = (StatusCounts::default(), Filled::default(), 0);
        for row in self.fetch(sql(query, params![input])).await? {
            let rows = row.number("n")?;
            counts.add(row.word("status")?.unwrap_or(Status::Pending), rows);
            let Filled { rating, price, opening_hours, phone } = &mut filled;
            for (column, total) in FACTS.into_iter().zip([rating, price, opening_hours, phone]) {
                *total += if row.get(column)? { rows } else { 0 };
            }
            sharing += if row.get("is_shared")? { rows } else { 0 };
        }
        Ok((counts, filled, sharing))
    }

    pub async fn status_counts(&self, input: &str) -> Result<StatusCounts> {
        let query = "SELECT status, COUNT(*) AS n FROM results WHERE input = $1 GROUP BY status";
        let mut counts = StatusCounts::default();
        for row in self.fetch(sql(query, params![input])).await? {
            counts.add(row.word("status")?.unwrap_or(Status::Pending), row.number("n")?);
        }
        Ok(counts)
    }
}
