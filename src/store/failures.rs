//! The `failures` table. A subject has at most one open failure, which each new try updates or resolves.

use chrono::Utc;

use super::sql::{Connection, or_update, params, sql};
use super::{Input, Result, Store, read_message, stored_message};
use crate::domain::failure::{Consequence, Failure, FailureKind, Stage};
use crate::domain::run::FailureCount;

const COLUMNS: &str = "run_id, lookup_id, place_id, input, line, keyword, stage, kind, permanent, message, attempts, failed_at, message_json";

/// What was being attempted.
#[derive(Clone, Debug)]
pub enum Subject {
    Lookup { id: String, line: Option<u64>, keyword: String },
    Refresh { place_id: String },
    Reviews { place_id: String },
    Census { name: String, cell: u64 },
}

impl Subject {
    /// A lookup, where only its id matters.
    pub fn lookup(id: &str) -> Self {
        Self::Lookup { id: id.into(), line: None, keyword: String::new() }
    }

    pub(super) fn key(&self) -> String {
        match self {
            Self::Lookup { id, .. } => format!("lookup:{id}"),
            Self::Refresh { place_id } => format!("refresh:{place_id}"),
            Self::Reviews { place_id } => format!("reviews:{place_id}"),
            Self::Census { name, cell } => format!("census:{cell}:{name}"),
        }
    }
}

/// A failure on its way to the table.
#[derive(Clone, Debug)]
pub struct LoggedFailure {
    pub subject: Subject,
    pub failure: Failure,
}

impl Store {
    /// The id of the newest failure. Another try of an open one keeps its id.
    pub async fn last_failure_id(&self) -> Result<u64> {
        self.count(sql("SELECT MAX(id) AS n FROM failures", [])).await
    }

    /// How many of a run's open failures are newer than the one with this id.
    pub async fn failures_after(&self, id: u64, run_id: u64) -> Result<u64> {
        let query = "SELECT COUNT(*) AS n FROM failures WHERE id > $1 AND run_id = $2 AND resolved_at IS NULL";
        self.count(sql(query, params![id, run_id])).await
    }

    /// Unresolved failures, most frequent first: of one input or all, and of one run or all.
    pub async fn open_failures(&self, input: Option<&str>, run_id: Option<u64>) -> Result<Vec<FailureCount>> {
        let query = "SELECT stage, kind, COUNT(*) AS n, MIN(message) AS message, MIN(message_json) AS message_json
                     FROM failures
                     WHERE resolved_at IS NULL AND ($2 IS NULL OR run_id = $2) AND ($1 IS NULL OR input = $1 OR EXISTS (
                         SELECT 1 FROM list_rows w JOIN lists l ON l.id = w.list_id
                         WHERE w.lookup_id = failures.lookup_id AND w.removed_at IS NULL AND l.name = $1))
                     GROUP BY stage, kind ORDER BY n DESC, stage, kind";
        let rows = self.fetch(sql(query, params![input, run_id])).await?;
        rows.iter()
            .map(|row| {
                let kind: String = row.get("kind")?;
                let remedy = kind.parse().map(FailureKind::remedy).unwrap_or_default();
                let (stage, example) =
                    (row.get("stage")?, read_message(row, "message_json", "message")?.unwrap_or_default());
                Ok(FailureCount { stage, kind, count: row.number("n")?, example, remedy })
            })
            .collect()
    }
}

impl Connection {
    pub async fn log_failures(&mut self, run_id: u64, input: Option<&str>, failures: &[LoggedFailure]) -> Result<()> {
        let rows = failures.iter().map(|LoggedFailure { subject, failure }| {
            let (lookup_id, place_id, line, keyword) = match subject {
                Subject::Lookup { id, line, keyword } => (Some(id.as_str()), None, *line, Some(keyword.as_str())),
                Subject::Refresh { place_id } | Subject::Reviews { place_id } => {
                    (None, Some(place_id.as_str()), None, None)
                }
                Subject::Census { name, .. } => (None, None, None, Some(name.as_str())),
            };
            let (stage, kind): (&str, &str) = (failure.stage.into(), failure.kind.into());
            let permanent = failure.kind.consequence() == Consequence::Permanent;
            let (key, message, attempts, now) =
                (subject.key(), &failure.message, u64::from(failure.attempts), Utc::now());
            let stored = stored_message(Some(message));
            params![
                &key, run_id, lookup_id, place_id, input, line, keyword, stage, kind, permanent, message, attempts,
                now, stored
            ]
        });
        let again = or_update(
            "(subject) WHERE resolved_at IS NULL",
            "run_id, stage, kind, permanent, message, message_json, failed_at",
        ) + ", attempts = failures.attempts + excluded.attempts,
           input = COALESCE(excluded.input, failures.input), line = COALESCE(excluded.line, failures.line)";
        self.insert(&format!("failures (subject, {COLUMNS})"), rows.collect(), &again).await
    }

