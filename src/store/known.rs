//! The `known_places` table: every place that a reply held.

mod buffer;
mod cache;

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::Serialize;

pub use self::buffer::KnownPlaceBuffer;
use super::facts::{FACTS, PlaceFacts};
use super::sql::{Connection, Dialect, Param, Row, Sql, or_update, params, sql};
use super::{Result, Store, latest_credible_time};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::region::{City, code_prefix};
use crate::domain::text::{simplify, tidy};
use crate::matching::names::brand_keys;
use crate::sources::area::Rectangle;

/// Small enough that other writers never wait long.
const ROWS_PER_DELETE: usize = 2000;

/// A row of `known_places`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KnownPlace {
    pub id: String,
    #[serde(flatten)]
    pub facts: PlaceFacts,
    pub first_seen_at: DateTime<Utc>,
    pub last_seen_at: DateTime<Utc>,
}

/// Which known places to read.
#[derive(Clone, Debug, Default)]
pub struct PlaceFilter {
    /// `amap` or `local:NAME`.
    pub source: String,
    /// Each word must occur in the name, an alias, the type, the dishes, the address or the business area.
    pub words: String,
    pub city: Option<City>,
    /// A centre and metres.
    pub circle: Option<(Point, u32)>,
    pub seen_since: DateTime<Utc>,
}

impl From<Place> for KnownPlace {
    fn from(place: Place) -> Self {
        Self { id: place.id.clone(), first_seen_at: place.seen_at, last_seen_at: place.seen_at, facts: place.into() }
    }
}

impl KnownPlace {
    fn read(row: &Row) -> Result<Self> {
        let (first_seen_at, last_seen_at) = (row.get("first_seen_at")?, row.get("last_seen_at")?);
        Ok(Self { id: row.get("id")?, facts: PlaceFacts::read(row)?, first_seen_at, last_seen_at })
    }

    pub fn to_place(&self) -> Place {
        self.facts.clone().into_place(self.id.clone(), self.last_seen_at)
    }
}

/// A place on its way in, with the keys that index it.
#[derive(Clone, Debug)]
pub(super) struct IndexedPlace {
    place: Arc<Place>,
    keys: Vec<String>,
    /// The [`initials`] of `keys`.
    initials: u128,
    may_have_twin: bool,
}

/// One bit for each first character, which rules out most unrelated keys without reading them.
fn initials(keys: &[String]) -> u128 {
    keys.iter().filter_map(|key| key.chars().next()).fold(0, |bits, first| bits | 1 << (u32::from(first) % u128::BITS))
}

impl IndexedPlace {
    pub fn new(place: &Place, may_have_twin: bool) -> Self {
        let keys = brand_keys(&place.name);
        Self { initials: initials(&keys), keys, place: place.clone().into(), may_have_twin }
    }

    fn params(&self) -> [Param; 25] {
        let Self { place, may_have_twin, .. } = self;
        let rest = params![place.seen_at, None::<DateTime<Utc>>, &place.id, place.seen_at, *may_have_twin];
        PlaceFacts::from(Place::clone(place)).into_row(rest)
    }
}

/// The least and the greatest adcode within `area`.
fn adcode_range(area: &City) -> Option<(String, String)> {
    let prefix = code_prefix(area.adcode.as_deref()?);
    Some((format!("{prefix:0<6}"), format!("{prefix:9<6}")))
}

impl Store {
    /// The next page, by id, of the places that pass `filter`. Empty after the last.
    pub async fn search_known(&self, filter: &PlaceFilter, after: Option<&str>, limit: u64) -> Result<Vec<KnownPlace>> {
        let mut after = after.unwrap_or_default().to_owned();
        loop {
            let rows = self.fetch(filter.page(&after, limit)).await?;
            let mut places = rows.iter().map(KnownPlace::read).collect::<Result<Vec<_>>>()?;
            let Some(last) = places.last() else { return Ok(places) };
            after.clone_from(&last.id);
            places.retain(|place| filter.is_in_area(&place.facts));
            if !places.is_empty() {
                return Ok(places);
            }
        }
    }

    /// Deletes the places last seen before `cutoff` that no match, candidate or census needs.
    pub(super) async fn prune_places(&self, cutoff: DateTime<Utc>) -> Result<()> {
        self.prune_candidates(cutoff).await?;
        let unneeded = "last_seen_at < $1
            AND NOT EXISTS (SELECT 1 FROM restaurants r WHERE r.id = known_places.id)
            AND NOT EXISTS (SELECT 1 FROM candidate_places c WHERE c.id = known_places.id)
            AND NOT EXISTS (SELECT 1 FROM census_members m WHERE m.place_id = known_places.id)";
        let select =
            format!("SELECT id FROM known_places WHERE id > $2 AND {unneeded} ORDER BY id LIMIT {ROWS_PER_DELETE}");
        let delete = format!("DELETE FROM known_places WHERE {} AND {unneeded}", self.dialect().among("id", 2));
        let mut after = String::new();
        loop {
            let rows = self.fetch(sql(&select, params![cutoff, &after])).await?;
            let ids = rows.iter().map(|row| row.get("id")).collect::<Result<Vec<String>>>()?;
            let Some(last) = ids.last() else { break };
            after.clone_from(last);
            self.execute(sql(&delete, params![cutoff, ids])).await?;
        }
        if !after.is_empty() {
            let orphans = "DELETE FROM known_names
                           WHERE NOT EXISTS (SELECT 1 FROM known_places k WHERE k.id = known_names.place_id)";
            self.execute(sql(orphans, [])).await?;
        }
        Ok(())
    }

