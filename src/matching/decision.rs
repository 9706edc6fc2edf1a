//! From weighed candidates to one place, or to the reason why there is none.

use super::evidence::{Entry, GeocodedHints, NEAR_METRES, Weight};
use super::keyword::Parsed;
use crate::domain::place::{BusinessStatus, Extent};
use crate::domain::region::City;
use crate::domain::text::fold;
use crate::domain::verdict::Status;
use crate::names::address::SAME_DOOR;
use crate::names::branch::{AGREES, NAMED, PARTLY};
use crate::names::brand::{CLOSE, EQUAL, LIKELY, SAME};
use crate::names::sentence::Closeness;

/// Evidence that is weaker by less than this does not tell two places apart.
const SUPPORT_MARGIN: f64 = 0.06;
const BRAND_MARGIN: f64 = 0.13;
/// Two listings of one name that lie within so many metres are one place.
const DUPLICATE_METRES: f64 = 50.0;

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

/// A candidate with its weight.
#[derive(Clone, Copy)]
pub struct Weighed<'a> {
    /// Its position among the entries of the case.
    pub index: usize,
    pub entry: &'a Entry,
    pub weight: Weight,
}

/// What the rules conclude.
#[derive(Clone, Debug)]
pub struct Decision {
    pub status: Status,
    pub doubt: Option<Doubt>,
    /// The match, else the best guess.
    pub first: Option<usize>,
    pub confidence: f64,
    pub reason: String,
    pub by_distance: bool,
}

/// What a decision rests on.
pub struct Judge<'a> {
    pub parsed: &'a Parsed,
    pub geocoded: &'a GeocodedHints,
    pub preferred: Option<&'a City>,
    /// Best first.
    pub ranked: &'a [Weighed<'a>],
}

fn matched(best: &Weighed, confidence: f64, reason: String) -> Decision {
    let mark = match best.entry.status {
        BusinessStatus::Open => "",
        BusinessStatus::Suspended => "; it is suspended",
        BusinessStatus::Closed => "; it has closed",
    };
    let reason = reason + mark;
    Decision { status: Status::Matched, doubt: None, first: Some(best.index), confidence, reason, by_distance: false }
}

fn held(status: Status, doubt: Doubt, guess: Option<&Weighed>, among: usize, reason: String) -> Decision {
    let confidence = guess.map_or(0.0, |guess| guess.weight.score().min(0.9) / among.max(2) as f64);
    Decision {
        status,
        doubt: Some(doubt),
        first: guess.map(|guess| guess.index),
        confidence,
        reason,
        by_distance: false,
    }
}

impl<'a> Judge<'a> {
    pub fn decide(&self) -> Decision {
        // A name may merely look like a question about distance.
        let is_a_name =
            self.ranked.iter().any(|one| one.entry.name.literal && fold(&one.entry.place.name) == self.parsed.literal);
        if let Some(closeness) = self.parsed.closeness.filter(|_| !is_a_name) {
            return self.by_distance(closeness, &self.of_the_brand());
        }
        let singled_out = self.those(|one| one.weight.is_singled_out());
        let contenders = if singled_out.is_empty() { self.namesakes() } else { contenders(&singled_out) };
        let contenders = self.narrowed(contenders);
        match contenders.as_slice() {
            [] => self.nothing_fits(),
            [best] if !singled_out.is_empty() => self.by_evidence(best),
            [only] if self.stands_alone(only) => {
                let likeness = if only.weight.brand >= 1.0 { "that name" } else { "nearly that name" };
                matched(only, 0.93 * only.weight.brand, format!("the only place found with {likeness}"))
            }
            _ if self.parsed.landmark.is_some() => self.by_distance(Closeness::Near, &contenders),
            [_] => self.nothing_fits(),
            [first, second, ..] if !singled_out.is_empty() => {
                let reason = format!("{} and {} fit about equally", first.entry.place.name, second.entry.place.name);
                held(Status::Ambiguous, Doubt::CloseCall, Some(first), contenders.len(), reason)
            }
            [first, ..] => {
                let has_cells =
                    self.parsed.address.is_some() || self.parsed.has_phone() || self.parsed.location.is_some();
                let lack =
                    if has_cells { "the row's other cells single out none" } else { "the row does not say which" };
                let reason = format!("{} places found go by that name, and {lack}", contenders.len());
                held(Status::Ambiguous, Doubt::ChainNameAlone, Some(first), contenders.len(), reason)
            }
        }
    }

