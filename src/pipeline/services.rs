//! The outside world as a run sees it, wired and ready.

use std::sync::Arc;

use crate::domain::period::Period;
use crate::gateway::Gateway;
use crate::llm::Chat;
use crate::places::PlaceSource;
use crate::research::Researcher;
use crate::resolve::{AgentMode, Resolver};
use crate::store::{Effort, ReplyCache, Store};

/// The database, and the cache that commits with it.
#[derive(Clone)]
pub struct Storage {
    pub store: Store,
    pub cache: Arc<ReplyCache>,
}

impl Storage {
    pub fn new(store: Store, cache_for: Period) -> Self {
        Self { cache: Arc::new(ReplyCache::new(store.clone(), cache_for)), store }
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
    pub meters: Meters,
}

/// Whatever counts calls and tokens.
#[derive(Clone, Default)]
pub struct Meters {
    pub amap_search: Option<Arc<Gateway>>,
    pub amap_other: Option<Arc<Gateway>>,
    pub model: Option<Arc<Gateway>>,
    pub web: Option<Arc<Gateway>>,
    pub chat: Option<Arc<Chat>>,
}

impl Meters {
    pub(super) fn count_calls(&self, effort: &mut Effort) {
        let sent = |gateway: &Option<Arc<Gateway>>| gateway.as_ref().map_or(0, |gateway| gateway.sent());
        effort.amap_calls = sent(&self.amap_search);
        effort.amap_other_calls = sent(&self.amap_other);
        effort.model_calls = sent(&self.model);
        effort.web_calls = sent(&self.web);
        let usage = self.chat.as_ref().map(|chat| chat.usage()).unwrap_or_default();
        (effort.tokens, effort.cost) = (usage.tokens, usage.cost);
    }

    pub(super) fn is_source_free(&self) -> bool {
        self.amap_search.is_none()
    }

    /// Hands back the calls that were reserved and not made.
    pub async fn settle(&self) -> anyhow::Result<()> {
        for gateway in [&self.amap_search, &self.web].into_iter().flatten() {
            gateway.settle().await?;
        }
        Ok(())
    }
}
