//! Cities, and the many ways people write them.

mod major;
mod spellings;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

pub use self::spellings::short_name;
use self::spellings::{COUNTRY, after_rank, romanised, short_forms};
use super::place::Place;
use super::text::fold;

/// Provinces that are one city each.
const MUNICIPALITIES: [&str; 6] = ["11", "12", "31", "50", "81", "82"];
/// No area's name is longer, in any spelling.
const LONGEST_NAME: usize = 24;
/// A country, a province, a city and a district, and one of them twice.
const MAX_WORDS: usize = 5;

/// The rank of an area.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Municipalities such as 北京市 too.
    #[default]
    City,
    Province,
    /// Counties and county-level cities too.
    District,
}

/// An area that searches can be limited to: mostly a city, sometimes a district or a province.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct City {
    pub name: String,
    /// Six digits. `None` when the source knows the area by name alone.
    pub adcode: Option<String>,
    pub level: Level,
    /// The city that a district lies in.
    pub parent: Option<String>,
}

impl City {
    /// A city known by its name alone.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// An area whose level follows from its adcode.
    pub fn coded(name: &str, adcode: &str) -> Self {
        let level = match adcode {
            _ if !is_adcode(adcode) => return Self::named(name),
            _ if adcode.ends_with("0000") && !is_in_municipality(adcode) => Level::Province,
            _ if adcode.ends_with("00") => Level::City,
            _ => Level::District,
        };
        Self { name: name.to_owned(), adcode: Some(adcode.to_owned()), level, parent: None }
    }

    /// A district known by its name or its adcode alone.
    pub fn district_named(name: &str) -> Self {
        Self { level: Level::District, ..Self::coded(name, name) }
    }

    /// Whether the place lies in this district. `None` if its own is not known.
    pub fn is_district_of(&self, place: &Place) -> Option<bool> {
        let code = place.adcode.as_ref().filter(|code| is_adcode(code) && !code.ends_with("00"));
        let by_code = self.adcode.as_ref().zip(code).map(|(own, code)| own == code);
        let is_named =
            |name: &String| same_area(&self.name, name) || fold(&self.name).contains(short_name(&fold(name)));
        by_code.max(place.district.as_ref().map(is_named))
    }

    /// Whether the place may lie here. A place with no city passes.
    pub fn contains(&self, place: &Place) -> bool {
        self.covers(place.adcode.as_deref(), place.city.as_deref(), place.district.as_deref())
    }

    /// The same for anything that has an adcode, a city or a district.
    pub fn covers(&self, adcode: Option<&str>, city: Option<&str>, district: Option<&str>) -> bool {
        if let Some((prefix, adcode)) = self.prefix().zip(adcode.filter(|code| is_adcode(code))) {
            // A place that is coded only down to its city may lie in any of its districts.
            return adcode.starts_with(prefix) || prefix.starts_with(code_prefix(adcode));
        }
        let Some(city) = city else { return true };
        match (self.level, district) {
            _ if same_area(&self.name, city) => true,
            (Level::Province, _) => {
                let known = Gazetteer::major().find(city).and_then(|city| city.adcode);
                known.zip(self.prefix()).is_none_or(|(adcode, prefix)| adcode.starts_with(prefix))
            }
            (Level::City, _) => self.adcode.is_none() && district.is_some_and(|name| same_area(&self.name, name)),
            (Level::District, _) => {
                self.parent.as_ref().is_none_or(|parent| same_area(parent, city))
                    && district.is_none_or(|name| same_area(&self.name, name))
            }
        }
    }

    /// The name without 市, 省 or 区, folded.
    pub fn short_name(&self) -> String {
        short_name(&fold(&self.name)).to_owned()
    }

    /// The adcode of the whole city, for services that know nothing smaller.
    pub fn city_adcode(&self) -> Option<String> {
        self.adcode.as_deref().map(city_adcode)
    }

    /// Whether `inner` is this area or a part of it.
    pub fn encloses(&self, inner: &Self) -> bool {
        match self.prefix().zip(inner.prefix()) {
            Some((outer, inner)) => inner.starts_with(outer),
            None => same_area(&self.name, inner.parent.as_deref().unwrap_or(&inner.name)) || self == inner,
        }
    }

    fn prefix(&self) -> Option<&str> {
        self.adcode.as_deref().map(code_prefix)
    }
}

/// One way to read a city cell.
#[derive(Clone, Copy, Default)]
struct Reading<'a> {
    innermost: Option<&'a City>,
    words: usize,
    /// How many of the words are not an area's full name.
    short_forms: usize,
    /// How many name an area again. 吉林吉林 more likely means the city within the province.
    repeats: usize,
}

