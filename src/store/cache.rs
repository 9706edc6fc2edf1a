//! The gateways' cache. New replies wait in memory for the run's next commit, or until there are enough of them.

use std::collections::HashMap;
use std::sync::Mutex;

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use super::sql::{Connection, Param, or_update, params, sql};
use super::{Result, Store};
use crate::domain::period::{Period, latest_credible_time};
use crate::services::gateway::{Cache, CacheKey, lock};

/// With this many replies unwritten, the next call writes them first. That bounds what a kill makes the next run pay for.
const MAX_PENDING: usize = 32;

/// When the answer came, and the answer compressed.
type Entry = (DateTime<Utc>, Vec<u8>);

pub struct ReplyCache {
    store: Store,
    keep_for: Period,
    pending: Mutex<HashMap<CacheKey, Entry>>,
    flushing: tokio::sync::Mutex<()>,
}

impl ReplyCache {
    pub fn new(store: Store, keep_for: Period) -> Self {
        Self { store, keep_for, pending: Mutex::default(), flushing: tokio::sync::Mutex::default() }
    }

    fn is_on(&self) -> bool {
        !self.keep_for.is_zero()
    }

    pub fn has_pending(&self) -> bool {
        !lock(&self.pending).is_empty()
    }

    /// Writes the waiting replies now.
    pub async fn flush(&self) -> Result<()> {
        if self.has_pending() {
            let written = self.store.transaction(|mut connection| async move {
                let written = self.write_pending(&mut connection).await?;
                connection.commit().await.map(|()| written)
            });
            self.forget_pending(&written.await?);
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        lock(&self.pending).len() >= MAX_PENDING
    }

    /// The entries stay readable here until [`forget_pending`](Self::forget_pending), which follows the commit.
    pub async fn write_pending(&self, connection: &mut Connection) -> Result<Vec<(CacheKey, DateTime<Utc>)>> {
        let (keys, rows) = lock(&self.pending)
            .iter()
            .map(|(key, (at, answer))| {
                ((*key, *at), params![Param::Bytes(key.0.into()), *at, Param::Bytes(answer.clone())])
            })
            .unzip();
        connection
            .insert("reply_cache (digest, stored_at, answer)", rows, &or_update("(digest)", "stored_at, answer"))
            .await?;
        Ok(keys)
    }

    /// A newer reply that came during the commit stays.
    pub fn forget_pending(&self, written: &[(CacheKey, DateTime<Utc>)]) {
        lock(&self.pending).retain(|key, (at, _)| !written.contains(&(*key, *at)));
    }
}

#[async_trait]
impl Cache for ReplyCache {
    async fn get(&self, keys: [CacheKey; 2], oldest: Option<DateTime<Utc>>) -> anyhow::Result<Option<Vec<u8>>> {
        let oldest = self.keep_for.before(Utc::now()).max(oldest.unwrap_or_default());
        let waiting =
            lock(&self.pending).get(&keys[0]).filter(|(at, _)| *at >= oldest).map(|(_, answer)| answer.clone());
        let compressed = if waiting.is_some() {
            waiting
        } else {
            let [own, shared] = keys.map(|key| Param::Bytes(key.0.into()));
            let query = "SELECT answer FROM reply_cache WHERE digest IN ($1, $2) AND stored_at BETWEEN $3 AND $4
                         ORDER BY stored_at DESC";
            let rows = self.store.fetch(sql(query, params![own, shared, oldest, latest_credible_time()])).await?;
            rows.first().map(|row| row.get("answer")).transpose()?
        };
        if compressed.is_none() && self.is_full() {
            let _alone = self.flushing.lock().await;
            if self.is_full() {
                self.flush().await?;
            }
        }
        Ok(compressed.and_then(|bytes| lz4_flex::decompress_size_prepended(&bytes).ok()))
    }

    fn put(&self, key: CacheKey, answer: &[u8]) {
        if self.is_on() {
            let compressed = lz4_flex::compress_prepend_size(answer);
            lock(&self.pending).insert(key, (Utc::now(), compressed));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Location;

    #[tokio::test]
    async fn unwritten_replies_are_written_before_a_new_call_once_there_are_too_many() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = Store::open_or_create(&Location::Sqlite(folder.path().join("test.db"))).await.unwrap();
        let [cache, next_run] = [(); 2].map(|()| ReplyCache::new(store.clone(), "never".parse().unwrap()));
        for number in 0..MAX_PENDING {
            cache.put(CacheKey([number as u8; 32]), b"7");
        }
        let (known, unknown) = (CacheKey([0; 32]), CacheKey([255; 32]));
        assert_eq!(cache.get([known; 2], None).await.unwrap().unwrap(), b"7");
        assert_eq!(next_run.get([known; 2], None).await.unwrap(), None);

        assert_eq!(cache.get([unknown; 2], None).await.unwrap(), None);
        assert_eq!(next_run.get([known; 2], None).await.unwrap().unwrap(), b"7");

        cache.put(unknown, b"8");
        cache.flush().await.unwrap();
        assert_eq!(next_run.get([unknown; 2], None).await.unwrap().unwrap(), b"8");
    }
}
