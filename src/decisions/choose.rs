//! Storing a choice, and taking one's own step back.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::cases::position;
use super::seen::{Basis, Seen, new_revision, state_of};
use super::settle::{self, own_decisions};
use crate::domain::decision::{Author, Decision};
use crate::domain::failure::DatabaseError;
use crate::domain::place::Place;
use crate::domain::row::{ListRow, RowKeys};
use crate::domain::verdict::DecidedBy;
use crate::matching::edits::set_lending;
use crate::matching::transitions::was_another_shop;
use crate::messages::Message;
use crate::store::{Connection, Store, StoredRow};

const ROWS_LISTED: usize = 10;

/// A choice, with its number looked up and its id made whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    /// A stored place.
    Place(String),
    None,
    /// Removes the decision that was shown, whoever made it.
    Undo,
}

/// One choice for one row, or for all the rows of a lookup.
pub struct Request<'a> {
    /// Each row's key, and what was shown of it.
    pub rows: &'a [(String, Seen)],
    pub intent: &'a Intent,
    pub author: &'a Author,
    /// Also replaces decisions that were not shown.
    pub overwrite: bool,
}

/// What a choice did to one row, which is all that it takes to undo it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub row_key: String,
    before: Option<Decision>,
    revision_before: String,
    state_after: String,
    taken_at: DateTime<Utc>,
}

/// Why nothing was stored, or else what was.
pub type Outcome<T> = Result<Result<T, Message>, DatabaseError>;

/// Stores the row of a lookup that no list holds, so that it can be decided. Returns its key.
pub async fn add_unlisted_row(store: &Store, row: &ListRow) -> Result<String, DatabaseError> {
    let row = &ListRow { key: RowKeys::new().take(), ..row.clone() };
    let add = store.transaction(|mut transaction| async move {
        transaction.put_rows(None, vec![row]).await?;
        settle::rows(&mut transaction, std::slice::from_ref(&row.key), &Author::RUN).await?;
        transaction.commit().await
    });
    add.await.map(|()| row.key.clone())
}

/// Stores a choice for all its rows or for none. There is a step for each row that it changed.
pub async fn choose(store: &Store, request: &Request<'_>) -> Outcome<Vec<Step>> {
    store.transaction(|transaction| choose_in(transaction, request)).await
}

async fn choose_in(mut transaction: Connection, request: &Request<'_>) -> Outcome<Vec<Step>> {
    let keys: Vec<_> = request.rows.iter().map(|(key, _)| key.clone()).collect();
    let rows = transaction.rows(&keys).await?;
    let decisions = own_decisions(&rows, transaction.decisions(&keys).await?);
    let chosen = if let Intent::Place(id) = request.intent { Some(id.clone()) } else { None };
    let place_ids: Vec<_> =
        decisions.values().filter_map(|decision| decision.place_id.clone()).chain(chosen.clone()).collect();
    let places = transaction.places(&place_ids).await?;
    let place = chosen.as_ref().and_then(|id| places.get(id));
    let describe = |stored: &StoredRow| {
        let decision = decisions.get(&stored.row.key);
        describe(decision, decision.and_then(|decision| places.get(decision.place_id.as_ref()?)))
    };

    let mut choices: Vec<_> = decisions.values().map(|decision| &decision.place_id).collect();
    choices.sort();
    choices.dedup();
    let replaces_some =
        decisions.len() < rows.len() && *request.intent != Intent::Undo && choices.iter().any(|id| **id != chosen);
    if choices.len() > 1 || replaces_some {
        let each = |stored: &StoredRow| msg!("choice-row-now", row = name_of(stored), now = describe(stored));
        let listed = Message::clauses(rows.iter().take(ROWS_LISTED).map(each));
        return Ok(Err(msg!("choice-rows-differ", count = rows.len(), rows = listed)));
    }

    let by_key: HashMap<_, _> = rows.iter().map(|stored| (&stored.row.key, stored)).collect();
    let mut changes = Vec::new();
    for (key, seen) in request.rows {
        let Some(&stored) = by_key.get(key) else {
            return Ok(Err(msg!("choice-no-such-row", id = key)));
        };
        let before = decisions.get(key);
        if is_unchanged(request, stored, before) {
            continue;
        }
        if let Some(objection) = objection(request, seen, stored, before, place, &describe(stored)) {
            return Ok(Err(objection));
        }
        let after = match request.intent {
            Intent::Undo => None,
            _ => Some(decide(&mut transaction, request.author, seen, stored, before, place).await?),
        };
        changes.push((stored, before.cloned(), after));
    }
    let revision = new_revision(Utc::now());
    let steps = changes.iter().map(|(stored, before, _)| Step {
        row_key: stored.row.key.clone(),
        before: before.clone(),
        revision_before: stored.revision.clone(),
        state_after: state_of(&StoredRow { revision: revision.clone(), ..(*stored).clone() }),
        taken_at: Utc::now(),
    });
    let steps = steps.collect();
    replace(&mut transaction, changes, &revision, request.author).await?;
    transaction.commit().await?;
    Ok(Ok(steps))
}

