//! Text to records, through the `csv` crate.
//!
//! That crate accepts anything: a quote that never closes is one long cell, and `"Old Wang" Grill` loses its quotes.
//! So it is given one line at a time, each in standard CSV, which also shows on which line a record starts.

use std::collections::VecDeque;
use std::io::{self, Read};

use regex::{Captures, Regex};

use super::cells::is_blank;
use super::error::Problem;
use super::text::{Lines, record_too_long};
use super::{MAX_RECORD_BYTES, Record};
use crate::domain::text::pattern;

/// The records of a text file, blank ones left out.
pub(super) struct Delimited(csv::Reader<StandardLines>);

impl Delimited {
    /// Without a separator, each line is one cell.
    pub fn new(lines: Lines, separator: Option<char>) -> Self {
        let mark = separator.filter(char::is_ascii).unwrap_or('\0');
        let wide_separator = separator.filter(|separator| !separator.is_ascii());
        let input =
            StandardLines { lines, mark, wide_separator, quoting: None, waiting: VecDeque::new(), record: None };
        Self(csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(mark as u8).from_reader(input))
    }

    fn read(&mut self) -> Result<Option<Record>, Problem> {
        let mut record = csv::StringRecord::new();
        while self.0.read_record(&mut record).map_err(io_error)? {
            let input = self.0.get_mut();
            let line = input.record.take().map_or(input.lines.number, |(line, _)| line);
            let wide = input.wide_separator.map(String::from);
            let restored = |cell: &str| wide.as_ref().map_or_else(|| cell.to_owned(), |wide| cell.replace('\0', wide));
            let cells: Vec<_> = record.iter().map(restored).collect();
            // A spreadsheet writes a blank row as separators, even into a list that is read without them.
            let is_plain = input.mark == '\0' && wide.is_none();
            if !cells.iter().all(|cell| is_blank(if is_plain { cell.trim_matches([',', ';', ' ']) } else { cell })) {
                return Ok(Some(Record { line, cells }));
            }
        }
        Ok(None)
    }
}

impl Iterator for Delimited {
    type Item = Result<Record, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        _ => io::ErrorKind::InvalidData.into(),
    }
}

struct StandardLines {
    lines: Lines,
    /// The crate's separator is one byte. NUL, which no line holds, stands in for any other.
    mark: char,
    wide_separator: Option<char>,
    /// Compiled at the first quote.
    quoting: Option<Quoting>,
    waiting: VecDeque<u8>,
    /// The first line and the size of the record being read. A further line of it starts inside a quoted cell.
    record: Option<(u64, usize)>,
}

impl StandardLines {
    fn next_line(&mut self) -> Result<Option<String>, Problem> {
        let unclosed = |first| Problem::at(first, msg!("tables-unclosed-quote"));
        while let Some(mut line) = self.lines.next_line()? {
            line.truncate(line.trim_end_matches('\n').len());
            let (number, is_inside) = (self.lines.number, self.record.is_some());
            let is_frame = is_markdown_frame(&line) || (number == 1 && declared_separator(&line).is_some());
            if !is_inside && (is_blank(&line) || is_frame) {
                continue;
            }
            let (first, size) = self.record.get_or_insert((number, 0));
            *size += line.len() + usize::from(is_inside);
            if *size > MAX_RECORD_BYTES {
                return Err(record_too_long(*first));
            }
            if let Some(separator) = self.wide_separator {
                line = line.replace(separator, "\0");
            }
            if line.contains('"') {
                let quoting = self.quoting.get_or_insert_with(|| Quoting::new(self.mark));
                line = quoting.standardise(&line, is_inside).ok_or_else(|| {
                    if line.contains("\\\"") { Problem::at(number, msg!("tables-backslash")) } else { unclosed(*first) }
                })?;
            }
            return Ok(Some(line + "\n"));
        }
        self.record.map_or(Ok(None), |(first, _)| Err(unclosed(first)))
    }
}

impl Read for StandardLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.waiting.is_empty() {
            self.waiting = self.next_line().map_err(io::Error::other)?.unwrap_or_default().into_bytes().into();
        }
        self.waiting.read(buffer)
    }
}

/// The ways in which a line may quote its cells.
struct Quoting {
    standard: Regex,
    /// `\"` for a quote, as MySQL and Spark write it.
    backslashed: Regex,
    /// A quoted cell that closes or goes on in the next line, or else any text.
    cell: Regex,
}

impl Quoting {
    fn new(mark: char) -> Self {
        let mark = format!(r"\x{:02X}", mark as u8);
        let line_of = |inside: &str| {
            let cell = format!(r#"(?:"(?:{inside})*"|[^"{mark}]*)"#);
            pattern(&format!("^{cell}(?:{mark}{cell})*$"))
        };
        let quoted = format!(r#"[\x20--{mark}]*("(?:[^"]|"")*)(?:(")[\s--{mark}]*({mark}|$)|$)"#);
        let cell = pattern(&format!("{quoted}|([^{mark}]*)({mark}|$)"));
        Self { standard: line_of(r#"[^"]|"""#), backslashed: line_of(r#"[^"\\]|\\."#), cell }
    }

    /// `None` when a cell from an earlier line meets a quote that does not close it, and so belongs to another row.
    fn standardise(&self, line: &str, is_inside: bool) -> Option<String> {
        let line = if is_inside { format!("\"{line}") } else { line.to_owned() };
        let standard = if self.standard.is_match(&line) {
            line
        } else if self.backslashed.is_match(&line) {
            line.split(r"\\").map(|part| part.replace("\\\"", "\"\"")).collect::<Vec<_>>().join(r"\")
        } else if is_inside && self.cell.captures(&line)?.get(1).is_none() {
            return None;
        } else {
            let requoted = |cell: &Captures| {
                let part = |index| cell.get(index).map_or("", |part| part.as_str());
                match part(4) {
                    text if text.starts_with('"') => format!("\"{}\"{}", text.replace('"', "\"\""), part(5)),
                    text => [part(1), part(2), part(3), text, part(5)].concat(),
                }
            };
            self.cell.replace_all(&line, requoted).into_owned()
        };
        Some(if is_inside { standard.get(1..)?.to_owned() } else { standard })
    }
}

/// The code fence or the table rule of a list that was copied from a chat.
fn is_markdown_frame(line: &str) -> bool {
    line.starts_with("```") || (line.starts_with('|') && line.bytes().all(|byte| b"|-: ".contains(&byte)))
}

/// The separator that Excel's `sep=;` line names.
pub fn declared_separator(line: &str) -> Option<char> {
    let (key, value) = line.trim_start_matches('"').split_once('=')?;
    let mut marks = value.trim_end_matches('\n').chars();
    let separator = marks.next().filter(|mark| key.eq_ignore_ascii_case("sep") && !mark.is_alphanumeric())?;
    marks.all(|mark| mark == separator || mark == '"' || mark == ' ').then_some(separator).filter(|&mark| mark != '"')
}
