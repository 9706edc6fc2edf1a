//! Why a run ends, which work that halts, and the exit code that says so.

use std::fmt;

use crate::domain::failure::{Consequence, DatabaseError, Failure, FailureKind, Service};
use crate::jobs::lookup::resolve::AgentMode;
use crate::messages::Message;
use crate::store::Run;

/// The exit codes, least urgent first: where several apply, the later one wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Done,
    RowsFailed,
    TryLater,
    NeedsPerson,
    Interrupted,
    #[cfg_attr(windows, allow(dead_code, reason = "Windows has no SIGTERM"))]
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
            Consequence::Temporary | Consequence::Permanent => Self::RowsFailed,
            Consequence::Later => Self::TryLater,
            Consequence::NeedsPerson => Self::NeedsPerson,
        }
    }

    /// An error needs a person unless it is known to be temporary.
    pub fn of_error(error: &anyhow::Error) -> Self {
        if let Some(failure) = error.downcast_ref() {
            return Self::of_failure(failure);
        }
        let is_temporary =
            error.is::<Overlap>() || error.downcast_ref().is_some_and(|db: &DatabaseError| !db.needs_person());
        if is_temporary { Self::TryLater } else { Self::NeedsPerson }
    }
}

/// Another run is working on the same input.
#[derive(Debug, thiserror::Error)]
pub struct Overlap(pub Box<Run>);

impl fmt::Display for Overlap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Run { id, input, shard, started_at, .. } = &*self.0;
        let run = shard.as_ref().map_or_else(|| id.into(), |shard| msg!("run-with-shard", id, shard));
        let time = started_at.format("%Y-%m-%d %H:%M:%S").to_string();
        msg!("run-overlap", name = input.as_deref().unwrap_or_default(), run, time).fmt(out)
    }
}

/// The parts of a run, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Recheck,
    Lookups,
    Refresh,
    StaleLookups,
    Reviews,
    Census,
}

impl Phase {
    pub fn name(self) -> Message {
        Message::term("run-phase", self.into())
    }
}

/// A reason to end before the work is done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Signal(Exit),
    Failure(Failure),
    /// A bug outside any row's own work.
    Panic(Message),
}

impl Stop {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Signal(exit) => *exit,
            Self::Failure(failure) => Exit::of_failure(failure),
            Self::Panic(_) => Exit::NeedsPerson,
        }
    }

    /// The value of `runs.end_reason`.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::Signal(Exit::Terminated) => "terminated",
            Self::Signal(_) => "interrupted",
            Self::Failure(failure) => failure.kind.into(),
            Self::Panic(_) => FailureKind::Panic.into(),
        }
    }

    pub fn message(&self) -> Message {
        match self {
            Self::Signal(Exit::Terminated) => msg!("run-terminated"),
            Self::Signal(_) => msg!("run-interrupted"),
            Self::Failure(failure) => failure.kind.with_remedy(&failure.message),
            Self::Panic(message) => FailureKind::Panic.with_remedy(message),
        }
    }

    /// Whether it leaves other work possible, and the calls in flight worth finishing.
    pub fn is_confined(&self) -> bool {
        use FailureKind::{AbroadQuota, Budget, Outage, Quota, RefreshShare};
        let Self::Failure(Failure { kind, service, .. }) = self else { return false };
        matches!(
            (kind, service),
            (Quota | AbroadQuota | Budget | RefreshShare, _) | (Outage, Some(Service::Model | Service::Web))
        )
    }

    /// A confined stop halts only the work that cannot do without its service. Any other halts everything.
    pub fn halts(&self, phase: Phase, agent_mode: AgentMode) -> bool {
        match self {
            Self::Failure(failure) if failure.holds_only_its_row() => false,
            Self::Failure(Failure { service: Some(service), .. }) if self.is_confined() => match (service, phase) {
                (Service::AmapSearch | Service::AmapOther, _) => !matches!(phase, Phase::Reviews | Phase::Recheck),
                (Service::Model, Phase::Lookups | Phase::StaleLookups) => agent_mode == AgentMode::Always,
                (Service::Model | Service::Web, _) => phase == Phase::Reviews,
            },
            _ => true,
        }
    }
}