/// Whether the row says so already. A person who confirms an assistant's choice makes it a person's.
fn is_unchanged(request: &Request<'_>, stored: &StoredRow, before: Option<&Decision>) -> bool {
    let in_force = before.filter(|before| {
        stored.shown.answer.is_decided() && (request.author.is_assistant() || !before.author.is_assistant())
    });
    match request.intent {
        Intent::Undo => before.is_none(),
        Intent::None => in_force.is_some_and(|before| before.place_id.is_none()),
        Intent::Place(id) => in_force.is_some_and(|before| before.place_id.as_ref() == Some(id)),
    }
}

/// `now` describes the row's decision.
fn objection(
    request: &Request<'_>,
    seen: &Seen,
    stored: &StoredRow,
    before: Option<&Decision>,
    place: Option<&Place>,
    now: &Message,
) -> Option<Message> {
    let shown_as = place.and_then(|place| seen.places.iter().find(|(id, name)| *id == place.id && !name.is_empty()));
    let is_a_persons =
        before.map_or(stored.shown.answer.decided_by == Some(DecidedBy::Person), |it| !it.author.is_assistant());
    let is_seen = seen.shows(stored, before) && before.is_none_or(|before| seen.vouches_for(before, request.author));
    if let Some(((_, old), place)) = shown_as.zip(place).filter(|((_, name), place)| was_another_shop(name, place)) {
        Some(msg!("choice-id-reused", old, new = place.name))
    } else if request.author.is_assistant() && is_a_persons {
        let now = if before.is_some() { now.clone() } else { stored.shown.answer.reason.clone().unwrap_or_default() };
        Some(msg!("choice-is-a-persons", now))
    } else if *request.intent != Intent::Undo && seen.is_outdated(stored, place) {
        let cells = stored.row.cells.0.iter().filter(|(_, cell)| !cell.trim().is_empty()).take(ROWS_LISTED);
        Some(msg!(
            "choice-row-edited",
            cells = Message::list(cells.map(|(_, cell)| cell.chars().take(60).collect::<String>()))
        ))
    } else if !request.overwrite && !is_seen {
        let advice = Message::term("choice-advice", request.author.channel.map_or("", Into::into));
        Some(msg!("choice-decided-meanwhile", now, advice))
    } else {
        None
    }
}

async fn decide(
    transaction: &mut Connection,
    author: &Author,
    seen: &Seen,
    StoredRow { row, shown, .. }: &StoredRow,
    before: Option<&Decision>,
    place: Option<&Place>,
) -> Result<Decision, DatabaseError> {
    let lookup_id = shown.lookup_id.clone().or(row.lookup_id().map(Into::into)).unwrap_or_default();
    let mut rejected = Vec::new();
    if place.is_none() {
        rejected.extend(seen.places.iter().map(|(id, _)| id.clone()));
        if rejected.is_empty() {
            let lookups = transaction.lookups(std::slice::from_ref(&lookup_id)).await?;
            rejected.extend(lookups.into_values().flat_map(|lookup| lookup.ranking).map(|ranked| ranked.id));
        }
        rejected.extend(before.into_iter().flat_map(|before| before.rejected.iter().chain(&before.place_id)).cloned());
        rejected.sort();
        rejected.dedup();
    }
    let mut decision = Decision {
        row_key: row.key.clone(),
        source: row.source.clone(),
        place_id: place.map(|place| place.id.clone()),
        rejected,
        lookup_id,
        query: row.query().cloned().unwrap_or_default(),
        cells: row.cells.clone(),
        decided_at: Utc::now(),
        author: author.clone(),
        ..Decision::default()
    };
    set_lending(&mut decision, row, place);
    Ok(decision)
}

