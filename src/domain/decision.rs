//! A choice that someone made for a row, and the history of the row's answers.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::query::Query;
use super::row::Cells;
use super::verdict::{DecidedBy, Status};
use crate::messages::Message;

/// How a row's answer came to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Channel {
    Terminal,
    Sheet,
    Page,
    Assistant,
    Run,
}

/// Who changed an answer, and how. Both are unknown for a decision from before they were recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Author {
    pub actor: Option<String>,
    pub channel: Option<Channel>,
}

impl Author {
    pub const RUN: Self = Self { actor: None, channel: Some(Channel::Run) };

    pub fn is_assistant(&self) -> bool {
        self.channel == Some(Channel::Assistant)
    }

    pub fn decided_by(&self) -> DecidedBy {
        if self.is_assistant() { DecidedBy::Assistant } else { DecidedBy::Person }
    }

    /// Such as `王芳 (sheet)`.
    pub fn message(&self) -> Message {
        let channel = self.channel.map(|channel| Message::term("channel", channel.into()));
        match (&self.actor, channel) {
            (Some(actor), Some(channel)) => msg!("author-by-channel", actor, channel),
            (_, channel) => channel.unwrap_or_else(|| Message::term("decided-by", "person")),
        }
    }
}

/// A row of `row_decisions`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub row_key: String,
    /// It counts only while its row is looked up in this source.
    pub source: String,
    /// `None` is none of the candidates.
    pub place_id: Option<String>,
    /// The places that were turned down with "none of these".
    pub rejected: Vec<String>,
    /// The lookup whose candidates were shown.
    pub lookup_id: String,
    /// What the row asked and held when it was decided. Later edits are measured from here.
    pub query: Query,
    pub cells: Cells,
    pub decided_at: DateTime<Utc>,
    pub author: Author,
    pub set_aside: Option<SetAside>,
    /// Rows with no decision of their own use this one if they have this lookup, or this [key](super::row::ListRow::cells_key).
    pub lends_to_lookup: Option<String>,
    pub lends_to_cells: Option<String>,
}

/// Why a decision is not in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    pub at: DateTime<Utc>,
    pub cause: Cause,
    pub reason: Message,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The chosen place's id passed to another shop. Only a new decision ends this.
    Replaced,
    /// The row points away from the chosen place, until that edit is undone.
    PointsAway,
    /// The row may be another customer, until it has these cells again.
    OtherCustomer(Cells),
}

impl SetAside {
    pub fn new(cause: Cause, what: &Message, at: DateTime<Utc>) -> Self {
        Self { at, cause, reason: msg!("reason-decision-set-aside", what) }
    }
}

/// A row of `row_history`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct AnswerChange {
    pub input: Option<String>,
    pub row_key: String,
    pub row_id: Option<String>,
    pub changed_at: DateTime<Utc>,
    #[serde(flatten)]
    pub author: Author,
    pub old_status: Status,
    pub new_status: Status,
    pub old_place_id: Option<String>,
    pub new_place_id: Option<String>,
    pub reason_code: Option<String>,
}
