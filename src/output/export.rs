//! The user's own rows with ours beside them, or the places of a census.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Map, Value, json};

use super::formats::RowWriter;
use super::links::amap_link;
use super::{Destination, Format};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::review::{PlaceAnswer, StoredQuestion};
use crate::domain::verdict::Status;
use crate::messages::{Locale, Message};
use crate::reader::{Table, TableOptions};
use crate::store::{Input, Store};

/// A list's reader ignores columns that start with it.
const PREFIX: &str = "enrich_";
/// Between the two sides of an answer on which pages disagree.
const SIDES: &str = " | ";
const CENSUS_ROWS_PER_READ: u64 = 2000;

/// What people look for first comes first. New columns go at the end.
const COLUMNS: &str = "status name address rating price opening_hours phone city district business_area category cuisine \
    dishes business_status review_summary lng lat lng_wgs84 lat_wgs84 confidence decided_by reason place_id amap_url \
    checked_at missing_since line lookup_id row_id reason_code former_place_id row_key";
/// Those of the view `census_places`, in its order, and the link.
const CENSUS_COLUMNS: &str = "census place_id brand around_place_id metres first_seen_at last_seen_at gone_since name \
    address city district business_area category cuisine dishes lng lat lng_wgs84 lat_wgs84 rating price opening_hours \
    phone business_status typecode adcode alias amap_url around_name around_line around_row_id";

/// Ours of a row or a census's place, by their names in `results`.
fn fields(place: Option<&Place>, others: impl IntoIterator<Item = Value>) -> Map<String, Value> {
    let mut fields = place.map(Place::to_json).unwrap_or_default();
    let of_place = place.map(|place| {
        json!({
            "place_id": place.id,
            "amap_url": amap_link(&place.id, &place.name, place.location),
            "checked_at": timestamp(place.checked_at()),
            "missing_since": place.tracking.missing_since.map(timestamp),
        })
    });
    for more in others.into_iter().chain(of_place) {
        if let Value::Object(more) = more {
            fields.extend(more);
        }
    }
    fields
}

fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// The language of an export's headers, codes and reasons. `None` is a plain export, which is the same in every locale.
#[derive(Clone, Copy)]
pub struct Translation(pub Option<Locale>);

impl Translation {
    fn header(self, name: &str) -> String {
        self.0.map_or_else(|| name.to_owned(), |locale| locale.show(Message::term("export-column", name)))
    }

    /// The cell of a column that holds a code, in words.
    pub(super) fn cell(self, column: &str, cell: Value) -> Value {
        let (Some(locale), Some(code)) = (self.0, cell.as_str()) else { return cell };
        let term = match column {
            "status" => Message::term("status", code),
            "decided_by" => Message::term("decided-by", code),
            "business_status" => Message::term("business-status", code),
            _ => return cell,
        };
        locale.show(term).into()
    }

    fn cells(self, columns: &str, mut fields: Map<String, Value>) -> Vec<Value> {
        columns
            .split(' ')
            .map(|name| self.cell(name, fields.get_mut(name).map(Value::take).unwrap_or_default()))
            .collect()
    }

    fn question_headers(self, question: &StoredQuestion) -> [String; 3] {
        let name = &question.name;
        let headers = [msg!("export-ask", name), msg!("export-ask-quote", name), msg!("export-ask-source", name)];
        headers.map(|header| self.0.unwrap_or_default().show(header))
    }

    fn answer_cells(self, question: &StoredQuestion, answers: &[PlaceAnswer]) -> [Value; 3] {
        let Some(answer) = answers.iter().find(|answer| answer.question == question.name) else {
            return Default::default();
        };
        let value = match (answer.value.parse::<f64>(), self.0) {
            (Ok(number), _) if question.kind == "number" => number.into(),
            (_, Some(locale)) => locale.show(Message::term("answer", &answer.value)).into(),
            (_, None) => answer.value.clone().into(),
        };
        let both = |one: &str, other: Option<&str>| other.map_or(one.into(), |other| [one, other].join(SIDES)).into();
        [value, both(&answer.quote, answer.other_quote.as_deref()), both(&answer.url, answer.other_url.as_deref())]
    }
}

