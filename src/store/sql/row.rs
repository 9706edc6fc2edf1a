//! A row that either database returned.

use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Decode, Postgres, Row as _, Sqlite, Type};

use crate::domain::failure::DatabaseError;
use crate::store::Result;
use crate::store::errors::needs_person;

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl From<SqliteRow> for Row {
    fn from(row: SqliteRow) -> Self {
        Self::Sqlite(row)
    }
}

impl From<PgRow> for Row {
    fn from(row: PgRow) -> Self {
        Self::Postgres(row)
    }
}

impl Row {
    pub(super) fn all(rows: Vec<impl Into<Self>>) -> Vec<Self> {
        rows.into_iter().map(Into::into).collect()
    }

    pub fn get<T>(&self, column: &str) -> Result<T>
    where
        T: for<'r> Decode<'r, Sqlite> + for<'r> Decode<'r, Postgres> + Type<Postgres>,
    {
        let value = match self {
            // A value's type in SQLite need not be its column's: a whole number may stand for a decimal.
            Self::Sqlite(row) => row.try_get_unchecked(column),
            Self::Postgres(row) => row.try_get(column),
        };
        value.map_err(|error| unreadable(column, &error))
    }

    /// The text in the first column.
    pub(in crate::store) fn first(&self) -> Result<String> {
        Ok(match self {
            Self::Sqlite(row) => row.try_get(0)?,
            Self::Postgres(row) => row.try_get(0)?,
        })
    }

    /// A count or a line number. NULL is 0.
    pub fn number(&self, column: &str) -> Result<u64> {
        Ok(self.get::<Option<i64>>(column)?.unwrap_or_default().try_into().unwrap_or_default())
    }

    pub fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        let text: Option<String> = self.get(column)?;
        serde_json::from_str(text.as_deref().unwrap_or("null")).map_err(|error| unreadable(column, &error))
    }

    /// A word from one of the fixed vocabularies.
    pub fn word<T: std::str::FromStr<Err = strum::ParseError>>(&self, column: &str) -> Result<Option<T>> {
        let text: Option<String> = self.get(column)?;
        text.map(|text| text.parse().map_err(|error| unreadable(column, &error))).transpose()
    }
}

fn unreadable(column: &str, error: &dyn std::error::Error) -> DatabaseError {
    needs_person(msg!("database-unreadable-value", column, cause = error.to_string()))
}
