//! What a sheet says of its columns besides their text: which are hidden, and which hold numbers or dates.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Seek};
use std::ops::RangeInclusive;

use calamine::Data;
use quick_xml::events::Event;
use serde::{Deserialize, Serialize};

use super::package::{Package, attribute, column_range, is_on};
use crate::domain::typed::{CellType, ColumnStyle};

/// Columns count from 0.
pub type Hidden = Vec<RangeInclusive<usize>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SheetStyles {
    hidden: Hidden,
    formats: BTreeMap<usize, BTreeMap<CellType, String>>,
}

impl SheetStyles {
    /// `None` for a visible column of text.
    pub fn of(&self, position: usize) -> Option<ColumnStyle> {
        let is_hidden = self.hidden.iter().any(|range| range.contains(&position));
        let formats = self.formats.get(&position).cloned().unwrap_or_default();
        (is_hidden || !formats.is_empty()).then_some(ColumnStyle { is_hidden, formats })
    }
}

/// How many cells of each column and type have each number format.
#[derive(Default)]
pub struct FormatCounts(BTreeMap<(usize, CellType), BTreeMap<String, u64>>);

impl FormatCounts {
    /// `text` is what the cell was read as. A number that was read through its mask, such as `007`, counts as text.
    pub fn add(&mut self, column: usize, value: &Data, format: &str, text: &str) {
        let is_text = matches!(value, Data::String(_)) || format == "@";
        let Some((cell_type, _)) = Some(text).filter(|_| !is_text).and_then(CellType::of) else { return };
        // The built-in date formats of Chinese Excel have no code in the file.
        let has_code = !(format.is_empty() || format.eq_ignore_ascii_case("General"));
        let format = if has_code { format } else { cell_type.default_format() };
        *self.0.entry((column, cell_type)).or_default().entry(format.into()).or_default() += 1;
    }

    /// Each column gets its commonest formats.
    pub fn finish(self, hidden: Hidden) -> SheetStyles {
        let mut styles = SheetStyles { hidden, ..SheetStyles::default() };
        for ((column, cell_type), counts) in self.0 {
            let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
            styles.formats.entry(column).or_default().extend(commonest.map(|(format, _)| (cell_type, format)));
        }
        styles
    }
}

pub fn hidden_in_xlsx(file: impl Read + Seek, sheet: &str) -> Option<Hidden> {
    let mut package = Package::open(file).ok()?;
    let part = package.sheet(sheet).ok()?.1;
    let (mut xml, mut buffer, mut hidden) = (package.xml(&part).ok()?, Vec::new(), Vec::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "col" if is_on(&tag, "hidden") || attribute(&tag, "width").is_some_and(|it| it.parse() == Ok(0.0)) => {
                    hidden.extend(column_range(&tag));
                }
                "sheetData" => return Some(hidden),
                _ => {}
            },
            Event::Eof => return Some(hidden),
            _ => {}
        }
    }
}

/// `index` counts every sheet of the file.
pub fn hidden_in_xls(bytes: &[u8], index: usize) -> Option<Hidden> {
    const SHEET: usize = 0x85;
    const COLUMNS: usize = 0x7D;
    const END: usize = 0x0A;
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
    let mut stream = Vec::new();
    file.open_stream("Workbook").or_else(|_| file.open_stream("Book")).ok()?.read_to_end(&mut stream).ok()?;
    let word = |at: usize| Some(usize::from(u16::from_le_bytes(*stream.get(at..)?.first_chunk()?)));
    // A record is its kind, its length and its content. This gives the content's start for each of one kind.
    let records = |start: usize, kind: usize| {
        let all = std::iter::successors(Some(start), |at| Some(at + 4 + word(at + 2)?));
        all.take_while(|at| word(*at) != Some(END)).filter(move |at| word(*at) == Some(kind)).map(|at| at + 4)
    };
    let sheet = records(0, SHEET).nth(index)?;
    let columns = records(word(sheet)? + (word(sheet + 2)? << 16), COLUMNS);
    let hidden = columns.filter(|at| word(at + 8).is_some_and(|flags| flags & 1 == 1) || word(at + 4) == Some(0));
    hidden.map(|at| Some(word(at)?..=word(at + 2)?)).collect()
}
