//! Weighs everything that a row says about one place: name, branch, address, phone and distance.

use super::keyword::Parsed;
use super::reading::{self, NameFit, Reading};
use crate::domain::coordinates::{Datum, Point};
use crate::domain::place::{BusinessStatus, Extent, Place, Spot};
use crate::domain::text::fold;
use crate::names::address::{Address, Agreement, SAME_DOOR};
use crate::names::branch::{AGREES, NAMED, PARTLY, SIBLING, continues_road, without_shop};
use crate::names::brand::{CLOSE, EQUAL, FAINT, LIKELY, POSSIBLE, SAME};
use crate::names::phone::{own_numbers, same_number};
use crate::names::vocabulary::is_distinctive;

/// Metres within which a place counts as near a landmark.
pub const NEAR_METRES: f64 = 5_000.0;
/// Metres from a row's own address or coordinates beyond which a place cannot be the one meant.
const ELSEWHERE_METRES: f64 = 1_500.0;
/// The least that an address, a phone or coordinates must give to single out a branch.
const SUPPORTS: f64 = 0.6;
/// Above what a district, a business area or a spot some way off gives.
pub const DEFINITE: f64 = 0.74;
/// Amap's classes of things that are never restaurants: vehicles, housing, offices, transport, addresses, gates.
const FACILITY_TYPES: [&str; 13] = ["01", "02", "03", "04", "12", "13", "15", "16", "17", "18", "19", "20", "99"];

/// Where the things that a row mentions were found to be.
#[derive(Clone, Debug, Default)]
pub struct GeocodedHints {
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
    has_type(place, &["05", "0600", "0602", "070000", "080000", "080304", "0804", "080500"]).unwrap_or(true)
}

fn has_type(place: &Place, prefixes: &[&str]) -> Option<bool> {
    Some(place.typecode.as_ref()?.split('|').any(|code| prefixes.iter().any(|prefix| code.starts_with(prefix))))
}

