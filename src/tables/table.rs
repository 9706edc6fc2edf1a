//! Any file of records under a header.

use std::path::{Path, PathBuf};

use super::TableOptions;
use super::cells::clean;
use super::error::InputError;
use super::source::{Record, Source};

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
        let mut source = Source::open(path, options, false, &find_header).map_err(|fault| fault.in_file(path))?;
        let header = if options.no_header { None } else { source.header.take().or_else(|| source.leading.pop_front()) };
        Ok(Self { path: path.to_owned(), header: header.as_ref().map(cleaned).unwrap_or_default(), source })
    }

    /// The header's cells, trimmed. Empty with `no_header`.
    pub fn header(&self) -> &[String] {
        &self.header
    }
}

impl Iterator for Table {
    type Item = Result<Record, InputError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.source.next()?.map_err(|fault| fault.in_file(&self.path)))
    }
}

fn cleaned(record: &Record) -> Vec<String> {
    record.cells.iter().map(|cell| clean(cell)).collect()
}
