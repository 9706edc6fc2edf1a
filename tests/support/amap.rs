//! Amap's wire format over the invented places of `fixtures/places.csv`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::server::{Request, Response};

pub type Poi = HashMap<String, String>;

const SAMPLE_PREFIX: &str = "样品餐厅";

/// A keyword that names one restaurant of its own, for any number.
pub fn sample_keyword(number: usize) -> String {
    format!("{SAMPLE_PREFIX}{number}号")
}

/// Amap's way to say no: HTTP 200 and an infocode.
pub fn refusal(infocode: &str, info: &str) -> Response {
    Response::json(200, &json!({ "status": "0", "info": info, "infocode": infocode }))
}

/// What `doctor` asks for.
const CHECKED_CHAIN: &str = "肯德基";
const CHECKED_ID: &str = "B400000001";
const CHECKED_LANDMARK: &str = "故宫博物院";

/// What the test server's Amap knows.
pub struct Atlas {
    pub places: Vec<Poi>,
    /// How many other places follow a sample restaurant in its reply.
    pub decoys: usize,
    /// With it, results come in pages and end after this many rows. Without it, the first page holds them all.
    pub row_cap: Option<usize>,
    /// Ids that searches drop from their page, and that only a request by id returns.
    pub unlisted: HashSet<String>,
}

impl Atlas {
    pub fn from_fixtures() -> Self {
        let rows = csv::Reader::from_reader(include_bytes!("../../fixtures/places.csv").as_slice()).into_deserialize();
        Self { places: rows.map(Result::unwrap).collect(), decoys: 0, row_cap: None, unlisted: HashSet::new() }
    }

    pub fn set(&mut self, id: &str, field: &str, value: &str) {
        self.places.iter_mut().find(|place| place["id"] == id).unwrap().insert(field.into(), value.into());
    }

    /// Adds an eatery in 滨江区.
    pub fn add(&mut self, id: &str, name: &str, lng: f64, lat: f64) {
        let mut place: Poi = self.places[0].keys().map(|column| (column.clone(), String::new())).collect();
        let (lng, lat) = (format!("{lng:.6}"), format!("{lat:.6}"));
        let area = [("city", "杭州市"), ("district", "滨江区"), ("adcode", "330108"), ("typecode", "050100")];
        let facts = [("id", id), ("name", name), ("lng", &lng), ("lat", &lat)].into_iter().chain(area);
        place.extend(facts.map(|(column, value)| (column.into(), value.into())));
        self.places.push(place);
    }

    pub fn answer(&self, request: &Request) -> Response {
        let mut body = match request.path.as_str() {
            "/v3/config/district" if request.param("extensions") == "all" => {
                json!({ "districts": [{ "polyline": self.outline(request.param("keywords")) }] })
            }
            "/v3/config/district" => json!({ "districts": [*CHINA] }),
            "/v3/ip" => json!({ "province": "浙江省", "city": "杭州市", "adcode": "330100", "rectangle": [] }),
            "/v3/geocode/geo" => match self.geocode(request.param("address")) {
                Some(spot) => json!({ "count": "1", "geocodes": [spot] }),
                None => return refusal("30001", "ENGINE_RESPONSE_DATA_ERROR"),
            },
            path if request.is_search() => {
                let (found, v5) = (self.find(request), path.starts_with("/v5"));
                let pois: Vec<_> = self.page(request, &found).into_iter().map(|place| render(place, v5)).collect();
                // The count of v3 runs a little high.
                let count = if v5 { pois.len() } else { found.len() + found.len() / 20 };
                json!({ "count": count.to_string(), "pois": pois })
            }
            _ => return Response::Raw(404, "no such service".into()),
        };
        (body["status"], body["info"], body["infocode"]) = ("1".into(), "OK".into(), "10000".into());
        Response::json(200, &body)
    }

