//! Which cells a write-back or an undo wants to change. It does not look at the user's table.

use std::collections::HashMap;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::apply::{CellEdit, Edit};
use super::{Outcome, Skip, Skipped};
use crate::decisions::differences::{self, Compared, ROWS_PER_READ, likeliest_datum};
use crate::domain::coordinates::Datum;
use crate::domain::difference::{Difference, DifferenceKind, Field};
use crate::domain::layout::ListLayout;
use crate::domain::place::Place;
use crate::domain::row::Cells;
use crate::domain::written::{WrittenCell, holds};
use crate::messages::Message;
use crate::reader::cell_text;
use crate::store::{Input, Store};

/// What to write besides the blanks.
#[derive(Default)]
pub struct Request {
    pub marks: Vec<Mark>,
    /// Each is a column and the fact that it is to hold.
    pub sets: Vec<(String, String)>,
}

/// A line of a sheet of differences on which someone has said yes or no.
pub struct Mark {
    pub row_key: String,
    pub field: Field,
    pub is_accepted: bool,
    /// As the sheet showed them.
    pub yours: String,
    pub found: String,
}

impl Mark {
    /// Whether the sheet showed this very difference. Excel drops a phone's first zero from a CSV.
    pub fn is_of(&self, difference: &Difference) -> bool {
        let plain = |text: &str| cell_text(text).trim_start_matches(['0', '+']).to_owned();
        let is_shown = |shown: &str, text: &Option<String>| plain(shown) == plain(text.as_deref().unwrap_or_default());
        self.field == difference.field
            && is_shown(&self.yours, &difference.yours)
            && is_shown(&self.found, &difference.found)
    }
}

/// What `--set` can name.
fn facts(place: &Place) -> impl Iterator<Item = (&'static str, Value)> {
    place.columns().map(|(name, fact)| (name, json!(fact))).chain([("place_id", place.id.as_str().into())])
}

pub async fn edits(store: &Store, list: &Input, request: &Request, outcome: &mut Outcome) -> anyhow::Result<Vec<Edit>> {
    let keys = store.reader().await?.answered_rows(&list.name).await?;
    let mut written_as = list.layout.clone();
    if let Some(datum) = unstated_datum(store, list, &keys).await? {
        outcome.warnings.push(msg!("write-back-datum", datum = datum.to_string()));
        written_as.datum = Some(datum.to_string());
    }
    let mut planner = Planner { list, written_as, sets: checked_sets(list, &request.sets)?, marks: HashMap::new() };
    for mark in &request.marks {
        planner.marks.entry(&mark.row_key).or_default().push(mark);
    }
    let mut edits = Vec::new();
    for keys in keys.chunks(ROWS_PER_READ) {
        let kept = store.reader().await?.kept_blanks(keys).await?;
        for row in differences::read(&mut store.reader().await?, list, keys).await? {
            edits.extend(planner.edit(row, &kept, &mut outcome.skipped));
        }
    }
    // What is left was accepted for rows that have lost their match, or have left the list.
    let lost = planner.marks.into_iter().filter(|(_, marks)| marks.iter().any(|mark| mark.is_accepted));
    let lost: Vec<_> = lost.map(|(key, _)| key.to_owned()).collect();
    let rows = store.reader().await?.rows_without_cells(&lost).await?;
    ensure!(rows.len() == lost.len(), msg!("write-back-unknown-rows", count = lost.len() - rows.len()));
    let own = rows.into_iter().filter(|stored| stored.list.as_ref() == Some(&list.name));
    let outdated =
        |id: Option<String>| Skipped { row_id: id.unwrap_or_default(), column: None, reason: Skip::Outdated };
    outcome.skipped.extend(own.map(|stored| outdated(stored.row.id)));
    Ok(edits)
}

