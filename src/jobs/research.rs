//! Reading the web about restaurants: their pages, their review summaries and the user's questions.

pub mod researcher;

use std::sync::Arc;

use chrono::{DateTime, Utc};
use tracing::Instrument;

use self::researcher::{Question, Researcher, Subject, Wanted};
use super::backlog::{DuePlace, Finder, PlaceTask, after_refusal};
use super::run::{ActiveRun, Work};
use super::worker::Worker;
use super::writer::{Done, Task};
use crate::decisions::cases::{candidates, ranked_ids};
use crate::domain::failure::{DatabaseError, Failure, Service, Stage};
use crate::domain::model_test::Trust;
use crate::domain::place::Place;
use crate::domain::region::Gazetteer;
use crate::domain::review::{Page, PlaceAnswer};
use crate::engine::{Tasks, contain_panic};
use crate::matching::names::brand_keys;
use crate::services::gateway::{CallOptions, Context};
use crate::sources::known::KnownPlaces;
use crate::store::{PlaceQuestion, ReviewUpdate, StoredReviews};

/// Further searches add pages while the first search's stay the same.
const MAX_QUESTION_PAGES: usize = 16;

/// The candidates of so many of a restaurant's lookups are read to find its other branches.
const MAX_LOOKUPS_READ: usize = 20;

/// Researches the restaurants that are due.
pub(super) async fn run(run: &mut ActiveRun, finder: &Finder) -> Result<(), DatabaseError> {
    if finder.criteria.research.is_none() {
        return Ok(());
    }
    let worker = run.worker.clone();
    let plan = move |due: Vec<_>| due.into_iter().map(|due| Task::one(task(worker.clone(), due))).collect();
    drain(run, finder.places(PlaceTask::Research, plan).await?).await
}

/// Researches one restaurant, unless that has failed for good.
pub(super) async fn run_for(run: &mut ActiveRun, place_id: &str) -> Result<(), DatabaseError> {
    let worker = run.worker.clone();
    let failure = worker.storage.store.open_tries(vec![PlaceTask::Research.subject(place_id)]).await?.pop().flatten();
    if worker.criteria.research.is_none() || after_refusal(failure).is_some() && !worker.options.retry_failed {
        return Ok(());
    }
    drain(run, vec![Task::one(task(worker, DuePlace { id: place_id.into(), failure, ..DuePlace::default() }))].into())
        .await
}

/// Research has an allowance of its own, since it follows the lookups.
async fn drain(run: &mut ActiveRun, tasks: Tasks<super::writer::Changes>) -> Result<(), DatabaseError> {
    let allowance = run.worker.options.limit.unwrap_or(u64::MAX);
    run.drain_up_to(allowance, Work::Reviews, &[Service::Model, Service::Web], tasks).await?;
    super::lookup::warn_of_model(run).await;
    Ok(())
}

async fn task(worker: Arc<Worker>, due: DuePlace) -> Done {
    let subject = PlaceTask::Research.subject(&due.id);
    let (mut done, mut update) = (Done::default(), None);
    let work = async {
        match contain_panic(Stage::WebSearch, research(&worker, &due, &mut update)).await {
            Ok(()) => done.changes.resolved.push(subject),
            Err(failure) => done.log(subject, &failure),
        }
    };
    Box::pin(work).instrument(tracing::warn_span!("reviews", place = due.id)).await;
    done.changes.reviews.extend(update);
    done.count_one();
    done.changes.tally.reviewed = done.size;
    done
}

