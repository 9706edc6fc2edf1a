//! The journal of what was written to users' tables: `write_backs` and `written_cells`.

use chrono::{DateTime, Utc};

use super::sql::{Connection, Dialect, Param, Row, or_update, params, sql};
use super::{Input, Result};
use crate::domain::row::Cells;
use crate::domain::written::WrittenCell;

const COLUMNS: &str = "list_id, origin, table_name, id_column, written_at, state";
const SELECT_CELLS: &str = "SELECT *, CAST(old_value AS TEXT) AS old_text FROM written_cells";

/// The user's table and ours cannot share a transaction, so ours says what is about to be committed there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum WriteBackState {
    #[default]
    Writing,
    Done,
    Undoing,
}

/// A row of `write_backs`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WriteBack {
    pub id: u64,
    pub list_id: u64,
    pub origin: String,
    pub table: String,
    pub id_column: String,
    pub written_at: DateTime<Utc>,
    pub state: WriteBackState,
}

impl WriteBack {
    /// Whether it may have written cells that this list reads: as its own, from the same table, or through a query.
    pub fn is_about(&self, list: &Input) -> bool {
        let reads_table = list.layout.table.as_ref().is_none_or(|table| *table == self.table);
        self.list_id == list.id || list.origin.as_ref() == Some(&self.origin) && reads_table
    }
}

fn read(row: &Row) -> Result<WriteBack> {
    Ok(WriteBack {
        id: row.number("id")?,
        list_id: row.number("list_id")?,
        origin: row.get("origin")?,
        table: row.get("table_name")?,
        id_column: row.get("id_column")?,
        written_at: row.get("written_at")?,
        state: row.word("state")?.unwrap_or_default(),
    })
}

fn read_cell(row: &Row) -> Result<WrittenCell> {
    Ok(WrittenCell {
        row_key: row.get("row_key")?,
        row_id: row.get("row_id")?,
        column: row.get("column_name")?,
        before: row.json("old_text")?,
        written: row.get("new_value")?,
        own: row.get("own_value")?,
        place_id: row.get("place_id")?,
    })
}

impl Connection {
    /// The row keys and fields whose blanks a person chose to keep.
    pub async fn kept_blanks(&mut self, keys: &[String]) -> Result<Vec<(String, String)>> {
        let rows = self.fetch_among("SELECT row_key, field FROM kept_blanks", "row_key", keys).await?;
        rows.iter().map(|row| Ok((row.get("row_key")?, row.get("field")?))).collect()
    }

    pub async fn set_kept_blank(&mut self, row_key: &str, field: &str, is_kept: bool) -> Result<()> {
        let statement = if is_kept {
            "INSERT INTO kept_blanks (row_key, field) VALUES ($1, $2) ON CONFLICT DO NOTHING"
        } else {
            "DELETE FROM kept_blanks WHERE row_key = $1 AND field = $2"
        };
        self.execute(sql(statement, params![row_key, field])).await.map(drop)
    }

    /// Oldest first.
    pub async fn write_backs(&mut self) -> Result<Vec<WriteBack>> {
        self.fetch(sql("SELECT * FROM write_backs ORDER BY id", [])).await?.iter().map(read).collect()
    }

    pub async fn next_write_back_id(&mut self) -> Result<u64> {
        Ok(self.count(sql("SELECT MAX(id) AS n FROM write_backs", [])).await? + 1)
    }

    /// Stores a write-back with these cells and no others. With no cells, it is deleted.
    pub async fn put_write_back(&mut self, write_back: &WriteBack, cells: &[WrittenCell]) -> Result<()> {
        let WriteBack { id, list_id, origin, table, id_column, written_at, state } = write_back;
        self.execute(sql("DELETE FROM written_cells WHERE write_back_id = $1", params![*id])).await?;
        if cells.is_empty() {
            return self.execute(sql("DELETE FROM write_backs WHERE id = $1", params![*id])).await.map(drop);
        }
        let row = params![*id, *list_id, origin, table, id_column, *written_at, <&str>::from(state)];
        self.insert(&format!("write_backs (id, {COLUMNS})"), vec![row], &or_update("(id)", COLUMNS)).await?;
        let target =
            "written_cells (write_back_id, row_key, column_name, row_id, old_value, new_value, own_value, place_id)";
        for cells in cells.chunks(4096) {
            let rows = cells.iter().map(|WrittenCell { row_key, row_id, column, before, written, own, place_id }| {
                params![*id, row_key, column, row_id, Param::json(before), written, own, place_id]
            });
            self.insert(target, rows.collect(), "").await?;
        }
        Ok(())
    }

    pub async fn set_write_back_state(&mut self, id: u64, state: WriteBackState) -> Result<()> {
        let update = "UPDATE write_backs SET state = $1 WHERE id = $2";
        self.execute(sql(update, params![<&str>::from(state), id])).await.map(drop)
    }

    /// The cells of a write-back that follow `last`, row by row.
    pub async fn cells_of_write_back(&mut self, id: u64, last: Option<&WrittenCell>) -> Result<Vec<WrittenCell>> {
        let query = format!(
            "{SELECT_CELLS} WHERE write_back_id = $1 AND (row_key, column_name) > ($2, $3) ORDER BY row_key, column_name LIMIT 2000"
        );
        let (key, column) = last.map_or(("", ""), |cell| (&cell.row_key, &cell.column));
        self.fetch(sql(query, params![id, key, column])).await?.iter().map(read_cell).collect()
    }

    /// What these write-backs wrote to the rows with these ids, oldest first.
    pub async fn written_cells(&mut self, write_backs: &[u64], row_ids: &[String]) -> Result<Vec<WrittenCell>> {
        let dialect = self.dialect();
        let (rows, write_back) = (dialect.among("row_id", 1), dialect.among_numbers("+write_back_id", 2));
        let query = format!("{SELECT_CELLS} WHERE {rows} AND {write_back} ORDER BY +write_back_id");
        self.fetch(sql(query, params![row_ids, write_backs])).await?.iter().map(read_cell).collect()
    }

    /// Changes a row's cells and nothing that follows from them.
    pub async fn set_cells(&mut self, key: &str, cells: &Cells) -> Result<()> {
        let cast = if self.dialect() == Dialect::Postgres { "::jsonb" } else { "" };
        let update = format!("UPDATE list_rows SET cells = $1{cast} WHERE row_key = $2");
        self.execute(sql(update, params![Param::json(cells), key])).await.map(drop)
    }

    /// Has the next run load the list again, even if its table is then as it was at the last.
    pub async fn clear_fingerprint(&mut self, list_id: u64) -> Result<()> {
        self.execute(sql("UPDATE lists SET fingerprint = '' WHERE id = $1", params![list_id])).await.map(drop)
    }
}
