//! Whether what a row says really disagrees with its place, or only says the same in another way. No I/O.

use crate::domain::coordinates::{Datum, Point};
use crate::domain::difference::{DifferenceKind, Field};
use crate::domain::layout::in_datum;
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::domain::text::{fold, tidy};
use crate::matching::edits::{Part, points_away};
use crate::matching::names::address::{Address, AddressFit, split_directions};
use crate::matching::names::keyword::parse_offline;
use crate::matching::names::overlap::{holds, is_homophone, is_subsequence};
use crate::matching::names::phone::{own_numbers, same_number};
use crate::matching::names::{same_business, same_name, split_name};
use crate::matching::{Agreement, compare};

/// Metres by which two maps' points for one shop may lie apart, as at the two ends of a mall.
const SAME_POSITION: f64 = 200.0;
/// Metres within which a point that is read in another datum is the place's. The datums lie 300 m and more apart.
const SAME_IN_OTHER_DATUM: f64 = 100.0;
/// The characters that tell a brand, before the words for its kind.
const BRAND_HEAD: usize = 2;
const MIN_PHONE_DIGITS: usize = 5;
/// Words by which an address points to the shop from somewhere else.
const DIRECTIONS: [&str; 7] = ["附近", "对面", "隔壁", "旁", "交叉口", "路口", "0米"];

/// `yours` is the field as typed, and `says` is how it was read. The place has this fact.
pub fn judge(field: Field, yours: &str, says: &Query, place: &Place, datum: Datum) -> Option<DifferenceKind> {
    // Digits that could not be read, such as half a point, are still someone's. Zeros are a column's default.
    let has_digits = yours.contains(|digit: char| digit.is_numeric() && digit != '0');
    let differs = match (field, &says.address, &says.phone, says.location) {
        (Field::Name, ..) => is_other_name(says, place),
        (Field::Address, Some(address), ..) => is_other_address(address, says, place),
        (Field::Phone, _, Some(phone), _) if phone != "0" => is_other_phone(phone, place.phone.as_deref()?),
        (Field::Coordinates, .., Some(point)) => likeliest_datum(point, datum, place.location?).is_none(),
        (Field::Phone | Field::Coordinates, ..) if has_digits => true,
        _ => return Some(DifferenceKind::Blank),
    };
    differs.then_some(DifferenceKind::Differs)
}

/// Another brand, or another branch. A name without its branch or its tagline, or within a sentence, is neither.
fn is_other_name(says: &Query, place: &Place) -> bool {
    if same_name(&says.keyword, &place.name) {
        return false;
    }
    let named = Query { keyword: says.keyword.clone(), city: says.city.clone(), ..Query::default() };
    let brand = parse_offline(&named).brand_words();
    let is_within = |short: &str, long: &str| is_subsequence(&fold(short), &fold(long));
    let is_other_brand = match compare(&named, place).iter().find(|it| it.aspect == "name").map(|it| it.agreement) {
        Some(Agreement::Agrees) | None => false,
        _ if is_within(&brand, &place.name) || is_within(&split_name(&place.name).0, &says.keyword) => false,
        _ if place.aliases().any(|alias| same_name(alias, &brand)) => false,
        _ if is_homophone(&fold(&brand), &fold(&split_name(&place.name).0)) => false,
        Some(Agreement::Similar) => brand.is_ascii() == split_name(&place.name).0.is_ascii(),
        Some(Agreement::Differs) => !same_business(&Place::named(&brand), place),
    };
    // Each platform words a shop's kind and labels its branch in its own way. At one address, those say nothing.
    let has_its_address =
        place.address.is_some() && says.address.as_ref().is_some_and(|address| !is_other_address(address, says, place));
    if has_its_address {
        let head: String = fold(&place.name).chars().take(BRAND_HEAD).collect();
        return is_other_brand && !fold(&says.keyword).contains(&head);
    }
    is_other_brand || points_away(Part::Keyword, &named, place) == Some(true)
}

