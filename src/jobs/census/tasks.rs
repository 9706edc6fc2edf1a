//! The two pieces of a census's work: reading a cell, and checking places by id.

use std::sync::Arc;

use serde_json::Value;

use super::changes;
use super::steps::{CensusStep, Finds};
use crate::domain::failure::{Consequence, Failure, FailureKind, Stage};
use crate::engine::contain_panic;
use crate::jobs::census::cover::{Cell, CellEnd, Census};
use crate::jobs::refresh::read_again;
use crate::jobs::worker::Worker;
use crate::jobs::writer::{Changes, Done};
use crate::services::gateway::{CallOptions, Context};
use crate::store::{CellState, CensusPass, Subject};

/// The cell number under which a failed check by id is logged. No cell has it.
const CHECKS: u64 = 0;

pub(super) struct CensusWorker {
    pub worker: Arc<Worker>,
    pub census: Arc<Census>,
    pub pass: CensusPass,
}

fn stored(cell: &Cell) -> Value {
    serde_json::to_value(cell).unwrap_or_default()
}

pub(super) fn add_cells(cells: &[Cell]) -> CensusStep {
    CensusStep::AddCells(cells.iter().map(stored).collect())
}

impl CensusWorker {
    pub async fn read(self: Arc<Self>, id: u64, mut cell: Cell) -> Done {
        let (mut found, context) = (Vec::new(), self.context());
        let end = contain_panic(Stage::Census, self.census.read(&mut cell, &mut found, &context)).await;
        let update = |state| CensusStep::UpdateCell { id, state, query: stored(&cell) };
        let (steps, failure) = match end {
            Ok(CellEnd::Finished(cells)) => (vec![CensusStep::FinishCell(id), add_cells(&cells)], None),
            Ok(CellEnd::Paused) => (vec![update(CellState::Pending)], None),
            Ok(CellEnd::Capped(cells)) => {
                let message = msg!("census-gap-capped", listing = &cell.listing);
                let failure = Failure::new(Stage::Census, FailureKind::Truncated, message);
                (vec![update(CellState::Capped), add_cells(&cells)], Some(failure))
            }
            Err(failure) if failure.kind.consequence() == Consequence::Permanent => {
                (vec![update(CellState::Refused)], Some(failure))
            }
            Err(failure) if failure.is_about_row() => (vec![update(CellState::Failed)], Some(failure)),
            Err(failure) => (vec![update(CellState::Pending)], Some(failure)),
        };
        self.finish(
            id,
            Changes { readings: found, doubts: context.take_doubts(), ..Changes::default() },
            steps,
            failure,
        )
    }

    /// Searches drop a few rows, so a place is gone only when its id says so too.
    pub async fn check(self: Arc<Self>, ids: Vec<String>) -> Done {
        let mut found = Changes::default();
        match read_again(&self.worker, &ids, CallOptions::default(), &mut found).await {
            Ok(()) => {
                let checked = ids.into_iter().chain(found.relisted.iter().map(|(_, new)| new.id.clone())).collect();
                self.finish(CHECKS, found, vec![CensusStep::Checked(checked)], None)
            }
            Err(failure) => {
                let is_permanent = failure.kind.consequence() == Consequence::Permanent;
                let steps = is_permanent.then_some(CensusStep::Unverified(ids)).into_iter().collect();
                self.finish(CHECKS, Changes::default(), steps, Some(failure))
            }
        }
    }

    /// Replies from before the pass would show the world as the last one saw it.
    fn context(&self) -> Context {
        self.worker.context(CallOptions { facts_from: Some(self.pass.started_at), ..CallOptions::default() })
    }

    /// `found` is what the source said.
    fn finish(&self, cell: u64, found: Changes, steps: Vec<CensusStep>, failure: Option<Failure>) -> Done {
        let finds = Finds { census: self.census.clone(), places: found.readings.clone() };
        let census = changes(&self.pass.name, [CensusStep::Found(finds)].into_iter().chain(steps)).census;
        let mut done = Done { changes: Changes { census, ..found }, ..Done::default() };
        let subject = Subject::Census { name: self.pass.name.clone(), cell };
        match failure {
            Some(failure) => done.log(subject, &failure),
            None if cell == CHECKS => {}
            None => done.changes.resolved.push(subject),
        }
        done.count_one();
        done
    }
}
