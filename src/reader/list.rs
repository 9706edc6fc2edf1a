//! A list of keywords, row by row.

use std::path::Path;

use super::cells::{self, is_blank};
use super::columns::{self, Names};
use super::error::InputError;
use super::formula::unguard_formula;
use super::header_row::find_header;
use super::header_words::{is_ours, is_row_key};
use super::{Format, Layout, ListOptions, Record, Result, Role, Roles, Table, Values, max_expanded_bytes};
use crate::domain::layout::Given;
use crate::domain::query::Query;
use crate::messages::Message;

/// The prefix for a column with no header, as in `column_5`.
const UNNAMED: &str = "column_";

/// One row of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Where the row starts in the file, from 1.
    pub line: u64,
    /// Each column's unique name and its cell as typed, in the file's order. Blank cells without a header are left out.
    pub cells: Vec<(String, String)>,
    /// As typed, with the branch or the brand if that is given apart. May be empty.
    pub keyword: String,
    /// What to look up, or why this row fails.
    pub query: Result<Query, Message>,
    /// The cell of the id column, if one was chosen.
    pub id: Option<String>,
    /// Its `enrich_row_key`, in an export that is fed back.
    pub key: Option<String>,
}

/// The query of a row that has just these two cells.
pub fn typed_query(keyword: &str, city: Option<&str>) -> Result<Query, Message> {
    if is_blank(keyword) {
        return Err(msg!("tables-empty-keyword"));
    }
    Ok(Query {
        keyword: cells::keyword(&cells::unescaped(keyword))?,
        city: city.and_then(cells::city),
        ..Query::default()
    })
}

/// The rows of a list, streamed. An error refuses the whole file.
pub struct List {
    table: Table,
    names: Names,
    roles: Roles,
    layout: Layout,
    /// Whether this is our own CSV export, whose cells are guarded against being run as formulas.
    guarded: bool,
    key_column: Option<usize>,
    own_cells: std::sync::Arc<crate::domain::written::OwnCells>,
    /// The size of the rows so far, each counted with its columns' names.
    bytes: u64,
    max_bytes: u64,
}

impl List {
    /// Detects the file's format and its columns.
    pub fn open(path: &Path, options: &ListOptions) -> Result<Self> {
        let ListOptions { table, columns, .. } = options;
        let is_split = columns.iter().any(|(_, choice)| choice.trim().parse().is_ok_and(|number: usize| number > 1));
        let table = Table::read(path, table, is_split, &|records| find_header(records, columns));
        let list = table.and_then(|table| Self::new(table, options, max_expanded_bytes(path.metadata()?.len())));
        list.map_err(|error| error.named(path))
    }

    /// The records of a database table, read once. A row's `line` is its number from 1.
    pub fn from_records(
        name: &str,
        header: &[String],
        records: impl Iterator<Item = std::io::Result<Vec<String>>> + Send + 'static,
        options: &ListOptions,
    ) -> Result<Self> {
        let records = records.zip(1..).map(|(cells, line)| Ok(Record { line, cells: cells? }));
        let format = Format { name: msg!("tables-layout-database"), ..Format::default() };
        let list = Table::new(name.as_ref(), format, Box::new(records)).and_then(|mut table| {
            table.header = Some(Record { line: 0, cells: header.iter().map(|name| cells::clean(name)).collect() });
            Self::new(table, options, u64::MAX)
        });
        list.map_err(|error| error.named(name))
    }

