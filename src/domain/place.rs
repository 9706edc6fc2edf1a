//! A place as its source describes it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::coordinates::Point;

/// Declares [`Place`] with its facts. Storing, merging and comparing places all go by these two lists.
macro_rules! place_with_facts {
    (texts { $($(#[$text_doc:meta])* $text:ident,)* } numbers { $($(#[$number_doc:meta])* $number:ident,)* }) => {
        /// Facts copied from a place source. A value that the source lacks is `None`, never empty.
        ///
        /// Its JSON is stored in the reply cache.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub struct Place {
            /// `amap:ID` or `local:NAME:ID`.
            pub id: String,
            pub name: String,
            $($(#[$text_doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $text: Option<String>,)*
            #[serde(skip_serializing_if = "Option::is_none")]
            pub location: Option<Point>,
            $($(#[$number_doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $number: Option<f64>,)*
            /// When the source said so. It travels through the cache, so that old facts never replace newer ones.
            #[serde(with = "chrono::serde::ts_milliseconds")]
            pub seen_at: DateTime<Utc>,
            #[serde(skip)]
            pub tracking: Tracking,
        }

        impl Place {
            fn listed_facts(&self) -> impl Iterator<Item = (&'static str, Fact<'_>)> {
                let texts = [$((stringify!($text), Fact::Text(self.$text.as_deref()))),*];
                texts.into_iter().chain([$((stringify!($number), Fact::Number(self.$number))),*])
            }

            /// Sets each listed fact from its column's name.
            pub fn read_facts<E>(
                &mut self,
                text: impl Fn(&str) -> Result<Option<String>, E>,
                number: impl Fn(&str) -> Result<Option<f64>, E>,
            ) -> Result<(), E> {
                $(self.$text = text(stringify!($text))?;)*
                $(self.$number = number(stringify!($number))?;)*
                Ok(())
            }

            /// This reading, with each fact that it leaves out taken from `older`.
            #[must_use]
            pub fn or_facts_of(mut self, older: &Self) -> Self {
                $(self.$text = self.$text.or_else(|| older.$text.clone());)*
                $(self.$number = self.$number.or(older.$number);)*
                self.location = self.location.or(older.location);
                self
            }
        }
    };
}

place_with_facts! {
    texts {
        /// Other names, joined by `|`.
        alias,
        address,
        city,
        district,
        adcode,
        business_area,
        /// The source's own name for its class.
        category,
        /// The source's own codes for its class. Only the source reads them, to give a [`PlaceKind`].
        typecode,
        cuisine,
        dishes,
        /// The weekly hours, as the source wrote them.
        opening_hours,
        phone,
    }
    numbers {
        rating,
        /// Yuan a person.
        price,
    }
}

/// What the database knows of a place beside its facts. The default is that of a fresh reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tracking {
    pub first_seen_at: Option<DateTime<Utc>>,
    /// When the source was last asked about it. That is later than `seen_at` while it is missing.
    pub checked_at: Option<DateTime<Utc>>,
    pub missing_since: Option<DateTime<Utc>>,
    /// When its id last passed from another shop to this one.
    pub replaced_at: Option<DateTime<Utc>>,
    /// Whether it was ever matched. Only such a place has a log of changes.
    pub is_restaurant: bool,
    /// Whether the last reply that held it also held every other branch of its brand in its city.
    pub has_no_hidden_twin: bool,
}

/// The value of one of a place's columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Fact<'a> {
    Text(Option<&'a str>),
    Number(Option<f64>),
}

impl Fact<'_> {
    pub fn to_text(self) -> Option<String> {
        match self {
            Self::Text(text) => text.map(Into::into),
            Self::Number(number) => number.map(|number| number.to_string()),
        }
    }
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

/// The `business_status` of a place that its source no longer has.
pub const MISSING: &str = "missing";
const CLOSED_MARKS: [&str; 7] = ["已关闭", "已关门", "已停业", "已歇业", "已倒闭", "永久关闭", "停止营业"];
const SUSPENDED_MARKS: [&str; 10] =
    ["暂停", "装修中", "建设中", "筹建中", "暂时关闭", "停业", "歇业", "即将开业", "尚未开业", "未开业"];

impl Place {
    /// The source's own id, without the source's name.
    pub fn source_id(&self) -> &str {
        source_id(&self.id)
    }

    /// `amap` or `local:NAME`.
    pub fn source(&self) -> &str {
        self.id[..self.id.len() - self.source_id().len()].trim_end_matches(':')
    }

    /// Whom to credit for it: the name of its file of places, or the name that Amap's terms ask for.
    pub fn credit(&self) -> &str {
        self.source().strip_prefix("local:").unwrap_or("高德地图")
    }

    /// The column `business_status`: `missing`, or else what its name says.
    pub fn trading_status(&self) -> &'static str {
        if self.tracking.missing_since.is_some() { MISSING } else { self.business_status().into() }
    }

    /// The one definition of a shop that trades. In SQL it is `business_status = 'open'`.
    pub fn is_trading(&self) -> bool {
        self.tracking.missing_since.is_none() && self.business_status() == BusinessStatus::Open
    }

    /// Its other names.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        self.alias.iter().flat_map(|aliases| aliases.split(['|', ';']))
    }

    /// Its facts as the tables name them, with those that follow from them.
    pub fn columns(&self) -> impl Iterator<Item = (&'static str, Fact<'_>)> {
        let (lng, lat) = self.location.map(|point| (point.lng, point.lat)).unzip();
        let (lng_wgs84, lat_wgs84) = self.location.map(Point::to_wgs84).unzip();
        [("name", Fact::Text(Some(&self.name)))].into_iter().chain(self.listed_facts()).chain([
            ("lng", Fact::Number(lng)),
            ("lat", Fact::Number(lat)),
            ("lng_wgs84", Fact::Number(lng_wgs84)),
            ("lat_wgs84", Fact::Number(lat_wgs84)),
            ("business_status", Fact::Text(Some(self.trading_status()))),
        ])
    }

    /// Its id and [`columns`](Self::columns), for JSON output.
    pub fn to_json(&self) -> Map<String, Value> {
        let columns = [("id", Fact::Text(Some(&self.id)))].into_iter().chain(self.columns());
        columns.map(|(name, fact)| (name.into(), json!(fact))).collect()
    }

    pub fn first_seen_at(&self) -> DateTime<Utc> {
        self.tracking.first_seen_at.unwrap_or(self.seen_at)
    }

    pub fn checked_at(&self) -> DateTime<Utc> {
        self.tracking.checked_at.unwrap_or(self.seen_at)
    }

    /// A place of which only the name is known.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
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

/// What stands for the cuisine of a place that has none: `浙江菜` of `餐饮服务;中餐厅;浙江菜|生活服务;洗浴推拿场所`.
pub fn cuisine_of_category(category: &str) -> &str {
    let food = category.split('|').find(|each| each.starts_with("餐饮"));
    let chosen = food.or(category.split('|').next()).unwrap_or(category);
    chosen.rsplit(';').next().unwrap_or(chosen)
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
