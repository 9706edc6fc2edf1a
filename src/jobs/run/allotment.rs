//! A run's part in the shares of the monthly cap: what each phase leaves to other work, and what the job claims for itself.

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};

use crate::domain::failure::{DatabaseError, Service};
use crate::jobs::due::shares::{Shares, add_claims};
use crate::jobs::due::upkeep::{Costs, SEARCHES_PER_LOOKUP, Upkeep, own_rate};
use crate::jobs::list::estimate::forecast::Forecast;
use crate::jobs::worker::Worker;
use crate::services::gateway::{Balance, Gateway, Published, month_end, month_of};
use crate::store::{Purpose, Store, Workload};

type Result<T> = std::result::Result<T, DatabaseError>;

/// What falls due so close to a month's end can wait for the next one's quota, so nothing is kept for it.
const LAST_DAYS: TimeDelta = TimeDelta::days(2);
/// A job that has missed two of its runs, and at least this long, loses its claims.
const MIN_CLAIM: TimeDelta = TimeDelta::days(3);
const RUNS_CONSIDERED: u64 = 8;
/// A census's next pass may cost a little more than its last.
const CENSUS_MARGIN: f64 = 1.2;
/// More than any share.
const ALL: u64 = u32::MAX as u64;

pub struct Allotment {
    worker: Arc<Worker>,
    name: String,
    /// New rows have left the whole share of refreshes, since it is only known afterwards what those take.
    pub has_held_whole_share: bool,
    /// The refreshes that were due have had their turn.
    pub is_second_turn: bool,
}

/// A phase under way.
pub struct Turn {
    purpose: Purpose,
    calls_before: u64,
    waiting: u64,
    /// The searches that it may make.
    pub spendable: u64,
}

impl Allotment {
    /// `None` where searches are free, or someone is waiting for one keyword.
    pub fn new(worker: &Arc<Worker>, name: Option<&String>) -> Option<Self> {
        let name = name.filter(|_| worker.services.source.is_paid() && worker.options.refresh_spares_quota)?.clone();
        Some(Self { worker: worker.clone(), name, has_held_whole_share: false, is_second_turn: false })
    }

    fn store(&self) -> &Store {
        &self.worker.storage.store
    }

    fn gateway(&self) -> Option<&Arc<Gateway>> {
        self.worker.services.capped_gateways.iter().find(|gateway| gateway.service() == Service::AmapSearch)
    }

    /// `None` without a cap.
    async fn balance(&self) -> Result<Option<Balance>> {
        match self.gateway() {
            Some(gateway) => gateway.balance().await,
            None => Ok(None),
        }
    }

    async fn costs(&self) -> Result<Costs> {
        Ok(Costs {
            refresh_after: self.worker.options.refresh_after,
            ids_per_call: self.worker.services.source.ids_per_call().max(1),
            searches_per_lookup: own_rate(self.store(), &self.name).await?.unwrap_or(SEARCHES_PER_LOOKUP),
        })
    }

    /// `None` for a census.
    async fn workload(&self) -> Result<Option<Workload>> {
        let Some(list) = self.store().input(&self.name).await? else { return Ok(None) };
        self.store().workload(list.id).await.map(Some)
    }

    /// The time between the job's last two runs, and when it is taken for abandoned.
    async fn schedule(&self, now: DateTime<Utc>) -> Result<(TimeDelta, DateTime<Utc>)> {
        let starts = self.store().run_starts(Some(&self.name), RUNS_CONSIDERED).await?;
        let gaps: Vec<_> = starts.windows(2).map(|pair| pair[0] - pair[1]).collect();
        let longest = gaps.iter().max().copied().unwrap_or_default();
        Ok((gaps.first().copied().unwrap_or_default(), now + (longest * 2).max(MIN_CLAIM)))
    }

