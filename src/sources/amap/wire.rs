//! The shapes of Amap's replies, where numbers are strings and an empty value is `[]`, `""` or absent.

use std::fmt;
use std::marker::PhantomData;

use chrono::{DateTime, SubsecRound, Utc};
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::domain::coordinates::{Datum, Point};
use crate::domain::place::{Extent, Place, Spot};
use crate::domain::privacy::safe_line;
use crate::messages::Message;
use crate::sources::{describe_places, describe_spots, fact, figure};

/// What one kind of call makes of a reply.
pub(super) trait Answer: Serialize + DeserializeOwned + Send {
    /// `None` when a body that claims success lacks what was asked for.
    fn from_body(body: Body) -> Option<Self>;

    /// For an error code that only means "nothing found".
    fn from_refusal(_infocode: &str) -> Option<Self> {
        None
    }

    /// How many things it lists, for an answer that may list none.
    fn rows(&self) -> usize {
        1
    }

    fn describe(&self) -> Message;
}

/// The top level of every endpoint's reply.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Body {
    pub status: Text,
    pub info: Text,
    pub infocode: Text,
    pub count: Text,
    pois: Option<Vec<Object<Poi>>>,
    geocodes: Option<Vec<Object<Geocode>>>,
    pub districts: Vec<District>,
    city: Text,
    adcode: Text,
    suggestion: Value,
}

