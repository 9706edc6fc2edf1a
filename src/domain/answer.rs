//! What a row shows now.

use chrono::{DateTime, Utc};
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

    /// Whether a person or an assistant gave it.
    pub fn is_decided(&self) -> bool {
        matches!(self.decided_by, Some(DecidedBy::Person | DecidedBy::Assistant))
    }
}

/// An answer, with what it hangs on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowAnswer {
    pub answer: Answer,
    /// The lookup whose candidates go with it.
    pub lookup_id: Option<String>,
    /// Whether that lookup's verdict counts for the row, so that runs must keep it fresh.
    pub needs_verdict: bool,
    /// When its former place was found to be missing or replaced.
    pub lost_at: Option<DateTime<Utc>>,
}

/// What a list makes of verdicts. Lookups are shared between lists, so they are stored without these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ListSettings {
    /// A match below this probability is held as ambiguous.
    pub min_confidence: f64,
    /// `--on-ambiguous best`.
    pub guessing: bool,
}

impl ListSettings {
    /// Whether a verdict is a match that is not sure enough for this list.
    pub fn holds_back(self, status: Status, confidence: Option<f64>) -> bool {
        status == Status::Matched && confidence.is_some_and(|confidence| confidence < self.min_confidence)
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
