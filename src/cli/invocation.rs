//! What every command is given, and how it prints.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use serde::Serialize;

use crate::app::{App, Control, Exit};
use crate::domain::terminal::{is_unprintable, printable_lines};
use crate::messages::Locale;

pub struct Invocation {
    pub app: App,
    pub control: Control,
    pub locale: Locale,
}

/// What a file holds.
#[derive(Clone, Copy)]
pub enum Written {
    Rows(u64),
    Restaurants(u64),
}

impl Invocation {
    /// Writes a result to stdout, in the locale.
    pub fn print(&self, result: impl Display) -> anyhow::Result<()> {
        write_line(&printable_lines(&self.locale.show(result)))
    }

    /// JSON is the same in every locale.
    #[expect(clippy::unused_self, reason = "commands print through their invocation")]
    pub fn print_json(&self, result: &impl Serialize) -> anyhow::Result<()> {
        // These can stand only inside strings, where an escape means the same to a program and nothing to a terminal.
        let escape =
            |letter| if is_unprintable(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() };
        write_line(&serde_json::to_string(result)?.chars().map(escape).collect::<String>())
    }

    /// Prints `result` under `--json`, else its description, which is worded in the locale.
    pub fn print_result<T: Display>(
        &self,
        result: &impl Serialize,
        describe: impl FnOnce() -> T,
    ) -> anyhow::Result<()> {
        if self.app.settings().json { self.print_json(result) } else { self.print(self.locale.scope(describe)) }
    }

    /// Says what was written, unless that went to stdout itself.
    pub fn announce(&self, path: &Path, written: Written) -> anyhow::Result<Exit> {
        let settings = self.app.settings();
        let (key, count, text) = match written {
            Written::Rows(count) => ("rows", count, msg!("cli-wrote-rows", count, path)),
            Written::Restaurants(count) => ("restaurants", count, msg!("cli-wrote-restaurants", count, path)),
        };
        if path != "-" && path != "/dev/stdout" && (settings.json || !settings.quiet) {
            self.print_result(&serde_json::json!({ "output": path.to_string_lossy(), key: count }), || text)?;
        }
        Ok(Exit::Done)
    }

    /// A signal drops `command`, so that it leaves no temporary file and no raw terminal.
    pub async fn until_interrupted(&self, command: impl Future<Output = anyhow::Result<Exit>>) -> anyhow::Result<Exit> {
        tokio::select! {
            biased;
            exit = self.control.interrupts.raised() => Ok(exit),
            result = Box::pin(command) => result,
        }
    }
}

/// A reader that has seen enough, such as `head`, is no error.
fn write_line(text: &str) -> anyhow::Result<()> {
    match writeln!(io::stdout().lock(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context(msg!("cli-no-stdout")),
        _ => Ok(()),
    }
}
