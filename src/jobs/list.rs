//! The main job: load a list, and work through what is due for its rows.

pub mod estimate;
pub mod load;

use self::load::datum::{self, Votes};
use self::load::{Loaded, OpenList};
use super::backlog::{Finder, Scope};
use super::research::researcher::Researcher;
use super::run::{ActiveRun, run_job};
use super::{Setup, Summary, lookup, research};
use crate::decisions::differences;

/// So many lookups are enough to show the datum of a list's coordinates.
const TRIAL_LOOKUPS: u64 = 100;

/// Runs the main job. Once the run is registered, whatever stops it is reported in the summary.
pub async fn run(list: OpenList, setup: Setup) -> anyhow::Result<Summary> {
    run_job(&list.name.clone(), setup, async |run| work_on(list, run).await).await
}

async fn work_on(list: OpenList, run: &mut ActiveRun) -> anyhow::Result<()> {
    let worker = run.worker.clone();
    let store = &worker.storage.store;
    let layout = list.layout.clone();
    let loading = list.load(store, worker.options.list_settings, worker.options.redo, worker.criteria.run_id);
    let Some(loaded) = run.pool.unless_interrupted(Box::pin(loading)).await else {
        return Ok(());
    };
    let Loaded { input, counts, warnings, alerts } = loaded?;
    run.summary.warnings.extend(warnings.into_iter().chain(alerts.clone()));
    run.alert(alerts).await?;
    run.summary.load = counts;
    // Done before the lookups, when a new list has nothing to compare. Each match is then compared as it is stored.
    differences::catch_up(store, &input).await?;

    let check_datum = async |run: &mut ActiveRun| {
        if layout.lacks_datum {
            let correcting = datum::correct(store, &input.name, &layout.recognised, worker.criteria.run_id);
            let notice = run.pool.unless_interrupted(Box::pin(correcting)).await.transpose()?;
            run.summary.warnings.extend(notice.flatten());
        }
        anyhow::Ok(())
    };
    // A long list is tried on a sample first, so that few rows are searched for in the wrong datum and then again.
    let is_whole = worker.options.shard.is_none() && worker.options.limit.is_none();
    if let Ok(shard) = format!("0/{}", input.rows / TRIAL_LOOKUPS).parse()
        && layout.lacks_datum
        && is_whole
        && counts.is_some()
        && Votes::of_list(store, &input).await?.are_too_few()
    {
        let sample = Finder { shard, ..run.finder(Scope::List(input.id)) };
        lookup::settle(run, &sample).await?;
        check_datum(run).await?;
    }

    // Another shard may load a changed list meanwhile, which moves rows to other lines. Another datum is a load too.
    let mut next_load = Some(input.load_id);
    while let Some(load_id) = next_load {
        let finder = run.finder(Scope::List(input.id));
        lookup::settle(run, &finder).await?;
        if run.takes_second_turn() {
            lookup::settle(run, &finder).await?;
        }
        check_datum(run).await?;
        research::run(run, &finder).await?;
        let current = store.input(&input.name).await?;
        if let Some(list) = &current {
            differences::catch_up(store, list).await?;
        }
        next_load = current.map(|list| list.load_id).filter(|&current| current != load_id && !run.pool.has_work_left());
    }
    let questions = worker.services.reviewer.as_ref().map(Researcher::question_names).unwrap_or_default();
    run.summary.answers = store.answered_questions(&input.name, questions).await?;
    Ok(run.prune().await?)
}
