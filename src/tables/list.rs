//! A list of keywords, row by row.

use std::path::{Path, PathBuf};

use super::ListOptions;
use super::cells::{self, clean, is_blank};
use super::columns::Columns;
use super::error::{Fault, InputError, Problem, quoted};
use super::formula::unguard_formula;
use super::header_row::find_header;
use super::headers::{Role, is_ours, starts_with_latitude};
use super::layout::{Format, Layout};
use super::source::{Record, Source};
use crate::domain::coordinates::{Datum, Point};
use crate::domain::query::Query;
use crate::messages::Message;

/// With its position from 1, the name of a column that has no header.
const UNNAMED: &str = "column_";

/// One row of a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Where the row starts in the file, from 1.
    pub line: u64,
    /// Each column's unique name and its cell as typed, in the file's order. Blank cells without a header are left out.
    pub cells: Vec<(String, String)>,
    /// As typed. May be empty.
    pub keyword: String,
    /// What to look up, or why this row fails.
    pub query: Result<Query, Message>,
    /// The cell of the id column, if one was chosen.
    pub id: Option<String>,
    /// The query that version 0.1 made of this row, where it differs. A person's decision for it carries over.
    pub released_query: Option<Query>,
}

/// The query of a row that has just these two cells.
pub fn typed_query(keyword: &str, city: Option<&str>) -> Result<Query, String> {
    if is_blank(keyword) {
        return Err("the keyword is empty".into());
    }
    Ok(Query { keyword: cells::keyword(keyword)?, city: city.and_then(cells::city), ..Query::default() })
}

/// The rows of a list, streamed. An error refuses the whole file.
pub struct List {
    path: PathBuf,
    source: Source,
    columns: Columns,
    layout: Layout,
    /// The position of each of the layout's columns.
    positions: Vec<usize>,
    datum: Datum,
    /// Whether a column of coordinate pairs is headed like `lat,lng`.
    latitude_first: bool,
    city: Option<String>,
    /// Whether this is our own CSV export, whose cells are guarded against being run as formulas.
    guarded: bool,
    /// The roles of which a cell has been set aside. Only the first of each is reported.
    warned_of: Vec<Role>,
}

impl List {
    /// Detects the file's format and its columns.
    pub fn open(path: &Path, options: &ListOptions) -> Result<Self, InputError> {
        Self::detect(path, options).map_err(|fault| fault.in_file(path))
    }

    /// The records of a database table, read once. A row's `line` is its number from 1.
    pub fn from_records(
        name: &str,
        header: Vec<String>,
        records: impl Iterator<Item = std::io::Result<Vec<String>>> + Send + 'static,
        options: &ListOptions,
    ) -> Result<Self, InputError> {
        let path = Path::new(name);
        let source = Source::from_records(header, records);
        source.and_then(|source| Self::new(path, source, options)).map_err(|fault| fault.in_file(path))
    }

