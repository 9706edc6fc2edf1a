//! Whether a place, or a spot that a geocoder gave, is the landmark that was asked for.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;

use super::overlap::{is_subsequence, share_found};
use crate::domain::place::{Extent, Place, Spot, split_status_mark};
use crate::domain::text::{fold, pattern, sound};

/// The province, city and district that a geocoder puts before a name.
static AREAS: LazyLock<Regex> = LazyLock::new(|| pattern("^(?:.{2,6}?(?:省|自治区))?.{2,5}?市(?:.{1,4}?[区县市])?"));

/// Whether a place is the landmark that `text` names, and not merely something at it.
pub fn names_landmark(place: &Place, text: &str) -> bool {
    let wanted = fold(text);
    let city = place.city.as_deref().map(|city| fold(city.trim_end_matches('市'))).unwrap_or_default();
    place.aliases().chain([split_status_mark(&place.name).0]).map(fold).any(|name| {
        let rests = [name.as_str(), name.trim_start_matches(&city)].map(|name| name.strip_prefix(&wanted));
        let suffixes = ["", "地铁站", "站", "商场", "购物中心", "广场", "景区", "风景区"];
        rests.into_iter().flatten().any(|rest| suffixes.contains(&rest))
    })
}

/// Whether `spot` is related to `text`. A geocoder that does not know a name returns some other place.
pub fn answers(spot: &Spot, text: &str) -> bool {
    /// The share of the words asked for that the answer must repeat.
    const REPEATED: f64 = 0.7;
    let name = fold(&spot.name);
    let wanted = fold(text);
    let wanted = AREAS.replace(&wanted, "");
    // An answer in another script, or with no name, cannot be checked.
    name.is_empty()
        || wanted.is_empty()
        || wanted.is_ascii()
        || share_found(&wanted, &[&name]) >= REPEATED
        || is_named(&Spot { extent: Extent::Point, ..spot.clone() }, &wanted)
}

/// Whether `spot` is narrow enough to measure from, and `landmark` is its name: shortened, lengthened or misspelt.
pub fn is_named(spot: &Spot, landmark: &str) -> bool {
    let whole = fold(&spot.name);
    let wanted = fold(landmark);
    spot.extent != Extent::Region
        && [&whole, &*AREAS.replace(&whole, "")].into_iter().any(|name| resembles(name, &wanted))
}

fn resembles(name: &str, wanted: &str) -> bool {
    let length = name.chars().count();
    let wanted_length = wanted.chars().count();
    let sounds_same = |(one, other)| one == other || sound(one).is_some_and(|own| Some(own) == sound(other));
    match wanted_length.cmp(&length) {
        Ordering::Equal => length > 0 && name.chars().zip(wanted.chars()).all(sounds_same),
        // A short form keeps the first character, which tells 浙大 for 浙江大学 from 大学.
        Ordering::Less => {
            wanted_length > 1
                && 2 * wanted_length >= length
                && wanted.chars().next() == name.chars().next()
                && is_subsequence(wanted, name)
        }
        Ordering::Greater => 2 * length > wanted_length && is_subsequence(name, wanted),
    }
}

/// Whether a place is the one that a folded landmark names: 0 by its name, 1 by an alias, 2 as its metro station.
pub fn rank_as(place: &Place, wanted: &str) -> Option<usize> {
    let station =
        format!("{}地铁站", wanted.trim_end_matches('站').trim_end_matches("地铁").trim_start_matches("地铁"));
    let name = fold(&place.name);
    [name == wanted, place.aliases().any(|alias| fold(alias) == wanted), name == station].iter().position(|is| *is)
}

/// Whether a place's branch name, address or business area holds a folded landmark.
pub fn is_mentioned_by(place: &Place, wanted: &str) -> bool {
    let branch = place.name.split_once(['(', '（']).map(|(_, branch)| branch);
    let texts = [branch, place.address.as_deref(), place.business_area.as_deref()];
    texts.into_iter().flatten().any(|text| fold(text).contains(wanted))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::coordinates::Point;

    fn spot(name: &str, extent: Extent) -> Spot {
        Spot { name: name.into(), point: Point { lng: 120.1, lat: 30.2 }, extent }
    }

    #[test]
    fn a_landmark_may_be_shortened_lengthened_or_misspelt() {
        for name in ["白鹭湾公园", "浙江省杭州市西湖区白鹭湾公园"] {
            for landmark in ["白鹭公园", "白鹭湾公园南门", "白露湾公园"] {
                assert!(is_named(&spot(name, Extent::Point), landmark), "{name} {landmark}");
            }
        }
    }

    #[test]
    fn a_shared_word_or_district_does_not_make_a_spot_the_landmark() {
        let pairs = [
            ("杭州市西湖区星澜广场", "西湖区"),
            ("杭州市西湖区星澜广场", "月湾广场"),
            ("云杉东站", "云杉西站"),
            ("云杉公园", "公园"),
            ("云杉", "云杉秘密基地"),
        ];
        for (name, landmark) in pairs {
            assert!(!is_named(&spot(name, Extent::Point), landmark), "{name} {landmark}");
        }
        assert!(!is_named(&spot("云杉区", Extent::Region), "云杉区"));
    }
}
