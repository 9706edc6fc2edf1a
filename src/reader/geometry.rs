//! A point that a program wrote into one cell: WKT, PostGIS's hex, or JSON.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::domain::coordinates::Datum;
use crate::domain::text::pattern;

/// The codes of WGS-84, and of CGCS2000, which is within a metre of it.
const GPS_SRIDS: [u32; 2] = [4326, 4490];
/// The JSON reader recurses, and no geometry nests deeper than a few brackets.
const MAX_BRACKETS: usize = 100;

type Angles = (f64, f64);

/// The longitude and the latitude, and their datum if the cell names it. A line or a polygon stands at its middle.
pub fn read(text: &str) -> Option<(Angles, Option<Datum>)> {
    let (angles, is_gps) = wkt(text).or_else(|| wkb(text)).or_else(|| json(text))?;
    // Metres of a projection are no angles.
    (angles.0.abs() <= 180.0 && angles.1.abs() <= 180.0).then_some((angles, is_gps.then_some(Datum::Wgs84)))
}

/// The middle of the box around a JSON point, or around the points of a GeoJSON geometry or a list.
pub fn centre(value: &Value) -> Option<Angles> {
    let (mut points, mut waiting) = (Vec::new(), vec![value]);
    while let Some(value) = waiting.pop() {
        let angle = |names: &[&str]| {
            let (_, value) = value.as_object()?.iter().find(|(key, _)| names.contains(&&*key.to_lowercase()))?;
            value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
        };
        match value {
            Value::Array(parts) => match parts.as_slice() {
                [Value::Number(lng), Value::Number(lat), ..] => points.extend(lng.as_f64().zip(lat.as_f64())),
                _ => waiting.extend(parts),
            },
            _ => match angle(&["lng", "lon", "longitude", "x"]).zip(angle(&["lat", "latitude", "y"])) {
                Some(point) => points.push(point),
                None => waiting.extend(["coordinates", "location"].iter().find_map(|key| value.get(key))),
            },
        }
    }
    middle(&points)
}

fn middle(points: &[Angles]) -> Option<Angles> {
    let along = |axis: fn(&Angles) -> f64| {
        let angles = || points.iter().map(axis);
        Some(angles().reduce(f64::min)?.midpoint(angles().reduce(f64::max)?))
    };
    along(|point| point.0).zip(along(|point| point.1))
}

fn wkt(text: &str) -> Option<(Angles, bool)> {
    static SHAPE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^(?:srid=([0-9]+);)? ?(?:multi)?(?:point|linestring|polygon) ?z?m? ?(\(.*\))$"));
    let parts = SHAPE.captures(text)?;
    let point = |text: &str| {
        let mut numbers = text.split(['(', ')', ' ']).filter(|word| !word.is_empty());
        Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    };
    let points: Vec<_> = parts[2].split(',').map(point).collect::<Option<_>>()?;
    let srid = parts.get(1).and_then(|srid| srid.as_str().parse().ok());
    Some((middle(&points)?, srid.is_some_and(|srid| GPS_SRIDS.contains(&srid))))
}

/// A point's byte order, its type with flags, its SRID if a flag says so, then its numbers.
fn wkb(text: &str) -> Option<(Angles, bool)> {
    const HAS_SRID: u64 = 0x2000_0000;
    let bytes = hex::decode(text.strip_prefix(r"\x").unwrap_or(text)).ok()?;
    let (&order, mut rest) = bytes.split_first().filter(|(order, _)| **order <= 1)?;
    let mut take = |length: usize| {
        let field = rest.split_off(..length)?.iter();
        let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        Some(if order == 0 { field.fold(0, append) } else { field.rev().fold(0, append) })
    };
    // The thousands of a type say whether a height follows.
    let kind = take(4).filter(|kind| (kind & 0xFFFF) % 1000 == 1)?;
    let srid = if kind & HAS_SRID == 0 { 0 } else { take(4)? };
    Some(((f64::from_bits(take(8)?), f64::from_bits(take(8)?)), GPS_SRIDS.contains(&(srid as u32))))
}

/// Also with the single quotes that Python prints. GeoJSON is WGS-84 by its standard.
fn json(text: &str) -> Option<(Angles, bool)> {
    let text = Some(text).filter(|text| text.starts_with('{'))?;
    let lenient = || json5::from_str(Some(text).filter(|text| text.matches(['{', '[']).count() < MAX_BRACKETS)?).ok();
    let value: Value = serde_json::from_str(text).ok().or_else(lenient)?;
    Some((centre(&value)?, value.get("coordinates").is_some()))
}
