//! Which candidates a row singles out, which of those outrank the others, and which are one shop.

use super::entry::Entry;
use super::evidence::{Evidence, SAME_SPOT, Strength};
use super::vetoes::Veto;
use crate::domain::place::BusinessStatus;
use crate::matching::names::address::AddressFit;
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;

/// Two listings of one name that lie within so many metres are one place.
const LISTED_TWICE: f64 = 50.0;
/// Listings this many metres apart have one address only if it is the same text: towns repeat the names of roads.
const FAR_APART: f64 = 2000.0;

/// A candidate with its evidence.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub entry: &'a Entry,
    pub evidence: Evidence,
    pub veto: Option<Veto>,
}

impl Judged<'_> {
    /// Whether the row points at this very place. The less alike the names, the more else must agree.
    pub fn is_singled_out(&self) -> bool {
        let evidence = &self.evidence;
        let branch = evidence.by_branch();
        let cells = evidence.by_cells();
        let (support, by_both) = evidence.support();
        let has_other_label =
            evidence.branch.is_some_and(|fit| fit < BranchFit::Area) && self.entry.name.label.is_some();
        let is_enough = match evidence.brand {
            Likeness::Unrelated => false,
            Likeness::Faint => cells >= Strength::Strong,
            Likeness::Related => {
                branch >= Strength::Strong
                    || cells >= Strength::Strong
                    || by_both
                    || evidence.address.fit >= AddressFit::Building
            }
            Likeness::Likely | Likeness::Close => support >= Strength::Good,
            _ if has_other_label => cells >= Strength::Good,
            _ => support >= Strength::Weak,
        };
        is_enough && self.veto.is_none()
    }

    /// Whether it is a restaurant whose name is at least this alike.
    pub fn is_like(&self, least: Likeness) -> bool {
        self.evidence.brand >= least && self.veto != Some(Veto::NotARestaurant)
    }

    pub fn name(&self) -> &str {
        &self.entry.place.name
    }
}

/// Keeps the `wanted` places, if there are any.
pub fn prefer<'a>(places: &mut Vec<Judged<'a>>, wanted: impl Fn(&Judged<'a>) -> bool) {
    if places.iter().any(&wanted) {
        places.retain(wanted);
    }
}

/// The place with the strongest evidence, and every place that ties with it.
pub fn strongest(mut places: Vec<Judged>) -> Vec<Judged> {
    let rank = |Judged { evidence, entry, .. }: &Judged| {
        let is_firm = evidence.support().0 > Strength::Weak;
        let by_name = (evidence.brand >= Likeness::Same, entry.name.literal && evidence.branch.is_some());
        let by_address = (evidence.in_district != Some(false), evidence.address.fit.max(AddressFit::Block));
        (is_firm, evidence.brand >= Likeness::Likely, evidence.support(), by_name, by_address)
    };
    let best = places.iter().map(rank).max();
    places.retain(|one| Some(rank(one)) == best);
    if let Some(least) = places.iter().filter_map(|one| one.evidence.from_coordinates).min_by(f64::total_cmp) {
        // A point within a metre was copied from that very place.
        let margin = if least < 1.0 { 1.0 } else { SAME_SPOT };
        places.retain(|one| one.evidence.from_coordinates.is_none_or(|metres| metres <= least + margin));
    }
    places
}

/// Two branches, if the keyword points at one and the row's other cells at the other, and nothing has both for it.
pub fn contradiction<'a>(places: &[Judged<'a>]) -> Option<Vec<Judged<'a>>> {
    let branches = || places.iter().filter(|one| one.evidence.brand >= Likeness::Likely);
    let is_named =
        |one: &&Judged| one.evidence.by_branch() >= Strength::Strong && one.evidence.by_cells() < Strength::Hint;
    let named = branches().find(is_named).filter(|_| branches().all(|one| !one.evidence.support().1))?;
    let other = branches().find(|one| one.evidence.by_cells() >= Strength::Strong)?;
    Some(vec![*named, *other])
}

/// Whether the two are listings of one shop, or `kept` has taken the place of `other`.
pub fn is_listed_twice(kept: &Judged, other: &Judged) -> bool {
    let one = kept.entry;
    let two = other.entry;
    let same_label = one.name.label == two.name.label;
    let was_replaced = same_label
        && one.name.label.is_some()
        && one.status == BusinessStatus::Open
        && two.status != BusinessStatus::Open;
    let has_one_label = same_label || one.name.label.is_none() || two.name.label.is_none();
    let metres = one.place.location.zip(two.place.location).map(|(a, b)| a.metres_to(b));
    let is_adjacent = metres.is_some_and(|metres| metres <= LISTED_TWICE);
    let has_one_address = || {
        let same_district = one.place.district.as_ref().zip(two.place.district.as_ref()).is_none_or(|(a, b)| a == b);
        let is_far = metres.is_some_and(|metres| metres > FAR_APART) && one.place.address != two.place.address;
        same_district && !is_far && {
            let is_same_text = one.address().is_specific() && one.address().text == two.address().text;
            let fit = one.agreement_with(two.address()).fit;
            fit >= AddressFit::Door || is_same_text && fit >= AddressFit::Building
        }
    };
    let brand = kept.evidence.brand;
    let other_brand = other.evidence.brand;
    !(brand.outranks(other_brand) || other_brand.outranks(brand))
        && one.place.city == two.place.city
        && (was_replaced || has_one_label && (is_adjacent || has_one_address()))
}
