//! One chunk of a load, worked out against the decisions as they are now. It writes nothing.

use std::collections::{BTreeSet, HashMap};

use super::carry;
use super::pairing::Pair;
use super::plan::{ChangedRows, LoadCounts, Plan};
use crate::domain::answer::RowAnswer;
use crate::domain::decision::Decision;
use crate::domain::failure::DatabaseError;
use crate::domain::lookup::StoredLookup;
use crate::domain::place::Place;
use crate::domain::row::{Cells, Followed, ListRow, RowKeys};
use crate::matching::edits::set_lending;
use crate::store::{Connection, StoredRow};

#[derive(Default)]
pub struct Chunk {
    /// The list's rows as they will be, with what each shows until now.
    pub rows: Vec<StoredRow>,
    /// Their own decisions as they will be, by row key.
    pub decisions: HashMap<String, Decision>,
    /// The rows that must be written, including those that went.
    pub written: Vec<ListRow>,
    /// Each decision that changes, before and after.
    pub changed: Vec<(Option<Decision>, Option<Decision>)>,
    /// Decisions on single lookups that rows have taken.
    pub taken: Vec<Decision>,
    /// Verdicts of an earlier version, under the ids that their rows have now.
    pub inherited: Vec<StoredLookup>,
    pub examples: ChangedRows,
}

/// What the database holds of the rows of a chunk.
struct Past {
    /// By row key. It includes the rows of other lists that an export's `enrich_row_key` names.
    rows: HashMap<String, StoredRow>,
    /// By row key and source.
    decisions: HashMap<(String, String), Decision>,
    /// The decisions that are lent to the cells which edited rows had.
    lent: Vec<Decision>,
    unlisted: Vec<Decision>,
    lookups: HashMap<String, StoredLookup>,
    places: HashMap<String, Place>,
}

impl Past {
    async fn read(connection: &mut Connection, pairs: &[Pair]) -> Result<Self, DatabaseError> {
        let key_of =
            |pair: &Pair| pair.old.as_ref().or(pair.new.as_ref()).map(|row| row.key.clone()).unwrap_or_default();
        let keys: Vec<_> = pairs.iter().map(key_of).filter(|key| !key.is_empty()).collect();
        let rows: HashMap<_, _> =
            connection.rows(&keys).await?.into_iter().map(|it| (it.row.key.clone(), it)).collect();
        let decisions = connection.decisions(&keys).await?;
        let asked: BTreeSet<_> =
            pairs.iter().filter_map(|pair| Some(pair.new.as_ref()?.lookup_id()?.to_owned())).collect();
        let unlisted = connection.unlisted_decisions(&Vec::from_iter(asked)).await?;

        let both = || pairs.iter().filter_map(|pair| rows.get(&key_of(pair)).zip(pair.new.as_ref()));
        let decided = both().filter(|(stored, _)| stored.shown.answer.is_decided());
        let cells_keys: Vec<_> = decided.filter_map(|(stored, _)| stored.cells_key.clone()).collect();
        let lent: Vec<_> = connection.lenders(&[], &cells_keys).await?.into_iter().map(|it| it.decision).collect();
        let asked_anew = both().filter(|(stored, new)| stored.row.lookup_id() != new.lookup_id());
        let (mut lookup_ids, mut place_ids) = (Vec::new(), Vec::new());
        for (stored, new) in asked_anew {
            lookup_ids.extend(stored.shown.lookup_id.as_deref().into_iter().chain(new.lookup_id()).map(str::to_owned));
            place_ids.extend(stored.shown.answer.place_id.clone());
        }
        place_ids.extend(decisions.iter().chain(&unlisted).chain(&lent).filter_map(|it| it.place_id.clone()));
        Ok(Self {
            lookups: connection.lookups(&lookup_ids).await?,
            places: connection.places(&place_ids).await?,
            decisions: decisions.into_iter().map(|it| ((it.row_key.clone(), it.source.clone()), it)).collect(),
            rows,
            lent,
            unlisted,
        })
    }

    fn decision(&self, key: &str, source: &str) -> Option<&Decision> {
        self.decisions.get(&(key.into(), source.into()))
    }

    fn place_of(&self, decision: &Decision) -> Option<&Place> {
        self.places.get(decision.place_id.as_ref()?)
    }

    /// The match that `row`, which was `earlier`, keeps at no cost.
    fn followed(&self, StoredRow { row: earlier, shown, .. }: &StoredRow, row: &ListRow) -> Option<Followed> {
        if earlier.lookup_id() == row.lookup_id() {
            return earlier.followed.clone();
        }
        let place_id =
            shown.answer.place_id.as_ref().filter(|_| !shown.answer.is_decided() && !shown.answer.is_guess());
        carry::followed(earlier, row, self.lookups.get(shown.lookup_id.as_ref()?)?, self.places.get(place_id?)?)
    }

    /// The verdict that `row` takes over, if it has not been asked yet.
    fn inherited_verdict(&self, earlier: &StoredRow, row: &ListRow) -> Option<StoredLookup> {
        let is_new = earlier.row.lookup_id() != row.lookup_id() && !self.lookups.contains_key(row.lookup_id()?);
        carry::inherited(&earlier.row, row, self.lookups.get(earlier.shown.lookup_id.as_ref()?).filter(|_| is_new)?)
    }

