//! One row as the page puts it before a person: the row beside its candidates, and how it came to its answer.

use anyhow::Context;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::exact_list;
use crate::app::App;
use crate::app::review::{AnswerChange, Naming};
use crate::decisions::cases::Case;
use crate::decisions::seen::Seen;
use crate::domain::decision::Channel;
use crate::domain::layout::in_datum;
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::verdict::{DecidedBy, Status};
use crate::matching::{Comparison, compare, distance_origin};
use crate::messages::Message;
use crate::output::report::view::ShownPlace;
use crate::store::Selection;

const MAX_CELL_CHARACTERS: usize = 300;

/// The rows that wait for a person.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Queue {
    Doubts,
    /// The unchecked ones of the latest sample.
    Audit,
}

#[derive(Serialize)]
pub struct ShownCase {
    row_key: String,
    /// To be sent back with a choice.
    seen: Seen,
    has_decision: bool,
    /// False once the row has left its list.
    is_listed: bool,
    is_from_amap: bool,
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
    /// Newest first.
    history: Vec<Step>,
}

/// A change of the row's answer.
#[derive(Serialize)]
struct Step {
    at: DateTime<Utc>,
    actor: Option<String>,
    channel: Option<&'static str>,
    status: Status,
    place: Option<String>,
}

/// A place that can be chosen, with what agrees with the row and what differs.
#[derive(Serialize)]
pub struct Offer {
    #[serde(flatten)]
    place: ShownPlace,
    /// As the source has it, which is what a choice must say that it saw.
    full_name: String,
    metres: Option<f64>,
    comparisons: Vec<Comparison>,
}

/// One page of a search.
#[derive(Serialize)]
pub struct Found {
    places: Vec<Offer>,
    has_more: bool,
}

impl App {
    /// Their keys, in the order in which they are put before people.
    pub(crate) async fn waiting_rows(&self, list: &str, queue: Queue) -> anyhow::Result<Vec<String>> {
        let store = self.store().await?;
        Ok(match queue {
            Queue::Doubts => store.select_rows(&[list.into()], &Selection::Doubts).await?,
            Queue::Audit => store.unchecked_rows(&exact_list(&store, list).await?).await?,
        })
    }

    pub(crate) async fn case(&self, row_key: &str) -> anyhow::Result<Case> {
        let case = self.cases(&[row_key.into()]).await?.pop();
        case.filter(|case| case.stored.row.lookup.is_some()).context(msg!("serve-no-lookup"))
    }

    pub(crate) async fn shown_case(&self, row_key: &str) -> anyhow::Result<ShownCase> {
        let (case, past) = (self.case(row_key).await?, self.history(Naming::Id(row_key)).await?);
        let step = |AnswerChange { changed_at, author, new_status, new_place_id, .. }: &AnswerChange| Step {
            at: *changed_at,
            actor: author.actor.clone(),
            channel: author.channel.map(<&str as From<Channel>>::from),
            status: *new_status,
            place: new_place_id.as_ref().map(|id| past.name_at(id, *changed_at).unwrap_or(id).clone()),
        };
        let history = past.changes.iter().rev().filter(|change| change.row_key == row_key).map(step).collect();
        let (seen, is_listed) = (case.seen(), case.is_listed());
        let cut = |(column, cell): &(String, String)| match cell.char_indices().nth(MAX_CELL_CHARACTERS) {
            Some((end, _)) => (column.clone(), format!("{}…", &cell[..end])),
            None => (column.clone(), cell.clone()),
        };
        let cells = case.shown_cells().map(cut).collect();
        let Case { query, answer, candidates, place, stored, has_decision, .. } = case;
        let mut offers: Vec<_> = candidates.iter().map(|each| self.offer(&query, &each.place, each.distance)).collect();
        // A person may have chosen a place that was never a candidate.
        let other = place.filter(|place| candidates.iter().all(|each| each.place.id != place.id));
        offers.extend(other.map(|place| self.offer(&query, &place, None)));
        Ok(ShownCase {
            row_key: stored.row.key,
            seen,
            has_decision,
            is_listed,
            is_from_amap: stored.row.source == "amap",
            line: stored.row.line,
            keyword: stored.row.keyword,
            cells,
            location: query.location.map(|point| in_datum(point, self.map_datum())),
            status: answer.status,
            decided_by: answer.decided_by,
            reason: answer.reason,
            place_id: answer.place_id,
            distance_from: distance_origin(&query),
            candidates: offers,
            history,
        })
    }

    /// One search for a person's own words, in the row's city. `page` counts from 0.
    pub(crate) async fn other_places(&self, row_key: &str, words: &str, page: u32) -> anyhow::Result<Found> {
        let Case { query, stored, .. } = self.case(row_key).await?;
        let app = self.for_source(&stored.row.source)?;
        anyhow::ensure!(app.source_name() == stored.row.source, msg!("serve-other-source"));
        let (found, has_more) = app.places_named(words, query.city.as_deref(), page).await?;
        Ok(Found { places: found.iter().map(|place| self.offer(&query, place, None)).collect(), has_more })
    }

    fn offer(&self, query: &Query, place: &Place, metres: Option<f64>) -> Offer {
        let (full_name, comparisons) = (place.name.clone(), compare(query, place));
        Offer { place: ShownPlace::new(place, self.map_datum()), full_name, metres, comparisons }
    }
}
