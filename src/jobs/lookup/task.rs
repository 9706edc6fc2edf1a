//! One lookup's work: finding its verdict, or judging a stored one again.

use std::sync::Arc;

use chrono::Utc;
use tracing::Instrument;

use super::record::verdicts;
use super::resolve::{Outcomes, Resolution, Waiting};
use crate::domain::answer::Answer;
use crate::domain::failure::{Failure, Stage};
use crate::domain::lookup::{LookupState, Ranked, StoredLookup};
use crate::domain::model_test::Trust;
use crate::domain::verdict::{DecidedBy, Status, Verdict};
use crate::engine::contain_panic;
use crate::jobs::backlog::{DueLookup, after_refusal};
use crate::jobs::due::{AWAITS_TEST, Need};
use crate::jobs::worker::Worker;
use crate::jobs::writer::{Changes, Done};
use crate::messages::to_stored_json;
use crate::services::gateway::{CallOptions, Context, Doubt, lock, redact};
use crate::store::Subject;

/// At the default period, a row that is never found is still searched for about once a year.
const MAX_WAIT_FACTOR: u64 = 16;
/// Any more that wait for the test of the model are judged again by the next run, from cached replies.
const MAX_WAITING: usize = 2000;

pub async fn look_up(worker: Arc<Worker>, due: DueLookup) -> Done {
    let line = Some(due.line).filter(|line| *line > 0);
    let subject = Subject::Lookup { id: due.id.clone(), line, keyword: due.query.keyword.clone() };
    let mut options = if due.need == Need::Stale { worker.refresh_options() } else { CallOptions::default() };
    // An older reply would show the lost place again.
    options.facts_from = options.facts_from.max(due.progress.state.facts_from);
    options.model_replies_from = after_refusal(due.failure);
    let context = worker.context(options);
    let mut done = Done::default();
    let work = async {
        if let Err(failure) = contain_panic(Stage::Search, resolve(&worker, &due, &subject, &context, &mut done)).await
        {
            done.log(subject.clone(), &failure);
            if done.deferred.is_some() {
                return;
            }
            done.status = Some(Status::Failed);
            done.changes.lookups.push(failed(&worker, &due, failure));
        }
        keep_trace(&worker, &due, &context, &mut done);
    };
    Box::pin(work).instrument(tracing::warn_span!("lookup", line)).await;
    done.changes.doubts.extend(context.take_doubts());
    done.count_one();
    done.changes.tally.lookups = done.size;
    done
}

async fn resolve(
    worker: &Worker,
    due: &DueLookup,
    subject: &Subject,
    context: &Context,
    done: &mut Done,
) -> Result<(), Failure> {
    let (resolver, store) = (&worker.services.resolver, &worker.storage.store);
    let mut resolution = resolver.resolve(&due.query, store, context).await?;
    if let Some(examiner) = resolver.examiner.as_ref().filter(|_| resolution.needs_test()) {
        // If the test cannot be made now, the end of the phase tries again and reports why.
        let trust = examiner.test(store, &worker.context(CallOptions::default()), true).await;
        resolution.settle(trust.unwrap_or(Trust::Untested));
    }
    // Nothing is new but the settings. What one model has cleared, only another that passes its test may open again.
    if let Some(examiner) = &resolver.examiner
        && (due.need == Need::Rejudge && due.progress.state.by_model && !worker.options.redo)
        && !matches!(examiner.trust(store).await?, Trust::Passed(_))
    {
        let stored = verdicts(store, std::slice::from_ref(&due.id)).await;
        let stored = stored.map_err(|error| error.into_failure(Stage::Search))?.pop().map(|(_, verdict)| verdict);
        if let Some(cleared) = stored.filter(|verdict| verdict.status == Status::NotFound) {
            resolution.unless_passed(cleared);
        }
    }
    let mut verdict = resolution.verdict;
    let mut lookup = judged(worker, due, &verdict, context);
    if let Some(outcomes) = resolution.outcomes {
        done.changes.doubts = context.take_doubts();
        await_test(worker, &mut lookup, outcomes, done.changes.doubts.clone());
    }
    let has_model_spoken = worker.criteria.has_model && resolution.failure.is_none();
    if due.progress.state.by_model && !has_model_spoken {
        let stored = verdicts(&worker.storage.store, std::slice::from_ref(&due.id)).await;
        if let Some(stored) = stored.map_err(|error| error.into_failure(Stage::Search))?.pop() {
            keep_veto(stored, &mut lookup, &mut verdict);
        }
    }
    match &resolution.failure {
        Some(failure) => done.log(subject.clone(), failure),
        None => done.changes.resolved.extend(due.failure.map(|_| subject.clone())),
    }
    done.changes.tally.located_by_ip = resolution.city_from_ip.map(|city| (1, city));
    done.changes.tally.reused = resolution.reused.into();
    done.changes.readings.extend(verdict.candidates.iter().map(|candidate| (*candidate.place).clone()));
    done.status = Some(conclude(lookup, &verdict, done));
    Ok(())
}