/// Each column as the list spells it.
fn checked_sets(list: &Input, sets: &[(String, String)]) -> anyhow::Result<Vec<(String, &'static str)>> {
    let known: Vec<_> = facts(&Place::default()).map(|(name, _)| name).collect();
    let mut checked = Vec::new();
    for (column, fact) in sets {
        let found = known.iter().find(|name| name.eq_ignore_ascii_case(fact.trim_start_matches("enrich_")));
        let fact =
            *found.with_context(|| msg!("write-back-no-fact", fact, facts = Message::list(known.iter().copied())))?;
        let exact = list.columns.iter().find(|name| *name == column);
        let column =
            exact.or_else(|| list.columns.iter().find(|name| name.eq_ignore_ascii_case(column))).unwrap_or(column);
        ensure!(list.layout.column("id") != Some(column), msg!("write-back-set-id", column));
        ensure!(checked.iter().all(|(earlier, _)| earlier != column), msg!("write-back-set-twice", column));
        checked.push((column.clone(), fact));
    }
    Ok(checked)
}

/// The datum of most of the list's own coordinates, if nobody named one for them and it is not the default.
async fn unstated_datum(store: &Store, list: &Input, keys: &[String]) -> anyhow::Result<Option<Datum>> {
    let is_stated = list.layout.datum.is_some() && list.layout.datum_column.is_none();
    if is_stated || list.layout.columns_of(Field::Coordinates).is_empty() {
        return Ok(None);
    }
    let mut datums = Vec::new();
    for keys in keys.chunks(ROWS_PER_READ) {
        let rows = differences::read(&mut store.reader().await?, list, keys).await?;
        // The query has a position only where the user gave it.
        let own = rows.iter().filter(|row| row.stored.row.query().is_some_and(|query| query.location.is_some()));
        let own = own.filter(|row| list.layout.datum_cell(&row.stored.row.cells).is_none());
        let points = own.filter_map(|row| row.typed_point(&list.layout).zip(row.place.as_ref()?.location));
        datums.extend(points.map(|(own, place)| likeliest_datum(own, Datum::default(), place)));
    }
    let is_usual = |datum: &Datum| datums.iter().filter(|it| **it == Some(*datum)).count() * 2 > datums.len();
    Ok([Datum::Wgs84, Datum::Bd09].into_iter().find(is_usual))
}

struct Planner<'a> {
    list: &'a Input,
    /// The list's layout, with the datum that its coordinates are really in.
    written_as: ListLayout,
    sets: Vec<(String, &'static str)>,
    /// By row key. A row's are taken out when it has been planned.
    marks: HashMap<&'a str, Vec<&'a Mark>>,
}

