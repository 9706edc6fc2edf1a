//! One lookup as the page puts it before a person: the row beside its candidates.

use anyhow::Context;
use serde::Serialize;

use super::exact_list;
use crate::app::App;
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::verdict::{DecidedBy, Status};
use crate::matching::{Comparison, compare, distance_origin};
use crate::messages::Message;
use crate::output::report::view::{ShownPlace, on_map};
use crate::store::Restaurant;

const MAX_CELLS: usize = 30;
const MAX_CELL_CHARACTERS: usize = 300;
const MAX_FOUND: usize = 10;

/// The next lookups that wait for a person, and how many do in all.
#[derive(Serialize)]
pub struct Doubts {
    lookups: Vec<String>,
    total: u64,
}

#[derive(Serialize)]
pub struct Case {
    lookup_id: String,
    line: Option<i64>,
    keyword: Option<String>,
    cells: Vec<(String, String)>,
    /// Where the row itself says it is.
    location: Option<(f64, f64)>,
    status: Status,
    decided_by: Option<DecidedBy>,
    reason: Option<Message>,
    place_id: Option<String>,
    distance_from: Option<Message>,
    candidates: Vec<Offer>,
}

/// A place that can be chosen, with what agrees with the row and what differs.
#[derive(Serialize)]
pub struct Offer {
    #[serde(flatten)]
    place: ShownPlace,
    metres: Option<f64>,
    comparisons: Vec<Comparison>,
}

impl App {
    /// The likeliest first, without those in `except`.
    pub(crate) async fn next_doubts(&self, list: &str, except: Vec<String>) -> anyhow::Result<Doubts> {
        let (lookups, total) = self.store().await?.next_doubts(list, except).await?;
        Ok(Doubts { lookups, total })
    }

    pub(crate) async fn case(&self, list: &str, lookup_id: &str) -> anyhow::Result<Case> {
        let store = self.store().await?;
        let found = store.first_row_of(&exact_list(&store, list).await?, lookup_id).await?;
        let ((row, cells), query) = found.zip(store.query_of(lookup_id).await?).context(msg!("serve-no-lookup"))?;
        let stored = store.answer(lookup_id).await?.map(|answer| answer.candidates).unwrap_or_default();
        let mut candidates: Vec<_> = stored.iter().map(|each| self.offer(&query, &each.place, each.distance)).collect();
        // A person may have chosen a place that was never a candidate.
        let matched = row.restaurant.map(Restaurant::into_place);
        let other = matched.as_ref().filter(|place| stored.iter().all(|each| each.place.id != place.id));
        candidates.extend(other.map(|place| self.offer(&query, place, None)));
        let cut = |(column, cell): (String, String)| (column, cell.chars().take(MAX_CELL_CHARACTERS).collect());
        Ok(Case {
            lookup_id: lookup_id.into(),
            line: row.line,
            keyword: row.keyword,
            cells: cells.into_iter().take(MAX_CELLS).map(cut).collect(),
            location: query.location.map(|point| on_map(point, self.map_datum())),
            status: row.status,
            decided_by: row.decided_by,
            reason: row.reason,
            place_id: matched.map(|place| place.id),
            distance_from: distance_origin(&query),
            candidates,
        })
    }

    /// One search for a person's own words, in the lookup's city.
    pub(crate) async fn other_places(&self, lookup_id: &str, words: &str) -> anyhow::Result<Vec<Offer>> {
        let query = self.store().await?.query_of(lookup_id).await?.context(msg!("serve-no-lookup"))?;
        let found = self.places_named(words, query.city.as_deref()).await?;
        Ok(found.iter().take(MAX_FOUND).map(|place| self.offer(&query, place, None)).collect())
    }

    fn offer(&self, query: &Query, place: &Place, metres: Option<f64>) -> Offer {
        Offer { place: ShownPlace::new(place, self.map_datum()), metres, comparisons: compare(query, place) }
    }
}
