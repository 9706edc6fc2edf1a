//! Nothing is asked twice: answers are kept, and equal questions in flight wait for the first.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tokio::sync::{Mutex as Turn, OwnedMutexGuard};

use super::lock;
use crate::domain::failure::Service;

/// The digest of a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CacheKey(pub [u8; 32]);

impl CacheKey {
    pub(super) fn new(service: Service, question: &str) -> Self {
        Self(Sha256::new().chain_update([service as u8]).chain_update(question).finalize().into())
    }
}

/// Where answers are kept.
#[async_trait]
pub trait Cache: Send + Sync {
    /// The answer, unless it has expired or is older than `oldest`.
    async fn get(&self, key: CacheKey, oldest: Option<DateTime<Utc>>) -> anyhow::Result<Option<Vec<u8>>>;

    /// Readable at once, and durable with the next batch of results.
    fn put(&self, key: CacheKey, answer: &[u8]);
}

pub(super) struct SingleFlight {
    cache: Arc<dyn Cache>,
    turns: Mutex<HashMap<CacheKey, Weak<Turn<()>>>>,
}

/// The sole right to read and fill one key.
pub(super) struct Entry<'a> {
    cache: &'a dyn Cache,
    key: CacheKey,
    _turn: OwnedMutexGuard<()>,
}

impl SingleFlight {
    pub fn new(cache: Arc<dyn Cache>) -> Self {
        Self { cache, turns: Mutex::default() }
    }

    pub async fn enter(&self, key: CacheKey) -> Entry<'_> {
        let turn = {
            let mut turns = lock(&self.turns);
            turns.retain(|_, turn| turn.strong_count() > 0);
            let turn = turns.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(key, Arc::downgrade(&turn));
            turn
        };
        Entry { cache: &*self.cache, key, _turn: turn.lock_owned().await }
    }
}

impl Entry<'_> {
    /// An answer that another version wrote in another shape counts as missing.
    pub async fn read<T: DeserializeOwned>(&self, oldest: Option<DateTime<Utc>>) -> anyhow::Result<Option<T>> {
        Ok(self.cache.get(self.key, oldest).await?.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    pub fn write<T: Serialize>(&self, answer: &T) {
        if let Ok(json) = serde_json::to_vec(answer) {
            self.cache.put(self.key, &json);
        }
    }
}