    /// Holds the run's searches to what `purpose` may spend.
    pub async fn begin(&mut self, purpose: Purpose) -> Result<Turn> {
        let mut turn = Turn {
            purpose,
            calls_before: self.worker.meter.calls(Service::AmapSearch),
            waiting: u64::MAX,
            spendable: u64::MAX,
        };
        let Some(balance) = self.balance().await? else { return Ok(turn) };
        let now = Utc::now();
        let mut shares = Shares::read(Some(self.store()), &self.name, &month_of(now), balance).await?;
        // Unless other shards are still at work, what was due before this phase has had its turn.
        let is_shard = self.worker.options.shard.is_some();
        if (purpose == Purpose::NewRows || is_shard)
            && let Some(workload) = self.workload().await?
        {
            let costs = self.costs().await?;
            let mut upkeep = Upkeep::new(&workload, costs);
            // What has fallen due since the run began, as a nightly job's work does, is for the next run.
            let due = upkeep.advance(now, self.worker.criteria.started_at);
            let coming = horizon(now, now, self.schedule(now).await?.0).map_or(0, |until| upkeep.advance(now, until));
            let holds_all = due > 0 && purpose == Purpose::NewRows && !self.is_second_turn;
            self.has_held_whole_share |= holds_all;
            let refreshes = if holds_all { ALL } else { coming + if is_shard { due } else { 0 } };
            shares =
                shares.wanting(Purpose::Refresh, refreshes).wanting(Purpose::NewRows, searches_for(&workload, costs));
            turn.waiting = workload.waiting;
        }
        let held_back = shares.held_back_from(purpose);
        self.worker.meter.hold_back(held_back);
        turn.spendable = balance.left().saturating_sub(held_back);
        Ok(turn)
    }

    /// Books what a phase has spent on `done` items.
    pub async fn end(&self, Turn { purpose, calls_before, waiting, .. }: Turn, done: u64) -> Result<()> {
        let calls = self.worker.meter.calls(Service::AmapSearch).saturating_sub(calls_before);
        // Rows that are judged again from cached replies would flatter the list's rate.
        let lookups = if purpose == Purpose::NewRows && !self.worker.options.redo { done.min(waiting) } else { 0 };
        if calls + lookups > 0 {
            self.store().add_share_use(&self.name, &month_of(Utc::now()), purpose, calls, lookups).await?;
        }
        Ok(())
    }

    /// Says what the job wants in this month and the next, so that other jobs leave it. A list also gets its forecast.
    pub async fn claim(&self) -> Result<Option<Forecast>> {
        let (store, now) = (self.store(), Utc::now());
        let Some(balance) = self.balance().await? else { return Ok(None) };
        let (costs, workload) = (self.costs().await?, self.workload().await?);
        let mut upkeep = Upkeep::new(workload.as_ref().unwrap_or(&Workload::default()), costs);
        let (mut backlog, mut recurring) = ((Purpose::NewRows, 0), Purpose::Refresh);
        if let Some(workload) = &workload {
            backlog.1 = searches_for(workload, costs);
        } else if let Some(pass) = store.census(&self.name).await? {
            recurring = Purpose::Census;
            match pass.ended_at {
                Some(ended_at) => upkeep.add(ended_at, (pass.calls as f64 * CENSUS_MARGIN).ceil()),
                None => backlog = (Purpose::Census, ALL),
            }
        }
        let (gap, until) = self.schedule(now).await?;
        let mut claims = Vec::new();
        for from in [now, month_end(now)] {
            let Some(horizon) = horizon(from, now, gap) else { continue };
            claims.push((month_of(from), backlog.0, backlog.1));
            claims.push((month_of(from), recurring, upkeep.advance(from, horizon)));
        }
        store.put_claims(&self.name, &claims, until).await?;
        let mut published = Published { until, ..Published::default() };
        for month in [now, month_end(now)].map(month_of) {
            add_claims(published.months.entry(month.clone()).or_default(), store, &month, None).await?;
        }
        if let Some(gateway) = self.gateway() {
            gateway.publish_claims(published).await;
        }
        let Some(workload) = workload else { return Ok(None) };
        Forecast::of(Some(store), &self.name, &workload, costs, balance).await.map(Some)
    }
}

fn searches_for(workload: &Workload, costs: Costs) -> u64 {
    (workload.waiting as f64 * costs.searches_per_lookup.max(SEARCHES_PER_LOOKUP)).ceil() as u64
}

/// Up to when work is provided for in the month of `from`: the last run in it of a job that runs `now` and then after
/// each `gap`. `None` if there will be none.
fn horizon(from: DateTime<Utc>, now: DateTime<Utc>, gap: TimeDelta) -> Option<DateTime<Utc>> {
    let (end, seconds) = (month_end(from), gap.num_seconds().max(1));
    let last_run = now + TimeDelta::seconds((end - now).num_seconds() / seconds * seconds);
    (last_run > from).then(|| last_run.min(end - LAST_DAYS).max(from))
}
