//! Known places for lookups. New ones wait in memory for the writer's next transaction.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::cache::{Hits, PlaceCache, Stored};
use super::{IndexedPlace, adcode_range, initials, upsert};
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::services::gateway::lock;
use crate::sources::known::{Coverage, Covered, KnownPlaces};
use crate::store::facts::PlaceFacts;
use crate::store::sql::{Connection, Dialect, Sql, params, sql};
use crate::store::{Result, Store, latest_credible_time};

/// With this many unwritten, they are written without waiting for a batch of results.
const MAX_PENDING: usize = 4000;
/// So many places are remembered for comparison, because neighbouring searches return the same ones.
const MAX_RECENT: usize = 25_000;
/// An unchanged place is not written again within this time, so its `last_seen_at` may lag by as much.
const REWRITE_AFTER: TimeDelta = TimeDelta::seconds(60);
/// The most places that one lookup reads. The largest chains have about 1,500 branches in one city.
const MAX_PER_LOOKUP: usize = 2000;

pub struct KnownPlaceBuffer {
    store: Store,
    pending: Mutex<Pending>,
    cache: Mutex<PlaceCache>,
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
            if self.recent.len() >= MAX_RECENT {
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
        Self { store, pending: Mutex::default(), cache: Mutex::default() }
    }

    /// Has the next lookups see all that other processes have committed so far.
    pub fn clear_cache(&self) {
        lock(&self.cache).clear();
    }

    async fn read(&self, ids: Vec<String>) -> Result<Vec<Stored>> {
        let Hits { found, unread, version } = lock(&self.cache).get(ids, Instant::now());
        if unread.is_empty() {
            return Ok(found);
        }
        let query = format!("SELECT * FROM known_places WHERE {}", self.store.dialect().among("id", 1));
        let mut read = Vec::new();
        for row in self.store.fetch(sql(query, params![unread])).await? {
            let place = PlaceFacts::read(&row)?.into_place(row.get("id")?, row.get("last_seen_at")?).into();
            read.push(Stored { place, is_missing: row.get::<Option<DateTime<Utc>>>("missing_since")?.is_some() });
        }
        lock(&self.cache).keep(&read, version);
        Ok(found.into_iter().chain(read).collect())
    }

    pub fn has_pending(&self) -> bool {
        let pending = lock(&self.pending);
        !(pending.places.is_empty() && pending.missing.is_empty())
    }

    /// Writes what is pending in a transaction of its own, which with thousands of places is no brief one.
    pub async fn flush(&self) -> Result<()> {
        if self.has_pending() {
            let written = self.store.transaction(|mut connection| async move {
                let written = self.write_pending(&mut connection).await?;
                connection.commit().await.map(|()| written)
            });
            self.forget_pending(written.await?);
        }
        Ok(())
    }

    /// The places stay readable here until [`forget_pending`](Self::forget_pending), which follows the commit.
    pub(in crate::store) async fn write_pending(&self, connection: &mut Connection) -> Result<Written> {
        let written = {
            let Pending { places, missing, .. } = &*lock(&self.pending);
            Written { places: places.values().cloned().collect(), missing: missing.iter().cloned().collect() }
        };
        upsert(connection, &written.places).await?;
        if !written.missing.is_empty() {
            let among = connection.dialect().among("id", 1);
            let mark = format!("UPDATE known_places SET missing_since = COALESCE(missing_since, $2) WHERE {among}");
            connection.execute(sql(mark, params![written.missing.clone(), Utc::now()])).await?;
        }
        Ok(written)
    }

    pub(in crate::store) fn forget_pending(&self, written: Written) {
        let (mut pending, mut cache) = (lock(&self.pending), lock(&self.cache));
        for indexed in written.places {
            cache.remove(&indexed.place.id);
            if pending.places.get(&indexed.place.id).is_some_and(|waiting| Arc::ptr_eq(waiting, &indexed)) {
                pending.places.remove(&indexed.place.id);
            }
        }
        for id in written.missing {
            cache.remove(&id);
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
            pending.places.len() >= MAX_PENDING
        };
        if is_full { self.flush().await } else { Ok(()) }
    }

    async fn may_have_twin(&self, place_id: &str) -> Result<bool> {
        if lock(&self.pending).places.get(place_id).is_some_and(|waiting| !waiting.may_have_twin) {
            return Ok(false);
        }
        let query = "SELECT id FROM known_places WHERE id = $1 AND NOT may_have_twin";
        Ok(self.store.fetch(sql(query, params![place_id])).await?.is_empty())
    }

