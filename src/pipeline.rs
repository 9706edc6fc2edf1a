//! The job itself: load the list, work through what is due, and stop cleanly.

mod backlog;
pub mod census;
mod ending;
mod estimate;
mod interrupts;
mod list;
mod pool;
mod progress;
mod research;
mod services;
mod single;
mod summary;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

use chrono::{DateTime, Utc};

use self::backlog::{Backlog, Scope};
use self::ending::Phase;
pub use self::ending::{Exit, Overlap};
pub use self::estimate::{Estimate, Rates, estimate};
pub use self::interrupts::Interrupts;
pub use self::list::{ListSource, OpenList, default_name};
use self::pool::Pool;
pub use self::progress::Screen;
pub use self::services::{Meters, Services, Storage};
pub use self::single::{Found, look_up};
pub use self::summary::Summary;
use self::worker::Worker;
use crate::domain::failure::DatabaseError;
use crate::domain::period::Period;
use crate::domain::shard::Shard;
use crate::store::{Admission, Criteria, Need, PlaceChore, Run};

/// How a run goes about its work.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent switches")]
pub struct Options {
    pub shard: Option<Shard>,
    pub concurrency: usize,
    pub limit: Option<u64>,
    /// `--on-ambiguous best`.
    pub guessing: bool,
    pub redo: bool,
    pub retry_failed: bool,
    pub refresh_after: Period,
    /// Whether refreshes stop short of the monthly cap. Someone who is waiting for one keyword is not held back.
    pub refresh_spares_quota: bool,
    pub reviews_refresh_after: Period,
    pub cache_for: Period,
}

impl Options {
    fn criteria(&self, run_id: u64, started_at: DateTime<Utc>, services: &Services) -> Criteria {
        Criteria {
            run_id,
            started_at,
            refresh_after: self.refresh_after,
            judged_with: services.judged_with.clone(),
            guessing: self.guessing,
            redo: self.redo,
            retry_failed: self.retry_failed,
        }
    }

    fn review_chore(&self, started_at: DateTime<Utc>, services: &Services) -> Option<PlaceChore> {
        let edition = services.reviewer.as_ref()?.edition();
        Some(PlaceChore::Reviews { stale_before: self.reviews_refresh_after.before(started_at), edition })
    }
}

/// Everything that a run needs beside its list.
pub struct Setup {
    pub services: Services,
    pub storage: Storage,
    pub options: Options,
    pub interrupts: Interrupts,
    pub screen: Screen,
}

impl Setup {
    fn into_pool(self, run: Run) -> Pool {
        let Self { services, storage, options, interrupts, screen } = self;
        let criteria = options.criteria(run.id, run.started_at, &services);
        Pool::new(run, Arc::new(Worker { services, storage, options, criteria }), interrupts, screen)
    }
}

/// Runs the main job. Once the run is registered, whatever stops it is reported in the summary.
pub async fn run(list: OpenList, setup: Setup) -> anyhow::Result<Summary> {
    let store = setup.storage.store.clone();
    let (run, mut lock) = match store.begin_run(&list.name, setup.options.shard).await? {
        Admission::Granted(granted) => granted,
        Admission::Overlaps(rival) => return Err(Overlap(rival).into()),
    };
    let mut pool = setup.into_pool(run);
    let worked = tokio::select! {
        worked = work_on(list, &mut pool) => worked,
        lost = lock.lost() => Err(lost.into()),
    };
    let summary = match worked {
        Ok(()) => pool.finish().await?,
        Err(error) => return Err(pool.abandon(error).await),
    };
    lock.release().await?;
    Ok(summary)
}

async fn work_on(list: OpenList, pool: &mut Pool) -> anyhow::Result<()> {
    let worker = pool.worker();
    let store = &worker.storage.store;
    let Some(loaded) = pool.unless_interrupted(list.load(store, worker.criteria.run_id)).await else { return Ok(()) };
    let (input, warnings) = loaded?;
    pool.warnings.extend(warnings);

    // Another shard may load a changed list meanwhile, which takes this one's rows away.
    let mut next_load = Some(input.load_id);
    while let Some(load_id) = next_load {
        let scope = Scope::Load(load_id);
        settle_lookups(pool, &scope, &[Need::New, Need::Retry, Need::Rejudge]).await?;
        if let Some(chore) = worker.options.review_chore(worker.criteria.started_at, &worker.services) {
            pool.drain(Phase::Reviews, Backlog::of_places(&worker, &scope, chore).await?).await?;
        }
        let current = store.input(&input.name).await?.map(|input| input.load_id);
        next_load = current.filter(|&current| current != load_id && !pool.has_work_left());
    }
    pool.unless_interrupted(store.prune(worker.options.cache_for.before(Utc::now()))).await.transpose()?;
    Ok(())
}

/// New rows come first, so that they never wait for quota that a refresh has used.
async fn settle_lookups(pool: &mut Pool, scope: &Scope, first_needs: &[Need]) -> Result<(), DatabaseError> {
    let worker = pool.worker();
    let due = Backlog::count_lookups(&worker, scope).await?;
    let first = Backlog::of_lookups(&worker, scope, first_needs, &due);
    pool.drain(Phase::Lookups, first).await?;
    if !pool.is_halted(Phase::Refresh) {
        pool.drain(Phase::Refresh, Backlog::of_places(&worker, scope, PlaceChore::Refresh).await?).await?;
    }
    // A place that a refresh found gone has just made its lookups stale.
    let due = if pool.has_refreshed() { Backlog::count_lookups(&worker, scope).await? } else { due };
    pool.drain(Phase::StaleLookups, Backlog::of_lookups(&worker, scope, &[Need::Stale], &due)).await
}
