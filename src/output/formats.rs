//! Rows under a header, streamed as CSV, XLSX, JSON Lines or GeoJSON.

use std::io::Write;
use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Destination;
use super::workbook::Workbook;
use crate::reader::guard_formula;

/// Without it, Excel on Chinese Windows reads UTF-8 as GBK.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Csv,
    Xlsx,
    Jsonl,
    Geojson,
}

impl Format {
    /// The one that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "ndjson" => Some(Self::Jsonl),
            extension => extension.parse().ok(),
        }
    }
}

pub struct RowWriter {
    header: Vec<String>,
    body: Body,
    rows: u64,
}

enum Body {
    Csv(Box<csv::Writer<Destination>>),
    Xlsx(Box<Workbook>, Destination),
    Jsonl(Destination),
    Geojson(Destination),
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Feature<'a> {
    geometry: Option<Value>,
    properties: Object<'a>,
}

struct Object<'a>(&'a [String], &'a [Value]);

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

impl RowWriter {
    pub fn new(format: Format, header: Vec<String>, mut out: Destination) -> anyhow::Result<Self> {
        let body = match format {
            Format::Csv => {
                out.write_all(BYTE_ORDER_MARK.as_bytes())?;
                let mut csv = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
                csv.write_record(header.iter().map(|name| guard_formula(name).into_owned()))?;
                Body::Csv(Box::new(csv))
            }
            Format::Xlsx => Body::Xlsx(Box::new(Workbook::new(&header)?), out),
            Format::Jsonl => Body::Jsonl(out),
            Format::Geojson => {
                out.write_all(br#"{"type":"FeatureCollection","features":["#)?;
                Body::Geojson(out)
            }
        };
        Ok(Self { header, body, rows: 0 })
    }

    /// For what only a workbook can hold.
    pub fn workbook(&mut self) -> Option<&mut Workbook> {
        if let Body::Xlsx(workbook, _) = &mut self.body { Some(workbook) } else { None }
    }

    /// Each cell is text, a number or null. `wgs84` is the row's place on a map, longitude first.
    pub fn write(&mut self, cells: &[Value], wgs84: Option<(f64, f64)>) -> anyhow::Result<()> {
        let properties = Object(&self.header, cells);
        match &mut self.body {
            Body::Csv(csv) => {
                for cell in cells {
                    match cell {
                        Value::String(text) => csv.write_field(guard_formula(text).as_bytes()),
                        Value::Number(number) => csv.write_field(number.to_string().trim_end_matches(".0")),
                        _ => csv.write_field(""),
                    }?;
                }
                csv.write_record(None::<&[u8]>)?;
            }
            Body::Xlsx(workbook, _) => workbook.write(&self.header, cells)?,
            Body::Jsonl(out) => {
                serde_json::to_writer(&mut *out, &properties)?;
                out.write_all(b"\n")?;
            }
            Body::Geojson(out) => {
                out.write_all(if self.rows == 0 { b"\n" } else { b",\n" })?;
                let geometry = wgs84.map(|(lng, lat)| json!({ "type": "Point", "coordinates": [lng, lat] }));
                serde_json::to_writer(out, &Feature { geometry, properties })?;
            }
        }
        self.rows += 1;
        Ok(())
    }

    /// Returns how many rows were written.
    pub fn finish(self) -> anyhow::Result<u64> {
        let out = match self.body {
            Body::Csv(csv) => csv.into_inner().map_err(csv::IntoInnerError::into_error)?,
            Body::Xlsx(workbook, mut out) => {
                workbook.save(&mut out)?;
                out
            }
            Body::Jsonl(out) => out,
            Body::Geojson(mut out) => {
                out.write_all(b"\n]}\n")?;
                out
            }
        };
        out.finish()?;
        Ok(self.rows)
    }
}
