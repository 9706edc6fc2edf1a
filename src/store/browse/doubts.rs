//! The lookups of a list that wait for a person.

use super::{BrowsedRow, Scope};
use crate::store::sql::{params, sql};
use crate::store::{Input, Result, Store};

const IS_DOUBT: &str =
    "(status IN ('ambiguous', 'not_found') AND COALESCE(decided_by, '') <> 'person' OR decided_by = 'guess')";
const QUEUE_LENGTH: u64 = 50;

impl Store {
    /// A repeated row counts once.
    pub async fn doubt_count(&self, list: &str) -> Result<u64> {
        let query = format!("SELECT COUNT(DISTINCT lookup_id) AS n FROM results WHERE input = $1 AND {IS_DOUBT}");
        self.count(sql(query, params![list])).await
    }

    /// The first ids and their total. Choices among candidates come first, and among them the likeliest.
    pub async fn next_doubts(&self, list: &str, except: Vec<String>) -> Result<(Vec<String>, u64)> {
        let query = format!(
            "SELECT lookup_id, COUNT(*) OVER () AS n
             FROM (SELECT lookup_id, status, MIN(line) AS line FROM results
                   WHERE input = $1 AND {IS_DOUBT} AND NOT {} GROUP BY lookup_id, status) doubt
             ORDER BY status = 'not_found',
                      (SELECT probability FROM candidates c WHERE c.lookup_id = doubt.lookup_id AND c.rank = 1) DESC NULLS LAST,
                      line
             LIMIT {QUEUE_LENGTH}",
            self.dialect().among("lookup_id", 2)
        );
        let rows = self.fetch(sql(query, params![list, except])).await?;
        let total = rows.first().map_or(Ok(0), |row| row.number("n"))?;
        Ok((rows.iter().map(|row| row.get("lookup_id")).collect::<Result<_>>()?, total))
    }

    /// The first row of a list that asks for a lookup, with its filled cells in the file's order.
    pub async fn first_row_of(
        &self,
        list: &Input,
        lookup_id: &str,
    ) -> Result<Option<(BrowsedRow, Vec<(String, String)>)>> {
        let query = "SELECT w.line, CAST(w.cells AS TEXT) AS cells
                     FROM input_lookups k JOIN input_rows w ON w.load_id = k.load_id AND w.line = k.line
                     WHERE k.load_id = $1 AND k.lookup_id = $2";
        let Some(found) = self.fetch(sql(query, params![list.load_id, lookup_id])).await?.pop() else {
            return Ok(None);
        };
        let filled = list.cells_of(&found)?.into_iter().filter(|(_, cell)| !cell.trim().is_empty()).collect();
        let query = format!("{} WHERE line = $2 AND lookup_id = $3", Scope::List(list.name.clone()).select());
        let row = self.fetch(sql(query, params![&list.name, found.number("line")?, lookup_id])).await?.pop();
        row.map(|row| Ok((BrowsedRow::read(&row)?, filled))).transpose()
    }
}
