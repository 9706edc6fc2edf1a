//! The headers that real exports use, and what else a header says: its datum, or that it heads links.

use std::sync::LazyLock;

use regex::Regex;

use super::header_words::{LOCATION_RANK, MAX_HEADER_CHARS, Meaning, is_ours};
use super::{Record, Role, angles, cells, geometry};
use crate::domain::coordinates::Datum;
use crate::domain::text::{fold, pattern};

/// Folded headers, the likeliest first.
const KNOWN: [(Role, &str); 25] = [
    (
        Role::Keyword,
        "name 名称 店名 poiname poi名称 店铺名称 门店名称 商户名称 餐厅名称 商家名称 restaurant restaurantname shopname \
         title 餐厅 商铺 门店 namezh nameen",
    ),
    (Role::Branch, "branch branchname 分店 分店名 分店名称 分店店名 分店名字 子店名"),
    (Role::Brand, "brand brandname chain chainname 品牌 品牌名 品牌名称 连锁品牌 主店名"),
    (Role::Alias, "alias aliases 别名 namezh namezhhans nameen altname shortname officialname brand brandzh branden"),
    (Role::Id, "placeid poiid id uid shopid 编号 店铺id 门店id 商户id 地点id"),
    (Role::OsmType, "osmtype"),
    (Role::OsmId, "osmid"),
    (Role::OsmKind, "amenity shop fclass tourism railway leisure office highway publictransport"),
    (Role::Address, "address addr addrfull 地址 详细地址 经营场所 营业场所 经营场所地址 addrstreet street loc"),
    (Role::HouseNumber, "addrhousenumber housenumber 门牌号"),
    (Role::City, "city cityname addrcity 城市 市 所在城市 地级市 城市地区"),
    (
        Role::District,
        "district adname addrdistrict 区县 区 行政区 区域 县区 区市县 区县名称 行政区名称 行政区域 districtname county",
    ),
    (Role::Adcode, "adcode 区划代码 行政区划代码 区域编码"),
    (Role::BusinessArea, "businessarea 商圈"),
    (Role::Category, "category type 类型 类别 分类 品类"),
    (Role::Typecode, "typecode 类型编码 分类编码 类型代码 类别代码"),
    (Role::Cuisine, "cuisine keytag 菜系"),
    (Role::Dishes, "dishes tag 特色菜 推荐菜"),
    (Role::Lng, "lng lon longitude long 经度 lnggcj02 gcj02lng gcjlng 高德经度 x pointx"),
    (Role::Lat, "lat latitude 纬度 latgcj02 gcj02lat gcjlat 高德纬度 y pointy"),
    (Role::Coordinates, "location coordinates 坐标 经纬度 loc geometry geom thegeom wkbgeometry wkt geo shape point"),
    (Role::Rating, "rating rate score 评分 总分 得分"),
    (Role::Price, "price cost 人均 人均消费 人均价格 价格 均价 消费 客单价 priceperperson"),
    (Role::Hours, "openinghours opentimeweek opentime2 opentime hours 营业时间 businesshours openhours"),
    (Role::Phone, "phone tel telephone phonenumber contactphone 电话 联系电话 店铺电话"),
];

/// The roles that a folded header is known for, each with its position among that role's headers.
fn known_roles(folded: &str) -> impl Iterator<Item = (Role, usize)> {
    KNOWN.iter().filter_map(move |(role, all)| Some((*role, all.split(' ').position(|known| known == folded)?)))
}

/// What a header's words say. A known header is plain too.
pub fn meaning(header: &str) -> Meaning {
    let meaning = Meaning::of(header);
    let is_known = || (3..=MAX_HEADER_CHARS).contains(&header.len()) && known_roles(&fold(header)).next().is_some();
    Meaning { plain: meaning.plain || is_known(), ..meaning }
}

pub struct Header {
    pub meaning: Meaning,
    pub datum: Option<Datum>,
    pub folded: String,
    /// The roles that it is a known header of. A lower number is likelier.
    known: Vec<(Role, usize)>,
}

