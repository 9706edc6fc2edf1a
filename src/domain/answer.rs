//! What a row shows now.

use serde::Serialize;

use super::verdict::{DecidedBy, Status, Verdict};
use crate::messages::Message;

/// Named like the columns of `results`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Answer {
    pub status: Status,
    pub place_id: Option<String>,
    pub confidence: Option<f64>,
    pub decided_by: Option<DecidedBy>,
    /// `None` while the row is pending.
    pub reason: Option<Message>,
    pub reason_code: Option<String>,
    /// What it was matched to before that went missing or was replaced.
    pub former_place_id: Option<String>,
}

impl Answer {
    /// With this reason, and the code that its first message gives: `only_place` for `reason-only-place`.
    #[must_use]
    pub fn because(self, reason: Message) -> Self {
        let reason_code = reason.id().and_then(|id| id.strip_prefix("reason-")).map(|code| code.replace('-', "_"));
        Self { reason: Some(reason), reason_code, ..self }
    }

    pub fn is_guess(&self) -> bool {
        self.decided_by == Some(DecidedBy::Guess)
    }

    /// Whether a person gave it.
    pub fn is_decided(&self) -> bool {
        self.decided_by == Some(DecidedBy::Person)
    }
}

impl From<&Verdict> for Answer {
    fn from(verdict: &Verdict) -> Self {
        let answer = Self {
            status: verdict.status,
            place_id: verdict.place().map(|place| place.id.clone()),
            confidence: Some(verdict.confidence),
            decided_by: Some(verdict.decided_by),
            ..Self::default()
        };
        answer.because(verdict.reason.clone())
    }
}
