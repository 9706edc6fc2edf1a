//! The gateways' cache. New answers wait in memory for the writer's next transaction.

use std::collections::HashMap;
use std::sync::Mutex;

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use super::sql::{Link, Param, or_update, params, sql};
use super::{Result, Store};
use crate::domain::period::Period;
use crate::gateway::{Cache, CacheKey, lock};

/// When the answer came, and the answer compressed.
type Entry = (DateTime<Utc>, Vec<u8>);

pub struct ReplyCache {
    store: Store,
    keep_for: Period,
    pending: Mutex<HashMap<CacheKey, Entry>>,
}

impl ReplyCache {
    pub fn new(store: Store, keep_for: Period) -> Self {
        Self { store, keep_for, pending: Mutex::default() }
    }

    pub fn has_pending(&self) -> bool {
        !lock(&self.pending).is_empty()
    }

    /// The entries stay readable here until [`forget_pending`](Self::forget_pending), which follows the commit.
    pub(super) async fn write_pending(&self, link: &mut Link) -> Result<Vec<CacheKey>> {
        let (keys, rows) = lock(&self.pending)
            .iter()
            .map(|(key, (at, answer))| (*key, params![Param::Bytes(key.0.into()), *at, Param::Bytes(answer.clone())]))
            .unzip();
        link.insert("reply_cache (digest, stored_at, answer)", rows, &or_update("(digest)", "stored_at, answer"))
            .await?;
        Ok(keys)
    }

    pub(super) fn forget_pending(&self, written: &[CacheKey]) {
        let mut pending = lock(&self.pending);
        for key in written {
            pending.remove(key);
        }
    }
}

#[async_trait]
impl Cache for ReplyCache {
    async fn get(&self, key: CacheKey, oldest: Option<DateTime<Utc>>) -> anyhow::Result<Option<Vec<u8>>> {
        let oldest = self.keep_for.before(Utc::now()).max(oldest.unwrap_or_default());
        let waiting = lock(&self.pending).get(&key).filter(|(at, _)| *at >= oldest).map(|(_, answer)| answer.clone());
        let compressed = if waiting.is_some() {
            waiting
        } else {
            let query = "SELECT answer FROM reply_cache WHERE digest = $1 AND stored_at >= $2";
            let rows = self.store.fetch(sql(query, params![Param::Bytes(key.0.into()), oldest])).await?;
            rows.first().map(|row| row.get("answer")).transpose()?
        };
        Ok(compressed.and_then(|bytes| lz4_flex::decompress_size_prepended(&bytes).ok()))
    }

    fn put(&self, key: CacheKey, answer: &[u8]) {
        if !self.keep_for.is_zero() {
            let compressed = lz4_flex::compress_prepend_size(answer);
            lock(&self.pending).insert(key, (Utc::now(), compressed));
        }
    }
}