impl Planner<'_> {
    fn edit(&mut self, row: Compared, kept_blanks: &[(String, String)], skipped: &mut Vec<Skipped>) -> Option<Edit> {
        let id = row.cell(self.list.layout.column("id")?).to_owned();
        let mut skip = |column, reason| skipped.push(Skipped { row_id: id.clone(), column, reason });
        let marks = self.marks.remove(row.stored.row.key.as_str()).unwrap_or_default();
        let differences = row.differences(&self.list.layout);
        let mut cells = Vec::new();
        for difference in &differences {
            let said = marks.iter().filter(|mark| mark.is_of(difference)).map(|mark| mark.is_accepted).min();
            let is_kept = kept_blanks.contains(&(row.stored.row.key.clone(), <&str>::from(difference.field).into()));
            if said.unwrap_or(difference.kind == DifferenceKind::Blank && !is_kept) {
                cells.extend(self.cells_of(&row, difference));
            }
        }
        for mark in marks.iter().filter(|mark| mark.is_accepted) {
            // With no difference left, it was applied before, or someone has put it right.
            if differences.iter().any(|it| it.field == mark.field && !mark.is_of(it)) {
                skip(self.list.layout.columns_of(mark.field).first().map(|column| (*column).into()), Skip::Outdated);
            }
        }
        cells.retain(|cell| self.sets.iter().all(|(column, _)| *column != cell.column));
        cells.extend(self.sets.iter().filter_map(|(column, fact)| self.set(&row, column, fact)));

        let wanted = cells.len();
        let reason = if row.stored.shown.answer.is_guess() {
            cells.clear();
            Skip::Guess
        } else {
            // A column that says whether a shop trades must be able to say no.
            let is_status = |cell: &CellEdit| self.sets.contains(&(cell.column.clone(), "business_status"));
            cells.retain(|cell| row.place.as_ref().is_none_or(Place::is_trading) || is_status(cell));
            Skip::NotTrading
        };
        if cells.len() < wanted {
            skip(None, reason);
        }
        let row = row.stored.row;
        (!cells.is_empty()).then_some(Edit { key: row.key, id, row: row.cells, cells })
    }

    fn cells_of(&self, row: &Compared, Difference { field, kind, .. }: &Difference) -> Vec<CellEdit> {
        let mut columns = self.list.layout.columns_of(*field);
        let values = row.values(*field, &self.written_as);
        let values = values.unwrap_or_else(|| columns.iter().map(|column| row.own_value(column)).collect());
        // Filling a blank street must not clear the house number beside it.
        if (*field, *kind) == (Field::Address, DifferenceKind::Blank) {
            columns.truncate(1);
        }
        let is_half = *field == Field::Coordinates;
        columns
            .into_iter()
            .zip(values)
            .map(|(column, value)| CellEdit { is_half, ..cell_edit(row, column, value) })
            .collect()
    }

    /// A fact that the place lacks leaves the cell as it is, unless that came from another place.
    fn set(&self, row: &Compared, column: &str, fact: &str) -> Option<CellEdit> {
        let point_columns = self.list.layout.columns_of(Field::Coordinates);
        let value = match point_columns.iter().position(|name| *name == column) {
            Some(at) if matches!(fact, "lng" | "lat") => {
                row.values(Field::Coordinates, &self.written_as).map(|mut values| values.swap_remove(at))
            }
            _ => row.place.as_ref().and_then(|place| Some(facts(place).find(|(name, _)| *name == fact)?.1)),
        };
        let value = value
            .filter(|value| !value.is_null())
            .or_else(|| row.is_left_over(column).then(|| row.own_value(column)))?;
        if row.stored.row.cells.get(column).is_some() {
            return (!holds(row.cell(column), &value)).then(|| cell_edit(row, column, value));
        }
        // The column was added since the run, or is named like ours, which a run does not read.
        let ours =
            row.written.iter().filter(|cell| cell.column.eq_ignore_ascii_case(column)).map(|cell| cell.written.clone());
        Some(CellEdit {
            expected: (ours.chain([String::new()]).collect(), Skip::Unread),
            ..cell_edit(row, column, value)
        })
    }
}

fn cell_edit(row: &Compared, column: &str, value: Value) -> CellEdit {
    let whole = value.as_f64().filter(|number| value.is_f64() && number.fract() == 0.0);
    CellEdit {
        column: column.into(),
        // SQLite would write a price of 88 into a column of text as 88.0.
        value: whole.map_or(value, |whole| (whole as i64).into()),
        expected: (vec![row.cell(column).into()], Skip::Edited),
        is_half: false,
        own: row.written_in(column).map_or(row.cell(column), |cell| &cell.own).into(),
        place_id: row.stored.shown.answer.place_id.clone(),
    }
}

/// `cells` are those of one write-back, row by row.
pub fn undoing(cells: Vec<WrittenCell>, layout: &ListLayout) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for WrittenCell { row_key, row_id, column, before, written, own, .. } in cells {
        let is_half = layout.columns_of(Field::Coordinates).contains(&column.as_str());
        let cell =
            CellEdit { column, value: before, expected: (vec![written], Skip::Edited), is_half, own, place_id: None };
        match edits.last_mut().filter(|edit| edit.key == row_key) {
            Some(edit) => edit.cells.push(cell),
            None => edits.push(Edit { key: row_key, id: row_id, row: Cells::default(), cells: vec![cell] }),
        }
    }
    edits
}
