//! Finding the place that each query means.

pub mod agent;
pub mod record;
pub mod resolve;
pub mod single;
mod task;

use self::resolve::AgentMode;
use super::backlog::{DueLookup, Finder, Survey};
use super::due::Need;
use super::refresh;
use super::run::{ActiveRun, PLACE_SERVICES, Work};
use super::writer::Task;
use crate::domain::failure::{DatabaseError, Service};
use crate::engine::Writer as _;
use crate::services::gateway::{CallOptions, lock};

/// Searching again can find further ids that have passed to other shops, whose rows then need a search too.
const MAX_SEARCH_ROUNDS: usize = 4;
const RECHECKS_PER_TASK: usize = 50;

/// Does the lookups and refreshes that are due. New rows come first, so that they never wait for quota that a refresh
/// has used.
pub(super) async fn settle(run: &mut ActiveRun, finder: &Finder) -> Result<(), DatabaseError> {
    if finder.criteria.source_changed_at.is_some() {
        // What a changed file has lost or renumbered must be known before verdicts are judged against it.
        let mut changed = finder.clone();
        changed.criteria.refresh_after = "never".parse().unwrap_or(changed.criteria.refresh_after);
        refresh::run(run, &changed).await?;
    }
    let mut survey = finder.survey().await?;
    let worker = run.worker.clone();
    let rechecks = finder.lookups(&[Need::Recheck], &mut survey, move |due| {
        let task = |due: &[DueLookup]| {
            let worker = worker.clone();
            Task::many(due.into(), |due| task::recheck(worker, due))
        };
        due.chunks(RECHECKS_PER_TASK).map(task).collect()
    });
    run.drain_up_to(u64::MAX, Work::Recheck, &[], rechecks).await?;
    search(run, finder, Work::Lookups, &[Need::New, Need::Retry, Need::Rejudge], &mut survey).await?;
    refresh::run(run, finder).await?;
    for round in 0..MAX_SEARCH_ROUNDS {
        let losses = std::mem::take(&mut run.writer.losses);
        if round > 0 && (!losses.any || run.pool.has_work_left()) {
            break;
        }
        if losses.any {
            survey = finder.survey().await?;
            if !run.pool.has_work_left() {
                // Rows that had shown a lost place through another lookup or another row's decision now need their own.
                search(run, finder, Work::Lookups, &[Need::New], &mut survey).await?;
            }
        }
        search(run, finder, Work::StaleLookups, &[Need::Stale], &mut survey).await?;
    }
    Ok(())
}

async fn search(
    run: &mut ActiveRun,
    finder: &Finder,
    phase: Work,
    needs: &'static [Need],
    survey: &mut Survey,
) -> Result<(), DatabaseError> {
    let worker = run.worker.clone();
    let mut services = PLACE_SERVICES.to_vec();
    services.extend((worker.services.agent_mode == AgentMode::Always).then_some(Service::Model));
    let plan = move |due: Vec<_>| due.into_iter().map(|due| Task::one(task::look_up(worker.clone(), due))).collect();
    run.drain(phase, &services, finder.lookups(needs, survey, plan)).await?;
    finish_waiting(run, phase).await
}

/// Tests the model if a verdict waits for that, and stores what follows from its score.
async fn finish_waiting(run: &mut ActiveRun, phase: Work) -> Result<(), DatabaseError> {
    let worker = run.worker.clone();
    let (resolver, store) = (&worker.services.resolver, &worker.storage.store);
    let Some(examiner) = &resolver.examiner else { return Ok(()) };
    let waiting = std::mem::take(&mut *lock(&resolver.waiting));
    let undecided = waiting.iter().filter(|one| one.outcomes.needs_test).count() as u64;
    let context = worker.context(CallOptions::default());
    let testing =
        async { if undecided > 0 { examiner.test(store, &context, false).await } else { examiner.trust(store).await } };
    match run.pool.unless_interrupted(Box::pin(testing)).await {
        Some(Ok(trust)) => {
            waiting.into_iter().filter_map(|one| task::after_test(one, trust)).for_each(|it| run.writer.add(it));
        }
        Some(Err(failure)) => run.pool.put_off(phase.name(), undecided, Some(failure)),
        None => {}
    }
    run.writer.commit().await?;
    warn_of_model(run).await;
    Ok(())
}

/// Has the summary say that the model failed its test, or could not be given one.
pub(super) async fn warn_of_model(run: &mut ActiveRun) {
    let Some(examiner) = &run.worker.services.resolver.examiner else { return };
    run.summary.warnings.retain(|warning| !warning.id().is_some_and(|id| id.starts_with("agent-test-")));
    run.summary.warnings.extend(examiner.warning().await);
}
