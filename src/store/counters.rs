//! What processes share about each service: the monthly count of calls, and the schedule of the next ones.

use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::sql::{Dialect, Sql, or_update, params, retry_while_locked, sql};
use super::{Result, Store};
use crate::domain::failure::Service;
use crate::services::gateway::{Ask, Counters, Grant, Schedule};

/// Near the cap grants get small, so that no shard stops while others sit on the last calls.
const PARTS_OF_THE_REST: u64 = 32;

/// A booking that seems to have been made this many seconds from now is void: the clock has been set back.
const CLOCK_TOLERANCE: u32 = 2;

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
    async fn used(&self, meter: &str, month: &str) -> Result<u64> {
        self.quota_used(meter, month).await
    }

    async fn reserve(&self, meter: &str, month: &str, ask: Ask) -> anyhow::Result<Grant> {
        let Ask { wanted, ceiling, key_total } = ask;
        let grant = self.transaction(|mut connection| async move {
            let own = connection.count(calls_in(meter, month)).await?;
            let used = own.max(key_total);
            let calls =
                ceiling.map_or(wanted, |ceiling| wanted.min(ceiling.saturating_sub(used).div_ceil(PARTS_OF_THE_REST)));
            let row = params![meter, month, own + calls];
            connection
                .insert("quota_usage (meter, month, calls)", vec![row], &or_update("(meter, month)", "calls"))
                .await?;
            connection.commit().await?;
            Ok(Grant { calls, month_total: used + calls, elsewhere: used - own })
        });
        Ok(grant.await?)
    }

    async fn release(&self, meter: &str, month: &str, unused: u64) -> anyhow::Result<()> {
        let update = "UPDATE quota_usage SET calls = calls - $3 WHERE meter = $1 AND month = $2";
        self.execute(sql(update, params![meter, month, unused])).await?;
        Ok(())
    }
}

#[async_trait]
impl Schedule for Store {
    /// Goes by the database's clock, on which hosts agree.
    async fn book(&self, service: Service, calls: u32, period: Duration) -> anyhow::Result<Duration> {
        let is_sqlite = self.dialect() == Dialect::Sqlite;
        let now = self.dialect().epoch_seconds(if is_sqlite { "'now'" } else { "clock_timestamp()" });
        let upsert = format!(
            "INSERT INTO call_schedule AS earlier (service, last_slot, booked) VALUES ($1, {now} + $3, {now})
             ON CONFLICT (service) DO UPDATE SET booked = excluded.booked, last_slot = CASE
                 WHEN earlier.last_slot + $2 > excluded.booked AND earlier.booked < excluded.booked + {CLOCK_TOLERANCE}
                 THEN earlier.last_slot + $2 + $3 ELSE excluded.last_slot END
             RETURNING last_slot - $3 - booked AS wait"
        );
        let statement = || async {
            // One statement is atomic, so on Postgres it need not wait for the other writers.
            let mut connection = if is_sqlite { self.write().await? } else { self.reader().await? };
            let (period, span) = (period.as_secs_f64(), (period * (calls - 1)).as_secs_f64());
            let rows = connection.fetch(sql(&upsert, params![service.code(), period, span])).await?;
            let booked_at = Instant::now();
            connection.commit().await?;
            Ok((booked_at, rows.first().map(|row| row.get::<f64>("wait")).transpose()?))
        };
        let (booked_at, wait) = retry_while_locked(statement).await?;
        // A slow commit must not push these calls into the slots of the next process.
        let wait = Duration::try_from_secs_f64(wait.unwrap_or_default()).unwrap_or_default();
        Ok(wait.saturating_sub(booked_at.elapsed()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Location;

    #[tokio::test]
    async fn bookings_follow_each_other_unless_the_clock_was_set_back() {
        let folder = tempfile::tempdir().unwrap();
        let (store, _) = Store::open_or_create(&Location::Sqlite(folder.path().join("test.db"))).await.unwrap();
        let hours_to_wait = async |service, calls| {
            (store.book(service, calls, Duration::from_hours(1)).await.unwrap().as_secs() + 1800) / 3600
        };
        assert_eq!(hours_to_wait(Service::Web, 3).await, 0);
        assert_eq!(hours_to_wait(Service::Web, 1).await, 3);
        assert_eq!(hours_to_wait(Service::Web, 1).await, 4);
        assert_eq!(hours_to_wait(Service::Model, 1).await, 0);

        store.execute(sql("UPDATE call_schedule SET booked = booked + 3600", [])).await.unwrap();
        assert_eq!(hours_to_wait(Service::Web, 1).await, 0);
    }
}
