//! Estimates the memory that calamine will take for an `.ods`, where one element can repeat a cell a million times.

use std::collections::HashMap;
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::events::BytesStart;

use super::limits::{ITEM_BYTES, MAX_BYTES};
use crate::tables::MAX_RECORD_BYTES;
use crate::tables::error::Problem;
use crate::tables::text::record_too_long;

/// Follows the rows and columns. Its methods return the memory that an element adds.
#[derive(Default)]
pub struct Grid {
    sheets: usize,
    rows: Range<u64>,
    columns: Range<u64>,
    row_bytes: u64,
    /// The height and width of the sheet's filled cells, which calamine holds as a full rectangle.
    size: (u64, u64),
}

impl Grid {
    pub fn start(&mut self, tag: &BytesStart, merges: &mut HashMap<usize, Vec<Dimensions>>) -> Result<u64, Problem> {
        let attribute = |name: &str| Some(tag.try_get_attribute(name).ok()??.value);
        let count = |name| attribute(name).and_then(|text| text.parse().ok()).unwrap_or(1_u64).clamp(1, 1 << 21);
        match tag.name().as_ref() {
            "table:table" => *self = Self { sheets: self.sheets + 1, ..Self::default() },
            "table:table-row" => self.rows = self.rows.end..self.rows.end + count("table:number-rows-repeated"),
            "table:table-cell" | "table:covered-table-cell" => {
                let passed = self.columns.end - self.columns.start;
                self.columns = self.columns.end..self.columns.end + count("table:number-columns-repeated");
                let (row, column) = (self.rows.start as u32, self.columns.start as u32);
                if let spanned @ 2.. = count("table:number-rows-spanned") as u32 {
                    let area = Dimensions::new((row, column), (row.saturating_add(spanned - 1), column));
                    merges.entry(self.sheets.saturating_sub(1)).or_default().push(area);
                }
                let values = ["value-type", "value", "string-value", "date-value", "time-value", "boolean-value"];
                let is_filled = values.iter().any(|name| attribute(&format!("office:{name}")).is_some());
                let is_filled = is_filled || attribute("table:formula").is_some();
                return Ok(passed * ITEM_BYTES + if is_filled { self.filled(tag.len() as u64) } else { 0 });
            }
            "text:s" => return self.text(count("text:c")),
            _ => return self.text(1),
        }
        Ok(ITEM_BYTES)
    }

    pub fn text(&mut self, bytes: u64) -> Result<u64, Problem> {
        self.row_bytes += bytes;
        if self.columns.end > 0 && self.row_bytes > MAX_RECORD_BYTES as u64 {
            return Err(record_too_long(self.rows.start + 1));
        }
        Ok((2 * bytes).saturating_mul(self.repeats()))
    }

    pub fn end_row(&mut self) -> u64 {
        (self.columns, self.row_bytes) = (0..0, 0);
        0
    }

    fn filled(&mut self, tag_bytes: u64) -> u64 {
        let before = self.size.0.saturating_mul(self.size.1);
        self.size = (self.rows.end.max(self.size.0), self.columns.end.max(self.size.1));
        let grown = self.size.0.saturating_mul(self.size.1) - before;
        grown.saturating_mul(ITEM_BYTES).min(2 * MAX_BYTES)
            + tag_bytes.saturating_mul(self.repeats()).min(2 * MAX_BYTES)
    }

    fn repeats(&self) -> u64 {
        (self.rows.end - self.rows.start) * (self.columns.end - self.columns.start)
    }
}
