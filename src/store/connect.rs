//! Finding, creating and opening a database.

pub(super) mod mysql;
pub(super) mod postgres;
pub(super) mod sqlite;

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use sqlx::Connection;

use self::mysql::MysqlServer;
use self::postgres::Server;
use self::sqlite::SqliteFile;
use super::errors::needs_person;
use super::{Backend, Result, Store};
use crate::domain::failure::DatabaseError;
use crate::services::gateway::holds_password;

/// Where a database is. Neither `Display` nor an error ever shows a password.
#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<Server>),
    /// MySQL or MariaDB, which can hold a list but not our tables.
    Mysql(Box<MysqlServer>),
}

impl FromStr for Location {
    type Err = DatabaseError;

    fn from_str(text: &str) -> Result<Self> {
        match Self::of_flag("--db", text)? {
            Self::Mysql(_) => Err(only_for_lists()),
            location => Ok(location),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => std::path::absolute(path).as_ref().unwrap_or(path).display().fmt(out),
            Self::Postgres(server) => server.fmt(out),
            Self::Mysql(server) => server.fmt(out),
        }
    }
}

impl Location {
    /// Parses the value of `flag`, which an error names.
    pub fn of_flag(flag: &str, text: &str) -> Result<Self> {
        // Other ways to write a connection would become a file named after the password.
        let is_path = !(text.trim().is_empty()
            || text == ":memory:"
            || ["postgres:", "postgresql:", "mysql:", "mariadb:"].iter().any(|scheme| text.starts_with(scheme))
            || text.contains("@tcp(")
            || holds_password(text) && !Path::new(text).exists()
            || ["password=", "pwd=", "dbname=", "host="].iter().any(|part| text.to_lowercase().contains(part)));
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => match Server::parse(text) {
                Some(server) => Ok(Self::Postgres(Box::new(server))),
                None => Err(needs_person(msg!("database-bad-url", flag))),
            },
            Some(("mysql" | "mariadb", _)) => match MysqlServer::parse(text) {
                Some(server) => Ok(Self::Mysql(Box::new(server))),
                None => Err(needs_person(msg!("mysql-bad-url", flag))),
            },
            Some(("sqlite", path)) => Ok(Self::Sqlite(path.into())),
            None if is_path => Ok(Self::Sqlite(text.into())),
            _ => Err(needs_person(msg!("database-bad-location", flag))),
        }
    }

    /// What tells this database from others. It has no user and no password.
    pub fn origin(&self) -> String {
        match self {
            Self::Sqlite(_) => self.to_string(),
            Self::Postgres(server) => server.origin(),
            Self::Mysql(server) => server.origin(),
        }
    }

    /// With our tables in `schema`, which the first run creates.
    pub fn in_schema(mut self, schema: Option<&str>) -> Result<Self> {
        match (&mut self, schema.filter(|schema| !schema.is_empty())) {
            (_, None) => {}
            (Self::Postgres(server), Some(schema)) => server.schema = Some(schema.into()),
            (_, Some(_)) => return Err(needs_person(msg!("database-schema-needs-postgres"))),
        }
        Ok(self)
    }

    /// Whether a SQLite file that does not exist yet could be made.
    fn check_folder(&self) -> Result<()> {
        let Self::Sqlite(path) = self else { return Ok(()) };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(folder).map(drop).map_err(|error| cannot_create(&error))
    }

    /// Fails where [`Store::open_or_create`] would, and leaves nothing behind.
    pub async fn check_creatable(&self) -> Result<()> {
        let checking = async {
            self.check_folder()?;
            match (Store::connect(self).await?, self) {
                (Some(store), _) => {
                    let tried = store.try_migration().await;
                    store.close().await;
                    tried
                }
                (None, Self::Postgres(server)) => Ok(server.prepare_to_create().await?.close().await?),
                (None, _) => Ok(()),
            }
        };
        checking.await.map_err(|error| self.named_in(&error))
    }

    async fn create(&self) -> Result<()> {
        match self {
            Self::Sqlite(path) => {
                let file = std::fs::File::options().append(true).create(true).open(path);
                file.map(drop).map_err(|error| cannot_create(&error))
            }
            Self::Postgres(server) => server.create().await,
            Self::Mysql(_) => Err(only_for_lists()),
        }
    }

    pub(super) fn named_in(&self, error: &DatabaseError) -> DatabaseError {
        let location = self.to_string();
        DatabaseError { message: msg!("database-at", location, problem = error.message), ..*error }
    }
}

