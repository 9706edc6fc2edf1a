//! The table `quota_shares`, and how much work a list has before it.

use chrono::{DateTime, Utc};

use super::sql::{Row, or_update, params, sql};
use super::{Result, Store};

/// What place searches are spent on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Purpose {
    #[default]
    NewRows,
    Refresh,
    Census,
}

/// What one list or census has spent on one purpose in a month, and still wants.
pub struct ShareUse {
    pub input: String,
    pub purpose: Purpose,
    pub calls: u64,
    /// 0 once its claim has lapsed.
    pub wanted: u64,
}

/// Places or lookups that were last checked in the same hour.
#[derive(Clone, Copy, Debug)]
pub struct Checked {
    pub at: DateTime<Utc>,
    pub count: u64,
    /// How many refresh periods they wait.
    pub wait_factor: u64,
}

/// The distinct lookups and places of a list's rows.
#[derive(Clone, Debug, Default)]
pub struct Workload {
    /// Lookups that have no answer yet.
    pub waiting: u64,
    pub matched: Vec<Checked>,
    /// Lookups that found nothing certain, and are searched for again.
    pub unsettled: Vec<Checked>,
}

const ROWS: &str = "FROM list_rows w LEFT JOIN row_answers a ON a.row_key = w.row_key
                    WHERE w.list_id = $1 AND w.removed_at IS NULL";
const HOUR: &str = "SUBSTR(CAST(checked_at AS TEXT), 1, 13)";

impl Store {
    pub async fn workload(&self, list_id: u64) -> Result<Workload> {
        let waiting =
            format!("SELECT COUNT(DISTINCT w.lookup_id) AS n {ROWS} AND COALESCE(a.status, 'pending') = 'pending'");
        let matched = format!(
            "SELECT MAX(checked_at) AS at, COUNT(*) AS n, CAST(1 AS BIGINT) AS wait_factor FROM places
             WHERE id IN (SELECT a.place_id {ROWS}) GROUP BY {HOUR}"
        );
        let unsettled = format!(
            "SELECT MAX(checked_at) AS at, COUNT(*) AS n, wait_factor FROM lookups
             WHERE checked_at IS NOT NULL AND id IN (SELECT a.answer_lookup_id {ROWS} AND a.needs_verdict
                 AND (a.status IN ('ambiguous', 'not_found') OR a.decided_by = 'guess'))
             GROUP BY {HOUR}, wait_factor"
        );
        let read = |row: &Row| {
            Ok(Checked { at: row.get("at")?, count: row.number("n")?, wait_factor: row.number("wait_factor")? })
        };
        Ok(Workload {
            waiting: self.count(sql(waiting, params![list_id])).await?,
            matched: self.fetch(sql(matched, params![list_id])).await?.iter().map(read).collect::<Result<_>>()?,
            unsettled: self.fetch(sql(unsettled, params![list_id])).await?.iter().map(read).collect::<Result<_>>()?,
        })
    }

    pub async fn share_uses(&self, month: &str) -> Result<Vec<ShareUse>> {
        let query = "SELECT input, purpose, calls, CASE WHEN wanted_until > $2 THEN wanted END AS wanted
                     FROM quota_shares WHERE month = $1";
        let read = |row: &Row| {
            Ok(ShareUse {
                input: row.get("input")?,
                purpose: row.word("purpose")?.unwrap_or_default(),
                calls: row.number("calls")?,
                wanted: row.number("wanted")?,
            })
        };
        self.fetch(sql(query, params![month, Utc::now()])).await?.iter().map(read).collect()
    }

    /// The searches that a list's new rows have taken so far, and how many lookups those settled.
    pub async fn searches_of_new_rows(&self, input: &str) -> Result<(u64, u64)> {
        let query = "SELECT CAST(SUM(calls) AS BIGINT) AS calls, CAST(SUM(lookups) AS BIGINT) AS lookups
                     FROM quota_shares WHERE input = $1 AND lookups > 0";
        let rows = self.fetch(sql(query, params![input])).await?;
        rows.first().map_or(Ok((0, 0)), |row| Ok((row.number("calls")?, row.number("lookups")?)))
    }

    pub async fn add_share_use(
        &self,
        input: &str,
        month: &str,
        purpose: Purpose,
        calls: u64,
        lookups: u64,
    ) -> Result<()> {
        let upsert = "INSERT INTO quota_shares AS earlier (input, month, purpose, calls, lookups) VALUES ($1, $2, $3, $4, $5)
                      ON CONFLICT (input, month, purpose)
                      DO UPDATE SET calls = earlier.calls + excluded.calls, lookups = earlier.lookups + excluded.lookups";
        self.execute(sql(upsert, params![input, month, <&str>::from(purpose), calls, lookups])).await.map(drop)
    }

    /// Each claim is a month, a purpose and the searches wanted. They replace the earlier ones, and lapse at `until`.
    pub async fn put_claims(&self, input: &str, claims: &[(String, Purpose, u64)], until: DateTime<Utc>) -> Result<()> {
        self.transaction(|mut connection| async move {
            connection.execute(sql("UPDATE quota_shares SET wanted = 0 WHERE input = $1", params![input])).await?;
            let rows = claims.iter().filter(|(.., wanted)| *wanted > 0);
            let rows =
                rows.map(|(month, purpose, wanted)| params![input, month, <&str>::from(*purpose), *wanted, until]);
            let again = or_update("(input, month, purpose)", "wanted, wanted_until");
            connection
                .insert("quota_shares (input, month, purpose, wanted, wanted_until)", rows.collect(), &again)
                .await?;
            connection.commit().await
        })
        .await
    }
}
