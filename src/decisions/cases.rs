//! A row as it is put before a person: its cells, its answer and its candidates.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::Result;
use super::seen::{Basis, Seen, state_of};
use super::settle::{answers_with, own_decisions};
use crate::domain::answer::{Answer, ListSettings};
use crate::domain::decision::{Cause, Decision};
use crate::domain::lookup::{Ranked, StoredLookup};
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::row::ListRow;
use crate::domain::verdict::{Candidate, KEPT_CANDIDATES};
use crate::matching::transitions::is_still_ranked;
use crate::messages::Message;
use crate::store::{Connection, Store, StoredRow};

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
    /// It has no key if it only stands for a lookup. Its cells are in the order of its list's columns.
    #[serde(skip)]
    pub stored: StoredRow,
    /// Whether it has a decision of its own, in force or not.
    #[serde(skip)]
    pub has_decision: bool,
    /// The columns that are hidden in its workbook.
    #[serde(skip)]
    pub hidden: Vec<String>,
}

impl Case {
    pub fn key(&self) -> &str {
        &self.stored.row.key
    }

    /// Whether a list holds its row now.
    pub fn is_listed(&self) -> bool {
        self.stored.list.is_some() && self.stored.row.removed_at.is_none()
    }

    /// As typed.
    pub fn keyword(&self) -> &str {
        &self.stored.row.keyword
    }

    /// The user's columns and cells.
    pub fn cells(&self) -> &[(String, String)] {
        &self.stored.row.cells.0
    }

    /// Those that are put before a person: not blank, and not hidden.
    pub fn shown_cells(&self) -> impl Iterator<Item = &(String, String)> {
        self.cells().iter().filter(|(column, cell)| !cell.trim().is_empty() && !self.hidden.contains(column))
    }

    pub fn position(&self) -> Message {
        position(&self.stored)
    }

    pub fn reason(&self) -> Message {
        self.answer.reason.clone().unwrap_or_default()
    }

    /// What a choice that is made on this case carries.
    pub fn seen(&self) -> Seen {
        let places = self.candidates.iter().map(|candidate| &*candidate.place).chain(&self.place);
        let basis = if self.key().is_empty() { Basis::Now } else { Basis::State(state_of(&self.stored)) };
        Seen { basis, places: places.map(|place| (place.id.clone(), place.name.clone())).collect() }
    }
}

/// Such as `line 12`.
pub fn position(stored: &StoredRow) -> Message {
    match (&stored.list, stored.row.removed_at) {
        (None, _) => msg!("review-unlisted"),
        (Some(_), Some(_)) => msg!("review-removed"),
        (Some(_), None) => msg!("review-line", line = stored.row.line),
    }
}

/// The ids of the candidates of these lookups.
pub fn ranked_ids<'a>(lookups: impl Iterator<Item = &'a StoredLookup>) -> Vec<String> {
    lookups.flat_map(|lookup| &lookup.ranking).map(|ranked| ranked.id.clone()).collect()
}

/// A lookup's candidates with today's facts, without any whose id has since passed to another shop.
pub fn candidates(lookup: &StoredLookup, places: &HashMap<String, Place>) -> Vec<Candidate> {
    let candidate = |ranked: &Ranked| {
        let place = places.get(&ranked.id).filter(|place| is_still_ranked(lookup, ranked, place))?;
        Some(Candidate { place: Arc::new(place.clone()), score: ranked.score, distance: ranked.distance })
    };
    lookup.ranking.iter().filter_map(candidate).collect()
}

/// The cases of these rows as they are now, in the order of their keys. An unknown key is left out.
pub async fn read(store: &Store, keys: &[String]) -> Result<Vec<Case>> {
    let mut connection = store.reader().await?;
    let mut rows = connection.rows(keys).await?;
    let order: HashMap<_, _> = keys.iter().zip(0..).collect();
    rows.sort_by_key(|stored| order.get(&stored.row.key).copied());
    let lists = connection.lists().await?;
    let decisions = own_decisions(&rows, connection.decisions(keys).await?);
    let mut cases = complete(&mut connection, rows, &decisions).await?;
    for case in &mut cases {
        let Some(list) = lists.iter().find(|list| Some(&list.name) == case.stored.list.as_ref()) else { continue };
        case.stored.row.cells.0.sort_by_key(|(column, _)| list.columns.iter().position(|name| name == column));
        case.hidden = list.columns.iter().filter(|column| list.layout.is_hidden(column)).cloned().collect();
    }
    Ok(cases)
}