impl Body {
    /// Version 3 answers a common word with the cities that have such places, and with no place. These are the first few.
    pub fn cities_instead_of_places(&self) -> Vec<String> {
        let cities = self.suggestion["cities"].as_array().filter(|_| self.pois.as_ref().is_none_or(Vec::is_empty));
        let name = |city: &Value| safe_line(city["name"].as_str().unwrap_or("?"), 20);
        cities.into_iter().flatten().take(5).map(name).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Pois(pub Vec<Place>);

impl Answer for Pois {
    fn from_body(body: Body) -> Option<Self> {
        let pois = body.pois.or_else(|| (body.count.get() == Some("0")).then(Vec::new))?;
        // As fine as the cache keeps it, so that a cached reply equals a fresh one.
        let now = Utc::now().trunc_subsecs(3);
        let listed = pois.len();
        let places: Vec<_> = pois.into_iter().filter_map(|poi| poi.0.into_place(now)).collect();
        // Rows of which none can be used are a broken reply, not proof that nothing is there.
        (listed == 0 || !places.is_empty()).then_some(Self(places))
    }

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn describe(&self) -> Message {
        describe_places(&self.0)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Poi {
    id: Text,
    name: Text,
    address: Text,
    location: Text,
    #[serde(rename = "type")]
    category: Text,
    typecode: Text,
    cityname: Text,
    adname: Text,
    adcode: Text,
    // Version 3 has these five here, and version 5 in `business`.
    tel: Text,
    tag: Text,
    alias: Text,
    keytag: Text,
    business_area: Text,
    business: Object<Business>,
    biz_ext: Object<Business>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Business {
    tel: Text,
    tag: Text,
    alias: Text,
    keytag: Text,
    #[serde(rename = "business_area")]
    area: Text,
    rating: Text,
    cost: Text,
    opentime_week: Text,
    opentime2: Text,
}

impl Poi {
    fn into_place(self, seen_at: DateTime<Utc>) -> Option<Place> {
        let v5 = self.business.0;
        let v3 = self.biz_ext.0;
        Some(Place {
            id: format!("amap:{}", self.id.0?),
            name: self.name.0?,
            alias: v5.alias.0.or(self.alias.0),
            address: self.address.0,
            city: self.cityname.0,
            district: self.adname.0,
            adcode: self.adcode.0,
            business_area: v5.area.0.or(self.business_area.0),
            category: self.category.0,
            typecode: self.typecode.0,
            cuisine: v5.keytag.0.or(self.keytag.0),
            dishes: v5.tag.0.or(self.tag.0),
            location: self.location.point(),
            rating: v5.rating.get().or(v3.rating.get()).and_then(figure),
            price: v5.cost.get().or(v3.cost.get()).and_then(figure),
            // The field for "today" is left out: it often holds another day's hours.
            opening_hours: v5.opentime_week.0.or(v3.opentime2.0),
            phone: v5.tel.0.or(self.tel.0),
            seen_at,
            ..Place::default()
        })
    }
}

/// Each spot with its adcode.
#[derive(Serialize, Deserialize)]
pub(super) struct Geocodes(pub Vec<(Spot, Option<String>)>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Geocode {
    formatted_address: Text,
    location: Text,
    level: Text,
    adcode: Text,
}

impl Answer for Geocodes {
    fn from_body(body: Body) -> Option<Self> {
        let geocodes = body.geocodes.or_else(|| (body.count.get() == Some("0")).then(Vec::new))?;
        let spots = geocodes.into_iter().filter_map(|Object(geocode)| {
            let extent = match geocode.level.get().unwrap_or_default() {
                "国家" | "省" | "市" | "区县" => Extent::Region,
                "开发区" | "乡镇" | "村庄" | "热点商圈" | "道路" | "小巷" | "未知" => Extent::Stretch,
                _ => Extent::Point,
            };
            let name = geocode.formatted_address.0.unwrap_or_default();
            Some((Spot { name, point: geocode.location.point()?, extent }, geocode.adcode.0))
        });
        Some(Self(spots.collect()))
    }

    fn from_refusal(infocode: &str) -> Option<Self> {
        (infocode == "30001").then(|| Self(Vec::new()))
    }

    fn rows(&self) -> usize {
        self.0.len()
    }

    fn describe(&self) -> Message {
        describe_spots(self.0.first().map_or(&[], |(spot, _)| std::slice::from_ref(spot)))
    }
}

/// Names and adcodes, each area before those within it.
#[derive(Serialize, Deserialize)]
pub(super) struct Areas(pub Vec<(String, String)>);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct District {
    name: Text,
    pub adcode: Text,
    pub polyline: Text,
    level: Text,
    districts: Vec<District>,
}

impl Answer for Areas {
    fn from_body(body: Body) -> Option<Self> {
        let mut areas = Vec::new();
        let mut waiting = body.districts;
        while let Some(district) = waiting.pop() {
            if !matches!(district.level.get(), Some("country" | "street")) {
                areas.extend(district.name.0.zip(district.adcode.0));
            }
            waiting.extend(district.districts);
        }
        // An empty list would make every city an unknown one, for as long as it stayed cached.
        (!areas.is_empty()).then_some(Self(areas))
    }

    fn describe(&self) -> Message {
        msg!("amap-areas", count = self.0.len())
    }
}

/// The name and adcode of the caller's city.
#[derive(Serialize, Deserialize)]
pub(super) struct IpCity(pub Option<(String, String)>);

impl Answer for IpCity {
    fn from_body(body: Body) -> Option<Self> {
        Some(Self(body.city.0.zip(body.adcode.0)))
    }

    fn describe(&self) -> Message {
        self.0.as_ref().map_or_else(|| msg!("amap-ip-unknown"), |(name, _)| name.into())
    }
}

/// A value that should be text. A number is its digits, and a list is its texts joined by `;`.
#[derive(Default, Deserialize)]
#[serde(from = "Value")]
pub(super) struct Text(Option<String>);

impl From<Value> for Text {
    fn from(value: Value) -> Self {
        Self(match value {
            Value::String(text) => fact(text),
            Value::Number(number) => Some(number.to_string()),
            Value::Array(parts) => {
                fact(parts.into_iter().filter_map(|part| Self::from(part).0).collect::<Vec<_>>().join(";"))
            }
            _ => None,
        })
    }
}

impl Text {
    pub fn get(&self) -> Option<&str> {
        self.0.as_deref()
    }

    fn point(&self) -> Option<Point> {
        Point::parse(self.get()?, Datum::Gcj02)
    }
}

/// A value that should be an object. Anything else counts as an empty one.
///
/// An untagged enum would be shorter, but it copies the whole reply first, unused fields included.
#[derive(Default)]
struct Object<T>(T);

impl<'de, T: Default + Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ObjectVisitor(PhantomData)).map(Self)
    }
}

struct ObjectVisitor<T>(PhantomData<T>);

macro_rules! visit_as_empty {
    ($($method:ident($($value:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $value)?) -> Result<T, E> {
            Ok(T::default())
        }
    )*};
}

impl<'de, T: Default + Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any JSON value")
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<T, M::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, list: S) -> Result<T, S::Error> {
        IgnoredAny.visit_seq(list).map(|_| T::default())
    }

    visit_as_empty!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));
}
