//! The counts of a census.

use serde::Serialize;

use super::{CellState, CensusPass};
use crate::sources::area::Listing;
use crate::store::sql::{Row, params, sql};
use crate::store::{Result, Store};

/// The shops of a brand, a district or a whole census.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub name: String,
    /// Those that trade.
    pub places: u64,
    /// Those that it still lists, and that are closed, suspended or missing.
    pub not_trading: u64,
    /// Those that began and ceased to trade between the latest pass and the complete one before it.
    pub opened: u64,
    pub closed: u64,
    pub net: i64,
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

    /// Its shops by `column`, of one brand or of all. The groups that changed most come first if `by_change`, else the largest.
    pub async fn census_tallies(
        &self,
        pass: &CensusPass,
        column: &'static str,
        brand: Option<&str>,
        by_change: bool,
        limit: usize,
    ) -> Result<Vec<Tally>> {
        let count = |condition: &str| format!("COUNT(CASE WHEN {condition} THEN 1 END)");
        let (opened, closed) = (count("now > was"), count("now < was"));
        let (trading, others) = (count("present = 1 AND status = 'open'"), count("present = 1 AND status <> 'open'"));
        let order = if by_change { format!("{opened} + {closed} DESC, ") } else { String::new() };
        // A shop that lies in several circles counts once.
        let query = format!(
            "SELECT label, {trading} AS n, {others} AS not_trading, {opened} AS opened, {closed} AS closed
             FROM (SELECT MIN({column}) AS label, MIN(business_status) AS status,
                          MAX(CASE WHEN gone_since IS NULL THEN 1 ELSE 0 END) AS present,
                          MAX(CASE WHEN is_trading THEN 1 ELSE 0 END) AS now,
                          MAX(CASE WHEN is_trading <> COALESCE(changed_in = $3, FALSE) THEN 1 ELSE 0 END) AS was
                   FROM census_members JOIN places ON id = place_id
                   WHERE census = $1 AND ($2 IS NULL OR brand = $2) AND (gone_since IS NULL OR changed_in = $3)
                   GROUP BY place_id) shops
             WHERE label IS NOT NULL GROUP BY label ORDER BY {order}n DESC, label LIMIT {limit}"
        );
        let read = |row: &Row| {
            let (opened, closed) = (row.number("opened")?, row.number("closed")?);
            let (name, places, not_trading) = (row.get("label")?, row.number("n")?, row.number("not_trading")?);
            Ok(Tally { name, places, not_trading, opened, closed, net: opened as i64 - closed as i64 })
        };
        self.fetch(sql(query, params![&pass.name, brand, pass.id])).await?.iter().map(read).collect()
    }
}
