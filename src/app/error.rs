//! The error of the public API.

use crate::engine::Exit;
use crate::messages::Message;
use crate::services::gateway::redacted;

/// Why something could not be done. Its message says what to do, and holds no secret.
///
/// It displays in English. [`Locale::show`](crate::Locale::show) words it in another language.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: Message,
    exit: Exit,
}

impl Error {
    pub(crate) fn new(message: Message, exit: Exit) -> Self {
        Self { message: redacted(message), exit }
    }

    #[expect(clippy::needless_pass_by_value, reason = "it is passed to `map_err`")]
    pub(crate) fn of(error: anyhow::Error) -> Self {
        Self::new(Message::of(&error), Exit::of_error(&error))
    }

    /// The code that the command would exit with: 2 when a person must act, 75 when a later run may succeed.
    #[must_use]
    pub fn exit_code(&self) -> u8 {
        self.exit.code()
    }
}
