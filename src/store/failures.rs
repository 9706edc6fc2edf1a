//! The `failures` table. A subject has at most one open failure, which each new try updates or resolves.

use chrono::Utc;

use super::sql::{Connection, or_update, params, sql};
use super::{Result, Store, read_message, stored_message};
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
    /// Unresolved failures, most frequent first: of one input or all, and of one run or all.
    pub async fn open_failures(&self, input: Option<&str>, run_id: Option<u64>) -> Result<Vec<FailureCount>> {
        let query = "SELECT stage, kind, COUNT(*) AS n, MIN(message) AS message, MIN(message_json) AS message_json
                     FROM failures
                     WHERE resolved_at IS NULL AND ($2 IS NULL OR run_id = $2) AND ($1 IS NULL OR input = $1 OR EXISTS (
                         SELECT 1 FROM input_lookups k JOIN inputs i ON i.load_id = k.load_id
                         WHERE k.lookup_id = failures.lookup_id AND i.name = $1))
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

/// What no row of any list leads to has nothing left to retry.
pub(super) async fn close_those_of_removed_rows(connection: &mut Connection) -> Result<()> {
    let listed = "input_lookups k JOIN inputs i ON i.load_id = k.load_id";
    let update = format!(
        "UPDATE failures SET resolved_at = $1 WHERE resolved_at IS NULL AND input IS NOT NULL AND NOT CASE
             WHEN lookup_id IS NOT NULL THEN EXISTS (SELECT 1 FROM {listed} WHERE k.lookup_id = failures.lookup_id)
             WHEN place_id IS NOT NULL THEN
                 EXISTS (SELECT 1 FROM {listed} JOIN lookups l ON l.id = k.lookup_id WHERE l.place_id = failures.place_id)
                 OR EXISTS (SELECT 1 FROM {listed} JOIN decisions d ON d.lookup_id = k.lookup_id WHERE d.place_id = failures.place_id)
             ELSE subject LIKE 'census:%' OR EXISTS (SELECT 1 FROM inputs i WHERE failures.subject LIKE 'row:' || i.load_id || ':%')
         END"
    );
    connection.execute(sql(update, params![Utc::now()])).await.map(drop)
}

/// Moves open failures to the lines that their rows have in a new load, and logs its newly unusable rows.
/// The input must still point at its old load.
pub(super) async fn follow_rows(connection: &mut Connection, input: &str, load_id: u64, run_id: u64) -> Result<()> {
    let renumber = "UPDATE failures SET line = (SELECT k.line FROM input_lookups k
                                                WHERE k.lookup_id = failures.lookup_id AND k.load_id = $2)
                    WHERE resolved_at IS NULL AND input = $1 AND lookup_id IS NOT NULL";
    connection.execute(sql(renumber, params![input, load_id])).await?;

    // An unusable row has no key, so it is known again by its cells, and equal ones by their order.
    let unusable = |load: &str| {
        format!(
            "SELECT 'row:' || load_id || ':' || line AS subject, line, cells,
                    ROW_NUMBER() OVER (PARTITION BY cells ORDER BY line) AS turn
             FROM input_rows WHERE load_id = {load} AND problem IS NOT NULL"
        )
    };
    let carry_over = format!(
        "UPDATE failures SET subject = later.subject, line = later.line
         FROM ({}) earlier JOIN ({}) later ON later.cells = earlier.cells AND later.turn = earlier.turn
         WHERE failures.subject = earlier.subject AND failures.resolved_at IS NULL",
        unusable("(SELECT load_id FROM inputs WHERE name = $1)"),
        unusable("$2"),
    );
    connection.execute(sql(carry_over, params![input, load_id])).await?;
    let insert = format!(
        "INSERT INTO failures (subject, {COLUMNS})
         SELECT 'row:' || load_id || ':' || line, $3, NULL, NULL, $1, line, keyword, $4, $5, TRUE, problem, 1, $6,
                problem_message
         FROM input_rows WHERE load_id = $2 AND problem IS NOT NULL ON CONFLICT DO NOTHING"
    );
    let (stage, kind): (&str, &str) = (Stage::Input.into(), FailureKind::InvalidRow.into());
    connection.execute(sql(insert, params![input, load_id, run_id, stage, kind, Utc::now()])).await.map(drop)
}
