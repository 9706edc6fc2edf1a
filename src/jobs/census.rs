//! A census as a job: begin or resume a pass, read its cells, and check what it did not find.

pub mod cover;
mod estimate;
pub mod report;
mod request;
pub mod steps;
mod tasks;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, bail};
use chrono::Utc;

use self::cover::Census;
pub use self::estimate::{CensusEstimate, estimate};
use self::report::CensusReport;
pub use self::request::{CensusRequest, Extent};
use self::steps::{CensusChange, CensusStep};
use self::tasks::CensusWorker;
use super::run::{ActiveRun, PLACE_SERVICES, Work, run_job};
use super::writer::{Changes, Task};
use super::{Options, Setup, Summary};
use crate::domain::period::latest_credible_time;
use crate::messages::Message;
use crate::services::gateway::CallOptions;
use crate::store::{CellState, CensusPass, CensusScope};

/// Cells that are read from the database at a time.
const CELLS_PER_ROUND: u64 = 2000;

/// Runs a census. Once the run is registered, whatever stops it is reported in the summary.
pub async fn run(request: &CensusRequest, setup: Setup) -> anyhow::Result<Summary> {
    let name = request.name();
    if setup.storage.store.input(&name).await?.is_some() {
        bail!(msg!("census-name-of-list", name));
    }
    run_job(&name, setup, async |run: &mut ActiveRun| work(request, &name, run).await).await
}

async fn work(request: &CensusRequest, name: &str, run: &mut ActiveRun) -> anyhow::Result<()> {
    let worker = run.worker.clone();
    let store = &worker.storage.store;
    let context = worker.context(CallOptions::default());
    let Some(planned) = run.pool.unless_interrupted(request.plan(&worker.services, store, &context)).await else {
        return Ok(());
    };
    let (census, scope) = planned?;
    let pass = open_pass(run, name, &census, scope).await?;
    let counter = Arc::new(CensusWorker { worker: worker.clone(), census: census.into(), pass });

    // Each round reads the cells that the last one divided.
    while !run.pool.is_halted(&PLACE_SERVICES) && !run.pool.has_work_left() {
        let cells = store.pending_cells(name, CELLS_PER_ROUND).await?;
        if cells.is_empty() {
            let unseen = store.unseen_places(&counter.pass).await?;
            let batches = unseen.chunks(worker.services.source.ids_per_call().max(1));
            let tasks = batches.map(|ids| Task::one(counter.clone().check(ids.to_vec())));
            run.drain(Work::Census, &PLACE_SERVICES, tasks.collect::<Vec<_>>().into()).await?;
            break;
        }
        let tasks = cells.into_iter().map(|(id, cell)| Task::one(counter.clone().read(id, cell)));
        run.drain(Work::Census, &PLACE_SERVICES, tasks.collect::<Vec<_>>().into()).await?;
    }
    run.write(changes(name, [CensusStep::Conclude])).await?;

    if let Some(report) = CensusReport::read(store, name).await? {
        let is_found = |brand: &String| report.brands.iter().any(|tally| tally.total.name == *brand);
        let absent = counter.census.brands().filter(|brand| report.pass.complete && !is_found(brand));
        run.summary.warnings.extend(absent.map(|brand| msg!("census-no-branch", brand)));
        run.summary.census = Some(report);
    }
    Ok(run.prune().await?)
}

fn describe(CensusScope { source, types, area, around, radius, .. }: &CensusScope) -> Message {
    let extent = match around.as_ref().zip(*radius) {
        Some((list, radius)) => msg!("census-scope-around", list, radius),
        None => area.clone().unwrap_or_default().into(),
    };
    msg!("census-scope", extent, types, source)
}

/// Whether a new pass takes the place of `last`. An unfinished pass is carried on, however old it is.
fn is_outdated(last: &CensusPass, revision: &str, options: &Options) -> bool {
    let stale_before = options.refresh_after.before(Utc::now());
    let is_stale = |ended_at| options.redo || ended_at < stale_before;
    last.revision != revision || last.started_at > latest_credible_time() || last.ended_at.is_some_and(is_stale)
}

/// Begins a pass if one is due, and gives it cells for the brands or centres that it lacks.
async fn open_pass(run: &mut ActiveRun, name: &str, census: &Census, scope: CensusScope) -> anyhow::Result<CensusPass> {
    let worker = run.worker.clone();
    let (store, revision) = (&worker.storage.store, worker.services.source.revision());
    let last = store.census(name).await?;
    if let Some(last) = last.as_ref().filter(|last| last.scope != scope) {
        bail!(msg!("census-other-scope", name, scope = describe(&last.scope)));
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
    run.write(changes(name, steps)).await?;
    store.census(name).await?.context(msg!("census-forgotten", name))
}

fn changes(name: &str, steps: impl IntoIterator<Item = CensusStep>) -> Changes {
    let census = steps.into_iter().map(|step| CensusChange { census: name.to_owned(), step }).collect();
    Changes { census, ..Changes::default() }
}
