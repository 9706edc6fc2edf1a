//! The `results` view, read a page at a time.

use std::collections::HashMap;

use super::errors::temporary;
use super::places::read_facts;
use super::sql::{Connection, Param, Row, params, sql};
use super::{Input, Result, Store, read_message, stored_message};
use crate::domain::answer::Answer;
use crate::domain::place::Place;
use crate::domain::verdict::Status;

/// The one definition of a row that needs a person.
pub(super) const NEEDS_PERSON: &str = "COALESCE(status IN ('ambiguous', 'not_found') AND decided_by NOT IN ('person', 'assistant') OR decided_by = 'guess', FALSE)";
/// The order in which rows are put before a person: choices among candidates first, and of those the likeliest.
const REVIEW_ORDER: &str = "CASE WHEN status = 'ambiguous' OR decided_by = 'guess' THEN 0 ELSE 1 END,
    CASE WHEN status = 'ambiguous' OR decided_by = 'guess' THEN confidence END DESC NULLS LAST, input, line";
const ROWS_PER_PAGE: u64 = 2000;
/// Of the user's cells. A larger row is a page by itself.
const BYTES_PER_PAGE: u64 = 2 << 20;

/// A row of `results`, or a census's place in the same form.
#[derive(Clone, Debug, Default)]
pub struct ResultRow {
    /// `None` in a census.
    pub line: Option<u64>,
    /// `None` for a row that cannot be looked up.
    pub lookup_id: Option<String>,
    pub keyword: Option<String>,
    pub row_id: Option<String>,
    /// `None` in a census.
    pub row_key: Option<String>,
    /// Each of the list's columns with its cell, in the file's order. Browsing leaves them out, since they may be large.
    pub cells: Vec<(String, String)>,
    pub answer: Answer,
    pub needs_person: bool,
    pub place: Option<Place>,
    pub review_summary: Option<String>,
    /// In a census.
    pub brand: Option<String>,
}

/// What a person knows one of their rows by.
#[derive(Clone, Debug)]
pub struct OwnRow {
    pub list: String,
    pub line: u64,
    pub row_id: Option<String>,
    pub row_key: String,
    pub keyword: Option<String>,
}

impl ResultRow {
    /// Its `row_key`, or in a census its place's id.
    pub fn key(&self) -> &str {
        self.row_key.as_deref().or(self.answer.place_id.as_deref()).unwrap_or_default()
    }

    /// Reads all but the cells and the brand.
    pub(super) fn read(row: &Row) -> Result<Self> {
        let answer = read_answer(row)?;
        let mut place = answer.place_id.as_ref().map(|_| read_facts(row, "place_id", "checked_at")).transpose()?;
        if let Some(place) = &mut place {
            place.tracking.missing_since = row.get("missing_since")?;
        }
        Ok(Self {
            line: row.get::<Option<i64>>("line")?.map(i64::unsigned_abs),
            lookup_id: row.get("lookup_id")?,
            keyword: row.get("keyword")?,
            row_id: row.get("row_id")?,
            row_key: row.get("row_key")?,
            needs_person: row.get("needs_person")?,
            review_summary: row.get("review_summary")?,
            answer,
            place,
            ..Self::default()
        })
    }
}

pub(super) fn read_answer(row: &Row) -> Result<Answer> {
    Ok(Answer {
        status: row.word("status")?.unwrap_or_default(),
        place_id: row.get("place_id")?,
        confidence: row.get("confidence")?,
        decided_by: row.word("decided_by")?,
        reason: read_message(row, "reason_message", "reason")?,
        reason_code: row.get("reason_code")?,
        former_place_id: row.get("former_place_id")?,
    })
}

/// The columns from `status` to `reason_message`.
pub(super) fn answer_values(answer: &Answer) -> [Param; 7] {
    params![
        <&str>::from(answer.status),
        &answer.place_id,
        answer.confidence,
        answer.decided_by.map(<&str>::from),
        answer.reason.as_ref().map(ToString::to_string),
        &answer.reason_code,
        stored_message(answer.reason.as_ref()),
    ]
}

/// Which rows to put before a person.
pub enum Selection {
    /// What is ambiguous, not found or guessed, and not yet decided.
    Doubts,
    Statuses(Vec<Status>),
    Decided,
}

/// An input's rows in the file's order. No transaction is held between pages, so a slow reader hinders no run.
pub struct ResultPages<'a> {
    store: &'a Store,
    input: &'a Input,
    next_line: u64,
    /// It follows the last page's size, since measuring a large row costs as much as reading it.
    rows_to_measure: u64,
}

impl Store {
    /// The keys of the selected rows of these lists, in the order in which a person should see them.
    pub async fn select_rows(&self, lists: &[String], selection: &Selection) -> Result<Vec<String>> {
        let dialect = self.dialect();
        let (condition, statuses) = match selection {
            Selection::Doubts => (NEEDS_PERSON.into(), None),
            Selection::Statuses(statuses) => {
                (dialect.among("status", 2), Some(statuses.iter().map(Status::to_string).collect()))
            }
            Selection::Decided => ("decided_by IN ('person', 'assistant')".into(), None),
        };
        let query = format!(
            "SELECT row_key FROM results WHERE {} AND lookup_id IS NOT NULL AND {condition} ORDER BY {REVIEW_ORDER}",
            dialect.among("input", 1)
        );
        self.texts(sql(query, [lists.into()].into_iter().chain(statuses.map(Param::List)))).await
    }

