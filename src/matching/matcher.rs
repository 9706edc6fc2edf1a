//! One row's candidates as they are gathered, and the ruling on them.

use std::cmp::{Ordering, Reverse};

use super::decision::{Decision, Doubt, Judge, Weighed};
use super::evidence::{DEFINITE, Entry, GeocodedHints, Weight};
use super::keyword::Parsed;
use super::reading::Reading;
use crate::domain::coordinates::Point;
use crate::domain::place::{BusinessStatus, Place};
use crate::domain::region::City;
use crate::domain::text::fold;
use crate::domain::verdict::{Candidate, DecidedBy, KEPT_CANDIDATES, Verdict};
use crate::names::branch::{AGREES, PARTLY, without_particles, without_shop};
use crate::names::brand::{LIKELY, POSSIBLE, SAME, scripts};
use crate::names::name::{DOTS, FoldedName, split_name};
use crate::names::vocabulary::{is_distinctive, is_place_like};
use crate::names::{Aliases, index_keys};

/// So many branches among the places found make a large chain.
const LARGE_CHAIN: usize = 5;

/// A row, the places found for it so far, and where its landmarks are.
#[derive(Clone, Debug, Default)]
pub struct Matcher {
    pub parsed: Parsed,
    /// A limit.
    pub city: Option<City>,
    /// The city of the IP location, which only breaks ties.
    pub preferred: Option<City>,
    pub geocoded: GeocodedHints,
    pub options: MatchOptions,
    entries: Vec<Entry>,
    synonyms: Vec<Reading>,
}

/// What the rules know beside the row.
#[derive(Clone, Debug, Default)]
pub struct MatchOptions {
    pub aliases: std::sync::Arc<Aliases>,
}

/// What the rules make of a row.
#[derive(Clone, Debug)]
pub struct MatchResult {
    /// With the best five candidates. Never a guess.
    pub verdict: Verdict,
    /// Every candidate, best first.
    pub ranked: Vec<Candidate>,
    /// `None` when matched.
    pub doubt: Option<Doubt>,
    pub parsed: Parsed,
    /// The limit of the searches, not the IP location.
    pub city: Option<City>,
    /// The keywords that were searched for.
    pub searched: Vec<String>,
    /// The located landmark, address or coordinates.
    pub anchor: Option<Point>,
    /// The verdict rests on computed distance, which a model may not overrule.
    pub by_distance: bool,
    /// Set when the IP location was used.
    pub city_from_ip: Option<String>,
    geocoded: GeocodedHints,
    synonyms: Vec<Reading>,
    /// Each candidate that has a number of the row's, with that number.
    phone_holders: Vec<(String, String)>,
}

/// What a row says for one place.
#[derive(Clone, Debug)]
pub struct Support {
    pub candidate: Candidate,
    /// Its name or an alias resembles the row's.
    pub resembles: bool,
    /// The row's address, own phone or coordinates confirm it.
    pub confirmed: bool,
    /// The row names another branch, or its address or coordinates are elsewhere.
    pub contradicts: bool,
}

impl Matcher {
    pub fn new(parsed: Parsed, city: Option<City>) -> Self {
        Self { parsed, city, ..Self::default() }
    }

    /// Takes in the places of one reply, and says how many of them are of the wanted brand.
    pub fn add(&mut self, places: Vec<Place>) -> usize {
        let ids: Vec<_> = places.iter().map(|place| place.id.clone()).collect();
        for place in places {
            if self.entries.iter().all(|known| known.place.id != place.id) {
                self.entries.push(Entry::new(&self.parsed, place, &self.synonyms));
            }
        }
        self.learn_synonyms();
        self.entries.iter().filter(|entry| entry.name.brand >= LIKELY && ids.contains(&entry.place.id)).count()
    }

