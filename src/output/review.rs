//! Lookups put before a person, in a terminal or in a sheet.

pub mod sheet;

use std::collections::{HashMap, HashSet};

use crate::domain::verdict::{Candidate, DecidedBy, Status};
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
    pub was_not_found: bool,
    /// The user's columns and cells.
    pub cells: Vec<(String, String)>,
}

impl Case {
    /// Such as `line 12`.
    pub fn position(&self) -> String {
        self.origin.as_ref().map_or("in no list".into(), |(_, line)| format!("line {line}"))
    }
}

/// How a case stands now. It is read apart from the case, since a person's session may outlast a run.
#[derive(Clone, Debug)]
pub struct Standing {
    pub status: Status,
    pub decided_by: Option<DecidedBy>,
    pub reason: String,
    /// The matched place's id and name.
    pub place: Option<(String, String)>,
    pub candidates: Vec<Candidate>,
}

impl Default for Standing {
    fn default() -> Self {
        Self { status: Status::Pending, decided_by: None, reason: String::new(), place: None, candidates: Vec::new() }
    }
}

/// The selected lookups of these lists, each once, in the lists' order.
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
                    was_not_found: row.status == Status::NotFound,
                    cells: input.columns.iter().cloned().zip(row.cells).collect(),
                });
            }
        }
    }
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
pub async fn standings(store: &Store, cases: &[Case]) -> anyhow::Result<Vec<Standing>> {
    let mut found = HashMap::new();
    for answer in store.answers(cases.iter().map(|case| case.lookup_id.clone()).collect()).await? {
        let mut place = None;
        if let Some(id) = answer.place_id {
            let name = match answer.candidates.iter().find(|candidate| candidate.place.id == id) {
                Some(candidate) => candidate.place.name.clone(),
                None => store.restaurant(&id).await?.map(|restaurant| restaurant.name).unwrap_or_default(),
            };
            place = Some((id, name));
        }
        let (status, decided_by, reason) = (answer.status, answer.decided_by, answer.reason.to_string());
        found.insert(answer.lookup_id, Standing { status, decided_by, reason, place, candidates: answer.candidates });
    }
    Ok(cases.iter().map(|case| found.remove(&case.lookup_id).unwrap_or_default()).collect())
}

/// Where a candidate is: its district, its address, and its distance from what the row names.
pub fn whereabouts(Candidate { place, distance, .. }: &Candidate) -> String {
    let address = place.address.as_deref().unwrap_or_default();
    let district = place.district.as_deref().filter(|district| !address.contains(district)).unwrap_or_default();
    let away = match *distance {
        Some(metres @ ..1000.0) => format!("({metres:.0} m away)"),
        Some(metres) => format!("({:.1} km away)", metres / 1000.0),
        None => String::new(),
    };
    [district, address, &away].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Outside text without the characters that drive a terminal or reverse its direction.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), " ")
}
