//! Replacing an input's rows: a new load is written in short transactions, and switched to in one.

use serde::{Serialize, Serializer};

use super::sql::{Dialect, Param, or_update, params, sql};
use super::{Input, Lock, Result, Store, failures};
use crate::domain::query::Query;
use crate::messages::Message;

const ROWS_PER_DELETE: u64 = 5000;

/// An input row on its way in.
pub struct NewRow {
    pub line: u64,
    pub keyword: String,
    pub cells: Vec<(String, String)>,
    /// Its lookup's id and query, or why it has none.
    pub lookup: std::result::Result<(String, Query), Message>,
}

/// How a list differs from the one that it replaced.
#[derive(Clone, Copy, Debug)]
pub struct LoadChange {
    pub rows_came: u64,
    pub rows_went: u64,
    pub decisions_lapsed: u64,
}

struct AsObject<'a>(&'a [(String, String)]);

impl Serialize for AsObject<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(column, cell)| (column, cell)))
    }
}

impl Store {
    /// Waits until no other process is loading this input.
    pub async fn lock_for_loading(&self, input: &str) -> Result<Lock> {
        self.wait_for_lock(&format!("load {input}")).await
    }

    /// Returns the new load's id.
    pub async fn begin_load(&self, input: &str) -> Result<u64> {
        let mut link = self.write().await?;
        let id = link.count(sql("INSERT INTO loads (input) VALUES ($1) RETURNING id AS n", params![input])).await?;
        link.commit().await?;
        Ok(id)
    }

    pub async fn add_rows(&self, load_id: u64, new_rows: &[NewRow]) -> Result<()> {
        let (mut rows, mut lookups) = (Vec::new(), Vec::new());
        for row in new_rows {
            let lookup_id = row.lookup.as_ref().ok().map(|(id, _)| id.as_str());
            let problem = row.lookup.as_ref().err().map(ToString::to_string);
            let keyword = Some(row.keyword.as_str()).filter(|keyword| !keyword.is_empty());
            rows.push(params![load_id, row.line, lookup_id, keyword, Param::json(&AsObject(&row.cells)), &problem]);
            if let Ok((id, query)) = &row.lookup {
                lookups.push(params![load_id, id, row.line, Param::json(query)]);
            }
        }
        let mut link = self.write().await?;
        link.insert("input_rows (load_id, line, lookup_id, keyword, cells, problem)", rows, "").await?;
        link.insert("input_lookups (load_id, lookup_id, line, query)", lookups, "ON CONFLICT DO NOTHING").await?;
        link.commit().await
    }

    pub async fn compare_loads(&self, old: u64, new: u64) -> Result<LoadChange> {
        let absent_from_second = |table: &str, join: &str| {
            format!(
                "SELECT COUNT(*) AS n FROM {table} w {join} WHERE w.load_id = $1 AND w.lookup_id IS NOT NULL
                 AND NOT EXISTS (SELECT 1 FROM input_lookups k WHERE k.lookup_id = w.lookup_id AND k.load_id = $2)"
            )
        };
        let rows = absent_from_second("input_rows", "");
        let decisions = absent_from_second("input_lookups", "JOIN decisions d ON d.lookup_id = w.lookup_id");
        Ok(LoadChange {
            rows_came: self.count(sql(&rows, params![new, old])).await?,
            rows_went: self.count(sql(&rows, params![old, new])).await?,
            decisions_lapsed: self.count(sql(decisions, params![old, new])).await?,
        })
    }

    /// Makes a whole load the input's rows, and brings the input's failures into line with it.
    pub async fn switch_to_load(&self, input: &Input, run_id: u64) -> Result<()> {
        const COLUMNS: &str = "load_id, path, fingerprint, columns, row_count, loaded_at";
        let Input { name, load_id, path, fingerprint, columns, rows, loaded_at } = input;
        let row = params![name, *load_id, path, fingerprint, Param::json(columns), *rows, *loaded_at];
        let mut link = self.write().await?;
        failures::follow_rows(&mut link, name, *load_id, run_id).await?;
        link.insert(&format!("inputs (name, {COLUMNS})"), vec![row], &or_update("(name)", COLUMNS)).await?;
        failures::close_those_of_removed_rows(&mut link).await?;
        if link.dialect() == Dialect::Postgres {
            // Without statistics the planner takes a new load for a handful of rows.
            link.execute(sql("ANALYZE inputs, input_rows (load_id, line), input_lookups (load_id, line)", [])).await?;
        }
        link.commit().await
    }

    pub(super) async fn unlist_input(&self, input: &str) -> Result<()> {
        let mut link = self.write().await?;
        link.execute(sql("DELETE FROM inputs WHERE name = $1", params![input])).await?;
        failures::close_those_of_removed_rows(&mut link).await?;
        link.commit().await
    }

    /// Deletes the input's replaced and abandoned loads. The caller holds its loading lock.
    pub async fn delete_unused_loads(&self, input: &str) -> Result<()> {
        let unused = "SELECT id FROM loads WHERE input = $1 AND id NOT IN (SELECT load_id FROM inputs)";
        for load in self.fetch(sql(unused, params![input])).await? {
            let load_id = load.number("id")?;
            for table in ["input_rows", "input_lookups"] {
                let delete = format!(
                    "DELETE FROM {table} WHERE load_id = $1
                     AND line < (SELECT MIN(line) FROM {table} WHERE load_id = $1) + {ROWS_PER_DELETE}"
                );
                while self.execute(sql(&delete, params![load_id])).await? > 0 {}
            }
            self.execute(sql("DELETE FROM loads WHERE id = $1", params![load_id])).await?;
        }
        Ok(())
    }
}