impl Entry {
    pub fn new(parsed: &Parsed, place: Place, synonyms: &[Reading]) -> Self {
        let mut name = reading::fit(parsed, &place, synonyms);
        // Something not filed under food needs the very name, and a car park is not saved even by that.
        if has_type(&place, &["05"]) == Some(false)
            && (name.brand < 1.0 || has_type(&place, &FACILITY_TYPES) == Some(true))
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

    /// Whether the row names a branch for a road, and this one is only on that road, under another name.
    pub fn merely_shares_road(&self, parsed: &Parsed) -> bool {
        let (Some(wanted), Some(label)) = (&parsed.name.branch, &self.name.label) else { return false };
        let wanted = fold(wanted);
        let road = without_shop(&wanted).trim_end_matches(['路', '街']);
        let address = self.place.address.as_deref().unwrap_or_default();
        !label.contains(road) && address.split_once(road).is_some_and(|(_, rest)| continues_road(rest))
    }

    /// `has_own_phone`: the row's number is this place's and no other candidate's.
    pub fn weigh(&self, parsed: &Parsed, geocoded: &GeocodedHints, has_own_phone: bool) -> Weight {
        let metres = |point: Point| self.place.location.map(|location| location.metres_to(point));
        let from = |spot: &Option<Spot>| spot.as_ref().and_then(|spot| Some((metres(spot.point)?, spot.extent)));
        let (from_row, from_address) = (parsed.location.and_then(metres), from(&geocoded.address));
        let (from_landmark, from_branch) = (from(&geocoded.landmark), from(&geocoded.branch));

        // A corner shop has two addresses, but a common name at another door is another shop.
        let reach = if !self.address.other_door {
            200.0
        } else if self.is_distinctive() {
            60.0
        } else {
            0.0
        };
        let by_geocode = match from_address {
            Some((metres, Extent::Point)) if metres < reach => 0.84 - metres / 1e3,
            _ => 0.0,
        };
        let options = [
            (self.address.strength, "the address agrees"),
            (by_geocode, "it lies at the address"),
            (self.by_coordinates(parsed.location), "it lies at the coordinates"),
            (if has_own_phone { 0.97 } else { 0.0 }, "the phone number is its own"),
        ];
        let cells = options.into_iter().fold((0.0, ""), |best, option| if option.0 > best.0 { option } else { best });

        let from_own = from_row.map(|metres| (metres, Extent::Point)).or(from_address);
        let may_stand_alone = self.may_stand_alone(from_own, parsed.address.is_some() && self.place.address.is_some());
        let contradicted = cells.0 < AGREES && self.is_elsewhere(from_row, from_address.filter(|_| cells.0 < SUPPORTS));
        Weight {
            brand: self.name.brand,
            branch: self.name.branch.map(|fit| {
                fit.max(by_branch_location(
                    &self.name.reading.rest,
                    fit,
                    from_branch.filter(|_| self.name.brand >= SAME && parsed.address.is_none() && from_row.is_none()),
                ))
            }),
            cells,
            contradicted,
            may_stand_alone: may_stand_alone && from_landmark.is_none_or(|(metres, _)| metres <= NEAR_METRES),
            distance: match from_landmark {
                Some((metres, _)) if parsed.asks_by_distance() || from_row.is_none() => Some(metres),
                _ => from_row.or(from_address.or(from_branch).map(|(metres, _)| metres)),
            },
        }
    }

    /// Whether the row's address or coordinates speak against the place, given that they do not speak for it.
    fn is_elsewhere(&self, from_row: Option<f64>, from_address: Option<(f64, Extent)>) -> bool {
        let is_far = from_address.is_some_and(|(metres, extent)| match extent {
            Extent::Point => metres > ELSEWHERE_METRES,
            Extent::Stretch => metres > 4.0 * ELSEWHERE_METRES,
            Extent::Region => false,
        });
        let Agreement { other_door, other_road, .. } = self.address;
        let by_address = match self.name.branch {
            // Shops move and geocoders err, so the very name of a branch stands until both speak against it.
            Some(fit) if fit >= NAMED && self.is_distinctive() => is_far && other_road,
            Some(_) => is_far || other_door,
            None => is_far,
        };
        by_address || from_row.is_some_and(|metres| metres > ELSEWHERE_METRES)
    }

    /// Whether being the only place of its name is enough, given how far it is from where the row says.
    fn may_stand_alone(&self, from_row: Option<(f64, Extent)>, has_address: bool) -> bool {
        let is_chain = self.name.label.is_some();
        let is_exact = self.name.brand >= EQUAL;
        let Agreement { strength, other_door, other_road } = self.address;
        match from_row {
            Some((metres, Extent::Point)) => {
                self.is_distinctive() && metres <= if is_chain || !is_exact { 300.0 } else { 1_000.0 }
            }
            Some((metres, Extent::Stretch)) => {
                self.is_distinctive() && is_exact && metres <= if is_chain { 500.0 } else { 2_000.0 }
            }
            _ if has_address => is_exact && !other_door && (strength > 0.0 || self.is_distinctive() && !other_road),
            _ => self.is_distinctive() || self.name.brand >= if is_chain { 0.95 } else { 1.0 },
        }
    }

    fn is_distinctive(&self) -> bool {
        is_distinctive(&self.name.reading.brand.whole)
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
fn by_branch_location(rest: &str, by_text: f64, from_branch: Option<(f64, Extent)>) -> f64 {
    let reach = match () {
        () if (by_text - SIBLING).abs() < f64::EPSILON => return 0.0,
        () if by_text >= PARTLY || rest.ends_with('站') => 500.0,
        () => 150.0,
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
            && (self.brand >= SAME && (branch >= AGREES || cells >= cells_needed)
                || self.brand >= LIKELY && branch.max(cells) >= DEFINITE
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
