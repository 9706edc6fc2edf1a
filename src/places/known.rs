//! The places that earlier replies held.

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use crate::domain::failure::DatabaseError;
use crate::domain::place::Place;
use crate::domain::region::City;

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
    /// They are readable at once, and durable with the next batch of results.
    async fn remember(&self, places: &[Place]) -> Result<(), DatabaseError>;

    /// Notes ids that the source no longer returns.
    fn forget(&self, place_ids: &[String]);

    /// Every place seen since `since` whose brand key starts with one of `brand_keys`, or is the start of one.
    /// Empty if there are too many to read, because a part of them could hide a rival.
    async fn of_brands(
        &self,
        brand_keys: &[String],
        area: Option<&City>,
        since: DateTime<Utc>,
    ) -> Result<Vec<Place>, DatabaseError>;

    async fn covered(&self, coverage: &Coverage<'_>) -> Result<Covered, DatabaseError>;
}
