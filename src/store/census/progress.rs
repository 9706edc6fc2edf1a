//! What a pass of a census has left to do, and the writes that move it on.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{CensusPass, CensusScope, drop_cells};
use crate::store::sql::{Connection, Param, Row, or_update, params, sql};
use crate::store::{Result, Store};

/// Why a cell is not finished. A finished one is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CellState {
    Pending,
    /// A temporary failure.
    Failed,
    /// A permanent failure.
    Refused,
    /// The source cut it off, and it cannot be divided.
    Capped,
}

/// A place that belongs to one part of a census.
#[derive(Clone, Debug)]
pub struct CensusMember {
    pub place_id: String,
    pub seen_at: DateTime<Utc>,
    pub part: String,
    pub brand: String,
    /// Set when the part is a circle.
    pub metres: Option<f64>,
}

const UNSEEN: &str = "census = $1 AND pass_id < $2 AND gone_since IS NULL";

impl Store {
    /// The brands, centres or whole area that a census counts.
    pub async fn census_parts(&self, name: &str) -> Result<Vec<String>> {
        let rows = self.fetch(sql("SELECT part FROM census_parts WHERE census = $1", params![name])).await?;
        rows.iter().map(|row| row.get("part")).collect()
    }

    /// The oldest pending cells, each with its id.
    pub async fn pending_cells<T: DeserializeOwned>(&self, name: &str, limit: u64) -> Result<Vec<(u64, T)>> {
        let query = "SELECT id, CAST(query AS TEXT) AS query FROM census_cells
                     WHERE census = $1 AND state = 'pending' ORDER BY id LIMIT $2";
        let rows = self.fetch(sql(query, params![name, limit])).await?;
        rows.iter().map(|row| Ok((row.number("id")?, row.json("query")?))).collect()
    }

    /// The places of earlier passes that this one has not found. Empty while any cell is unfinished.
    pub async fn unseen_places(&self, pass: &CensusPass) -> Result<Vec<String>> {
        let query = format!(
            "SELECT DISTINCT place_id FROM census_members
             WHERE {UNSEEN} AND NOT EXISTS (SELECT 1 FROM census_cells WHERE census = $1) ORDER BY place_id"
        );
        self.fetch(sql(query, params![&pass.name, pass.id])).await?.iter().map(|row| row.get("place_id")).collect()
    }
}

/// Writes to the latest pass of one census, within a transaction.
pub struct PassWriter<'a> {
    connection: &'a mut Connection,
    census: &'a str,
    pass_id: u64,
}

impl Connection {
    pub async fn latest_pass<'a>(&'a mut self, census: &'a str) -> Result<PassWriter<'a>> {
        let pass_id = self.count(sql("SELECT MAX(id) AS n FROM censuses WHERE name = $1", params![census])).await?;
        Ok(PassWriter { connection: self, census, pass_id })
    }
}

