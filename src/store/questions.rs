//! The user's own questions, and what the pages say to them.

use std::collections::HashMap;

use super::sql::{Connection, Row, or_update, params, sql};
use super::{Result, Store};
use crate::domain::review::{PlaceAnswer, StoredQuestion};

/// A row of `place_questions`.
#[derive(Clone, Debug, Default)]
pub struct PlaceQuestion {
    pub name: String,
    pub ask: String,
    /// The digest of the question and model that have read the stored pages. `None` when it must be asked again.
    pub asked_with: Option<String>,
    /// Whether the search with its own words is still to be made.
    pub needs_search: bool,
    pub answer: Option<PlaceAnswer>,
}

impl PlaceQuestion {
    pub(super) fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            name: row.get("question")?,
            ask: row.get("ask")?,
            asked_with: row.get("asked_with")?,
            needs_search: row.get("needs_search")?,
            answer: read_answer(row)?,
        })
    }
}

impl Store {
    /// The questions asked about this list's restaurants, or all of them, in the order in which they were first asked.
    pub async fn questions(&self, list: Option<&str>) -> Result<Vec<StoredQuestion>> {
        let query = "SELECT * FROM questions q WHERE $1 IS NULL OR EXISTS (
                         SELECT 1 FROM results r JOIN place_questions p ON p.place_id = r.place_id
                         WHERE r.input = $1 AND p.question = q.name
                     ) ORDER BY position";
        let read =
            |row: &Row| Ok(StoredQuestion { name: row.get("name")?, ask: row.get("ask")?, kind: row.get("type")? });
        self.fetch(sql(query, params![list])).await?.iter().map(read).collect()
    }

    /// By place id, in the questions' order. Places with no answer are left out.
    pub async fn place_answers(&self, place_ids: Vec<String>) -> Result<HashMap<String, Vec<PlaceAnswer>>> {
        let among = self.dialect().among("a.place_id", 1);
        let query = format!(
            "SELECT a.* FROM place_answers a JOIN questions q ON q.name = a.question WHERE {among} ORDER BY q.position"
        );
        let mut found: HashMap<String, Vec<PlaceAnswer>> = HashMap::new();
        for row in self.fetch(sql(query, params![place_ids])).await? {
            found.entry(row.get("place_id")?).or_default().extend(read_answer(&row)?);
        }
        Ok(found)
    }

    /// Each of these questions' names, with how many of the list's restaurants have an answer.
    pub async fn answered_questions(&self, list: &str, names: Vec<String>) -> Result<Vec<(String, u64)>> {
        let query = "SELECT COUNT(*) AS n FROM place_answers
                     WHERE question = $2 AND place_id IN (SELECT place_id FROM results WHERE input = $1)";
        let mut counts = Vec::new();
        for name in names {
            let count = self.count(sql(query, params![list, &name])).await?;
            counts.push((name, count));
        }
        Ok(counts)
    }
}

/// Stores a run's `questions`, and where each place stands with each question.
pub(super) async fn upsert(
    connection: &mut Connection,
    questions: &[StoredQuestion],
    asked: &[(&str, &PlaceQuestion)],
) -> Result<()> {
    let insert = format!(
        "INSERT INTO questions (name, position, ask, type)
         VALUES ($1, (SELECT COALESCE(MAX(position), 0) + 1 FROM questions), $2, $3) {}",
        or_update("(name)", "ask, type")
    );
    for question in questions {
        connection.execute(sql(&insert, params![&question.name, &question.ask, &question.kind])).await?;
    }
    let row = |&(place_id, asked): &(&str, &PlaceQuestion)| {
        let answer = asked.answer.as_ref();
        params![
            place_id,
            &asked.name,
            &asked.ask,
            &asked.asked_with,
            asked.needs_search,
            answer.map(|answer| answer.value.as_str()),
            answer.map(|answer| answer.quote.as_str()),
            answer.map(|answer| answer.url.as_str()),
            answer.and_then(|answer| answer.other_quote.as_deref()),
            answer.and_then(|answer| answer.other_url.as_deref()),
        ]
    };
    let columns = "ask, asked_with, needs_search, value, quote, url, other_quote, other_url";
    let (target, again) =
        (format!("place_questions (place_id, question, {columns})"), or_update("(place_id, question)", columns));
    connection.insert(&target, asked.iter().map(row).collect(), &again).await
}

fn read_answer(row: &Row) -> Result<Option<PlaceAnswer>> {
    let Some(value) = row.get("value")? else { return Ok(None) };
    Ok(Some(PlaceAnswer {
        question: row.get("question")?,
        value,
        quote: row.get("quote")?,
        url: row.get("url")?,
        other_quote: row.get("other_quote")?,
        other_url: row.get("other_url")?,
    }))
}
