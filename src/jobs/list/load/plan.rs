//! What a load does to a list's rows and their decisions. The dry run reads the same plan that a run applies.

use std::collections::{BTreeSet, HashMap};

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::buckets::Buckets;
use super::pairing::Pair;
use super::{carry, no_temporary_file};
use crate::decisions::settle;
use crate::domain::decision::{Author, Decision};
use crate::domain::failure::{DatabaseError, DatabaseErrorKind};
use crate::domain::row::{ListRow, RowKeys};
use crate::matching::edits::set_lending;
use crate::messages::Message;
use crate::store::{Connection, Input, StoredRow};

type Result<T> = std::result::Result<T, DatabaseError>;

/// What a load did, in rows and in decisions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LoadCounts {
    pub kept: u64,
    pub edited: u64,
    /// Including rows that came back.
    pub added: u64,
    pub removed: u64,
    /// Decisions that are no longer in force, because of an edit or another place source.
    pub set_aside: u64,
    /// Decisions whose rows now name another business.
    pub ended: u64,
    /// Decisions that left the list with their rows.
    pub removed_with_decision: u64,
    /// Rows that came to show a decision which was made on another row, or on a single lookup.
    pub borrowed: u64,
    /// Edited rows that kept their match with no search.
    pub followed: u64,
}

impl LoadCounts {
    pub fn message(&self) -> Message {
        let Self { kept, edited, added, removed, set_aside, .. } = *self;
        let more = [
            (self.ended, msg!("loading-decisions-ended", count = self.ended)),
            (self.removed_with_decision, msg!("loading-decisions-removed", count = self.removed_with_decision)),
            (self.borrowed, msg!("loading-decisions-borrowed", count = self.borrowed)),
            (self.followed, msg!("loading-matches-followed", count = self.followed)),
        ];
        let counts = msg!("loading-counts", rows = kept + edited + added, kept, edited, added, removed, set_aside);
        more.into_iter().filter(|(count, _)| *count > 0).map(|(_, clause)| clause).fold(counts, Message::and)
    }
}

pub struct Plan {
    pub pairs: Buckets<Pair>,
    /// Each role, and the column that has it.
    pub recognised: Vec<(&'static str, String)>,
    /// The list as it will be.
    pub list: Input,
}

/// One chunk of the plan, worked out against the decisions as they are now.
#[derive(Default)]
pub struct Chunk {
    /// The list's rows as they will be, with what each shows until now.
    pub rows: Vec<StoredRow>,
    /// Their own decisions as they will be, by row key.
    pub decisions: HashMap<String, Decision>,
    /// The rows that must be written, including those that went.
    written: Vec<ListRow>,
    /// Each decision that changes, before and after.
    changed: Vec<(Option<Decision>, Option<Decision>)>,
    /// Decisions on single lookups that rows have taken.
    taken: Vec<Decision>,
}

impl Plan {
    pub fn chunks(&self) -> impl Iterator<Item = Result<Vec<Pair>>> {
        self.pairs.each().map(|pairs| pairs.map_err(|error| unwritable(&error)))
    }

