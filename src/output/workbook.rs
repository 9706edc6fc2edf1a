//! A new workbook, whose rows wait in a temporary file rather than in memory.

use std::io::{self, Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, anyhow, bail};
use console::measure_text_width;
use rust_xlsxwriter::{DataValidation, Format, FormatAlign, FormatBorder, IgnoreError, Url, Worksheet, XlsxError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::typed::{CellType, ColumnStyle};
use crate::messages::Message;

const MAX_ROWS: u32 = 1_048_575;
/// Excel refuses a sheet with more.
const MAX_LINKS: u32 = 65_530;
pub const ROWS_THAT_SET_WIDTHS: u32 = 200;
const WIDEST_COLUMN: usize = 44;
/// Beside a header stands its filter's button.
const HEADER_PADDING: usize = 3;
const FORMAT_PADDING: usize = 6;
/// Beyond this, the General format shows a whole number as 1.2E+11.
const LARGEST_PLAIN_NUMBER: f64 = 1e11;

/// Why our cells of a row are coloured.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Highlight {
    NeedsPerson,
    NotTrading,
}

impl Highlight {
    pub fn colour(self) -> u32 {
        match self {
            Self::NeedsPerson => 0xFF_EB_9C,
            Self::NotTrading => 0xFF_C7_CE,
        }
    }
}

/// In characters, for a column whose widest cell has `widest`.
pub fn column_width(header: &str, widest: usize) -> usize {
    ((measure_text_width(header) + HEADER_PADDING).max(widest) + 1).min(WIDEST_COLUMN)
}

pub struct Workbook {
    book: rust_xlsxwriter::Workbook,
    /// Keeps a cell text even after it has been edited, so that `0571…` does not lose its zero then.
    text: Format,
    widths: Vec<usize>,
    rows: u32,
    links: u32,
    /// The column to fill in.
    asked: Option<u16>,
    /// Of the first columns. The rest are ours, whose text is text.
    styles: Vec<ColumnStyle>,
    /// For the next row.
    pub highlight: Option<Highlight>,
}

impl Workbook {
    pub fn new(header: &[String]) -> anyhow::Result<Self> {
        let mut book = rust_xlsxwriter::Workbook::new();
        write_header(book.add_worksheet_with_constant_memory()?, header)?;
        let widths = header.iter().map(|name| column_width(name, 0)).collect();
        Ok(Self {
            book,
            text: Format::new().set_num_format("@"),
            widths,
            rows: 0,
            links: 0,
            asked: None,
            styles: Vec::new(),
            highlight: None,
        })
    }

    pub fn set_styles(&mut self, styles: impl IntoIterator<Item = ColumnStyle>) {
        self.styles = styles.into_iter().collect();
    }

    /// Marks a column as the one to fill in, and keeps it in sight. Those before it are keys, and are kept narrow.
    ///
    /// Its dropdown offers `options`, and anything else can still be typed.
    pub fn ask_for(&mut self, column: u16, hint: &str, options: &[String]) -> anyhow::Result<()> {
        let dropdown =
            DataValidation::new().allow_list_strings(options)?.show_error_message(false).set_input_message(hint)?;
        let sheet = self.book.worksheet_from_index(0)?;
        sheet.add_data_validation(1, column, MAX_ROWS, column, &dropdown)?.set_freeze_panes(1, column + 1)?;
        self.asked = Some(column);
        Ok(())
    }

    pub fn write(&mut self, header: &[String], cells: &[Value]) -> anyhow::Result<()> {
        if self.rows == MAX_ROWS {
            bail!(msg!("output-too-many-rows", most = MAX_ROWS));
        }
        self.rows += 1;
        let sheet = self.book.worksheet_from_index(0)?;
        for (((column, cell), name), width) in (0..).zip(cells).zip(header).zip(&mut self.widths) {
            let style = self.styles.get(usize::from(column));
            let typed = style.zip(cell.as_str()).and_then(|(style, text)| style.typed(text));
            let colour = self.highlight.filter(|_| style.is_none()).map(Highlight::colour);
            let written = spooling(|| match cell {
                _ if self.asked == Some(column) => {
                    sheet.write_blank(self.rows, column, &self.text.clone().set_background_color("#FFF6D6")).map(drop)
                }
                // It would otherwise spill into the empty cell beside it, which would then look filled.
                Value::String(key) if self.asked > Some(column) => {
                    let clipped = self.text.clone().set_align(FormatAlign::Fill);
                    sheet.write_string_with_format(self.rows, column, key, &clipped).map(drop)
                }
                _ if let Some(typed) = typed => write_typed(sheet, (self.rows, column), typed),
                _ if let Some(colour) = colour => {
                    let (row, text) = (self.rows, as_xml_allows(cell.as_str().unwrap_or_default()));
                    let format =
                        if cell.is_number() { Format::new() } else { self.text.clone() }.set_background_color(colour);
                    match cell.as_f64() {
                        Some(number) => sheet.write_number_with_format(row, column, number, &format).map(drop),
                        None => sheet.write_string_with_format(row, column, text, &format).map(drop),
                    }
                }
                Value::String(text) if !text.is_empty() => {
                    sheet.write_string_with_format(self.rows, column, as_xml_allows(text), &self.text).map(drop)
                }
                _ => cell.as_f64().map_or(Ok(()), |number| sheet.write_number(self.rows, column, number).map(drop)),
            })?;
            if matches!(written, Err(XlsxError::MaxStringLengthExceeded)) {
                bail!(msg!("output-cell-too-long", name));
            }
            written?;
            if self.rows <= ROWS_THAT_SET_WIDTHS && self.asked < Some(column) {
                // A number that is too wide for its column shows as ####, and its format may add to it.
                let widest = cell.as_str().map_or(0, measure_text_width) + typed.map_or(0, |_| FORMAT_PADDING);
                *width = column_width("", widest).max(*width);
            }
        }
        Ok(())
    }

