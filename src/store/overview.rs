//! What the page and the report show beside the results: reviews, and each open failure.

use std::collections::HashMap;

use serde::Serialize;

use super::sql::{params, sql};
use super::{Result, Store, read_message};
use crate::domain::review::ReviewPoint;
use crate::messages::Message;

/// What a restaurant's summary rests on, without the pages' text.
#[derive(Clone, Debug, Default)]
pub struct ReviewEvidence {
    pub points: Vec<ReviewPoint>,
    /// Each page's title and URL.
    pub sources: Vec<(String, String)>,
}

/// An unresolved row of `failures`.
#[derive(Debug, Serialize)]
pub struct OpenFailure {
    pub list: Option<String>,
    pub line: Option<i64>,
    /// Its keyword, or its restaurant's name.
    pub about: Option<String>,
    pub kind: String,
    pub message: Option<Message>,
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

    /// The first of them by list and line, of one input or of all.
    pub async fn each_open_failure(&self, input: Option<&str>, limit: u64) -> Result<Vec<OpenFailure>> {
        let query = "SELECT f.input, f.line, SUBSTR(COALESCE(f.keyword, r.name), 1, 200) AS about, f.kind, f.message,
                            CAST(f.message_json AS TEXT) AS message_json
                     FROM failures f LEFT JOIN restaurants r ON r.id = f.place_id
                     WHERE f.resolved_at IS NULL AND ($1 IS NULL OR f.input = $1)
                     ORDER BY f.input, f.line NULLS LAST, f.id LIMIT $2";
        let rows = self.fetch(sql(query, params![input, limit])).await?;
        rows.iter()
            .map(|row| {
                let (list, line, about) = (row.get("input")?, row.get("line")?, row.get("about")?);
                let message = read_message(row, "message_json", "message")?;
                Ok(OpenFailure { list, line, about, kind: row.get("kind")?, message })
            })
            .collect()
    }
}
