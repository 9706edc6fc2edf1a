//! Points on the map, and the three coordinate systems used in China.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::text::fold;

/// The sphere on which Amap measures distances.
const EARTH_RADIUS_METRES: f64 = 6_378_137.0;
/// Of latitude, on that sphere.
pub const METRES_PER_DEGREE: f64 = 111_319.5;

/// A coordinate system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Datum {
    /// Amap's and Tencent's.
    #[default]
    Gcj02,
    /// GPS and OpenStreetMap.
    Wgs84,
    /// Baidu's.
    Bd09,
}

impl Datum {
    /// The one that a header or a cell names, such as `经度_84` or `百度`.
    pub(crate) fn named_in(text: &str) -> Option<Self> {
        /// Systems in metres, whose names hold that of a datum.
        const PROJECTED: [&str; 7] = ["09mc", "mercator", "墨卡托", "utm", "3857", "度带", "高斯"];
        // CGCS2000, which Tianditu uses, is within a metre of WGS-84.
        let marks = [
            (Self::Gcj02, &["gcj", "高德", "amap", "腾讯", "火星"][..]),
            (Self::Wgs84, &["wgs", "84", "gps", "4326", "cgcs", "天地图"]),
            (Self::Bd09, &["bd", "百度", "baidu", "09"]),
        ];
        let folded = fold(text);
        let has_any = |marks: &[&str]| marks.iter().any(|mark| folded.contains(mark));
        marks.iter().find(|(_, marks)| has_any(marks) && !has_any(&PROJECTED)).map(|found| found.0)
    }
}

/// A point in GCJ-02.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub lng: f64,
    pub lat: f64,
}

impl Point {
    /// Converts from `datum`. `None` when the numbers are not a place on Earth.
    pub fn new(lng: f64, lat: f64, datum: Datum) -> Option<Self> {
        if !((-180.0..=180.0).contains(&lng) && (-90.0..=90.0).contains(&lat)) {
            return None;
        }
        let (lng, lat) = match datum {
            Datum::Gcj02 => (lng, lat),
            Datum::Wgs84 if is_at_the_border(lng, lat) => rounded(coordtransform::wgs84_to_gcj02_in_mainland(lng, lat)),
            Datum::Wgs84 => rounded(coordtransform::wgs84_to_gcj02(lng, lat)),
            Datum::Bd09 => rounded(coordtransform::bd09_to_gcj02(lng, lat)),
        };
        Some(Self { lng, lat })
    }

    /// Reads `lng,lat`.
    pub fn parse(text: &str, datum: Datum) -> Option<Self> {
        let (lng, lat) = text.split_once(',')?;
        Self::new(lng.trim().parse().ok()?, lat.trim().parse().ok()?, datum)
    }

    /// A point that was taken for GCJ-02, read again in `datum`.
    #[must_use]
    pub(crate) fn read_as(self, datum: Datum) -> Self {
        Self::new(self.lng, self.lat, datum).unwrap_or(self)
    }

    /// Longitude and latitude in WGS-84.
    pub fn to_wgs84(self) -> (f64, f64) {
        let Self { lng, lat } = self;
        if is_at_the_border(lng, lat) {
            rounded(coordtransform::gcj02_to_wgs84_in_mainland(lng, lat))
        } else {
            rounded(coordtransform::gcj02_to_wgs84(lng, lat))
        }
    }

    /// The great-circle distance.
    pub fn metres_to(self, other: Self) -> f64 {
        let haversine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let across = self.lat.to_radians().cos() * other.lat.to_radians().cos() * haversine(other.lng - self.lng);
        2.0 * EARTH_RADIUS_METRES * (haversine(other.lat - self.lat) + across).sqrt().min(1.0).asin()
    }
}

/// A point as a file gives it.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub point: Point,
    /// What the id of a place is made from, where its file gives none. Frozen: it is not converted at the border.
    pub key: Point,
}

impl Position {
    pub fn new(lng: f64, lat: f64, datum: Datum) -> Option<Self> {
        let point = Point::new(lng, lat, datum)?;
        let is_masked = datum == Datum::Wgs84 && is_at_the_border(lng, lat);
        let (lng, lat) =
            if is_masked { rounded(coordtransform::wgs84_to_gcj02(lng, lat)) } else { (point.lng, point.lat) };
        Some(Self { point, key: Point { lng, lat } })
    }
}

/// Amap's form: longitude first, six decimals.
impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.6},{:.6}", self.lng, self.lat)
    }
}

/// Shenzhen, Zhuhai, Hong Kong and Macau, which all use GCJ-02. `coordtransform`'s outline of the mainland cuts through them.
pub const BORDER_LNG: RangeInclusive<f64> = 113.4..=114.6;
pub const BORDER_LAT: RangeInclusive<f64> = 22.0..=22.7;

fn is_at_the_border(lng: f64, lat: f64) -> bool {
    BORDER_LNG.contains(&lng) && BORDER_LAT.contains(&lat)
}

/// Six decimals are about 10 cm, which is finer than the conversions are.
fn rounded((lng, lat): (f64, f64)) -> (f64, f64) {
    ((lng * 1e6).round() / 1e6, (lat * 1e6).round() / 1e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gps_coordinates_convert_both_ways() {
        let point = Point::new(116.404, 39.915, Datum::Wgs84).unwrap();
        assert_eq!(point.to_string(), "116.410244,39.916404");
        let (lng, lat) = point.to_wgs84();
        assert!((lng - 116.404).abs() < 2e-6 && (lat - 39.915).abs() < 2e-6, "{lng},{lat}");
    }

    #[test]
    fn all_of_shenzhen_and_zhuhai_is_converted() {
        for (gps, amap) in [((113.9305, 22.52), "113.935363,22.516964"), ((113.548, 22.221), "113.553094,22.218044")] {
            let point = Point::new(gps.0, gps.1, Datum::Wgs84).unwrap();
            let (lng, lat) = point.to_wgs84();
            assert_eq!(point.to_string(), amap);
            assert!((lng - gps.0).abs() < 2e-6 && (lat - gps.1).abs() < 2e-6, "{lng},{lat}");
        }
    }

    #[test]
    fn a_degree_of_latitude_is_111_km() {
        let metres = Point { lng: 120.0, lat: 30.0 }.metres_to(Point { lng: 120.0, lat: 31.0 });
        assert_eq!(metres.round() as i64, 111_319);
    }

    #[test]
    fn numbers_off_the_globe_are_refused() {
        for text in ["30.2,120.1", "NaN,30", "inf,1", "120.1", ""] {
            assert_eq!(Point::parse(text, Datum::Gcj02), None, "{text}");
        }
    }
}