    fn page<'a>(&self, request: &Request, found: &'a [Poi]) -> Vec<&'a Poi> {
        if request.path.ends_with("detail") {
            return found.iter().collect();
        }
        let page: usize = format!("{}{}", request.param("page_num"), request.param("page")).parse().unwrap_or(1);
        let (cap, size) = self.row_cap.map_or((found.len(), found.len()), |cap| (cap, 25));
        let rows = found.iter().take(cap).skip((page - 1) * size).take(size);
        rows.filter(|place| !self.unlisted.contains(&place["id"])).collect()
    }

    /// The rectangle around an area's places, as a ring.
    fn outline(&self, adcode: &str) -> String {
        let range = |axis: &str| {
            let within = self.places.iter().filter(|place| place["adcode"].starts_with(adcode.trim_end_matches("00")));
            let degrees = within.map(|place| place[axis].parse::<f64>().unwrap());
            degrees.fold((f64::MAX, f64::MIN), |(low, high), degrees| (low.min(degrees), high.max(degrees)))
        };
        let ((west, east), (south, north)) = (range("lng"), range("lat"));
        format!("{west},{south};{west},{north};{east},{north};{east},{south};{west},{south}")
    }

    fn find(&self, request: &Request) -> Vec<Poi> {
        let either = |v5: &str, v3: &str| format!("{}{}", request.param(v5), request.param(v3));
        if request.path.ends_with("detail") {
            let by_id = |id: &str| match id.strip_prefix("B1") {
                Some(number) => Some(self.sample(number.parse().ok()?)),
                None if id == CHECKED_ID => Some(self.checked_chain()),
                None => self.places.iter().find(|place| place["id"] == id).cloned(),
            };
            return request.param("id").split('|').filter_map(by_id).collect();
        }
        let keywords = request.param("keywords");
        if keywords == CHECKED_CHAIN && either("region", "city") == "110000" {
            return vec![self.checked_chain()];
        }
        if let Some(number) =
            keywords.strip_prefix(SAMPLE_PREFIX).and_then(|rest| rest.split('号').next()?.parse().ok())
        {
            let decoys = (0..self.decoys).map(|n| self.copy(n % 12, format!("B2{n:08}"), None));
            return std::iter::once(self.sample(number)).chain(decoys).collect();
        }
        let area = if either("city_limit", "citylimit") == "true" { either("region", "city") } else { String::new() };
        let area = area.trim_end_matches("00").trim_end_matches("01");
        let (wanted, types) = (pairs(keywords), request.param("types").trim_end_matches("00"));
        let shared =
            |place: &Poi| pairs(&format!("{} {}", place["name"], place["alias"])).intersection(&wanted).count();
        let fits = |place: &&Poi| {
            place["adcode"].starts_with(area)
                && place["typecode"].starts_with(types)
                && (keywords.is_empty() && self.row_cap.is_some() || shared(place) > 0)
        };
        let mut found: Vec<Poi> = self.places.iter().filter(fits).cloned().collect();
        let corners: Vec<f64> =
            request.param("polygon").split([',', '|']).filter_map(|degrees| degrees.parse().ok()).collect();
        if let [west, north, east, south] = corners[..] {
            let at = |place: &Poi, axis: &str| place[axis].parse::<f64>().unwrap();
            found.retain(|place| {
                (west..=east).contains(&at(place, "lng")) && (south..=north).contains(&at(place, "lat"))
            });
        }
        found.sort_by_key(|place| std::cmp::Reverse(shared(place)));
        if let Some((lng, lat)) = request.param("location").split_once(',') {
            let offset = |centre: &str, value: &str| centre.parse::<f64>().unwrap() - value.parse::<f64>().unwrap();
            let metres =
                |place: &Poi| (offset(lng, &place["lng"]) * 96_000.0).hypot(offset(lat, &place["lat"]) * 111_000.0);
            found.retain(|place| metres(place) <= request.param("radius").parse().unwrap_or(5000.0));
            found.sort_by(|one, other| metres(one).total_cmp(&metres(other)));
        }
        found
    }

    fn sample(&self, number: usize) -> Poi {
        self.copy(0, format!("B1{number:08}"), Some(sample_keyword(number)))
    }

    fn checked_chain(&self) -> Poi {
        self.copy(0, CHECKED_ID.into(), Some(CHECKED_CHAIN.into()))
    }

    fn copy(&self, index: usize, id: String, name: Option<String>) -> Poi {
        let mut place = self.places[index].clone();
        place.insert("id".into(), id);
        place.extend(name.map(|name| ("name".into(), name)));
        place
    }

    /// A landmark by its name, else the first place whose address holds the text.
    fn geocode(&self, address: &str) -> Option<Value> {
        if address == CHECKED_LANDMARK {
            let (area, location) = ("北京市", "116.397029,39.917839");
            return Some(
                json!({ "formatted_address": address, "city": area, "adcode": "110101", "location": location, "level": "兴趣点" }),
            );
        }
        let text = address.trim_start_matches("杭州市").trim_start_matches("杭州");
        let is_named = |place: &&Poi| {
            !place["typecode"].starts_with("05") && place["name"].replace(['(', ')'], "").starts_with(text)
        };
        let named = self.places.iter().find(is_named);
        let place = named.or_else(|| self.places.iter().find(|place| place["address"].contains(text)))?;
        let level = if named.is_some() {
            "兴趣点"
        } else if text.ends_with('号') {
            "门牌号"
        } else {
            "道路"
        };
        Some(json!({
            "formatted_address": format!("{}{}{text}", place["city"], place["district"]),
            "city": place["city"], "district": place["district"], "adcode": place["adcode"], "street": [],
            "location": format!("{},{}", place["lng"], place["lat"]), "level": level,
        }))
    }
}