/// Keeps what the model's test will make of a lookup, and marks the lookup in case the run ends first.
fn await_test(worker: &Worker, lookup: &mut StoredLookup, outcomes: Outcomes, doubts: Vec<Arc<Doubt>>) {
    let unmarked = lookup.clone();
    if outcomes.needs_test {
        lookup.state.judged_with.push_str(AWAITS_TEST);
    }
    let mut waiting = lock(&worker.services.resolver.waiting);
    if waiting.len() < MAX_WAITING {
        waiting.push(Waiting { lookup: unmarked, outcomes, doubts });
    }
}

/// What to write for a lookup that has waited for the model's test.
pub fn after_test(Waiting { mut lookup, outcomes, doubts }: Waiting, trust: Trust) -> Option<Changes> {
    let verdict = outcomes.under(trust)?;
    let mut done = Done::default();
    done.changes.doubts = doubts;
    done.changes.readings.extend(verdict.candidates.iter().map(|candidate| (*candidate.place).clone()));
    lookup.state.by_model = verdict.decided_by != DecidedBy::Rules;
    conclude(lookup, &verdict, &mut done);
    Some(done.changes)
}

fn blank(worker: &Worker, due: &DueLookup) -> StoredLookup {
    StoredLookup {
        id: due.id.clone(),
        source: worker.services.source.name().into(),
        query: due.query.clone(),
        state: LookupState { run_id: worker.criteria.run_id, wait_factor: 1, ..LookupState::default() },
        ..StoredLookup::default()
    }
}

fn failed(worker: &Worker, due: &DueLookup, failure: Failure) -> StoredLookup {
    let reason_code = Some(failure.kind.to_string());
    let outcome = Answer { status: Status::Failed, reason: Some(failure.message), reason_code, ..Answer::default() };
    StoredLookup { outcome, ..blank(worker, due) }
}

/// A lookup that this run has judged. [`conclude`] gives it its verdict.
fn judged(worker: &Worker, due: &DueLookup, verdict: &Verdict, context: &Context) -> StoredLookup {
    let earlier = &due.progress.state;
    // The wait starts afresh when the place has just been lost.
    let waited = if earlier.search_again { 0 } else { earlier.wait_factor };
    // Judging old replies again tells nothing new about the world, so it does not restart the wait.
    let (checked_at, wait_factor) = match earlier.checked_at {
        Some(_) if due.need == Need::Stale => (Utc::now(), waited * 2),
        Some(earlier) => (earlier, waited),
        None => (Utc::now(), 1),
    };
    let state = LookupState {
        judged_with: worker.criteria.judged_with.clone(),
        rules_version: worker.criteria.rules_version,
        by_model: verdict.decided_by != DecidedBy::Rules,
        checked_at: Some(checked_at),
        wait_factor: wait_factor.clamp(1, MAX_WAIT_FACTOR),
        search_again: false,
        facts_from: None,
        run_id: worker.criteria.run_id,
    };
    StoredLookup { state, tokens: context.usage().tokens, cost: context.usage().cost, ..blank(worker, due) }
}

fn conclude(lookup: StoredLookup, verdict: &Verdict, done: &mut Done) -> Status {
    let ranking = verdict.candidates.iter().map(Ranked::from).collect();
    done.changes.lookups.push(StoredLookup { outcome: Answer::from(verdict), ranking, ..lookup });
    verdict.status
}

fn keep_trace(worker: &Worker, due: &DueLookup, context: &Context, done: &mut Done) {
    if !worker.options.cache_for.is_zero() {
        done.changes.traces.push((due.id.clone(), redact(&to_stored_json(&context.take_trace())).into_owned()));
    }
}

