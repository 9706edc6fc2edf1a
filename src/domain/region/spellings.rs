//! The short forms of an area's name, and the words for its rank.

use super::{City, Level, major};
use crate::domain::text::{fold, sound};

/// The likeliest first.
const RANKS: &str = "特别行政区 自治区 自治州 自治县 自治旗 地区 新区 省 市 区 县 盟 旗 林区 特区";
/// The peoples that autonomous areas are named for, without 族.
const PEOPLES: &str = "乌孜别克 柯尔克孜 维吾尔 哈萨克 塔吉克 达斡尔 鄂伦春 鄂温克 蒙古 朝鲜 土家 哈尼 布依 傈僳 拉祜 东乡 纳西 景颇 \
    仫佬 布朗 撒拉 毛南 仡佬 锡伯 普米 保安 裕固 独龙 回 藏 苗 彝 壮 满 侗 瑶 白 傣 黎 佤 畲 水 土 羌 怒 各";
/// Longest first.
pub(super) const COUNTRY: [&str; 11] = [
    "中华人民共和国",
    "中国大陆",
    "中国内地",
    "中国",
    "peoplesrepublicofchina",
    "chinamainland",
    "mainlandchina",
    "prchina",
    "china",
    "prc",
    "cn",
];

/// A folded name without its rank and its peoples, unless a single character would remain.
pub fn short_name(name: &str) -> &str {
    stems(name).next().unwrap_or(name)
}

fn stems(name: &str) -> impl Iterator<Item = &str> {
    let is_name = |stem: &&str| stem.chars().nth(1).is_some();
    let without_people = move |stem| {
        let stem: &str = stem;
        let stem = stem.strip_suffix('族').unwrap_or(stem);
        PEOPLES.split_whitespace().find_map(|people| stem.strip_suffix(people)).filter(is_name)
    };
    RANKS.split(' ').filter_map(move |rank| {
        let stem = name.strip_suffix(rank).filter(is_name)?;
        if !rank.starts_with("自治") {
            return Some(stem);
        }
        // Only the last people may lack its 族, so the 白 of 长白朝鲜族 stays.
        let next = |stem: &&str| stem.ends_with('族');
        let shorter =
            std::iter::successors(without_people(stem), |stem| Some(*stem).filter(next).and_then(without_people));
        Some(shorter.last().unwrap_or(stem).trim_end_matches('族'))
    })
}

/// What people call the area with this folded name: 大理 for 大理白族自治州, 博州 too for 博尔塔拉蒙古自治州.
pub(super) fn short_forms(name: &str) -> impl Iterator<Item = String> {
    let short = short_name(name);
    let rank = name.chars().next_back().filter(|rank| ['州', '盟'].contains(rank) && short.chars().count() > 2);
    let clipped = short.chars().next().zip(rank).map(|(first, rank)| format!("{first}{rank}"));
    stems(name).map(str::to_owned).chain(clipped).chain((short == "内蒙古").then(|| "内蒙".into()))
}

/// What is left of `rest` after each word for the rank of `area` that it begins with, as in 大理州 and Jilin City.
pub(super) fn after_rank<'t>(area: &City, rest: &'t str) -> impl Iterator<Item = &'t str> {
    let common = match area.level {
        Level::Province => "省 province sheng autonomousregion",
        Level::City => "市 city shi municipality prefecture autonomousprefecture sar",
        Level::District => "市 city shi district qu county xian",
    };
    let own = ["自治区", "自治州", "自治县", "自治旗", "州", "县", "旗", "区"]
        .into_iter()
        .filter(|rank| area.name.ends_with(rank));
    common.split(' ').chain(own).filter_map(move |rank| rest.strip_prefix(rank))
}

pub(super) fn romanised(name: &str) -> String {
    let reading =
        |c| major::READINGS.iter().find(|(odd, _)| *odd == c).map(|(_, reading)| *reading).or_else(|| sound(c));
    name.chars().map(reading).collect::<Option<String>>().map_or_else(|| name.to_owned(), |latin| fold(&latin))
}
