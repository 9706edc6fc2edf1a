//! The `results` view, read a page at a time.

use std::collections::HashMap;

use super::errors::temporary;
use super::sql::{Row, params, sql};
use super::{Input, Restaurant, Result, Store, read_message};
use crate::domain::verdict::{DecidedBy, Status};
use crate::messages::Message;

const ROWS_PER_PAGE: u64 = 2000;
/// Of the user's cells. A larger row is a page by itself.
const BYTES_PER_PAGE: u64 = 2 << 20;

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
    pub row_id: Option<String>,
    pub reason_code: Option<String>,
    pub former_place_id: Option<String>,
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
    pub fn results<'a>(&'a self, input: &'a Input) -> ResultPages<'a> {
        ResultPages { store: self, input, next_line: 0, rows_to_measure: ROWS_PER_PAGE / 8 }
    }
}

impl ResultPages<'_> {
    /// `None` after the last row. It is an error if the list has been replaced since it was found.
    pub async fn next(&mut self) -> Result<Option<Vec<ResultRow>>> {
        let Input { name, load_id, columns, .. } = self.input;
        let mut connection = self.store.reader().await?;
        let sizes = "SELECT line, CAST(octet_length(CAST(cells AS TEXT)) AS BIGINT) AS bytes FROM input_rows
                     WHERE load_id = $1 AND line >= $2 ORDER BY line LIMIT $3";
        let (first, mut bytes, mut count) = (self.next_line, 0, 0);
        for row in connection.fetch(sql(sizes, params![*load_id, first, self.rows_to_measure])).await? {
            bytes += row.number("bytes")?;
            if count > 0 && bytes > BYTES_PER_PAGE {
                break;
            }
            (self.next_line, count) = (row.number("line")? + 1, count + 1);
        }
        self.rows_to_measure = (count * 2).clamp(1, ROWS_PER_PAGE);
        // A range rather than a LIMIT, so that neither planner ever sorts the rest of the list.
        let page = "SELECT *, CAST(cells AS TEXT) AS cells_text FROM results
                    WHERE input = $1 AND line >= $2 AND line < $3 ORDER BY line";
        let rows = connection.fetch(sql(page, params![name, first, self.next_line])).await?;
        // Load ids are never used again, so one that is current after the read was current during it.
        if connection.count(sql("SELECT load_id AS n FROM inputs WHERE name = $1", params![name])).await? != *load_id {
            return Err(temporary(msg!("results-replaced", name)));
        }
        (count > 0).then(|| rows.into_iter().map(|row| read(&row, columns)).collect()).transpose()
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
        reason: read_message(row, "reason_message", "reason")?,
        review_summary: row.get("review_summary")?,
        restaurant: place_id.map(|_| Restaurant::read(row, "place_id")).transpose()?,
        row_id: row.get("row_id")?,
        reason_code: row.get("reason_code")?,
        former_place_id: row.get("former_place_id")?,
    })
}
