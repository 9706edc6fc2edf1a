//! The real terminal of `enrich review`.

use std::io::{self, IsTerminal};

use console::{Key, Term};

use super::review::session::Terminal;

/// When it is dropped the terminal gets its settings back, even from a read that a signal has cut short.
pub struct Keyboard {
    term: Term,
    #[cfg(unix)]
    settings: rustix::termios::Termios,
}

impl Keyboard {
    /// `None` unless both stdin and stdout are a terminal.
    pub fn open() -> Option<Self> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return None;
        }
        Some(Self {
            term: Term::stdout(),
            #[cfg(unix)]
            settings: rustix::termios::tcgetattr(io::stdin()).ok()?,
        })
    }
}

impl Terminal for Keyboard {
    fn width(&self) -> usize {
        self.term.size().1.into()
    }

    fn show(&mut self, line: &str) -> io::Result<()> {
        self.term.write_line(line)
    }

    async fn key(&mut self) -> io::Result<Key> {
        let term = self.term.clone();
        tokio::task::spawn_blocking(move || term.read_key_raw()).await?
    }

    async fn line(&mut self, prompt: &str) -> io::Result<String> {
        self.term.write_str(prompt)?;
        let read = || {
            let mut line = Vec::new();
            io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line)?;
            Ok(String::from_utf8_lossy(&line).into_owned())
        };
        tokio::task::spawn_blocking(read).await?
    }
}

#[cfg(unix)]
impl Drop for Keyboard {
    fn drop(&mut self) {
        // A terminal that has gone needs no restoring.
        let _ = rustix::termios::tcsetattr(io::stdin(), rustix::termios::OptionalActions::Now, &self.settings);
    }
}