    /// A branch that shows both a Latin and a Chinese name vouches for those that show only one.
    fn learn_synonyms(&mut self) {
        let mut found = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.name.brand >= SAME && !entry.name.literal) {
            let reading = &entry.name.reading;
            if entry.place.alias.is_none() && !entry.place.name.bytes().any(|byte| byte.is_ascii_alphabetic()) {
                continue;
            }
            let (han, latin) = scripts(FoldedName::new(&entry.place.name).brand.first());
            let other = if reading.brand.whole.is_ascii() { han } else { latin };
            if is_distinctive(&other) && !reading.brand.whole.contains(&other) {
                found.push((other, reading.rest.clone()));
            }
        }
        found.sort();
        found.dedup();
        if found.len() > self.synonyms.len() {
            self.synonyms = found.into_iter().map(|(name, rest)| Reading::new(&name, rest)).collect();
            let places = std::mem::take(&mut self.entries).into_iter().map(|entry| entry.place);
            self.entries = places.map(|place| Entry::new(&self.parsed, place, &self.synonyms)).collect();
        }
    }

    /// Makes `city` the limit, also for the places already found.
    pub fn limit_to(&mut self, city: City) {
        self.entries.retain(|entry| city.contains(&entry.place));
        self.city = Some(city);
        self.preferred = None;
    }

    /// Whether the name of `city` is a part of the brand or the branch of a place that answers the keyword.
    pub fn has_in_name(&self, city: &City) -> bool {
        let word = city.short_name();
        self.entries.iter().filter(|entry| entry.name.brand >= LIKELY).any(|entry| {
            let in_brand = entry.name.reading.brand.whole.contains(&word)
                && FoldedName::new(&entry.place.name).brand.whole.contains(&word);
            let in_branch =
                entry.name.branch.is_some_and(|fit| fit >= AGREES) && fold(&entry.place.name).contains(&word);
            in_brand || in_branch && !city.contains(&entry.place)
        })
    }

    /// Why there is no match as things stand. `None` when there is one.
    pub fn doubt(&self) -> Option<Doubt> {
        self.decide(&self.weighed()).doubt
    }

    /// Whether there is a match that more places of the same name would not shake.
    pub fn is_settled(&self) -> bool {
        let ranked = self.weighed();
        let decision = self.decide(&ranked);
        decision.doubt.is_none()
            && ranked.iter().any(|one| Some(one.index) == decision.first && one.weight.is_singled_out())
    }

    /// The index keys of the wanted brand, its own first. A place's key may be longer or shorter than these.
    pub fn brand_keys(&self) -> Vec<String> {
        let brands = self.parsed.readings.iter().map(|reading| reading.brand.first());
        let others = brands.clone().flat_map(|brand| self.options.aliases.others(brand)).map(fold);
        let mut keys = Vec::new();
        for key in brands.map(str::to_owned).chain(others).flat_map(|brand| index_keys(&brand)) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        keys
    }

    /// Whether there is a match that rests on the brand with its branch name, house number, own phone or close
    /// coordinates, so that places which were not searched for could not change it.
    pub fn is_settled_by_positive_evidence(&self) -> bool {
        let is_positive = self.weighed().first().is_some_and(|best| best.weight.support() >= 0.9);
        is_positive && !self.parsed.asks_by_distance() && self.is_settled() && self.is_matched_to_same_brand()
    }

    /// Whether there is a match, to an open place of the very brand.
    pub fn is_matched_to_same_brand(&self) -> bool {
        let ranked = self.weighed();
        let decision = self.decide(&ranked);
        let is_match = |one: &&Weighed| decision.doubt.is_none() && Some(one.index) == decision.first;
        ranked
            .iter()
            .find(is_match)
            .is_some_and(|one| one.weight.brand >= SAME && one.entry.status == BusinessStatus::Open)
    }

    /// Metres from `centre` to the nearest open place of the wanted brand.
    pub fn nearest_open(&self, centre: Point) -> Option<f64> {
        let ranked = self.weighed();
        let open = ranked.iter().filter(|one| one.entry.status == BusinessStatus::Open);
        let of_brand = open.filter(|one| one.weight.answers_name() && one.weight.brand >= SAME);
        of_brand.filter_map(|one| Some(one.entry.place.location?.metres_to(centre))).min_by(f64::total_cmp)
    }

    /// Whether the match rests on no more than a district, a business area or scattered words.
    pub fn is_thinly_matched(&self) -> bool {
        self.weighed().first().is_some_and(|best| best.weight.is_singled_out() && best.weight.support() < DEFINITE)
    }

    /// The wanted brand as the source writes it.
    pub fn listed_brand(&self) -> Option<String> {
        let ranked = self.weighed();
        let (brand, _) = split_name(&ranked.iter().find(|one| one.weight.brand >= LIKELY)?.entry.place.name);
        brand.split(DOTS).next().map(str::to_owned)
    }

    /// The branch, mall or road that no candidate's text accounts for.
    pub fn unexplained_branch(&self) -> Option<String> {
        let ranked = self.weighed();
        let best = ranked.iter().find(|one| one.weight.brand >= LIKELY).filter(|one| one.weight.branch.is_some())?;
        let (name, reading) = (&self.parsed.name, &best.entry.name.reading);
        let place = name.hotel.clone().unwrap_or_else(|| {
            let text = name.branch.as_deref().map_or_else(
                || {
                    without_particles(&reading.rest)
                        .find(|form| is_place_like(form))
                        .unwrap_or(&reading.rest)
                        .to_owned()
                },
                fold,
            );
            if text.ends_with("酒店") { text } else { without_shop(&text).to_owned() }
        });
        let is_narrow = place.chars().count() > 1 && !self.parsed.city_words.contains(&place);
        is_narrow.then_some(place)
    }

    pub fn finish(self, searched: Vec<String>) -> MatchResult {
        let weighed = self.weighed();
        let decision = self.decide(&weighed);
        let mut order: Vec<_> = weighed.iter().map(|one| (one.index, one.weight)).collect();
        if decision.by_distance {
            let key = |weight: &Weight| {
                (!weight.answers_name(), weight.distance.filter(|_| weight.answers_name()).unwrap_or(f64::MAX))
            };
            order.sort_by(|a, b| key(&a.1).partial_cmp(&key(&b.1)).unwrap_or(Ordering::Equal));
        }
        order.sort_by_key(|(index, _)| Some(*index) != decision.first);
        let phone_holders = self.phone_holders();
        let mut places: Vec<_> = self.entries.into_iter().map(|entry| Some(entry.place)).collect();
        let ranked: Vec<_> = order
            .iter()
            .filter_map(|(index, weight)| Some(candidate(places.get_mut(*index)?.take()?, weight)))
            .collect();

        let city_from_ip = self.preferred.map(|city| city.name);
        let note = city_from_ip
            .as_ref()
            .map(|city| format!("; no city was given, so {city} was preferred, from the IP location"));
        let verdict = Verdict {
            status: decision.status,
            confidence: rounded(decision.confidence),
            decided_by: DecidedBy::Rules,
            reason: (decision.reason + &note.unwrap_or_default()).into(),
            candidates: ranked.iter().take(KEPT_CANDIDATES).cloned().collect(),
        };
        let (landmark, address) = (self.geocoded.landmark.as_ref(), self.geocoded.address.as_ref());
        MatchResult {
            verdict,
            ranked,
            doubt: decision.doubt,
            anchor: landmark.map(|spot| spot.point).or(self.parsed.location).or(address.map(|spot| spot.point)),
            parsed: self.parsed,
            city: self.city,
            searched,
            by_distance: decision.by_distance,
            city_from_ip,
            geocoded: self.geocoded,
            synonyms: self.synonyms,
            phone_holders,
        }
    }

    fn decide(&self, ranked: &[Weighed]) -> Decision {
        Judge { parsed: &self.parsed, geocoded: &self.geocoded, preferred: self.preferred.as_ref(), ranked }.decide()
    }

    fn phone_holders(&self) -> Vec<(String, String)> {
        let numbers = |entry: &Entry| {
            entry.phones.iter().map(|number| (entry.place.id.clone(), number.clone())).collect::<Vec<_>>()
        };
        self.entries.iter().flat_map(numbers).collect()
    }

    /// Best first, in an order that does not depend on the source's.
    fn weighed(&self) -> Vec<Weighed<'_>> {
        let holders = self.phone_holders();
        let weigh =
            |(index, entry)| Weighed { index, entry, weight: weigh(entry, &self.parsed, &self.geocoded, &holders) };
        let mut ranked: Vec<_> = self.entries.iter().enumerate().map(weigh).collect();
        // A keyword that is some place's brand, whole, holds no branch for other places to find in it.
        if !self.parsed.names_branch()
            && self.entries.iter().any(|entry| entry.name.brand >= 1.0 && entry.name.reading.rest.is_empty())
        {
            let cut =
                ranked.iter_mut().filter(|one| !one.entry.name.reading.rest.is_empty() && one.weight.branch.is_some());
            cut.for_each(|one| (one.weight.brand, one.weight.branch) = (one.weight.brand.min(0.55), Some(0.0)));
        }
        // A large chain has several branches on one road, so there another name means another branch.
        if ranked.iter().filter(|one| one.weight.brand >= SAME).count() >= LARGE_CHAIN {
            let neighbours = ranked.iter_mut().filter(|one| one.entry.merely_shares_road(&self.parsed));
            neighbours.for_each(|one| one.weight.branch = one.weight.branch.map(|fit| fit.min(0.6)));
        }
        let is_kind = self.parsed.is_kind();
        ranked.sort_by_cached_key(|one| Reverse(self.standing(one, is_kind)));
        ranked
    }

    /// What candidates are ranked by, the weightiest first. Shares are counted in thousandths.
    fn standing<'a>(&self, one: &Weighed<'a>, is_kind: bool) -> impl Ord + use<'a> {
        let (weight, place) = (one.weight, &one.entry.place);
        let thousandths = |share: f64| (share * 1e3).round() as i64;
        // Between the branches of a chain, small differences in spelling say less than being open or close by.
        let is_plain = weight.brand >= SAME && weight.support() < 0.5 && !weight.contradicted;
        let score = if is_plain { 0.6 + 0.1 * weight.support() } else { weight.score() };
        (
            weight.is_singled_out(),
            if is_kind { 0 } else { thousandths(score) },
            one.entry.status == BusinessStatus::Open,
            self.preferred.as_ref().is_none_or(|city| city.contains(place)),
            Reverse(weight.distance.map_or(i64::MAX, thousandths)),
            (one.entry.name.literal, thousandths(weight.brand)),
            place.rating.map(thousandths),
            Reverse(place.id.as_str()),
        )
    }
}

