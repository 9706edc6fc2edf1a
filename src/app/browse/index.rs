//! Filtering, sorting and counting the rows of a list or census in memory. `page/report/source.js` does the same for a report.
//!
//! A database would pass over a long list once for each count, and could not fold full-width letters or sort by pinyin.

mod figures;

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::Deserialize;

pub use self::figures::Figures;
use crate::domain::text::{sound, tidy};
use crate::output::report::view::{ShownPlace, ShownRow};
use crate::store::Nearness;

/// As a value of the facet `trade`, any but `open`.
pub const NOT_TRADING: &str = "not_trading";
const MAX_TERMS: usize = 50;
/// Before a question's name, it makes the facet of its answers.
const ASK: &str = "ask-";

/// What the reader has narrowed the rows to.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Each must occur somewhere in the row.
    pub words: Vec<String>,
    /// By facet: `status`, `trade`, `city`, `district`, `brand`, `cuisine`, `around`, or a question.
    pub values: BTreeMap<String, String>,
    /// The least and the most of `rating`, `price`, or a question's number.
    pub ranges: BTreeMap<String, (Option<f64>, Option<f64>)>,
}

/// A column to sort by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Name,
    District,
    Cuisine,
    Rating,
    Price,
    Line,
    Metres,
    Reviews,
}

/// One page of the rows that pass a filter.
#[derive(Debug, Deserialize)]
pub struct RowQuery {
    pub filter: Filter,
    pub sort: Option<Sort>,
    pub descending: bool,
    pub offset: usize,
    pub limit: usize,
}

/// As much of a row as filters look at.
pub struct Entry {
    pub key: String,
    /// Its status, and who decided it.
    statuses: [&'static str; 2],
    text: Box<str>,
    place: Option<Facts>,
}

struct Facts {
    id: Box<str>,
    name: Box<str>,
    trade: &'static str,
    /// The city, the district, the brand and the cuisine.
    groups: [Option<Box<str>>; 4],
    rating: Option<f64>,
    price: Option<f64>,
    is_located: bool,
    review_pages: usize,
    near: Nearness,
    answers: Vec<(String, String)>,
}

/// Full-width letters and capitals make no difference to a search.
fn folded(text: &str) -> String {
    tidy(text).to_lowercase()
}

impl Entry {
    pub fn new(key: String, row: ShownRow) -> Self {
        let text = row.searched_parts().map(|part| folded(part)).collect::<Vec<_>>().join("\n").into();
        let ShownPlace { place_id, name, trade, city, district, brand, cuisine, rating, price, lng, .. } = row.place;
        let facts = |id: String| Facts {
            id: id.into(),
            name: name.unwrap_or_default().into(),
            trade: trade.unwrap_or_default(),
            groups: [city, district, brand, cuisine].map(|value| value.map(Into::into)),
            rating,
            price,
            is_located: lng.is_some(),
            review_pages: row.sources.len(),
            near: row.near,
            answers: row.answers.into_iter().map(|(question, value, _)| (question, value)).collect(),
        };
        Self {
            key,
            statuses: [row.status.into(), row.decided_by.map_or("", Into::into)],
            text,
            // An id that passed to another shop stands for two.
            place: place_id.or(row.lost_place_id.map(|id| format!("lost {id}"))).map(facts),
        }
    }

    pub fn has_ceased_trading(&self) -> bool {
        self.place.as_ref().is_some_and(|place| !place.is_trading())
    }

    pub fn has_reviews(&self) -> bool {
        self.place.as_ref().is_some_and(|place| place.review_pages > 0)
    }

    pub fn values(&self, facet: &str) -> impl Iterator<Item = &str> {
        self.place.iter().flat_map(move |place| place.values(facet))
    }

    fn sort_key(&self, sort: Sort, filter: &Filter) -> Option<(f64, String)> {
        let place = self.place.as_ref()?;
        let spelled = |text: &str| {
            let mut letters = String::new();
            for letter in text.chars() {
                match sound(letter) {
                    Some(syllable) => letters.extend([syllable, " "]),
                    None => letters.extend(letter.to_lowercase()),
                }
            }
            Some((0.0, letters))
        };
        let number = match sort {
            Sort::Name => return spelled(&place.name).filter(|_| !place.name.is_empty()),
            Sort::District => return spelled(place.group("district")?),
            Sort::Cuisine => return spelled(place.group("cuisine")?),
            Sort::Rating => place.rating?,
            Sort::Price => place.price?,
            Sort::Reviews => place.review_pages as f64,
            Sort::Metres => place.near.iter().find(|(id, _)| filter.values.get("around").is_none_or(|it| it == id))?.1,
            Sort::Line => return None,
        };
        Some((number, String::new()))
    }
}

impl Facts {
    const GROUPS: [&str; 4] = ["city", "district", "brand", "cuisine"];

