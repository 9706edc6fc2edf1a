//! The places that earlier replies held.

use std::sync::Arc;

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use crate::domain::failure::DatabaseError;
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::domain::text::fold;

/// The question whether a complete census covers an area.
#[derive(Clone, Copy, Debug)]
pub struct Coverage<'a> {
    pub source: &'a str,
    pub types: &'a str,
    pub area: &'a City,
    /// A pass that began earlier does not count.
    pub since: DateTime<Utc>,
}

/// What complete censuses cover in an area.
#[derive(Clone, Debug, Default)]
pub struct Covered {
    pub every_place: bool,
    pub brands: Vec<String>,
}

/// Where the places of a paid source are kept.
#[async_trait]
pub trait KnownPlaces: Send + Sync {
    /// They are readable at once, and durable with the next batch of results. See [`may_have_twins`] for the ids.
    fn remember(&self, places: &[Place], may_have_twins: &[&str]);

    /// Every place of `source` seen since `since` whose brand key starts with one of `brand_keys`, or is the start of one.
    /// Empty if there are too many to read, because a part of them could hide a rival.
    async fn of_brands(
        &self,
        source: &str,
        brand_keys: &[String],
        area: Option<&City>,
        since: DateTime<Utc>,
    ) -> Result<Vec<Arc<Place>>, DatabaseError>;

    async fn covered(&self, coverage: &Coverage<'_>) -> Result<Covered, DatabaseError>;
}

/// The places of a full page that may have come without another place of the same name.
///
/// Equal names rank together, unless the page ends between them or the keywords also occur in the address of one.
pub fn may_have_twins<'a>(page: &'a [Place], keywords: &str) -> Vec<&'a str> {
    let wanted: Vec<_> = keywords.split_whitespace().flat_map(character_pairs).collect();
    let ranks_by_address = |place: &&Place| {
        [&place.address, &place.business_area].into_iter().flatten().any(|text| {
            let folded = fold(text);
            let mut pairs = folded.chars().zip(folded.chars().skip(1));
            pairs.any(|pair| wanted.contains(&pair) && !character_pairs(&place.name).contains(&pair))
        })
    };
    page.iter().filter(ranks_by_address).chain(page.last()).map(|place| place.id.as_str()).collect()
}

/// The distinct pairs of neighbouring characters in the folded text, which is roughly what a search matches on.
pub fn character_pairs(text: &str) -> Vec<(char, char)> {
    let folded = fold(text);
    let mut pairs = Vec::with_capacity(folded.len());
    for pair in folded.chars().zip(folded.chars().skip(1)) {
        if !pairs.contains(&pair) {
            pairs.push(pair);
        }
    }
    pairs
}
