//! Notes, while a list is read, what is needed to give it back: its columns' roles, types and hidden state.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::domain::difference::Field;
use crate::domain::layout::{ListLayout, numbers_in};
use crate::domain::row::ListRow;
use crate::domain::typed::{CellType, ColumnStyle};
use crate::reader::Layout;

/// Whole numbers this long are mobile numbers and ids, not amounts.
const CODE_DIGITS: usize = 11;
/// The roles whose cells may be numbers.
const NUMERIC_ROLES: [&str; 4] = ["id", "lng", "lat", "priority"];

pub struct Survey {
    layout: ListLayout,
    /// Rows that put the latitude first, less those that do not.
    latitudes_first: i64,
    /// A text file or a table has no cell types, so they are judged by the cells. `None` once a column has shown a code.
    types: HashMap<String, Option<BTreeSet<CellType>>>,
}

impl Survey {
    pub fn new(read: &Layout, table: Option<String>) -> Self {
        let number = |(role, column): &(&str, String)| Some(((*role).into(), read.number_if_unnamed(column)?));
        let layout = ListLayout {
            roles: read.recognised.iter().map(|(role, column)| ((*role).into(), column.clone())).collect(),
            datum: read.datum.map(|datum| datum.to_string()),
            datum_column: read.datum_column.clone(),
            latitude_first: read.latitude_first,
            table,
            sheet: read.format.sheet.clone(),
            is_headless: read.header_line.is_none(),
            unnamed: read.recognised.iter().filter_map(number).collect(),
            given: read.given.clone(),
            styles: BTreeMap::new(),
        };
        let of_text = layout.roles.iter().filter(|(role, _)| !NUMERIC_ROLES.contains(&role.as_str()));
        Self { types: of_text.map(|(_, column)| (column.clone(), None)).collect(), layout, latitudes_first: 0 }
    }

    pub fn add(&mut self, rows: &[ListRow]) {
        for row in rows {
            self.latitudes_first += self.is_latitude_first(row).map_or(0, |is_first| if is_first { 1 } else { -1 });
            for (column, cell) in row.cells.0.iter().filter(|_| self.layout.sheet.is_none()) {
                let cell_type = CellType::of(cell).map(|(cell_type, _)| cell_type);
                let is_code = match cell_type {
                    Some(CellType::Number) if cell.contains('.') => self.layout.column("id") == Some(column),
                    Some(CellType::Number) => cell.len() >= CODE_DIGITS && !cell.contains(','),
                    Some(_) => false,
                    None if cell.contains(char::is_numeric) && cell.parse::<f64>().is_ok() => true,
                    None => continue,
                };
                let types = self.types.entry(column.clone()).or_insert_with(|| Some(BTreeSet::new()));
                types.take_if(|_| is_code);
                if let Some(types) = types {
                    types.extend(cell_type);
                }
            }
        }
    }

    fn is_latitude_first(&self, row: &ListRow) -> Option<bool> {
        let point = row.query()?.location?;
        let cell = row.cells.get(self.layout.columns_of(Field::Coordinates).first()?)?;
        let first = numbers_in(cell).next()?;
        Some((first - point.lat).abs() < (first - point.lng).abs())
    }

    /// `read` is the layout after the last row.
    pub fn finish(self, read: &Layout) -> ListLayout {
        let Self { mut layout, latitudes_first, types } = self;
        if latitudes_first != 0 {
            layout.latitude_first = latitudes_first > 0;
        }
        for (column, position) in read.columns.iter().zip(&read.positions) {
            let judged = || {
                let types = types.get(column)?.as_ref()?.iter();
                let formats = types.map(|cell_type| (*cell_type, cell_type.default_format().into())).collect();
                Some(ColumnStyle { is_hidden: false, formats })
            };
            layout.styles.extend(read.format.styles.of(*position).or_else(judged).map(|style| (column.clone(), style)));
        }
        layout
    }
}
