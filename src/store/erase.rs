//! Deleting what people typed or decided for a list, or for one of its rows.

use chrono::Utc;
use serde::Serialize;

use super::errors::temporary;
use super::sql::{Connection, Param, params, sql};
use super::{Backend, Result, Store};
use crate::domain::decision::Decision;

/// The rows to erase: those of the list `$1`, or the one with the id `$2`.
const ROWS: &str = "SELECT w.row_key FROM list_rows w JOIN lists l ON l.id = w.list_id
                    WHERE l.name = $1 AND ($2 IS NULL OR w.row_id = $2 OR w.row_key = LOWER($2))";

/// No row that is left leads to the lookup `{id}`, not even one that has left its list.
const UNNEEDED: &str = "NOT EXISTS (SELECT 1 FROM list_rows w WHERE w.lookup_id = {id})
                        AND NOT EXISTS (SELECT 1 FROM list_rows w WHERE w.followed_lookup_id = {id})";

/// Each table that can hold people's text, and which of its rows go, in this order. `{asked}` is among the lookups of the
/// erased rows, `$3`. What a row asked before an edit is found by the run that asked it.
const ERASED: [(&str, &str); 18] = [
    ("audit_rows", "row_key IN ({rows})"),
    ("kept_blanks", "row_key IN ({rows})"),
    ("written_cells", "row_key IN ({rows})"),
    ("row_differences", "row_key IN ({rows})"),
    ("answer_changes", "row_key IN ({rows})"),
    ("row_decisions", "row_key IN ({rows})"),
    ("row_answers", "row_key IN ({rows})"),
    ("list_rows", "row_key IN ({rows})"),
    ("lookups", "({asked} OR run_id IN (SELECT id FROM runs WHERE input = $1)) AND {unneeded}"),
    ("traces", "NOT EXISTS (SELECT 1 FROM lookups WHERE id = traces.lookup_id)"),
    (
        "failures",
        "lookup_id IS NOT NULL AND ({asked} OR input = $1) AND {unneeded}
         OR row_key IS NOT NULL AND NOT EXISTS (SELECT 1 FROM list_rows w WHERE w.row_key = failures.row_key)
         OR input = $1 AND $2 IS NULL AND lookup_id IS NULL
         OR input = $1 AND row_key IS NULL AND stage = 'input'",
    ),
    // A reply is stored under a digest, which does not say whose request it was. Its time does.
    (
        "reply_cache",
        "digest IN (SELECT c.digest FROM runs r CROSS JOIN reply_cache c
                    WHERE r.input = $1 AND c.stored_at >= r.started_at AND c.stored_at <= COALESCE(r.ended_at, $4))",
    ),
    ("answered_requests", "TRUE"),
    ("write_backs", "$2 IS NULL AND list_id IN (SELECT id FROM lists WHERE name = $1)"),
    ("notifications", "$2 IS NULL AND subject = 'news:' || $1"),
    ("quota_shares", "$2 IS NULL AND input = $1"),
    ("runs", "$2 IS NULL AND input = $1"),
    ("lists", "$2 IS NULL AND name = $1"),
];

/// What is left that names the list, or may quote a row of it.
const BLANKED: [&str; 4] = [
    "UPDATE failures SET input = NULL, line = NULL WHERE $2 IS NULL AND input = $1",
    "UPDATE place_events SET census = NULL WHERE $2 IS NULL AND census = $1",
    "UPDATE runs SET message = NULL, message_json = NULL WHERE input = $1 AND end_reason <> 'quota'",
    "UPDATE lists SET fingerprint = '',
         row_count = (SELECT COUNT(*) FROM list_rows w WHERE w.list_id = lists.id AND w.removed_at IS NULL)
     WHERE name = $1",
];

/// How much was deleted.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Erased {
    pub rows: u64,
    pub decisions: u64,
    pub history: u64,
    pub lookups: u64,
    pub traces: u64,
    pub cached_replies: u64,
    pub alerts: u64,
}

impl Connection {
    /// The keys of the list's rows, or of those with this id, also if they have left it.
    pub async fn rows_to_erase(&mut self, name: &str, id: Option<&str>) -> Result<Vec<String>> {
        self.texts(sql(ROWS, params![name, id])).await
    }

    /// The set-aside decisions that were made while their row had `id` in `column`, and so hold that customer's cells.
    pub async fn decisions_left_behind(&mut self, name: &str, column: &str, id: &str) -> Result<Vec<Decision>> {
        let query = format!("SELECT row_key FROM row_decisions WHERE set_aside_at IS NOT NULL AND row_key IN ({ROWS})");
        let keys = self.texts(sql(query, params![name, None::<&str>])).await?;
        let mut decisions = self.decisions(&keys).await?;
        decisions.retain(|decision| decision.cells.get(column).map(str::trim) == Some(id));
        Ok(decisions)
    }

