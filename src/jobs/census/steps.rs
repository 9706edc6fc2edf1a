//! The writes that move a pass of a census on, and the events that follow from them.

use std::fmt;
use std::sync::Arc;

use chrono::Utc;
use serde_json::Value;

use super::cover::{Census, Membership};
use crate::domain::event::{Event, EventKind};
use crate::domain::failure::DatabaseError;
use crate::domain::place::Place;
use crate::store::{CellState, CensusMember, CensusScope, Connection};

const PLACES_PER_WRITE: usize = 25;

/// One write for the latest pass of a census.
#[derive(Debug)]
pub struct CensusChange {
    pub census: String,
    pub step: CensusStep,
}

/// Places that a pass has come upon. Each can lie in hundreds of circles, which are worked out only as they are written.
pub struct Finds {
    pub census: Arc<Census>,
    pub places: Vec<Place>,
}

impl Finds {
    fn members(&self, places: &[Place]) -> Vec<CensusMember> {
        let members = places.iter().flat_map(|place| {
            self.census.memberships(place).into_iter().map(|Membership { part, brand, metres }| CensusMember {
                place_id: place.id.clone(),
                seen_at: place.seen_at,
                part,
                brand,
                metres,
            })
        });
        members.collect()
    }
}

impl fmt::Debug for Finds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.places.fmt(out)
    }
}

#[derive(Debug)]
pub enum CensusStep {
    BeginPass {
        scope: CensusScope,
        revision: String,
    },
    AddParts(Vec<String>),
    RemoveParts(Vec<String>),
    AddCells(Vec<Value>),
    UpdateCell {
        id: u64,
        state: CellState,
        query: Value,
    },
    FinishCell(u64),
    /// Makes the cells in this state pending again.
    Retry(CellState),
    Found(Finds),
    /// These places were read by id. Where this pass has not found one, it is gone.
    Checked(Vec<String>),
    /// These places cannot be read by id, so they stay as they are.
    Unverified(Vec<String>),
    /// Counts the places and calls. Once no cell is pending it ends the pass, as complete if nothing else is open.
    Conclude,
}

impl CensusChange {
    pub async fn apply(&self, transaction: &mut Connection, run_id: u64) -> Result<(), DatabaseError> {
        let mut pass = transaction.latest_pass(&self.census).await?;
        let (kind, places) = match &self.step {
            CensusStep::BeginPass { scope, revision } => return pass.begin_next(scope, revision, run_id).await,
            CensusStep::AddParts(parts) => return pass.add_parts(parts).await,
            CensusStep::RemoveParts(parts) => return pass.remove_parts(parts).await,
            CensusStep::AddCells(queries) => return pass.add_cells(queries).await,
            CensusStep::UpdateCell { id, state, query } => return pass.update_cell(*id, *state, query).await,
            CensusStep::FinishCell(id) => return pass.finish_cell(*id).await,
            CensusStep::Retry(state) => return pass.retry_cells(*state).await,
            CensusStep::Found(finds) => {
                for places in finds.places.chunks(PLACES_PER_WRITE) {
                    pass.add_members(&finds.members(places)).await?;
                }
                return Ok(());
            }
            CensusStep::Unverified(place_ids) => return pass.carry_over(place_ids).await,
            CensusStep::Checked(place_ids) => (EventKind::Disappeared, pass.mark_gone(place_ids).await?),
            CensusStep::Conclude => {
                let open = pass.open_work().await?;
                let is_complete = !open.has_cells && !open.has_unseen_places;
                // A pass with only failed or capped cells left has ended. One with no cells still has places to check.
                let has_ended = is_complete || open.has_cells && !open.has_pending_cells;
                pass.claim_events(run_id).await?;
                pass.sum_up(is_complete, has_ended.then(Utc::now)).await?;
                // A part's first count is the baseline, so nothing appears in it.
                (
                    EventKind::Appeared,
                    if is_complete { pass.count_members(open.was_complete).await? } else { Vec::new() },
                )
            }
        };
        let event = |(id, name): &(String, String)| Event {
            census: Some(self.census.clone()),
            ..Event::new(kind, id, name, Utc::now())
        };
        transaction.add_events(Some(run_id), &places.iter().map(event).collect::<Vec<_>>()).await
    }
}
