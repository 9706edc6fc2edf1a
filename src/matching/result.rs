//! What the rules make of a row once its searches are done, and of a place that the agent picks.

use std::sync::Arc;

use super::contenders::{Judged, is_listed_twice};
use super::evidence::{GeocodedHints, Strength};
use super::matcher::Matcher;
use super::probability::{Feature, Setting, Standing, features, is_chosen, probabilities};
use super::verdict::{Conclusion, Doubt};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::domain::verdict::{Candidate, DecidedBy, KEPT_CANDIDATES, Status, Verdict};
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::Parsed;
use crate::messages::Message;

/// A row without a match is worth a person's time if one of its kept candidates is right with this probability.
const WORTH_A_LOOK: f64 = 0.15;

/// What the rules make of a row.
#[derive(Clone, Debug)]
pub struct MatchResult {
    /// With the best five candidates. Never a guess.
    pub verdict: Verdict,
    /// Every candidate, the most probable first.
    pub ranked: Vec<Candidate>,
    /// `None` when matched.
    pub doubt: Option<Doubt>,
    /// The keywords that were searched for.
    pub searched: Vec<String>,
    /// The verdict rests on computed distance, which a model may not overrule.
    pub by_distance: bool,
    /// Set when the IP location was used.
    pub city_from_ip: Option<String>,
    /// The named evidence of each of `ranked`.
    evidence: Vec<Vec<Feature>>,
    matcher: Matcher,
}

/// What a row says for one place.
#[derive(Clone, Debug)]
pub struct Assessment {
    pub likeness: Likeness,
    /// The keyword has words that the place's name, address and surroundings do not account for.
    pub leaves_words: bool,
    /// The row's address, own phone or coordinates confirm it.
    pub is_confirmed: bool,
    /// Why it cannot be the row's place, worded to follow "but".
    pub veto: Option<Message>,
    pub distance: Option<f64>,
    /// Higher for a place that fits better.
    pub order: (Likeness, u8),
}

impl Matcher {
    pub fn finish(self, searched: Vec<String>) -> MatchResult {
        let judged = self.ranked();
        let conclusion = self.conclude(&judged);
        let Conclusion { doubt, by_distance, .. } = conclusion;
        let contends = |id: &str| conclusion.contenders.iter().any(|other| other.entry.place.id == id);
        let standing = |one: &Judged| match contends(&one.entry.place.id) {
            true if doubt.is_none() => Standing::Chosen,
            true => Standing::Contender,
            false if conclusion.matched_place().is_some_and(|best| is_listed_twice(best, one)) => {
                Standing::SecondListing
            }
            false => Standing::Other,
        };
        let (ranked, evidence) = by_probability(&self.parsed, &judged, by_distance, standing);
        let candidates: Vec<_> = ranked.iter().take(KEPT_CANDIDATES).cloned().collect();
        // A row that is itself unclear, such as a chain's name alone, needs a person whatever the probabilities.
        let status = match doubt {
            None => Status::Matched,
            Some(Doubt::NothingResembles) if self.parsed.is_kind() && !ranked.is_empty() => Status::Ambiguous,
            Some(Doubt::NothingResembles) => Status::NotFound,
            Some(Doubt::CloseCall | Doubt::LandmarkUnknown) => Status::Ambiguous,
            Some(Doubt::ChainNameAlone) if !self.parsed.says_where() => Status::Ambiguous,
            Some(_) if !conclusion.contenders.is_empty() && self.parsed.landmark.is_some() => Status::Ambiguous,
            Some(_) if candidates.iter().map(|one| one.score).sum::<f64>() >= WORTH_A_LOOK => Status::Ambiguous,
            Some(_) => Status::NotFound,
        };
        let city_from_ip = self.preferred.as_ref().map(|city| city.name.clone());
        let note = city_from_ip.as_ref().map(|city| msg!("match-ip-city", city));
        let verdict = Verdict {
            status,
            confidence: candidates.first().map_or(0.0, |best| best.score),
            decided_by: DecidedBy::Rules,
            reason: note.into_iter().fold(conclusion.reason, Message::and),
            candidates,
        };
        MatchResult { verdict, ranked, doubt, searched, by_distance, city_from_ip, evidence, matcher: self }
    }
}

impl MatchResult {
    pub fn parsed(&self) -> &Parsed {
        &self.matcher.parsed
    }

    /// The city that the searches were limited to, never that of the IP location.
    pub fn city(&self) -> Option<&City> {
        self.matcher.city.as_ref()
    }

