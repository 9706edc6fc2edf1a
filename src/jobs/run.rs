//! A run from its start to its summary.

mod allotment;

use std::sync::Arc;

use chrono::Utc;

use self::allotment::Allotment;
use super::backlog::{Finder, Scope};
use super::due::Criteria;
use super::worker::Worker;
use super::writer::{Changes, Writer};
use super::{Setup, Summary};
use crate::domain::failure::{DatabaseError, Service};
use crate::domain::run::Run;
use crate::engine::{Ending, GRACE, Overlap, Phase, Pool, Tasks, Writer as _};
use crate::messages::Message;
use crate::services::gateway::CallOptions;
use crate::store::{Admission, Alert, Purpose};

/// What every search and refresh needs.
pub const PLACE_SERVICES: [Service; 2] = [Service::AmapSearch, Service::AmapOther];
/// A free source sets no pace, so only the model or the disk does.
const FREE_CONCURRENCY: usize = 16;

/// The phases of a run.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Work {
    Recheck,
    Lookups,
    Refresh,
    StaleLookups,
    Reviews,
    Census,
}

impl Work {
    pub fn name(self) -> Message {
        Message::term("run-phase", self.into())
    }

    /// The share of the quota that its place searches come from.
    fn purpose(self) -> Option<Purpose> {
        match self {
            Self::Lookups => Some(Purpose::NewRows),
            Self::Refresh | Self::StaleLookups => Some(Purpose::Refresh),
            Self::Census => Some(Purpose::Census),
            Self::Recheck | Self::Reviews => None,
        }
    }
}

/// A run under way.
pub struct ActiveRun {
    pub worker: Arc<Worker>,
    pub pool: Pool,
    pub writer: Writer,
    pub summary: Summary,
    /// What is left of `--limit`.
    allowance: u64,
    allotment: Option<Allotment>,
}

/// Registers a run of the list or census `name`, holds its lock during `work`, and records how it ended.
pub async fn run_job(
    name: &str,
    setup: Setup,
    work: impl AsyncFnOnce(&mut ActiveRun) -> anyhow::Result<()>,
) -> anyhow::Result<Summary> {
    let store = setup.storage.store.clone();
    let last_failure = store.last_failure_id().await?;
    let (run, mut lock) = match store.begin_run(name, setup.options.shard).await? {
        Admission::Granted(granted) => granted,
        Admission::Overlaps(rival) => return Err(Overlap(rival).into()),
    };
    let mut run = ActiveRun::new(run, setup);
    let worked = tokio::select! {
        worked = Box::pin(async {
            work(&mut run).await?;
            run.claim().await
        }) => worked,
        lost = lock.lost() => Err(lost.into()),
    };
    let ((), mut summary) = run.end(worked).await?;
    summary.new_failures = store.failures_after(last_failure, summary.run.id).await?;
    lock.release().await?;
    Ok(summary)
}

impl ActiveRun {
    pub fn new(run: Run, Setup { services, storage, options, interrupts, screen }: Setup) -> Self {
        let paced = (options.searches_per_second * 2.0).clamp(4.0, 64.0) as usize;
        let concurrency =
            options.concurrency.unwrap_or(if services.source.is_paid() { paced } else { FREE_CONCURRENCY });
        let pool = Pool::new(concurrency, interrupts, screen, options.locale);
        let allowance = options.limit.unwrap_or(u64::MAX);
        let criteria = Criteria::new(run.id, run.started_at, &options, &services);
        let summary = Summary::new(!criteria.has_model);
        let worker = Arc::new(Worker { services, storage, options, criteria, meter: Arc::default() });
        let allotment = Allotment::new(&worker, run.input.as_ref());
        Self { writer: Writer::new(run, worker.clone()), worker, pool, summary, allowance, allotment }
    }

    pub fn finder(&self, scope: Scope) -> Finder {
        let Worker { storage, options, criteria, .. } = &*self.worker;
        Finder {
            store: storage.store.clone(),
            scope,
            shard: options.shard.unwrap_or_default(),
            criteria: criteria.clone(),
        }
    }

    /// Works through tasks that count towards `--limit`.
    pub async fn drain(&mut self, work: Work, needs: &[Service], tasks: Tasks<Changes>) -> Result<(), DatabaseError> {
        self.allowance -= self.drain_up_to(self.allowance, work, needs, tasks).await?;
        Ok(())
    }

