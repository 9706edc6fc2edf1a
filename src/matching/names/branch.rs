//! How well a place matches the branch, road, mall or district that a keyword names.

use std::borrow::Cow;

use super::address::split_directions;
use super::name::FoldedName;
use super::numerals::in_digits;
use super::overlap::{common_prefix, holds, is_homophone, share_found};
use super::vocabulary::{continues_road, is_descriptor, is_place_like, stems, words};
use crate::domain::place::Place;
use crate::domain::region::{Gazetteer, short_name};
use crate::domain::text::fold;

/// The share of a branch's name that must be found, in pieces, for it to agree in part.
const PARTLY_FOUND: f64 = 0.6;

/// How well a place matches the branch that a keyword names, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BranchFit {
    /// 二店 when 一店 was asked for, or B座 for A座. It is wrong even if it is next door.
    Sibling,
    Other,
    /// Some of the words agree.
    Partly,
    /// Its district or business area, scattered words of its address, or a spot on the map some way off.
    Area,
    /// Its address or branch name holds the words, or it lies at the spot that they name.
    Mentioned,
    /// The branch name, but for a word such as 旗舰 or 广场.
    Named,
    Exact,
}

use BranchFit::{Area, Exact, Mentioned, Named, Other, Partly, Sibling};

/// Everything that says where a candidate is, folded and with numbers in digits.
#[derive(Clone, Debug, Default)]
pub struct Surroundings<'a> {
    branch: String,
    /// The source cut the branch name short.
    is_truncated: bool,
    /// With the hotel, and without directions.
    address: String,
    /// The directions from a station that a source adds to an address.
    directions: String,
    business_area: String,
    district: String,
    /// The province, city and row's city, which single out no branch.
    cities: Vec<Cow<'a, str>>,
}

impl<'s> Surroundings<'s> {
    pub fn new(place: &Place, name: &FoldedName, branch: Option<&str>, row_cities: &'s [String]) -> Self {
        let folded = |text: Option<&str>| in_digits(fold(text.unwrap_or_default())).into_owned();
        let (address, directions) = split_directions(place.address.as_deref().unwrap_or_default());
        let city = folded(place.city.as_deref());
        let mut cities: Vec<_> = row_cities.iter().map(in_digits).collect();
        for own in [city.as_str(), short_name(&city)] {
            if !cities.iter().any(|name| name == own) {
                cities.push(own.to_owned().into());
            }
        }
        cities.retain(|name| !name.is_empty());
        cities.sort_by_key(|name| std::cmp::Reverse(name.len()));
        Self {
            branch: folded(branch),
            is_truncated: name.is_truncated,
            address: folded(Some(address)) + &folded(name.hotel.as_deref()),
            directions: folded(Some(directions)),
            business_area: folded(place.business_area.as_deref()),
            district: folded(place.district.as_deref()),
            cities,
        }
    }

    /// How well the place matches folded `wanted`. `None` when that names nothing narrower than the city.
    pub fn fit(&self, wanted: &str) -> Option<BranchFit> {
        // 里 and 上 may be particles, or the end of the name. Dishes may stand before the branch.
        let forms = without_particles(wanted).chain(without_dishes(wanted));
        let fits = forms.map(|form| {
            self.fit_exactly(&in_digits(form)).map(|fit| if form == wanted { fit } else { fit.min(Named) })
        });
        fits.reduce(|one, other| one.zip(other).map(|(one, other)| one.max(other))).flatten()
    }

    fn fit_exactly(&self, wanted: &str) -> Option<BranchFit> {
        if wanted == self.branch && !wanted.is_empty() {
            return Some(Exact);
        }
        if self.is_truncated && self.branch.chars().count() > 1 && wanted.starts_with(&self.branch) {
            return Some(Mentioned);
        }
        let mine = self.without_city(wanted);
        let theirs = self.without_city(&self.branch);
        let stem = without_shop(mine);
        let their_stem = without_shop(theirs);
        if stem.is_empty() {
            // 总店 alone is the whole name of a branch, and so is the city's name with 店.
            let same_rank = !mine.is_empty() && theirs.ends_with(mine) && (mine != "店" || theirs == mine);
            return (!mine.is_empty() && wanted != "店").then_some(if same_rank { Named } else { Other });
        }
        if stem == their_stem {
            return Some(if mine == theirs || mine == stem { Exact } else { Named });
        }
        // The city's name seemed a part of another, as in 苏州东门店, but the rest is this very branch.
        if self.cities.iter().any(|city| wanted.strip_prefix(&**city) == Some(&self.branch)) {
            return Some(Named);
        }
        let local = self.without_district(stem);
        if local.is_empty() || local == "城区" {
            // A district may hold several branches, so 滨江店 fits another branch in 滨江区 only in part.
            let is_branch_name = mine != stem && !self.branch.is_empty() && !self.branch.contains(stem);
            return Some(if is_branch_name { Partly } else { Area });
        }
        let by_name = self.fit_name(local, self.without_district(their_stem));
        Some(if by_name == Sibling { Sibling } else { by_name.max(self.fit_surroundings(local)) })
    }

