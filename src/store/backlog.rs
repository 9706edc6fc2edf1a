//! What is left to do, read a page at a time.

use chrono::{DateTime, Utc};

use super::sql::{Dialect, Param, Row, params, sql};
use super::{Result, Store, latest_credible_time, reviews};
use crate::domain::period::Period;
use crate::domain::query::Query;
use crate::domain::review::ResearchDue;

/// The most rows that [`Among::After`] gives.
pub const DUE_PAGE: usize = 1000;

/// Why a lookup is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::EnumCount)]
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
    /// To be judged again with no paid call: the rules changed, or the settings of a match did.
    Recheck,
}

/// What a run counts as due.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent switches")]
pub struct Criteria {
    /// What this run has touched is never due again within it.
    pub run_id: u64,
    pub started_at: DateTime<Utc>,
    pub refresh_after: Period,
    pub judged_with: String,
    pub rules_version: u64,
    pub has_model: bool,
    pub guessing: bool,
    pub redo: bool,
    pub retry_failed: bool,
}

impl Criteria {
    pub fn stale_before(&self) -> DateTime<Utc> {
        self.refresh_after.before(self.started_at)
    }

    /// `$3` to `$13` of [`need`].
    fn params(&self) -> [Param; 11] {
        let seconds = |time: DateTime<Utc>| time.timestamp_millis() as f64 / 1000.0;
        let (start, stale) = (seconds(self.started_at), seconds(self.stale_before()));
        params![
            self.run_id,
            start,
            start - stale,
            &self.judged_with,
            self.guessing,
            self.redo,
            self.retry_failed,
            self.stale_before(),
            stale_after(self.stale_before()),
            self.rules_version,
            self.has_model,
        ]
    }
}

/// Times from the future are stale too, unless nothing ever is.
fn stale_after(stale_before: DateTime<Utc>) -> Option<DateTime<Utc>> {
    (stale_before > DateTime::UNIX_EPOCH).then(latest_credible_time)
}

/// Which lookups to consider. Each choice reads only its own rows, so that a whole list takes linear time.
#[derive(Clone, Debug)]
pub enum Among {
    /// The next page of a load, in the order of its lines.
    After {
        load_id: u64,
        line: u64,
    },
    Lines {
        load_id: u64,
        lines: Vec<u64>,
    },
    /// Whether or not a list holds them. They have no line and no query.
    Ids(Vec<String>),
}

