//! What the model is told about one row, built from the lookup's state.

use std::sync::Arc;

use super::findings::Findings;
use super::lines::{Fields, Listed, place_line, shown_id, within};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::privacy::safe_line;
use crate::domain::query::Query;
use crate::domain::region::City;
use crate::matching::MatchResult;
use crate::matching::names::brand::Likeness;
use crate::services::llm::as_data;

const MAX_HINT_CHARS: usize = 300;
const MAX_DRAFT_CHARS: usize = 400;
/// Tokens for a list of candidates.
const LIST_BUDGET: u64 = 400;
/// The formatter gets one list in place of all the others, and a preference needs all the branches to choose from.
const LONG_LIST_BUDGET: u64 = 1500;

pub(super) struct Prompt<'a> {
    query: &'a Query,
    result: &'a MatchResult,
    prefer: Option<&'a str>,
    fields: Fields,
}

impl<'a> Prompt<'a> {
    pub fn new(query: &'a Query, result: &'a MatchResult, prefer: Option<&'a str>) -> Self {
        let fields = Fields {
            city: result.city().is_none(),
            phone: query.phone.is_some(),
            offer: prefer.is_some() || query.notes.is_some() || result.parsed().is_description(),
        };
        Self { query, result, prefer, fields }
    }

    /// The city that the answer must lie in.
    pub fn city(&self) -> Option<&'a City> {
        self.result.city()
    }

    /// The city of the IP location, which is only a preference.
    pub fn likely_city(&self) -> Option<&'a String> {
        self.result.city_from_ip.as_ref()
    }

    /// Whether the row or the preference may speak of prices, ratings, dishes or hours.
    pub fn asks_about_offer(&self) -> bool {
        self.fields.offer
    }

    fn admits(&self, place: &Place) -> bool {
        self.city().is_none_or(|city| city.contains(place))
    }

    /// The first user message, and the places that it shows.
    pub fn opening(&self) -> (String, Vec<Arc<Place>>) {
        let ranked = self.result.ranked.iter().filter(|candidate| self.admits(&candidate.place));
        let listed = ranked.map(|candidate| Listed { place: &candidate.place, metres: candidate.distance }).collect();
        let budget = if self.fields.offer { LONG_LIST_BUDGET } else { LIST_BUDGET };
        let (candidates, shown) = self.list(listed, budget);
        (format!("{}\nCandidates, best first:\n{candidates}", self.row(&self.result.searched)), shown)
    }

    /// The same with these candidates, in this order.
    pub fn for_test(&self, places: &[Arc<Place>]) -> String {
        let listed = places.iter().map(|place| Listed { place, metres: None }).collect();
        format!("{}\nCandidates, best first:\n{}", self.row(&[]), self.list(listed, LONG_LIST_BUDGET).0)
    }

    /// A search's result, and the places that it shows. Unless they `are_sorted`, those that resemble the row come first.
    pub fn search_result(
        &self,
        places: Vec<Place>,
        centre: Option<Point>,
        are_sorted: bool,
    ) -> (String, Vec<Arc<Place>>) {
        let admitted: Vec<_> = places.into_iter().filter(|place| self.admits(place)).map(Arc::new).collect();
        let mut listed: Vec<_> = admitted.iter().map(|place| self.weigh(place, centre)).collect();
        if !are_sorted {
            listed.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        }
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
            parts.push(format!("The assistant's last words:\n{}", as_data(&safe_line(draft, MAX_DRAFT_CHARS))));
        }
        parts.join("\n")
    }

    /// A rank for `place`, higher first, and its entry in a list. Unrelated names keep the source's order.
    fn weigh<'p>(&self, place: &'p Arc<Place>, centre: Option<Point>) -> ((bool, Option<(Likeness, u8)>), Listed<'p>) {
        let assessment = self.result.assess(place);
        let is_rules_match = self.result.verdict.place().is_some_and(|matched| matched.id == place.id);
        let rank = (is_rules_match, (assessment.likeness > Likeness::Unrelated).then_some(assessment.order));
        let from_centre = centre.zip(place.location).map(|(centre, point)| centre.metres_to(point));
        (rank, Listed { place, metres: from_centre.or(assessment.distance) })
    }

    /// The user's own words and hints.
    fn row(&self, searched: &[String]) -> String {
        let Query { keyword, district, address, near, phone, location, notes, .. } = self.query;
        let location = location.map(|point| point.to_string());
        let searched = searched.join("; ");
        let hints = [
            ("keyword", Some(keyword)),
            ("city", self.city().map(|city| &city.name)),
            ("likely city", self.likely_city()),
            ("district", district.as_ref()),
            ("address", address.as_ref()),
            ("near", near.as_ref()),
            ("phone", phone.as_ref()),
            ("coordinates", location.as_ref()),
            ("notes", notes.as_ref()),
            ("already searched", Some(&searched).filter(|searched| !searched.is_empty())),
        ];
        let lines =
            hints.map(|(label, hint)| hint.map(|hint| format!("{label}: {}\n", safe_line(hint, MAX_HINT_CHARS))));
        let row = format!("Row:\n{}", as_data(&lines.into_iter().flatten().collect::<String>()));
        match self.prefer {
            Some(prefer) => {
                format!("{row}\nAmong branches that fit, the user prefers: {}", safe_line(prefer, MAX_HINT_CHARS))
            }
            None => row,
        }
    }

    fn list(&self, listed: Vec<Listed>, budget: u64) -> (String, Vec<Arc<Place>>) {
        let (text, count) = within(budget, listed.iter().map(|listed| place_line(listed, self.fields)));
        (text, listed.into_iter().take(count).map(|listed| listed.place.clone()).collect())
    }
}
