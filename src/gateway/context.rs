//! What the calls of one lookup share.

use std::sync::Mutex;

use chrono::{DateTime, Utc};

use super::lock;
use crate::domain::failure::Service;
use crate::domain::trace::Step;
use crate::messages::Message;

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
    demands: Demands,
    trace: Mutex<Vec<Step>>,
    usage: Mutex<Usage>,
}

/// The default takes any cached reply, and any quota.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demands {
    /// A refresh accepts no older facts.
    pub facts_from: Option<DateTime<Utc>>,
    /// The model's words from before a failure would fail in the same way again. Otherwise they never age.
    pub model_replies_from: Option<DateTime<Utc>>,
    /// Whether to leave the last part of the monthly cap to new rows.
    pub spares_quota: bool,
}

impl Context {
    pub fn new(demands: Demands) -> Self {
        Self { demands, ..Self::default() }
    }

    pub(super) fn spares_quota(&self) -> bool {
        self.demands.spares_quota
    }

    pub(super) fn oldest_reply(&self, service: Service) -> Option<DateTime<Utc>> {
        if service == Service::Model { self.demands.model_replies_from } else { self.demands.facts_from }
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

    pub fn add_usage(&self, more: Usage) {
        let mut usage = lock(&self.usage);
        usage.tokens = usage.tokens.saturating_add(more.tokens);
        usage.cost += more.cost;
    }

    pub fn usage(&self) -> Usage {
        *lock(&self.usage)
    }
}
