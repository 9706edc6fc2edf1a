//! Files to rows, with one vocabulary of headers and one reading of cells for lists, place files and sheets.
//!
//! A [`Table`] is any file of records under a header. A [`List`] is a table of keywords. [`Roles`] says which column
//! holds what, and reads a record's [`Values`]. All stream, and refuse a file rather than guess at what it says.

mod angles;
mod cells;
mod columns;
mod delimited;
mod error;
mod formula;
mod geometry;
mod header_row;
mod header_words;
mod headers;
mod layout;
mod list;
mod roles;
mod separator;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod workbook;

pub use cells::{cell_text, is_header};
pub use error::{InputError, Tally, quoted};
pub use formula::guard_formula;
pub use geometry::centre;
pub use layout::Layout;
pub use list::{List, Row, typed_query};
pub use roles::Roles;
pub use table::Table;
pub use text::read_text;
pub use values::Values;
pub use workbook::{isolate_workbooks, package, sheet_names};

use serde::{Deserialize, Serialize};

use crate::domain::coordinates::Datum;
use crate::messages::Message;

/// Raise it when an unchanged file gives other rows, so that stored lists are read again.
const READER_VERSION: u32 = 3;
/// The most text that one record may hold.
const MAX_RECORD_BYTES: usize = 1 << 20;
/// The choice that gives a role to no column, unless a column has this header.
pub const NO_COLUMN: &str = "none";

type Result<T, E = InputError> = std::result::Result<T, E>;
type Records = Box<dyn Iterator<Item = Result<Record>> + Send>;
/// Picks the header among a file's leading records.
type FindHeader<'a> = &'a dyn Fn(&[Record]) -> Option<usize>;

fn record_too_long(line: u64) -> InputError {
    InputError::at(line, msg!("tables-record-too-long", megabytes = MAX_RECORD_BYTES >> 20))
}

/// The most that a file may expand to, as text or unpacked. Ordinary files stay far below it.
fn max_expanded_bytes(file_bytes: u64) -> u64 {
    file_bytes.saturating_mul(100).saturating_add(128 << 20)
}

/// One row of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Where the record starts, from 1.
    pub line: u64,
    pub cells: Vec<String>,
}

impl Record {
    /// How many cells are not blank.
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cells::is_blank(cell)).count()
    }
}

/// The records that show the separator, the header and the roles. Fewer if they are huge, to spare memory.
fn leading_records(mut records: impl Iterator<Item = Result<Record>>) -> impl Iterator<Item = Result<Record>> {
    (0..50).scan(0, move |size, _| {
        let record = (*size < 4 * MAX_RECORD_BYTES).then(|| records.next())??;
        *size += record.iter().flat_map(|it| &it.cells).map(|cell| cell.len() + size_of::<String>()).sum::<usize>();
        Some(record)
    })
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Format {
    name: Message,
    /// `None` for a workbook or a database table.
    separator: Option<char>,
    /// The sheet read, and all sheets, of a workbook.
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    pub styles: workbook::SheetStyles,
}

/// What a column holds. A list searches with those up to `Notes`; the rest are facts about a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// A list's keyword, or a place's name.
    Keyword,
    Branch,
    City,
    District,
    /// Longitude and latitude in one cell.
    Coordinates,
    Address,
    HouseNumber,
    Near,
    Phone,
    Lng,
    Lat,
    Notes,
    Id,
    Brand,
    Alias,
    OsmType,
    OsmId,
    OsmKind,
    Adcode,
    BusinessArea,
    Category,
    Typecode,
    Cuisine,
    Dishes,
    Rating,
    Price,
    Hours,
    /// Only by choice.
    Priority,
}

/// How to read a file. What is not given is detected.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    pub encoding: Option<String>,
    pub delimiter: Option<char>,
    /// A sheet's name, or its number from 1.
    pub sheet: Option<String>,
    pub no_header: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ListOptions {
    pub table: TableOptions,
    /// What `write-back` wrote is read as what the user had there.
    pub own_cells: std::sync::Arc<crate::domain::written::OwnCells>,
    /// The columns that the user chose, each by its header or its number from 1. A list has no id unless it is here.
    pub columns: Vec<(Role, String)>,
    /// The coordinate system of the list's coordinates. Else the one that their header names, else GCJ-02.
    pub datum: Option<Datum>,
    /// The city of rows that have none.
    pub city: Option<String>,
    /// The chain, for a list of branch names alone. [`NO_COLUMN`] says that the names are whole.
    pub brand: Option<String>,
}

impl ListOptions {
    /// Changes whenever the same file may give other rows.
    pub fn stable_text(&self) -> String {
        let TableOptions { encoding, delimiter, sheet, no_header } = &self.table;
        let columns: Vec<_> = self.columns.iter().map(|(role, choice)| (<&str>::from(role), choice)).collect();
        let datum = self.datum.map(|datum| datum.to_string());
        serde_json::json!([
            READER_VERSION,
            encoding,
            delimiter,
            sheet,
            no_header,
            columns,
            datum,
            self.city,
            self.brand
        ])
        .to_string()
    }
}
