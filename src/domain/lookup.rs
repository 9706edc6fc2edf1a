//! One question to a source, as it is stored.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::query::Query;
use super::verdict::Candidate;
use crate::messages::Message;

/// A row of `lookups`.
#[derive(Clone, Debug, Default)]
pub struct StoredLookup {
    pub id: String,
    pub source: String,
    pub query: Query,
    /// Its verdict or its failure, before any decision.
    pub outcome: Answer,
    /// Best first.
    pub ranking: Vec<Ranked>,
    pub state: LookupState,
    pub tokens: u64,
    pub cost: f64,
    pub loss: Option<Loss>,
}

/// How and when a lookup was last judged, which says whether it is due again.
#[derive(Clone, Debug, Default)]
pub struct LookupState {
    /// The settings that could change the verdict, as a digest.
    pub judged_with: String,
    pub rules_version: u64,
    /// Whether a model shaped the verdict.
    pub by_model: bool,
    /// When it was last searched for. `None` if it has only failed.
    pub checked_at: Option<DateTime<Utc>>,
    /// How many refresh periods pass before it is searched again.
    pub wait_factor: u64,
    /// Its place stays missing, or was replaced.
    pub search_again: bool,
    /// No older reply may be used for it, since that would show a lost place again.
    pub facts_from: Option<DateTime<Utc>>,
    pub run_id: u64,
}

/// A candidate without its facts, which are stored once for all the lookups that saw it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranked {
    pub id: String,
    /// Its name when it was ranked, which shows whether its id has since passed to another shop.
    pub name: Option<String>,
    pub score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
}

impl From<&Candidate> for Ranked {
    fn from(Candidate { place, score, distance }: &Candidate) -> Self {
        Self { id: place.id.clone(), name: Some(place.name.clone()), score: *score, distance: distance.map(f64::round) }
    }
}

/// A place that stays missing, or whose id passed to another shop.
#[derive(Clone, Debug)]
pub struct Loss {
    pub place_id: String,
    pub reason: Message,
    pub found_at: DateTime<Utc>,
}
