//! Reads a street address into road, side, section, lane, number, building, floor and unit.

mod compare;
mod road;

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub use self::compare::{AddressFit, Agreement};
use self::road::Road;
use super::numerals::in_digits;
use super::overlap::shares_pair;
use super::vocabulary::{continues_road, words_in};
use crate::domain::text::{fold, is_han, pattern, simplify, tidy};

static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[^:0-9]{0,4}(?:地址|位置)|[Aa]ddress|ADDRESS|[Aa]ddr\.?) ?[: ] ?|^地址"));
/// One province, city, district or town.
static AREA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[ ,]*(中国|[\p{Han}&&[^路街]]{1,9}?(?:省|自治区|市|区|县|街道|镇|乡))"));
/// Brackets hold directions, which are dropped. A road's section, such as (二段), is kept.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\((.段)\)|\([^)]*\)?"));
static NUMERAL: LazyLock<Regex> = LazyLock::new(|| pattern("[零一二三四五六七八九十]+[号楼层段弄幢栋座期]"));
static FLOOR: LazyLock<Regex> = LazyLock::new(|| {
    let below = r"(?:负|地下|lg)(?<a>[0-9])(?:[层楼f])?|b(?<b>[0-9])(?:[层楼f]+)";
    let above =
        r"(?:(?<c>[0-9])[-至、,])?l?(?<d>[0-9]+)(?:[层楼]|f[层楼]?|(?:st|nd|rd|th) floor|/f)|[fl](?<e>[0-9])[层楼]";
    pattern(&format!("{below}|{above}|(?<ground>首层|底商)"))
});
/// A unit's code, such as F405 or B2-038, begins with its floor.
static UNIT_FLOOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[^a-z0-9-])[fl]([1-9])(?:[0-9]{2}|-)"));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern("[a-z]+|[0-9]+"));
/// Longer runs of letters are words, and not a unit's code.
const MAX_CODE_CHARS: usize = 3;

/// An address in the parts that can be compared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    /// As typed, without a label such as 地址：.
    pub text: String,
    /// The province, city, district and town that it begins with.
    pub areas: Vec<String>,
    /// Folded, without those.
    local: String,
    roads: Vec<Road>,
    /// The names of malls, estates and markets, without words such as 广场.
    buildings: Vec<String>,
    /// Below ground they are negative.
    floors: Vec<i32>,
    /// The letters and numbers of its block and room.
    unit: Vec<String>,
}

impl Address {
    pub fn new(text: &str) -> Self {
        let text = LABEL.replace(&simplify(&tidy(text)), "").into_owned();
        let (areas, local) = split_areas(&ASIDE.replace_all(&text, "$1").to_lowercase());
        let in_parts = NUMERAL.replace_all(&local, |found: &Captures| in_digits(&found[0]).into_owned());
        let (roads, rest) = road::take_roads(&in_parts);
        let mut floors: Vec<_> = FLOOR.captures_iter(&rest).flat_map(|found| floors_of(&found)).collect();
        let rest = FLOOR.replace_all(&rest, " ");
        if floors.is_empty() {
            floors.extend(UNIT_FLOOR.captures(&rest).and_then(|found| found[1].parse::<i32>().ok()));
        }
        let codes = TOKEN.find_iter(&rest).filter(|token| !rest[token.end()..].starts_with(['米', '公']));
        let codes = codes.map(|token| token.as_str().trim_start_matches('0'));
        let unit = codes.filter(|code| code.len() <= MAX_CODE_CHARS || !code.starts_with(char::is_alphabetic));
        let unit = unit.map(str::to_owned).collect();
        Self { buildings: building_names(&rest), local: fold(&local), text, areas, roads, floors, unit }
    }

    /// The road and the house number alone, else all that follows the district.
    pub fn street(&self) -> String {
        self.roads.iter().find_map(Road::with_number).unwrap_or_else(|| self.local.clone())
    }

    /// Ever vaguer forms to geocode: the whole, the road and number, the road.
    pub fn wordings(&self) -> Vec<String> {
        let road = self.roads.first().map(|road| road.name.clone());
        let mut wordings: Vec<_> = [self.text.clone(), self.street()].into_iter().chain(road).collect();
        wordings.dedup();
        wordings
    }

    /// Whether it says anything narrower than a district or a town.
    pub fn is_specific(&self) -> bool {
        !self.roads.is_empty() || !self.buildings.is_empty()
    }

    /// Whether a geocoder's answer, called `name`, is on this road or in this building. It may be any other place.
    pub fn is_answered_by(&self, name: &str) -> bool {
        let name = in_digits(fold(name));
        let mut parts = self.roads.iter().map(|road| &road.stem).chain(&self.buildings).map(in_digits);
        name.is_empty() || self.local.is_ascii() || !self.is_specific() || parts.any(|part| shares_pair(&part, &name))
    }
}

/// `云杉路8号(东门地铁站A口步行90米)` gives the address and the directions.
pub fn split_directions(address: &str) -> (&str, &str) {
    address.rsplit_once(['(', '（']).filter(|(_, last)| last.contains("步行")).unwrap_or((address, ""))
}

/// The areas that `text` begins with, and the rest.
fn split_areas(mut text: &str) -> (Vec<String>, String) {
    const NOT_AREAS: [&str; 9] = ["小区", "社区", "园区", "景区", "校区", "厂区", "超市", "夜市", "城市"];
    let mut areas = Vec::new();
    while let Some((area, rest)) =
        AREA.captures(text).and_then(|found| Some((found.get(1)?.as_str(), text.get(found[0].len()..)?)))
    {
        let is_area = area.chars().count() > 2 || area == "中国" || area.ends_with('县');
        if !is_area
            || NOT_AREAS.iter().any(|word| area.ends_with(word))
            || rest.starts_with('场')
            || continues_road(rest) && rest.starts_with(['路', '街'])
        {
            break;
        }
        areas.push(area.to_owned());
        text = rest;
    }
    (areas, text.to_owned())
}

fn floors_of(found: &Captures) -> Vec<i32> {
    let number = |name| found.name(name).and_then(|digits| digits.as_str().parse::<i32>().ok());
    let below = number("a").or(number("b")).map(|floor| -floor);
    [below, number("c"), number("d"), number("e"), found.name("ground").map(|_| 1)].into_iter().flatten().collect()
}

/// The words of `text` that could name a building: 星河 in 星河国际广场3号楼.
fn building_names(text: &str) -> Vec<String> {
    let present = words_in(text, "address filler");
    let text = present.fold(text.to_owned(), |text, word| text.replace(word, " "));
    let chinese = text.split(|c| !is_han(c)).filter(|name| name.chars().count() > 1);
    let latin = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|name| name.len() > MAX_CODE_CHARS);
    chinese.chain(latin).map(fold).collect()
}
