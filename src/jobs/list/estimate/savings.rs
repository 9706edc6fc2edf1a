//! What known places, and a census, would save a list. It is judged from the first rows that are due.

use std::collections::BTreeMap;

use serde::Serialize;

use super::SEARCHES_PER_LOOKUP;
use crate::domain::failure::DatabaseError;
use crate::domain::query::Query;
use crate::jobs::lookup::resolve::Resolver;

/// Each costs a query of the database.
const MAX_ROWS_TRIED: u64 = 5000;
/// After so many rows of one chain, replies have held most of its other branches.
const ROWS_BEFORE_REUSE: u64 = 25;
const SHARE_REUSED_IN_CHAIN: f64 = 0.6;
/// With fewer rows of one chain or district, a census would save too little to mention.
const LEAST_ROWS_OF_CHAIN: u64 = 50;
const LEAST_ROWS_OF_DISTRICT: u64 = 200;
/// What a census brings in at worst.
const PLACES_PER_SEARCH: f64 = 7.0;
const MAX_HINTS: usize = 5;

/// A census that may cost less than the rows that it would settle.
#[derive(Debug, Serialize)]
pub struct CensusHint {
    pub city: String,
    pub brand: Option<String>,
    pub rows: u64,
    /// It is cheaper if it finds no more places than this.
    pub up_to_places: u64,
}

#[derive(Default)]
struct Group {
    rows: u64,
    /// Those that the reply to another row of the chain can settle.
    confirmable: u64,
}

impl Group {
    fn reused_in_chain(&self) -> u64 {
        (self.confirmable.saturating_sub(ROWS_BEFORE_REUSE) as f64 * SHARE_REUSED_IN_CHAIN) as u64
    }
}

#[derive(Default)]
pub(super) struct Savings {
    tried: u64,
    known: u64,
    /// Rows that need a search, by city and brand, and by district with no brand.
    groups: BTreeMap<(String, Option<String>), Group>,
}

impl Savings {
    pub async fn add(&mut self, query: &Query, resolver: &Resolver) -> Result<(), DatabaseError> {
        if self.tried == MAX_ROWS_TRIED {
            return Ok(());
        }
        self.tried += 1;
        let preview = resolver.preview(query).await?;
        if preview.is_known {
            self.known += 1;
            return Ok(());
        }
        let chain = query.city.clone().zip(preview.chain).map(|(city, brand)| (city, Some(brand)));
        for group in chain.into_iter().chain(preview.district.map(|district| (district, None))) {
            let group = self.groups.entry(group).or_default();
            group.rows += 1;
            group.confirmable += u64::from(preview.is_confirmable);
        }
        Ok(())
    }

    /// How many of `lookups` need no search.
    pub fn reused(&self, lookups: u64) -> u64 {
        let chains = self.groups.iter().filter(|((_, brand), _)| brand.is_some());
        let shared: u64 = chains.map(|(_, group)| group.reused_in_chain()).sum();
        (self.known + shared) * lookups / self.tried.max(1)
    }

    /// The largest first.
    pub fn hints(&self) -> Vec<CensusHint> {
        let mut hints = Vec::new();
        for ((city, brand), group) in &self.groups {
            let rows = group.rows;
            let (least, searched) = if brand.is_some() {
                (LEAST_ROWS_OF_CHAIN, rows - group.reused_in_chain())
            } else {
                (LEAST_ROWS_OF_DISTRICT, rows)
            };
            if rows >= least {
                let up_to_places = (searched as f64 * SEARCHES_PER_LOOKUP * PLACES_PER_SEARCH) as u64;
                hints.push(CensusHint { city: city.clone(), brand: brand.clone(), rows, up_to_places });
            }
        }
        hints.sort_by_key(|hint| std::cmp::Reverse(hint.rows));
        hints.truncate(MAX_HINTS);
        hints
    }
}
