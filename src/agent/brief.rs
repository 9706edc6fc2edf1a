//! What the model is told about one row, built from the lookup's state.

use super::shaping::{Fields, Listed, place_line, shown_id, within};
use super::tools::Findings;
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::privacy::safe_line;
use crate::domain::query::Query;
use crate::domain::region::City;
use crate::domain::verdict::Candidate;
use crate::llm::as_data;
use crate::matching::MatchResult;

const LONGEST_HINT: usize = 300;
const LONGEST_DRAFT: usize = 400;
/// Tokens for a list of candidates.
const LIST_BUDGET: u64 = 400;
/// The formatter gets one list in place of all the others, and a preference needs all the branches to choose from.
const LONG_LIST_BUDGET: u64 = 1500;

/// Below this score the rules' order is noise, and the source's is the better guide.
const FAINTEST_FIT: f64 = 0.3;

pub(super) struct Brief<'a> {
    query: &'a Query,
    ruling: &'a MatchResult,
    prefer: Option<&'a str>,
    fields: Fields,
}

impl<'a> Brief<'a> {
    pub fn new(query: &'a Query, ruling: &'a MatchResult, prefer: Option<&'a str>) -> Self {
        let fields = Fields {
            city: ruling.city.is_none(),
            phone: query.phone.is_some(),
            offer: prefer.is_some() || query.notes.is_some() || ruling.parsed.is_description(),
        };
        Self { query, ruling, prefer, fields }
    }

    /// The city that the answer must lie in.
    pub fn city(&self) -> Option<&'a City> {
        self.ruling.city.as_ref()
    }

    /// The city of the IP location, which is only a preference.
    pub fn likely_city(&self) -> Option<&'a String> {
        self.ruling.city_from_ip.as_ref()
    }

    fn admits(&self, place: &Place) -> bool {
        self.city().is_none_or(|city| city.contains(place))
    }

    /// The first user message, and the places that it shows.
    pub fn opening(&self) -> (String, Vec<Place>) {
        let ranked = self.ruling.ranked.iter().filter(|candidate| self.admits(&candidate.place));
        let listed = ranked.map(|candidate| Listed { place: &candidate.place, metres: candidate.distance }).collect();
        let budget = if self.fields.offer { LONG_LIST_BUDGET } else { LIST_BUDGET };
        let (candidates, shown) = self.list(listed, budget);
        (format!("{}\nCandidates, best first:\n{candidates}", self.row(&self.ruling.searched)), shown)
    }

    /// A search's result, and the places that it shows. Those that resemble the row come first.
    pub fn search_result(&self, places: &[Place], centre: Option<Point>) -> (String, Vec<Place>) {
        let admitted = places.iter().filter(|place| self.admits(place));
        let mut listed: Vec<_> = admitted.map(|place| self.weigh(place, centre)).collect();
        listed.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let listed = listed.into_iter().map(|(_, listed)| listed);
        self.list(listed.collect(), LIST_BUDGET)
    }

    /// The formatter's question. `draft` is what the model said last.
    pub fn for_formatter(&self, findings: &Findings, draft: &str) -> String {
        let mut places: Vec<_> = findings.places().iter().collect();
        // If the list must be cut, the place that the model spoke of stays.
        places.sort_by_cached_key(|place| !draft.contains(&shown_id(place)));
        let listed = places.into_iter().map(|place| self.weigh(place, None).1);
        let mut parts = vec![self.row(&[]), "Candidates:".to_owned(), self.list(listed.collect(), LONG_LIST_BUDGET).0];
        if !findings.background.is_empty() {
            parts.push(format!("The assistant looked up:\n{}", findings.background.join("\n")));
        }
        if !draft.is_empty() {
            parts.push(format!("The assistant's last words:\n{}", as_data(&safe_line(draft, LONGEST_DRAFT))));
        }
        parts.join("\n")
    }

    /// A rank for `place`, higher first, and its entry in a list. Only a place that is new to the rules is assessed.
    fn weigh<'p>(&self, place: &'p Place, centre: Option<Point>) -> (f64, Listed<'p>) {
        let figures = |candidate: &Candidate| (candidate.score, candidate.distance);
        let known = self.ruling.ranked.iter().find(|candidate| candidate.place.id == place.id);
        let (score, distance) = known.map_or_else(|| figures(&self.ruling.assess(place).candidate), figures);
        let is_rules_match = self.ruling.verdict.place().is_some_and(|matched| matched.id == place.id);
        let rank = f64::from(is_rules_match) + if score < FAINTEST_FIT { 0.0 } else { score };
        let from_centre = centre.zip(place.location).map(|(centre, point)| centre.metres_to(point));
        (rank, Listed { place, metres: from_centre.or(distance) })
    }

    /// The user's own words and hints.
    fn row(&self, searched: &[String]) -> String {
        let Query { keyword, address, near, phone, location, notes, .. } = self.query;
        let (location, searched) = (location.map(|point| point.to_string()), searched.join("; "));
        let hints = [
            ("keyword", Some(keyword)),
            ("city", self.city().map(|city| &city.name)),
            ("likely city", self.likely_city()),
            ("address", address.as_ref()),
            ("near", near.as_ref()),
            ("phone", phone.as_ref()),
            ("coordinates", location.as_ref()),
            ("notes", notes.as_ref()),
            ("already searched", Some(&searched).filter(|searched| !searched.is_empty())),
        ];
        let lines = hints.map(|(label, hint)| hint.map(|hint| format!("{label}: {}\n", safe_line(hint, LONGEST_HINT))));
        let row = format!("Row:\n{}", as_data(&lines.into_iter().flatten().collect::<String>()));
        match self.prefer {
            Some(prefer) => {
                format!("{row}\nAmong branches that fit, the user prefers: {}", safe_line(prefer, LONGEST_HINT))
            }
            None => row,
        }
    }

    fn list(&self, listed: Vec<Listed>, budget: u64) -> (String, Vec<Place>) {
        let (text, count) = within(budget, listed.iter().map(|listed| place_line(listed, self.fields)));
        (text, listed.into_iter().take(count).map(|listed| listed.place.clone()).collect())
    }
}
