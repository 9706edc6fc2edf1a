//! Feeds the pool from the database, a page at a time, with this shard's share of what is due.

use std::collections::{HashSet, VecDeque};
use std::hash::BuildHasher;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use futures_util::future::BoxFuture;
use strum::EnumCount;

use super::worker::{Done, Task, Worker};
use crate::domain::failure::DatabaseError;
use crate::domain::query::Query;
use crate::store::{Among, Criteria, DUE_PAGE, DueLookup, DuePlace, Need, PlaceChore};

type Result<T> = std::result::Result<T, DatabaseError>;

const RECHECKS_PER_TASK: usize = 50;

/// Whose work it is.
#[derive(Clone)]
pub enum Scope {
    Load(u64),
    One { lookup_id: String, query: Box<Query> },
}

/// How many lookups have each need.
#[derive(Default)]
pub struct DueCounts([u64; Need::COUNT]);

impl DueCounts {
    pub fn add(&mut self, need: Need) {
        self.0[need as usize] += 1;
    }

    pub fn of(&self, need: Need) -> u64 {
        self.0[need as usize]
    }
}

/// Lines to be taken longest waiting first, so that limited runs still reach each. They are sorted here, at 16 bytes
/// each, because a database would have to pass over the whole list for every page.
#[derive(Default)]
struct Queue(Vec<(i64, u64)>);

impl Queue {
    fn push(&mut self, since: Option<DateTime<Utc>>, line: u64) {
        self.0.push((millis(since), line));
    }

    fn into_position(mut self) -> Position {
        self.0.sort_unstable();
        Position::Queue(self.0.into_iter())
    }
}

fn millis(time: Option<DateTime<Utc>>) -> i64 {
    time.unwrap_or_default().timestamp_millis()
}

fn waiting_since(due: &DueLookup) -> Option<DateTime<Utc>> {
    match due.need {
        Need::Stale => due.checked_at,
        Need::Retry => due.failed_at,
        Need::New | Need::Rejudge | Need::Recheck => None,
    }
}

/// What one pass over the list found to be due.
#[derive(Default)]
pub struct DueLookups {
    counts: DueCounts,
    queues: [Queue; Need::COUNT],
}

/// Where the next page begins.
enum Position {
    After(u64),
    Queue(std::vec::IntoIter<(i64, u64)>),
    End,
}

impl Position {
    fn next_page(&mut self, scope: &Scope) -> Option<Among> {
        match (&mut *self, scope) {
            (Self::End, _) => None,
            (_, Scope::One { lookup_id, .. }) => {
                *self = Self::End;
                Some(Among::Ids(vec![lookup_id.clone()]))
            }
            (&mut Self::After(line), &Scope::Load(load_id)) => Some(Among::After { load_id, line }),
            (Self::Queue(queue), &Scope::Load(load_id)) => {
                let lines: Vec<_> = queue.take(DUE_PAGE).map(|(_, line)| line).collect();
                (!lines.is_empty()).then_some(Among::Lines { load_id, lines })
            }
        }
    }

    fn pass(&mut self, rows: usize, last_line: Option<u64>) {
        if matches!(self, Self::After(_)) {
            *self = last_line.filter(|_| rows == DUE_PAGE).map_or(Self::End, Self::After);
        }
    }
}

/// Finds what is due within one scope.
#[derive(Clone)]
pub struct Finder {
    worker: Arc<Worker>,
    scope: Scope,
    pub criteria: Criteria,
}

impl Finder {
    pub fn new(worker: Arc<Worker>, scope: Scope) -> Self {
        Self { criteria: worker.criteria.clone(), worker, scope }
    }

    pub async fn survey(&self) -> Result<DueLookups> {
        let (mut position, mut found) = (Position::After(0), DueLookups::default());
        while let Some(page) = self.lookup_page(&mut position, None).await? {
            for due in page {
                found.counts.add(due.need);
                if matches!(due.need, Need::Stale | Need::Retry) {
                    found.queues[due.need as usize].push(waiting_since(&due), due.line.unwrap_or_default());
                }
            }
        }
        Ok(found)
    }

    /// Takes the lookups with these needs out of `due`.
    pub fn lookups(&self, needs: &[Need], due: &mut DueLookups) -> Backlog {
        let mut backlog = Backlog { finder: Some(self.clone()), ..Backlog::default() };
        for &need in needs {
            let (count, queue) =
                (std::mem::take(&mut due.counts.0[need as usize]), std::mem::take(&mut due.queues[need as usize]));
            if count > 0 {
                let position = if queue.0.is_empty() { Position::After(0) } else { queue.into_position() };
                backlog.total += count;
                backlog.sources.push_back((Source::Lookups(need), position));
            }
        }
        backlog
    }

