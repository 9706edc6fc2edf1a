//! A sheet's rows, parked in a temporary file.
//!
//! The parsers push cells and say last which were merged, while readers pull rows. A file between them keeps memory
//! flat, and a workbook that is damaged near its end is refused before its first row is used.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use calamine::Dimensions;

use super::{MAX_UNPACKED_BYTES, damaged, too_large};
use crate::tables::MAX_RECORD_BYTES;
use crate::tables::cells::is_blank;
use crate::tables::error::{Fault, Problem};
use crate::tables::source::Record;

/// The size of a sheet in Excel, WPS and LibreOffice.
const SHEET_ROWS: u32 = 1 << 20;
const SHEET_COLUMNS: u32 = 1 << 14;
/// Merges are held in memory.
const MAX_MERGES: usize = 1 << 20;

/// A row's index, and its cells by column.
type SparseRow = (u32, Vec<(u32, String)>);

pub(in crate::tables) struct Spool {
    file: BufWriter<File>,
    row: SparseRow,
    row_bytes: usize,
    total_bytes: u64,
    /// The last row of each merge that spans rows, by its first row and column.
    merges: BTreeMap<(u32, u32), u32>,
}

impl Spool {
    pub fn new() -> Result<Self, Fault> {
        let file = BufWriter::new(tempfile::tempfile().map_err(Problem::NoTemporaryFile)?);
        Ok(Self { file, row: (0, Vec::new()), row_bytes: 0, total_bytes: 0, merges: BTreeMap::new() })
    }

    /// Rows and columns count from 0.
    pub fn push(&mut self, (row, column): (u32, u32), mut text: String) -> Result<(), Fault> {
        if text.is_empty() {
            return Ok(());
        }
        if row >= SHEET_ROWS || column >= SHEET_COLUMNS || row < self.row.0 {
            return Err(damaged("a cell is out of place"));
        }
        if row != self.row.0 {
            self.end_row()?;
            self.row.0 = row;
        }
        if text.contains(['\r', '\0']) {
            text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
        }
        self.row_bytes += text.len() + 1;
        if self.row_bytes > MAX_RECORD_BYTES {
            return Err(Problem::RecordTooLong.at(u64::from(row) + 1));
        }
        self.row.1.push((column, text));
        Ok(())
    }

    pub fn merge(&mut self, area: Dimensions) -> Result<(), Fault> {
        if area.end.0 > area.start.0 {
            self.merges.insert(area.start, area.end.0);
        }
        if self.merges.len() > MAX_MERGES { Err(damaged("it has over a million merged cells")) } else { Ok(()) }
    }

    fn end_row(&mut self) -> Result<(), Fault> {
        // A small file can repeat one long text, or one far column, on every row.
        let width = self.row.1.last().map_or(0, |(column, _)| *column);
        self.total_bytes += (std::mem::take(&mut self.row_bytes) + 8 * self.row.1.len()) as u64 + u64::from(width);
        if self.total_bytes > MAX_UNPACKED_BYTES {
            return Err(too_large("the sheet's cells unpack to", MAX_UNPACKED_BYTES));
        }
        if !self.row.1.iter().all(|(_, text)| is_blank(text)) {
            let written = serde_json::to_writer(&mut self.file, &self.row).map_err(io::Error::from);
            written.and_then(|()| self.file.write_all(b"\n")).map_err(Problem::NoTemporaryFile)?;
        }
        self.row.1.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<SheetRecords, Fault> {
        self.end_row()?;
        let mut file = self.file.into_inner().map_err(|error| Problem::NoTemporaryFile(error.into_error()))?;
        file.rewind()?;
        Ok(SheetRecords { lines: BufReader::new(file).lines(), merges: self.merges, carried: BTreeMap::new() })
    }
}

/// The rows of a sheet, blank ones left out.
pub(in crate::tables) struct SheetRecords {
    lines: io::Lines<BufReader<File>>,
    merges: BTreeMap<(u32, u32), u32>,
    /// By column: the text of a merged cell above, and the last row that it covers.
    carried: BTreeMap<u32, (String, u32)>,
}

impl SheetRecords {
    /// A cell that is merged down several rows, as a city often is, belongs to each of them.
    fn record(&mut self, (row, sparse): SparseRow) -> Record {
        self.carried.retain(|_, (_, last_row)| *last_row >= row);
        let inherited: Vec<_> = self.carried.iter().map(|(&column, (text, _))| (column, text.clone())).collect();
        for (column, text) in &sparse {
            if let Some(&last_row) = self.merges.get(&(row, *column)) {
                self.carried.insert(*column, (text.clone(), last_row));
            }
        }
        let mut cells = Vec::new();
        for (column, text) in inherited.into_iter().chain(sparse) {
            cells.resize(cells.len().max(column as usize + 1), String::new());
            cells[column as usize] = text;
        }
        Record { line: u64::from(row) + 1, cells }
    }
}

impl Iterator for SheetRecords {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.lines.next()?.and_then(|line| Ok(serde_json::from_str(&line)?));
        Some(row.map(|row| self.record(row)).map_err(Fault::from))
    }
}
