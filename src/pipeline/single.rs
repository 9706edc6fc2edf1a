//! One keyword, outside any list.

use chrono::Utc;

use super::backlog::{Backlog, Finder, Scope};
use super::ending::Phase;
use super::pool::Pool;
use super::worker::Task;
use super::{Setup, Summary, settle_lookups};
use crate::domain::failure::Stage;
use crate::domain::query::Query;
use crate::domain::verdict::{DecidedBy, Status};
use crate::store::{Changes, DuePlace, Restaurant, Run, StoredAnswer, StoredReviews, Subject};

/// The answer to one keyword, with its restaurant.
pub struct Found {
    pub answer: StoredAnswer,
    pub restaurant: Option<Restaurant>,
    pub reviews: Option<StoredReviews>,
}

/// Resolves and stores one keyword. There is no answer when a call that it needed has failed.
///
/// Lists share the stored verdict, so a guess made here is only shown: it never becomes their match.
pub async fn look_up(query: Query, mut setup: Setup) -> anyhow::Result<(Option<Found>, Summary)> {
    let store = setup.storage.store.clone();
    let lookup_id = query.lookup_id(setup.services.source.name());
    let earlier = store.answer(&lookup_id).await?;
    let wants_guess = setup.options.guessing;
    setup.options.guessing = earlier.as_ref().is_some_and(|answer| answer.guessing);
    setup.options.retry_failed |= earlier.as_ref().is_some_and(|answer| answer.status == Status::Failed);

    let mut run = Run { started_at: Utc::now(), ..Run::default() };
    run.id = store.insert_run(&run).await?;
    let mut pool = setup.into_pool(run);
    match find(&mut pool, lookup_id, query, wants_guess).await {
        Ok(found) => Ok((found, pool.finish().await?)),
        Err(error) => Err(pool.abandon(error).await),
    }
}

async fn find(pool: &mut Pool, lookup_id: String, query: Query, wants_guess: bool) -> anyhow::Result<Option<Found>> {
    let worker = pool.worker();
    let store = &worker.storage.store;
    let scope = Scope::One { lookup_id: lookup_id.clone(), query: Box::new(query) };
    settle_lookups(pool, &Finder::new(pool.worker(), scope)).await?;
    let failures = store.open_failures(None, Some(worker.criteria.run_id)).await?;
    let has_failed = pool.has_work_left() || failures.iter().any(|group| group.stage != <&str>::from(Stage::Agent));
    let stored = store.answer(&lookup_id).await?;
    let Some(mut answer) = stored.filter(|answer| !has_failed && answer.status != Status::Failed) else {
        return Ok(None);
    };

    if wants_guess
        && answer.status == Status::Ambiguous
        && let Some(best) = answer.candidates.first()
    {
        pool.write(&Changes { places: vec![(*best.place).clone()], ..Changes::default() }).await?;
        answer.place_id = Some(best.place.id.clone());
        (answer.status, answer.decided_by) = (Status::Matched, Some(DecidedBy::Guess));
    } else if !wants_guess && answer.decided_by == Some(DecidedBy::Guess) {
        (answer.status, answer.place_id, answer.decided_by) = (Status::Ambiguous, None, Some(DecidedBy::Rules));
    }

    let (mut restaurant, mut reviews) = (None, None);
    if let Some(place_id) = &answer.place_id {
        restaurant = store.restaurant(place_id).await?;
        if worker.services.reviewer.is_some() {
            let has_failed =
                store.failed_for_good_at(&Subject::Reviews { place_id: place_id.clone() }).await?.is_some();
            if !has_failed || worker.options.retry_failed {
                let place = DuePlace { id: place_id.clone(), has_failed, ..DuePlace::default() };
                pool.drain(Phase::Reviews, Backlog::of_one(Task::Reviews(place))).await?;
            }
            reviews = store.reviews(place_id).await?;
        }
    }
    Ok(Some(Found { answer, restaurant, reviews }))
}
