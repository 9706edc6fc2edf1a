//! Known places for lookups. New ones wait in memory for the writer's next transaction.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::{IndexedPlace, adcode_range, upsert};
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::gateway::lock;
use crate::places::known::{Coverage, Covered, KnownPlaces};
use crate::store::facts::PlaceFacts;
use crate::store::sql::{Dialect, Link, Param, params, sql};
use crate::store::{Result, Store, latest_credible_time};

/// With this many unwritten, they are written without waiting for a batch of results.
const MOST_PENDING: usize = 4000;
/// So many places are remembered for comparison, because neighbouring searches return the same ones.
const MOST_RECENT: usize = 25_000;
/// An unchanged place is not written again within this time, so its `last_seen_at` may lag by as much.
const REWRITE_AFTER: TimeDelta = TimeDelta::seconds(60);
/// The most places that one lookup reads. The largest chains have about 1,500 branches in one city.
const MOST_PER_LOOKUP: usize = 2000;

pub struct KnownPlaceBuffer {
    store: Store,
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    places: HashMap<String, Arc<IndexedPlace>>,
    missing: HashSet<String>,
    /// The places that were taken in lately, by a hash of their id.
    recent: HashMap<u64, Sighting>,
    hasher: RandomState,
}

#[derive(Clone, Copy)]
struct Sighting {
    /// A hash, which takes a fraction of the facts' memory.
    facts: u64,
    seen_at: DateTime<Utc>,
    may_have_twin: bool,
}

impl Sighting {
    fn adds_to(self, old: Self) -> bool {
        let differs = self.facts != old.facts || self.may_have_twin != old.may_have_twin;
        self.seen_at >= old.seen_at && (differs || self.seen_at - old.seen_at >= REWRITE_AFTER)
    }
}

impl Pending {
    fn add(&mut self, place: &Place, is_doubtful: bool) {
        let sighting = |place: &Place, may_have_twin| Sighting {
            facts: self.hasher.hash_one(place.facts()),
            seen_at: place.seen_at,
            may_have_twin,
        };
        let key = self.hasher.hash_one(&place.id);
        let waiting = || self.places.get(&place.id).map(|waiting| sighting(&waiting.place, waiting.may_have_twin));
        let old = self.recent.get(&key).copied().or_else(waiting);
        // One reply that could hide no twin is enough.
        let new = sighting(place, is_doubtful && old.is_none_or(|old| old.may_have_twin));
        if old.is_none_or(|old| new.adds_to(old)) {
            if self.recent.len() >= MOST_RECENT {
                self.recent.clear();
            }
            self.recent.insert(key, new);
            self.places.insert(place.id.clone(), Arc::new(IndexedPlace::new(place, new.may_have_twin)));
        }
    }
}

/// What a transaction took from the buffer.
pub struct Written {
    places: Vec<Arc<IndexedPlace>>,
    missing: Vec<String>,
}

impl KnownPlaceBuffer {
    pub fn new(store: Store) -> Self {
        Self { store, pending: Mutex::default() }
    }

    pub fn has_pending(&self) -> bool {
        let pending = lock(&self.pending);
        !(pending.places.is_empty() && pending.missing.is_empty())
    }

    /// Writes what is pending in a transaction of its own.
    pub async fn flush(&self) -> Result<()> {
        if self.has_pending() {
            let written = self.store.transaction(|mut link| async move {
                let written = self.write_pending(&mut link).await?;
                link.commit().await.map(|()| written)
            });
            self.forget_pending(written.await?);
        }
        Ok(())
    }

    /// The places stay readable here until [`forget_pending`](Self::forget_pending), which follows the commit.
    pub(in crate::store) async fn write_pending(&self, link: &mut Link) -> Result<Written> {
        let written = {
            let Pending { places, missing, .. } = &*lock(&self.pending);
            Written { places: places.values().cloned().collect(), missing: missing.iter().cloned().collect() }
        };
        upsert(link, &written.places).await?;
        if !written.missing.is_empty() {
            let among = link.dialect().among("id", 1);
            let mark = format!("UPDATE known_places SET missing_since = COALESCE(missing_since, $2) WHERE {among}");
            link.execute(sql(mark, params![written.missing.clone(), Utc::now()])).await?;
        }
        Ok(written)
    }

    pub(in crate::store) fn forget_pending(&self, written: Written) {
        let mut pending = lock(&self.pending);
        for indexed in written.places {
            if pending.places.get(&indexed.place.id).is_some_and(|waiting| Arc::ptr_eq(waiting, &indexed)) {
                pending.places.remove(&indexed.place.id);
            }
        }
        for id in written.missing {
            pending.missing.remove(&id);
            let key = pending.hasher.hash_one(&id);
            pending.recent.remove(&key);
        }
    }
}

#[async_trait]
impl KnownPlaces for KnownPlaceBuffer {
    async fn remember_ranked(&self, places: &[Place], doubtful: &[&str]) -> Result<()> {
        let is_full = {
            let mut pending = lock(&self.pending);
            for place in places {
                pending.add(place, doubtful.contains(&place.id.as_str()));
            }
            pending.places.len() >= MOST_PENDING
        };
        if is_full { self.flush().await } else { Ok(()) }
    }

