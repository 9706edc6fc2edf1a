//! Cuts the known branches of a large chain down to those that could fit a row, since judging each one is slow.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;

use crate::domain::place::Place;
use crate::matching::Matcher;
use crate::sources::known::character_pairs;

/// So many are kept by name, as many by phone and by address, and as many by distance from each of the row's points.
const KEPT: usize = 15;

pub(super) fn shortlist(mut places: Vec<Arc<Place>>, matcher: &Matcher) -> Vec<Arc<Place>> {
    let (parsed, geocoded) = (&matcher.parsed, &matcher.geocoded);
    let mut kept = HashSet::default();
    let mut keep_first = |places: &[Arc<Place>]| kept.extend(places.iter().take(KEPT).map(|place| place.id.clone()));
    if parsed.has_phone() {
        // A number counts only if no other branch has it, which a few that have it are enough to show.
        places.sort_by_cached_key(|place| parsed.numbers_of(place).is_empty());
        keep_first(&places);
    }
    let wanted = character_pairs(&format!("{}{}", parsed.search_words(), parsed.address_wordings().concat()));
    let shared = |text: &str| Reverse(character_pairs(text).iter().filter(|pair| wanted.contains(pair)).count());
    places.sort_by_cached_key(|place| (shared(&place.name), place.name.len()));
    keep_first(&places);
    places.sort_by_cached_key(|place| shared(place.address.as_deref().unwrap_or_default()));
    keep_first(&places);
    let spots = [&geocoded.landmark, &geocoded.address].into_iter().flatten();
    for point in spots.map(|spot| spot.point).chain(parsed.location) {
        places.sort_by_cached_key(|place| place.location.map_or(u64::MAX, |location| location.metres_to(point) as u64));
        keep_first(&places);
    }
    places.retain(|place| kept.contains(&place.id));
    places
}