    /// The decision that `earlier` showed as the same customer as another row. It becomes `row`'s own once their cells differ.
    fn inherited(&self, earlier: &StoredRow, row: &ListRow) -> Option<Decision> {
        let is_shown = |lent: &&Decision| {
            let answer = &earlier.shown.answer;
            answer.is_decided() && lent.lends_to_cells == earlier.cells_key && lent.place_id == answer.place_id
        };
        let decision = self.decision(&earlier.row.key, &row.source).or_else(|| self.lent.iter().find(is_shown))?;
        let is_still_lent = decision.set_aside.is_none()
            && decision.lends_to_cells.is_some()
            && decision.lends_to_cells == row.cells_key();
        (decision.source == row.source && !is_still_lent)
            .then(|| Decision { row_key: row.key.clone(), ..decision.clone() })
    }

    /// The decision on a single lookup that `row` asks, as it is and as the row's own.
    fn waiting_for(&self, row: &ListRow) -> Option<(&Decision, Decision)> {
        let question = row.lookup.as_ref()?;
        let single = self.unlisted.iter().find(|single| single.lookup_id == question.id)?;
        let mut own = Decision {
            row_key: row.key.clone(),
            source: row.source.clone(),
            query: question.query.clone(),
            cells: row.cells.clone(),
            ..single.clone()
        };
        set_lending(&mut own, row, self.place_of(single));
        Some((single, own))
    }
}

impl Plan {
    /// Gives new rows their keys, and carries decisions and matches through the edits.
    pub async fn work_out(
        &self,
        connection: &mut Connection,
        pairs: Vec<Pair>,
        keys: &mut RowKeys,
        counts: &mut LoadCounts,
    ) -> Result<Chunk, DatabaseError> {
        let (past, mut chunk) = (Past::read(connection, &pairs).await?, Chunk::default());
        for Pair { old, new, doubt } in pairs {
            let was_decided = old.as_ref().is_some_and(|old| past.decision(&old.key, &old.source).is_some());
            let before = *counts;
            let Some(mut row) = new else {
                counts.removed += 1;
                counts.removed_with_decision += u64::from(was_decided);
                if let Some(old) = old {
                    chunk.examples.note(&old, before, *counts);
                    chunk.written.push(ListRow { removed_at: Some(self.list.loaded_at), ..old });
                }
                continue;
            };
            let earlier = past.rows.get(&old.as_ref().unwrap_or(&row).key);
            row.key = old.as_ref().map_or_else(|| keys.take(), |old| old.key.clone());
            row.generation = old.as_ref().map_or(0, |old| old.generation + u64::from(doubt.is_some()));
            row.followed = earlier.filter(|_| doubt.is_none()).and_then(|earlier| past.followed(earlier, &row));
            chunk.inherited.extend(earlier.and_then(|earlier| past.inherited_verdict(earlier, &row)));
            let is_newly_followed = earlier.is_some_and(|earlier| earlier.row.lookup_id() != row.lookup_id());
            counts.followed += u64::from(is_newly_followed && row.followed.is_some());
            self.carry_decision(&past, earlier, &row, doubt.as_ref(), &mut chunk, counts);

            let is_decided = chunk.decisions.contains_key(&row.key);
            match &old {
                None => counts.added += 1,
                Some(ListRow { removed_at: Some(_), .. }) => {
                    counts.added += 1;
                    counts.resumed += u64::from(is_decided);
                }
                Some(old) if old.cells == row.cells => counts.kept += 1,
                Some(_) => counts.edited += 1,
            }
            chunk.examples.note(&row, before, *counts);
            counts.resting += u64::from(was_decided && old.as_ref().is_some_and(|old| old.source != row.source));
            let shown = earlier.filter(|_| old.is_some()).map_or_else(RowAnswer::default, |it| it.shown.clone());
            if !old.is_some_and(|old| is_same(&old, &row)) {
                chunk.written.push(row.clone());
            }
            chunk.rows.push(StoredRow { row, shown, settings: self.list.settings, ..StoredRow::default() });
        }
        chunk.inherited.sort_by(|one, other| one.id.cmp(&other.id));
        chunk.inherited.dedup_by(|one, other| one.id == other.id);
        Ok(chunk)
    }

    fn carry_decision(
        &self,
        past: &Past,
        earlier: Option<&StoredRow>,
        row: &ListRow,
        doubt: Option<&Cells>,
        chunk: &mut Chunk,
        counts: &mut LoadCounts,
    ) {
        let own = past.decision(&row.key, &row.source).cloned();
        let is_inherited = own.is_none();
        let before = own.or_else(|| past.inherited(earlier?, row));
        let is_edited = earlier.is_some_and(|it| it.row.cells != row.cells || it.row.lookup_id() != row.lookup_id());
        let mut after = match before.clone() {
            Some(decision) if is_edited => {
                let place = past.place_of(&decision);
                carry::decision(decision, row, doubt, place, &self.recognised, self.list.loaded_at)
            }
            unchanged => unchanged,
        };
        if let Some(before) = &before {
            counts.ended += u64::from(after.is_none());
            let is_set_aside = after.as_ref().is_some_and(|after| after.set_aside.is_some());
            counts.set_aside += u64::from(before.set_aside.is_none() && is_set_aside);
        }
        if let (None, Some((single, own))) = (&after, past.waiting_for(row)) {
            after = Some(own);
            chunk.taken.push(single.clone());
            counts.borrowed += 1;
        }
        if before != after || is_inherited && after.is_some() {
            chunk.changed.push((before, after.clone()));
        }
        chunk.decisions.extend(after.map(|decision| (row.key.clone(), decision)));
    }
}

/// A problem is compared by its words, since its stored form orders the arguments differently.
fn is_same(old: &ListRow, new: &ListRow) -> bool {
    let words = |row: &ListRow| row.problem.as_ref().map(ToString::to_string);
    words(old) == words(new) && *old == ListRow { problem: old.problem.clone(), ..new.clone() }
}