    fn those(&self, keep: impl Fn(&Weighed) -> bool) -> Vec<Weighed<'a>> {
        self.ranked.iter().copied().filter(keep).collect()
    }

    /// The places that a keyword without a branch could mean.
    fn namesakes(&self) -> Vec<Weighed<'a>> {
        let all = self.those(|one| one.weight.brand >= LIKELY && one.weight.branch.is_none());
        let is_exact = all.iter().any(|one| one.weight.brand >= 1.0);
        // Beside the very name, a longer or shorter one counts only if it is a chain's.
        let least = |one: &Weighed| if one.entry.name.label.is_some() { SAME } else { EQUAL };
        all.into_iter().filter(|one| !is_exact || one.weight.brand >= least(one)).collect()
    }

    /// The chain itself if it is there, else what comes close.
    fn of_the_brand(&self) -> Vec<Weighed<'a>> {
        let all = self.those(|one| one.weight.answers_name() && !self.parsed.is_kind());
        let is_there = all.iter().any(|one| one.weight.brand >= SAME);
        all.into_iter().filter(|one| !is_there || one.weight.brand >= SAME).collect()
    }

    /// Drops second listings, and what is closed or in another city while an equal is not.
    fn narrowed(&self, mut contenders: Vec<Weighed<'a>>) -> Vec<Weighed<'a>> {
        let mut prefer = |wanted: &dyn Fn(&Weighed) -> bool| {
            if contenders.iter().any(wanted) {
                contenders.retain(wanted);
            }
        };
        prefer(&|one| one.entry.status != BusinessStatus::Closed);
        if let Some(city) = self.preferred {
            prefer(&|one| city.contains(&one.entry.place));
        }
        let mut distinct: Vec<Weighed> = Vec::new();
        for one in contenders {
            if !distinct.iter().any(|kept| is_listed_twice(kept, &one)) {
                distinct.push(one);
            }
        }
        distinct
    }

    fn stands_alone(&self, only: &Weighed) -> bool {
        only.weight.brand >= CLOSE && only.weight.may_stand_alone && !only.weight.contradicted && !self.parsed.is_kind()
    }

    fn by_evidence(&self, best: &Weighed) -> Decision {
        let Weight { brand, branch, cells, .. } = best.weight;
        let by_text = best.entry.name.branch.unwrap_or_default();
        let place = self.wanted_branch(best);
        let name = match () {
            () if best.entry.name.literal => "the name is the same",
            () if brand >= SAME => "the brand is the same",
            () => "the name is similar",
        };
        let branch = match branch.filter(|fit| *fit >= AGREES && !best.entry.name.literal) {
            Some(_) if by_text >= NAMED => Some("so is the branch".to_owned()),
            Some(_) if by_text >= AGREES => Some(format!("its branch name or address fits {place}")),
            Some(_) => Some(format!("it lies at {place}")),
            None => None,
        };
        let grounds = [Some(name.to_owned()), branch, (cells.0 >= 0.5).then(|| cells.1.to_owned())];
        let confidence = 0.3 + 0.35 * brand + 0.34 * best.weight.support().min(1.0);
        matched(best, confidence, grounds.into_iter().flatten().collect::<Vec<_>>().join(", and "))
    }

    fn by_distance(&self, closeness: Closeness, contenders: &[Weighed<'a>]) -> Decision {
        let spot = self.geocoded.landmark.as_ref().filter(|spot| spot.extent != Extent::Region);
        let Some(spot) = spot else {
            let reason = match (&self.parsed.landmark, &self.geocoded.landmark) {
                (Some(landmark), None) => format!("the landmark {landmark} could not be located"),
                (Some(landmark), Some(_)) => format!("the landmark {landmark} is too wide an area to measure from"),
                (None, _) => "the row names no landmark to measure from".to_owned(),
            };
            return held(Status::Ambiguous, Doubt::LandmarkUnknown, contenders.first(), contenders.len(), reason);
        };
        let landmark = self.parsed.landmark.as_deref().unwrap_or(&spot.name);
        let metres = |one: &Weighed| Some(one.entry.place.location?.metres_to(spot.point));
        let open = contenders.iter().filter(|one| one.entry.status == BusinessStatus::Open);
        let mut open: Vec<_> = open.filter_map(|one| Some((metres(one)?, one))).collect();
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(least, best)) = open.first() else {
            return match contenders.first() {
                None => self.nothing_fits(),
                guess => held(
                    Status::Ambiguous,
                    Doubt::Unconfirmed,
                    guess,
                    2,
                    format!("no branch found near {landmark} is open"),
                ),
            };
        };
        let next = open.iter().skip(1).find(|(_, other)| !is_listed_twice(best, other));
        let decision = match next {
            _ if closeness == Closeness::Near && least > NEAR_METRES => {
                let reason = format!("none is near {landmark}: the nearest is {least:.0} m away");
                held(Status::Ambiguous, Doubt::BranchAbsent, Some(best), 2, reason)
            }
            Some((metres, other)) if metres - least < 1.0 => {
                let reason =
                    format!("{} and {} are equally far from {landmark}", best.entry.place.name, other.entry.place.name);
                held(Status::Ambiguous, Doubt::CloseCall, Some(best), 2, reason)
            }
            _ => {
                let lead = next.map_or(1.0, |(metres, _)| 1.0 - least / metres);
                let certainty = if spot.extent == Extent::Point { 0.85 } else { 0.7 } + 0.13 * (2.0 * lead).min(1.0);
                let runner_up = next.map(|(metres, _)| format!("; the next is {metres:.0} m away")).unwrap_or_default();
                matched(
                    best,
                    certainty * best.weight.brand,
                    format!("the nearest open branch, {least:.0} m from {landmark}{runner_up}"),
                )
            }
        };
        Decision { by_distance: true, ..decision }
    }

    fn nothing_fits(&self) -> Decision {
        let Some(best) = self.ranked.iter().find(|one| one.weight.brand >= 0.7).filter(|_| !self.parsed.is_kind())
        else {
            return match self.ranked.first() {
                guess @ Some(_) if self.parsed.is_kind() => {
                    let reason = "the keyword is a kind of place, not a name".to_owned();
                    held(Status::Ambiguous, Doubt::NothingResembles, guess, self.ranked.len(), reason)
                }
                Some(_) => held(
                    Status::NotFound,
                    Doubt::NothingResembles,
                    None,
                    0,
                    "no place found has a name like that".into(),
                ),
                None => held(Status::NotFound, Doubt::NothingResembles, None, 0, "the search found no place".into()),
            };
        };
        let name = &best.entry.place.name;
        let (status, doubt, reason) = match best.weight.branch {
            _ if best.weight.brand < LIKELY || best.weight.branch.is_none() && best.weight.brand < CLOSE => {
                (Status::Ambiguous, Doubt::Unconfirmed, format!("{name} has a similar name, but nothing confirms it"))
            }
            Some(fit) if fit < AGREES => {
                // A place with no branch name of its own may yet be the one.
                let may_be_it = fit >= PARTLY || best.entry.name.label.is_none();
                let reason = format!("the brand was found, but no branch that fits {}", self.wanted_branch(best));
                (if may_be_it { Status::Ambiguous } else { Status::NotFound }, Doubt::BranchAbsent, reason)
            }
            _ => {
                (Status::Ambiguous, Doubt::BranchAbsent, format!("{name} has that name, but is not where the row says"))
            }
        };
        held(status, doubt, Some(best), if status == Status::NotFound { 10 } else { 2 }, reason)
    }

    fn wanted_branch<'b>(&'b self, one: &'b Weighed) -> &'b str {
        let name = &self.parsed.name;
        name.branch.as_deref().or(name.hotel.as_deref()).unwrap_or(&one.entry.name.reading.rest)
    }
}

