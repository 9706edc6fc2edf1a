//! Finds a city inside a keyword, and tells it from one in a brand or a road.

use super::vocabulary::continues_road;
use crate::domain::region::{City, Gazetteer, Level};
use crate::domain::text::fold;

/// Takes a city that is plainly meant as one out of `text`: a word of its own, or written with its 市.
pub fn take_city(text: &str, gazetteer: &Gazetteer, given: Option<&City>) -> Option<(City, String)> {
    let words: Vec<_> = text.split([' ', ',', '/', '-']).filter(|word| !word.is_empty()).collect();
    let agrees = |city: &City| {
        city.level == Level::City && given.is_none_or(|given| city.encloses(given) || given.encloses(city))
    };
    if words.len() > 1 {
        // Amid other Latin words, a city's name is a part of a brand more often than not.
        let stands_alone = |at: usize, word: &str| {
            !word.is_ascii() || (at + 1 == words.len() && !word.bytes().any(|b| b.is_ascii_digit()))
        };
        for (at, word) in words.iter().enumerate().rev().filter(|(at, word)| stands_alone(*at, word)) {
            let is_plain =
                |city: &City| given.is_some() || word.ends_with('市') || !is_ordinary_word(city, gazetteer, word);
            if let Some(city) = gazetteer.find(word).filter(|city| agrees(city) && is_plain(city)) {
                let rest = words.iter().enumerate().filter(|(other, _)| *other != at).map(|(_, word)| *word);
                return Some((city, rest.collect::<Vec<_>>().join(" ")));
            }
        }
    }
    let text = text.strip_prefix('在').unwrap_or(text);
    let ends = text.char_indices().take(12).filter(|(_, c)| matches!(c, '市' | '的'));
    ends.map(|(at, c)| text.split_at(at + c.len_utf8())).find_map(|(start, rest)| {
        let city = gazetteer.find(start.trim_end_matches('的')).filter(agrees)?;
        let rest = rest.trim_start_matches(['的', ' ']);
        (rest.chars().count() > 1 && !rest.starts_with(['场', '民', '井'])).then(|| (city, rest.to_owned()))
    })
}

/// A district that a word of `text` starts with, written with its 区 or 县, unless several in `city` or anywhere have that name.
pub fn named_district(text: &str, gazetteer: &Gazetteer, city: Option<&City>) -> Option<City> {
    text.split(' ').filter(|word| word.contains(['区', '县'])).map(fold).find_map(|word| {
        let mut found = gazetteer.leading(&word).into_iter().filter(|(area, rest)| {
            let is_in_full = word.strip_prefix(&area.name) == Some(rest);
            is_in_full
                && area.level == Level::District
                && area.name.chars().count() > 2
                && city.is_none_or(|city| city.encloses(area))
        });
        found.next().filter(|_| found.next().is_none()).map(|(district, _)| district.clone())
    })
}

/// The district of `city` among the `areas` that an address begins with.
pub fn district_in(areas: &[String], gazetteer: &Gazetteer, city: Option<&City>) -> Option<City> {
    let mut named = areas.iter().flat_map(|area| gazetteer.spelled(area));
    named.find(|area| area.level == Level::District && city.is_some_and(|city| city.encloses(area))).cloned()
}

/// The city of such a district.
pub fn city_of_district(text: &str, gazetteer: &Gazetteer) -> Option<City> {
    gazetteer.find(&named_district(text, gazetteer, None)?.parent?)
}

/// The city that an address begins with.
pub fn city_of_address(address: &str, gazetteer: &Gazetteer) -> Option<City> {
    let address = address.replace(' ', "");
    take_city(&address, gazetteer, None).map(|(city, _)| city).or_else(|| city_of_district(&address, gazetteer))
}

/// A city at the start or end of `text`, as in 重庆小面. Only the places found can show whether it is a location.
pub fn glued_city(text: &str, gazetteer: &Gazetteer) -> Option<City> {
    let folded = fold(text);
    if folded.starts_with(|c: char| c.is_ascii()) && folded.ends_with(|c: char| c.is_ascii()) {
        return None;
    }
    let is_city = |area: &City| area.level == Level::City && !is_ordinary_word(area, gazetteer, &area.short_name());
    let leading = |text: &str| {
        let found = gazetteer.leading(text).into_iter().filter(|_| !text.starts_with(|c: char| c.is_ascii()));
        let outside_roads = found.filter(|(_, rest)| !rest.is_empty() && !continues_road(rest));
        outside_roads.map(|(area, _)| area).find(|area| is_city(area)).cloned()
    };
    let after_province = gazetteer.leading(&folded).into_iter().find(|(area, _)| area.level == Level::Province);
    let trailing = || {
        let endings =
            folded.char_indices().skip(2).filter_map(|(at, _)| folded.get(at..)).filter(|end| !end.is_ascii());
        endings.flat_map(|end| gazetteer.spelled(end)).find(|area| is_city(area)).cloned()
    };
    leading(&folded).or_else(|| leading(after_province?.1)).or_else(trailing)
}

/// Whether a city shares its name with a district elsewhere, or with parks and squares in every city.
fn is_ordinary_word(city: &City, gazetteer: &Gazetteer, word: &str) -> bool {
    let is_major = Gazetteer::major().spelled(&city.name).next().is_some();
    matches!(word, "中山" | "北海") || (!is_major && gazetteer.spelled(word).any(|area| !city.encloses(area)))
}
