//! Replacing an input's rows: a new load is written in short transactions, and switched to in one.

use serde::{Serialize, Serializer};

use super::sql::{Dialect, Param, or_update, params, sql};
use super::{Input, Lock, Result, Store, failures};
use crate::domain::query::Query;
use crate::messages::{Message, to_stored_json};

const ROWS_PER_DELETE: u64 = 5000;
pub(super) const INPUT_LOOKUPS: &str = "input_lookups (load_id, lookup_id, line, query)";

/// A row of a list, before it is stored.
pub struct NewRow {
    pub line: u64,
    /// Its cell in `--id-column`.
    pub id: Option<String>,
    pub keyword: String,
    pub cells: Vec<(String, String)>,
    /// Its lookup's id and query, or why it has none.
    pub lookup: std::result::Result<(String, Query), Message>,
    /// Its lookup in the load before, if that is another and its answer still fits.
    pub earlier_lookup_id: Option<String>,
}

/// How a list differs from the one that it replaced.
#[derive(Clone, Copy, Debug)]
pub struct LoadChange {
    pub came: u64,
    pub went: u64,
    /// Rows whose lookup changed, and which kept their answers.
    pub kept: u64,
    /// Decisions that no row has any more.
    pub lapsed: u64,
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
        self.transaction(|mut connection| async {
            let id = connection
                .count(sql("INSERT INTO loads (input) VALUES ($1) RETURNING id AS n", params![input]))
                .await?;
            connection.commit().await.map(|()| id)
        })
        .await
    }

    pub async fn add_rows(&self, load_id: u64, new_rows: &[NewRow]) -> Result<()> {
        const COLUMNS: &str =
            "load_id, line, lookup_id, keyword, cells, problem, problem_message, row_id, earlier_lookup_id";
        let (mut rows, mut lookups) = (Vec::new(), Vec::new());
        for NewRow { line, id, keyword, cells, lookup, earlier_lookup_id, .. } in new_rows {
            let lookup_id = lookup.as_ref().ok().map(|(id, _)| id.as_str());
            let problem = lookup.as_ref().err();
            let (english, message) = (&problem.map(Message::to_string), &problem.map(to_stored_json));
            let keyword = Some(keyword.as_str()).filter(|keyword| !keyword.is_empty());
            let cells = Param::json(&AsObject(cells));
            rows.push(params![load_id, *line, lookup_id, keyword, cells, english, message, id, earlier_lookup_id]);
            if let Ok((id, query)) = lookup {
                lookups.push(params![load_id, id, *line, Param::json(query)]);
            }
        }
        self.transaction(|mut connection| async {
            connection.insert(&format!("input_rows ({COLUMNS})"), rows.clone(), "").await?;
            connection.insert(INPUT_LOOKUPS, lookups.clone(), "ON CONFLICT DO NOTHING").await?;
            connection.commit().await
        })
        .await
    }

    /// Without statistics, Postgres's planner takes a new load for a handful of rows.
    pub async fn analyse_loads(&self) -> Result<()> {
        if self.dialect() == Dialect::Postgres {
            let analyse = "ANALYZE input_rows (load_id, line, lookup_id, row_id, earlier_lookup_id),
                                   input_lookups (load_id, line, lookup_id)";
            self.fetch(sql(analyse, [])).await?;
        }
        Ok(())
    }

    pub async fn compare_loads(&self, old: u64, new: u64) -> Result<LoadChange> {
        let absent_from_second = |table: &str| {
            format!(
                "SELECT COUNT(*) AS n FROM {table} w WHERE w.load_id = $1 AND w.lookup_id IS NOT NULL
                 AND NOT EXISTS (SELECT 1 FROM input_lookups k WHERE k.lookup_id = w.lookup_id AND k.load_id = $2)"
            )
        };
        let (rows, lookups) = (absent_from_second("input_rows"), absent_from_second("input_lookups"));
        let not_kept =
            "NOT EXISTS (SELECT 1 FROM input_rows e WHERE e.earlier_lookup_id = w.lookup_id AND e.load_id = $2)";
        let decided = "EXISTS (SELECT 1 FROM decisions d WHERE d.lookup_id = w.lookup_id)";
        let kept = "SELECT COUNT(earlier_lookup_id) AS n FROM input_rows WHERE load_id = $1";
        Ok(LoadChange {
            came: self.count(sql(format!("{rows} AND w.earlier_lookup_id IS NULL"), params![new, old])).await?,
            went: self.count(sql(format!("{rows} AND {not_kept}"), params![old, new])).await?,
            kept: self.count(sql(kept, params![new])).await?,
            lapsed: self.count(sql(format!("{lookups} AND {decided} AND {not_kept}"), params![old, new])).await?,
        })
    }

    /// Makes a whole load the input's rows, and updates the input's failures to match.
    pub async fn switch_to_load(&self, input: &Input, run_id: u64) -> Result<()> {
        const COLUMNS: &str = "load_id, path, fingerprint, columns, row_count, loaded_at";
        let Input { name, load_id, path, fingerprint, columns, rows, loaded_at } = input;
        self.transaction(|mut connection| async {
            let row = params![name, *load_id, path, fingerprint, Param::json(columns), *rows, *loaded_at];
            failures::follow_rows(&mut connection, name, *load_id, run_id).await?;
            connection.insert(&format!("inputs (name, {COLUMNS})"), vec![row], &or_update("(name)", COLUMNS)).await?;
            failures::close_those_of_removed_rows(&mut connection).await?;
            if connection.dialect() == Dialect::Postgres {
                connection.execute(sql("ANALYZE inputs", [])).await?;
            }
            connection.commit().await
        })
        .await
    }

    pub(super) async fn unlist_input(&self, input: &str) -> Result<()> {
        self.transaction(|mut connection| async {
            connection.execute(sql("DELETE FROM inputs WHERE name = $1", params![input])).await?;
            failures::close_those_of_removed_rows(&mut connection).await?;
            connection.commit().await
        })
        .await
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
