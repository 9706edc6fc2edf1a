//! Amap's typecodes, which place files use too. Nothing outside `places` reads them.

use crate::domain::place::{Place, PlaceKind};

/// The start of each kind's codes. What is under none of them is a [`PlaceKind::Venue`].
const KINDS: [(PlaceKind, &[&str]); 3] = [
    (PlaceKind::Eatery, &["05"]),
    (PlaceKind::MayServeFood, &["0600", "0602", "070000", "080000", "080304", "0804", "080500"]),
    // Vehicles, housing, offices, transport, addresses and gates.
    (PlaceKind::Facility, &["01", "02", "03", "04", "12", "13", "15", "16", "17", "18", "19", "20", "99"]),
];

pub fn kind(place: &Place) -> PlaceKind {
    let Some(codes) = &place.typecode else { return PlaceKind::Eatery };
    let has_code = |starts: &[&str]| codes.split('|').any(|code| starts.iter().any(|start| code.starts_with(start)));
    KINDS.iter().find(|(_, starts)| has_code(starts)).map_or(PlaceKind::Venue, |(kind, _)| *kind)
}
