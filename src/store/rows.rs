//! The tables `list_rows` and `row_answers`: the user's rows, and what each shows now.

use super::results::{answer_values, read_answer};
use super::sql::{Connection, Param, Row, or_update, params, sql};
use super::{Result, read_message, stored_message};
use crate::domain::answer::{ListSettings, RowAnswer};
use crate::domain::row::{Followed, ListRow, Question};

const ROW_COLUMNS: &str = "list_id, line, row_id, keyword, cells, source, lookup_id, query, problem, problem_message, \
    cells_key, followed_lookup_id, followed_place_id, generation, removed_at";
const ANSWER_COLUMNS: &str = "status, place_id, confidence, decided_by, reason, reason_code, reason_message, \
    former_place_id, lost_at, answer_lookup_id, needs_verdict";

/// A row with all that is stored beside it.
#[derive(Clone, Debug, Default)]
pub struct StoredRow {
    pub row: ListRow,
    /// Its list's name. `None` for the row that holds a decision on a single lookup.
    pub list: Option<String>,
    pub settings: ListSettings,
    pub cells_key: Option<String>,
    pub shown: RowAnswer,
    /// Changes whenever its own decision does.
    pub revision: String,
}

/// Which present rows to find.
#[derive(Clone, Copy)]
pub enum RowsWith {
    Lookup,
    FollowedLookup,
    CellsKey,
}

fn select(has_cells: bool) -> String {
    format!(
        "SELECT w.row_key, line, row_id, keyword, {} AS cells, w.source, lookup_id, CAST(query AS TEXT) AS query, problem,
                problem_message, cells_key, followed_lookup_id, followed_place_id, generation, removed_at, revision,
                name, min_confidence, guessing, {ANSWER_COLUMNS}
         FROM list_rows w LEFT JOIN lists l ON l.id = w.list_id LEFT JOIN row_answers a ON a.row_key = w.row_key",
        if has_cells { "CAST(cells AS TEXT)" } else { "'{}'" }
    )
}

fn read(row: &Row) -> Result<StoredRow> {
    let lookup = row.get::<Option<String>>("lookup_id")?.zip(row.json("query")?);
    let followed = row.get::<Option<String>>("followed_lookup_id")?.zip(row.get("followed_place_id")?);
    let list_row = ListRow {
        key: row.get("row_key")?,
        line: row.number("line")?,
        id: row.get("row_id")?,
        keyword: row.get::<Option<String>>("keyword")?.unwrap_or_default(),
        cells: row.json("cells")?,
        source: row.get("source")?,
        lookup: lookup.map(|(id, query)| Question { id, query }),
        problem: read_message(row, "problem_message", "problem")?,
        followed: followed.map(|(lookup_id, place_id)| Followed { lookup_id, place_id }),
        generation: row.number("generation")?,
        removed_at: row.get("removed_at")?,
    };
    let shown = match row.get("needs_verdict")? {
        Some(needs_verdict) => RowAnswer {
            answer: read_answer(row)?,
            lookup_id: row.get("answer_lookup_id")?,
            needs_verdict,
            lost_at: row.get("lost_at")?,
        },
        // A row has no stored answer while it simply waits for its own lookup.
        None => {
            RowAnswer { lookup_id: list_row.lookup_id().map(Into::into), needs_verdict: true, ..RowAnswer::default() }
        }
    };
    Ok(StoredRow {
        row: list_row,
        list: row.get("name")?,
        settings: ListSettings {
            min_confidence: row.get::<Option<f64>>("min_confidence")?.unwrap_or_default(),
            guessing: row.get::<Option<bool>>("guessing")?.unwrap_or_default(),
        },
        cells_key: row.get("cells_key")?,
        shown,
        revision: row.get("revision")?,
    })
}

fn values(list_id: Option<u64>, row: &ListRow) -> Vec<Param> {
    let keyword = Some(row.keyword.as_str()).filter(|keyword| !keyword.is_empty());
    let followed = row.followed.as_ref();
    let mut values =
        Vec::from(params![&row.key, list_id, row.line, &row.id, keyword, Param::json(&row.cells), &row.source]);
    values.extend(params![row.lookup_id(), Param::json(&row.query())]);
    values.extend(params![row.problem.as_ref().map(ToString::to_string), stored_message(row.problem.as_ref())]);
    values.extend(params![
        row.cells_key(),
        followed.map(|it| it.lookup_id.as_str()),
        followed.map(|it| it.place_id.as_str())
    ]);
    values.extend(params![row.generation, row.removed_at]);
    values
}