/// The case of a query outside any list. It uses the decisions of rows that ask the very same, if they agree.
pub async fn of_query(store: &Store, query: Query, source: &str, settings: ListSettings) -> Result<Case> {
    let mut connection = store.reader().await?;
    let mut rows = vec![StoredRow { row: ListRow::of_query(query, source), settings, ..StoredRow::default() }];
    let lookup_id = rows[0].row.lookup_id().unwrap_or_default().to_owned();
    let mut lenders = connection.decisions_on_lookups(std::slice::from_ref(&lookup_id)).await?;
    let own =
        lenders.iter().find(|lender| lender.list.is_none()).map(|lender| (String::new(), lender.decision.clone()));
    let decisions = own.into_iter().collect();
    lenders.retain(|lender| lender.decision.set_aside.is_none());
    for lender in &mut lenders {
        lender.decision.lends_to_lookup = Some(lookup_id.clone());
    }
    rows[0].shown = answers_with(&mut connection, &rows, &decisions, &lenders).await?.pop().unwrap_or_default();
    Ok(complete(&mut connection, rows, &decisions).await?.pop().unwrap_or_default())
}

async fn complete(
    connection: &mut Connection,
    rows: Vec<StoredRow>,
    decisions: &HashMap<String, Decision>,
) -> Result<Vec<Case>> {
    let lookup_ids: Vec<_> = rows.iter().filter_map(|stored| stored.shown.lookup_id.clone()).collect();
    let lookups = connection.lookups(&lookup_ids).await?;
    let mut place_ids = ranked_ids(lookups.values());
    place_ids.extend(rows.iter().filter_map(|stored| stored.shown.answer.place_id.clone()));
    place_ids.extend(decisions.values().filter_map(|decision| decision.place_id.clone()));
    let places = connection.places(&place_ids).await?;

    let untried = StoredLookup::default();
    let case = |stored: StoredRow| {
        let lookup = stored.shown.lookup_id.as_ref().and_then(|id| lookups.get(id)).unwrap_or(&untried);
        let mut answer = stored.shown.answer.clone();
        let mut candidates = candidates(lookup, &places);
        let decision = decisions.get(&stored.row.key);
        if answer.is_decided() {
            let before = lookup.outcome.reason.as_ref().map(|before| msg!("review-reason-before", before));
            answer.reason = answer.reason.map(|reason| before.into_iter().fold(reason, Message::and));
        } else if let Some(decision) = decision {
            reorder(&mut candidates, decision, &places);
        }
        Case {
            lookup_id: stored.row.lookup_id().unwrap_or_default().into(),
            query: stored.row.query().cloned().unwrap_or_default(),
            place: answer.place_id.as_ref().and_then(|id| places.get(id)).cloned(),
            checked_at: lookup.state.checked_at,
            tokens: lookup.tokens,
            cost: lookup.cost,
            has_decision: decision.is_some(),
            hidden: Vec::new(),
            answer,
            candidates,
            stored,
        }
    };
    Ok(rows.into_iter().map(case).collect())
}

/// For a row that is open again: a place that an edit set aside comes first, and places that were turned down go.
fn reorder(candidates: &mut Vec<Candidate>, decision: &Decision, places: &HashMap<String, Place>) {
    match (decision.set_aside.as_ref().map(|it| &it.cause), decision.place_id.as_ref().and_then(|id| places.get(id))) {
        (None, _) => candidates.retain(|candidate| !decision.rejected.contains(&candidate.place.id)),
        (Some(Cause::PointsAway | Cause::OtherCustomer(_)), Some(chosen)) => {
            let ranked =
                candidates.iter().position(|candidate| candidate.place.id == chosen.id).map(|at| candidates.remove(at));
            candidates.insert(
                0,
                ranked.unwrap_or_else(|| Candidate { place: Arc::new(chosen.clone()), score: 0.0, distance: None }),
            );
            candidates.truncate(KEPT_CANDIDATES);
        }
        _ => {}
    }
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
