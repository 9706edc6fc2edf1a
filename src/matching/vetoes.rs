//! What rules a place out, whoever picked it and whatever else speaks for it.

use super::entry::Entry;
use super::evidence::{Evidence, Position, Strength, WALK};
use crate::domain::place::PlaceKind;
use crate::matching::names::address::AddressFit;
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::Parsed;
use crate::matching::names::vocabulary::{is_place_like, words};
use crate::messages::Message;

/// Metres from the row's point beyond which even the same road and house number are another town's.
const ANOTHER_TOWN: f64 = 5_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Veto {
    /// A car park, an office or a hatch, by its name or by the source's class.
    NotARestaurant,
    /// The row's address or coordinates are somewhere else.
    Elsewhere,
    /// It is not in the row's district, and no other cell shows that it lies on the border.
    OtherDistrict,
    /// It has another name, on another floor of the building.
    OtherFloor,
    /// It has another branch name than the row's, and nothing shows that it was renamed.
    OtherBranch,
}

impl Veto {
    pub fn of(parsed: &Parsed, entry: &Entry, evidence: &Evidence) -> Option<Self> {
        let rest = entry.name.cut.rest.as_str();
        let names_place = parsed.names_branch() || is_place_like(rest) || words("annex").contains(&rest);
        let has_other_label = entry.name.label.is_some() && names_place && evidence.misses_branch();
        let is_unconfirmed = evidence.by_cells() < Strength::Good;
        if is_no_restaurant(parsed, entry, evidence) {
            Some(Self::NotARestaurant)
        } else if evidence.by_cells() == Strength::Decisive {
            None
        } else if parsed.district_cell.is_some() && evidence.in_district == Some(false) && is_unconfirmed {
            Some(Self::OtherDistrict)
        } else if is_elsewhere(evidence) {
            Some(Self::Elsewhere)
        } else if evidence.address.other_floor && (has_other_label || evidence.brand < Likeness::Likely) {
            Some(Self::OtherFloor)
        } else if has_other_label && is_unconfirmed && evidence.distance.is_none_or(|metres| metres > WALK) {
            Some(Self::OtherBranch)
        } else {
            None
        }
    }

    /// Worded to follow "but".
    pub fn message(self) -> Message {
        Message::term("veto", self.into())
    }
}

/// Sources misfile restaurants, so the exact name at the exact address outweighs the source's category.
fn is_no_restaurant(parsed: &Parsed, entry: &Entry, evidence: &Evidence) -> bool {
    let is_identical = evidence.brand == Likeness::Identical;
    let is_confirmed = evidence.by_cells() >= Strength::Good;
    let is_at_door = evidence.by_cells() >= Strength::Strong;
    let is_saved = match entry.kind {
        PlaceKind::Eatery => true,
        PlaceKind::MayServeFood => is_identical || evidence.brand >= Likeness::Same && is_confirmed,
        PlaceKind::Venue => is_identical && (is_confirmed || !parsed.has_cells()),
        PlaceKind::Facility => is_identical && is_at_door,
    };
    // An annex, such as a delivery kitchen, is accepted only with an equal name at the row's own door.
    !is_saved || entry.name.is_annex && !(evidence.brand >= Likeness::Equal && evidence.address.fit >= AddressFit::Door)
}

fn is_elsewhere(evidence: &Evidence) -> bool {
    let has_own_point = evidence.from_coordinates.is_some() || evidence.distances.address.is_some();
    let is_far = has_own_point && evidence.position == Position::Far;
    let address = evidence.address;
    let is_other_district = evidence.in_district == Some(false);
    if address.same_number || address.fit >= AddressFit::Door {
        // Geocoders make mistakes. Only coordinates, or distance plus another district, overrule a house number.
        let from_address = evidence.distances.address.filter(|_| is_other_district).map(|(metres, _)| metres);
        return evidence.from_coordinates.or(from_address).is_some_and(|metres| metres > ANOTHER_TOWN);
    }
    if evidence.branch >= Some(BranchFit::Named) && evidence.is_distinctive && evidence.from_coordinates.is_none() {
        // Shops move. An exact branch name is ruled out only if it is far away and its address differs too.
        return is_far && address.fit < AddressFit::Unknown;
    }
    let is_unconfirmed = evidence.by_cells() < Strength::Weak && evidence.position < Position::Nearby;
    is_far
        || is_unconfirmed
            && (evidence.branch.is_some() && address.other_number && address.fit < AddressFit::Block
                || is_other_district && evidence.position < Position::Around)
}
