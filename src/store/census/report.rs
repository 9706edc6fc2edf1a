//! How a census stands.

use std::fmt;

use serde::Serialize;

use super::{CellState, CensusPass};
use crate::messages::Message;
use crate::sources::area::Listing;
use crate::store::sql::{params, sql};
use crate::store::{Result, Store};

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
pub struct Tally {
    pub name: String,
    pub places: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct BrandTally {
    #[serde(flatten)]
    pub total: Tally,
    pub districts: Vec<Tally>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    pub state: CellState,
    #[serde(flatten)]
    pub listing: Listing,
}

impl Store {
    pub async fn census_report(&self, name: &str) -> Result<Option<CensusReport>> {
        let Some(pass) = self.census(name).await? else { return Ok(None) };
        let mut brands = Vec::new();
        for total in self.tallies(name, "brand", None).await? {
            brands.push(BrandTally { districts: self.tallies(name, "district", Some(&total.name)).await?, total });
        }
        let pending = "SELECT COUNT(*) AS n FROM census_cells WHERE census = $1 AND state = 'pending'";
        let query = "SELECT state, CAST(query AS TEXT) AS query FROM census_cells
                     WHERE census = $1 AND state <> 'pending' ORDER BY id";
        let mut gaps = Vec::new();
        for row in self.fetch(sql(query, params![name])).await? {
            gaps.push(Gap { state: row.word("state")?.unwrap_or(CellState::Failed), listing: row.json("query")? });
        }
        let (districts, cells_left) =
            (self.tallies(name, "district", None).await?, self.count(sql(pending, params![name])).await?);
        Ok(Some(CensusReport { pass, brands, districts, cells_left, gaps }))
    }

    async fn tallies(&self, census: &str, column: &str, brand: Option<&str>) -> Result<Vec<Tally>> {
        let query = format!(
            "SELECT {column} AS label, COUNT(DISTINCT place_id) AS n FROM census_places
             WHERE census = $1 AND ($2 IS NULL OR brand = $2) AND gone_since IS NULL AND {column} IS NOT NULL
             GROUP BY {column} ORDER BY n DESC, label LIMIT {MAX_TALLIES}"
        );
        let rows = self.fetch(sql(query, params![census, brand])).await?;
        rows.iter().map(|row| Ok(Tally { name: row.get("label")?, places: row.number("n")? })).collect()
    }
}

impl CensusReport {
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
