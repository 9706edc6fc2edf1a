//! Which rows of a new load keep an answer although their lookup has changed.

use std::collections::HashMap;

use super::FINGERPRINT_PREFIX;
use crate::domain::failure::DatabaseError;
use crate::domain::query::Query;
use crate::resolve::edits_agree;
use crate::store::{Input, NewRow, Store};

/// Compares a new load's rows with those of the load that it replaces.
pub struct Follower<'a> {
    store: &'a Store,
    earlier: &'a Input,
    place_source: String,
    has_marked: bool,
}

impl<'a> Follower<'a> {
    pub fn new(store: &'a Store, earlier: &'a Input, place_source: &str) -> Self {
        Self { store, earlier, place_source: place_source.into(), has_marked: false }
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
    async fn mark_reread(&self, rows: &mut [NewRow]) -> Result<(), DatabaseError> {
        let mut decided = self.store.decided_lookups(self.earlier).await?;
        decided.retain(|(id, query)| query.lookup_id(&self.place_source) == *id);
        let unmasked = decided.iter().map(|(id, query)| (self.unmasked_key(query), id));
        let by_key: HashMap<_, _> = unmasked.chain(decided.iter().map(|(id, _)| (id.clone(), id))).collect();
        for row in rows {
            let Ok((id, query)) = &row.lookup else { continue };
            let released = row.released_query.as_ref().unwrap_or(query);
            let earlier = by_key.get(&released.lookup_id(&self.place_source));
            let earlier = earlier.or_else(|| by_key.get(&self.unmasked_key(released))).copied();
            row.earlier_lookup_id = earlier.filter(|earlier| *earlier != id).cloned();
        }
        Ok(())
    }

    /// Version 0.1 read a number in an XLS or ODS sheet as it is displayed, such as 57100000001 as 0571-00000001.
    fn unmasked_key(&self, query: &Query) -> String {
        let digits =
            |phone: &str| phone.chars().filter(char::is_ascii_digit).skip_while(|&digit| digit == '0').collect();
        Query { phone: query.phone.as_deref().map(digits), ..query.clone() }.lookup_id(&self.place_source)
    }

    /// Call it when every row is stored, since rows that come to share a lookup may disagree.
    pub async fn copy_answers(self, load_id: u64) -> Result<(), DatabaseError> {
        if self.has_marked {
            self.store.copy_earlier_answers(load_id, self.follows_released_load()).await?;
        }
        Ok(())
    }
}
