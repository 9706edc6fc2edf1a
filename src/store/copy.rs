//! Copying a whole database, to either kind. It asks the catalogue for the tables, so a new one needs nothing here.

mod catalogue;

use std::path::Path;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use sqlx::AssertSqlSafe;

use self::catalogue::{Column, Table};
use super::connect::sqlite::beside;
use super::errors::needs_person;
use super::sql::{ColumnType, Connection, Dialect, Held, Param, Row, in_time, params, quoted, sql};
use super::{Backend, Location, Result, Store};

const ROWS_PER_WRITE: usize = 256;

impl Store {
    /// Copies our tables as they are at one moment, and returns each with its count of rows.
    ///
    /// The target gets its tables and their rows in one transaction, and a file gets its name after that. So a copy that
    /// is killed leaves nothing that could be opened.
    pub async fn copy_to(&self, target: &Location) -> Result<Vec<(String, u64)>> {
        let copying = async {
            let Location::Sqlite(path) = target else { return self.fill(target).await };
            let is_taken = |file: &Path| file.metadata().is_ok_and(|file| file.len() > 0);
            if ["", "-wal", "-journal"].iter().any(|suffix| is_taken(&beside(path, suffix))) {
                return Err(needs_person(msg!("copy-target-in-use")));
            }
            let unwritable = |error: &std::io::Error| needs_person(msg!("database-cannot-create", cause = error));
            let partial = beside(path, "-partial");
            // What a copy that was killed has left.
            for suffix in ["-journal", ""] {
                let _ = std::fs::remove_file(beside(&partial, suffix));
            }
            let partial = tempfile::TempPath::try_from_path(partial).map_err(|error| unwritable(&error))?;
            let filled = self.fill(&Location::Sqlite(partial.to_path_buf())).await;
            let _ = std::fs::remove_dir_all(beside(&partial, "-locks"));
            let counts = filled?;
            if !is_taken(path) {
                let _ = std::fs::remove_file(path);
            }
            partial.persist_noclobber(path).map_err(|error| unwritable(&error.error))?;
            Ok(counts)
        };
        Box::pin(copying).await.map_err(|error| target.named_in(&error))
    }

    async fn fill(&self, location: &Location) -> Result<Vec<(String, u64)>> {
        let target = Self::connect_or_create(location).await?;
        let filling = async {
            let lock = target.wait_for_lock("migration").await?;
            if !target.taken_names().await?.is_empty() {
                return Err(needs_person(msg!("copy-target-in-use")));
            }
            target.set_in_file("PRAGMA auto_vacuum = INCREMENTAL").await?;
            let mut to = target.apply_after(target.write().await?, 0).await?;
            let mut from = self.snapshot().await?;
            let mut counts = Vec::new();
            for table in catalogue::tables(&mut to).await? {
                counts.push((table.name.clone(), copy_table(&mut from, &mut to, &table).await?));
            }
            to.commit().await?;
            from.commit().await?;
            lock.release().await.map(|()| counts)
        };
        let counts = filling.await;
        target.close().await;
        counts
    }

    /// A transaction that sees one moment, and holds up no writer.
    async fn snapshot(&self) -> Result<Connection> {
        const BEGIN_POSTGRES: &str =
            "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL statement_timeout = 0";
        Ok(Connection(match &self.backend {
            Backend::Sqlite(file) => Held::SqliteWrite(file.readers.begin().await?),
            Backend::Postgres { pool, .. } => Held::PostgresWrite(in_time(pool.begin_with(BEGIN_POSTGRES)).await?),
        }))
    }
}

