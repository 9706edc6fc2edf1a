//! Excel's and WPS's zipped workbooks, streamed.

use std::fs::File;
use std::io::BufReader;

use calamine::{Reader, SheetType, SheetVisible};

use super::display::text_of;
use super::spool::Spool;
use super::{Sheet, Workbook, damaged};
use crate::tables::cells::is_blank;
use crate::tables::error::Fault;

pub(super) struct Xlsx {
    book: calamine::Xlsx<BufReader<File>>,
    /// Finding merged cells takes a second pass, which most workbooks can be spared.
    has_merges: bool,
}

impl Xlsx {
    pub fn open(file: File, has_merges: bool) -> Result<Self, Fault> {
        Ok(Self { book: calamine::Xlsx::new(BufReader::new(file)).map_err(damaged)?, has_merges })
    }

    fn has_data(&mut self, name: &str) -> Result<bool, Fault> {
        let mut cells = self.book.worksheet_cells_reader(name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell().map_err(damaged)? {
            if !is_blank(&text_of(cell.get_value().clone().into(), None)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Workbook for Xlsx {
    fn sheets(&mut self) -> Result<Vec<Sheet>, Fault> {
        let listed = self.book.sheets_metadata().to_vec();
        let sheets = listed.into_iter().map(|sheet| {
            let has_data = sheet.typ == SheetType::WorkSheet && self.has_data(&sheet.name)?;
            Ok(Sheet { name: sheet.name, hidden: sheet.visible != SheetVisible::Visible, has_data })
        });
        sheets.collect()
    }

    fn copy(&mut self, index: usize, spool: &mut Spool) -> Result<(), Fault> {
        let name = self.book.sheets_metadata()[index].name.clone();
        if self.has_merges {
            let areas = self.book.merge_cells_by_sheet_name(&name).map_err(damaged)?;
            areas.into_iter().try_for_each(|area| spool.merge(area))?;
        }
        let mut cells = self.book.worksheet_cells_reader(&name).map_err(damaged)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let text = text_of(cell.get_value().clone().into(), format.map(|format| &format.format_code[..]));
            spool.push(cell.get_position(), text)?;
        }
        Ok(())
    }
}
