//! What was decided about a list, for the log.

use std::fmt;

use super::error::quoted;
use crate::messages::Message;

/// How a list is being read.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The sheet read, for workbooks.
    pub sheet: Option<String>,
    /// The user's own columns, in order, unique. A column without a header joins them with its first cell that is
    /// not blank, so they are complete only once the list has been read to its end.
    pub columns: Vec<String>,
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
    Workbook { kind: &'static str, sheet: String },
    Database,
}

impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.format {
            Format::Text { encoding, separator } => {
                write!(out, "encoding {encoding}, separator ")?;
                match separator {
                    None => write!(out, "none (one cell a line)"),
                    Some(',') => write!(out, "comma"),
                    Some(';') => write!(out, "semicolon"),
                    Some('\t') => write!(out, "tab"),
                    Some(other) => write!(out, "{other:?}"),
                }
            }
            Format::Workbook { kind, sheet } => write!(out, "{kind} workbook, sheet {}", quoted(sheet)),
            Format::Database => write!(out, "database"),
        }?;
        match self.header_line {
            Some(line) => write!(out, ", header on line {line}"),
            None => write!(out, ", no header"),
        }?;
        let roles: Vec<_> = self.recognised.iter().map(|(role, name)| format!("{role} = {}", quoted(name))).collect();
        write!(out, "; columns: {}", roles.join(", "))?;
        if !self.ignored.is_empty() {
            let names: Vec<_> = self.ignored.iter().map(|name| quoted(name)).collect();
            write!(out, "; kept but not searched: {}", names.join(", "))?;
        }
        Ok(())
    }
}
