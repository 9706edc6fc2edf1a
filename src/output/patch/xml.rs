//! Small pieces of spreadsheet XML: references, tags and text.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::io;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use rust_xlsxwriter::utility::column_number_to_name;

use crate::reader::package::attribute;

/// Excel refuses a file with a longer cell. It counts UTF-16 units, of which a character may have two.
const MAX_CELL_CHARACTERS: usize = 32_767 / 2;

/// A range such as `A2:F90`. Columns count from 0, and rows from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub left: usize,
    pub top: u64,
    pub right: usize,
    pub bottom: u64,
}

impl Area {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace('$', "");
        let (first, last) = text.split_once(':').unwrap_or((&text, &text));
        let row = |cell: &str| cell.trim_start_matches(char::is_alphabetic).parse().ok();
        Some(Self { left: column_of(first)?, top: row(first)?, right: column_of(last)?, bottom: row(last)? })
    }

    /// That of a tag's `ref`.
    pub fn of(tag: &BytesStart) -> Option<Self> {
        Self::parse(&attribute(tag, "ref")?)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}:{}{}", letters(self.left), self.top, letters(self.right), self.bottom)
    }
}

pub fn letters(column: usize) -> String {
    column_number_to_name(column as u16)
}

fn column_of(cell: &str) -> Option<usize> {
    let letters = cell.bytes().take_while(u8::is_ascii_alphabetic).take(4);
    letters.fold(0, |number, letter| number * 26 + usize::from(letter.to_ascii_uppercase() - b'@')).checked_sub(1)
}

/// Follows the rows and cells of a sheet, which may leave out their numbers.
#[derive(Default)]
pub struct Cursor {
    pub line: u64,
    next_column: usize,
}

impl Cursor {
    pub fn enter_row(&mut self, tag: &BytesStart) {
        self.line = attribute(tag, "r").and_then(|number| number.parse().ok()).unwrap_or(self.line.saturating_add(1));
        self.next_column = 0;
    }

    /// The cell's column, and whether it says so itself.
    pub fn enter_cell(&mut self, tag: &BytesStart) -> (usize, bool) {
        let stated = attribute(tag, "r").and_then(|cell| column_of(&cell));
        let column = stated.unwrap_or(self.next_column);
        self.next_column = column + 1;
        (column, stated.is_some())
    }
}

/// Such as `x:`, which the tags that we add beside this one need too.
pub fn prefix_of(tag: &BytesStart) -> String {
    tag.name().prefix().map(|prefix| format!("{}:", prefix.as_ref())).unwrap_or_default()
}

