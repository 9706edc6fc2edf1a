//! Reading a list from the user's own table or query. Only [`TableTransaction`] can write.

mod mysql;
mod transaction;

use std::time::Duration;

use futures_util::TryStreamExt;
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Column, Connection, PgConnection, Row, TypeInfo, ValueRef};

pub use self::transaction::{LiveRow, RowUpdate, TableTransaction};
use super::connect::postgres::{Server, search_path};
use super::connect::sqlite::SqliteFile;
use super::errors::{cause_of, needs_person};
use super::schema::our_postgres_names;
use super::sql::{in_time, quoted};
use super::{Location, Result};
use crate::domain::failure::DatabaseError;
use crate::domain::text::pattern;
use crate::domain::written::cell_of;

const FETCH: &str = "FETCH 500 FROM list";
/// The user's query may be slow, but a server that vanishes must not hang the job.
const FETCH_DEADLINE: Duration = Duration::from_mins(30);

/// Which rows make the list.
#[derive(Clone, Debug)]
pub enum TableSelection {
    Table(String),
    Query(String),
}

impl TableSelection {
    pub fn table(&self) -> Option<String> {
        if let Self::Table(name) = self { Some(name.clone()) } else { None }
    }
}

/// Takes the header first, and then each row.
pub type RecordSink<'a> = dyn FnMut(Vec<String>) -> std::io::Result<()> + Send + 'a;

impl Location {
    /// Streams the rows as text, in one read-only transaction. NULL is empty. With no row, there is no header either.
    pub async fn read_records(&self, selection: &TableSelection, sink: &mut RecordSink<'_>) -> Result<()> {
        let mut records = Records { sink, has_header: false };
        let read = match self {
            Self::Sqlite(path) if !path.is_file() => Err(needs_person(msg!("loading-no-database"))),
            Self::Sqlite(path) => Box::pin(read_sqlite(path, selection, &mut records)).await,
            Self::Postgres(server) => Box::pin(read_postgres(server, selection, &mut records)).await,
            Self::Mysql(server) => Box::pin(mysql::read(server, selection, &mut records)).await,
        };
        read.map_err(|error| self.named_in(&error))
    }
}

struct Records<'a, 'b> {
    sink: &'a mut RecordSink<'b>,
    has_header: bool,
}

impl Records<'_, '_> {
    fn add(&mut self, header: impl FnOnce() -> Vec<String>, cells: Vec<String>) -> Result<()> {
        let header = (!self.has_header).then(header);
        self.has_header = true;
        let written = header.into_iter().chain([cells]).try_for_each(&mut *self.sink);
        written.map_err(|error| needs_person(msg!("loading-no-temporary-file", cause = error)))
    }
}

async fn read_sqlite(path: &std::path::Path, selection: &TableSelection, records: &mut Records<'_, '_>) -> Result<()> {
    // Only a SELECT parses as a subquery, and the file is opened read-only besides.
    let query = match selection {
        TableSelection::Table(name) => format!("SELECT * FROM {}", quoted(name)),
        TableSelection::Query(query) => format!("SELECT * FROM (\n{}\n)", without_ending(query)),
    };
    transaction::finish_rollback(path).await;
    let file = SqliteFile::open(path, true).await?;
    let read = async {
        let mut rows = sqlx::query(AssertSqlSafe(query)).fetch(&file.readers);
        while let Some(row) = rows.try_next().await.map_err(|error| refused(selection, error))? {
            let cells = (0..row.len()).map(|index| Ok(cell_of(&sqlite_value(&row, index)?))).collect::<Result<_>>()?;
            records.add(|| row.columns().iter().map(|column| column.name().into()).collect(), cells)?;
        }
        file.check_unchanged()
    };
    let read = read.await;
    file.close().await;
    read
}

/// Cuts off the semicolons and comments after a query's last word, since a subquery can have no semicolon.
fn without_ending(query: &str) -> &str {
    let token = pattern(r#"(?s)--[^\n]*|/\*.*?(?:\*/|$)|('[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|[^\s;])"#);
    &query[..token.captures_iter(query).filter_map(|found| found.get(1)).last().map_or(0, |word| word.end())]
}

fn sqlite_value(row: &SqliteRow, index: usize) -> sqlx::Result<Value> {
    let value = row.try_get_raw(index)?;
    Ok(match value.type_info().name() {
        _ if value.is_null() => Value::Null,
        // SQLite's own text for a REAL is rounded, and gives a phone number a decimal point.
        "REAL" => row.try_get::<f64, _>(index)?.into(),
        "INTEGER" => row.try_get::<i64, _>(index)?.into(),
        _ => text_or_hex(row.try_get_unchecked(index)?).into(),
    })
}

fn text_or_hex(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|binary| format!(r"\x{}", hex::encode(binary.as_bytes())))
}

