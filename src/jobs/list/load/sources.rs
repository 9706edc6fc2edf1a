//! Where a list comes from: a file, a stream, or a table or query of the user's database.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::reading::{Opened, RowReader};
use super::{OpenList, no_temporary_file};
use crate::reader::{List, ListOptions};
use crate::store::{Location, TableSelection};

/// A list in a file, and how to read it.
pub struct ListSource {
    /// `-` is stdin.
    pub path: PathBuf,
    pub name: Option<String>,
    pub options: ListOptions,
    /// The place source's name, which is part of each row's key.
    pub place_source: String,
}

/// A list in the user's database, and how to read it.
pub struct TableSource {
    pub database: Location,
    pub selection: TableSelection,
    pub name: Option<String>,
    pub options: ListOptions,
    pub place_source: String,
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
        let (file, name, place_source) = (self.path.clone(), self.name.clone(), self.place_source.clone());
        if name.is_none() && self.is_stream() {
            bail!(msg!("loading-stream-needs-name"));
        }
        let path = (!self.is_stream()).then(|| default_name(&file, None));
        let (rows, layout, fingerprint) = RowReader::start(place_source.clone(), move || self.open_file()).await?;
        let name = name.unwrap_or_else(|| default_name(&file, layout.format.sheet.as_deref()));
        Ok(OpenList { name, layout, path, origin: None, table: None, fingerprint, source: place_source, rows })
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    fn is_stream(&self) -> bool {
        self.is_stdin() || self.path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
    }

    fn open_file(&self) -> anyhow::Result<Opened> {
        let spool = self.is_stream().then(|| self.spool()).transpose().map_err(|error| no_temporary_file(&error))?;
        let path = spool.as_ref().map_or(self.path.as_path(), NamedTempFile::path);
        let list = List::open(path, &self.options);
        let list = list.map_err(|error| if spool.is_some() { error.named("stdin") } else { error })?;
        let fingerprint = File::open(path).and_then(|file| fingerprint(&file, &self.options, &self.place_source));
        Ok(Opened {
            list,
            fingerprint: fingerprint.with_context(|| msg!("loading-unreadable", path = self.path))?,
            spool,
        })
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
}

impl TableSource {
    /// The rows go through a temporary file. That keeps the transaction short, and shows whether they have changed
    /// before any is stored.
    pub async fn open(self) -> anyhow::Result<OpenList> {
        let Self { database, selection, name, options, place_source } = self;
        let name = match (name, &selection) {
            (Some(name), _) => name,
            (None, TableSelection::Table(table)) => table.clone(),
            (None, TableSelection::Query(_)) => bail!(msg!("loading-query-needs-name")),
        };
        let mut spool = BufWriter::new(tempfile::tempfile().map_err(|error| no_temporary_file(&error))?);
        database.read_records(&selection, &mut |record| Ok(serde_json::to_writer(&mut spool, &record)?)).await?;
        spool.flush().map_err(|error| no_temporary_file(&error))?;

        let (list_name, source) = (name.clone(), place_source.clone());
        let open = move || {
            let mut spool = spool.into_inner()?;
            let fingerprint = fingerprint(&spool, &options, &source)?;
            spool.rewind()?;
            let records = serde_json::Deserializer::from_reader(BufReader::new(spool)).into_iter::<Vec<String>>();
            let mut records = records.map(|record| Ok(record?));
            let header = records.next().with_context(|| msg!("loading-no-rows", name = list_name))??;
            Ok(Opened { list: List::from_records(&list_name, &header, records, &options)?, fingerprint, spool: None })
        };
        let (rows, layout, fingerprint) = RowReader::start(place_source.clone(), open).await?;
        Ok(OpenList {
            name,
            layout,
            path: None,
            origin: Some(database.origin()),
            table: selection.table(),
            fingerprint,
            source: place_source,
            rows,
        })
    }
}

/// Covers all that the rows depend on: the content with this program's version, and after a space how it is read.
fn fingerprint(mut content: &File, options: &ListOptions, place_source: &str) -> io::Result<String> {
    let reading = hex::encode(&Sha256::digest(format!("{place_source} {}", options.stable_text()))[..8]);
    let (mut hash, mut block) = (Sha256::new_with_prefix(env!("CARGO_PKG_VERSION")), vec![0; 1 << 16]);
    content.rewind()?;
    loop {
        match content.read(&mut block)? {
            0 => return Ok(format!("sha256:{} {reading}", hex::encode(hash.finalize()))),
            length => hash.update(&block[..length]),
        }
    }
}
