//! Everything that a row says about one place: brand, branch, address, phone and distance.

use super::entry::Entry;
use crate::domain::coordinates::Datum;
use crate::domain::place::{Extent, Place, Spot};
use crate::domain::region::short_name;
use crate::matching::names::address::{Address, AddressFit, Agreement};
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::Parsed;
use crate::matching::names::vocabulary::is_distinctive;

/// Metres between two maps' points for one shop.
pub const SAME_SPOT: f64 = 60.0;
/// Metres across a mall.
const ONE_BUILDING: f64 = 150.0;
/// Metres by which a list's own coordinates, or a geocoder's, are commonly off.
pub const NEARBY: f64 = 300.0;
/// Metres from a station or a road within which a branch is named for it.
pub const WALK: f64 = 500.0;
/// Metres beyond which a place is not where the row says.
pub const FAR: f64 = 1_500.0;
/// Like [`FAR`], measured from the middle of a road or a village.
const FAR_FROM_STRETCH: f64 = 6_000.0;

/// Where the things that a row mentions were found to be.
#[derive(Clone, Debug, Default)]
pub struct GeocodedHints {
    pub landmark: Option<Spot>,
    pub address: Option<Spot>,
    pub branch: Option<Spot>,
}

/// Metres from a spot, and how wide that spot is.
pub type Measure = Option<(f64, Extent)>;

/// How far one place is from each of the [`GeocodedHints`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Distances {
    pub landmark: Measure,
    pub address: Measure,
    pub branch: Measure,
}

impl GeocodedHints {
    pub fn distances_to(&self, place: &Place) -> Distances {
        let from = |spot: &Option<Spot>| {
            let spot = spot.as_ref().filter(|spot| spot.extent != Extent::Region)?;
            Some((place.location?.metres_to(spot.point), spot.extent))
        };
        Distances { landmark: from(&self.landmark), address: from(&self.address), branch: from(&self.branch) }
    }
}

/// How firmly something points at one branch, the weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Strength {
    #[default]
    None,
    /// Agrees in part, and picks no branch.
    Hint,
    /// A road, a block or a district: enough for the same brand, if no other branch does as well.
    Weak,
    /// A building.
    Good,
    /// A door, or the branch's name.
    Strong,
    /// The exact branch name, or the place's own phone number.
    Decisive,
}

/// Where a place lies, seen from the row's coordinates, address or branch name. The worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Position {
    Far,
    #[default]
    Unknown,
    Around,
    Nearby,
}

/// Which field of the row, beside its keyword, supports a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RowField {
    #[default]
    LocatedAddress,
    Coordinates,
    Address,
    Phone,
}

/// All the evidence for and against one place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    pub brand: Likeness,
    /// The wanted brand has a word of its own that is not common.
    pub is_distinctive: bool,
    /// `None` when the keyword names no branch.
    pub branch: Option<BranchFit>,
    pub address: Agreement,
    /// Whether it lies in the district that the row's district cell or address names. `None` if either is unknown.
    pub in_district: Option<bool>,
    /// The best that the address, phone and coordinates give, and which of them does.
    pub cells: (Strength, RowField),
    pub position: Position,
    pub from_coordinates: Option<f64>,
    pub distances: Distances,
    /// The distance that users see.
    pub distance: Option<f64>,
}

impl Evidence {
    /// `has_own_phone`: the row's number is this place's and no other candidate's.
    pub fn new(parsed: &Parsed, entry: &Entry, distances: Distances, has_own_phone: bool) -> Self {
        let Entry { place, name, agreement: address, .. } = entry;
        let from_coordinates = parsed.location.zip(place.location).map(|(wanted, point)| point.metres_to(wanted));
        let from_own = from_coordinates.map(|metres| (metres, Extent::Point)).or(distances.address);
        let is_distinctive = is_distinctive(&name.cut.brand.whole);
        let cells = [
            (by_address(parsed, *address), RowField::Address),
            (by_located_address(distances.address, *address, is_distinctive), RowField::LocatedAddress),
            (by_coordinates(parsed, place), RowField::Coordinates),
            (if has_own_phone { Strength::Decisive } else { Strength::None }, RowField::Phone),
        ];
        // The row's own address or coordinates say where it is better than its branch name does.
        let from_branch = distances.branch.filter(|_| parsed.address.is_none() && from_own.is_none());
        let on_map =
            |fit| by_branch_location(&name.cut.rest, fit, from_branch.filter(|_| name.brand >= Likeness::Same));
        Self {
            brand: name.brand,
            is_distinctive,
            branch: name.branch.map(on_map),
            address: *address,
            in_district: in_district(parsed, place),
            cells: cells.into_iter().max().unwrap_or_default(),
            position: position(from_own.or(from_branch)),
            from_coordinates,
            distances,
            distance: match distances.landmark {
                Some((metres, _)) if parsed.asks_by_distance() || from_coordinates.is_none() => Some(metres),
                _ => from_own.or(distances.branch).map(|(metres, _)| metres),
            },
        }
    }

