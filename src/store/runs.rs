//! The `runs` table, and who may start a run.

use chrono::{DateTime, TimeDelta, Utc};

use super::sql::{Connection, Row, params, sql};
use super::{Lock, Result, Store, read_message, stored_message};
use crate::domain::failure::DatabaseError;
use crate::domain::period::latest_credible_time;
use crate::domain::run::{Run, RunUsage, StatusCounts};
use crate::domain::shard::Shard;

/// Locks are probed only under this one, so that a probe is never mistaken for a live run.
const ADMISSION: &str = "admission";

/// Whether something may go ahead on an input.
pub enum Admission<T> {
    Granted(T),
    /// This run is alive and in the way.
    Overlaps(Box<Run>),
}

fn run_lock(input: &str, shard: Shard) -> String {
    format!("run {shard} {input}")
}

fn lock_of(run: &Run) -> String {
    run_lock(run.input.as_deref().unwrap_or_default(), shard_of(run))
}

fn shard_of(run: &Run) -> Shard {
    run.shard.as_deref().and_then(|text| text.parse().ok()).unwrap_or_default()
}

impl Store {
    /// Registers a run and takes its lock, unless it would overlap a live one.
    pub async fn begin_run(&self, input: &str, shard: Option<Shard>) -> Result<Admission<(Run, Lock)>> {
        let share = shard.unwrap_or_default();
        let admission = self.wait_for_lock(ADMISSION).await?;
        let rival = self.live_runs_of(input).await?.into_iter().find(|live| shard_of(live).overlaps(share));
        let outcome = if let Some(rival) = rival {
            Admission::Overlaps(Box::new(rival))
        } else {
            // Free, unless a run that has recorded its end is still closing.
            let lock = self.wait_for_lock(&run_lock(input, share)).await?;
            let shard = shard.map(|shard| shard.to_string());
            let mut run = Run { input: Some(input.into()), shard, started_at: Utc::now(), ..Run::default() };
            run.id = self.insert_run(&run).await?;
            Admission::Granted((run, lock))
        };
        admission.release().await?;
        Ok(outcome)
    }

    /// Does `work` unless a run is working on `input`, and lets none begin meanwhile.
    pub async fn unless_running<T, E: From<DatabaseError>>(
        &self,
        input: &str,
        work: impl Future<Output = std::result::Result<T, E>>,
    ) -> std::result::Result<Admission<T>, E> {
        let admission = self.wait_for_lock(ADMISSION).await?;
        if let Some(rival) = self.live_runs_of(input).await?.pop() {
            return Ok(Admission::Overlaps(Box::new(rival)));
        }
        let loading = self.lock_for_loading(input).await?;
        let outcome = work.await?;
        admission.release().await?;
        loading.release().await?;
        Ok(Admission::Granted(outcome))
    }

    /// Forgets a list or removes a census.
    pub async fn forget_input(&self, input: &str) -> Result<()> {
        self.forget_list(input).await?;
        self.delete_census(input).await?;
        self.put_claims(input, &[], Utc::now()).await
    }

    /// Also marks every unfinished run whose lock is free, of any input, as dead.
    async fn live_runs_of(&self, input: &str) -> Result<Vec<Run>> {
        // A single lookup holds no lock, and never lasts a day.
        let mark = "UPDATE runs SET ended_at = $1, end_reason = 'dead' WHERE ended_at IS NULL AND input IS NULL AND started_at < $2";
        self.execute(sql(mark, params![Utc::now(), Utc::now() - TimeDelta::days(1)])).await?;
        let mut live = Vec::new();
        for run in self.unended_runs().await? {
            let its_input = run.input.as_deref().unwrap_or_default();
            match self.try_lock(&lock_of(&run)).await? {
                Some(free) => {
                    let mark = "UPDATE runs SET ended_at = $1, end_reason = 'dead' WHERE id = $2 AND ended_at IS NULL";
                    if self.execute(sql(mark, params![Utc::now(), run.id])).await? > 0 {
                        tracing::warn!("{}", msg!("run-died", id = run.id, name = its_input));
                    }
                    free.release().await?;
                }
                None if its_input == input => live.push(run),
                None => {}
            }
        }
        Ok(live)
    }

    /// The runs of lists and censuses that hold their lock. It writes nothing.
    pub async fn live_runs(&self) -> Result<Vec<Run>> {
        let mut live = Vec::new();
        let unended = self.unended_runs().await?;
        if !unended.is_empty() {
            let admission = self.wait_for_lock(ADMISSION).await?;
            for run in unended {
                match self.try_lock(&lock_of(&run)).await? {
                    Some(free) => free.release().await?,
                    None => live.push(run),
                }
            }
            admission.release().await?;
        }
        Ok(live)
    }

