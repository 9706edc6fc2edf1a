//! The fixed vocabulary of failures, and the one table that says what each means for a run.

use std::fmt;

use crate::messages::{Argument, Message};

/// An outside service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    AmapSearch,
    AmapOther,
    Model,
    Web,
}

impl Service {
    /// Its name in the database.
    pub fn code(self) -> &'static str {
        match self {
            Self::AmapSearch => "amap_search",
            Self::AmapOther => "amap_other",
            Self::Model => "model",
            Self::Web => "web_search",
        }
    }
}

impl Argument for Service {
    fn argument(&self) -> Message {
        Message::term("service", self.code())
    }
}

impl fmt::Display for Service {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.argument().fmt(out)
    }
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
    Census,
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
    /// The name is too common for the source to search the whole country.
    CityNeeded,
    Rejected,
    Moderation,
    TooLarge,
    InvalidAnswer,
    /// The model's reply ran into its token limit.
    CutReply,
    CapReached,
    /// One spot has more places than the source will list.
    Truncated,
    Panic,
    /// The service's quota or credit, or our monthly cap, is spent.
    Quota,
    /// The separate quota for places outside the mainland is spent.
    AbroadQuota,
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
    Temporary,
    /// Logged, and tried again only on request.
    Permanent,
    /// Not the row's fault: it stays as it was, and a later run carries on.
    Later,
    /// Not the row's fault: it stays as it was until a person acts.
    NeedsPerson,
}

impl FailureKind {
    pub fn consequence(self) -> Consequence {
        match self {
            Self::Network | Self::Timeout | Self::Server | Self::BadReply | Self::Blocked => Consequence::Temporary,
            Self::InvalidRow
            | Self::UnknownCity
            | Self::CityNeeded
            | Self::Rejected
            | Self::Moderation
            | Self::TooLarge
            | Self::InvalidAnswer
            | Self::CutReply
            | Self::CapReached
            | Self::Truncated
            | Self::Panic => Consequence::Permanent,
            Self::Quota | Self::AbroadQuota | Self::Budget | Self::RefreshShare | Self::Outage | Self::Database => {
                Consequence::Later
            }
            Self::Setup => Consequence::NeedsPerson,
        }
    }

    /// What the operator can do about it.
    pub fn remedy(self) -> Message {
        Message::term("remedy", self.into())
    }

    /// `problem` as a sentence, and then the remedy.
    pub fn with_remedy(self, problem: &Message) -> Message {
        let problem = if problem.to_string().ends_with('.') { problem.clone() } else { msg!("run-sentence", problem) };
        Message::sentences([problem, self.remedy()])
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
        matches!(self.kind.consequence(), Consequence::Temporary | Consequence::Permanent)
    }

    /// Whether its row waits for a later run while all other work goes on.
    pub fn holds_only_its_row(&self) -> bool {
        self.kind == FailureKind::AbroadQuota
    }
}

/// The database could not be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DatabaseError {
    pub message: Message,
    pub kind: DatabaseErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatabaseErrorKind {
    /// Running again later may help.
    Temporary,
    /// Temporary too: another program's transaction is in the way.
    Locked,
    /// This user may not write a SQLite file or its folder.
    ReadOnly,
    NeedsPerson,
}

impl DatabaseErrorKind {
    pub fn error(self, message: Message) -> DatabaseError {
        DatabaseError { message, kind: self }
    }
}

impl DatabaseError {
    /// Whether running again later will not help.
    pub fn needs_person(&self) -> bool {
        matches!(self.kind, DatabaseErrorKind::ReadOnly | DatabaseErrorKind::NeedsPerson)
    }

    pub fn into_failure(self, stage: Stage) -> Failure {
        Failure::new(stage, if self.needs_person() { FailureKind::Setup } else { FailureKind::Database }, self.message)
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_kind_has_a_remedy() {
        assert_eq!(FailureKind::iter().find(|kind| kind.remedy().id().is_none()), None);
    }
}
