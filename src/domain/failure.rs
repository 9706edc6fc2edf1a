//! The fixed vocabulary of failures, and the one table that says what each means for a run.

use crate::messages::Message;

/// An outside service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Service {
    #[strum(to_string = "Amap search")]
    AmapSearch,
    #[strum(to_string = "Amap geocoding")]
    AmapOther,
    #[strum(to_string = "the model")]
    Model,
    #[strum(to_string = "web search")]
    Web,
}

/// The part of the job that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    Input,
    City,
    Search,
    Geocode,
    Agent,
    Refresh,
    WebSearch,
    Summary,
}

/// What went wrong.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr, strum::EnumIter,
)]
#[strum(serialize_all = "snake_case")]
pub enum FailureKind {
    Network,
    Timeout,
    Server,
    BadReply,
    Blocked,
    InvalidRow,
    UnknownCity,
    Rejected,
    Moderation,
    TooLarge,
    InvalidAnswer,
    CapReached,
    Panic,
    /// The service's quota or credit, or our monthly cap, is spent.
    Quota,
    /// `--max-tokens` or `--max-cost` is spent.
    Budget,
    /// Refreshes have had their share of the monthly cap.
    RefreshShare,
    Outage,
    /// A bad key, model name or base URL.
    Setup,
    /// The cache or the counters could not be reached.
    Database,
}

/// What a failure means for its row and its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    /// Logged, and tried again by the next run.
    Passing,
    /// Logged, and tried again only on request.
    Permanent,
    /// Not the row's fault: it stays as it was, and a later run carries on.
    Later,
    /// Not the row's fault: it stays as it was until a person acts.
    NeedsPerson,
}

impl FailureKind {
    pub fn consequence(self) -> Consequence {
        self.policy().0
    }

    /// What the operator can do about it.
    pub fn remedy(self) -> Message {
        self.policy().1.into()
    }

    fn policy(self) -> (Consequence, &'static str) {
        use Consequence::{Later, NeedsPerson, Passing, Permanent};
        match self {
            Self::Network | Self::Timeout | Self::Server | Self::BadReply => (Passing, "The next run tries again."),
            Self::Blocked => (Passing, "The next run tries again. If it lasts, enable other engines in SearXNG."),
            Self::InvalidRow => (Permanent, "Correct that line of the list and run again."),
            Self::UnknownCity => (Permanent, "Write the city as Amap does (杭州, 杭州市 or 330100) and run again."),
            Self::Rejected => (Permanent, "Reword the row, or mend the cause and run with --retry-failed."),
            Self::Moderation => {
                (Permanent, "Settle the row with `enrich review`, or use another provider with --retry-failed.")
            }
            Self::TooLarge => (Permanent, "Check the base URL and the model's context size, then use --retry-failed."),
            Self::InvalidAnswer => (Permanent, "Try a stronger model with --retry-failed, or use `enrich review`."),
            Self::CapReached => (Permanent, "Raise the agent's caps and use --retry-failed, or use `enrich review`."),
            Self::Panic => (Permanent, "This is a bug in enrich. Please report it with the keyword."),
            Self::Quota => (Later, "Run the same command again when there is quota or credit."),
            Self::Budget => (Later, "Run the same command again, or raise --max-tokens or --max-cost."),
            Self::RefreshShare => (Later, "Refreshes go on next month, or with a higher --amap-monthly-calls."),
            Self::Outage | Self::Database => (Later, "Run the same command again later; `enrich doctor` can check."),
            Self::Setup => (NeedsPerson, "Mend the setting; `enrich doctor` checks it."),
        }
    }
}

/// Something that could not be done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub stage: Stage,
    pub kind: FailureKind,
    pub message: Message,
    /// The service at fault, if one was.
    pub service: Option<Service>,
    pub attempts: u32,
}

impl Failure {
    pub fn new(stage: Stage, kind: FailureKind, message: impl Into<Message>) -> Self {
        Self { stage, kind, message: message.into(), service: None, attempts: 1 }
    }

    pub fn of(mut self, service: Service) -> Self {
        self.service = Some(service);
        self
    }

    /// Whether it concerns one row alone, and so belongs in `failures`.
    pub fn is_about_row(&self) -> bool {
        matches!(self.kind.consequence(), Consequence::Passing | Consequence::Permanent)
    }
}

/// The database could not be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DatabaseError {
    pub message: Message,
    /// Running again later will not help.
    pub needs_person: bool,
}

impl DatabaseError {
    pub fn into_failure(self, stage: Stage) -> Failure {
        Failure::new(stage, if self.needs_person { FailureKind::Setup } else { FailureKind::Database }, self.message)
    }
}
