//! Finding, creating and opening a database.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection};

use super::errors::needs_person;
use super::sql::sql;
use super::{Backend, Result, Store};
use crate::domain::failure::DatabaseError;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const BUSY_DEADLINE: Duration = Duration::from_mins(1);
const UNKNOWN_DATABASE: &str = "3D000";

/// Where a database is. Neither `Display` nor an error ever shows a password.
#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl FromStr for Location {
    type Err = DatabaseError;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |problem: &str| Err(needs_person(format!("--db {problem}")));
        // Other ways to write a connection would become a file named after the password.
        let is_path = !(text.trim().is_empty()
            || text == ":memory:"
            || text.starts_with("postgres:")
            || text.starts_with("postgresql:")
            || ["password=", "dbname=", "host="].iter().any(|part| text.contains(part)));
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => match text.parse::<PgConnectOptions>() {
                Ok(options) => Ok(Self::Postgres(Box::new(options.disable_statement_logging()))),
                Err(_) => refuse("is not a valid postgres:// URL; percent-encode any @ / : # ? in the password"),
            },
            Some(("sqlite", path)) => Ok(Self::Sqlite(path.into())),
            None if is_path => Ok(Self::Sqlite(text.into())),
            _ => refuse("must be the path of a SQLite file, or a postgres:// URL"),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => std::path::absolute(path).as_ref().unwrap_or(path).display().fmt(out),
            Self::Postgres(at) => {
                write!(
                    out,
                    "postgres://{}@{}:{}/{}",
                    at.get_username(),
                    at.get_host(),
                    at.get_port(),
                    database_name(at)
                )
            }
        }
    }
}

impl Location {
    /// Whether a SQLite file that does not exist yet could be made.
    pub fn check_folder(&self) -> Result<()> {
        let Self::Sqlite(path) = self else { return Ok(()) };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(folder).map(drop).map_err(|error| at(self, &cannot_create(&error)))
    }
}

fn cannot_create(error: &std::io::Error) -> DatabaseError {
    needs_person(format!("the database cannot be created ({error}). Check that its folder exists and is writable"))
}

impl Store {
    pub async fn check_writable(&self) -> Result<()> {
        self.execute(sql("UPDATE quota_usage SET calls = calls WHERE calls < 0", [])).await.map(drop)
    }

    /// Opens the database, creating it if need be. Also says whether it was created.
    pub async fn open_or_create(location: &Location) -> Result<(Self, bool)> {
        let opening = async {
            let store = if let Some(store) = Self::connect(location).await? {
                store
            } else {
                create(location).await?;
                Self::connect(location).await?.ok_or_else(|| needs_person("it vanished at once"))?
            };
            let created = store.migrate().await?;
            Ok((store, created))
        };
        opening.await.map_err(|error| at(location, &error))
    }

    /// Opens the database if a run has created it.
    pub async fn open_existing(location: &Location) -> Result<Option<Self>> {
        let opening = async {
            let Some(store) = Self::connect(location).await? else { return Ok(None) };
            if store.schema_version().await? == 0 {
                return Ok(None);
            }
            store.migrate().await?;
            Ok(Some(store))
        };
        opening.await.map_err(|error| at(location, &error))
    }

    async fn connect(location: &Location) -> Result<Option<Self>> {
        let backend = match location {
            Location::Sqlite(path) => path.canonicalize().ok().map(|path| sqlite_backend(&path)),
            Location::Postgres(options) => match connect_postgres(options).await {
                Err(error) if sqlstate(&error).as_deref() == Some(UNKNOWN_DATABASE) => None,
                // A pool would retry for its whole deadline, and then hide the cause.
                first => {
                    first?.close().await?;
                    let pool = PgPoolOptions::new().max_connections(4).test_before_acquire(false);
                    let pool = pool.acquire_timeout(CONNECT_DEADLINE * 2).connect_lazy_with((**options).clone());
                    Some(Backend::Postgres { pool, options: options.clone() })
                }
            },
        };
        Ok(backend.map(|backend| Self { backend }))
    }
}

fn at(location: &Location, error: &DatabaseError) -> DatabaseError {
    DatabaseError { message: format!("{location}: {}", error.message).into(), ..*error }
}

fn sqlite_backend(path: &Path) -> Backend {
    let options = SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(BUSY_DEADLINE)
        .synchronous(SqliteSynchronous::Normal)
        .disable_statement_logging();
    // Index pages are touched at random, so a long log spares writing the same page again and again.
    let writing = options
        .clone()
        .pragma("cache_size", "-8192")
        .pragma("wal_autocheckpoint", "8192")
        .pragma("journal_size_limit", "67108864");
    let pool = || SqlitePoolOptions::new().test_before_acquire(false).acquire_timeout(BUSY_DEADLINE * 2);
    let mut lock_folder = path.as_os_str().to_owned();
    lock_folder.push("-locks");
    Backend::Sqlite {
        readers: pool().max_connections(2).connect_lazy_with(options),
        writer: pool().max_connections(1).connect_lazy_with(writing),
        lock_folder: lock_folder.into(),
    }
}

pub(super) async fn connect_postgres(options: &PgConnectOptions) -> sqlx::Result<PgConnection> {
    tokio::time::timeout(CONNECT_DEADLINE, options.connect()).await.unwrap_or(Err(sqlx::Error::PoolTimedOut))
}

async fn create(location: &Location) -> Result<()> {
    match location {
        Location::Sqlite(path) => std::fs::File::options()
            .append(true)
            .create(true)
            .open(path)
            .map(drop)
            .map_err(|error| cannot_create(&error)),
        Location::Postgres(options) => {
            let mut server = connect_postgres(&(**options).clone().database("postgres")).await?;
            let statement = format!("CREATE DATABASE \"{}\"", database_name(options).replace('"', "\"\""));
            match sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut server).await {
                // Another first run was quicker.
                Err(error) if !matches!(sqlstate(&error).as_deref(), Some("42P04" | "23505")) => Err(error.into()),
                _ => Ok(server.close().await?),
            }
        }
    }
}

fn database_name(options: &PgConnectOptions) -> &str {
    options.get_database().unwrap_or(options.get_username())
}

fn sqlstate(error: &sqlx::Error) -> Option<String> {
    Some(error.as_database_error()?.code()?.into_owned())
}
