//! Which rows of a new load keep an answer although their lookup has changed.

use std::collections::HashMap;

use super::FINGERPRINT_PREFIX;
use crate::domain::failure::DatabaseError;
use crate::jobs::lookup::resolve::edits_agree;
use crate::reader::Layout;
use crate::store::{Input, NewRow, Store};

/// Compares a new load's rows with those of the load that it replaces.
pub struct Follower<'a> {
    store: &'a Store,
    earlier: &'a Input,
    place_source: String,
    /// The columns that the new load's queries are made of.
    searched: Vec<String>,
    /// The lookups that people decided in a released load, by their rows' keys. Read once.
    decided: Option<HashMap<String, String>>,
    has_marked: bool,
}

impl<'a> Follower<'a> {
    pub fn new(store: &'a Store, earlier: &'a Input, place_source: &str, layout: &Layout) -> Self {
        let searched =
            layout.recognised.iter().filter(|(role, _)| *role != "id").map(|(_, name)| name.clone()).collect();
        Self { store, earlier, place_source: place_source.into(), searched, decided: None, has_marked: false }
    }

    /// Such a load has no row ids.
    fn follows_released_load(&self) -> bool {
        !self.earlier.fingerprint.starts_with(FINGERPRINT_PREFIX)
    }

    /// Sets `earlier_lookup_id` in the rows that keep their answers.
    pub async fn mark(&mut self, rows: &mut [NewRow]) -> Result<(), DatabaseError> {
        if self.follows_released_load() { self.mark_reread(rows).await } else { self.mark_edited(rows).await }?;
        self.has_marked |= rows.iter().any(|row| row.earlier_lookup_id.is_some());
        Ok(())
    }

    /// A row with an id keeps its match while its edited cells agree with the place.
    async fn mark_edited(&self, rows: &mut [NewRow]) -> Result<(), DatabaseError> {
        let lookups: HashMap<_, _> =
            rows.iter().filter_map(|row| Some((row.id.as_deref()?, row.lookup.as_ref().ok()?.0.as_str()))).collect();
        if lookups.is_empty() {
            return Ok(());
        }
        let mut matches = self.store.matches_before_edits(self.earlier, &lookups).await?;
        for row in rows {
            if let Some(earlier) = row.id.as_ref().and_then(|id| matches.remove(id))
                && let Ok((_, query)) = &row.lookup
                // Another source's place is no answer.
                && earlier.query.lookup_id(&self.place_source) == earlier.lookup_id
                && edits_agree(&earlier.query, query, &earlier.place)
            {
                row.earlier_lookup_id = Some(earlier.lookup_id);
            }
        }
        Ok(())
    }

    /// A row that version 0.1 read differently keeps a person's decision. Any other answer gains from a new lookup.
    async fn mark_reread(&mut self, rows: &mut [NewRow]) -> Result<(), DatabaseError> {
        if self.decided.is_none() {
            let mut decided = self.store.decided_rows(self.earlier).await?;
            decided.retain(|row| row.query.lookup_id(&self.place_source) == row.lookup_id);
            let keyed = decided.iter().flat_map(|row| self.keys(&row.cells).map(|key| (key, row.lookup_id.clone())));
            self.decided = Some(keyed.collect());
        }
        let Some(decided) = self.decided.as_ref().filter(|decided| !decided.is_empty()) else { return Ok(()) };
        for row in rows {
            let Ok((id, _)) = &row.lookup else { continue };
            let earlier = self.keys(&row.cells).iter().find_map(|key| decided.get(key));
            row.earlier_lookup_id = earlier.filter(|earlier| *earlier != id).cloned();
        }
        Ok(())
    }

    /// What tells a row in both loads: all its text, or else the cells that are searched.
    fn keys(&self, cells: &[(String, String)]) -> [String; 2] {
        // Version 0.1 read 57100000001 in an XLS or ODS sheet as 0571-00000001, and cut cells at a comma after `\"`.
        let plain = |cell: &str| match cell.replace(['-', '(', ')', ' '], "").parse::<u64>() {
            Ok(number) => number.to_string(),
            Err(_) => cell.trim().replace(['\\', '"', ',', ';', '\t'], ""),
        };
        let searched = cells.iter().filter(|(column, _)| self.searched.contains(column));
        let searched = searched.flat_map(|(column, cell)| ["\0".into(), column.clone(), plain(cell)]);
        [cells.iter().map(|(_, cell)| plain(cell)).collect(), searched.collect()]
    }

    /// Call it when every row is stored, since rows that come to share a lookup may disagree.
    pub async fn copy_answers(self, load_id: u64) -> Result<(), DatabaseError> {
        if self.has_marked {
            self.store.copy_earlier_answers(load_id, self.follows_released_load()).await?;
        }
        Ok(())
    }
}
