use std::sync::Mutex;

use async_trait::async_trait;

use super::*;
use crate::domain::coordinates::Point;
use crate::domain::place::Place;
use crate::domain::verdict::Status;
use crate::matching::Doubt;
use crate::sources::{PAGE_SIZE, Search};

/// Gives its places in their own order, whatever the keywords: like Amap, it always has an answer.
#[derive(Default)]
struct Town {
    places: Vec<Place>,
    landmarks: Vec<(&'static str, f64)>,
    ip_city: Option<City>,
    geocoder_is_down: bool,
    /// What the geocoder answers any text with.
    geocoder_guess: Option<&'static str>,
    searches: Mutex<Vec<Search>>,
}

#[async_trait]
impl PlaceSource for Town {
    fn name(&self) -> &'static str {
        "amap"
    }

    fn revision(&self) -> String {
        String::new()
    }

    async fn search(&self, search: &Search, _: &Context) -> Result<Vec<Place>, Failure> {
        self.searches.lock().unwrap().push(search.clone());
        let metres = |place: &Place| search.around.map_or(0.0, |centre| centre.metres_to(place.location.unwrap()));
        let found = self.places.iter().filter(|place| {
            search.city.as_ref().is_none_or(|city| city.contains(place))
                && metres(place) <= search.radius.unwrap_or_default().into()
                && (search.any_type || place.typecode.is_none())
        });
        Ok(found.skip(search.page as usize * PAGE_SIZE).take(PAGE_SIZE).cloned().collect())
    }

    async fn locate(&self, text: &str, _: Option<&City>, _: &Context) -> Result<Vec<Spot>, Failure> {
        if self.geocoder_is_down {
            return Err(Failure::new(Stage::Geocode, FailureKind::Server, "down"));
        }
        if let Some(name) = self.geocoder_guess {
            return Ok(vec![Spot { name: name.into(), point: north(0.0), extent: Extent::Point }]);
        }
        let known = self.landmarks.iter().filter(|(name, _)| *name == text);
        Ok(known.map(|(_, metres)| Spot { name: text.into(), point: north(*metres), extent: Extent::Point }).collect())
    }

    async fn ip_city(&self, _: &Context) -> Result<Option<City>, Failure> {
        Ok(self.ip_city.clone())
    }

    fn ids_per_call(&self) -> usize {
        1
    }

    async fn details(&self, _: &[String], _: &Context) -> Result<Vec<Place>, Failure> {
        Ok(Vec::new())
    }
}

fn north(metres: f64) -> Point {
    Point { lng: 120.2, lat: 30.2 + metres / 111_319.5 }
}

fn place(name: &str, city: &str, metres: f64) -> Place {
    Place {
        id: format!("amap:{name}{city}"),
        name: name.into(),
        city: Some(city.into()),
        location: Some(north(metres)),
        ..Place::default()
    }
}

/// Sixty branches, 500 m apart, the southernmost last.
fn chain() -> Vec<Place> {
    let branch = |number: u32| Place {
        phone: Some(format!("0571-200000{number:02}")),
        ..place(&format!("云边小馆(第{number}店)"), "杭州市", f64::from(number) * 500.0)
    };
    (1..=60).rev().map(branch).collect()
}

fn row(keyword: &str, city: &str) -> Query {
    Query { keyword: keyword.into(), city: Some(city.to_owned()).filter(|city| !city.is_empty()), ..Query::default() }
}

async fn judge(town: Town, query: &Query) -> (Result<MatchResult, Failure>, Vec<Search>) {
    let town = Arc::new(town);
    let ruling = Rules::new(town.clone()).judge(query, &Context::default()).await;
    (ruling, town.searches.lock().unwrap().clone())
}

fn matched(ruling: &Result<MatchResult, Failure>) -> Option<String> {
    ruling.as_ref().unwrap().verdict.place().map(|place| place.id.replace("amap:", ""))
}

#[tokio::test]
async fn a_plain_name_costs_one_search_and_is_traced() {
    let town = Arc::new(Town { places: vec![place("半亩塘", "杭州市", 0.0)], ..Town::default() });
    let context = Context::default();
    let ruling = Rules::new(town).judge(&row("请问半畝塘在哪里", "Hangzhou"), &context).await;
    assert_eq!(matched(&ruling).as_deref(), Some("半亩塘杭州市"));
    assert_eq!(ruling.unwrap().searched, ["半亩塘"]);
    assert!(
        matches!(context.take_trace().as_slice(), [Step::Parsed { .. }, Step::Candidates { ranked }] if ranked.len() == 1)
    );
}

