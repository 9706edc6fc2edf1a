//! The bounded pool of workers, and the one writer that commits what they finish.

mod finish;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::backlog::Backlog;
use super::ending::{Phase, Stop};
use super::progress::{Progress, Screen};
use super::worker::{Done, Worker, describe_panic};
use super::{Interrupts, Summary};
use crate::domain::failure::DatabaseError;
use crate::messages::Message;
use crate::store::{Changes, Effort, Losses, Run};

/// Bounds the paid work that a kill loses.
const WRITE_INTERVAL: Duration = Duration::from_millis(200);
/// A batch is committed at this size or age.
const BATCH: (u64, Duration) = (32, WRITE_INTERVAL);
/// For lookups while the reply cache is on. Their replies are written sooner, so doing them again costs little.
const CACHED_BATCH: (u64, Duration) = (256, Duration::from_secs(1));
/// What is in flight gets this long to finish when the run must end, which leaves time to commit within five seconds.
const GRACE: Duration = Duration::from_secs(2);

/// A run under way.
pub struct Pool {
    summary: Summary,
    worker: Arc<Worker>,
    interrupts: Interrupts,
    screen: Screen,
    stops: Vec<Stop>,
    /// Work that was due and not done, by phase.
    left: Vec<(Phase, u64)>,
    /// Lookups that took their city from the IP address, and that city.
    located_by_ip: Option<(u64, String)>,
    losses: Losses,
    /// Tasks of [`Phase::Census`] so far.
    jobs: u64,
}

/// Finished work that awaits its commit.
#[derive(Default)]
struct Batch {
    changes: Changes,
    tasks: u64,
}

impl Pool {
    pub fn new(run: Run, worker: Arc<Worker>, interrupts: Interrupts, screen: Screen) -> Self {
        let (stops, left, losses, mut summary): (_, _, _, Summary) = Default::default();
        (summary.run, summary.rules_only) = (run, !worker.criteria.has_model);
        Self { summary, worker, interrupts, screen, stops, left, located_by_ip: None, losses, jobs: 0 }
    }

    pub fn worker(&self) -> Arc<Worker> {
        self.worker.clone()
    }

    pub fn is_halted(&self, phase: Phase) -> bool {
        self.stops.iter().any(|stop| stop.halts(phase, self.worker.services.agent_mode))
    }

    /// What the commits since the last call found out about matches.
    pub fn take_losses(&mut self) -> Losses {
        std::mem::take(&mut self.losses)
    }

    pub fn effort(&self) -> Effort {
        self.summary.run.effort
    }

    pub fn warn(&mut self, warning: Message) {
        self.summary.warn(warning);
    }

    /// A warning that is shown even under `--quiet`, and is sent as news.
    pub fn alert(&mut self, warning: Message) {
        self.summary.alerts.push(warning.clone());
        self.warn(warning);
    }

    /// Adds a line to the summary, and keys to its JSON.
    pub fn note(&mut self, line: Message, details: Map<String, Value>) {
        self.summary.notes.push(line);
        self.summary.details.extend(details);
    }

    /// Replaces the summary's counts of rows, and adds keys to its JSON.
    pub fn report(&mut self, report: Message, details: Map<String, Value>) {
        self.summary.report = Some(report);
        self.summary.details.extend(details);
    }

    pub fn has_work_left(&self) -> bool {
        !self.left.is_empty()
    }

