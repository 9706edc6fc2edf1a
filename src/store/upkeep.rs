//! The age of what is stored: which times to believe, and pruning what has expired.

use chrono::{DateTime, Utc};

use super::sql::{Dialect, params, sql};
use super::{Result, Store};

/// Small enough that other writers never wait long.
const ROWS_PER_DELETE: u64 = 2000;
const PAGES_PER_VACUUM: u64 = 4000;

impl Store {
    /// Deletes cached replies, traces and unneeded places stored before `cutoff`. SQLite then gives the space back.
    pub async fn prune(&self, cutoff: DateTime<Utc>) -> Result<()> {
        for (table, key) in [("reply_cache", "digest"), ("traces", "lookup_id")] {
            let delete = format!(
                "DELETE FROM {table} WHERE {key} IN
                 (SELECT {key} FROM {table} WHERE stored_at < $1 ORDER BY stored_at LIMIT {ROWS_PER_DELETE})"
            );
            while self.execute(sql(&delete, params![cutoff])).await? == ROWS_PER_DELETE {}
        }
        self.prune_places(cutoff).await?;
        if self.dialect() == Dialect::Sqlite {
            let free_pages = self.count(sql("SELECT freelist_count AS n FROM pragma_freelist_count", [])).await?;
            for _ in 0..free_pages.div_ceil(PAGES_PER_VACUUM) {
                self.execute(sql(format!("PRAGMA incremental_vacuum({PAGES_PER_VACUUM})"), [])).await?;
            }
        }
        Ok(())
    }
}
