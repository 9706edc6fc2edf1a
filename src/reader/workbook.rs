//! One sheet of a workbook as records.
//!
//! Calamine allocates whatever a file asks for, and a failed allocation aborts. So the command reads a workbook in a
//! second process, which ends at a limit on its memory. The rows come back in a temporary file.

mod archive;
mod display;
pub mod package;
mod rows;
mod sheet;
mod styles;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::{Command, Output, exit};
use std::sync::OnceLock;
use std::time::Duration;

pub use self::styles::SheetStyles;
use super::cells::clean;
use super::error::InputError;
use super::{Format, Records, Result};
use crate::messages::{Message, to_stored_json};

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
/// The most that any workbook may take unpacked, in memory, or as text.
const MAX_BYTES: u64 = 512 << 20;
const READER_FLAG: &str = "--internal-read-workbook";
/// The second process's exit code at its limit. It is not 1, which Windows gives a process that is ended from outside.
const OUT_OF_MEMORY: i32 = 12;

/// Unset in a program that only uses the crate, since that would not know the flag.
static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// The command calls this first, with its arguments. In the second process it does not return.
pub fn isolate_workbooks(arguments: &[OsString]) {
    if arguments.get(1).is_none_or(|flag| flag != READER_FLAG) {
        return drop(std::env::current_exe().map(|program| PROGRAM.set(program)));
    }
    std::thread::spawn(|| {
        while memory_stats::memory_stats().is_none_or(|used| used.physical_mem as u64 <= MAX_BYTES) {
            std::thread::sleep(Duration::from_millis(5));
        }
        exit(OUT_OF_MEMORY);
    });
    let outcome = read(io::stdin(), arguments.get(2).and_then(|sheet| sheet.to_str()), io::stdout());
    exit(write!(io::stderr(), "\n{}", to_stored_json(&outcome)).map_or(1, |()| 0));
}

/// Goes by content, since a file's extension may be wrong or missing.
pub(super) fn is_workbook(head: &[u8]) -> bool {
    head.starts_with(ZIP_SIGNATURE) || head.starts_with(COMPOUND_FILE_SIGNATURE)
}

/// Reads the sheet called `wanted`, or the only one with data.
pub(super) fn open(file: File, wanted: Option<&str>) -> Result<(Format, Records)> {
    let mut rows = tempfile::tempfile().map_err(no_space)?;
    let format = if let Some(program) = PROGRAM.get() {
        let reader = Command::new(program).arg(READER_FLAG).args(wanted).stdin(file).stdout(rows.try_clone()?).output();
        outcome_of(&reader.map_err(|cause| msg!("tables-no-reader", program, cause))?)?
    } else {
        read(file, wanted, &rows)?
    };
    rows.rewind()?;
    let records = BufReader::new(rows).lines().map(|line| Ok(serde_json::from_str(&line?).map_err(io::Error::from)?));
    Ok((format, Box::new(records)))
}

/// Empty for any other file.
pub fn sheet_names(path: &std::path::Path) -> Vec<String> {
    let read = || {
        let (mut file, mut head) = (File::open(path).ok()?, [0; COMPOUND_FILE_SIGNATURE.len()]);
        file.read_exact(&mut head).and_then(|()| file.rewind()).ok().filter(|()| is_workbook(&head))?;
        Some(open(file, Some("1")).ok()?.0.sheets)
    };
    read().unwrap_or_default()
}

/// What the second process said last, or else why it said nothing.
fn outcome_of(Output { status, stderr, .. }: &Output) -> Result<Format> {
    let said = String::from_utf8_lossy(stderr);
    serde_json::from_str(said.rsplit('\n').next().unwrap_or_default()).unwrap_or_else(|_| {
        // Rust prints this before it aborts on a single request that the system refuses.
        if status.code() == Some(OUT_OF_MEMORY) || said.contains("memory allocation of") {
            Err(too_large(MAX_BYTES))
        } else {
            Err(msg!("workbook-reader-ended", status = status.to_string()).into())
        }
    })
}

fn read(mut file: impl Read, wanted: Option<&str>, rows: impl Write) -> Result<Format> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    // The parsers index into what the file says, and a damaged file can say anything.
    catch_unwind(AssertUnwindSafe(|| sheet::write_rows(&bytes, wanted, rows)))
        .unwrap_or_else(|_| Err(damaged(msg!("tables-invalid-structure"))))
}

fn damaged(cause: impl std::fmt::Display) -> InputError {
    let cause = Message::of(cause).map_text(&|text| clean(text).chars().take(200).collect());
    msg!("tables-damaged-workbook", cause).into()
}

fn too_large(limit: u64) -> InputError {
    msg!("tables-too-large", megabytes = limit >> 20).into()
}

#[expect(clippy::needless_pass_by_value, reason = "for map_err")]
fn no_space(cause: io::Error) -> InputError {
    msg!("tables-no-temporary-file", cause).into()
}