/// The best of the places that the row singles out, and every one that it cannot be told from.
fn contenders<'a>(singled_out: &[Weighed<'a>]) -> Vec<Weighed<'a>> {
    let Some(best) = singled_out.first() else { return Vec::new() };
    let (top, is_literal) = (best.weight, best.entry.name.literal && best.weight.branch.is_some());
    let rivals = singled_out.iter().filter(|other| {
        let weight = other.weight;
        // The keyword points at one place and the row's other cells at another.
        let conflict = |one: Weight, other: Weight| {
            one.branch.is_some_and(|fit| fit >= NAMED)
                && one.cells.0 < 0.5
                && other.cells.0 >= SAME_DOOR
                && other.branch < one.branch
        };
        let is_level = weight.support() > top.support() - SUPPORT_MARGIN
            && weight.brand > top.brand - BRAND_MARGIN
            && (!is_literal || other.entry.name.literal);
        is_level || weight.brand >= LIKELY && (conflict(top, weight) || conflict(weight, top))
    });
    rivals.copied().collect()
}

fn is_listed_twice(kept: &Weighed, other: &Weighed) -> bool {
    let (one, two) = (&kept.entry, &other.entry);
    let apart = one.place.location.zip(two.place.location).map(|(a, b)| a.metres_to(b));
    let same_label = one.name.label == two.name.label;
    let was_replaced = same_label
        && one.name.label.is_some()
        && one.status == BusinessStatus::Open
        && two.status != BusinessStatus::Open;
    let has_one_label = same_label || one.name.label.is_none() || two.name.label.is_none();
    (kept.weight.brand - other.weight.brand).abs() < BRAND_MARGIN
        && (was_replaced && one.place.city == two.place.city
            || has_one_label && apart.is_some_and(|metres| metres <= DUPLICATE_METRES))
}
