//! Looking through a zipped workbook before a parser, which would believe it, gets to.

use std::fs::File;
use std::io::{BufReader, Read};

use memchr::{memmem, memrchr};
use zip::ZipArchive;

use super::{MAX_UNPACKED_BYTES, damaged, too_large};
use crate::tables::MAX_RECORD_BYTES;
use crate::tables::error::{Fault, Problem};

/// The limit on each of the parts that are held in memory whole.
const MAX_HELD_BYTES: u64 = 128 << 20;
/// XML's escapes can make a cell several times longer than its text.
const MAX_XML_TEXT_BYTES: usize = 8 * MAX_RECORD_BYTES;
const MERGE_TAG: &[u8] = b"mergeCell";

pub enum Contents {
    Xlsx { has_merges: bool },
    Ods,
}

/// Says what kind of workbook the archive is, unless it unpacks past the limits.
pub(in crate::tables) fn inspect(file: &File) -> Result<Contents, Fault> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let (mut names, mut declared) = (Vec::new(), 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(damaged)?;
        declared = declared.saturating_add(part.size());
        names.push(String::from_utf8_lossy(part.name_raw()).to_lowercase());
    }
    let has = |ending| names.iter().any(|name| name.ends_with(ending));
    let is_xlsx = has("workbook.xml");
    if !is_xlsx && !has("content.xml") {
        let format = if has("workbook.bin") { "a binary .xlsb workbook" } else { "a zip archive or a document" };
        return Err(Problem::OtherFormat(format).into());
    }
    if declared > MAX_UNPACKED_BYTES {
        return Err(too_large("the workbook unpacks to", MAX_UNPACKED_BYTES));
    }
    // Declared sizes can lie, so every part is unpacked once and thrown away.
    let mut scan = Scan::default();
    for (index, name) in names.iter().enumerate() {
        scan.part(name, archive.by_index(index).map_err(damaged)?)?;
    }
    Ok(if is_xlsx { Contents::Xlsx { has_merges: scan.has_merges } } else { Contents::Ods })
}

#[derive(Default)]
struct Scan {
    unpacked: u64,
    has_merges: bool,
}

impl Scan {
    fn part(&mut self, name: &str, mut part: impl Read) -> Result<(), Fault> {
        let is_held = name.contains("sharedstrings") || name.contains("styles");
        let is_xml = matches!(name.rsplit('.').next(), Some("xml" | "rels"));
        let (mut block, mut size, mut since_tag) = (Vec::new(), 0, 0);
        loop {
            // The end of the last block is kept, in case it cut a tag in two.
            block.drain(..block.len().saturating_sub(MERGE_TAG.len()));
            let read = part.by_ref().take(64 << 10).read_to_end(&mut block).map_err(damaged)?;
            if read == 0 {
                return Ok(());
            }
            size += read as u64;
            self.unpacked += read as u64;
            since_tag = memrchr(b'<', &block).map_or(since_tag + read, |tag| block.len() - tag);
            if self.unpacked > MAX_UNPACKED_BYTES {
                return Err(too_large("the workbook unpacks to", MAX_UNPACKED_BYTES));
            } else if is_held && size > MAX_HELD_BYTES {
                return Err(too_large("the workbook's shared text or styles unpack to", MAX_HELD_BYTES));
            } else if is_xml && since_tag > MAX_XML_TEXT_BYTES {
                return Err(too_large("a cell of the workbook unpacks to", MAX_RECORD_BYTES as u64));
            }
            self.has_merges = self.has_merges || memmem::find(&block, MERGE_TAG).is_some();
        }
    }
}
