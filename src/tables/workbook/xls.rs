//! Excel 97-2003 workbooks. These are read whole, and hold at most 65,536 rows.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};

use calamine::{Reader, SheetType, SheetVisible, XlsError, XlsOptions};

use super::display::text_of;
use super::spool::Spool;
use super::{Sheet, Workbook, damaged, too_large};
use crate::tables::cells::is_blank;
use crate::tables::error::{Fault, Problem};

const MAX_FILE_BYTES: u64 = 64 << 20;
/// Counts the blank cells between the filled ones too, since each takes memory.
const MAX_CELLS: usize = 4_000_000;

// Record types, from Microsoft's [MS-XLS].
const FORMULA: u16 = 0x0006;
const END_OF_PART: u16 = 0x000A;
const SHEET: u16 = 0x0085;
const SEVERAL_NUMBERS: u16 = 0x00BD;
const CELL_STYLE: u16 = 0x00E0;
const NUMBER: u16 = 0x0203;
const SHORT_NUMBER: u16 = 0x027E;
const NUMBER_FORMAT: u16 = 0x041E;
const START_OF_PART: u16 = 0x0809;

pub(super) struct Xls {
    book: calamine::Xls<BufReader<File>>,
    /// The workbook's records, for the number formats that calamine does not pass on.
    stream: Vec<u8>,
}

impl Xls {
    pub fn open(file: File) -> Result<Self, Fault> {
        if file.metadata()?.len() > MAX_FILE_BYTES {
            return Err(too_large("the .xls file is", MAX_FILE_BYTES));
        }
        let mut container = cfb::CompoundFile::open(BufReader::new(file)).map_err(damaged)?;
        if container.exists("EncryptedPackage") {
            return Err(Problem::Encrypted.into());
        }
        let name = ["Workbook", "Book"].into_iter().find(|name| container.is_stream(name));
        let records = container.open_stream(name.ok_or(Problem::OtherFormat("an Office document"))?);
        let mut stream = Vec::new();
        records.and_then(|records| records.take(MAX_FILE_BYTES).read_to_end(&mut stream)).map_err(damaged)?;

        let mut options = XlsOptions::default();
        options.max_cells = MAX_CELLS;
        match calamine::Xls::new_with_options(container.into_inner(), options) {
            Ok(book) => Ok(Self { book, stream }),
            Err(XlsError::Password) => Err(Problem::Encrypted.into()),
            Err(XlsError::CellLimitExceeded { .. }) => Err(Problem::TooManyCells(MAX_CELLS).into()),
            Err(error) => Err(damaged(error)),
        }
    }
}

impl Workbook for Xls {
    fn sheets(&mut self) -> Result<Vec<Sheet>, Fault> {
        let mut sheets = Vec::new();
        for calamine::Sheet { name, typ, visible } in self.book.sheets_metadata().to_vec() {
            let cells = self.book.worksheet_range(&name).map_err(damaged)?;
            let has_data = typ == SheetType::WorkSheet && cells.used_cells().any(|cell| !is_blank(&cell.2.to_string()));
            sheets.push(Sheet { name, hidden: visible != SheetVisible::Visible, has_data });
        }
        Ok(sheets)
    }

    fn copy(&mut self, index: usize, spool: &mut Spool) -> Result<(), Fault> {
        let name = self.book.sheets_metadata()[index].name.clone();
        let areas = self.book.merge_cells_by_sheet_name(&name).map_err(damaged)?;
        areas.into_iter().try_for_each(|area| spool.merge(area))?;
        let formats = NumberFormats::read(&self.stream, index);
        let cells = self.book.worksheet_range(&name).map_err(damaged)?;
        let (top, left) = cells.start().unwrap_or_default();
        for (row, column, value) in cells.used_cells() {
            let position = (top + row as u32, left + column as u32);
            spool.push(position, text_of(value.clone(), formats.at(position)))?;
        }
        Ok(())
    }
}

/// The number format of each numeric cell of one sheet.
#[derive(Default)]
struct NumberFormats {
    codes: HashMap<u16, String>,
    /// The format of each cell style.
    styles: Vec<u16>,
    /// The style of each cell.
    cells: HashMap<(u32, u32), u16>,
}

impl NumberFormats {
    fn read(stream: &[u8], sheet: usize) -> Self {
        // Formats 9 and 10 are built in, and are not written in the file.
        let mut formats = Self { codes: [9, 10].map(|id| (id, "0%".to_owned())).into(), ..Self::default() };
        let mut sheet_starts = Vec::new();
        for (kind, body) in records(stream) {
            match kind {
                NUMBER_FORMAT => formats.codes.extend(format_code(body)),
                CELL_STYLE => formats.styles.push(word(body, 2).unwrap_or(0)),
                SHEET => sheet_starts.push(body.first_chunk().map(|&bytes| u32::from_le_bytes(bytes) as usize)),
                _ => {}
            }
        }
        let part = sheet_starts.get(sheet).and_then(|&start| stream.get(start?..)).unwrap_or_default();
        // A chart inside the sheet starts a part of its own, after all the cells.
        for (kind, body) in records(part).skip(1).take_while(|&(kind, _)| kind != START_OF_PART) {
            let count = match kind {
                NUMBER | SHORT_NUMBER | FORMULA => 1,
                SEVERAL_NUMBERS => body.len().saturating_sub(6) / 6,
                _ => continue,
            };
            let style = |offset: usize| {
                let position = (u32::from(word(body, 0)?), u32::from(word(body, 2)?) + offset as u32);
                Some((position, word(body, 4 + 6 * offset)?))
            };
            formats.cells.extend((0..count).filter_map(style));
        }
        formats
    }

    fn at(&self, position: (u32, u32)) -> Option<&str> {
        let format = self.styles.get(usize::from(*self.cells.get(&position)?))?;
        self.codes.get(format).map(String::as_str)
    }
}

/// The type and body of each record, up to the end of the part.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (kind, length) = (word(stream, 0)?, word(stream, 2)?);
        let body;
        (body, stream) = stream.get(4..)?.split_at_checked(length.into())?;
        (kind != END_OF_PART).then_some((kind, body))
    })
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    bytes.get(at..)?.first_chunk().map(|&pair| u16::from_le_bytes(pair))
}

/// An id, a length, a flag for two bytes a character, and the characters.
fn format_code(body: &[u8]) -> Option<(u16, String)> {
    let (length, text) = (usize::from(word(body, 2)?), body.get(5..)?);
    let units: Option<Vec<u16>> = match body[4] {
        0 => (0..length).map(|at| text.get(at).map(|&byte| byte.into())).collect(),
        _ => (0..length).map(|at| word(text, 2 * at)).collect(),
    };
    Some((word(body, 0)?, String::from_utf16(&units?).ok()?))
}
