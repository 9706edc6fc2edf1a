//! The probability that two shops are one. Each is looked up among the other's list, so neither list comes first.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::blocking::Blocks;
use super::side::{Shop, Side};
use crate::domain::place::source_id;
use crate::domain::verdict::{KEPT_CANDIDATES, Status};
use crate::engine::{Progress, Screen};
use crate::matching::names::{Chain, split_name};
use crate::matching::{Doubt, MatchOptions, MatchResult, Matcher, WORTH_A_LOOK};
use crate::messages::{Locale, Message};
use crate::services::gateway::lock;

/// A lookup's match was also found by a search for it. A pair has only its text, and needs odds of four to one.
const SURE_PAIR: f64 = 0.8;
const SHOPS_PER_TASK: usize = 100;
/// Below this, a candidate is not followed up.
const FOLLOWED_FROM: f64 = 0.02;

/// Two shops that may be one, by their positions in their sides.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub a: usize,
    pub b: usize,
    pub probability: f64,
    pub is_sure: bool,
    /// Whether a person should look at it for the sake of `a`, and of `b`.
    pub is_open: [bool; 2],
    pub reason: Message,
}

/// What the matcher makes of one shop among its candidates.
#[derive(Default)]
struct Reading {
    /// The best with any second listings of it, and then the rivals.
    scores: Vec<(usize, f64)>,
    /// How many of `scores` are the best.
    best: usize,
    status: Status,
    /// The shop names a chain, or fits two candidates alike.
    is_unclear: bool,
    reason: Option<Message>,
}

impl Reading {
    fn of(&self, candidate: usize) -> Option<f64> {
        self.scores.iter().find(|(position, _)| *position == candidate).map(|(_, score)| *score)
    }

    fn leads(&self, candidate: usize) -> bool {
        self.scores[..self.best].iter().any(|(position, _)| *position == candidate)
    }
}

/// Runs the matcher on every core.
pub struct Linker {
    pub options: MatchOptions,
    pub screen: Screen,
    pub locale: Locale,
}

impl Linker {
    /// With no `b`, the links within `a`, each once.
    pub(super) fn links(&self, a: &Side, b: Option<&Side>) -> Vec<Link> {
        let (is_one_list, ours, theirs) = (b.is_none(), &a.shops[..], &b.unwrap_or(a).shops[..]);
        let total = ours.len() + b.map_or(0, |b| b.shops.len());
        let progress = Mutex::new(Progress::start(&self.screen, self.locale, msg!("compare-phase"), total as u64));
        let read_all = |shops: &[Shop], others: &[Shop]| {
            let blocks = Blocks::new(others, &self.options.aliases);
            in_parallel(shops.len(), &progress, |position| {
                let shop = &shops[position];
                let admits = |other| !(is_one_list && other == position) && may_be_one(shop, &others[other]);
                self.read(shop, others, blocks.near(shop, others, &self.options.aliases, admits))
            })
        };
        let forth = read_all(ours, theirs);
        let back = (!is_one_list).then(|| read_all(theirs, ours));
        let back = back.as_ref().unwrap_or(&forth);

        let mut wanted = BTreeSet::new();
        for (is_back, readings) in [(false, &forth), (true, back)] {
            for (position, reading) in readings.iter().enumerate() {
                for (other, _) in &reading.scores {
                    let (one, two) = if is_back { (*other, position) } else { (position, *other) };
                    wanted.extend((!is_one_list || one < two).then_some((one, two)));
                }
            }
        }
        let wanted: Vec<_> = wanted.into_iter().collect();
        let silent = Mutex::new(Progress::start(&Screen::Nowhere, self.locale, Message::default(), 0));
        let links = in_parallel(wanted.len(), &silent, |at| {
            let (a, b) = wanted[at];
            self.link((a, ours, &forth[a]), (b, theirs, &back[b]), is_one_list)
        });
        links.into_iter().flatten().collect()
    }