    /// Makes a cell of the last row a link. One that Excel would refuse stays text.
    pub fn link(&mut self, column: u16, text: &str, url: &str) -> anyhow::Result<()> {
        if self.links < MAX_LINKS {
            let (sheet, link) = (self.book.worksheet_from_index(0)?, Url::new(url).set_text(as_xml_allows(text)));
            self.links += u32::from(spooling(|| sheet.write_url(self.rows, column, link).is_ok())?);
        }
        Ok(())
    }

    /// Adds a further sheet of labels and figures, which is small enough to be held in memory.
    pub fn add_table(&mut self, name: &str, header: &[String], rows: &[Vec<Value>]) -> anyhow::Result<()> {
        let sheet = self.book.add_worksheet().set_name(name)?;
        write_header(sheet, header)?;
        for (row, cells) in (1..).zip(rows) {
            for (column, cell) in (0..).zip(cells) {
                match cell.as_f64() {
                    Some(number) => sheet.write_number(row, column, number)?,
                    None => sheet.write_string(row, column, as_xml_allows(cell.as_str().unwrap_or_default()))?,
                };
            }
        }
        sheet.autofit();
        Ok(())
    }

    pub fn save(mut self, out: &mut impl Write) -> anyhow::Result<()> {
        let sheet = self.book.worksheet_from_index(0)?;
        for (column, width) in (0..).zip(&self.widths) {
            sheet.set_column_width(column, *width as f64)?;
            if self.styles.get(usize::from(column)).is_some_and(|style| style.is_hidden) {
                sheet.set_column_hidden(column)?;
            }
        }
        let last_column = self.widths.len().saturating_sub(1) as u16;
        sheet.autofilter(0, 0, self.rows, last_column)?;
        sheet.ignore_error_range(0, 0, self.rows, last_column, IgnoreError::NumberStoredAsText)?;
        // A zip file is written with seeks, which stdout does not allow.
        let mut packed = tempfile::tempfile().with_context(no_room)?;
        spooling(|| self.book.save_to_writer(&mut packed))?.with_context(no_room)?;
        packed.rewind()?;
        io::copy(&mut packed, out)?;
        Ok(())
    }
}

fn write_header(sheet: &mut Worksheet, header: &[String]) -> Result<(), XlsxError> {
    let heading = Format::new().set_bold().set_background_color("#EEF1F4").set_border_bottom(FormatBorder::Thin);
    for (column, name) in (0..).zip(header) {
        sheet.write_string_with_format(0, column, as_xml_allows(name), &heading)?;
    }
    sheet.set_freeze_panes(1, 0).map(drop)
}

fn write_typed(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    (cell_type, value, format): (CellType, f64, &str),
) -> Result<(), XlsxError> {
    let format = match format {
        "General" if value.abs() >= LARGEST_PLAIN_NUMBER && value.fract() == 0.0 => Format::new().set_num_format("0"),
        "General" => Format::new(),
        // Excel's short date, which each reader sees in their own country's order.
        "mm-dd-yy" => Format::new().set_num_format_index(14),
        _ => Format::new().set_num_format(format),
    };
    if cell_type == CellType::Boolean {
        return sheet.write_boolean(row, column, value > 0.0).map(drop);
    }
    sheet.write_number_with_format(row, column, value, &format).map(drop)
}

/// The library panics when it cannot write to its temporary file.
fn spooling<T>(work: impl FnOnce() -> T) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| anyhow!(no_room()))
}

pub fn no_room() -> Message {
    msg!("output-no-room", folder = std::env::temp_dir())
}

/// Either of these two non-characters makes Excel refuse the whole file.
fn as_xml_allows(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_past_excels_last_is_refused() {
        let header = ["name".to_owned()];
        let mut workbook = Workbook { rows: MAX_ROWS, ..Workbook::new(&header).unwrap() };
        let refusal = workbook.write(&header, &["one too many".into()]).unwrap_err();
        assert!(refusal.to_string().contains("Write CSV instead"), "{refusal}");
    }
}
