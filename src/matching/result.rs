//! What the rules make of a row once its searches are done, and of a place that the agent picks.

use std::sync::Arc;

use super::contenders::{Judged, is_listed_twice};
use super::evidence::{GeocodedHints, SAME_SPOT, Strength};
use super::matcher::Matcher;
use super::probability::{Standing, Weighed, weigh};
use super::verdict::{Conclusion, Doubt};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::domain::verdict::{Candidate, DecidedBy, KEPT_CANDIDATES, Verdict};
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::Parsed;
use crate::messages::Message;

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
    matcher: Matcher,
}

/// What a row says for one place.
#[derive(Clone, Debug)]
pub struct Assessment {
    pub likeness: Likeness,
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
        let Conclusion { status, doubt, reason, by_distance, weighed } = self.conclude();
        let ranked: Vec<_> = weighed.iter().map(candidate).collect();
        let candidates: Vec<_> = ranked.iter().take(KEPT_CANDIDATES).cloned().collect();
        let city_from_ip = self.preferred.as_ref().map(|city| city.name.clone());
        let note = city_from_ip.as_ref().map(|city| msg!("match-ip-city", city));
        let verdict = Verdict {
            status,
            confidence: candidates.first().map_or(0.0, |best| best.score),
            decided_by: DecidedBy::Rules,
            reason: note.into_iter().fold(reason, Message::and),
            candidates,
        };
        MatchResult { verdict, ranked, doubt, searched, by_distance, city_from_ip, matcher: self }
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
        let names = |one: &Weighed| one.features.iter().map(|(group, name)| format!("{group}.{name}")).collect();
        let weighed = self.matcher.conclude().weighed;
        let pairs: Vec<(&str, Vec<String>)> = weighed.iter().map(|it| (&*it.one.entry.place.id, names(it))).collect();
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
            is_confirmed: evidence.by_cells() >= needed,
            veto: veto.map(super::vetoes::Veto::message),
            distance: evidence.distance.map(f64::round),
            order: (evidence.brand.min(Likeness::Same), evidence.support().0 as u8),
        }
    }

    /// Whether the place has another branch name than the row's, and is not shown to be at the row's very door.
    pub fn is_other_branch(&self, place: &Arc<Place>) -> bool {
        let entry = self.matcher.entry(place.clone());
        let evidence = self.matcher.judge(&entry).evidence;
        let is_at_door = evidence.by_cells() >= Strength::Strong
            && evidence.branch != Some(BranchFit::Sibling)
            && evidence.from_coordinates.is_none_or(|metres| metres <= SAME_SPOT);
        entry.name.label.is_some() && evidence.branch.is_some_and(|fit| fit < BranchFit::Named) && !is_at_door
    }

    /// The candidates to keep, with `pick` first. If it `is_chosen`, it counts as singled out.
    pub fn candidates_with(&self, pick: &Arc<Place>, is_chosen: bool) -> Vec<Candidate> {
        let mut matcher = self.matcher.clone();
        matcher.add([pick.clone()]);
        let mut weighed = matcher.conclude().weighed;
        let chosen = weighed.iter().find(|it| is_chosen && it.one.entry.place.id == pick.id).map(|it| it.one);
        if let Some(chosen) = chosen.filter(|_| self.verdict.place().is_none_or(|matched| matched.id != pick.id)) {
            weighed = weigh(self.parsed(), &matcher.ranked(), |one| match one.evidence.brand {
                _ if one.entry.place.id == pick.id => Standing::SingledOut,
                brand if brand > Likeness::Unrelated && is_listed_twice(&chosen, one) => Standing::SecondListing,
                _ => Standing::Outranked,
            });
        }
        weighed.sort_by_key(|it| it.one.entry.place.id != pick.id);
        weighed.iter().take(KEPT_CANDIDATES).map(candidate).collect()
    }
}

/// Its probability is rounded down, so that no match claims to be certain. Only another business altogether gets zero.
fn candidate(Weighed { one, standing, probability, .. }: &Weighed) -> Candidate {
    const STEPS: f64 = 1e4;
    let is_possible = one.evidence.brand > Likeness::Unrelated || *standing == Standing::SingledOut;
    let score = if is_possible { (probability * STEPS).floor().clamp(1.0, STEPS - 1.0) / STEPS } else { 0.0 };
    Candidate { place: one.entry.place.clone(), score, distance: one.evidence.distance.map(f64::round) }
}