/// The areas that a source knows, by every spelling.
#[derive(Debug, Default)]
pub struct Gazetteer {
    areas: Vec<City>,
    by_spelling: HashMap<String, Vec<u32>>,
}

impl Gazetteer {
    pub fn new(areas: impl IntoIterator<Item = City>) -> Self {
        let mut known = Self::default();
        areas.into_iter().for_each(|area| known.add(area));
        known
    }

    /// The provinces and the largest cities.
    pub fn major() -> Arc<Self> {
        static MAJOR: LazyLock<Arc<Gazetteer>> = LazyLock::new(|| Arc::new(Gazetteer::new(major_areas())));
        Arc::clone(&MAJOR)
    }

    /// The major areas, and these besides.
    pub fn major_and(areas: impl IntoIterator<Item = City>) -> Self {
        Self::new(major_areas().chain(areas))
    }

    fn add(&mut self, mut area: City) {
        let name = fold(&area.name);
        // Amap puts a layer such as 北京城区 (110100) between a municipality and its districts.
        let is_layer = |code: &str| is_in_municipality(code) && code.ends_with("00") && !code.ends_with("0000");
        let is_known = |old: &City| match (&old.adcode, &area.adcode) {
            (Some(old), Some(new)) => old == new,
            _ => {
                old.level == area.level
                    && (area.level != Level::District || old.encloses(&area) || old.parent == area.parent)
            }
        };
        if name.is_empty()
            || area.adcode.as_deref().is_some_and(is_layer)
            || self.spelled(short_name(&name)).any(is_known)
        {
            return;
        }
        if area.level == Level::District && area.parent.is_none() {
            area.parent = area.city_adcode().and_then(|code| Some(self.spelled(&code).next()?.name.clone()));
        }
        let short = short_name(&name);
        let mut spellings = vec![name.clone(), romanised(short)];
        spellings.extend(short_forms(&name));
        spellings.extend(major::EXONYMS.iter().filter(|(name, _)| *name == short).map(|(_, word)| (*word).to_owned()));
        spellings.extend(area.adcode.clone());
        if area.level == Level::City {
            spellings.extend(area.prefix().filter(|prefix| prefix.len() == 2).map(|prefix| format!("{prefix}0100")));
        }
        spellings.sort();
        spellings.dedup();
        for spelling in spellings {
            self.by_spelling.entry(spelling).or_default().push(self.areas.len() as u32);
        }
        self.areas.push(area);
    }

    pub fn areas(&self) -> &[City] {
        &self.areas
    }

