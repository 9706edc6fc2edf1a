//! Why a run ends, which work that halts, and the exit code that says so.

use crate::domain::failure::{Consequence, DatabaseError, Failure, FailureKind, Service};
use crate::resolve::AgentMode;
use crate::store::Run;

/// The exit codes, least urgent first: where several apply, the later one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    RowsFailed,
    TryLater,
    NeedsPerson,
    Interrupted,
    Terminated,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::RowsFailed => 1,
            Self::TryLater => 75,
            Self::NeedsPerson => 2,
            Self::Interrupted => 130,
            Self::Terminated => 143,
        }
    }

    pub fn of_failure(failure: &Failure) -> Self {
        match failure.kind.consequence() {
            Consequence::Passing | Consequence::Permanent => Self::RowsFailed,
            Consequence::Later => Self::TryLater,
            Consequence::NeedsPerson => Self::NeedsPerson,
        }
    }

    /// An error is a person's to mend unless it is known to pass.
    pub fn of_error(error: &anyhow::Error) -> Self {
        if let Some(failure) = error.downcast_ref() {
            return Self::of_failure(failure);
        }
        let passes = error.is::<Overlap>() || error.downcast_ref().is_some_and(|db: &DatabaseError| !db.needs_person);
        if passes { Self::TryLater } else { Self::NeedsPerson }
    }
}

/// Another run is working on the same input.
#[derive(Debug, thiserror::Error)]
#[error(
    "{} is already running: run {}{} started at {} UTC and holds its lock. Run again when it has ended",
    .0.input.as_deref().unwrap_or_default(),
    .0.id,
    .0.shard.as_ref().map(|shard| format!(" (shard {shard})")).unwrap_or_default(),
    .0.started_at.format("%Y-%m-%d %H:%M:%S")
)]
pub struct Overlap(pub Box<Run>);

/// The stretches of a run, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Phase {
    #[strum(to_string = "lookups")]
    Lookups,
    #[strum(to_string = "refreshes")]
    Refresh,
    #[strum(to_string = "repeat searches")]
    StaleLookups,
    #[strum(to_string = "reviews")]
    Reviews,
}

/// A reason to end before the work is done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Signal(Exit),
    Failure(Failure),
}

impl Stop {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Signal(exit) => *exit,
            Self::Failure(failure) => Exit::of_failure(failure),
        }
    }

    /// The value of `runs.end_reason`.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Signal(Exit::Terminated) => "terminated",
            Self::Signal(_) => "interrupted",
            Self::Failure(failure) => failure.kind.into(),
        }
    }

    pub fn message(&self) -> String {
        match self {
            Self::Signal(_) => format!("The run was {}. The same command carries on.", self.reason()),
            Self::Failure(failure) => {
                format!("{}. {}", failure.message.to_string().trim_end_matches('.'), failure.kind.remedy())
            }
        }
    }

    /// Whether it leaves other work possible, and the calls in flight worth finishing.
    pub fn is_confined(&self) -> bool {
        use FailureKind::{Budget, Outage, Quota, RefreshShare};
        let Self::Failure(Failure { kind, service, .. }) = self else { return false };
        matches!((kind, service), (Quota | Budget | RefreshShare, _) | (Outage, Some(Service::Model | Service::Web)))
    }

    /// A confined stop halts only the work that cannot do without its service. Any other halts everything.
    pub fn halts(&self, phase: Phase, agent_mode: AgentMode) -> bool {
        match self {
            Self::Failure(Failure { service: Some(service), .. }) if self.is_confined() => match (service, phase) {
                (Service::AmapSearch | Service::AmapOther, _) => phase != Phase::Reviews,
                (Service::Model, Phase::Lookups | Phase::StaleLookups) => agent_mode == AgentMode::Always,
                (Service::Model | Service::Web, _) => phase == Phase::Reviews,
            },
            _ => true,
        }
    }
}
