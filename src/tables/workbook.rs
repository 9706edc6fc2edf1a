//! One sheet of a workbook as records, through calamine.

mod display;
mod limits;
mod ods_size;
mod spool;
mod xls_size;
mod zip_size;

use std::fs::File;
use std::io::{BufReader, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Ods, OdsError, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsx};

use self::display::text_of;
use self::limits::{Budget, MAX_BYTES, damaged};
use self::spool::Spool;
use self::zip_size::Survey;
use super::cells::{is_blank, same_name};
use super::error::{Problem, numbered, quoted};
use super::layout::Format;
use super::{Records, max_expanded_bytes};

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
/// Counts the blank cells between the filled ones too, since each takes memory.
const MAX_XLS_CELLS: usize = 4_000_000;

type Workbook = Sheets<BufReader<File>>;

/// Goes by content, since a file's extension may be wrong or missing.
pub(super) fn is_workbook(head: &[u8]) -> bool {
    head.starts_with(ZIP_SIGNATURE) || head.starts_with(COMPOUND_FILE_SIGNATURE)
}

/// Reads the sheet called `wanted`, or the only one with data.
pub(super) fn open(file: File, head: &[u8], wanted: Option<&str>) -> Result<(Format, Records), Problem> {
    let read = || {
        let max_bytes = max_expanded_bytes(file.metadata()?.len()).min(MAX_BYTES);
        let (mut book, mut survey) = load(file, head, max_bytes)?;
        let index = choose(&mut book, wanted)?;
        let sheet = book.sheets_metadata()[index].name.clone();
        let (kind, merges) = match &mut book {
            Sheets::Xls(book) => (".xls", book.merge_cells_by_sheet_name(&sheet).map_err(damaged)?),
            Sheets::Xlsx(book) if survey.has_merges => {
                (".xlsx", book.merge_cells_by_sheet_name(&sheet).map_err(damaged)?)
            }
            Sheets::Ods(_) => (".ods", survey.ods_merges.remove(&index).unwrap_or_default()),
            _ => (".xlsx", Vec::new()),
        };
        let mut spool = Spool::new(merges, Budget::new(max_bytes))?;
        each_cell(&mut book, &sheet, |position, text| spool.push(position, text).map(|()| true))?;
        Ok((Format::Workbook { kind, sheet, sheets: book.sheet_names() }, spool.finish()?))
    };
    // The parsers index into what the file says, and a damaged file can say anything.
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(damaged(msg!("tables-invalid-structure"))))
}

/// Calamine allocates whatever a file asks for, so the file is measured first.
fn load(mut file: File, head: &[u8], max_bytes: u64) -> Result<(Workbook, Survey), Problem> {
    if head.starts_with(COMPOUND_FILE_SIGNATURE) {
        xls_size::check(&file)?;
        let mut options = XlsOptions::default();
        options.max_cells = MAX_XLS_CELLS;
        return match Xls::new_with_options(BufReader::new(file), options) {
            Ok(book) => Ok((Sheets::Xls(book), Survey::default())),
            Err(XlsError::Password) => Err(msg!("tables-encrypted").into()),
            Err(XlsError::CellLimitExceeded { .. }) => Err(msg!("tables-too-many-cells", limit = MAX_XLS_CELLS).into()),
            Err(error) => Err(damaged(error)),
        };
    }
    let survey = Survey::of(&file, max_bytes)?;
    if survey.needs_repair {
        file = zip_size::repaired(&file)?;
    }
    file.rewind()?;
    let book = if survey.is_xlsx {
        Sheets::Xlsx(Xlsx::new(BufReader::new(file)).map_err(damaged)?)
    } else {
        match Ods::new(BufReader::new(file)) {
            Err(OdsError::Password) => return Err(msg!("tables-encrypted").into()),
            Err(OdsError::InvalidMime(_)) => {
                return Err(msg!("tables-other-format", format = msg!("tables-format-document")).into());
            }
            book => Sheets::Ods(book.map_err(damaged)?),
        }
    };
    Ok((book, survey))
}

/// Hands over each cell's row, column and text, row by row, while `take` returns true. An `.xlsx` is streamed.
fn each_cell(
    book: &mut Workbook,
    sheet: &str,
    mut take: impl FnMut((u32, u32), String) -> Result<bool, Problem>,
) -> Result<(), Problem> {
    if let Sheets::Xlsx(book) = book {
        let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let text = text_of(cell.get_value().clone().into(), format.map(|format| &format.format_code[..]));
            if !take(cell.get_position(), text)? {
                break;
            }
        }
    } else {
        let cells = book.worksheet_range(sheet).map_err(damaged)?;
        let (top, left) = cells.start().unwrap_or_default();
        for (row, column, value) in cells.used_cells() {
            if !take((top + row as u32, left + column as u32), text_of(value.clone(), None))? {
                break;
            }
        }
    }
    Ok(())
}

fn choose(book: &mut Workbook, wanted: Option<&str>) -> Result<usize, Problem> {
    let sheets = book.sheets_metadata().to_vec();
    let names = |keep: &dyn Fn(usize) -> bool| {
        let kept = sheets.iter().enumerate().map(|(index, sheet)| if keep(index) { &sheet.name[..] } else { "" });
        numbered(&kept.map(str::to_owned).collect::<Vec<_>>())
    };
    if let Some(wanted) = wanted {
        let by_number = || wanted.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < sheets.len());
        return (sheets.iter().position(|sheet| sheet.name == wanted))
            .or_else(|| sheets.iter().position(|sheet| same_name(&sheet.name, wanted)))
            .or_else(by_number)
            .ok_or_else(|| msg!("tables-no-such-sheet", wanted = quoted(wanted), found = names(&|_| true)).into());
    }
    let mut has_data = vec![false; sheets.len()];
    for (sheet, has_data) in sheets.iter().zip(&mut has_data).filter(|(sheet, _)| sheet.typ == SheetType::WorkSheet) {
        each_cell(book, &sheet.name, |_, text| {
            *has_data = !is_blank(&text);
            Ok(!*has_data)
        })?;
    }
    // Hidden sheets hold the choices of drop-down lists, and WPS's pictures.
    let is_shown = |index: usize| has_data[index] && sheets[index].visible == SheetVisible::Visible;
    let cause = match (0..sheets.len()).filter(|&index| is_shown(index)).collect::<Vec<_>>()[..] {
        [only] => return Ok(only),
        [] if !has_data.contains(&true) => msg!("tables-empty"),
        [] => msg!("tables-only-hidden-sheets", found = names(&|index| has_data[index])),
        _ => msg!("tables-several-sheets", found = names(&is_shown)),
    };
    Err(cause.into())
}