    /// The located landmark, else the row's coordinates, else its located address.
    pub fn anchor(&self) -> Option<Point> {
        let GeocodedHints { landmark, address, .. } = &self.matcher.geocoded;
        landmark.as_ref().map(|spot| spot.point).or(self.parsed().location).or(address.as_ref().map(|spot| spot.point))
    }

    /// Each candidate's id with the names of its evidence, as JSON, for fitting the weights.
    pub fn evidence_json(&self) -> String {
        let names = |features: &Vec<Feature>| features.iter().map(|(group, name)| format!("{group}.{name}")).collect();
        let ids = self.ranked.iter().map(|one| one.place.id.as_str());
        let pairs: Vec<(&str, Vec<String>)> = ids.zip(self.evidence.iter().map(names)).collect();
        serde_json::json!(pairs).to_string()
    }

    /// What the row says for any place, also one that the rules never saw.
    pub fn assess(&self, place: &Arc<Place>) -> Assessment {
        let entry = self.matcher.entry(place.clone()).with_address_compared(self.parsed());
        let Judged { evidence, veto, .. } = self.matcher.judge(&entry);
        // A mall's shops share its address, so a place with an unlike name must match the exact door.
        let needed = if evidence.brand >= Likeness::Related { Strength::Good } else { Strength::Strong };
        Assessment {
            likeness: evidence.brand,
            leaves_words: evidence.misses_branch() && evidence.by_cells() == Strength::None,
            is_confirmed: evidence.by_cells() >= needed,
            veto: veto.map(super::vetoes::Veto::message),
            distance: evidence.distance.map(f64::round),
            order: (evidence.brand.min(Likeness::Same), evidence.support().0 as u8),
        }
    }

    /// The candidates to keep, with `pick` first. If it `is_chosen`, it counts as a choice of the rules would.
    pub fn candidates_with(&self, pick: &Arc<Place>, is_chosen: bool) -> Vec<Candidate> {
        let entry = self.matcher.entry(pick.clone()).with_address_compared(self.parsed());
        let others = self.matcher.ranked().into_iter().filter(|one| one.entry.place.id != pick.id);
        let judged: Vec<_> = [self.matcher.judge(&entry)].into_iter().chain(others).collect();
        let was_contender = |id: &str| {
            let mut known = self.ranked.iter().zip(&self.evidence);
            known.any(|(one, features)| one.place.id == id && features.contains(&("for", "contender")))
        };
        let standing = |one: &Judged| match &one.entry.place.id {
            id if *id == pick.id && is_chosen => Standing::Chosen,
            _ if is_chosen && judged.first().is_some_and(|best| is_listed_twice(best, one)) => Standing::SecondListing,
            id if was_contender(id) => Standing::Contender,
            _ => Standing::Other,
        };
        let (mut ranked, _) = by_probability(self.parsed(), &judged, self.by_distance, standing);
        ranked.sort_by_key(|one| one.place.id != pick.id);
        ranked.truncate(KEPT_CANDIDATES);
        ranked
    }
}

/// The candidates with their evidence, the most probable first. Equals keep their order.
fn by_probability(
    parsed: &Parsed,
    judged: &[Judged],
    by_distance: bool,
    standing: impl Fn(&Judged) -> Standing,
) -> (Vec<Candidate>, Vec<Vec<Feature>>) {
    let branches = judged.iter().filter(|one| one.is_like(Likeness::Likely)).count();
    let setting = Setting { branches, says_where: parsed.says_where(), by_distance };
    let evidence: Vec<_> = judged.iter().map(|one| features(one, standing(one), setting)).collect();
    let mut scored: Vec<_> = probabilities(&evidence).into_iter().zip(judged).zip(evidence).collect();
    scored.sort_by(|((p, _), one), ((q, _), other)| q.total_cmp(p).then_with(|| is_chosen(other).cmp(&is_chosen(one))));
    let candidate = |probability: f64, one: &Judged| Candidate {
        place: one.entry.place.clone(),
        score: rounded(probability, one.evidence.brand > Likeness::Unrelated),
        distance: one.evidence.distance.map(f64::round),
    };
    scored.into_iter().map(|((probability, one), features)| (candidate(probability, one), features)).unzip()
}

/// Rounded down, so that no match claims to be certain. Only another business altogether gets zero.
fn rounded(probability: f64, resembles: bool) -> f64 {
    const STEPS: f64 = 1e4;
    const NEGLIGIBLE: f64 = 1e-3;
    if !resembles && probability < NEGLIGIBLE { 0.0 } else { (probability * STEPS).floor().max(1.0) / STEPS }
}
