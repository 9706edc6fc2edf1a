//! A sheet's cells to records, written one a line as JSON.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufWriter, Write};

use super::{damaged, no_space, too_large};
use crate::reader::{MAX_RECORD_BYTES, Record, Result, record_too_long};

pub struct Rows<W: Write> {
    out: BufWriter<W>,
    /// The most text that may be written.
    limit: u64,
    written: u64,
    /// The last row of each merge, by its first row and column.
    pub merges: HashMap<(u32, u32), u32>,
    row: u32,
    /// By column: the text of this row or of a merged cell above it, and the last row that it covers.
    cells: BTreeMap<u32, (String, u32)>,
}

impl<W: Write> Rows<W> {
    pub fn new(out: W, limit: u64) -> Self {
        Self { out: BufWriter::new(out), limit, written: 0, merges: HashMap::new(), row: 0, cells: BTreeMap::new() }
    }

    /// Rows and columns count from 0. A cell that is merged down several rows, as a city often is, belongs to each.
    pub fn push(&mut self, (row, column): (u32, u32), text: &str) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        } else if row >= 1 << 20 || column >= 1 << 14 || row < self.row {
            // Out of order, or outside any sheet of Excel, WPS or LibreOffice.
            return Err(damaged(msg!("tables-invalid-structure")));
        } else if row > self.row {
            self.end_row()?;
            self.cells.retain(|_, (_, last_row)| *last_row >= row);
            self.row = row;
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
        self.cells.insert(column, (text, self.merges.get(&(row, column)).copied().unwrap_or(row)));
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.end_row()?;
        self.out.flush().map_err(no_space)
    }

    fn end_row(&mut self) -> Result<()> {
        let width = self.cells.last_key_value().map_or(0, |(column, _)| column + 1);
        let cells = (0..width).map(|column| self.cells.get(&column).map(|(text, _)| text.clone()).unwrap_or_default());
        let record = Record { line: u64::from(self.row) + 1, cells: cells.collect() };
        let json = serde_json::to_string(&record).map_err(io::Error::from)?;
        self.written += json.len() as u64;
        match record.filled() {
            _ if record.cells.iter().map(String::len).sum::<usize>() > MAX_RECORD_BYTES => {
                Err(record_too_long(record.line))
            }
            _ if self.written > self.limit => Err(too_large(self.limit)),
            0 => Ok(()),
            _ => writeln!(self.out, "{json}").map_err(no_space),
        }
    }
}
