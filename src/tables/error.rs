//! Why a file was refused, and warnings about its rows.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::messages::Message;

/// A file that cannot be read as it is.
#[derive(Debug)]
pub struct InputError {
    path: PathBuf,
    problem: Problem,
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
        let Self { path, problem: Problem { line, cause } } = self;
        match line {
            Some(line) => msg!("tables-in-file-at-line", path, line, cause).fmt(out),
            None => msg!("tables-in-file", path, cause).fmt(out),
        }
    }
}

impl std::error::Error for InputError {}

/// An [`InputError`] before it is known which file has it.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub(super) struct Problem {
    line: Option<u64>,
    cause: Message,
}

impl Problem {
    pub fn at(line: u64, cause: Message) -> Self {
        Self { line: Some(line), cause }
    }

    pub fn in_file(self, path: &Path) -> InputError {
        InputError { path: path.to_owned(), problem: self }
    }
}

impl From<Message> for Problem {
    fn from(cause: Message) -> Self {
        Self { line: None, cause }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.downcast() {
            Ok(problem) => problem,
            Err(error) if error.kind() == io::ErrorKind::NotFound => msg!("tables-missing").into(),
            Err(error) => msg!("tables-unreadable", cause = Message::of(error)).into(),
        }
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
pub(super) fn numbered(names: &[String]) -> Message {
    const SHOWN: usize = 60;
    let mut items = names.iter().zip(1..).filter(|(name, _)| !name.is_empty());
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|(name, number)| format!("{number} {}", quoted(name))).collect();
    Message::list(shown.into_iter().chain(items.next().map(|_| "…".into())))
}
