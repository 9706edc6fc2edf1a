//! Why a file was refused, and warnings about its rows.

use std::path::PathBuf;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::messages::Message;

/// A file that cannot be read as it is.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
pub struct InputError {
    path: PathBuf,
    /// 0 when the cause is in no one line.
    pub(super) line: u64,
    pub(super) cause: Message,
}

impl InputError {
    pub(super) fn at(line: u64, cause: Message) -> Self {
        Self { path: PathBuf::new(), line, cause }
    }

    #[must_use]
    pub fn named(self, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { path, line: 0, cause } => msg!("tables-in-file", path, cause).fmt(out),
            Self { path, line, cause } => msg!("tables-in-file-at-line", path, line, cause).fmt(out),
        }
    }
}

impl From<Message> for InputError {
    fn from(cause: Message) -> Self {
        Self::at(0, cause)
    }
}

impl From<io::Error> for InputError {
    fn from(error: io::Error) -> Self {
        let is_missing = error.kind() == io::ErrorKind::NotFound;
        if is_missing { msg!("tables-missing") } else { msg!("tables-unreadable", cause = error) }.into()
    }
}

/// Warnings about rows: the first of each kind, with its line and how many there were.
#[derive(Default)]
pub struct Tally(Vec<(Message, u64, u64)>);

impl Tally {
    pub fn add(&mut self, line: u64, cause: Message) {
        match self.0.iter_mut().find(|(first, ..)| first.id() == cause.id()) {
            Some((.., rows)) => *rows += 1,
            None => self.0.push((cause, line, 1)),
        }
    }

    pub fn take(&mut self) -> impl Iterator<Item = Message> {
        self.0.drain(..).map(|(cause, line, rows)| msg!("tables-counted", line, cause, rows))
    }
}

/// Text from a file, made short and safe enough for one line of a message.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let shown = super::cells::clean(&text.chars().take(SHOWN).collect::<String>());
    format!("\"{shown}{}\"", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// Names with the numbers that also select them.
pub(super) fn numbered(names: &[impl AsRef<str>]) -> Message {
    let mut items = names.iter().map(AsRef::as_ref).zip(1..).filter(|(name, _)| !name.is_empty());
    let shown: Vec<_> = items.by_ref().take(60).map(|(name, number)| format!("{number} {}", quoted(name))).collect();
    Message::list(shown.into_iter().chain(items.next().map(|_| "…".into())))
}
