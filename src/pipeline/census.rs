//! A census as a job: begin or resume a pass, read its cells, and check what it did not find.

mod estimate;
mod request;
mod tasks;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, bail};
use chrono::Utc;
use futures_util::FutureExt;
use serde_json::Map;

pub use self::estimate::{CensusEstimate, estimate};
pub use self::request::{CensusRequest, Extent};
use self::tasks::CensusWorker;
use super::backlog::Backlog;
use super::ending::Phase;
use super::pool::Pool;
use super::{Options, Setup, Summary, run_job};
use crate::jobs::census::cover::Census;
use crate::services::gateway::CallOptions;
use crate::store::{CellState, CensusChange, CensusPass, CensusScope, CensusStep, Changes, latest_credible_time};

/// Cells that are read from the database at a time.
const CELLS_PER_ROUND: u64 = 2000;

/// Runs a census. Once the run is registered, whatever stops it is reported in the summary.
pub async fn run(request: &CensusRequest, setup: Setup) -> anyhow::Result<Summary> {
    let name = request.name();
    if setup.storage.store.input(&name).await?.is_some() {
        bail!(msg!("census-name-of-list", name));
    }
    run_job(&name, setup, async |pool: &mut Pool| work(request, &name, pool).await).await
}

async fn work(request: &CensusRequest, name: &str, pool: &mut Pool) -> anyhow::Result<()> {
    let worker = pool.worker();
    let store = &worker.storage.store;
    let context = worker.context(CallOptions::default());
    let Some(planned) = pool.unless_interrupted(request.plan(&worker.services, store, &context)).await else {
        return Ok(());
    };
    let (census, scope) = planned?;
    let pass = open_pass(pool, name, &census, scope).await?;
    let counter = Arc::new(CensusWorker { worker: worker.clone(), census, pass });

    let can_go_on = |pool: &Pool| !pool.is_halted(Phase::Census) && !pool.has_work_left();
    // Each round reads the cells that the last one divided.
    while can_go_on(pool) {
        let cells = store.pending_cells(name, CELLS_PER_ROUND).await?;
        if cells.is_empty() {
            let unseen = store.unseen_places(&counter.pass).await?;
            let batches = unseen.chunks(worker.services.source.ids_per_call().max(1));
            let tasks = batches.map(|ids| counter.clone().check(ids.to_vec()).boxed());
            pool.drain(Phase::Census, Backlog::of_jobs(tasks.collect())).await?;
            break;
        }
        let tasks = cells.into_iter().map(|(id, cell)| counter.clone().read(id, cell).boxed());
        pool.drain(Phase::Census, Backlog::of_jobs(tasks.collect())).await?;
    }
    pool.write(&changes(name, [CensusStep::Conclude])).await?;

    if let Some(report) = store.census_report(name).await? {
        let is_found = |brand: &String| report.brands.iter().any(|tally| tally.total.name == *brand);
        let absent = counter.census.brands().filter(|brand| report.pass.complete && !is_found(brand));
        absent.for_each(|brand| pool.warn(msg!("census-no-branch", brand)));
        pool.report(report.message(), Map::from_iter([("census".into(), serde_json::to_value(&report)?)]));
    }
    pool.unless_interrupted(store.prune(worker.options.cache_for.before(Utc::now()))).await.transpose()?;
    Ok(())
}

/// Whether a new pass takes the place of `last`. An unfinished pass is carried on, however old it is.
fn is_outdated(last: &CensusPass, revision: &str, options: &Options) -> bool {
    let stale_before = options.refresh_after.before(Utc::now());
    let is_stale = |ended_at| options.redo || ended_at < stale_before;
    last.revision != revision || last.started_at > latest_credible_time() || last.ended_at.is_some_and(is_stale)
}

/// Begins a pass if one is due, and gives it cells for the brands or centres that it lacks.
async fn open_pass(pool: &mut Pool, name: &str, census: &Census, scope: CensusScope) -> anyhow::Result<CensusPass> {
    let worker = pool.worker();
    let (store, revision) = (&worker.storage.store, worker.services.source.revision());
    let last = store.census(name).await?;
    if let Some(last) = last.as_ref().filter(|last| last.scope != scope) {
        bail!(msg!("census-other-scope", name, scope = last.scope.message()));
    }
    let begins = last.is_none_or(|last| is_outdated(&last, &revision, &worker.options));
    let wanted: HashSet<_> = census.parts().into_iter().collect();
    let counted: HashSet<_> = store.census_parts(name).await?.into_iter().collect();

    let mut steps = Vec::from_iter(begins.then_some(CensusStep::BeginPass { scope, revision }));
    steps.extend([
        CensusStep::RemoveParts(counted.difference(&wanted).cloned().collect()),
        CensusStep::AddParts(wanted.difference(&counted).cloned().collect()),
        tasks::add_cells(&census.first_cells(|part| begins || !counted.contains(part))),
        CensusStep::Retry(CellState::Failed),
    ]);
    if worker.options.retry_failed {
        steps.extend([CellState::Refused, CellState::Capped].map(CensusStep::Retry));
    }
    pool.write(&changes(name, steps)).await?;
    store.census(name).await?.context(msg!("census-forgotten", name))
}

fn changes(name: &str, steps: impl IntoIterator<Item = CensusStep>) -> Changes {
    let census = steps.into_iter().map(|step| CensusChange { census: name.to_owned(), step }).collect();
    Changes { census, ..Changes::default() }
}
