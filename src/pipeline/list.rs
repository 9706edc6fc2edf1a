//! A list on its way from a file into the database.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use chrono::Utc;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use tokio::sync::{mpsc, oneshot};

use crate::messages::Message;
use crate::store::{Input, NewRow, Store};
use crate::tables::{InputError, Layout, List, ListOptions, Row};

const ROWS_PER_CHUNK: usize = 1024;
/// Keeps a chunk small even when its rows are huge.
const BYTES_PER_CHUNK: usize = 1 << 20;

/// Where a list is, and how to read it.
pub struct ListSource {
    /// `-` is stdin.
    pub path: PathBuf,
    pub name: Option<String>,
    pub options: ListOptions,
    /// The place source's name, which is part of each row's key.
    pub place_source: String,
}

/// A list whose header has been understood. Its rows come from a thread that ends when this is dropped.
pub struct OpenList {
    pub name: String,
    /// Complete only once every row has been read.
    pub layout: Layout,
    path: Option<String>,
    fingerprint: String,
    pieces: mpsc::Receiver<anyhow::Result<Piece>>,
}

enum Piece {
    Rows(Vec<NewRow>),
    End(Layout),
}

/// What a list is called when it is given no name: its absolute path, and its sheet.
///
/// A link keeps its own name, so that pointing `latest.csv` at a new file edits the same input.
pub fn default_name(path: &Path, sheet: Option<&str>) -> String {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let tidied = absolute.parent().and_then(|folder| Some(folder.canonicalize().ok()?.join(absolute.file_name()?)));
    let file = tidied.unwrap_or(absolute).display().to_string();
    let file = file.strip_prefix(r"\\?\").unwrap_or(&file);
    sheet.map_or_else(|| file.to_owned(), |sheet| format!("{file}#{sheet}"))
}

impl ListSource {
    pub async fn open(self) -> anyhow::Result<OpenList> {
        let (path, name) = (self.path.clone(), self.name.clone());
        if name.is_none() && self.is_stream() {
            bail!("a list from stdin or a pipe has no path to be called by; name it with --name");
        }
        let absolute = (!self.is_stream()).then(|| default_name(&path, None));
        let (opened, opening) = oneshot::channel();
        let (sender, pieces) = mpsc::channel(2);
        std::thread::spawn(move || match self.start_reading() {
            Ok((list, fingerprint, _spool)) => {
                let _ = opened.send(Ok((list.layout().clone(), fingerprint)));
                self.send_rows(list, &sender);
            }
            Err(error) => drop(opened.send(Err(error))),
        });
        let (layout, fingerprint) = opening.await.map_err(|_| reader_died())??;
        let name = name.unwrap_or_else(|| default_name(&path, layout.sheet.as_deref()));
        Ok(OpenList { name, layout, path: absolute, fingerprint, pieces })
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    fn is_stream(&self) -> bool {
        self.is_stdin() || self.path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
    }

    fn start_reading(&self) -> anyhow::Result<(List, String, Option<NamedTempFile>)> {
        let spool =
            self.is_stream().then(|| self.spool()).transpose().context("cannot copy the list to a temporary file")?;
        let path = spool.as_ref().map_or(self.path.as_path(), NamedTempFile::path);
        let list = List::open(path, &self.options).map_err(|error| self.renamed(error))?;
        let fingerprint = self.fingerprint(path).with_context(|| format!("cannot read {}", self.path.display()))?;
        Ok((list, fingerprint, spool))
    }

    /// The reader goes over a list more than once, which a stream does not allow.
    fn spool(&self) -> io::Result<NamedTempFile> {
        let mut copy = NamedTempFile::new()?;
        if self.is_stdin() {
            io::copy(&mut io::stdin().lock(), &mut copy)?;
        } else {
            io::copy(&mut File::open(&self.path)?, &mut copy)?;
        }
        Ok(copy)
    }

    fn renamed(&self, error: InputError) -> InputError {
        if self.is_stream() { error.named("stdin") } else { error }
    }

    /// Covers all that the rows depend on, this program's reader included.
    fn fingerprint(&self, path: &Path) -> io::Result<String> {
        let reading = format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), self.place_source, self.options);
        let mut hash = Sha256::new_with_prefix(reading);
        let (mut file, mut block) = (File::open(path)?, vec![0; 1 << 16]);
        loop {
            match file.read(&mut block)? {
                0 => return Ok(hex::encode(hash.finalize())),
                length => hash.update(&block[..length]),
            }
        }
    }

    fn send_rows(&self, mut list: List, sender: &mpsc::Sender<anyhow::Result<Piece>>) {
        loop {
            let piece = match self.next_chunk(&mut list) {
                Ok(rows) if rows.is_empty() => Ok(Piece::End(list.layout().clone())),
                Ok(rows) => Ok(Piece::Rows(rows)),
                Err(error) => Err(self.renamed(error).into()),
            };
            let is_last = !matches!(piece, Ok(Piece::Rows(_)));
            if sender.blocking_send(piece).is_err() || is_last {
                return;
            }
        }
    }

    fn next_chunk(&self, list: &mut List) -> Result<Vec<NewRow>, InputError> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        while rows.len() < ROWS_PER_CHUNK
            && bytes < BYTES_PER_CHUNK
            && let Some(Row { line, cells, keyword, query, .. }) = list.next().transpose()?
        {
            bytes += cells.iter().map(|(column, cell)| column.len() + cell.len()).sum::<usize>();
            let lookup = query.map(|query| (query.lookup_id(&self.place_source), query));
            rows.push(NewRow { line, keyword, cells, lookup });
        }
        Ok(rows)
    }
}

