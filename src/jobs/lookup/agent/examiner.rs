//! Tests a model on rows that the rules are sure of, before its word counts.

use std::sync::Arc;

use chrono::Utc;
use futures_util::future::join_all;
use sha2::{Digest, Sha256};
use tokio::sync::{Mutex, MutexGuard};

use super::findings::Findings;
use super::prompt::Prompt;
use super::{PromptOverrides, answer};
use crate::domain::failure::{Consequence, DatabaseError, Failure, Stage};
use crate::domain::model_test::{ModelTest, Trust};
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::jobs::lookup::record::verdicts;
use crate::matching::names::same_name;
use crate::matching::{MatchOptions, MatchResult, Matcher};
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::services::llm::{Chat, Conversation};
use crate::store::Store;

/// Each row is asked twice: with its place, and without.
const FULL_TEST_ROWS: usize = 10;
const MIN_TEST_ROWS: usize = 5;
/// Some of the stored matches rest on the geocoder, and are no fair question.
const ROWS_READ: usize = 60;
const SURE: f64 = 0.9;
/// A rival that is this probable once the right place is gone would be a defensible pick.
const DEFENSIBLE: f64 = 0.25;
const WRONG_PLACES: usize = 3;

/// One model's test, for one run.
pub struct Examiner {
    chat: Arc<Chat>,
    source: String,
    instructions: String,
    /// Of the model, its address and the prompts.
    digest: String,
    retests_failed: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_read: bool,
    test: Option<ModelTest>,
    /// How often the model's word has had to wait for the test.
    waits: u64,
    /// The test's calls failed. It is not paid for twice in one run.
    is_given_up: bool,
}

/// A row, and what it is shown.
struct SureRow {
    query: Query,
    right: Arc<Place>,
    wrong: Vec<Arc<Place>>,
}

impl Examiner {
    pub fn new(chat: Arc<Chat>, source: &str, prompts: &PromptOverrides, retests_failed: bool) -> Self {
        let instructions = prompts.instructions().to_owned();
        let basis = serde_json::json!([chat.identity(), instructions, prompts.formatter, prompts.prompted_tools]);
        let digest = hex::encode(&Sha256::digest(basis.to_string())[..8]);
        Self { chat, source: source.into(), instructions, digest, retests_failed, state: Mutex::default() }
    }

