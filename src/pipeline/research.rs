//! The research of one restaurant: its pages, its review summary and the user's questions.

use chrono::Utc;

use super::worker::{Done, Worker, contain_panic};
use crate::domain::failure::{DatabaseError, Failure, Stage};
use crate::domain::review::{Page, PlaceAnswer};
use crate::jobs::research::researcher::{Question, Researcher, Subject, Wanted};
use crate::services::gateway::{CallOptions, Context};
use crate::store::{self, DuePlace, PlaceQuestion, ReviewUpdate, StoredReviews, latest_credible_time};

/// Further searches add pages while the first search's stay the same.
const MAX_QUESTION_PAGES: usize = 16;

impl Worker {
    pub(super) async fn review(&self, place: &DuePlace) -> Done {
        let subject = store::Subject::Reviews { place_id: place.id.clone() };
        let mut done = Done::default();
        let mut update = None;
        match contain_panic(Stage::WebSearch, self.research(place, &subject, &mut update)).await {
            Ok(()) => done.changes.resolved.push(subject),
            Err(failure) => done.log(subject, &failure),
        }
        done.changes.reviews.extend(update);
        done
    }

    /// Leaves in `update` what is worth storing even if it fails: what was paid for, unless a summary would be lost.
    async fn research(
        &self,
        due: &DuePlace,
        failures_under: &store::Subject,
        update: &mut Option<ReviewUpdate>,
    ) -> Result<(), Failure> {
        let unreadable = |error: DatabaseError| error.into_failure(Stage::WebSearch);
        let store = &self.storage.store;
        let restaurant = store.restaurant(&due.id).await.map_err(unreadable)?;
        let (Some(researcher), Some(restaurant)) = (&self.services.reviewer, restaurant) else { return Ok(()) };
        let place = restaurant.into_place();
        let subject = Subject::new(&place, &store.places_like(&place).await.map_err(unreadable)?);
        let stale_before = self.options.reviews_refresh_after.before(self.criteria.started_at);
        let model_replies_from = self.after_refusal(failures_under, due.has_failed).await.map_err(unreadable)?;
        let context =
            &self.context(CallOptions { facts_from: Some(stale_before), model_replies_from, ..CallOptions::default() });

        let stored = store.reviews(&due.id).await.map_err(unreadable)?;
        let is_fresh =
            stored.as_ref().is_some_and(|old| (stale_before..=latest_credible_time()).contains(&old.checked_at));
        let found = if is_fresh { None } else { Some(researcher.find_pages(&subject, context).await?) };
        let reviews = stored.unwrap_or_default();
        let mut task = Task { researcher, subject, context, reviews, has_new_summary: false, is_worth_storing: true };
        let mut result = task.read_pages(found).await;
        if result.is_ok() {
            result = task.search_for_unanswered().await;
        }
        let Task { reviews, has_new_summary, is_worth_storing, .. } = task;
        let asked = researcher.questions().iter().map(Question::to_stored).collect();
        *update = is_worth_storing.then(|| ReviewUpdate { place_id: due.id.clone(), reviews, has_new_summary, asked });
        result
    }
}

struct Task<'a> {
    researcher: &'a Researcher,
    subject: Subject<'a>,
    context: &'a Context,
    reviews: StoredReviews,
    has_new_summary: bool,
    is_worth_storing: bool,
}

impl<'a> Task<'a> {
    /// Makes the one model call for the summary and the questions that are due. `found` is a new search's pages.
    async fn read_pages(&mut self, found: Option<Vec<Page>>) -> Result<(), Failure> {
        let (edition, has_summary) = (self.researcher.edition(), self.reviews.summary.is_some());
        let has_searched = found.as_ref().is_some_and(|found| !found.is_empty());
        if found.is_some() {
            self.reviews.checked_at = Utc::now();
        }
        let pages = found.unwrap_or_else(|| self.reviews.pages.clone());
        let is_new =
            pages.len() != self.reviews.pages.len() || pages.iter().any(|page| !self.reviews.pages.contains(page));
        let summary = edition.is_some() && !pages.is_empty() && (is_new || self.reviews.summarised_with != edition);

        // A summary and the pages that it quotes give way only to a new summary, and answers only to new pages.
        let has_answers = self.reviews.questions.iter().any(|asked| asked.answer.is_some());
        if is_new && !has_summary && (has_searched || !has_answers) {
            self.replace_pages(pages.clone());
        } else if is_new && has_searched && !self.researcher.questions().is_empty() {
            let further = pages.iter().filter(|page| !self.reviews.pages.contains(page));
            self.reviews.question_pages = further.cloned().collect();
            self.reviews.questions.iter_mut().for_each(|asked| asked.asked_with = None);
        }
        let mut questions = Vec::new();
        for question in self.researcher.questions() {
            let digest = self.researcher.question_digest(question);
            let asked = self.asked(question);
            asked.needs_search |= has_searched;
            questions.extend((asked.asked_with != Some(digest)).then_some(question));
        }

        let to_read = if summary || is_new && has_searched { pages.clone() } else { self.all_pages() };
        let mut failure = None;
        if summary || !questions.is_empty() {
            let wanted = Wanted { summary, questions: questions.clone() };
            let findings = self.researcher.read(&self.subject, &to_read, wanted, self.context).await;
            if findings.summary.is_some() {
                if is_new {
                    self.replace_pages(pages);
                }
                (self.reviews.summary, self.has_new_summary) = (findings.summary, true);
            }
            if let Some(answers) = findings.answers {
                self.record(&questions, &answers);
            }
            if summary && !findings.is_summarised {
                // Storing the time of the search would hide from the next run that the old summary has new pages.
                self.is_worth_storing = !(has_summary && is_new);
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
