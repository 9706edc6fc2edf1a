//! Keeps a file's places compactly, by their position in it.

use std::collections::HashMap;

use chrono::{SubsecRound, Utc};
use sha2::{Digest, Sha256};

use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::region::{City, Gazetteer, Level, city_adcode};
use crate::messages::Message;

/// Joins a place's texts. No text contains it.
const SEPARATOR: &str = "\0";

/// Adcode, city and district, which thousands of places share.
type Area = [Option<String>; 3];

struct Record {
    /// The texts joined in one allocation, in the order of [`texts`].
    texts: Box<str>,
    location: Option<Point>,
    rating: Option<f64>,
    price: Option<f64>,
}

#[derive(Default)]
pub(super) struct PlaceTable {
    records: Vec<Record>,
    /// Each record's area, apart from the records because a search reads thousands of them.
    record_areas: Vec<u32>,
    by_id: HashMap<Box<str>, usize>,
    areas: Vec<Area>,
    area_positions: HashMap<Area, usize>,
    content: Sha256,
}

fn texts(place: &Place) -> Vec<&str> {
    let Place { alias, address, business_area, category, typecode, cuisine, dishes, opening_hours, phone, .. } = place;
    let optional = [alias, address, business_area, category, typecode, cuisine, dishes, opening_hours, phone];
    [place.id.as_str(), &place.name]
        .into_iter()
        .chain(optional.map(|text| text.as_deref().unwrap_or_default()))
        .collect()
}

impl PlaceTable {
    /// Refuses a second place with the same id.
    pub fn push(&mut self, place: &Place) -> Result<(), Message> {
        if self.by_id.contains_key(place.id.as_str()) {
            return Err(msg!("places-repeated-id", id = place.id));
        }
        self.by_id.insert(place.id.as_str().into(), self.records.len());
        let area = [place.adcode.clone(), place.city.clone(), place.district.clone()];
        let texts = texts(place).join(SEPARATOR);
        let area_names = area.iter().map(|name| name.as_deref().unwrap_or_default());
        area_names.chain([texts.as_str()]).for_each(|text| self.content.update([text, SEPARATOR].concat()));
        let figures =
            [place.location.map(|point| point.lng), place.location.map(|point| point.lat), place.rating, place.price];
        self.content.update(figures.map(|figure| figure.unwrap_or_default().to_le_bytes()).as_flattened());
        let area = *self.area_positions.entry(area).or_insert_with_key(|area| {
            self.areas.push(area.clone());
            self.areas.len() - 1
        });
        self.record_areas.push(area as u32);
        self.records.push(Record {
            texts: texts.into(),
            location: place.location,
            rating: place.rating,
            price: place.price,
        });
        Ok(())
    }

    /// The place as `source` gives it now.
    pub fn get(&self, position: usize, source: &str) -> Option<Place> {
        let record = self.records.get(position)?;
        let [adcode, city, district] = self.areas.get(self.area_of(position))?.clone();
        let mut texts = record.texts.split(SEPARATOR);
        let id = format!("{source}:{}", texts.next()?);
        let mut next = || texts.next().filter(|text| !text.is_empty()).map(str::to_owned);
        Some(Place {
            id,
            name: next()?,
            alias: next(),
            address: next(),
            business_area: next(),
            category: next(),
            typecode: next(),
            cuisine: next(),
            dishes: next(),
            opening_hours: next(),
            phone: next(),
            adcode,
            city,
            district,
            location: record.location,
            rating: record.rating,
            price: record.price,
            seen_at: Utc::now().trunc_subsecs(3),
            ..Place::default()
        })
    }

    pub fn location(&self, position: usize) -> Option<Point> {
        self.records.get(position)?.location
    }

    pub fn position(&self, own_id: &str) -> Option<usize> {
        self.by_id.get(own_id).copied()
    }

    pub fn area_of(&self, position: usize) -> usize {
        self.record_areas.get(position).map_or(0, |area| *area as usize)
    }

    /// For each area, whether its places pass a limit to `city`.
    pub fn areas_within(&self, city: &City) -> Vec<bool> {
        self.areas
            .iter()
            .map(|[adcode, name, district]| city.covers(adcode.as_deref(), name.as_deref(), district.as_deref()))
            .collect()
    }

    /// Changes with any fact of any place.
    pub fn digest(&self) -> String {
        hex::encode(self.content.clone().finalize().get(..12).unwrap_or_default())
    }

    /// The major cities, and the cities and districts that the file names.
    pub fn gazetteer(&self) -> Gazetteer {
        let major = Gazetteer::major();
        let city_of = |[adcode, name, _]: &Area| {
            let name = name.as_deref()?;
            let own =
                || adcode.as_deref().map_or_else(|| City::named(name), |code| City::coded(name, &city_adcode(code)));
            Some(major.find(name).unwrap_or_else(own))
        };
        let district_of = |area: &Area| {
            let [adcode, _, name] = area;
            let coded = City::coded(
                name.as_deref()?,
                adcode.as_deref().filter(|code| !code.ends_with("00")).unwrap_or_default(),
            );
            Some(City { level: Level::District, parent: city_of(area).map(|city| city.name), ..coded })
        };
        Gazetteer::major_and(self.areas.iter().filter_map(city_of).chain(self.areas.iter().filter_map(district_of)))
    }
}
