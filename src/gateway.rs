//! The one door to an outside service: pace, deadline, retry, budget, cache and redaction.

mod cache;
mod context;
mod exchange;
mod health;
mod pacer;
mod quota;
mod retry;
mod secrets;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

pub use self::cache::{Cache, CacheKey};
pub use self::context::{CallOptions, Context, Demands, Meter, Usage};
pub use self::exchange::{Exchange, Fault, Reply, http_client, send};
use self::health::Health;
use self::pacer::Pacer;
pub use self::quota::{Counters, Grant, Quota, month_of, refresh_ceiling};
pub use self::secrets::{keep_secret, redact, redact_json};
use crate::domain::failure::{DatabaseError, Failure, FailureKind, Service, Stage};
use crate::domain::trace::Step;
use crate::messages::Message;

/// How hard a service may be used.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// `None` is unpaced.
    pub calls_per_second: Option<f64>,
    /// For one attempt, from connecting to the last byte.
    pub deadline: Duration,
    pub patience: Patience,
}

/// How long trouble is borne.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// With 1, the first fault is final.
    pub attempts: u32,
    pub first_backoff: Duration,
    /// Nothing but faults for this long, or for one deadline if that is longer, is an outage.
    pub faults_for: Duration,
    pub throttling_for: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            attempts: 5,
            first_backoff: Duration::from_millis(200),
            faults_for: Duration::from_secs(45),
            throttling_for: Duration::from_mins(5),
        }
    }
}

/// Everything that stands between a client and its service.
pub struct Gateway {
    service: Service,
    http: reqwest::Client,
    limits: Limits,
    pacer: Pacer,
    health: Health,
    quota: Option<Quota>,
    cache: Option<cache::SingleFlight>,
    sent: AtomicU64,
    closed_because: OnceLock<Failure>,
    closed: CancellationToken,
}

impl Gateway {
    pub fn new(service: Service, http: reqwest::Client, limits: Limits) -> Self {
        Self {
            service,
            http,
            limits,
            pacer: Pacer::new(limits.calls_per_second),
            health: Health::default(),
            quota: None,
            cache: None,
            sent: AtomicU64::new(0),
            closed_because: OnceLock::new(),
            closed: CancellationToken::new(),
        }
    }

    pub fn with_cache(mut self, cache: Arc<dyn Cache>) -> Self {
        self.cache = Some(cache::SingleFlight::new(cache));
        self
    }

    pub fn with_quota(mut self, quota: Quota) -> Self {
        self.quota = Some(quota);
        self
    }

    /// Attempts sent so far.
    pub fn sent(&self) -> u64 {
        self.sent.load(Ordering::Relaxed)
    }

    /// Hands back the calls that were reserved and not made.
    pub async fn settle(&self) -> anyhow::Result<()> {
        match &self.quota {
            Some(quota) => quota.settle().await,
            None => Ok(()),
        }
    }

    /// Answers from the cache if it can, else from the service. Either way the call is traced.
    pub async fn call<E: Exchange>(&self, exchange: &E, context: &Context) -> Result<E::Answer, Failure> {
        let result = self.recall_or_ask(exchange, context).await;
        let (outcome, cached) = match &result {
            Ok((answer, cached)) => (exchange.describe_answer(answer), *cached),
            Err(failure) => (msg!("call-failed", problem = failure.message), false),
        };
        context.record(Step::Call { service: (&self.service).into(), request: exchange.describe(), outcome, cached });
        result.map(|(answer, _)| answer)
    }

    async fn recall_or_ask<E: Exchange>(&self, exchange: &E, context: &Context) -> Result<(E::Answer, bool), Failure> {
        let Some((cache, key)) = self.cache.as_ref().and_then(|cache| Some((cache, exchange.cache_key()?))) else {
            return Ok((self.ask(exchange, context).await?, false));
        };
        let entry = cache.enter(CacheKey::new(self.service, &key)).await;
        let recalled = entry.read(context.oldest_reply(self.service)).await;
        if let Some(answer) = recalled.map_err(|error| database_failure(exchange.stage(), &error))? {
            return Ok((answer, true));
        }
        let answer = self.ask(exchange, context).await?;
        if exchange.is_worth_caching(&answer) {
            entry.write(&answer);
        }
        Ok((answer, false))
    }

    fn failure(&self, stage: Stage, kind: FailureKind, message: &Message, attempts: u32) -> Failure {
        let message =
            msg!("call-problem", service = self.service, problem = message).map_text(&|text| redact(text).into());
        Failure { stage, kind, message, service: Some(self.service), attempts }
    }

    /// Turns every waiting and later call away. Calls already sent still finish.
    fn close(&self, failure: Failure) -> Failure {
        let first = self.closed_because.get_or_init(|| failure).clone();
        self.closed.cancel();
        first
    }

    async fn unless_closed(&self, wait: impl Future<Output = ()>) -> Result<(), Failure> {
        self.closed.run_until_cancelled(wait).await;
        self.closed_because.get().map_or(Ok(()), |failure| Err(failure.clone()))
    }
}

fn database_failure(stage: Stage, error: &anyhow::Error) -> Failure {
    let needs_person = error.downcast_ref::<DatabaseError>().is_some_and(|error| error.needs_person);
    DatabaseError { message: Message::of(error), needs_person }.into_failure(stage)
}

/// Locks state that stays valid if a holder panics: a panic must fail one row, not every later one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
