//! The lists that the database holds, and the statuses of their rows.

use chrono::{DateTime, Utc};

use super::sql::{Connection, Dialect, Param, Row, or_update, params, sql};
use super::{Lock, Result, Store};
use crate::domain::answer::ListSettings;
use crate::domain::layout::ListLayout;
use crate::domain::run::{Filled, StatusCounts};
use crate::domain::verdict::Status;

const COLUMNS: &str = "load_id, path, origin, source, fingerprint, columns, row_count, loaded_at, min_confidence, guessing, is_forgotten, layout";

/// A row of `lists`.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub id: u64,
    pub name: String,
    /// Rises with each load, and is never used again.
    pub load_id: u64,
    /// The absolute path of its file. `None` for stdin or a database.
    pub path: Option<String>,
    /// The database that its table or query was read from.
    pub origin: Option<String>,
    /// The place source that its rows are looked up in.
    pub source: String,
    /// A hash of the list's content and the reading options.
    pub fingerprint: String,
    /// The user's own columns, in the file's order.
    pub columns: Vec<String>,
    pub rows: u64,
    pub loaded_at: DateTime<Utc>,
    pub settings: ListSettings,
    /// Its rows have all left it, and resume if it is loaded again.
    pub is_forgotten: bool,
    pub layout: ListLayout,
}

fn read(row: &Row) -> Result<Input> {
    Ok(Input {
        id: row.number("id")?,
        name: row.get("name")?,
        load_id: row.number("load_id")?,
        path: row.get("path")?,
        origin: row.get("origin")?,
        source: row.get::<Option<String>>("source")?.unwrap_or_default(),
        fingerprint: row.get("fingerprint")?,
        columns: row.json("columns_text")?,
        rows: row.number("row_count")?,
        loaded_at: row.get("loaded_at")?,
        settings: ListSettings { min_confidence: row.get("min_confidence")?, guessing: row.get("guessing")? },
        is_forgotten: row.get("is_forgotten")?,
        layout: row.json("layout_text")?,
    })
}

impl Connection {
    /// By name, including the forgotten ones.
    pub async fn lists(&mut self) -> Result<Vec<Input>> {
        let query = "SELECT *, CAST(columns AS TEXT) AS columns_text, CAST(layout AS TEXT) AS layout_text FROM lists ORDER BY name";
        self.fetch(sql(query, [])).await?.iter().map(read).collect()
    }

    /// A number that no list has had as its id or its load's.
    pub async fn next_load_id(&mut self) -> Result<u64> {
        Ok(self.count(sql("SELECT MAX(load_id) AS n FROM lists", [])).await? + 1)
    }

    pub async fn put_list(&mut self, list: &Input) -> Result<()> {
        let Input { name, path, origin, source, fingerprint, columns, settings, .. } = list;
        let identity = params![list.id, name, list.load_id, path, origin, source, fingerprint, Param::json(columns)];
        let rest = params![list.rows, list.loaded_at, settings.min_confidence, settings.guessing, list.is_forgotten];
        let row = identity.into_iter().chain(rest).chain([Param::json(&list.layout)]);
        self.insert(&format!("lists (id, name, {COLUMNS})"), vec![row], &or_update("(id)", COLUMNS)).await
    }

    /// Without statistics, Postgres's planner takes a new list for a handful of rows.
    pub async fn analyse_lists(&mut self) -> Result<()> {
        if self.dialect() == Dialect::Postgres {
            let analyse = "ANALYZE lists, list_rows (row_key, list_id, line, lookup_id, followed_lookup_id, cells_key, removed_at)";
            self.execute(sql(analyse, [])).await?;
        }
        Ok(())
    }
}

impl Store {
    /// Waits until no other process is loading this list.
    pub async fn lock_for_loading(&self, name: &str) -> Result<Lock> {
        self.wait_for_lock(&format!("load {name}")).await
    }

    /// Takes a list's rows out of `results`. They keep their keys, decisions and history.
    pub(super) async fn forget_list(&self, name: &str) -> Result<()> {
        self.transaction(|mut connection| async move {
            let leave = "UPDATE list_rows SET removed_at = $2
                         WHERE removed_at IS NULL AND list_id = (SELECT id FROM lists WHERE name = $1)";
            connection.execute(sql(leave, params![name, Utc::now()])).await?;
            connection.execute(sql("UPDATE lists SET is_forgotten = TRUE WHERE name = $1", params![name])).await?;
            connection.close_failures_of_removed_rows().await?;
            connection.commit().await
        })
        .await
    }

    /// The other list with the most decisions on what undecided rows of this one ask, and how many they are.
    pub async fn unused_decisions(&self, list_id: u64) -> Result<Option<(String, u64)>> {
        let query = "SELECT l.name, COUNT(*) AS n
                     FROM row_decisions d JOIN list_rows o ON o.row_key = d.row_key JOIN lists l ON l.id = o.list_id
                     WHERE l.id <> $1 AND EXISTS (
                         SELECT 1 FROM list_rows w LEFT JOIN row_answers a ON a.row_key = w.row_key
                         WHERE w.lookup_id = o.lookup_id AND +w.list_id = $1 AND COALESCE(a.needs_verdict, TRUE))
                     GROUP BY l.name ORDER BY n DESC, l.name LIMIT 1";
        let rows = self.fetch(sql(query, params![list_id])).await?;
        rows.first().map(|row| Ok((row.get("name")?, row.number("n")?))).transpose()
    }

    /// By name.
    pub async fn inputs(&self) -> Result<Vec<Input>> {
        Ok(self.reader().await?.lists().await?.into_iter().filter(|list| !list.is_forgotten).collect())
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

    /// How many of a list's shops are closed, suspended or missing.
    pub async fn not_trading(&self, input: &str) -> Result<u64> {
        let query = "SELECT COUNT(DISTINCT COALESCE(place_id, former_place_id)) AS n FROM results
                     WHERE input = $1 AND (business_status <> 'open' OR place_id IS NULL AND former_place_id IS NOT NULL)";
        self.count(sql(query, params![input])).await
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
