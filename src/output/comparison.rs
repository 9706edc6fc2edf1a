//! Rows of the user's lists between columns of ours: a comparison, or a list's duplicates.

use serde_json::Value;

use super::export::Translation;
use super::formats::RowWriter;
use super::workbook::Highlight;
use super::{Destination, Format};
use crate::domain::layout::ListLayout;
use crate::domain::row::Cells;
use crate::domain::typed::ColumnStyle;
use crate::messages::{Locale, Message};

/// One list's columns.
pub struct Block<'a> {
    pub prefix: &'a str,
    pub columns: &'a [String],
    pub layout: &'a ListLayout,
}

pub struct ComparisonWriter<'a> {
    writer: RowWriter,
    blocks: Vec<Block<'a>>,
    translation: Translation,
}

impl<'a> ComparisonWriter<'a> {
    /// `before` and `after` are the codes of our columns. A column of the user's gives way to them.
    pub fn new(
        [before, after]: [&[&str]; 2],
        blocks: Vec<Block<'a>>,
        translation: Translation,
        format: Format,
        destination: Destination,
    ) -> anyhow::Result<Self> {
        let name = |code: &&str| translation.0.unwrap_or_default().show(Message::term("compare-column", code));
        let (mut header, after): (Vec<_>, Vec<_>) =
            (before.iter().map(name).collect(), after.iter().map(name).collect());
        let mut styles = vec![ColumnStyle::default(); header.len()];
        for Block { prefix, columns, layout } in &blocks {
            for column in *columns {
                let mut name = format!("{prefix}{column}");
                while header.iter().chain(&after).any(|taken| taken.eq_ignore_ascii_case(&name)) {
                    name.push('_');
                }
                header.push(name);
                styles.push(layout.styles.get(column).cloned().unwrap_or_default());
            }
        }
        let mut writer = RowWriter::new(format, [header, after].concat(), destination)?;
        if let Some(workbook) = writer.workbook() {
            workbook.set_styles(styles);
        }
        Ok(Self { writer, blocks, translation })
    }

    /// An outcome's code, or its word in a translation.
    pub fn outcome(&self, code: &str) -> Value {
        self.translation.0.map_or(code.into(), |locale| locale.show(Message::term("compare-outcome", code)).into())
    }

    pub fn reason(&self, reason: Option<&Message>) -> Value {
        reason.map(|reason| self.translation.0.unwrap_or(Locale::En).show(reason)).into()
    }

    /// `rows` has the cells of each block, if the line has a row there.
    pub fn write(
        &mut self,
        [before, after]: [&[Value]; 2],
        rows: &[Option<&Cells>],
        is_unsure: bool,
    ) -> anyhow::Result<()> {
        let mut cells = before.to_vec();
        for (block, row) in self.blocks.iter().zip(rows) {
            cells.extend(block.columns.iter().map(|column| Value::from(row.and_then(|row| row.get(column)))));
        }
        cells.extend_from_slice(after);
        if let Some(workbook) = self.writer.workbook() {
            workbook.highlight = is_unsure.then_some(Highlight::NeedsPerson);
        }
        self.writer.write(&cells, None)
    }

    pub fn finish(self) -> anyhow::Result<u64> {
        self.writer.finish()
    }
}