    pub fn by_branch(&self) -> Strength {
        match self.branch {
            None | Some(BranchFit::Sibling | BranchFit::Other) => Strength::None,
            Some(BranchFit::Partly) => Strength::Hint,
            Some(BranchFit::Area) => Strength::Weak,
            Some(BranchFit::Mentioned) => Strength::Good,
            Some(BranchFit::Named) => Strength::Strong,
            Some(BranchFit::Exact) => Strength::Decisive,
        }
    }

    pub fn by_cells(&self) -> Strength {
        self.cells.0
    }

    /// How strongly the row points at this branch, and whether the keyword and the other cells both do.
    pub fn support(&self) -> (Strength, bool) {
        (self.by_branch().max(self.by_cells()), self.by_branch().min(self.by_cells()) >= Strength::Weak)
    }

    /// Whether nothing at all could be compared with the row's address.
    pub fn is_unchecked(&self) -> bool {
        self.position == Position::Unknown && self.address.fit == AddressFit::Unknown && self.in_district.is_none()
    }

    /// Whether the keyword names a branch that this place does not answer at all.
    pub fn misses_branch(&self) -> bool {
        self.branch.is_some_and(|fit| fit < BranchFit::Partly)
    }

    /// Whether the place is of the wanted brand, and not another branch than the one named.
    pub fn answers_name(&self) -> bool {
        self.brand >= Likeness::Likely && self.branch.is_none_or(|fit| fit >= BranchFit::Area)
    }
}

fn position(from: Measure) -> Position {
    match from {
        Some((metres, Extent::Point)) if metres <= NEARBY => Position::Nearby,
        Some((metres, Extent::Stretch)) if metres <= WALK => Position::Nearby,
        Some((metres, _)) if metres <= FAR => Position::Around,
        Some((_, Extent::Point)) => Position::Far,
        Some((metres, Extent::Stretch)) if metres > FAR_FROM_STRETCH => Position::Far,
        _ => Position::Unknown,
    }
}

fn by_address(parsed: &Parsed, address: Agreement) -> Strength {
    match address.fit {
        AddressFit::Unit | AddressFit::Door => Strength::Strong,
        AddressFit::Building => Strength::Good,
        AddressFit::Block if address.other_number => Strength::Hint,
        AddressFit::Road if address.other_floor => Strength::Hint,
        AddressFit::Road if parsed.address.as_ref().is_some_and(Address::has_number) => Strength::Hint,
        AddressFit::Block | AddressFit::Road => Strength::Weak,
        AddressFit::Unknown | AddressFit::OtherNumber | AddressFit::OtherRoad => Strength::None,
    }
}

fn by_located_address(from: Measure, address: Agreement, is_distinctive: bool) -> Strength {
    let Some((metres, Extent::Point)) = from else { return Strength::None };
    match address.other_number {
        // A corner shop has two addresses, but a common name at another door is another shop.
        true if is_distinctive && metres <= SAME_SPOT => Strength::Good,
        false if metres <= ONE_BUILDING => Strength::Good,
        false if metres <= NEARBY => Strength::Weak,
        _ => Strength::None,
    }
}

fn by_coordinates(parsed: &Parsed, place: &Place) -> Strength {
    let Some((wanted, location)) = parsed.location.zip(place.location) else { return Strength::None };
    // Lists often hold GPS or Baidu coordinates without saying so, which shifts them by hundreds of metres.
    let shifted = [Datum::Wgs84, Datum::Bd09].map(|datum| wanted.read_as(datum));
    match location.metres_to(wanted) {
        // If both have an address, coordinates count for less, since a mall's shops share one point.
        metres if metres <= SAME_SPOT && (parsed.address.is_none() || place.address.is_none()) => Strength::Strong,
        metres if metres <= ONE_BUILDING => Strength::Good,
        _ if shifted.iter().any(|point| location.metres_to(*point) <= SAME_SPOT) => Strength::Good,
        metres if metres <= NEARBY => Strength::Weak,
        _ => Strength::None,
    }
}

/// A branch at the named mall or station fits, even if it is listed under another name.
fn by_branch_location(wanted: &str, by_text: BranchFit, from_branch: Measure) -> BranchFit {
    let Some((metres, Extent::Point)) = from_branch.filter(|_| by_text != BranchFit::Sibling) else { return by_text };
    let reach = if by_text >= BranchFit::Partly || wanted.ends_with('站') { WALK } else { ONE_BUILDING };
    match metres {
        metres if metres <= ONE_BUILDING => by_text.max(BranchFit::Mentioned),
        metres if metres <= reach => by_text.max(BranchFit::Area),
        _ => by_text,
    }
}

fn in_district(parsed: &Parsed, place: &Place) -> Option<bool> {
    let by_address = parsed.address.as_ref().zip(place.district.as_deref()).and_then(|(address, district)| {
        let is_named = address.areas.iter().any(|area| area.contains(short_name(district)));
        (is_named || parsed.address_district.is_some()).then_some(is_named)
    });
    by_address.max(parsed.district_cell.as_ref().and_then(|district| district.is_district_of(place)))
}