fn only_for_lists() -> DatabaseError {
    needs_person(msg!("mysql-only-for-lists"))
}

/// `None` also if a password with a bare / ? or # ends the host early, since the rest of it would be shown as the database.
fn parse_url(text: &str) -> Option<url::Url> {
    let url = url::Url::parse(text).ok()?;
    let has_late_at = url.path().contains('@')
        || url.query_pairs().any(|(key, _)| key.contains('@'))
        || url.fragment().is_some_and(|fragment| fragment.contains('@'));
    (!has_late_at).then_some(url)
}

/// Whether a connection to `host` stays on this machine, where it can do without TLS that was offered and failed.
fn is_this_machine(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn cannot_create(error: &std::io::Error) -> DatabaseError {
    needs_person(msg!("database-cannot-create", cause = error))
}

impl Store {
    /// Opens the database, creating it if need be. Also says whether it was created.
    pub async fn open_or_create(location: &Location) -> Result<(Self, bool)> {
        let opening = Box::pin(async {
            let store = Self::connect_or_create(location).await?;
            let preparing = async {
                let created = store.migrate().await?;
                // A restored copy is not in WAL mode, and its commits would wait for every reader.
                store.set_in_file("PRAGMA journal_mode = WAL").await.map(|()| created)
            };
            match preparing.await {
                Ok(created) => Ok((store, created)),
                Err(error) => {
                    store.close().await;
                    Err(error)
                }
            }
        });
        opening.await.map_err(|error| location.named_in(&error))
    }

    /// Opens the database if a run has created it.
    pub async fn open_existing(location: &Location) -> Result<Option<Self>> {
        let opening = Box::pin(async {
            let Some(store) = Self::connect(location).await? else { return Ok(None) };
            if !store.has_our_tables().await? {
                store.close().await;
                return Ok(None);
            }
            store.migrate().await?;
            Ok(Some(store))
        });
        opening.await.map_err(|error| location.named_in(&error))
    }

    /// It may have no tables yet.
    pub(super) async fn connect_or_create(location: &Location) -> Result<Self> {
        if let Some(store) = Self::connect(location).await? {
            return Ok(store);
        }
        location.create().await?;
        Self::connect(location).await?.ok_or_else(|| needs_person(msg!("database-vanished")))
    }

    async fn connect(location: &Location) -> Result<Option<Self>> {
        let backend = match location {
            Location::Sqlite(path) => match path.canonicalize() {
                Ok(path) => Some(Backend::Sqlite(Box::new(SqliteFile::open(&path, false).await?))),
                Err(_) => None,
            },
            Location::Postgres(server) => {
                let mut server = server.clone();
                server.open().await?.map(|pool| Backend::Postgres { pool, server })
            }
            Location::Mysql(_) => return Err(only_for_lists()),
        };
        Ok(backend.map(|backend| Self { backend }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_that_would_show_a_password_is_refused() {
        for text in [
            "postgres://user:12/secret@host/crm",
            "postgres://user:a@secret/b@host/crm",
            "postgres://user:a@secret#b@host/crm",
            "postgres://user:a@secret?b@host/crm",
            "Server=host;Password=secret",
            "mysql://user:a@secret/b@host/crm",
            "user:secret@host:5432/crm",
            "user:secret@tcp(host:3306)/crm",
        ] {
            let refusal = Location::of_flag("--input-db", text).err().expect(text);
            assert!(!refusal.to_string().contains("secret"));
        }
        let usable: Location = "postgres://host/crm?user=me@server&password=secret".parse().unwrap();
        assert_eq!(usable.to_string(), "postgres://me@server@host:5432/crm");
    }
}
