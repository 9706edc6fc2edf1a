//! Reading the facts of matched places again, by their ids.

use std::sync::Arc;

use super::backlog::{DuePlace, Finder, PlaceTask};
use super::run::{ActiveRun, PLACE_SERVICES};
use super::worker::Worker;
use super::writer::{Done, Task};
use crate::domain::failure::{Consequence, DatabaseError, Failure, Stage};
use crate::engine::contain_panic;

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
    run.drain("refresh", &PLACE_SERVICES, tasks.await?).await
}

async fn refresh(worker: Arc<Worker>, places: Vec<DuePlace>) -> Done {
    let context = worker.context(worker.refresh_options());
    let mut done = Done::default();
    let mut batches = vec![&places[..]];
    while done.deferred.as_ref().is_none_or(Failure::holds_only_its_row)
        && let Some(batch) = batches.pop()
    {
        let ids: Vec<String> = batch.iter().map(|place| place.id.clone()).collect();
        let subject = |place: &DuePlace| PlaceTask::Refresh.subject(&place.id);
        match contain_panic(Stage::Refresh, worker.services.source.details(&ids, &context)).await {
            Ok(mut found) => {
                done.size += batch.len() as u64;
                found.retain(|place| ids.contains(&place.id));
                done.changes.missing.extend(ids.into_iter().filter(|id| found.iter().all(|place| place.id != *id)));
                done.changes.readings.extend(found);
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