    async fn unended_runs(&self) -> Result<Vec<Run>> {
        let query = "SELECT * FROM runs WHERE ended_at IS NULL AND input IS NOT NULL ORDER BY id";
        self.fetch(sql(query, [])).await?.iter().map(read_run).collect()
    }

    /// Returns the new run's id.
    pub async fn insert_run(&self, run: &Run) -> Result<u64> {
        let insert = "INSERT INTO runs (input, shard, started_at) VALUES ($1, $2, $3) RETURNING id AS n";
        self.transaction(|mut connection| async move {
            let id = connection.count(sql(insert, params![&run.input, &run.shard, run.started_at])).await?;
            connection.commit().await?;
            Ok(id)
        })
        .await
    }

    pub async fn end_run(&self, run: &Run) -> Result<()> {
        let update = "UPDATE runs SET ended_at = $2, end_reason = $3, exit_code = $4, message = $5,
                      matched = $6, ambiguous = $7, not_found = $8, failed = $9, pending = $10, message_json = $11 WHERE id = $1";
        let StatusCounts { matched, ambiguous, not_found, failed, pending } = run.counts;
        let (english, stored) = (run.message.as_ref().map(ToString::to_string), stored_message(run.message.as_ref()));
        let ending = params![run.id, run.ended_at, &run.end_reason, run.exit_code.map(u64::from), &english];
        let statement =
            sql(update, ending.into_iter().chain(params![matched, ambiguous, not_found, failed, pending, stored]));
        self.transaction(|mut connection| async {
            connection.execute(statement.clone()).await?;
            connection.record_usage(run).await?;
            connection.commit().await
        })
        .await
    }

    /// When the latest runs of one list or census, or of any, began. Newest first, and none from a clock that was ahead.
    pub async fn run_starts(&self, input: Option<&str>, limit: u64) -> Result<Vec<DateTime<Utc>>> {
        let query = "SELECT started_at FROM runs WHERE input = COALESCE($1, input) AND started_at <= $2
                     ORDER BY started_at DESC LIMIT $3";
        let rows = self.fetch(sql(query, params![input, latest_credible_time(), limit])).await?;
        rows.iter().map(|row| row.get("started_at")).collect()
    }

    /// Newest first, of one input or of all.
    pub async fn recent_runs(&self, input: Option<&str>, limit: u64) -> Result<Vec<Run>> {
        // The last run of each list and census is among them, however many single lookups have followed it.
        let query = "SELECT * FROM runs WHERE id IN (
                         SELECT id FROM (SELECT id FROM runs WHERE $1 IS NULL OR input = $1 ORDER BY id DESC LIMIT $2) latest
                         UNION SELECT MAX(id) FROM runs
                         WHERE $1 IS NULL AND input IN (SELECT name FROM inputs UNION SELECT name FROM censuses)
                         GROUP BY input
                     ) ORDER BY id DESC";
        self.fetch(sql(query, params![input, limit])).await?.iter().map(read_run).collect()
    }
}

impl Connection {
    /// Written with every batch, so that a killed run still shows what it used.
    pub async fn record_usage(&mut self, Run { id, usage, .. }: &Run) -> Result<()> {
        let update =
            "UPDATE runs SET lookups = $2, refreshed = $3, reviewed = $4, amap_calls = $5, amap_other_calls = $6,
                      model_calls = $7, web_calls = $8, tokens = $9, cost = $10 WHERE id = $1";
        let work = params![*id, usage.lookups, usage.refreshed, usage.reviewed];
        let calls = params![usage.amap_calls, usage.amap_other_calls, usage.model_calls, usage.web_calls];
        let values = work.into_iter().chain(calls).chain(params![usage.tokens, usage.cost]);
        self.execute(sql(update, values)).await.map(drop)
    }
}

fn read_run(row: &Row) -> Result<Run> {
    Ok(Run {
        id: row.number("id")?,
        input: row.get("input")?,
        shard: row.get("shard")?,
        started_at: row.get("started_at")?,
        ended_at: row.get("ended_at")?,
        end_reason: row.get("end_reason")?,
        exit_code: row.get::<Option<i64>>("exit_code")?.map(|code| code as u8),
        message: read_message(row, "message_json", "message")?,
        counts: StatusCounts {
            matched: row.number("matched")?,
            ambiguous: row.number("ambiguous")?,
            not_found: row.number("not_found")?,
            failed: row.number("failed")?,
            pending: row.number("pending")?,
        },
        usage: RunUsage {
            lookups: row.number("lookups")?,
            refreshed: row.number("refreshed")?,
            reviewed: row.number("reviewed")?,
            amap_calls: row.number("amap_calls")?,
            amap_other_calls: row.number("amap_other_calls")?,
            model_calls: row.number("model_calls")?,
            web_calls: row.number("web_calls")?,
            tokens: row.number("tokens")?,
            cost: row.get("cost")?,
        },
    })
}
