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
mod header_row;
mod header_words;
mod headers;
mod layout;
mod list;
mod roles;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod workbook;

pub use cells::{cell_text, is_header};
pub use error::{InputError, Tally, quoted};
pub use formula::guard_formula;
pub use layout::Layout;
pub use list::{List, Row, typed_query};
pub use roles::Roles;
pub use table::Table;
pub use text::read_text;
pub use values::Values;

use crate::domain::coordinates::Datum;

/// Raise it when an unchanged file gives other rows, so that stored lists are read again.
const READER_VERSION: u32 = 2;
/// The most text that one record may hold.
const MAX_RECORD_BYTES: usize = 1 << 20;
/// The most columns of a list that may have a header or a cell.
const MAX_COLUMNS: usize = 1000;

/// The most that a file may expand to, as text or unpacked. Ordinary files stay far below it.
fn max_expanded_bytes(file_bytes: u64) -> u64 {
    file_bytes.saturating_mul(100).saturating_add(128 << 20)
}

/// One row of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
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

type Records = Box<dyn Iterator<Item = Result<Record, error::Problem>> + Send>;

/// What a column holds. A list searches with those up to `Notes`; the rest are facts about a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// A list's keyword, or a place's name.
    Keyword,
    Branch,
    City,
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
    District,
    Adcode,
    BusinessArea,
    Category,
    Typecode,
    Cuisine,
    Dishes,
    Rating,
    Price,
    Hours,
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

    fn given(&self) -> impl Iterator<Item = (Role, &str)> {
        [
            (Role::Keyword, &self.keyword),
            (Role::City, &self.city),
            (Role::Address, &self.address),
            (Role::Near, &self.near),
            (Role::Phone, &self.phone),
            (Role::Lng, &self.lng),
            (Role::Lat, &self.lat),
            (Role::Notes, &self.notes),
            (Role::Branch, &self.branch),
            (Role::Id, &self.id),
        ]
        .into_iter()
        .filter_map(|(role, choice)| Some((role, choice.as_deref()?)))
    }

    /// Whether any choice is a column after the first.
    fn imply_several_columns(&self) -> bool {
        self.given().any(|(_, choice)| choice.trim().parse().is_ok_and(|number: usize| number > 1))
    }
}

/// How to read a list of keywords.
#[derive(Clone, Debug, Default)]
pub struct ListOptions {
    pub table: TableOptions,
    pub columns: ColumnChoices,
    /// The coordinate system of the list's coordinates. Else the one that their header names, else GCJ-02.
    pub datum: Option<Datum>,
    /// The city of rows that have none.
    pub city: Option<String>,
}

impl ListOptions {
    /// Changes whenever the same file may give other rows.
    pub fn stable_text(&self) -> String {
        let TableOptions { encoding, delimiter, sheet, no_header } = &self.table;
        let columns: Vec<_> = self.columns.given().map(|(role, choice)| (<&str>::from(role), choice)).collect();
        let datum = self.datum.map(|datum| datum.to_string());
        serde_json::json!([READER_VERSION, encoding, delimiter, sheet, no_header, columns, datum, self.city])
            .to_string()
    }
}
