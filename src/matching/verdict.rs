//! The one decision rule: each candidate has a probability, and two thresholds give the status.

use super::contenders::{Judged, contradiction, is_listed_twice, prefer, strongest};
use super::entry::Entry;
use super::evidence::{Evidence, GeocodedHints, Strength};
use super::probability::{Standing, Weighed, weigh};
use super::vetoes::Veto;
use crate::domain::place::{BusinessStatus, Extent};
use crate::domain::region::City;
use crate::domain::text::fold;
use crate::domain::verdict::{KEPT_CANDIDATES, Status};
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::Parsed;
use crate::matching::names::sentence::Closeness;
use crate::messages::Message;

/// A place is matched if it is twice as likely to be right as wrong.
pub(super) const SURE_ENOUGH: f64 = 2.0 / 3.0;
/// A row without a match is worth a person's time if one of its kept candidates is right with this probability.
pub const WORTH_A_LOOK: f64 = 0.1;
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
    pub status: Status,
    /// `None` when matched.
    pub doubt: Option<Doubt>,
    pub reason: Message,
    pub by_distance: bool,
    /// Every candidate, the most probable first.
    pub weighed: Vec<Weighed<'a>>,
}

impl<'a> Conclusion<'a> {
    pub fn matched_place(&self) -> Option<&Judged<'a>> {
        self.weighed.first().map(|best| &best.one).filter(|_| self.doubt.is_none())
    }
}

/// The candidates that outrank the rest, and what logic has to say of them.
#[derive(Default)]
struct Field<'a> {
    leaders: Vec<Judged<'a>>,
    /// Why none may be matched, however probable it is.
    objection: Option<(Doubt, Message)>,
    /// How far off the leader is, if distance picked it.
    nearest: Option<Message>,
    /// The row itself is unclear, as a chain's name alone is, so it needs a person whatever the probabilities.
    is_unclear: bool,
    by_distance: bool,
}

impl<'a> Field<'a> {
    fn held(leaders: Vec<Judged<'a>>, doubt: Doubt, reason: Message) -> Self {
        Self { is_unclear: true, leaders, objection: Some((doubt, reason)), ..Self::default() }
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
        let field = self.field();
        let weighed = self.weigh(&field);
        let kept = weighed.iter().take(KEPT_CANDIDATES);
        let is_open = field.is_unclear || kept.map(|one| one.probability).sum::<f64>() >= WORTH_A_LOOK;
        let is_allowed = |best: &Weighed| best.one.veto.is_none() || best.standing == Standing::Nearest;
        let sure = weighed.first().filter(|best| best.probability >= SURE_ENOUGH && is_allowed(best));
        let (doubt, reason) = match (field.objection, sure) {
            (Some((doubt, reason)), _) => (Some(doubt), reason),
            (None, Some(best)) => (None, self.grounds(best, field.nearest)),
            (None, None) => {
                let (doubt, reason) = self.shortfall(&field.leaders, &weighed, is_open);
                (Some(doubt), reason)
            }
        };
        let status = doubt.map_or(Status::Matched, |_| if is_open { Status::Ambiguous } else { Status::NotFound });
        Conclusion { status, doubt, reason, by_distance: field.by_distance, weighed }
    }

