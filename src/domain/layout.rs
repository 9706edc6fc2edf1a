//! What a load remembers of a list's columns, so that results can go back into them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::coordinates::{Datum, Point};
use super::difference::Field;
use super::row::Cells;
use super::text::pattern;
use super::typed::ColumnStyle;

/// `lists.layout`. It is empty for a list that an older version loaded, until its next run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListLayout {
    /// The column of each role, such as `keyword` or `id`.
    pub roles: BTreeMap<String, String>,
    /// That of its coordinates, if the user or a header named one.
    pub datum: Option<String>,
    /// A column such as `坐标系`, in which a row may name another datum for itself.
    pub datum_column: Option<String>,
    /// Whether the latitude stands where the longitude usually does.
    pub latitude_first: bool,
    /// As `--input-table` gave it.
    pub table: Option<String>,
    pub sheet: Option<String>,
    pub is_headless: bool,
    /// The number of each role's column that has no header to go by.
    pub unnamed: BTreeMap<String, usize>,
    #[serde(flatten)]
    pub given: Given,
    /// The columns that are hidden, or hold more than text.
    pub styles: BTreeMap<String, ColumnStyle>,
}

/// What the user said of a list, that its file does not show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Given {
    pub city: Option<String>,
    pub brand: Option<String>,
    pub encoding: Option<String>,
    pub input_datum: Option<String>,
}

impl ListLayout {
    /// Whether it was recorded by a load of this table, or of no table.
    pub fn is_of(&self, table: Option<&str>) -> bool {
        !self.roles.is_empty() && self.table.as_deref() == table
    }

    pub fn column(&self, role: &str) -> Option<&str> {
        self.roles.get(role).map(String::as_str)
    }

    /// The one or two columns that hold a field, or none.
    pub fn columns_of(&self, field: Field) -> Vec<&str> {
        let roles: &[&str] = match field {
            Field::Name => &["keyword", "branch"],
            Field::Address => &["address", "housenumber"],
            Field::Phone => &["phone"],
            Field::Coordinates if self.column("coordinates").is_some() => &["coordinates"],
            Field::Coordinates => &["lng", "lat"],
        };
        roles.iter().map_while(|role| self.column(role)).collect()
    }

    pub fn is_hidden(&self, column: &str) -> bool {
        self.styles.get(column).is_some_and(|style| style.is_hidden)
    }

    /// For a list with no id column: the first of `columns` that is headed like a customer's number, and not hidden.
    pub fn likely_id<'a>(&self, columns: &'a [String]) -> Option<&'a String> {
        let header =
            pattern(r"(?i)^(?:\w*(?:编号|代码|客户号|门店号)|\w*[^\W政]编码|(?:\w+[ _-]|\p{Han}+)?(?:id|code|no))$");
        columns.iter().find(|column| header.is_match(column) && !column.contains("身份") && !self.is_hidden(column))
    }

    /// What the row itself says of its datum.
    pub fn datum_cell<'a>(&self, row: &'a Cells) -> Option<&'a str> {
        row.get(self.datum_column.as_ref()?).filter(|cell| cell.contains(char::is_alphanumeric))
    }

    /// That of a row's coordinates. `None` if the row names one that is unknown, such as 北京54.
    pub fn datum(&self, row: &Cells) -> Option<Datum> {
        match self.datum_cell(row) {
            Some(own) => Datum::named_in(own),
            None => Some(self.datum.as_deref().and_then(|name| name.parse().ok()).unwrap_or_default()),
        }
    }

    /// A point's two numbers, in the row's datum and the list's order.
    pub fn angles(&self, point: Point, row: &Cells) -> Option<[f64; 2]> {
        let (lng, lat) = in_datum(point, self.datum(row)?);
        let angles = if self.latitude_first { [lat, lng] } else { [lng, lat] };
        Some(angles.map(|angle| (angle * 1e6).round() / 1e6))
    }

    /// The inverse of [`Self::angles`].
    pub fn point(&self, [first, second]: [f64; 2], row: &Cells) -> Option<Point> {
        let (lng, lat) = if self.latitude_first { (second, first) } else { (first, second) };
        Point::new(lng, lat, self.datum(row)?)
    }
}

/// The plain numbers in a cell of coordinates, such as `POINT(120.1 30.2)`.
pub fn numbers_in(cell: &str) -> impl Iterator<Item = f64> {
    cell.split(|c: char| !c.is_ascii_digit() && !".-".contains(c)).filter_map(|number| number.parse().ok())
}

/// Longitude and latitude.
pub fn in_datum(point: Point, datum: Datum) -> (f64, f64) {
    match datum {
        Datum::Gcj02 => (point.lng, point.lat),
        Datum::Wgs84 => point.to_wgs84(),
        Datum::Bd09 => coordtransform::gcj02_to_bd09(point.lng, point.lat),
    }
}
