//! What a database error means for the operator.

use sqlx::migrate::MigrateError;
use sqlx::mysql::MySqlDatabaseError;
use sqlx::sqlite::SqliteError;

use crate::domain::failure::{DatabaseError, DatabaseErrorKind};
use crate::messages::Message;

/// PgBouncer gives every error the code 08P01. These are the words of those that waiting does not fix.
const POOLER_REFUSALS: [&str; 8] = [
    "unsupported startup parameter",
    "authentication failed",
    "no such database",
    "no such user",
    "does not exist",
    "not allowed",
    "login rejected",
    "SSL required",
];

impl From<sqlx::Error> for DatabaseError {
    fn from(error: sqlx::Error) -> Self {
        let cause = &cause_of(&error);
        match &error {
            _ if is_tls_problem(&error) => needs_person(tls_remedy(cause)),
            sqlx::Error::Database(refusal) if refusal.try_downcast_ref::<SqliteError>().is_some() => {
                sqlite(sqlstate(&error).parse().unwrap_or_default(), cause)
            }
            sqlx::Error::Database(refusal) => match refusal.try_downcast_ref::<MySqlDatabaseError>() {
                Some(refusal) => mysql(refusal.number(), cause),
                None => postgres(&sqlstate(&error), cause),
            },
            sqlx::Error::Io(_) | sqlx::Error::Protocol(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => {
                temporary(msg!("database-unreachable", cause))
            }
            _ => needs_person(msg!("database-unusable", cause)),
        }
    }
}

impl From<MigrateError> for DatabaseError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => cause.into(),
            MigrateError::VersionMismatch(version) => needs_person(msg!("database-migration-changed", version)),
            other => needs_person(msg!("database-unusable", cause = other.to_string())),
        }
    }
}

pub fn needs_person(message: Message) -> DatabaseError {
    DatabaseErrorKind::NeedsPerson.error(message)
}

pub fn temporary(message: Message) -> DatabaseError {
    DatabaseErrorKind::Temporary.error(message)
}

/// The driver's text would add the line of Postgres's source code, which reads like a line of the user's query.
pub fn cause_of(error: &sqlx::Error) -> Message {
    match error {
        sqlx::Error::Database(refusal) => refusal.message().into(),
        sqlx::Error::Io(cause) => cause.into(),
        sqlx::Error::PoolTimedOut => msg!("database-no-reply"),
        other => other.to_string().into(),
    }
}

/// The database's own code for the error. Empty if the error is not the database's.
pub fn sqlstate(error: &sqlx::Error) -> String {
    error.as_database_error().and_then(sqlx::error::DatabaseError::code).unwrap_or_default().into_owned()
}

/// A failed handshake comes wrapped in an I/O error.
pub fn is_tls_problem(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Tls(_) => true,
        sqlx::Error::Io(error) => matches!(error.get_ref(), Some(inner) if inner.is::<rustls::Error>()),
        _ => false,
    }
}

fn tls_remedy(cause: &Message) -> Message {
    if cause.to_string().contains("UnsupportedCertVersion") {
        msg!("database-tls-old-certificate", cause)
    } else if cause.to_string().contains("invalid peer certificate") {
        msg!("database-tls-untrusted", cause)
    } else {
        msg!("database-tls-failed", cause)
    }
}

/// The low byte of SQLite's extended result code is the primary one.
fn sqlite(code: i32, cause: &Message) -> DatabaseError {
    match code & 0xff {
        5 | 6 => DatabaseErrorKind::Locked.error(msg!("database-locked", cause)),
        8 | 14 => DatabaseErrorKind::ReadOnly.error(msg!("database-read-only", cause)),
        10 | 13 => needs_person(msg!("database-full", cause)),
        11 | 26 => needs_person(msg!("database-damaged", cause)),
        _ => needs_person(msg!("database-unusable", cause)),
    }
}

fn mysql(number: u16, cause: &Message) -> DatabaseError {
    match number {
        // A lock was waited for in vain, or a deadlock.
        1205 | 1213 => DatabaseErrorKind::Locked.error(msg!("database-locked", cause)),
        // Too many connections, a shutdown, or a statement or connection that was killed.
        1040 | 1053 | 1203 | 1317 | 1927 => temporary(msg!("database-unreachable", cause)),
        1044 | 1045 | 1698 => needs_person(msg!("database-login-refused", cause)),
        1049 => needs_person(msg!("database-unknown", cause)),
        _ => needs_person(msg!("database-unusable", cause)),
    }
}

fn postgres(sqlstate: &str, cause: &Message) -> DatabaseError {
    match (sqlstate, sqlstate.get(..2)) {
        ("53100", _) => needs_person(msg!("database-full", cause)),
        ("08P01", _) if POOLER_REFUSALS.iter().any(|words| cause.to_string().contains(words)) => {
            needs_person(msg!("database-pooler-refused", cause))
        }
        (_, Some("08" | "53" | "57")) | ("25P03", _) => temporary(msg!("database-unreachable", cause)),
        (_, Some("40")) | ("55P03", _) => DatabaseErrorKind::Locked.error(msg!("database-locked", cause)),
        (_, Some("28")) => needs_person(msg!("database-login-refused", cause)),
        ("3D000", _) => needs_person(msg!("database-unknown", cause)),
        ("42501", _) => needs_person(msg!("database-no-right", cause)),
        // A prepared statement is there twice, or is gone: the server's connection is being shared.
        ("42P05" | "26000", _) => needs_person(msg!("database-pooler-mode", cause)),
        _ => needs_person(msg!("database-unusable", cause)),
    }
}
