//! The cells of a row that are blank or disagree with its place, and what would go into them.
//!
//! They are stored for analysts in the transaction of whatever changes a row, its answer or its place.

mod agreement;

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use strum::IntoEnumIterator;

pub use self::agreement::likeliest_datum;
use super::Result;
use crate::domain::coordinates::Point;
use crate::domain::difference::{Difference, DifferenceKind, Field};
use crate::domain::layout::{ListLayout, numbers_in};
use crate::domain::place::{Place, split_status_mark};
use crate::domain::query::Query;
use crate::domain::row::digest;
use crate::domain::written::{WrittenCell, cell_of, holds};
use crate::matching::RULES_VERSION;
use crate::matching::names::split_name;
use crate::store::{Connection, Input, Store, StoredRow};

pub const ROWS_PER_READ: usize = 500;

/// A row beside its place.
pub struct Compared {
    pub stored: StoredRow,
    pub place: Option<Place>,
    /// All that write-backs put into it, oldest first.
    pub written: Vec<WrittenCell>,
}

impl Compared {
    pub fn cell(&self, column: &str) -> &str {
        self.stored.row.cells.get(column).unwrap_or_default()
    }

    /// The write-back whose value this cell still holds.
    pub fn written_in(&self, column: &str) -> Option<&WrittenCell> {
        self.written.iter().rfind(|cell| cell.column == column && cell.written == self.cell(column))
    }

    /// Whether this cell holds a value from a place that the row has since been taken from.
    pub fn is_left_over(&self, column: &str) -> bool {
        let answer = &self.stored.shown.answer;
        (answer.place_id.is_some() || answer.is_decided())
            && self.written_in(column).is_some_and(|cell| cell.written != cell.own && cell.place_id != answer.place_id)
    }

    /// What the user had in this cell before any write-back. It tells NULL from empty text.
    pub fn own_value(&self, column: &str) -> Value {
        let own = self.written_in(column).map_or(self.cell(column), |cell| &cell.own);
        let first = self.written.iter().rfind(|cell| cell.column == column && cell_of(&cell.before) == own);
        first.map_or_else(|| own.into(), |cell| cell.before.clone())
    }

    /// What the place would put into each of the field's columns. `None` if it lacks the fact.
    pub fn values(&self, field: Field, layout: &ListLayout) -> Option<Vec<Value>> {
        let (place, is_split) = (self.place.as_ref()?, layout.columns_of(field).len() > 1);
        Some(match field {
            Field::Name if is_split => {
                let (brand, branch) = split_name(&place.name);
                vec![brand.into(), branch.unwrap_or_default().into()]
            }
            Field::Coordinates if is_split => self.angles(layout)?.map(Value::from).into(),
            // The place's address has its house number in it.
            Field::Address if is_split => vec![place.address.clone()?.into(), "".into()],
            _ => vec![self.found(field, layout)?.into()],
        })
    }

    fn angles(&self, layout: &ListLayout) -> Option<[f64; 2]> {
        layout.angles(self.place.as_ref()?.location?, &self.stored.row.cells)
    }

    fn found(&self, field: Field, layout: &ListLayout) -> Option<String> {
        let place = self.place.as_ref()?;
        match field {
            Field::Name => Some(split_status_mark(&place.name).0.into()),
            Field::Address => place.address.clone(),
            Field::Phone => place.phone.clone(),
            Field::Coordinates => Some(self.angles(layout)?.map(|angle| format!("{angle:.6}")).join(",")),
        }
    }

    /// The position that the row's cells give now, if they are plain numbers.
    pub fn typed_point(&self, layout: &ListLayout) -> Option<Point> {
        let cells = layout.columns_of(Field::Coordinates).into_iter().map(|column| self.cell(column));
        layout.point(cells.flat_map(numbers_in).collect::<Vec<_>>().try_into().ok()?, &self.stored.row.cells)
    }

    pub fn differences(&self, layout: &ListLayout) -> Vec<Difference> {
        Field::iter().filter_map(|field| self.difference(field, layout)).collect()
    }

    fn difference(&self, field: Field, layout: &ListLayout) -> Option<Difference> {
        let columns = layout.columns_of(field);
        let cells: Vec<_> = columns.iter().map(|column| self.cell(column).trim()).collect();
        let yours = match (field, &cells[..]) {
            (_, []) => return None,
            (Field::Name, [brand, branch]) if !branch.is_empty() => format!("{brand}({branch})"),
            (Field::Coordinates, _) => cells.join(","),
            _ => cells.concat(),
        };
        let mut written = columns.iter().map(|column| self.written_in(column).is_some());
        let is_written = if field == Field::Coordinates { written.all(|it| it) } else { written.any(|it| it) };
        let says = self.says(field, &yours, is_written, layout)?;
        let kind = if is_written && columns.iter().any(|column| self.is_left_over(column)) {
            // What came from the wrong shop gets no benefit of the doubt.
            let is_right = |values: Vec<Value>| cells.iter().zip(&values).all(|(cell, value)| holds(cell, value));
            (!self.values(field, layout).is_some_and(is_right)).then_some(DifferenceKind::Differs)?
        } else {
            self.found(field, layout)?;
            agreement::judge(
                field,
                &yours,
                &says,
                self.place.as_ref()?,
                layout.datum(&self.stored.row.cells).unwrap_or_default(),
            )?
        };
        let points = says.location.zip(self.place.as_ref().and_then(|place| place.location));
        Some(Difference {
            field,
            kind,
            yours: (kind == DifferenceKind::Differs).then_some(yours),
            found: self.found(field, layout),
            metres: points.filter(|_| field == Field::Coordinates).map(|(one, other)| one.metres_to(other).round()),
        })
    }

