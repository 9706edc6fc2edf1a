//! One way to run a statement on either database.

mod message;
mod row;

use std::fmt::Write;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, SubsecRound, Utc};
use serde::Serialize;
use sqlx::pool::PoolConnection;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::sqlite::SqliteArguments;
use sqlx::{AssertSqlSafe, Postgres, Sqlite, Transaction};
use tokio::time::Instant;

pub(super) use self::message::{read_message, stored_message};
pub use self::row::Row;
use super::Result;
use crate::domain::failure::DatabaseErrorKind;
use crate::domain::place::Fact;
use crate::messages::{Message, to_stored_json};

const ROWS_PER_INSERT: usize = 64;
/// A server that vanishes without closing the connection must not hang the job.
const POSTGRES_DEADLINE: Duration = Duration::from_mins(2);
/// How long a row or a table that another program has locked in Postgres is waited for.
pub const LOCK_WAIT: Duration = Duration::from_secs(20);
const LOCK_RETRY_PAUSE: Duration = Duration::from_millis(1500);

/// The few things that the two databases spell differently.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    /// `column` is in the list bound as `$number`.
    pub fn among(self, column: &str, number: usize) -> String {
        match self {
            Self::Sqlite => format!("{column} IN (SELECT value FROM json_each(${number}))"),
            Self::Postgres => format!("{column} = ANY(${number})"),
        }
    }

    /// `column` is in the list of numbers bound as `$number`.
    pub fn among_numbers(self, column: &str, number: usize) -> String {
        match self {
            Self::Sqlite => format!("{column} IN (SELECT CAST(value AS INTEGER) FROM json_each(${number}))"),
            Self::Postgres => format!("{column} = ANY(CAST(${number} AS BIGINT[]))"),
        }
    }

    pub fn epoch_seconds(self, column: &str) -> String {
        match self {
            Self::Sqlite => format!("unixepoch({column}, 'subsec')"),
            Self::Postgres => format!("date_part('epoch', {column})"),
        }
    }
}

/// What a column holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnType {
    Bool,
    Int,
    Real,
    Text,
    Time,
    Bytes,
    Json,
}

/// A bound value. Even a NULL has a type, because Postgres asks.
#[derive(Clone)]
pub enum Param {
    Bool(bool),
    Int(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
    Time(Option<DateTime<Utc>>),
    Bytes(Vec<u8>),
    /// Only for [`Connection::insert`], which casts it. Read it back with `CAST(column AS TEXT)`.
    Json(String),
    List(Vec<String>),
    /// For the types whose own variant has no room for it.
    Null(ColumnType),
}

macro_rules! params_from {
    ($($from:ty: $value:ident => $param:expr;)*) => {
        $(impl From<$from> for Param {
            fn from($value: $from) -> Self {
                $param
            }
        })*
    };
}

params_from! {
    bool: value => Self::Bool(value);
    i64: value => Self::Int(Some(value));
    u64: value => Some(value).into();
    usize: value => (value as u64).into();
    Option<u64>: value => Self::Int(value.map(|number| number.try_into().unwrap_or(i64::MAX)));
    f64: value => Self::Real(Some(value));
    Option<f64>: value => Self::Real(value);
    &str: value => Some(value).into();
    &Message: value => value.to_string().into();
    &String: value => value.as_str().into();
    String: value => Some(value).into();
    Option<&str>: value => value.map(str::to_owned).into();
    // Postgres refuses NUL, and one stray byte from a service must not fail a whole batch.
    Option<String>: value => Self::Text(value.map(|text| if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }));
    &Option<String>: value => value.as_deref().into();
    DateTime<Utc>: value => Some(value).into();
    Option<DateTime<Utc>>: value => Self::Time(value.map(|time| time.trunc_subsecs(3)));
    Vec<String>: value => Self::List(value);
    &[u64]: value => Self::List(value.iter().map(u64::to_string).collect());
    &[String]: value => value.to_vec().into();
    Fact<'_>: value => match value {
        Fact::Text(text) => text.into(),
        Fact::Number(number) => number.into(),
    };
}

impl Param {
    pub fn json(value: &impl Serialize) -> Self {
        let text = to_stored_json(value);
        if !text.contains(r"\u0000") {
            return Self::Json(text);
        }
        let between_backslashes = text.split(r"\\").map(|part| part.replace(r"\u0000", "\u{fffd}"));
        Self::Json(between_backslashes.collect::<Vec<_>>().join(r"\\"))
    }
}

/// Builds a row of [`Param`]s from anything that converts to one.
macro_rules! params {
    ($($value:expr),* $(,)?) => { [$($crate::store::sql::Param::from($value)),*] };
}
pub(super) use params;

