//! Checks an `.xlsx` or `.ods` for zip bombs before parsing, and notes what calamine does not pass on.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::LazyLock;

use calamine::Dimensions;
use quick_xml::events::Event;
use regex::bytes::Regex;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::limits::{Budget, ITEM_BYTES, MAX_BYTES, damaged};
use super::ods_size::Grid;
use crate::tables::MAX_RECORD_BYTES;
use crate::tables::error::Problem;

/// XML's escapes can make a cell several times longer than its text.
const MAX_XML_TEXT_BYTES: usize = 8 * MAX_RECORD_BYTES;
/// What calamine holds for each style, beside copies of its font's name and its number format.
const STYLE_BYTES: u64 = 512;

/// Two things that programs write and Excel forgives. Calamine refuses a dimension that starts at row 0, and reads
/// the string index -1, which means a blank cell, as the first string.
static MISREAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<(?:x:)?dimension ref="[A-Z]+0[^>]*/>|(t="s"[^<>]*>)\s*<(?:x:)?v>-[0-9]+</(?:x:)?v>"#)
        .expect("a built-in pattern is valid")
});

#[derive(Default)]
pub struct Survey {
    pub is_xlsx: bool,
    /// Finding an `.xlsx`'s merged cells takes another pass, which most workbooks can be spared.
    pub has_merges: bool,
    pub needs_repair: bool,
    /// By the sheet's index.
    pub ods_merges: HashMap<usize, Vec<Dimensions>>,
}

impl Survey {
    pub fn of(file: &File, max_unpacked: u64) -> Result<Self, Problem> {
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        let (mut names, mut declared) = (Vec::new(), Budget::new(max_unpacked));
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(damaged)?;
            declared.spend(part.size())?;
            names.push(String::from_utf8_lossy(part.name_raw()).to_lowercase());
        }
        let has = |ending| names.iter().any(|name| name.ends_with(ending));
        let mut survey = Self { is_xlsx: has("workbook.xml"), ..Self::default() };
        if !survey.is_xlsx && !has("content.xml") {
            let format = if has("workbook.bin") { msg!("tables-format-xlsb") } else { msg!("tables-format-archive") };
            return Err(msg!("tables-other-format", format).into());
        }
        let (mut unpacked, mut memory) = (Budget::new(max_unpacked), Budget::new(MAX_BYTES));
        for (index, name) in names.iter().enumerate() {
            let is_xml = matches!(name.rsplit('.').next(), Some("xml" | "rels"));
            survey.unpack(archive.by_index(index).map_err(damaged)?, is_xml, &mut unpacked)?;
            let held = ["sharedstrings.xml", "styles.xml", "workbook.xml", ".rels", "content.xml"];
            if held.iter().any(|ending| name.ends_with(ending)) {
                survey.measure(BufReader::new(archive.by_index(index).map_err(damaged)?), &mut memory)?;
            }
        }
        Ok(survey)
    }

    /// Declared sizes can lie, so every part is unpacked once and thrown away.
    fn unpack(&mut self, mut part: impl Read, is_xml: bool, unpacked: &mut Budget) -> Result<(), Problem> {
        let (mut block, mut since_tag) = (Vec::new(), 0);
        while let read @ 1.. = part.by_ref().take(64 << 10).read_to_end(&mut block).map_err(damaged)? {
            unpacked.spend(read as u64)?;
            since_tag = memchr::memrchr(b'<', &block).map_or(since_tag + read, |tag| block.len() - tag);
            if is_xml && since_tag > MAX_XML_TEXT_BYTES {
                return Err(msg!("tables-cell-too-long", megabytes = MAX_RECORD_BYTES >> 20).into());
            }
            self.has_merges = self.has_merges || memchr::memmem::find(&block, b"mergeCell").is_some();
            self.needs_repair = self.needs_repair || MISREAD.is_match(&block);
            // The end of the block is kept, in case it cut a tag in two.
            block.drain(..block.len().saturating_sub(100));
        }
        Ok(())
    }

    /// Adds up the memory for a part that calamine holds whole. Calamine reports XML that is not well formed.
    fn measure(&mut self, part: impl BufRead, memory: &mut Budget) -> Result<(), Problem> {
        let mut xml = quick_xml::Reader::from_reader(part);
        (xml.config_mut().expand_empty_elements, xml.config_mut().check_end_names) = (true, false);
        let (mut buffer, mut longest_tag, mut grid) = (Vec::new(), 0, Grid::default());
        loop {
            buffer.clear();
            let bytes = match xml.read_event_into(&mut buffer) {
                Ok(Event::Eof) | Err(_) => return Ok(()),
                Ok(Event::Start(tag)) if !self.is_xlsx => grid.start(&tag, &mut self.ods_merges)?,
                Ok(Event::Start(tag)) => {
                    longest_tag = longest_tag.max(tag.len() as u64);
                    match tag.local_name().as_ref() {
                        "xf" => STYLE_BYTES + 2 * longest_tag,
                        "t" => 0,
                        _ => ITEM_BYTES + tag.len() as u64,
                    }
                }
                Ok(Event::End(tag)) if tag.name().as_ref() == "table:table-row" => grid.end_row(),
                Ok(Event::End(_)) => 0,
                Ok(text) if self.is_xlsx => text.len() as u64,
                Ok(text) => grid.text(text.len() as u64)?,
            };
            memory.spend(bytes)?;
        }
    }
}

/// A temporary copy of an `.xlsx` without what calamine would misread.
pub fn repaired(file: &File) -> Result<File, Problem> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let mut copy = ZipWriter::new(io::BufWriter::new(tempfile::tempfile()?));
    for index in 0..archive.len() {
        let (mut part, mut bytes) = (archive.by_index(index).map_err(damaged)?, Vec::new());
        part.read_to_end(&mut bytes).map_err(damaged)?;
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        copy.start_file(String::from_utf8_lossy(part.name_raw()), stored).map_err(damaged)?;
        copy.write_all(&MISREAD.replace_all(&bytes, b"$1"))?;
    }
    Ok(copy.finish().map_err(damaged)?.into_inner().map_err(io::IntoInnerError::into_error)?)
}