/// Writes the rows that have one of `statuses`, or all when none is given, and returns how many they were.
pub async fn write_list(
    store: &Store,
    input: &Input,
    statuses: &[Status],
    translation: Translation,
    format: Format,
    destination: Destination,
) -> anyhow::Result<u64> {
    let questions = store.questions(Some(&input.name)).await?;
    let asked = questions.iter().flat_map(|question| translation.question_headers(question));
    let ours = COLUMNS.split(' ').map(|name| translation.header(name)).chain(asked);
    let header = input.columns.iter().cloned().chain(ours.map(|name| format!("{PREFIX}{name}")));
    let mut writer = RowWriter::new(format, header.collect(), destination)?;
    let mut pages = store.results(input);
    while let Some(mut page) = pages.next().await? {
        page.retain(|row| statuses.is_empty() || statuses.contains(&row.answer.status));
        let mut answers = HashMap::new();
        if !questions.is_empty() {
            let place_ids = page.iter().filter_map(|row| row.answer.place_id.clone()).collect();
            answers = store.place_answers(place_ids).await?;
        }
        for row in page {
            let of_row = json!({
                "review_summary": row.review_summary, "line": row.line, "lookup_id": row.lookup_id, "row_id": row.row_id,
                "row_key": row.row_key,
            });
            let answer = translation.0.unwrap_or_default().scope(|| json!(row.answer));
            let mut cells: Vec<_> = row.cells.into_iter().map(|(_, cell)| Value::from(cell)).collect();
            cells.extend(translation.cells(COLUMNS, fields(row.place.as_ref(), [answer, of_row])));
            let answers = row.answer.place_id.and_then(|id| answers.get(&id)).map_or(&[][..], Vec::as_slice);
            cells.extend(questions.iter().flat_map(|question| translation.answer_cells(question, answers)));
            let wgs84 = row.place.and_then(|place| place.location).map(Point::to_wgs84);
            writer
                .write(&cells, wgs84)
                .with_context(|| msg!("export-line-failed", line = row.line.unwrap_or_default()))?;
        }
    }
    writer.finish()
}

/// Writes what a census has found so far, named like `census_places`, and returns how many rows that was.
pub async fn write_census(
    store: &Store,
    name: &str,
    translation: Translation,
    format: Format,
    destination: Destination,
) -> anyhow::Result<u64> {
    let header = CENSUS_COLUMNS.split(' ').map(|name| translation.header(name));
    let mut writer = RowWriter::new(format, header.collect(), destination)?;
    let mut last = None;
    loop {
        let mut page = store.census_places(name, last.as_ref(), CENSUS_ROWS_PER_READ).await?;
        for row in &page {
            let membership = json!({
                "census": row.census, "brand": row.brand, "around_place_id": row.around_place_id, "metres": row.metres,
                "first_seen_at": timestamp(row.first_seen_at), "last_seen_at": timestamp(row.last_seen_at),
                "gone_since": row.gone_since.map(timestamp), "around_name": row.around_name, "around_line": row.around_line,
                "around_row_id": row.around_row_id,
            });
            let cells = translation.cells(CENSUS_COLUMNS, fields(Some(&row.place), [membership]));
            writer.write(&cells, row.place.location.map(Point::to_wgs84))?;
        }
        last = page.pop();
        if last.is_none() {
            return writer.finish();
        }
    }
}

/// Whether this file was written by an export.
pub fn wrote(path: &Path) -> bool {
    let has_ours = |header: &[String]| header.iter().any(|name| name.starts_with(PREFIX));
    Table::open(path, &TableOptions::default(), has_ours).is_ok_and(|table| has_ours(table.header()))
}
