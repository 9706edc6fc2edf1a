//! A first pass over the sheet, to see where there is room.

use std::io::{self, BufRead};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::xml::{Area, Cursor};
use crate::reader::package::{attribute, column_range, is_on};

/// Formats that reach further than this beyond the content were given to whole rows, and mark nothing out.
const MAX_GAP: usize = 10;

#[derive(Default)]
pub struct Survey {
    /// One past the last column with a value or a formula, or with a merge within the list.
    content_end: usize,
    /// One past the last column of each other thing: empty cells with a format, merged titles, hidden columns.
    other_ends: Vec<usize>,
    /// The `<col>` tags.
    pub columns: Vec<BytesStart<'static>>,
    /// That of the last header.
    pub header_style: Option<usize>,
    pub last_line: u64,
}

impl Survey {
    pub fn of(mut xml: Reader<impl BufRead>, header_line: u64) -> io::Result<Self> {
        let (mut survey, mut cursor, mut buffer) = (Self::default(), Cursor::default(), Vec::new());
        let (mut cell, mut cells_end) = (None, 0);
        loop {
            buffer.clear();
            let tag = match xml.read_event_into(&mut buffer).map_err(io::Error::other)? {
                Event::Start(tag) | Event::Empty(tag) => tag,
                Event::End(tag) if tag.local_name().as_ref() == "sheetData" => {
                    (survey.last_line, cell) = (cursor.line, None);
                    continue;
                }
                Event::Eof => break,
                _ => continue,
            };
            match tag.local_name().as_ref() {
                "col" if cursor.line == 0 => {
                    survey
                        .other_ends
                        .extend(column_range(&tag).filter(|_| is_on(&tag, "hidden")).map(|it| it.end() + 1));
                    survey.columns.push(tag.into_owned());
                }
                "row" if survey.last_line == 0 => cursor.enter_row(&tag),
                "c" if survey.last_line == 0 => {
                    let (column, _) = cursor.enter_cell(&tag);
                    let style = (cursor.line == header_line).then(|| attribute(&tag, "s")?.parse().ok());
                    cell = Some((column, style));
                    cells_end = cells_end.max(column + 1);
                }
                "v" | "is" | "f" => {
                    let Some((column, header_style)) = cell else { continue };
                    survey.content_end = survey.content_end.max(column + 1);
                    survey.header_style = header_style.unwrap_or(survey.header_style);
                }
                "mergeCell" => match Area::of(&tag) {
                    Some(area) if area.bottom < header_line => survey.other_ends.push(area.right + 1),
                    Some(area) => survey.content_end = survey.content_end.max(area.right + 1),
                    None => {}
                },
                _ => {}
            }
        }
        survey.other_ends.push(cells_end);
        Ok(survey)
    }

    /// Right of everything. But a table can grow only by columns that touch it.
    pub fn first_free_column(&self, tables: &[Area]) -> usize {
        let tables_end = tables.iter().map(|table| table.right + 1).max().unwrap_or(0);
        if tables_end >= self.content_end {
            return tables_end;
        }
        let near = self.other_ends.iter().copied().filter(|end| *end <= self.content_end + MAX_GAP);
        near.fold(self.content_end, usize::max)
    }
}