    /// The same with an allowance of their own. Returns how many items were dealt with.
    pub async fn drain_up_to(
        &mut self,
        allowance: u64,
        work: Work,
        needs: &[Service],
        tasks: Tasks<Changes>,
    ) -> Result<u64, DatabaseError> {
        let purpose = work.purpose().filter(|_| tasks.total > 0 && allowance > 0 && !self.pool.is_halted(needs));
        let turn = match self.allotment.as_mut().zip(purpose) {
            Some((allotment, purpose)) => Some(Box::pin(allotment.begin(purpose)).await?),
            None => None,
        };
        // Lookups in flight race for the last searches, so few may be in flight where that would upset their order.
        let spendable = turn.as_ref().filter(|_| self.worker.options.concurrency.is_none()).map(|turn| turn.spendable);
        self.pool.narrow_to(spendable.map_or(usize::MAX, |searches| (searches / 8).clamp(4, 64) as usize));
        let name = work.name();
        let phase = Phase { name: name.clone(), needs: needs.into(), allowance, tasks };
        let done = self.pool.drain(phase, &mut self.writer).await?;
        // A control query makes paid replies usable, so it may dip into the other shares.
        self.worker.meter.hold_back(0);
        let context = self.worker.context(CallOptions::default());
        let confirmed = self.pool.unless_interrupted(self.worker.services.source.confirm(&context)).await;
        self.writer.commit().await?;
        self.pool.put_off(name, self.writer.drop_doubtful(), confirmed.and_then(Result::err));
        if let Some((allotment, turn)) = self.allotment.as_ref().zip(turn) {
            Box::pin(allotment.end(turn, done)).await?;
        }
        Ok(done)
    }

    /// Whether new rows should go again, on what the refreshes have left of their share. That happens once in a run.
    pub fn takes_second_turn(&mut self) -> bool {
        let Some(allotment) = &mut self.allotment else { return false };
        let is_due =
            allotment.has_held_whole_share && !allotment.is_second_turn && !self.pool.is_halted(&PLACE_SERVICES);
        allotment.is_second_turn |= is_due;
        is_due && self.pool.begin_again()
    }

    async fn claim(&mut self) -> anyhow::Result<()> {
        if let Some(allotment) = &self.allotment {
            self.summary.forecast =
                self.pool.unless_interrupted(Box::pin(allotment.claim())).await.transpose()?.flatten();
        }
        Ok(())
    }

    pub async fn write(&mut self, changes: Changes) -> Result<(), DatabaseError> {
        self.writer.add(changes);
        self.writer.commit().await
    }

    /// Puts news into the outbox at once, so that it is told however the run ends.
    pub async fn alert(&self, messages: Vec<Message>) -> Result<(), DatabaseError> {
        match &self.writer.run.input {
            Some(name) if self.worker.options.notifies && !messages.is_empty() => {
                Box::pin(self.worker.storage.store.add_alerts(name, messages.into_iter().map(Alert::new).collect()))
                    .await
            }
            _ => Ok(()),
        }
    }

    /// Deletes what has outlived `--cache-for`.
    pub async fn prune(&mut self) -> Result<(), DatabaseError> {
        let pruning = self.worker.storage.store.prune(self.worker.options.cache_for.before(Utc::now()));
        self.pool.unless_interrupted(pruning).await.transpose().map(drop)
    }

    /// Records how the work ended, and sums it up.
    pub async fn end<T>(self, worked: anyhow::Result<T>) -> anyhow::Result<(T, Summary)> {
        let Self { worker, pool, mut writer, mut summary, .. } = self;
        writer.count_usage();
        summary.run = writer.run;
        match worked {
            Ok(value) => {
                summary.count(&worker.storage.store, writer.tally).await?;
                summary.end(pool.ending(!summary.failures.is_empty()));
                record_end(&worker, &summary.run).await?;
                Ok((value, summary))
            }
            Err(error) => {
                // If the database no longer allows this, the next run marks this one dead.
                summary.end(Ending::of_error(&error));
                let _ = tokio::time::timeout(GRACE, record_end(&worker, &summary.run)).await;
                Err(error)
            }
        }
    }
}

async fn record_end(worker: &Worker, run: &Run) -> anyhow::Result<()> {
    for gateway in &worker.services.capped_gateways {
        gateway.settle().await?;
    }
    Ok(worker.storage.store.end_run(run).await?)
}