async fn read_postgres(server: &Server, selection: &TableSelection, records: &mut Records<'_, '_>) -> Result<()> {
    let mut connection = server.clone().connect().await?;
    // Without synchronised scans every shard reads a table that has no key in the same order.
    let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL synchronize_seqscans = off";
    in_time(sqlx::raw_sql(begin).execute(&mut connection)).await?;
    let (TableSelection::Table(text) | TableSelection::Query(text)) = selection;
    put_our_schema_last(&mut connection, text).await?;
    let query = match selection {
        TableSelection::Table(name) => select_all(&mut connection, name).await?,
        TableSelection::Query(query) => query.clone(),
    };
    // A prepared statement is one statement, so the query cannot end the transaction and go on to write.
    let declare = sqlx::query(AssertSqlSafe(format!("DECLARE list NO SCROLL CURSOR FOR {query}")));
    in_time(async { Ok(declare.execute(&mut connection).await) }).await?.map_err(|error| refused(selection, error))?;
    loop {
        // Only an unprepared statement is answered in text.
        let fetching = tokio::time::timeout(FETCH_DEADLINE, sqlx::raw_sql(FETCH).fetch_all(&mut connection));
        let rows =
            fetching.await.unwrap_or(Err(sqlx::Error::PoolTimedOut)).map_err(|error| refused(selection, error))?;
        if rows.is_empty() {
            in_time(sqlx::raw_sql("ROLLBACK").execute(&mut connection)).await?;
            return Ok(connection.close().await?);
        }
        for row in &rows {
            let text = |index| row.try_get_unchecked::<Option<String>, _>(index).map(Option::unwrap_or_default);
            let cells = (0..row.len()).map(text).collect::<sqlx::Result<_>>()?;
            records.add(|| row.columns().iter().map(|column| column.name().into()).collect(), cells)?;
        }
    }
}

/// Our `restaurants` would hide the user's, as when `--schema` is the user's name and so first in the default path.
async fn put_our_schema_last(connection: &mut PgConnection, statement: &str) -> Result<()> {
    if !our_postgres_names().iter().any(|name| statement.to_lowercase().contains(name)) {
        return Ok(());
    }
    let mut schemas = search_path(connection).await?;
    schemas.sort_by_key(|(_, is_ours)| *is_ours);
    let path = schemas.iter().map(|(schema, _)| quoted(schema)).collect::<Vec<_>>().join(", ");
    in_time(sqlx::query("SELECT set_config('search_path', $1, true)").bind(path).execute(connection)).await.map(drop)
}

/// Rows come in the primary key's order.
async fn select_all(connection: &mut PgConnection, name: &str) -> Result<String> {
    let table = find_postgres_table(connection, name).await?;
    let key = "SELECT COALESCE(' ORDER BY ' || string_agg(quote_ident(attname), ', ' ORDER BY attnum), '')
               FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey)
               WHERE indrelid = to_regclass($1) AND indisprimary";
    let order: String = in_time(sqlx::query_scalar(key).bind(&table).fetch_one(connection)).await?;
    Ok(format!("SELECT * FROM {table}{order}"))
}

/// The table's name, ready for a statement. Its schema and its own name are each tried exactly, and then as SQL reads them.
async fn find_postgres_table(connection: &mut PgConnection, name: &str) -> Result<String> {
    let spellings = |part: &str| {
        let in_quotes = part.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        [
            quoted(part),
            quoted(&in_quotes.map_or_else(|| part.to_ascii_lowercase(), |inner| inner.replace("\"\"", "\""))),
        ]
    };
    let mut candidates = Vec::from(spellings(name));
    for (dot, _) in name.match_indices('.') {
        let (schemas, tables) = (spellings(&name[..dot]), spellings(&name[dot + 1..]));
        candidates
            .extend(schemas.iter().flat_map(|schema| tables.iter().map(move |table| format!("{schema}.{table}"))));
    }
    // SQL also allows the database in front.
    candidates.extend((name.matches('.').count() == 2).then(|| name.to_owned()));
    for spelling in candidates.into_iter().filter(|spelling| !spelling.split('.').any(|part| part == "\"\"")) {
        let finding =
            sqlx::query_scalar("SELECT CAST(to_regclass($1) AS TEXT)").bind(spelling).fetch_one(&mut *connection);
        match in_time(async { Ok(finding.await) }).await? {
            Ok(Some(table)) => return Ok(table),
            Ok(None) => {}
            Err(error) => return Err(refused(&TableSelection::Table(name.into()), error)),
        }
    }
    Err(needs_person(msg!("loading-no-table", name)))
}

/// Tells a fault of the table or the query from one of the database.
fn refused(selection: &TableSelection, error: sqlx::Error) -> DatabaseError {
    let cause = error.as_database_error().map(|_| cause_of(&error));
    let error = DatabaseError::from(error);
    match (selection, cause.filter(|_| error.needs_person())) {
        (_, None) => error,
        (TableSelection::Table(name), Some(cause)) => needs_person(msg!("loading-table-refused", name, cause)),
        (TableSelection::Query(_), Some(cause)) => needs_person(msg!("loading-query-refused", cause)),
    }
}
