//! What the map, the charts and the counts beside the filters are drawn from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{ASK, Entry, Facts, Filter};

const MAX_DOTS: usize = 10_000;

/// Counts of the distinct places that pass a filter. Those that no longer trade count only where it asks for them.
#[derive(Debug, Default, Serialize)]
pub struct Figures {
    places: usize,
    /// Those that pass, and were left out of `places`.
    not_trading: usize,
    /// With coordinates.
    located: usize,
    ratings: Vec<(f64, u64)>,
    prices: Vec<(f64, u64)>,
    /// Each facet's values, the commonest first, with how many places there would be if it were chosen.
    facets: BTreeMap<String, Vec<(String, u64)>>,
    /// A district, a brand, and how many places have both.
    by_district_and_brand: Vec<(String, String, u64)>,
    /// The id and the brand of each located place, or of an even sample where they are very many.
    #[serde(skip)]
    pub dots: Vec<(String, Option<String>)>,
}

/// The largest sum first.
fn tally<Key: Copy + Hash + Ord>(counts: impl Iterator<Item = (Key, bool)>) -> Vec<(Key, u64)> {
    let mut sums = HashMap::default();
    for (key, counts) in counts {
        *sums.entry(key).or_default() += u64::from(counts);
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|&(key, sum)| (Reverse(sum), key));
    sums
}

impl Figures {
    pub fn of(entries: &[Entry], filter: &Filter) -> Self {
        let mut seen = HashSet::default();
        let distinct = filter.by_row(entries).filter_map(|entry| entry.place.as_ref());
        // Each place that fails at most one facet, with that facet.
        let nearly: Vec<_> = distinct
            .filter(|place| seen.insert(&place.id))
            .filter_map(|place| {
                let mut unmet = filter.unmet(Some(place));
                let first = unmet.next();
                unmet.all(|facet| Some(facet) == first).then_some((place, first))
            })
            .collect();
        let counts_all = filter.values.contains_key("trade");
        let counts = |place: &Facts| counts_all || place.is_trading();

        let questions: BTreeSet<_> = nearly.iter().flat_map(|(place, _)| &place.answers).map(|it| &it.0).collect();
        let facets = Facts::GROUPS.into_iter().chain(["trade", "around"]).map(str::to_owned);
        let facets = facets.chain(questions.into_iter().map(|name| format!("{ASK}{name}"))).map(|facet| {
            let places = nearly.iter().filter(|(_, unmet)| unmet.is_none_or(|unmet| unmet == facet));
            let values = places.flat_map(|(place, _)| {
                let counts = facet == "trade" || counts(place);
                place.values(&facet).map(move |value| (value, counts))
            });
            let options = tally(values).into_iter().map(|(value, places)| (value.to_owned(), places)).collect();
            (facet, options)
        });

        let passing = nearly.iter().filter(|(_, unmet)| unmet.is_none()).map(|(place, _)| *place);
        let (places, others): (Vec<_>, Vec<_>) = passing.partition(|place| counts(place));
        let numbers = |number: fn(&Facts) -> Option<f64>| {
            let bits = places.iter().filter_map(|place| Some((number(place)?.to_bits(), true)));
            tally(bits).into_iter().map(|(bits, places)| (f64::from_bits(bits), places)).collect()
        };
        let pairs =
            places.iter().filter_map(|it| Some(((it.group("district").unwrap_or(""), it.group("brand")?), true)));
        let located: Vec<_> = places.iter().filter(|place| place.is_located).collect();
        let dots = located.iter().step_by(located.len().div_ceil(MAX_DOTS).max(1));
        Self {
            places: places.len(),
            not_trading: others.len(),
            located: located.len(),
            ratings: numbers(|place| place.rating),
            prices: numbers(|place| place.price),
            facets: facets.collect(),
            by_district_and_brand: tally(pairs)
                .into_iter()
                .map(|((one, other), n)| (one.into(), other.into(), n))
                .collect(),
            dots: dots.map(|place| (place.id.to_string(), place.group("brand").map(Into::into))).collect(),
        }
    }
}