    /// How the list is being read. Its columns and warnings may grow until the last row has been read.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    fn detect(path: &Path, options: &ListOptions) -> Result<Self, Fault> {
        let source = Source::open(path, &options.table, options.columns.imply_several_columns(), &|records| {
            find_header(records, &options.columns)
        })?;
        Self::new(path, source, options)
    }

    fn new(path: &Path, mut source: Source, options: &ListOptions) -> Result<Self, Fault> {
        let mut columns = Columns::choose(&mut source, options)?;
        if source.leading.is_empty() {
            return Err(Problem::NoRows.into());
        }
        let layout = Layout {
            sheet: match &source.format {
                Format::Workbook { sheet, .. } => Some(sheet.clone()),
                Format::Text { .. } | Format::Database => None,
            },
            columns: Vec::new(),
            recognised: columns
                .roles
                .iter()
                .map(|&(role, index)| (role.into(), columns.names[index].clone()))
                .collect(),
            ignored: Vec::new(),
            warnings: columns.warnings.drain(..).map(Message::from).collect(),
            format: source.format.clone(),
            header_line: source.header.as_ref().map(|header| header.line),
        };
        let mut list = Self {
            path: path.to_owned(),
            guarded: layout.sheet.is_none() && columns.names.iter().any(|name| is_ours(name)),
            latitude_first: columns.of(Role::Coordinates).is_some_and(|at| starts_with_latitude(&columns.names[at])),
            source,
            columns,
            layout,
            positions: Vec::new(),
            datum: options.datum,
            city: options.city.as_deref().and_then(cells::city),
            warned_of: Vec::new(),
        };
        list.publish_columns();
        Ok(list)
    }

    fn publish_columns(&mut self) {
        let Layout { columns, recognised, ignored, .. } = &mut self.layout;
        let own = self.columns.names.iter().cloned().enumerate().filter(|(_, name)| !name.is_empty() && !is_ours(name));
        (self.positions, *columns) = own.unzip();
        *ignored = columns.iter().filter(|name| recognised.iter().all(|(_, used)| used != *name)).cloned().collect();
    }

    /// Gives a name to each column in which this record is the first to have something.
    fn name_new_columns(&mut self, record: &Record) -> Result<(), Problem> {
        let known = self.layout.columns.len();
        let mut added = false;
        for (index, cell) in record.cells.iter().enumerate() {
            if self.columns.names.get(index).is_none_or(String::is_empty) && !is_blank(cell) {
                self.columns.name(index, &format!("{UNNAMED}{}", index + 1))?;
                added = true;
            }
        }
        if !added {
            return Ok(());
        }
        self.publish_columns();
        if self.source.header.as_ref().is_some_and(|header| header.filled() == known) {
            self.layout.warnings.push(format!(
                "line {} has a cell with no header above it, which is kept; if a separator cut a cell in two, quote that cell",
                record.line
            ).into());
        }
        Ok(())
    }

    /// Lists that were joined end to end have their header again in the middle.
    fn repeats_header(&self, record: &Record) -> bool {
        self.source.header.as_ref().is_some_and(|header| {
            let same = |(cell, name): (&String, &String)| cell.contains(name.trim()) && clean(cell) == clean(name);
            record.cells.iter().zip(&header.cells).all(same) && record.filled() == header.filled()
        })
    }

    /// `None` for a record that is not a row.
    fn row(&mut self, mut record: Record) -> Result<Option<Row>, Fault> {
        if self.repeats_header(&record) {
            return Ok(None);
        }
        if self.guarded {
            for cell in record.cells.iter_mut().filter(|cell| unguard_formula(cell).len() < cell.len()) {
                cell.remove(0);
            }
        }
        self.name_new_columns(&record).map_err(|problem| problem.at(record.line))?;
        let (line, keyword, query) = (record.line, self.cell(&record, Role::Keyword).to_owned(), self.query(&record));
        let id = self.columns.of(Role::Id).map(|_| self.cell(&record, Role::Id).to_owned());
        let typed = self.positions.iter().map(|&at| record.cells.get_mut(at).map(std::mem::take).unwrap_or_default());
        let cells: Vec<_> = (self.layout.columns.iter().zip(typed))
            .filter(|(name, cell)| !(name.starts_with(UNNAMED) && is_blank(cell)))
            .map(|(name, cell)| (name.clone(), cell))
            .collect();
        Ok(cells.iter().any(|(_, cell)| !is_blank(cell)).then_some(Row {
            line,
            cells,
            keyword,
            query: query.map_err(Message::from),
            id,
            released_query: None,
        }))
    }

    fn cell<'a>(&self, record: &'a Record, role: Role) -> &'a str {
        self.columns.of(role).and_then(|index| record.cells.get(index)).map_or("", String::as_str)
    }

    fn query(&mut self, record: &Record) -> Result<Query, String> {
        Ok(Query {
            keyword: cells::keyword(self.cell(record, Role::Keyword))?,
            city: cells::city(self.cell(record, Role::City)).or_else(|| self.city.clone()),
            address: cells::hint(self.cell(record, Role::Address)),
            near: cells::hint(self.cell(record, Role::Near)),
            phone: self.phone(record),
            location: self.location(record)?,
            notes: cells::hint(self.cell(record, Role::Notes)),
        })
    }

    fn phone(&mut self, record: &Record) -> Option<String> {
        let typed = self.cell(record, Role::Phone);
        let phone = cells::digits_restored(cells::hint(typed)?);
        if phone.is_none() {
            let cause = format!("the phone number {} has lost digits", quoted(typed));
            self.set_aside(record, Role::Phone, &cause, "format the column as text, or give the workbook itself");
        }
        phone
    }

    fn location(&mut self, record: &Record) -> Result<Option<Point>, String> {
        let hint = |role| cells::hint(self.cell(record, role));
        let (angles, typed) = match (hint(Role::Coordinates), hint(Role::Lng), hint(Role::Lat)) {
            (Some(both), ..) if self.latitude_first => (cells::pair(&both).map(|(lat, lng)| (lng, lat)), both),
            (Some(both), ..) => (cells::pair(&both), both),
            (None, Some(lng), Some(lat)) => (cells::degrees(&lng).zip(cells::degrees(&lat)), format!("{lng} {lat}")),
            (None, None, None) => return Ok(None),
            (None, ..) => {
                self.set_aside(record, Role::Coordinates, "one coordinate lacks the other", "fill in both");
                return Ok(None);
            }
        };
        // Exports write zeros for "unknown".
        if angles == Some((0.0, 0.0)) {
            return Ok(None);
        }
        angles.and_then(|angles| cells::point(angles, self.datum)).map(Some).ok_or_else(|| {
            format!(
                "the coordinates {} are not a longitude and a latitude. Write them like 120.15 and 30.25, or clear them",
                quoted(&typed)
            )
        })
    }

    fn set_aside(&mut self, record: &Record, role: Role, cause: &str, remedy: &str) {
        if !self.warned_of.contains(&role) {
            self.warned_of.push(role);
            let line = record.line;
            self.layout
                .warnings
                .push(format!("line {line}: {cause}, so it and others like it are not used; {remedy}").into());
        }
    }
}

impl Iterator for List {
    type Item = Result<Row, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(row) = self.source.next()?.and_then(|record| self.row(record)).transpose() {
                return Some(row.map_err(|fault| fault.in_file(&self.path)));
            }
        }
    }
}
