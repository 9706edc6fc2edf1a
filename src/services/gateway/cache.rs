//! Nothing is asked twice: answers are kept, and equal requests in flight wait for the first.

use std::sync::Arc;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tokio::sync::OwnedMutexGuard;

use super::context::Context;
use super::doubts::{Doubt, Unwritten};
use super::locks::KeyedLocks;
use super::secrets::redact_reply;
use crate::domain::failure::Service;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CacheKey(pub [u8; 32]);

impl CacheKey {
    pub(super) fn new(service: Service, request: &str) -> Self {
        // These bytes are part of stored keys: changing one loses that service's paid replies.
        let tag = match service {
            Service::AmapSearch => 0,
            Service::AmapOther => 1,
            Service::Model => 2,
            Service::Web => 3,
        };
        Self(Sha256::new().chain_update([tag]).chain_update(request).finalize().into())
    }
}

/// Where answers are kept.
#[async_trait]
pub trait Cache: Send + Sync {
    /// The newest answer under one of these keys, unless it has expired or is older than `oldest`.
    async fn get(&self, keys: [CacheKey; 2], oldest: Option<DateTime<Utc>>) -> anyhow::Result<Option<Vec<u8>>>;

    /// Readable at once, and durable with the next batch of results.
    fn put(&self, key: CacheKey, answer: &[u8]);
}

pub(super) struct SingleFlight {
    cache: Arc<dyn Cache>,
    server: String,
    turns: KeyedLocks<CacheKey>,
}

/// A lock on one key, so that equal calls wait for the first one's answer.
pub(super) struct Entry<'a> {
    cache: &'a Arc<dyn Cache>,
    /// The key that names the server, and the one under which schemas 1 and 2 stored replies of any server.
    keys: [CacheKey; 2],
    _turn: OwnedMutexGuard<()>,
}

impl SingleFlight {
    pub fn new(cache: Arc<dyn Cache>, server: &str) -> Self {
        Self { cache, server: server.into(), turns: KeyedLocks::new() }
    }

    pub async fn enter(&self, service: Service, request: &str) -> Entry<'_> {
        let keys = [CacheKey::new(service, &format!("{}\n{request}", self.server)), CacheKey::new(service, request)];
        Entry { cache: &self.cache, keys, _turn: self.turns.lock(keys[0]).await }
    }
}

impl Entry<'_> {
    /// An answer that another version wrote in another shape counts as missing.
    pub async fn read<T: DeserializeOwned>(
        &self,
        oldest: Option<DateTime<Utc>>,
        context: &Context,
    ) -> anyhow::Result<Option<T>> {
        let doubt = context.meter().doubts.held(self.keys[0].0);
        let json = match doubt.as_ref().and_then(|doubt| doubt.reply.get()) {
            Some(reply) => Some(reply.json.clone()),
            None => self.cache.get(self.keys, oldest).await?,
        };
        context.rest_on(doubt);
        Ok(json.and_then(|json| serde_json::from_slice(&redact_reply(json)).ok()))
    }

    /// An answer that is in doubt is written when it is confirmed.
    pub fn write<T: Serialize>(&self, answer: &T, doubt: Option<&Arc<Doubt>>, context: &Context) {
        let Ok(json) = serde_json::to_vec(answer) else { return };
        let (cache, key) = (self.cache.clone(), self.keys[0]);
        let reply = Unwritten { json, put: Box::new(move |json| cache.put(key, json)) };
        let Some(doubt) = doubt else { return reply.write() };
        let reply = doubt.reply.get_or_init(|| reply);
        context.meter().doubts.hold(self.keys[0].0, doubt);
        if doubt.is_confirmed() {
            reply.write();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_those_that_databases_already_hold() {
        let keys = [
            (Service::AmapSearch, "f16eee5d0928da7b57217aae862e7a34f67034cf7b81852a21186e7cbd449f14"),
            (Service::AmapOther, "e7a689cab85520ed152a74dbd551bc43d78efdd682cebee546b7fc95533bf2ed"),
            (Service::Model, "2a7c182c8bef6efd863fe9ec2819fe81185e7b0d0bcb5422f84abe402f91aded"),
            (Service::Web, "aba1e6e1da7ca57cf050ce07702a08cee96722469ff7cb07af7069c4f7f55792"),
        ];
        for (service, digest) in keys {
            assert_eq!(hex::encode(CacheKey::new(service, "面").0), digest);
        }
    }
}