/// Judges verdicts again with no paid call: a match from its stored candidates, any other from cached replies.
pub async fn recheck(worker: Arc<Worker>, due: Vec<DueLookup>) -> Done {
    let ids: Vec<_> = due.iter().map(|due| due.id.clone()).collect();
    let stored = match verdicts(&worker.storage.store, &ids).await {
        Ok(stored) => stored,
        Err(error) => return Done::unreachable(error, Stage::Search),
    };
    let resolver = &worker.services.resolver;
    let mut done = Done { size: due.len() as u64, ..Done::default() };
    for (stored, mut verdict) in stored {
        let Some(due) = due.iter().find(|due| due.id == stored.id) else { continue };
        let context = worker.context(CallOptions {
            facts_from: due.progress.state.facts_from,
            cache_only: true,
            ..CallOptions::default()
        });
        let from_cache = async || {
            let resolving = resolver.resolve(&due.query, &worker.storage.store, &context);
            contain_panic(Stage::Search, resolving).await.ok().filter(|resolution| resolution.failure.is_none())
        };
        let matched = verdict.place().filter(|_| verdict.decided_by != DecidedBy::Guess);
        // A free source is simply asked again. What it no longer has is left to the refresh.
        let may_ask =
            !worker.services.source.is_paid() && matched.is_some_and(|place| place.tracking.missing_since.is_none());
        let asked_again = if may_ask { from_cache().await } else { None };
        // A model's match is not undone for want of a test.
        let anew = if let Some(again) = asked_again.filter(|again| !(stored.state.by_model && again.needs_test())) {
            done.changes.tally.overturned +=
                u64::from(again.verdict.place().map(|it| &it.id) != matched.map(|it| &it.id));
            Some(again)
        } else if let Some(place_id) = matched.map(|place| place.id.clone()) {
            verdict = resolver.judge_again(&due.query, &verdict);
            let holds = verdict.status == Status::Matched;
            // Stored candidates lack some of the evidence, such as where a landmark is. Cached replies have it all.
            let confirms = |again: &Resolution| again.verdict.place().is_some_and(|place| place.id == place_id);
            let confirmation = if holds { None } else { from_cache().await.filter(confirms) };
            done.changes.tally.overturned += u64::from(!holds && confirmation.is_none());
            confirmation
        } else {
            // Where a reply is no longer cached, the verdict stands until it is stale.
            from_cache().await
        };
        let mut lookup = judged(&worker, due, anew.as_ref().map_or(&verdict, |anew| &anew.verdict), &context);
        lookup.tokens = stored.tokens;
        lookup.cost = stored.cost;
        if let Some(anew) = anew {
            let doubts = context.take_doubts();
            done.changes.doubts.extend(doubts.clone());
            match anew.outcomes.filter(|outcomes| outcomes.needs_test) {
                // The run after an upgrade pays for nothing new, so the test is left to the next.
                Some(_) if stored.state.rules_version != lookup.state.rules_version => {
                    lookup.state.judged_with.push_str(AWAITS_TEST);
                }
                Some(outcomes) => await_test(&worker, &mut lookup, outcomes, doubts),
                None => {}
            }
            verdict = anew.verdict;
            done.changes.readings.extend(verdict.candidates.iter().map(|candidate| (*candidate.place).clone()));
            keep_trace(&worker, due, &context, &mut done);
        } else {
            lookup.state.by_model = stored.state.by_model;
        }
        conclude(lookup, &verdict, &mut done);
        done.changes.doubts.extend(context.take_doubts());
    }
    done
}

/// The rules alone may not match a place that a model has seen and turned down.
fn keep_veto((stored, earlier): (StoredLookup, Verdict), lookup: &mut StoredLookup, verdict: &mut Verdict) {
    let was_seen = |id: &str| earlier.candidates.iter().any(|candidate| candidate.place.id == id);
    if earlier.status == Status::Matched || lookup.state.by_model || earlier.candidates.is_empty() {
        return;
    }
    if verdict.place().is_none() {
        // What the model saw stays among the candidates, for a later search that would match it.
        for seen in earlier.candidates {
            if verdict.candidates.iter().all(|candidate| candidate.place.id != seen.place.id) {
                verdict.candidates.push(seen);
            }
        }
        verdict.decided_by = DecidedBy::Agent;
        verdict.reason = earlier.reason;
        lookup.state.by_model = true;
    } else if verdict.place().is_some_and(|place| was_seen(&place.id)) {
        *verdict = Verdict { status: Status::Ambiguous, decided_by: DecidedBy::Agent, ..earlier };
        lookup.state.by_model = true;
        lookup.state.judged_with = stored.state.judged_with;
        lookup.tokens = stored.tokens;
        lookup.cost = stored.cost;
    }
}
