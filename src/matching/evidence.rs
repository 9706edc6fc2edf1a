//! Weighs everything that a row says about one place: name, branch, address, phone and distance.

use super::address::{Address, Agreement, SAME_DOOR};
use super::branch::{AGREES, NAMED, PARTLY, SIBLING};
use super::brand::{CLOSE, FAINT, LIKELY, POSSIBLE, SAME};
use super::keyword::Parsed;
use super::phone::{own_numbers, same_number};
use super::reading::{self, NameFit, Reading};
use super::vocabulary::is_distinctive;
use crate::domain::coordinates::{Datum, Point};
use crate::domain::place::{BusinessStatus, Extent, Place, Spot};

/// Metres within which a place counts as near a landmark.
pub const NEAR_METRES: f64 = 3_000.0;
/// Metres from a row's own address or coordinates beyond which a place cannot be the one meant.
const ELSEWHERE_METRES: f64 = 1_500.0;
/// The least that an address, a phone or coordinates must give to single out a branch.
const SUPPORTS: f64 = 0.6;
/// Amap's classes of things that are never restaurants: vehicles, housing, offices, transport, addresses, gates.
const FACILITY_TYPES: [&str; 13] = ["01", "02", "03", "04", "12", "13", "15", "16", "17", "18", "19", "20", "99"];

/// Where the things that a row mentions were found to be.
#[derive(Clone, Debug, Default)]
pub struct Bearings {
    pub landmark: Option<Spot>,
    pub address: Option<Spot>,
    pub branch: Option<Spot>,
}

/// A place, and what can be said of it from text alone.
#[derive(Clone, Debug)]
pub struct Entry {
    pub place: Place,
    pub name: NameFit,
    pub status: BusinessStatus,
    address: Agreement,
    /// The row's numbers that the place has too.
    pub phones: Vec<String>,
}

/// The whole case for one place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weight {
    pub brand: f64,
    pub branch: Option<f64>,
    /// The best that the address, phone and coordinates give, and which of them does.
    pub cells: (f64, &'static str),
    /// The row's address or coordinates are elsewhere.
    pub contradicted: bool,
    /// Nothing in the row speaks against taking the only place of this name.
    pub may_stand_alone: bool,
    pub distance: Option<f64>,
}

/// Whether a place of this type could be an eatery that was filed as something else: a shop, a bar, a farm.
pub fn may_serve_food(place: &Place) -> bool {
    has_type(place, &["05", "06", "0700", "0800", "0803", "0804", "0805"]).unwrap_or(true)
}

fn has_type(place: &Place, prefixes: &[&str]) -> Option<bool> {
    Some(place.typecode.as_ref()?.split('|').any(|code| prefixes.iter().any(|prefix| code.starts_with(prefix))))
}

impl Entry {
    pub fn new(parsed: &Parsed, place: Place, synonyms: &[Reading]) -> Self {
        let mut name = reading::fit(parsed, &place, synonyms);
        // Something not filed under food needs the very name, and a car park is not saved even by that.
        if has_type(&place, &["05"]) == Some(false)
            && (name.brand < 0.95 || has_type(&place, &FACILITY_TYPES) == Some(true))
        {
            name.brand = name.brand.min(0.4);
        }
        let is_worth_reading = name.brand >= FAINT || name.brand > 0.0 && parsed.has_latin_name();
        let address = parsed.address.as_ref().filter(|_| is_worth_reading).map(|wanted| {
            let theirs = Address::new(place.address.as_deref().unwrap_or_default());
            wanted.agreement(&theirs, name.label.as_deref().unwrap_or_default())
        });
        Self {
            address: address.unwrap_or_default(),
            phones: shared_phones(parsed, &place),
            status: place.business_status(),
            name,
            place,
        }
    }

    /// The same, reading the address whatever the name is like.
    pub fn thorough(parsed: &Parsed, place: Place, synonyms: &[Reading]) -> Self {
        let mut entry = Self::new(parsed, place, synonyms);
        if let Some(wanted) = &parsed.address {
            let theirs = Address::new(entry.place.address.as_deref().unwrap_or_default());
            entry.address = wanted.agreement(&theirs, entry.name.label.as_deref().unwrap_or_default());
        }
        entry
    }

