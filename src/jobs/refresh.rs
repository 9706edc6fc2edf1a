//! Reading the facts of matched places again, by their ids.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::Utc;

use super::backlog::{DuePlace, Finder, PlaceTask};
use super::run::{ActiveRun, PLACE_SERVICES, Work};
use super::worker::Worker;
use super::writer::{Changes, Done, Task};
use crate::domain::failure::{Consequence, DatabaseError, Failure, Stage};
use crate::engine::contain_panic;
use crate::matching::transitions::is_relisting;
use crate::services::gateway::CallOptions;

/// Refreshes the restaurants that are due.
pub async fn run(run: &mut ActiveRun, finder: &Finder) -> Result<(), DatabaseError> {
    if run.pool.is_halted(&PLACE_SERVICES) {
        return Ok(());
    }
    let worker = run.worker.clone();
    let tasks = finder.places(PlaceTask::Refresh, move |due| {
        let task = |places: &[DuePlace]| {
            let worker = worker.clone();
            Task::many(places.into(), |places| refresh(worker, places))
        };
        due.chunks(worker.services.source.ids_per_call().max(1)).map(task).collect()
    });
    run.drain(Work::Refresh, &PLACE_SERVICES, tasks.await?).await
}

/// Adds to `changes` what the source now says of these places: their facts, their new ids, or that they are missing.
pub async fn read_again(
    worker: &Worker,
    ids: &[String],
    options: CallOptions,
    changes: &mut Changes,
) -> Result<(), Failure> {
    let stored = async { worker.storage.store.reader().await?.places(ids).await };
    let mut stored = stored.await.map_err(|error| error.into_failure(Stage::Refresh))?;
    let places: Vec<_> = ids.iter().filter_map(|id| stored.remove(id)).collect();
    let context = worker.context(CallOptions { facts_from: Some(Utc::now()), ..options });
    let found = contain_panic(Stage::Refresh, worker.services.source.read_again(&places, &context)).await?;
    for old in places.iter().filter(|old| found.iter().all(|new| new.id != old.id)) {
        let successors: HashMap<_, _> =
            found.iter().filter(|new| is_relisting(old, new)).map(|new| (&new.id, new)).collect();
        match successors.into_values().collect::<Vec<_>>()[..] {
            [new] => changes.relisted.push((old.id.clone(), new.clone())),
            _ => changes.missing.push(old.id.clone()),
        }
    }
    changes.readings.extend(found);
    changes.doubts.extend(context.take_doubts());
    Ok(())
}

async fn refresh(worker: Arc<Worker>, places: Vec<DuePlace>) -> Done {
    let mut done = Done::default();
    let mut batches = vec![&places[..]];
    while done.deferred.as_ref().is_none_or(Failure::holds_only_its_row)
        && let Some(batch) = batches.pop()
    {
        let ids: Vec<String> = batch.iter().map(|place| place.id.clone()).collect();
        let subject = |place: &DuePlace| PlaceTask::Refresh.subject(&place.id);
        match read_again(&worker, &ids, worker.refresh_options(), &mut done.changes).await {
            Ok(()) => {
                done.size += batch.len() as u64;
                done.changes.resolved.extend(batch.iter().filter(|place| place.failure.is_some()).map(subject));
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
    done.changes.tally.refreshed = done.size;
    done
}
