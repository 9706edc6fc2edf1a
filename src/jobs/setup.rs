//! What a run is given: its services, its database and its options.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::places::KnownPlaceBuffer;
use crate::domain::answer::ListSettings;
use crate::domain::period::Period;
use crate::domain::shard::Shard;
use crate::engine::{Interrupts, Screen};
use crate::jobs::lookup::resolve::{AgentMode, Resolver};
use crate::jobs::research::researcher::Researcher;
use crate::messages::Locale;
use crate::services::gateway::Gateway;
use crate::sources::PlaceSource;
use crate::store::{ReplyCache, Store};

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
    /// When its file was first read as it is now.
    pub source_changed_at: Option<DateTime<Utc>>,
    pub resolver: Resolver,
    /// `Never` when there is no model.
    pub agent_mode: AgentMode,
    pub reviewer: Option<Researcher>,
    /// A digest of the settings that could change a verdict.
    pub judged_with: String,
    pub rules_version: u64,
    /// Those with a monthly cap, whose unused reservations a run hands back at its end.
    pub capped_gateways: Vec<Arc<Gateway>>,
}

/// How a run goes about its work.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a setting of its own")]
pub struct Options {
    pub shard: Option<Shard>,
    /// `None` follows the pace of the source.
    pub concurrency: Option<usize>,
    /// This shard's share of a paid source's rate.
    pub searches_per_second: f64,
    pub limit: Option<u64>,
    pub list_settings: ListSettings,
    pub redo: bool,
    pub retry_failed: bool,
    pub refresh_after: Period,
    /// Whether it leaves other work its share of the monthly cap. Someone who is waiting for one keyword is not held back.
    pub refresh_spares_quota: bool,
    pub reviews_refresh_after: Period,
    pub cache_for: Period,
    /// Whether there is a robot to tell.
    pub notifies: bool,
    /// The language of the progress bar.
    pub locale: Locale,
}

/// Everything that a run needs beside its list.
pub struct Setup {
    pub services: Services,
    pub storage: Storage,
    pub options: Options,
    pub interrupts: Interrupts,
    pub screen: Screen,
}
