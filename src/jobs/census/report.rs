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
    /// These five are a [`Tally`] of the whole.
    trading: u64,
    not_trading: u64,
    opened: u64,
    closed: u64,
    net: i64,
    /// Those with openings or closings, the most changed first.
    pub brand_changes: Vec<Tally>,
    pub district_changes: Vec<Tally>,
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
        for total in store.census_tallies(&pass, "brand", None, false, MAX_TALLIES).await? {
            let districts = store.census_tallies(&pass, "district", Some(&total.name), false, MAX_TALLIES).await?;
            brands.push(BrandTally { total, districts });
        }
        let districts = store.census_tallies(&pass, "district", None, false, MAX_TALLIES).await?;
        let (cells_left, gaps) = store.unfinished_cells(name).await?;
        let Tally { places: trading, not_trading, opened, closed, net, .. } =
            store.census_tallies(&pass, "census", None, false, 1).await?.pop().unwrap_or_default();
        let changed = async |column| {
            let mut tallies = store.census_tallies(&pass, column, None, true, MAX_TALLIES).await?;
            tallies.retain(|tally| tally.opened + tally.closed > 0);
            Ok::<_, DatabaseError>(tallies)
        };
        let (brand_changes, district_changes) = (changed("brand").await?, changed("district").await?);
        Ok(Some(Self {
            pass,
            brands,
            districts,
            cells_left,
            gaps,
            trading,
            not_trading,
            opened,
            closed,
            net,
            brand_changes,
            district_changes,
        }))
    }

    pub fn message(&self) -> Message {
        let CensusPass { name, places, calls, .. } = &self.pass;
        let state = match (self.pass.complete, self.cells_left) {
            (true, _) => msg!("census-complete"),
            (false, 0) => msg!("census-incomplete"),
            (false, cells) => msg!("census-unfinished", cells),
        };
        let mut lines = vec![msg!("census-headline", name, places, calls, state)];
        lines.extend(
            (self.not_trading > 0)
                .then(|| msg!("census-not-trading", trading = self.trading, count = self.not_trading)),
        );
        let listed = |tallies: &[Tally]| {
            Message::phrases(tallies.iter().map(|Tally { name, places, .. }| msg!("census-tally", name, places)))
        };
        for BrandTally { total: Tally { name, places, .. }, districts } in self.brands.iter().take(BRANDS_SHOWN) {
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
        if self.opened + self.closed > 0 {
            let change =
                |opened: u64, closed: u64, net: i64| msg!("census-change", opened, closed, net = format!("{net:+}"));
            lines.push(msg!("census-since-last-pass", change = change(self.opened, self.closed, self.net)));
            let shown = [&self.brand_changes, &self.district_changes].map(|tallies| tallies.iter().take(BRANDS_SHOWN));
            for Tally { name, opened, closed, net, .. } in shown.into_iter().flatten() {
                let line = msg!("census-change-of", name, change = change(*opened, *closed, *net));
                lines.push(Message::join(["  ".into(), line], ""));
            }
        }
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
