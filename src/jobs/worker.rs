//! What the tasks of one run share.

use std::sync::Arc;

use super::due::Criteria;
use super::{Options, Services, Storage};
use crate::services::gateway::{CallOptions, Context, Meter};

pub struct Worker {
    pub services: Services,
    pub storage: Storage,
    pub options: Options,
    pub criteria: Criteria,
    /// Counts this run's calls, also where several runs share a gateway.
    pub meter: Arc<Meter>,
}

impl Worker {
    /// Every call of a run is made in a context from here.
    pub fn context(&self, options: CallOptions) -> Context {
        Context::metered(&self.meter, options)
    }

    pub fn refresh_options(&self) -> CallOptions {
        CallOptions { facts_from: Some(self.criteria.stale_before()), ..CallOptions::default() }
    }
}
