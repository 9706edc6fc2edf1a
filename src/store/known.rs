//! Finding stored places by brand, words or area, and pruning those that nothing needs.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};

use super::places::read_place;
use super::sql::{Connection, Dialect, Param, Sql, params, sql};
use super::{Result, Store};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::region::{City, code_prefix};
use crate::domain::text::{simplify, tidy};
use crate::sources::area::Rectangle;

/// Small enough that other writers never wait long.
const ROWS_PER_DELETE: usize = 2000;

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

/// The least and the greatest adcode within `area`.
fn adcode_range(area: &City) -> Option<(String, String)> {
    let prefix = code_prefix(area.adcode.as_deref()?);
    Some((format!("{prefix:0<6}"), format!("{prefix:9<6}")))
}

impl Store {
    /// The next page, by id, of the places that pass `filter`. Empty after the last.
    pub async fn search_known(&self, filter: &PlaceFilter, after: Option<&str>, limit: u64) -> Result<Vec<Place>> {
        let mut after = after.unwrap_or_default().to_owned();
        loop {
            let rows = self.fetch(filter.page(&after, limit)).await?;
            let mut places = rows.iter().map(read_place).collect::<Result<Vec<_>>>()?;
            let Some(last) = places.last() else { return Ok(places) };
            after.clone_from(&last.id);
            places.retain(|place| filter.is_in_area(place));
            if !places.is_empty() {
                return Ok(places);
            }
        }
    }

    /// The places indexed under one of `keys`, under a beginning of one, or under a longer key that starts with one.
    /// `None` if there are more than `limit`, which takes no longer to find out among a thousand than among a hundred.
    pub async fn places_under(&self, keys: &[String], area: Option<&City>, limit: usize) -> Result<Option<Vec<Place>>> {
        let (low, high) = area.and_then(adcode_range).unwrap_or_else(|| ("000000".into(), "999999".into()));
        let beginnings = keys.iter().flat_map(|key| key.char_indices().skip(1).filter_map(|(at, _)| key.get(..at)));
        let beginnings: Vec<_> = beginnings.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect();
        let mut values = Vec::from(params![&low, &high, beginnings]);
        let mut conditions = vec![self.dialect().among("brand_key", 3)];
        for key in keys {
            values.extend(params![key, &format!("{key}{}", char::MAX)]);
            conditions.push(format!("brand_key BETWEEN ${} AND ${}", values.len() - 1, values.len()));
        }
        let select = |condition| {
            let found = format!("SELECT place_id FROM known_names WHERE {condition} AND adcode BETWEEN $1 AND $2");
            format!("SELECT place_id FROM ({found} LIMIT {}) found", limit + 1)
        };
        let selects: Vec<_> = conditions.into_iter().map(select).collect();
        let ids = self.texts(sql(selects.join(" UNION "), values)).await?;
        if ids.len() > limit {
            return Ok(None);
        }
        Ok(Some(self.reader().await?.places(&ids).await?.into_values().collect()))
    }

    /// Deletes the places last seen before `cutoff` that no match, candidate or census needs.
    pub(super) async fn prune_places(&self, cutoff: DateTime<Utc>) -> Result<()> {
        let old = "last_seen_at < $1 AND NOT is_restaurant
                   AND NOT EXISTS (SELECT 1 FROM lookups l WHERE l.place_id = places.id)
                   AND NOT EXISTS (SELECT 1 FROM row_decisions d WHERE d.place_id = places.id)
                   AND NOT EXISTS (SELECT 1 FROM census_members m WHERE m.place_id = places.id)";
        if self.fetch(sql(format!("SELECT id FROM places WHERE {old} LIMIT 1"), params![cutoff])).await?.is_empty() {
            return Ok(());
        }
        // Read outside a transaction, since it passes over every lookup.
        let elements = if self.dialect() == Dialect::Sqlite { "json_each" } else { "jsonb_array_elements" };
        let unnamed = format!(
            "SELECT id FROM places WHERE {old} EXCEPT SELECT c.value ->> 'id' FROM lookups l, {elements}(l.candidates) c"
        );
        let ids = self.texts(sql(unnamed, params![cutoff])).await?;
        let delete = format!("DELETE FROM places WHERE {} AND {old}", self.dialect().among("id", 2));
        for ids in ids.chunks(ROWS_PER_DELETE) {
            self.execute(sql(&delete, params![cutoff, ids])).await?;
        }
        if !ids.is_empty() {
            let orphans = "DELETE FROM known_names WHERE NOT EXISTS (SELECT 1 FROM places WHERE id = place_id)";
            self.execute(sql(orphans, [])).await?;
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
        sql(format!("SELECT * FROM places WHERE {conditions} AND missing_since IS NULL ORDER BY id LIMIT $2"), values)
    }

    fn is_in_area(&self, place: &Place) -> bool {
        let is_within = |(centre, metres): (Point, u32)| {
            place.location.is_some_and(|point| point.metres_to(centre) <= metres.into())
        };
        let (adcode, city, district) = (place.adcode.as_deref(), place.city.as_deref(), place.district.as_deref());
        self.circle.is_none_or(is_within) && self.city.as_ref().is_none_or(|area| area.covers(adcode, city, district))
    }
}

impl Connection {
    /// Indexes each place under its keys.
    pub async fn index_places(&mut self, places: Vec<(&Place, &[String])>) -> Result<()> {
        let mut names = Vec::new();
        for (place, keys) in places {
            let Some(adcode) = &place.adcode else { continue };
            names.extend(keys.iter().map(|key| params![key, adcode, &place.id]));
        }
        self.insert("known_names (brand_key, adcode, place_id)", names, "ON CONFLICT DO NOTHING").await
    }
}
