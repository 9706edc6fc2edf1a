//! The `restaurants` table, with the changes and opening intervals that follow from it.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, SubsecRound, Utc};
use serde::Serialize;

use super::sql::{Link, Param, Row, or_update, params, sql};
use super::{Result, Store};
use crate::domain::coordinates::Point;
use crate::domain::hours::weekly_intervals;
use crate::domain::place::Place;

const FARTHEST_MOVE_METRES: f64 = 1000.0;
const COLUMNS: &str = "name, address, city, district, business_area, category, cuisine, dishes, lng, lat, lng_wgs84, \
                       lat_wgs84, rating, price, opening_hours, phone, business_status, checked_at, missing_since";

/// A row of `restaurants`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Restaurant {
    pub id: String,
    pub name: String,
    pub address: Option<String>,
    pub city: Option<String>,
    pub district: Option<String>,
    pub business_area: Option<String>,
    pub category: Option<String>,
    pub cuisine: Option<String>,
    pub dishes: Option<String>,
    pub lng: Option<f64>,
    pub lat: Option<f64>,
    pub lng_wgs84: Option<f64>,
    pub lat_wgs84: Option<f64>,
    pub rating: Option<f64>,
    pub price: Option<f64>,
    pub opening_hours: Option<String>,
    pub phone: Option<String>,
    pub business_status: String,
    pub checked_at: DateTime<Utc>,
    pub missing_since: Option<DateTime<Utc>>,
}

impl Restaurant {
    /// The source's latest word laid over the stored row. A field that the reply lacks keeps its value.
    fn updated(old: Option<&Self>, place: &Place) -> Self {
        macro_rules! newest {
            ($field:ident) => {
                place.$field.clone().or_else(|| old?.$field.clone())
            };
        }
        let location = place.location.or_else(|| old?.location());
        let (lng_wgs84, lat_wgs84) = location.map(Point::to_wgs84).unzip();
        Self {
            id: place.id.clone(),
            name: place.name.clone(),
            address: newest!(address),
            city: newest!(city),
            district: newest!(district),
            business_area: newest!(business_area),
            category: newest!(category),
            cuisine: newest!(cuisine),
            dishes: newest!(dishes),
            lng: location.map(|point| point.lng),
            lat: location.map(|point| point.lat),
            lng_wgs84,
            lat_wgs84,
            rating: newest!(rating),
            price: newest!(price),
            opening_hours: newest!(opening_hours),
            phone: newest!(phone),
            business_status: <&str>::from(place.business_status()).to_owned(),
            checked_at: place.seen_at.trunc_subsecs(3),
            missing_since: None,
        }
    }

    pub fn location(&self) -> Option<Point> {
        Some(Point { lng: self.lng?, lat: self.lat? })
    }

    /// A shop may be renamed or may move. Both at once means that its id was given to another, as renumbering a file does.
    fn is_another_place_than(&self, old: &Self) -> bool {
        let moved = self.location().zip(old.location()).map(|(here, there)| here.metres_to(there));
        self.name != old.name && moved.is_some_and(|metres| metres > FARTHEST_MOVE_METRES)
    }

    pub fn into_place(self) -> Place {
        Place {
            location: self.location(),
            id: self.id,
            name: self.name,
            address: self.address,
            city: self.city,
            district: self.district,
            business_area: self.business_area,
            category: self.category,
            cuisine: self.cuisine,
            dishes: self.dishes,
            rating: self.rating,
            price: self.price,
            opening_hours: self.opening_hours,
            phone: self.phone,
            seen_at: self.checked_at,
            ..Place::default()
        }
    }

