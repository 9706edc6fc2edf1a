//! The table behind the view `differences`.

use super::sql::{Connection, Row, params, sql};
use super::{Result, Store};
use crate::domain::difference::{Difference, DifferenceCounts};

impl Connection {
    /// Makes `differences`, each with its row's key, all that the rows with `keys` have.
    pub async fn put_differences(&mut self, keys: &[String], differences: Vec<(&str, &Difference)>) -> Result<()> {
        self.execute_among("DELETE FROM row_differences", "row_key", keys).await?;
        let rows = differences.into_iter().map(|(key, Difference { field, kind, yours, found, metres })| {
            params![key, <&str>::from(field), <&str>::from(kind), yours, found, *metres]
        });
        self.insert("row_differences (row_key, field, kind, yours, found, metres)", rows.collect(), "").await
    }

    /// The keys of the rows that are matched to one of these places.
    pub async fn rows_showing(&mut self, place_ids: &[String]) -> Result<Vec<String>> {
        self.fetch_among("SELECT row_key FROM row_answers", "place_id", place_ids)
            .await?
            .iter()
            .map(Row::first)
            .collect()
    }

    /// The keys of a list's rows that have a place or a decision, by line.
    pub async fn answered_rows(&mut self, list: &str) -> Result<Vec<String>> {
        // The driver's rows take several times the memory of their keys, so they are read a page at a time.
        let query = "SELECT row_key, line FROM results
                     WHERE input = $1 AND line > $2 AND (place_id IS NOT NULL OR decided_by IN ('person', 'assistant'))
                     ORDER BY line LIMIT 2000";
        let (mut keys, mut line) = (Vec::new(), 0);
        loop {
            let rows = self.fetch(sql(query, params![list, line])).await?;
            let Some(last) = rows.last() else { return Ok(keys) };
            line = last.number("line")?;
            keys.extend(rows.iter().map(Row::first).collect::<Result<Vec<String>>>()?);
        }
    }

    pub async fn compared_with(&mut self, list_id: u64) -> Result<Option<String>> {
        Ok(self.texts(sql("SELECT compared_with FROM lists WHERE id = $1", params![list_id])).await?.pop())
    }
}

impl Store {
    pub async fn set_compared_with(&self, list_id: u64, digest: &str) -> Result<()> {
        self.execute(sql("UPDATE lists SET compared_with = $1 WHERE id = $2", params![digest, list_id])).await.map(drop)
    }

    /// The keys of some of the rows that have a difference in `field`, or in any, by line; and how many such rows there are.
    pub async fn differing_rows(
        &self,
        list: &str,
        field: Option<&str>,
        (offset, limit): (u64, u64),
    ) -> Result<(Vec<String>, u64)> {
        let query =
            "SELECT row_key, COUNT(*) OVER () AS n FROM differences WHERE input = $1 AND ($2 IS NULL OR field = $2)
                     GROUP BY line, row_key ORDER BY line LIMIT $3 OFFSET $4";
        let rows = self.fetch(sql(query, params![list, field, limit, offset])).await?;
        Ok((rows.iter().map(Row::first).collect::<Result<_>>()?, rows.first().map_or(Ok(0), |row| row.number("n"))?))
    }

    pub async fn difference_counts(&self, list: &str) -> Result<DifferenceCounts> {
        let query = "SELECT COUNT(*) FILTER (WHERE kind = 'blank') AS blank, COUNT(*) FILTER (WHERE kind = 'differs') AS differs
                     FROM differences WHERE input = $1";
        let rows = self.fetch(sql(query, params![list])).await?;
        let count = |kind| rows.first().map_or(Ok(0), |row| row.number(kind));
        Ok(DifferenceCounts { blank: count("blank")?, differs: count("differs")? })
    }
}