#[tokio::test]
async fn an_unknown_city_fails_the_row_before_any_search() {
    let (ruling, searches) = judge(Town::default(), &row("半亩塘", "杭洲")).await;
    let failure = ruling.unwrap_err();
    assert_eq!((failure.kind, searches.len()), (FailureKind::UnknownCity, 0));
    assert!(failure.message.contains("杭洲"), "{failure}");
}

#[tokio::test]
async fn one_more_search_is_simpler_and_of_any_type_but_takes_no_office() {
    for (typecode, expected) in [("080304", Some("半亩塘酒吧杭州市")), ("170200", None)] {
        let places = vec![Place { typecode: Some(typecode.into()), ..place("半亩塘酒吧", "杭州市", 0.0) }];
        let (ruling, searches) = judge(Town { places, ..Town::default() }, &row("半亩塘酒吧", "杭州")).await;
        assert_eq!(matched(&ruling).as_deref(), expected);
        let asked: Vec<_> = searches.iter().map(|search| (search.keywords.as_str(), search.any_type)).collect();
        assert_eq!(asked, [("半亩塘酒吧", false), ("半亩塘", true)]);
    }
}

#[tokio::test]
async fn the_nearest_is_found_although_the_source_ranks_it_last() {
    let town = Town { places: chain(), landmarks: vec![("望潮塔", 0.0)], ..Town::default() };
    let (ruling, _) = judge(town, &row("离望潮塔最近的云边小馆", "杭州")).await;
    assert_eq!(matched(&ruling).as_deref(), Some("云边小馆(第1店)杭州市"));
    assert!(ruling.unwrap().by_distance);
}

#[tokio::test]
async fn a_page_in_order_of_distance_is_enough() {
    let town =
        Town { places: chain().into_iter().rev().collect(), landmarks: vec![("望潮塔", 0.0)], ..Town::default() };
    let (ruling, searches) = judge(town, &row("离望潮塔最近的云边小馆", "杭州")).await;
    assert_eq!((matched(&ruling).as_deref(), searches.len()), (Some("云边小馆(第1店)杭州市"), 1));
}

#[tokio::test]
async fn a_landmark_that_the_geocoder_lacks_is_searched_for() {
    let tower = Place { typecode: Some("110200".into()), ..place("望潮塔", "杭州市", 900.0) };
    let mut places = vec![place("云边小馆(南店)", "杭州市", 0.0), place("云边小馆(北店)", "杭州市", 1_000.0)];
    let query = row("离望潮塔最近的云边小馆", "杭州");

    let ruling = judge(Town { places: places.clone(), ..Town::default() }, &query).await.0.unwrap();
    assert_eq!((ruling.verdict.status, ruling.doubt), (Status::Ambiguous, Some(Doubt::LandmarkUnknown)));
    assert_eq!(
        (ruling.verdict.reason.to_string().as_str(), ruling.ranked.len()),
        ("the landmark 望潮塔 could not be located", 2)
    );

    places.push(tower);
    assert_eq!(
        matched(&judge(Town { places, ..Town::default() }, &query).await.0).as_deref(),
        Some("云边小馆(北店)杭州市")
    );
}

#[tokio::test]
async fn a_failed_geocoding_is_a_failure_and_not_an_answer() {
    let town = Town { places: chain(), geocoder_is_down: true, ..Town::default() };
    assert_eq!(judge(town, &row("云边小馆 梧桐里", "杭州")).await.0.unwrap_err().stage, Stage::Geocode);
}

#[tokio::test]
async fn a_branch_beyond_the_first_page_is_reached_by_its_place_its_address_or_its_phone() {
    let rows = [
        row("云边小馆 梧桐里", "杭州"),
        Query { address: Some("梧桐里".into()), ..row("云边小馆", "杭州") },
        Query { location: Some(north(1_520.0)), ..row("云边小馆", "杭州") },
        Query { phone: Some("20000003".into()), ..row("云边小馆", "杭州") },
    ];
    for query in rows {
        let town = Town { places: chain(), landmarks: vec![("梧桐里", 1_520.0)], ..Town::default() };
        assert_eq!(matched(&judge(town, &query).await.0).as_deref(), Some("云边小馆(第3店)杭州市"), "{query:?}");
    }
}