async fn copy_table(from: &mut Connection, to: &mut Connection, Table { name, .. }: &Table) -> Result<u64> {
    // Only Postgres tells a time or JSON from text.
    let typed = if from.dialect() == Dialect::Postgres { &mut *from } else { &mut *to };
    let columns = catalogue::columns(typed, name).await?;
    let select = |column: &Column| match (quoted(&column.name), column.kind) {
        (name, ColumnType::Json) => format!("CAST({name} AS TEXT) AS {name}"),
        (name, _) => name,
    };
    let table = quoted(name);
    let query = format!("SELECT {} FROM {table}", columns.iter().map(select).collect::<Vec<_>>().join(", "));
    let target = format!("{table} ({})", columns.iter().map(|it| quoted(&it.name)).collect::<Vec<_>>().join(", "));

    let mut pages = stream(from, query).chunks(ROWS_PER_WRITE);
    while let Some(page) = in_time(async { Ok(pages.next().await) }).await? {
        let values = |row: sqlx::Result<Row>| {
            let row = row?;
            columns.iter().map(|column| value(&row, column)).collect::<Result<Vec<_>>>()
        };
        to.insert(&target, page.into_iter().map(values).collect::<Result<_>>()?, "").await?;
    }
    drop(pages);

    let count = sql(format!("SELECT COUNT(*) AS n FROM {table}"), []);
    let (expected, found) = (from.count(count.clone()).await?, to.count(count).await?);
    if expected != found {
        return Err(needs_person(msg!("copy-counts-differ", name, expected, found)));
    }
    if columns.iter().any(|column| column.name == "id" && column.kind == ColumnType::Int) {
        carry_last_id(from, to, name).await?;
    }
    Ok(found)
}

fn stream(connection: &mut Connection, query: String) -> BoxStream<'_, sqlx::Result<Row>> {
    match &mut connection.0 {
        Held::Sqlite(held) => sqlx::query(AssertSqlSafe(query)).fetch(&mut **held).map_ok(Row::from).boxed(),
        Held::SqliteWrite(held) => sqlx::query(AssertSqlSafe(query)).fetch(&mut **held).map_ok(Row::from).boxed(),
        Held::Postgres(held) => sqlx::query(AssertSqlSafe(query)).fetch(&mut **held).map_ok(Row::from).boxed(),
        Held::PostgresWrite(held) => sqlx::query(AssertSqlSafe(query)).fetch(&mut **held).map_ok(Row::from).boxed(),
    }
}

fn value(row: &Row, Column { name, kind }: &Column) -> Result<Param> {
    let value = match kind {
        ColumnType::Bool => row.get::<Option<bool>>(name)?.map(Param::Bool),
        ColumnType::Int => Some(Param::Int(row.get(name)?)),
        ColumnType::Real => Some(Param::Real(row.get(name)?)),
        ColumnType::Text => Some(row.get::<Option<String>>(name)?.into()),
        ColumnType::Time => Some(Param::Time(row.get(name)?)),
        ColumnType::Bytes => row.get::<Option<Vec<u8>>>(name)?.map(Param::Bytes),
        ColumnType::Json => {
            let is_null = row.get::<Option<String>>(name)?.is_none();
            (!is_null).then(|| row.json::<serde_json::Value>(name)).transpose()?.map(|json| Param::json(&json))
        }
    };
    Ok(value.unwrap_or(Param::Null(*kind)))
}

/// No id is given out again, not even that of a row that was deleted.
async fn carry_last_id(from: &mut Connection, to: &mut Connection, table: &str) -> Result<()> {
    let given = match from.dialect() {
        Dialect::Sqlite => "SELECT seq AS n FROM sqlite_sequence WHERE name = $1",
        Dialect::Postgres => {
            "SELECT last_value AS n FROM pg_sequences
             WHERE format('%I.%I', schemaname, sequencename) = pg_get_serial_sequence($1, 'id')"
        }
    };
    let highest = from.count(sql(format!("SELECT MAX(id) AS n FROM {}", quoted(table)), [])).await?;
    let last = from.count(sql(given, params![table])).await?.max(highest);
    let statements: &[&str] = match to.dialect() {
        _ if last == 0 => &[],
        Dialect::Sqlite => {
            &["DELETE FROM sqlite_sequence WHERE name = $1", "INSERT INTO sqlite_sequence (name, seq) VALUES ($1, $2)"]
        }
        Dialect::Postgres => &["SELECT setval(pg_get_serial_sequence($1, 'id'), $2)"],
    };
    for statement in statements {
        to.execute(sql(*statement, params![table, last])).await?;
    }
    Ok(())
}