    /// Gives new rows their keys, and carries decisions and matches through the edits. It writes nothing.
    pub async fn work_out(
        &self,
        connection: &mut Connection,
        pairs: Vec<Pair>,
        keys: &mut RowKeys,
        counts: &mut LoadCounts,
    ) -> Result<Chunk> {
        let old_keys: Vec<_> = pairs.iter().filter_map(|pair| Some(pair.old.as_ref()?.key.clone())).collect();
        let mut stored: HashMap<_, _> =
            connection.rows_without_cells(&old_keys).await?.into_iter().map(|it| (it.row.key.clone(), it)).collect();
        let all_decisions = connection.decisions(&old_keys).await?;
        let by_row: HashMap<_, _> =
            all_decisions.iter().map(|it| ((it.row_key.clone(), it.source.clone()), it)).collect();
        let decision_of = |key: &str, source: &str| by_row.get(&(key.into(), source.into())).copied();
        let asked: BTreeSet<_> =
            pairs.iter().filter_map(|pair| Some(pair.new.as_ref()?.lookup_id()?.to_owned())).collect();
        let unlisted = connection.unlisted_decisions(&Vec::from_iter(asked)).await?;

        let is_asked_anew =
            |pair: &&Pair| pair.new.as_ref().map(ListRow::lookup_id) != pair.old.as_ref().map(ListRow::lookup_id);
        let edited = pairs.iter().filter(is_asked_anew).filter_map(|pair| stored.get(&pair.old.as_ref()?.key));
        let (lookup_ids, mut place_ids): (Vec<_>, Vec<_>) =
            edited.filter_map(|it| it.shown.lookup_id.clone().zip(it.shown.answer.place_id.clone())).unzip();
        place_ids.extend(all_decisions.iter().chain(&unlisted).filter_map(|decision| decision.place_id.clone()));
        let (lookups, places) = (connection.lookups(&lookup_ids).await?, connection.places(&place_ids).await?);
        let place_of = |decision: &Decision| places.get(decision.place_id.as_ref()?);

        let (mut chunk, now) = (Chunk::default(), self.list.loaded_at);
        for Pair { old, new, doubt } in pairs {
            let Some(mut row) = new else {
                counts.removed += 1;
                counts.removed_with_decision +=
                    u64::from(old.as_ref().is_some_and(|old| decision_of(&old.key, &old.source).is_some()));
                chunk.written.extend(old.map(|old| ListRow { removed_at: Some(now), ..old }));
                continue;
            };
            let shown = old.as_ref().and_then(|old| stored.remove(&old.key)).map(|it| it.shown).unwrap_or_default();
            row.key = old.as_ref().map_or_else(|| keys.take(), |old| old.key.clone());
            let before = decision_of(&row.key, &row.source).cloned();
            let mut decision = before.clone();
            if let Some(old) = &old {
                row.generation = old.generation + u64::from(doubt.is_some());
                if old.lookup_id() == row.lookup_id() {
                    row.followed = old.followed.clone().filter(|_| doubt.is_none());
                } else if doubt.is_none() && !shown.answer.is_decided() && !shown.answer.is_guess() {
                    let matched = shown.lookup_id.as_ref().and_then(|id| lookups.get(id));
                    let place = shown.answer.place_id.as_ref().and_then(|id| places.get(id));
                    row.followed =
                        matched.zip(place).and_then(|(lookup, place)| carry::followed(old, &row, lookup, place));
                    counts.followed += u64::from(row.followed.is_some());
                }
                if old.cells != row.cells || old.lookup_id() != row.lookup_id() {
                    decision = decision.and_then(|decision| {
                        let place = place_of(&decision);
                        carry::decision(decision, &row, doubt.as_ref(), place, &self.recognised, now)
                    });
                }
                let is_in_force = |decision: Option<&Decision>| decision.is_some_and(|it| it.set_aside.is_none());
                let has_ended = before.is_some() && decision.is_none();
                counts.ended += u64::from(has_ended);
                counts.set_aside += u64::from(
                    is_in_force(decision_of(&old.key, &old.source)) && !is_in_force(decision.as_ref()) && !has_ended,
                );
            }
            if let Some(single) =
                unlisted.iter().find(|it| decision.is_none() && Some(&it.lookup_id[..]) == row.lookup_id())
            {
                let mut own = Decision {
                    row_key: row.key.clone(),
                    source: row.source.clone(),
                    query: row.query().cloned().unwrap_or_default(),
                    cells: row.cells.clone(),
                    ..single.clone()
                };
                set_lending(&mut own, &row, place_of(single));
                decision = Some(own);
                chunk.taken.push(single.clone());
                counts.borrowed += 1;
            }
            *match &old {
                Some(ListRow { removed_at: Some(_), .. }) | None => &mut counts.added,
                Some(old) if old.cells == row.cells => &mut counts.kept,
                Some(_) => &mut counts.edited,
            } += 1;
            if before != decision {
                chunk.changed.push((before, decision.clone()));
            }
            chunk.decisions.extend(decision.map(|decision| (row.key.clone(), decision)));
            if !old.is_some_and(|old| is_same(&old, &row)) {
                chunk.written.push(row.clone());
            }
            chunk.rows.push(StoredRow { row, shown, settings: self.list.settings, ..StoredRow::default() });
        }
        Ok(chunk)
    }