/// Another city, road, house or floor. An address that only says more or less than the place's is none of these.
fn is_other_address(address: &str, says: &Query, place: &Place) -> bool {
    let (mine, theirs) = (Address::new(address), Address::new(place.address.as_deref().unwrap_or_default()));
    if fold(&mine.text) == fold(&theirs.text) {
        return false;
    }
    let agreement = mine.agreement(&theirs, "", &[]);
    let (my_street, their_street) = (mine.street(), theirs.street());
    let [(my_road, my_number), (their_road, their_number)] = [&my_street, &their_street].map(|it| road_and_number(it));
    let is_other_floor = agreement.other_floor && agreement.fit >= AddressFit::Building;
    let have_numbers = mine.has_number() && theirs.has_number();
    let is_one_road = my_road.ends_with(their_road) || their_road.ends_with(my_road);
    let is_rough =
        [&mine, &theirs].iter().any(|it| DIRECTIONS.iter().any(|word| split_directions(&it.text).0.contains(word)));
    match (have_numbers, is_one_road) {
        _ if is_in_other_city(address, says, place) => true,
        // A shop with two doors is listed as 云杉路18、20号.
        (true, true) if holds(&theirs.text, my_number) || holds(&mine.text, their_number) => is_other_floor,
        (true, true) if !is_rough => {
            // A mall has several house numbers, far apart.
            let is_one_mall = agreement.other_number && agreement.fit >= AddressFit::Building;
            is_other_floor || !is_one_mall && agreement.fit < AddressFit::Door
        }
        (false, _) if is_rough => false,
        _ => is_other_floor || points_away(Part::Address, says, place) == Some(true),
    }
}

fn is_in_other_city(address: &str, says: &Query, place: &Place) -> bool {
    let cell = Query { keyword: says.keyword.clone(), address: Some(address.into()), ..Query::default() };
    parse_offline(&cell).city.is_some_and(|city| place.city.is_some() && !city.contains(place))
}

fn road_and_number(street: &str) -> (&str, &str) {
    let street = street.trim_end_matches('号');
    street.split_at(street.trim_end_matches(|digit: char| digit.is_ascii_digit()).len())
}

/// Whether none of the numbers in `yours` is among those in `found`.
fn is_other_phone(yours: &str, found: &str) -> bool {
    // Hotlines are no evidence for a branch, and so are not among a cell's own numbers.
    let numbers = |cell: &str| {
        let cell = tidy(cell).replace("+86", "");
        let parts = cell.split(|c: char| !(c.is_ascii_digit() || " -()".contains(c)));
        let digits = parts.map(|part| part.replace(|c: char| !c.is_ascii_digit(), ""));
        digits.filter(|digits| digits.len() >= MIN_PHONE_DIGITS).chain(own_numbers(&cell)).collect::<Vec<_>>()
    };
    // Digits beyond a whole number are an extension, or a second number.
    let is_same = |one: &str, other: &str| same_number(one, other) || one.len() >= 10 && other.contains(one);
    let (mine, theirs) = (numbers(yours), numbers(found));
    !mine.is_empty()
        && !mine.iter().any(|mine| theirs.iter().any(|theirs| is_same(mine, theirs) || is_same(theirs, mine)))
}

