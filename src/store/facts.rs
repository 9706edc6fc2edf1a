//! The columns that describe a place, in `restaurants` and `known_places` alike.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::Result;
use super::sql::{Param, Row, params};
use crate::domain::coordinates::Point;
use crate::domain::place::Place;

/// What the source said about a place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlaceFacts {
    pub name: String,
    pub address: Option<String>,
    pub city: Option<String>,
    pub district: Option<String>,
    pub business_area: Option<String>,
    pub category: Option<String>,
    pub cuisine: Option<String>,
    pub dishes: Option<String>,
    pub lng: Option<f64>,
    pub lat: Option<f64>,
    pub lng_wgs84: Option<f64>,
    pub lat_wgs84: Option<f64>,
    pub rating: Option<f64>,
    pub price: Option<f64>,
    pub opening_hours: Option<String>,
    pub phone: Option<String>,
    pub business_status: String,
    pub typecode: Option<String>,
    pub adcode: Option<String>,
    pub alias: Option<String>,
}

/// Moves the fields that `Place` and `PlaceFacts` have in common.
macro_rules! with_shared_facts {
    ($to:ident { $($rest:tt)* } from $from:expr) => {
        $to {
            name: $from.name, address: $from.address, city: $from.city, district: $from.district,
            business_area: $from.business_area, category: $from.category, cuisine: $from.cuisine, dishes: $from.dishes,
            rating: $from.rating, price: $from.price, opening_hours: $from.opening_hours, phone: $from.phone,
            typecode: $from.typecode, adcode: $from.adcode, alias: $from.alias, $($rest)*
        }
    };
}

impl From<Place> for PlaceFacts {
    fn from(place: Place) -> Self {
        let (lng, lat) = place.location.map(|point| (point.lng, point.lat)).unzip();
        let (lng_wgs84, lat_wgs84) = place.location.map(Point::to_wgs84).unzip();
        let business_status = <&str>::from(place.business_status()).to_owned();
        with_shared_facts!(Self { lng, lat, lng_wgs84, lat_wgs84, business_status } from place)
    }
}

macro_rules! columns {
    ($first:ident $($name:ident)*) => {
        /// In the order of [`PlaceFacts::into_row`].
        pub(super) const FACTS: &str = concat!(stringify!($first), $(", ", stringify!($name)),*);

        impl PlaceFacts {
            pub(super) fn read(row: &Row) -> Result<Self> {
                Ok(Self { $first: row.get(stringify!($first))?, $($name: row.get(stringify!($name))?),* })
            }

            /// The facts, and then `rest`.
            pub(super) fn into_row<const REST: usize, const ALL: usize>(self, rest: [Param; REST]) -> [Param; ALL] {
                const { assert!(ALL == 1 + [$(stringify!($name)),*].len() + REST) };
                let mut values = params![self.$first, $(self.$name),*].into_iter().chain(rest);
                std::array::from_fn(|_| values.next().unwrap_or(Param::Text(None)))
            }
        }
    };
}

columns!(name address city district business_area category cuisine dishes lng lat lng_wgs84 lat_wgs84 rating price
    opening_hours phone business_status typecode adcode alias);

impl PlaceFacts {
    pub fn location(&self) -> Option<Point> {
        Some(Point { lng: self.lng?, lat: self.lat? })
    }

    pub(super) fn into_place(self, id: String, seen_at: DateTime<Utc>) -> Place {
        let location = self.location();
        with_shared_facts!(Place { id, location, seen_at } from self)
    }
}
