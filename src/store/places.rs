//! The `places` table: every place that a source has described, once.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use chrono::{DateTime, Utc};

use super::sql::{Connection, Param, Row, or_update, params, sql};
use super::{Result, Store};
use crate::domain::coordinates::Point;
use crate::domain::hours::weekly_intervals;
use crate::domain::place::{MISSING, Place, Tracking};

/// The columns that `places` and the views on it have in common.
pub(super) static FACTS: LazyLock<String> =
    LazyLock::new(|| Place::default().columns().map(|(name, _)| name).collect::<Vec<_>>().join(", "));
const TRACKING: &str =
    "first_seen_at, last_seen_at, checked_at, missing_since, replaced_at, is_restaurant, may_have_twin";

/// Reads [`FACTS`], and takes the id from `id_column` and the time from `time_column`.
pub(super) fn read_facts(row: &Row, id_column: &str, time_column: &str) -> Result<Place> {
    let location = row.get::<Option<f64>>("lng")?.zip(row.get("lat")?).map(|(lng, lat)| Point { lng, lat });
    let seen_at = row.get(time_column)?;
    let mut place = Place { id: row.get(id_column)?, name: row.get("name")?, location, seen_at, ..Place::default() };
    place.read_facts(|column| row.get(column), |column| row.get(column))?;
    // The exact time is not in every view.
    place.tracking.missing_since = (row.get::<String>("business_status")? == MISSING).then_some(seen_at);
    Ok(place)
}

/// Reads a whole row of `places`.
pub(super) fn read_place(row: &Row) -> Result<Place> {
    let tracking = Tracking {
        first_seen_at: row.get("first_seen_at")?,
        checked_at: row.get("checked_at")?,
        missing_since: row.get("missing_since")?,
        replaced_at: row.get("replaced_at")?,
        is_restaurant: row.get("is_restaurant")?,
        has_no_hidden_twin: !row.get("may_have_twin")?,
    };
    Ok(Place { tracking, ..read_facts(row, "id", "last_seen_at")? })
}

fn values(place: &Place) -> Vec<Param> {
    let Tracking { missing_since, replaced_at, is_restaurant, has_no_hidden_twin, .. } = place.tracking;
    let times = params![place.first_seen_at(), place.seen_at, place.checked_at(), missing_since, replaced_at];
    let facts = place.columns().map(|(_, fact)| fact.into());
    facts.chain(times).chain(params![is_restaurant, !has_no_hidden_twin, &place.id]).collect()
}

/// A row of `place_files`.
pub struct PlaceFile {
    pub path: String,
    pub revision: String,
    pub places: u64,
    /// When this revision was first read.
    pub changed_at: DateTime<Utc>,
}

impl Store {
    pub async fn place(&self, id: &str) -> Result<Option<Place>> {
        Ok(self.reader().await?.places(&[id.into()]).await?.remove(id))
    }

    /// Some of a source's places, restaurants first.
    pub async fn sample_of_places(&self, source: &str, limit: usize) -> Result<Vec<Place>> {
        let query = "SELECT * FROM places WHERE SUBSTR(id, 1, LENGTH($1)) = $1 AND missing_since IS NULL
                     ORDER BY is_restaurant DESC, id LIMIT $2";
        self.fetch(sql(query, params![format!("{source}:"), limit])).await?.iter().map(read_place).collect()
    }

    /// The file that a source was last read from.
    pub async fn place_file(&self, source: &str) -> Result<Option<PlaceFile>> {
        let rows = self.fetch(sql("SELECT * FROM place_files WHERE source = $1", params![source])).await?;
        let read = |row: &Row| {
            Ok(PlaceFile {
                path: row.get("path")?,
                revision: row.get("revision")?,
                places: row.number("places")?,
                changed_at: row.get("changed_at")?,
            })
        };
        rows.first().map(read).transpose()
    }

