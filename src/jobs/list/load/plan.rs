//! What a load does to a list's rows and their decisions. The dry run reads the same plan that a run applies.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::buckets::Buckets;
use super::no_temporary_file;
use super::pairing::Pair;
use crate::decisions::seen::new_revision;
use crate::decisions::settle;
use crate::domain::coordinates::Datum;
use crate::domain::decision::{Author, Decision};
use crate::domain::failure::{DatabaseError, DatabaseErrorKind};
use crate::domain::row::{ListRow, RowKeys};
use crate::messages::Message;
use crate::store::{Connection, Input, RowsWith, StoredRow};

type Result<T> = std::result::Result<T, DatabaseError>;

/// What a load did, in rows and in decisions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LoadCounts {
    pub kept: u64,
    pub edited: u64,
    /// Including rows that came back.
    pub added: u64,
    pub removed: u64,
    /// Decisions that are no longer in force, because of an edit.
    pub set_aside: u64,
    /// Decisions whose rows now name another business.
    pub ended: u64,
    /// Decisions that left the list with their rows.
    pub removed_with_decision: u64,
    /// Decisions that came back with their rows.
    pub resumed: u64,
    /// Decisions that were made for another place source than the list now has.
    pub resting: u64,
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
            (self.resumed, msg!("loading-decisions-resumed", count = self.resumed)),
            (self.resting, msg!("loading-decisions-resting", count = self.resting)),
            (self.borrowed, msg!("loading-decisions-borrowed", count = self.borrowed)),
            (self.followed, msg!("loading-matches-followed", count = self.followed)),
        ];
        let counts = msg!("loading-counts", rows = kept + edited + added, kept, edited, added, removed, set_aside);
        more.into_iter().filter(|(count, _)| *count > 0).map(|(_, clause)| clause).fold(counts, Message::and)
    }
}

/// The line and keyword of the first few rows behind each count of a change, by that count's name.
#[derive(Debug, Default, Serialize)]
pub struct ChangedRows(BTreeMap<&'static str, Vec<(u64, String)>>);

impl ChangedRows {
    const MOST: usize = 20;

    /// Notes `row` under each count that it raised.
    pub(super) fn note(&mut self, row: &ListRow, before: LoadCounts, after: LoadCounts) {
        let changes = |it: LoadCounts| {
            [
                ("edited", it.edited),
                ("added", it.added),
                ("removed", it.removed),
                ("set_aside", it.set_aside),
                ("ended", it.ended),
                ("removed_with_decision", it.removed_with_decision),
            ]
        };
        for ((name, _), _) in changes(before).into_iter().zip(changes(after)).filter(|(before, after)| before != after)
        {
            self.add(name, [(row.line, row.keyword.clone())]);
        }
    }

    pub fn append(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, rows)| self.add(name, rows));
    }

    fn add(&mut self, name: &'static str, rows: impl IntoIterator<Item = (u64, String)>) {
        let kept = self.0.entry(name).or_default();
        kept.extend(rows.into_iter().take(Self::MOST - kept.len()));
    }
}

pub struct Plan {
    pub pairs: Buckets<Pair>,
    /// Each role, and the column that has it.
    pub recognised: Vec<(&'static str, String)>,
    /// The list as it will be.
    pub list: Input,
    /// The datum that the new rows' coordinates turned out to be in, though they were read as GCJ-02.
    pub datum: Option<Datum>,
}

impl Plan {
    pub fn chunks(&self) -> impl Iterator<Item = Result<Vec<Pair>>> {
        self.pairs.each().map(|pairs| {
            let mut pairs = pairs.map_err(|error| unwritable(&error))?;
            if let Some(datum) = self.datum {
                pairs.iter_mut().filter_map(|pair| pair.new.as_mut()).for_each(|row| convert(row, datum));
            }
            Ok(pairs)
        })
    }

