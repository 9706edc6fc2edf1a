//! What has happened, as it is shown: events, changed facts, failures and runs.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::title_of;
use crate::domain::event::{EventCounts, EventKind};
use crate::domain::place::split_status_mark;
use crate::domain::run::{FailureCount, Run};
use crate::output::links::amap_link;
use crate::store::{History, OpenFailure, OwnRow, Store};

const MAX_RUNS: u64 = 30;
const MAX_FAILURES: u64 = 500;
const ROWS_PER_CHANGE: usize = 5;

/// An event, or a fact that changed.
#[derive(Debug, Serialize)]
struct Change {
    at: DateTime<Utc>,
    name: String,
    /// These two are `None` once its id has passed to another shop.
    link: Option<String>,
    address: Option<String>,
    /// The event's kind, or the fact's column.
    what: String,
    before: Option<String>,
    after: Option<String>,
    /// The first of the user's rows that it is about.
    rows: Vec<RowName>,
    row_count: usize,
}

#[derive(Debug, Serialize)]
struct RowName {
    /// Only among several lists.
    list: Option<String>,
    line: u64,
    row_key: String,
    keyword: Option<String>,
}

/// Events and changed facts, newest first.
#[derive(Debug, Default, Serialize)]
pub struct ChangeLog {
    /// These two count all, not only those that are here.
    counts: EventCounts,
    fact_count: u64,
    offset: u64,
    events: Vec<Change>,
    facts: Vec<Change>,
}

impl ChangeLog {
    /// Of one list or census, or of all.
    pub async fn gather(store: &Store, name: Option<&str>, offset: u64, limit: u64) -> anyhow::Result<Self> {
        let history =
            History { name: name.map(Into::into), offset, limit: Some(limit), is_brief: true, ..History::default() };
        let (events, facts) = (store.events(&history).await?, store.fact_changes(&history).await?);
        let ids = events.iter().map(|event| &event.place_id).chain(facts.iter().map(|fact| &fact.place_id));
        let ids: Vec<_> = ids.cloned().collect();
        let places = store.reader().await?.places(&ids).await?;
        let (rows, names) = (store.rows_of_places(name, &ids).await?, list_names(store).await?);
        let row_name = |OwnRow { list, line, row_key, keyword, .. }| RowName {
            list: name.is_none().then(|| title_of(&list, &names)),
            line,
            row_key,
            keyword,
        };
        let change = |at, id: &str, name: &str, what: &str, (before, after)| {
            let place = places.get(id).filter(|place| place.tracking.replaced_at < Some(at));
            let place = place.filter(|_| what != <&str>::from(EventKind::Replaced));
            let rows = rows.get(id).map_or(&[][..], Vec::as_slice);
            Change {
                at,
                name: split_status_mark(name).0.into(),
                link: place.and_then(|place| amap_link(id, name, place.location)),
                address: place.and_then(|place| place.address.clone()),
                what: what.into(),
                before,
                after,
                rows: rows.iter().take(ROWS_PER_CHANGE).cloned().map(row_name).collect(),
                row_count: rows.len(),
            }
        };
        let events = events
            .into_iter()
            .map(|it| change(it.seen_at, &it.place_id, &it.name, it.kind.into(), (it.old_value, it.new_value)));
        let facts = facts
            .into_iter()
            .map(|it| change(it.changed_at, &it.place_id, &it.name, &it.field, (it.old_value, it.new_value)));
        let (events, facts) = (events.collect(), facts.collect());
        let (counts, fact_count) = (store.event_counts(&history).await?, store.fact_change_count(&history).await?);
        Ok(Self { counts, fact_count, offset, events, facts })
    }
}

/// Open failures and recent runs.
#[derive(Debug, Serialize)]
pub struct Activity {
    failure_kinds: Vec<FailureCount>,
    failures: Vec<OpenFailure>,
    runs: Vec<Run>,
    /// Including those that are not here.
    run_count: usize,
}

impl Activity {
    /// Of one list or census, or of all.
    pub async fn gather(store: &Store, name: Option<&str>) -> anyhow::Result<Self> {
        let mut failures = store.each_open_failure(name, MAX_FAILURES).await?;
        let (mut runs, names) = (store.recent_runs(name, MAX_RUNS).await?, list_names(store).await?);
        let lists =
            failures.iter_mut().map(|failure| &mut failure.list).chain(runs.iter_mut().map(|run| &mut run.input));
        for list in lists.flatten() {
            *list = title_of(list, &names);
        }
        let run_count = store.run_starts(name, u32::MAX.into()).await?.len();
        Ok(Self { failure_kinds: store.open_failures(name, None).await?, failures, runs, run_count })
    }
}

async fn list_names(store: &Store) -> anyhow::Result<Vec<String>> {
    Ok(store.inputs().await?.into_iter().map(|list| list.name).collect())
}
