//! Whether running text, such as a web page, names a place's brand, branch and city.

use super::chain::same_business;
use super::name::split_name;
use crate::domain::place::{Place, split_status_mark};
use crate::domain::region::{City, Gazetteer, Level, short_name};
use crate::domain::text::{fold, fold_char, is_han, tidy};

/// Characters between a name and the end of its branch.
const MAX_BRANCH_CHARS: usize = 24;
const MAX_BARE_BRANCH_CHARS: usize = 10;

/// Endings that say what kind of shop it is, and that writers leave out.
const SHOP_KINDS: &str = "烤鸭店 火锅店 烧烤店 咖啡馆 咖啡店 私房菜 大酒店 大饭店 茶餐厅 餐厅 饭店 酒店 酒楼 酒家 菜馆 \
    餐馆 面馆 茶楼 火锅 烤鸭 烧烤 咖啡 料理 restaurant cafe";
/// What a branch's name can end in without being another branch.
const BRANCH_ENDINGS: [&str; 9] = ["店", "分", "旗舰", "购物中心", "广场", "商场", "百货", "路", "街"];
/// Before 店, these make it an ordinary word ("this shop", "old shop") and not a branch.
const NOT_A_BRANCH: &str =
    "这 那 的 是 很 了 有 在 每 各 哪 家店 家门店 家分店 探店 到店 进店 老店 小店 本店 开店 网红 连锁 宝藏 实体";
/// After a city's name, these make it a road, a cuisine or a person's origin.
const NOT_A_CITY_AFTER: &str =
    "路 街 道 东路 南路 西路 北路 中路 大厦 菜 人 味 口味 风味 话 来 过来 烤鸭 火锅 小吃 小面 拉面 炒饭 啤酒";
const NOT_A_CITY_BEFORE: [char; 5] = ['从', '自', '比', '老', '像'];

/// Whether a text speaks of this branch or city, or of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    Here,
    Elsewhere,
}

/// A restaurant as pages may call it. All its text is in [`outline`] form.
pub struct PlaceMentions<'a> {
    place: &'a Place,
    full_name: String,
    /// Longest first.
    names: Vec<String>,
    branch: Option<String>,
    /// The short names of its city and district.
    areas: Vec<String>,
    address: String,
    /// The stems of the chain's other known branches.
    other_branches: Vec<String>,
}

