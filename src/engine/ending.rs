//! Why a run ends, which work that halts, and the exit code that says so.

use std::fmt;

use crate::domain::failure::{Consequence, DatabaseError, Failure, FailureKind, Service};
use crate::domain::row::digest;
use crate::domain::run::Run;
use crate::messages::Message;
use crate::services::gateway::{month_of, redacted};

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

/// One thing that stopped a run, and that may stop the next ones too.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The same for as long as it lasts: an end reason, then what it is about, then for a quota its month.
    pub cause: String,
    pub message: Message,
    pub exit: Exit,
    /// Whether it kept the run from meeting any other.
    pub halts_all: bool,
}

impl Condition {
    pub fn reason_of(cause: &str) -> &str {
        cause.split(' ').next().unwrap_or(cause)
    }

    /// A cause without its month.
    pub fn kind_of(cause: &str) -> &str {
        cause.split(" in ").next().unwrap_or(cause)
    }
}

/// How a run ended.
pub struct Ending {
    pub exit: Exit,
    /// The value of `runs.end_reason`.
    pub reason: &'static str,
    /// Why it stopped early, and what is left.
    pub message: Option<Message>,
    pub conditions: Vec<Condition>,
}

impl Ending {
    /// `left` is the work that was due and not done, by the name of its phase.
    pub(super) fn new(mut stops: Vec<Stop>, left: &[(Message, u64)], has_failures: bool) -> Self {
        stops.sort_by_key(|stop| std::cmp::Reverse(stop.exit()));
        let mut sentences: Vec<_> = stops.iter().map(Stop::message).collect();
        if !left.is_empty() {
            sentences.extend(stops.is_empty().then(|| msg!("run-limit-reached")));
            let left = left.iter().map(|(phase, count)| msg!("run-left-in-phase", count, phase));
            sentences.push(msg!("run-left", left = Message::phrases(left)));
        }
        let message = (!sentences.is_empty()).then(|| Message::sentences(sentences));
        let conditions = stops.iter().map(Stop::condition).collect();
        match stops.first() {
            Some(stop) => Self { exit: stop.exit(), reason: stop.reason(), message, conditions },
            None => Self {
                exit: if has_failures { Exit::RowsFailed } else { Exit::Done },
                reason: if left.is_empty() { "finished" } else { "limit" },
                message,
                conditions,
            },
        }
    }

    pub fn of_error(error: &anyhow::Error) -> Self {
        let reason = match (error.is::<DatabaseError>(), error.is::<Overlap>()) {
            (true, _) => "database",
            (_, true) => "overlap",
            _ => "bad_input",
        };
        let (exit, message) = (Exit::of_error(error), redacted(Message::of(error)));
        // Another slip is news. The same one on another line is not, nor are the changing words of a server that is down.
        let words = message.to_string().replace(|letter: char| letter.is_ascii_digit(), "");
        let cause = format!("{reason} {}", digest(&(exit == Exit::NeedsPerson).then_some(words), 8));
        let conditions = vec![Condition { cause, message: message.clone(), exit, halts_all: true }];
        Self { exit, reason, message: Some(message), conditions }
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

    pub(super) fn is_of(&self, kind: FailureKind) -> bool {
        matches!(self, Self::Failure(failure) if failure.kind == kind)
    }

    fn condition(&self) -> Condition {
        let cause = match self {
            Self::Failure(Failure { kind, service, .. }) => {
                let service = service.map_or("", Service::code);
                match kind {
                    FailureKind::Quota | FailureKind::RefreshShare => {
                        format!("quota {service} in {}", month_of(chrono::Utc::now()))
                    }
                    _ => format!("{kind} {service}"),
                }
            }
            Self::Signal(_) | Self::Panic(_) => self.reason().into(),
        };
        Condition { cause, message: self.message(), exit: self.exit(), halts_all: !self.is_confined() }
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
    pub fn halts(&self, needed: &[Service]) -> bool {
        match self {
            Self::Failure(failure) if failure.holds_only_its_row() => false,
            Self::Failure(Failure { service: Some(service), .. }) if self.is_confined() => needed.contains(service),
            _ => true,
        }
    }
}
