//! The thread that reads a list's rows, in chunks.

use anyhow::{anyhow, ensure};
use tokio::sync::{mpsc, oneshot};

use super::ids::RowIds;
use crate::domain::row::{Cells, ListRow, Question};
use crate::matching::names::branch::as_branch_alone;
use crate::reader::{InputError, Layout, List, Row};

const ROWS_PER_CHUNK: usize = 1024;
/// Keeps a chunk small even when its rows are huge.
const BYTES_PER_CHUNK: usize = 1 << 20;

/// A list that is ready to be read.
pub struct Opened {
    pub list: List,
    pub fingerprint: String,
    /// The temporary copy of a stream, which must outlive `list`. Errors call it stdin.
    pub spool: Option<tempfile::NamedTempFile>,
}

enum Piece {
    Rows(Vec<ListRow>),
    End(Box<Layout>),
}

/// The receiving end of the thread.
pub struct RowReader(mpsc::Receiver<anyhow::Result<Piece>>);

impl RowReader {
    /// Runs `open` on a new thread. Also returns the list's layout and fingerprint.
    pub async fn start(
        place_source: String,
        open: impl FnOnce() -> anyhow::Result<Opened> + Send + 'static,
    ) -> anyhow::Result<(Self, Layout, String)> {
        let (opened, opening) = oneshot::channel();
        let (sender, pieces) = mpsc::channel(2);
        std::thread::spawn(move || match open() {
            Ok(list) => {
                let _ = opened.send(Ok((list.list.layout().clone(), list.fingerprint.clone())));
                send_rows(list, &place_source, &sender);
            }
            Err(error) => drop(opened.send(Err(error))),
        });
        let (layout, fingerprint) = opening.await.map_err(|_| reader_died())??;
        Ok((Self(pieces), layout, fingerprint))
    }

    /// `None` after the last row, when `layout` becomes the final one.
    pub async fn next(&mut self, layout: &mut Layout) -> anyhow::Result<Option<Vec<ListRow>>> {
        match self.0.recv().await.ok_or_else(reader_died)?? {
            Piece::Rows(rows) => Ok(Some(rows)),
            Piece::End(last) => {
                *layout = *last;
                Ok(None)
            }
        }
    }
}

fn reader_died() -> anyhow::Error {
    anyhow!(msg!("loading-reader-died"))
}

/// Tells a chain's own list of stores, which leaves out the brand, from a list of names.
#[derive(Default)]
struct BareBranches {
    rows: u64,
    like_a_branch: u64,
    /// Those of them that are too short to hold a brand too, and the first.
    short: u64,
    example: Option<String>,
}

impl BareBranches {
    fn add(&mut self, name: &str) {
        self.rows += 1;
        let Some(is_short) = as_branch_alone(name) else { return };
        self.like_a_branch += 1;
        if is_short {
            self.short += 1;
            self.example.get_or_insert_with(|| name.into());
        }
    }

    fn check(&self) -> anyhow::Result<()> {
        let are_bare = self.short > 1 && self.like_a_branch * 4 >= self.rows * 3 && self.short * 4 >= self.rows;
        ensure!(!are_bare, msg!("loading-needs-brand", example = self.example.clone().unwrap_or_default()));
        Ok(())
    }
}

fn send_rows(mut opened: Opened, place_source: &str, sender: &mpsc::Sender<anyhow::Result<Piece>>) {
    let (mut ids, mut names) = (RowIds::default(), BareBranches::default());
    let may_lack_brand = opened.list.layout().may_lack_brand;
    loop {
        let piece = match next_chunk(&mut opened.list, place_source) {
            Ok(rows) if rows.is_empty() => {
                ids.check().and_then(|()| names.check()).map(|()| Piece::End(opened.list.layout().clone().into()))
            }
            Ok(rows) => {
                rows.iter()
                    .filter(|_| may_lack_brand)
                    .filter_map(ListRow::query)
                    .for_each(|query| names.add(&query.keyword));
                ids.add(&rows).map(|()| Piece::Rows(rows))
            }
            Err(error) if opened.spool.is_some() => Err(error.named("stdin").into()),
            Err(error) => Err(error.into()),
        };
        let is_last = !matches!(piece, Ok(Piece::Rows(_)));
        if sender.blocking_send(piece).is_err() || is_last {
            return;
        }
    }
}

fn next_chunk(list: &mut List, place_source: &str) -> Result<Vec<ListRow>, InputError> {
    let (mut rows, mut bytes) = (Vec::new(), 0);
    while rows.len() < ROWS_PER_CHUNK
        && bytes < BYTES_PER_CHUNK
        && let Some(Row { line, cells, keyword, query, id, key }) = list.next().transpose()?
    {
        bytes += cells.iter().map(|(column, cell)| column.len() + cell.len()).sum::<usize>();
        let id = id.map(|id| id.trim().to_owned());
        rows.push(ListRow {
            key: key.unwrap_or_default(),
            line,
            id,
            keyword,
            cells: Cells(cells),
            source: place_source.into(),
            problem: query.as_ref().err().cloned(),
            lookup: query.ok().map(|query| Question { id: query.lookup_id(place_source), query }),
            ..ListRow::default()
        });
    }
    Ok(rows)
}
