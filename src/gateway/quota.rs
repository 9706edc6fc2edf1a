//! A monthly cap that holds across processes: every attempt is reserved in the database before it is sent.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};

use super::{database_failure, lock};
use crate::domain::failure::{Failure, FailureKind, Service, Stage};

/// However high the rate, a kill overcounts by no more than this.
const LARGEST_BLOCK: f64 = 100.0;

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
    in_hand: Mutex<InHand>,
    refilling: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct InHand {
    month: String,
    calls: u64,
    month_total: u64,
}

/// One reserved call. It goes back into hand unless it is spent.
pub(super) struct Reservation<'a>(Option<&'a Quota>);

impl Reservation<'_> {
    pub fn spend(mut self) {
        self.0 = None;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        if let Some(quota) = self.0 {
            lock(&quota.in_hand).calls += 1;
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
            block: rate.clamp(1.0, LARGEST_BLOCK) as u64,
            in_hand: Mutex::default(),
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
        let empty_handed = {
            let mut in_hand = lock(&self.in_hand);
            if in_hand.month != month {
                *in_hand = InHand { month: month.clone(), ..InHand::default() };
            }
            in_hand.calls == 0
        };
        if empty_handed {
            let grant = self.counters.reserve(self.meter, &month, self.block, ceiling).await;
            let grant = grant.map_err(|error| database_failure(stage, &error))?;
            let mut in_hand = lock(&self.in_hand);
            in_hand.calls += grant.calls;
            in_hand.month_total = grant.month_total;
        }
        let mut in_hand = lock(&self.in_hand);
        let used = in_hand.month_total.saturating_sub(in_hand.calls);
        if in_hand.calls > 0 && ceiling.is_none_or(|ceiling| used < ceiling) {
            in_hand.calls -= 1;
            return Ok(Reservation(Some(self)));
        }
        let (cap, flag) = (self.cap.unwrap_or_default(), self.cap_flag);
        let (kind, rule) = if used < cap {
            (FailureKind::RefreshShare, "; refreshes stop at 80%, so that new rows still have quota")
        } else {
            (FailureKind::Quota, "")
        };
        let message =
            format!("{service}: {used} of this month's quota of {cap} calls ({flag}) are used or reserved{rule}");
        Err(Failure::new(stage, kind, message).of(service))
    }

    pub(super) async fn settle(&self) -> anyhow::Result<()> {
        let InHand { month, calls, .. } = std::mem::take(&mut *lock(&self.in_hand));
        if calls > 0 {
            self.counters.release(self.meter, &month, calls).await?;
        }
        Ok(())
    }
}
