//! How well a place answers the branch, road, mall or district that a keyword names, from 0 to 1.

use super::brand::is_homophone;
use super::vocabulary::is_place_like;
use crate::domain::place::Place;
use crate::domain::region::short_name;
use crate::domain::text::fold;

/// The very branch.
pub const NAMED: f64 = 0.92;
/// Enough to pick a branch when no other does as well.
pub const AGREES: f64 = 0.7;
/// Some of the words agree.
pub const PARTLY: f64 = 0.4;
/// A sibling, such as the second shop where the first was asked for. Being next door must not save it.
pub const SIBLING: f64 = 0.01;

const SHOP_WORDS: [&str; 10] =
    ["旗舰店", "直营店", "加盟店", "体验店", "概念店", "总店", "分店", "餐厅", "店", "branch"];
/// What a mall's name may or may not end in.
const BUILDING_WORDS: [&str; 13] = [
    "购物中心",
    "购物广场",
    "商业中心",
    "商业广场",
    "城市广场",
    "地铁站",
    "广场",
    "中心",
    "大厦",
    "百货",
    "商场",
    "小区",
    "城",
];
const ORDINALS: &str = "一二三四五六七八九十";

/// Everything that says where a candidate is, folded.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    branch: String,
    /// With the hotel, and without directions.
    address: String,
    /// The directions from a station that Amap adds to an address.
    directions: String,
    business_area: String,
    district: String,
    /// The province, city and row's city, which single out no branch.
    cities: Vec<String>,
}

impl Surroundings {
    pub fn new(place: &Place, branch: Option<&str>, hotel: Option<&str>, row_cities: &[String]) -> Self {
        let folded = |text: &Option<String>| text.as_deref().map(fold).unwrap_or_default();
        let (address, directions) = split_directions(place.address.as_deref().unwrap_or_default());
        let city = folded(&place.city);
        let own = [city.as_str(), short_name(&city)].map(str::to_owned);
        let mut cities: Vec<_> = row_cities.iter().cloned().chain(own).filter(|name| !name.is_empty()).collect();
        cities.sort_by_key(|name| std::cmp::Reverse(name.len()));
        Self {
            branch: branch.unwrap_or_default().to_owned(),
            address: fold(address) + hotel.unwrap_or_default(),
            directions: fold(directions),
            business_area: folded(&place.business_area),
            district: folded(&place.district),
            cities,
        }
    }

    /// How well the place answers folded `wanted`. `None` when that names nothing narrower than the city.
    pub fn fit(&self, wanted: &str) -> Option<f64> {
        // 里 and 上 may be particles, or the end of the name.
        let forms = without_particles(wanted)
            .map(|form| self.fit_exactly(form).map(|fit| if form == wanted { fit } else { fit.min(0.9) }));
        forms.reduce(|one, other| one.zip(other).map(|(one, other)| one.max(other))).flatten()
    }

    fn fit_exactly(&self, wanted: &str) -> Option<f64> {
        if wanted == self.branch && !wanted.is_empty() {
            return Some(1.0);
        }
        let (mine, theirs) = (self.without_city(wanted), self.without_city(&self.branch));
        let (stem, their_stem) = (without_shop(mine), without_shop(theirs));
        if stem.is_empty() {
            // 总店 alone is the whole name of a branch, and so is the city's name with 店.
            let same_rank = !mine.is_empty() && theirs.ends_with(mine) && (mine != "店" || theirs == mine);
            return (!mine.is_empty() && wanted != "店").then_some(if same_rank { NAMED } else { 0.0 });
        }
        if stem == their_stem {
            return Some(if mine == theirs || mine == stem { 0.99 } else { NAMED });
        }
        let local = self.without_district(stem);
        if local.is_empty() {
            // Branches are named for districts that hold several.
            let is_branch_name = mine != stem && !self.branch.is_empty() && !self.branch.contains(stem);
            return Some(if is_branch_name { 0.5 } else { 0.72 });
        }
        let by_name = self.fit_name(local, self.without_district(their_stem));
        Some(if (by_name - SIBLING).abs() < f64::EPSILON { by_name } else { by_name.max(self.fit_surroundings(local)) })
    }

    fn fit_name(&self, mine: &str, theirs: &str) -> f64 {
        if theirs.is_empty() {
            return 0.0;
        }
        let (core, their_core) = (without_building(mine), without_building(theirs));
        let long_enough = |text: &str| text.chars().count() > 1;
        match () {
            () if mine == theirs => NAMED,
            () if core == their_core => 0.88,
            () if are_siblings(mine, theirs) => SIBLING,
            () if theirs.strip_prefix(mine).is_some_and(|rest| rest.chars().all(is_ordinal)) => 0.6,
            () if mine.strip_suffix(['路', '街']) == Some(theirs) => 0.86,
            () if is_homophone(mine, theirs) && mine.chars().count() > 2 => 0.84,
            () if long_enough(mine) && holds(theirs, mine) => 0.84,
            () if long_enough(core) && holds(theirs, core) && !holds(&self.address, mine) => 0.74,
            // A longer name for the same spot, unless what is left names some other one.
            () if theirs.chars().count() > 2 && their_core.chars().count() > 1 && holds(mine, theirs) => 0.62,
            () => 0.0,
        }
    }

