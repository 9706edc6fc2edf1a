//! Connecting to Postgres: the URL, TLS, the session's settings, and the schema of our tables.

mod pooling;

use std::fmt;
use std::io::ErrorKind;
use std::sync::{Arc, Once};
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgSslMode};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection, PgPool};

use crate::domain::failure::DatabaseError;
use crate::store::Result;
use crate::store::errors::{is_tls_problem, needs_person, sqlstate};
use crate::store::sql::{LOCK_WAIT, in_time, quoted};

pub(super) const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// What JDBC, Prisma and Go's drivers call the search path in a URL. sqlx would ignore them.
const SEARCH_PATH_KEYS: [&str; 3] = ["currentSchema", "schema", "search_path"];
/// The server found no line of `pg_hba.conf` for this connection, which may be one with the other kind of encryption.
const NOT_AUTHORISED: &str = "28000";

/// A connection that has been idle for longer is tested before it is used, since the server may have restarted.
const TRUSTED_IDLE: Duration = Duration::from_millis(50);

/// One database of a Postgres server.
#[derive(Clone)]
pub struct Server {
    options: PgConnectOptions,
    /// From the URL.
    search_path: Option<String>,
    /// The schema of our tables: `--schema`, or else what [`Self::open`] found.
    pub(in crate::store) schema: Option<String>,
    /// It has been seen to give each connection a session of its own.
    keeps_sessions: bool,
}

impl fmt::Display for Server {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = &self.options;
        write!(out, "postgres://{}@{}:{}/{}", at.get_username(), at.get_host(), at.get_port(), self.database())?;
        self.schema.as_ref().map_or(Ok(()), |schema| write!(out, " (--schema {schema})"))
    }
}

