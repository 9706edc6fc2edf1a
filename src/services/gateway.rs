//! What every call to an outside service goes through: pace, deadline, retry, budget, cache and redaction.

mod cache;
mod context;
mod doubts;
mod exchange;
mod health;
mod locks;
mod network;
mod pacer;
mod quota;
mod retry;
mod secrets;
#[cfg(test)]
mod tests;
mod user_file;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

pub use self::cache::{Cache, CacheKey};
pub use self::context::{CallOptions, Context, Meter, Usage};
pub use self::doubts::{Doubt, Request};
pub use self::exchange::{Exchange, Fault, Reply};
use self::health::Health;
pub use self::locks::{KeyedLocks, lock};
pub use self::network::{Network, NoReply, is_loopback, send};
use self::pacer::Pacer;
pub use self::pacer::Schedule;
pub use self::quota::{
    Ask, Balance, Claims, Counters, Grant, KeyCount, NoCounters, Published, Quota, month_end, month_of,
};
pub use self::secrets::{holds_password, keep_passwords, keep_secret, redact, redact_json, redacted};
pub use self::user_file::UserFile;
use crate::domain::failure::{DatabaseError, DatabaseErrorKind, Failure, FailureKind, Service, Stage};
use crate::domain::trace::Step;
use crate::messages::Message;

/// How fast a service may be called, and how long to wait for it.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// `None` is unpaced.
    pub calls_per_second: Option<f64>,
    /// The most calls in flight. The others wait in the gateway, where no deadline runs.
    pub concurrency: Option<usize>,
    /// For one attempt, from connecting to the last byte.
    pub deadline: Duration,
    pub retry: RetryPolicy,
}

#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    /// With 1, the first fault is final.
    pub attempts: u32,
    pub first_backoff: Duration,
    /// Nothing but faults for this long, or for one deadline if that is longer, is an outage.
    pub faults_for: Duration,
    pub throttling_for: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self {
            attempts: 5,
            first_backoff: Duration::from_millis(200),
            faults_for: Duration::from_secs(45),
            throttling_for: Duration::from_mins(5),
        }
    }
}

/// One service's limits and state, shared by all the runs of a process.
pub struct Gateway {
    service: Service,
    http: reqwest::Client,
    limits: Limits,
    pacer: Pacer,
    health: Health,
    quota: Option<Quota>,
    cache: Option<cache::SingleFlight>,
    in_flight: Semaphore,
    /// When it closed, and why.
    closed: watch::Sender<Option<(Instant, Failure)>>,
}

impl Gateway {
    pub fn new(service: Service, http: reqwest::Client, limits: Limits) -> Self {
        Self {
            service,
            http,
            limits,
            pacer: Pacer::new(service, limits.calls_per_second),
            health: Health::default(),
            quota: None,
            cache: None,
            in_flight: Semaphore::new(limits.concurrency.unwrap_or(usize::MAX).clamp(1, Semaphore::MAX_PERMITS)),
            closed: watch::Sender::default(),
        }
    }

    /// `server` is the service's address. Its replies answer for no other.
    pub fn with_cache(mut self, cache: Arc<dyn Cache>, server: &str) -> Self {
        self.cache = Some(cache::SingleFlight::new(cache, server));
        self
    }

    pub fn with_quota(mut self, quota: Quota) -> Self {
        self.quota = Some(quota);
        self
    }

    /// Shares the rate with every process that uses `schedule`.
    pub fn with_schedule(mut self, schedule: Arc<dyn Schedule>) -> Self {
        self.pacer.schedule = Some(schedule);
        self
    }

    pub fn service(&self) -> Service {
        self.service
    }

    /// Whether it is trying again after faults, with no answer since.
    pub fn is_retrying(&self) -> bool {
        self.health.is_in_trouble()
    }

    /// Tells the user's other databases what this one has spent and wants of the cap.
    pub async fn publish_claims(&self, claims: Published) {
        if let Some(quota) = &self.quota {
            quota.publish(claims).await;
        }
    }

    /// `None` without a monthly cap.
    pub async fn balance(&self) -> Result<Option<Balance>, DatabaseError> {
        match &self.quota {
            Some(quota) => quota.balance().await,
            None => Ok(None),
        }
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
        let result = self.cached_or_fresh(exchange, context).await;
        let (outcome, cached) = match &result {
            Ok((answer, cached)) => (exchange.describe_answer(answer), *cached),
            Err(failure) => (msg!("call-failed", problem = failure.message), false),
        };
        context.record(Step::Call { service: (&self.service).into(), request: exchange.describe(), outcome, cached });
        result.map(|(answer, _)| answer)
    }

    async fn cached_or_fresh<E: Exchange>(
        &self,
        exchange: &E,
        context: &Context,
    ) -> Result<(E::Answer, bool), Failure> {
        let mut entry = None;
        if let Some((cache, request)) = self.cache.as_ref().zip(exchange.cache_key()) {
            let entry = entry.insert(cache.enter(self.service, &request).await);
            let stored = entry.read(context.oldest_reply(self.service), context).await;
            if let Some(answer) = stored.map_err(|error| database_failure(exchange.stage(), &error))? {
                return Ok((answer, true));
            }
        }
        let sent_at = Instant::now();
        let answer = self.ask(exchange, context).await?;
        let doubt = exchange.doubt(&answer, sent_at, context);
        if let Some(entry) = entry.filter(|_| exchange.is_worth_caching(&answer)) {
            entry.write(&answer, doubt.as_ref(), context);
        }
        context.rest_on(doubt);
        Ok((answer, false))
    }

    /// For a service that answers, but wrongly. The runs under way send it nothing more.
    pub fn declare_outage(&self, stage: Stage, problem: &Message) -> Failure {
        self.close(self.failure(stage, FailureKind::Outage, problem, 1))
    }

    fn failure(&self, stage: Stage, kind: FailureKind, message: &Message, attempts: u32) -> Failure {
        let message = redacted(msg!("call-problem", service = self.service, problem = message));
        Failure { stage, kind, message, service: Some(self.service), attempts }
    }

    /// Fails every waiting call, and the later calls of the runs under way. Calls already sent still finish.
    fn close(&self, failure: Failure) -> Failure {
        let mut first = failure;
        self.closed.send_modify(|closed| first = closed.get_or_insert((Instant::now(), first.clone())).1.clone());
        first
    }

    /// A process may live for days, so each run that starts after the gateway closed tries the service again.
    fn reopen_for(&self, run: &Meter) {
        self.health.forget_old_trouble(run.started_at);
        self.closed.send_if_modified(|closed| closed.take_if(|(at, _)| *at < run.started_at).is_some());
    }

    async fn unless_closed<T>(&self, wait: impl Future<Output = T>) -> Result<T, Failure> {
        let mut closed = self.closed.subscribe();
        let failure = async { closed.wait_for(Option::is_some).await.ok()?.clone() };
        tokio::select! {
            biased;
            Some((_, failure)) = failure => Err(failure),
            value = wait => Ok(value),
        }
    }
}

fn database_failure(stage: Stage, error: &anyhow::Error) -> Failure {
    let kind = error.downcast_ref::<DatabaseError>().map_or(DatabaseErrorKind::Temporary, |error| error.kind);
    kind.error(Message::of(error)).into_failure(stage)
}
