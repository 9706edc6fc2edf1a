//! Where output goes: stdout, or a file that is replaced only when the new one is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::TempPath;

const SQLITE_SIGNATURE: &[u8; 16] = b"SQLite format 3\0";
const BUFFER_BYTES: usize = 1 << 16;

/// Dropped before [`finish`](Self::finish), it leaves any earlier file as it was.
pub struct Destination {
    stream: BufWriter<Stream>,
    /// The temporary file, and the one that it will replace.
    replacing: Option<(TempPath, PathBuf)>,
    name: String,
}

enum Stream {
    Stdout,
    File(File),
}

impl Destination {
    /// `-` is stdout.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let new =
            |stream, replacing, name| Self { stream: BufWriter::with_capacity(BUFFER_BYTES, stream), replacing, name };
        if path == "-" {
            return Ok(new(Stream::Stdout, None, "stdout".into()));
        }
        let name = path.display().to_string();
        let cannot = || msg!("output-cannot-write", name);
        let existing = fs::metadata(path).ok();
        match &existing {
            Some(found) if found.is_dir() => bail!(msg!("output-is-folder", name)),
            // A pipe or a device is written to, never replaced.
            Some(found) if !found.is_file() => {
                let file = File::options().write(true).open(path).with_context(cannot)?;
                return Ok(new(Stream::File(file), None, name));
            }
            _ if belongs_to_database(path) => bail!(msg!("output-is-database", name)),
            _ => {}
        }
        // A link keeps pointing at its file.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path)).with_context(cannot)?;
        // Created here, since a temporary file's own permissions would let only its owner read the result.
        let temporary = tempfile::Builder::new()
            .prefix(".enrich-")
            .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path));
        let (file, temporary) = temporary.with_context(cannot)?.into_parts();
        if let Some(existing) = existing {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(existing.permissions());
        }
        Ok(new(Stream::File(file), Some((temporary, target)), name))
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        let Some((temporary, target)) = self.replacing else { return Ok(()) };
        if let Stream::File(file) = self.stream.get_ref() {
            file.sync_all().map_err(|error| explained(&self.name, &error))?;
        }
        drop(self.stream);
        temporary
            .persist(target)
            .map_err(|failed| failed.error)
            .with_context(|| msg!("output-cannot-replace", name = self.name))
    }
}

/// A SQLite file, or one of those that SQLite keeps beside it.
fn belongs_to_database(path: &Path) -> bool {
    let is_database = |path: &Path| {
        let mut start = [0; SQLITE_SIGNATURE.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *SQLITE_SIGNATURE
    };
    let text = path.to_string_lossy();
    let owner = ["-wal", "-shm", "-journal"].iter().find_map(|ending| text.strip_suffix(ending));
    is_database(path) || owner.is_some_and(|owner| is_database(owner.as_ref()))
}

fn explained(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), msg!("output-disk-full", name, error))
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes).map_err(|error| explained(&self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush().map_err(|error| explained(&self.name, &error))
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stdout => unless_reader_left(io::stdout().write(bytes), bytes.len()),
            Self::File(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Stdout => unless_reader_left(io::stdout().flush(), ()),
            Self::File(file) => file.flush(),
        }
    }
}

/// A reader that has seen enough, such as `head`, is no error.
fn unless_reader_left<T>(written: io::Result<T>, as_if_written: T) -> io::Result<T> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(as_if_written),
        other => other,
    }
}
