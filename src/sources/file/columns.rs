//! A place from one row of a places file, or from the properties of a feature.

use sha2::{Digest, Sha256};

use crate::domain::coordinates::Position;
use crate::domain::place::Place;
use crate::reader::{Role, Values, cell_text, quoted};

/// OpenStreetMap's kinds of eatery.
const OSM_FOOD: [&str; 11] = [
    "restaurant",
    "fast_food",
    "cafe",
    "food_court",
    "ice_cream",
    "bar",
    "pub",
    "biergarten",
    "bakery",
    "pastry",
    "beverages",
];
/// Amap's classes by name, for dumps that have `type` and no `typecode`.
const AMAP_CLASSES: [(&str, &str); 12] = [
    ("餐饮服务", "05"),
    ("购物服务", "06"),
    ("生活服务", "07"),
    ("体育休闲服务", "08"),
    ("医疗保健服务", "09"),
    ("住宿服务", "10"),
    ("风景名胜", "11"),
    ("商务住宅", "12"),
    ("科教文化服务", "14"),
    ("交通设施服务", "15"),
    ("公司企业", "17"),
    ("地名地址信息", "19"),
];

pub(super) fn is_osm_eatery(values: &Values) -> bool {
    values.text(Role::OsmKind).is_some_and(|kind| OSM_FOOD.contains(&kind.as_str()))
}

/// The place in a row, with the file's own id. `None` when it has no name.
pub(super) fn place(values: &mut Values, position: Option<Position>, is_osm: bool) -> Option<Place> {
    let full_name = values.name().ok().or_else(|| values.text(Role::Keyword))?;
    // OpenStreetMap's name is the sign over the door. Elsewhere a name holds its branch.
    let name = values.bare_name().ok().filter(|_| is_osm).unwrap_or_else(|| full_name.clone());
    let mut aliases: Vec<_> = values.all(Role::Alias).chain([full_name]).filter(|alias| *alias != name).collect();
    aliases.dedup();
    let category = values.text(Role::OsmKind).or_else(|| values.text(Role::Category));
    Some(Place {
        id: id(values, &name, position),
        alias: (!aliases.is_empty()).then(|| aliases.join("|")),
        address: values.address(),
        city: values.text(Role::City),
        district: values.text(Role::District),
        adcode: values.digits(Role::Adcode),
        business_area: values.text(Role::BusinessArea),
        typecode: typecode(values, category.as_deref()),
        category,
        cuisine: values.text(Role::Cuisine),
        dishes: values.text(Role::Dishes),
        location: position.map(|position| position.point),
        rating: values.figure(Role::Rating),
        price: values.figure(Role::Price),
        opening_hours: values.text(Role::Hours),
        phone: values.digits(Role::Phone),
        name,
        ..Place::default()
    })
}

fn id(values: &Values, name: &str, position: Option<Position>) -> String {
    let osm_id = || {
        let id = values.text(Role::OsmId)?;
        Some(values.text(Role::OsmType).map_or_else(|| id.clone(), |kind| format!("{kind}/{id}")))
    };
    // Stored matches depend on these ids, so they come from the cells as typed, however those are read.
    let key = position.map(|it| it.key).filter(|_| !(values.roles.has_geometry() && values.address().is_some()));
    values.text(Role::Id).or_else(osm_id).unwrap_or_else(|| match (key, values.address()) {
        (None, None) => made_id(name, ""),
        (Some(point), _) => made_id(values.typed_name().trim(), &point.to_string()),
        (None, Some(address)) if values.text(Role::HouseNumber).is_some() => {
            made_id(values.typed_name().trim(), &address)
        }
        (None, Some(_)) => made_id(values.typed_name().trim(), values.typed(Role::Address).trim()),
    })
}

/// Amap's code for the place, as near as the file allows.
fn typecode(values: &mut Values, category: Option<&str>) -> Option<String> {
    if let Some(text) = values.text(Role::Typecode) {
        // A spreadsheet drops the leading zero.
        let codes: Vec<_> = text.split(['|', ';']).map(|code| format!("{:0>6}", cell_text(code))).collect();
        if codes.iter().all(|code| code.bytes().all(|byte| byte.is_ascii_digit())) {
            return Some(codes.join("|"));
        }
        values.warnings.push(msg!("tables-unread-typecode", text = quoted(&text)));
    }
    let class = match values.text(Role::OsmKind) {
        _ if is_osm_eatery(values) => "05",
        Some(kind) if kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') => "19",
        _ => AMAP_CLASSES.iter().find(|(name, _)| category.is_some_and(|category| category.starts_with(name)))?.1,
    };
    Some(format!("{class}0000"))
}

/// Stays the same when the file is sorted or grows.
fn made_id(name: &str, whereabouts: &str) -> String {
    let digest = Sha256::new().chain_update(name).chain_update([0]).chain_update(whereabouts).finalize();
    hex::encode(digest.get(..8).unwrap_or_default())
}
