//! LibreOffice's workbooks, streamed.
//!
//! Calamine would drop the displayed text, and with it the leading zeros of telephone numbers. It would also expand
//! every "repeat this cell" in memory, which takes gigabytes for a file of one kilobyte.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

use super::spool::Spool;
use super::{Sheet, Workbook, damaged, display};
use crate::tables::MAX_RECORD_BYTES;
use crate::tables::cells::is_blank;
use crate::tables::error::{Fault, Problem};

pub(super) struct Ods(ZipArchive<BufReader<File>>);

/// What the sheets consist of, in order.
enum Item {
    Sheet {
        name: String,
        hidden: bool,
    },
    /// `repeats` equal rows from `first`.
    Rows {
        first: u32,
        repeats: u32,
        cells: Vec<Cell>,
    },
}

/// `repeats` equal cells from `column`.
struct Cell {
    column: u32,
    repeats: u32,
    rows_spanned: u32,
    text: String,
}

impl Ods {
    pub fn open(file: File) -> Result<Self, Fault> {
        Ok(Self(ZipArchive::new(BufReader::new(file)).map_err(damaged)?))
    }

    fn walk(&mut self, mut visit: impl FnMut(Item) -> Result<(), Fault>) -> Result<(), Fault> {
        let mut content = BufReader::new(self.0.by_name("content.xml").map_err(damaged)?);
        if !content.fill_buf().map_err(damaged)?.windows(7).any(|bytes| bytes == b"office:") {
            return Err(Problem::Encrypted.into());
        }
        let mut xml = Reader::from_reader(content);
        xml.config_mut().expand_empty_elements = true;
        let (mut buffer, mut style, mut hidden_styles, mut row) = (Vec::new(), None, HashSet::new(), 0_u32);
        loop {
            buffer.clear();
            let tag = match xml.read_event_into(&mut buffer).map_err(damaged)? {
                Event::Start(tag) => tag,
                Event::Eof => return Ok(()),
                _ => continue,
            };
            match tag.name().as_ref() {
                "office:text" | "office:presentation" => return Err(Problem::OtherFormat("a document").into()),
                "style:style" => style = attribute(&tag, "style:name"),
                "style:table-properties" if attribute(&tag, "table:display").as_deref() == Some("false") => {
                    hidden_styles.extend(style.take());
                }
                "table:table" => {
                    row = 0;
                    let hidden = attribute(&tag, "table:style-name").is_some_and(|name| hidden_styles.contains(&name));
                    visit(Item::Sheet { name: attribute(&tag, "table:name").unwrap_or_default(), hidden })?;
                }
                "table:table-row" => {
                    let repeats = count(&tag, "table:number-rows-repeated");
                    let cells = read_row(&mut xml, u64::from(row) + 1)?;
                    if !cells.is_empty() {
                        visit(Item::Rows { first: row, repeats, cells })?;
                    }
                    row = row.saturating_add(repeats);
                }
                _ => {}
            }
        }
    }
}

impl Workbook for Ods {
    fn sheets(&mut self) -> Result<Vec<Sheet>, Fault> {
        let mut sheets: Vec<Sheet> = Vec::new();
        self.walk(|item| {
            match (item, sheets.last_mut()) {
                (Item::Sheet { name, hidden }, _) => sheets.push(Sheet { name, hidden, has_data: false }),
                (Item::Rows { cells, .. }, Some(sheet)) => {
                    sheet.has_data |= cells.iter().any(|cell| !is_blank(&cell.text));
                }
                (Item::Rows { .. }, None) => {}
            }
            Ok(())
        })?;
        Ok(sheets)
    }

    fn copy(&mut self, index: usize, spool: &mut Spool) -> Result<(), Fault> {
        let mut sheets_begun = 0;
        self.walk(|item| match item {
            Item::Sheet { .. } => {
                sheets_begun += 1;
                Ok(())
            }
            Item::Rows { first, repeats, cells } if sheets_begun == index + 1 => {
                (first..=first.saturating_add(repeats - 1)).try_for_each(|row| copy_row(row, &cells, spool))
            }
            Item::Rows { .. } => Ok(()),
        })
    }
}

