//! Whether a spot that a model had located is the landmark that the row names.

use std::cmp::Ordering;
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::place::{Extent, Spot};
use crate::domain::text::{fold, pattern, sound};

/// The province, city and district that a geocoder puts before a name.
static AREAS: LazyLock<Regex> = LazyLock::new(|| pattern("^(?:.{2,6}?(?:省|自治区))?.{2,5}?市(?:.{1,4}?[区县市])?"));

/// Whether `spot` is narrow enough to measure from, and `landmark` is its name: shortened, lengthened or misspelt.
pub fn is_named(spot: &Spot, landmark: &str) -> bool {
    let (whole, wanted) = (fold(&spot.name), fold(landmark));
    spot.extent != Extent::Region
        && [&whole, &*AREAS.replace(&whole, "")].into_iter().any(|name| resembles(name, &wanted))
}

fn resembles(name: &str, wanted: &str) -> bool {
    let (name, wanted): (Vec<_>, Vec<_>) = (name.chars().collect(), wanted.chars().collect());
    let sounds_same = |(&one, &other)| one == other || sound(one).is_some_and(|own| Some(own) == sound(other));
    match wanted.len().cmp(&name.len()) {
        Ordering::Equal => !name.is_empty() && name.iter().zip(&wanted).all(sounds_same),
        // A short form keeps the first character, which tells 浙大 for 浙江大学 from 大学.
        Ordering::Less => {
            wanted.len() > 1
                && 2 * wanted.len() >= name.len()
                && wanted.first() == name.first()
                && is_within(&wanted, &name)
        }
        Ordering::Greater => 2 * name.len() > wanted.len() && is_within(&name, &wanted),
    }
}

/// Whether `longer` has all the characters of `shorter`, in their order.
fn is_within(shorter: &[char], longer: &[char]) -> bool {
    let mut rest = longer.iter();
    shorter.iter().all(|letter| rest.any(|other| other == letter))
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
