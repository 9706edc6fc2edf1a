//! One place of a JSON file as a row: a GeoJSON feature, also Overture's, or an element of Overpass.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::domain::region::Gazetteer;

/// Where Overture keeps each fact, under the header that a table would give it.
const OVERTURE: [(&str, &str, &str); 8] = [
    ("name", "names", "/primary"),
    ("name:zh", "names", "/common/zh"),
    ("name:en", "names", "/common/en"),
    ("brand", "brand", "/names/primary"),
    ("category", "categories", "/primary"),
    ("address", "addresses", "/0/freeform"),
    ("city", "addresses", "/0/locality"),
    ("phone", "phones", ""),
];

#[derive(Deserialize)]
pub(super) struct Feature {
    #[serde(rename = "type")]
    kind: Option<Value>,
    id: Option<Value>,
    geometry: Option<Value>,
    properties: Option<Map<String, Value>>,
    // The rest are Overpass's.
    tags: Option<Map<String, Value>>,
    lon: Option<f64>,
    lat: Option<f64>,
    center: Option<Value>,
    bounds: Option<Map<String, Value>>,
}

impl Feature {
    fn osm_type(&self) -> Option<&str> {
        self.kind.as_ref()?.as_str().filter(|kind| ["node", "way", "relation"].contains(kind))
    }

    /// Overpass also lists the corners of each building.
    pub fn is_bare_element(&self) -> bool {
        self.osm_type().is_some() && self.tags.is_none()
    }

    /// Its point, line or polygon, in whichever form it has.
    pub fn shape(&mut self) -> Option<Value> {
        let node = self.lon.zip(self.lat).map(|(lng, lat)| Value::from(vec![lng, lat]));
        let corner =
            |bounds: &Map<String, Value>, lng, lat| Some(vec![bounds.get(lng)?.clone(), bounds.get(lat)?.clone()]);
        let corners = |it| Some(vec![corner(it, "minlon", "minlat")?, corner(it, "maxlon", "maxlat")?].into());
        self.geometry.take().or(node).or(self.center.take()).or_else(|| corners(self.bounds.as_ref()?))
    }

    /// Its headers and its cells.
    pub fn into_row(self) -> (Vec<String>, Vec<String>) {
        let osm_type = self.osm_type().map(Value::from);
        let mut properties = self.properties.unwrap_or_default();
        if let Some(Value::Object(tags)) = properties.shift_remove("tags").or(self.tags.map(Value::Object)) {
            properties.extend(tags);
        }
        for (header, key, path) in OVERTURE {
            // A locality may as well be a district, which as a city would hide the place from every row.
            let is_city = |name: &str| name.ends_with('市') || Gazetteer::major().find(name).is_some();
            let fact = properties.get(key).and_then(|value| value.pointer(path));
            if let Some(fact) = fact.filter(|fact| header != "city" || fact.as_str().is_some_and(is_city)).cloned() {
                properties.insert(header.into(), fact);
            }
        }
        properties.extend(self.id.map(|id| (if osm_type.is_some() { "osm_id" } else { "id" }.into(), id)));
        properties.extend(osm_type.map(|kind| ("osm_type".into(), kind)));
        properties.into_iter().map(|(name, value)| (name, text_of(value))).unzip()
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
