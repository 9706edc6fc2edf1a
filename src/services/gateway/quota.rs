//! A monthly cap that holds across processes: every attempt is reserved in the database before it is sent.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};

use super::{database_failure, lock};
use crate::domain::failure::{Failure, FailureKind, Service, Stage};

/// However high the rate, a kill overcounts by no more than this.
const MAX_BLOCK_CALLS: f64 = 100.0;

/// Calls set aside for this process.
#[derive(Clone, Copy, Debug)]
pub struct Grant {
    pub calls: u64,
    /// The month's count, these included.
    pub month_total: u64,
}

/// Monthly counts of calls, shared by every process.
#[async_trait]
pub trait Counters: Send + Sync {
    /// Adds some of `wanted`, atomically: at least one if that fits under `ceiling`.
    async fn reserve(&self, meter: &str, month: &str, wanted: u64, ceiling: Option<u64>) -> anyhow::Result<Grant>;

    async fn release(&self, meter: &str, month: &str, unused: u64) -> anyhow::Result<()>;
}

/// The month of `time` in UTC+8, as `2026-05`.
pub fn month_of(time: DateTime<Utc>) -> String {
    (time + TimeDelta::hours(8)).format("%Y-%m").to_string()
}

/// Refreshes stop at 80% of the cap, so that new rows still have quota.
pub fn refresh_ceiling(cap: u64) -> u64 {
    cap.saturating_mul(4) / 5
}

/// One service's monthly cap.
pub struct Quota {
    counters: Arc<dyn Counters>,
    meter: &'static str,
    cap: Option<u64>,
    cap_flag: &'static str,
    block: u64,
    unused: Mutex<Unused>,
    refilling: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Unused {
    month: String,
    calls: u64,
    month_total: u64,
}

/// One reserved call. Unless it is marked as spent, dropping it leaves it for another call.
pub(super) struct Reservation<'a> {
    quota: &'a Quota,
    pub is_spent: bool,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        if !self.is_spent {
            lock(&self.quota.unused).calls += 1;
        }
    }
}

impl Quota {
    /// Counts under the name `meter`. A `cap` of 0 counts without limiting.
    pub fn new(counters: Arc<dyn Counters>, meter: &'static str, cap: u64, cap_flag: &'static str, rate: f64) -> Self {
        Self {
            counters,
            meter,
            cap: (cap > 0).then_some(cap),
            cap_flag,
            block: rate.clamp(1.0, MAX_BLOCK_CALLS) as u64,
            unused: Mutex::default(),
            refilling: tokio::sync::Mutex::new(()),
        }
    }

    pub(super) async fn reserve(
        &self,
        service: Service,
        stage: Stage,
        spares_quota: bool,
    ) -> Result<Reservation<'_>, Failure> {
        let _alone = self.refilling.lock().await;
        let month = month_of(Utc::now());
        let holds_back = spares_quota && service == Service::AmapSearch;
        let ceiling = self.cap.map(|cap| if holds_back { refresh_ceiling(cap) } else { cap });
        let has_none = {
            let mut unused = lock(&self.unused);
            if unused.month != month {
                *unused = Unused { month: month.clone(), ..Unused::default() };
            }
            unused.calls == 0
        };
        if has_none {
            let grant = self.counters.reserve(self.meter, &month, self.block, ceiling).await;
            let grant = grant.map_err(|error| database_failure(stage, &error))?;
            let mut unused = lock(&self.unused);
            unused.calls += grant.calls;
            unused.month_total = grant.month_total;
        }
        let mut unused = lock(&self.unused);
        let used = unused.month_total.saturating_sub(unused.calls);
        if unused.calls > 0 && ceiling.is_none_or(|ceiling| used < ceiling) {
            unused.calls -= 1;
            return Ok(Reservation { quota: self, is_spent: false });
        }
        let cap = self.cap.unwrap_or_default();
        let message = msg!("call-monthly-cap", service, used, cap, flag = self.cap_flag);
        let failure = if used < cap {
            Failure::new(stage, FailureKind::RefreshShare, message.and(msg!("call-refresh-share")))
        } else {
            Failure::new(stage, FailureKind::Quota, message)
        };
        Err(failure.of(service))
    }

    /// Other runs may go on reserving meanwhile.
    pub(super) async fn settle(&self) -> anyhow::Result<()> {
        let _alone = self.refilling.lock().await;
        let (month, calls) = {
            let mut unused = lock(&self.unused);
            unused.month_total = unused.month_total.saturating_sub(unused.calls);
            (unused.month.clone(), std::mem::take(&mut unused.calls))
        };
        if calls > 0 {
            self.counters.release(self.meter, &month, calls).await?;
        }
        Ok(())
    }
}
