//! Any file of records under a header.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::cells::clean;
use super::error::Tally;
use super::header_row::find_header;
use super::text::{self, Lines};
use super::{FindHeader, Format, MAX_RECORD_BYTES, Record, Records, Result, Roles, TableOptions};
use super::{delimited, leading_records, separator, workbook};
use crate::domain::coordinates::Datum;

/// The records under a header, streamed. Blank rows are left out; a record may be shorter or longer than the header.
/// It ends after its first error.
#[derive(Default)]
pub struct Table {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    /// Records above the header.
    pub(super) titles: Vec<Record>,
    /// Its cells are cleaned. A database table's header is on line 0.
    pub(super) header: Option<Record>,
    /// The first records under the header, not yet handed out.
    pub(super) leading: VecDeque<Record>,
    /// Warnings about the records read so far, such as rows that stray quotes may have swallowed.
    pub warnings: Tally,
    rest: Option<Records>,
}

impl Table {
    /// The header is the first of the leading rows that `is_header` accepts, else the first row.
    /// A row of one cell is taken for a title if a later row of several cells is accepted too.
    pub fn open(path: &Path, options: &TableOptions, is_header: impl Fn(&[String]) -> bool) -> Result<Self> {
        let find_header = |records: &[Record]| {
            let accepted = records.iter().enumerate().filter(|(_, record)| is_header(&cleaned(record).cells));
            accepted.min_by_key(|(_, record)| record.filled() < 2).map(|(index, _)| index)
        };
        let mut table = Self::read(path, options, false, &find_header).map_err(|error| error.named(path))?;
        if table.header.is_none() && !options.no_header {
            table.take_header(0);
        }
        Ok(table)
    }

    /// A file of places, whose header is found as a list's is. Without one, each line is a name.
    pub fn of_places(path: &Path, datum: Option<Datum>) -> Result<(Self, Roles)> {
        let table = Self::read(path, &TableOptions::default(), false, &|records| find_header(records, &[]));
        let mut table = table.map_err(|error| error.named(path))?;
        if let (None, Some(first)) = (&table.header, table.leading.iter().position(|record| record.filled() > 1)) {
            table.take_header(first);
        }
        let header = table.header.as_ref().map_or_else(|| vec!["name".into()], |header| header.cells.clone());
        let roles = Roles::of_places(&header, table.leading.make_contiguous(), datum);
        Ok((table, roles))
    }

    pub fn header(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.cells)
    }

    /// `is_split` says that the file is known not to be a plain list.
    pub(super) fn read(path: &Path, options: &TableOptions, is_split: bool, find_header: FindHeader) -> Result<Self> {
        let find_header: FindHeader = if options.no_header { &|_| None } else { find_header };
        let (file, head) = text::open_file(path)?;
        let mut table = if workbook::is_workbook(&head) {
            let (format, records) = workbook::open(file, options.sheet.as_deref())?;
            Self::new(path, format, records)?
        } else {
            let encoding = text::encoding_of(&file, &head, options.encoding.as_deref())?;
            let lines = || Lines::new(&file, encoding, MAX_RECORD_BYTES);
            let mark = match options.delimiter {
                Some(mark @ ('"' | '\n' | '\r' | '\0')) => {
                    Err(msg!("tables-bad-delimiter", mark = format!("{mark:?}")))?
                }
                Some(given) => given,
                None => separator::detect(lines, is_split, find_header)?,
            };
            let name =
                msg!("tables-layout-text", encoding = text::encoding_name(encoding), separator = separator::name(mark));
            let format = Format { name, separator: Some(mark), ..Format::default() };
            Self::new(path, format, Box::new(delimited::records(lines()?, mark)))?
        };
        if table.leading.is_empty() {
            return Err(msg!("tables-empty").into());
        } else if let Some(index) = find_header(table.leading.make_contiguous()) {
            table.take_header(index);
        }
        if let (true, Some(rest)) = (table.leading.is_empty(), &mut table.rest) {
            table.leading.extend(rest.next().transpose()?);
        }
        Ok(table)
    }

    pub(super) fn new(path: &Path, format: Format, mut rest: Records) -> Result<Self> {
        let leading = leading_records(&mut rest).collect::<Result<_>>()?;
        Ok(Self { path: path.to_owned(), format, leading, rest: Some(rest), ..Self::default() })
    }

    pub(super) fn take_header(&mut self, index: usize) {
        self.titles = self.leading.drain(..=index).collect();
        self.header = self.titles.pop().as_ref().map(cleaned);
    }

    /// Files that were joined end to end have their header again in the middle.
    fn repeats_header(&self, record: &Record) -> bool {
        self.header.as_ref().is_some_and(|header| {
            let is_same = record.cells.iter().zip(&header.cells).all(|(cell, name)| clean(cell) == *name);
            header.line > 0 && is_same && record.filled() == header.filled()
        })
    }

    /// Warns of valid CSV that was probably meant otherwise.
    fn check_quoting(&mut self, record: &Record) {
        let Some(separator) = self.format.separator else { return };
        if record.cells.iter().any(|cell| cell.ends_with('\\')) {
            self.warnings.add(record.line, msg!("tables-backslash-at-end"));
        }
        // Two stray quotes make one cell of the rows between them. Its lines then have the separators of whole rows.
        let count = |mark: char| record.cells.iter().map(|cell| cell.matches(mark).count()).sum::<usize>();
        let lines = count('\n') + 1;
        let in_a_row = self.header.as_ref().unwrap_or(record).cells.len() - 1;
        if lines > 1 && (record.cells.len() - 1 + count(separator)) * 4 >= in_a_row * lines * 3 {
            self.warnings.add(record.line, msg!("tables-swallowed-rows", last = record.line + lines as u64 - 1));
        }
    }
}

impl Iterator for Table {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let next = self.leading.pop_front().map(Ok).or_else(|| self.rest.as_mut()?.next());
            match &next {
                Some(Ok(record)) if self.repeats_header(record) => continue,
                Some(Ok(record)) => self.check_quoting(record),
                _ => self.rest = None,
            }
            return Some(next?.map_err(|error| error.named(&self.path)));
        }
    }
}

fn cleaned(record: &Record) -> Record {
    Record { line: record.line, cells: record.cells.iter().map(|cell| clean(cell)).collect() }
}
