//! A person's decisions: from a choice to what is stored.

mod import;

use std::collections::HashSet;

use anyhow::bail;

pub(super) use self::import::has_open_choices;
pub use self::import::is_sheet;
use super::App;
use crate::decisions::cases::Case;
pub use crate::decisions::choice::Choice;
use crate::decisions::choice::{amap_id, not_a_choice, quoted};
pub use crate::decisions::choose::Step;
use crate::decisions::choose::{self, Intent, Request};
pub use crate::decisions::seen::{Basis, Seen};
use crate::domain::decision::Author;
pub use crate::domain::decision::Channel;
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
    Refusal { message: message.into().map_text(&printable), fault: None }.into()
}

/// What a choice did.
pub struct Outcome {
    /// How many rows it was for.
    pub rows: usize,
    /// One for each row that it changed.
    pub steps: Vec<Step>,
    /// In words, safe for a terminal.
    pub told: Message,
}

impl App {
    /// For several choices in a row. `by` is who makes them, if not the one whom the settings name.
    pub(crate) async fn decider(&self, channel: Channel, by: Option<String>) -> anyhow::Result<Decider<'_>> {
        let actor = by.or_else(|| self.settings.by.clone()).or_else(|| whoami::username().ok());
        let author = Author { actor, channel: Some(channel) };
        Ok(Decider {
            app: self,
            storage: self.storage().await?,
            author,
            overwrite: false,
            unknown_ids: HashSet::new(),
            broken: None,
        })
    }
}

pub struct Decider<'a> {
    app: &'a App,
    storage: Storage,
    author: Author,
    overwrite: bool,
    unknown_ids: HashSet<String>,
    /// A failure that every further call to the source would meet too.
    broken: Option<Failure>,
}

impl Decider<'_> {
    /// One choice for these cases, which all ask the same, each with what was shown of it. A number means a candidate of
    /// the first. An error is a [`Refusal`], unless the database failed.
    pub async fn choose(&mut self, cases: Vec<(Seen, Case)>, choice: Choice) -> anyhow::Result<Outcome> {
        match cases.first().map(|(_, case)| interpret(case, choice)).transpose()?.flatten() {
            Some(intent) => self.apply(cases, &intent).await,
            None => Ok(Outcome { rows: cases.len(), steps: Vec::new(), told: msg!("choice-left-open") }),
        }
    }

    /// Takes back a step of one's own. An error is a [`Refusal`], unless the database failed.
    pub async fn take_back(&self, step: &Step) -> anyhow::Result<()> {
        choose::take_back(&self.storage.store, step, &self.author).await?.map_err(refusal)
    }

    async fn apply(&mut self, cases: Vec<(Seen, Case)>, intent: &Intent) -> anyhow::Result<Outcome> {
        let chosen = match intent {
            Intent::Place(id) => msg!("choice-matched", name = self.place(id).await?.name, id),
            Intent::None => msg!("choice-matched-none"),
            Intent::Undo => msg!("choice-undone"),
        };
        let is_borrowed = cases.iter().any(|(_, case)| case.answer.is_decided() && !case.has_decision);
        let (seen, cases): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        let rows: Vec<_> = self.app.keys_of(cases).await?.into_iter().zip(seen).collect();
        let request = Request { rows: &rows, intent, author: &self.author, overwrite: self.overwrite };
        let steps = choose::choose(&self.storage.store, &request).await?.map_err(refusal)?;
        let told = match intent {
            Intent::Undo if steps.is_empty() && is_borrowed => msg!("choice-only-borrowed"),
            Intent::Undo if steps.is_empty() => msg!("choice-nothing-to-undo"),
            _ if rows.len() > 1 => msg!("choice-for-rows", chosen, rows = rows.len()),
            _ => chosen,
        };
        Ok(Outcome { rows: rows.len(), steps, told: told.map_text(&printable) })
    }

    async fn place(&mut self, place_id: &str) -> anyhow::Result<Place> {
        // A file may have changed since its places were stored, and costs nothing to read.
        if self.app.settings.places.is_some()
            && let Ok(Some(place)) = self.read(place_id).await
        {
            self.storage.known.flush(&[place]).await?;
        }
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
        let clients = self.app.place_clients(&self.storage).await?;
        let found = clients.source.details(&[place_id.into()], &Context::default()).await;
        clients.meters.settle().await?;
        self.broken = found.as_ref().err().filter(|failure| !failure.is_about_row()).cloned();
        Ok(found?.pop())
    }
}

/// What a choice means for a case. `None` leaves it open. It writes nothing and calls nothing.
fn interpret(case: &Case, choice: Choice) -> anyhow::Result<Option<Intent>> {
    let typed = match choice {
        Choice::None => return Ok(Some(Intent::None)),
        Choice::Undo => return Ok(Some(Intent::Undo)),
        Choice::Unsure => return Ok(None),
        Choice::Confirm => return confirmed(case.answer.place_id.clone()).map(|id| Some(Intent::Place(id))),
        Choice::Place(typed) => typed,
        Choice::Candidate(number) => {
            let chosen = number.checked_sub(1).and_then(|index| case.candidates.get(index));
            let chosen = chosen.ok_or_else(|| no_such_candidate(number, case.candidates.len()))?;
            return Ok(Some(Intent::Place(chosen.place.id.clone())));
        }
    };
    let named = case.candidates.iter().map(|candidate| (&candidate.place.name[..], &candidate.place.id[..]));
    let source = &case.stored.row.source;
    let id = match only_one_named(&typed, named)? {
        Some(id) => id,
        None if source == AMAP => amap_id(&typed).ok_or_else(|| refusal(not_a_choice(&typed)))?,
        None if typed.starts_with(&format!("{source}:")) => typed,
        None if !typed.starts_with("amap:") && !typed.starts_with("local:") => format!("{source}:{typed}"),
        // A refresh asks the row's own source, so a place from another would soon be marked missing.
        None => return Err(refusal(msg!("choice-other-source", typed = quoted(&typed)))),
    };
    Ok(Some(Intent::Place(id)))
}

fn confirmed(shown: Option<String>) -> anyhow::Result<String> {
    shown.ok_or_else(|| refusal(msg!("choice-nothing-to-confirm")))
}

fn no_such_candidate(number: usize, count: usize) -> anyhow::Error {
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
