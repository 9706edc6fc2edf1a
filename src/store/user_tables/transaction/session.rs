//! What the three databases spell differently when a user's table is written.

use std::path::Path;

use serde_json::Value;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, MySqlConnection, PgConnection, Row, SqliteConnection};

use super::{LiveRow, Table, refused};
use crate::domain::written::cell_of;
use crate::store::connect::sqlite::BUSY_WAIT;
use crate::store::errors::needs_person;
use crate::store::sql::{in_time, quoted, within_deadline};
use crate::store::user_tables::{find_postgres_table, mysql, put_our_schema_last, sqlite_value};
use crate::store::{Location, Result};

/// A connection with a transaction open.
pub(super) enum Session {
    Sqlite(SqliteConnection),
    Postgres(Box<PgConnection>),
    Mysql(MySqlConnection),
}

pub(super) async fn open_sqlite(path: &Path) -> sqlx::Result<SqliteConnection> {
    // With no spilling, readers are kept out only during the commit.
    let options = SqliteConnectOptions::new().filename(path).busy_timeout(BUSY_WAIT).pragma("cache_spill", "off");
    options.disable_statement_logging().connect().await
}

impl Session {
    pub async fn begin(location: &Location, name: &str) -> Result<(Self, Table)> {
        let (session, table, is_view) = match location {
            Location::Sqlite(path) if !path.is_file() => return Err(needs_person(msg!("loading-no-database"))),
            Location::Sqlite(path) => {
                let mut connection = open_sqlite(path).await?;
                sqlx::raw_sql("BEGIN IMMEDIATE")
                    .execute(&mut connection)
                    .await
                    .map_err(|error| refused(name, error))?;
                let kind = sqlx::query_scalar("SELECT type = 'view' FROM pragma_table_list(?)").bind(name);
                let is_view = kind.fetch_optional(&mut connection).await?;
                let is_view = is_view.ok_or_else(|| needs_person(msg!("write-back-table-gone", name)))?;
                let columns = sqlx::query_as("SELECT name, UPPER(type) FROM pragma_table_xinfo(?)").bind(name);
                let columns = columns.fetch_all(&mut connection).await?;
                (Self::Sqlite(connection), Table { name: quoted(name), columns }, is_view)
            }
            Location::Postgres(server) => {
                let mut connection = server.clone().connect().await?;
                let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET CONSTRAINTS ALL IMMEDIATE";
                in_time(sqlx::raw_sql(begin).execute(&mut connection)).await?;
                put_our_schema_last(&mut connection, name).await?;
                let table = find_postgres_table(&mut connection, name).await?;
                let kind = sqlx::query_scalar("SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = to_regclass($1)");
                let is_view = in_time(kind.bind(&table).fetch_one(&mut connection)).await?;
                // A cast to a type with its length would cut a long value short without an error.
                let columns = "SELECT CAST(attname AS TEXT), format_type(atttypid, -1) FROM pg_attribute
                               WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
                let columns = in_time(sqlx::query_as(columns).bind(&table).fetch_all(&mut connection)).await?;
                (Self::Postgres(Box::new(connection)), Table { name: table, columns }, is_view)
            }
            Location::Mysql(server) => {
                let mut connection = server.connect().await?;
                let table = mysql::find(&mut connection, name).await?;
                if !(table.is_view || table.has_transactions) {
                    return Err(needs_person(msg!("mysql-no-transactions", name)));
                }
                in_time(sqlx::raw_sql("START TRANSACTION").execute(&mut connection)).await?;
                (Self::Mysql(connection), Table { name: table.name, columns: table.columns }, table.is_view)
            }
        };
        if is_view { Err(needs_person(msg!("write-back-view", name))) } else { Ok((session, table)) }
    }

    pub fn quoted(&self, name: &str) -> String {
        if matches!(self, Self::Mysql(_)) { mysql::backquoted(name) } else { quoted(name) }
    }

    /// A column as the text that a load reads. A prepared statement would otherwise be answered in binary.
    pub fn readable(&self, column: &str) -> String {
        let column = self.quoted(column);
        match self {
            Self::Sqlite(_) => column,
            Self::Postgres(_) => format!("CASE WHEN num_nulls({column}) = 0 THEN format('%s', {column}) END"),
            Self::Mysql(_) => format!("CONCAT({column})"),
        }
    }