fn copy_row(row: u32, cells: &[Cell], spool: &mut Spool) -> Result<(), Fault> {
    for cell in cells {
        for column in cell.column..=cell.column.saturating_add(cell.repeats - 1) {
            spool.push((row, column), cell.text.clone())?;
        }
        spool.merge(Dimensions::new((row, cell.column), (row.saturating_add(cell.rows_spanned - 1), cell.column)))?;
    }
    Ok(())
}

/// The cells that have text, up to the end of the row.
fn read_row(xml: &mut Reader<impl BufRead>, line: u64) -> Result<Vec<Cell>, Fault> {
    let (mut buffer, mut cells, mut column, mut room) = (Vec::new(), Vec::new(), 0_u32, MAX_RECORD_BYTES);
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(tag) if matches!(tag.name().as_ref(), "table:table-cell" | "table:covered-table-cell") => {
                let text = cell_text(&tag, read_displayed(xml, line)?);
                room = room.checked_sub(text.len()).ok_or_else(|| Problem::RecordTooLong.at(line))?;
                let repeats = count(&tag, "table:number-columns-repeated");
                if !text.is_empty() {
                    cells.push(Cell { column, repeats, rows_spanned: count(&tag, "table:number-rows-spanned"), text });
                }
                column = column.saturating_add(repeats);
            }
            Event::End(tag) if tag.name().as_ref() == "table:table-row" => return Ok(cells),
            Event::Eof => return Err(damaged("a row never ends")),
            _ => {}
        }
    }
}

/// The cell's own paragraphs, up to its end. Those of a comment or a drawing lie deeper.
fn read_displayed(xml: &mut Reader<impl BufRead>, line: u64) -> Result<String, Fault> {
    let (mut buffer, mut text, mut depth, mut in_paragraph) = (Vec::new(), String::new(), 0_usize, false);
    while text.len() <= MAX_RECORD_BYTES {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(tag) => {
                match tag.name().as_ref() {
                    "text:p" if depth == 0 => in_paragraph = true,
                    "text:s" if in_paragraph => {
                        text.push_str(&" ".repeat(MAX_RECORD_BYTES.min(count(&tag, "text:c") as usize)));
                    }
                    "text:tab" if in_paragraph => text.push('\t'),
                    "text:line-break" if in_paragraph => text.push('\n'),
                    _ => {}
                }
                depth += 1;
            }
            Event::End(_) if depth == 0 => {
                text.pop();
                return Ok(text);
            }
            Event::End(_) => {
                depth -= 1;
                if depth == 0 && std::mem::take(&mut in_paragraph) {
                    text.push('\n');
                }
            }
            Event::Text(part) if in_paragraph => text.push_str(&part.xml10_content()),
            Event::GeneralRef(entity) if in_paragraph => {
                text.push_str(&quick_xml::escape::unescape(&format!("&{};", entity.xml10_content())).map_err(damaged)?);
            }
            Event::Eof => return Err(damaged("a cell never ends")),
            _ => {}
        }
    }
    Err(Problem::RecordTooLong.at(line))
}

/// The displayed text, unless it rounds a number or spells a date in some locale's way.
fn cell_text(tag: &BytesStart, displayed: String) -> String {
    match attribute(tag, "office:value-type").as_deref() {
        Some(kind @ ("float" | "currency" | "percentage")) => {
            let Some(value) = attribute(tag, "office:value").and_then(|value| value.parse().ok()) else {
                return displayed;
            };
            let exact = display::number(value, (kind == "percentage").then_some("0%"));
            let digits: String = displayed.chars().filter(char::is_ascii_digit).collect();
            let is_grouped_or_rounded =
                displayed.trim_start_matches(|c: char| !c.is_ascii_digit()).contains(['.', ',']);
            if digits.ends_with(&exact) && !is_grouped_or_rounded { displayed } else { exact }
        }
        Some("date") => attribute(tag, "office:date-value")
            .map_or(displayed, |date| date.replace("T00:00:00", "").replace('T', " ")),
        _ if displayed.is_empty() => attribute(tag, "office:string-value").unwrap_or_default(),
        _ => displayed,
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Explicit1_0).ok()?.into_owned())
}

/// At least 1.
fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name)
        .and_then(|count| count.parse::<u64>().ok())
        .map_or(1, |count| count.clamp(1, u32::MAX.into()) as u32)
}