/// A statement with `$1` placeholders. Its text is ours alone; everything from outside is bound.
#[derive(Clone)]
pub struct Sql {
    text: String,
    params: Vec<Param>,
}

pub fn sql(text: impl Into<String>, params: impl IntoIterator<Item = Param>) -> Sql {
    Sql { text: text.into(), params: params.into_iter().collect() }
}

impl Sql {
    fn for_sqlite(self) -> Query<'static, Sqlite, SqliteArguments> {
        self.params.into_iter().fold(sqlx::query(AssertSqlSafe(self.text)), |query, param| match param {
            Param::Bool(value) => query.bind(value),
            Param::Int(value) => query.bind(value),
            Param::Real(value) => query.bind(value),
            Param::Text(value) => query.bind(value),
            // Text of one width, so that times sort.
            Param::Time(value) => query.bind(value.map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true))),
            Param::Bytes(value) => query.bind(value),
            Param::Json(value) => query.bind(value),
            Param::List(values) => query.bind(sqlx::types::Json(values)),
            Param::Null(_) => query.bind(None::<String>),
        })
    }

    fn for_postgres(self) -> Query<'static, Postgres, PgArguments> {
        // A kept plan that was made while a table was small would look for a list by scanning it, as it grows.
        let keeps_plan = !self.params.iter().any(|param| matches!(param, Param::List(_)));
        self.params.into_iter().fold(sqlx::query(AssertSqlSafe(self.text)).persistent(keeps_plan), |query, param| {
            match param {
                Param::Bool(value) => query.bind(value),
                Param::Int(value) => query.bind(value),
                Param::Real(value) => query.bind(value),
                Param::Text(value) => query.bind(value),
                Param::Time(value) => query.bind(value),
                Param::Bytes(value) => query.bind(value),
                Param::Json(value) => query.bind(value),
                Param::List(values) => query.bind(values),
                Param::Null(ColumnType::Bool) => query.bind(None::<bool>),
                Param::Null(ColumnType::Bytes) => query.bind(None::<Vec<u8>>),
                Param::Null(_) => query.bind(None::<String>),
            }
        })
    }
}

/// A connection for reading, or a transaction that rolls back unless it is committed.
pub struct Connection(pub(super) Held);

