//! The counts of a census.

use serde::Serialize;

use super::CellState;
use crate::sources::area::Listing;
use crate::store::sql::{params, sql};
use crate::store::{Result, Store};

#[derive(Clone, Debug, Serialize)]
pub struct Tally {
    pub name: String,
    pub places: u64,
}

/// A cell that was capped or failed.
#[derive(Clone, Debug, Serialize)]
pub struct Gap {
    pub state: CellState,
    #[serde(flatten)]
    pub listing: Listing,
}

impl Store {
    /// How many cells are pending, and the gaps.
    pub async fn unfinished_cells(&self, census: &str) -> Result<(u64, Vec<Gap>)> {
        let pending = "SELECT COUNT(*) AS n FROM census_cells WHERE census = $1 AND state = 'pending'";
        let query = "SELECT state, CAST(query AS TEXT) AS query FROM census_cells
                     WHERE census = $1 AND state <> 'pending' ORDER BY id";
        let mut gaps = Vec::new();
        for row in self.fetch(sql(query, params![census])).await? {
            gaps.push(Gap { state: row.word("state")?.unwrap_or(CellState::Failed), listing: row.json("query")? });
        }
        Ok((self.count(sql(pending, params![census])).await?, gaps))
    }

    /// Its places by `column`, the largest group first, of one brand or of all.
    pub async fn census_tallies(
        &self,
        census: &str,
        column: &'static str,
        brand: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Tally>> {
        let query = format!(
            "SELECT {column} AS label, COUNT(DISTINCT place_id) AS n FROM census_places
             WHERE census = $1 AND ($2 IS NULL OR brand = $2) AND gone_since IS NULL AND {column} IS NOT NULL
             GROUP BY {column} ORDER BY n DESC, label LIMIT {limit}"
        );
        let rows = self.fetch(sql(query, params![census, brand])).await?;
        rows.iter().map(|row| Ok(Tally { name: row.get("label")?, places: row.number("n")? })).collect()
    }
}
