//! The table `audit_rows`: each list's latest sample.

use chrono::Utc;

use super::sql::{Connection, Param, Row, params, sql};
use super::{Input, Result, Store, StoredRow};
use crate::domain::audit::{Audit, Share};
use crate::domain::decision::Decision;

/// A row's automatic match when it was drawn.
pub struct Drawn {
    pub row_key: String,
    lookup_id: String,
    place_id: String,
    decided_by: String,
}

impl Store {
    /// At most `size` of the list's automatic matches, in random order, and how many it has.
    pub async fn draw_matches(&self, list: &str, size: u64) -> Result<(Vec<Drawn>, u64)> {
        let query = "SELECT row_key, lookup_id, place_id, decided_by, COUNT(*) OVER () AS n FROM results
                     WHERE input = $1 AND status = 'matched' AND decided_by NOT IN ('person', 'assistant')
                     ORDER BY RANDOM() LIMIT $2";
        let rows = self.fetch(sql(query, params![list, size])).await?;
        let read = |row: &Row| {
            let (row_key, lookup_id) = (row.get("row_key")?, row.get("lookup_id")?);
            Ok(Drawn { row_key, lookup_id, place_id: row.get("place_id")?, decided_by: row.get("decided_by")? })
        };
        Ok((rows.iter().map(read).collect::<Result<_>>()?, rows.first().map_or(Ok(0), |row| row.number("n"))?))
    }

    /// Replaces the list's sample.
    pub async fn put_sample(&self, list: &Input, sample: &[Drawn], matches: u64) -> Result<()> {
        self.transaction(|mut connection| async move {
            connection.execute(sql("DELETE FROM audit_rows WHERE list_id = $1", params![list.id])).await?;
            let now = Utc::now();
            let rows = sample.iter().zip(1_u64..).map(|(Drawn { row_key, lookup_id, place_id, decided_by }, turn)| {
                params![row_key, list.id, turn, now, matches, lookup_id, place_id, decided_by]
            });
            let target = "audit_rows (row_key, list_id, turn, drawn_at, matches, lookup_id, place_id, decided_by)";
            connection.insert(target, rows.collect(), "").await?;
            connection.commit().await
        })
        .await
    }

    /// The keys of the sampled rows that are still in the list and unchecked, in the order in which they were drawn.
    pub async fn unchecked_rows(&self, list: &Input) -> Result<Vec<String>> {
        let query = "SELECT a.row_key FROM audit_rows a JOIN list_rows w ON w.row_key = a.row_key
                     WHERE a.list_id = $1 AND a.is_right IS NULL AND w.removed_at IS NULL ORDER BY a.turn";
        self.texts(sql(query, params![list.id])).await
    }

    pub async fn audit(&self, list: &Input) -> Result<Audit> {
        let query = "SELECT decided_by, drawn_at, matches, COUNT(*) AS sampled, COUNT(is_right) AS checked,
                            COUNT(*) FILTER (WHERE is_right) AS n
                     FROM audit_rows WHERE list_id = $1 GROUP BY decided_by, drawn_at, matches";
        let mut audit = Audit::default();
        for row in self.fetch(sql(query, params![list.id])).await? {
            let (sampled, checked, right) = (row.number("sampled")?, row.number("checked")?, row.number("n")?);
            let whole = audit.whole;
            audit.whole = Share::new(whole.sampled + sampled, whole.checked + checked, whole.right + right);
            audit.by.insert(row.get("decided_by")?, Share::new(sampled, checked, right));
            (audit.drawn_at, audit.matches) = (row.get("drawn_at")?, row.number("matches")?);
        }
        Ok(audit)
    }
}

impl Connection {
    /// Notes a person's decision on this row, if it is sampled and still asks or shows what it did then.
    /// With none, the row is unchecked again.
    pub async fn note_check(&mut self, stored: &StoredRow, check: Option<&Decision>) -> Result<()> {
        let update = "UPDATE audit_rows SET is_right = (place_id = $4)
                      WHERE row_key = $1 AND (lookup_id = $2 OR place_id = $3)";
        let chosen = Param::from(check.map(|check| check.place_id.as_deref().unwrap_or_default()));
        let row = params![&stored.row.key, stored.row.lookup_id(), &stored.shown.answer.place_id];
        self.execute(sql(update, row.into_iter().chain([chosen]))).await.map(drop)
    }
}