    async fn may_have_twin(&self, place_id: &str) -> Result<bool> {
        if lock(&self.pending).places.get(place_id).is_some_and(|waiting| !waiting.may_have_twin) {
            return Ok(false);
        }
        let query = "SELECT id FROM known_places WHERE id = $1 AND NOT may_have_twin";
        Ok(self.store.fetch_by_key(sql(query, params![place_id])).await?.is_empty())
    }

    fn forget(&self, place_ids: &[String]) {
        lock(&self.pending).missing.extend(place_ids.iter().cloned());
    }

    async fn of_brands(&self, brand_keys: &[String], area: Option<&City>, since: DateTime<Utc>) -> Result<Vec<Place>> {
        // One is the start of the other.
        let is_related =
            |key: &String| brand_keys.iter().any(|wanted| key.bytes().zip(wanted.bytes()).all(|(a, b)| a == b));
        // The buffer is read first: a place leaves it only once the database has it.
        let (waiting, missing): (Vec<_>, _) = {
            let pending = lock(&self.pending);
            let of_brand = pending.places.values().filter(|one| one.keys.iter().any(is_related));
            (of_brand.cloned().collect(), pending.missing.clone())
        };
        let (indexed, values) = index_query(self.store.dialect(), brand_keys, area);
        let count = format!("SELECT COUNT(*) AS n FROM ({indexed} LIMIT {MOST_PER_LOOKUP}) found");
        let count = self.store.fetch_by_key(sql(count, values.clone())).await?;
        let rows = match count.first().map_or(Ok(0), |row| row.number("n"))? as usize {
            0 => Vec::new(),
            MOST_PER_LOOKUP => return Ok(Vec::new()),
            _ => {
                let query = format!("SELECT k.* FROM ({indexed}) found CROSS JOIN known_places k WHERE id = place_id");
                self.store.fetch_by_key(sql(query, values)).await?
            }
        };

        let mut newest = BTreeMap::new();
        for row in &rows {
            let is_missing = row.get::<Option<DateTime<Utc>>>("missing_since")?.is_some();
            let place = PlaceFacts::read(row)?.into_place(row.get("id")?, row.get("last_seen_at")?);
            newest.insert(place.id.clone(), (Box::new(place), is_missing));
        }
        for IndexedPlace { place, .. } in waiting.iter().map(AsRef::as_ref) {
            if newest.get(&place.id).is_none_or(|(stored, _)| stored.seen_at < place.seen_at) {
                newest.insert(place.id.clone(), (Box::new(place.clone()), false));
            }
        }
        let present = newest.into_values().filter_map(|(place, is_missing)| (!is_missing).then_some(*place));
        let fresh = since..=latest_credible_time();
        let is_in_area = |place: &Place| area.is_none_or(|area| area.contains(place));
        Ok(present
            .filter(|place| fresh.contains(&place.seen_at) && is_in_area(place) && !missing.contains(&place.id))
            .collect())
    }

    async fn covered(&self, coverage: &Coverage<'_>) -> Result<Covered> {
        self.store.covered(coverage).await
    }
}

/// Selects the ids under each key, under its beginnings, and under the longer keys that start with it.
fn index_query(dialect: Dialect, keys: &[String], area: Option<&City>) -> (String, Vec<Param>) {
    let (low, high) = area.and_then(adcode_range).unwrap_or_else(|| ("000000".into(), "999999".into()));
    let beginnings = keys.iter().flat_map(|key| key.char_indices().skip(1).filter_map(|(at, _)| key.get(..at)));
    let mut values = Vec::from(params![&low, &high, beginnings.map(str::to_owned).collect::<Vec<_>>()]);
    let mut sources = vec![dialect.rows_among("known_names", "brand_key", 3)];
    for key in keys {
        values.extend(params![key, &format!("{key}{}", char::MAX)]);
        sources.push(format!("known_names WHERE brand_key BETWEEN ${} AND ${}", values.len() - 1, values.len()));
    }
    let select = |source| format!("SELECT place_id FROM {source} AND adcode BETWEEN $1 AND $2");
    (sources.into_iter().map(select).collect::<Vec<_>>().join(" UNION ALL "), values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_sighting_waits_and_a_cleared_doubt_stays_cleared() {
        let seen = |name: &str, seconds| Place {
            id: "amap:B1".into(),
            name: name.into(),
            seen_at: DateTime::UNIX_EPOCH + TimeDelta::seconds(seconds),
            ..Place::default()
        };
        let mut pending = Pending::default();
        pending.add(&seen("云边小馆", 10), true);
        pending.add(&seen("云边小馆", 11), false);
        pending.recent.clear();
        pending.add(&seen("云边面馆", 12), true);
        pending.add(&seen("旧名小馆", 5), false);
        let waiting = &pending.places["amap:B1"];
        assert_eq!((waiting.place.name.as_str(), waiting.may_have_twin), ("云边面馆", false));
    }
}
