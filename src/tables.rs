//! Bytes to rows: encodings, separators, headers, workbooks.
//!
//! A [`Table`] is any file of records under a header. A [`List`] is a table of keywords, whose columns have roles.
//! Both stream, and both refuse a file rather than guess at what it says.

mod cells;
mod columns;
mod delimited;
mod encoding;
mod error;
mod formula;
mod header_row;
mod headers;
mod layout;
mod lines;
mod list;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod workbook;

pub use cells::{cell_text, is_header};
pub use error::InputError;
pub use formula::{guard_formula, unguard_formula};
pub use layout::Layout;
pub use lines::read_text;
pub use list::{List, Row, typed_query};
pub use source::Record;
pub use table::Table;

use crate::domain::coordinates::Datum;

/// Raise it when an unchanged file gives other rows, so that stored lists are read again.
const READER_VERSION: u32 = 2;
/// The most text that one record may hold.
const MAX_RECORD_BYTES: usize = 1 << 20;
/// The most columns of a list that may have a header or a cell.
const MAX_COLUMNS: usize = 1000;

/// How to read a file. What is not given is detected.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    pub encoding: Option<String>,
    pub delimiter: Option<char>,
    /// A sheet's name, or its number from 1.
    pub sheet: Option<String>,
    pub no_header: bool,
}

/// Columns that the user chose, each by its header or its number from 1.
#[derive(Clone, Debug, Default)]
pub struct ColumnChoices {
    pub keyword: Option<String>,
    pub city: Option<String>,
    pub address: Option<String>,
    pub near: Option<String>,
    pub phone: Option<String>,
    pub lng: Option<String>,
    pub lat: Option<String>,
    pub notes: Option<String>,
    /// The branch's name, where it is kept apart from the brand.
    pub branch: Option<String>,
    /// The list's own key. It is never recognised by itself.
    pub id: Option<String>,
}

impl ColumnChoices {
    /// The choice that gives a role to no column, unless a column has this header.
    pub const NONE: &str = "none";
}

/// How to read a list of keywords.
#[derive(Clone, Debug, Default)]
pub struct ListOptions {
    pub table: TableOptions,
    pub columns: ColumnChoices,
    /// The coordinate system of the list's coordinates.
    pub datum: Datum,
    /// The city of rows that have none.
    pub city: Option<String>,
}

impl ListOptions {
    /// Changes whenever the same file may give other rows.
    pub fn stable_text(&self) -> String {
        let TableOptions { encoding, delimiter, sheet, no_header } = &self.table;
        let columns: Vec<_> = self.columns.given().map(|(role, choice)| (<&str>::from(role), choice)).collect();
        let datum = self.datum.to_string();
        serde_json::json!([READER_VERSION, encoding, delimiter, sheet, no_header, columns, datum, self.city])
            .to_string()
    }
}
