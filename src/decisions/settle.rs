//! Keeps each row's stored answer in step with what it follows from.
//!
//! Whatever changes a row, a decision, a verdict or a list's settings calls this in the same transaction. Nothing else
//! writes an answer, so no change can miss the history.

use std::collections::{BTreeSet, HashMap};

use chrono::Utc;

use super::answer::Grounds;
use super::{Result, differences};
use crate::domain::answer::RowAnswer;
use crate::domain::decision::{AnswerChange, Author, Decision};
use crate::domain::lookup::StoredLookup;
use crate::matching::edits::{Part, points_away};
use crate::matching::transitions::is_still_ranked;
use crate::store::{Connection, Lender, RowsWith, StoredRow};

const ROWS_PER_READ: usize = 1000;

/// What settling some rows came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settled {
    /// Some row now waits for a lookup that it did not need before.
    pub needs_lookups: bool,
    /// Rows that came to show another row's decision.
    pub borrowed: u64,
}

impl std::ops::AddAssign for Settled {
    fn add_assign(&mut self, more: Self) {
        self.needs_lookups |= more.needs_lookups;
        self.borrowed += more.borrowed;
    }
}

/// The decisions among `decisions` that count for these rows, by row key.
pub fn own_decisions(rows: &[StoredRow], decisions: Vec<Decision>) -> HashMap<String, Decision> {
    let sources: HashMap<_, _> = rows.iter().map(|stored| (&stored.row.key, &stored.row.source)).collect();
    let own = decisions.into_iter().filter(|decision| sources.get(&decision.row_key) == Some(&&decision.source));
    own.map(|decision| (decision.row_key.clone(), decision)).collect()
}

/// What these rows would show with these decisions of their own, in their order. It writes nothing.
pub async fn answers(
    connection: &mut Connection,
    rows: &[StoredRow],
    decisions: &HashMap<String, Decision>,
) -> Result<Vec<RowAnswer>> {
    let undecided = || rows.iter().filter(|stored| !decisions.contains_key(&stored.row.key));
    let asked: Vec<_> = undecided().filter_map(|stored| stored.row.lookup_id().map(str::to_owned)).collect();
    let cells_keys: Vec<_> = undecided().filter_map(|stored| stored.cells_key.clone()).collect();
    let lenders = connection.lenders(&asked, &cells_keys).await?;
    answers_with(connection, rows, decisions, &lenders).await
}

/// The same with the lenders given.
pub(super) async fn answers_with(
    connection: &mut Connection,
    rows: &[StoredRow],
    decisions: &HashMap<String, Decision>,
    lenders: &[Lender],
) -> Result<Vec<RowAnswer>> {
    let followed = rows.iter().filter_map(|stored| Some(stored.row.followed.as_ref()?.lookup_id.clone()));
    let own = rows.iter().filter_map(|stored| stored.row.lookup_id().map(str::to_owned));
    let lookups = connection.lookups(&Vec::from_iter(own.chain(followed).collect::<BTreeSet<_>>())).await?;
    let lookup_of = |stored: &StoredRow| lookups.get(stored.row.lookup_id()?);

    let guessed = rows.iter().filter(|stored| stored.settings.guessing).filter_map(lookup_of);
    let mut place_ids: Vec<_> = guessed.filter_map(|lookup| Some(lookup.ranking.first()?.id.clone())).collect();
    place_ids.extend(lenders.iter().filter_map(|lender| lender.decision.place_id.clone()));
    let places = connection.places(&place_ids).await?;
    let best_of = |lookup: &'_ StoredLookup| {
        let best = lookup.ranking.first()?;
        places.get(&best.id).filter(|place| is_still_ranked(lookup, best, place)).map(|place| place.id.as_str())
    };

    let mut by_key: HashMap<&str, Vec<&Lender>> = HashMap::new();
    for lender in lenders {
        for key in [&lender.decision.lends_to_lookup, &lender.decision.lends_to_cells].into_iter().flatten() {
            by_key.entry(key).or_default().push(lender);
        }
    }
    let answer = |stored: &StoredRow| {
        let row = &stored.row;
        let under = |key: Option<&str>| key.and_then(|key| by_key.get(key)).into_iter().flatten().copied();
        // Equal cells can mean another shop when the lists were given different cities.
        let is_elsewhere = |lender: &&Lender| {
            let place = lender.decision.place_id.as_ref().and_then(|id| places.get(id));
            let query = row.query().filter(|query| query.city != lender.decision.query.city);
            query.zip(place).is_some_and(|(query, place)| points_away(Part::City, query, place) == Some(true))
        };
        let twins = under(stored.cells_key.as_deref()).filter(|lender| !is_elsewhere(lender));
        let lenders: Vec<_> = under(row.lookup_id()).chain(twins).collect();
        let grounds = Grounds {
            row,
            settings: stored.settings,
            decision: decisions.get(&row.key),
            lenders: &lenders,
            lookup: lookup_of(stored),
            best_candidate: lookup_of(stored).and_then(best_of),
            followed: row.followed.as_ref().and_then(|followed| lookups.get(&followed.lookup_id)),
            before: &stored.shown,
        };
        grounds.answer()
    };
    Ok(rows.iter().map(answer).collect())
}

