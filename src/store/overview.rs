//! What the report shows beside the results: reviews, changes and each open failure.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::sql::{params, sql};
use super::{Result, Store};
use crate::domain::review::ReviewPoint;

/// What a restaurant's summary rests on, without the pages' text.
#[derive(Debug, Default)]
pub struct ReviewEvidence {
    pub points: Vec<ReviewPoint>,
    /// Each page's title and URL.
    pub sources: Vec<(String, String)>,
}

/// A row of `restaurant_changes`, with its restaurant's name.
#[derive(Debug)]
pub struct FieldChange {
    pub name: String,
    pub field: String,
    pub old_value: Option<String>,
    pub new_value: Option<String>,
    pub changed_at: DateTime<Utc>,
}

/// An unresolved row of `failures`.
#[derive(Debug)]
pub struct OpenFailure {
    pub line: Option<i64>,
    /// Its keyword, or its restaurant's name.
    pub about: Option<String>,
    pub kind: String,
    pub message: String,
}

impl Store {
    /// By place id. Places that have no review pages are left out.
    pub async fn review_evidence(&self, place_ids: Vec<String>) -> Result<HashMap<String, ReviewEvidence>> {
        let among = self.dialect().among("place_id", 1);
        let select = |columns: &str, table: &str| {
            let query = format!("SELECT place_id, {columns} FROM {table} WHERE {among} ORDER BY place_id, position");
            sql(query, params![place_ids.clone()])
        };
        let mut found: HashMap<String, ReviewEvidence> = HashMap::new();
        for row in self.fetch(select("title, url", "review_sources")).await? {
            found.entry(row.get("place_id")?).or_default().sources.push((row.get("title")?, row.get("url")?));
        }
        for row in self.fetch(select("aspect, sentiment, quote, url", "review_points")).await? {
            let (aspect, sentiment) = (row.get("aspect")?, row.get("sentiment")?);
            let point = ReviewPoint { aspect, sentiment, quote: row.get("quote")?, url: row.get("url")? };
            found.entry(row.get("place_id")?).or_default().points.push(point);
        }
        Ok(found)
    }

    /// Newest first, of one input's restaurants or of any input's.
    pub async fn recent_changes(&self, input: Option<&str>, limit: u64) -> Result<Vec<FieldChange>> {
        let query = "SELECT r.name, c.field, c.old_value, c.new_value, c.changed_at
                     FROM restaurant_changes c JOIN restaurants r ON r.id = c.place_id
                     WHERE c.place_id IN (SELECT place_id FROM results WHERE $1 IS NULL OR input = $1)
                     ORDER BY c.id DESC LIMIT $2";
        let rows = self.fetch(sql(query, params![input, limit])).await?;
        rows.iter()
            .map(|row| {
                Ok(FieldChange {
                    name: row.get("name")?,
                    field: row.get("field")?,
                    old_value: row.get("old_value")?,
                    new_value: row.get("new_value")?,
                    changed_at: row.get("changed_at")?,
                })
            })
            .collect()
    }

    /// The first of them by line, of one input or of all.
    pub async fn each_open_failure(&self, input: Option<&str>, limit: u64) -> Result<Vec<OpenFailure>> {
        let query = "SELECT f.line, COALESCE(f.keyword, r.name) AS about, f.kind, f.message
                     FROM failures f LEFT JOIN restaurants r ON r.id = f.place_id
                     WHERE f.resolved_at IS NULL AND ($1 IS NULL OR f.input = $1)
                     ORDER BY f.line NULLS LAST, f.id LIMIT $2";
        let rows = self.fetch(sql(query, params![input, limit])).await?;
        rows.iter()
            .map(|row| {
                let (line, about) = (row.get("line")?, row.get("about")?);
                Ok(OpenFailure { line, about, kind: row.get("kind")?, message: row.get("message")? })
            })
            .collect()
    }
}