    fn fit_name(&self, mine: &str, theirs: &str) -> BranchFit {
        let core = without_building(mine);
        let their_core = without_building(theirs);
        if theirs.is_empty() {
            Other
        } else if core == their_core {
            Named
        } else if are_siblings(mine, theirs) {
            Sibling
        } else if theirs.strip_prefix(mine).is_some_and(|rest| rest.chars().all(|c| c.is_ascii_alphanumeric())) {
            Partly
        } else if mine.strip_suffix(['路', '街']) == Some(theirs)
            || is_homophone(mine, theirs) && mine.chars().count() > 2
            || mine.chars().count() > 1 && holds(theirs, mine)
            || core != mine && names_building(theirs, core) && !holds(&self.address, mine)
        {
            Mentioned
        } else {
            Other
        }
    }

    fn fit_surroundings(&self, wanted: &str) -> BranchFit {
        if !wanted.chars().any(|c| c.is_alphabetic() && !"号楼层".contains(c)) || wanted.chars().count() < 2 {
            return Other;
        }
        let core = without_building(wanted);
        let station = wanted.trim_end_matches('站').trim_end_matches("地铁");
        let found = share_found(core, &[&self.branch, &self.address, &self.district]);
        let is_namesake =
            core != wanted && [&self.branch, &self.address].iter().all(|text| !names_building(text, core));
        if holds(&self.address, wanted) || station != wanted && self.directions.starts_with(&format!("{station}地铁站"))
        {
            Mentioned
        } else if found >= 1.0 && core.chars().count() > 2 && !(is_namesake && self.branch.contains(core))
            || wanted.trim_end_matches("商圈") == self.business_area
        {
            Area
        } else if holds(&self.directions, core)
            || holds(&self.business_area, core)
            || found >= PARTLY_FOUND && !(is_namesake && core.chars().count() == 2)
        {
            Partly
        } else {
            Other
        }
    }

    fn without_city<'a>(&self, text: &'a str) -> &'a str {
        // In 上海中心 and 上海湾 the city's name is a part of another.
        let is_own_name = |rest: &&str| {
            let stem = without_shop(rest);
            !continues_road(rest) && stem.chars().count() != 1 && !words("building").contains(&stem)
        };
        let strip = |text: &'a str| {
            let leading = self.cities.iter().filter_map(|city| text.strip_prefix(&**city)).find(is_own_name);
            leading.or_else(|| self.cities.iter().find_map(|city| text.strip_suffix(&**city)))
        };
        std::iter::successors(Some(text), |text| strip(text)).last().unwrap_or(text)
    }

    fn without_district<'a>(&self, text: &'a str) -> &'a str {
        let names = [self.district.as_str(), short_name(&self.district)];
        let rest = names.iter().filter(|name| !name.is_empty()).find_map(|name| text.strip_prefix(name));
        // In 滨江广场 and 滨江路 the district's name is a part of another.
        rest.filter(|rest| rest.chars().count() != 1 && !continues_road(rest) && !words("building").contains(rest))
            .unwrap_or(text)
    }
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

/// What is left of folded 寿司火锅东门店 without the dishes.
fn without_dishes(text: &str) -> Option<&str> {
    let cuts = text.char_indices().rev().map(|(at, _)| text.split_at(at));
    cuts.filter(|(dishes, rest)| dishes.chars().count() > 3 && rest.chars().count() > 2)
        .find_map(|(dishes, rest)| is_descriptor(dishes).then_some(rest))
}

/// Folded `text` without its 店 or 旗舰店.
pub fn without_shop(text: &str) -> &str {
    // The 门 of 云杉路门店 belongs to 店, and that of 东门店 does not.
    let outlet = text.strip_suffix("门店").filter(|rest| is_place_like(rest));
    outlet.or_else(|| stems(text, "shop").next()).unwrap_or(text)
}

/// Whether a name could be a branch's without its brand, and if so, whether it is too short to hold a brand as well.
pub fn as_branch_alone(name: &str) -> Option<bool> {
    let folded = fold(name);
    let stem = without_shop(&folded);
    let local = Gazetteer::major().leading(stem).first().map_or(stem, |(_, rest)| rest);
    let own = stems(local, "place ending").next().unwrap_or(local);
    let is_one_word = name.chars().all(char::is_alphanumeric);
    (is_one_word && stem != folded && (is_place_like(&folded) || own != local)).then(|| own.chars().count() <= 3)
}

fn without_building(text: &str) -> &str {
    stems(text, "building").find(|rest| rest.chars().count() > 1).unwrap_or(text)
}

/// Whether `text` holds `core` as a building's whole name: 星河 in 星河国际广场, but not in 星河乐城.
fn names_building(text: &str, core: &str) -> bool {
    text.split(core).skip(1).any(|after| {
        let mut endings = words("building").iter().chain(words("address filler")).chain(&["店"]);
        after.chars().next().is_none_or(|c| c.is_ascii()) || endings.any(|word| after.starts_with(word))
    })
}

/// Whether the two are one name with different numbers or sides, or the wanted one has a number that the other lacks.
fn are_siblings(mine: &str, theirs: &str) -> bool {
    let shared = common_prefix(mine, theirs).len();
    let (Some(my_rest), Some(their_rest)) = (mine.get(shared..), theirs.get(shared..)) else { return false };
    let is_label = |rest: &str| {
        let label = rest.trim_end_matches(['区', '座', '期', '号', '馆', '楼', '门', '路', '街']);
        (1..=2).contains(&label.chars().count())
            && label.chars().all(|c| c.is_ascii_alphanumeric() || "东西南北中".contains(c))
    };
    let is_further_shop = their_rest.is_empty() && my_rest.chars().all(|c| ('2'..='9').contains(&c));
    shared > 3 && !my_rest.is_empty() && (is_further_shop || is_label(my_rest) && is_label(their_rest))
}