/// Settles the rows whose answers follow from these lookups.
pub async fn lookups(transaction: &mut Connection, lookup_ids: &[String]) -> Result<Settled> {
    let mut keys = transaction.row_keys(RowsWith::Lookup, lookup_ids).await?;
    keys.extend(transaction.row_keys(RowsWith::FollowedLookup, lookup_ids).await?);
    rows(transaction, &keys, &Author::RUN).await
}

/// Settles the rows that may have used these decisions, or may use them now.
pub async fn borrowers(transaction: &mut Connection, decisions: &[Decision], author: &Author) -> Result<Settled> {
    let lookup_ids: Vec<_> = decisions.iter().filter_map(|decision| decision.lends_to_lookup.clone()).collect();
    let cells_keys: Vec<_> = decisions.iter().filter_map(|decision| decision.lends_to_cells.clone()).collect();
    let mut keys = transaction.row_keys(RowsWith::Lookup, &lookup_ids).await?;
    keys.extend(transaction.row_keys(RowsWith::CellsKey, &cells_keys).await?);
    rows(transaction, &keys, author).await
}

pub async fn rows(transaction: &mut Connection, keys: &[String], author: &Author) -> Result<Settled> {
    settle(transaction, keys, author, false).await
}

/// The same for rows whose own decision has changed. That goes into the history even if the answer reads the same.
pub async fn decided_rows(transaction: &mut Connection, keys: &[String], author: &Author) -> Result<Settled> {
    settle(transaction, keys, author, true).await
}

async fn settle(transaction: &mut Connection, keys: &[String], author: &Author, is_news: bool) -> Result<Settled> {
    let mut settled = Settled::default();
    for keys in Vec::from_iter(keys.iter().cloned().collect::<BTreeSet<_>>()).chunks(ROWS_PER_READ) {
        let rows = transaction.rows_without_cells(keys).await?;
        let decisions = own_decisions(&rows, transaction.decisions(keys).await?);
        let answers = answers(transaction, &rows, &decisions).await?;
        let changed: Vec<_> =
            rows.iter().zip(&answers).filter(|(stored, now)| is_news || stored.shown != **now).collect();
        store(transaction, &changed, author, is_news).await?;
        let may_differ = |shown: &RowAnswer| shown.answer.place_id.is_some() || shown.answer.is_decided();
        let compared = rows.iter().zip(&answers).filter(|(stored, now)| may_differ(&stored.shown) || may_differ(now));
        differences::update(transaction, &compared.map(|(it, _)| it.row.key.clone()).collect::<Vec<_>>()).await?;
        for (stored, now) in changed {
            settled.needs_lookups |= now.needs_verdict && needed_lookup(&stored.shown) != needed_lookup(now);
            settled.borrowed += u64::from(has_borrowed(stored, now, &decisions));
        }
    }
    Ok(settled)
}

/// Whether the row has come to show another row's decision.
pub fn has_borrowed(stored: &StoredRow, now: &RowAnswer, decisions: &HashMap<String, Decision>) -> bool {
    now.answer.is_decided() && !stored.shown.answer.is_decided() && !decisions.contains_key(&stored.row.key)
}

fn needed_lookup(shown: &RowAnswer) -> Option<&String> {
    shown.lookup_id.as_ref().filter(|_| shown.needs_verdict)
}

async fn store(
    transaction: &mut Connection,
    changed: &[(&StoredRow, &RowAnswer)],
    author: &Author,
    is_news: bool,
) -> Result<()> {
    let (mut history, mut matched, mut waived, mut needed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (StoredRow { row, shown: before, .. }, now) in changed {
        let (old, new) = (&before.answer, &now.answer);
        let has_other_decider = (old.is_decided() || new.is_decided()) && old.decided_by != new.decided_by;
        if is_news || has_other_decider || old.status != new.status || old.place_id != new.place_id {
            matched.extend(new.place_id.clone());
            history.push(AnswerChange {
                row_key: row.key.clone(),
                changed_at: Utc::now(),
                author: author.clone(),
                old_status: old.status,
                new_status: new.status,
                old_place_id: old.place_id.clone(),
                new_place_id: new.place_id.clone(),
                reason_code: new.reason_code.clone(),
                ..AnswerChange::default()
            });
        }
        if before.needs_verdict != now.needs_verdict {
            waived.extend(needed_lookup(before).cloned());
            needed.extend(needed_lookup(now).cloned());
        }
    }
    transaction.put_answers(changed.iter().map(|(stored, now)| (stored.row.key.as_str(), *now)).collect()).await?;
    transaction.add_history(&history).await?;
    transaction.mark_restaurants(&matched).await?;
    transaction.waive_failures(&waived).await?;
    transaction.reopen_failures(&needed).await
}
