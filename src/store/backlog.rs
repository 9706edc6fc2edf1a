//! What is left to do, read a page at a time.

use chrono::{DateTime, Utc};

use super::sql::{Dialect, Param, Row, params, sql};
use super::{Result, Store};
use crate::domain::period::Period;
use crate::domain::query::Query;

const LINE_ORDER_PAGE: u64 = 1000;
/// Each page of these costs a pass over the whole input, so they are larger.
const SORTED_PAGE: u64 = 5000;

/// Why a lookup is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Need {
    /// Never tried.
    New,
    /// Its last try failed.
    Retry,
    /// The settings changed, or `--redo`.
    Rejudge,
    /// Unmatched or guessed long ago, or its place is gone.
    Stale,
}

/// What a run counts as due.
#[derive(Clone, Debug)]
pub struct Criteria {
    /// What this run has touched is never due again within it.
    pub run_id: u64,
    pub started_at: DateTime<Utc>,
    pub refresh_after: Period,
    pub judged_with: String,
    pub guessing: bool,
    pub redo: bool,
    pub retry_failed: bool,
}

impl Criteria {
    pub fn stale_before(&self) -> DateTime<Utc> {
        self.refresh_after.before(self.started_at)
    }

    /// `$1` to `$8` of [`need`].
    fn params(&self) -> [Param; 8] {
        let seconds = |time: DateTime<Utc>| time.timestamp_millis() as f64 / 1000.0;
        let (start, stale) = (seconds(self.started_at), seconds(self.stale_before()));
        let retry = self.retry_failed;
        params![
            self.run_id,
            start,
            start - stale,
            &self.judged_with,
            self.guessing,
            self.redo,
            retry,
            self.stale_before()
        ]
    }
}

/// A lookup that is due.
#[derive(Clone, Debug)]
pub struct DueLookup {
    pub id: String,
    /// Its first row. `None` outside a list.
    pub line: Option<u64>,
    pub query: Query,
    pub need: Need,
    pub has_failed: bool,
    pub checked_at: Option<DateTime<Utc>>,
    pub wait_factor: u64,
}

/// Work that belongs to a restaurant, however many rows lead to it.
#[derive(Clone, Debug)]
pub enum PlaceChore {
    Refresh,
    /// `edition` is the summariser's, if there is one.
    Reviews {
        stale_before: DateTime<Utc>,
        edition: Option<String>,
    },
}

/// A restaurant that is due.
#[derive(Clone, Debug)]
pub struct DuePlace {
    pub id: String,
    /// The least of its lookups' ids, which decides its shard.
    pub owner: String,
    pub has_failed: bool,
}

/// Where the last page ended.
#[derive(Clone, Debug, Default)]
pub struct Cursor {
    line: u64,
    time: DateTime<Utc>,
    id: String,
    pub finished: bool,
}

const ABOUT_LOOKUP: &str = "LEFT JOIN lookups l ON l.id = k.lookup_id
    LEFT JOIN decisions d ON d.lookup_id = k.lookup_id
    LEFT JOIN failures f ON f.subject = 'lookup:' || k.lookup_id AND f.resolved_at IS NULL";

/// The one definition of what is due. A model's permanent failure leaves the rules' verdict, which ages like any other.
fn need(dialect: Dialect) -> String {
    let checked = dialect.epoch_seconds("l.checked_at");
    let unsettled = "(l.status IN ('ambiguous', 'not_found') OR l.decided_by = 'guess')";
    format!(
        "CASE
            WHEN d.lookup_id IS NOT NULL OR l.run_id = $1 AND NOT l.search_again OR f.run_id = $1 THEN NULL
            WHEN f.permanent AND f.stage <> 'agent' AND NOT $7 THEN NULL
            WHEN l.id IS NULL OR l.status = 'failed' AND f.id IS NULL THEN 'new'
            WHEN l.search_again OR {unsettled} AND l.checked_at < $8 AND {checked} + $3 * l.wait_factor <= $2 THEN 'stale'
            WHEN f.id IS NOT NULL AND (NOT f.permanent OR $7) THEN 'retry'
            WHEN $6 OR {unsettled} AND (l.judged_with <> $4 OR l.guessing <> $5) THEN 'rejudge'
        END"
    )
}

fn select_due(dialect: Dialect, source: &str, filter: &str) -> String {
    let need = need(dialect);
    format!(
        "SELECT k.lookup_id, k.line, CAST(k.query AS TEXT) AS query, {need} AS need, f.id AS failure_id,
                f.failed_at, l.checked_at, l.wait_factor
         FROM {source} k {ABOUT_LOOKUP} WHERE {need} {filter}"
    )
}

fn read_due(row: &Row) -> Result<DueLookup> {
    Ok(DueLookup {
        id: row.get("lookup_id")?,
        line: Some(row.number("line")?).filter(|&line| line > 0),
        query: row.json::<Option<Query>>("query")?.unwrap_or_default(),
        need: row.word("need")?.unwrap_or(Need::New),
        has_failed: row.number("failure_id")? > 0,
        checked_at: row.get("checked_at")?,
        wait_factor: row.number("wait_factor")?.max(1),
    })
}