impl Among {
    /// The table `k`, the end of a `WHERE` clause, and the values `$1` and `$2`.
    fn clauses(self, dialect: Dialect) -> (String, String, [Param; 2]) {
        let list = dialect.list_as_table(2);
        match self {
            Self::After { load_id, line } => {
                let tail = format!("k.load_id = $1 AND k.line > $2 ORDER BY k.line LIMIT {DUE_PAGE}");
                ("input_lookups k".into(), tail, params![load_id, line])
            }
            Self::Lines { load_id, lines } => {
                let tail = match dialect {
                    Dialect::Sqlite => {
                        format!("k.load_id = $1 AND k.line IN (SELECT CAST(value AS INTEGER) FROM {list})")
                    }
                    Dialect::Postgres => "k.load_id = $1 AND k.line = ANY(CAST($2 AS BIGINT[]))".into(),
                };
                ("input_lookups k".into(), tail, params![load_id, lines.iter().map(u64::to_string).collect::<Vec<_>>()])
            }
            Self::Ids(ids) => {
                let table = format!("(SELECT value AS lookup_id, $1 AS line, NULL AS query FROM {list}) k");
                (table, "TRUE".into(), params![0_u64, ids])
            }
        }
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
    /// When its open failure happened.
    pub failed_at: Option<DateTime<Utc>>,
    pub checked_at: Option<DateTime<Utc>>,
    /// 0 when its place has just been lost.
    pub wait_factor: u64,
    pub by_model: bool,
    /// When its former place was found to be missing or replaced.
    pub former_until: Option<DateTime<Utc>>,
}

/// Work that belongs to a restaurant, however many rows lead to it.
#[derive(Clone, Debug)]
pub enum PlaceChore {
    Refresh,
    Reviews(ResearchDue),
}

/// A restaurant that is due.
#[derive(Clone, Debug, Default)]
pub struct DuePlace {
    pub id: String,
    /// A lookup that leads to it. The list's first such lookup decides its shard.
    pub owner: String,
    /// That lookup's first row.
    pub line: u64,
    pub has_failed: bool,
    /// When this work was last done for it.
    pub checked_at: Option<DateTime<Utc>>,
}

/// Joins each table, with its alias, to the lookups `k` and their decisions, by one index probe a row. Postgres would
/// otherwise hash a whole table for every page.
fn joins(dialect: Dialect, more: &[(&str, &str, &str)]) -> String {
    let always = [
        ("lookups", "l", "l.id = k.lookup_id"),
        ("decisions", "d", "d.lookup_id = k.lookup_id"),
        ("set_aside_decisions", "a", "a.lookup_id = d.lookup_id"),
    ];
    let join = |(table, alias, on): &(&str, &str, &str)| match dialect {
        Dialect::Sqlite => format!("LEFT JOIN {table} {alias} ON {on}"),
        Dialect::Postgres => {
            format!("LEFT JOIN LATERAL (SELECT * FROM {table} {alias} WHERE {on} LIMIT 1) {alias} ON TRUE")
        }
    };
    always.iter().chain(more).map(join).collect::<Vec<_>>().join(" ")
}

/// The one definition of what is due. A model's permanent failure leaves the rules' verdict, which ages like any other.
/// To a run without a model, other settings and rules are no reason to revisit what a model said.
fn need(dialect: Dialect) -> String {
    let checked = dialect.epoch_seconds("l.checked_at");
    let unsettled = "(l.status IN ('ambiguous', 'not_found') OR l.decided_by = 'guess')";
    format!(
        "CASE
            WHEN d.lookup_id IS NOT NULL AND a.lookup_id IS NULL THEN NULL
            WHEN l.run_id = $3 AND NOT l.search_again OR f.run_id = $3 THEN NULL
            WHEN f.permanent AND f.stage <> 'agent' AND NOT $9 THEN NULL
            WHEN l.id IS NULL OR l.status = 'failed' AND f.id IS NULL THEN 'new'
            WHEN l.search_again OR {unsettled}
                AND (l.checked_at < $10 AND {checked} + $5 * l.wait_factor <= $4 OR l.checked_at > $11) THEN 'stale'
            WHEN f.id IS NOT NULL AND (NOT f.permanent OR $9) THEN 'retry'
            WHEN $8 OR {unsettled} AND l.guessing <> $7 THEN 'rejudge'
            WHEN l.by_model AND NOT $13 THEN NULL
            WHEN {unsettled} AND l.judged_with <> $6 THEN 'rejudge'
            WHEN l.judged_with <> $6 OR COALESCE(l.rules_version, 0) <> $12 THEN 'recheck'
        END"
    )
}

fn read_due(row: &Row) -> Result<DueLookup> {
    Ok(DueLookup {
        id: row.get("lookup_id")?,
        line: Some(row.number("line")?).filter(|&line| line > 0),
        query: row.json::<Option<Query>>("query")?.unwrap_or_default(),
        need: row.word("need")?.unwrap_or(Need::New),
        failed_at: row.get("failed_at")?,
        checked_at: row.get("checked_at")?,
        wait_factor: row.number("wait_factor")?,
        by_model: row.get::<Option<bool>>("by_model")?.unwrap_or_default(),
        former_until: row.get("former_until")?,
    })
}

impl Store {
    /// The lookups with this need, or with any.
    pub async fn due_lookups(&self, among: Among, criteria: &Criteria, wanted: Option<Need>) -> Result<Vec<DueLookup>> {
        let ((table, tail, values), need) = (among.clauses(self.dialect()), need(self.dialect()));
        let wanted = wanted.map_or("IS NOT NULL".into(), |need| format!("= '{}'", <&str>::from(need)));
        let failure = ("failures", "f", "f.subject = 'lookup:' || k.lookup_id AND f.resolved_at IS NULL");
        let joins = joins(self.dialect(), &[failure]);
        let query = format!(
            "SELECT k.lookup_id, k.line, CAST(k.query AS TEXT) AS query, {need} AS need, f.failed_at, l.checked_at,
                    CASE WHEN NOT l.search_again THEN l.wait_factor END AS wait_factor, l.by_model, l.former_until
             FROM {table} {joins} WHERE {need} {wanted} AND {tail}"
        );
        self.fetch(sql(query, values.into_iter().chain(criteria.params()))).await?.iter().map(read_due).collect()
    }

