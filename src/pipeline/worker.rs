//! One piece of work, from what is due to what must be written.

use std::panic::AssertUnwindSafe;

use chrono::{DateTime, TimeDelta, Utc};
use futures_util::FutureExt;
use tracing::Instrument;

use super::{Options, Services, Storage};
use crate::domain::failure::{Consequence, DatabaseError, Failure, FailureKind, Stage};
use crate::domain::verdict::Status;
use crate::gateway::{Context, Demands, redact};
use crate::messages::to_stored_json;
use crate::store::{Answer, Changes, Criteria, DueLookup, DuePlace, LoggedFailure, Need, Subject, Unanswered};

/// At the default period, a row that is never found is still searched for about once a year.
const LONGEST_WAIT_FACTOR: u64 = 16;

pub enum Task {
    Lookup(Box<DueLookup>),
    Refresh(Vec<DuePlace>),
    Reviews(DuePlace),
}

impl Task {
    /// How many lookups or restaurants it covers.
    pub fn size(&self) -> u64 {
        match self {
            Self::Refresh(places) => places.len() as u64,
            Self::Lookup(_) | Self::Reviews(_) => 1,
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
}

impl Worker {
    pub async fn perform(&self, task: Task) -> Done {
        let size = task.size();
        let done = match task {
            Task::Lookup(due) => {
                let span = tracing::warn_span!("lookup", line = due.line);
                self.look_up(*due).instrument(span).await
            }
            Task::Refresh(places) => self.refresh(&places).await,
            Task::Reviews(place) => {
                self.review(&place).instrument(tracing::warn_span!("reviews", place = place.id)).await
            }
        };
        Done { size: if done.put_off.is_some() { 0 } else { size }, ..done }
    }

    async fn look_up(&self, due: DueLookup) -> Done {
        let DueLookup { id, line, query, need, has_failed, checked_at, wait_factor } = due;
        let subject = Subject::Lookup { id: id.clone(), line, keyword: query.keyword.clone() };
        let mut done = Done::default();
        let mut demands = if need == Need::Stale { self.refresh_demands() } else { Demands::default() };
        match self.after_refusal(&subject, has_failed).await {
            Ok(time) => demands.model_replies_from = time,
            Err(error) => return Done { put_off: Some(error.into_failure(Stage::Search)), ..done },
        }
        let context = Context::new(demands);
        match contain_panic(Stage::Search, self.services.resolver.resolve(&query, &context)).await {
            Ok(resolution) => {
                match &resolution.failure {
                    Some(failure) => done.log(subject, failure),
                    None => done.changes.resolved.extend(has_failed.then_some(subject)),
                }
                let guessing = self.criteria.guessing;
                let verdict = if guessing { resolution.verdict.or_best_guess() } else { resolution.verdict };
                // Judging old replies again tells nothing new about the world, so it does not restart the wait.
                let (checked_at, wait_factor) = match checked_at {
                    Some(_) if need == Need::Stale => (Utc::now(), (wait_factor * 2).min(LONGEST_WAIT_FACTOR)),
                    Some(earlier) => (earlier, wait_factor),
                    None => (Utc::now(), 1),
                };
                done.status = Some(verdict.status);
                done.city_from_ip = resolution.city_from_ip;
                done.changes.places.extend(verdict.place().cloned());
                let (lookup_id, judged_with, usage) = (id.clone(), self.criteria.judged_with.clone(), context.usage());
                let answer =
                    Answer { lookup_id, query, verdict, judged_with, guessing, checked_at, wait_factor, usage };
                done.changes.answers.push(answer);
            }
            Err(failure) => {
                done.log(subject, &failure);
                if done.put_off.is_some() {
                    return done;
                }
                done.status = Some(Status::Failed);
                done.changes.unanswered.push(Unanswered { lookup_id: id.clone(), query, reason: failure.message });
            }
        }
        if !self.options.cache_for.is_zero() {
            done.changes.traces.push((id, redact(&to_stored_json(&context.take_trace())).into_owned()));
        }
        done
    }

    fn refresh_demands(&self) -> Demands {
        let facts_from = Some(self.criteria.stale_before());
        Demands { facts_from, spares_quota: self.options.refresh_spares_quota, ..Demands::default() }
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
        let context = Context::new(self.refresh_demands());
        let mut done = Done::default();
        let mut batches = vec![places];
        while done.put_off.is_none()
            && let Some(batch) = batches.pop()
        {
            let ids: Vec<String> = batch.iter().map(|place| place.id.clone()).collect();
            let subject = |place: &DuePlace| Subject::Refresh { place_id: place.id.clone() };
            match contain_panic(Stage::Refresh, self.services.source.details(&ids, &context)).await {
                Ok(mut found) => {
                    found.retain(|place| ids.contains(&place.id));
                    done.changes.missing.extend(ids.into_iter().filter(|id| found.iter().all(|place| place.id != *id)));
                    done.changes.places.extend(found);
                    done.changes.resolved.extend(batch.iter().filter(|place| place.has_failed).map(subject));
                }
                // One bad id must not condemn the others in its call.
                Err(failure) if batch.len() > 1 && failure.kind.consequence() == Consequence::Permanent => {
                    batches.extend(batch.chunks(1));
                }
                Err(failure) => batch.iter().for_each(|place| done.log(subject(place), &failure)),
            }
        }
        done
    }
}

/// Turns a panic into the failure of one piece of work.
pub async fn contain_panic<T>(stage: Stage, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        let message = format!("enrich panicked: {}", redact(text.unwrap_or("no message")));
        Err(Failure::new(stage, FailureKind::Panic, message))
    })
}