impl PassWriter<'_> {
    /// Runs a statement in which `$1` is the census, `$2` the pass, and `more` follows.
    async fn run<const N: usize>(&mut self, statement: impl Into<String>, more: [Param; N]) -> Result<Vec<Row>> {
        self.connection.fetch(sql(statement, params![self.census, self.pass_id].into_iter().chain(more))).await
    }

    async fn write<const N: usize>(&mut self, statement: impl Into<String>, more: [Param; N]) -> Result<()> {
        self.run(statement, more).await.map(drop)
    }

    /// The id and name of each place that `query` selects.
    async fn places<const N: usize>(&mut self, query: &str, more: [Param; N]) -> Result<Vec<(String, String)>> {
        self.run(query, more).await?.iter().map(|row| Ok((row.get("id")?, row.get("name")?))).collect()
    }

    /// Ends this pass, drops its cells, and adds the next.
    pub async fn begin_next(&mut self, scope: &CensusScope, revision: &str, run_id: u64) -> Result<()> {
        let (CensusScope { source, types, area, adcode, around, radius }, now) = (scope, Utc::now());
        drop_cells(self.connection, self.census).await?;
        self.write("UPDATE censuses SET ended_at = COALESCE(ended_at, $3) WHERE name = $1 AND id = $2", params![now])
            .await?;
        let target = "censuses (name, started_at, source, types, area, adcode, around, radius, revision, first_run_id)";
        let row = params![self.census, now, source, types, area, adcode, around, *radius, revision, run_id];
        self.connection.insert(target, vec![row], "").await
    }

    /// The pass is no longer complete, even if the run is killed before it has counted them.
    pub async fn add_parts(&mut self, parts: &[String]) -> Result<()> {
        if !parts.is_empty() {
            self.write("UPDATE censuses SET complete = FALSE WHERE name = $1 AND id = $2", []).await?;
        }
        let rows = parts.iter().map(|part| params![self.census, part]).collect();
        self.connection.insert("census_parts (census, part)", rows, "ON CONFLICT DO NOTHING").await
    }

    pub async fn remove_parts(&mut self, parts: &[String]) -> Result<()> {
        let among = self.connection.dialect().among("part", 3);
        for table in ["census_members", "census_parts"] {
            self.write(format!("DELETE FROM {table} WHERE census = $1 AND {among}"), params![parts]).await?;
        }
        Ok(())
    }

    pub async fn add_cells(&mut self, queries: &[Value]) -> Result<()> {
        let rows = queries.iter().map(|query| params![self.census, "pending", Param::json(query)]).collect();
        self.connection.insert("census_cells (census, state, query)", rows, "").await
    }

    pub async fn update_cell(&mut self, id: u64, state: CellState, query: &Value) -> Result<()> {
        let row = params![id, self.census, <&str>::from(state), Param::json(query)];
        self.connection
            .insert("census_cells (id, census, state, query)", vec![row], &or_update("(id)", "state, query"))
            .await
    }

    pub async fn finish_cell(&mut self, id: u64) -> Result<()> {
        self.write("DELETE FROM census_cells WHERE id = $3", params![id]).await
    }

    /// Makes the cells in this state pending again.
    pub async fn retry_cells(&mut self, state: CellState) -> Result<()> {
        let update = "UPDATE census_cells SET state = 'pending' WHERE census = $1 AND state = $3";
        self.write(update, params![<&str>::from(state)]).await
    }

    pub async fn add_members(&mut self, members: &[CensusMember]) -> Result<()> {
        // A listing may repeat a place, and Postgres refuses to update a row twice in one statement.
        let distinct: BTreeMap<_, _> =
            members.iter().map(|member| ((&member.place_id, &member.part), member)).collect();
        let rows = distinct.into_values().map(|CensusMember { place_id, seen_at, part, brand, metres }| {
            let centre = metres.map(|_| part.as_str());
            params![self.census, place_id, part, brand, centre, *metres, *seen_at, *seen_at, self.pass_id]
        });
        let target = "census_members (census, place_id, part, brand, around_place_id, metres, first_seen_at, last_seen_at, pass_id)";
        let again =
            or_update("(census, place_id, part)", "brand, metres, last_seen_at, pass_id") + ", gone_since = NULL";
        self.connection.insert(target, rows.collect(), &again).await
    }

    fn unseen_among(&self) -> String {
        format!("{UNSEEN} AND {}", self.connection.dialect().among("place_id", 3))
    }

    /// Takes these places into this pass as they are.
    pub async fn carry_over(&mut self, place_ids: &[String]) -> Result<()> {
        self.write(format!("UPDATE census_members SET pass_id = $2 WHERE {}", self.unseen_among()), params![place_ids])
            .await
    }

    /// Marks as gone those that this pass has not found. Returns the counted ones that are now in no part at all.
    pub async fn mark_gone(&mut self, place_ids: &[String]) -> Result<Vec<(String, String)>> {
        let unseen = self.unseen_among();
        let gone = format!(
            "SELECT DISTINCT id, name FROM census_members m JOIN places ON id = m.place_id
             WHERE {unseen} AND counted AND NOT EXISTS (
                 SELECT 1 FROM census_members o WHERE o.census = $1 AND o.place_id = m.place_id AND o.pass_id = $2)"
        );
        let gone = self.places(&gone, params![place_ids]).await?;
        self.write(format!("DELETE FROM census_members WHERE {unseen} AND NOT counted"), params![place_ids]).await?;
        let mark = format!("UPDATE census_members SET gone_since = $4, counted = FALSE WHERE {unseen}");
        self.write(mark, params![place_ids, Utc::now()]).await?;
        Ok(gone)
    }

    /// Names this census in the events of its places that the run has found.
    pub async fn claim_events(&mut self, run_id: u64) -> Result<()> {
        let update = "UPDATE place_events SET census = $1 WHERE run_id = $3 AND census IS NULL AND EXISTS (
                          SELECT 1 FROM census_members m WHERE m.census = $1 AND m.place_id = place_events.place_id)";
        self.write(update, params![run_id]).await
    }

    pub async fn open_work(&mut self) -> Result<OpenWork> {
        let query = format!(
            "SELECT EXISTS (SELECT 1 FROM census_cells WHERE census = $1) AS has_cells,
                    EXISTS (SELECT 1 FROM census_cells WHERE census = $1 AND state = 'pending') AS has_pending_cells,
                    EXISTS (SELECT 1 FROM census_members WHERE {UNSEEN}) AS has_unseen_places,
                    (SELECT complete FROM censuses WHERE id = $2) AS was_complete"
        );
        let Some(row) = self.run(query, []).await?.pop() else { return Ok(OpenWork::default()) };
        Ok(OpenWork {
            has_cells: row.get("has_cells")?,
            has_pending_cells: row.get("has_pending_cells")?,
            has_unseen_places: row.get("has_unseen_places")?,
            was_complete: row.get("was_complete")?,
        })
    }

    /// Stores its counts of places and calls. The first end stands, so that a pass ages.
    pub async fn sum_up(&mut self, is_complete: bool, ended_at: Option<DateTime<Utc>>) -> Result<()> {
        let update = "UPDATE censuses SET complete = $3, ended_at = COALESCE(ended_at, $4),
                 places = (SELECT COUNT(DISTINCT place_id) FROM census_members WHERE census = $1 AND pass_id = $2),
                 calls = (SELECT COALESCE(SUM(amap_calls), 0) FROM runs WHERE input = $1 AND id >= censuses.first_run_id)
             WHERE id = $2";
        self.write(update, params![is_complete, ended_at]).await
    }

    /// Marks every part and present member as counted. Returns the places that are new to a part that was counted before.
    pub async fn count_members(&mut self, was_complete: bool) -> Result<Vec<(String, String)>> {
        let new = "SELECT DISTINCT id, name FROM census_members m
                   JOIN census_parts p ON p.census = m.census AND p.part = m.part JOIN places ON id = m.place_id
                   WHERE m.census = $1 AND m.gone_since IS NULL AND NOT m.counted AND p.counted AND NOT EXISTS (
                       SELECT 1 FROM census_members o WHERE o.census = $1 AND o.place_id = m.place_id AND o.counted)";
        let new = self.places(new, []).await?;
        let trades = "(gone_since IS NULL AND (SELECT business_status FROM places WHERE id = place_id) = 'open')";
        // A part's first count is no change. Nor is one that comes between passes, which the next pass tells.
        let tally = format!(
            "UPDATE census_members SET is_trading = NOT is_trading, changed_in = (
                 SELECT $2 FROM census_parts p WHERE p.census = $1 AND p.part = census_members.part AND p.counted)
             WHERE census = $1 AND is_trading <> {trades}"
        );
        if !was_complete {
            self.write(tally, []).await?;
        }
        self.write(
            "UPDATE census_members SET counted = TRUE WHERE census = $1 AND gone_since IS NULL AND NOT counted",
            [],
        )
        .await?;
        self.write("UPDATE census_parts SET counted = TRUE WHERE census = $1 AND NOT counted", []).await?;
        drop_cells(self.connection, self.census).await?;
        Ok(new)
    }
}

/// What a pass has not finished.
#[derive(Clone, Copy, Default)]
#[allow(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct OpenWork {
    pub has_cells: bool,
    pub has_pending_cells: bool,
    /// Places of earlier passes that this one has neither found nor checked.
    pub has_unseen_places: bool,
    /// Whether an earlier run has already completed it.
    pub was_complete: bool,
}