    pub async fn set_place_file(&self, source: &str, file: &PlaceFile) -> Result<()> {
        let again = or_update("(source)", "path, revision, places, changed_at");
        let insert = format!(
            "INSERT INTO place_files (source, path, revision, places, changed_at) VALUES ($1, $2, $3, $4, $5) {again}"
        );
        self.execute(sql(insert, params![source, &file.path, &file.revision, file.places, file.changed_at]))
            .await
            .map(drop)
    }
}

impl Connection {
    pub async fn has_amaps_places(&mut self) -> Result<bool> {
        Ok(self
            .count(sql("SELECT COUNT(*) AS n FROM (SELECT 1 FROM places WHERE id LIKE 'amap:%' LIMIT 1) one", []))
            .await?
            > 0)
    }

    /// By id.
    pub async fn places(&mut self, ids: &[String]) -> Result<HashMap<String, Place>> {
        let rows = self.fetch_among("SELECT * FROM places", "id", ids).await?;
        rows.iter().map(|row| read_place(row).map(|place| (place.id.clone(), place))).collect()
    }

    /// Stores distinct places as they are given, with the opening intervals of the restaurants among them.
    pub async fn put_places(&mut self, places: &[&Place]) -> Result<()> {
        let columns = format!("{}, {TRACKING}", *FACTS);
        let rows = places.iter().copied().map(values).collect();
        self.insert(&format!("places ({columns}, id)"), rows, &or_update("(id)", &columns)).await?;

        // Even unchanged hours are read again, so that a better parser reaches old rows.
        let (mut ids, mut intervals) = (Vec::new(), Vec::new());
        for place in places.iter().filter(|place| place.tracking.is_restaurant) {
            ids.push(place.id.clone());
            for span in place.opening_hours.as_deref().map(weekly_intervals).unwrap_or_default() {
                intervals.push(params![&place.id, u64::from(span.weekday), &span.opens, &span.closes]);
            }
        }
        self.execute_among("DELETE FROM opening_intervals", "place_id", &ids).await?;
        self.insert("opening_intervals (place_id, weekday, opens, closes)", intervals, "ON CONFLICT DO NOTHING").await
    }

    /// The ids of those that have events: the restaurants, and the places that a census has counted.
    pub async fn followed_places(&mut self, places: &[Place]) -> Result<HashSet<String>> {
        let (restaurants, others): (Vec<_>, Vec<_>) = places.iter().partition(|place| place.tracking.is_restaurant);
        let others: Vec<_> = others.into_iter().map(|place| place.id.clone()).collect();
        let counted = self.fetch_among("SELECT place_id FROM census_members", "counted AND place_id", &others).await?;
        counted.iter().map(Row::first).chain(restaurants.into_iter().map(|place| Ok(place.id.clone()))).collect()
    }

    /// Lists these places in `restaurants`.
    pub async fn mark_restaurants(&mut self, ids: &[String]) -> Result<()> {
        let mut places = self.places(ids).await?;
        places.retain(|_, place| !std::mem::replace(&mut place.tracking.is_restaurant, true));
        self.put_places(&places.values().collect::<Vec<_>>()).await
    }

    /// The names of the other candidates of the lookups that lead to this place, and of the places known where it now is.
    pub async fn rival_names(&mut self, place: &Place) -> Result<Vec<String>> {
        let query = "SELECT name FROM candidates WHERE place_id <> $1 AND name IS NOT NULL AND lookup_id IN (
                         SELECT id FROM lookups WHERE place_id = $1
                         UNION SELECT answer_lookup_id FROM row_answers WHERE place_id = $1
                         UNION SELECT lookup_id FROM row_decisions WHERE place_id = $1)
                     UNION SELECT name FROM places
                     WHERE id <> $1 AND lat BETWEEN $2 - 0.001 AND $2 + 0.001 AND lng BETWEEN $3 - 0.001 AND $3 + 0.001";
        let (lat, lng) = place.location.map(|point| (point.lat, point.lng)).unzip();
        self.texts(sql(query, params![&place.id, lat, lng])).await
    }
}
