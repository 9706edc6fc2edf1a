//! Lines to records, for CSV and its relatives.
//!
//! The `csv` crate accepts anything: to it a quote that never closes is one long cell, and the rows inside are lost
//! without a word. It also counts no lines that end in a bare CR. Hence this splitter.

use std::fs::File;

use encoding_rs::Encoding;

use super::MAX_RECORD_BYTES;
use super::cells::is_blank;
use super::error::{Fault, Problem};
use super::lines::Lines;
use super::source::Record;

/// The records of a text file, blank ones left out.
pub(super) struct Delimited {
    lines: Lines,
    /// `None` when each line is one cell.
    separator: Option<char>,
    line: String,
}

impl Delimited {
    pub fn new(file: File, encoding: &'static Encoding, separator: Option<char>) -> Self {
        Self { lines: Lines::new(file, encoding, MAX_RECORD_BYTES), separator, line: String::new() }
    }

    fn next_line(&mut self) -> Result<bool, Fault> {
        self.line.clear();
        let found = self.lines.append_to(&mut self.line)?;
        if self.line.ends_with('\n') {
            self.line.pop();
        }
        Ok(found)
    }

    fn read(&mut self) -> Result<Option<Record>, Fault> {
        while self.next_line()? {
            let line = self.lines.number();
            if (line == 1 && declared_separator(&self.line).is_some()) || is_markdown_frame(&self.line) {
                continue;
            }
            let cells = self.split(line)?;
            // A spreadsheet writes a blank row as separators, even into a list that is read without them.
            let only_separators = self.separator.is_none() && is_blank(cells[0].trim_matches([',', ';', ' ']));
            if !only_separators && !cells.iter().all(|cell| is_blank(cell)) {
                return Ok(Some(Record { line, cells }));
            }
        }
        Ok(None)
    }

    /// Splits the current line, and the lines after it that a quoted cell runs into.
    fn split(&mut self, first_line: u64) -> Result<Vec<String>, Fault> {
        let (mut cells, mut at, mut size) = (Vec::new(), 0, self.line.len());
        loop {
            let unindented = self.line[at..].trim_start_matches(|c| c == ' ' && self.separator != Some(' '));
            let quoted = match unindented.strip_prefix('"') {
                Some(inside) => self.quoted_cell(self.line.len() - inside.len(), first_line, &mut size)?,
                None => None,
            };
            let (cell, end) = quoted.unwrap_or_else(|| {
                let end = self.end_of_cell(at);
                (self.line[at..end].to_owned(), end)
            });
            cells.push(cell);
            match self.separator {
                Some(separator) if end < self.line.len() => at = end + separator.len_utf8(),
                _ => return Ok(cells),
            }
        }
    }

    fn end_of_cell(&self, from: usize) -> usize {
        let found = self.separator.and_then(|separator| self.line[from..].find(separator));
        found.map_or(self.line.len(), |offset| from + offset)
    }

    /// Reads from just after an opening quote: the cell, and where it ends in what is then the current line.
    /// `None` when the quotes are part of the text, as in `"Old Wang" Grill`.
    fn quoted_cell(
        &mut self,
        mut at: usize,
        first_line: u64,
        size: &mut usize,
    ) -> Result<Option<(String, usize)>, Fault> {
        let opened = self.lines.number();
        let mut cell = String::new();
        loop {
            let Some(quote) = self.line[at..].find('"').map(|offset| at + offset) else {
                cell.push_str(&self.line[at..]);
                cell.push('\n');
                if !self.next_line()? {
                    return Err(Problem::UnclosedQuote.at(opened));
                }
                *size += self.line.len() + 1;
                if *size > MAX_RECORD_BYTES {
                    return Err(Problem::RecordTooLong.at(first_line));
                }
                at = 0;
                continue;
            };
            cell.push_str(&self.line[at..quote]);
            at = quote + 1;
            if self.line[at..].starts_with('"') {
                cell.push('"');
                at += 1;
                continue;
            }
            let end = self.end_of_cell(at);
            if is_blank(&self.line[at..end]) {
                return Ok(Some((cell, end)));
            }
            // Text follows, so this quote closes nothing. On a later line, it opens some other row's cell.
            return if self.lines.number() == opened { Ok(None) } else { Err(Problem::UnclosedQuote.at(opened)) };
        }
    }
}

impl Iterator for Delimited {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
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
    marks.all(|mark| mark == separator || mark == '"' || mark == ' ').then_some(separator)
}