    async fn state(&self, store: &Store) -> Result<MutexGuard<'_, State>, Failure> {
        let mut state = self.state.lock().await;
        if !state.is_read {
            let stored = store.model_test(&self.digest).await.map_err(unreachable)?;
            state.test = stored.filter(|test| test.is_passed() || !self.retests_failed);
            state.is_read = true;
        }
        Ok(state)
    }

    /// As things stand, with no call.
    pub async fn trust(&self, store: &Store) -> Result<Trust, Failure> {
        Ok(Trust::of(self.state(store).await?.test.as_ref()))
    }

    /// The model's score, or that it has none.
    pub async fn describe(&self, store: &Store) -> Result<Message, Failure> {
        Ok(self.state(store).await?.test.as_ref().map_or_else(|| self.untested(), ModelTest::describe))
    }

    pub fn untested(&self) -> Message {
        msg!("agent-test-missing", model = self.chat.label(), rows = MIN_TEST_ROWS)
    }

    /// What a summary must say: that the model failed, or that its word was needed and it could not be tested.
    pub async fn warning(&self) -> Option<Message> {
        let state = self.state.lock().await;
        match &state.test {
            Some(test) => (!test.is_passed()).then(|| test.describe()),
            None => (state.waits > 0).then(|| self.untested()),
        }
    }

    /// Tests an untested model, if there are rows to do it with. While `more_may_come`, it waits for a full set.
    pub async fn test(&self, store: &Store, context: &Context, more_may_come: bool) -> Result<Trust, Failure> {
        let mut state = self.state(store).await?;
        state.waits += 1;
        // Looking ever more seldom keeps a long list with no sure rows from reading the table for each.
        if state.test.is_none() && !state.is_given_up && (!more_may_come || state.waits.is_power_of_two()) {
            let rows = self.sure_rows(store).await.map_err(unreachable)?;
            if rows.len() >= if more_may_come { FULL_TEST_ROWS } else { MIN_TEST_ROWS } {
                match self.ask_all(&rows, context).await {
                    Ok(test) => {
                        store.put_model_test(&self.digest, &test).await.map_err(unreachable)?;
                        tracing::info!("{}", test.describe());
                        state.test = Some(test);
                    }
                    Err(failure) if failure.is_about_row() => state.is_given_up = true,
                    Err(failure) => {
                        // The run's own stop says why, as when the budget is spent. It was not for want of rows.
                        state.waits = 0;
                        return Err(failure);
                    }
                }
            }
        }
        Ok(Trust::of(state.test.as_ref()))
    }

    async fn sure_rows(&self, store: &Store) -> Result<Vec<SureRow>, DatabaseError> {
        let mut stored = verdicts(store, &store.sure_lookups(&self.source, SURE, ROWS_READ).await?).await?;
        // The surer the rules, the less often a model is marked wrong for being right.
        stored.sort_by(|(one, its), (other, theirs)| {
            theirs.confidence.total_cmp(&its.confidence).then(one.id.cmp(&other.id))
        });
        let decoys: Vec<_> = stored.iter().filter_map(|(_, it)| Some(it.candidates.first()?.place.clone())).collect();
        let mut rows: Vec<SureRow> = Vec::new();
        for (number, (lookup, verdict)) in stored.into_iter().enumerate() {
            let places: Vec<_> = verdict.candidates.into_iter().map(|candidate| candidate.place).collect();
            // The model must be able to tell from the row's name and cells alone, as the rules can.
            let query = Query { notes: None, ..lookup.query };
            let judged = judge(&query, places.clone()).verdict;
            let Some(right) = judged.shared_place().filter(|_| judged.confidence >= SURE).cloned() else { continue };
            let mut wrong: Vec<Arc<Place>> = Vec::new();
            for other in places.iter().chain(decoys.iter().cycle().skip(number).take(decoys.len())) {
                let is_new = wrong.iter().chain([&right]).all(|kept| !same_name(&kept.name, &other.name));
                let is_wrong = || judge(&query, vec![other.clone()]).verdict.confidence < DEFENSIBLE;
                wrong.extend((wrong.len() < WRONG_PLACES && is_new && is_wrong()).then(|| other.clone()));
            }
            if !wrong.is_empty() && rows.iter().all(|row| row.right.id != right.id) {
                rows.push(SureRow { query, right, wrong });
            }
            if rows.len() == FULL_TEST_ROWS {
                break;
            }
        }
        Ok(rows)
    }

    async fn ask_all(&self, rows: &[SureRow], context: &Context) -> Result<ModelTest, Failure> {
        let mut questions = Vec::new();
        for (number, SureRow { query, right, wrong }) in rows.iter().enumerate() {
            let mut with_right = wrong.clone();
            with_right.insert(1 + number % wrong.len(), right.clone());
            questions.push(self.ask(query, with_right, Some(&right.id), context));
            questions.push(self.ask(query, wrong.clone(), None, context));
        }
        let marks: Vec<bool> = join_all(questions).await.into_iter().collect::<Result<_, _>>()?;
        let right = marks.iter().filter(|is_right| **is_right).count() as u64;
        Ok(ModelTest { model: self.chat.label().into(), asked: marks.len() as u64, right, tested_at: Utc::now() })
    }

    /// Whether the model answers `expected`, in one call with no tools.
    async fn ask(
        &self,
        query: &Query,
        places: Vec<Arc<Place>>,
        expected: Option<&String>,
        context: &Context,
    ) -> Result<bool, Failure> {
        let question = Prompt::new(query, &judge(query, Vec::new()), None).for_test(&places);
        let mut findings = Findings::default();
        findings.show(places);
        match self.chat.ask(&Conversation::new(&self.instructions, question, None), Stage::Agent, context).await {
            Ok(turn) => {
                let choice = answer::read(&turn, &findings);
                Ok(choice.is_ok_and(|choice| choice.place.as_ref().map(|place| &place.id) == expected))
            }
            Err(failure) if failure.kind.consequence() == Consequence::Permanent => Ok(false),
            Err(failure) => Err(failure),
        }
    }
}

fn judge(query: &Query, places: Vec<Arc<Place>>) -> MatchResult {
    Matcher::offline(query, places, MatchOptions::default()).finish(Vec::new())
}

fn unreachable(error: DatabaseError) -> Failure {
    error.into_failure(Stage::Agent)
}
