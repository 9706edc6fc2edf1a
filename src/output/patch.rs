//! Adding columns to someone's `.xlsx` by patching its XML. Every part that needs no change is copied byte for byte.

mod parts;
mod sheet;
mod survey;
mod xml;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use self::survey::Survey;
use self::xml::Area;
use super::workbook::Highlight;
use crate::reader::package::Package;

const MAX_COLUMNS: usize = 1 << 14;

pub struct Additions {
    pub sheet: String,
    pub header_line: u64,
    /// How far the headers reach.
    pub header_width: usize,
    pub columns: Vec<OurColumn>,
}

pub struct OurColumn {
    pub header: String,
    /// Where the sheet has it already, from 0.
    pub position: Option<usize>,
    pub width: usize,
}

#[derive(Serialize, Deserialize)]
pub struct OurRow {
    pub line: u64,
    pub highlight: Option<Highlight>,
    /// One for each column: text, a number or null.
    pub cells: Vec<Value>,
}

/// Where everything goes.
struct Placement<'a> {
    additions: &'a Additions,
    /// That of each of our columns.
    positions: Vec<usize>,
    /// The positions that are new.
    added: Range<usize>,
    /// A table repeats its headers in its own part and in formulas, so those keep their language.
    tables: Vec<Area>,
}

impl Placement<'_> {
    /// A filter on the list, widened over the new columns. Sorting would otherwise leave them behind, beside other rows.
    fn widened(&self, filter: Area) -> Option<Area> {
        let Additions { header_line, header_width, .. } = *self.additions;
        let is_on_list =
            filter.right + 1 >= header_width && filter.top <= header_line + 1 && filter.bottom >= header_line;
        (is_on_list && filter.right + 1 < self.added.end && !self.added.is_empty())
            .then(|| Area { right: self.added.end - 1, ..filter })
    }
}

/// `rows` come by line. Returns a temporary file, at its start.
pub fn write(
    workbook: File,
    additions: &Additions,
    rows: impl Iterator<Item = io::Result<OurRow>>,
) -> io::Result<File> {
    let mut package = Package::open(BufReader::new(workbook))?;
    parts::check_is_plain_workbook(&mut package)?;
    let (number, sheet_part) = package.sheet(&additions.sheet)?;
    let survey = Survey::of(package.xml(&sheet_part)?, additions.header_line)?;
    let tables = parts::tables(&mut package, &sheet_part)?;
    let areas: Vec<_> = tables.iter().map(|table| table.area).collect();

    let start = survey.first_free_column(&areas);
    let mut free = start..;
    let positions = additions.columns.iter().filter_map(|column| column.position.or_else(|| free.next())).collect();
    let placement = Placement { additions, positions, added: start..free.start, tables: areas };
    if placement.added.end > MAX_COLUMNS {
        return Err(io::Error::other(msg!("workbook-no-room-for-columns")));
    }

    let mut changed = HashMap::new();
    let highlights = parts::add_highlights(&mut package, &mut changed)?;
    for table in tables {
        changed.extend(table.widened(&placement)?);
    }
    changed.extend(parts::updated_workbook(&mut package, number, &placement)?);

    let mut out = ZipWriter::new(BufWriter::new(tempfile::tempfile()?));
    let (options, mut rows) = (SimpleFileOptions::default().compression_level(Some(3)), Some(rows));
    let mut by_index: HashMap<_, _> =
        changed.keys().filter_map(|part| Some((package.index(part)?, part.clone()))).collect();
    let sheet_index = package.index(&sheet_part);
    for index in 0..package.archive.len() {
        if let Some(rows) = rows.take_if(|_| Some(index) == sheet_index) {
            out.start_file(&sheet_part, options)?;
            let mut buffered = BufWriter::with_capacity(1 << 16, &mut out);
            sheet::rewrite(package.xml(&sheet_part)?, &mut buffered, &placement, &survey, highlights, rows)?;
            buffered.flush()?;
        } else if let Some((part, xml)) = by_index.remove(&index).and_then(|part| changed.remove_entry(&part)) {
            out.start_file(part, options)?;
            out.write_all(xml.as_bytes())?;
        } else {
            out.raw_copy_file(package.archive.by_index_raw(index)?)?;
        }
    }
    for (new_part, xml) in changed {
        out.start_file(new_part, options)?;
        out.write_all(xml.as_bytes())?;
    }
    let mut file = out.finish()?.into_inner()?;
    file.rewind()?;
    Ok(file)
}
