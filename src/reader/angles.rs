//! Coordinates as people and programs write them.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{cells, geometry};
use crate::domain::coordinates::Datum;
use crate::domain::text::pattern;

/// The columns of one longitude and latitude.
pub struct PointColumns {
    pub lng: usize,
    /// `None` when `lng` holds both.
    pub lat: Option<usize>,
    pub latitude_first: bool,
    /// Whether it is a column of geometries, and not of two numbers.
    pub is_geometry: bool,
    /// As the user gave it, else as the header or the cells name it.
    pub datum: Option<Datum>,
    /// A column such as `坐标系`, in which a row may name another datum for itself.
    pub datum_column: Option<usize>,
}

impl PointColumns {
    /// The longitude and latitude, or the text that could not be read. `None` when a cell is blank.
    pub fn angles(&self, cells: &[String]) -> Option<Result<(f64, f64), String>> {
        let hint = |index: usize| cells::hint(cells.get(index)?);
        let first = hint(self.lng)?;
        let angles = match self.lat.map(hint) {
            Some(None) => return None,
            Some(Some(second)) => degrees(&first).zip(degrees(&second)).ok_or_else(|| format!("{first} {second}")),
            None => {
                let plain =
                    pair(&first).map(|(one, other)| if self.latitude_first { (other, one) } else { (one, other) });
                plain.or_else(|| Some(geometry::read(&first)?.0)).ok_or(first)
            }
        };
        Some(angles.map(in_order))
    }
}

/// China's longitudes and latitudes do not overlap, so there the order is clear whichever way they were written.
fn in_order((lng, lat): (f64, f64)) -> (f64, f64) {
    if (3.0..=54.0).contains(&lng) && (73.0..=136.0).contains(&lat) { (lat, lng) } else { (lng, lat) }
}

pub fn is_near_china((lng, lat): (f64, f64)) -> bool {
    (65.0..=145.0).contains(&lng) && (1.5..=60.0).contains(&lat)
}

/// What programs write for "unknown" in any country: `1,1`, `-999,-999`, `180,90`, `0,30.2`.
pub fn is_placeholder((lng, lat): (f64, f64)) -> bool {
    let is_round = |angle: f64| angle.fract() == 0.0 && angle.abs() < 1e4;
    lng.abs().min(lat.abs()) < 1e-6 || lng.abs().max(lat.abs()) < 1.5 || (is_round(lng) && is_round(lat))
}

/// Two angles in one cell.
pub fn pair(text: &str) -> Option<(f64, f64)> {
    let text: String = Some(text).filter(|text| text.len() < 200)?.nfkc().collect();
    let text = text.trim().trim_start_matches("POINT").trim_matches(['(', ')', '[', ']', ' ']);
    let (first, second) = [';', ',', '、', '/', ' '].into_iter().find_map(|mark| text.split_once(mark))?;
    // `120,15` is one number with a decimal comma.
    let is_whole = |part: &str| part.trim().parse::<u64>().is_ok_and(|number| number > 0);
    if is_whole(first) && is_whole(second) {
        return None;
    }
    degrees(first).zip(degrees(second))
}

/// An angle: `120.15`, `120,15`, `120.15°E`, `东经120°9′0″`.
pub fn degrees(text: &str) -> Option<f64> {
    static ANGLE: LazyLock<Regex> = LazyLock::new(|| {
        let number = r"([0-9]+(?:\.[0-9]+)?)";
        let side = "([NSEW-]|东经|西经|北纬|南纬)?";
        pattern(&format!(r#"^{side}{number}(?:[°度](?:{number}['′分](?:{number}(?:"|''|′′|秒))?)?)?{side}$"#))
    });
    if let Ok(plain) = text.trim().parse() {
        return Some(plain);
    }
    let text: String = text.nfkc().filter(|c| !c.is_whitespace()).map(|c| if c == ',' { '.' } else { c }).collect();
    let parts = ANGLE.captures(&text)?;
    let part = |index| parts.get(index).map_or("", |part| part.as_str());
    let number = |index| part(index).parse::<f64>().unwrap_or(0.0);
    let angle = number(2) + number(3) / 60.0 + number(4) / 3600.0;
    let negative = [part(1), part(5)].iter().any(|side| matches!(*side, "-" | "S" | "W" | "西经" | "南纬"));
    (number(3) < 60.0 && number(4) < 60.0).then_some(if negative { -angle } else { angle })
}