impl Store {
    /// The next page of a load's lookups with this need, or with any.
    /// Stale ones and retries come longest waiting first, so that a limited run still gets round to each; others by line.
    pub async fn due_lookups(
        &self,
        load_id: u64,
        criteria: &Criteria,
        need: Option<Need>,
        cursor: &mut Cursor,
    ) -> Result<Vec<DueLookup>> {
        let wanted = need.map_or("IS NOT NULL".into(), |need| format!("= '{}'", <&str>::from(need)));
        let mut values: Vec<Param> = criteria.params().into_iter().chain(params![load_id, cursor.line]).collect();
        let waiting_since = match need {
            Some(Need::Stale) => Some(("l", "checked_at")),
            Some(Need::Retry) => Some(("f", "failed_at")),
            _ => None,
        };
        let (position, page) = match waiting_since {
            Some((table, time)) => {
                values.push(cursor.time.into());
                (format!("({table}.{time}, k.line) > ($11, $10) ORDER BY {table}.{time}, k.line"), SORTED_PAGE)
            }
            None => ("k.line > $10 ORDER BY k.line".into(), LINE_ORDER_PAGE),
        };
        let filter = format!("{wanted} AND k.load_id = $9 AND {position} LIMIT {page}");
        let rows = self.fetch(sql(select_due(self.dialect(), "input_lookups", &filter), values)).await?;
        let due = rows.iter().map(read_due).collect::<Result<Vec<_>>>()?;
        cursor.finished = (due.len() as u64) < page;
        if let Some(last) = rows.last() {
            cursor.line = last.number("line")?;
            cursor.time = waiting_since.map(|(_, time)| last.get(time)).transpose()?.unwrap_or_default();
        }
        Ok(due)
    }

    /// Which of these lookups are due, whether or not a list holds them. Their `query` is left empty.
    pub async fn due_among(&self, lookup_ids: Vec<String>, criteria: &Criteria) -> Result<Vec<DueLookup>> {
        let ids = self.dialect().list_as_table(9);
        let source = format!("(SELECT value AS lookup_id, CAST(0 AS BIGINT) AS line, NULL AS query FROM {ids})");
        let query = select_due(self.dialect(), &source, "IS NOT NULL");
        let rows = self.fetch(sql(query, criteria.params().into_iter().chain(params![lookup_ids]))).await?;
        rows.iter().map(read_due).collect()
    }

    /// The next page of a load's matched restaurants that are due for `chore`, longest unchecked first.
    pub async fn due_places(
        &self,
        load_id: u64,
        criteria: &Criteria,
        chore: &PlaceChore,
        cursor: &mut Cursor,
    ) -> Result<Vec<DuePlace>> {
        if matches!(chore, PlaceChore::Refresh) {
            // Most runs have nothing to refresh, and the index can say so without a pass over the input.
            let any = "SELECT COUNT(*) AS n WHERE EXISTS (SELECT 1 FROM restaurants WHERE checked_at < $1)
                       OR EXISTS (SELECT 1 FROM failures WHERE resolved_at IS NULL AND stage = 'refresh')";
            if self.count(sql(any, params![criteria.stale_before()])).await? == 0 {
                cursor.finished = true;
                return Ok(Vec::new());
            }
        }
        self.due_places_of("input_lookups", "k.load_id = $1", load_id.into(), criteria, chore, cursor).await
    }

    /// The restaurants of these lookups, at most a page of them, that are due for `chore`.
    pub async fn due_places_among(
        &self,
        lookup_ids: Vec<String>,
        criteria: &Criteria,
        chore: &PlaceChore,
    ) -> Result<Vec<DuePlace>> {
        let source = format!("(SELECT value AS lookup_id FROM {})", self.dialect().list_as_table(1));
        self.due_places_of(&source, "TRUE", lookup_ids.into(), criteria, chore, &mut Cursor::default()).await
    }

    async fn due_places_of(
        &self,
        source: &str,
        scope: &str,
        scope_value: Param,
        criteria: &Criteria,
        chore: &PlaceChore,
        cursor: &mut Cursor,
    ) -> Result<Vec<DuePlace>> {
        let (subject, checked, stale_before, edition) = match chore {
            PlaceChore::Refresh => ("refresh", "r.checked_at", criteria.stale_before(), &None),
            PlaceChore::Reviews { stale_before, edition } => ("reviews", "c.checked_at", *stale_before, edition),
        };
        // What was never checked sorts first. What this run checks is no longer due, so it cannot come round again.
        let since = format!("COALESCE({checked}, $8)");
        let query = format!(
            "SELECT r.id, MIN(k.lookup_id) AS owner, MAX(f.id) AS failure_id, MIN({since}) AS since
             FROM {source} k
             LEFT JOIN lookups l ON l.id = k.lookup_id
             LEFT JOIN decisions d ON d.lookup_id = k.lookup_id
             JOIN restaurants r ON r.id = CASE WHEN d.lookup_id IS NULL THEN l.place_id ELSE d.place_id END
             LEFT JOIN review_checks c ON c.place_id = r.id
             LEFT JOIN failures f ON f.subject = '{subject}:' || r.id AND f.resolved_at IS NULL
             WHERE {scope} AND ({since}, r.id) > ($6, $7) AND CASE
                 WHEN f.id IS NOT NULL THEN f.run_id <> $2 AND (NOT f.permanent OR $3)
                 ELSE {checked} IS NULL OR {checked} < $4 OR c.pages > 0 AND COALESCE(c.summarised_with, '') <> $5
             END
             GROUP BY r.id ORDER BY since, r.id LIMIT {SORTED_PAGE}"
        );
        let Criteria { run_id, retry_failed, .. } = *criteria;
        let values = params![
            scope_value,
            run_id,
            retry_failed,
            stale_before,
            edition,
            cursor.time,
            &cursor.id,
            DateTime::UNIX_EPOCH
        ];
        let rows = self.fetch(sql(query, values)).await?;
        cursor.finished = (rows.len() as u64) < SORTED_PAGE;
        if let Some(last) = rows.last() {
            (cursor.time, cursor.id) = (last.get("since")?, last.get("id")?);
        }
        rows.iter()
            .map(|row| {
                Ok(DuePlace { id: row.get("id")?, owner: row.get("owner")?, has_failed: row.number("failure_id")? > 0 })
            })
            .collect()
    }
}