/// Leaves in `update` what is worth storing even if it fails: what was paid for, unless a summary would be lost.
async fn research(worker: &Worker, due: &DuePlace, update: &mut Option<ReviewUpdate>) -> Result<(), Failure> {
    let unreadable = |error: DatabaseError| error.into_failure(Stage::WebSearch);
    let store = &worker.storage.store;
    let place = store.place(&due.id).await.map_err(unreadable)?;
    let (Some(researcher), Some(wanted), Some(place)) = (&worker.services.reviewer, &worker.criteria.research, place)
    else {
        return Ok(());
    };
    let mut subject = Subject::new(&place, &possible_branches(worker, &place).await.map_err(unreadable)?);
    if let Some(examiner) = worker.services.resolver.examiner.as_ref().filter(|_| !researcher.questions().is_empty()) {
        let trust = examiner.test(store, &worker.context(CallOptions::default()), false).await?;
        subject.has_tested_reader = matches!(trust, Trust::Passed(_));
    }
    let context = &worker.context(CallOptions {
        facts_from: Some(wanted.stale_before),
        model_replies_from: after_refusal(due.failure),
        ..CallOptions::default()
    });

    let stored = store.reviews(&due.id).await.map_err(unreadable)?;
    let is_fresh = stored.as_ref().is_some_and(|old| wanted.is_fresh(old.checked_at));
    let found = if is_fresh { None } else { Some(researcher.find_pages(&subject, context).await?) };
    let reviews = stored.unwrap_or_default();
    let mut study = Study { researcher, subject, context, reviews, has_new_summary: false, is_worth_storing: true };
    let mut result = study.read_pages(found).await;
    if result.is_ok() {
        result = study.search_for_unanswered().await;
    }
    let Study { reviews, has_new_summary, is_worth_storing, .. } = study;
    let asked = researcher.questions().iter().map(Question::to_stored).collect();
    *update = is_worth_storing.then(|| ReviewUpdate { place_id: due.id.clone(), reviews, has_new_summary, asked });
    result
}

/// The known places of its brand and city, and its lookups' candidates, since a file's places are not indexed.
async fn possible_branches(worker: &Worker, place: &Place) -> Result<Vec<Place>, DatabaseError> {
    let city = place.city.as_deref().and_then(|city| Gazetteer::major().find(city));
    let keys = brand_keys(&place.name);
    let mut branches =
        worker.storage.known.of_brands(place.source(), &keys, city.as_ref(), DateTime::UNIX_EPOCH).await?;
    branches.retain(|other| other.city == place.city);
    let mut connection = worker.storage.store.reader().await?;
    let mut ids = connection.lookups_matched_to(&place.id).await?;
    ids.truncate(MAX_LOOKUPS_READ);
    let lookups = connection.lookups(&ids).await?;
    let places = connection.places(&ranked_ids(lookups.values())).await?;
    let ranked = ids.iter().filter_map(|id| lookups.get(id)).flat_map(|lookup| candidates(lookup, &places));
    Ok(branches.into_iter().chain(ranked.map(|candidate| candidate.place)).map(Arc::unwrap_or_clone).collect())
}

/// What becomes of the pages that a search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NewPages {
    /// They are the stored ones, or none were found and the stored ones are still quoted.
    Unused,
    Replace,
    /// A summary quotes the stored pages, which give way only to a new summary.
    KeptBeside,
}

/// What to do about one restaurant's pages.
#[derive(Debug, PartialEq, Eq)]
struct Plan {
    new_pages: NewPages,
    summarise: bool,
}

/// `found` is `None` if no search was due. `edition` identifies the summariser, if a summary is wanted.
fn plan(stored: &StoredReviews, found: Option<&[Page]>, edition: Option<&str>) -> Plan {
    let pages = found.unwrap_or(&stored.pages);
    let are_new = pages.len() != stored.pages.len() || pages.iter().any(|page| !stored.pages.contains(page));
    let has_answers = stored.questions.iter().any(|asked| asked.answer.is_some());
    let new_pages = match (are_new, stored.summary.is_some(), pages.is_empty()) {
        (true, false, false) => NewPages::Replace,
        (true, false, true) if !has_answers => NewPages::Replace,
        (true, true, false) => NewPages::KeptBeside,
        _ => NewPages::Unused,
    };
    let summarise = edition.is_some() && !pages.is_empty() && (are_new || stored.summarised_with.as_deref() != edition);
    Plan { new_pages, summarise }
}

/// One restaurant's research under way.
struct Study<'a> {
    researcher: &'a Researcher,
    subject: Subject<'a>,
    context: &'a Context,
    reviews: StoredReviews,
    has_new_summary: bool,
    is_worth_storing: bool,
}