impl Connection {
    /// In no order.
    pub async fn rows(&mut self, keys: &[String]) -> Result<Vec<StoredRow>> {
        self.fetch_among(&select(true), "w.row_key", keys).await?.iter().map(read).collect()
    }

    /// The same without their cells, which may be large.
    pub async fn rows_without_cells(&mut self, keys: &[String]) -> Result<Vec<StoredRow>> {
        self.fetch_among(&select(false), "w.row_key", keys).await?.iter().map(read).collect()
    }

    /// The rows of a list that follow `last`, by line, including those that have left it.
    pub async fn rows_after(&mut self, list_id: u64, last: Option<&ListRow>, limit: usize) -> Result<Vec<StoredRow>> {
        let query = format!(
            "{} WHERE list_id = $1 AND (line, w.row_key) > ($2, $3) ORDER BY line, w.row_key LIMIT $4",
            select(true)
        );
        let (line, key) = last.map_or((0, ""), |row| (row.line, &row.key));
        self.fetch(sql(query, params![list_id, line, key, limit])).await?.iter().map(read).collect()
    }

    /// The line and key of each present row of a list, by line.
    pub async fn row_lines(&mut self, list_id: u64) -> Result<Vec<(u64, String)>> {
        let query = "SELECT line, row_key FROM list_rows WHERE list_id = $1 AND removed_at IS NULL AND line > $2 ORDER BY line LIMIT 5000";
        let mut lines: Vec<(u64, String)> = Vec::new();
        loop {
            let page = self.fetch(sql(query, params![list_id, lines.last().map_or(0, |last| last.0)])).await?;
            if page.is_empty() {
                return Ok(lines);
            }
            for row in page {
                lines.push((row.number("line")?, row.get("row_key")?));
            }
        }
    }

    /// The keys of the present rows, of any list or none, that have one of these values.
    pub async fn row_keys(&mut self, with: RowsWith, values: &[String]) -> Result<Vec<String>> {
        let column = match with {
            RowsWith::Lookup => "removed_at IS NULL AND lookup_id",
            RowsWith::FollowedLookup => "removed_at IS NULL AND followed_lookup_id",
            RowsWith::CellsKey => "removed_at IS NULL AND cells_key",
        };
        self.fetch_among("SELECT row_key FROM list_rows", column, values).await?.iter().map(Row::first).collect()
    }

    /// The keys of every row that has one of these lookups, also if it has left its list.
    pub async fn rows_that_ask(&mut self, lookup_ids: &[String]) -> Result<Vec<String>> {
        self.fetch_among("SELECT row_key FROM list_rows", "lookup_id", lookup_ids)
            .await?
            .iter()
            .map(Row::first)
            .collect()
    }

    /// The keys of every row with this key or own id, also if it has left its list.
    pub async fn rows_with_id(&mut self, id: &str) -> Result<Vec<String>> {
        let query = "SELECT row_key FROM list_rows WHERE row_key = LOWER($1) UNION SELECT row_key FROM list_rows WHERE row_id = $1";
        self.texts(sql(query, params![id.trim()])).await
    }

    /// `list_id` is `None` for the row of a single lookup.
    pub async fn put_rows(&mut self, list_id: Option<u64>, rows: Vec<&ListRow>) -> Result<()> {
        let rows = rows.into_iter().map(|row| values(list_id, row)).collect();
        self.insert(&format!("list_rows (row_key, {ROW_COLUMNS})"), rows, &or_update("(row_key)", ROW_COLUMNS)).await
    }

    pub async fn set_revision(&mut self, keys: &[String], revision: &str) -> Result<()> {
        let update = format!("UPDATE list_rows SET revision = $1 WHERE {}", self.dialect().among("row_key", 2));
        self.execute(sql(update, params![revision, keys])).await.map(drop)
    }

    /// Each is a row's key and its answer.
    pub async fn put_answers(&mut self, answers: Vec<(&str, &RowAnswer)>) -> Result<()> {
        let rows = answers.into_iter().map(|(key, RowAnswer { answer, lookup_id, needs_verdict, lost_at })| {
            let rest = params![&answer.former_place_id, *lost_at, lookup_id, *needs_verdict];
            params![key].into_iter().chain(answer_values(answer)).chain(rest)
        });
        let target = format!("row_answers (row_key, {ANSWER_COLUMNS})");
        self.insert(&target, rows.collect(), &or_update("(row_key)", ANSWER_COLUMNS)).await
    }
}