impl Server {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut url = super::parse_url(text)?;
        let (mut search_path, mut parameters) = (None, Vec::new());
        for (key, value) in url.query_pairs().into_owned() {
            match (key.as_str(), value.as_str()) {
                (key, _) if SEARCH_PATH_KEYS.iter().any(|known| known.eq_ignore_ascii_case(key)) => {
                    search_path = Some(value);
                }
                // To libpq this means verifying against the public roots, which sqlx always trusts.
                ("sslrootcert", "system") => parameters.insert(0, ("sslmode".into(), "verify-full".into())),
                _ => parameters.push((key, value)),
            }
        }
        url.query_pairs_mut().clear().extend_pairs(parameters);
        // PgBouncer refuses the startup parameter extra_float_digits.
        let options = PgConnectOptions::from_url(&url).ok()?.extra_float_digits(None).disable_statement_logging();
        Some(Self { options, search_path, schema: None, keeps_sessions: false })
    }

    /// Which tables a name would mean here, whoever asks.
    pub(super) fn origin(&self) -> String {
        let path = self.search_path.as_ref().map(|path| format!("?search_path={path}")).unwrap_or_default();
        format!("postgres://{}:{}/{}{path}", self.options.get_host(), self.options.get_port(), self.database())
    }

    /// The first schema of the URL's search path.
    pub fn schema_in_url(&self) -> Option<String> {
        Some(self.search_path.as_ref()?.split(',').next()?.trim().trim_matches('"').to_owned())
    }

    fn database(&self) -> &str {
        self.options.get_database().unwrap_or(self.options.get_username())
    }

    /// A pool whose search path is the schema of our tables alone. `None` if the database does not exist.
    pub(super) async fn open(&mut self) -> Result<Option<PgPool>> {
        // A pool would retry for its whole deadline, and then hide the cause.
        let mut first = match self.first_connection().await {
            Err(error) if is_unknown_database(&error) => return Ok(None),
            first => self.begin_session(first).await?,
        };
        if self.schema.is_none() {
            self.schema = Some(self.find_schema(&mut first).await?);
        }
        first.close().await?;
        let server = Arc::new(self.clone());
        let pool = PgPoolOptions::new().max_connections(4).test_before_acquire(false);
        let pool = pool.before_acquire(|connection, about| {
            Box::pin(async move {
                let ping = tokio::time::timeout(CONNECT_DEADLINE / 2, connection.ping());
                Ok(about.idle_for < TRUSTED_IDLE || matches!(ping.await, Ok(Ok(()))))
            })
        });
        let pool = pool.acquire_timeout(CONNECT_DEADLINE * 2).after_connect(move |connection, _| {
            let server = server.clone();
            Box::pin(async move { server.configure(connection).await })
        });
        Ok(Some(pool.connect_lazy_with(self.options.clone())))
    }

    /// A connection outside the pool.
    pub(in crate::store) async fn connect(&mut self) -> Result<PgConnection> {
        let connected = self.first_connection().await;
        self.begin_session(connected).await
    }

    /// Sets nothing before it knows that no other program would get it.
    async fn begin_session(&mut self, connected: sqlx::Result<PgConnection>) -> Result<PgConnection> {
        let mut connection = connected.map_err(|error| self.explained(error))?;
        if !self.keeps_sessions {
            let mut other = self.try_connection().await?;
            self.keeps_sessions = in_time(pooling::have_own_sessions(&mut connection, &mut other)).await?;
            other.close().await?;
            if !self.keeps_sessions {
                connection.close().await?;
                return Err(needs_person(msg!("database-pooler-mode", cause = msg!("database-session-shared"))));
            }
        }
        in_time(self.configure(&mut connection)).await?;
        Ok(connection)
    }

    /// Tries again with the other kind of encryption where libpq does, and keeps the kind that worked.
    /// Unlike libpq, it sends no password across a network in the clear because a handshake failed.
    async fn first_connection(&mut self) -> sqlx::Result<PgConnection> {
        let is_refusal = |error: &sqlx::Error| is_tls_problem(error) || sqlstate(error) == NOT_AUTHORISED;
        let first = match self.try_connection().await {
            Err(error) if is_refusal(&error) => error,
            other => return other,
        };
        let mode = match self.options.get_ssl_mode() {
            PgSslMode::Prefer if !is_tls_problem(&first) || super::is_this_machine(self.options.get_host()) => {
                PgSslMode::Disable
            }
            PgSslMode::Allow => PgSslMode::Require,
            _ => return Err(first),
        };
        let other = Self { options: self.options.clone().ssl_mode(mode), ..self.clone() };
        match other.try_connection().await {
            Err(second) if is_refusal(&second) => Err(first),
            second => {
                if second.is_ok() && is_tls_problem(&first) {
                    static WARNED: Once = Once::new();
                    WARNED.call_once(|| tracing::warn!("{}", msg!("database-without-tls", cause = first.to_string())));
                }
                *self = other;
                second
            }
        }
    }

    async fn try_connection(&self) -> sqlx::Result<PgConnection> {
        let connecting = Box::pin(self.options.connect());
        tokio::time::timeout(CONNECT_DEADLINE, connecting).await.unwrap_or(Err(sqlx::Error::PoolTimedOut))
    }

    /// The driver reports a certificate file that it cannot read like a failure of the network.
    fn explained(&self, error: sqlx::Error) -> DatabaseError {
        let is_tcp = self.options.get_socket().is_none() && !self.options.get_host().starts_with('/');
        let file_errors = [ErrorKind::NotFound, ErrorKind::PermissionDenied, ErrorKind::IsADirectory];
        match error {
            sqlx::Error::Io(cause) if is_tcp && file_errors.contains(&cause.kind()) => {
                needs_person(msg!("database-tls-file", cause))
            }
            other => other.into(),
        }
    }

    /// These are statements rather than startup parameters, which PgBouncer would refuse.
    async fn configure(&self, connection: &mut PgConnection) -> sqlx::Result<()> {
        // The keepalives free our locks within two minutes when this host loses power or its network.
        let settings = format!(
            "SET lock_timeout = {}; SET idle_in_transaction_session_timeout = '2min';
             SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 5",
            LOCK_WAIT.as_millis()
        );
        sqlx::raw_sql(AssertSqlSafe(settings)).execute(&mut *connection).await?;
        // Ends a statement whose process was killed. Servers before version 14, and those on Windows, refuse it.
        let _ = sqlx::raw_sql("SET client_connection_check_interval = '1s'").execute(&mut *connection).await;
        if let Some(path) = self.schema.as_deref().map(quoted).or_else(|| self.search_path.clone()) {
            sqlx::query("SELECT set_config('search_path', $1, false)").bind(path).execute(connection).await?;
        }
        Ok(())
    }

    /// The first schema of the search path that holds our tables, else the one where new tables go.
    async fn find_schema(&self, connection: &mut PgConnection) -> Result<String> {
        let schemas = search_path(connection).await?;
        if let Some((ours, _)) = schemas.iter().find(|(_, is_ours)| *is_ours) {
            return Ok(ours.clone());
        }
        let path: String = in_time(sqlx::query_scalar("SHOW search_path").fetch_one(&mut *connection)).await?;
        let first = schemas.into_iter().next().map(|(schema, _)| schema);
        first.ok_or_else(|| needs_person(msg!("database-no-schema", path)))
    }

    /// Connects to the server's maintenance database, and fails unless this user can create a usable database.
    pub(super) async fn prepare_to_create(&self) -> Result<PgConnection> {
        let options = self.options.clone().database("postgres");
        let mut connection = Self { options, search_path: None, schema: None, keeps_sessions: false }.connect().await?;
        let query = "SELECT rolcreatedb OR rolsuper, CAST(pg_encoding_to_char(encoding) AS TEXT)
                     FROM pg_roles, pg_database WHERE rolname = current_user AND datname = 'template1'";
        let (is_allowed, encoding): (bool, String) = in_time(sqlx::query_as(query).fetch_one(&mut connection)).await?;
        if !is_allowed {
            return Err(needs_person(msg!("database-may-not-create")));
        }
        if let (Some(path), None) = (&self.search_path, &self.schema)
            && !path.split(',').any(|schema| schema.trim() == "public")
        {
            return Err(needs_person(msg!("database-no-schema", path)));
        }
        check_encoding(&encoding)?;
        Ok(connection)
    }

    pub(super) async fn create(&self) -> Result<()> {
        let mut server = self.prepare_to_create().await?;
        let statement = format!("CREATE DATABASE {}", quoted(self.database()));
        match sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut server).await {
            // Another first run was quicker.
            Err(error) if !matches!(sqlstate(&error).as_str(), "42P04" | "23505") => Err(error.into()),
            _ => Ok(server.close().await?),
        }
    }
}

/// The schemas of the session's search path that exist, each with whether it holds our tables.
pub(in crate::store) async fn search_path(connection: &mut PgConnection) -> Result<Vec<(String, bool)>> {
    let query = "SELECT CAST(name AS TEXT), 2 = (SELECT COUNT(*) FROM pg_tables WHERE schemaname = name
                                                 AND tablename IN ('_sqlx_migrations', 'reply_cache'))
                 FROM unnest(current_schemas(false)) WITH ORDINALITY AS path (name, position) ORDER BY position";
    in_time(sqlx::query_as(query).fetch_all(connection)).await
}

/// `SQL_ASCII` stores any bytes. Every other encoding lacks characters that the names of places have.
pub(in crate::store) fn check_encoding(encoding: &str) -> Result<()> {
    if matches!(encoding, "UTF8" | "SQL_ASCII") {
        Ok(())
    } else {
        Err(needs_person(msg!("database-encoding", encoding)))
    }
}

fn is_unknown_database(error: &sqlx::Error) -> bool {
    sqlstate(error) == "3D000"
}
