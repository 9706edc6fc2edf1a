//! From candidates and their evidence to one place, or to the reason why there is none.

use super::contenders::{Judged, is_listed_twice, prefer, strongest};
use super::entry::Entry;
use super::evidence::{Evidence, GeocodedHints, Position, Strength, WALK};
use crate::domain::place::{BusinessStatus, Extent};
use crate::domain::region::City;
use crate::domain::text::fold;
use crate::matching::names::address::{Address, AddressFit};
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::Parsed;
use crate::matching::names::sentence::Closeness;
use crate::matching::names::vocabulary::ends_in_food;
use crate::messages::Message;

/// Metres within which a place counts as near a landmark.
const NEAR_LANDMARK: f64 = 5_000.0;

/// Why the rules made no match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Several branches, and nothing that says which.
    ChainNameAlone,
    /// The row fits two places about equally.
    CloseCall,
    /// The chain is there, but not the branch that the row names.
    BranchAbsent,
    /// A name is similar, and nothing confirms it.
    Unconfirmed,
    NothingResembles,
    LandmarkUnknown,
}

pub struct Conclusion<'a> {
    /// `None` when matched.
    pub doubt: Option<Doubt>,
    /// The match, else the places that the doubt is between.
    pub contenders: Vec<Judged<'a>>,
    pub reason: Message,
    pub by_distance: bool,
}

impl<'a> Conclusion<'a> {
    fn matched(best: &Judged<'a>, reason: Message) -> Self {
        let reason = match best.entry.status {
            BusinessStatus::Open => reason,
            BusinessStatus::Suspended => reason.and(msg!("match-suspended")),
            BusinessStatus::Closed => reason.and(msg!("match-closed")),
        };
        Self { doubt: None, contenders: vec![*best], reason, by_distance: false }
    }

    fn held(doubt: Doubt, contenders: &[Judged<'a>], reason: Message) -> Self {
        Self { doubt: Some(doubt), contenders: contenders.to_vec(), reason, by_distance: false }
    }

    pub fn matched_place(&self) -> Option<&Judged<'a>> {
        self.contenders.first().filter(|_| self.doubt.is_none())
    }
}

/// Draws a conclusion from a row and its ranked candidates.
pub struct Judge<'a, 'b> {
    pub parsed: &'b Parsed,
    pub geocoded: &'b GeocodedHints,
    pub preferred: Option<&'b City>,
    /// Best first.
    pub ranked: &'b [Judged<'a>],
}

