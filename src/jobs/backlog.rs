//! Finds this shard's share of what is due, and reads it from the database a page at a time.

mod queue;

use std::collections::{BTreeMap, HashSet};
use std::hash::BuildHasher;

use chrono::{DateTime, TimeDelta, Utc};
use futures_util::stream::{self, StreamExt, TryStreamExt};

use self::queue::{Priorities, Queue};
use super::due::{Criteria, Need};
use crate::decisions::cases;
use crate::domain::answer::RowAnswer;
use crate::domain::failure::DatabaseError;
use crate::domain::query::Query;
use crate::domain::row::ListRow;
use crate::domain::shard::Shard;
use crate::engine::{Task, Tasks};
use crate::store::{LookupProgress, OpenTry, RowWork, Store, Subject};

type Result<T> = std::result::Result<T, DatabaseError>;

const ROWS_PER_PAGE: usize = 1000;

/// Whose work it is.
#[derive(Clone)]
pub enum Scope {
    /// By its id.
    List(u64),
    /// A lookup outside any list.
    One { source: String, query: Box<Query> },
}

/// A lookup that is due.
#[derive(Clone, Debug)]
pub struct DueLookup {
    pub id: String,
    /// Its first row. 0 outside a list.
    pub line: u64,
    pub query: Query,
    pub need: Need,
    /// The default if it was never tried.
    pub progress: LookupProgress,
    pub failure: Option<OpenTry>,
}

impl DueLookup {
    fn waiting_since(&self) -> Option<DateTime<Utc>> {
        match self.need {
            Need::Stale => self.progress.state.checked_at,
            Need::Retry => self.failure.map(|failure| failure.failed_at),
            Need::New | Need::Rejudge | Need::Recheck => None,
        }
    }
}

/// Work that belongs to a restaurant, however many rows lead to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceTask {
    Refresh,
    Research,
}

impl PlaceTask {
    pub fn subject(self, place_id: &str) -> Subject {
        match self {
            Self::Refresh => Subject::Refresh { place_id: place_id.into() },
            Self::Research => Subject::Reviews { place_id: place_id.into() },
        }
    }
}

/// A restaurant that is due.
#[derive(Clone, Debug, Default)]
pub struct DuePlace {
    pub id: String,
    /// A row that leads to it.
    pub line: u64,
    /// That row's lookup. The list's first such row decides the restaurant's shard.
    pub lookup_id: String,
    pub failure: Option<OpenTry>,
    /// When this work was last done for it.
    pub checked_at: Option<DateTime<Utc>>,
}

/// The first moment after a permanent failure. A retry ignores the model's replies from before it.
pub fn after_refusal(failure: Option<OpenTry>) -> Option<DateTime<Utc>> {
    failure.filter(|failure| failure.is_permanent).map(|failure| failure.failed_at + TimeDelta::milliseconds(1))
}

/// The due lookups of these rows, in their order.
pub async fn due_lookups(store: &Store, criteria: &Criteria, mut rows: Vec<RowWork>) -> Result<Vec<DueLookup>> {
    rows.retain(|row| row.needs_verdict);
    let ids: Vec<_> = rows.iter().map(|row| row.lookup_id.clone()).collect();
    let progress = store.lookup_progress(&ids).await?;
    let failures = store.open_tries(ids.iter().map(|id| Subject::lookup(id)).collect()).await?;
    let due = rows.into_iter().zip(failures).filter_map(|(row, failure)| {
        let progress = progress.get(&row.lookup_id);
        let need = criteria.need(progress, failure)?;
        let progress = progress.cloned().unwrap_or_default();
        Some(DueLookup { id: row.lookup_id, line: row.line, query: row.query, need, progress, failure })
    });
    Ok(due.collect())
}

/// The due restaurants of these rows, once for each row.
pub async fn due_places(
    store: &Store,
    criteria: &Criteria,
    task: PlaceTask,
    rows: &[RowWork],
) -> Result<Vec<DuePlace>> {
    let ids: Vec<_> = rows.iter().filter_map(|row| row.place_id.clone()).collect();
    let failures = store.open_tries(ids.iter().map(|id| task.subject(id)).collect()).await?;
    let (mut refreshed, mut researched) = Default::default();
    match task {
        PlaceTask::Refresh => refreshed = store.places_checked_at(&ids).await?,
        PlaceTask::Research => researched = store.research_progress(&ids).await?,
    }
    let matched = rows.iter().filter(|row| row.place_id.is_some()).zip(ids).zip(failures);
    let due = matched.filter_map(|((row, id), failure)| {
        let (is_due, checked_at) = match (task, refreshed.get(&id), researched.get(&id)) {
            (PlaceTask::Refresh, time, _) => (criteria.needs_refresh(*time?, failure), time.copied()),
            (PlaceTask::Research, _, progress) => {
                (criteria.needs_research(progress, failure), progress.map(|progress| progress.checked_at))
            }
        };
        is_due.then(|| DuePlace { id, line: row.line, lookup_id: row.lookup_id.clone(), failure, checked_at })
    });
    Ok(due.collect())
}

/// What one pass over the list found to be due.
pub type Survey = BTreeMap<Need, Queue>;

/// Finds what is due within one scope.
#[derive(Clone)]
pub struct Finder {
    pub store: Store,
    pub scope: Scope,
    pub shard: Shard,
    pub criteria: Criteria,
}

