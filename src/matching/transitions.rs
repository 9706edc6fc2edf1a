//! What it means when the source describes an id differently from before.

use chrono::{DateTime, Utc};

use super::names::{same_business, same_name};
use crate::domain::event::{Event, EventKind, FactChange};
use crate::domain::lookup::{Ranked, StoredLookup};
use crate::domain::place::{BusinessStatus, Place, Tracking, split_status_mark};

/// Columns whose changes are not logged: codes, and what follows from another column.
const UNLOGGED: [&str; 5] = ["alias", "typecode", "adcode", "lng_wgs84", "lat_wgs84"];
/// Sources correct a shop's coordinates by less than this without its having moved.
const SHORTEST_MOVE_METRES: f64 = 300.0;
/// Two listings of one door can be this far apart.
const SAME_SPOT_METRES: f64 = 30.0;

/// What a new reading makes of a stored place.
#[derive(Debug)]
pub struct PlaceUpdate {
    pub place: Place,
    /// The id has passed to another shop, which inherits nothing.
    pub is_replaced: bool,
    pub events: Vec<Event>,
    pub changes: Vec<FactChange>,
}

/// The one rule for storing a place: a fact that `new` leaves out keeps its value, and an older reading changes nothing.
///
/// `rivals` are the names of the other candidates of the lookups that lead to it. They matter only if it [`has_moved`].
/// A stored time after `latest_credible` came from a wrong clock, and loses to any reading.
pub fn compare(old: &Place, new: &Place, rivals: &[String], latest_credible: DateTime<Utc>) -> Option<PlaceUpdate> {
    if new.seen_at <= old.checked_at() && old.checked_at() <= latest_credible {
        return None;
    }
    let is_replaced = has_passed_on(old, new, rivals);
    let mut tracking = Tracking {
        first_seen_at: Some(old.first_seen_at()),
        checked_at: None,
        missing_since: None,
        has_no_hidden_twin: new.tracking.has_no_hidden_twin,
        ..old.tracking
    };
    if is_replaced {
        tracking.replaced_at = Some(new.seen_at);
    }
    let facts = if is_replaced { new.clone() } else { new.clone().or_facts_of(old) };
    let place = Place { tracking, ..facts };
    let events = if is_replaced { vec![replacement(old, new)] } else { events(old, new) };
    let changes = if old.tracking.is_restaurant && !is_replaced { changed_facts(old, &place) } else { Vec::new() };
    Some(PlaceUpdate { place, is_replaced, events, changes })
}

/// Whether the id has passed to another shop, or may have.
///
/// A chain without branch names has shops of the very same name. When one of those seems to move, its id may have gone
/// to another, and a wrong match is worse than another search.
pub fn has_passed_on(old: &Place, new: &Place, rivals: &[String]) -> bool {
    is_replaced(old, new) || has_moved(old, new) == Some(true) && rivals.iter().any(|name| same_name(name, &new.name))
}

/// Whether the shop that had this place's id under the name `seen_as` was another one.
pub fn was_another_shop(seen_as: &str, now: &Place) -> bool {
    seen_as != now.name
        && !same_name(seen_as, &now.name)
        && (now.tracking.replaced_at.is_some() || !same_business(&Place::named(seen_as), now))
}

/// Whether `place` is still the shop that `lookup` ranked under its id.
pub fn is_still_ranked(lookup: &StoredLookup, ranked: &Ranked, place: &Place) -> bool {
    let is_another = match &ranked.name {
        Some(name) => was_another_shop(name, place),
        None => place.tracking.replaced_at > lookup.state.checked_at,
    };
    !is_another || lookup.outcome.place_id.as_ref() == Some(&ranked.id)
}

/// Whether the two readings are of different shops.
///
/// A shop may take a new branch name, or may move. Both at once is another branch of its chain, as when a file is
/// renumbered; so is the same name in another city.
fn is_replaced(old: &Place, new: &Place) -> bool {
    let differs = |old: &Option<String>, new: &Option<String>| {
        old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| !old.starts_with(new) && !new.starts_with(old))
    };
    let has_moved = has_moved(old, new);
    if old.name == new.name || same_name(&old.name, &new.name) {
        differs(&old.city, &new.city) && has_moved != Some(false)
    } else {
        !same_business(old, new) || has_moved.unwrap_or_else(|| differs(&old.address, &new.address))
    }
}

