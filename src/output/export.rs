//! The user's own rows with ours beside them, or the places of a census.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::Value;

use super::formats::RowWriter;
use super::links::amap_link;
use super::{Destination, Format};
use crate::domain::review::{PlaceAnswer, StoredQuestion};
use crate::domain::verdict::Status;
use crate::messages::{Locale, Message};
use crate::reader::{Table, TableOptions};
use crate::store::{CensusPlace, Input, ResultRow, Store};

/// A list's reader ignores columns that start with it.
const PREFIX: &str = "enrich_";
/// Between the two sides of an answer on which pages disagree.
const SIDES: &str = " | ";
const CENSUS_ROWS_PER_READ: u64 = 2000;

/// A column's name in `results`, and its value.
type Column = (&'static str, fn(&ResultRow) -> Value);

macro_rules! fact {
    ($name:ident) => {
        (stringify!($name), |row| row.restaurant.as_ref().map(|place| place.facts.$name.clone()).into())
    };
}

/// What people look for first comes first. New columns go at the end.
const COLUMNS: [Column; 31] = [
    ("status", |row| row.status.to_string().into()),
    fact!(name),
    fact!(address),
    fact!(rating),
    fact!(price),
    fact!(opening_hours),
    fact!(phone),
    fact!(city),
    fact!(district),
    fact!(business_area),
    fact!(category),
    fact!(cuisine),
    fact!(dishes),
    fact!(business_status),
    ("review_summary", |row| row.review_summary.clone().into()),
    fact!(lng),
    fact!(lat),
    fact!(lng_wgs84),
    fact!(lat_wgs84),
    ("confidence", |row| row.confidence.into()),
    ("decided_by", |row| row.decided_by.map(|by| by.to_string()).into()),
    ("reason", |row| row.reason.as_ref().map(ToString::to_string).into()),
    ("place_id", |row| row.restaurant.as_ref().map(|place| place.id.clone()).into()),
    ("amap_url", |row| {
        row.restaurant.as_ref().and_then(|place| amap_link(&place.id, &place.facts.name, place.facts.location())).into()
    }),
    ("checked_at", |row| row.restaurant.as_ref().map(|place| timestamp(place.checked_at)).into()),
    ("missing_since", |row| row.restaurant.as_ref().and_then(|place| place.missing_since).map(timestamp).into()),
    ("line", |row| row.line.into()),
    ("lookup_id", |row| row.lookup_id.clone().into()),
    ("row_id", |row| row.row_id.clone().into()),
    ("reason_code", |row| row.reason_code.clone().into()),
    ("former_place_id", |row| row.former_place_id.clone().into()),
];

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
    let ours = COLUMNS.map(|(name, _)| translation.header(name)).into_iter().chain(asked);
    let header = input.columns.iter().cloned().chain(ours.map(|name| format!("{PREFIX}{name}")));
    let mut writer = RowWriter::new(format, header.collect(), destination)?;
    let mut pages = store.results(input);
    while let Some(mut page) = pages.next().await? {
        page.retain(|row| statuses.is_empty() || statuses.contains(&row.status));
        let mut answers = HashMap::new();
        if !questions.is_empty() {
            let place_ids = page.iter().filter_map(|row| Some(row.restaurant.as_ref()?.id.clone())).collect();
            answers = store.place_answers(place_ids).await?;
        }
        for mut row in page {
            let mut cells: Vec<_> = std::mem::take(&mut row.cells).into_iter().map(Value::from).collect();
            let ours = COLUMNS.iter().map(|(name, value)| translation.cell(name, value(&row)));
            translation.0.unwrap_or_default().scope(|| cells.extend(ours));
            let answers =
                row.restaurant.as_ref().and_then(|place| answers.get(&place.id)).map_or(&[][..], Vec::as_slice);
            cells.extend(questions.iter().flat_map(|question| translation.answer_cells(question, answers)));
            let wgs84 = row.restaurant.as_ref().and_then(|place| place.facts.lng_wgs84.zip(place.facts.lat_wgs84));
            writer.write(&cells, wgs84).with_context(|| msg!("export-line-failed", line = row.line))?;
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
    let header = CensusPlace::COLUMNS.iter().chain(&["amap_url"]).map(|name| translation.header(name));
    let mut writer = RowWriter::new(format, header.collect(), destination)?;
    let mut last = None;
    loop {
        let mut page = store.census_places(name, last.as_ref(), CENSUS_ROWS_PER_READ).await?;
        for row in &page {
            let mut fields = serde_json::to_value(row)?;
            fields["first_seen_at"] = timestamp(row.first_seen_at).into();
            fields["last_seen_at"] = timestamp(row.last_seen_at).into();
            fields["gone_since"] = row.gone_since.map(timestamp).into();
            let mut cells = CensusPlace::COLUMNS.map(|name| translation.cell(name, fields[name].take())).to_vec();
            cells.push(amap_link(&row.place_id, &row.facts.name, row.facts.location()).into());
            writer.write(&cells, row.facts.lng_wgs84.zip(row.facts.lat_wgs84))?;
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