    /// Which of these lookups are due, whether or not a list holds them. Their `query` is left empty.
    pub async fn due_among(&self, lookup_ids: Vec<String>, criteria: &Criteria) -> Result<Vec<DueLookup>> {
        self.due_lookups(Among::Ids(lookup_ids), criteria, None).await
    }

    /// Most runs have nothing to refresh, and an index can say so without a pass over the list.
    pub async fn may_have_refreshes(&self, criteria: &Criteria) -> Result<bool> {
        let any = "SELECT COUNT(*) AS n WHERE EXISTS (SELECT 1 FROM restaurants WHERE checked_at < $1)
                   OR EXISTS (SELECT 1 FROM restaurants WHERE checked_at > $2)
                   OR EXISTS (SELECT 1 FROM failures WHERE resolved_at IS NULL AND stage = 'refresh')";
        Ok(self.count(sql(any, params![criteria.stale_before(), stale_after(criteria.stale_before())])).await? > 0)
    }

    /// The restaurants of these lookups that are due for `chore`.
    pub async fn due_places_among(
        &self,
        lookup_ids: Vec<String>,
        criteria: &Criteria,
        chore: &PlaceChore,
    ) -> Result<Vec<DuePlace>> {
        self.due_places(Among::Ids(lookup_ids), criteria, chore).await
    }

    /// The matched restaurants that are due for `chore`, once for each lookup that leads to them.
    pub async fn due_places(&self, among: Among, criteria: &Criteria, chore: &PlaceChore) -> Result<Vec<DuePlace>> {
        let (table, tail, values) = among.clauses(self.dialect());
        let mut values: Vec<_> = values.into_iter().chain(params![criteria.run_id, criteria.retry_failed]).collect();
        let (subject, checked, is_stale) = match chore {
            PlaceChore::Refresh => {
                values.extend(params![criteria.stale_before(), stale_after(criteria.stale_before())]);
                ("refresh", "r.checked_at", "r.checked_at < $5 OR r.checked_at > $6".into())
            }
            PlaceChore::Reviews(due) => {
                let (condition, more) = reviews::due_condition(due, latest_credible_time(), self.dialect(), 5);
                values.extend(more);
                ("reviews", "c.checked_at", condition)
            }
        };
        let matched =
            "r.id = CASE WHEN d.lookup_id IS NULL THEN l.place_id WHEN a.lookup_id IS NULL THEN d.place_id END";
        let failed = format!("f.subject = '{subject}:' || r.id AND f.resolved_at IS NULL");
        let more =
            [("restaurants", "r", matched), ("review_checks", "c", "c.place_id = r.id"), ("failures", "f", &failed)];
        let joins = joins(self.dialect(), &more);
        let query = format!(
            "SELECT r.id, k.lookup_id, k.line, f.id AS failure_id, {checked} AS checked_at
             FROM {table} {joins} WHERE CASE
                 WHEN r.id IS NULL THEN FALSE
                 WHEN f.id IS NOT NULL THEN f.run_id <> $3 AND (NOT f.permanent OR $4)
                 ELSE {is_stale}
             END AND {tail}"
        );
        let read = |row: &Row| {
            Ok(DuePlace {
                id: row.get("id")?,
                owner: row.get("lookup_id")?,
                line: row.number("line")?,
                has_failed: row.number("failure_id")? > 0,
                checked_at: row.get("checked_at")?,
            })
        };
        self.fetch(sql(query, values)).await?.iter().map(read).collect()
    }
}
