//! One way to run a statement on either database.

mod row;

use std::fmt::Write;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, SubsecRound, Utc};
use rusqlite::types::ToSqlOutput;
use rusqlite::{Connection, ToSql, params_from_iter};
use serde::Serialize;
use sqlx::pool::PoolConnection;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Postgres, Transaction};
use tokio::time::Instant;

pub use self::row::Row;
use super::Result;
use super::connect::pool::Lease;
use super::errors::is_locked;
use crate::messages::Message;

const ROWS_PER_INSERT: usize = 256;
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

    /// `table WHERE` its `column` is in that list, which must have no duplicates. It spares SQLite a temporary index.
    pub fn rows_among(self, table: &str, column: &str, number: usize) -> String {
        match self {
            Self::Sqlite => format!("json_each(${number}) CROSS JOIN {table} WHERE {column} = value"),
            Self::Postgres => format!("{table} WHERE {}", self.among(column, number)),
        }
    }

    /// The list bound as `$number`, as a table with the column `value`.
    pub fn list_as_table(self, number: usize) -> String {
        match self {
            Self::Sqlite => format!("json_each(${number})"),
            Self::Postgres => format!("unnest(${number}) AS list (value)"),
        }
    }

    pub fn epoch_seconds(self, column: &str) -> String {
        match self {
            Self::Sqlite => format!("unixepoch({column}, 'subsec')"),
            Self::Postgres => format!("date_part('epoch', {column})"),
        }
    }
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
    /// Only for [`Link::insert`], which casts it. Read it back with `CAST(column AS TEXT)`.
    Json(String),
    List(Vec<String>),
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
}

impl Param {
    pub fn json(value: &impl Serialize) -> Self {
        let text = serde_json::to_string(value).unwrap_or_else(|_| "null".into());
        if !text.contains(r"\u0000") {
            return Self::Json(text);
        }
        let between_backslashes = text.split(r"\\").map(|part| part.replace(r"\u0000", "\u{fffd}"));
        Self::Json(between_backslashes.collect::<Vec<_>>().join(r"\\"))
    }
}

impl ToSql for Param {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Bool(value) => value.to_sql(),
            Self::Int(value) => value.to_sql(),
            Self::Real(value) => value.to_sql(),
            Self::Text(value) => value.to_sql(),
            Self::Time(value) => {
                Ok(ToSqlOutput::Owned(value.map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true)).into()))
            }
            Self::Bytes(value) => value.to_sql(),
            Self::Json(value) => value.to_sql(),
            Self::List(values) => Ok(serde_json::to_string(values).unwrap_or_default().into()),
        }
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
    pub fn fetch_from_sqlite(&self, connection: &Connection) -> rusqlite::Result<Vec<Row>> {
        let mut statement = connection.prepare_cached(&self.text)?;
        // SQLite takes `$2` for a name, and numbers the names as they come.
        for index in 1..=statement.parameter_count() {
            let name = statement.parameter_name(index).unwrap_or_default();
            let param = name.get(1..).and_then(|number| self.params.get(number.parse::<usize>().ok()?.checked_sub(1)?));
            let param = param.ok_or_else(|| rusqlite::Error::InvalidParameterName(name.into()))?;
            statement.raw_bind_parameter(index, param)?;
        }
        Row::all_from_sqlite(statement.raw_query())
    }

    fn for_postgres(self, is_writing: bool) -> Query<'static, Postgres, PgArguments> {
        // A kept plan that was made while a table was small would look for a list by scanning it, as it grows.
        let keeps_plan = !(is_writing && self.params.iter().any(|param| matches!(param, Param::List(_))));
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
            }
        })
    }
}

/// A connection for reading, or a transaction that rolls back unless it is committed.
pub(super) enum Link {
    Sqlite(Lease),
    Postgres(PoolConnection<Postgres>),
    PostgresWrite(Transaction<'static, Postgres>),
}

impl Link {
    pub fn dialect(&self) -> Dialect {
        match self {
            Self::Sqlite(_) => Dialect::Sqlite,
            Self::Postgres(_) | Self::PostgresWrite(_) => Dialect::Postgres,
        }
    }

    /// For a write transaction, which waits for no lock. Handing its statements to a thread costs more than they do.
    pub fn inline(mut self) -> Self {
        if let Self::Sqlite(lease) = &mut self {
            lease.is_inline = true;
        }
        self
    }

    /// Returns how many rows an `INSERT`, `UPDATE` or `DELETE` changed.
    pub async fn execute(&mut self, statement: Sql) -> Result<u64> {
        let (connection, is_writing) = match self {
            Self::Sqlite(lease) => {
                let execute = move |connection: &Connection| {
                    statement.fetch_from_sqlite(connection)?;
                    Ok(connection.changes())
                };
                return lease.run(execute).await;
            }
            Self::Postgres(link) => (&mut **link, false),
            Self::PostgresWrite(link) => (&mut **link, true),
        };
        Ok(in_time(statement.for_postgres(is_writing).execute(connection)).await?.rows_affected())
    }