/// The tag with this attribute set, or with `None` left out. The value needs no escaping.
pub fn with_attribute(tag: &BytesStart, name: &str, value: Option<&str>) -> BytesStart<'static> {
    let own_name = tag.name();
    let mut content = own_name.as_ref().to_owned();
    for other in tag.attributes().with_checks(false).flatten().filter(|other| other.key.as_ref() != name) {
        let _ = write!(content, r#" {}="{}""#, other.key.as_ref(), other.value.replace('"', "&quot;"));
    }
    let _ = value.map(|value| write!(content, r#" {name}="{value}""#));
    BytesStart::from_content(content, own_name.as_ref().len())
}

/// Text for a cell or an attribute. Excel writes a character that XML forbids as `_x0001_`.
pub fn escaped(text: &str) -> Cow<'_, str> {
    let is_forbidden = |c: char| c < ' ' && c != '\n' && c != '\t' || matches!(c, '\u{fffe}' | '\u{ffff}');
    if text.len() <= MAX_CELL_CHARACTERS && !text.contains(is_forbidden) && !text.contains("_x") {
        return quick_xml::escape::escape(text);
    }
    let mut safe = String::new();
    for (at, c) in text.char_indices().take(MAX_CELL_CHARACTERS) {
        let looks_escaped = text[at..].starts_with("_x") && text.as_bytes().get(at + 6) == Some(&b'_');
        let _ =
            if is_forbidden(c) || looks_escaped { write!(safe, "_x{:04X}_", u32::from(c)) } else { safe.write_char(c) };
    }
    quick_xml::escape::escape(safe).into_owned().into()
}

/// An element of a part that is small enough to be edited as a string.
pub struct Element {
    pub tag: BytesStart<'static>,
    /// From its opening tag to the end of its closing one.
    pub span: Range<usize>,
    /// Empty if it closes itself.
    pub content: Range<usize>,
}

impl Element {
    /// The outermost elements of this name, or with `None` of any name.
    pub fn all(xml: &str, name: Option<&str>) -> io::Result<Vec<Self>> {
        let (mut reader, mut found) = (Reader::from_str(xml), Vec::new());
        let is_wanted = |tag: &BytesStart| name.is_none_or(|name| tag.local_name().as_ref() == name);
        loop {
            let start = reader.buffer_position() as usize;
            let (tag, content) = match reader.read_event().map_err(io::Error::other)? {
                Event::Start(tag) if is_wanted(&tag) => {
                    let content = reader.read_to_end(tag.name()).map_err(io::Error::other)?;
                    (tag, content.start as usize..content.end as usize)
                }
                Event::Empty(tag) if is_wanted(&tag) => (tag, start..start),
                Event::Eof => return Ok(found),
                _ => continue,
            };
            found.push(Self { tag: tag.into_owned(), span: start..reader.buffer_position() as usize, content });
        }
    }

    pub fn first(xml: &str, name: &str) -> io::Result<Self> {
        let found = Self::all(xml, Some(name))?.into_iter().next();
        found.ok_or_else(|| io::Error::other(msg!("workbook-part-missing", part = name)))
    }

    /// Gives it another opening tag and content.
    pub fn replace(&self, xml: &mut String, tag: &BytesStart, content: &str) {
        xml.replace_range(self.span.clone(), &format!("<{}>{content}</{}>", &**tag, tag.name().as_ref()));
    }

    pub fn set_attribute(&self, xml: &mut String, name: &str, value: &str) {
        let content = xml[self.content.clone()].to_owned();
        self.replace(xml, &with_attribute(&self.tag, name, Some(value)), &content);
    }
}

/// Adds a child to the first element called `parent`, unless it has that very child. Returns the child's number from 0.
/// `child` is given the prefix for its tags.
pub fn add_child(xml: &mut String, parent: &str, child: impl Fn(&str) -> String) -> io::Result<usize> {
    let parent = Element::first(xml, parent)?;
    let (content, child) = (xml[parent.content.clone()].to_owned(), child(&prefix_of(&parent.tag)));
    let children = Element::all(&content, None)?;
    if let Some(number) = children.iter().position(|other| content[other.span.clone()] == child) {
        return Ok(number);
    }
    let count = attribute(&parent.tag, "count").map(|_| (children.len() + 1).to_string());
    parent.replace(xml, &with_attribute(&parent.tag, "count", count.as_deref()), &(content + &child));
    Ok(children.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_is_added_once_under_its_parents_prefix() {
        let mut xml = r#"<x:s><x:fills count='1' a='"'><x:fill><x:p/></x:fill></x:fills><x:xfs/></x:s>"#.to_owned();
        let mut add = |parent| add_child(&mut xml, parent, |prefix| format!("<{prefix}new/>")).unwrap();
        assert_eq!([add("fills"), add("fills"), add("xfs")], [1, 1, 0]);
        assert_eq!(
            xml,
            r#"<x:s><x:fills a="&quot;" count="2"><x:fill><x:p/></x:fill><x:new/></x:fills><x:xfs><x:new/></x:xfs></x:s>"#
        );
    }

    #[test]
    fn text_cannot_break_the_sheet() {
        assert_eq!(escaped("<a&b>\u{1}_x0041_\u{ffff}"), "&lt;a&amp;b&gt;_x0001__x005F_x0041__xFFFF_");
    }
}