impl Finder {
    pub async fn survey(&self) -> Result<Survey> {
        let (mut survey, mut after, column) = (Survey::new(), None, self.priority_column().await?);
        while let Some(mut rows) = self.next_rows(&mut after, column.as_deref()).await? {
            rows.retain(|row| self.shard.owns(&row.lookup_id));
            let priorities = Priorities::of(&rows);
            for due in due_lookups(&self.store, &self.criteria, rows).await? {
                let queue = survey.entry(due.need).or_default();
                queue.push(&due.id, true, priorities.at(due.line), due.waiting_since(), due.line);
            }
        }
        Ok(survey)
    }

    /// Takes the lookups with these needs out of `survey`. `plan` makes the tasks for a page of them.
    pub fn lookups<C: 'static>(
        &self,
        needs: &'static [Need],
        survey: &mut Survey,
        plan: impl Fn(Vec<DueLookup>) -> Vec<Task<C>> + Clone + Send + Sync + 'static,
    ) -> Tasks<C> {
        let lines = needs.iter().filter_map(|need| survey.remove(need)).flat_map(Queue::into_lines).collect();
        self.tasks(lines, move |finder, rows| {
            let plan = plan.clone();
            async move {
                // Another run may have done some of them since the survey.
                let mut due = due_lookups(&finder.store, &finder.criteria, rows).await?;
                due.retain(|due| needs.contains(&due.need));
                Ok(plan(due))
            }
        })
    }

    /// The restaurants that are due for `task`, in the order of a queue. `plan` makes the tasks for a page of them.
    pub async fn places<C: 'static>(
        &self,
        task: PlaceTask,
        plan: impl Fn(Vec<DuePlace>) -> Vec<Task<C>> + Clone + Send + Sync + 'static,
    ) -> Result<Tasks<C>> {
        let (mut queue, mut after, column) = (Queue::default(), None, self.priority_column().await?);
        while let Some(rows) = self.next_rows(&mut after, column.as_deref()).await? {
            let priorities = Priorities::of(&rows);
            for due in due_places(&self.store, &self.criteria, task, &rows).await? {
                queue.push(&due.id, self.shard.owns(&due.lookup_id), priorities.at(due.line), due.checked_at, due.line);
            }
        }
        Ok(self.tasks(queue.into_lines().collect(), move |finder, rows| {
            let plan = plan.clone();
            async move { Ok(plan(due_places(&finder.store, &finder.criteria, task, &rows).await?)) }
        }))
    }

    fn tasks<C: 'static, F>(
        &self,
        lines: Vec<u64>,
        plan: impl Fn(Self, Vec<RowWork>) -> F + Clone + Send + Sync + 'static,
    ) -> Tasks<C>
    where
        F: Future<Output = Result<Vec<Task<C>>>> + Send,
    {
        let (total, finder) = (lines.len() as u64, self.clone());
        let pages = stream::iter(lines).chunks(ROWS_PER_PAGE).then(move |lines| {
            let (finder, plan) = (finder.clone(), plan.clone());
            async move {
                let rows = finder.rows_at(&lines).await?;
                let tasks = plan(finder, rows);
                Result::Ok(stream::iter(tasks.await?).map(Ok))
            }
        });
        Tasks { total, stream: pages.try_flatten().boxed() }
    }

    async fn priority_column(&self) -> Result<Option<String>> {
        let Scope::List(id) = self.scope else { return Ok(None) };
        let list = self.store.inputs().await?.into_iter().find(|list| list.id == id);
        Ok(list.and_then(|list| list.layout.column("priority").map(Into::into)))
    }

    /// The page that follows the line `after`, which it moves on. `None` after the last.
    async fn next_rows(&self, after: &mut Option<u64>, priority_column: Option<&str>) -> Result<Option<Vec<RowWork>>> {
        let rows = match (&self.scope, *after) {
            (Scope::List(list_id), line) => {
                self.store.work_after(*list_id, line.unwrap_or(0), ROWS_PER_PAGE, priority_column).await?
            }
            (Scope::One { .. }, None) => self.rows_at(&[]).await?,
            (Scope::One { .. }, Some(_)) => Vec::new(),
        };
        *after = rows.last().map(|row| row.line);
        Ok(after.map(|_| rows))
    }

    /// In the order of `lines`.
    async fn rows_at(&self, lines: &[u64]) -> Result<Vec<RowWork>> {
        match &self.scope {
            Scope::List(list_id) => {
                let rows = self.store.work_at(*list_id, lines).await?;
                let mut rows: BTreeMap<_, _> = rows.into_iter().map(|row| (row.line, row)).collect();
                Ok(lines.iter().filter_map(|line| rows.remove(line)).collect())
            }
            Scope::One { source, query } => {
                let case = cases::of_query(&self.store, (**query).clone(), source, self.criteria.settings).await?;
                Ok(work_of(&case.stored.row, case.stored.shown).into_iter().collect())
            }
        }
    }
}

/// What a row that is not stored would hang on, if it showed this.
pub fn work_of(row: &ListRow, shown: RowAnswer) -> Option<RowWork> {
    let (lookup_id, query) = (shown.lookup_id?, row.query()?.clone());
    Some(RowWork {
        line: row.line,
        lookup_id,
        needs_verdict: shown.needs_verdict,
        place_id: shown.answer.place_id,
        query,
        priority: None,
    })
}

/// Ids that have been met. Their hashes take far less memory than they do.
#[derive(Default)]
pub struct Seen(HashSet<u64>);

impl Seen {
    pub fn is_new(&mut self, id: &str) -> bool {
        self.0.insert(self.0.hasher().hash_one(id))
    }
}
