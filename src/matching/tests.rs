//! Every name, road and number here is invented.

mod addresses;
mod keywords;
mod properties;
mod spellings;
mod stored;
mod verdicts;

use super::*;
use crate::domain::coordinates::Point;
use crate::domain::place::{Extent, Place, PlaceKind, Spot};
use crate::domain::query::Query;
use crate::domain::region::{City, Gazetteer};

fn gazetteer() -> Gazetteer {
    let districts =
        [("滨江区", "330108"), ("西湖区", "330106"), ("西湖区", "360103"), ("朝阳市", "211300"), ("朝阳区", "110105")];
    Gazetteer::major_and(districts.map(|(name, adcode)| City::coded(name, adcode)))
}

fn keyword(text: &str) -> Query {
    Query { keyword: text.into(), ..Query::default() }
}

/// A point so many metres north of the middle of town.
fn north(metres: f64) -> Point {
    Point { lng: 120.2, lat: 30.2 + metres / 111_319.5 }
}

fn spot(metres: f64) -> Spot {
    Spot { name: "somewhere".into(), point: north(metres), extent: Extent::Point }
}

fn place(name: &str, address: &str, metres: f64) -> Place {
    Place {
        id: format!("amap:{name}@{metres}"),
        name: name.into(),
        address: Some(address.into()).filter(|address: &String| !address.is_empty()),
        city: Some("杭州市".into()),
        district: Some(if metres > 8_000.0 { "滨江区" } else { "西湖区" }.into()),
        typecode: Some("050100".into()),
        location: Some(north(metres)),
        ..Place::default()
    }
}

fn town() -> Vec<Place> {
    let phone = |place: Place, numbers: &str| Place { phone: Some(numbers.into()), ..place };
    let typed = |place: Place, code: &str| Place { typecode: Some(code.into()), ..place };
    vec![
        phone(place("云边小馆(杭州星河广场店)", "云杉路8号星河广场3层", 0.0), "0571-20000001;4000000001"),
        phone(place("云边小馆(东门店)", "白桦街120号(望潮地铁站A口步行90米)", 2_000.0), "0571-20000002;0571-20000009"),
        phone(place("云边小馆(东门二店)", "白桦街480号", 2_600.0), "0571-20000009"),
        place("云边小馆(灯塔店)(暂停营业)", "海堤路1号", 5_000.0),
        place("云边小馆(青麦城A座店)", "麦田大道66号", 9_000.0),
        place("云边小馆外送(木棉店)", "木棉路3号", 6_000.0),
        typed(place("云边小馆停车场", "海堤路2号", 5_100.0), "150900"),
        typed(place("石榴记", "创业路9号", 7_000.0), "170200"),
        place("雾岭酒店·听雨轩", "雾岭路1号", 3_000.0),
        place("望月厅", "雾岭路1号雾岭酒店2层", 3_000.0),
        place("Pinecone松果咖啡(星河广场店)", "云杉路8号星河广场1层", 10.0),
        place("松果咖啡(灯塔店)", "海堤路5号", 5_050.0),
        Place { alias: Some("老码头面馆".into()), ..place("渡口人家", "渡口巷4号", 4_000.0) },
        place("半亩塘·江南菜", "荷叶路17号", 4_500.0),
        place("重庆山雀火锅(木棉店)", "木棉路30号", 6_100.0),
        place("食堂12号", "仓库路1号", 7_500.0),
        place("王记面馆(云杉路店)", "云杉路40号", 300.0),
        place("青禾拉面木棉路店", "木棉路52号", 6_200.0),
        place("青禾拉面(荷叶路店)", "荷叶路90号", 4_700.0),
    ]
}

/// Reads the codes of [`town`].
fn options() -> MatchOptions {
    let classify = |place: &Place| match place.typecode.as_deref() {
        Some("150900" | "170200") => PlaceKind::Facility,
        _ => PlaceKind::Eatery,
    };
    MatchOptions { classify, ..MatchOptions::default() }
}

fn case(query: &Query, places: Vec<Place>) -> Matcher {
    let city = City::coded("杭州市", "330100");
    let mut case = Matcher::with_options(parse(query, &gazetteer(), Some(&city)), Some(city), options());
    case.add(places);
    case
}

/// The name of the match, or the doubt.
fn outcome(case: Matcher) -> String {
    let ruling = case.finish(Vec::new());
    assert_eq!(ruling.verdict.place().is_some(), ruling.doubt.is_none());
    ruling.verdict.place().map_or_else(|| format!("{:?}", ruling.doubt.unwrap()), |place| place.name.clone())
}

/// Reports every row of a table that is wrong, not only the first.
fn assert_table<'a, T: std::fmt::Debug>(rows: impl IntoIterator<Item = (T, &'a str)>, run: impl Fn(&T) -> String) {
    let results = rows.into_iter().map(|(input, expected)| (run(&input), input, expected));
    let wrong: Vec<_> = results
        .filter(|(got, _, expected)| got != expected)
        .map(|(got, input, expected)| format!("{input:?}: {got}, not {expected}"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
