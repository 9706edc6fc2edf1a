//! The lists that the database holds, and the statuses of their rows.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::sql::{Row, params, sql};
use super::{Result, Store};
use crate::domain::run::{Filled, StatusCounts};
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
