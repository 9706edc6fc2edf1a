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
    let Some(loaded) = run.pool.unless_interrupted(list.load_list(store, worker.criteria.run_id)).await else {
        return Ok(());
    };
    let Loaded { input, warnings, alerts } = loaded?;
    run.summary.warnings.extend(warnings.into_iter().chain(alerts.clone()));
    run.summary.alerts = alerts;
    store.set_source_of_load(input.load_id, worker.services.source.name()).await?;

    // Another shard may load a changed list meanwhile, which takes this one's rows away.
    let mut next_load = Some(input.load_id);
    while let Some(load_id) = next_load {
        let finder = run.finder(Scope::Load(load_id));
        lookup::settle(run, &finder).await?;
        research::run(run, &finder).await?;
        let current = store.input(&input.name).await?.map(|input| input.load_id);
        next_load = current.filter(|&current| current != load_id && !run.pool.has_work_left());
    }
    let questions = worker.services.reviewer.as_ref().map(Researcher::question_names).unwrap_or_default();
    run.summary.answers = store.answered_questions(&input.name, questions).await?;
    Ok(run.prune().await?)
}
