//! Our record of each write-back, kept true through any kill.

use std::collections::BTreeMap;

use super::apply::{Applied, RowChange, Target};
use crate::decisions::differences::{self, ROWS_PER_READ};
use crate::domain::failure::DatabaseError;
use crate::domain::written::{OwnCells, WrittenCell, cell_of};
use crate::store::{Store, WriteBack, WriteBackState};

type Result<T> = std::result::Result<T, DatabaseError>;

/// Row by row.
pub async fn cells(store: &Store, write_back_id: u64) -> Result<Vec<WrittenCell>> {
    let mut cells = Vec::new();
    loop {
        let page = store.reader().await?.cells_of_write_back(write_back_id, cells.last()).await?;
        if page.is_empty() {
            return Ok(cells);
        }
        cells.extend(page);
    }
}

/// What the user had wherever these wrote. It holds whether or not they were committed, since it goes by the cells.
pub async fn own_cells(store: &Store, write_backs: &[WriteBack]) -> Result<OwnCells> {
    let mut own = OwnCells::default();
    for write_back in write_backs {
        let mut last = None;
        loop {
            let page = store.reader().await?.cells_of_write_back(write_back.id, last.as_ref()).await?;
            let Some(cell) = page.last() else { break };
            last = Some(cell.clone());
            for cell in page {
                own.add(&write_back.id_column, cell);
            }
        }
    }
    Ok(own)
}

/// Says what is about to be committed, and returns the write-back's id.
pub async fn announce(store: &Store, write_back: &WriteBack, applied: &Applied) -> Result<u64> {
    let announcing = |mut transaction: crate::store::Connection| async move {
        let mut id = write_back.id;
        if write_back.state == WriteBackState::Undoing {
            transaction.set_write_back_state(id, WriteBackState::Undoing).await?;
        } else {
            id = transaction.next_write_back_id().await?;
            transaction.put_write_back(&WriteBack { id, ..write_back.clone() }, &applied.cells).await?;
        }
        transaction.commit().await.map(|()| id)
    };
    store.transaction(announcing).await
}

/// Leaves the write-back done with the cells that stand, or deletes it if none does. The list's rows follow the table, so
/// their differences are right before the next run.
pub async fn finish(
    store: &Store,
    write_back: &WriteBack,
    standing: &[WrittenCell],
    rows: &BTreeMap<String, RowChange>,
) -> Result<()> {
    let keys = &rows.keys().cloned().collect::<Vec<_>>();
    let finishing = |mut transaction: crate::store::Connection| async move {
        transaction.put_write_back(&WriteBack { state: WriteBackState::Done, ..write_back.clone() }, standing).await?;
        for keys in keys.chunks(ROWS_PER_READ) {
            for mut row in transaction.rows(keys).await?.into_iter().map(|stored| stored.row) {
                for (column, cell) in &mut row.cells.0 {
                    if let Some((.., after)) = rows[&row.key].iter().find(|it| it.0 == *column && it.1 == *cell) {
                        cell.clone_from(after);
                    }
                }
                transaction.set_cells(&row.key, &row.cells).await?;
            }
        }
        differences::update(&mut transaction, keys).await?;
        transaction.clear_fingerprint(write_back.list_id).await?;
        transaction.commit().await
    };
    store.transaction(finishing).await
}

/// Finishes the record of a write-back or an undo that was cut short, and says whether the write-back stands.
///
/// The table has all of it or none. Since people may have edited some cells, the greater number decides.
pub async fn recover(store: &Store, target: &Target<'_>, write_back: &WriteBack) -> anyhow::Result<bool> {
    let (cells, mut table) = (cells(store, write_back.id).await?, target.open().await?);
    let (mut as_written, mut as_before) = (Vec::new(), Vec::new());
    for cells in cells.chunks(ROWS_PER_READ) {
        // Locking waits for a commit that the server is still finishing.
        let live = table.lock(&cells.iter().map(|cell| cell.row_id.as_str()).collect::<Vec<_>>()).await?;
        for cell in cells.iter().filter(|cell| cell.written != cell_of(&cell.before)) {
            match live.get(&cell.row_id).zip(table.position(&cell.column).ok()).map(|(row, at)| cell_of(&row[at])) {
                Some(now) if now == cell.written => as_written.push(cell),
                Some(now) if now == cell_of(&cell.before) => as_before.push(cell),
                _ => {}
            }
        }
    }
    table.transaction.roll_back().await?;
    let stands = as_written.len() > as_before.len();
    let mut rows: BTreeMap<String, RowChange> = BTreeMap::new();
    for cell in if stands { as_written } else { as_before } {
        let (before, written) = (cell_of(&cell.before), cell.written.clone());
        let (old, new) = if stands { (before, written) } else { (written, before) };
        rows.entry(cell.row_key.clone()).or_default().push((cell.column.clone(), old, new));
    }
    finish(store, write_back, if stands { &cells } else { &[] }, &rows).await?;
    Ok(stands)
}
