//! One sheet of a workbook as records.

mod archive;
mod display;
mod ods;
mod spool;
mod xls;
mod xlsx;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::cells::same_name;
use super::error::{Fault, Problem, numbered, quoted};
use super::layout::Format;
use archive::Contents;
use spool::{SheetRecords, Spool};

/// The most that a workbook, or the text of one sheet, may unpack to.
const MAX_UNPACKED_BYTES: u64 = 512 << 20;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

struct Sheet {
    name: String,
    hidden: bool,
    has_data: bool,
}

trait Workbook {
    fn sheets(&mut self) -> Result<Vec<Sheet>, Fault>;
    /// Hands over the cells of the sheet at `index`, row by row.
    fn copy(&mut self, index: usize, spool: &mut Spool) -> Result<(), Fault>;
}

/// Goes by content, since a file's extension may be wrong or missing.
pub(super) fn is_workbook(head: &[u8]) -> bool {
    head.starts_with(ZIP_SIGNATURE) || head.starts_with(COMPOUND_FILE_SIGNATURE)
}

/// Reads the sheet called `wanted`, or the only one with data.
pub(super) fn open(file: File, head: &[u8], wanted: Option<&str>) -> Result<(Format, SheetRecords), Fault> {
    let read = || {
        let (kind, mut workbook): (_, Box<dyn Workbook>) = if head.starts_with(COMPOUND_FILE_SIGNATURE) {
            (".xls", Box::new(xls::Xls::open(file)?))
        } else {
            match archive::inspect(&file)? {
                Contents::Xlsx { has_merges } => (".xlsx", Box::new(xlsx::Xlsx::open(file, has_merges)?)),
                Contents::Ods => (".ods", Box::new(ods::Ods::open(file)?)),
            }
        };
        let mut sheets = workbook.sheets()?;
        let index = choose(&sheets, wanted)?;
        let mut spool = Spool::new()?;
        workbook.copy(index, &mut spool)?;
        Ok((Format::Workbook { kind, sheet: sheets.swap_remove(index).name }, spool.finish()?))
    };
    // The parsers index into what the file says, and a damaged file can say anything.
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged("its structure is invalid")))
}

fn choose(sheets: &[Sheet], wanted: Option<&str>) -> Result<usize, Problem> {
    let names = |keep: &dyn Fn(usize) -> bool| {
        let kept = sheets.iter().enumerate().map(|(index, sheet)| if keep(index) { &sheet.name[..] } else { "" });
        numbered(&kept.map(str::to_owned).collect::<Vec<_>>())
    };
    if let Some(wanted) = wanted {
        let by_number = || wanted.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < sheets.len());
        return (sheets.iter().position(|sheet| sheet.name == wanted))
            .or_else(|| sheets.iter().position(|sheet| same_name(&sheet.name, wanted)))
            .or_else(by_number)
            .ok_or_else(|| Problem::NoSuchSheet { wanted: quoted(wanted), found: names(&|_| true) });
    }
    // Hidden sheets hold the choices of drop-down lists, and WPS's pictures.
    let filled: Vec<_> = (0..sheets.len()).filter(|&index| sheets[index].has_data && !sheets[index].hidden).collect();
    match filled[..] {
        [only] => Ok(only),
        [] if sheets.iter().all(|sheet| !sheet.has_data) => Err(Problem::Empty),
        [] => Err(Problem::OnlyHiddenSheets(names(&|index| sheets[index].has_data))),
        _ => Err(Problem::SeveralSheets(names(&|index| filled.contains(&index)))),
    }
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Problem::DamagedWorkbook(cause.to_string().chars().filter(|c| !c.is_control()).take(200).collect()).into()
}

fn too_large(what: &'static str, limit_bytes: u64) -> Fault {
    Problem::WorkbookTooLarge { what, megabytes: limit_bytes >> 20 }.into()
}