    /// `has_own_phone`: the row's number is this place's and no other candidate's.
    pub fn weigh(&self, parsed: &Parsed, bearings: &Bearings, has_own_phone: bool) -> Weight {
        let metres = |point: Point| self.place.location.map(|location| location.metres_to(point));
        let from = |spot: &Option<Spot>| spot.as_ref().and_then(|spot| Some((metres(spot.point)?, spot.extent)));
        let (from_row, from_address) = (parsed.location.and_then(metres), from(&bearings.address));
        let (from_landmark, from_branch) = (from(&bearings.landmark), from(&bearings.branch));

        let by_geocode = match from_address {
            Some((metres, Extent::Point)) if metres <= if self.address.other_door { 60.0 } else { 200.0 } => {
                0.84 - metres / 1e3
            }
            _ => 0.0,
        };
        let options = [
            (self.address.strength, "the address agrees"),
            (by_geocode, "it lies at the address"),
            (self.by_coordinates(parsed.location), "it lies at the coordinates"),
            (if has_own_phone { 0.97 } else { 0.0 }, "the phone number is its own"),
        ];
        let cells = options.into_iter().fold((0.0, ""), |best, option| if option.0 > best.0 { option } else { best });

        let reach = |extent| match extent {
            Extent::Point => ELSEWHERE_METRES,
            Extent::Stretch => 4.0 * ELSEWHERE_METRES,
            Extent::Region => f64::INFINITY,
        };
        // A geocoder can be wrong, so the very name of a branch outweighs it.
        let is_named_exactly = self.name.branch.is_some_and(|fit| fit >= NAMED);
        let is_named = is_named_exactly && !self.address.other_road;
        let contradicted = cells.0 < AGREES
            && (from_row.is_some_and(|metres| metres > ELSEWHERE_METRES)
                || !is_named
                    && cells.0 < SUPPORTS
                    && from_address.is_some_and(|(metres, extent)| metres > reach(extent)));
        let contradicted = contradicted
            || self.address.other_road
                && self.address.other_door
                && !is_named_exactly
                && cells.0 < SUPPORTS
                && self.name.branch.is_some();
        let from_own =
            from_row.or(from_address.filter(|(_, extent)| *extent == Extent::Point).map(|(metres, _)| metres));
        let is_independent = self.name.label.is_none() && is_distinctive(&self.name.reading.brand.whole);
        let may_stand_alone = match from_own {
            Some(metres) => is_independent || metres <= 300.0 && is_distinctive(&self.name.reading.brand.whole),
            None => is_independent || !(self.address.other_road || self.address.other_door),
        };
        Weight {
            brand: self.name.brand,
            branch: self.name.branch.map(|fit| fit.max(by_branch_location(parsed, fit, from_branch))),
            cells,
            contradicted,
            may_stand_alone: may_stand_alone && from_landmark.is_none_or(|(metres, _)| metres <= NEAR_METRES),
            distance: match from_landmark {
                Some((metres, _)) if parsed.asks_by_distance() || from_row.is_none() => Some(metres),
                _ => from_row.or(from_address.or(from_branch).map(|(metres, _)| metres)),
            },
        }
    }

    fn by_coordinates(&self, wanted: Option<Point>) -> f64 {
        let Some((wanted, location)) = wanted.zip(self.place.location) else { return 0.0 };
        let metres = location.metres_to(wanted);
        // Lists often hold GPS or Baidu coordinates without saying so, which shifts them by hundreds of metres.
        let shifted =
            [Datum::Wgs84, Datum::Bd09].into_iter().filter_map(|datum| Point::new(wanted.lng, wanted.lat, datum));
        match () {
            () if metres <= 300.0 => 0.95 - metres / 1e3,
            () if metres <= ELSEWHERE_METRES && shifted.into_iter().any(|point| location.metres_to(point) <= 40.0) => {
                0.75
            }
            () => 0.0,
        }
    }
}

fn shared_phones(parsed: &Parsed, place: &Place) -> Vec<String> {
    let theirs = place.phone.as_deref().filter(|_| parsed.has_phone()).map(own_numbers).unwrap_or_default();
    parsed.phones.iter().filter(|mine| theirs.iter().any(|theirs| same_number(mine, theirs))).cloned().collect()
}

/// A branch may go by another name than the mall or the station where it is.
fn by_branch_location(parsed: &Parsed, by_text: f64, from_branch: Option<(f64, Extent)>) -> f64 {
    let reach = match () {
        () if (by_text - SIBLING).abs() < f64::EPSILON => return 0.0,
        () if by_text >= PARTLY || !parsed.names_branch() => 500.0,
        () => 200.0,
    };
    match from_branch {
        Some((metres, Extent::Point)) if metres <= reach => AGREES + 0.1 * (1.0 - metres / reach),
        _ => 0.0,
    }
}

impl Weight {
    /// How strongly the row points at this branch rather than another, from 0 to a little over 1.
    pub fn support(&self) -> f64 {
        let (branch, cells) = (self.branch.unwrap_or_default(), self.cells.0);
        branch.max(cells) + if branch.min(cells) >= 0.5 { 0.15 * branch.min(cells) } else { 0.0 }
    }

    /// Whether the evidence would do for a match, if no other place had as much.
    pub fn is_singled_out(&self) -> bool {
        let (branch, cells) = (self.branch.unwrap_or_default(), self.cells.0);
        let cells_needed = if self.branch.is_some_and(|fit| fit < 0.5) { AGREES } else { SUPPORTS };
        !self.contradicted
            && (self.brand >= LIKELY && (branch >= AGREES || cells >= cells_needed)
                || self.brand >= POSSIBLE && (branch >= NAMED || branch.min(cells) >= SUPPORTS)
                || self.brand >= FAINT && cells >= SAME_DOOR)
    }

    /// Whether the row's address, own phone or coordinates confirm the place.
    pub fn is_confirmed(&self) -> bool {
        self.cells.0 >= AGREES
    }

    /// Whether the place is of the wanted brand, and not of another branch than the one named.
    pub fn answers_name(&self) -> bool {
        self.brand >= LIKELY && self.branch.is_none_or(|fit| fit >= AGREES)
    }

    /// From 0 to 1.
    pub fn score(&self) -> f64 {
        let unasked = if self.branch.is_none() && self.brand >= CLOSE { 0.6 } else { 0.0 };
        let support = self.support().max(unasked) / 1.15;
        let score = if self.brand < FAINT {
            0.5 * self.brand
        } else {
            0.55 * self.brand + 0.45 * support * (self.brand / SAME).min(1.0)
        };
        if self.contradicted { 0.7 * score } else { score }
    }
}
