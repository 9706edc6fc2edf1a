//! The known places that lookups read lately, since every row of a chain reads all its branches.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use crate::domain::place::Place;

/// A run learns this much later, at most, what another process has changed about a place.
const KEPT_FOR: Duration = Duration::from_secs(10);
/// About 1.5 MB, and more than the largest chains have in one city.
const MAX_KEPT: usize = 2000;

/// A place as the database has it.
#[derive(Clone)]
pub(super) struct Stored {
    pub place: Arc<Place>,
    pub is_missing: bool,
}

#[derive(Default)]
pub(super) struct PlaceCache {
    places: HashMap<String, Stored>,
    first_read: Option<Instant>,
    version: u64,
}

/// What the cache had of some places.
pub(super) struct Hits {
    pub found: Vec<Stored>,
    pub unread: Vec<String>,
    /// For [`PlaceCache::keep`].
    pub version: u64,
}

impl PlaceCache {
    pub fn get(&mut self, ids: Vec<String>, now: Instant) -> Hits {
        if now - *self.first_read.get_or_insert(now) > KEPT_FOR || self.places.len() > MAX_KEPT {
            self.clear();
            self.first_read = Some(now);
        }
        let mut found = Vec::with_capacity(ids.len());
        let is_unread = |id: &String| self.places.get(id).map(|stored| found.push(stored.clone())).is_none();
        let unread = ids.into_iter().filter(is_unread).collect();
        Hits { found, unread, version: self.version }
    }

    /// Keeps nothing if a write has ended since `version`, because the read may have begun before it.
    pub fn keep(&mut self, read: &[Stored], version: u64) {
        if version == self.version {
            self.places.extend(read.iter().map(|stored| (stored.place.id.clone(), stored.clone())));
        }
    }

    /// Follows the commit of a write to that place.
    pub fn remove(&mut self, id: &str) {
        self.places.remove(id);
        self.version += 1;
    }

    pub fn clear(&mut self) {
        *self = Self { version: self.version + 1, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_through(cache: &mut PlaceCache, now: Instant, meanwhile: impl Fn(&mut PlaceCache)) -> usize {
        let Hits { unread, version, .. } = cache.get(vec!["amap:B1".into()], now);
        meanwhile(cache);
        let stored = |id| Stored { place: Place { id, ..Place::default() }.into(), is_missing: false };
        let read: Vec<_> = unread.into_iter().map(stored).collect();
        cache.keep(&read, version);
        read.len()
    }

    #[test]
    fn a_place_is_read_again_once_it_is_old() {
        let (mut cache, start) = (PlaceCache::default(), Instant::now());
        let reads =
            [0, 9, 11, 12].map(|seconds| read_through(&mut cache, start + Duration::from_secs(seconds), |_| ()));
        assert_eq!(reads, [1, 0, 1, 0]);
    }

    #[test]
    fn a_read_that_a_write_overtook_is_not_kept() {
        let (mut cache, now) = (PlaceCache::default(), Instant::now());
        read_through(&mut cache, now, |cache| cache.remove("amap:B1"));
        assert_eq!(read_through(&mut cache, now, |_| ()), 1);
    }
}
