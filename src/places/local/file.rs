//! Reads the places of a table or a GeoJSON file, one at a time.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::columns::{Columns, Field};
use crate::domain::coordinates::{Datum, Point};
use crate::domain::place::Place;
use crate::tables::{Table, TableOptions, read_text};

/// Hands each place to `take`, which may refuse it. Returns what was wrong with single rows, each with its line.
pub(super) fn read(
    path: &Path,
    datum: Option<Datum>,
    take: impl FnMut(Place) -> Result<(), String>,
) -> anyhow::Result<Vec<String>> {
    let mut reader = Reader { datum, take, problems: Vec::new() };
    if is_json(path) {
        reader.geojson(path)?;
    } else {
        reader.table(path)?;
    }
    Ok(reader.problems)
}

fn is_json(path: &Path) -> bool {
    let mut start = Vec::new();
    // A file that cannot be read is reported by the reader, which says why.
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
    start.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
        && start.iter().filter(|byte| byte.is_ascii_graphic()).nth(1).is_none_or(|byte| b"\"}".contains(byte))
}

struct Reader<F> {
    datum: Option<Datum>,
    take: F,
    problems: Vec<String>,
}

#[derive(Deserialize)]
struct Collection<'a> {
    #[serde(borrow)]
    features: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Feature {
    id: Option<Value>,
    geometry: Option<Value>,
    properties: Option<Map<String, Value>>,
}

impl<F: FnMut(Place) -> Result<(), String>> Reader<F> {
    fn table(&mut self, path: &Path) -> anyhow::Result<()> {
        let columns_of = |header: &[String]| Columns::new(header.iter().map(String::as_str));
        let table = Table::open(path, &TableOptions::default(), |header| columns_of(header).has(Field::Name))?;
        let columns = columns_of(table.header());
        if !(columns.has(Field::Name) && columns.can_place()) {
            bail!(
                "{} needs a column called name (名称), and lng and lat (经度, 纬度) or address (地址); its columns are: {}",
                path.display(),
                table.header().join(", ")
            );
        }
        for record in table {
            let record = record?;
            self.row(record.line, &columns, &record.cells, columns.point(&record.cells, self.datum));
        }
        Ok(())
    }

    /// A feature collection, or features one after another.
    fn geojson(&mut self, path: &Path) -> anyhow::Result<()> {
        let text = read_text(path)?;
        let not_geojson = || format!("{} is not a GeoJSON collection of features", path.display());
        let (mut line, mut counted) = (1, 0);
        // Features mostly have the same properties as the one before.
        let mut known: (Vec<String>, Columns) = (Vec::new(), Columns::new(std::iter::empty()));
        for value in serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>() {
            let value = value.with_context(not_geojson)?;
            let Collection { features } = serde_json::from_str(value.get()).with_context(not_geojson)?;
            for raw in features.unwrap_or_else(|| vec![value]) {
                let start = raw.get().as_ptr().addr().saturating_sub(text.as_ptr().addr());
                line += text.get(counted..start).unwrap_or_default().matches('\n').count() as u64;
                counted = start;
                match serde_json::from_str(raw.get()) {
                    Ok(feature) => self.feature(line, feature, &mut known),
                    Err(_) => self.problems.push(format!("line {line}: left out, because it is not a GeoJSON feature")),
                }
            }
        }
        Ok(())
    }

    fn feature(&mut self, line: u64, feature: Feature, (keys, columns): &mut (Vec<String>, Columns)) {
        let mut properties = feature.properties.unwrap_or_default();
        if let Some(Value::Object(tags)) = properties.shift_remove("tags") {
            properties.extend(tags);
        }
        if let Some(id) = feature.id {
            properties.insert("id".into(), id);
        }
        if !properties.keys().eq(keys.iter()) {
            *keys = properties.keys().cloned().collect();
            *columns = Columns::new(keys.iter().map(String::as_str));
        }
        let cells: Vec<_> = properties.into_iter().map(|(_, value)| text_of(value)).collect();
        // A dump of ours has both systems, and its own GCJ-02 is exact where a converted one is not.
        let has_both = self.datum.is_none() && columns.has(Field::Lng) && columns.has(Field::LngWgs84);
        let point = match feature.geometry.filter(|_| !has_both) {
            Some(geometry) => centre(&geometry, self.datum.unwrap_or(Datum::Wgs84))
                .map(Some)
                .ok_or("its geometry is no place on Earth".into()),
            None => columns.point(&cells, self.datum.or((!has_both).then_some(Datum::Wgs84))),
        };
        self.row(line, columns, &cells, point);
    }

    fn row(&mut self, line: u64, columns: &Columns, cells: &[String], point: Result<Option<Point>, String>) {
        let place = columns.place(cells, point.clone().unwrap_or_default());
        let taken = place.ok_or_else(|| "it has no name".to_owned()).and_then(&mut self.take);
        match (taken, point) {
            (Err(cause), _) => self.problems.push(format!("line {line}: left out, because {cause}")),
            (_, Err(cause)) => self.problems.push(format!("line {line}: kept without coordinates, because {cause}")),
            _ => {}
        }
    }
}

fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Number(number) => number.to_string(),
        Value::Array(parts) => parts.into_iter().map(text_of).collect::<Vec<_>>().join(";"),
        _ => String::new(),
    }
}

/// A point, or the middle of the box around a line or a polygon.
fn centre(geometry: &Value, datum: Datum) -> Option<Point> {
    let (mut low, mut high) = ([f64::MAX; 2], [f64::MIN; 2]);
    let mut waiting = vec![geometry.get("coordinates")?.as_array()?];
    while let Some(list) = waiting.pop() {
        if let [Value::Number(lng), Value::Number(lat), ..] = list.as_slice() {
            let (lng, lat) = (lng.as_f64()?, lat.as_f64()?);
            (low, high) = ([low[0].min(lng), low[1].min(lat)], [high[0].max(lng), high[1].max(lat)]);
        }
        waiting.extend(list.iter().filter_map(Value::as_array));
    }
    Point::new(low[0].midpoint(high[0]), low[1].midpoint(high[1]), datum).filter(|_| low <= high)
}
