//! How a census stands.

use std::fmt;

use serde::Serialize;

use crate::domain::failure::DatabaseError;
use crate::messages::Message;
use crate::store::{CellState, CensusPass, Gap, Store, Tally};

/// A district has thousands of brands, and the view has them all.
const MAX_TALLIES: usize = 50;
const BRANDS_SHOWN: usize = 10;
const GAPS_SHOWN: usize = 10;

/// The latest pass of a census, and the places that the census holds now.
#[derive(Clone, Debug, Serialize)]
pub struct CensusReport {
    #[serde(flatten)]
    pub pass: CensusPass,
    /// The largest first, as are the districts.
    pub brands: Vec<BrandTally>,
    pub districts: Vec<Tally>,
    pub cells_left: u64,
    /// The cells that were capped or failed.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, Serialize)]
pub struct BrandTally {
    #[serde(flatten)]
    pub total: Tally,
    pub districts: Vec<Tally>,
}

impl CensusReport {
    pub async fn read(store: &Store, name: &str) -> Result<Option<Self>, DatabaseError> {
        let Some(pass) = store.census(name).await? else { return Ok(None) };
        let mut brands = Vec::new();
        for total in store.census_tallies(name, "brand", None, MAX_TALLIES).await? {
            let districts = store.census_tallies(name, "district", Some(&total.name), MAX_TALLIES).await?;
            brands.push(BrandTally { total, districts });
        }
        let districts = store.census_tallies(name, "district", None, MAX_TALLIES).await?;
        let (cells_left, gaps) = store.unfinished_cells(name).await?;
        Ok(Some(Self { pass, brands, districts, cells_left, gaps }))
    }

    pub fn message(&self) -> Message {
        let CensusPass { name, places, calls, .. } = &self.pass;
        let state = match (self.pass.complete, self.cells_left) {
            (true, _) => msg!("census-complete"),
            (false, 0) => msg!("census-incomplete"),
            (false, cells) => msg!("census-unfinished", cells),
        };
        let mut lines = vec![msg!("census-headline", name, places, calls, state)];
        let listed = |tallies: &[Tally]| {
            Message::phrases(tallies.iter().map(|Tally { name, places }| msg!("census-tally", name, places)))
        };
        for BrandTally { total: Tally { name, places }, districts } in self.brands.iter().take(BRANDS_SHOWN) {
            let line = if districts.is_empty() || self.districts.len() == 1 {
                msg!("census-tally", name, places)
            } else {
                msg!("census-brand", name, places, districts = listed(districts))
            };
            lines.push(Message::join(["  ".into(), line], ""));
        }
        lines.extend(
            (!self.districts.is_empty()).then(|| msg!("census-districts", districts = listed(&self.districts))),
        );
        for Gap { state, listing } in self.gaps.iter().take(GAPS_SHOWN) {
            let is_capped = *state == CellState::Capped;
            lines.push(if is_capped { msg!("census-gap-capped", listing) } else { msg!("census-gap-failed", listing) });
        }
        let cells = self.gaps.len().saturating_sub(GAPS_SHOWN);
        lines.extend((cells > 0).then(|| msg!("census-more-gaps", cells)));
        Message::lines(lines)
    }
}

impl fmt::Display for CensusReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(out)
    }
}
