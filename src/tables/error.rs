//! Why a file was refused, and what settles it.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::{MAX_COLUMNS, MAX_RECORD_BYTES};

/// A file that cannot be read as it is.
#[derive(Debug)]
pub struct InputError {
    path: PathBuf,
    fault: Fault,
}

impl InputError {
    /// Calls the file something else, for one that is a temporary copy.
    #[must_use]
    pub fn named(self, name: impl Into<PathBuf>) -> Self {
        Self { path: name.into(), ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        if let Some(line) = self.fault.line {
            write!(out, ", line {line}")?;
        }
        write!(out, ": {}", self.fault.problem)
    }
}

impl std::error::Error for InputError {}

/// A problem and its line, before it is known which file has it.
#[derive(Debug)]
pub(super) struct Fault {
    line: Option<u64>,
    problem: Problem,
}

impl Fault {
    pub fn in_file(self, path: &Path) -> InputError {
        InputError { path: path.to_owned(), fault: self }
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self { line: None, problem }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Problem::Missing.into(),
            _ => Problem::Unreadable(error).into(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("no such file. Check the path")]
    Missing,
    #[error("cannot read the file: {0}")]
    Unreadable(io::Error),
    #[error("this is a folder or a pipe, not a file. Name a file, or pipe a list to `--input -`")]
    NotAFile,
    #[error("the file is empty")]
    Empty,
    #[error(
        "the file has a header and no rows, so it is as good as empty. If that line is a keyword, pass --no-header"
    )]
    NoRows,
    #[error("this is binary data, not text or a workbook. Save the file as CSV or .xlsx")]
    Binary,
    #[error(
        "this line has a NUL byte, which belongs to binary data. Remove it, or for UTF-16 pass --encoding utf-16le"
    )]
    Nul,
    #[error("this is {0}, not a table. Save it from a spreadsheet program as CSV or .xlsx")]
    OtherFormat(&'static str),
    #[error("--encoding {0} is not a known encoding. Try utf-8, gbk, big5, utf-16le, shift_jis or windows-1252")]
    UnknownEncoding(String),
    #[error("this line is not valid {0}. Retype it, or name the file's encoding with --encoding")]
    Undecodable(&'static str),
    #[error("this line is {this} but others are {others}. Save the whole file as UTF-8; no --encoding fits both")]
    MixedEncodings { this: &'static str, others: &'static str },
    #[error(
        "the text is not UTF-8 and does not read as GBK. It looks like {0}: if so pass --encoding {0}, \
         otherwise name the right one (such as gbk or big5) or save the file as UTF-8"
    )]
    ForeignEncoding(String),
    #[error("--delimiter {0:?} cannot separate cells. Give a comma, a semicolon, a tab or another mark")]
    BadDelimiter(char),
    #[error("a quote (\") opens here and never closes. Close it or remove it")]
    UnclosedQuote,
    #[error(
        "the record that starts here is over the limit of {} MB. Shorten it, or look for a quote that never closes",
        MAX_RECORD_BYTES >> 20
    )]
    RecordTooLong,
    #[error("there are more columns than the limit of {MAX_COLUMNS}. Delete some, or check --delimiter")]
    TooManyColumns,
    #[error("the workbook cannot be read: {0}. Open it in a spreadsheet program and save it again")]
    DamagedWorkbook(String),
    #[error("the workbook is encrypted. Save a copy without its password")]
    Encrypted,
    #[error("{what} more than the limit of {megabytes} MB. Save the sheet as CSV, or split it")]
    WorkbookTooLarge { what: &'static str, megabytes: u64 },
    #[error("the sheets span more than the limit of {0} cells. Delete stray cells, or save as .xlsx or CSV")]
    TooManyCells(usize),
    #[error("cannot unpack the sheet to a temporary file: {0}. Free some space, or set TMPDIR")]
    NoTemporaryFile(io::Error),
    #[error("several sheets have data: {0}. Name one with --sheet")]
    SeveralSheets(String),
    #[error("only hidden sheets have data: {0}. Name one with --sheet")]
    OnlyHiddenSheets(String),
    #[error("--sheet {wanted} matches no sheet. The sheets are: {found}")]
    NoSuchSheet { wanted: String, found: String },
    #[error(
        "no column is recognisable as the keyword. The columns found are: {0}. Name one with --keyword-column. \
         If this line is data, add --no-header; if each whole line is one keyword, pass --delimiter tab"
    )]
    NoKeywordColumn(String),
    #[error("--{role}-column {choice} matches no column. The columns found are: {found}")]
    NoSuchColumn { role: &'static str, choice: String, found: String },
}

impl Problem {
    pub fn at(self, line: u64) -> Fault {
        Fault { line: Some(line), problem: self }
    }
}

/// Text from a file, made short and safe enough for one line of a message.
pub(super) fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// Names with the numbers that also select them.
pub(super) fn numbered(names: &[String]) -> String {
    const SHOWN: usize = 60;
    let entries = names.iter().zip(1..).filter(|(name, _)| !name.is_empty());
    let mut items: Vec<_> =
        entries.take(SHOWN + 1).map(|(name, number)| format!("{number} {}", quoted(name))).collect();
    if let Some(last) = items.get_mut(SHOWN) {
        "…".clone_into(last);
    }
    items.join(", ")
}
