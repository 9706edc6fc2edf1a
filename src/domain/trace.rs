//! The record of how a lookup went, which `enrich explain` shows.

use serde::{Deserialize, Serialize};

use crate::messages::Message;

/// One thing that happened during a lookup.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// How the row was understood, as labelled parts.
    Parsed { parts: Vec<(Message, String)> },
    /// A question to a service or a local file, and what came of it.
    Call { service: Message, request: Message, outcome: Message, cached: bool },
    /// Candidates as the rules ranked them.
    Candidates { ranked: Vec<Scored> },
    /// A message to or from the model.
    Message { role: String, text: String },
    /// A turn that the code took, and why.
    Note { text: Message },
}

/// A candidate in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scored {
    pub id: String,
    pub name: String,
    pub score: f64,
}
