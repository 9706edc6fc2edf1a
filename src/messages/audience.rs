//! Where a message is read. Someone on the page has no command line, so advice that names a flag is no use to them.

use std::cell::Cell;

thread_local! {
    static CURRENT: Cell<Audience> = const { Cell::new(Audience::Terminal) };
}

/// Who reads a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Also logs, exports and the database.
    Terminal,
    /// Gets a message's `.page` wording. One that has none, and names a flag, says to ask whoever started the server.
    Page,
}

impl Audience {
    /// Messages that `render` displays or serialises are worded for this audience.
    pub fn scope<T>(self, render: impl FnOnce() -> T) -> T {
        super::scoped::with(&CURRENT, self, render)
    }

    pub(super) fn current() -> Self {
        CURRENT.get()
    }
}

/// Whether a wording speaks of a flag, a command or a file of settings.
pub(super) fn needs_terminal(wording: &str) -> bool {
    ["--", "`enrich", "enrich.toml", ".env"].iter().any(|mark| wording.contains(mark))
}
