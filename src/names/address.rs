//! Street addresses: reading them, and how well two agree, from 0 to 1.

use std::sync::LazyLock;

use regex::Regex;

use super::branch::{holds, share_found, split_directions, without_shop};
use crate::domain::text::{fold, pattern, simplify, tidy};

/// The same house.
pub const SAME_DOOR: f64 = 0.9;
/// Numbers this close are often one shop's, or a slip.
const NEXT_DOOR: u32 = 4;

static LABEL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[^:0-9]{0,4}(?:地址|位置)|[Aa]ddress|ADDRESS|[Aa]ddr\.?) ?[: ] ?|^地址"));
/// Provinces down to villages, and the words that join two roads.
static AREAS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:中国)?(?:[^0-9路街]{2,7}?(?:省|自治区))?(?:[^0-9路街]{2,4}?市)?(?:[^0-9路街]{1,7}?[^小社园景校东西南北]?[区县])?(?:[^0-9路]{2,5}?(?:街道|镇|乡))?",
    )
});
static ROAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"([^0-9与() ,、-]{2,}?(?:大道|大街|公路|胡同|路|街|巷|弄|道)) *(?:([0-9]{1,6})(?: *[-~、—至] *([0-9]{1,6}))?)?",
    )
});

/// An address in the parts that can be compared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Address {
    /// As typed, without a label such as 地址：.
    pub text: String,
    /// Folded, without province, city, district and town.
    local: String,
    roads: Vec<Road>,
}

#[derive(Clone, Debug, PartialEq)]
struct Road {
    /// May begin with words that are not the road's, since nothing marks where its name starts.
    name: String,
    /// The lowest and highest house number.
    doors: Option<(u32, u32)>,
}

/// What two addresses say of one another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    pub strength: f64,
    /// Both give a house number, and they are different houses.
    pub other_door: bool,
    /// Both give roads, and none is shared.
    pub other_road: bool,
}

impl Address {
    pub fn new(text: &str) -> Self {
        let tidied = simplify(&tidy(text));
        let text = LABEL.replace(&tidied, "").into_owned();
        let street = split_directions(&text).0;
        let local = AREAS
            .find(street)
            .and_then(|areas| street.get(areas.end()..))
            .filter(|rest| !rest.is_empty())
            .unwrap_or(street);
        let roads = ROAD.captures_iter(local).map(|found| {
            let number = |group| found.get(group).and_then(|digits| digits.as_str().parse::<u32>().ok());
            // 811-815 is a row of houses, and 491-5 a part of one.
            let doors =
                number(2).map(|low| (low, number(3).filter(|high| (low..low + 30).contains(high)).unwrap_or(low)));
            Road { name: found.get(1).map(|name| fold(road_proper(name.as_str()))).unwrap_or_default(), doors }
        });
        Self { local: fold(local), roads: roads.collect(), text }
    }

    /// The road and the house number alone, else all that follows the district.
    pub fn street(&self) -> String {
        match self.roads.iter().find(|road| road.doors.is_some()) {
            Some(Road { name, doors: Some((number, _)) }) => format!("{name}{number}号"),
            _ => self.local.clone(),
        }
    }

    /// Ever vaguer forms to geocode: the whole, the road and number, the road.
    pub fn wordings(&self) -> Vec<String> {
        let road = self.roads.first().map(|road| road.name.clone());
        let mut wordings: Vec<_> = [self.text.clone(), self.street()].into_iter().chain(road).collect();
        wordings.dedup();
        wordings
    }

    /// How well a place with this other address and this folded branch name answers.
    pub fn agreement(&self, other: &Self, branch: &str) -> Agreement {
        let shared = || {
            self.roads
                .iter()
                .flat_map(|mine| other.roads.iter().filter(|theirs| mine.is(theirs)).map(move |theirs| (mine, theirs)))
        };
        let gap = shared().filter_map(|(mine, theirs)| mine.gap(theirs)).min();
        let has_door = |address: &Self| address.roads.iter().any(|road| road.doors.is_some());
        let other_door = has_door(self) && has_door(other) && gap.is_none_or(|gap| gap > NEXT_DOOR);
        let on_road = shared().next().is_some() || self.roads.iter().any(|road| branch.starts_with(&road.name));
        let is_road_alone = matches!(self.roads.as_slice(), [road] if road.name == self.local);
        let building = self.building();
        let strength = match gap {
            _ if self.local.is_empty() => 0.0,
            _ if self.local == other.local && !is_road_alone && self.local.chars().count() > 3 => 1.0,
            Some(0) => SAME_DOOR + 0.05 * share_found(&self.local, &[&other.local]),
            Some(1..=NEXT_DOOR) => 0.75,
            _ if building.chars().count() > 3 && (holds(&other.local, &building) || holds(branch, &building)) => 0.74,
            _ if other_door && on_road => 0.3,
            _ if other_door => 0.0,
            _ if self.names_building_of(other, branch) => 0.72,
            _ if shared().count() > 1 => 0.72,
            _ if on_road && has_door(self) => 0.5,
            _ if on_road => 0.62,
            _ => 0.0,
        };
        Agreement { strength, other_door, other_road: !on_road && !self.roads.is_empty() && !other.roads.is_empty() }
    }

    /// The first words after the road and number, up to a floor or a room.
    fn building(&self) -> String {
        let after_road = self
            .roads
            .last()
            .and_then(|road| self.local.rsplit_once(&road.name))
            .map_or(&*self.local, |(_, rest)| rest);
        let words = after_road.trim_start_matches(|c: char| c.is_ascii_digit() || c == '号');
        let building: String = words.chars().take_while(|c| !c.is_ascii()).collect();
        if ["交叉口", "路口", "交汇"].iter().any(|word| building.contains(word)) {
            String::new()
        } else {
            building
        }
    }

    fn names_building_of(&self, other: &Self, branch: &str) -> bool {
        let named = [other.building(), without_shop(branch).to_owned()];
        named
            .iter()
            .any(|name| name.chars().count() > 3 && !name.ends_with(['路', '街', '道']) && holds(&self.local, name))
    }
}

/// A road's name without the 和 that joins it to another, or the village or estate before it.
fn road_proper(text: &str) -> &str {
    let is_road = |rest: &&str| rest.chars().count() > 2 && !rest.starts_with(['东', '西', '南', '北', '中', '大']);
    let after_area =
        text.rsplit_once(['城', '村', '苑', '区', '镇', '园', '厦']).filter(|(area, _)| area.chars().count() > 1);
    let text = after_area.map(|(_, rest)| rest).filter(is_road).unwrap_or(text);
    text.strip_prefix('和').filter(|rest| is_road(rest) && !rest.starts_with('平')).unwrap_or(text)
}

impl Road {
    fn is(&self, other: &Self) -> bool {
        let (shorter, longer) = if self.name.len() <= other.name.len() { (self, other) } else { (other, self) };
        // One more character makes another road; a whole word before it is the neighbourhood's name.
        longer.name.strip_suffix(&shorter.name).is_some_and(|before| before.chars().count() != 1)
    }

    fn gap(&self, other: &Self) -> Option<u32> {
        let ((low, high), (their_low, their_high)) = self.doors.zip(other.doors)?;
        Some(low.saturating_sub(their_high).max(their_low.saturating_sub(high)))
    }
}
