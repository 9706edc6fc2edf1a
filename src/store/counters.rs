//! Monthly counts of paid calls.

use async_trait::async_trait;

use super::sql::{Sql, or_update, params, sql};
use super::{Result, Store};
use crate::gateway::{Counters, Grant};

/// Near the cap grants get small, so that no shard stops while others sit on the last calls.
const PARTS_OF_THE_REST: u64 = 32;

fn calls_in(meter: &str, month: &str) -> Sql {
    sql("SELECT calls AS n FROM quota_usage WHERE meter = $1 AND month = $2", params![meter, month])
}

impl Store {
    pub async fn quota_used(&self, meter: &str, month: &str) -> Result<u64> {
        self.count(calls_in(meter, month)).await
    }
}

#[async_trait]
impl Counters for Store {
    async fn reserve(&self, meter: &str, month: &str, wanted: u64, ceiling: Option<u64>) -> anyhow::Result<Grant> {
        let mut link = self.write().await?;
        let used = link.count(calls_in(meter, month)).await?;
        let calls =
            ceiling.map_or(wanted, |ceiling| wanted.min(ceiling.saturating_sub(used).div_ceil(PARTS_OF_THE_REST)));
        let row = params![meter, month, used + calls];
        link.insert("quota_usage (meter, month, calls)", vec![row], &or_update("(meter, month)", "calls")).await?;
        link.commit().await?;
        Ok(Grant { calls, month_total: used + calls })
    }

    async fn release(&self, meter: &str, month: &str, unused: u64) -> anyhow::Result<()> {
        let update = "UPDATE quota_usage SET calls = calls - $3 WHERE meter = $1 AND month = $2";
        self.execute(sql(update, params![meter, month, unused])).await?;
        Ok(())
    }
}