    async fn prune_candidates(&self, cutoff: DateTime<Utc>) -> Result<()> {
        let old = "SELECT id FROM candidate_places WHERE seen_at < $1";
        if self.fetch(sql(format!("{old} LIMIT 1"), params![cutoff])).await?.is_empty() {
            return Ok(());
        }
        let elements = if self.dialect() == Dialect::Sqlite { "json_each" } else { "jsonb_array_elements" };
        let unnamed = format!("{old} EXCEPT SELECT c.value ->> 'id' FROM lookups l, {elements}(l.candidates) c");
        // Read outside a transaction, since it passes over every lookup.
        let rows = self.fetch(sql(unnamed, params![cutoff])).await?;
        let delete = format!("DELETE FROM candidate_places WHERE seen_at < $1 AND {}", self.dialect().among("id", 2));
        for rows in rows.chunks(ROWS_PER_DELETE) {
            let ids = rows.iter().map(|row| row.get("id")).collect::<Result<Vec<String>>>()?;
            self.execute(sql(&delete, params![cutoff, ids])).await?;
        }
        Ok(())
    }
}

impl PlaceFilter {
    fn page(&self, after: &str, limit: u64) -> Sql {
        let mut values = Vec::from(params![after, limit, &format!("{}:", self.source), self.seen_since]);
        let mut conditions = vec!["id > $1 AND SUBSTR(id, 1, LENGTH($3)) = $3 AND last_seen_at >= $4".to_owned()];
        let mut bind = |value: Param| {
            values.push(value);
            format!("${}", values.len())
        };
        if let Some((low, high)) = self.city.as_ref().and_then(adcode_range) {
            let (low, high) = (bind((&low).into()), bind((&high).into()));
            conditions.push(format!("(adcode IS NULL OR adcode BETWEEN {low} AND {high})"));
        }
        if let Some((centre, metres)) = self.circle {
            let Rectangle { west, south, east, north } = Rectangle::around(centre, metres.into());
            let [west, south, east, north] = [west, south, east, north].map(|degrees| bind(degrees.into()));
            conditions.push(format!("lat BETWEEN {south} AND {north} AND lng BETWEEN {west} AND {east}"));
        }
        let texts = ["name", "alias", "category", "cuisine", "dishes", "address", "business_area"];
        let text = texts.map(|column| format!("COALESCE({column}, '')")).join(" || ' ' || ");
        for word in simplify(&tidy(&self.words)).to_ascii_lowercase().split_whitespace() {
            // REPLACE, because a word may hold the wildcards of LIKE.
            conditions.push(format!("REPLACE(LOWER({text}), {}, '') <> LOWER({text})", bind(word.into())));
        }
        let conditions = conditions.join(" AND ");
        sql(
            format!("SELECT * FROM known_places WHERE {conditions} AND missing_since IS NULL ORDER BY id LIMIT $2"),
            values,
        )
    }

    fn is_in_area(&self, facts: &PlaceFacts) -> bool {
        let is_within = |(centre, metres): (Point, u32)| {
            facts.location().is_some_and(|point| point.metres_to(centre) <= metres.into())
        };
        let (adcode, city, district) = (facts.adcode.as_deref(), facts.city.as_deref(), facts.district.as_deref());
        self.circle.is_none_or(is_within) && self.city.as_ref().is_none_or(|area| area.covers(adcode, city, district))
    }
}

/// Stores what is newer than the stored row. It replaces every fact, so an id that passed to another shop keeps none.
pub(super) async fn upsert(connection: &mut Connection, places: &[Arc<IndexedPlace>]) -> Result<()> {
    // Postgres refuses to update a row twice in one statement.
    let distinct: BTreeMap<_, _> = places.iter().map(|indexed| (&indexed.place.id, &**indexed)).collect();
    let rows = distinct.values().copied().map(IndexedPlace::params).collect();
    let columns = format!("{FACTS}, last_seen_at, missing_since");
    // A time from the future was written under a wrong clock.
    let latest = latest_credible_time().format("%Y-%m-%dT%H:%M:00.000Z");
    let is_newer =
        format!("excluded.last_seen_at > known_places.last_seen_at OR known_places.last_seen_at > '{latest}'");
    let if_newer = format!(
        "{}, may_have_twin = known_places.may_have_twin AND excluded.may_have_twin WHERE {is_newer}",
        or_update("(id)", &columns)
    );
    connection.insert(&format!("known_places ({columns}, id, first_seen_at, may_have_twin)"), rows, &if_newer).await?;

    let mut names = Vec::new();
    for IndexedPlace { place, keys, .. } in distinct.values() {
        names
            .extend(place.adcode.iter().flat_map(|adcode| keys.iter().map(move |key| params![key, adcode, &place.id])));
    }
    connection.insert("known_names (brand_key, adcode, place_id)", names, "ON CONFLICT DO NOTHING").await
}