    pub async fn resolve_failures(&mut self, subjects: &[Subject]) -> Result<()> {
        if !subjects.is_empty() {
            let among = self.dialect().among("subject", 2);
            let update = format!("UPDATE failures SET resolved_at = $1 WHERE resolved_at IS NULL AND {among}");
            self.execute(sql(update, params![Utc::now(), subjects.iter().map(Subject::key).collect::<Vec<_>>()]))
                .await?;
        }
        Ok(())
    }
}

/// Some present row of a list shows the verdict of the failure's lookup.
const IS_NEEDED: &str = "EXISTS (
    SELECT 1 FROM list_rows w LEFT JOIN row_answers a ON a.row_key = w.row_key
    WHERE (w.lookup_id = failures.lookup_id OR w.followed_lookup_id = failures.lookup_id)
      AND w.list_id IS NOT NULL AND w.removed_at IS NULL
      AND COALESCE(a.needs_verdict AND a.answer_lookup_id = failures.lookup_id, TRUE))";

impl Connection {
    /// Resolves the failures of those lookups whose rows have all been decided.
    pub async fn waive_failures(&mut self, lookup_ids: &[String]) -> Result<()> {
        if lookup_ids.is_empty() {
            return Ok(());
        }
        let update = format!(
            "UPDATE failures SET resolved_at = $1, is_waived = TRUE WHERE resolved_at IS NULL AND {} AND NOT {IS_NEEDED}",
            self.dialect().among("lookup_id", 2)
        );
        self.execute(sql(update, params![Utc::now(), lookup_ids])).await.map(drop)
    }

    /// Opens the waived failures of these lookups again, unless they have been tried since.
    pub async fn reopen_failures(&mut self, lookup_ids: &[String]) -> Result<()> {
        let unsuperseded = "is_waived
            AND NOT EXISTS (SELECT 1 FROM lookups l WHERE l.id = failures.lookup_id AND l.run_id > failures.run_id)
            AND NOT EXISTS (SELECT 1 FROM failures later WHERE later.subject = failures.subject AND later.id > failures.id)
            AND lookup_id";
        self.execute_among("UPDATE failures SET resolved_at = NULL, is_waived = FALSE", unsuperseded, lookup_ids).await
    }

    /// What no row of any list leads to has nothing left to retry.
    pub async fn close_failures_of_removed_rows(&mut self) -> Result<()> {
        let update = format!(
            "UPDATE failures SET resolved_at = $1 WHERE resolved_at IS NULL AND input IS NOT NULL AND NOT CASE
                 WHEN lookup_id IS NOT NULL THEN {IS_NEEDED}
                 WHEN place_id IS NOT NULL THEN place_id IN (SELECT place_id FROM results WHERE place_id IS NOT NULL)
                 ELSE subject LIKE 'census:%' OR EXISTS (
                     SELECT 1 FROM list_rows w
                     WHERE w.row_key = failures.row_key AND w.removed_at IS NULL AND w.problem = failures.message)
             END"
        );
        self.execute(sql(update, params![Utc::now()])).await.map(drop)
    }

    /// After a load: closes the failures of rows that went, moves the others to their rows' lines, and logs the rows
    /// that are newly unusable.
    pub async fn update_failures_of(&mut self, list: &Input, run_id: u64) -> Result<()> {
        self.close_failures_of_removed_rows().await?;
        let line = "(SELECT MIN(w.line) FROM list_rows w WHERE (w.lookup_id = failures.lookup_id OR w.row_key = failures.row_key)
                     AND +w.list_id = $2 AND w.removed_at IS NULL)";
        let renumber = format!(
            "UPDATE failures SET line = {line}
             WHERE resolved_at IS NULL AND input = $1 AND line IS DISTINCT FROM {line}"
        );
        self.execute(sql(renumber, params![&list.name, list.id])).await?;
        let insert = format!(
            "INSERT INTO failures (subject, row_key, {COLUMNS})
             SELECT 'row:' || row_key, row_key, $3, NULL, NULL, $1, line, keyword, $4, $5, TRUE, problem, 1, $6, problem_message
             FROM list_rows WHERE list_id = $2 AND problem IS NOT NULL AND removed_at IS NULL
               AND row_key NOT IN (SELECT row_key FROM failures WHERE resolved_at IS NULL AND row_key IS NOT NULL)"
        );
        let (stage, kind): (&str, &str) = (Stage::Input.into(), FailureKind::InvalidRow.into());
        self.execute(sql(insert, params![&list.name, list.id, run_id, stage, kind, Utc::now()])).await.map(drop)
    }
}
