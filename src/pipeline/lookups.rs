//! One lookup's work: finding its verdict, or judging a stored one again.

use chrono::Utc;

use super::worker::{Done, Worker, contain_panic};
use crate::domain::failure::{Failure, Stage};
use crate::domain::verdict::{DecidedBy, Status, Verdict};
use crate::messages::to_stored_json;
use crate::services::gateway::{CallOptions, Context, redact};
use crate::store::{Answer, DueLookup, Need, Subject, Unanswered};

/// At the default period, a row that is never found is still searched for about once a year.
const LONGEST_WAIT_FACTOR: u64 = 16;

impl Worker {
    pub(super) async fn look_up(&self, due: DueLookup) -> Done {
        let subject = Subject::Lookup { id: due.id.clone(), line: due.line, keyword: due.query.keyword.clone() };
        let mut done = Done::default();
        let mut options = if due.need == Need::Stale { self.refresh_options() } else { CallOptions::default() };
        // An older reply would show the lost place again.
        options.facts_from = options.facts_from.max(due.former_until);
        match self.after_refusal(&subject, due.failed_at.is_some()).await {
            Ok(time) => options.model_replies_from = time,
            Err(error) => return Done { put_off: Some(error.into_failure(Stage::Search)), ..done },
        }
        let context = self.context(options);
        if let Err(failure) = contain_panic(Stage::Search, self.resolve(&due, &subject, &context, &mut done)).await {
            done.log(subject, &failure);
            if done.put_off.is_some() {
                return done;
            }
            done.status = Some(Status::Failed);
            let (lookup_id, source) = (due.id.clone(), self.services.source.name().into());
            done.changes.unanswered.push(Unanswered { lookup_id, source, query: due.query, failure });
        }
        self.keep_trace(due.id, &context, &mut done);
        done
    }

    async fn resolve(
        &self,
        due: &DueLookup,
        subject: &Subject,
        context: &Context,
        done: &mut Done,
    ) -> Result<(), Failure> {
        let resolution = self.services.resolver.resolve(&due.query, context).await?;
        let model_spoke = self.criteria.has_model && resolution.failure.is_none();
        let mut answer = self.answer(due, resolution.verdict, context);
        if due.by_model && !model_spoke {
            let stored = self.storage.store.verdicts(vec![due.id.clone()]).await;
            if let Some(stored) = stored.map_err(|error| error.into_failure(Stage::Search))?.pop() {
                keep_veto(stored, &mut answer);
            }
        }
        match &resolution.failure {
            Some(failure) => done.log(subject.clone(), failure),
            None => done.changes.resolved.extend(due.failed_at.map(|_| subject.clone())),
        }
        (done.city_from_ip, done.reused) = (resolution.city_from_ip, resolution.reused);
        done.status = Some(self.store_answer(answer, done));
        Ok(())
    }

    fn answer(&self, due: &DueLookup, verdict: Verdict, context: &Context) -> Answer {
        // Judging old replies again tells nothing new about the world, so it does not restart the wait.
        let (checked_at, wait_factor) = match due.checked_at {
            Some(_) if due.need == Need::Stale => (Utc::now(), due.wait_factor * 2),
            Some(earlier) => (earlier, due.wait_factor),
            None => (Utc::now(), 1),
        };
        Answer {
            lookup_id: due.id.clone(),
            source: self.services.source.name().into(),
            query: due.query.clone(),
            by_model: verdict.decided_by != DecidedBy::Rules,
            verdict,
            judged_with: self.criteria.judged_with.clone(),
            rules_version: self.criteria.rules_version,
            guessing: self.criteria.guessing,
            checked_at,
            wait_factor: wait_factor.clamp(1, LONGEST_WAIT_FACTOR),
            usage: context.usage(),
        }
    }

    fn store_answer(&self, mut answer: Answer, done: &mut Done) -> Status {
        if self.criteria.guessing {
            answer.verdict = answer.verdict.or_best_guess();
        }
        let status = answer.verdict.status;
        done.changes.places.extend(answer.verdict.place().cloned());
        done.changes.answers.push(answer);
        status
    }

