//! A place as its source describes it.

use std::hash::Hash;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::coordinates::Point;

/// Facts copied from a place source. A value that the source lacks is `None`, never empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// `amap:ID` or `local:NAME:ID`.
    pub id: String,
    pub name: String,
    /// Other names, joined by `|`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub city: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub district: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adcode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub business_area: Option<String>,
    /// The source's own name for its class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    /// The source's own codes for its class. Only the source reads them, to give a [`PlaceKind`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typecode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cuisine: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dishes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<f64>,
    /// Yuan a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<f64>,
    /// The weekly hours, as the source wrote them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening_hours: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phone: Option<String>,
    /// When the source said so. It travels through the cache, so that old facts never replace newer ones.
    #[serde(with = "chrono::serde::ts_milliseconds")]
    pub seen_at: DateTime<Utc>,
}

/// What its source files a place as, the likeliest to be a restaurant first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum PlaceKind {
    /// Also a place that the source has not classed.
    #[default]
    Eatery,
    /// A shop, a bar or a farm.
    MayServeFood,
    /// A hotel, a sight or a school.
    Venue,
    /// An office, housing, a car park or a station.
    Facility,
}

/// Where a landmark or an address is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub name: String,
    pub point: Point,
    pub extent: Extent,
}

/// How much ground a [`Spot`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// A building, a door or a crossing.
    #[default]
    Point,
    /// A road, a village or a business area.
    Stretch,
    /// A district or more.
    Region,
}

/// Whether a place is trading, as far as the mark on its name says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum BusinessStatus {
    Open,
    Suspended,
    Closed,
}

const CLOSED_MARKS: [&str; 7] = ["已关闭", "已关门", "已停业", "已歇业", "已倒闭", "永久关闭", "停止营业"];
const SUSPENDED_MARKS: [&str; 10] =
    ["暂停", "装修中", "建设中", "筹建中", "暂时关闭", "停业", "歇业", "即将开业", "尚未开业", "未开业"];

impl Place {
    /// The source's own id, without the source's name.
    pub fn source_id(&self) -> &str {
        source_id(&self.id)
    }

    /// Its other names.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        self.alias.iter().flat_map(|aliases| aliases.split(['|', ';']))
    }

    /// All that the source said, without when it did.
    pub fn facts(&self) -> impl Hash {
        #[rustfmt::skip]
        let Self {
            id, name, alias, address, city, district, adcode, business_area, category, typecode, cuisine, dishes,
            location, rating, price, opening_hours, phone, seen_at: _,
        } = self;
        let texts = [
            alias,
            address,
            city,
            district,
            adcode,
            business_area,
            category,
            typecode,
            cuisine,
            dishes,
            opening_hours,
            phone,
        ];
        let (lng, lat) = location.map(|point| (point.lng, point.lat)).unzip();
        (id, name, texts, [lng, lat, *rating, *price].map(|number| number.map(f64::to_bits)))
    }

    pub fn business_status(&self) -> BusinessStatus {
        split_status_mark(&self.name).1
    }
}

/// The source's own id within a place id.
pub fn source_id(place_id: &str) -> &str {
    match place_id.split_once(':') {
        Some(("local", rest)) => rest.split_once(':').map_or(rest, |(_, id)| id),
        Some((_, id)) => id,
        None => place_id,
    }
}

/// Splits `海边小馆(东门店)(暂停营业)` into the name proper and what its last bracket says.
pub fn split_status_mark(name: &str) -> (&str, BusinessStatus) {
    let last_bracket = name.trim_end().strip_suffix([')', '）']).and_then(|open| open.rsplit_once(['(', '（']));
    match last_bracket {
        Some((rest, mark)) if CLOSED_MARKS.iter().any(|m| mark.starts_with(m)) => (rest, BusinessStatus::Closed),
        Some((rest, mark)) if SUSPENDED_MARKS.iter().any(|m| mark.starts_with(m)) => (rest, BusinessStatus::Suspended),
        _ => (name, BusinessStatus::Open),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_closing_bracket_marks_the_status() {
        assert_eq!(split_status_mark("海边小馆(东门店)(暂停营业)"), ("海边小馆(东门店)", BusinessStatus::Suspended));
        assert_eq!(split_status_mark("海边小馆（已关闭）"), ("海边小馆", BusinessStatus::Closed));
        assert_eq!(split_status_mark("暂停一下咖啡(建设路店)").1, BusinessStatus::Open);
    }

    #[test]
    fn a_local_id_may_hold_colons() {
        assert_eq!(source_id("amap:B01"), "B01");
        assert_eq!(source_id("local:shops:node:7"), "node:7");
    }
}