impl<'a> Judge<'a, '_> {
    pub fn conclude(&self) -> Conclusion<'a> {
        // A name may merely look like a question about distance.
        let is_a_name = self.ranked.iter().any(|one| one.entry.name.literal && fold(one.name()) == self.parsed.literal);
        if let Some(closeness) = self.parsed.closeness.filter(|_| !is_a_name) {
            return self.by_distance(closeness, &self.of_the_brand());
        }
        let singled_out = self.those(Judged::is_singled_out);
        let has_evidence = !singled_out.is_empty();
        let contenders = self.narrowed(if has_evidence { strongest(singled_out) } else { self.namesakes() });
        match contenders.as_slice() {
            [] => self.nothing_fits(),
            [best] if has_evidence => Conclusion::matched(best, self.grounds(best)),
            [only] if self.stands_alone(only) => Conclusion::matched(only, self.only_place(only)),
            _ if self.parsed.landmark.is_some() => self.by_distance(Closeness::Near, &contenders),
            [_] => self.nothing_fits(),
            [first, second, ..] if has_evidence => {
                let reason = msg!("reason-close-call", first = first.name(), second = second.name());
                Conclusion::held(Doubt::CloseCall, &contenders, reason)
            }
            _ => {
                let places = contenders.len();
                let reason = if self.parsed.has_cells() {
                    msg!("reason-none-singled-out", places)
                } else {
                    msg!("reason-chain-name-alone", places)
                };
                Conclusion::held(Doubt::ChainNameAlone, &contenders, reason)
            }
        }
    }

    fn those(&self, keep: impl Fn(&Judged<'a>) -> bool) -> Vec<Judged<'a>> {
        self.ranked.iter().copied().filter(keep).collect()
    }

    /// The places that the keyword could mean, when nothing singles one out.
    fn namesakes(&self) -> Vec<Judged<'a>> {
        let of_brand = self.those(|one| one.is_like(Likeness::Likely));
        // A brand's only listing may be the named branch without saying so.
        if let [only] = of_brand.as_slice()
            && only.entry.name.label.is_none()
            && self.parsed.name.branch.is_some()
        {
            return of_brand;
        }
        let all: Vec<_> = of_brand.into_iter().filter(|one| one.evidence.branch.is_none()).collect();
        let is_exact = all.iter().any(|one| one.evidence.brand == Likeness::Identical);
        // If a place has the exact name, a longer or shorter name competes only if it is a chain's branch.
        let least = |one: &Judged| if one.entry.name.label.is_some() { Likeness::Same } else { Likeness::Equal };
        all.into_iter().filter(|one| !is_exact || one.evidence.brand >= least(one)).collect()
    }

    /// The places of the same brand, or of a likely one if there are none.
    fn of_the_brand(&self) -> Vec<Judged<'a>> {
        let mut all =
            self.those(|one| one.evidence.answers_name() && one.is_like(Likeness::Likely) && !self.parsed.is_kind());
        prefer(&mut all, |one| one.evidence.brand >= Likeness::Same);
        all
    }

    /// Drops duplicate listings. Prefers places that are not closed, and those in the preferred city.
    fn narrowed(&self, mut contenders: Vec<Judged<'a>>) -> Vec<Judged<'a>> {
        prefer(&mut contenders, |one| one.entry.status != BusinessStatus::Closed);
        if let Some(city) = self.preferred {
            prefer(&mut contenders, |one| city.contains(&one.entry.place));
        }
        let mut distinct: Vec<Judged> = Vec::new();
        for one in contenders {
            if !distinct.iter().any(|kept| is_listed_twice(kept, &one)) {
                distinct.push(one);
            }
        }
        distinct
    }

    /// Whether being the only place of its name is enough, given what else the row says.
    fn stands_alone(&self, only: &Judged) -> bool {
        let Evidence { brand, is_distinctive, branch, address, position, .. } = only.evidence;
        let is_chain = only.entry.name.label.is_some();
        let is_exact = brand >= Likeness::Equal;
        let fits_row = match position {
            Position::SameSpot | Position::Nearby => is_distinctive,
            Position::Around => {
                let is_close = only.evidence.distance.is_some_and(|metres| metres <= 2.0 * WALK);
                is_distinctive && is_exact && !is_chain && is_close
            }
            Position::Far => false,
            // An address that could not be located still has to agree, or at least to name the place's district.
            Position::Unknown if self.parsed.address.as_ref().is_some_and(Address::is_specific) => {
                let is_in_district = address.fit == AddressFit::Unknown && only.evidence.in_district == Some(true);
                is_distinctive && is_in_district && is_exact && branch.is_none()
                    || address.fit >= AddressFit::Road && (is_exact || is_distinctive)
            }
            Position::Unknown if branch.is_some() => branch >= Some(BranchFit::Partly) && is_distinctive,
            // The candidate is a chain's branch. A shortened brand is too weak to match it.
            Position::Unknown if is_chain && brand == Likeness::Same => {
                let wanted = &only.entry.name.cut.brand.whole;
                is_distinctive && (ends_in_food(wanted) || !ends_in_food(only.entry.name.listed.first()))
            }
            Position::Unknown => {
                is_distinctive || brand >= if is_chain { Likeness::Equal } else { Likeness::Identical }
            }
        };
        let is_in_reach = only.evidence.distances.landmark.is_none_or(|(metres, _)| metres <= NEAR_LANDMARK);
        brand >= Likeness::Close && fits_row && is_in_reach && only.veto.is_none() && !self.parsed.is_kind()
    }

    fn only_place(&self, only: &Judged) -> Message {
        match self.preferred.filter(|city| city.contains(&only.entry.place)) {
            // The search favoured that city, so it cannot show that no other has such a place.
            Some(city) => msg!("reason-only-place-in-city", city = city.name),
            None if only.evidence.branch.is_some() => msg!("reason-only-listing", branch = self.wanted_branch(only)),
            None if only.evidence.brand == Likeness::Identical => msg!("reason-only-place"),
            None => msg!("reason-only-similar-place"),
        }
    }

    fn grounds(&self, best: &Judged) -> Message {
        let Judged { evidence, entry: Entry { name, .. }, .. } = best;
        let place = self.wanted_branch(best);
        let by_name = if name.literal {
            msg!("reason-same-name")
        } else if evidence.brand >= Likeness::Same {
            msg!("reason-same-brand")
        } else {
            msg!("reason-similar-name")
        };
        let by_branch = (evidence.by_branch() >= Strength::Weak && !name.literal).then(|| match name.branch {
            Some(BranchFit::Named | BranchFit::Exact) if evidence.brand >= Likeness::Same => msg!("match-so-is-branch"),
            Some(fit) if fit >= BranchFit::Area => msg!("match-branch-fits", place),
            _ => msg!("match-lies-at", place),
        });
        let by_cells =
            (evidence.by_cells() >= Strength::Weak).then(|| Message::term("match-cell", evidence.cells.1.into()));
        Message::join([Some(by_name), by_branch, by_cells].into_iter().flatten(), msg!("match-and"))
    }

    fn by_distance(&self, closeness: Closeness, contenders: &[Judged<'a>]) -> Conclusion<'a> {
        let Some(spot) = self.geocoded.landmark.as_ref().filter(|spot| spot.extent != Extent::Region) else {
            let reason = match (&self.parsed.landmark, &self.geocoded.landmark) {
                (Some(landmark), None) => msg!("reason-landmark-unknown", landmark),
                (Some(landmark), Some(_)) => msg!("reason-landmark-too-wide", landmark),
                (None, _) => msg!("reason-no-landmark"),
            };
            return Conclusion::held(Doubt::LandmarkUnknown, contenders, reason);
        };
        let landmark = match (&self.parsed.landmark, self.parsed.location) {
            (Some(landmark), _) => landmark.into(),
            (None, Some(_)) => msg!("match-row-coordinates"),
            (None, None) => Message::from(&spot.name),
        };
        let open = contenders.iter().filter(|one| one.entry.status == BusinessStatus::Open);
        let mut open: Vec<_> = open.filter_map(|one| Some((one.evidence.distances.landmark?.0, one))).collect();
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(least, best)) = open.first() else {
            return match contenders {
                [] => self.nothing_fits(),
                _ => Conclusion::held(Doubt::Unconfirmed, contenders, msg!("reason-none-open", landmark)),
            };
        };
        let metres = format!("{least:.0}");
        let conclusion = match open.iter().skip(1).find(|(_, other)| !is_listed_twice(best, other)) {
            _ if closeness == Closeness::Near && least > NEAR_LANDMARK => {
                Conclusion::held(Doubt::BranchAbsent, &[*best], msg!("reason-none-near", landmark, metres))
            }
            Some((next, other)) if next - least < 1.0 => {
                let reason = msg!("reason-equally-far", first = best.name(), second = other.name(), landmark);
                Conclusion::held(Doubt::CloseCall, &[*best, **other], reason)
            }
            next => {
                let next = next.map(|(metres, _)| msg!("match-next-nearest", metres = format!("{metres:.0}")));
                Conclusion::matched(best, next.into_iter().fold(msg!("reason-nearest", metres, landmark), Message::and))
            }
        };
        Conclusion { by_distance: true, ..conclusion }
    }

    fn nothing_fits(&self) -> Conclusion<'a> {
        let resembles = |one: &&Judged| {
            one.is_like(Likeness::Related)
                || one.evidence.brand == Likeness::Faint
                    && one.veto.is_none()
                    && one.evidence.support().0 >= Strength::Weak
        };
        let Some(best) = self.ranked.iter().find(resembles).filter(|_| !self.parsed.is_kind()) else {
            let reason = match self.ranked {
                [] => msg!("reason-no-place"),
                _ if self.parsed.is_kind() => msg!("reason-kind-of-place"),
                _ => msg!("reason-no-such-name"),
            };
            return Conclusion::held(Doubt::NothingResembles, &[], reason);
        };
        let name = best.name();
        let Evidence { brand, branch, position, address, .. } = best.evidence;
        let is_unchecked = position == Position::Unknown && address.fit == AddressFit::Unknown && best.veto.is_none();
        let (doubt, reason) = match branch {
            _ if brand < Likeness::Likely || branch.is_none() && brand < Likeness::Close => {
                (Doubt::Unconfirmed, msg!("reason-unconfirmed", name))
            }
            Some(fit) if fit < BranchFit::Area => {
                (Doubt::BranchAbsent, msg!("reason-no-such-branch", branch = self.wanted_branch(best)))
            }
            _ if best.veto.is_none() && (branch.is_some() || !self.parsed.has_cells()) => {
                (Doubt::Unconfirmed, msg!("reason-unconfirmed", name))
            }
            _ if is_unchecked && self.parsed.address.is_some() => {
                (Doubt::BranchAbsent, msg!("reason-address-unchecked", name))
            }
            _ => (Doubt::BranchAbsent, msg!("reason-elsewhere", name)),
        };
        Conclusion::held(doubt, &[], reason)
    }

    fn wanted_branch<'c>(&'c self, one: &'c Judged) -> &'c str {
        let name = &self.parsed.name;
        name.branch.as_deref().or(name.hotel.as_deref()).unwrap_or(&one.entry.name.cut.rest)
    }
}
