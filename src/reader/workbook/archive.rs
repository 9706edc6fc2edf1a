//! What an `.xlsx` or `.ods` needs beside calamine.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Cursor, Read, Write};

use calamine::Dimensions;
use quick_xml::events::Event;
use regex::bytes::Regex;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::package::attribute;
use super::styles::Hidden;
use super::{damaged, no_space, too_large};
use crate::reader::Result;

/// A temporary copy without compression, and the names of its parts. It stops at `limit`, whatever sizes are declared.
pub fn unpack(bytes: &[u8], limit: u64) -> Result<(File, Vec<String>)> {
    // Two things that programs write and Excel forgives. Calamine refuses a dimension that starts at row 0, and reads
    // the string index -1, which means a blank cell, as the first string.
    let row_zero = Regex::new(r#"(dimension ref="[A-Z]+)0"#).map_err(damaged)?;
    let no_string = Regex::new(r#"t="s"([^<>/]*>\s*<(?:x:)?v>)-[0-9]+"#).map_err(damaged)?;
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut copy = ZipWriter::new(BufWriter::new(tempfile::tempfile().map_err(no_space)?));
    let mut names = Vec::new();
    let mut left = limit;
    let mut block = Vec::new();
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        names.push(String::from_utf8_lossy(part.name_raw()).into_owned());
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        copy.start_file(&names[index], stored).map_err(damaged)?;
        let mut part = BufReader::new(part);
        while part.by_ref().take(64 << 10).read_to_end(&mut block).map_err(damaged)? > 0 {
            // Neither pattern holds a slash, so a block that ends in one does not cut it.
            part.by_ref().take(64 << 10).read_until(b'/', &mut block).map_err(damaged)?;
            left = left.checked_sub(block.len() as u64).ok_or_else(|| too_large(limit))?;
            let mended = row_zero.replace_all(&block, b"${1}1");
            copy.write_all(&no_string.replace_all(&mended, br#"t="str"$1"#)).map_err(no_space)?;
            block.clear();
        }
    }
    Ok((copy.finish().map_err(damaged)?.into_inner().map_err(|error| no_space(error.into_error()))?, names))
}

/// What calamine does not give for a sheet of an `.ods`.
#[derive(Clone, Default)]
pub struct OdsSheet {
    /// The cells that are merged down several rows.
    pub merges: Vec<Dimensions>,
    pub hidden: Hidden,
}

pub fn ods_sheets(file: &File) -> Option<Vec<OdsSheet>> {
    let mut archive = ZipArchive::new(BufReader::new(file)).ok()?;
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml").ok()?));
    let mut sheets = Vec::new();
    let mut buffer = Vec::new();
    let mut rows = 0..0_u32;
    let mut column = 0_u32;
    loop {
        buffer.clear();
        let tag = match xml.read_event_into(&mut buffer).ok()? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Some(sheets),
            _ => continue,
        };
        let count = |name| tag.try_get_attribute(name).ok().flatten().and_then(|it| it.value.parse().ok()).unwrap_or(1);
        match tag.name().as_ref() {
            "table:table" => {
                sheets.push(OdsSheet::default());
                rows = 0..0;
                column = 0;
            }
            "table:table-column" => {
                let first = column as usize;
                column = column.saturating_add(count("table:number-columns-repeated"));
                if attribute(&tag, "visibility").is_some_and(|visibility| visibility != "visible") {
                    sheets.last_mut()?.hidden.push(first..=(column as usize).saturating_sub(1));
                }
            }
            "table:table-row" => {
                rows = rows.end..rows.end.checked_add(count("table:number-rows-repeated"))?;
                column = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                if let spanned @ 2.. = count("table:number-rows-spanned") {
                    let last = rows.start.saturating_add(spanned - 1);
                    sheets.last_mut()?.merges.push(Dimensions::new((rows.start, column), (last, column)));
                }
                column = column.saturating_add(count("table:number-columns-repeated"));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unpacking_stops_at_its_limit() {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file("xl/workbook.xml", SimpleFileOptions::default()).unwrap();
        archive.write_all(&vec![b'x'; 3 << 20]).unwrap();
        let bytes = archive.finish().unwrap().into_inner();
        assert_eq!(unpack(&bytes, 3 << 20).unwrap().1, ["xl/workbook.xml"]);
        assert!(unpack(&bytes, 2 << 20).unwrap_err().to_string().contains("limit of 2 MB"));
    }
}