    /// The id column, as it is compared with [`Self::bind_id`].
    pub fn id(&self, column: &str, column_type: &str) -> String {
        match (self, column_type) {
            // Such a column converts nothing, so its 7 is not equal to '7'.
            (Self::Sqlite(_), "" | "ANY") => format!("CAST({} AS TEXT)", quoted(column)),
            _ => self.quoted(column),
        }
    }

    /// Adds a value to `bound`, and returns what stands for it in the statement.
    pub fn bind(&self, value: Value, column_type: &str, bound: &mut Vec<Value>) -> String {
        bound.push(value);
        match self {
            Self::Postgres(_) => format!("CAST(${} AS {column_type})", bound.len()),
            Self::Sqlite(_) | Self::Mysql(_) => "?".into(),
        }
    }

    pub fn bind_id(&self, id: &str, column_type: &str, bound: &mut Vec<Value>) -> String {
        let mark = self.bind(id.into(), column_type, bound);
        let is = |kinds: &[&str]| kinds.iter().any(|kind| column_type.starts_with(kind));
        match self {
            // MySQL compares a number with text as two floats, to which ids of 18 digits are all alike.
            Self::Mysql(_) if is(&["bigint", "decimal"]) => "CAST(? AS DECIMAL(65, 10))".into(),
            Self::Sqlite(_) | Self::Mysql(_) if is(&["BLOB", "binary", "varbinary"]) && id.starts_with(r"\x") => {
                "UNHEX(SUBSTR(?, 3))".into()
            }
            _ => mark,
        }
    }

    pub async fn fetch(&mut self, statement: String, bound: Vec<Value>) -> sqlx::Result<Vec<LiveRow>> {
        let statement = AssertSqlSafe(statement);
        let texts = bound.iter().map(|value| (!value.is_null()).then(|| cell_of(value)));
        match self {
            Self::Sqlite(connection) => {
                let query = bound.iter().zip(texts).fold(sqlx::query(statement), |query, (value, text)| {
                    match (value.as_i64(), value.as_f64()) {
                        (Some(whole), _) => query.bind(whole),
                        (_, Some(number)) => query.bind(number),
                        _ => query.bind(text),
                    }
                });
                let rows = query.persistent(false).fetch_all(connection).await?;
                rows.iter().map(|row| (0..row.len()).map(|index| sqlite_value(row, index)).collect()).collect()
            }
            Self::Postgres(connection) => {
                let query = texts.fold(sqlx::query(statement), sqlx::query::Query::bind).persistent(false);
                let rows = within_deadline(query.fetch_all(&mut **connection)).await?;
                let value =
                    |row: &sqlx::postgres::PgRow, index| row.try_get::<Option<String>, _>(index).map(Value::from);
                rows.iter().map(|row| (0..row.len()).map(|index| value(row, index)).collect()).collect()
            }
            Self::Mysql(connection) => {
                let query = texts.fold(sqlx::query(statement), sqlx::query::Query::bind).persistent(false);
                let rows = within_deadline(query.fetch_all(connection)).await?;
                rows.iter().map(|row| Ok(mysql::texts(row)?.into_iter().map(Value::from).collect())).collect()
            }
        }
    }

    pub async fn run(&mut self, statement: &'static str) -> sqlx::Result<()> {
        let statement = sqlx::raw_sql(statement);
        match self {
            Self::Sqlite(connection) => statement.execute(connection).await.map(drop),
            Self::Postgres(connection) => within_deadline(statement.execute(&mut **connection)).await.map(drop),
            Self::Mysql(connection) => within_deadline(statement.execute(connection)).await.map(drop),
        }
    }

    /// The transaction has ended, so a failure here loses nothing.
    pub async fn close(self) {
        let _ = match self {
            Self::Sqlite(connection) => connection.close().await,
            Self::Postgres(connection) => connection.close().await,
            Self::Mysql(connection) => connection.close().await,
        };
    }
}
