//! Choosing a workbook's sheet and reading its cells, through calamine.

use std::io::{BufReader, Cursor, Read, Seek, Write};

use calamine::{Data, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, Xlsx, XlsxError};

use super::archive::OdsSheet;
use super::display::text_of;
use super::rows::Rows;
use super::styles::{FormatCounts, hidden_in_xls, hidden_in_xlsx};
use super::{MAX_BYTES, ZIP_SIGNATURE, archive, damaged, too_large};
use crate::reader::cells::{is_blank, same_name};
use crate::reader::error::{numbered, quoted};
use crate::reader::{Format, Result, max_expanded_bytes};

/// Writes the rows of the sheet called `wanted`, or of the only one with data.
pub fn write_rows(bytes: &[u8], wanted: Option<&str>, out: impl Write) -> Result<Format> {
    let limit = max_expanded_bytes(bytes.len() as u64).min(MAX_BYTES);
    let encrypted = msg!("tables-encrypted");
    let other = |format| msg!("tables-other-format", format);
    if !bytes.starts_with(ZIP_SIGNATURE) {
        return match (Xlsx::new(Cursor::new(bytes)), Xls::new(Cursor::new(bytes))) {
            (Err(XlsxError::Password), _) | (_, Err(XlsError::Password)) => Err(encrypted.into()),
            (_, Err(XlsError::CellLimitExceeded { .. })) => Err(too_large(MAX_BYTES)),
            (_, book) => read(Sheets::Xls(book.map_err(damaged)?), bytes, wanted, &[], Rows::new(out, limit)),
        };
    }
    let (file, names) = archive::unpack(bytes, limit)?;
    let has = |ending| names.iter().any(|name| name.to_lowercase().ends_with(ending));
    let ods_sheets = if has("content.xml") { archive::ods_sheets(&file).unwrap_or_default() } else { Vec::new() };
    let book = match BufReader::new(file) {
        file if has("workbook.xml") => Sheets::Xlsx(Xlsx::new(file).map_err(damaged)?),
        file if has("content.xml") => match Ods::new(file) {
            Err(OdsError::Password) => return Err(encrypted.into()),
            Err(OdsError::InvalidMime(_)) => return Err(other(msg!("tables-format-document")).into()),
            Err(OdsError::CellLimitExceeded { .. }) => return Err(too_large(MAX_BYTES)),
            book => Sheets::Ods(book.map_err(damaged)?),
        },
        _ if has("workbook.bin") => return Err(other(msg!("tables-format-xlsb")).into()),
        _ => return Err(other(msg!("tables-format-archive")).into()),
    };
    read(book, bytes, wanted, &ods_sheets, Rows::new(out, limit))
}

fn read(
    mut book: Sheets<impl Read + Seek>,
    bytes: &[u8],
    wanted: Option<&str>,
    ods_sheets: &[OdsSheet],
    mut rows: Rows<impl Write>,
) -> Result<Format> {
    let index = choose(&mut book, wanted)?;
    let sheets = book.sheet_names();
    let sheet = sheets[index].clone();
    let (kind, merges, hidden) = match &mut book {
        Sheets::Xls(book) => {
            (".xls", book.merge_cells_by_sheet_name(&sheet).map_err(damaged)?, hidden_in_xls(bytes, index))
        }
        Sheets::Xlsx(book) => {
            let hidden = hidden_in_xlsx(Cursor::new(bytes), &sheet);
            (".xlsx", book.merge_cells_by_sheet_name(&sheet).map_err(damaged)?, hidden)
        }
        _ => {
            let OdsSheet { merges, hidden } = ods_sheets.get(index).cloned().unwrap_or_default();
            (".ods", merges, Some(hidden))
        }
    };
    rows.merges = merges.into_iter().map(|area| (area.start, area.end.0)).collect();
    let mut formats = FormatCounts::default();
    each_cell(&mut book, &sheet, |position, value, format| {
        let text = text_of(value, format);
        formats.add(position.1 as usize, value, format, &text);
        rows.push(position, &text).map(|()| true)
    })?;
    rows.finish()?;
    let name = msg!("tables-layout-workbook", kind, sheet = quoted(&sheet));
    Ok(Format { name, sheet: Some(sheet), sheets, separator: None, styles: formats.finish(hidden.unwrap_or_default()) })
}

/// Hands over each cell's row and column, value and number format, row by row, while `take` returns true. An `.xlsx` is streamed.
fn each_cell(
    book: &mut Sheets<impl Read + Seek>,
    sheet: &str,
    mut take: impl FnMut((u32, u32), &Data, &str) -> Result<bool>,
) -> Result<()> {
    if let Sheets::Xlsx(book) = book {
        let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)?
            && let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref())
            && let format = format.map_or("", |format| &format.format_code)
            && take(cell.get_position(), &cell.get_value().clone().into(), format)?
        {}
    } else {
        let range = book.worksheet_range(sheet).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        let mut cells = range.used_cells();
        while let Some((row, column, value)) = cells.next()
            && take((top + row as u32, left + column as u32), value, "")?
        {}
    }
    Ok(())
}

fn choose(book: &mut Sheets<impl Read + Seek>, wanted: Option<&str>) -> Result<usize> {
    let sheets = book.sheets_metadata().to_vec();
    let names = book.sheet_names();
    if let Some(wanted) = wanted {
        let by_number = || wanted.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < names.len());
        let by_name = names.iter().position(|name| name == wanted);
        let found = by_name.or_else(|| names.iter().position(|name| same_name(name, wanted))).or_else(by_number);
        return Ok(
            found.ok_or_else(|| msg!("tables-no-such-sheet", wanted = quoted(wanted), found = numbered(&names)))?
        );
    }
    // Hidden sheets hold the choices of drop-down lists, and WPS's pictures.
    let mut shown = vec![""; sheets.len()];
    let mut hidden = vec![""; sheets.len()];
    for (index, sheet) in sheets.iter().enumerate().filter(|(_, sheet)| sheet.typ == SheetType::WorkSheet) {
        let filled = if sheet.visible == SheetVisible::Visible { &mut shown[index] } else { &mut hidden[index] };
        each_cell(book, &sheet.name, |_, value, format| {
            let text = text_of(value, format);
            *filled = if is_blank(&text) { "" } else { &sheet.name };
            Ok(is_blank(&text))
        })?;
    }
    match (0..sheets.len()).filter(|&index| !shown[index].is_empty()).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] if hidden.concat().is_empty() => Err(msg!("tables-empty").into()),
        [] => Err(msg!("tables-only-hidden-sheets", found = numbered(&hidden)).into()),
        _ => Err(msg!("tables-several-sheets", found = numbered(&shown)).into()),
    }
}