/// Each change is a row, with its decision before and after.
async fn replace(
    transaction: &mut Connection,
    changes: Vec<(&StoredRow, Option<Decision>, Option<Decision>)>,
    revision: &str,
    author: &Author,
) -> Result<(), DatabaseError> {
    let keys: Vec<_> = changes.iter().map(|(stored, ..)| stored.row.key.clone()).collect();
    let mut involved = Vec::new();
    for (stored, before, after) in changes {
        // An audit counts people's choices. One that follows an edit or a reused id says nothing of the match that was drawn.
        if before.as_ref().is_none_or(|before| before.set_aside.is_none()) {
            let check = after.as_ref().filter(|after| !after.author.is_assistant());
            transaction.note_check(stored, check).await?;
        }
        match (&before, &after) {
            (_, Some(after)) => transaction.put_decisions(std::slice::from_ref(after)).await?,
            (Some(before), None) => transaction.delete_decision(before).await?,
            (None, None) => {}
        }
        involved.extend(before.into_iter().chain(after));
    }
    transaction.set_revision(&keys, revision).await?;
    settle::decided_rows(transaction, &keys, author).await?;
    settle::borrowers(transaction, &involved, author).await.map(drop)
}

/// Puts the row back exactly as it was before `step`, unless anything has happened to it since.
pub async fn take_back(store: &Store, step: &Step, author: &Author) -> Outcome<()> {
    let keys = std::slice::from_ref(&step.row_key);
    let undo = store.transaction(|mut transaction| async move {
        let rows = transaction.rows(keys).await?;
        let now = own_decisions(&rows, transaction.decisions(keys).await?).remove(&step.row_key);
        let place_ids: Vec<_> =
            [&now, &step.before].into_iter().flatten().filter_map(|it| it.place_id.clone()).collect();
        let places = transaction.places(&place_ids).await?;
        let place_of = |decision: &Option<Decision>| places.get(decision.as_ref()?.place_id.as_ref()?);
        let seen = Seen { basis: Basis::State(step.state_after.clone()), places: Vec::new() };
        // An earlier decision comes back only to the very row, and the very shop, that it left.
        let has_moved_on = |stored: &StoredRow| {
            let is_replaced =
                place_of(&step.before).is_some_and(|place| place.tracking.replaced_at > Some(step.taken_at));
            step.before.is_some() && (state_of(stored) != step.state_after || is_replaced)
        };
        if !rows.first().is_some_and(|stored| seen.shows(stored, now.as_ref()) && !has_moved_on(stored)) {
            return Ok(Err(msg!("choice-cannot-take-back", now = describe(now.as_ref(), place_of(&now)))));
        }
        replace(&mut transaction, vec![(&rows[0], now, step.before.clone())], &step.revision_before, author).await?;
        transaction.commit().await.map(Ok)
    });
    undo.await
}

/// Such as `line 12, --id C7001`.
fn name_of(stored: &StoredRow) -> Message {
    msg!("choice-row", position = position(stored), id = stored.row.id.as_ref().unwrap_or(&stored.row.key))
}

/// Who chose what and when.
fn describe(decision: Option<&Decision>, place: Option<&Place>) -> Message {
    let Some(decision) = decision else { return msg!("choice-now-undecided") };
    let what =
        place.map_or_else(|| msg!("choice-matched-none"), |place| format!("{} ({})", place.name, place.id).into());
    let time = decision.decided_at.format("%Y-%m-%d %H:%M UTC").to_string();
    let chosen = msg!("choice-now", who = decision.author.message(), what, time);
    decision.set_aside.iter().map(|set_aside| set_aside.reason.clone()).fold(chosen, Message::and)
}
