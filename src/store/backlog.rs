//! How far the work on lookups and places has come. The jobs judge from it what is due.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::lookups::read_state;
use super::sql::{Row, params, sql};
use super::{Result, Store, Subject};
use crate::domain::failure::Stage;
use crate::domain::lookup::LookupState;
use crate::domain::query::Query;
use crate::domain::row::Cells;
use crate::domain::verdict::{DecidedBy, Status};

/// What a row's answer hangs on.
#[derive(Clone, Debug, Default)]
pub struct RowWork {
    /// 0 outside a list.
    pub line: u64,
    pub lookup_id: String,
    /// Whether the row shows that lookup's verdict, and not a decision.
    pub needs_verdict: bool,
    pub place_id: Option<String>,
    /// Left empty by [`Store::work_after`].
    pub query: Query,
    /// Its cell in the column that [`Store::work_after`] was asked for.
    pub priority: Option<String>,
}

/// A lookup that has been tried.
#[derive(Clone, Debug, Default)]
pub struct LookupProgress {
    pub status: Status,
    pub is_guess: bool,
    pub state: LookupState,
    pub confidence: Option<f64>,
}

/// The latest try of an open failure.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenTry {
    pub run_id: u64,
    pub failed_at: DateTime<Utc>,
    pub is_permanent: bool,
    /// Only the model failed, so the rules' verdict stands.
    pub is_of_agent: bool,
}

/// A restaurant whose reviews have been searched for.
#[derive(Clone, Debug, Default)]
pub struct ResearchProgress {
    pub checked_at: DateTime<Utc>,
    pub has_pages: bool,
    pub summarised_with: Option<String>,
    /// The digests of the questions that are done with.
    pub asked_with: Vec<String>,
    /// Whether some question still needs a search of its own.
    pub needs_search: bool,
}

const WORK: &str =
    "line, COALESCE(answer_lookup_id, lookup_id) AS lookup_id, COALESCE(needs_verdict, TRUE) AS needs_verdict, place_id
                    FROM list_rows w LEFT JOIN row_answers a ON a.row_key = w.row_key
                    WHERE list_id = $1 AND removed_at IS NULL AND lookup_id IS NOT NULL";

fn read_work(row: &Row) -> Result<RowWork> {
    Ok(RowWork {
        line: row.number("line")?,
        lookup_id: row.get("lookup_id")?,
        needs_verdict: row.get("needs_verdict")?,
        place_id: row.get("place_id")?,
        query: row.json::<Option<Query>>("query")?.unwrap_or_default(),
        priority: None,
    })
}

impl Store {
    /// The next rows of a list that can be looked up, in the order of their lines.
    pub async fn work_after(
        &self,
        list_id: u64,
        line: u64,
        limit: usize,
        priority_column: Option<&str>,
    ) -> Result<Vec<RowWork>> {
        let cells = if priority_column.is_some() { "CAST(cells AS TEXT)" } else { "NULL" };
        let query = format!("SELECT NULL AS query, {cells} AS cells, {WORK} AND line > $2 ORDER BY line LIMIT $3");
        let read = |row: &Row| {
            let cells: Option<Cells> = row.json("cells")?;
            let priority = cells.zip(priority_column).and_then(|(cells, column)| cells.get(column).map(Into::into));
            Ok(RowWork { priority, ..read_work(row)? })
        };
        self.fetch(sql(query, params![list_id, line, limit])).await?.iter().map(read).collect()
    }

    /// The rows of a list at these lines, in no order.
    pub async fn work_at(&self, list_id: u64, lines: &[u64]) -> Result<Vec<RowWork>> {
        let query = format!(
            "SELECT CAST(CASE WHEN answer_lookup_id <> lookup_id THEN (SELECT query FROM lookups WHERE id = answer_lookup_id)
                         ELSE query END AS TEXT) AS query, {WORK} AND {}",
            self.dialect().among_numbers("line", 2)
        );
        self.fetch(sql(query, params![list_id, lines])).await?.iter().map(read_work).collect()
    }

    /// By lookup id.
    pub async fn lookup_progress(&self, ids: &[String]) -> Result<HashMap<String, LookupProgress>> {
        let select = "SELECT id, status, decided_by, former_until, judged_with, rules_version, by_model, confidence,
                             checked_at, wait_factor, search_again, run_id FROM lookups";
        let read = |row: &Row| {
            let progress = LookupProgress {
                status: row.word("status")?.unwrap_or_default(),
                is_guess: row.word("decided_by")? == Some(DecidedBy::Guess),
                state: read_state(row)?,
                confidence: row.get("confidence")?,
            };
            Ok((row.get("id")?, progress))
        };
        self.fetch_among(select, "id", ids).await?.iter().map(read).collect()
    }

    /// One for each subject, in their order.
    pub async fn open_tries(&self, subjects: Vec<Subject>) -> Result<Vec<Option<OpenTry>>> {
        let keys: Vec<_> = subjects.into_iter().map(|subject| subject.key()).collect();
        let mut open = HashMap::new();
        for row in self.fetch_among("SELECT * FROM failures", "resolved_at IS NULL AND subject", &keys).await? {
            let latest = OpenTry {
                run_id: row.number("run_id")?,
                failed_at: row.get("failed_at")?,
                is_permanent: row.get("permanent")?,
                is_of_agent: row.get::<String>("stage")? == <&str>::from(Stage::Agent),
            };
            open.insert(row.get::<String>("subject")?, latest);
        }
        Ok(keys.iter().map(|key| open.get(key).copied()).collect())
    }

    /// By place id, when the source was last asked about each.
    pub async fn places_checked_at(&self, ids: &[String]) -> Result<HashMap<String, DateTime<Utc>>> {
        let rows = self.fetch_among("SELECT id, checked_at FROM places", "id", ids).await?;
        rows.iter().map(|row| Ok((row.get("id")?, row.get("checked_at")?))).collect()
    }

    /// By place id.
    pub async fn research_progress(&self, ids: &[String]) -> Result<HashMap<String, ResearchProgress>> {
        let select = "SELECT c.*, q.asked_with, q.needs_search
                      FROM review_checks c LEFT JOIN place_questions q ON q.place_id = c.place_id";
        let mut found: HashMap<String, ResearchProgress> = HashMap::new();
        for row in self.fetch_among(select, "c.place_id", ids).await? {
            let progress = found.entry(row.get("place_id")?).or_default();
            progress.checked_at = row.get("checked_at")?;
            progress.has_pages = row.number("pages")? > 0;
            progress.summarised_with = row.get("summarised_with")?;
            if row.get::<Option<bool>>("needs_search")? == Some(true) {
                progress.needs_search = true;
            } else {
                progress.asked_with.extend(row.get::<Option<String>>("asked_with")?);
            }
        }
        Ok(found)
    }
}
