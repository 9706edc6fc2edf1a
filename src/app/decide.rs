//! A person's decisions: from a choice to what is stored.

mod choice;
mod import;

use std::collections::HashSet;

use anyhow::anyhow;

pub use self::choice::Choice;
use self::choice::{amap_id, not_a_choice, quoted};
pub use self::import::Imported;
pub(super) use self::import::has_open_choices;
use super::App;
use crate::domain::failure::Failure;
use crate::domain::place::Place;
use crate::gateway::Context;
use crate::output::review::printable;
use crate::pipeline::{Exit, Storage};

const AMAP: &str = "amap";

/// Why one choice was not applied. Other choices may still be.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub message: String,
    /// What the source said, if it failed rather than the choice being bad.
    pub fault: Option<anyhow::Error>,
}

impl Refusal {
    /// A good choice that the source could not answer for is worth running again as it is.
    pub fn exit(&self) -> Exit {
        self.fault.as_ref().map_or(Exit::NeedsPerson, |fault| Exit::of_error(fault).max(Exit::TryLater))
    }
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

impl App {
    /// For several choices in a row. An error of [`Decider::choose`] is a [`Refusal`], unless the database failed.
    pub(crate) async fn decider(&self) -> anyhow::Result<Decider<'_>> {
        Ok(Decider { app: self, storage: self.storage().await?, unknown_ids: HashSet::new(), broken: None })
    }

    /// Stores or undoes one decision. An error is a [`Refusal`], unless the database failed.
    pub(crate) async fn decide(&self, lookup_id: &str, choice: Choice) -> anyhow::Result<Outcome> {
        self.decider().await?.choose(lookup_id, choice).await
    }
}

pub struct Decider<'a> {
    app: &'a App,
    storage: Storage,
    unknown_ids: HashSet<String>,
    /// A failure that every further call to the source would meet too.
    broken: Option<Failure>,
}

impl Decider<'_> {
    /// An error is a [`Refusal`], unless the database failed.
    pub async fn choose(&mut self, lookup_id: &str, choice: Choice) -> anyhow::Result<Outcome> {
        let intent = self.interpret(lookup_id, choice).await?;
        self.apply(lookup_id, &intent).await
    }

    /// Writes nothing and calls nothing.
    async fn interpret(&self, lookup_id: &str, choice: Choice) -> anyhow::Result<Intent> {
        let Some(query) = self.storage.store.query_of(lookup_id).await? else {
            let unknown = quoted(lookup_id);
            return Err(refusal(format!("this database has no lookup_id {unknown}. Restore that cell, or check --db")));
        };
        let candidates =
            self.storage.store.answer(lookup_id).await?.map(|answer| answer.candidates).unwrap_or_default();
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
        match source.or_else(|| Some(self.app.source_name())).filter(|source| is_its_source(source)) {
            Some(source) if !typed.starts_with("amap:") && !typed.starts_with("local:") => {
                Ok(Intent::Place(format!("{source}:{typed}")))
            }
            _ => Err(refusal(format!(
                "{} is not a place of the file in which this row was looked up. Write its id as local:NAME:ID",
                quoted(&typed)
            ))),
        }
    }

    async fn apply(&mut self, lookup_id: &str, intent: &Intent) -> anyhow::Result<Outcome> {
        let (changed, told) = match intent {
            Intent::Place(place_id) => {
                let place = self.place(place_id).await?;
                (
                    self.storage.store.decide(lookup_id, Some(&place)).await?,
                    format!("matched to {} ({place_id})", place.name),
                )
            }
            Intent::None => (self.storage.store.decide(lookup_id, None).await?, "none of the candidates".into()),
            Intent::Undo => {
                let undone = self.storage.store.undo_decision(lookup_id).await?;
                (undone, if undone { "the decision is undone" } else { "there was no decision to undo" }.into())
            }
        };
        Ok(Outcome { changed, told: printable(&told) })
    }

    async fn place(&mut self, place_id: &str) -> anyhow::Result<Place> {
        if let Some(place) = self.storage.store.known_place(place_id).await? {
            return Ok(place);
        }
        if !self.unknown_ids.contains(place_id) {
            match self.read(place_id).await {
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

    /// The source is wired only now, so that choosing among candidates needs no key.
    async fn read(&mut self, place_id: &str) -> anyhow::Result<Option<Place>> {
        if let Some(failure) = &self.broken {
            return Err(failure.clone().into());
        }
        let configured = self.app.source_name();
        if !place_id.starts_with(&format!("{configured}:")) {
            let remedy =
                if place_id.starts_with("amap:") { "Leave out --places" } else { "Give its file with --places" };
            return Err(anyhow!("it is not from {configured}. {remedy}"));
        }
        let clients = self.app.place_clients(&self.storage)?;
        let found = clients.source.details(&[place_id.into()], &Context::default()).await;
        clients.meters.settle().await?;
        self.broken = found.as_ref().err().filter(|failure| !failure.is_about_row()).cloned();
        Ok(found?.pop())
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
