//! A row that either database returned.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use rusqlite::types::{FromSql, ValueRef};
use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::{Decode, Postgres, Row as _, Type};

use crate::domain::failure::DatabaseError;
use crate::store::Result;
use crate::store::errors::needs_person;

pub enum Row {
    /// A result, and the position in it of this row's first cell.
    Sqlite(Arc<SqliteRows>, usize),
    Postgres(PgRow),
}

/// A whole result, with all its text in one buffer: a string for each cell would cost more than the query.
#[derive(Default)]
pub struct SqliteRows {
    columns: HashMap<String, usize>,
    cells: Vec<Cell>,
    bytes: Vec<u8>,
}

enum Cell {
    /// A number or NULL.
    Plain(ValueRef<'static>),
    Text(Range<usize>),
    Blob(Range<usize>),
}

impl SqliteRows {
    fn push(&mut self, value: ValueRef) {
        let mut keep = |bytes: &[u8]| {
            self.bytes.extend_from_slice(bytes);
            self.bytes.len() - bytes.len()..self.bytes.len()
        };
        self.cells.push(match value {
            ValueRef::Null => Cell::Plain(ValueRef::Null),
            ValueRef::Integer(number) => Cell::Plain(ValueRef::Integer(number)),
            ValueRef::Real(number) => Cell::Plain(ValueRef::Real(number)),
            ValueRef::Text(bytes) => Cell::Text(keep(bytes)),
            ValueRef::Blob(bytes) => Cell::Blob(keep(bytes)),
        });
    }

    fn value(&self, first_cell: usize, column: &str) -> Option<ValueRef<'_>> {
        Some(match &self.cells[first_cell + self.columns.get(column)?] {
            Cell::Plain(value) => *value,
            Cell::Text(range) => ValueRef::Text(&self.bytes[range.clone()]),
            Cell::Blob(range) => ValueRef::Blob(&self.bytes[range.clone()]),
        })
    }
}

impl Row {
    pub(super) fn all_from_sqlite(mut rows: rusqlite::Rows) -> rusqlite::Result<Vec<Self>> {
        let (mut all, mut first_cells) = (SqliteRows::default(), Vec::new());
        while let Some(row) = rows.next()? {
            let statement = row.as_ref();
            if first_cells.is_empty() {
                all.columns = statement.column_names().map(Into::into).zip(0..).collect();
            }
            first_cells.push(all.cells.len());
            for index in 0..statement.column_count() {
                all.push(row.get_ref(index)?);
            }
        }
        let all = Arc::new(all);
        Ok(first_cells.into_iter().map(|first_cell| Self::Sqlite(Arc::clone(&all), first_cell)).collect())
    }

    pub fn get<T>(&self, column: &str) -> Result<T>
    where
        T: FromSql + for<'r> Decode<'r, Postgres> + Type<Postgres>,
    {
        Ok(match self {
            Self::Sqlite(rows, first_cell) => {
                let value = rows.value(*first_cell, column);
                let value = value.ok_or_else(|| rusqlite::Error::InvalidColumnName(column.into()))?;
                T::column_result(value).map_err(|error| unreadable(column, &error))?
            }
            Self::Postgres(row) => row.try_get(column)?,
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