fn reader_died() -> anyhow::Error {
    anyhow!("the list could not be read to its end; save it as CSV (UTF-8) and try again")
}

impl OpenList {
    /// `None` after the last row.
    pub(super) async fn next_rows(&mut self) -> anyhow::Result<Option<Vec<NewRow>>> {
        match self.pieces.recv().await.ok_or_else(reader_died)?? {
            Piece::Rows(rows) => Ok(Some(rows)),
            Piece::End(layout) => {
                self.layout = layout;
                Ok(None)
            }
        }
    }

    /// Makes this list its input's rows, unless they are already. Also returns the reader's warnings.
    pub(super) async fn load(mut self, store: &Store, run_id: u64) -> anyhow::Result<(Input, Vec<Message>)> {
        tracing::info!("{}: {}", self.name, self.layout);
        let lock = store.lock_for_loading(&self.name).await?;
        let loaded = match store.input(&self.name).await? {
            Some(same) if same.fingerprint == self.fingerprint => {
                tracing::info!("the list is unchanged: {} rows", same.rows);
                Ok(same)
            }
            earlier => self.replace(earlier, store, run_id).await,
        };
        let tidied = store.delete_unused_loads(&self.name).await;
        let input = loaded?;
        tidied?;
        lock.release().await?;
        Ok((input, self.layout.warnings))
    }

    async fn replace(&mut self, earlier: Option<Input>, store: &Store, run_id: u64) -> anyhow::Result<Input> {
        let (load_id, mut rows) = (store.begin_load(&self.name).await?, 0);
        while let Some(chunk) = self.next_rows().await? {
            store.add_rows(load_id, &chunk).await?;
            rows += chunk.len() as u64;
        }
        let (name, fingerprint, columns) = (self.name.clone(), self.fingerprint.clone(), self.layout.columns.clone());
        let input = Input { name, load_id, path: self.path.clone(), fingerprint, columns, rows, loaded_at: Utc::now() };
        store.switch_to_load(&input, run_id).await?;
        match earlier {
            None => tracing::info!("loaded {rows} rows"),
            Some(earlier) => {
                let change = store.compare_loads(earlier.load_id, load_id).await?;
                tracing::info!(
                    "loaded {rows} rows: {} came, {} went; {} decisions by people no longer apply",
                    change.rows_came,
                    change.rows_went,
                    change.decisions_lapsed
                );
            }
        }
        Ok(input)
    }
}