    fn field(&self) -> Field<'a> {
        // A name may merely look like a question about distance.
        let is_a_name = self.ranked.iter().any(|one| one.entry.name.literal && fold(one.name()) == self.parsed.literal);
        if let Some(closeness) = self.parsed.closeness.filter(|_| !is_a_name) {
            return self.by_distance(closeness, self.of_the_brand());
        }
        let singled_out = self.those(Judged::is_singled_out);
        if let Some(both) = contradiction(&singled_out).map(|both| self.narrowed(both)).filter(|both| both.len() > 1) {
            let reason = msg!("reason-close-call", first = both[0].name(), second = both[1].name());
            return Field::held(both, Doubt::CloseCall, reason);
        }
        let has_evidence = !singled_out.is_empty();
        let mut leaders = self.narrowed(if has_evidence { strongest(singled_out) } else { self.namesakes() });
        let is_measured =
            !has_evidence && self.geocoded.landmark.as_ref().is_some_and(|it| it.extent != Extent::Region);
        if self.parsed.landmark.is_some() && (leaders.len() > 1 || is_measured) {
            leaders.retain(|one| one.veto.is_none());
            return self.by_distance(Closeness::Near, leaders);
        }
        if !has_evidence && leaders.len() > 1 && !self.parsed.says_where() {
            let reason = self.several_namesakes(leaders.len());
            return Field::held(leaders, Doubt::ChainNameAlone, reason);
        }
        Field { leaders, is_unclear: self.parsed.is_kind() && !self.ranked.is_empty(), ..Field::default() }
    }

    fn weigh(&self, Field { leaders, nearest, .. }: &Field<'a>) -> Vec<Weighed<'a>> {
        let is_decisive = nearest.is_some() || leaders.iter().any(Judged::is_singled_out);
        weigh(self.parsed, self.ranked, |one| {
            let is_leader = leaders.iter().any(|leader| leader.entry.place.id == one.entry.place.id);
            let is_like = one.evidence.brand > Likeness::Unrelated;
            let is_unchecked = self.parsed.address.is_some() && one.evidence.is_unchecked();
            match is_leader {
                true if nearest.is_some() => Standing::Nearest,
                true if one.is_singled_out() => Standing::SingledOut,
                true if leaders.len() == 1 && !self.parsed.is_kind() && !is_unchecked => Standing::OnlyNamesake,
                false if is_like && leaders.iter().any(|leader| is_listed_twice(leader, one)) => {
                    Standing::SecondListing
                }
                false if is_decisive || !leaders.is_empty() && one.evidence.branch.is_none() => Standing::Outranked,
                _ => Standing::Open,
            }
        })
    }

    fn those(&self, keep: impl Fn(&Judged<'a>) -> bool) -> Vec<Judged<'a>> {
        self.ranked.iter().copied().filter(keep).collect()
    }

    /// The places that the keyword could mean, when nothing singles one out.
    fn namesakes(&self) -> Vec<Judged<'a>> {
        let of_brand = self.those(|one| one.is_like(Likeness::Likely) && one.veto != Some(Veto::OtherDistrict));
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

    fn several_namesakes(&self, places: usize) -> Message {
        if self.parsed.has_cells() {
            msg!("reason-none-singled-out", places)
        } else {
            msg!("reason-chain-name-alone", places)
        }
    }

    /// Why `best` is matched.
    fn grounds(&self, best: &Weighed, nearest: Option<Message>) -> Message {
        let reason = nearest.unwrap_or_else(|| match best.standing {
            Standing::OnlyNamesake => self.only_place(&best.one),
            _ => self.agreements(&best.one),
        });
        match best.one.entry.status {
            BusinessStatus::Open => reason,
            BusinessStatus::Suspended => reason.and(msg!("match-suspended")),
            BusinessStatus::Closed => reason.and(msg!("match-closed")),
        }
    }

    fn only_place(&self, only: &Judged) -> Message {
        match self.preferred.filter(|city| city.contains(&only.entry.place)) {
            // The search favoured that city, so it cannot show that no other has such a place.
            Some(city) => msg!("reason-only-place-in-city", city = city.name),
            None if self.parsed.district_cell.is_some() && only.evidence.in_district == Some(true) => {
                msg!("reason-only-place").and(msg!("match-district-agrees"))
            }
            None if only.evidence.branch.is_some() => msg!("reason-only-listing", branch = self.wanted_branch(only)),
            None if only.evidence.brand == Likeness::Identical => msg!("reason-only-place"),
            None => msg!("reason-only-similar-place"),
        }
    }

    fn agreements(&self, best: &Judged) -> Message {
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

    fn by_distance(&self, closeness: Closeness, branches: Vec<Judged<'a>>) -> Field<'a> {
        let Some(spot) = self.geocoded.landmark.as_ref().filter(|spot| spot.extent != Extent::Region) else {
            let reason = match (&self.parsed.landmark, &self.geocoded.landmark) {
                (Some(landmark), None) => msg!("reason-landmark-unknown", landmark),
                (Some(landmark), Some(_)) => msg!("reason-landmark-too-wide", landmark),
                (None, _) => msg!("reason-no-landmark"),
            };
            return Field::held(branches, Doubt::LandmarkUnknown, reason);
        };
        let landmark = match (&self.parsed.landmark, self.parsed.location) {
            (Some(landmark), _) => landmark.into(),
            (None, Some(_)) => msg!("match-row-coordinates"),
            (None, None) => Message::from(&spot.name),
        };
        let open = branches.iter().filter(|one| one.entry.status == BusinessStatus::Open);
        let mut open: Vec<_> = open.filter_map(|one| Some((one.evidence.distances.landmark?.0, *one))).collect();
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(least, best)) = open.first() else {
            if branches.is_empty() {
                let (doubt, reason) = self.nothing_fits(self.ranked.iter().find(|one| resembles(one)));
                return Field { is_unclear: self.parsed.is_kind(), ..Field::held(branches, doubt, reason) };
            }
            return Field::held(branches, Doubt::Unconfirmed, msg!("reason-none-open", landmark));
        };
        let metres = format!("{least:.0}");
        let field = match open.iter().skip(1).find(|(_, other)| !is_listed_twice(&best, other)) {
            _ if closeness == Closeness::Near && least > NEAR_LANDMARK => {
                Field::held(vec![best], Doubt::BranchAbsent, msg!("reason-none-near", landmark, metres))
            }
            Some((next, other)) if next - least < 1.0 => {
                let reason = msg!("reason-equally-far", first = best.name(), second = other.name(), landmark);
                Field::held(vec![best, *other], Doubt::CloseCall, reason)
            }
            next => {
                let next = next.map(|(metres, _)| msg!("match-next-nearest", metres = format!("{metres:.0}")));
                let nearest = next.into_iter().fold(msg!("reason-nearest", metres, landmark), Message::and);
                Field { leaders: vec![best], nearest: Some(nearest), ..Field::default() }
            }
        };
        Field { by_distance: true, ..field }
    }

    /// Why no candidate is probable enough.
    fn shortfall(&self, leaders: &[Judged], weighed: &[Weighed], is_open: bool) -> (Doubt, Message) {
        match leaders {
            [first, second, ..] if first.is_singled_out() => {
                (Doubt::CloseCall, msg!("reason-close-call", first = first.name(), second = second.name()))
            }
            [_, _, ..] => (Doubt::ChainNameAlone, self.several_namesakes(leaders.len())),
            _ => self.nothing_fits(weighed.iter().map(|one| &one.one).find(|one| is_open || resembles(one))),
        }
    }

    fn nothing_fits(&self, best: Option<&Judged>) -> (Doubt, Message) {
        let Some(best) = best.filter(|_| !self.parsed.is_kind()) else {
            let reason = match self.ranked {
                [] => msg!("reason-no-place"),
                _ if self.parsed.is_kind() => msg!("reason-kind-of-place"),
                _ => msg!("reason-no-such-name"),
            };
            return (Doubt::NothingResembles, reason);
        };
        let name = best.name();
        let Evidence { brand, branch, .. } = best.evidence;
        match branch {
            _ if best.veto == Some(Veto::NotARestaurant) => {
                let doubt =
                    if self.ranked.iter().any(resembles) { Doubt::BranchAbsent } else { Doubt::NothingResembles };
                (doubt, msg!("reason-unconfirmed", name))
            }
            _ if best.is_singled_out() || brand < Likeness::Likely || branch.is_none() && brand < Likeness::Close => {
                (Doubt::Unconfirmed, msg!("reason-unconfirmed", name))
            }
            Some(fit) if fit < BranchFit::Area => {
                (Doubt::BranchAbsent, msg!("reason-no-such-branch", branch = self.wanted_branch(best)))
            }
            _ if best.veto.is_none() && (branch.is_some() || !self.parsed.has_cells()) => {
                (Doubt::Unconfirmed, msg!("reason-unconfirmed", name))
            }
            _ if best.evidence.is_unchecked() && best.veto.is_none() && self.parsed.address.is_some() => {
                (Doubt::BranchAbsent, msg!("reason-address-unchecked", name))
            }
            _ => (Doubt::BranchAbsent, msg!("reason-elsewhere", name)),
        }
    }

    fn wanted_branch<'c>(&'c self, one: &'c Judged) -> &'c str {
        let name = &self.parsed.name;
        name.branch.as_deref().or(name.hotel.as_deref()).unwrap_or(&one.entry.name.cut.rest)
    }
}

fn resembles(one: &Judged) -> bool {
    one.is_like(Likeness::Related)
}
