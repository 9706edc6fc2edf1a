//! A sheet's rows in a temporary file.
//!
//! Calamine's cells borrow their workbook, so they cannot be kept for a reader to pull. The file keeps memory flat, and
//! a workbook that is damaged near its end is refused before its first row is used.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use calamine::Dimensions;

use super::limits::{Budget, damaged};
use crate::tables::cells::is_blank;
use crate::tables::error::Problem;
use crate::tables::text::record_too_long;
use crate::tables::{MAX_RECORD_BYTES, Record, Records};

/// The size of a sheet in Excel, WPS and LibreOffice.
const SHEET_ROWS: u32 = 1 << 20;
const SHEET_COLUMNS: u32 = 1 << 14;

pub struct Spool {
    file: BufWriter<File>,
    budget: Budget,
    /// The last row of each merge that spans rows, by its first row and column.
    merges: HashMap<(u32, u32), u32>,
    row: u32,
    row_bytes: usize,
    /// By column: the text of this row or of a merged cell above it, and the last row that it covers.
    cells: BTreeMap<u32, (String, u32)>,
}

impl Spool {
    pub fn new(merges: Vec<Dimensions>, budget: Budget) -> Result<Self, Problem> {
        let file = BufWriter::new(tempfile::tempfile().map_err(no_space)?);
        let merges = merges.into_iter().filter(|area| area.end.0 > area.start.0).map(|area| (area.start, area.end.0));
        Ok(Self { file, budget, merges: merges.collect(), row: 0, row_bytes: 0, cells: BTreeMap::new() })
    }

    /// Rows and columns count from 0. A cell that is merged down several rows, as a city often is, belongs to each.
    pub fn push(&mut self, (row, column): (u32, u32), mut text: String) -> Result<(), Problem> {
        if text.is_empty() {
            return Ok(());
        } else if row >= SHEET_ROWS || column >= SHEET_COLUMNS || row < self.row {
            return Err(damaged(msg!("tables-invalid-structure")));
        } else if row > self.row {
            self.end_row()?;
            self.cells.retain(|_, (_, last_row)| *last_row >= row);
            (self.row, self.row_bytes) = (row, self.cells.values().map(|(text, _)| text.len() + 1).sum());
        }
        if text.contains(['\r', '\0']) {
            text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
        }
        self.row_bytes += text.len() + 1;
        self.cells.insert(column, (text, self.merges.get(&(row, column)).copied().unwrap_or(row)));
        if self.row_bytes > MAX_RECORD_BYTES { Err(record_too_long(u64::from(row) + 1)) } else { Ok(()) }
    }

    fn end_row(&mut self) -> Result<(), Problem> {
        let width = self.cells.last_key_value().map_or(0, |(column, _)| column + 1);
        let cells: Vec<_> = (0..width).map(|column| self.cells.get(&column).map_or("", |(text, _)| text)).collect();
        let line = serde_json::to_string(&(self.row + 1, &cells)).map_err(io::Error::from)?;
        self.budget.spend(line.len() as u64)?;
        if cells.iter().all(|cell| is_blank(cell)) { Ok(()) } else { writeln!(self.file, "{line}").map_err(no_space) }
    }

    /// The rows, blank ones left out.
    pub fn finish(mut self) -> Result<Records, Problem> {
        self.end_row()?;
        let mut file = self.file.into_inner().map_err(|error| no_space(error.into_error()))?;
        file.rewind()?;
        Ok(Box::new(BufReader::new(file).lines().map(|text| {
            let (line, cells) = serde_json::from_str(&text?).map_err(io::Error::from)?;
            Ok(Record { line, cells })
        })))
    }
}

fn no_space(error: io::Error) -> Problem {
    msg!("tables-no-temporary-file", cause = crate::messages::Message::of(error)).into()
}
