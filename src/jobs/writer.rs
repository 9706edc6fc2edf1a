//! Everything that a batch of finished tasks writes, in one transaction.

use std::sync::Arc;

use super::census::steps::CensusChange;
use super::lookup::record;
use super::places::{self, Losses};
use super::worker::Worker;
use crate::domain::failure::{DatabaseError, Failure, Service, Stage};
use crate::domain::lookup::StoredLookup;
use crate::domain::place::Place;
use crate::domain::run::Run;
use crate::engine;
use crate::services::gateway::Doubt;
use crate::store::{Connection, LoggedFailure, ReviewUpdate, Subject};

pub type Done = engine::Done<Changes>;
pub type Task = engine::Task<Changes>;

/// The writes of one task, or of several.
#[derive(Debug, Default)]
pub struct Changes {
    /// What the source has said of places.
    pub readings: Vec<Place>,
    /// Ids that the source no longer returns.
    pub missing: Vec<String>,
    /// The old id of each shop that has a new one, and its reading.
    pub relisted: Vec<(String, Place)>,
    /// The empty replies that all this rests on. Nothing is written before they are confirmed.
    pub doubts: Vec<Arc<Doubt>>,
    /// Its task is among those left already, whatever becomes of its doubts.
    pub is_deferred: bool,
    /// Verdicts, and failures that keep any earlier verdict.
    pub lookups: Vec<StoredLookup>,
    /// A lookup's id, and its steps as JSON.
    pub traces: Vec<(String, String)>,
    pub reviews: Vec<ReviewUpdate>,
    pub failures: Vec<LoggedFailure>,
    /// What has now succeeded.
    pub resolved: Vec<Subject>,
    pub census: Vec<CensusChange>,
    pub tally: Tally,
}

/// What tasks have done, for `runs` and the summary.
#[derive(Debug, Default)]
pub struct Tally {
    pub lookups: u64,
    pub refreshed: u64,
    pub reviewed: u64,
    /// Lookups that known places settled with no search.
    pub reused: u64,
    /// Matches that no longer held when they were judged again.
    pub overturned: u64,
    /// How many lookups took their city from the IP address, and that city.
    pub located_by_ip: Option<(u64, String)>,
}

impl Tally {
    fn add(&mut self, more: Self) {
        self.lookups += more.lookups;
        self.refreshed += more.refreshed;
        self.reviewed += more.reviewed;
        self.reused += more.reused;
        self.overturned += more.overturned;
        if let Some((lookups, city)) = more.located_by_ip {
            self.located_by_ip.get_or_insert((0, city)).0 += lookups;
        }
    }
}

impl Done {
    /// A task that could not reach the database.
    pub fn unreachable(error: DatabaseError, stage: Stage) -> Self {
        Self { deferred: Some(error.into_failure(stage)), ..Self::default() }
    }

    /// Logs a failure that is the subject's own. Any other leaves the subject for a later run.
    pub fn log(&mut self, subject: Subject, failure: &Failure) {
        if failure.is_about_row() {
            tracing::warn!(stage = <&str>::from(failure.stage), kind = %failure.kind, "{failure}");
            self.changes.failures.push(LoggedFailure { subject, failure: failure.clone() });
        } else {
            self.deferred = Some(failure.clone());
            self.changes.is_deferred = true;
        }
    }

    /// Counts the task's one item as dealt with, unless it was deferred.
    pub fn count_one(&mut self) {
        self.size = u64::from(self.deferred.is_none());
    }
}

/// Commits a run's changes together with the replies and places seen so far, and its counts.
pub struct Writer {
    pub run: Run,
    pub tally: Tally,
    /// What the commits have found out about matches.
    pub losses: Losses,
    worker: Arc<Worker>,
    batch: Option<Changes>,
    in_doubt: Vec<Changes>,
}

impl Writer {
    pub fn new(run: Run, worker: Arc<Worker>) -> Self {
        Self { run, tally: Tally::default(), losses: Losses::default(), worker, batch: None, in_doubt: Vec::new() }
    }

    /// Forgets the work whose empty replies were not confirmed, and says how many tasks that was. They stay due.
    pub fn drop_doubtful(&mut self) -> u64 {
        self.in_doubt.drain(..).filter(|changes| !changes.is_deferred).count() as u64
    }

    /// Brings the run's usage up to date.
    pub fn count_usage(&mut self) {
        let (usage, meter) = (&mut self.run.usage, &self.worker.meter);
        usage.lookups = self.tally.lookups;
        usage.refreshed = self.tally.refreshed;
        usage.reviewed = self.tally.reviewed;
        usage.amap_calls = meter.calls(Service::AmapSearch);
        usage.amap_other_calls = meter.calls(Service::AmapOther);
        usage.model_calls = meter.calls(Service::Model);
        usage.web_calls = meter.calls(Service::Web);
        usage.tokens = meter.usage().tokens;
        usage.cost = meter.usage().cost;
    }

    async fn write(&self, mut transaction: Connection, changes: &Changes) -> Result<Losses, DatabaseError> {
        let (run, storage) = (&self.run, &self.worker.storage);
        let sightings = storage.known.pending();
        let mut losses = places::record(&mut transaction, Some(run.id), &sightings, &changes.readings).await?;
        for (old_id, new) in &changes.relisted {
            places::relisting::record(&mut transaction, run.id, old_id, new).await?;
        }
        losses |= places::record_missing(&mut transaction, run.id, &changes.missing).await?;
        losses |= record::lookups(&mut transaction, &changes.lookups, &changes.readings).await?;
        transaction.put_traces(&changes.traces).await?;
        transaction.put_reviews(&changes.reviews).await?;
        transaction.resolve_failures(&changes.resolved).await?;
        transaction.log_failures(run.id, run.input.as_deref(), &changes.failures).await?;
        transaction.record_usage(run).await?;
        for change in &changes.census {
            change.apply(&mut transaction, run.id).await?;
        }
        let replies = storage.cache.write_pending(&mut transaction).await?;
        transaction.commit().await?;
        storage.cache.forget_pending(&replies);
        storage.known.forget_pending(&sightings);
        Ok(losses)
    }
}

impl engine::Writer for Writer {
    type Changes = Changes;

    fn add(&mut self, more: Changes) {
        if !more.doubts.iter().all(|doubt| doubt.is_confirmed()) {
            return self.in_doubt.push(more);
        }
        let batch = self.batch.get_or_insert_default();
        let Changes {
            readings,
            missing,
            relisted,
            doubts: _,
            lookups,
            traces,
            reviews,
            failures,
            resolved,
            census,
            tally,
            is_deferred: _,
        } = more;
        batch.readings.extend(readings);
        batch.missing.extend(missing);
        batch.relisted.extend(relisted);
        batch.lookups.extend(lookups);
        batch.traces.extend(traces);
        batch.reviews.extend(reviews);
        batch.failures.extend(failures);
        batch.resolved.extend(resolved);
        batch.census.extend(census);
        self.tally.add(tally);
    }

    async fn commit(&mut self) -> Result<(), DatabaseError> {
        for changes in std::mem::take(&mut self.in_doubt) {
            self.add(changes);
        }
        let storage = &self.worker.storage;
        if self.batch.is_none() && !storage.cache.has_pending() && !storage.known.has_pending() {
            return Ok(());
        }
        let changes = self.batch.take().unwrap_or_default();
        self.count_usage();
        let losses = self.worker.storage.store.transaction(|transaction| self.write(transaction, &changes)).await?;
        self.losses |= losses;
        Ok(())
    }
}
