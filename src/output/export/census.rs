//! The places of a census, and its openings and closings.

use std::collections::HashMap;

use serde_json::json;

use super::{Column, Translation, columns, fields, timestamp};
use crate::domain::coordinates::Point;
use crate::messages::{Locale, Message};
use crate::output::formats::RowWriter;
use crate::output::workbook::{Highlight, Workbook};
use crate::output::{Destination, Format};
use crate::store::{CensusPass, Store, Tally};

const ROWS_PER_READ: u64 = 2000;
/// Twice this fits a sheet.
const MAX_TALLIES: usize = 500_000;
const CHANGE_COLUMNS: [&str; 7] = ["by", "name", "trading", "not_trading", "opened", "closed", "net"];

/// The row of a list that a place may be.
pub struct MayBe {
    pub line: u64,
    pub keyword: String,
}

/// Those that `--columns` names, else all. With `has_marks`, they include the row that a place may be.
pub fn census_columns(names: &[String], has_marks: bool) -> anyhow::Result<Vec<Column>> {
    columns::chosen(&columns::of_census(has_marks), names)
}

/// Which of a census's rows to write.
pub struct CensusSelection {
    /// Only these places, each once.
    pub only: Option<HashMap<String, Option<MayBe>>>,
    /// Only as neighbours of the place with this id.
    pub around: Option<String>,
}

/// Writes what a census has found so far, named like `census_places`, and returns how many rows that was.
pub async fn write_census(
    store: &Store,
    pass: &CensusPass,
    CensusSelection { mut only, around }: CensusSelection,
    columns: &[Column],
    translation: Translation,
    format: Format,
    destination: Destination,
) -> anyhow::Result<u64> {
    let header = columns.iter().map(|column| column.header(translation));
    let mut writer = RowWriter::new(format, header.collect(), destination)?;
    if let Some(workbook) = writer.workbook().filter(|_| only.is_none()) {
        add_changes(workbook, store, pass, translation).await?;
    }
    let mut last = None;
    loop {
        let mut page = store.census_places(&pass.name, last.as_ref(), ROWS_PER_READ).await?;
        for row in page.iter().filter(|row| around.is_none() || row.around_place_id == around) {
            let wanted =
                only.as_mut().map(|only| row.gone_since.is_none().then(|| only.remove(&row.place.id)).flatten());
            let Some(may_be) = wanted.unwrap_or(Some(None)) else { continue };
            if let Some(workbook) = writer.workbook() {
                let has_ceased = row.gone_since.is_some() || !row.place.is_trading();
                workbook.highlight =
                    has_ceased.then_some(Highlight::NotTrading).or(may_be.as_ref().map(|_| Highlight::NeedsPerson));
            }
            let membership = json!({
                "census": row.census, "brand": row.brand, "around_place_id": row.around_place_id, "metres": row.metres,
                "first_seen_at": timestamp(row.first_seen_at), "last_seen_at": timestamp(row.last_seen_at),
                "gone_since": row.gone_since.map(timestamp), "around_name": row.around_name, "around_line": row.around_line,
                "around_row_id": row.around_row_id, "may_be_line": may_be.as_ref().map(|it| it.line),
                "may_be_keyword": may_be.map(|it| it.keyword),
            });
            let cells = translation.cells(columns, &fields(Some(&row.place), [membership]));
            writer.write(&cells, row.place.location.map(Point::to_wgs84))?;
        }
        last = page.pop();
        if last.is_none() {
            return writer.finish();
        }
    }
}

/// A second sheet with the whole, each district and each brand, if anything has opened or closed since the pass before.
async fn add_changes(
    workbook: &mut Workbook,
    store: &Store,
    pass: &CensusPass,
    translation: Translation,
) -> anyhow::Result<()> {
    let word =
        |code: &str| translation.0.map_or(code.into(), |locale| locale.show(Message::term("export-column", code)));
    let mut rows = Vec::new();
    for by in ["census", "district", "brand"] {
        for tally in store.census_tallies(pass, by, None, true, MAX_TALLIES).await? {
            let Tally { name, places, not_trading, opened, closed, net } = tally;
            if opened + closed > 0 {
                let figures = [json!(places), json!(not_trading), json!(opened), json!(closed), json!(net)];
                rows.push([json!(word(by)), json!(name)].into_iter().chain(figures).collect());
            }
        }
    }
    if rows.is_empty() {
        return Ok(());
    }
    let name = translation.0.unwrap_or(Locale::En).show(msg!("export-changes-sheet"));
    workbook.add_table(&name, &CHANGE_COLUMNS.map(word), &rows)
}
