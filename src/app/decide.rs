//! A person's decisions: from a choice to what is stored.

mod import;

use std::collections::HashSet;

use anyhow::bail;

pub use self::import::Imported;
pub(super) use self::import::has_open_choices;
use super::App;
use crate::decisions::cases;
pub use crate::decisions::choice::Choice;
use crate::decisions::choice::{amap_id, not_a_choice, quoted};
use crate::domain::failure::Failure;
use crate::domain::place::Place;
use crate::domain::terminal::printable;
use crate::engine::Exit;
use crate::jobs::Storage;
use crate::matching::names::same_name;
use crate::messages::Message;
use crate::services::gateway::Context;

const AMAP: &str = "amap";

/// Why one choice was not applied. Other choices may still be.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub message: Message,
    /// What the source said, if it failed rather than the choice being bad.
    pub fault: Option<anyhow::Error>,
}

impl Refusal {
    /// A good choice that the source could not answer for is worth running again as it is.
    pub fn exit(&self) -> Exit {
        self.fault.as_ref().map_or(Exit::NeedsPerson, |fault| Exit::of_error(fault).max(Exit::TryLater))
    }
}

pub fn refusal(message: impl Into<Message>) -> anyhow::Error {
    Refusal { message: message.into(), fault: None }.into()
}

/// A choice, with its number looked up and its id made whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    Place(String),
    None,
    Undo,
    Unsure,
}

/// What a choice did.
pub struct Outcome {
    pub changed: bool,
    /// In words, safe for a terminal.
    pub told: Message,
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
        let store = &self.storage.store;
        let Some(cases::Case { query, candidates, .. }) = cases::of_lookups(store, &[lookup_id.into()]).await?.pop()
        else {
            return Err(refusal(msg!("choice-no-such-lookup", id = quoted(lookup_id))));
        };
        let typed = match choice {
            Choice::None => return Ok(Intent::None),
            Choice::Undo => return Ok(Intent::Undo),
            Choice::Unsure => return Ok(Intent::Unsure),
            Choice::Place(typed) => typed,
            Choice::Candidate(number) => {
                let chosen = number.checked_sub(1).and_then(|index| candidates.get(index));
                let chosen = chosen.ok_or_else(|| no_such_candidate(number, candidates.len()))?;
                return Ok(Intent::Place(chosen.place.id.clone()));
            }
        };
        let named = candidates.iter().map(|candidate| (&candidate.place.name[..], &candidate.place.id[..]));
        if let Some(id) = only_one_named(&typed, named)? {
            return Ok(Intent::Place(id));
        }
        // An older lookup has no stored source, but its id holds the source's name.
        let named_sources = [local_source_of(&typed), Some(self.app.source_name())];
        let source = store.source_of(lookup_id).await?;
        // A refresh asks the lookup's own source, so a place from another would soon be marked missing.
        match source.or_else(|| named_sources.into_iter().flatten().find(|source| query.lookup_id(source) == lookup_id))
        {
            Some(source) if source == AMAP => {
                amap_id(&typed).map(Intent::Place).ok_or_else(|| refusal(not_a_choice(&typed)))
            }
            Some(source) if typed.starts_with(&format!("{source}:")) => Ok(Intent::Place(typed)),
            Some(source) if !typed.starts_with("amap:") && !typed.starts_with("local:") => {
                Ok(Intent::Place(format!("{source}:{typed}")))
            }
            _ => Err(refusal(msg!("choice-other-source", typed = quoted(&typed)))),
        }
    }

    async fn apply(&mut self, lookup_id: &str, intent: &Intent) -> anyhow::Result<Outcome> {
        let store = self.storage.store.clone();
        let (changed, told) = match intent {
            Intent::Place(id) => {
                let place = self.place(id).await?;
                (store.decide(lookup_id, Some(&place.id)).await?, msg!("choice-matched", name = place.name, id))
            }
            Intent::None => (store.decide(lookup_id, None).await?, msg!("choice-matched-none")),
            Intent::Undo if store.undo_decision(lookup_id).await? => (true, msg!("choice-undone")),
            Intent::Undo => (false, msg!("choice-nothing-to-undo")),
            Intent::Unsure => (false, msg!("choice-left-open")),
        };
        Ok(Outcome { changed, told: told.map_text(&printable) })
    }

    async fn place(&mut self, place_id: &str) -> anyhow::Result<Place> {
        if let Some(place) = self.storage.store.place(place_id).await? {
            return Ok(place);
        }
        if !self.unknown_ids.contains(place_id) {
            match self.read(place_id).await {
                Ok(Some(place)) => {
                    self.storage.known.flush(std::slice::from_ref(&place)).await?;
                    return Ok(place);
                }
                Ok(None) => self.unknown_ids.insert(place_id.into()),
                Err(fault) => {
                    let message = msg!("choice-place-unreadable", id = quoted(place_id), why = Message::of(&fault))
                        .map_text(&printable);
                    return Err(Refusal { message, fault: Some(fault) }.into());
                }
            };
        }
        Err(refusal(msg!("choice-no-such-place", id = quoted(place_id))))
    }

    /// The source is wired only now, so that choosing among candidates needs no key.
    async fn read(&mut self, place_id: &str) -> anyhow::Result<Option<Place>> {
        if let Some(failure) = &self.broken {
            return Err(failure.clone().into());
        }
        let configured = self.app.source_name();
        if !place_id.starts_with(&format!("{configured}:")) {
            let is_amaps = place_id.starts_with("amap:");
            bail!(if is_amaps { msg!("choice-needs-amap", configured) } else { msg!("choice-needs-file", configured) });
        }
        let clients = self.app.place_clients(&self.storage)?;
        let found = clients.source.details(&[place_id.into()], &Context::default()).await;
        clients.meters.settle().await?;
        self.broken = found.as_ref().err().filter(|failure| !failure.is_about_row()).cloned();
        Ok(found?.pop())
    }
}

pub fn no_such_candidate(number: usize, count: usize) -> anyhow::Error {
    refusal(msg!("choice-no-such-candidate", number, count))
}

/// The id of the candidate called `typed`, among names and ids. Namesakes are refused.
fn only_one_named<'a>(
    typed: &str,
    candidates: impl Iterator<Item = (&'a str, &'a str)>,
) -> anyhow::Result<Option<String>> {
    let mut named = candidates.filter(|(name, id)| !id.is_empty() && same_name(name, typed));
    match (named.next(), named.next()) {
        (_, Some(_)) => Err(refusal(msg!("choice-namesakes", typed = quoted(typed)))),
        (only, None) => Ok(only.map(|(_, id)| id.to_owned())),
    }
}

/// `local:NAME` of `local:NAME:ID`.
fn local_source_of(place_id: &str) -> Option<String> {
    Some(format!("local:{}", place_id.strip_prefix("local:")?.split_once(':')?.0))
}
