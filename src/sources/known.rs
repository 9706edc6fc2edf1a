//! The places that earlier replies held.

use std::sync::Arc;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use foldhash::HashSet;

use super::Search;
use crate::domain::failure::DatabaseError;
use crate::domain::place::Place;
use crate::domain::region::{City, Level};
use crate::domain::text::fold;
use crate::matching::names::{brand_keys, split_name};

/// The largest chains have about 1,500 branches in one city.
pub const MAX_BRANCHES: usize = 2000;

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
    /// They are readable at once, and durable with the next batch of results. See [`with_all_branches`] for the ids.
    fn remember(&self, places: &[Place], with_all_branches: &[&str]);

    /// Every place of `source` seen since `since` that has a key which starts with one of `keys`, or is the start of one.
    /// `None` if there are more than `limit`, because a part of them could hide a rival.
    async fn under_keys(
        &self,
        source: &str,
        keys: &[String],
        area: Option<&City>,
        since: DateTime<Utc>,
        limit: usize,
    ) -> Result<Option<Vec<Arc<Place>>>, DatabaseError>;

    /// The same for every branch of a chain, and empty if there are too many.
    async fn of_brands(
        &self,
        source: &str,
        brand_keys: &[String],
        area: Option<&City>,
        since: DateTime<Utc>,
    ) -> Result<Vec<Arc<Place>>, DatabaseError> {
        Ok(self.under_keys(source, brand_keys, area, since, MAX_BRANCHES).await?.unwrap_or_default())
    }

    async fn covered(&self, coverage: &Coverage<'_>) -> Result<Covered, DatabaseError>;
}

/// The places of a reply that came with every other branch of their brand in their city.
///
/// That takes a search of the whole city for the brand, a branch that was returned though it lacks some of the other
/// words, and an end to the brand's places within the page. It assumes only that more of the words never rank lower.
pub fn with_all_branches<'a>(page: &'a [Place], search: &Search, has_more: bool) -> Vec<&'a str> {
    let is_whole = |city: &&City| city.level != Level::District && search.around.is_none() && search.page == 0;
    let Some(city) = search.city.as_ref().filter(is_whole) else { return Vec::new() };
    let keywords = fold(&search.keywords);
    let wanted: HashSet<_> = search.keywords.split_whitespace().flat_map(character_pairs).collect();
    let found_in = |text: &str| character_pairs(text).into_iter().filter(|pair| wanted.contains(pair)).collect();
    let found = |place: &Place| -> HashSet<_> {
        let texts = [Some(&place.name), place.address.as_ref(), place.business_area.as_ref()];
        texts.into_iter().flatten().flat_map::<HashSet<_>, _>(|text| found_in(text)).collect()
    };
    let shows_all = |place: &Place| {
        let of_brand: HashSet<_> = found_in(&split_name(&place.name).0);
        let own = found(place);
        match page.last().filter(|_| has_more).map(found) {
            Some(last) => own == of_brand && last.is_subset(&own) && last != own,
            None => own != wanted || own == of_brand,
        }
    };
    let brand =
        |place: &'a Place| Some((brand_keys(&place.name).into_iter().find(|key| keywords.contains(key))?, place));
    let branches: Vec<_> = page.iter().filter(|place| city.contains(place)).filter_map(brand).collect();
    let complete: HashSet<_> = branches.iter().filter(|(_, place)| shows_all(place)).map(|(brand, _)| brand).collect();
    branches.iter().filter(|(brand, _)| complete.contains(brand)).map(|(_, place)| place.id.as_str()).collect()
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
