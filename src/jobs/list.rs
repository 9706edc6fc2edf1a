//! The main job: load a list, and work through what is due for its rows.

pub mod estimate;
pub mod load;

use self::load::{Loaded, OpenList};
use super::backlog::Scope;
use super::research::researcher::Researcher;
use super::run::{ActiveRun, run_job};
use super::{Setup, Summary, lookup, research};

/// Runs the main job. Once the run is registered, whatever stops it is reported in the summary.
pub async fn run(list: OpenList, setup: Setup) -> anyhow::Result<Summary> {
    run_job(&list.name.clone(), setup, async |run| work_on(list, run).await).await
}

async fn work_on(list: OpenList, run: &mut ActiveRun) -> anyhow::Result<()> {
    let worker = run.worker.clone();
    let store = &worker.storage.store;
    let loading = list.load(store, worker.options.list_settings, worker.options.redo, worker.criteria.run_id);
    let Some(loaded) = run.pool.unless_interrupted(Box::pin(loading)).await else {
        return Ok(());
    };
    let Loaded { input, counts, warnings, alerts } = loaded?;
    run.summary.warnings.extend(warnings.into_iter().chain(alerts.clone()));
    run.summary.alerts = alerts;
    run.summary.load = counts;

    // Another shard may load a changed list meanwhile, which moves rows to other lines.
    let mut next_load = Some(input.load_id);
    while let Some(load_id) = next_load {
        let finder = run.finder(Scope::List(input.id));
        lookup::settle(run, &finder).await?;
        research::run(run, &finder).await?;
        let current = store.input(&input.name).await?.map(|input| input.load_id);
        next_load = current.filter(|&current| current != load_id && !run.pool.has_work_left());
    }
    let questions = worker.services.reviewer.as_ref().map(Researcher::question_names).unwrap_or_default();
    run.summary.answers = store.answered_questions(&input.name, questions).await?;
    Ok(run.prune().await?)
}
