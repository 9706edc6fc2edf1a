//! What a pass of a census has left to do, and the writes that move it on.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::Utc;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{CensusPass, CensusScope, drop_cells};
use crate::domain::event::{Event, EventKind};
use crate::domain::place::Place;
use crate::store::known::{self, IndexedPlace};
use crate::store::sql::{Connection, Param, Row, or_update, params, sql};
use crate::store::{Result, Store, events};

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
    pub place: Place,
    pub part: String,
    pub brand: String,
    /// Set when the part is a circle.
    pub metres: Option<f64>,
}

/// One write for the latest pass of a census.
#[derive(Debug)]
pub struct CensusChange {
    pub census: String,
    pub step: CensusStep,
}

#[derive(Debug)]
pub enum CensusStep {
    BeginPass {
        scope: CensusScope,
        revision: String,
    },
    AddParts(Vec<String>),
    RemoveParts(Vec<String>),
    AddCells(Vec<Value>),
    UpdateCell {
        id: u64,
        state: CellState,
        query: Value,
    },
    FinishCell(u64),
    /// Makes the cells in this state pending again.
    Retry(CellState),
    Found(Vec<CensusMember>),
    /// These places were read by id. Where this pass has not found one, it is gone.
    Checked(Vec<String>),
    /// These places cannot be read by id, so they stay as they are.
    Unverified(Vec<String>),
    /// Counts the places and calls. Once no cell is pending it ends the pass, as complete if nothing else is open.
    Conclude,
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

pub(in crate::store) async fn apply(connection: &mut Connection, run_id: u64, changes: &[CensusChange]) -> Result<()> {
    for CensusChange { census, step } in changes {
        let id = connection.count(sql("SELECT MAX(id) AS n FROM censuses WHERE name = $1", params![census])).await?;
        Writer { connection, census, pass_id: id, run_id }.write(step).await?;
    }
    Ok(())
}

struct Writer<'a> {
    connection: &'a mut Connection,
    census: &'a str,
    pass_id: u64,
    run_id: u64,
}