    /// How the list is being read. Its columns and warnings may grow until the last row has been read.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    fn new(mut table: Table, options: &ListOptions, max_bytes: u64) -> Result<Self> {
        let (names, mut roles) = columns::choose(&mut table, options)?;
        let header_line = table.header.as_ref().map(|header| header.line);
        if table.leading.is_empty() {
            return Err(if header_line == Some(0) { msg!("tables-no-records") } else { msg!("tables-no-rows") }.into());
        }
        let recognised = roles.columns.iter().map(|&(role, index)| (role.into(), names.all[index].clone())).collect();
        let warnings = std::mem::take(&mut roles.warnings);
        let guarded = table.format.sheet.is_none() && names.all.iter().any(|name| is_ours(name));
        let key_column = names.all.iter().position(|name| is_row_key(name));
        let layout = Layout {
            format: table.format.clone(),
            recognised,
            warnings,
            lacks_datum: roles.positions.first().is_some_and(|position| position.datum.is_none()),
            may_lack_brand: options.brand.is_none(),
            header_line,
            given: Given {
                city: options.city.clone(),
                brand: options.brand.clone(),
                encoding: options.table.encoding.clone(),
                input_datum: options.datum.map(|datum| datum.to_string()),
            },
            ..Layout::default()
        };
        let own_cells = options.own_cells.clone();
        let mut list = Self { table, names, roles, layout, guarded, key_column, own_cells, bytes: 0, max_bytes };
        list.layout.header = list.table.header().to_vec();
        list.layout.datum = list.roles.positions.first().and_then(|point| point.datum);
        list.layout.datum_column =
            list.roles.positions.first().and_then(|point| list.names.all.get(point.datum_column?).cloned());
        list.layout.latitude_first =
            list.roles.positions.first().is_some_and(|it| it.latitude_first && it.lat.is_none());
        list.publish_columns();
        Ok(list)
    }

    fn publish_columns(&mut self) {
        let Layout { columns, positions, recognised, ignored, .. } = &mut self.layout;
        let own = self.names.all.iter().cloned().enumerate().filter(|(_, name)| !name.is_empty() && !is_ours(name));
        (*positions, *columns) = own.unzip();
        *ignored = columns.iter().filter(|name| recognised.iter().all(|(_, used)| used != *name)).cloned().collect();
    }

    /// Gives a name to each column in which this record is the first to have something.
    fn name_new_columns(&mut self, record: &Record) -> Result<(), Message> {
        let mut added = None;
        for (index, cell) in record.cells.iter().enumerate() {
            if self.names.all.get(index).is_none_or(String::is_empty) && !is_blank(cell) {
                self.names.set(index, &format!("{UNNAMED}{}", index + 1))?;
                added = Some(index);
            }
        }
        let Some(added) = added else { return Ok(()) };
        self.publish_columns();
        // A column before the first header is the index that pandas writes, and needs no warning.
        let is_stray = self.table.header().iter().take(added).any(|name| !name.is_empty());
        let warning = msg!("tables-cell-without-header", line = record.line);
        if is_stray && self.layout.warnings.iter().all(|earlier| earlier.id() != warning.id()) {
            self.layout.warnings.push(warning);
        }
        Ok(())
    }

    /// `None` for a record that is not a row.
    fn row(&mut self, mut record: Record) -> Result<Option<Row>> {
        let line = record.line;
        if self.guarded {
            for cell in record.cells.iter_mut().filter(|cell| unguard_formula(cell).len() < cell.len()) {
                cell.remove(0);
            }
        }
        self.name_new_columns(&record).map_err(|cause| InputError::at(line, cause))?;
        let own =
            self.own_cells.restore(&self.names.all, &record.cells, [Role::Lng, Role::Lat].map(|it| self.roles.of(it)));
        let mut values = Values::new(&self.roles, &own);
        let query = values.query();
        let joined = values.text(Role::Branch).or(self.roles.brand.clone()).and_then(|_| values.name().ok());
        let keyword = joined.unwrap_or_else(|| values.typed(Role::Keyword).to_owned());
        let id = self.roles.of(Role::Id).map(|_| values.typed(Role::Id).to_owned());
        let key = self.key_column.and_then(|at| record.cells.get(at)).map(|cell| cell.trim().to_lowercase());
        values.warnings.into_iter().for_each(|cause| self.table.warnings.add(line, cause));

        let typed =
            self.layout.positions.iter().map(|&at| record.cells.get_mut(at).map(std::mem::take).unwrap_or_default());
        let cells: Vec<_> = (self.layout.columns.iter().zip(typed))
            .filter(|(name, cell)| !(name.starts_with(UNNAMED) && is_blank(cell)))
            .map(|(name, cell)| (name.clone(), cell))
            .collect();
        self.bytes += cells.iter().map(|(name, cell)| (name.len() + cell.len()) as u64).sum::<u64>();
        if self.bytes > self.max_bytes {
            return Err(InputError::at(line, msg!("tables-rows-too-large", megabytes = self.max_bytes >> 20)));
        }
        let is_row = cells.iter().any(|(_, cell)| !is_blank(cell));
        Ok(is_row.then_some(Row { line, cells, keyword, query, id, key }))
    }
}

impl Iterator for List {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(record) = self.table.next() {
            if let Some(row) = record.and_then(|record| self.row(record)).transpose() {
                return Some(row.map_err(|error| error.named(&self.table.path)));
            }
        }
        self.layout.warnings.extend(self.table.warnings.take());
        None
    }
}