    /// The restaurants that are due for `chore`, longest unchecked first.
    pub async fn places(&self, chore: PlaceChore) -> Result<Backlog> {
        if matches!(chore, PlaceChore::Refresh) && !self.worker.storage.store.may_have_refreshes(&self.criteria).await?
        {
            return Ok(Backlog::default());
        }
        // Several lookups can lead to one place. Hashes of the ids take far less memory than the ids.
        let (mut position, mut queue, mut seen) = (Position::After(0), Queue::default(), HashSet::new());
        while let Some(page) = self.place_page(&mut position, &chore).await? {
            for due in page {
                if seen.insert(seen.hasher().hash_one(&due.id)) && self.owns(&due.owner) {
                    queue.push(due.checked_at, due.line);
                }
            }
        }
        let total = queue.0.len() as u64;
        let sources = (total > 0).then(|| (Source::Places(chore), queue.into_position())).into_iter().collect();
        Ok(Backlog { total, finder: Some(self.clone()), sources, ready: VecDeque::new() })
    }

    fn owns(&self, lookup_id: &str) -> bool {
        self.worker.options.shard.is_none_or(|shard| shard.owns(lookup_id))
    }

    async fn lookup_page(&self, position: &mut Position, need: Option<Need>) -> Result<Option<Vec<DueLookup>>> {
        let Some(among) = position.next_page(&self.scope) else { return Ok(None) };
        let mut page = self.worker.storage.store.due_lookups(among, &self.criteria, need).await?;
        position.pass(page.len(), page.last().and_then(|due| due.line));
        page.retain(|due| self.owns(&due.id));
        if let (Scope::One { query, .. }, Some(due)) = (&self.scope, page.first_mut()) {
            due.query = (**query).clone();
        }
        Ok(Some(page))
    }

    async fn place_page(&self, position: &mut Position, chore: &PlaceChore) -> Result<Option<Vec<DuePlace>>> {
        let Some(among) = position.next_page(&self.scope) else { return Ok(None) };
        let page = self.worker.storage.store.due_places(among, &self.criteria, chore).await?;
        position.pass(page.len(), page.last().map(|due| due.line));
        Ok(Some(page))
    }

    /// `None` after the last page.
    async fn tasks(&self, source: &Source, position: &mut Position) -> Result<Option<Vec<Task>>> {
        Ok(match source {
            Source::Lookups(need) => self.lookup_page(position, Some(*need)).await?.map(|mut page| {
                page.sort_by_key(|due| (waiting_since(due), due.line));
                match need {
                    Need::Recheck => page.chunks(RECHECKS_PER_TASK).map(|due| Task::Recheck(due.into())).collect(),
                    _ => page.into_iter().map(Box::new).map(Task::Lookup).collect(),
                }
            }),
            Source::Places(chore) => self.place_page(position, chore).await?.map(|mut page| {
                page.sort_by_key(|due| (due.checked_at, due.line));
                if matches!(chore, PlaceChore::Refresh) {
                    let per_call = self.worker.services.source.ids_per_call().max(1);
                    page.chunks(per_call).map(|due| Task::Refresh(due.into())).collect()
                } else {
                    page.into_iter().map(Task::Reviews).collect()
                }
            }),
        })
    }
}

enum Source {
    Lookups(Need),
    Places(PlaceChore),
}

/// The tasks of one phase.
#[derive(Default)]
pub struct Backlog {
    /// Lookups, restaurants or jobs in all.
    pub total: u64,
    finder: Option<Finder>,
    sources: VecDeque<(Source, Position)>,
    ready: VecDeque<Task>,
}

impl Backlog {
    pub fn of_one(task: Task) -> Self {
        Self { total: 1, ready: [task].into(), ..Self::default() }
    }

    pub fn of_jobs(jobs: Vec<BoxFuture<'static, Done>>) -> Self {
        Self { total: jobs.len() as u64, ready: jobs.into_iter().map(Task::Job).collect(), ..Self::default() }
    }

    pub async fn next(&mut self) -> Result<Option<Task>> {
        while self.ready.is_empty()
            && let (Some(finder), Some((source, position))) = (&self.finder, self.sources.front_mut())
        {
            match finder.tasks(source, position).await? {
                Some(tasks) => self.ready.extend(tasks),
                None => drop(self.sources.pop_front()),
            }
        }
        Ok(self.ready.pop_front())
    }
}
