//! One row as the page puts it before a person: the row beside its candidates.

use anyhow::Context;
use serde::Serialize;

use crate::app::App;
use crate::decisions::cases::Case;
use crate::decisions::seen::Seen;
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

/// The keys of the next rows that wait for a person, and how many do in all.
#[derive(Serialize)]
pub struct Doubts {
    rows: Vec<String>,
    total: u64,
}

#[derive(Serialize)]
pub struct ShownCase {
    row_key: String,
    /// To be sent back with a choice.
    seen: Seen,
    has_decision: bool,
    line: u64,
    keyword: String,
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
        let mut keys = self.store().await?.select_rows(&[list.into()], &Selection::Doubts).await?;
        keys.retain(|key| !except.contains(key));
        Ok(Doubts { total: keys.len() as u64, rows: keys.into_iter().take(QUEUE_LENGTH).collect() })
    }

    pub(crate) async fn case(&self, row_key: &str) -> anyhow::Result<Case> {
        let case = self.cases(&[row_key.into()]).await?.pop();
        case.filter(|case| case.stored.row.lookup.is_some()).context(msg!("serve-no-lookup"))
    }

    pub(crate) async fn shown_case(&self, row_key: &str) -> anyhow::Result<ShownCase> {
        let case = self.case(row_key).await?;
        let seen = case.seen();
        let cut =
            |(column, cell): &(String, String)| (column.clone(), cell.chars().take(MAX_CELL_CHARACTERS).collect());
        let cells = case.shown_cells().take(MAX_CELLS).map(cut).collect();
        let Case { query, answer, candidates, place, stored, has_decision, .. } = case;
        let mut offers: Vec<_> = candidates.iter().map(|each| self.offer(&query, &each.place, each.distance)).collect();
        // A person may have chosen a place that was never a candidate.
        let other = place.filter(|place| candidates.iter().all(|each| each.place.id != place.id));
        offers.extend(other.map(|place| self.offer(&query, &place, None)));
        Ok(ShownCase {
            row_key: stored.row.key,
            seen,
            has_decision,
            line: stored.row.line,
            keyword: stored.row.keyword,
            cells,
            location: query.location.map(|point| on_map(point, self.map_datum())),
            status: answer.status,
            decided_by: answer.decided_by,
            reason: answer.reason,
            place_id: answer.place_id,
            distance_from: distance_origin(&query),
            candidates: offers,
        })
    }

    /// One search for a person's own words, in the row's city.
    pub(crate) async fn other_places(&self, row_key: &str, words: &str) -> anyhow::Result<Vec<Offer>> {
        let query = self.case(row_key).await?.query;
        let found = self.places_named(words, query.city.as_deref()).await?;
        Ok(found.iter().take(MAX_FOUND).map(|place| self.offer(&query, place, None)).collect())
    }

    fn offer(&self, query: &Query, place: &Place, metres: Option<f64>) -> Offer {
        Offer { place: ShownPlace::new(place, self.map_datum()), metres, comparisons: compare(query, place) }
    }
}