    /// The row's query, which leaves out what was written, with this field put back if it was.
    fn says(&self, field: Field, yours: &str, is_written: bool, layout: &ListLayout) -> Option<Query> {
        let mut query = self.stored.row.query()?.clone();
        let text = Some(yours.to_owned()).filter(|text| !text.is_empty());
        match field {
            _ if !is_written => {}
            Field::Name => query.keyword = yours.into(),
            Field::Address => query.address = text,
            Field::Phone => query.phone = text,
            Field::Coordinates => query.location = self.typed_point(layout),
        }
        Some(query)
    }
}

/// Those of these rows that `list` holds now, by line.
pub async fn read(connection: &mut Connection, list: &Input, keys: &[String]) -> Result<Vec<Compared>> {
    let rows = connection.rows(keys).await?;
    complete(connection, list, rows).await
}

async fn complete(connection: &mut Connection, list: &Input, mut rows: Vec<StoredRow>) -> Result<Vec<Compared>> {
    rows.retain(|stored| stored.list.as_ref() == Some(&list.name) && stored.row.removed_at.is_none());
    rows.sort_by_key(|stored| stored.row.line);
    let place_ids: Vec<_> = rows.iter().filter_map(|stored| stored.shown.answer.place_id.clone()).collect();
    let places = connection.places(&place_ids).await?;
    let beside_place = |stored: StoredRow| {
        let place = stored.shown.answer.place_id.as_ref().and_then(|id| places.get(id)).cloned();
        Compared { stored, place, written: Vec::new() }
    };
    let mut rows: Vec<_> = rows.into_iter().map(beside_place).collect();
    let mut by_id_column: BTreeMap<String, Vec<u64>> = BTreeMap::new();
    for write_back in connection.write_backs().await?.into_iter().filter(|write_back| write_back.is_about(list)) {
        by_id_column.entry(write_back.id_column).or_default().push(write_back.id);
    }
    for (id_column, write_backs) in by_id_column {
        let at: HashMap<_, _> = rows.iter().map(|row| row.cell(&id_column).to_owned()).zip(0..).collect();
        for cell in connection.written_cells(&write_backs, &at.keys().cloned().collect::<Vec<_>>()).await? {
            rows[at[&cell.row_id]].written.push(cell);
        }
    }
    Ok(rows)
}

/// Whether a place has changed in anything that rows are compared with.
pub fn is_affected(old: &Place, new: &Place) -> bool {
    let compared = |it: &Place| [&it.alias, &it.address, &it.phone, &it.city, &it.district].map(Clone::clone);
    old.name != new.name || old.location != new.location || compared(old) != compared(new)
}

/// Stores the differences of these rows as they are now.
pub async fn update(transaction: &mut Connection, keys: &[String]) -> Result<()> {
    let lists = if keys.is_empty() { Vec::new() } else { transaction.lists().await? };
    for keys in keys.chunks(ROWS_PER_READ) {
        let (mut rows, mut found) = (transaction.rows(keys).await?, Vec::new());
        for list in &lists {
            let own: Vec<_> = rows.extract_if(.., |stored| stored.list.as_ref() == Some(&list.name)).collect();
            if !own.is_empty() {
                let compared = complete(transaction, list, own).await?;
                found.extend(compared.into_iter().map(|row| (row.differences(&list.layout), row.stored.row.key)));
            }
        }
        let each = found.iter().flat_map(|(differences, key)| differences.iter().map(move |it| (key.as_str(), it)));
        transaction.put_differences(keys, each.collect()).await?;
    }
    Ok(())
}

/// Compares the whole list again if its columns have other roles, or the rules have changed, since it last was.
pub async fn catch_up(store: &Store, list: &Input) -> Result<()> {
    let ListLayout { roles, datum, datum_column, latitude_first, .. } = &list.layout;
    let basis = &digest(&(roles, datum, datum_column, latitude_first, RULES_VERSION), 8);
    if store.reader().await?.compared_with(list.id).await?.as_ref() == Some(basis) {
        return Ok(());
    }
    let keys = store.reader().await?.answered_rows(&list.name).await?;
    for keys in keys.chunks(ROWS_PER_READ * 4) {
        let compare = |mut transaction| async move {
            update(&mut transaction, keys).await?;
            transaction.commit().await
        };
        store.transaction(compare).await?;
    }
    store.set_compared_with(list.id, basis).await
}