impl MatchResult {
    /// What the row says for any place, also one that the rules never saw.
    pub fn assess(&self, place: &Place) -> Support {
        let entry = Entry::thorough(&self.parsed, place.clone(), &self.synonyms);
        let weight = weigh(&entry, &self.parsed, &self.geocoded, &self.phone_holders);
        // A branch may have been renamed, so another name counts against it only when the map agrees or has no say.
        let is_other_branch = entry.name.label.is_some()
            && self.parsed.names_branch()
            && weight.branch.is_some_and(|fit| fit < PARTLY)
            && weight.distance.is_none_or(|metres| metres > 500.0);
        let contradicts = weight.contradicted || is_other_branch && !weight.is_confirmed();
        Support {
            contradicts,
            resembles: weight.brand >= POSSIBLE,
            confirmed: weight.is_confirmed(),
            candidate: candidate(entry.place, &weight),
        }
    }
}

fn weigh(entry: &Entry, parsed: &Parsed, geocoded: &GeocodedHints, phone_holders: &[(String, String)]) -> Weight {
    let is_own = |number: &String| phone_holders.iter().all(|(id, held)| held != number || *id == entry.place.id);
    entry.weigh(parsed, geocoded, entry.phones.iter().any(is_own))
}

fn candidate(place: Place, weight: &Weight) -> Candidate {
    Candidate { place, score: rounded(weight.score()), distance: weight.distance.map(f64::round) }
}

fn rounded(share: f64) -> f64 {
    (share.clamp(0.0, 1.0) * 100.0).round() / 100.0
}