    fn fit_surroundings(&self, wanted: &str) -> f64 {
        if !wanted.chars().any(|c| c.is_alphabetic() && !"号楼层".contains(c)) || wanted.chars().count() < 2 {
            return 0.0;
        }
        let core = without_building(wanted);
        let station = wanted.trim_end_matches('站').trim_end_matches("地铁");
        if holds(&self.address, wanted) {
            return 0.8;
        }
        if station != wanted && self.directions.starts_with(&format!("{station}地铁站")) {
            return 0.76;
        }
        let covered = share_found(core, &[&self.branch, &self.address, &self.district]);
        match () {
            () if covered >= 1.0 && core.chars().count() > 2 => 0.73,
            () if wanted.trim_end_matches("商圈") == self.business_area => 0.7,
            () if holds(&self.directions, core) || holds(&self.business_area, core) => 0.55,
            () => covered * 0.65,
        }
    }

    fn without_city<'a>(&self, text: &'a str) -> &'a str {
        let strip = |text: &'a str| {
            let leading = self
                .cities
                .iter()
                .filter_map(|city| text.strip_prefix(city.as_str()))
                .find(|rest| !continues_road(rest));
            leading.or_else(|| self.cities.iter().find_map(|city| text.strip_suffix(city.as_str())))
        };
        std::iter::successors(Some(text), |text| strip(text)).last().unwrap_or(text)
    }

    fn without_district<'a>(&self, text: &'a str) -> &'a str {
        let names = [self.district.as_str(), short_name(&self.district)];
        let rest = names.iter().filter(|name| !name.is_empty()).find_map(|name| text.strip_prefix(name));
        // In 滨江广场 and 滨江路 the district's name is a part of another.
        rest.filter(|rest| rest.chars().count() != 1 && !continues_road(rest) && !BUILDING_WORDS.contains(rest))
            .unwrap_or(text)
    }
}

/// Whether `rest`, following the name of an area, makes a road of it, as in 南京西路.
pub fn continues_road(rest: &str) -> bool {
    let rest = rest.strip_prefix(['东', '西', '南', '北', '中', '一', '二', '三', '大']).unwrap_or(rest);
    rest.starts_with(['路', '街', '道', '巷', '门', '桥']) || rest.starts_with("胡同")
}

/// Folded `text`, then what is left as each word of 位于…里的那家 is taken off.
pub fn without_particles(text: &str) -> impl Iterator<Item = &str> {
    const ENDINGS: [&str; 13] =
        ["那家店", "那一家", "那家", "那个", "那间", "这家", "的", "那边", "这边", "里面", "里", "内", "上"];
    std::iter::successors(Some(text), |text| {
        let after = ["位于", "开在", "在"].iter().find_map(|word| text.strip_prefix(word));
        after
            .or_else(|| ENDINGS.iter().find_map(|word| text.strip_suffix(word)))
            .filter(|rest| rest.chars().count() != 1)
    })
}

/// Folded `text` without its 店 or 旗舰店.
pub fn without_shop(text: &str) -> &str {
    // The 门 of 云杉路门店 belongs to 店, and that of 东门店 does not.
    let outlet = text.strip_suffix("门店").filter(|rest| is_place_like(rest));
    outlet.or_else(|| SHOP_WORDS.iter().find_map(|word| text.strip_suffix(word))).unwrap_or(text)
}

fn without_building(text: &str) -> &str {
    BUILDING_WORDS
        .iter()
        .filter_map(|word| text.strip_suffix(word))
        .find(|rest| rest.chars().count() > 1)
        .unwrap_or(text)
}

/// `云杉路8号(东门地铁站A口步行90米)` gives the address and the directions.
pub fn split_directions(address: &str) -> (&str, &str) {
    address.rsplit_once(['(', '（']).filter(|(_, last)| last.contains("步行")).unwrap_or((address, ""))
}

/// Whether `part` is in `text` without cutting a number in two, or being the end of a longer road's name.
pub fn holds(text: &str, part: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    !part.is_empty()
        && text.match_indices(part).any(|(at, _)| {
            let (before, after) = (text.get(..at).unwrap_or_default(), text.get(at + part.len()..).unwrap_or_default());
            !(part.starts_with(digit) && before.ends_with(digit) || part.ends_with(digit) && after.starts_with(digit))
        })
}

fn is_ordinal(c: char) -> bool {
    c.is_ascii_alphanumeric() || ORDINALS.contains(c)
}

/// Whether the two are one name with different numbers or sides, or the wanted one has a number that the other lacks.
fn are_siblings(mine: &str, theirs: &str) -> bool {
    let shared: usize = mine.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    let (Some(my_rest), Some(their_rest)) = (mine.get(shared..), theirs.get(shared..)) else { return false };
    let is_label = |rest: &str| {
        let label = rest.trim_end_matches(['区', '座', '期', '号', '馆', '楼', '门', '路', '街']);
        (1..=2).contains(&label.chars().count()) && label.chars().all(|c| is_ordinal(c) || "东西南北中".contains(c))
    };
    let is_further_shop =
        their_rest.is_empty() && my_rest.chars().all(|c| c != '一' && ORDINALS.contains(c) || ('2'..='9').contains(&c));
    shared > 3 && !my_rest.is_empty() && (is_further_shop || is_label(my_rest) && is_label(their_rest))
}

/// The share of `wanted` that occurs in `texts`, in pieces of two characters or more.
pub fn share_found(wanted: &str, texts: &[&str]) -> f64 {
    let (mut rest, mut found) = (wanted, 0);
    while let Some(first) = rest.chars().next() {
        let prefixes = rest.char_indices().skip(1).filter_map(|(at, c)| rest.get(..at + c.len_utf8()));
        let piece = prefixes.take_while(|piece| texts.iter().any(|text| text.contains(piece))).last();
        let piece = piece.filter(|piece| texts.iter().any(|text| holds(text, piece)));
        found += piece.map_or(0, |piece| piece.chars().count());
        rest = rest.get(piece.map_or(first.len_utf8(), str::len)..).unwrap_or_default();
    }
    found as f64 / wanted.chars().count().max(1) as f64
}