#[tokio::test]
async fn the_city_is_the_cell_else_the_keywords_else_only_a_preference() {
    let places = || {
        let names = [
            ("云边小馆(东门店)", "杭州市"),
            ("云边小馆(东门店)", "苏州市"),
            ("云边小馆(东门店)", "北京市"),
            ("半亩塘", "杭州市"),
            ("重庆山雀火锅", "北京市"),
            ("山雀火锅", "重庆市"),
        ];
        names.into_iter().zip(0..).map(|((name, city), at)| place(name, city, f64::from(at) * 1e5)).collect()
    };
    let rows = [
        ("云边小馆(东门店)", "杭州", Some("云边小馆(东门店)杭州市"), false),
        ("云边小馆 东门 苏州", "", Some("云边小馆(东门店)苏州市"), false),
        ("苏州云边小馆东门店", "", Some("云边小馆(东门店)苏州市"), false),
        ("云边小馆(东门店)", "", Some("云边小馆(东门店)北京市"), true),
        ("半亩塘", "", Some("半亩塘杭州市"), true),
        ("半亩塘", "苏州", None, false),
        ("苏州半亩塘", "", None, false),
        ("重庆山雀火锅", "", Some("重庆山雀火锅北京市"), true),
    ];
    for (keyword, city, expected, by_ip) in rows {
        let town = Town { places: places(), ip_city: Some(City::coded("北京市", "110000")), ..Town::default() };
        let (ruling, _) = judge(town, &row(keyword, city)).await;
        assert_eq!(matched(&ruling).as_deref(), expected, "{keyword}");
        let ruling = ruling.unwrap();
        assert_eq!(
            (ruling.city_from_ip.is_some(), ruling.verdict.reason.contains("IP location")),
            (by_ip, by_ip),
            "{keyword}"
        );
    }
}

#[tokio::test]
async fn a_places_own_coordinates_never_lose_its_match() {
    let bar = Place { typecode: Some("080304".into()), ..place("半亩塘酒吧", "杭州市", 0.0) };
    let query = Query { location: bar.location, ..row("半亩塘酒吧", "杭州") };
    let places = vec![bar, place("半亩塘面馆", "杭州市", 900.0)];
    assert_eq!(
        matched(&judge(Town { places, ..Town::default() }, &query).await.0).as_deref(),
        Some("半亩塘酒吧杭州市")
    );
}

#[tokio::test]
async fn a_geocoders_guess_is_not_measured_from() {
    let town = Town { places: chain(), geocoder_guess: Some("杭州市西湖区望潮五金店"), ..Town::default() };
    let result = judge(town, &row("离望潮国际会展中心最近的云边小馆", "杭州")).await.0.unwrap();
    assert_eq!(result.doubt, Some(Doubt::LandmarkUnknown));
}

#[tokio::test]
async fn an_alias_leads_to_a_search() {
    let (_, searches) = judge(Town::default(), &row("Starbucks(东门店)", "杭州")).await;
    let asked: Vec<_> = searches.iter().map(|search| search.keywords.as_str()).collect();
    assert_eq!(asked, ["Starbucks 东门店", "星巴克 东门店"]);
}

#[tokio::test]
async fn an_unknown_part_of_a_city_falls_back_to_the_city_and_says_so() {
    for cell in ["杭州市旧城区", "浙江省杭州市云杉镇", "杭州市市辖区"] {
        let town = Town { places: vec![place("半亩塘", "杭州市", 0.0)], ..Town::default() };
        let verdict = judge(town, &row("半亩塘", cell)).await.0.unwrap().verdict;
        assert!(verdict.place().is_some() && verdict.reason.contains("all of 杭州市 was searched"), "{cell}");
    }
}

#[tokio::test]
async fn the_only_place_in_the_ip_city_is_not_called_the_only_one() {
    let places = vec![place("半亩塘", "北京市", 0.0), place("半亩塘", "苏州市", 1e6)];
    let town = Town { places, ip_city: Some(City::coded("北京市", "110000")), ..Town::default() };
    let verdict = judge(town, &row("半亩塘", "")).await.0.unwrap().verdict;
    assert_eq!(verdict.reason.id(), Some("reason-only-place-in-city"));
}
