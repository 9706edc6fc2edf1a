//! The user's own rows, with ours beside them.

use std::path::Path;

use anyhow::Context;
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::Value;

use super::formats::RowWriter;
use super::links::amap_link;
use super::{Destination, Format};
use crate::domain::verdict::Status;
use crate::store::{Input, ResultRow, Store};
use crate::tables::{Table, TableOptions};

/// A list's reader ignores columns that start with it.
const PREFIX: &str = "enrich_";

/// A column's name in `results`, and its value.
type Column = (&'static str, fn(&ResultRow) -> Value);

macro_rules! fact {
    ($name:ident) => {
        (stringify!($name), |row| row.restaurant.as_ref().map(|place| place.$name.clone()).into())
    };
}

/// What people look for first comes first.
const COLUMNS: [Column; 28] = [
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
        row.restaurant.as_ref().and_then(|place| amap_link(&place.id, &place.name, place.location())).into()
    }),
    ("checked_at", |row| row.restaurant.as_ref().map(|place| timestamp(place.checked_at)).into()),
    ("missing_since", |row| row.restaurant.as_ref().and_then(|place| place.missing_since).map(timestamp).into()),
    ("line", |row| row.line.into()),
    ("lookup_id", |row| row.lookup_id.clone().into()),
];

fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// Writes the rows that have one of `statuses`, or all when none is given, and returns how many they were.
pub async fn write(
    store: &Store,
    input: &Input,
    statuses: &[Status],
    format: Format,
    destination: Destination,
) -> anyhow::Result<u64> {
    let header = input.columns.iter().cloned().chain(COLUMNS.map(|(name, _)| format!("{PREFIX}{name}")));
    let mut writer = RowWriter::new(format, header.collect(), destination)?;
    let mut pages = store.results(input);
    while let Some(page) = pages.next().await? {
        for mut row in page.into_iter().filter(|row| statuses.is_empty() || statuses.contains(&row.status)) {
            let theirs = std::mem::take(&mut row.cells).into_iter().map(Value::from);
            let cells: Vec<_> = theirs.chain(COLUMNS.iter().map(|(_, value)| value(&row))).collect();
            let wgs84 = row.restaurant.as_ref().and_then(|place| place.lng_wgs84.zip(place.lat_wgs84));
            writer.write(&cells, wgs84).with_context(|| format!("cannot export line {} of the list", row.line))?;
        }
    }
    writer.finish()
}

/// Whether this file was written by an export.
pub fn wrote(path: &Path) -> bool {
    let has_ours = |header: &[String]| header.iter().any(|name| name.starts_with(PREFIX));
    Table::open(path, &TableOptions::default(), has_ours).is_ok_and(|table| has_ours(table.header()))
}
