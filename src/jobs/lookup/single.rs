//! One keyword, outside any list.

use chrono::Utc;

use crate::decisions::cases::{self, Case};
use crate::domain::failure::Stage;
use crate::domain::query::Query;
use crate::domain::run::Run;
use crate::domain::verdict::Status;
use crate::jobs::backlog::Scope;
use crate::jobs::run::ActiveRun;
use crate::jobs::{Setup, Summary, research};

/// Resolves and stores one keyword. There is no answer when a call that it needed has failed.
pub async fn look_up(query: Query, mut setup: Setup) -> anyhow::Result<(Option<Case>, Summary)> {
    let store = setup.storage.store.clone();
    let earlier = store.lookup_progress(&[query.lookup_id(setup.services.source.name())]).await?;
    setup.options.retry_failed |= earlier.values().any(|lookup| lookup.status == Status::Failed);

    let mut run = Run { started_at: Utc::now(), ..Run::default() };
    run.id = store.insert_run(&run).await?;
    let mut run = ActiveRun::new(run, setup);
    let found = Box::pin(find(&mut run, query)).await;
    Box::pin(run.end(found)).await
}

async fn find(run: &mut ActiveRun, query: Query) -> anyhow::Result<Option<Case>> {
    let worker = run.worker.clone();
    let (store, source) = (&worker.storage.store, worker.services.source.name());
    let finder = run.finder(Scope::One { source: source.into(), query: Box::new(query.clone()) });
    super::settle(run, &finder).await?;
    let failures = store.open_failures(None, Some(run.writer.run.id)).await?;
    let has_failed = run.pool.has_work_left() || failures.iter().any(|group| group.stage != <&str>::from(Stage::Agent));
    let case = cases::of_query(store, query, source, worker.options.list_settings).await?;
    if has_failed || matches!(case.answer.status, Status::Failed | Status::Pending) {
        return Ok(None);
    }
    if let Some(place) = &case.place {
        let mark = store.transaction(|mut transaction| async {
            transaction.mark_restaurants(std::slice::from_ref(&place.id)).await?;
            transaction.commit().await
        });
        mark.await?;
        research::run_for(run, &place.id).await?;
    }
    Ok(Some(case))
}