    pub async fn fetch(&mut self, query: Sql) -> Result<Vec<Row>> {
        let (connection, is_writing) = match self {
            Self::Sqlite(lease) => return lease.run(move |connection| Ok(query.fetch_from_sqlite(connection)?)).await,
            Self::Postgres(link) => (&mut **link, false),
            Self::PostgresWrite(link) => (&mut **link, true),
        };
        Ok(in_time(query.for_postgres(is_writing).fetch_all(connection))
            .await?
            .into_iter()
            .map(Row::Postgres)
            .collect())
    }

    /// The column `n` of the first row, or 0.
    pub async fn count(&mut self, query: Sql) -> Result<u64> {
        self.fetch(query).await?.first().map_or(Ok(0), |row| row.number("n"))
    }

    /// `INSERT INTO {target} VALUES {rows} {tail}`.
    pub async fn insert<const N: usize>(&mut self, target: &str, rows: Vec<[Param; N]>, tail: &str) -> Result<()> {
        self.insert_flat(target, N, rows.into_flattened(), tail).await
    }

    async fn insert_flat(&mut self, target: &str, width: usize, params: Vec<Param>, tail: &str) -> Result<()> {
        if let (Self::Sqlite(lease), false) = (&self, params.is_empty()) {
            // A statement of many rows would be no quicker here, and would take far more memory.
            let text = format!("INSERT INTO {target} VALUES ({}) {tail}", vec!["?"; width].join(","));
            let insert = move |connection: &Connection| {
                let mut statement = connection.prepare_cached(&text)?;
                Ok(params.chunks(width).try_for_each(|row| statement.execute(params_from_iter(row)).map(drop))?)
            };
            return lease.run(insert).await;
        }
        let mut rows_left = params.len() / width;
        let mut params = params.into_iter();
        while rows_left > 0 {
            // Powers of two keep the number of prepared statements small.
            let rows = (1 << rows_left.ilog2()).min(ROWS_PER_INSERT);
            let params: Vec<Param> = params.by_ref().take(rows * width).collect();
            let text = format!("INSERT INTO {target} VALUES {} {tail}", placeholders(width, &params));
            self.execute(Sql { text, params }).await?;
            rows_left -= rows;
        }
        Ok(())
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(lease) => lease.run_script("COMMIT").await,
            Self::PostgresWrite(transaction) => in_time(transaction.commit()).await,
            Self::Postgres(_) => Ok(()),
        }
    }
}

/// `ON CONFLICT {key} DO UPDATE`, setting each of the comma-separated `columns` to its new value.
pub fn or_update(key: &str, columns: &str) -> String {
    let assignments: Vec<_> =
        columns.split(',').map(str::trim).map(|name| format!("{name} = excluded.{name}")).collect();
    format!("ON CONFLICT {key} DO UPDATE SET {}", assignments.join(", "))
}

fn placeholders(width: usize, params: &[Param]) -> String {
    let mut text = String::from("(");
    for (index, param) in params.iter().enumerate() {
        if index > 0 {
            text.push_str(if index % width == 0 { "),(" } else { "," });
        }
        let _ = write!(text, "${}{}", index + 1, if matches!(param, Param::Json(_)) { "::jsonb" } else { "" });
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
            Err(error) if is_locked(&error) && started.elapsed() < LOCK_WAIT => {}
            outcome => return outcome,
        }
        if !std::mem::replace(&mut warned, true) {
            tracing::warn!("{}", msg!("database-waiting", seconds = LOCK_WAIT.as_secs()));
        }
        tokio::time::sleep(LOCK_RETRY_PAUSE).await;
    }
}

/// Boxes the driver's future, which is large enough to swell every future that awaits it.
pub fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> impl Future<Output = Result<T>> {
    let limited = Box::pin(tokio::time::timeout(POSTGRES_DEADLINE, work));
    async { Ok(limited.await.unwrap_or(Err(sqlx::Error::PoolTimedOut))?) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::errors::temporary;

    #[tokio::test(start_paused = true)]
    async fn a_lock_that_lasts_is_a_temporary_failure_after_the_stated_wait() {
        let started = Instant::now();
        let locked = || async { Err::<(), _>(temporary(msg!("database-locked", cause = "55P03"))) };
        assert!(!retry_while_locked(locked).await.unwrap_err().needs_person);
        assert!((LOCK_WAIT..=LOCK_WAIT + LOCK_RETRY_PAUSE).contains(&started.elapsed()));
    }
}
