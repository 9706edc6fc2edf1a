//! The outside world as a run sees it, wired and ready.

use std::sync::Arc;

use crate::domain::period::Period;
use crate::jobs::lookup::resolve::{AgentMode, Resolver};
use crate::jobs::research::researcher::Researcher;
use crate::services::gateway::Gateway;
use crate::sources::PlaceSource;
use crate::store::{KnownPlaceBuffer, ReplyCache, Store};

/// The database, and the buffers that commit with it.
#[derive(Clone)]
pub struct Storage {
    pub store: Store,
    pub cache: Arc<ReplyCache>,
    pub known: Arc<KnownPlaceBuffer>,
}

impl Storage {
    pub fn new(store: Store, cache_for: Period) -> Self {
        let known = Arc::new(KnownPlaceBuffer::new(store.clone()));
        Self { cache: Arc::new(ReplyCache::new(store.clone(), cache_for)), known, store }
    }
}

pub struct Services {
    pub source: Arc<dyn PlaceSource>,
    pub resolver: Resolver,
    /// `Never` when there is no model.
    pub agent_mode: AgentMode,
    pub reviewer: Option<Researcher>,
    /// A digest of the settings that could change a verdict.
    pub judged_with: String,
    pub rules_version: u64,
    /// Those with a monthly cap, whose unused reservations a run hands back at its end.
    pub capped_gateways: Vec<Arc<Gateway>>,
    /// Whether reading a place costs nothing.
    pub is_source_free: bool,
}
