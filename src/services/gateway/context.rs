//! What the calls of one lookup share, and what those of one run do.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use chrono::{DateTime, Utc};
use tokio::time::Instant;

use super::doubts::{Doubt, Doubts};
use super::lock;
use crate::domain::failure::{Failure, Service};
use crate::domain::trace::Step;
use crate::messages::Message;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub tokens: u64,
    /// In the currency of the configured prices.
    pub cost: f64,
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { tokens: self.tokens.saturating_add(other.tokens), cost: self.cost + other.cost }
    }
}

/// What one run has used of the services, which other runs may be using too. Make it when the run starts.
#[derive(Debug)]
pub struct Meter {
    /// A gateway that closed before this moment is tried again.
    pub(super) started_at: Instant,
    /// After this refusal, the run sends no more calls about places abroad.
    pub(super) abroad_refusal: OnceLock<Failure>,
    /// The run's empty replies.
    pub doubts: Doubts,
    /// The place searches that its present phase leaves to other work.
    pub(super) held_back: AtomicU64,
    calls: Mutex<HashMap<Service, u64>>,
    usage: Mutex<Usage>,
}

impl Default for Meter {
    fn default() -> Self {
        let (abroad_refusal, doubts, held_back, calls, usage) = Default::default();
        Self { started_at: Instant::now(), abroad_refusal, doubts, held_back, calls, usage }
    }
}

impl Meter {
    /// The attempts that may have reached `service`.
    pub fn calls(&self, service: Service) -> u64 {
        lock(&self.calls).get(&service).copied().unwrap_or_default()
    }

    /// From now on, the run stops this many place searches short of the monthly cap.
    pub fn hold_back(&self, searches: u64) {
        self.held_back.store(searches, Ordering::Relaxed);
    }

    /// Cached replies cost nothing.
    pub fn usage(&self) -> Usage {
        *lock(&self.usage)
    }

    pub(super) fn count_call(&self, service: Service, change: i64) {
        let mut calls = lock(&self.calls);
        let count = calls.entry(service).or_default();
        *count = count.saturating_add_signed(change);
    }
}

/// How a lookup may use the cache. The default takes any cached reply.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallOptions {
    /// A refresh accepts no older facts.
    pub facts_from: Option<DateTime<Utc>>,
    /// On a retry, model replies that were cached before the failure are ignored. Otherwise they never age.
    pub model_replies_from: Option<DateTime<Utc>>,
    /// Whether a call that the cache cannot answer fails, and is not sent.
    pub cache_only: bool,
}

/// One lookup's options, and the record of what it did. The default is a run of its own.
#[derive(Debug, Default)]
pub struct Context {
    meter: Arc<Meter>,
    options: CallOptions,
    trace: Mutex<Vec<Step>>,
    doubts: Mutex<Vec<Arc<Doubt>>>,
    usage: Mutex<Usage>,
}

impl Context {
    /// For a lookup of the run that `meter` counts.
    pub fn metered(meter: &Arc<Meter>, options: CallOptions) -> Self {
        Self {
            meter: meter.clone(),
            options,
            trace: Mutex::default(),
            doubts: Mutex::default(),
            usage: Mutex::default(),
        }
    }

    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    pub fn options(&self) -> CallOptions {
        self.options
    }

    pub(super) fn oldest_reply(&self, service: Service) -> Option<DateTime<Utc>> {
        if service == Service::Model { self.options.model_replies_from } else { self.options.facts_from }
    }

    pub(super) fn rest_on(&self, doubt: Option<Arc<Doubt>>) {
        lock(&self.doubts).extend(doubt);
    }

    /// The empty replies that it was given. What follows from them must wait until they are confirmed.
    pub fn take_doubts(&self) -> Vec<Arc<Doubt>> {
        std::mem::take(&mut lock(&self.doubts))
    }

    pub fn record(&self, step: Step) {
        lock(&self.trace).push(step);
    }

    pub fn note(&self, text: impl Into<Message>) {
        self.record(Step::Note { text: text.into() });
    }

    pub fn take_trace(&self) -> Vec<Step> {
        std::mem::take(&mut lock(&self.trace))
    }

    /// Books `more` to the lookup and to its run.
    pub fn add_usage(&self, more: Usage) {
        for usage in [&self.usage, &self.meter.usage] {
            let mut usage = lock(usage);
            *usage = *usage + more;
        }
    }

    pub fn usage(&self) -> Usage {
        *lock(&self.usage)
    }
}