impl<'a> PlaceMentions<'a> {
    pub fn of(place: &'a Place) -> Self {
        let full_name = tidy(split_status_mark(&place.name).0);
        let (brand, branch) = split_name(&full_name);
        let heads = [full_name.split('(').next(), brand.split(['·', '•']).next()];
        let aliases = place.alias.iter().flat_map(|aliases| aliases.split('|'));
        let mut names: Vec<_> = heads.into_iter().flatten().chain(aliases).map(outline).collect();
        let without_kind =
            |name: &String| SHOP_KINDS.split_whitespace().find_map(|kind| name.strip_suffix(kind).map(str::to_owned));
        names.extend(names.iter().filter_map(without_kind).filter(|core| core.chars().count() > 2).collect::<Vec<_>>());
        names.retain(|name| name.chars().count() > 1);
        names.push(outline(&brand));
        names.retain(|name| !name.is_empty());
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));

        let areas = [&place.city, &place.district].into_iter().flatten().map(|area| short_name(&fold(area)).to_owned());
        let address = [&place.address, &place.business_area, &place.district].into_iter().flatten();
        Self {
            place,
            full_name: outline(&full_name),
            names,
            branch: branch.map(|branch| fold(&branch)),
            areas: areas.filter(|area| !area.is_empty()).collect(),
            address: address.map(|part| fold(part)).collect(),
            other_branches: Vec::new(),
        }
    }

    /// Learns the chain's other branches from `known`. Only then is 湖滨 in 湖滨青禾小馆 told from any other word.
    #[must_use]
    pub fn with_known_places(mut self, known: &[Place]) -> Self {
        let siblings = known.iter().filter(|other| other.id != self.place.id && same_business(self.place, other));
        let branches = siblings.filter_map(|other| split_name(&other.name).1).map(|branch| fold(&branch));
        let mut stems = Vec::new();
        for branch in branches.filter(|branch| !self.is_own_branch(branch)) {
            let stem = self.stem(&branch);
            // Writers shorten 湖滨银泰 to 湖滨.
            let short: String = stem.chars().take(2).collect();
            let is_ours = self.full_name.contains(&short) || self.address.contains(&short);
            stems.extend((!is_ours && short.chars().all(is_han)).then_some(short));
            stems.push(stem.to_owned());
        }
        stems.retain(|stem| stem.chars().count() > 1 && self.areas.first() != Some(stem));
        self.other_branches = stems;
        self
    }

    /// Whether `text` names the brand, in full or as writers shorten it.
    pub fn brand_in(&self, text: &str) -> bool {
        let text = outline(text);
        self.names.iter().any(|name| text.contains(name))
    }

    /// Which branch of the brand `text` names, if any.
    pub fn branch_in(&self, text: &str) -> Option<Mention> {
        let text = outline(text);
        if self.branch.is_some() && text.contains(&self.full_name) {
            return Some(Mention::Here);
        }
        let around_names = text.char_indices().filter_map(|(at, _)| {
            let (before, rest) = text.split_at(at);
            Some((before, self.names.iter().find_map(|name| rest.strip_prefix(name))?))
        });
        mention(around_names.filter_map(|(before, after)| match branch_at(after) {
            Some(branch) => Some(self.is_own_branch(&fold(branch))),
            None => self.ends_in_own_branch(before.trim_end_matches(['的', ')'])),
        }))
    }

    /// As [`branch_in`](Self::branch_in), for a sentence that may leave the brand out: 湖滨店有包间.
    pub fn bare_branch_in(&self, sentence: &str) -> Option<Mention> {
        let text = outline(sentence);
        let bare = text.match_indices('店').filter_map(|(at, _)| self.ends_in_own_branch(&text[..at]));
        self.branch_in(sentence).or_else(|| mention(bare))
    }

    /// Whether `text` could be about any of the chain's known branches, having neither this one's name nor its address.
    pub fn fits_other_branches(&self, text: &str) -> bool {
        if self.other_branches.is_empty() {
            return false;
        }
        let (text, address) = (fold(text), self.place.address.as_deref().map(fold));
        let own = [self.branch.as_deref().map(|own| self.stem(own)), address.as_deref()];
        let is_named = |own: &str| own.chars().count() > 1 && text.contains(own);
        !own.into_iter().flatten().any(is_named)
    }

    /// `None` unless `text` ends in a known branch. The longest wins: 城北万达 is not 万达.
    fn ends_in_own_branch(&self, text: &str) -> Option<bool> {
        let own = self.branch.iter().map(|own| (self.stem(own), true));
        let known = own.chain(self.other_branches.iter().map(|other| (other.as_str(), false)));
        let named = known.filter(|(stem, _)| stem.chars().count() > 1 && self.stem(text).ends_with(stem));
        named.max_by_key(|&(stem, is_own)| (stem.len(), is_own)).map(|(_, is_own)| is_own)
    }

    fn is_own_branch(&self, named: &str) -> bool {
        let whole = named.trim_end_matches('店');
        let named = self.stem(named);
        match &self.branch {
            // Two letters of an address, such as 西湖, may well be another branch's whole name.
            Some(own) => self.stem(own) == named || (whole.chars().count() > 2 && self.address.contains(whole)),
            None => self.address.contains(named) || self.areas.iter().any(|area| area == named) || named == "总",
        }
    }

    /// 万达 for 杭州万达广场店.
    fn stem<'t>(&self, branch: &'t str) -> &'t str {
        let trim = |text: &'t str, shorter: Option<&'t str>| shorter.filter(|rest| !rest.is_empty()).unwrap_or(text);
        let stem = BRANCH_ENDINGS.iter().fold(branch, |text, ending| trim(text, text.strip_suffix(ending)));
        self.areas.first().map_or(stem, |city| trim(stem, stem.strip_prefix(city)))
    }

    /// Which city `text` names, if any.
    pub fn city_in(&self, text: &str) -> Option<Mention> {
        self.place.city.as_ref()?;
        // A city in the restaurant's own name, as in 重庆小面, says nothing.
        let text =
            [&self.full_name].into_iter().chain(&self.names).fold(outline(text), |text, name| text.replace(name, ","));
        if self.areas.iter().any(|area| text.contains(area)) {
            return Some(Mention::Here);
        }
        let gazetteer = Gazetteer::major();
        let starts =
            text.char_indices().filter(|&(at, letter)| is_han(letter) && !text[..at].ends_with(NOT_A_CITY_BEFORE));
        let is_meant = |(city, rest): &(&City, &str)| {
            city.level == Level::City
                && !self.address.contains(&city.short_name())
                && !NOT_A_CITY_AFTER.split_whitespace().any(|word| rest.starts_with(word))
        };
        let cities = starts.flat_map(|(at, _)| gazetteer.leading(&text[at..])).filter(is_meant);
        mention(cities.map(|(city, _)| city.contains(self.place)))
    }
}

/// Here if any mention is, elsewhere if all are, and unknown if there is none.
fn mention(mentions_are_ours: impl Iterator<Item = bool>) -> Option<Mention> {
    mentions_are_ours.max().map(|ours| if ours { Mention::Here } else { Mention::Elsewhere })
}

/// The branch that `text`, which follows a restaurant's name, starts with: `(东门店)` or `东门店`.
fn branch_at(text: &str) -> Option<&str> {
    let end = text.char_indices().nth(MAX_BRANCH_CHARS).map_or(text.len(), |(at, _)| at);
    let clause = text[..end].split(',').next()?;
    let bracketed = clause.split_once('(').and_then(|(_, rest)| Some(rest.split_once(')')?.0));
    bracketed.filter(|branch| branch.ends_with('店')).or_else(|| {
        let bare = clause.split_inclusive('店').next()?;
        let stem = bare.strip_suffix('店')?;
        let is_branch = (2..=MAX_BARE_BRANCH_CHARS).contains(&stem.chars().count())
            && !NOT_A_BRANCH.split_whitespace().any(|word| bare.contains(word))
            && !SHOP_KINDS.split_whitespace().any(|kind| stem.ends_with(kind));
        is_branch.then_some(bare)
    })
}

/// Folded text that keeps its brackets, and a comma wherever a clause ends.
fn outline(text: &str) -> String {
    let letter = |letter| match letter {
        '(' | ')' => Some(letter),
        ',' | '。' | '!' | '?' | ';' | ':' | '|' | '_' | '、' | '【' | '】' => Some(','),
        _ => fold_char(letter),
    };
    tidy(text).chars().filter_map(letter).collect()
}
