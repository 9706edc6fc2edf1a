//! What was detected about a list, for the log and the page.

use std::fmt;

use super::error::quoted;
use crate::messages::Message;

/// How a list is being read.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The sheet read, for workbooks.
    pub sheet: Option<String>,
    /// All of a workbook's sheets.
    pub sheets: Vec<String>,
    /// The user's own columns, in order, unique. A column without a header joins them with its first cell that is
    /// not blank, so they are complete only once the list has been read to its end.
    pub columns: Vec<String>,
    /// Where each of `columns` is in the file, from 0.
    pub positions: Vec<usize>,
    /// Each role, and the column that has it.
    pub recognised: Vec<(&'static str, String)>,
    /// Columns that are kept but play no part in the search.
    pub ignored: Vec<String>,
    /// Choices that the user should check.
    pub warnings: Vec<Message>,
    pub(super) format: Format,
    pub(super) header_line: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) enum Format {
    Text { encoding: &'static str, separator: Option<char> },
    Workbook { kind: &'static str, sheet: String, sheets: Vec<String> },
    Database,
}

impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = match &self.format {
            Format::Text { encoding, separator } => {
                let separator = match separator {
                    None => msg!("tables-separator-none"),
                    Some(',') => msg!("tables-separator-comma"),
                    Some(';') => msg!("tables-separator-semicolon"),
                    Some('\t') => msg!("tables-separator-tab"),
                    Some(other) => format!("{other:?}").into(),
                };
                msg!("tables-layout-text", encoding, separator)
            }
            Format::Workbook { kind, sheet, .. } => msg!("tables-layout-workbook", kind, sheet = quoted(sheet)),
            Format::Database => msg!("tables-layout-database"),
        };
        let format = match self.header_line {
            Some(0) => format,
            Some(line) => msg!("tables-layout-header", format, line),
            None => msg!("tables-layout-no-header", format),
        };
        let role = |(role, name): &(&str, String)| {
            Message::join([Message::term("tables-role", role), quoted(name).into()], " = ")
        };
        let mut text = format.and(msg!("tables-layout-roles", roles = Message::list(self.recognised.iter().map(role))));
        if !self.ignored.is_empty() {
            text = text.and(msg!(
                "tables-layout-ignored",
                names = Message::list(self.ignored.iter().map(|name| quoted(name)))
            ));
        }
        text.fmt(out)
    }
}
