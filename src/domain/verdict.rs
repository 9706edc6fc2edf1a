//! The answer to one lookup.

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
    Matched,
    Ambiguous,
    NotFound,
    /// Never had an answer. Not a verdict's status.
    Failed,
    /// Not tried yet. Not a verdict's status.
    Pending,
}

/// Who gave the answer.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DecidedBy {
    Rules,
    Agent,
    Person,
    Guess,
}

/// A place that was considered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub place: Place,
    /// How well it fits the row, from 0 to 1.
    pub score: f64,
    /// Metres from the landmark, address or coordinates that the row names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
}

/// Matched, ambiguous or not found, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    /// From 0 to 1.
    pub confidence: f64,
    pub decided_by: DecidedBy,
    pub reason: Message,
    /// Best first, at most [`KEPT_CANDIDATES`]. The first of a match is its place.
    pub candidates: Vec<Candidate>,
}

impl Verdict {
    /// The matched place.
    pub fn place(&self) -> Option<&Place> {
        self.candidates.first().filter(|_| self.status == Status::Matched).map(|best| &best.place)
    }

    /// Takes the top candidate of an ambiguous verdict anyway.
    pub fn or_best_guess(mut self) -> Self {
        if self.status == Status::Ambiguous && !self.candidates.is_empty() {
            self.status = Status::Matched;
            self.decided_by = DecidedBy::Guess;
        }
        self
    }
}