    pub async fn unless_interrupted<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            exit = self.interrupts.raised() => {
                self.stop(Stop::Signal(exit));
                None
            }
            result = work => Some(result),
        }
    }

    /// Works through `backlog` until it is empty or the run must stop, and commits all that was finished.
    ///
    /// No task starts during a commit, so a kill loses at most what is in flight and one batch.
    pub async fn drain(&mut self, phase: Phase, mut backlog: Backlog) -> Result<(), DatabaseError> {
        let mut allowance = self.allowance(phase);
        let planned = if self.is_halted(phase) { 0 } else { backlog.total.min(allowance) };
        let mut progress = Progress::start(&self.screen, self.worker.options.locale, phase, planned);
        let (mut tasks, mut batch) = (JoinSet::new(), Batch::default());
        let is_cached = matches!(phase, Phase::Lookups) && self.worker.storage.cache.is_on();
        let (batch_size, batch_age) = if is_cached { CACHED_BATCH } else { BATCH };
        let (mut committed_at, mut written_at) = (Instant::now(), Instant::now());
        let mut drop_at = None;
        let interrupts = self.interrupts.clone();
        loop {
            while tasks.len() < self.worker.options.concurrency
                && allowance > 0
                && !self.is_halted(phase)
                && let Some(mut task) = backlog.next().await?
            {
                task.cut_to(allowance);
                let (size, worker) = (task.size(), self.worker());
                allowance = allowance.saturating_sub(size);
                // Boxed, since the runtime would copy so large a future several times.
                tasks.spawn(Box::pin(async move { (size, worker.perform(task).await) }));
            }
            if tasks.is_empty() {
                break;
            }
            let signalled = self.stops.iter().any(|stop| matches!(stop, Stop::Signal(_)));
            let mut finished = tokio::select! {
                exit = interrupts.raised(), if !signalled => {
                    self.stop(Stop::Signal(exit));
                    None
                }
                finished = tasks.join_next() => finished,
                () = sleep_until(written_at + WRITE_INTERVAL) => None,
            };
            while let Some(joined) = finished {
                match joined.map_err(tokio::task::JoinError::try_into_panic) {
                    Ok((size, done)) => {
                        // What must wait for a later run does not use up `--limit`.
                        allowance = allowance.saturating_add(size.saturating_sub(done.size));
                        progress.advance(done.size, done.status);
                        self.take_in(phase, done, &mut batch);
                    }
                    Err(Ok(panic)) => self.stop(Stop::Panic(describe_panic(&*panic))),
                    // The task was aborted, and its row stays as it was.
                    Err(Err(_)) => {}
                }
                finished = tasks.try_join_next();
            }
            let now = Instant::now();
            if self.stops.iter().any(|stop| !stop.is_confined()) && now >= *drop_at.get_or_insert(now + GRACE) {
                tasks.abort_all();
            }
            if batch.tasks >= batch_size || now >= committed_at + batch_age {
                self.commit(std::mem::take(&mut batch)).await?;
                committed_at = Instant::now();
                written_at = committed_at;
            } else if now >= written_at + WRITE_INTERVAL {
                self.worker.storage.cache.flush().await?;
                written_at = Instant::now();
            }
        }
        self.commit(batch).await?;
        let left = backlog.total.saturating_sub(progress.done());
        if left > 0 && (allowance == 0 || !self.stops.is_empty()) {
            self.left.push((phase, left));
        }
        Ok(())
    }

    /// What `--limit` still allows. Reviews have an allowance of their own, since they follow the lookups.
    fn allowance(&self, phase: Phase) -> u64 {
        let Effort { lookups, refreshed, .. } = self.effort();
        let used = match phase {
            Phase::Recheck => return u64::MAX,
            Phase::Reviews => 0,
            _ => lookups + refreshed + self.jobs,
        };
        self.worker.options.limit.map_or(u64::MAX, |limit| limit.saturating_sub(used))
    }

    fn take_in(&mut self, phase: Phase, done: Done, batch: &mut Batch) {
        let effort = &mut self.summary.run.effort;
        match phase {
            Phase::Lookups | Phase::StaleLookups => effort.lookups += done.size,
            Phase::Refresh => effort.refreshed += done.size,
            Phase::Reviews => effort.reviewed += done.size,
            Phase::Census => self.jobs += done.size,
            Phase::Recheck => self.summary.overturned += done.overturned,
        }
        self.summary.reused += u64::from(done.reused);
        if let Some(failure) = done.put_off {
            self.stop(Stop::Failure(failure));
        }
        if let Some(city) = done.city_from_ip {
            self.located_by_ip.get_or_insert((0, city)).0 += 1;
        }
        batch.changes.absorb(done.changes);
        batch.tasks += 1;
    }

    /// Keeps one stop of each cause, however many tasks meet it.
    fn stop(&mut self, stop: Stop) {
        let cause = |stop: &Stop| match stop {
            Stop::Failure(failure) => (stop.reason(), failure.service),
            Stop::Signal(_) | Stop::Panic(_) => (stop.reason(), None),
        };
        if self.stops.iter().all(|known| cause(known) != cause(&stop)) {
            self.stops.push(stop);
        }
    }

    async fn commit(&mut self, batch: Batch) -> Result<(), DatabaseError> {
        if batch.tasks == 0 && !self.worker.storage.cache.has_pending() && !self.worker.storage.known.has_pending() {
            return Ok(());
        }
        self.write(&batch.changes).await
    }

    pub async fn write(&mut self, changes: &Changes) -> Result<(), DatabaseError> {
        self.summary.run.effort.count_calls(&self.worker.meter);
        let storage = &self.worker.storage;
        let found = storage.store.commit(&self.summary.run, changes, &storage.cache, &storage.known).await?;
        self.losses = Losses { any: self.losses.any || found.any, replaced: self.losses.replaced || found.replaced };
        Ok(())
    }
}
