//! The final answer, checked against what the lookup really found.

use std::sync::Arc;

use serde_json::Value;

use super::findings::Findings;
use crate::domain::place::Place;
use crate::domain::privacy::safe_line;
use crate::messages::Message;
use crate::services::llm::{Turn, json_objects};

const MAX_REASON_CHARS: usize = 200;
const MAX_ID_CHARS: usize = 40;

/// What a model decided.
#[derive(Debug)]
pub struct Choice {
    /// As its source gave it. `None` when the model found that no place fits.
    pub place: Option<Arc<Place>>,
    /// The model's own words.
    pub reason: String,
}

/// The choice in `turn`, or the objection to it, worded to follow "because". The model is told it too, in English.
pub(super) fn read(turn: &Turn, findings: &Findings) -> Result<Choice, Message> {
    if turn.is_cut {
        return Err(msg!("agent-reply-cut"));
    }
    let objects = json_objects(&turn.text);
    let answers: Vec<_> = objects.iter().filter_map(|object| Some((object.get("place_id")?, object))).collect();
    let Some(&(id, answer)) = answers.last() else {
        return Err(msg!("agent-reply-not-json"));
    };
    if answers.iter().any(|&(other, _)| other != id) {
        return Err(msg!("agent-reply-several"));
    }
    let id = match id {
        Value::Null => String::new(),
        Value::String(id) => id.trim().to_owned(),
        // A local file's ids may be numbers.
        other => other.to_string(),
    };
    let place = match findings.place(&id) {
        Some(place) => Some(place.clone()),
        None if matches!(id.to_lowercase().as_str(), "" | "null" | "none") => None,
        None => return Err(msg!("agent-reply-unknown-id", id = safe_line(&id, MAX_ID_CHARS))),
    };
    let reason = safe_line(answer.get("reason").and_then(Value::as_str).unwrap_or_default(), MAX_REASON_CHARS);
    Ok(Choice { place, reason })
}
