//! Connecting to MySQL or MariaDB.

use std::fmt;

use sqlx::mysql::{MySqlConnectOptions, MySqlSslMode};
use sqlx::{AssertSqlSafe, ConnectOptions, MySqlConnection};

use super::postgres::CONNECT_DEADLINE;
use crate::store::Result;
use crate::store::errors::{cause_of, is_tls_problem, needs_person};
use crate::store::sql::{LOCK_WAIT, in_time};

/// One database of a MySQL or MariaDB server.
#[derive(Clone)]
pub struct MysqlServer(MySqlConnectOptions);

impl fmt::Display for MysqlServer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "mysql://{}@{}", self.0.get_username(), self.address())
    }
}

impl MysqlServer {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut url = super::parse_url(text)?;
        // The server converts from each column's own character set, and the driver understands only UTF-8.
        let mut parameters: Vec<_> = url.query_pairs().into_owned().collect();
        parameters.retain(|(key, _)| key != "charset" && key != "collation");
        url.query_pairs_mut().clear().extend_pairs(parameters);
        // The session keeps the server's time zone and SQL mode, which the user's queries and triggers expect.
        let options = MySqlConnectOptions::from_url(&url).ok()?.timezone(None).pipes_as_concat(false);
        Some(Self(options.no_engine_substitution(false).disable_statement_logging()))
    }

    pub(super) fn origin(&self) -> String {
        format!("mysql://{}", self.address())
    }

    fn address(&self) -> String {
        format!("{}:{}/{}", self.0.get_host(), self.0.get_port(), self.0.get_database().unwrap_or_default())
    }

    /// The old ciphers of many MySQL 5 servers fail the handshake.
    pub(in crate::store) async fn connect(&self) -> Result<MySqlConnection> {
        let attempt = |options: MySqlConnectOptions| async move {
            let connecting = tokio::time::timeout(CONNECT_DEADLINE, Box::pin(options.connect()));
            connecting.await.unwrap_or(Err(sqlx::Error::PoolTimedOut))
        };
        let may_do_without =
            matches!(self.0.get_ssl_mode(), MySqlSslMode::Preferred) && super::is_this_machine(self.0.get_host());
        let mut connection = match attempt(self.0.clone()).await {
            Err(error) if is_tls_problem(&error) && may_do_without => {
                attempt(self.0.clone().ssl_mode(MySqlSslMode::Disabled)).await?
            }
            Err(error) if is_tls_problem(&error) => {
                return Err(needs_person(msg!("mysql-tls-failed", cause = cause_of(&error))));
            }
            other => other?,
        };
        let wait = format!("SET SESSION innodb_lock_wait_timeout = {0}, lock_wait_timeout = {0}", LOCK_WAIT.as_secs());
        in_time(sqlx::raw_sql(AssertSqlSafe(wait)).execute(&mut connection)).await?;
        Ok(connection)
    }
}