impl<'a> Study<'a> {
    /// Makes the one model call for the summary and the questions that are due. `found` is a new search's pages.
    async fn read_pages(&mut self, found: Option<Vec<Page>>) -> Result<(), Failure> {
        let edition = self.researcher.edition();
        let Plan { new_pages, summarise } = plan(&self.reviews, found.as_deref(), edition.as_deref());
        let has_searched = found.as_ref().is_some_and(|found| !found.is_empty());
        if found.is_some() {
            self.reviews.checked_at = Utc::now();
        }
        let pages = found.unwrap_or_else(|| self.reviews.pages.clone());
        match new_pages {
            NewPages::Replace => self.replace_pages(pages.clone()),
            NewPages::KeptBeside if !self.researcher.questions().is_empty() => {
                let further = pages.iter().filter(|page| !self.reviews.pages.contains(page));
                self.reviews.question_pages = further.cloned().collect();
                self.reviews.questions.iter_mut().for_each(|asked| asked.asked_with = None);
            }
            NewPages::KeptBeside | NewPages::Unused => {}
        }
        let mut questions = Vec::new();
        for question in self.researcher.questions() {
            let digest = self.researcher.question_digest(question);
            let asked = self.asked(question);
            asked.needs_search |= has_searched;
            questions.extend((asked.asked_with != Some(digest)).then_some(question));
        }

        let to_read = if summarise || new_pages != NewPages::Unused { pages.clone() } else { self.all_pages() };
        let mut failure = None;
        if summarise || !questions.is_empty() {
            let wanted = Wanted { summary: summarise, questions: questions.clone() };
            let findings = self.researcher.read(&self.subject, &to_read, wanted, self.context).await;
            if findings.summary.is_some() {
                if new_pages != NewPages::Unused {
                    self.replace_pages(pages);
                }
                self.reviews.summary = findings.summary;
                self.has_new_summary = true;
            }
            if let Some(answers) = findings.answers {
                self.record(&questions, &answers);
            }
            if summarise && !findings.is_summarised {
                // Storing the time of the search would hide from the next run that the old summary has new pages.
                self.is_worth_storing = new_pages != NewPages::KeptBeside;
                return findings.failure.map_or(Ok(()), Err);
            }
            failure = findings.failure;
        }
        if edition.is_some() && !self.reviews.pages.is_empty() {
            self.reviews.summarised_with = edition;
        }
        failure.map_or(Ok(()), Err)
    }

    /// One more search for the questions that a new search left unanswered, and a model call if it finds more pages.
    async fn search_for_unanswered(&mut self) -> Result<(), Failure> {
        let mut questions = Vec::new();
        for question in self.researcher.questions() {
            let asked = self.asked(question);
            asked.needs_search &= asked.answer.is_none();
            questions.extend(asked.needs_search.then_some(question));
        }
        if questions.is_empty() {
            return Ok(());
        }
        let pages = self.researcher.find_more_pages(&self.subject, &questions, &self.all_pages(), self.context).await?;
        self.reviews.question_pages.splice(..0, pages.iter().cloned());
        self.reviews.question_pages.truncate(MAX_QUESTION_PAGES);
        let wanted = Wanted { summary: false, questions: questions.clone() };
        let findings = self.researcher.read(&self.subject, &pages, wanted, self.context).await;
        // If the call fails, the next run asks again of the stored pages, which now include these.
        for question in &questions {
            let asked = self.asked(question);
            (asked.needs_search, asked.asked_with) = (false, None);
        }
        if let Some(answers) = findings.answers {
            self.record(&questions, &answers);
        }
        findings.failure.map_or(Ok(()), Err)
    }

    fn all_pages(&self) -> Vec<Page> {
        [&self.reviews.pages[..], &self.reviews.question_pages].concat()
    }

    /// An answer stays until its question has been asked of the new pages.
    fn replace_pages(&mut self, pages: Vec<Page>) {
        let reviews = &mut self.reviews;
        (reviews.pages, reviews.question_pages, reviews.summarised_with) = (pages, Vec::new(), None);
        reviews.questions.iter_mut().for_each(|asked| asked.asked_with = None);
    }

    /// This restaurant's row for `question`. A new wording loses the old one's answer.
    fn asked(&mut self, Question { name, ask, .. }: &'a Question) -> &mut PlaceQuestion {
        let rows = &mut self.reviews.questions;
        rows.retain(|asked| asked.name != *name || asked.ask == *ask);
        let index = rows.iter().position(|asked| asked.name == *name).unwrap_or_else(|| {
            rows.push(PlaceQuestion { name: name.clone(), ask: ask.clone(), ..PlaceQuestion::default() });
            rows.len() - 1
        });
        &mut rows[index]
    }

    fn record(&mut self, questions: &[&'a Question], answers: &[PlaceAnswer]) {
        for question in questions {
            let digest = self.researcher.question_digest(question);
            let asked = self.asked(question);
            asked.asked_with = Some(digest);
            asked.answer = answers.iter().find(|answer| answer.question == question.name).cloned();
        }
    }
}
