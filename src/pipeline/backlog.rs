//! Feeds the pool from the database, a page at a time, with this shard's share of what is due.

use std::collections::VecDeque;
use std::sync::Arc;

use super::worker::{Task, Worker};
use crate::domain::failure::DatabaseError;
use crate::domain::query::Query;
use crate::store::{Cursor, DueLookup, DuePlace, Need, PlaceChore};

type Result<T> = std::result::Result<T, DatabaseError>;

/// Whose work it is.
#[derive(Clone)]
pub enum Scope {
    Load(u64),
    One { lookup_id: String, query: Box<Query> },
}

/// How many lookups have each need.
#[derive(Default)]
pub struct DueCounts([u64; 4]);

impl DueCounts {
    pub fn add(&mut self, need: Need) {
        self.0[need as usize] += 1;
    }

    pub fn of(&self, need: Need) -> u64 {
        self.0[need as usize]
    }
}

enum Source {
    Lookups(Need),
    Places(PlaceChore),
}

pub struct Backlog {
    /// Lookups or restaurants in all.
    pub total: u64,
    pager: Option<Pager>,
    sources: VecDeque<Source>,
    ready: VecDeque<Task>,
}

struct Pager {
    worker: Arc<Worker>,
    scope: Scope,
    cursor: Cursor,
}

impl Backlog {
    pub async fn count_lookups(worker: &Arc<Worker>, scope: &Scope) -> Result<DueCounts> {
        let (mut pager, mut counts) = (Pager::new(worker, scope), DueCounts::default());
        while !pager.cursor.finished {
            for due in pager.lookups(None).await? {
                counts.add(due.need);
            }
        }
        Ok(counts)
    }

    pub fn of_lookups(worker: &Arc<Worker>, scope: &Scope, needs: &[Need], counts: &DueCounts) -> Self {
        Self {
            total: needs.iter().map(|&need| counts.of(need)).sum(),
            pager: Some(Pager::new(worker, scope)),
            sources: needs.iter().filter(|&&need| counts.of(need) > 0).map(|&need| Source::Lookups(need)).collect(),
            ready: VecDeque::new(),
        }
    }

    pub async fn of_places(worker: &Arc<Worker>, scope: &Scope, chore: PlaceChore) -> Result<Self> {
        let (mut counter, mut total) = (Pager::new(worker, scope), 0);
        while !counter.cursor.finished {
            total += counter.places(&chore).await?.len() as u64;
        }
        let sources = (total > 0).then_some(Source::Places(chore)).into_iter().collect();
        Ok(Self { total, pager: Some(Pager::new(worker, scope)), sources, ready: VecDeque::new() })
    }

    pub fn of_one(task: Task) -> Self {
        Self { total: 1, pager: None, sources: VecDeque::new(), ready: [task].into() }
    }

    pub async fn next(&mut self) -> Result<Option<Task>> {
        while self.ready.is_empty()
            && let (Some(pager), Some(source)) = (&mut self.pager, self.sources.front())
        {
            match source {
                Source::Lookups(need) => {
                    self.ready.extend(pager.lookups(Some(*need)).await?.into_iter().map(Box::new).map(Task::Lookup));
                }
                Source::Places(chore @ PlaceChore::Refresh) => {
                    let per_call = pager.worker.services.source.ids_per_call().max(1);
                    self.ready.extend(pager.places(chore).await?.chunks(per_call).map(|due| Task::Refresh(due.into())));
                }
                Source::Places(chore) => self.ready.extend(pager.places(chore).await?.into_iter().map(Task::Reviews)),
            }
            if pager.cursor.finished {
                pager.cursor = Cursor::default();
                self.sources.pop_front();
            }
        }
        Ok(self.ready.pop_front())
    }
}

impl Pager {
    fn new(worker: &Arc<Worker>, scope: &Scope) -> Self {
        Self { worker: worker.clone(), scope: scope.clone(), cursor: Cursor::default() }
    }

    async fn lookups(&mut self, need: Option<Need>) -> Result<Vec<DueLookup>> {
        let Worker { storage, criteria, options, .. } = &*self.worker;
        match &self.scope {
            Scope::Load(load_id) => {
                let mut page = storage.store.due_lookups(*load_id, criteria, need, &mut self.cursor).await?;
                page.retain(|due| options.shard.is_none_or(|shard| shard.owns(&due.id)));
                Ok(page)
            }
            Scope::One { lookup_id, query } => {
                self.cursor.finished = true;
                let due = storage.store.due_among(vec![lookup_id.clone()], criteria).await?.into_iter();
                let wanted = due.filter(|due| need.is_none_or(|need| need == due.need));
                Ok(wanted.map(|due| DueLookup { query: (**query).clone(), ..due }).collect())
            }
        }
    }

    async fn places(&mut self, chore: &PlaceChore) -> Result<Vec<DuePlace>> {
        let Worker { storage, criteria, options, .. } = &*self.worker;
        match &self.scope {
            Scope::Load(load_id) => {
                let mut page = storage.store.due_places(*load_id, criteria, chore, &mut self.cursor).await?;
                page.retain(|due| options.shard.is_none_or(|shard| shard.owns(&due.owner)));
                Ok(page)
            }
            Scope::One { lookup_id, .. } => {
                self.cursor.finished = true;
                storage.store.due_places_among(vec![lookup_id.clone()], criteria, chore).await
            }
        }
    }
}
