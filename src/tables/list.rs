//! A list of keywords, row by row.

use std::path::{Path, PathBuf};

use super::cells::{self, is_blank};
use super::columns::{self, Names};
use super::error::{InputError, Problem};
use super::formula::unguard_formula;
use super::header_row::find_header;
use super::header_words::is_ours;
use super::layout::{Format, Layout};
use super::source::Source;
use super::{ListOptions, Record, Role, Roles, Values};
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
    /// As typed, with the branch if that has a column of its own. May be empty.
    pub keyword: String,
    /// What to look up, or why this row fails.
    pub query: Result<Query, Message>,
    /// The cell of the id column, if one was chosen.
    pub id: Option<String>,
    /// The query that version 0.1 made of this row, where it differs. A person's decision for it carries over.
    pub released_query: Option<Query>,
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
    path: PathBuf,
    source: Source,
    names: Names,
    roles: Roles,
    released_roles: Roles,
    layout: Layout,
    /// Whether this is our own CSV export, whose cells are guarded against being run as formulas.
    guarded: bool,
    /// Of the rows so far, each with its columns' names.
    bytes: u64,
}

impl List {
    /// Detects the file's format and its columns.
    pub fn open(path: &Path, options: &ListOptions) -> Result<Self, InputError> {
        let ListOptions { table, columns, .. } = options;
        let source =
            Source::open(path, table, columns.imply_several_columns(), &|records| find_header(records, columns));
        source.and_then(|source| Self::new(path, source, options)).map_err(|problem| problem.in_file(path))
    }

    /// The records of a database table, read once. A row's `line` is its number from 1.
    pub fn from_records(
        name: &str,
        header: Vec<String>,
        records: impl Iterator<Item = std::io::Result<Vec<String>>> + Send + 'static,
        options: &ListOptions,
    ) -> Result<Self, InputError> {
        let (path, source) = (Path::new(name), Source::from_records(header, records));
        source.and_then(|source| Self::new(path, source, options)).map_err(|problem| problem.in_file(path))
    }

    /// How the list is being read. Its columns and warnings may grow until the last row has been read.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    fn new(path: &Path, mut source: Source, options: &ListOptions) -> Result<Self, Problem> {
        let (names, mut roles, released_roles) = columns::choose(&mut source, options)?;
        if source.leading.is_empty() {
            let is_file = !matches!(source.format, Format::Database);
            return Err(if is_file { msg!("tables-no-rows") } else { msg!("tables-no-records") }.into());
        }
        let (sheet, sheets) = match &source.format {
            Format::Workbook { sheet, sheets, .. } => (Some(sheet.clone()), sheets.clone()),
            Format::Text { .. } | Format::Database => (None, Vec::new()),
        };
        let layout = Layout {
            sheet,
            sheets,
            positions: Vec::new(),
            columns: Vec::new(),
            recognised: roles.columns.iter().map(|&(role, index)| (role.into(), names.all[index].clone())).collect(),
            ignored: Vec::new(),
            warnings: std::mem::take(&mut roles.warnings),
            format: source.format.clone(),
            header_line: source.header.as_ref().map(|header| header.line),
        };
        let guarded = layout.sheet.is_none() && names.all.iter().any(|name| is_ours(name));
        let mut list = Self { path: path.to_owned(), source, names, roles, released_roles, layout, guarded, bytes: 0 };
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
        // Before the first header stands the index that pandas writes.
        let is_stray =
            self.source.header.iter().flat_map(|header| &header.cells).take(added).any(|name| !is_blank(name));
        let warning = msg!("tables-cell-without-header", line = record.line);
        if is_stray && self.layout.warnings.iter().all(|earlier| earlier.id() != warning.id()) {
            self.layout.warnings.push(warning);
        }
        Ok(())
    }

    /// `None` for a record that is not a row.
    fn row(&mut self, mut record: Record) -> Result<Option<Row>, Problem> {
        let line = record.line;
        if self.guarded {
            for cell in record.cells.iter_mut().filter(|cell| unguard_formula(cell).len() < cell.len()) {
                cell.remove(0);
            }
        }
        self.name_new_columns(&record).map_err(|cause| Problem::at(line, cause))?;
        let mut values = Values::new(&self.roles, &record.cells);
        let query = values.query();
        let joined = values.text(Role::Branch).and_then(|_| values.name().ok());
        let keyword = joined.unwrap_or_else(|| values.typed(Role::Keyword).to_owned());
        let id = self.roles.of(Role::Id).map(|_| values.typed(Role::Id).to_owned());
        let (now, then) = (&self.roles, &self.released_roles);
        let may_differ = (&now.columns, &now.positions) != (&then.columns, &then.positions)
            || !values.warnings.is_empty()
            || record.cells.iter().any(|cell| cell.contains('&'));
        let released_query = may_differ.then(|| Values::new(then, &record.cells).query().ok()).flatten();
        let released_query = released_query.filter(|released| query.as_ref() != Ok(released));
        values.warnings.into_iter().for_each(|cause| self.source.tally.add(line, cause));

        let typed =
            self.layout.positions.iter().map(|&at| record.cells.get_mut(at).map(std::mem::take).unwrap_or_default());
        let cells: Vec<_> = (self.layout.columns.iter().zip(typed))
            .filter(|(name, cell)| !(name.starts_with(UNNAMED) && is_blank(cell)))
            .map(|(name, cell)| (name.clone(), cell))
            .collect();
        self.bytes += cells.iter().map(|(name, cell)| (name.len() + cell.len()) as u64).sum::<u64>();
        if self.bytes > self.source.max_bytes {
            return Err(Problem::at(line, msg!("tables-rows-too-large", megabytes = self.source.max_bytes >> 20)));
        }
        let is_row = cells.iter().any(|(_, cell)| !is_blank(cell));
        Ok(is_row.then_some(Row { line, cells, keyword, query, id, released_query }))
    }
}

impl Iterator for List {
    type Item = Result<Row, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(record) = self.source.next() {
            if let Some(row) = record.and_then(|record| self.row(record)).transpose() {
                return Some(row.map_err(|problem| problem.in_file(&self.path)));
            }
        }
        self.layout.warnings.extend(self.source.tally.take());
        None
    }
}