    /// The areas that go by exactly this folded word.
    pub fn spelled(&self, word: &str) -> impl Iterator<Item = &City> + use<'_> {
        self.by_spelling.get(word).into_iter().flatten().filter_map(|index| self.areas.get(*index as usize))
    }

    /// The area that a city cell names. `None` when there is none, or several that nothing tells apart.
    ///
    /// A full name wins over a short form, and a short form that several levels share means the highest.
    pub fn find(&self, text: &str) -> Option<City> {
        // A spreadsheet may have made a number of an adcode.
        let folded = fold(text.trim().trim_end_matches(".0"));
        let mut readings = Vec::new();
        if folded.chars().count() <= 4 * LONGEST_NAME {
            self.read(&folded, Reading::default(), &mut readings);
        }
        let is_major = |area: &City| area.adcode.as_ref().is_some_and(|code| Self::major().spelled(code).count() > 0);
        let rank = |reading: &Reading| {
            let standing = reading.innermost.map(|area| (area.level != Level::Province, area.level, !is_major(area)));
            (reading.words, reading.short_forms, reading.repeats, standing)
        };
        let best = readings.iter().min_by_key(|reading| rank(reading))?;
        let is_rival = |other: &Reading| other.innermost != best.innermost && rank(other) == rank(best);
        best.innermost.filter(|_| !readings.iter().any(is_rival)).cloned()
    }

    /// The district that a district cell names within `city`. `None` for one that is not listed, as when it was abolished.
    pub fn district(&self, cell: &str, city: Option<&City>) -> Option<City> {
        let text = city.map_or_else(|| cell.to_owned(), |city| format!("{} {cell}", city.name));
        let is_district = |area: &City| area.level == Level::District;
        // Without a city, 西湖区 is any of the districts of that name.
        let shared =
            || (city.is_none() && self.spelled(&fold(cell)).any(is_district)).then(|| City::district_named(cell));
        self.find(&text).or_else(|| self.find_enclosing(&text)).or_else(shared).filter(is_district)
    }

    /// The city or district that a cell begins with, when what follows is unknown: an abolished district, a town, 市辖区.
    pub fn find_enclosing(&self, text: &str) -> Option<City> {
        let folded = fold(text);
        let is_subdivision = |rest: &str| {
            rest.chars().count() > 1 && (rest.ends_with(['区', '县', '镇', '乡', '村']) || rest.ends_with("街道"))
        };
        let cuts: Vec<_> = beginnings(&folded).filter(|(_, rest)| is_subdivision(rest)).collect();
        cuts.into_iter().rev().find_map(|(start, _)| self.find(start).filter(|area| area.level != Level::Province))
    }

    /// Collects each way to read `rest` as areas that lie within one another, in any order.
    fn read<'a>(&'a self, rest: &str, so_far: Reading<'a>, found: &mut Vec<Reading<'a>>) {
        if rest.is_empty() {
            return found.push(so_far);
        }
        if so_far.words == MAX_WORDS {
            return;
        }
        let so_far = Reading { words: so_far.words + 1, ..so_far };
        if let Some(after) = COUNTRY.iter().find_map(|word| rest.strip_prefix(word)) {
            self.read(after, so_far, found);
        }
        for (word, after) in beginnings(rest) {
            for area in self.spelled(word) {
                let innermost = match so_far.innermost {
                    Some(known) if area.encloses(known) => known,
                    Some(known) if !known.encloses(area) => continue,
                    _ => area,
                };
                let reading = Reading {
                    innermost: Some(innermost),
                    short_forms: so_far.short_forms + usize::from(word != fold(&area.name)),
                    repeats: so_far.repeats + usize::from(so_far.innermost == Some(area)),
                    ..so_far
                };
                after_rank(area, after).chain([after]).for_each(|after| self.read(after, reading, found));
            }
        }
    }

    /// The areas whose name begins the folded `text`, longest name first, each with what follows it.
    pub fn leading<'a, 't>(&'a self, text: &'t str) -> Vec<(&'a City, &'t str)> {
        let named = beginnings(text).flat_map(|(word, rest)| self.spelled(word).map(move |area| (area, rest)));
        let mut found: Vec<_> = named.collect();
        found.sort_by_key(|(area, rest)| (rest.len(), area.level));
        found
    }
}

fn beginnings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.char_indices().take(LONGEST_NAME).skip(1).map(|(at, c)| text.split_at(at + c.len_utf8()))
}

fn major_areas() -> impl Iterator<Item = City> {
    major::AREAS.split_whitespace().map(|entry| {
        let (code, name) = entry.split_at(entry.bytes().take_while(u8::is_ascii_digit).count());
        City::coded(name, &format!("{code:0<6}"))
    })
}

fn is_adcode(text: &str) -> bool {
    text.len() == 6 && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_in_municipality(adcode: &str) -> bool {
    MUNICIPALITIES.iter().any(|prefix| adcode.starts_with(prefix))
}

/// The digits that every code below this one starts with. Adcodes and typecodes both have three levels of two digits.
pub fn code_prefix(code: &str) -> &str {
    code.strip_suffix("0000").or_else(|| code.strip_suffix("00")).unwrap_or(code)
}

/// The adcode of the city that an adcode lies in.
pub fn city_adcode(adcode: &str) -> String {
    // A third digit of 9 marks a county that its province governs directly.
    let digits = match adcode.as_bytes().get(2) {
        _ if is_in_municipality(adcode) => 2,
        Some(b'9') => 6,
        _ => 4,
    };
    format!("{:0<6}", adcode.get(..digits).unwrap_or(adcode))
}

/// Whether two names are one area's, as 杭州 and 浙江省杭州市 and Hangzhou are.
fn same_area(one: &str, other: &str) -> bool {
    if one == other {
        return true;
    }
    let plain = |name: &str| {
        if let Some(city) = Gazetteer::major().find(name) {
            return city.short_name();
        }
        let folded = fold(name.split(',').next().unwrap_or(name));
        let after_province = folded.rsplit_once('省').map(|(_, city)| city).filter(|city| !city.is_empty());
        short_name(after_province.unwrap_or(&folded)).to_owned()
    };
    let (one, other) = (plain(one), plain(other));
    one == other || (one.is_ascii() != other.is_ascii() && romanised(&one) == romanised(&other))
}