    fn keep_trace(&self, lookup_id: String, context: &Context, done: &mut Done) {
        if !self.options.cache_for.is_zero() {
            done.changes.traces.push((lookup_id, redact(&to_stored_json(&context.take_trace())).into_owned()));
        }
    }

    /// Judges answers again with no paid call: a match from its stored candidates, any other from cached replies.
    pub(super) async fn recheck(&self, due: &[DueLookup]) -> Done {
        let mut done = Done::default();
        let stored = match self.storage.store.verdicts(due.iter().map(|due| due.id.clone()).collect()).await {
            Ok(stored) => stored,
            Err(error) => return Done { put_off: Some(error.into_failure(Stage::Search)), ..done },
        };
        for mut answer in stored {
            let Some(due) = due.iter().find(|due| due.id == answer.lookup_id) else { continue };
            let context =
                self.context(CallOptions { facts_from: due.former_until, cache_only: true, ..CallOptions::default() });
            let from_cache = async || {
                let resolved = contain_panic(Stage::Search, self.services.resolver.resolve(&due.query, &context)).await;
                resolved.ok().filter(|resolution| resolution.failure.is_none()).map(|resolution| resolution.verdict)
            };
            let matched = answer.verdict.place().filter(|_| answer.verdict.decided_by != DecidedBy::Guess);
            let anew = if let Some(place_id) = matched.map(|place| place.id.clone()) {
                answer.verdict = self.services.resolver.judge_again(&due.query, &answer.verdict);
                let holds = answer.verdict.status == Status::Matched;
                // Stored candidates lack some of the evidence, such as where a landmark is. Cached replies have it all.
                let confirms = |verdict: &Verdict| verdict.place().is_some_and(|place| place.id == place_id);
                let confirmation = if holds { None } else { from_cache().await.filter(confirms) };
                done.overturned += u64::from(!holds && confirmation.is_none());
                confirmation
            } else {
                // Where a reply is no longer cached, the verdict stands until it is stale.
                from_cache().await
            };
            if let Some(verdict) = anew {
                self.store_answer(Answer { usage: answer.usage, ..self.answer(due, verdict, &context) }, &mut done);
                self.keep_trace(answer.lookup_id, &context, &mut done);
                continue;
            }
            if self.criteria.guessing {
                answer.verdict = answer.verdict.or_best_guess();
            }
            answer.source = self.services.source.name().into();
            answer.judged_with.clone_from(&self.criteria.judged_with);
            (answer.rules_version, answer.guessing) = (self.criteria.rules_version, self.criteria.guessing);
            done.changes.answers.push(answer);
        }
        done
    }
}

/// The rules alone may not match a place that a model has seen and turned down.
fn keep_veto(stored: Answer, new: &mut Answer) {
    let was_held =
        stored.verdict.status != Status::Matched || stored.guessing && stored.verdict.decided_by == DecidedBy::Guess;
    let was_seen = |id: &str| stored.verdict.candidates.iter().any(|candidate| candidate.place.id == id);
    if !was_held || new.by_model || stored.verdict.candidates.is_empty() {
        return;
    }
    if new.verdict.place().is_none() {
        // What the model saw stays among the candidates, for a later search that would match it.
        for seen in stored.verdict.candidates {
            if new.verdict.candidates.iter().all(|candidate| candidate.place.id != seen.place.id) {
                new.verdict.candidates.push(seen);
            }
        }
        (new.by_model, new.verdict.decided_by, new.verdict.reason) = (true, DecidedBy::Agent, stored.verdict.reason);
    } else if new.verdict.place().is_some_and(|place| was_seen(&place.id)) {
        new.verdict = Verdict { status: Status::Ambiguous, decided_by: DecidedBy::Agent, ..stored.verdict };
        (new.by_model, new.judged_with, new.usage) = (true, stored.judged_with, stored.usage);
    }
}
