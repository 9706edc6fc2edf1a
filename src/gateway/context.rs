//! What the calls of one lookup share.

use std::sync::Mutex;

use chrono::{DateTime, Utc};

use super::lock;
use crate::domain::failure::Service;
use crate::domain::trace::Step;

/// What a model consumed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub tokens: u64,
    /// In the currency of the configured prices.
    pub cost: f64,
}

/// One lookup's demands on the cache, and the record of what it did.
#[derive(Debug, Default)]
pub struct Context {
    refresh_from: Option<DateTime<Utc>>,
    asks_model_afresh: bool,
    trace: Mutex<Vec<Step>>,
    usage: Mutex<Usage>,
}

impl Context {
    /// A refresh accepts no reply older than `refresh_from`, and gets only a share of the monthly cap.
    /// A retry asks the model afresh, because its cached words would fail in the same way again.
    pub fn new(refresh_from: Option<DateTime<Utc>>, is_retry: bool) -> Self {
        Self { refresh_from, asks_model_afresh: is_retry, ..Self::default() }
    }

    pub(super) fn is_refresh(&self) -> bool {
        self.refresh_from.is_some()
    }

    pub(super) fn oldest_reply(&self, service: Service) -> Option<DateTime<Utc>> {
        match service {
            // The same question about the same facts has the same answer, however old.
            Service::Model => self.asks_model_afresh.then(Utc::now),
            _ => self.refresh_from,
        }
    }

    pub fn record(&self, step: Step) {
        lock(&self.trace).push(step);
    }

    pub fn note(&self, text: impl Into<String>) {
        self.record(Step::Note { text: text.into() });
    }

    pub fn take_trace(&self) -> Vec<Step> {
        std::mem::take(&mut lock(&self.trace))
    }

    pub fn add_usage(&self, more: Usage) {
        let mut usage = lock(&self.usage);
        usage.tokens = usage.tokens.saturating_add(more.tokens);
        usage.cost += more.cost;
    }

    pub fn usage(&self) -> Usage {
        *lock(&self.usage)
    }
}