    fn read(&self, shop: &Shop, others: &[Shop], (mut candidates, close): (Vec<usize>, usize)) -> Reading {
        let ranking = |result: &MatchResult| -> Vec<(usize, f64)> {
            let plausible = result.ranked.iter().filter(|it| it.is_plausible()).take(KEPT_CANDIDATES);
            plausible.filter_map(|it| Some((it.place.id.parse().ok()?, it.score))).collect()
        };
        let among = |candidates: &[usize]| self.judge(shop, candidates.iter().map(|position| &others[*position]));
        if let Some(same) = candidates.iter().find(|other| is_same_place(shop, &others[**other])) {
            let reason = Some(msg!("compare-same-place"));
            return Reading { scores: vec![(*same, 1.0)], best: 1, status: Status::Matched, is_unclear: false, reason };
        }
        let mut result = among(&candidates);
        let Some(&(best, _)) = ranking(&result).first() else { return Reading::default() };
        // A list may hold a shop twice. Its rows must not share out one probability.
        let is_twin = |other: &usize| {
            *other != best && candidates[..close].contains(other) && self.are_one(&others[best], &others[*other])
        };
        let is_hopeful = result.verdict.status != Status::NotFound;
        let twins: Vec<_> =
            ranking(&result).into_iter().map(|it| it.0).filter(|it| is_hopeful && is_twin(it)).collect();
        if !twins.is_empty() {
            candidates.retain(|other| !twins.contains(other));
            result = among(&candidates);
        }
        let mut scores = ranking(&result);
        let Some(&(leader, score)) = scores.first() else { return Reading::default() };
        scores.retain(|(other, score)| *score >= FOLLOWED_FROM || is_hopeful && *other == leader);
        let twins = if leader == best && !scores.is_empty() { twins } else { Vec::new() };
        let best = twins.len() + scores.len().min(1);
        let inherited = |twin: usize| (twin, score.min(self.judge(shop, [&others[twin]]).verdict.confidence));
        scores.splice(..0, twins.into_iter().map(inherited));
        let is_unclear = matches!(result.doubt, Some(Doubt::ChainNameAlone | Doubt::CloseCall));
        let reason = (best > 0).then_some(result.verdict.reason);
        Reading { scores, best, status: result.verdict.status, is_unclear, reason }
    }

    fn matcher<'a>(&self, shop: &Shop, candidates: impl IntoIterator<Item = &'a Shop>) -> Matcher {
        Matcher::offline(&shop.query, candidates.into_iter().map(|other| other.listing.clone()), self.options.clone())
    }

    fn judge<'a>(&self, shop: &Shop, candidates: impl IntoIterator<Item = &'a Shop>) -> MatchResult {
        self.matcher(shop, candidates).finish(Vec::new())
    }

    /// Whether two shops of one list are one, whatever else it holds. So being each other's only namesake is not enough.
    pub(super) fn are_one(&self, one: &Shop, other: &Shop) -> bool {
        let firmly = |shop, candidate| {
            let matcher = self.matcher(shop, [candidate]);
            matcher.is_settled() && !matcher.is_thinly_matched()
        };
        !one.is_bare
            && !other.is_bare
            && may_be_one(one, other)
            && (firmly(one, other) || firmly(other, one))
            && !self.are_two_branches(one, other)
    }

    /// A chain's branches lie close together, and a list need not hold the very one that a row names.
    fn are_two_branches(&self, one: &Shop, other: &Shop) -> bool {
        let is_other = |shop, other: &Shop| self.judge(shop, []).is_other_branch(&other.listing);
        let [mine, theirs] = [one, other].map(|shop| split_name(&shop.listing.name).1);
        mine.is_some() && theirs.is_some() && mine != theirs && is_other(one, other) && is_other(other, one)
    }

    /// Each side gives a shop's position, the shops of its list, and what was read of it.
    fn link(
        &self,
        (a, ours, forth): (usize, &[Shop], &Reading),
        (b, theirs, back): (usize, &[Shop], &Reading),
        is_one_list: bool,
    ) -> Option<Link> {
        let (one, other) = (&ours[a], &theirs[b]);
        // A candidate that blocking missed, or that fell behind, is weighed against those that were kept.
        let score = |shop, others: &[Shop], reading: &Reading, wanted: usize| {
            reading.of(wanted).unwrap_or_else(|| {
                let rivals = reading.scores.iter().map(|(position, _)| *position).chain([wanted]);
                let result = self.judge(shop, rivals.map(|position| &others[position]));
                result.ranked.iter().find(|it| it.place.id == others[wanted].listing.id).map_or(0.0, |it| it.score)
            })
        };
        let scores = [score(one, theirs, forth, b), score(other, ours, back, a)];
        let probability = combined(scores[0], scores[1]);
        let sides = [(forth, b), (back, a)];
        let leading = sides.iter().filter(|(reading, wanted)| reading.leads(*wanted));
        let is_chain = |shop: &Shop| shop.is_bare && !self.options.aliases.others(&shop.query.keyword).is_empty();
        let objection = if is_chain(one) || is_chain(other) || one.is_bare && other.is_bare && is_one_list {
            Some(msg!("compare-names-alone"))
        } else if probability >= SURE_PAIR && self.are_two_branches(one, other) {
            Some(msg!("compare-other-branch"))
        } else if has_unclear_city(one, other) {
            Some(msg!("compare-other-city"))
        } else {
            sides.iter().find(|(reading, _)| reading.is_unclear).and_then(|(reading, _)| reading.reason.clone())
        };
        let is_matched = leading.clone().any(|(reading, _)| reading.status == Status::Matched);
        let is_sure = is_same_place(one, other) || is_matched && objection.is_none() && probability >= SURE_PAIR;
        let is_open = [(one, sides[0]), (other, sides[1])].map(|(shop, (reading, wanted))| {
            probability >= WORTH_A_LOOK || shop.is_bare && reading.leads(wanted) && reading.status != Status::NotFound
        });
        // A sure pair is explained by a verdict that matched, and any other by one that did not.
        let reasons = leading.filter(|(reading, _)| is_sure == (reading.status == Status::Matched));
        let reason = reasons.filter_map(|(reading, _)| reading.reason.clone()).min_by_key(ToString::to_string);
        let reason = objection.filter(|_| !is_sure).or(reason).unwrap_or_else(|| msg!("compare-has-rival"));
        (is_sure || is_open.contains(&true)).then_some(Link { a, b, probability, is_sure, is_open, reason })
    }

    /// The chain that a shop names, if that is all it says.
    pub(super) fn chain_of(&self, shop: &Shop) -> Option<Chain> {
        shop.is_bare.then(|| Chain::new(&split_name(&shop.query.keyword).0, &self.options.aliases))
    }
}

