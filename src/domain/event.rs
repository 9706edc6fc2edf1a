//! Things that happen to a place.

use std::collections::BTreeMap;
use std::fmt;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::domain::terminal::printable;
use crate::messages::Message;

/// What happened. Summaries and notifications list the kinds in this order, the most pressing first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EventKind {
    /// Its id now belongs to another shop.
    Replaced,
    Closed,
    Suspended,
    /// The source no longer returns its id.
    Missing,
    /// It has left a census.
    Disappeared,
    /// It has joined a census.
    Appeared,
    Reopened,
    /// It was missing, and is back.
    Returned,
    /// The same shop has a new id.
    Relisted,
    Renamed,
    Moved,
}

/// How many events there are of each kind that occurred.
pub type EventCounts = BTreeMap<EventKind, u64>;

/// `1 closed, 2 renamed`.
pub fn describe_counts(counts: &EventCounts) -> Message {
    Message::phrases(counts.iter().map(|(kind, count)| msg!("history-count", count, kind = kind.word())))
}

impl EventKind {
    pub fn word(self) -> Message {
        Message::term("event", self.into())
    }
}

/// A row of `place_events`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Event {
    pub place_id: String,
    /// The shop's name at the time. For a replacement, the old shop's.
    pub name: String,
    pub kind: EventKind,
    pub old_value: Option<String>,
    pub new_value: Option<String>,
    /// The census that found it.
    pub census: Option<String>,
    pub run_id: Option<u64>,
    pub seen_at: DateTime<Utc>,
}

impl Event {
    /// An event without values, that no census found.
    pub fn new(kind: EventKind, place_id: &str, name: &str, seen_at: DateTime<Utc>) -> Self {
        let (place_id, name) = (place_id.into(), name.into());
        Self { place_id, name, kind, old_value: None, new_value: None, census: None, run_id: None, seen_at }
    }

    pub fn message(&self) -> Message {
        let Self { name, kind, old_value, new_value, .. } = self;
        match (kind, old_value, new_value) {
            (EventKind::Replaced, Some(old), Some(new)) => msg!("history-replaced", old, new),
            (EventKind::Renamed, Some(old), Some(new)) => msg!("history-renamed", old, new),
            (EventKind::Moved, Some(old), Some(new)) => msg!("history-moved", name, old, new),
            _ => msg!("history-event", name, kind = kind.word()),
        }
        .map_text(&printable)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(out)
    }
}

/// A row of `restaurant_changes`, with the name of the shop that it was about.
#[derive(Clone, Debug, Serialize)]
pub struct FactChange {
    pub place_id: String,
    pub name: String,
    pub field: String,
    pub old_value: Option<String>,
    pub new_value: Option<String>,
    pub changed_at: DateTime<Utc>,
}

impl FactChange {
    pub fn message(&self) -> Message {
        let value = |value: &Option<String>| match value {
            Some(status) if self.field == "business_status" => Message::term("business-status", status),
            Some(text) => text.into(),
            None => msg!("history-no-value"),
        };
        let (field, old, new) = (Message::term("fact", &self.field), value(&self.old_value), value(&self.new_value));
        msg!("history-fact", name = self.name, field, old, new).map_text(&printable)
    }
}
