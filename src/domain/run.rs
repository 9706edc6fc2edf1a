//! A run, what it used, and how its list stands.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::verdict::Status;
use crate::messages::Message;

/// What a run has done and used.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct RunUsage {
    pub lookups: u64,
    pub refreshed: u64,
    pub reviewed: u64,
    /// Attempts at `/place/*`, which is what the monthly cap counts.
    pub amap_calls: u64,
    pub amap_other_calls: u64,
    pub model_calls: u64,
    pub web_calls: u64,
    pub tokens: u64,
    pub cost: f64,
}

impl std::fmt::Display for RunUsage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let others = [
            (self.refreshed, msg!("run-refreshed", count = self.refreshed)),
            (self.reviewed, msg!("run-reviewed", count = self.reviewed)),
            (self.amap_calls, msg!("run-searches", count = self.amap_calls)),
            (self.amap_other_calls, msg!("run-other-calls", count = self.amap_other_calls)),
            (self.web_calls, msg!("run-web-calls", count = self.web_calls)),
            (self.model_calls, msg!("run-model-calls", count = self.model_calls)),
            (self.tokens, msg!("run-tokens", count = self.tokens)),
        ];
        let others = others.into_iter().filter(|(count, _)| *count > 0).map(|(_, phrase)| phrase);
        let effort = Message::phrases([msg!("run-lookups", count = self.lookups)].into_iter().chain(others));
        if self.cost > 0.0 { msg!("run-cost", effort, cost = format!("{:.4}", self.cost)) } else { effort }.fmt(out)
    }
}

/// A row of `runs`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Run {
    pub id: u64,
    /// `None` for `enrich lookup`.
    pub input: Option<String>,
    pub shard: Option<String>,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    pub end_reason: Option<String>,
    pub exit_code: Option<u8>,
    /// Why it stopped early.
    pub message: Option<Message>,
    #[serde(flatten)]
    pub counts: StatusCounts,
    #[serde(flatten)]
    pub usage: RunUsage,
}

/// Input rows by status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct StatusCounts {
    pub matched: u64,
    pub ambiguous: u64,
    pub not_found: u64,
    pub failed: u64,
    pub pending: u64,
}

/// How many of a list's matched rows have each fact.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Filled {
    pub rating: u64,
    pub price: u64,
    pub opening_hours: u64,
    pub phone: u64,
}

impl StatusCounts {
    pub fn add(&mut self, status: Status, rows: u64) {
        *match status {
            Status::Matched => &mut self.matched,
            Status::Ambiguous => &mut self.ambiguous,
            Status::NotFound => &mut self.not_found,
            Status::Failed => &mut self.failed,
            Status::Pending => &mut self.pending,
        } += rows;
    }

    pub fn total(&self) -> u64 {
        self.matched + self.ambiguous + self.not_found + self.failed + self.pending
    }
}

impl std::fmt::Display for StatusCounts {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { matched, ambiguous, not_found, failed, pending } = self;
        msg!("database-status-counts", matched, ambiguous, not_found, failed, pending).fmt(out)
    }
}

/// Open failures of one stage and kind.
#[derive(Clone, Debug, Serialize)]
pub struct FailureCount {
    pub stage: String,
    pub kind: String,
    pub count: u64,
    /// One of their messages.
    pub example: Message,
    pub remedy: Message,
}

impl std::fmt::Display for FailureCount {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { stage, kind, count, example, remedy } = self;
        let (stage, kind) = (Message::term("run-stage", stage), Message::term("run-kind", kind));
        msg!("run-failures", count, kind, stage, example, remedy).fmt(out)
    }
}
