//! The user's own rows with ours beside them, or the places of a census.

mod census;
mod columns;
mod own_workbook;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Map, Value, json};

pub use self::census::{CensusSelection, MayBe, census_columns, write_census};
use self::columns::Column;
pub use self::own_workbook::{FoundRow, FoundSheet};
use super::formats::RowWriter;
use super::links::amap_link;
use super::workbook::Highlight;
use super::{Destination, Format};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::review::{PlaceAnswer, StoredQuestion};
use crate::domain::verdict::Status;
use crate::messages::{Locale, Message};
use crate::reader::{Table, TableOptions};
use crate::store::{Input, ResultRow, Store};

/// A list's reader ignores columns that start with it.
const PREFIX: &str = "enrich_";
/// Between the two sides of an answer on which pages disagree.
const SIDES: &str = " | ";

/// Ours of a row or a census's place, by their names in `results`.
fn fields(place: Option<&Place>, others: impl IntoIterator<Item = Value>) -> Map<String, Value> {
    let mut fields = place.map(Place::to_json).unwrap_or_default();
    let of_place = place.map(|place| {
        json!({
            "place_id": place.id,
            "amap_url": amap_link(&place.id, &place.name, place.location),
            "checked_at": timestamp(place.checked_at()),
            "place_source": place.credit(),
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
    /// The cell of a column that holds a code, in words.
    pub(super) fn cell(self, column: &str, cell: Value) -> Value {
        let (Some(locale), Some(code)) = (self.0, cell.as_str()) else { return cell };
        let term = match column {
            "status" => Message::term("status", code),
            "decided_by" => Message::term("decided-by", code),
            "business_status" => Message::term("business-status", code),
            "field" => Message::term("difference-field", code),
            "kind" => Message::term("difference-kind", code),
            _ => return cell,
        };
        locale.show(term).into()
    }

    fn cells(self, columns: &[Column], fields: &Map<String, Value>) -> Vec<Value> {
        columns
            .iter()
            .map(|Column { code, .. }| self.cell(code, fields.get(code).cloned().unwrap_or_default()))
            .collect()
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

/// Why a row should catch the eye.
fn highlight(row: &ResultRow) -> Option<Highlight> {
    let is_gone = row.place.as_ref().is_some_and(|place| !place.is_trading());
    let needs_person = row.needs_person || row.answer.status == Status::Failed;
    needs_person.then_some(Highlight::NeedsPerson).or(is_gone.then_some(Highlight::NotTrading))
}

/// The answers to the list's questions, by place.
type Answers = HashMap<String, Vec<PlaceAnswer>>;

/// A list that is about to be exported.
pub struct ListExport<'a> {
    pub store: &'a Store,
    pub input: &'a Input,
    questions: Vec<StoredQuestion>,
    /// `None` leaves the choice to the kind of file.
    chosen: Option<Vec<Column>>,
    translation: Translation,
}

impl<'a> ListExport<'a> {
    /// `names` are those of `--columns`.
    pub async fn new(
        store: &'a Store,
        input: &'a Input,
        names: &[String],
        translation: Translation,
    ) -> anyhow::Result<Self> {
        let questions = store.questions(Some(&input.name)).await?;
        let chosen = (!names.is_empty()).then(|| columns::chosen(&columns::of_list(&questions), names)).transpose()?;
        Ok(Self { store, input, questions, chosen, translation })
    }

    /// Writes a new file of the wanted rows. Returns how many they were.
    pub async fn write(
        &self,
        is_wanted: impl Fn(&ResultRow) -> bool,
        format: Format,
        destination: Destination,
    ) -> anyhow::Result<u64> {
        let Input { columns: theirs, layout, .. } = self.input;
        let columns = self.chosen.clone().unwrap_or_else(|| columns::of_list(&self.questions));
        let ours = columns.iter().map(|column| format!("{PREFIX}{}", column.header(self.translation)));
        let mut writer = RowWriter::new(format, theirs.iter().cloned().chain(ours).collect(), destination)?;
        if let Some(workbook) = writer.workbook() {
            workbook.set_styles(theirs.iter().map(|column| layout.styles.get(column).cloned().unwrap_or_default()));
        }
        let mut pages = self.store.results(self.input);
        while let Some(mut page) = pages.next().await? {
            page.retain(&is_wanted);
            let answers = self.answers(&page).await?;
            for row in page {
                if let Some(workbook) = writer.workbook() {
                    workbook.highlight = highlight(&row);
                }
                let ours = self.cells(&columns, &row, &answers);
                let cells: Vec<_> = row.cells.into_iter().map(|(_, cell)| Value::from(cell)).chain(ours).collect();
                let wgs84 = row.place.and_then(|place| place.location).map(Point::to_wgs84);
                writer
                    .write(&cells, wgs84)
                    .with_context(|| msg!("export-line-failed", line = row.line.unwrap_or_default()))?;
            }
        }
        writer.finish()
    }

    async fn answers(&self, rows: &[ResultRow]) -> anyhow::Result<Answers> {
        if self.questions.is_empty() {
            return Ok(Answers::new());
        }
        Ok(self.store.place_answers(rows.iter().filter_map(|row| row.answer.place_id.clone()).collect()).await?)
    }

    fn cells(&self, columns: &[Column], row: &ResultRow, answers: &Answers) -> Vec<Value> {
        let of_row = json!({
            "review_summary": row.review_summary, "line": row.line, "lookup_id": row.lookup_id, "row_id": row.row_id,
            "row_key": row.row_key,
        });
        let answer = self.translation.0.unwrap_or_default().scope(|| json!(row.answer));
        let mut fields = fields(row.place.as_ref(), [answer, of_row]);
        let answers = row.answer.place_id.as_ref().and_then(|id| answers.get(id)).map_or(&[][..], Vec::as_slice);
        for question in &self.questions {
            let codes = Column::of_question(question).map(|column| column.code);
            fields.extend(codes.into_iter().zip(self.translation.answer_cells(question, answers)));
        }
        self.translation.cells(columns, &fields)
    }
}

/// Whether this list's file was written by an export.
pub fn wrote(path: &Path, list: &Input) -> bool {
    let options = TableOptions { sheet: list.layout.sheet.clone(), ..TableOptions::default() };
    let has_ours = |header: &[String]| header.iter().any(|name| name.starts_with(PREFIX));
    Table::open(path, &options, has_ours).is_ok_and(|table| has_ours(table.header()))
}
