//! Judges stored matches, with no search and no geocoding.

use super::keyword::parse_offline;
use super::matcher::{Matcher, Support};
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::verdict::{DecidedBy, Status, Verdict};

/// A match by the rules as it is, or as `ambiguous` if it no longer holds. Any other verdict is returned unchanged.
pub fn judge_again(query: &Query, stored: &Verdict) -> Verdict {
    let Some(place) = stored.place().filter(|_| stored.decided_by == DecidedBy::Rules) else { return stored.clone() };
    let support = support(query, place);
    let holds = support.confirmed || support.resembles && !support.contradicts;
    Verdict { status: if holds { Status::Matched } else { Status::Ambiguous }, ..stored.clone() }
}

/// Whether every cell that differs between `before` and `after` agrees with `place`, to which `before` was matched.
pub fn edits_agree(before: &Query, after: &Query, place: &Place) -> bool {
    let named = Query { keyword: place.name.clone(), ..Query::default() };
    let confirms = |cell: Query| support(&cell, place).confirmed;
    let by_name = || {
        let support = support(&Query { keyword: after.keyword.clone(), ..Query::default() }, place);
        support.resembles && !support.contradicts
    };
    (before.keyword == after.keyword || by_name())
        && (before.city == after.city || parse_offline(after).city.is_none_or(|city| city.contains(place)))
        && (before.near == after.near || after.near.is_none())
        && (before.address == after.address
            || after.address.is_none()
            || after.address == place.address
            || confirms(Query { address: after.address.clone(), ..named.clone() }))
        && (before.phone == after.phone
            || after.phone.is_none()
            || after.phone == place.phone
            || confirms(Query { phone: after.phone.clone(), ..named.clone() }))
        && (before.location == after.location
            || after.location.is_none()
            || confirms(Query { location: after.location, ..named.clone() }))
}

fn support(query: &Query, place: &Place) -> Support {
    Matcher::new(parse_offline(query), None).finish(Vec::new()).assess(place)
}
