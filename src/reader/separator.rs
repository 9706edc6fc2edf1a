//! Which mark separates a text file's cells.

use super::delimited::{self, NO_SEPARATOR, declared_separator};
use super::text::Lines;
use super::{FindHeader, Record, Result, leading_records};
use crate::messages::Message;

/// In order of preference.
const SEPARATORS: [char; 3] = ['\t', ',', ';'];
/// Common inside names, so they separate only under a header that uses them.
const HEADER_SEPARATORS: [char; 3] = ['|', '，', '；'];

/// `is_split` says that the file is known not to be a plain list.
pub fn detect(lines: impl Fn() -> Result<Lines>, is_split: bool, find_header: FindHeader) -> Result<char> {
    let first_line = lines()?.next().transpose()?.unwrap_or_default();
    if let Some(format) = other_format(&first_line) {
        return Err(msg!("tables-other-format", format).into());
    } else if let Some(declared) = declared_separator(&first_line) {
        return Ok(declared);
    }
    let mut best = (None, NO_SEPARATOR);
    for separator in SEPARATORS.into_iter().chain(HEADER_SEPARATORS) {
        // An error may come from trying the wrong separator. If not, the real reading meets it again.
        let records: Vec<_> = leading_records(delimited::records(lines()?, separator)).map_while(Result::ok).collect();
        let fit = fit(&records, separator, find_header(&records), is_split);
        best = if fit > best.0 { (fit, separator) } else { best };
    }
    Ok(best.1)
}

pub fn name(separator: char) -> Message {
    match separator {
        NO_SEPARATOR => msg!("tables-separator-none"),
        ',' => msg!("tables-separator-comma"),
        ';' => msg!("tables-separator-semicolon"),
        '\t' => msg!("tables-separator-tab"),
        other => format!("{other:?}").into(),
    }
}

/// Web systems export HTML under the name `.xls`. Read as a plain list, each of its lines would be paid for.
fn other_format(first_line: &str) -> Option<Message> {
    let start = first_line.chars().filter(|c| !c.is_whitespace()).take(20).collect::<String>().to_lowercase();
    let starts = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening));
    if starts(&["<!doctype", "<html", "<table", "<meta", "<head", "<?xml", "mime-version:"]) {
        Some(msg!("tables-format-web-page"))
    } else if start == "{" || start == "[" || starts(&["{\"", "[{", "[\""]) {
        Some("JSON".into())
    } else {
        starts(&["{\\rtf"]).then(|| msg!("tables-format-document"))
    }
}

/// Whether the mark splits a header, how many records have the usual width, and that width. `None` for punctuation.
fn fit(records: &[Record], separator: char, header: Option<usize>, is_split: bool) -> Option<(bool, usize, usize)> {
    let widths: Vec<_> = records.iter().skip(header.unwrap_or(0)).map(|record| record.cells.len()).collect();
    let as_wide_as = |width: usize| widths.iter().filter(|&&other| other == width).count();
    let usual = widths.iter().take(header.map_or(usize::MAX, |_| 1)).filter(|&&width| width > 1);
    let (regular, width) = usual.map(|&width| (as_wide_as(width), width)).max()?;
    let split = widths.len() - as_wide_as(1);
    let is_table = match separator {
        _ if header.is_some() => true,
        '\t' => split * 2 >= widths.len(),
        _ if HEADER_SEPARATORS.contains(&separator) => false,
        _ if is_split => true,
        _ if split == widths.len() => split > 1 || width > 2,
        _ => split >= 3 && split * 4 >= widths.len() * 3,
    };
    is_table.then_some((header.is_some(), regular, width))
}
