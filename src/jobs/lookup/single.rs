//! One keyword, outside any list.

use chrono::Utc;

use crate::decisions::cases::{self, Case};
use crate::domain::failure::Stage;
use crate::domain::query::Query;
use crate::domain::run::Run;
use crate::domain::verdict::{DecidedBy, Status};
use crate::jobs::backlog::Scope;
use crate::jobs::run::ActiveRun;
use crate::jobs::{Setup, Summary, research};

/// Resolves and stores one keyword. There is no answer when a call that it needed has failed.
///
/// Lists share the stored verdict, so a guess made here is only shown: it never becomes their match.
pub async fn look_up(query: Query, mut setup: Setup) -> anyhow::Result<(Option<Case>, Summary)> {
    let store = setup.storage.store.clone();
    let lookup_id = query.lookup_id(setup.services.source.name());
    let earlier = store.lookup_progress(std::slice::from_ref(&lookup_id)).await?.remove(&lookup_id).unwrap_or_default();
    let wants_guess = std::mem::replace(&mut setup.options.guessing, earlier.state.guessing);
    setup.options.retry_failed |= earlier.status == Status::Failed;

    let mut run = Run { started_at: Utc::now(), ..Run::default() };
    run.id = store.insert_run(&run).await?;
    let mut run = ActiveRun::new(run, setup);
    let found = find(&mut run, lookup_id, query, wants_guess).await;
    run.end(found).await
}

async fn find(run: &mut ActiveRun, lookup_id: String, query: Query, wants_guess: bool) -> anyhow::Result<Option<Case>> {
    let store = run.worker.storage.store.clone();
    let finder = run.finder(Scope::One { lookup_id: lookup_id.clone(), query: Box::new(query) });
    super::settle(run, &finder).await?;
    let failures = store.open_failures(None, Some(run.writer.run.id)).await?;
    let has_failed = run.pool.has_work_left() || failures.iter().any(|group| group.stage != <&str>::from(Stage::Agent));
    let found = cases::of_lookups(&store, &[lookup_id]).await?.pop();
    let is_answered = |case: &Case| !has_failed && !matches!(case.answer.status, Status::Failed | Status::Pending);
    let Some(mut case) = found.filter(is_answered) else { return Ok(None) };

    if wants_guess
        && case.answer.status == Status::Ambiguous
        && let Some(best) = case.candidates.first()
    {
        let ids = [best.place.id.clone()];
        let mark = store.transaction(|mut transaction| async {
            transaction.mark_restaurants(&ids).await?;
            transaction.commit().await
        });
        mark.await?;
        case.place = Some((*best.place).clone());
        case.answer.place_id = Some(best.place.id.clone());
        case.answer.status = Status::Matched;
        case.answer.decided_by = Some(DecidedBy::Guess);
    } else if !wants_guess && case.answer.is_guess() {
        case.place = None;
        case.answer.place_id = None;
        case.answer.status = Status::Ambiguous;
        case.answer.decided_by = Some(DecidedBy::Rules);
    }
    if let Some(place) = &case.place {
        research::run_for(run, &place.id).await?;
    }
    Ok(Some(case))
}
