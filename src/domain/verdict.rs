//! What the rules or the agent conclude about one lookup.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::place::Place;
use crate::messages::Message;

/// How many candidates a stored verdict keeps.
pub const KEPT_CANDIDATES: usize = 5;

/// Where an input row stands.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// One place is the row's.
    Matched,
    /// A candidate may be the row's place, and a person should look.
    Ambiguous,
    /// The searches succeeded, and no place found is likely to be the row's.
    NotFound,
    /// Never had an answer. Not a verdict's status.
    Failed,
    /// Not tried yet. Not a verdict's status.
    #[default]
    Pending,
}

/// Who gave the answer.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DecidedBy {
    /// The matching rules.
    Rules,
    /// A model, whose choice the rules checked.
    Agent,
    /// A person's decision.
    Person,
    /// Nobody: the best of several candidates was taken, as the settings asked.
    Guess,
    /// An AI assistant's decision, made through MCP.
    Assistant,
}

/// A place that was considered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub place: Arc<Place>,
    /// The probability that it is the row's place.
    pub score: f64,
    /// Metres from the landmark, address or coordinates that the row names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
}

impl Candidate {
    /// Whether its name is at all like the row's. Another business altogether has a probability of zero.
    pub fn is_plausible(&self) -> bool {
        self.score > 0.0
    }
}

/// Matched, ambiguous or not found, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    /// The probability of the first candidate.
    pub confidence: f64,
    pub decided_by: DecidedBy,
    pub reason: Message,
    /// Best first, at most [`KEPT_CANDIDATES`]. The first of a match is its place.
    pub candidates: Vec<Candidate>,
}

impl Verdict {
    /// The matched place.
    pub fn place(&self) -> Option<&Place> {
        self.shared_place().map(AsRef::as_ref)
    }

    /// The same, for keeping without a copy.
    pub fn shared_place(&self) -> Option<&Arc<Place>> {
        self.candidates.first().filter(|_| self.status == Status::Matched).map(|best| &best.place)
    }
}
