//! The `results` view, read a stretch of lines at a time.

use std::collections::HashMap;

use super::sql::{Row, params, sql};
use super::{Input, Restaurant, Result, Store};
use crate::domain::failure::DatabaseError;
use crate::domain::verdict::{DecidedBy, Status};
use crate::messages::Message;

const LINES_PER_PAGE: u64 = 2000;

/// A row of `results`.
#[derive(Clone, Debug)]
pub struct ResultRow {
    pub line: u64,
    /// `None` for a row that cannot be looked up.
    pub lookup_id: Option<String>,
    pub keyword: Option<String>,
    /// One for each of the input's columns, in their order.
    pub cells: Vec<String>,
    pub status: Status,
    pub confidence: Option<f64>,
    pub decided_by: Option<DecidedBy>,
    pub reason: Option<Message>,
    pub review_summary: Option<String>,
    pub restaurant: Option<Restaurant>,
}

/// An input's rows in the file's order. No transaction is held between pages, so a slow reader hinders no run.
pub struct ResultPages<'a> {
    store: &'a Store,
    input: &'a Input,
    next_line: u64,
}

impl Store {
    pub fn results<'a>(&'a self, input: &'a Input) -> ResultPages<'a> {
        ResultPages { store: self, input, next_line: 0 }
    }
}

impl ResultPages<'_> {
    /// `None` after the last row. It is an error if the list has been replaced since it was found.
    pub async fn next(&mut self) -> Result<Option<Vec<ResultRow>>> {
        let Input { name, load_id, columns, .. } = self.input;
        let mut link = self.store.reader().await?;
        let first = "SELECT MIN(line) AS n FROM input_rows WHERE load_id = $1 AND line >= $2";
        let first = link.count(sql(first, params![*load_id, self.next_line])).await?;
        let mut rows = Vec::new();
        if first > 0 {
            // A range rather than a LIMIT, so that neither planner ever sorts the rest of the list.
            self.next_line = first + LINES_PER_PAGE;
            let page = "SELECT *, CAST(cells AS TEXT) AS cells_text FROM results
                        WHERE input = $1 AND line >= $2 AND line < $3 ORDER BY line";
            rows = link.fetch(sql(page, params![name, first, self.next_line])).await?;
        }
        // Load ids are never used again, so one that is current after the read was current during it.
        if link.count(sql("SELECT load_id AS n FROM inputs WHERE name = $1", params![name])).await? != *load_id {
            let message = format!("{name} was loaded again or removed while it was being read. Run this again");
            return Err(DatabaseError { message: message.into(), needs_person: false });
        }
        (first > 0).then(|| rows.iter().map(|row| read(row, columns)).collect()).transpose()
    }
}

fn read(row: &Row, columns: &[String]) -> Result<ResultRow> {
    let mut cells: HashMap<String, String> = row.json("cells_text")?;
    let place_id: Option<String> = row.get("place_id")?;
    Ok(ResultRow {
        line: row.number("line")?,
        lookup_id: row.get("lookup_id")?,
        keyword: row.get("keyword")?,
        cells: columns.iter().map(|column| cells.remove(column).unwrap_or_default()).collect(),
        status: row.word("status")?.unwrap_or(Status::Pending),
        confidence: row.get("confidence")?,
        decided_by: row.word("decided_by")?,
        reason: row.get::<Option<String>>("reason")?.map(Message::from),
        review_summary: row.get("review_summary")?,
        restaurant: place_id.map(|_| Restaurant::read(row, "place_id")).transpose()?,
    })
}
