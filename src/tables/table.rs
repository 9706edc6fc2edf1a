//! Any file of records under a header.

use std::path::{Path, PathBuf};

use super::cells::clean;
use super::error::InputError;
use super::header_row::find_header;
use super::source::Source;
use super::{ColumnChoices, Record, Roles, TableOptions};
use crate::domain::coordinates::Datum;
use crate::messages::Message;

/// The records under a header, streamed. Blank rows are left out; a record may be shorter or longer than the header.
pub struct Table {
    path: PathBuf,
    header: Vec<String>,
    source: Source,
}

impl Table {
    /// The header is the first of the leading rows that `is_header` accepts, else the first row.
    /// A row of one cell gives way to a later row of several, since it is then a title.
    pub fn open(
        path: &Path,
        options: &TableOptions,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Self, InputError> {
        let find_header = |records: &[Record]| {
            let accepted = records.iter().enumerate().filter(|(_, record)| is_header(&cleaned(record)));
            accepted.min_by_key(|(_, record)| record.filled() < 2).map(|(index, _)| index)
        };
        let mut source = Source::open(path, options, false, &find_header).map_err(|problem| problem.in_file(path))?;
        if source.header.is_none() && !options.no_header {
            source.take_header(0);
        }
        Ok(Self { path: path.to_owned(), header: source.header.as_ref().map(cleaned).unwrap_or_default(), source })
    }

    /// A file of places, whose header is found as a list's is. Without one, each line is a name.
    pub fn of_places(path: &Path, datum: Option<Datum>) -> Result<(Self, Roles), InputError> {
        let find_header = |records: &[Record]| find_header(records, &ColumnChoices::default());
        let source = Source::open(path, &TableOptions::default(), false, &find_header);
        let mut source = source.map_err(|problem| problem.in_file(path))?;
        if let (None, Some(first)) = (&source.header, source.leading.iter().position(|record| record.filled() > 1)) {
            source.take_header(first);
        }
        let header = source.header.as_ref().map_or_else(|| vec!["name".into()], cleaned);
        let roles = Roles::of_places(&header, source.leading.make_contiguous(), datum);
        Ok((Self { path: path.to_owned(), header, source }, roles))
    }

    /// Warnings about the records read so far, such as rows that stray quotes may have swallowed.
    pub fn take_warnings(&mut self) -> impl Iterator<Item = Message> {
        self.source.tally.take()
    }

    /// The header's cells, trimmed. Empty with `no_header`.
    pub fn header(&self) -> &[String] {
        &self.header
    }
}

impl Iterator for Table {
    type Item = Result<Record, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.source.next()?.map_err(|problem| problem.in_file(&self.path)))
    }
}

fn cleaned(record: &Record) -> Vec<String> {
    record.cells.iter().map(|cell| clean(cell)).collect()
}
