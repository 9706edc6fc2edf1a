//! A list's differences for people: as lines to show, and as a sheet on which to accept them.

use serde::Serialize;
use serde_json::{Value, json};

use super::export::Translation;
use super::formats::RowWriter;
use super::links::amap_link;
use super::{Destination, Format};
use crate::decisions::differences::{self, ROWS_PER_READ};
use crate::domain::difference::Difference;
use crate::domain::failure::DatabaseError;
use crate::domain::typed::ColumnStyle;
use crate::messages::{Locale, Message};
use crate::store::{Input, Store};

const COLUMNS: [&str; 14] = [
    "accept",
    "keyword",
    "field",
    "kind",
    "yours",
    "found",
    "metres",
    "note",
    "amap_url",
    "row_id",
    "line",
    "input",
    "row_key",
    "place_source",
];

/// A row of `differences`, with what helps to judge it.
#[derive(Debug, Serialize)]
pub struct ShownDifference {
    pub input: String,
    pub row_key: String,
    pub row_id: Option<String>,
    pub line: u64,
    #[serde(flatten)]
    pub difference: Difference,
    pub keyword: String,
    pub amap_url: Option<String>,
    pub place_source: Option<String>,
    /// Why a write-back would skip it.
    pub note: Option<Message>,
    /// Whether the user's cell is in a hidden column, which the page must not show.
    #[serde(skip)]
    pub is_hidden: bool,
}

pub fn column(code: &str) -> Message {
    Message::term("differences-column", code)
}

/// By line, as they are now.
pub async fn of_list(store: &Store, list: &Input) -> Result<Vec<ShownDifference>, DatabaseError> {
    let keys = store.reader().await?.answered_rows(&list.name).await?;
    of_rows(store, list, &keys).await
}

pub async fn of_rows(store: &Store, list: &Input, keys: &[String]) -> Result<Vec<ShownDifference>, DatabaseError> {
    let mut shown = Vec::new();
    for keys in keys.chunks(ROWS_PER_READ) {
        for compared in differences::read(&mut store.reader().await?, list, keys).await? {
            let (row, place) = (&compared.stored.row, compared.place.as_ref());
            let note = if compared.stored.shown.answer.is_guess() {
                Some(Message::term("write-back-skip", "guess"))
            } else {
                place.filter(|place| !place.is_trading()).map(|_| Message::term("write-back-skip", "not_trading"))
            };
            shown.extend(compared.differences(&list.layout).into_iter().map(|difference| ShownDifference {
                input: list.name.clone(),
                row_key: row.key.clone(),
                row_id: row.id.clone(),
                line: row.line,
                is_hidden: list.layout.columns_of(difference.field).iter().any(|column| list.layout.is_hidden(column)),
                difference,
                keyword: row.keyword.clone(),
                amap_url: place.and_then(|place| amap_link(&place.id, &place.name, place.location)),
                place_source: place.map(|place| place.credit().into()),
                note: note.clone(),
            }));
        }
    }
    store.reader().await?.check_is_current(list).await?;
    Ok(shown)
}

/// Returns how many lines were written. Prose is in `locale`.
pub fn write(
    shown: &[ShownDifference],
    locale: Locale,
    translation: Translation,
    format: Format,
    destination: Destination,
) -> anyhow::Result<u64> {
    let header = COLUMNS.map(|code| translation.0.unwrap_or_default().show(column(code)));
    let mut writer = RowWriter::new(format, header.into(), destination)?;
    if let Some(workbook) = writer.workbook() {
        let options = [msg!("differences-yes"), msg!("differences-no")].map(|word| locale.show(word));
        workbook.ask_for(0, &locale.show(msg!("differences-hint")), &options)?;
        let is_hidden = shown.iter().any(|it| it.is_hidden && it.difference.yours.is_some());
        workbook.set_styles(
            COLUMNS.map(|code| ColumnStyle { is_hidden: is_hidden && code == "yours", ..ColumnStyle::default() }),
        );
    }
    for difference in shown {
        let mut fields = locale.scope(|| json!(difference));
        let cell = |code: &str| translation.cell(code, fields.get_mut(code).map(Value::take).unwrap_or_default());
        writer.write(&COLUMNS.map(cell), None)?;
    }
    writer.finish()
}