    pub async fn doubt_count(&self, list: &str) -> Result<u64> {
        let query = format!("SELECT COUNT(*) AS n FROM results WHERE input = $1 AND {NEEDS_PERSON}");
        self.count(sql(query, params![list])).await
    }

    /// These rows of a list, in no order and without their cells. It is an error if the list has been replaced.
    pub async fn results_of(&self, input: &Input, keys: &[String]) -> Result<Vec<ResultRow>> {
        let mut connection = self.reader().await?;
        let select = format!("SELECT *, {NEEDS_PERSON} AS needs_person FROM results");
        let rows = connection.fetch_among(&select, "row_key", keys).await?;
        connection.check_is_current(input).await?;
        rows.iter().map(ResultRow::read).collect()
    }

    /// The rows, of one list or of any, that show each of these places or have lost it. By place id.
    pub async fn rows_of_places(&self, list: Option<&str>, ids: &[String]) -> Result<HashMap<String, Vec<OwnRow>>> {
        let [shown, lost] = ["place_id", "former_place_id"].map(|column| {
            format!("SELECT row_key, {column} AS id FROM row_answers WHERE {}", self.dialect().among(column, 2))
        });
        let query = format!(
            "SELECT a.id, l.name, w.line, w.row_id, w.row_key, w.keyword
             FROM ({shown} UNION {lost}) a CROSS JOIN list_rows w CROSS JOIN lists l
             WHERE w.row_key = a.row_key AND l.id = w.list_id AND w.removed_at IS NULL AND ($1 IS NULL OR l.name = $1)
             ORDER BY l.name, w.line"
        );
        let mut found: HashMap<String, Vec<OwnRow>> = HashMap::new();
        for row in self.fetch(sql(query, params![list, ids])).await? {
            found.entry(row.get("id")?).or_default().push(OwnRow {
                list: row.get("name")?,
                line: row.number("line")?,
                row_id: row.get("row_id")?,
                row_key: row.get("row_key")?,
                keyword: row.get("keyword")?,
            });
        }
        Ok(found)
    }

    pub async fn has_review_summaries(&self, list: &str) -> Result<bool> {
        let query = "SELECT 1 FROM results WHERE input = $1 AND review_summary IS NOT NULL LIMIT 1";
        Ok(!self.fetch(sql(query, params![list])).await?.is_empty())
    }

    pub fn results<'a>(&'a self, input: &'a Input) -> ResultPages<'a> {
        ResultPages { store: self, input, next_line: 0, rows_to_measure: ROWS_PER_PAGE / 8 }
    }
}

impl Connection {
    /// Load ids are never used again, so one that is current after a read was current during it.
    pub async fn check_is_current(&mut self, Input { name, load_id, .. }: &Input) -> Result<()> {
        if self.count(sql("SELECT load_id AS n FROM inputs WHERE name = $1", params![name])).await? != *load_id {
            return Err(temporary(msg!("results-replaced", name)));
        }
        Ok(())
    }
}

impl ResultPages<'_> {
    /// `None` after the last row. It is an error if the list has been replaced since it was found.
    pub async fn next(&mut self) -> Result<Option<Vec<ResultRow>>> {
        let Input { id, name, columns, .. } = self.input;
        let mut connection = self.store.reader().await?;
        let sizes = "SELECT line, CAST(octet_length(CAST(cells AS TEXT)) AS BIGINT) AS bytes FROM list_rows
                     WHERE list_id = $1 AND removed_at IS NULL AND line >= $2 ORDER BY line LIMIT $3";
        let (first, mut bytes, mut count) = (self.next_line, 0, 0);
        for row in connection.fetch(sql(sizes, params![*id, first, self.rows_to_measure])).await? {
            bytes += row.number("bytes")?;
            if count > 0 && bytes > BYTES_PER_PAGE {
                break;
            }
            (self.next_line, count) = (row.number("line")? + 1, count + 1);
        }
        self.rows_to_measure = (count * 2).clamp(1, ROWS_PER_PAGE);
        // A range rather than a LIMIT, so that neither planner ever sorts the rest of the list.
        let page = format!(
            "SELECT *, CAST(cells AS TEXT) AS cells_text, {NEEDS_PERSON} AS needs_person FROM results
             WHERE input = $1 AND line >= $2 AND line < $3 ORDER BY line"
        );
        let rows = connection.fetch(sql(page, params![name, first, self.next_line])).await?;
        connection.check_is_current(self.input).await?;
        (count > 0).then(|| rows.iter().map(|row| read(row, columns)).collect()).transpose()
    }
}

fn read(row: &Row, columns: &[String]) -> Result<ResultRow> {
    let mut cells: HashMap<String, String> = row.json("cells_text")?;
    let cells = columns.iter().map(|column| (column.clone(), cells.remove(column).unwrap_or_default())).collect();
    Ok(ResultRow { cells, ..ResultRow::read(row)? })
}
