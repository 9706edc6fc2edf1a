//! A lookup as it is put before a person: its row, its answer and its candidates.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::domain::answer::Answer;
use crate::domain::failure::DatabaseError;
use crate::domain::lookup::{Ranked, StoredLookup};
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::verdict::Candidate;
use crate::matching::transitions::was_another_shop;
use crate::messages::Message;
use crate::store::{CaseKey, Store};

type Result<T> = std::result::Result<T, DatabaseError>;

/// It serialises as `explain` and `lookup` print it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Case {
    pub lookup_id: String,
    pub query: Query,
    #[serde(flatten)]
    pub answer: Answer,
    pub candidates: Vec<Candidate>,
    pub checked_at: Option<DateTime<Utc>>,
    pub tokens: u64,
    pub cost: f64,
    /// The matched place, which a person may have chosen from outside the candidates.
    #[serde(skip)]
    pub place: Option<Place>,
    /// As typed.
    #[serde(skip)]
    pub keyword: String,
    /// The list and the line. `None` for what only `enrich lookup` has asked.
    #[serde(skip)]
    pub origin: Option<(String, u64)>,
    /// The user's columns and cells.
    #[serde(skip)]
    pub cells: Vec<(String, String)>,
}

impl Case {
    /// Such as `line 12`.
    pub fn position(&self) -> Message {
        self.origin.as_ref().map_or_else(|| msg!("review-unlisted"), |(_, line)| msg!("review-line", line))
    }

    pub fn reason(&self) -> Message {
        self.answer.reason.clone().unwrap_or_default()
    }
}

/// The ids of the candidates of these lookups.
pub fn ranked_ids<'a>(lookups: impl Iterator<Item = &'a StoredLookup>) -> Vec<String> {
    lookups.flat_map(|lookup| &lookup.ranking).map(|ranked| ranked.id.clone()).collect()
}

/// A lookup's candidates with today's facts, without any whose id has since passed to another shop.
pub fn candidates(lookup: &StoredLookup, places: &HashMap<String, Place>) -> Vec<Candidate> {
    let candidate = |Ranked { id, name, score, distance }: &Ranked| {
        let place = places.get(id)?;
        let is_another = match name {
            Some(name) => was_another_shop(name, place),
            None => place.tracking.replaced_at > lookup.state.checked_at,
        };
        let is_kept = !is_another || lookup.outcome.place_id.as_ref() == Some(id);
        is_kept.then(|| Candidate { place: Arc::new(place.clone()), score: *score, distance: *distance })
    };
    lookup.ranking.iter().filter_map(candidate).collect()
}

/// The cases of these lookups, apart from any list.
pub async fn of_lookups(store: &Store, ids: &[String]) -> Result<Vec<Case>> {
    read(store, &ids.iter().map(|id| CaseKey { lookup_id: id.clone(), origin: None }).collect::<Vec<_>>()).await
}

/// The cases as they are now, in the order of their keys. One whose lookup is no longer known is left out.
pub async fn read(store: &Store, keys: &[CaseKey]) -> Result<Vec<Case>> {
    let mut lines: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
    for (list, line) in keys.iter().filter_map(|key| key.origin.as_ref()) {
        lines.entry(list).or_default().push(*line);
    }
    let mut rows = HashMap::new();
    for (list, lines) in lines {
        let Some(input) = store.input(list).await? else { continue };
        rows.extend(store.results_at(&input, &lines).await?.into_iter().map(|row| (row.lookup_id.clone(), row)));
    }
    let ids: Vec<_> = keys.iter().map(|key| key.lookup_id.clone()).collect();
    let mut connection = store.reader().await?;
    let (mut lookups, mut answers) = (connection.lookups(&ids).await?, connection.answers(&ids).await?);
    let chosen = answers.values().filter_map(|answer| answer.place_id.clone());
    let places = connection.places(&chosen.chain(ranked_ids(lookups.values())).collect::<Vec<_>>()).await?;
    drop(connection);

    let mut cases = Vec::new();
    for CaseKey { lookup_id, origin } in keys.iter().cloned() {
        let lookup = match lookups.remove(&lookup_id) {
            Some(lookup) => lookup,
            None => match store.query_of(&lookup_id).await? {
                Some(query) => StoredLookup { query, ..StoredLookup::default() },
                None => continue,
            },
        };
        let mut answer = answers.remove(&lookup_id).unwrap_or_default();
        if let Some(before) = lookup.outcome.reason.as_ref().filter(|_| answer.is_decided()) {
            answer.reason = Some(msg!("history-person-decided", before));
        }
        let (keyword, cells) = match rows.remove(&Some(lookup_id.clone())) {
            Some(row) => (row.keyword.unwrap_or_default(), row.cells),
            None => (lookup.query.keyword.clone(), cells_of(&lookup.query)),
        };
        cases.push(Case {
            candidates: candidates(&lookup, &places),
            place: answer.place_id.as_ref().and_then(|id| places.get(id)).cloned(),
            checked_at: lookup.state.checked_at,
            tokens: lookup.tokens,
            cost: lookup.cost,
            query: lookup.query,
            lookup_id,
            answer,
            keyword,
            origin,
            cells,
        });
    }
    Ok(cases)
}

fn cells_of(query: &Query) -> Vec<(String, String)> {
    let cells = [("keyword", Some(&query.keyword)), ("city", query.city.as_ref()), ("address", query.address.as_ref())];
    cells.into_iter().filter_map(|(name, cell)| Some((name.to_owned(), cell?.clone()))).collect()
}

/// Where a candidate is: its district, its address, and its distance from what the row names, in the current locale.
pub fn whereabouts(Candidate { place, distance, .. }: &Candidate) -> String {
    let address = place.address.as_deref().unwrap_or_default();
    let district = place.district.as_deref().filter(|district| !address.contains(district)).unwrap_or_default();
    let away = match *distance {
        Some(metres @ ..1000.0) => msg!("review-metres-away", metres = format!("{metres:.0}")).to_string(),
        Some(metres) => msg!("review-km-away", km = format!("{:.1}", metres / 1000.0)).to_string(),
        None => String::new(),
    };
    [district, address, &away].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
