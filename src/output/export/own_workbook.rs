//! A list's results, put into the workbook that it came from.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek, Write};

use anyhow::Context;
use console::measure_text_width;

use super::{ListExport, PREFIX, columns};
use crate::output::patch::{self, Additions, OurColumn, OurRow};
use crate::output::workbook::{ROWS_THAT_SET_WIDTHS, column_width, no_room};
use crate::store::ResultRow;

const ROWS_PER_READ: usize = 1000;

/// The list's sheet as it is now.
pub struct FoundSheet {
    pub name: String,
    pub header_line: u64,
    /// By position, ours included.
    pub header: Vec<String>,
    /// By line.
    pub rows: Vec<FoundRow>,
}

pub struct FoundRow {
    pub line: u64,
    /// Empty for a row that is new.
    pub key: String,
    /// Whether it still says what its stored row says, so that it may show that row's results.
    pub is_current: bool,
}

impl ListExport<'_> {
    /// A temporary file that is `workbook` with our columns in it.
    pub async fn patch(&self, workbook: File, sheet: FoundSheet) -> anyhow::Result<File> {
        let all = columns::of_list(&self.questions);
        let ours = sheet.header.iter().enumerate().filter(|(_, name)| name.to_lowercase().starts_with(PREFIX));
        let (mut positions, mut columns): (Vec<_>, Vec<_>) =
            ours.filter_map(|(at, name)| Some((Some(at), all.iter().find(|it| it.is_called(name))?.clone()))).unzip();
        let wanted = if let Some(chosen) = &self.chosen {
            chosen.clone()
        } else {
            let has_reviews = self.store.has_review_summaries(&self.input.name).await?;
            columns::for_workbook(&self.questions, has_reviews, !columns.is_empty())
        };
        let added: Vec<_> = wanted.into_iter().filter(|column| !columns.contains(column)).collect();
        columns.extend(added);
        positions.resize(columns.len(), None);

        let mut widths = vec![0; columns.len()];
        let mut spool = BufWriter::new(tempfile::tempfile().with_context(no_room)?);
        for (page, found) in sheet.rows.chunks(ROWS_PER_READ).enumerate() {
            let rows = self.results_on(found).await?;
            let answers = self.answers(&rows).await?;
            for (index, (row, found)) in rows.iter().zip(found).enumerate() {
                let cells = self.cells(&columns, row, &answers);
                if page == 0 && index < ROWS_THAT_SET_WIDTHS as usize {
                    for (width, cell) in widths.iter_mut().zip(&cells) {
                        *width = cell.as_str().map_or(0, measure_text_width).max(*width);
                    }
                }
                let row = OurRow { line: found.line, highlight: super::highlight(row), cells };
                serde_json::to_writer(&mut spool, &row).with_context(no_room)?;
            }
        }
        spool.flush().with_context(no_room)?;
        let columns = columns.iter().zip(positions).zip(widths).map(|((column, position), widest)| {
            let header = format!("{PREFIX}{}", column.header(self.translation));
            OurColumn { width: column_width(&header, widest), header, position }
        });
        let additions = Additions {
            columns: columns.collect(),
            header_line: sheet.header_line,
            header_width: sheet.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
            sheet: sheet.name,
        };
        let patching = move || {
            let mut spool = spool.into_inner()?;
            spool.rewind()?;
            let rows = serde_json::Deserializer::from_reader(BufReader::new(spool)).into_iter();
            patch::write(workbook, &additions, rows.map(|row| row.map_err(io::Error::from)))
        };
        Ok(tokio::task::spawn_blocking(patching).await??)
    }

    /// A row that is new, or was edited since the run, is pending.
    async fn results_on(&self, found: &[FoundRow]) -> anyhow::Result<Vec<ResultRow>> {
        let keys: Vec<_> = found.iter().filter(|row| row.is_current).map(|row| row.key.clone()).collect();
        let results = self.store.results_of(self.input, &keys).await?;
        let mut results: HashMap<_, _> =
            results.into_iter().filter_map(|row| Some((row.row_key.clone()?, row))).collect();
        let on_line = |found: &FoundRow| ResultRow {
            line: Some(found.line),
            row_key: Some(found.key.clone()),
            ..found.is_current.then(|| results.remove(&found.key)).flatten().unwrap_or_default()
        };
        Ok(found.iter().map(on_line).collect())
    }
}
