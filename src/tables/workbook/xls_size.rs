//! Estimates the memory that calamine will take for an `.xls`, where it copies a shared string into every cell.

use std::fs::File;
use std::io::{BufReader, Read};

use super::limits::{Budget, ITEM_BYTES, MAX_BYTES, damaged};
use crate::tables::error::Problem;

const MAX_FILE_BYTES: u64 = 64 << 20;

// Record types, from Microsoft's [MS-XLS].
const FORMULA: usize = 0x0006;
const END_OF_PART: usize = 0x000A;
const CONTINUE: usize = 0x003C;
const SHEET: usize = 0x0085;
const SHARED_STRINGS: usize = 0x00FC;
const SHARED_STRING_CELL: usize = 0x00FD;
const ARRAY_FORMULA: usize = 0x0221;
const SHARED_FORMULA: usize = 0x04BC;
const START_OF_PART: usize = 0x0809;

pub fn check(file: &File) -> Result<(), Problem> {
    Budget::new(MAX_FILE_BYTES).spend(file.metadata()?.len())?;
    let mut container = cfb::CompoundFile::open(BufReader::new(file)).map_err(damaged)?;
    if container.exists("EncryptedPackage") {
        return Err(msg!("tables-encrypted").into());
    }
    let name = ["Workbook", "Book"].into_iter().find(|name| container.is_stream(name));
    let name = name.ok_or_else(|| msg!("tables-other-format", format = msg!("tables-format-document")))?;
    let mut stream = Vec::new();
    container.open_stream(name).and_then(|part| part.take(MAX_FILE_BYTES).read_to_end(&mut stream)).map_err(damaged)?;

    let table = records(&stream).skip_while(|&(kind, _)| kind != SHARED_STRINGS);
    let sizes =
        string_sizes(table.take_while(|record| matches!(record.0, SHARED_STRINGS | CONTINUE)).map(|(_, body)| body));
    let mut memory = Budget::new(MAX_BYTES);
    for start in records(&stream).filter(|&(kind, _)| kind == SHEET).filter_map(|(_, body)| number(body, 0, 4)) {
        let (mut formulas, mut longest_formula) = (0, 0);
        for (kind, body) in records(stream.get(start..).unwrap_or_default()) {
            formulas += u64::from(kind == FORMULA);
            let text = match kind {
                SHARED_STRING_CELL => number(body, 6, 4).and_then(|index| sizes.get(index)).map_or(0, |size| *size),
                _ => body.len(),
            };
            if matches!(kind, SHARED_FORMULA | ARRAY_FORMULA) {
                longest_formula = longest_formula.max(text as u64);
            }
            // The sheet is held twice while it is read.
            memory.spend(ITEM_BYTES + 2 * text as u64)?;
        }
        memory.spend(4 * formulas * longest_formula)?;
    }
    Ok(())
}

/// The type and body of each record, up to the end of the part. A chart is a part inside its sheet's.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut depth = 0;
    std::iter::from_fn(move || {
        let (kind, body);
        (kind, (body, stream)) = (number(stream, 0, 2)?, stream.get(4..)?.split_at_checked(number(stream, 2, 2)?)?);
        depth += i32::from(kind == START_OF_PART) - i32::from(kind == END_OF_PART);
        (kind != END_OF_PART || depth > 0).then_some((kind, body))
    })
}

/// The most UTF-8 bytes of each shared string. Text that goes on in the next record starts there with new flags.
fn string_sizes<'a>(mut parts: impl Iterator<Item = &'a [u8]>) -> Vec<usize> {
    let mut rest = parts.next().and_then(|first| first.get(8..)).unwrap_or_default();
    let sizes = std::iter::from_fn(|| {
        rest = if rest.is_empty() { parts.next()? } else { rest };
        let (mut left, mut flags) = (number(rest, 0, 2)?, number(rest, 2, 1)?);
        let (size, runs_field, extra_field) = (3 * left, (flags & 8) / 4, flags & 4);
        let mut trailer = 4 * number(rest, 3, runs_field)? + number(rest, 3 + runs_field, extra_field)?;
        rest = rest.get(3 + runs_field + extra_field..)?;
        while left << (flags & 1) > rest.len() {
            left -= rest.len() >> (flags & 1);
            (flags, rest) = parts.next()?.split_first().map(|(&flags, text)| (flags.into(), text))?;
        }
        rest = rest.get(left << (flags & 1)..)?;
        while trailer > rest.len() {
            (trailer, rest) = (trailer - rest.len(), parts.next()?);
        }
        rest = rest.get(trailer..)?;
        Some(size)
    });
    sizes.collect()
}

/// A little-endian number of `length` bytes.
fn number(bytes: &[u8], at: usize, length: usize) -> Option<usize> {
    Some(bytes.get(at..at + length)?.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
}