fn pairs(text: &str) -> HashSet<(char, char)> {
    let text = text.to_lowercase();
    text.chars()
        .zip(text.chars().skip(1))
        .filter(|(one, other)| one.is_alphanumeric() && other.is_alphanumeric())
        .collect()
}

/// v5 leaves an empty value out of `business`; v3 sends `[]` for it.
fn render(place: &Poi, v5: bool) -> Value {
    let fields = |names: &[(&str, &str)]| -> Map<String, Value> {
        let filled = names.iter().filter(|(_, column)| !v5 || !place[*column].is_empty());
        let value = |column: &str| if place[column].is_empty() { json!([]) } else { json!(place[column]) };
        filled.map(|(name, column)| ((*name).into(), value(column))).collect()
    };
    let mut poi = fields(&["id", "name", "address", "type", "typecode", "adcode"].map(|name| (name, name)));
    poi.extend(fields(&[("cityname", "city"), ("adname", "district")]));
    poi.insert("location".into(), format!("{},{}", place["lng"], place["lat"]).into());
    let mut extras = fields(&["tel", "tag", "keytag", "alias", "business_area"].map(|name| (name, name)));
    let hours = if v5 { "opentime_week" } else { "opentime2" };
    let business = fields(&[("rating", "rating"), ("cost", "cost"), (hours, "opening_hours")]);
    if v5 {
        extras.extend(business);
        poi.insert("business".into(), extras.into());
    } else {
        poi.extend(extras);
        poi.insert("biz_ext".into(), business.into());
    }
    poi.into()
}

static CHINA: LazyLock<Value> = LazyLock::new(|| {
    let node = |adcode: &str, name: &str, level: &str, below: Vec<Value>| json!({ "adcode": adcode, "name": name, "level": level, "citycode": [], "center": [], "districts": below });
    let districts =
        |all: &[(&str, &str)]| all.iter().map(|(adcode, name)| node(adcode, name, "district", vec![])).collect();
    let hangzhou = districts(&[("330102", "上城区"), ("330105", "拱墅区"), ("330106", "西湖区"), ("330108", "滨江区")]);
    let zhejiang = vec![node("330100", "杭州市", "city", hangzhou), node("330200", "宁波市", "city", vec![])];
    let beijing = vec![node("110100", "北京城区", "city", districts(&[("110101", "东城区")]))];
    let provinces = vec![node("330000", "浙江省", "province", zhejiang), node("110000", "北京市", "province", beijing)];
    node("100000", "中华人民共和国", "country", provinces)
});