pub(super) enum Held {
    Sqlite(PoolConnection<Sqlite>),
    SqliteWrite(Transaction<'static, Sqlite>),
    Postgres(PoolConnection<Postgres>),
    PostgresWrite(Transaction<'static, Postgres>),
}

impl Connection {
    pub(super) fn dialect(&self) -> Dialect {
        match self.0 {
            Held::Sqlite(_) | Held::SqliteWrite(_) => Dialect::Sqlite,
            Held::Postgres(_) | Held::PostgresWrite(_) => Dialect::Postgres,
        }
    }

    /// Returns how many rows an `INSERT`, `UPDATE` or `DELETE` changed.
    pub(super) async fn execute(&mut self, statement: Sql) -> Result<u64> {
        Ok(match &mut self.0 {
            Held::Sqlite(held) => statement.for_sqlite().execute(&mut **held).await?.rows_affected(),
            Held::SqliteWrite(held) => statement.for_sqlite().execute(&mut **held).await?.rows_affected(),
            Held::Postgres(held) => in_time(statement.for_postgres().execute(&mut **held)).await?.rows_affected(),
            Held::PostgresWrite(held) => in_time(statement.for_postgres().execute(&mut **held)).await?.rows_affected(),
        })
    }

    pub(super) async fn fetch(&mut self, query: Sql) -> Result<Vec<Row>> {
        Ok(match &mut self.0 {
            Held::Sqlite(held) => Row::all(query.for_sqlite().fetch_all(&mut **held).await?),
            Held::SqliteWrite(held) => Row::all(query.for_sqlite().fetch_all(&mut **held).await?),
            Held::Postgres(held) => Row::all(in_time(query.for_postgres().fetch_all(&mut **held)).await?),
            Held::PostgresWrite(held) => Row::all(in_time(query.for_postgres().fetch_all(&mut **held)).await?),
        })
    }

    /// The first column of each row.
    pub(super) async fn texts(&mut self, query: Sql) -> Result<Vec<String>> {
        self.fetch(query).await?.iter().map(Row::first).collect()
    }

    /// The rows of `select` whose `column` is one of `values`. No values cost no query.
    pub(super) async fn fetch_among(&mut self, select: &str, column: &str, values: &[String]) -> Result<Vec<Row>> {
        if values.is_empty() {
            return Ok(Vec::new());
        }
        self.fetch(sql(format!("{select} WHERE {}", self.dialect().among(column, 1)), params![values])).await
    }

    /// Runs `statement` on the rows whose `column` is one of `values`.
    pub(super) async fn execute_among(&mut self, statement: &str, column: &str, values: &[String]) -> Result<()> {
        self.fetch_among(statement, column, values).await.map(drop)
    }

    /// The column `n` of the first row, or 0.
    pub(super) async fn count(&mut self, query: Sql) -> Result<u64> {
        self.fetch(query).await?.first().map_or(Ok(0), |row| row.number("n"))
    }

    /// `INSERT INTO {target} VALUES {rows} {tail}`.
    pub(super) async fn insert(
        &mut self,
        target: &str,
        rows: Vec<impl IntoIterator<Item = Param, IntoIter: Send> + Send>,
        tail: &str,
    ) -> Result<()> {
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            // Powers of two keep the number of prepared statements small.
            let count = (1 << rows.len().ilog2()).min(ROWS_PER_INSERT);
            let params: Vec<Param> = rows.by_ref().take(count).flatten().collect();
            let values = placeholders(self.dialect(), params.len() / count, &params);
            self.execute(Sql { text: format!("INSERT INTO {target} VALUES {values} {tail}"), params }).await?;
        }
        Ok(())
    }

    pub async fn commit(self) -> Result<()> {
        match self.0 {
            Held::SqliteWrite(transaction) => Ok(transaction.commit().await?),
            Held::PostgresWrite(transaction) => in_time(transaction.commit()).await,
            Held::Sqlite(_) | Held::Postgres(_) => Ok(()),
        }
    }
}

/// `ON CONFLICT {key} DO UPDATE`, setting each of the comma-separated `columns` to its new value.
pub fn or_update(key: &str, columns: &str) -> String {
    let assignments: Vec<_> =
        columns.split(',').map(str::trim).map(|name| format!("{name} = excluded.{name}")).collect();
    format!("ON CONFLICT {key} DO UPDATE SET {}", assignments.join(", "))
}

fn placeholders(dialect: Dialect, width: usize, params: &[Param]) -> String {
    let mut text = String::from("(");
    for (index, param) in params.iter().enumerate() {
        if index > 0 {
            text.push_str(if index % width == 0 { "),(" } else { "," });
        }
        let _ = match (dialect, param) {
            // SQLite takes `$2` for a name, and finds names by a linear search.
            (Dialect::Sqlite, _) => write!(text, "?"),
            (Dialect::Postgres, Param::Json(_) | Param::Null(ColumnType::Json)) => {
                write!(text, "${}::jsonb", index + 1)
            }
            (Dialect::Postgres, _) => write!(text, "${}", index + 1),
        };
    }
    text + ")"
}

/// A name from outside, as an identifier of either database.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Runs a whole transaction again while another program holds a row that it needs, for up to [`LOCK_WAIT`].
/// Between tries it holds no lock, so other runs carry on.
pub async fn retry_while_locked<T, F: Future<Output = Result<T>>>(mut transaction: impl FnMut() -> F) -> Result<T> {
    let (started, mut warned) = (Instant::now(), false);
    loop {
        match transaction().await {
            Err(error) if error.kind == DatabaseErrorKind::Locked && started.elapsed() < LOCK_WAIT => {}
            outcome => return outcome,
        }
        if !std::mem::replace(&mut warned, true) {
            tracing::warn!("{}", msg!("database-waiting", seconds = LOCK_WAIT.as_secs()));
        }
        tokio::time::sleep(LOCK_RETRY_PAUSE).await;
    }
}

/// Boxes the driver's future, which is large enough to swell every future that awaits it.
pub fn within_deadline<T>(work: impl Future<Output = sqlx::Result<T>>) -> impl Future<Output = sqlx::Result<T>> {
    let limited = Box::pin(tokio::time::timeout(POSTGRES_DEADLINE, work));
    async { limited.await.unwrap_or(Err(sqlx::Error::PoolTimedOut)) }
}

/// The same with the error explained.
pub fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> impl Future<Output = Result<T>> {
    let limited = within_deadline(work);
    async { Ok(limited.await?) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_lock_that_lasts_is_a_temporary_failure_after_the_stated_wait() {
        let started = Instant::now();
        let locked =
            || async { Err::<(), _>(DatabaseErrorKind::Locked.error(msg!("database-locked", cause = "55P03"))) };
        assert!(!retry_while_locked(locked).await.unwrap_err().needs_person());
        assert!((LOCK_WAIT..=LOCK_WAIT + LOCK_RETRY_PAUSE).contains(&started.elapsed()));
    }
}
