//! What a run has to say when it ends.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

use super::ending::{Exit, Overlap};
use crate::domain::event::{EventCounts, describe_counts};
use crate::domain::failure::DatabaseError;
use crate::messages::Message;
use crate::services::gateway::redacted;
use crate::store::{FailureCount, Filled, Run};

/// How a run went. It prints as the closing summary, and serialises as `--json` does.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub(crate) run: Run,
    pub(super) rows: u64,
    pub(super) rules_only: bool,
    pub(crate) failures: Vec<FailureCount>,
    warnings: Vec<String>,
    pub(crate) events: EventCounts,
    pub(super) filled: Filled,
    /// Lookups that known places settled with no search.
    pub(super) reused: u64,
    /// Rows that share their restaurant with another row.
    pub(super) duplicates: u64,
    /// Matches that no longer held when they were judged again.
    pub(super) overturned: u64,
    #[serde(flatten)]
    pub(super) details: Map<String, Value>,
    #[serde(skip)]
    pub(crate) exit: Exit,
    /// Replaces the counts of rows, for a job that has none.
    #[serde(skip)]
    pub(super) report: Option<Message>,
    #[serde(skip)]
    pub(super) notes: Vec<Message>,
    /// `warnings`, for either language.
    #[serde(skip)]
    pub(crate) worded_warnings: Vec<Message>,
    /// The warnings that must be seen even under `--quiet`, and that are news.
    #[serde(skip)]
    pub(crate) alerts: Vec<Message>,
    /// `run.message` in English.
    #[serde(skip)]
    message: Option<String>,
}

impl Summary {
    /// Stands in for the summary of a job that `error` ended or kept from starting.
    pub(crate) fn of_error(name: Option<String>, error: &anyhow::Error) -> Self {
        let mut summary = Self::default();
        (summary.run.input, summary.run.started_at) = (name, chrono::Utc::now());
        summary.end_with_error(error);
        summary
    }

    pub(super) fn end_with_error(&mut self, error: &anyhow::Error) {
        let reason = match (error.is::<DatabaseError>(), error.is::<Overlap>()) {
            (true, _) => "database",
            (_, true) => "overlap",
            _ => "bad_input",
        };
        let message = redacted(Message::of(error));
        self.end(Exit::of_error(error), reason, Some(message));
    }

    pub(crate) fn warn(&mut self, warning: Message) {
        self.warnings.push(warning.to_string());
        self.worded_warnings.push(warning);
    }

    pub(super) fn end(&mut self, exit: Exit, reason: &str, message: Option<Message>) {
        self.run.ended_at = Some(chrono::Utc::now());
        (self.exit, self.run.exit_code, self.run.end_reason) = (exit, Some(exit.code()), Some(reason.into()));
        (self.message, self.run.message) = (message.as_ref().map(ToString::to_string), message);
    }

    /// The counts of rows, or a census's report.
    pub(crate) fn headline(&self) -> Message {
        self.report.clone().unwrap_or_else(|| msg!("run-rows", rows = self.rows, counts = Message::of(self.run.counts)))
    }

    /// Without `with_message`, it points to the log for why the run stopped.
    pub(crate) fn text(&self, with_message: bool) -> Message {
        let Run { id, counts, effort, shard, message, .. } = &self.run;
        let (used, is_list) = (Message::of(effort), self.report.is_none());
        let Filled { rating, price, opening_hours, phone } = self.filled;
        let mut lines = vec![self.headline()];
        lines.push(match shard {
            Some(shard) => msg!("run-effort-of-shard", id, shard, used),
            None => msg!("run-effort", id, used),
        });
        let facts = [
            (counts.matched > 0)
                .then(|| msg!("run-filled", matched = counts.matched, rating, price, opening_hours, phone)),
            (self.reused > 0).then(|| msg!("run-reused", count = self.reused)),
            (self.duplicates > 0).then(|| msg!("run-duplicates", count = self.duplicates)),
            (self.overturned > 0).then(|| msg!("run-overturned", count = self.overturned)),
            (!self.events.is_empty()).then(|| msg!("run-events", counts = describe_counts(&self.events))),
            (self.rules_only && is_list).then(|| msg!("run-rules-only")),
        ];
        lines.extend(facts.into_iter().flatten().chain(self.notes.iter().cloned()));
        lines.extend(self.failures.iter().map(Message::of));
        lines.extend(self.worded_warnings.iter().map(|warning| msg!("run-warning", warning)));
        let advice = [
            (counts.ambiguous > 0).then(|| msg!("run-hint-review")),
            (effort.lookups > 0 && is_list).then(|| msg!("run-hint-export")),
            message.as_ref().map(|message| {
                if with_message { msg!("run-stopped-early", message) } else { msg!("run-stopped-see-log") }
            }),
        ];
        lines.extend(advice.into_iter().flatten());
        Message::lines(lines)
    }

    /// The code that the command would exit with: 0, 1 (rows failed), 2 (a person must act) or 75 (run again later).
    #[must_use]
    pub fn exit_code(&self) -> u8 {
        self.exit.code()
    }

    /// Rows in the list. The five counts below add up to it.
    #[must_use]
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Rows that have a restaurant.
    #[must_use]
    pub fn matched(&self) -> u64 {
        self.run.counts.matched
    }

    /// Rows whose evidence singles out no branch.
    #[must_use]
    pub fn ambiguous(&self) -> u64 {
        self.run.counts.ambiguous
    }

    /// Rows that the source does not have.
    #[must_use]
    pub fn not_found(&self) -> u64 {
        self.run.counts.not_found
    }

    /// Rows that have never had an answer because of a failure.
    #[must_use]
    pub fn failed(&self) -> u64 {
        self.run.counts.failed
    }

    /// Rows left for a later run, or for another shard.
    #[must_use]
    pub fn pending(&self) -> u64 {
        self.run.counts.pending
    }

    /// Why the run stopped early and what is left, if it did.
    #[must_use]
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// Things that a person should know, although the run went on.
    #[must_use]
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text(true).fmt(out)
    }
}
