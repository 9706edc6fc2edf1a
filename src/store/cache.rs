//! The gateways' cache. New answers wait in memory for the writer's next transaction.

use std::collections::HashMap;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use tokio::sync::watch;

use super::sql::{Link, Param, or_update, params, sql};
use super::{Result, Store};
use crate::domain::period::Period;
use crate::gateway::{Cache, CacheKey};

/// With this many answers unwritten, no further call starts. That bounds what a kill makes the next run pay for again.
const MOST_PENDING: usize = 32;

/// When the answer came, and the answer compressed.
type Entry = (DateTime<Utc>, Vec<u8>);

pub struct ReplyCache {
    store: Store,
    keep_for: Period,
    pending: watch::Sender<HashMap<CacheKey, Entry>>,
}

impl ReplyCache {
    pub fn new(store: Store, keep_for: Period) -> Self {
        Self { store, keep_for, pending: watch::Sender::default() }
    }

    pub fn has_pending(&self) -> bool {
        !self.pending.borrow().is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.pending.borrow().len() >= MOST_PENDING
    }

    /// Returns once calls are waiting for a commit.
    pub async fn filled(&self) {
        drop(self.pending.subscribe().wait_for(|pending| pending.len() >= MOST_PENDING).await);
    }

    /// The entries stay readable here until [`forget_pending`](Self::forget_pending), which follows the commit.
    pub(super) async fn write_pending(&self, link: &mut Link) -> Result<Vec<CacheKey>> {
        let (keys, rows) = self
            .pending
            .borrow()
            .iter()
            .map(|(key, (at, answer))| (*key, params![Param::Bytes(key.0.into()), *at, Param::Bytes(answer.clone())]))
            .unzip();
        link.insert("reply_cache (digest, stored_at, answer)", rows, &or_update("(digest)", "stored_at, answer"))
            .await?;
        Ok(keys)
    }

    pub(super) fn forget_pending(&self, written: &[CacheKey]) {
        self.pending.send_modify(|pending| pending.retain(|key, _| !written.contains(key)));
    }
}

#[async_trait]
impl Cache for ReplyCache {
    async fn get(&self, key: CacheKey, oldest: Option<DateTime<Utc>>) -> anyhow::Result<Option<Vec<u8>>> {
        let oldest = self.keep_for.before(Utc::now()).max(oldest.unwrap_or_default());
        let waiting = self.pending.borrow().get(&key).filter(|(at, _)| *at >= oldest).map(|(_, answer)| answer.clone());
        let compressed = if waiting.is_some() {
            waiting
        } else {
            let query = "SELECT answer FROM reply_cache WHERE digest = $1 AND stored_at >= $2";
            let rows = self.store.fetch(sql(query, params![Param::Bytes(key.0.into()), oldest])).await?;
            rows.first().map(|row| row.get("answer")).transpose()?
        };
        if compressed.is_none() {
            drop(self.pending.subscribe().wait_for(|pending| pending.len() < MOST_PENDING).await);
        }
        Ok(compressed.and_then(|bytes| lz4_flex::decompress_size_prepended(&bytes).ok()))
    }

    fn put(&self, key: CacheKey, answer: &[u8]) {
        if !self.keep_for.is_zero() {
            let compressed = lz4_flex::compress_prepend_size(answer);
            // Only filling up is news to anyone who waits.
            self.pending.send_if_modified(|pending| {
                pending.insert(key, (Utc::now(), compressed));
                pending.len() >= MOST_PENDING
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::store::{Changes, Location, Run};

    #[tokio::test]
    async fn a_new_call_waits_while_too_many_answers_are_unwritten() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = Store::open_or_create(&Location::Sqlite(folder.path().join("test.db"))).await.unwrap();
        let cache = ReplyCache::new(store.clone(), "never".parse().unwrap());
        for number in 0..MOST_PENDING {
            cache.put(CacheKey([number as u8; 32]), b"7");
        }
        let (known, unknown) = (CacheKey([0; 32]), CacheKey([255; 32]));
        assert_eq!(cache.get(known, None).await.unwrap().unwrap(), b"7");
        assert!(tokio::time::timeout(Duration::from_millis(200), cache.get(unknown, None)).await.is_err());

        store.commit(&Run::default(), &Changes::default(), &cache).await.unwrap();
        assert_eq!(cache.get(unknown, None).await.unwrap(), None);
        assert_eq!(cache.get(known, None).await.unwrap().unwrap(), b"7");
    }
}