/// The mean of two probabilities on the scale of odds, on which the matcher adds up evidence.
fn combined(one: f64, other: f64) -> f64 {
    let (right, wrong) = ((one * other).sqrt(), ((1.0 - one) * (1.0 - other)).sqrt());
    if right > 0.0 { right / (right + wrong) } else { 0.0 }
}

fn is_same_place(one: &Shop, other: &Shop) -> bool {
    one.place_id.is_some() && one.place_id == other.place_id
}

/// Whether nothing that is known for certain keeps them apart: their places, a person's "none of these", their cities.
pub(super) fn may_be_one(one: &Shop, other: &Shop) -> bool {
    let rejects = |shop: &Shop, other: &Shop| other.place_id.as_ref().is_some_and(|id| shop.rejected.contains(id));
    if let Some((mine, theirs)) = one.place_id.as_deref().zip(other.place_id.as_deref())
        && mine.strip_suffix(source_id(mine)) == theirs.strip_suffix(source_id(theirs))
    {
        return mine == theirs;
    }
    let are_known = [one, other].iter().all(|shop| shop.city.as_ref().is_some_and(|city| city.adcode.is_some()));
    !(rejects(one, other) || rejects(other, one) || are_known && have_other_cities(one, other))
}

fn have_other_cities(one: &Shop, other: &Shop) -> bool {
    one.city.as_ref().zip(other.city.as_ref()).is_some_and(|(one, other)| !one.encloses(other) && !other.encloses(one))
}

/// Only the larger cities are known without a service, so another name may be a district's. Coordinates would tell.
fn has_unclear_city(one: &Shop, other: &Shop) -> bool {
    have_other_cities(one, other) && one.query.location.and(other.query.location).is_none()
}

/// `work` of each number below `count`, in their order.
fn in_parallel<T: Send>(count: usize, progress: &Mutex<Progress>, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let start = next.fetch_add(SHOPS_PER_TASK, Ordering::Relaxed)
                    && start < count
                {
                    let results: Vec<_> = (start..count.min(start + SHOPS_PER_TASK)).map(&work).collect();
                    lock(progress).advance(results.len() as u64, None);
                    lock(&done).insert(start, results);
                }
            });
        }
    });
    std::mem::take(&mut *lock(&done)).into_values().flatten().collect()
}
