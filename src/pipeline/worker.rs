//! One piece of work, from what is due to what must be written.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tracing::Instrument;

use super::{Options, Services, Storage};
use crate::domain::failure::{Consequence, DatabaseError, Failure, FailureKind, Stage};
use crate::domain::verdict::Status;
use crate::messages::Message;
use crate::services::gateway::{CallOptions, Context, Meter, redact};
use crate::store::{Changes, Criteria, DueLookup, DuePlace, LoggedFailure, Subject};

pub enum Task {
    Lookup(Box<DueLookup>),
    Recheck(Vec<DueLookup>),
    Refresh(Vec<DuePlace>),
    Reviews(DuePlace),
    /// Any other work, such as a cell of a census.
    Job(BoxFuture<'static, Done>),
}

impl Task {
    /// How many lookups or restaurants it covers.
    pub fn size(&self) -> u64 {
        match self {
            Self::Refresh(places) => places.len() as u64,
            Self::Recheck(lookups) => lookups.len() as u64,
            Self::Lookup(_) | Self::Reviews(_) | Self::Job(_) => 1,
        }
    }

    pub fn cut_to(&mut self, size: u64) {
        if let Self::Refresh(places) = self {
            places.truncate(size.try_into().unwrap_or(usize::MAX));
        }
    }
}

/// What came of a task.
#[derive(Default)]
pub struct Done {
    pub changes: Changes,
    /// Lookups or restaurants that were dealt with, well or badly.
    pub size: u64,
    /// What a lookup came to.
    pub status: Option<Status>,
    /// The task is still to do, through no fault of its own.
    pub put_off: Option<Failure>,
    pub city_from_ip: Option<String>,
    /// Known places settled the lookup with no search.
    pub reused: bool,
    /// Matches that no longer hold.
    pub overturned: u64,
}

impl Done {
    pub fn log(&mut self, subject: Subject, failure: &Failure) {
        if failure.is_about_row() {
            tracing::warn!(stage = <&str>::from(failure.stage), kind = %failure.kind, "{failure}");
            self.changes.failures.push(LoggedFailure { subject, failure: failure.clone() });
        } else {
            self.put_off = Some(failure.clone());
        }
    }
}

pub struct Worker {
    pub services: Services,
    pub storage: Storage,
    pub options: Options,
    pub criteria: Criteria,
    /// Counts this run's calls, also where several runs share a gateway.
    pub meter: Arc<Meter>,
}

impl Worker {
    pub async fn perform(&self, task: Task) -> Done {
        let size = task.size();
        let done = match task {
            Task::Lookup(due) => {
                let span = tracing::warn_span!("lookup", line = due.line);
                self.look_up(*due).instrument(span).await
            }
            Task::Recheck(due) => self.recheck(&due).await,
            Task::Job(job) => job.await,
            Task::Refresh(places) => return self.refresh(&places).await,
            Task::Reviews(place) => {
                self.review(&place).instrument(tracing::warn_span!("reviews", place = place.id)).await
            }
        };
        Done { size: if done.put_off.is_some() { 0 } else { size }, ..done }
    }

    /// Every call of a run is made in a context from here.
    pub fn context(&self, options: CallOptions) -> Context {
        Context::metered(&self.meter, options)
    }

    pub fn refresh_options(&self) -> CallOptions {
        let facts_from = Some(self.criteria.stale_before());
        CallOptions { facts_from, spares_quota: self.options.refresh_spares_quota, ..CallOptions::default() }
    }

    /// The first moment after the subject's open permanent failure, if it has one.
    pub async fn after_refusal(
        &self,
        subject: &Subject,
        has_failed: bool,
    ) -> Result<Option<DateTime<Utc>>, DatabaseError> {
        let failed_at = if has_failed { self.storage.store.failed_for_good_at(subject).await? } else { None };
        Ok(failed_at.map(|time| time + TimeDelta::milliseconds(1)))
    }

    async fn refresh(&self, places: &[DuePlace]) -> Done {
        let context = self.context(self.refresh_options());
        let mut done = Done::default();
        let mut batches = vec![places];
        while done.put_off.as_ref().is_none_or(Failure::holds_only_its_row)
            && let Some(batch) = batches.pop()
        {
            let ids: Vec<String> = batch.iter().map(|place| place.id.clone()).collect();
            let subject = |place: &DuePlace| Subject::Refresh { place_id: place.id.clone() };
            match contain_panic(Stage::Refresh, self.services.source.details(&ids, &context)).await {
                Ok(mut found) => {
                    done.size += batch.len() as u64;
                    found.retain(|place| ids.contains(&place.id));
                    done.changes.missing.extend(ids.into_iter().filter(|id| found.iter().all(|place| place.id != *id)));
                    done.changes.places.extend(found);
                    done.changes.resolved.extend(batch.iter().filter(|place| place.has_failed).map(subject));
                }
                // One bad id must not fail the others in its call.
                Err(failure)
                    if batch.len() > 1
                        && (failure.kind.consequence() == Consequence::Permanent || failure.holds_only_its_row()) =>
                {
                    batches.extend(batch.chunks(1));
                }
                Err(failure) => {
                    done.size += if failure.is_about_row() { batch.len() as u64 } else { 0 };
                    for place in batch {
                        done.log(subject(place), &failure);
                    }
                }
            }
        }
        done
    }
}

/// Turns a panic into the failure of one piece of work.
pub async fn contain_panic<T>(stage: Stage, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let caught = AssertUnwindSafe(work).catch_unwind().await;
    caught.unwrap_or_else(|panic| Err(Failure::new(stage, FailureKind::Panic, describe_panic(&*panic))))
}

pub fn describe_panic(panic: &(dyn Any + Send)) -> Message {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
    msg!("run-panic", text = redact(text.unwrap_or("?")))
}