/// Whether `new` is the shop `old` under another id: the same name at the same spot.
pub fn is_relisting(old: &Place, new: &Place) -> bool {
    let is_same_spot = match old.location.zip(new.location) {
        Some((from, to)) => from.metres_to(to) <= SAME_SPOT_METRES,
        None => old.address.is_some() && old.address == new.address && old.city == new.city,
    };
    is_same_spot && old.id != new.id && same_name(split_status_mark(&old.name).0, split_status_mark(&new.name).0)
}

/// `None` without coordinates.
pub fn has_moved(old: &Place, new: &Place) -> Option<bool> {
    Some(old.location?.metres_to(new.location?) > SHORTEST_MOVE_METRES)
}

fn replacement(old: &Place, new: &Place) -> Event {
    let event = Event::new(EventKind::Replaced, &new.id, &old.name, new.seen_at);
    Event { old_value: Some(old.name.clone()), new_value: Some(new.name.clone()), ..event }
}

/// What happened to one shop between two descriptions of it.
fn events(old: &Place, new: &Place) -> Vec<Event> {
    let ((old_name, old_status), (name, status)) = (split_status_mark(&old.name), split_status_mark(&new.name));
    let event = |kind, before: &str, after: &str| Event {
        old_value: Some(before.into()),
        new_value: Some(after.into()),
        ..Event::new(kind, &new.id, name, new.seen_at)
    };
    let returned = Event::new(EventKind::Returned, &new.id, &new.name, new.seen_at);
    let mut events = Vec::from_iter(old.tracking.missing_since.map(|_| returned));
    if status != old_status {
        let kind = match status {
            BusinessStatus::Open => EventKind::Reopened,
            BusinessStatus::Suspended => EventKind::Suspended,
            BusinessStatus::Closed => EventKind::Closed,
        };
        events.push(event(kind, old_status.into(), status.into()));
    }
    if old_name != name && !same_name(old_name, name) {
        events.push(event(EventKind::Renamed, old_name, name));
    }
    if let (Some(true), Some(from), Some(to)) = (has_moved(old, new), old.location, new.location) {
        events.push(match (&old.address, &new.address) {
            (Some(before), Some(after)) if before != after => event(EventKind::Moved, before, after),
            _ => event(EventKind::Moved, &from.to_string(), &to.to_string()),
        });
    }
    events
}

