//! Censuses: their passes, and the places that they found.

mod progress;
mod report;

use chrono::{DateTime, Utc};
use serde::Serialize;

pub use self::progress::{CellState, CensusMember};
pub use self::report::*;
use super::places::read_facts;
use super::sql::{Connection, Row, params, sql};
use super::{Result, Store};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::sources::known::{Coverage, Covered};

/// What stays the same in every pass of a census. Its brands and the centres of its circles may change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct CensusScope {
    pub source: String,
    pub types: String,
    pub area: Option<String>,
    pub adcode: Option<String>,
    pub around: Option<String>,
    pub radius: Option<u64>,
}

/// A row of `censuses`.
#[derive(Clone, Debug, Serialize)]
pub struct CensusPass {
    pub id: u64,
    pub name: String,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    pub complete: bool,
    pub places: u64,
    pub calls: u64,
    #[serde(flatten)]
    pub scope: CensusScope,
    #[serde(skip)]
    pub revision: String,
}

/// A row of `census_places`.
#[derive(Clone, Debug)]
pub struct CensusPlace {
    pub census: String,
    pub brand: String,
    pub around_place_id: Option<String>,
    pub metres: Option<f64>,
    pub first_seen_at: DateTime<Utc>,
    pub last_seen_at: DateTime<Utc>,
    pub gone_since: Option<DateTime<Utc>>,
    /// The row of the list that the centre is matched to.
    pub around_name: Option<String>,
    pub around_line: Option<i64>,
    pub around_row_id: Option<String>,
    pub place: Place,
}

impl CensusPlace {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            census: row.get("census")?,
            brand: row.get("brand")?,
            around_place_id: row.get("around_place_id")?,
            metres: row.get("metres")?,
            first_seen_at: row.get("first_seen_at")?,
            last_seen_at: row.get("last_seen_at")?,
            gone_since: row.get("gone_since")?,
            around_name: row.get("around_name")?,
            around_line: row.get("around_line")?,
            around_row_id: row.get("around_row_id")?,
            place: read_facts(row, "place_id", "last_seen_at")?,
        })
    }
}

impl CensusPass {
    fn read(row: &Row) -> Result<Self> {
        let scope = CensusScope {
            source: row.get("source")?,
            types: row.get("types")?,
            area: row.get("area")?,
            adcode: row.get("adcode")?,
            around: row.get("around")?,
            radius: Some(row.number("radius")?).filter(|metres| *metres > 0),
        };
        Ok(Self {
            id: row.number("id")?,
            name: row.get("name")?,
            started_at: row.get("started_at")?,
            ended_at: row.get("ended_at")?,
            complete: row.get("complete")?,
            places: row.number("places")?,
            calls: row.number("calls")?,
            scope,
            revision: row.get("revision")?,
        })
    }
}

impl Store {
    /// The latest pass of each census, by name.
    pub async fn censuses(&self) -> Result<Vec<CensusPass>> {
        let query = "SELECT * FROM censuses WHERE id IN (SELECT MAX(id) FROM censuses GROUP BY name) ORDER BY name";
        self.fetch(sql(query, [])).await?.iter().map(CensusPass::read).collect()
    }

    /// Its latest pass.
    pub async fn census(&self, name: &str) -> Result<Option<CensusPass>> {
        let query = "SELECT * FROM censuses WHERE name = $1 ORDER BY id DESC LIMIT 1";
        self.fetch(sql(query, params![name])).await?.first().map(CensusPass::read).transpose()
    }

    /// The page that follows the row `after`, by place id.
    pub async fn census_places(&self, name: &str, after: Option<&CensusPlace>, limit: u64) -> Result<Vec<CensusPlace>> {
        let query = "SELECT * FROM census_places
                     WHERE census = $1 AND place_id >= $2 AND (place_id > $2 OR around_place_id > $3
                         OR around_place_id = $3 AND around_line > $5)
                     ORDER BY place_id, around_place_id, around_line LIMIT $4";
        let (place_id, centre) = after.map_or(("", None), |row| (&row.place.id, row.around_place_id.as_deref()));
        let line = after.and_then(|row| row.around_line).map(i64::unsigned_abs);
        self.fetch(sql(query, params![name, place_id, centre, limit, line]))
            .await?
            .iter()
            .map(CensusPlace::read)
            .collect()
    }

    /// What complete censuses cover in an area.
    pub async fn covered(&self, coverage: &Coverage<'_>) -> Result<Covered> {
        let query = "SELECT DISTINCT c.area, c.adcode, p.part FROM censuses c JOIN census_parts p ON p.census = c.name
                     WHERE c.complete AND p.counted AND c.area IS NOT NULL
                       AND c.source = $1 AND c.types = $2 AND c.started_at >= $3";
        let mut covered = Covered::default();
        for row in self.fetch(sql(query, params![coverage.source, coverage.types, coverage.since])).await? {
            let (name, adcode, part): (String, Option<String>, String) =
                (row.get("area")?, row.get("adcode")?, row.get("part")?);
            if City::coded(&name, &adcode.unwrap_or_default()).encloses(coverage.area) {
                covered.every_place |= part.is_empty();
                covered.brands.extend(Some(part).filter(|brand| !brand.is_empty()));
            }
        }
        Ok(covered)
    }

    /// The id and position of each place that a row of the list is matched to.
    pub async fn matched_positions(&self, list: &str) -> Result<Vec<(String, Point)>> {
        let query = "SELECT DISTINCT place_id, lng, lat FROM results
                     WHERE input = $1 AND status = 'matched' AND lng IS NOT NULL ORDER BY place_id";
        let rows = self.fetch(sql(query, params![list])).await?;
        rows.iter()
            .map(|row| Ok((row.get("place_id")?, Point { lng: row.get("lng")?, lat: row.get("lat")? })))
            .collect()
    }

    /// Removes a census, if there is one of that name. Its events stay, and its places expire like any others.
    pub(super) async fn delete_census(&self, name: &str) -> Result<()> {
        self.transaction(|mut connection| async move {
            drop_cells(&mut connection, name).await?;
            for rows in ["census_members WHERE census", "census_parts WHERE census", "censuses WHERE name"] {
                connection.execute(sql(format!("DELETE FROM {rows} = $1"), params![name])).await?;
            }
            connection.commit().await
        })
        .await
    }
}

/// Deletes a census's unfinished cells, and closes their failures.
async fn drop_cells(connection: &mut Connection, name: &str) -> Result<()> {
    connection.execute(sql("DELETE FROM census_cells WHERE census = $1", params![name])).await?;
    let resolve =
        "UPDATE failures SET resolved_at = $2 WHERE resolved_at IS NULL AND input = $1 AND subject LIKE 'census:%'";
    connection.execute(sql(resolve, params![name, Utc::now()])).await.map(drop)
}