/// The datum in which the numbers that were read as `read_as` to give `point` lie at `place`. `None` if there is none.
pub fn likeliest_datum(point: Point, read_as: Datum, place: Point) -> Option<Datum> {
    let (lng, lat) = in_datum(point, read_as);
    let fits =
        |datum: &Datum| Point::new(lng, lat, *datum).is_some_and(|it| it.metres_to(place) <= SAME_IN_OTHER_DATUM);
    if point.metres_to(place) <= SAME_POSITION {
        return Some(read_as);
    }
    [Datum::Gcj02, Datum::Wgs84, Datum::Bd09].into_iter().find(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place() -> Place {
        Place {
            alias: Some("Green Grain".into()),
            city: Some("杭州市".into()),
            district: Some("西湖区".into()),
            address: Some("云杉路18号星澜广场4层(栖霞桥地铁站A口步行90米)".into()),
            phone: Some("0571-00000001;13800001111;4000000004".into()),
            location: Some(Point { lng: 120.2, lat: 30.2 }),
            ..Place::named("青禾小馆(星澜广场店)")
        }
    }

    fn kind(field: Field, yours: &str) -> Option<DifferenceKind> {
        let mut says = Query { keyword: "青禾小馆".into(), city: Some("杭州".into()), ..Query::default() };
        let text = Some(yours.to_owned()).filter(|text| !text.is_empty());
        match field {
            Field::Name => says.keyword = yours.into(),
            Field::Address => says.address = text,
            Field::Phone => says.phone = text,
            Field::Coordinates => says.location = Point::parse(yours, Datum::Gcj02).filter(|point| point.lng > 0.0),
        }
        judge(field, yours, &says, &place(), Datum::Gcj02)
    }

    #[test]
    fn another_way_of_saying_the_same_is_no_difference() {
        let shifted = [Datum::Wgs84, Datum::Bd09].map(|datum| in_datum(place().location.unwrap(), datum));
        let shifted = shifted.map(|(lng, lat)| format!("{lng},{lat}"));
        let same: [(Field, &[&str]); 4] = [
            (
                Field::Name,
                &[
                    "青禾小馆",
                    "青禾小館（星瀾廣場店）",
                    "星澜广场的青禾小馆",
                    "青禾小馆 云杉路店",
                    "青禾",
                    "清禾小馆",
                    "Green Grain",
                ],
            ),
            (
                Field::Address,
                &[
                    "浙江省杭州市西湖区云杉路十八号",
                    "云杉路１８号４楼",
                    "星澜广场",
                    "云杉路",
                    "云杉路16-18号",
                    "云杉路60号星澜广场",
                    "云杉路22号对面",
                    "白鹭湾路口往北50米",
                ],
            ),
            (
                Field::Phone,
                &["00000001", "+86 571 0000 0001", "(0571)00000001转8", "138 0000 1111", "400-000-0004", "问店长"],
            ),
            (Field::Coordinates, &["120.2005,30.2", &shifted[0], &shifted[1]]),
        ];
        let all = same.iter().flat_map(|(field, cells)| cells.iter().map(|cell| (*field, *cell)));
        assert_eq!(all.filter(|(field, cell)| kind(*field, cell).is_some()).collect::<Vec<_>>(), []);
    }

    #[test]
    fn at_one_address_only_another_brand_is_another_name() {
        let differs = |keyword: &str| {
            let says = Query { keyword: keyword.into(), address: Some("云杉路18号-3".into()), ..Query::default() };
            judge(Field::Name, keyword, &says, &place(), Datum::Gcj02).is_some()
        };
        assert_eq!(
            ["青禾饭店", "杭州青禾餐饮店", "青禾小馆(白鹭湾店)", "赤岩火锅"].map(differs),
            [false, false, false, true]
        );
    }

    #[test]
    fn what_is_blank_or_says_something_else_is_one() {
        use DifferenceKind::{Blank, Differs};
        for (field, cell, expected) in [
            (Field::Name, "赤岩火锅", Differs),
            (Field::Name, "青禾烧烤", Differs),
            (Field::Name, "青禾小馆(白鹭湾店)", Differs),
            (Field::Address, "", Blank),
            (Field::Address, "白鹭湾路6号", Differs),
            (Field::Address, "云杉路20号", Differs),
            (Field::Address, "上海市云杉路18号", Differs),
            (Field::Address, "云杉路500号", Differs),
            (Field::Address, "云杉路18号星澜广场2层", Differs),
            (Field::Phone, "", Blank),
            (Field::Phone, "0571-00000002", Differs),
            (Field::Phone, "13900002222", Differs),
            (Field::Phone, "400-000-0005", Differs),
            (Field::Coordinates, "0,0", Blank),
            (Field::Coordinates, "120.2,", Differs),
            (Field::Coordinates, "120.2,30.204", Differs),
        ] {
            assert_eq!(kind(field, cell), Some(expected), "{cell}");
        }
    }
}