    /// Makes the new rows the list's, in one transaction, and writes only those that differ.
    pub async fn apply(&self, mut transaction: Connection, is_new: bool, run_id: u64) -> Result<(Input, LoadCounts)> {
        let mut list = Input { load_id: transaction.next_load_id().await?, ..self.list.clone() };
        if is_new {
            list.id = list.load_id;
        }
        transaction.put_list(&list).await?;
        let (mut keys, mut counts) = (RowKeys::new(), LoadCounts::default());
        let (mut involved, mut taken) = (Vec::new(), HashMap::new());
        let mut unsettled = Buckets::<String>::new().map_err(|error| unwritable(&error))?;
        for (number, pairs) in self.chunks().enumerate() {
            let chunk = self.work_out(&mut transaction, pairs?, &mut keys, &mut counts).await?;
            transaction.put_rows(Some(list.id), chunk.written.iter().collect()).await?;
            let present = chunk.written.iter().filter(|row| row.removed_at.is_none());
            for key in present.map(|row| &row.key).chain(chunk.decisions.keys()) {
                unsettled.add(number, key).map_err(|error| unwritable(&error))?;
            }
            for (before, after) in chunk.changed {
                write_decision(&mut transaction, before.as_ref(), after.as_ref(), list.loaded_at).await?;
                involved.extend(before.into_iter().chain(after));
            }
            taken.extend(chunk.taken.into_iter().map(|single| (single.row_key.clone(), single)));
        }
        for single in taken.values() {
            transaction.delete_decision(single).await?;
        }
        transaction.analyse_lists().await?;
        // Answers are settled only now, since a row may borrow from one that comes later in the file.
        let mut settled = settle::rows(&mut transaction, &Vec::from_iter(taken.into_keys()), &Author::RUN).await?;
        for keys in unsettled.each() {
            settled += settle::rows(&mut transaction, &keys.map_err(|error| unwritable(&error))?, &Author::RUN).await?;
        }
        counts.borrowed += settled.borrowed;
        settle::borrowers(&mut transaction, &involved, &Author::RUN).await?;
        transaction.update_failures_of(&list, run_id).await?;
        transaction.commit().await?;
        Ok((list, counts))
    }
}

/// A problem is compared by its words, since its stored form orders the arguments differently.
fn is_same(old: &ListRow, new: &ListRow) -> bool {
    let words = |row: &ListRow| row.problem.as_ref().map(ToString::to_string);
    words(old) == words(new) && *old == ListRow { problem: old.problem.clone(), ..new.clone() }
}

async fn write_decision(
    transaction: &mut Connection,
    before: Option<&Decision>,
    after: Option<&Decision>,
    now: DateTime<Utc>,
) -> Result<()> {
    match (before, after) {
        (_, Some(after)) => transaction.put_decisions(std::slice::from_ref(after)).await?,
        (Some(before), None) => transaction.delete_decision(before).await?,
        (None, None) => {}
    }
    // A decision that came or ended is news to anyone who is looking at the row.
    if let Some(decision) = before.xor(after) {
        transaction.set_revision(std::slice::from_ref(&decision.row_key), &now.timestamp_millis().to_string()).await?;
    }
    Ok(())
}

fn unwritable(error: &std::io::Error) -> DatabaseError {
    DatabaseErrorKind::NeedsPerson.error(no_temporary_file(error))
}