    /// Makes the new rows the list's, in one transaction, and writes only those that differ.
    pub async fn apply(&self, mut transaction: Connection, is_new: bool, run_id: u64) -> Result<(Input, LoadCounts)> {
        let mut list = Input { load_id: transaction.next_load_id().await?, ..self.list.clone() };
        if is_new {
            list.id = list.load_id;
        }
        // Coordinates that are written back must be in the same datum.
        list.layout.datum = self.datum.map(|datum| datum.to_string()).or(list.layout.datum);
        transaction.put_list(&list).await?;
        let (mut keys, mut counts) = (RowKeys::new(), LoadCounts::default());
        let (mut involved, mut taken) = (Vec::new(), HashMap::new());
        let mut unsettled = Buckets::<String>::new().map_err(|error| unwritable(&error))?;
        for (number, pairs) in self.chunks().enumerate() {
            let chunk = self.work_out(&mut transaction, pairs?, &mut keys, &mut counts).await?;
            transaction.put_rows(Some(list.id), chunk.written.iter().collect()).await?;
            transaction.put_lookups(chunk.inherited.iter().collect()).await?;
            let present = chunk.written.iter().filter(|row| row.removed_at.is_none());
            for key in present.map(|row| &row.key).chain(chunk.decisions.keys()) {
                unsettled.add(number, key).map_err(|error| unwritable(&error))?;
            }
            for (before, after) in &chunk.changed {
                write_decision(&mut transaction, before.as_ref(), after.as_ref(), list.loaded_at).await?;
            }
            for (before, after) in chunk.changed {
                hand_to_twins(&mut transaction, before.as_ref(), after.as_ref()).await?;
                involved.extend(before.into_iter().chain(after));
            }
            taken.extend(chunk.taken.into_iter().map(|single| (single.row_key.clone(), single)));
        }
        for single in taken.values() {
            transaction.delete_decision(single).await?;
        }
        transaction.analyse_lists().await?;
        // Answers are settled only now, since a row may borrow from one that comes later in the file.
        let mut settled = settle::rows(&mut transaction, &taken.into_keys().collect::<Vec<_>>(), &Author::RUN).await?;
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

/// Makes the row ask what it would with `--input-datum`.
fn convert(row: &mut ListRow, datum: Datum) {
    if let Some(question) = &mut row.lookup {
        question.query.location = question.query.location.map(|typed| typed.read_as(datum));
        question.id = question.query.lookup_id(&row.source);
    }
}

/// A row that showed a decision as the same customer, as in next month's file, keeps it when the lender is edited.
async fn hand_to_twins(
    transaction: &mut Connection,
    before: Option<&Decision>,
    after: Option<&Decision>,
) -> Result<()> {
    let is_withdrawn = |before: &&Decision| {
        before.set_aside.is_none() && after.is_none_or(|after| after.lends_to_cells != before.lends_to_cells)
    };
    let Some(lent) = before.filter(is_withdrawn) else { return Ok(()) };
    let keys = transaction.row_keys(RowsWith::CellsKey, lent.lends_to_cells.as_slice()).await?;
    let twins = transaction.rows_without_cells(&keys).await?;
    let own = settle::own_decisions(&twins, transaction.decisions(&keys).await?);
    let showing = twins.iter().filter(|twin| {
        twin.row.key != lent.row_key
            && !own.contains_key(&twin.row.key)
            && twin.shown.answer.is_decided()
            && twin.shown.answer.place_id == lent.place_id
    });
    let copy = |twin: &StoredRow| Decision {
        row_key: twin.row.key.clone(),
        lends_to_lookup: lent.lends_to_lookup.clone().filter(|id| twin.row.lookup_id() == Some(id)),
        ..lent.clone()
    };
    transaction.put_decisions(&showing.map(copy).collect::<Vec<_>>()).await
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
        transaction.set_revision(std::slice::from_ref(&decision.row_key), &new_revision(now)).await?;
    }
    Ok(())
}

fn unwritable(error: &std::io::Error) -> DatabaseError {
    DatabaseErrorKind::NeedsPerson.error(no_temporary_file(error))
}
