//! One lookup as the page puts it before a person: the row beside its candidates.

use anyhow::Context;
use serde::Serialize;

use super::exact_list;
use crate::app::App;
use crate::decisions::cases;
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::verdict::{DecidedBy, Status};
use crate::matching::{Comparison, compare, distance_origin};
use crate::messages::Message;
use crate::output::report::view::{ShownPlace, on_map};
use crate::store::Selection;

const MAX_CELLS: usize = 30;
const MAX_CELL_CHARACTERS: usize = 300;
const QUEUE_LENGTH: usize = 50;
const MAX_FOUND: usize = 10;

/// The next lookups that wait for a person, and how many do in all.
#[derive(Serialize)]
pub struct Doubts {
    lookups: Vec<String>,
    total: u64,
}

#[derive(Serialize)]
pub struct ShownCase {
    lookup_id: String,
    line: Option<u64>,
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
        let mut keys = self.store().await?.case_keys(&[list.into()], &Selection::Doubts).await?;
        keys.retain(|key| !except.contains(&key.lookup_id));
        Ok(Doubts {
            total: keys.len() as u64,
            lookups: keys.into_iter().take(QUEUE_LENGTH).map(|key| key.lookup_id).collect(),
        })
    }

    pub(crate) async fn case(&self, list: &str, lookup_id: &str) -> anyhow::Result<ShownCase> {
        let store = self.store().await?;
        let keys = store
            .case_keys(&[exact_list(&store, list).await?.name], &Selection::Lookups(vec![lookup_id.into()]))
            .await?;
        let cases::Case { lookup_id, query, answer, candidates, place, keyword, origin, mut cells, .. } =
            cases::read(&store, &keys).await?.pop().context(msg!("serve-no-lookup"))?;
        let mut offers: Vec<_> = candidates.iter().map(|each| self.offer(&query, &each.place, each.distance)).collect();
        // A person may have chosen a place that was never a candidate.
        let other = place.filter(|place| candidates.iter().all(|each| each.place.id != place.id));
        offers.extend(other.map(|place| self.offer(&query, &place, None)));
        cells.retain(|(_, cell)| !cell.trim().is_empty());
        let cut = |(column, cell): (String, String)| (column, cell.chars().take(MAX_CELL_CHARACTERS).collect());
        Ok(ShownCase {
            lookup_id,
            line: origin.map(|(_, line)| line),
            keyword: Some(keyword),
            cells: cells.into_iter().take(MAX_CELLS).map(cut).collect(),
            location: query.location.map(|point| on_map(point, self.map_datum())),
            status: answer.status,
            decided_by: answer.decided_by,
            reason: answer.reason,
            place_id: answer.place_id,
            distance_from: distance_origin(&query),
            candidates: offers,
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
