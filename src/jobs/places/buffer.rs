//! Known places for lookups. New ones wait in memory for the writer's next transaction.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use chrono::{DateTime, Utc};

use super::{Result, record};
use crate::domain::period::latest_credible_time;
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::matching::names::{brand_keys, name_key, split_name};
use crate::matching::transitions::compare;
use crate::services::gateway::lock;
use crate::sources::known::{Coverage, Covered, KnownPlaces};
use crate::store::Store;

/// A place that a reply held, with the keys that index it.
pub struct Sighting {
    pub place: Arc<Place>,
    keys: Vec<String>,
}

impl Sighting {
    pub(super) fn index_entry(self: &Arc<Self>) -> (&Place, &[String]) {
        (&self.place, &self.keys)
    }
}

pub struct KnownPlaceBuffer {
    store: Store,
    pending: Mutex<HashMap<String, Arc<Sighting>>>,
}

impl KnownPlaceBuffer {
    pub fn new(store: Store) -> Self {
        Self { store, pending: Mutex::default() }
    }

    pub fn has_pending(&self) -> bool {
        !lock(&self.pending).is_empty()
    }

    /// They stay readable here until [`forget_pending`](Self::forget_pending), which follows their commit.
    pub fn pending(&self) -> Vec<Arc<Sighting>> {
        lock(&self.pending).values().cloned().collect()
    }

    /// A newer sighting that came during the commit stays.
    pub fn forget_pending(&self, written: &[Arc<Sighting>]) {
        let mut pending = lock(&self.pending);
        for sighting in written {
            if pending.get(&sighting.place.id).is_some_and(|waiting| Arc::ptr_eq(waiting, sighting)) {
                pending.remove(&sighting.place.id);
            }
        }
    }

    /// Stores what is pending, and `readings`, outside any run.
    pub async fn flush(&self, readings: &[Place]) -> Result<()> {
        let sightings = self.pending();
        let write = self.store.transaction(|mut transaction| async {
            record(&mut transaction, None, &sightings, readings).await?;
            transaction.commit().await
        });
        write.await.map(|()| self.forget_pending(&sightings))
    }
}

/// Its brand's keys, and for a branch its whole name, by which it is found at once in a chain of any size.
fn index_keys(name: &str) -> Vec<String> {
    brand_keys(name).into_iter().chain(split_name(name).1.map(|_| name_key(name))).collect()
}

/// `old` after the reading `new`, unless that is the older one.
fn updated(old: Option<&Place>, new: &Place) -> Option<Place> {
    old.map_or_else(|| Some(new.clone()), |old| Some(compare(old, new, &[], latest_credible_time())?.place))
}

#[async_trait]
impl KnownPlaces for KnownPlaceBuffer {
    fn remember(&self, places: &[Place], with_all_branches: &[&str]) {
        let mut pending = lock(&self.pending);
        for place in places {
            let mut reading = place.clone();
            reading.tracking.has_no_hidden_twin = with_all_branches.contains(&place.id.as_str());
            let waiting = pending.get(&place.id);
            if let Some(place) = updated(waiting.map(|waiting| &*waiting.place), &reading) {
                let namesake = waiting.filter(|waiting| waiting.place.name == place.name);
                let keys = namesake.map_or_else(|| index_keys(&place.name), |waiting| waiting.keys.clone());
                pending.insert(place.id.clone(), Arc::new(Sighting { place: place.into(), keys }));
            }
        }
    }

