//! The `lookups` table: each distinct query's verdict and candidates, and its trace.

use std::collections::HashMap;

use chrono::Utc;

use super::results::{answer_values, read_answer};
use super::sql::{Connection, Param, Row, or_update, params, sql};
use super::{Result, Store, stored_message};
use crate::domain::lookup::{LookupState, Loss, StoredLookup};
use crate::domain::trace::Step;

/// Every column of `lookups` but `id`, `keyword` and `query`.
const LOOKUP_COLUMNS: &str = "status, place_id, confidence, decided_by, reason, reason_code, reason_message, \
    former_place_id, former_reason, former_until, source, candidates, tokens, cost, \
    judged_with, rules_version, by_model, checked_at, wait_factor, search_again, run_id";

pub(super) fn read_state(row: &Row) -> Result<LookupState> {
    Ok(LookupState {
        judged_with: row.get::<Option<String>>("judged_with")?.unwrap_or_default(),
        rules_version: row.number("rules_version")?,
        by_model: row.get("by_model")?,
        facts_from: row.get("former_until")?,
        checked_at: row.get("checked_at")?,
        wait_factor: row.number("wait_factor")?,
        search_again: row.get("search_again")?,
        run_id: row.number("run_id")?,
    })
}

fn read_lookup(row: &Row) -> Result<StoredLookup> {
    let loss = match row.get::<Option<String>>("former_place_id")?.zip(row.get("former_until")?) {
        Some((place_id, found_at)) => Some(Loss { place_id, reason: row.json("former_reason")?, found_at }),
        None => None,
    };
    Ok(StoredLookup {
        id: row.get("id")?,
        source: row.get::<Option<String>>("source")?.unwrap_or_default(),
        query: row.json("query_text")?,
        outcome: read_answer(row)?,
        ranking: row.json::<Option<_>>("ranking")?.unwrap_or_default(),
        state: read_state(row)?,
        tokens: row.number("tokens")?,
        cost: row.get("cost")?,
        loss,
    })
}

fn values(lookup: &StoredLookup) -> Vec<Param> {
    let StoredLookup { id, source, query, outcome, ranking, state, loss, .. } = lookup;
    let mut values = Vec::from(params![id, &query.keyword, Param::json(query)]);
    values.extend(answer_values(outcome));
    values.extend(params![
        loss.as_ref().map(|loss| loss.place_id.as_str()),
        stored_message(loss.as_ref().map(|loss| &loss.reason)),
        state.facts_from.max(loss.as_ref().map(|loss| loss.found_at)),
    ]);
    values.extend(params![source, Param::json(ranking), lookup.tokens, lookup.cost]);
    values.extend(params![&state.judged_with, state.rules_version, state.by_model]);
    values.extend(params![state.checked_at, state.wait_factor, state.search_again, state.run_id]);
    values
}

impl Connection {
    /// By id, those that have been tried.
    pub async fn lookups(&mut self, ids: &[String]) -> Result<HashMap<String, StoredLookup>> {
        let select = "SELECT *, CAST(query AS TEXT) AS query_text, CAST(candidates AS TEXT) AS ranking FROM lookups";
        let rows = self.fetch_among(select, "id", ids).await?;
        rows.iter().map(|row| read_lookup(row).map(|lookup| (lookup.id.clone(), lookup))).collect()
    }

    /// The ids of the lookups whose verdict is this place.
    pub async fn lookups_matched_to(&mut self, place_id: &str) -> Result<Vec<String>> {
        self.texts(sql("SELECT id FROM lookups WHERE place_id = $1 ORDER BY id", params![place_id])).await
    }

    /// Those, and the lookups from whose candidates some row has guessed it.
    pub async fn lookups_relying_on(&mut self, place_id: &str) -> Result<Vec<String>> {
        let query = "SELECT id FROM lookups WHERE place_id = $1
                     UNION SELECT answer_lookup_id FROM row_answers WHERE place_id = $1 AND decided_by = 'guess'";
        self.texts(sql(query, params![place_id])).await
    }

    pub async fn put_lookups(&mut self, lookups: Vec<&StoredLookup>) -> Result<()> {
        let columns = format!("keyword, query, {LOOKUP_COLUMNS}");
        let rows = lookups.into_iter().map(values).collect();
        self.insert(&format!("lookups (id, {columns})"), rows, &or_update("(id)", &columns)).await
    }

    /// Each trace is a lookup's id and its steps as JSON.
    pub async fn put_traces(&mut self, traces: &[(String, String)]) -> Result<()> {
        let now = Utc::now();
        let rows = traces.iter().map(|(lookup_id, steps)| params![lookup_id, now, steps]).collect();
        self.insert("traces (lookup_id, stored_at, steps)", rows, &or_update("(lookup_id)", "stored_at, steps")).await
    }
}

impl Store {
    /// The lookups that `text` names: by keyword as typed or as cleaned, or by the start of their id.
    pub async fn find_lookup_ids(&self, text: &str) -> Result<Vec<String>> {
        let is_named = |id: &str| {
            format!("LOWER(query ->> 'keyword') = LOWER($1) OR LENGTH($1) >= 8 AND SUBSTR({id}, 1, LENGTH($1)) = $1")
        };
        let query = format!(
            "SELECT id FROM lookups WHERE {}
             UNION SELECT lookup_id FROM list_rows WHERE lookup_id IS NOT NULL AND (TRIM(keyword) = $1 OR {}) ORDER BY 1",
            is_named("id"),
            is_named("lookup_id")
        );
        self.texts(sql(query, params![text.trim()])).await
    }

    /// `None` once it has expired.
    pub async fn trace(&self, lookup_id: &str) -> Result<Option<Vec<Step>>> {
        let rows = self.fetch(sql("SELECT steps FROM traces WHERE lookup_id = $1", params![lookup_id])).await?;
        rows.first().map(|row| row.json("steps")).transpose()
    }
}