impl Writer<'_> {
    async fn write(&mut self, step: &CensusStep) -> Result<()> {
        let (census, word) = (self.census, |state: &CellState| <&str>::from(*state));
        match step {
            CensusStep::BeginPass { scope, revision } => self.begin_pass(scope, revision).await,
            CensusStep::AddParts(parts) => {
                if !parts.is_empty() {
                    // A run that is killed before it has counted them must not leave the pass complete.
                    let reopen = "UPDATE censuses SET complete = FALSE WHERE id = $1";
                    self.execute(reopen, params![self.pass_id]).await?;
                }
                let rows = parts.iter().map(|part| params![census, part]).collect();
                self.connection.insert("census_parts (census, part)", rows, "ON CONFLICT DO NOTHING").await
            }
            CensusStep::RemoveParts(parts) => {
                let among = self.connection.dialect().among("part", 2);
                for table in ["census_members", "census_parts"] {
                    let delete = format!("DELETE FROM {table} WHERE census = $1 AND {among}");
                    self.execute(delete, params![census, parts.clone()]).await?;
                }
                Ok(())
            }
            CensusStep::AddCells(queries) => {
                let rows = queries.iter().map(|query| params![census, "pending", Param::json(query)]).collect();
                self.connection.insert("census_cells (census, state, query)", rows, "").await
            }
            CensusStep::UpdateCell { id, state, query } => {
                let row = params![*id, census, word(state), Param::json(query)];
                self.connection
                    .insert("census_cells (id, census, state, query)", vec![row], &or_update("(id)", "state, query"))
                    .await
            }
            CensusStep::FinishCell(id) => self.execute("DELETE FROM census_cells WHERE id = $1", params![*id]).await,
            CensusStep::Retry(state) => {
                let update = "UPDATE census_cells SET state = 'pending' WHERE census = $1 AND state = $2";
                self.execute(update, params![census, word(state)]).await
            }
            CensusStep::Found(members) => self.add_members(members).await,
            CensusStep::Checked(place_ids) => self.mark_gone(place_ids).await,
            CensusStep::Unverified(place_ids) => {
                let among = self.connection.dialect().among("place_id", 3);
                let update = format!("UPDATE census_members SET pass_id = $2 WHERE {UNSEEN} AND {among}");
                self.execute(update, params![census, self.pass_id, place_ids.clone()]).await
            }
            CensusStep::Conclude => self.conclude().await,
        }
    }

    async fn execute<const N: usize>(&mut self, statement: impl Into<String>, values: [Param; N]) -> Result<()> {
        self.connection.execute(sql(statement, values)).await.map(drop)
    }

    async fn begin_pass(&mut self, scope: &CensusScope, revision: &str) -> Result<()> {
        let (CensusScope { source, types, area, adcode, around, radius }, now) = (scope, Utc::now());
        drop_cells(self.connection, self.census).await?;
        self.execute("UPDATE censuses SET ended_at = COALESCE(ended_at, $2) WHERE id = $1", params![self.pass_id, now])
            .await?;
        let target = "censuses (name, started_at, source, types, area, adcode, around, radius, revision, first_run_id)";
        let row = params![self.census, now, source, types, area, adcode, around, *radius, revision, self.run_id];
        self.connection.insert(target, vec![row], "").await
    }

    async fn add_members(&mut self, members: &[CensusMember]) -> Result<()> {
        // A listing may repeat a place, and Postgres refuses to update a row twice in one statement.
        let distinct: BTreeMap<_, _> =
            members.iter().map(|member| ((&member.place.id, &member.part), member)).collect();
        let places: Vec<_> =
            distinct.values().map(|member| Arc::new(IndexedPlace::new(&member.place, false))).collect();
        known::upsert(self.connection, &places).await?;
        let rows = distinct.into_values().map(|CensusMember { place, part, brand, metres }| {
            let (centre, seen_at) = (metres.map(|_| part.as_str()), place.seen_at);
            params![self.census, &place.id, part, brand, centre, *metres, seen_at, seen_at, self.pass_id]
        });
        let target = "census_members (census, place_id, part, brand, around_place_id, metres, first_seen_at, last_seen_at, pass_id)";
        let again =
            or_update("(census, place_id, part)", "brand, metres, last_seen_at, pass_id") + ", gone_since = NULL";
        self.connection.insert(target, rows.collect(), &again).await
    }

    async fn mark_gone(&mut self, place_ids: &[String]) -> Result<()> {
        let (census, pass_id) = (self.census, self.pass_id);
        let unseen = format!("{UNSEEN} AND {}", self.connection.dialect().among("place_id", 3));
        let values = || params![census, pass_id, place_ids.to_vec()];
        // One that left a circle and is still in another has not left the census.
        let gone = format!(
            "SELECT DISTINCT k.id, k.name FROM census_members m JOIN known_places k ON k.id = m.place_id
             WHERE {unseen} AND counted AND NOT EXISTS (
                 SELECT 1 FROM census_members o WHERE o.census = $1 AND o.place_id = m.place_id AND o.pass_id = $2)"
        );
        let gone = self.connection.fetch(sql(gone, values())).await?;
        self.record(EventKind::Disappeared, &gone).await?;
        self.execute(format!("DELETE FROM census_members WHERE {unseen} AND NOT counted"), values()).await?;
        let mark = format!("UPDATE census_members SET gone_since = $4, counted = FALSE WHERE {unseen}");
        self.execute(mark, params![census, pass_id, place_ids.to_vec(), Utc::now()]).await
    }

    async fn conclude(&mut self) -> Result<()> {
        let (census, pass_id) = (self.census, self.pass_id);
        let update = format!(
            "UPDATE censuses SET
                 places = (SELECT COUNT(DISTINCT place_id) FROM census_members WHERE census = $1 AND pass_id = $2),
                 calls = (SELECT COALESCE(SUM(amap_calls), 0) FROM runs WHERE input = $1 AND id >= censuses.first_run_id),
                 complete = NOT EXISTS (SELECT 1 FROM census_cells WHERE census = $1)
                     AND NOT EXISTS (SELECT 1 FROM census_members WHERE {UNSEEN})
             WHERE id = $2"
        );
        self.execute(update, params![census, pass_id]).await?;
        // Without cells an incomplete pass still has places to check. The first end stands, so that a pass ages.
        let end = "UPDATE censuses SET ended_at = $3 WHERE id = $2 AND ended_at IS NULL AND (complete OR (
                       SELECT MAX(CASE state WHEN 'pending' THEN 1 ELSE 0 END) FROM census_cells WHERE census = $1) = 0)";
        self.execute(end, params![census, pass_id, Utc::now()]).await?;
        let complete = "SELECT COUNT(*) AS n FROM censuses WHERE id = $1 AND complete";
        if self.connection.count(sql(complete, params![pass_id])).await? == 0 {
            return Ok(());
        }

        // A part's first count is the baseline, so nothing appears in it.
        let new = "SELECT DISTINCT k.id, k.name FROM census_members m
                   JOIN census_parts p ON p.census = m.census AND p.part = m.part JOIN known_places k ON k.id = m.place_id
                   WHERE m.census = $1 AND m.gone_since IS NULL AND NOT m.counted AND p.counted AND NOT EXISTS (
                       SELECT 1 FROM census_members o WHERE o.census = $1 AND o.place_id = m.place_id AND o.counted)";
        let new = self.connection.fetch(sql(new, params![census])).await?;
        self.record(EventKind::Appeared, &new).await?;
        let count = "UPDATE census_members SET counted = TRUE WHERE census = $1 AND gone_since IS NULL AND NOT counted";
        self.execute(count, params![census]).await?;
        self.execute("UPDATE census_parts SET counted = TRUE WHERE census = $1 AND NOT counted", params![census])
            .await?;
        drop_cells(self.connection, census).await
    }

    /// `places` have an `id` and a `name`.
    async fn record(&mut self, kind: EventKind, places: &[Row]) -> Result<()> {
        let mut found = Vec::new();
        for place in places {
            let event = Event::new(kind, &place.get::<String>("id")?, &place.get::<String>("name")?, Utc::now());
            found.push(Event { census: Some(self.census.to_owned()), ..event });
        }
        events::record(self.connection, Some(self.run_id), &found).await
    }
}
