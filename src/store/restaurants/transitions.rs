//! What it means when the source describes an id differently from before.

use crate::domain::event::{Event, EventKind};
use crate::domain::place::{BusinessStatus, Place, split_status_mark};
use crate::matching::names::{same_business, same_name};
use crate::store::Result;
use crate::store::sql::{Connection, params, sql};

/// Sources correct a shop's coordinates by less than this without its having moved.
const SHORTEST_MOVE_METRES: f64 = 300.0;

/// Whether the id has passed to another shop.
///
/// A shop may take a new branch name, or may move. Both at once is another branch of its chain, as when a file is
/// renumbered; so is the same name in another city.
pub(in crate::store) fn is_replaced(old: &Place, new: &Place) -> bool {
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

/// Whether an id that seems to have moved has rivals of the very same name, as the shops of a chain without branch names
/// do. It may then have passed to one of them, and a wrong match is worse than another search.
pub(in crate::store) async fn may_be_namesake(connection: &mut Connection, old: &Place, new: &Place) -> Result<bool> {
    if has_moved(old, new) != Some(true) {
        return Ok(false);
    }
    let lookups =
        "SELECT id FROM lookups WHERE place_id = $1 UNION SELECT lookup_id FROM decisions WHERE place_id = $1";
    for lookup in connection.fetch(sql(lookups, params![&old.id])).await? {
        let rivals = "SELECT name FROM candidates WHERE lookup_id = $1 AND place_id <> $2 AND name IS NOT NULL";
        for rival in connection.fetch(sql(rivals, params![&lookup.get::<String>("id")?, &old.id])).await? {
            if same_name(&rival.get::<String>("name")?, &new.name) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// `None` without coordinates.
fn has_moved(old: &Place, new: &Place) -> Option<bool> {
    Some(old.location?.metres_to(new.location?) > SHORTEST_MOVE_METRES)
}

pub(super) fn replacement(old: &Place, new: &Place) -> Event {
    let event = Event::new(EventKind::Replaced, &new.id, &old.name, new.seen_at);
    Event { old_value: Some(old.name.clone()), new_value: Some(new.name.clone()), ..event }
}

/// What happened to one shop between two descriptions of it.
pub(super) fn events(old: &Place, new: &Place) -> Vec<Event> {
    let ((old_name, old_status), (name, status)) = (split_status_mark(&old.name), split_status_mark(&new.name));
    let event = |kind, before: &str, after: &str| Event {
        old_value: Some(before.into()),
        new_value: Some(after.into()),
        ..Event::new(kind, &new.id, name, new.seen_at)
    };
    let mut events = Vec::new();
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