    fn is_trading(&self) -> bool {
        self.trade == "open"
    }

    fn group(&self, facet: &str) -> Option<&str> {
        self.groups[Self::GROUPS.iter().position(|group| *group == facet)?].as_deref()
    }

    fn answer(&self, facet: &str) -> Option<&str> {
        let question = facet.strip_prefix(ASK)?;
        Some(self.answers.iter().find(|(name, _)| name == question).map_or("unanswered", |(_, value)| value))
    }

    fn values(&self, facet: &str) -> impl Iterator<Item = &str> + use<'_> {
        let own = match facet {
            "trade" => [Some(self.trade), (!self.is_trading()).then_some(NOT_TRADING)],
            _ => [self.group(facet), self.answer(facet)],
        };
        let centres = if facet == "around" { &self.near[..] } else { &[] };
        own.into_iter().flatten().chain(centres.iter().map(|(id, _)| id.as_str()))
    }

    fn number(&self, facet: &str) -> Option<f64> {
        match facet {
            "rating" => self.rating,
            "price" => self.price,
            _ => self.answer(facet)?.parse().ok(),
        }
    }
}

impl Filter {
    /// Those that have the words and the status, which are conditions on the row rather than on its place.
    fn by_row<'a>(&'a self, entries: &'a [Entry]) -> impl Iterator<Item = &'a Entry> {
        let words: Vec<_> = self.words.iter().take(MAX_TERMS).map(|word| folded(word)).collect();
        let status = self.values.get("status");
        entries.iter().filter(move |entry| {
            status.is_none_or(|status| entry.statuses.contains(&status.as_str()))
                && words.iter().all(|word| entry.text.contains(word))
        })
    }

    /// The facets whose conditions a place does not meet. No place meets none.
    fn unmet<'a>(&'a self, place: Option<&'a Facts>) -> impl Iterator<Item = &'a str> {
        let values = self.values.iter().filter(|(facet, _)| *facet != "status").take(MAX_TERMS);
        let values =
            values.filter(move |(facet, wanted)| !place.is_some_and(|it| it.values(facet).any(|it| it == *wanted)));
        let ranges = self.ranges.iter().take(MAX_TERMS).filter(move |(facet, (least, most))| {
            let number = place.and_then(|place| place.number(facet));
            least.is_some_and(|least| number.is_none_or(|number| number < least))
                || most.is_some_and(|most| number.is_none_or(|number| number > most))
        });
        values.map(|(facet, _)| facet.as_str()).chain(ranges.map(|(facet, _)| facet.as_str()))
    }

    /// In the order of `entries`.
    pub fn passing<'a>(&'a self, entries: &'a [Entry]) -> Vec<&'a Entry> {
        self.by_row(entries).filter(|entry| self.unmet(entry.place.as_ref()).next().is_none()).collect()
    }
}

impl RowQuery {
    /// All that pass, in order. A shop that no longer trades comes after those that do, and a row with no value last.
    pub fn run<'a>(&'a self, entries: &'a [Entry]) -> Vec<&'a Entry> {
        let mut found = self.filter.passing(entries);
        match self.sort {
            Some(Sort::Line) if self.descending => found.reverse(),
            None | Some(Sort::Line) => {}
            Some(sort) => {
                let is_last = |entry: &Entry| !entry.place.as_ref().is_some_and(Facts::is_trading);
                let mut keyed: Vec<_> =
                    found.iter().map(|it| (is_last(it), it.sort_key(sort, &self.filter), *it)).collect();
                keyed.sort_by(|one, other| one.0.cmp(&other.0).then_with(|| self.compare(&one.1, &other.1)));
                found = keyed.into_iter().map(|(.., entry)| entry).collect();
            }
        }
        found
    }

    #[expect(clippy::ref_option, reason = "the keys are compared where they lie")]
    fn compare(&self, one: &Option<(f64, String)>, other: &Option<(f64, String)>) -> Ordering {
        let (Some(one), Some(other)) = (one, other) else { return one.is_none().cmp(&other.is_none()) };
        let order = one.0.total_cmp(&other.0).then_with(|| one.1.cmp(&other.1));
        if self.descending { order.reverse() } else { order }
    }
}