    /// The fields whose changes are recorded, as text.
    fn tracked(&self) -> [(&'static str, Option<String>); 15] {
        let number = |value: Option<f64>| value.map(|number| number.to_string());
        [
            ("name", Some(self.name.clone())),
            ("address", self.address.clone()),
            ("city", self.city.clone()),
            ("district", self.district.clone()),
            ("business_area", self.business_area.clone()),
            ("category", self.category.clone()),
            ("cuisine", self.cuisine.clone()),
            ("dishes", self.dishes.clone()),
            ("lng", number(self.lng)),
            ("lat", number(self.lat)),
            ("rating", number(self.rating)),
            ("price", number(self.price)),
            ("opening_hours", self.opening_hours.clone()),
            ("phone", self.phone.clone()),
            ("business_status", Some(self.business_status.clone())),
        ]
    }

    fn params(&self) -> [Param; 20] {
        params![
            &self.id,
            &self.name,
            &self.address,
            &self.city,
            &self.district,
            &self.business_area,
            &self.category,
            &self.cuisine,
            &self.dishes,
            self.lng,
            self.lat,
            self.lng_wgs84,
            self.lat_wgs84,
            self.rating,
            self.price,
            &self.opening_hours,
            &self.phone,
            &self.business_status,
            self.checked_at,
            self.missing_since,
        ]
    }

    /// Reads the columns of `restaurants`, with the id in the column `id_column`.
    pub(super) fn read(row: &Row, id_column: &str) -> Result<Self> {
        Ok(Self {
            id: row.get(id_column)?,
            name: row.get("name")?,
            address: row.get("address")?,
            city: row.get("city")?,
            district: row.get("district")?,
            business_area: row.get("business_area")?,
            category: row.get("category")?,
            cuisine: row.get("cuisine")?,
            dishes: row.get("dishes")?,
            lng: row.get("lng")?,
            lat: row.get("lat")?,
            lng_wgs84: row.get("lng_wgs84")?,
            lat_wgs84: row.get("lat_wgs84")?,
            rating: row.get("rating")?,
            price: row.get("price")?,
            opening_hours: row.get("opening_hours")?,
            phone: row.get("phone")?,
            business_status: row.get("business_status")?,
            checked_at: row.get("checked_at")?,
            missing_since: row.get("missing_since")?,
        })
    }
}

impl Store {
    pub async fn restaurant(&self, place_id: &str) -> Result<Option<Restaurant>> {
        Ok(by_id(&mut self.reader().await?, vec![place_id.to_owned()]).await?.into_values().next())
    }
}

pub(super) async fn by_id(link: &mut Link, ids: Vec<String>) -> Result<BTreeMap<String, Restaurant>> {
    let query = format!("SELECT id, {COLUMNS} FROM restaurants WHERE {}", link.dialect().among("id", 1));
    let rows = link.fetch(sql(query, params![ids])).await?;
    rows.iter().map(|row| Restaurant::read(row, "id").map(|found| (found.id.clone(), found))).collect()
}

/// Stores what is newer than the stored row, and records what that changes.
pub(super) async fn upsert(link: &mut Link, places: &[Place]) -> Result<()> {
    if places.is_empty() {
        return Ok(());
    }
    let mut known = by_id(link, places.iter().map(|place| place.id.clone()).collect()).await?;
    let (mut touched, mut new_hours, mut changes) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let (mut outdated_hours, mut reused_ids) = (Vec::new(), Vec::new());
    for place in places {
        let old = known.get(&place.id);
        let new = Restaurant::updated(old, place);
        if let Some(old) = old {
            if new.checked_at <= old.checked_at {
                continue;
            }
            for ((field, before), (_, after)) in old.tracked().into_iter().zip(new.tracked()) {
                if before != after {
                    changes.push(params![&place.id, field, &before, &after, new.checked_at]);
                }
            }
            reused_ids.extend(new.is_another_place_than(old).then(|| place.id.clone()));
            // Even unchanged text is read again, so that a better parser reaches old rows.
            outdated_hours.push(place.id.clone());
        }
        if new.opening_hours.is_some() {
            new_hours.insert(&place.id);
        }
        touched.insert(&place.id);
        known.insert(place.id.clone(), new);
    }

    let rows = touched.into_iter().filter_map(|id| known.get(id)).map(Restaurant::params).collect();
    link.insert(&format!("restaurants (id, {COLUMNS})"), rows, &or_update("(id)", COLUMNS)).await?;
    link.insert("restaurant_changes (place_id, field, old_value, new_value, changed_at)", changes, "").await?;
    if !reused_ids.is_empty() {
        let update = format!("UPDATE lookups SET search_again = TRUE WHERE {}", link.dialect().among("place_id", 1));
        link.execute(sql(update, params![reused_ids])).await?;
    }
    if !outdated_hours.is_empty() {
        let delete = format!("DELETE FROM opening_intervals WHERE {}", link.dialect().among("place_id", 1));
        link.execute(sql(delete, params![outdated_hours])).await?;
    }
    let mut intervals = Vec::new();
    for restaurant in new_hours.into_iter().filter_map(|id| known.get(id)) {
        for span in weekly_intervals(restaurant.opening_hours.as_deref().unwrap_or_default()) {
            intervals.push(params![&restaurant.id, u64::from(span.weekday), &span.opens, &span.closes]);
        }
    }
    link.insert("opening_intervals (place_id, weekday, opens, closes)", intervals, "ON CONFLICT DO NOTHING").await
}

/// Notes ids that the source no longer returns. The lookups of one that was missing already are searched again.
pub(super) async fn mark_missing(link: &mut Link, place_ids: &[String]) -> Result<()> {
    if place_ids.is_empty() {
        return Ok(());
    }
    let among = link.dialect().among("id", 1);
    let search_again = format!(
        "UPDATE lookups SET search_again = TRUE
         WHERE place_id IN (SELECT id FROM restaurants WHERE {among} AND missing_since IS NOT NULL)"
    );
    link.execute(sql(search_again, params![place_ids.to_vec()])).await?;
    let mark =
        format!("UPDATE restaurants SET missing_since = COALESCE(missing_since, $2), checked_at = $2 WHERE {among}");
    link.execute(sql(mark, params![place_ids.to_vec(), Utc::now()])).await.map(drop)
}
