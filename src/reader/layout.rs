//! What was detected about a list, for the log and the page.

use std::fmt;

use super::Format;
use super::error::quoted;
use crate::messages::Message;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub format: Format,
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
    /// Whether it has coordinates whose datum neither the user, a header nor a cell names.
    pub lacks_datum: bool,
    /// Whether nothing says that its names hold their brand.
    pub may_lack_brand: bool,
    pub header_line: Option<u64>,
    /// Every header by its position, ours included.
    pub header: Vec<String>,
    /// What the user or the header says of its coordinates.
    pub datum: Option<crate::domain::coordinates::Datum>,
    /// The column in which each row names its own.
    pub datum_column: Option<String>,
    pub latitude_first: bool,
    pub given: crate::domain::layout::Given,
}

impl Layout {
    /// The number from 1 of one of its columns, if that has no header.
    pub fn number_if_unnamed(&self, column: &str) -> Option<usize> {
        let position = *self.positions.get(self.columns.iter().position(|name| name == column)?)?;
        self.header.get(position).is_none_or(|header| super::cells::is_blank(header)).then_some(position + 1)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format = match (self.format.name.clone(), self.header_line) {
            (format, Some(0)) => format,
            (format, Some(line)) => msg!("tables-layout-header", format, line),
            (format, None) => msg!("tables-layout-no-header", format),
        };
        let role = |(role, name): &(&str, String)| {
            Message::join([Message::term("tables-role", role), quoted(name).into()], " = ")
        };
        let roles = msg!("tables-layout-roles", roles = Message::list(self.recognised.iter().map(role)));
        let names = Message::list(self.ignored.iter().map(|name| quoted(name)));
        let ignored = (!self.ignored.is_empty()).then(|| msg!("tables-layout-ignored", names));
        Message::clauses([format, roles].into_iter().chain(ignored)).fmt(out)
    }
}