impl Header {
    pub fn new(text: &str) -> Self {
        // 店铺评分, avgPrice and 经度_84 are 评分, price and 经度.
        static QUALIFIERS: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                "^(店铺|门店|商户|商家|商铺|餐厅|所在|所属|平均|综合|总体|shop|store|restaurant|poi|average|avg|mean|overall)+\
                 |wgs(84)?|gcj(02)?|bd(09)?(ll)?|baidu|amap|gps|高德|百度|火星|84|09",
            )
        });
        let folded = fold(text);
        let main = fold(text.split(['(', '（', '[', '【', '/', '／']).next().unwrap_or(text));
        let unqualified = QUALIFIERS.replace_all(&main, "");
        // A guessed id would change the ids of a file's places, on which stored matches depend.
        let loose = known_roles(&unqualified).filter(|&(role, _)| role != Role::Id);
        let known = known_roles(&folded).chain(loose.map(|(role, at)| (role, at + 100))).collect();
        Self { meaning: Meaning::of(text), datum: Datum::named_in(text), folded, known }
    }

    /// Its position among the known headers of `role`.
    pub fn known_as(&self, role: Role) -> Option<usize> {
        self.known.iter().find(|(known, _)| *known == role).map(|&(_, at)| at)
    }

    /// Whether it is a header such as "location", whose cells may be coordinates or addresses.
    pub fn is_location(&self) -> bool {
        (self.meaning.role, self.meaning.rank) == (Some(Role::Address), LOCATION_RANK) || self.folded == "loc"
    }

    pub fn has_any(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.folded.contains(part))
    }
}

/// The headers and first cells that roles are recognised by.
pub(super) struct Sample<'a> {
    pub names: &'a [String],
    pub headers: Vec<Header>,
    pub records: &'a [Record],
}

impl<'a> Sample<'a> {
    pub fn new(names: &'a [String], records: &'a [Record]) -> Self {
        let header = |name: &String| Header::new(if is_ours(name) { "" } else { name });
        Self { names, headers: names.iter().map(header).collect(), records }
    }

    pub fn values(&self, index: usize) -> impl Iterator<Item = String> {
        self.records.iter().filter_map(move |record| cells::hint(record.cells.get(index)?))
    }

    pub fn mostly(&self, index: usize, test: impl Fn(&str) -> bool) -> bool {
        let passing = self.values(index).filter(|value| test(value)).count();
        passing > 0 && passing * 2 >= self.values(index).count()
    }

    pub fn holds_pairs(&self, index: usize) -> bool {
        self.mostly(index, |value| angles::pair(value).is_some() || geometry::read(value).is_some())
    }

    /// Whether the cells of a list's column belie the `role` that its header gives it.
    pub fn belies(&self, index: usize, role: Role) -> bool {
        /// A shop may be called 1949, but hardly several in a row.
        const SEVERAL: usize = 3;
        let is_adcode =
            |value: &str| cells::cell_text(value).parse().is_ok_and(|code: u32| (110_000..830_000).contains(&code));
        let is_district =
            |value: &str| value.ends_with(['区', '县', '旗']) && !value.ends_with("大区") && !value.ends_with("片区");
        let most_are = |test: &dyn Fn(&str) -> bool| {
            self.values(index).filter(|it| test(it)).count() * 2 > self.values(index).count()
        };
        match role {
            Role::Keyword => {
                self.values(index).count() >= SEVERAL && self.values(index).all(|it| cells::is_no_name(&it))
            }
            // 区域 may as well be a sales region or a business area.
            Role::District if self.headers[index].folded.ends_with("区域") => most_are(&|it| !is_district(it)),
            Role::City | Role::District => most_are(&|it| cells::is_no_name(it) && !is_adcode(it)),
            Role::Branch | Role::Address | Role::Near => most_are(&cells::is_no_name),
            // Such as the 0 and 1 of "has phone".
            Role::Phone => most_are(&|it| cells::is_no_name(it) && it.bytes().filter(u8::is_ascii_digit).count() < 2),
            _ => false,
        }
    }

    pub fn holds_links(&self, index: usize) -> bool {
        self.headers[index].has_any(&["详情页", "网页", "页面", "主页", "链接", "图片", "url"])
            || self.mostly(index, |value| value.contains("://") || value.starts_with("www.") || value.starts_with('/'))
    }
}
