//! The job itself: load the list, work through what is due, and stop cleanly.

mod backlog;
pub mod census;
mod ending;
mod estimate;
mod interrupts;
mod list;
mod lookups;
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
use serde_json::{Map, Value};

use self::backlog::{Finder, Scope};
use self::ending::Phase;
pub use self::ending::{Exit, Overlap};
pub use self::estimate::{Estimate, Rates, estimate};
pub use self::interrupts::Interrupts;
pub use self::list::*;
use self::pool::Pool;
pub use self::progress::Screen;
pub use self::services::{Services, Storage};
pub use self::single::{Found, look_up};
pub use self::summary::Summary;
use self::worker::Worker;
use crate::domain::failure::DatabaseError;
use crate::domain::period::Period;
use crate::domain::shard::Shard;
use crate::jobs::lookup::resolve::AgentMode;
use crate::jobs::research::researcher::Researcher;
use crate::messages::{Locale, Message};
use crate::store::{Admission, Criteria, Need, PlaceChore, Run};

/// Searching again can find further ids that have passed to other shops, whose rows then need a search too.
const MAX_SEARCH_ROUNDS: usize = 4;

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
    /// The language of the progress bar.
    pub locale: Locale,
}

impl Options {
    fn criteria(&self, run_id: u64, started_at: DateTime<Utc>, services: &Services) -> Criteria {
        Criteria {
            run_id,
            started_at,
            refresh_after: self.refresh_after,
            judged_with: services.judged_with.clone(),
            rules_version: services.rules_version,
            has_model: services.agent_mode != AgentMode::Never,
            guessing: self.guessing,
            redo: self.redo,
            retry_failed: self.retry_failed,
        }
    }

    fn review_chore(&self, started_at: DateTime<Utc>, services: &Services) -> Option<PlaceChore> {
        let stale_before = self.reviews_refresh_after.before(started_at);
        Some(PlaceChore::Reviews(services.reviewer.as_ref()?.due(stale_before)))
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
        storage.known.clear_cache();
        Pool::new(
            run,
            Arc::new(Worker { services, storage, options, criteria, meter: Arc::default() }),
            interrupts,
            screen,
        )
    }
}

/// Runs the main job. Once the run is registered, whatever stops it is reported in the summary.
pub async fn run(list: OpenList, setup: Setup) -> anyhow::Result<Summary> {
    run_job(&list.name.clone(), setup, async |pool| work_on(list, pool).await).await
}

/// Registers a run of the list or census `name`, holds its lock during `work`, and records how it ended.
async fn run_job(
    name: &str,
    setup: Setup,
    work: impl AsyncFnOnce(&mut Pool) -> anyhow::Result<()>,
) -> anyhow::Result<Summary> {
    let store = setup.storage.store.clone();
    let (run, mut lock) = match store.begin_run(name, setup.options.shard).await? {
        Admission::Granted(granted) => granted,
        Admission::Overlaps(rival) => return Err(Overlap(rival).into()),
    };
    let mut pool = setup.into_pool(run);
    let worked = tokio::select! {
        worked = work(&mut pool) => worked,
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
    let Some(loaded) = pool.unless_interrupted(list.load_list(store, worker.criteria.run_id)).await else {
        return Ok(());
    };
    let Loaded { input, warnings, alerts } = loaded?;
    for warning in warnings {
        pool.warn(warning);
    }
    for alert in alerts {
        pool.alert(alert);
    }
    store.set_source_of_load(input.load_id, worker.services.source.name()).await?;

    // Another shard may load a changed list meanwhile, which takes this one's rows away.
    let mut next_load = Some(input.load_id);
    while let Some(load_id) = next_load {
        let finder = Finder::new(pool.worker(), Scope::Load(load_id));
        settle_lookups(pool, &finder).await?;
        if let Some(chore) = worker.options.review_chore(worker.criteria.started_at, &worker.services) {
            pool.drain(Phase::Reviews, finder.places(chore).await?).await?;
        }
        let current = store.input(&input.name).await?.map(|input| input.load_id);
        next_load = current.filter(|&current| current != load_id && !pool.has_work_left());
    }
    count_answers(pool, &input.name).await?;
    pool.unless_interrupted(store.prune(worker.options.cache_for.before(Utc::now()))).await.transpose()?;
    Ok(())
}

/// Adds to the summary how many of the list's restaurants each question is answered for.
async fn count_answers(pool: &mut Pool, list: &str) -> Result<(), DatabaseError> {
    let worker = pool.worker();
    let names = worker.services.reviewer.as_ref().map(Researcher::question_names).unwrap_or_default();
    if !names.is_empty() {
        let counts = worker.storage.store.answered_questions(list, names).await?;
        let each = Message::phrases(counts.iter().map(|(name, count)| msg!("run-answered-question", name, count)));
        let json = counts.into_iter().map(|(name, count)| (name, count.into())).collect();
        pool.note(msg!("run-answered", each), Map::from_iter([("answers".into(), Value::Object(json))]));
    }
    Ok(())
}

/// New rows come first, so that they never wait for quota that a refresh has used.
async fn settle_lookups(pool: &mut Pool, finder: &Finder) -> Result<(), DatabaseError> {
    let mut due = finder.survey().await?;
    pool.drain(Phase::Recheck, finder.lookups(&[Need::Recheck], &mut due)).await?;
    pool.drain(Phase::Lookups, finder.lookups(&[Need::New, Need::Retry, Need::Rejudge], &mut due)).await?;
    refresh(pool, finder).await?;
    for round in 0..MAX_SEARCH_ROUNDS {
        let losses = pool.take_losses();
        if round > 0 && (!losses.any || pool.has_work_left()) {
            break;
        }
        if losses.replaced && pool.worker().services.is_source_free && !pool.has_work_left() {
            // One reused id suggests a renumbered file. Reading all of it again is free, and finds the others at once.
            let mut all = finder.clone();
            all.criteria.refresh_after = "0s".parse().unwrap_or(all.criteria.refresh_after);
            refresh(pool, &all).await?;
        }
        if losses.any {
            due = finder.survey().await?;
        }
        pool.drain(Phase::StaleLookups, finder.lookups(&[Need::Stale], &mut due)).await?;
    }
    Ok(())
}

async fn refresh(pool: &mut Pool, finder: &Finder) -> Result<(), DatabaseError> {
    if pool.is_halted(Phase::Refresh) {
        return Ok(());
    }
    pool.drain(Phase::Refresh, finder.places(PlaceChore::Refresh).await?).await
}
