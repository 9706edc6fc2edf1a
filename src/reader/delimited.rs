//! Lines to records, through the `csv` crate.
//!
//! That crate accepts anything: a quote that never closes is one long cell, and `"Old Wang" Grill` loses its quotes.
//! So it is given one record at a time, in standard CSV. The separator there is NUL, which no line holds.

use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::cells::is_blank;
use super::error::InputError;
use super::text::Lines;
use super::{MAX_RECORD_BYTES, Record, Result, record_too_long};
use crate::domain::text::pattern;

/// The separator of a plain list, in which each line is one cell.
pub const NO_SEPARATOR: char = '\0';

/// The records of a text file, blank ones left out.
pub fn records(mut lines: Lines, separator: char) -> impl Iterator<Item = Result<Record>> {
    let mut csv = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(0).from_reader(VecDeque::new());
    let mut cells = csv::StringRecord::new();
    let mark = separator.to_string();
    let mut read = move || {
        while let Some((line, text)) = standard_record(&mut lines, separator)? {
            csv.get_mut().extend(text.as_bytes());
            csv.read_record(&mut cells).map_err(std::io::Error::from)?;
            // A spreadsheet writes a blank row as separators, even into a list that is read without them.
            let padding: &[_] = if separator == NO_SEPARATOR { &[',', ';', ' '] } else { &[] };
            let cells: Vec<_> = cells.iter().map(|cell| cell.replace('\0', &mark)).collect();
            if !cells.iter().all(|cell| is_blank(cell.trim_matches(padding))) {
                return Ok(Some(Record { line, cells }));
            }
        }
        Ok(None)
    };
    std::iter::from_fn(move || read().transpose())
}

/// The next record's first line, and its text up to the line that leaves no quote open.
fn standard_record(lines: &mut Lines, separator: char) -> Result<Option<(u64, String)>> {
    let unclosed = |first| InputError::at(first, msg!("tables-unclosed-quote"));
    let mut first = 0;
    let mut size = 0;
    let mut text = String::new();
    let mut is_open = false;
    while let Some(line) = lines.next().transpose()? {
        let line = line.trim_end_matches('\n');
        if !is_open && (is_blank(line) || is_markdown(line) || lines.number == 1 && declared_separator(line).is_some())
        {
            continue;
        }
        (first, size) = if is_open { (first, size + 1 + line.len()) } else { (lines.number, line.len()) };
        if size > MAX_RECORD_BYTES {
            return Err(record_too_long(first));
        }
        let backslash = || line.contains("\\\"").then(|| InputError::at(lines.number, msg!("tables-backslash")));
        let line = standard_quotes(line.replace(separator, "\0"), is_open);
        let line = line.ok_or_else(|| backslash().unwrap_or_else(|| unclosed(first)))?;
        is_open ^= line.matches('"').count() % 2 == 1;
        text = text + &line + "\n";
        if !is_open {
            return Ok(Some((first, text)));
        }
    }
    if is_open { Err(unclosed(first)) } else { Ok(None) }
}

/// `None` when a cell from an earlier line meets a quote that does not close it, and so belongs to another row.
fn standard_quotes(line: String, is_open: bool) -> Option<String> {
    fn line_of(inside: &str) -> Regex {
        pattern(&format!(r#"^(?:(?:"(?:{inside})*"|[^"\x00]*)(?:\x00|$))*$"#))
    }
    static STANDARD: LazyLock<Regex> = LazyLock::new(|| line_of(r#"[^"]|"""#));
    /// `\"` for a quote, as MySQL and Spark write it.
    static BACKSLASHED: LazyLock<Regex> = LazyLock::new(|| line_of(r#"[^"\\]|\\."#));
    /// A quoted cell that closes or goes on in the next line, or else any text.
    static CELL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#" *("(?:[^"]|"")*)(?:(")\s*(\x00|$)|$)|([^\x00]*)(\x00|$)"#));
    if !line.contains('"') {
        return Some(line);
    }
    let line = if is_open { format!("\"{line}") } else { line };
    let requoted = |cell: &Captures| match [1, 2, 3, 4, 5].map(|at| cell.get(at).map_or("", |part| part.as_str())) {
        [.., text, end] if text.contains('"') => format!("\"{}\"{end}", text.replace('"', "\"\"")),
        parts => parts.concat(),
    };
    let mut standard = if STANDARD.is_match(&line) {
        line
    } else if BACKSLASHED.is_match(&line) {
        line.split(r"\\").map(|part| part.replace("\\\"", "\"\"")).collect::<Vec<_>>().join(r"\")
    } else if is_open && CELL.captures(&line)?.get(1).is_none() {
        return None;
    } else {
        CELL.replace_all(&line, requoted).into_owned()
    };
    Some(standard.split_off(is_open.into()))
}

/// The code fence or the table rule of a list that was copied from a chat.
fn is_markdown(line: &str) -> bool {
    line.starts_with("```") || (line.starts_with('|') && line.bytes().all(|byte| b"|-: ".contains(&byte)))
}

/// The separator that Excel's `sep=;` line names.
pub fn declared_separator(line: &str) -> Option<char> {
    let (key, value) = line.trim_start_matches('"').split_once('=')?;
    let mut marks = value.trim_end_matches('\n').chars();
    let separator = marks.next().filter(|mark| key.eq_ignore_ascii_case("sep") && !mark.is_alphanumeric())?;
    marks.all(|mark| mark == separator || mark == '"' || mark == ' ').then_some(separator).filter(|&mark| mark != '"')
}
