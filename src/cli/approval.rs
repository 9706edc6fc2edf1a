//! `lookup --approve`: a person allows or refuses each of the model's tool calls.

use std::io::{self, IsTerminal, Write};

use async_trait::async_trait;
use tokio::sync::Mutex;

use crate::app::Approver;
use crate::domain::terminal::printable;
use crate::messages::Locale;

/// Asks on stderr, since stdout holds the result.
pub struct AskInTerminal {
    locale: Locale,
    /// A model may want several calls at once.
    one_at_a_time: Mutex<()>,
}

impl AskInTerminal {
    /// `None` without a terminal.
    pub fn open(locale: Locale) -> Option<Self> {
        (io::stdin().is_terminal() && io::stderr().is_terminal())
            .then(|| Self { locale, one_at_a_time: Mutex::new(()) })
    }
}

#[async_trait]
impl Approver for AskInTerminal {
    async fn approve(&self, tool: &str, arguments: &str) -> bool {
        let _turn = self.one_at_a_time.lock().await;
        let question =
            self.locale.show(msg!("approve-question", tool = printable(tool), arguments = printable(arguments)));
        let ask = move || {
            write!(io::stderr(), "{question} ")?;
            io::stdin().lines().next().unwrap_or(Ok(String::new()))
        };
        // Anything but a clear yes is a refusal, a closed terminal included.
        let answer = tokio::task::spawn_blocking(ask).await.ok().and_then(Result::ok).unwrap_or_default();
        matches!(answer.trim().to_lowercase().as_str(), "y" | "yes" | "ｙ" | "是" | "好" | "允许")
    }
}