    async fn under_keys(
        &self,
        source: &str,
        keys: &[String],
        area: Option<&City>,
        since: DateTime<Utc>,
        limit: usize,
    ) -> Result<Option<Vec<Arc<Place>>>> {
        let is_related = |key: &String| keys.iter().any(|wanted| key.starts_with(wanted) || wanted.starts_with(key));
        let is_in_area = |place: &Place| area.is_none_or(|area| area.contains(place));
        let is_wanted = |one: &&Arc<Sighting>| one.keys.iter().any(is_related) && is_in_area(&one.place);
        // The buffer is read first: a place leaves it only once the database has it.
        let waiting: Vec<_> = lock(&self.pending).values().filter(is_wanted).take(limit + 1).cloned().collect();
        if waiting.len() > limit {
            return Ok(None);
        }
        let Some(stored) = self.store.places_under(keys, area, limit).await? else { return Ok(None) };
        let mut places: BTreeMap<_, _> = stored.into_iter().map(|place| (place.id.clone(), place)).collect();
        for sighting in waiting {
            if let Some(place) = updated(places.get(&sighting.place.id), &sighting.place) {
                places.insert(place.id.clone(), place);
            }
        }
        let fresh = since..=latest_credible_time();
        let is_usable = |place: &Place| {
            place.source() == source
                && place.tracking.missing_since.is_none()
                && fresh.contains(&place.seen_at)
                && is_in_area(place)
        };
        Ok(Some(places.into_values().filter(is_usable).map(Arc::new).collect()))
    }

    async fn covered(&self, coverage: &Coverage<'_>) -> Result<Covered> {
        self.store.covered(coverage).await
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;
    use crate::jobs::places::record_missing;
    use crate::store::Location;

    fn seen(name: &str, seconds: i64) -> Place {
        let seen_at = DateTime::UNIX_EPOCH + TimeDelta::seconds(seconds);
        Place { id: "amap:B1".into(), name: name.into(), adcode: Some("330106".into()), seen_at, ..Place::default() }
    }

    async fn known(buffer: &KnownPlaceBuffer) -> Vec<(String, bool)> {
        let places = buffer.under_keys("amap", &["云边".into()], None, DateTime::UNIX_EPOCH, 9).await.unwrap().unwrap();
        places.iter().map(|place| (place.name.clone(), place.tracking.has_no_hidden_twin)).collect()
    }

    async fn buffers() -> (tempfile::TempDir, [KnownPlaceBuffer; 2]) {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = Store::open_or_create(&Location::Sqlite(folder.path().join("test.db"))).await.unwrap();
        (folder, [(); 2].map(|()| KnownPlaceBuffer::new(store.clone())))
    }

    #[tokio::test]
    async fn a_run_reads_its_own_sightings_at_once_and_those_of_others_once_they_are_written() {
        let (_folder, [ours, theirs]) = buffers().await;
        ours.remember(&[seen("云边小馆(东门店)", 1)], &[]);
        assert_eq!((known(&ours).await.len(), known(&theirs).await.len()), (1, 0));
        theirs.remember(&[seen("云边小馆(南门店)", 3)], &["amap:B1"]);
        theirs.flush(&[]).await.unwrap();
        assert_eq!(known(&ours).await, [("云边小馆(南门店)".into(), true)]);

        let mut transaction = ours.store.reader().await.unwrap();
        record_missing(&mut transaction, 1, &["amap:B1".into()]).await.unwrap();
        assert_eq!(known(&ours).await, []);
    }

    #[tokio::test]
    async fn the_newest_sighting_waits_and_says_whether_its_reply_held_every_branch() {
        let (_folder, [buffer, _]) = buffers().await;
        buffer.remember(&[seen("云边小馆", 10)], &[]);
        assert_eq!(known(&buffer).await, [("云边小馆".into(), false)]);
        buffer.remember(&[seen("云边小馆", 11)], &["amap:B1"]);
        assert_eq!(known(&buffer).await, [("云边小馆".into(), true)]);
        let written = buffer.pending();
        buffer.remember(&[seen("云边小馆(东门店)", 12)], &[]);
        buffer.remember(&[seen("云边小馆(旧店)", 5)], &["amap:B1"]);
        buffer.forget_pending(&written);
        assert_eq!(known(&buffer).await, [("云边小馆(东门店)".into(), false)]);
    }
}