    /// Also returns the decisions that went, which other rows may have used.
    pub async fn erase(&mut self, name: &str, id: Option<&str>) -> Result<(Erased, Vec<Decision>)> {
        let keys = self.rows_to_erase(name, id).await?;
        let decisions = self.decisions(&keys).await?;
        let mut erased = Erased { alerts: self.erase_alerts(name, id.map(|_| &keys[..])).await?, ..Erased::default() };
        let asked = format!(
            "SELECT lookup_id FROM list_rows WHERE row_key IN ({ROWS}) AND lookup_id IS NOT NULL
             UNION SELECT followed_lookup_id FROM list_rows WHERE row_key IN ({ROWS}) AND followed_lookup_id IS NOT NULL"
        );
        let mut asked = self.texts(sql(asked, params![name, id])).await?;
        asked.extend(decisions.iter().map(|decision| decision.lookup_id.clone()));
        let values: [Param; 4] = params![name, id, asked, Utc::now()];
        for (table, rows) in ERASED {
            let lookup = if table == "lookups" { "lookups.id".into() } else { format!("{table}.lookup_id") };
            let rows = rows.replace("{rows}", ROWS).replace("{asked}", &self.dialect().among(&lookup, 3));
            let rows = rows.replace("{unneeded}", UNNEEDED).replace("{id}", &lookup);
            let count = self.execute(sql(format!("DELETE FROM {table} WHERE {rows}"), values.clone())).await?;
            match table {
                "list_rows" => erased.rows = count,
                "row_decisions" => erased.decisions = count,
                "answer_changes" => erased.history = count,
                "lookups" => erased.lookups = count,
                "traces" => erased.traces = count,
                "reply_cache" => erased.cached_replies = count,
                _ => {}
            }
        }
        for statement in BLANKED {
            self.execute(sql(statement, params![name, id])).await?;
        }
        Ok((erased, decisions))
    }

    /// All of the list's alerts, or those that quote a cell of these rows. Returns how many they were.
    async fn erase_alerts(&mut self, name: &str, keys: Option<&[String]>) -> Result<u64> {
        let mut alerts = self.alerts(name).await?;
        let before = alerts.len();
        let rows = self.rows(keys.unwrap_or_default()).await?;
        let cells =
            || rows.iter().flat_map(|it| &it.row.cells.0).map(|(_, cell)| cell.trim()).filter(|cell| cell.len() > 3);
        alerts.retain(|alert| keys.is_some() && !cells().any(|cell| alert.text().to_string().contains(cell)));
        self.replace_alerts(name, &alerts).await?;
        Ok((before - alerts.len()) as u64)
    }
}

impl Store {
    /// Rewrites a SQLite file and empties its log, since deleted text stays in both.
    pub async fn wipe_free_space(&self) -> Result<()> {
        let Backend::Sqlite(file) = &self.backend else { return Ok(()) };
        sqlx::raw_sql("VACUUM").execute(&file.writer).await?;
        let is_busy: bool = sqlx::query_scalar("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&file.writer).await?;
        if is_busy { Err(temporary(msg!("erase-log-in-use"))) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::store::Location;

    /// Alerts are read to find those that quote a row, and a census's tables go when it is forgotten.
    const ERASED_OTHERWISE: &str = "outbox censuses census_parts census_cells census_members";
    /// What sources and web pages said, counts, and settings that belong to no list.
    const KEPT: &str = "places known_names opening_intervals restaurant_changes place_events place_files review_checks
        review_sources review_summaries review_points review_dishes questions place_questions quota_usage call_schedule
        model_tests _sqlx_migrations sqlite_sequence";

    #[tokio::test]
    async fn every_table_is_erased_or_known_to_hold_nothing_of_a_list() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = Store::open_or_create(&Location::Sqlite(folder.path().join("test.db"))).await.unwrap();
        let tables = store.texts(sql("SELECT name FROM sqlite_master WHERE type = 'table'", [])).await.unwrap();
        let others = [ERASED_OTHERWISE, KEPT].into_iter().flat_map(str::split_whitespace);
        let accounted: BTreeSet<_> = ERASED.iter().map(|(table, _)| *table).chain(others).collect();
        assert_eq!(tables.iter().map(String::as_str).collect::<BTreeSet<_>>(), accounted);
    }
}
