//! The bounded pool of workers, and the one writer that commits what they finish.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::backlog::Backlog;
use super::ending::{Exit, Phase, Stop};
use super::progress::{Progress, Screen};
use super::worker::{Done, Worker};
use super::{Interrupts, Summary};
use crate::domain::failure::DatabaseError;
use crate::gateway::redact;
use crate::messages::Message;
use crate::store::{Changes, Run};

const BATCH_SIZE: u64 = 32;
const BATCH_INTERVAL: Duration = Duration::from_millis(200);
/// What is in flight gets this long to finish when the run must end, which leaves time to commit within five seconds.
const GRACE: Duration = Duration::from_secs(2);

/// A run under way.
pub struct Pool {
    run: Run,
    worker: Arc<Worker>,
    interrupts: Interrupts,
    screen: Screen,
    stops: Vec<Stop>,
    /// Work that was due and not done, by phase.
    left: Vec<(Phase, u64)>,
    /// Lookups that took their city from the IP address, and that city.
    located_by_ip: Option<(u64, String)>,
    pub warnings: Vec<Message>,
}

/// Finished work that awaits its commit.
#[derive(Default)]
struct Batch {
    changes: Changes,
    tasks: u64,
}

impl Pool {
    pub fn new(run: Run, worker: Arc<Worker>, interrupts: Interrupts, screen: Screen) -> Self {
        let (stops, left, warnings) = Default::default();
        Self { run, worker, interrupts, screen, stops, left, located_by_ip: None, warnings }
    }

    pub fn worker(&self) -> Arc<Worker> {
        self.worker.clone()
    }

    pub fn is_halted(&self, phase: Phase) -> bool {
        self.stops.iter().any(|stop| stop.halts(phase, self.worker.services.agent_mode))
    }

    pub fn has_refreshed(&self) -> bool {
        self.run.effort.refreshed > 0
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
        let mut progress = Progress::start(&self.screen, phase, planned);
        let (mut tasks, mut batch) = (JoinSet::new(), Batch::default());
        let mut commit_at = Instant::now() + BATCH_INTERVAL;
        let mut drop_at = None;
        let (interrupts, cache) = (self.interrupts.clone(), self.worker.storage.cache.clone());
        loop {
            while tasks.len() < self.worker.options.concurrency
                && allowance > 0
                && !self.is_halted(phase)
                && let Some(mut task) = backlog.next().await?
            {
                task.cut_to(allowance);
                allowance = allowance.saturating_sub(task.size());
                let worker = self.worker();
                tasks.spawn(async move { worker.perform(task).await });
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
                () = sleep_until(commit_at) => None,
                () = cache.filled() => None,
            };
            while let Some(joined) = finished {
                // The other outcome is a task that was dropped, whose row simply stays as it was.
                if let Ok(done) = joined {
                    progress.advance(done.size, done.status);
                    self.take_in(phase, done, &mut batch);
                }
                finished = tasks.try_join_next();
            }
            let now = Instant::now();
            if self.stops.iter().any(|stop| !stop.is_confined()) && now >= *drop_at.get_or_insert(now + GRACE) {
                tasks.abort_all();
            }
            if batch.tasks >= BATCH_SIZE || cache.is_full() || now >= commit_at {
                self.commit(std::mem::take(&mut batch)).await?;
                commit_at = Instant::now() + BATCH_INTERVAL;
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
        let used = if phase == Phase::Reviews { 0 } else { self.run.effort.lookups + self.run.effort.refreshed };
        self.worker.options.limit.map_or(u64::MAX, |limit| limit.saturating_sub(used))
    }

    fn take_in(&mut self, phase: Phase, done: Done, batch: &mut Batch) {
        *match phase {
            Phase::Lookups | Phase::StaleLookups => &mut self.run.effort.lookups,
            Phase::Refresh => &mut self.run.effort.refreshed,
            Phase::Reviews => &mut self.run.effort.reviewed,
        } += done.size;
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
            Stop::Signal(_) => (stop.reason(), None),
        };
        if self.stops.iter().all(|known| cause(known) != cause(&stop)) {
            self.stops.push(stop);
        }
    }

    async fn commit(&mut self, batch: Batch) -> Result<(), DatabaseError> {
        if batch.tasks == 0 && !self.worker.storage.cache.has_pending() {
            return Ok(());
        }
        self.write(&batch.changes).await
    }

    pub async fn write(&mut self, changes: &Changes) -> Result<(), DatabaseError> {
        let storage = &self.worker.storage;
        self.worker.services.meters.count_calls(&mut self.run.effort);
        storage.store.commit(&self.run, changes, &storage.cache).await
    }

    /// Records the end of the run, and sums it up.
    pub async fn finish(mut self) -> anyhow::Result<Summary> {
        let worker = self.worker();
        let store = &worker.storage.store;
        let new_failures = store.open_failures(None, Some(self.run.id)).await?;
        let mut old_failures = 0;
        if let Some(input) = &self.run.input {
            self.run.counts = store.status_counts(input).await?;
            let open: u64 = store.open_failures(Some(input), None).await?.iter().map(|group| group.count).sum();
            old_failures = open.saturating_sub(new_failures.iter().map(|group| group.count).sum());
        }
        if old_failures > 0 {
            self.warnings.push(format!(
                "{old_failures} earlier failures are still open. `enrich status` gives each remedy, such as --retry-failed."
            ).into());
        }
        if let Some((lookups, city)) = &self.located_by_ip {
            self.warnings.push(
                format!(
                    "{lookups} lookups had no city, so {city} was preferred, going by this machine's IP address. \
                 Add a city column or --city to be sure."
                )
                .into(),
            );
        }

        self.stops.sort_by_key(|stop| std::cmp::Reverse(stop.exit()));
        let (exit, reason) = match self.stops.first() {
            Some(stop) => (stop.exit(), stop.reason()),
            None => (
                if new_failures.is_empty() { Exit::Done } else { Exit::RowsFailed },
                if self.left.is_empty() { "finished" } else { "limit" },
            ),
        };
        let mut sentences: Vec<String> = self.stops.iter().map(Stop::message).collect();
        if !self.left.is_empty() {
            sentences.extend(self.stops.is_empty().then(|| "--limit was reached.".into()));
            let left: Vec<_> = self.left.iter().map(|(phase, count)| format!("{count} {phase}")).collect();
            sentences.push(format!("Left to do: {}.", left.join(", ")));
        }
        self.record_end(exit, reason, Some(sentences.join(" ")).filter(|message| !message.is_empty())).await?;
        Ok(Summary::new(
            self.run,
            exit,
            worker.services.agent_mode,
            new_failures,
            self.warnings.iter().map(ToString::to_string).collect(),
        ))
    }

    /// Records that `error` ended the run, if the database still allows it. If not, the next run marks it dead.
    pub async fn abandon(mut self, error: anyhow::Error) -> anyhow::Error {
        let reason = if error.is::<DatabaseError>() { "database" } else { "bad_input" };
        let message = redact(&format!("{error:#}")).into_owned();
        let _ = tokio::time::timeout(GRACE, self.record_end(Exit::of_error(&error), reason, Some(message))).await;
        error
    }

    async fn record_end(&mut self, exit: Exit, reason: &str, message: Option<String>) -> anyhow::Result<()> {
        let meters = &self.worker.services.meters;
        meters.settle().await?;
        meters.count_calls(&mut self.run.effort);
        self.run.ended_at = Some(Utc::now());
        self.run.end_reason = Some(reason.into());
        self.run.exit_code = Some(exit.code());
        self.run.message = message;
        Ok(self.worker.storage.store.end_run(&self.run).await?)
    }
}