fn changed_facts(old: &Place, new: &Place) -> Vec<FactChange> {
    // Going missing and coming back are events.
    let old = Place { tracking: new.tracking, ..old.clone() };
    let changed = old.columns().zip(new.columns()).filter(|(was, now)| was != now && !UNLOGGED.contains(&now.0));
    let change = changed.map(|((field, was), (_, now))| FactChange {
        place_id: new.id.clone(),
        name: new.name.clone(),
        field: field.into(),
        old_value: was.to_text(),
        new_value: now.to_text(),
        changed_at: new.seen_at,
    });
    change.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::coordinates::Point;

    /// `east` is in steps of about 100 m.
    fn shop(name: &str, east: u8) -> Place {
        let location = Some(Point { lng: 120.1 + f64::from(east) * 0.001, lat: 30.2 });
        Place { name: name.into(), location, city: Some("杭州市".into()), ..Place::default() }
    }

    #[test]
    fn one_happening_is_one_event() {
        use EventKind::{Closed, Moved, Renamed, Reopened, Replaced, Suspended};
        let cases: [(&str, &str, u8, &[EventKind]); 12] = [
            ("青禾小馆(东门店)", "青禾小馆(东门店)", 1, &[]),
            ("青禾小馆(东门店)", "青禾小馆（东门店）", 0, &[]),
            ("青禾小馆(东门店)", "青禾小馆(东门店)(已关闭)", 0, &[Closed]),
            ("青禾小馆", "青禾小馆(暂停营业)", 0, &[Suspended]),
            ("青禾小馆(装修中)", "青禾小馆(暂停营业)", 0, &[]),
            ("青禾小馆(暂停营业)", "青禾小馆", 0, &[Reopened]),
            ("青禾小馆(东门店)", "青禾小馆(星澜广场店)", 1, &[Renamed]),
            ("青禾小馆(东门店)", "青禾小馆(东门店)", 20, &[Moved]),
            ("青禾小馆(东门店)", "青禾小馆(西门店)", 20, &[Replaced]),
            ("青禾小馆", "赤岩火锅", 0, &[Replaced]),
            ("青禾小馆", "赤岩火锅(已关闭)", 90, &[Replaced]),
            ("周记烧烤", "周记面馆", 0, &[Replaced]),
        ];
        for (before, after, east, expected) in cases {
            let (old, new) = (shop(before, 0), shop(after, east));
            let found = if is_replaced(&old, &new) { vec![replacement(&old, &new)] } else { events(&old, &new) };
            assert_eq!(found.iter().map(|event| event.kind).collect::<Vec<_>>(), expected, "{before} to {after}");
        }
    }

    fn at_second(second: i64, place: Place) -> Place {
        Place { seen_at: DateTime::UNIX_EPOCH + chrono::TimeDelta::seconds(second), ..place }
    }

    fn rated_restaurant() -> Place {
        let tracking = Tracking { is_restaurant: true, ..Tracking::default() };
        at_second(10, Place { rating: Some(4.5), price: Some(80.0), tracking, ..shop("青禾小馆", 0) })
    }

    #[test]
    fn a_fact_that_a_newer_reading_leaves_out_keeps_its_value() {
        let bare = at_second(11, Place { price: Some(90.0), ..Place::named("青禾小馆") });
        let update = compare(&rated_restaurant(), &bare, &[], Utc::now()).unwrap();
        assert_eq!((update.place.rating, update.place.price), (Some(4.5), Some(90.0)));
        assert_eq!(update.place.location, rated_restaurant().location);
        assert_eq!(update.changes.iter().map(|change| &change.field).collect::<Vec<_>>(), ["price"]);
    }

    #[test]
    fn an_older_reading_counts_only_against_a_time_in_the_future() {
        let older = at_second(9, shop("青禾小馆(已关闭)", 0));
        assert!(compare(&rated_restaurant(), &older, &[], Utc::now()).is_none());
        let update = compare(&rated_restaurant(), &older, &[], older.seen_at).unwrap();
        assert_eq!(update.place.business_status(), BusinessStatus::Closed);
    }

    #[test]
    fn an_id_that_passed_to_another_shop_inherits_nothing() {
        let moved = at_second(11, shop("青禾小馆", 20));
        for (new, rivals) in [(at_second(11, shop("赤岩火锅", 0)), vec![]), (moved.clone(), vec!["青禾小馆".into()])]
        {
            let update = compare(&rated_restaurant(), &new, &rivals, Utc::now()).unwrap();
            assert_eq!((update.is_replaced, update.place.rating, update.changes.len()), (true, None, 0));
        }
        assert!(!compare(&rated_restaurant(), &moved, &["赤岩火锅".into()], Utc::now()).unwrap().is_replaced);
    }

    #[test]
    fn without_coordinates_the_address_or_the_city_tells_branches_apart() {
        let at = |name: &str, address: &str| Place { address: Some(address.into()), location: None, ..shop(name, 0) };
        let old = at("青禾小馆(东门店)", "云杉路8号");
        assert!(!is_replaced(&old, &at("青禾小馆(云杉路店)", "云杉路8号二楼")));
        assert!(is_replaced(&old, &at("青禾小馆(西门店)", "白鹭湾路6号")));
        assert!(!is_replaced(&old, &Place { city: Some("杭州".into()), ..old.clone() }));
        assert!(is_replaced(&old, &Place { city: Some("北京市".into()), ..old.clone() }));
    }
}
