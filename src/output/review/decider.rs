//! From a choice to a stored decision.

use std::collections::HashSet;

use super::choice::{Choice, amap_id, not_a_choice, quoted};
use super::printable;
use crate::domain::place::Place;
use crate::store::Store;

const AMAP: &str = "amap";

/// The place source, asked only about an id that the database has never seen.
pub trait PlaceReader {
    /// `local:NAME`, if the settings name a file of places.
    fn local_source(&self) -> Option<String>;

    /// `None` when the source has no such place.
    async fn read(&mut self, place_id: &str) -> anyhow::Result<Option<Place>>;
}

/// Why one choice was not applied. Other choices may still be.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub message: String,
    /// What the source said, if it failed rather than the choice being bad.
    pub fault: Option<anyhow::Error>,
}

pub fn refusal(message: impl Into<String>) -> anyhow::Error {
    Refusal { message: message.into(), fault: None }.into()
}

/// A choice, with its number looked up and its id made whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    Place(String),
    None,
    Undo,
}

/// What a choice did.
pub struct Outcome {
    pub changed: bool,
    /// In words, safe for a terminal.
    pub told: String,
}

pub struct Decider<'a, R> {
    pub(super) store: &'a Store,
    reader: R,
    unknown_ids: HashSet<String>,
}

impl<'a, R: PlaceReader> Decider<'a, R> {
    pub fn new(store: &'a Store, reader: R) -> Self {
        Self { store, reader, unknown_ids: HashSet::new() }
    }

    /// An error is a [`Refusal`], unless the database failed.
    pub async fn choose(&mut self, lookup_id: &str, choice: Choice) -> anyhow::Result<Outcome> {
        let intent = self.interpret(lookup_id, choice).await?;
        self.apply(lookup_id, &intent).await
    }

    /// Writes nothing and calls nothing.
    pub(super) async fn interpret(&self, lookup_id: &str, choice: Choice) -> anyhow::Result<Intent> {
        let Some(query) = self.store.query_of(lookup_id).await? else {
            let unknown = quoted(lookup_id);
            return Err(refusal(format!("this database has no lookup_id {unknown}. Restore that cell, or check --db")));
        };
        let candidates = self.store.answer(lookup_id).await?.map(|answer| answer.candidates).unwrap_or_default();
        let typed = match choice {
            Choice::None => return Ok(Intent::None),
            Choice::Undo => return Ok(Intent::Undo),
            Choice::Place(typed) => typed,
            Choice::Candidate(number) => {
                let chosen = number.checked_sub(1).and_then(|index| candidates.get(index));
                let chosen = chosen.ok_or_else(|| no_such_candidate(number, candidates.len()))?;
                return Ok(Intent::Place(chosen.place.id.clone()));
            }
        };
        // A refresh asks the lookup's own source, so a place from another would soon be marked missing.
        let is_its_source = |source: &str| query.lookup_id(source) == lookup_id;
        if is_its_source(AMAP) {
            return amap_id(&typed).map(Intent::Place).ok_or_else(|| refusal(not_a_choice(&typed)));
        }
        if local_source_of(&typed).is_some_and(|source| is_its_source(&source)) {
            return Ok(Intent::Place(typed));
        }
        let source = candidates.first().and_then(|candidate| local_source_of(&candidate.place.id));
        match source.or_else(|| self.reader.local_source()).filter(|source| is_its_source(source)) {
            Some(source) if !typed.starts_with("amap:") && !typed.starts_with("local:") => {
                Ok(Intent::Place(format!("{source}:{typed}")))
            }
            _ => Err(refusal(format!(
                "{} is not a place of the file in which this row was looked up. Write its id as local:NAME:ID",
                quoted(&typed)
            ))),
        }
    }

    pub(super) async fn apply(&mut self, lookup_id: &str, intent: &Intent) -> anyhow::Result<Outcome> {
        let (changed, told) = match intent {
            Intent::Place(place_id) => {
                let place = self.place(place_id).await?;
                (self.store.decide(lookup_id, Some(&place)).await?, format!("matched to {} ({place_id})", place.name))
            }
            Intent::None => (self.store.decide(lookup_id, None).await?, "none of the candidates".into()),
            Intent::Undo => {
                let undone = self.store.undo_decision(lookup_id).await?;
                (undone, if undone { "the decision is undone" } else { "there was no decision to undo" }.into())
            }
        };
        Ok(Outcome { changed, told: printable(&told) })
    }

    async fn place(&mut self, place_id: &str) -> anyhow::Result<Place> {
        if let Some(place) = self.store.known_place(place_id).await? {
            return Ok(place);
        }
        if !self.unknown_ids.contains(place_id) {
            match self.reader.read(place_id).await {
                Ok(Some(place)) => return Ok(place),
                Ok(None) => self.unknown_ids.insert(place_id.into()),
                Err(fault) => {
                    let message = printable(&format!("{} could not be read: {fault:#}", quoted(place_id)));
                    return Err(Refusal { message, fault: Some(fault) }.into());
                }
            };
        }
        Err(refusal(format!("there is no place {}. Check the id, or write a candidate's number", quoted(place_id))))
    }
}

pub fn no_such_candidate(number: usize, count: usize) -> anyhow::Error {
    let numbers = match count {
        0 => String::new(),
        1 => "1, ".into(),
        _ => format!("1 to {count}, "),
    };
    refusal(format!("there is no candidate {number}. Write {numbers}none, or a place id with its source"))
}

/// `local:NAME` of `local:NAME:ID`.
fn local_source_of(place_id: &str) -> Option<String> {
    Some(format!("local:{}", place_id.strip_prefix("local:")?.split_once(':')?.0))
}
