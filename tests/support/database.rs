//! Reads a database as an analyst would, in plain SQL.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, Connection, MySqlConnection, PgConnection, Row, SqliteConnection};

use super::{mysql, postgres};

/// A database that does not exist until the program creates it, and is deleted afterwards.
pub struct Database {
    /// The value for `--db`.
    pub location: String,
    postgres_name: Option<String>,
    mysql_name: Option<String>,
}

impl Database {
    pub fn sqlite(folder: &Path) -> Self {
        Self { location: folder.join("enrich.db").display().to_string(), postgres_name: None, mysql_name: None }
    }

    pub fn postgres() -> Option<Self> {
        let mut url = url::Url::parse(postgres::server_url()?).unwrap();
        let name = format!("enrich_test_{:016x}", fastrand::u64(..));
        url.set_path(&name);
        Some(Self { location: url.into(), postgres_name: Some(name), mysql_name: None })
    }

    /// For a user's table only.
    pub fn mysql() -> Option<Self> {
        let name = format!("enrich_test_{:016x}", fastrand::u64(..));
        Some(Self { location: format!("{}/{name}", mysql::server_url()?), postgres_name: None, mysql_name: Some(name) })
    }

    pub fn is_postgres(&self) -> bool {
        self.postgres_name.is_some()
    }

    /// Every value as text, the same on both databases for whole numbers. NULL is `NULL`.
    pub fn try_rows(&self, statement: &str) -> sqlx::Result<Vec<Vec<String>>> {
        run(&self.location, statement)
    }

    /// Makes an empty database, as an administrator would.
    pub fn create(&self) {
        match (&self.postgres_name, &self.mysql_name) {
            (Some(name), _) => drop(run(postgres::server_url().unwrap(), &format!("CREATE DATABASE {name}")).unwrap()),
            (_, Some(name)) => {
                run(mysql::server_url().unwrap(), &format!("CREATE DATABASE {name} CHARACTER SET utf8mb4")).unwrap();
            }
            _ => drop(std::fs::File::create(&self.location).unwrap()),
        }
    }

    /// Runs `statement` in a Postgres transaction that stays open until the result is dropped.
    pub fn hold(&self, statement: &str) -> impl Sized + use<> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let connection = runtime.block_on(async {
            let mut connection = PgConnection::connect(&self.location).await.unwrap();
            sqlx::raw_sql(AssertSqlSafe(format!("BEGIN; {statement}"))).execute(&mut connection).await.unwrap();
            connection
        });
        (connection, runtime)
    }

    /// The text of every table, with the cached replies unpacked.
    pub fn dump(&self) -> String {
        let (tables, cached) = if self.is_postgres() {
            (
                "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
                "SELECT encode(answer, 'hex') FROM reply_cache",
            )
        } else {
            ("SELECT name FROM sqlite_master WHERE type = 'table'", "SELECT hex(answer) FROM reply_cache")
        };
        let values = |statement: &str| self.try_rows(statement).unwrap().concat();
        let unpack = |packed: String| lz4_flex::decompress_size_prepended(&hex::decode(packed).unwrap()).unwrap();
        let replies = values(cached).into_iter().map(|packed| String::from_utf8(unpack(packed)).unwrap());
        let rows = values(tables).into_iter().flat_map(|table| values(&format!("SELECT * FROM {table}")));
        rows.chain(replies).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(name) = &self.postgres_name {
            let _ = run(postgres::server_url().unwrap(), &format!("DROP DATABASE IF EXISTS {name} WITH (FORCE)"));
        }
        if let Some(name) = &self.mysql_name {
            let _ = run(mysql::server_url().unwrap(), &format!("DROP DATABASE IF EXISTS {name}"));
        }
    }
}

fn run(location: &str, statement: &str) -> sqlx::Result<Vec<Vec<String>>> {
    let statement = sqlx::raw_sql(AssertSqlSafe(statement));
    let text =
        |bytes: Option<Vec<u8>>| bytes.map_or("NULL".into(), |bytes| String::from_utf8_lossy(&bytes).into_owned());
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        if location.starts_with("mysql://") {
            let mut connection = MySqlConnection::connect(location).await?;
            let rows = statement.fetch_all(&mut connection).await?;
            connection.close().await?;
            Ok(rows.iter().map(|row| (0..row.len()).map(|index| text(row.get_unchecked(index))).collect()).collect())
        } else if location.contains("://") {
            let mut connection = PgConnection::connect(location).await?;
            let rows = statement.fetch_all(&mut connection).await?;
            connection.close().await?;
            let value = |row: &sqlx::postgres::PgRow, index| {
                text(row.get_unchecked::<Option<String>, _>(index).map(Into::into))
            };
            Ok(rows.iter().map(|row| (0..row.len()).map(|index| value(row, index)).collect()).collect())
        } else {
            let mut connection =
                SqliteConnection::connect_with(&SqliteConnectOptions::new().filename(location)).await?;
            let rows = statement.fetch_all(&mut connection).await?;
            connection.close().await?;
            let whole = |value: String| match value.strip_suffix(".0") {
                Some(digits) if digits.parse::<i64>().is_ok() => digits.to_owned(),
                _ => value,
            };
            Ok(rows
                .iter()
                .map(|row| (0..row.len()).map(|index| whole(text(row.get_unchecked(index)))).collect())
                .collect())
        }
    })
}
