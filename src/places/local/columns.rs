//! What the columns of a places file, or the properties of its features, mean.

use sha2::{Digest, Sha256};

use crate::domain::coordinates::{Datum, Point};
use crate::domain::place::Place;
use crate::domain::text::fold;
use crate::places::{fact, figure};
use crate::tables::unguard_formula;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount, strum::EnumIter)]
pub(super) enum Field {
    Id,
    OsmType,
    OsmId,
    Name,
    Alias,
    Branch,
    Address,
    Street,
    HouseNumber,
    City,
    District,
    Adcode,
    BusinessArea,
    Category,
    OsmKind,
    Typecode,
    Cuisine,
    Dishes,
    Lng,
    Lat,
    LngWgs84,
    LatWgs84,
    Location,
    Rating,
    Price,
    Hours,
    Phone,
}

impl Field {
    /// Folded headers, the likeliest first.
    fn headers(self) -> &'static str {
        match self {
            Self::Id => "placeid poiid id uid shopid 编号 店铺id 门店id 商户id",
            Self::OsmType => "osmtype",
            Self::OsmId => "osmid",
            Self::Name => {
                "name 名称 店名 poiname poi名称 店铺名称 门店名称 商户名称 餐厅名称 商家名称 restaurant restaurantname shopname \
                title 餐厅 商铺 门店 namezh nameen"
            }
            Self::Alias => {
                "alias aliases 别名 namezh namezhhans nameen altname shortname officialname brand brandzh branden"
            }
            Self::Branch => "branch branchname 分店 分店名",
            Self::Address => "address addr addrfull 地址 详细地址 店铺地址 门店地址 商户地址",
            Self::Street => "addrstreet street",
            Self::HouseNumber => "addrhousenumber housenumber",
            Self::City => "city cityname addrcity 城市 市 所在城市 地级市",
            Self::District => "district adname addrdistrict 区县 区 行政区 区域",
            Self::Adcode => "adcode 区划代码 行政区划代码 区域编码",
            Self::BusinessArea => "businessarea 商圈",
            Self::Category => "category type 类型 类别 分类",
            Self::OsmKind => "amenity shop fclass tourism railway leisure office highway publictransport",
            Self::Typecode => "typecode 类型编码 分类编码 类型代码",
            Self::Cuisine => "cuisine keytag 菜系",
            Self::Dishes => "dishes tag 特色菜 推荐菜",
            Self::Lng => "lng lon longitude long 经度 lnggcj02 gcj02lng gcjlng 高德经度 x",
            Self::Lat => "lat latitude 纬度 latgcj02 gcj02lat gcjlat 高德纬度 y",
            Self::LngWgs84 => "lngwgs84 lonwgs84 wgs84lng wgs84lon wgslng wgs84经度 经度wgs84",
            Self::LatWgs84 => "latwgs84 wgs84lat wgslat wgs84纬度 纬度wgs84",
            Self::Location => "location coordinates 坐标 经纬度",
            Self::Rating => "rating rate score 评分",
            Self::Price => "price cost 人均 人均消费 人均价格 价格",
            Self::Hours => "openinghours opentimeweek opentime2 opentime hours 营业时间",
            Self::Phone => "phone tel telephone phonenumber contactphone 电话 联系电话 店铺电话",
        }
    }
}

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

/// Which cells hold each field.
#[derive(Debug)]
pub(super) struct Columns {
    cells: [Vec<usize>; <Field as strum::EnumCount>::COUNT],
    /// The file is an export of ours, whose text is guarded against spreadsheets.
    is_export: bool,
}

/// One row under its columns.
struct Cells<'a>(&'a Columns, &'a [String]);

