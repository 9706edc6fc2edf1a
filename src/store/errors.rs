//! What a database error means for the operator.

use sqlx::migrate::MigrateError;
use sqlx::sqlite::SqliteError;

use crate::domain::failure::DatabaseError;
use crate::messages::Message;

const FULL_DISK: (&str, bool) =
    ("cannot be written; the disk may be full. Free some space and run again: what was stored is intact", true);
const UNREACHABLE: (&str, bool) = ("cannot be reached. Run again when it is back: what was stored is intact", false);
const BUSY: (&str, bool) = ("is locked by another program. Close that program's transaction and run again", false);
const UNUSABLE: (&str, bool) = ("cannot be used. Check --db, and this user's right to write there", true);

impl From<sqlx::Error> for DatabaseError {
    fn from(error: sqlx::Error) -> Self {
        let (meaning, needs_person) = match &error {
            sqlx::Error::Database(refusal) => {
                let code = refusal.code().unwrap_or_default();
                if refusal.try_downcast_ref::<SqliteError>().is_some() { sqlite(&code) } else { postgres(&code) }
            }
            sqlx::Error::Io(_) | sqlx::Error::Protocol(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => {
                UNREACHABLE
            }
            _ => UNUSABLE,
        };
        Self { message: format!("the database {meaning} ({error})").into(), needs_person }
    }
}

impl From<MigrateError> for DatabaseError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => cause.into(),
            other => needs_person(format!("the database was not written by this program ({other}); use another --db")),
        }
    }
}

pub fn needs_person(message: impl Into<Message>) -> DatabaseError {
    DatabaseError { message: message.into(), needs_person: true }
}

/// The low byte of SQLite's extended result code is the primary one.
fn sqlite(code: &str) -> (&'static str, bool) {
    match code.parse::<u32>().unwrap_or_default() & 0xff {
        5 | 6 => BUSY,
        10 | 13 => FULL_DISK,
        11 | 26 => ("is damaged, or is not a SQLite file. Check --db, or restore a backup", true),
        _ => UNUSABLE,
    }
}

fn postgres(sqlstate: &str) -> (&'static str, bool) {
    match (sqlstate, sqlstate.get(..2)) {
        ("53100", _) => FULL_DISK,
        (_, Some("08" | "53" | "57")) => UNREACHABLE,
        (_, Some("40")) | ("55P03", _) => BUSY,
        (_, Some("28")) => ("refused the user or the password. Check them in --db", true),
        _ => UNUSABLE,
    }
}
