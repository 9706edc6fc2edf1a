//! What will fall due, and how many searches that takes. Shares of the quota and forecasts both ask here.

use chrono::{DateTime, TimeDelta, Utc};

use crate::domain::failure::DatabaseError;
use crate::domain::period::Period;
use crate::store::{Checked, Store, Workload};

/// The planning figure, on the safe side of those in docs/matching.md.
pub const SEARCHES_PER_LOOKUP: f64 = 1.5;
/// A row that is not found is tried in more than one way, and known places never settle it.
const SEARCHES_PER_UNSETTLED: f64 = 2.0;
/// After so many lookups, a list's own rate is the better guide.
const LOOKUPS_FOR_OWN_RATE: u64 = 10;
/// As in a lookup's own record.
const MAX_WAIT_FACTOR: i32 = 16;

/// What a list's work costs.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub refresh_after: Period,
    pub ids_per_call: usize,
    pub searches_per_lookup: f64,
}

/// The searches that a new row of this list takes, once that is known.
pub async fn own_rate(store: &Store, name: &str) -> Result<Option<f64>, DatabaseError> {
    let (calls, lookups) = store.searches_of_new_rows(name).await?;
    Ok((lookups >= LOOKUPS_FOR_OWN_RATE).then(|| calls as f64 / lookups as f64))
}

/// Work that falls due together, again and again.
#[derive(Clone)]
struct Batch {
    due: DateTime<Utc>,
    searches: f64,
    /// For an unmatched row, which waits twice as long each time.
    wait_factor: Option<i32>,
}

/// Recurring work, which can be played forward in time.
#[derive(Clone)]
pub struct Upkeep {
    costs: Costs,
    period: TimeDelta,
    batches: Vec<Batch>,
}

impl Upkeep {
    pub fn new(workload: &Workload, costs: Costs) -> Self {
        let now = Utc::now();
        let mut upkeep = Self { costs, period: now - costs.refresh_after.before(now), batches: Vec::new() };
        for &Checked { at, count, .. } in &workload.matched {
            upkeep.add(at, (count as f64 / costs.ids_per_call as f64).ceil());
        }
        for &Checked { at, count, wait_factor } in &workload.unsettled {
            upkeep.add_unsettled(at, count as f64, (wait_factor as i32).clamp(1, MAX_WAIT_FACTOR));
        }
        upkeep
    }

    /// As it goes in practice: what falls due is done on the next night, or in the next month's quota.
    pub fn with_delays(self) -> Self {
        Self { period: self.period + TimeDelta::days(1), ..self }
    }

    /// Work that was done `at`, and takes these searches once in each period.
    pub fn add(&mut self, at: DateTime<Utc>, searches: f64) {
        self.batches.push(Batch { due: at + self.period, searches, wait_factor: None });
    }

    /// Lookups that were done `at`, of which the part `matched` found a place.
    pub fn add_lookups(&mut self, at: DateTime<Utc>, lookups: f64, matched: f64) {
        self.add(at, lookups * matched / self.costs.ids_per_call as f64);
        self.add_unsettled(at, lookups * (1.0 - matched), 1);
    }

    fn add_unsettled(&mut self, at: DateTime<Utc>, lookups: f64, wait_factor: i32) {
        let searches = lookups * self.costs.searches_per_lookup.max(SEARCHES_PER_UNSETTLED);
        self.batches.push(Batch { due: at + self.period * wait_factor, searches, wait_factor: Some(wait_factor) });
    }

    /// Does all that falls due up to `until`, none of it before `from`, and returns its searches.
    pub fn advance(&mut self, from: DateTime<Utc>, until: DateTime<Utc>) -> u64 {
        // The job runs once a night, however short its period.
        let (period, mut searches) = (self.period.max(TimeDelta::days(1)), 0.0);
        for batch in &mut self.batches {
            while batch.due <= until {
                searches += batch.searches;
                batch.wait_factor = batch.wait_factor.map(|factor| (factor * 2).min(MAX_WAIT_FACTOR));
                batch.due = batch.due.max(from) + period * batch.wait_factor.unwrap_or(1);
            }
        }
        searches.round() as u64
    }
}
