//! Lookups put before a person, in a terminal or in a sheet.

pub mod sheet;

use std::collections::{HashMap, HashSet};

use crate::domain::verdict::{Candidate, DecidedBy, Status};
use crate::messages::Message;
use crate::store::{Input, ResultRow, Store};

/// Which lookups to put before a person.
pub enum Selection {
    /// What is ambiguous, not found or guessed, and not yet decided.
    Doubts,
    Statuses(Vec<Status>),
    Decided,
    Lookups(Vec<String>),
}

impl Selection {
    pub fn takes(&self, row: &ResultRow) -> bool {
        let is_decided = row.decided_by == Some(DecidedBy::Person);
        match self {
            Self::Doubts => {
                let is_unmatched = matches!(row.status, Status::Ambiguous | Status::NotFound);
                is_unmatched && !is_decided || row.decided_by == Some(DecidedBy::Guess)
            }
            Self::Statuses(statuses) => statuses.contains(&row.status),
            Self::Decided => is_decided,
            Self::Lookups(ids) => row.lookup_id.as_ref().is_some_and(|id| ids.contains(id)),
        }
    }
}

/// A lookup, with the first row that asks for it.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub lookup_id: String,
    pub keyword: String,
    /// The list and the line. `None` for what only `enrich lookup` has asked.
    pub origin: Option<(String, u64)>,
    /// Whether it is ambiguous or guessed, so that one of its candidates is likely to be right.
    pub is_ambiguous: bool,
    /// The user's columns and cells.
    pub cells: Vec<(String, String)>,
}

impl Case {
    /// Such as `line 12`.
    pub fn position(&self) -> Message {
        self.origin.as_ref().map_or_else(|| msg!("review-unlisted"), |(_, line)| msg!("review-line", line))
    }
}

/// A case's answer as it is now. It is read apart from the case, since a person's session may outlast a run.
#[derive(Clone, Debug)]
pub struct CaseState {
    pub status: Status,
    pub decided_by: Option<DecidedBy>,
    pub reason: Message,
    /// The matched place's id and name.
    pub place: Option<(String, String)>,
    pub candidates: Vec<Candidate>,
}

impl Default for CaseState {
    fn default() -> Self {
        Self {
            status: Status::Pending,
            decided_by: None,
            reason: Message::default(),
            place: None,
            candidates: Vec::new(),
        }
    }
}

/// The selected lookups of these lists, each once. The ambiguous ones come first, since time is best spent on them.
pub async fn cases(store: &Store, inputs: &[Input], selection: &Selection) -> anyhow::Result<Vec<Case>> {
    let (mut cases, mut seen) = (Vec::new(), HashSet::new());
    for input in inputs {
        let mut pages = store.results(input);
        while let Some(page) = pages.next().await? {
            for row in page.into_iter().filter(|row| selection.takes(row)) {
                let Some(lookup_id) = row.lookup_id.filter(|id| seen.insert(id.clone())) else { continue };
                cases.push(Case {
                    lookup_id,
                    keyword: row.keyword.unwrap_or_default(),
                    origin: Some((input.name.clone(), row.line)),
                    is_ambiguous: row.status == Status::Ambiguous || row.decided_by == Some(DecidedBy::Guess),
                    cells: input.columns.iter().cloned().zip(row.cells).collect(),
                });
            }
        }
    }
    cases.sort_by_key(|case| !case.is_ambiguous);
    Ok(cases)
}

/// The case of a lookup that no list holds.
pub async fn unlisted_case(store: &Store, lookup_id: String) -> anyhow::Result<Case> {
    let query = store.query_of(&lookup_id).await?.unwrap_or_default();
    let cells = [("keyword", Some(query.keyword.clone())), ("city", query.city), ("address", query.address)];
    let cells = cells.into_iter().filter_map(|(name, cell)| Some((name.to_owned(), cell?))).collect();
    Ok(Case { lookup_id, keyword: query.keyword, cells, ..Case::default() })
}

/// One for each of `cases`, in their order.
pub async fn case_states(store: &Store, cases: &[Case]) -> anyhow::Result<Vec<CaseState>> {
    let mut found = HashMap::new();
    for answer in store.answers(cases.iter().map(|case| case.lookup_id.clone()).collect()).await? {
        let mut place = None;
        if let Some(id) = answer.place_id {
            let name = match answer.candidates.iter().find(|candidate| candidate.place.id == id) {
                Some(candidate) => candidate.place.name.clone(),
                None => store.restaurant(&id).await?.map(|restaurant| restaurant.facts.name).unwrap_or_default(),
            };
            place = Some((id, name));
        }
        let (status, decided_by, reason) = (answer.status, answer.decided_by, answer.reason);
        found.insert(answer.lookup_id, CaseState { status, decided_by, reason, place, candidates: answer.candidates });
    }
    Ok(cases.iter().map(|case| found.remove(&case.lookup_id).unwrap_or_default()).collect())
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