    fn forget(&self, place_ids: &[String]) {
        lock(&self.pending).missing.extend(place_ids.iter().cloned());
    }

    async fn of_brands(
        &self,
        brand_keys: &[String],
        area: Option<&City>,
        since: DateTime<Utc>,
    ) -> Result<Vec<Arc<Place>>> {
        // One is the start of the other.
        let is_related =
            |key: &String| brand_keys.iter().any(|wanted| key.bytes().zip(wanted.bytes()).all(|(a, b)| a == b));
        // The buffer is read first: a place leaves it only once the database has it.
        let (waiting, missing): (Vec<_>, _) = {
            let (pending, wanted) = (lock(&self.pending), initials(brand_keys));
            let of_brand =
                pending.places.values().filter(|one| one.initials & wanted != 0 && one.keys.iter().any(is_related));
            (
                of_brand.map(|one| Stored { place: one.place.clone(), is_missing: false }).collect(),
                pending.missing.clone(),
            )
        };
        let indexed = self.store.fetch(index_query(self.store.dialect(), brand_keys, area)).await?;
        if indexed.len() == MAX_PER_LOOKUP {
            return Ok(Vec::new());
        }
        let mut all = self.read(indexed.iter().map(|row| row.get("place_id")).collect::<Result<_>>()?).await?;
        all.extend(waiting);
        // The newest of each place stays, and of equals the stored one.
        all.sort_by(|a, b| a.place.id.cmp(&b.place.id).then(b.place.seen_at.cmp(&a.place.seen_at)));
        all.dedup_by(|a, b| a.place.id == b.place.id);
        let present = all.into_iter().filter_map(|one| (!one.is_missing).then_some(one.place));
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
fn index_query(dialect: Dialect, keys: &[String], area: Option<&City>) -> Sql {
    let (low, high) = area.and_then(adcode_range).unwrap_or_else(|| ("000000".into(), "999999".into()));
    let beginnings = keys.iter().flat_map(|key| key.char_indices().skip(1).filter_map(|(at, _)| key.get(..at)));
    let beginnings: Vec<_> = beginnings.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect();
    let mut values = Vec::from(params![&low, &high, beginnings]);
    let mut sources = vec![format!("known_names WHERE {}", dialect.among("brand_key", 3))];
    for key in keys {
        values.extend(params![key, &format!("{key}{}", char::MAX)]);
        sources.push(format!("known_names WHERE brand_key BETWEEN ${} AND ${}", values.len() - 1, values.len()));
    }
    let select = |source| format!("SELECT place_id FROM {source} AND adcode BETWEEN $1 AND $2");
    let selects: Vec<_> = sources.into_iter().map(select).collect();
    sql(format!("{} LIMIT {MAX_PER_LOOKUP}", selects.join(" UNION ALL ")), values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Location;

    fn seen(name: &str, seconds: i64) -> Place {
        let seen_at = DateTime::UNIX_EPOCH + TimeDelta::seconds(seconds);
        Place { id: "amap:B1".into(), name: name.into(), adcode: Some("330106".into()), seen_at, ..Place::default() }
    }

    async fn write(buffer: &KnownPlaceBuffer, place: Place) {
        buffer.remember_ranked(&[place], &[]).await.unwrap();
        buffer.flush().await.unwrap();
    }

    async fn names(buffer: &KnownPlaceBuffer) -> Vec<String> {
        let places = buffer.of_brands(&["云边".into()], None, DateTime::UNIX_EPOCH).await.unwrap();
        places.iter().map(|place| place.name.clone()).collect()
    }

    #[tokio::test]
    async fn a_run_reads_its_own_writes_at_once_and_the_next_run_those_of_others() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = Store::open_or_create(&Location::Sqlite(folder.path().join("test.db"))).await.unwrap();
        let [ours, theirs] = [(); 2].map(|()| KnownPlaceBuffer::new(store.clone()));
        for (name, seconds) in [("云边小馆(东门店)", 1), ("云边小馆(西门店)", 2)] {
            write(&ours, seen(name, seconds)).await;
            assert_eq!(names(&ours).await, [name]);
        }

        write(&theirs, seen("云边小馆(南门店)", 3)).await;
        ours.clear_cache();
        assert_eq!(names(&ours).await, ["云边小馆(南门店)"]);

        ours.forget(&["amap:B1".into()]);
        ours.flush().await.unwrap();
        assert_eq!(names(&ours).await, [""; 0]);
    }

    #[test]
    fn the_newest_sighting_waits_and_a_cleared_doubt_stays_cleared() {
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