impl Columns {
    pub fn new<'a>(headers: impl Iterator<Item = &'a str>) -> Self {
        let mut headers: Vec<_> = headers.map(fold).collect();
        // In an export the user's own columns stand beside ours, and are not facts about the place.
        let is_export = headers.iter().any(|header| header == "enrichname");
        if is_export {
            headers =
                headers.iter().map(|header| header.strip_prefix("enrich").unwrap_or_default().to_owned()).collect();
        }
        let mut fields = <Field as strum::IntoEnumIterator>::iter();
        let cells = std::array::from_fn(|_| {
            let known = fields.next().map_or("", Field::headers).split_whitespace();
            known.filter_map(|known| headers.iter().position(|header| header == known)).collect()
        });
        Self { cells, is_export }
    }

    pub fn has(&self, field: Field) -> bool {
        !self.of(field).is_empty()
    }

    /// Whether the columns say where a place is.
    pub fn can_place(&self) -> bool {
        use Field::{Address, Lat, LatWgs84, Lng, LngWgs84, Location, Street};
        let has_all = |fields: &[Field]| fields.iter().all(|field| self.has(*field));
        [&[Lng, Lat][..], &[LngWgs84, LatWgs84], &[Location], &[Address], &[Street]].into_iter().any(has_all)
    }

    fn of(&self, field: Field) -> &[usize] {
        self.cells.get(field as usize).map_or(&[], Vec::as_slice)
    }

    /// The coordinates in a row. `Err` when it has some that are no place on Earth.
    pub fn point(&self, row: &[String], datum: Option<Datum>) -> Result<Option<Point>, String> {
        let cells = Cells(self, row);
        let pair = |lng, lat| {
            let (lng, lat) = (cells.first(lng), cells.first(lat));
            (lng.is_some() || lat.is_some()).then(|| format!("{},{}", lng.unwrap_or_default(), lat.unwrap_or_default()))
        };
        let is_osm =
            self.has(Field::OsmId) || self.has(Field::Street) && self.has(Field::OsmKind) || cells.osm_kind_is_tag();
        let usual = datum.unwrap_or(if is_osm { Datum::Wgs84 } else { Datum::Gcj02 });
        let plain = pair(Field::Lng, Field::Lat).or_else(|| cells.first(Field::Location)).map(|text| (text, usual));
        let Some((text, datum)) = plain.or_else(|| Some((pair(Field::LngWgs84, Field::LatWgs84)?, Datum::Wgs84)))
        else {
            return Ok(None);
        };
        Point::parse(&text, datum).map(Some).ok_or_else(|| format!("\"{text}\" is not a longitude and a latitude"))
    }

    /// The place in a row, with the file's own id. `None` when it has no name.
    pub fn place(&self, row: &[String], location: Option<Point>) -> Option<Place> {
        let cells = Cells(self, row);
        let name = cells.first(Field::Name)?;
        let mut aliases: Vec<_> = cells.all(Field::Alias).filter(|alias| *alias != name).collect();
        aliases.extend(cells.first(Field::Branch).map(|branch| format!("{name}({branch})")));
        aliases.dedup();
        let street = || Some(cells.first(Field::Street)? + &cells.first(Field::HouseNumber).unwrap_or_default());
        let address = cells.first(Field::Address).or_else(street);
        let category = cells.first(Field::OsmKind).or_else(|| cells.first(Field::Category));
        Some(Place {
            id: cells.id().unwrap_or_else(|| made_id(&name, location, address.as_deref())),
            alias: fact(&aliases.join("|")),
            address,
            city: cells.first(Field::City),
            district: cells.first(Field::District),
            adcode: cells.first(Field::Adcode),
            business_area: cells.first(Field::BusinessArea),
            typecode: cells.typecode(category.as_deref()),
            category,
            cuisine: cells.first(Field::Cuisine),
            dishes: cells.first(Field::Dishes),
            location,
            rating: cells.first(Field::Rating).as_deref().and_then(figure),
            price: cells
                .first(Field::Price)
                .and_then(|price| figure(price.trim_matches(['¥', '￥', '元', '/', '人', ' ']))),
            opening_hours: cells.first(Field::Hours),
            phone: cells.first(Field::Phone),
            name,
            ..Place::default()
        })
    }
}

impl Cells<'_> {
    fn all(&self, field: Field) -> impl Iterator<Item = String> {
        let texts = self.0.of(field).iter().filter_map(|at| self.1.get(*at)).map(|text| text.trim());
        // Dumps of Amap's replies keep its `[]` for an empty value.
        texts
            .filter(|text| *text != "[]")
            .filter_map(|text| fact(if self.0.is_export { unguard_formula(text) } else { text }))
    }

    fn first(&self, field: Field) -> Option<String> {
        self.all(field).next()
    }

    fn osm_kind_is_tag(&self) -> bool {
        self.first(Field::OsmKind).is_some_and(|kind| OSM_FOOD.contains(&kind.as_str()))
    }

    fn id(&self) -> Option<String> {
        self.first(Field::Id).or_else(|| {
            let id = self.first(Field::OsmId)?;
            Some(self.first(Field::OsmType).map_or_else(|| id.clone(), |kind| format!("{kind}/{id}")))
        })
    }

    /// Amap's code for the place, as near as the file allows.
    fn typecode(&self, category: Option<&str>) -> Option<String> {
        if let Some(codes) = self.first(Field::Typecode) {
            // A spreadsheet drops the leading zero.
            return Some(codes.split('|').map(|code| format!("{code:0>6}")).collect::<Vec<_>>().join("|"));
        }
        let class =
            match self.first(Field::OsmKind).filter(|kind| kind.bytes().all(|b| b.is_ascii_lowercase() || b == b'_')) {
                Some(kind) if OSM_FOOD.contains(&kind.as_str()) => "05",
                Some(_) => "19",
                None => {
                    AMAP_CLASSES.iter().find(|(name, _)| category.is_some_and(|category| category.starts_with(name)))?.1
                }
            };
        Some(format!("{class}0000"))
    }
}

/// Stays the same when the file is sorted or grows.
fn made_id(name: &str, location: Option<Point>, address: Option<&str>) -> String {
    let whereabouts = location.map_or_else(|| address.unwrap_or_default().to_owned(), |point| point.to_string());
    let digest = Sha256::new().chain_update(name).chain_update([0]).chain_update(whereabouts).finalize();
    hex::encode(digest.get(..8).unwrap_or_default())
}
