use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tempfile::NamedTempFile;

use super::*;
use crate::domain::coordinates::Point;
use crate::sources::{Extent, FOOD_TYPES};

const TOWN: &str = "\
id,name,address,typecode,city,district,adcode,lng,lat,rating,cost,tel
1,云边小馆(东门店),白桦街120号,050100,杭州市,西湖区,330106,120.2,30.22,4.5,¥88,0571-20000001
2,云边小馆(星河广场店),云杉路8号星河广场,50100,杭州市,滨江区,330108,120.2,30.2,0.0,[],
3,云边小馆(东门店),江边路1号,050100,丽水市,莲都区,331102,119.9,28.4,,,
4,云边小馆停车场,白桦街122号,150900,杭州市,西湖区,330106,120.2,30.221,,,
5,望潮(地铁站),1号线,150500,杭州市,西湖区,330106,120.21,30.21,,,
6,云边小馆(无名店),,,,,,120.2,30.3,,,
";

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(file.path(), content).unwrap();
    file
}

fn load(content: impl AsRef<[u8]>) -> LocalPlaces {
    LocalPlaces::load(file(content).path(), "t", None, FOOD_TYPES).unwrap()
}

fn first(content: impl AsRef<[u8]>) -> Place {
    load(content).table.get(0, "local:t").unwrap()
}

fn words(keywords: &str) -> Search {
    Search { keywords: keywords.into(), ..Search::default() }
}

async fn ids(source: &LocalPlaces, search: Search) -> String {
    let places = source.search(&search, &Context::default()).await.unwrap();
    places.iter().map(Place::source_id).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn facts_are_the_files_and_can_be_read_again_by_id() {
    let wanted = ["local:t:1", "local:t:2", "local:t:99", "local:other:3"].map(String::from);
    let places = load(TOWN).details(&wanted, &Context::default()).await.unwrap();
    let facts: Vec<_> =
        places.iter().map(|p| (p.id.as_str(), p.rating, p.price, p.phone.as_deref(), p.typecode.as_deref())).collect();
    assert_eq!(
        facts,
        [
            ("local:t:1", Some(4.5), Some(88.0), Some("0571-20000001"), Some("050100")),
            ("local:t:2", None, None, None, Some("050100"))
        ]
    );
    assert_eq!(places[0].location, Some(Point { lng: 120.2, lat: 30.22 }));
}

#[tokio::test]
async fn a_city_limits_the_search_in_any_spelling_and_a_place_without_one_passes() {
    let without_adcodes = TOWN.replace("adcode", "unused");
    for source in [load(TOWN), load(without_adcodes)] {
        let hangzhou =
            ["杭州", "杭州市", "浙江省杭州市", "Hangzhou", "Hangzhou, China", "330100"].map(|name| (name, "1 2 6"));
        for (name, expected) in
            hangzhou.into_iter().chain([("Lishui", "3 6"), ("滨江区", "2 6"), ("成都", "6"), ("火星", "6")])
        {
            let city = source.city(name, &Context::default()).await.unwrap();
            assert_eq!(ids(&source, Search { city, ..words("云边小馆") }).await, expected, "{name}");
        }
    }
}

#[tokio::test]
async fn searches_rank_by_likeness_or_distance_and_filter_by_type() {
    let source = load(TOWN);
    assert!(ids(&source, words("雲邊小館|星河广场")).await.starts_with("2 "));
    assert!(ids(&source, words("芸鞭")).await.starts_with("1 "));
    assert_eq!(ids(&source, words("海风烧烤")).await, "");
    assert_eq!(ids(&source, words("館")).await, "1 2 3 6");
    let around = Search { around: Some(Point { lng: 120.2, lat: 30.25 }), ..words("云边小馆") };
    assert_eq!(ids(&source, around.clone()).await, "1");
    assert_eq!(ids(&source, Search { radius: Some(9_000), any_type: true, ..around }).await, "4 1 2 6");
}

#[tokio::test]
async fn one_character_finds_every_name_that_holds_it_and_the_whole_name_first() {
    let source = load("id,name,alias\n1,云边面馆,\n2,面(东门店),\n3,海风烧烤(面粉厂店),\n4,Noodle,面\n");
    assert_eq!(ids(&source, words("面")).await, "2 4 1");
}

#[tokio::test]
async fn one_name_is_found_among_thousands_like_it_and_pages_do_not_overlap() {
    let mut content = "id,name,lng,lat\n".to_owned();
    (0..10_000).for_each(|number| writeln!(content, "{number},云边餐厅{number}号,120.2,30.2").unwrap());
    let source = load(content);
    assert!(ids(&source, words("云边餐厅9876号")).await.starts_with("9876"));
    assert!(ids(&source, Search { page: 1, ..words("云边餐厅") }).await.starts_with("25 26 "));
}

#[tokio::test]
async fn a_landmark_is_a_place_of_that_name_or_where_it_is_mentioned() {
    let source = load(TOWN);
    let rows = [
        ("望潮地铁站", Some((30.21, Extent::Point))),
        ("杭州望潮站", Some((30.21, Extent::Point))),
        ("星河广场", Some((30.2, Extent::Point))),
        ("杭州市西湖区白桦街120号", Some((30.22, Extent::Point))),
        ("云杉路", Some((30.2, Extent::Stretch))),
        ("火星基地", None),
        ("", None),
    ];
    for (text, expected) in rows {
        let spots = source.locate(text, None, &Context::default()).await.unwrap();
        assert_eq!(spots.first().map(|spot| (spot.point.lat, spot.extent)), expected, "{text}");
    }
}

#[test]
fn openstreetmap_rows_are_wgs84_and_keep_their_other_names() {
    let place = first(
        "osm_type,osm_id,lon,lat,name,name:en,branch,amenity,addr:street,addr:housenumber\n\
         node,7,116.404,39.915,松果咖啡,Pinecone,东门店,cafe,云杉路,8号\n",
    );
    assert_eq!((place.id.as_str(), place.address.as_deref()), ("local:t:node/7", Some("云杉路8号")));
    assert_eq!(place.alias.as_deref(), Some("Pinecone|松果咖啡(东门店)"));
    assert_eq!(place.location.unwrap().to_string(), "116.410244,39.916404");
}

#[test]
fn chinese_headers_in_gbk_are_read_and_a_made_id_survives_reordering() {
    let text = "餐厅名单\r\n名称;地址;经纬度;人均\r\n半亩塘;荷叶路17号;120.2,30.2;66元\r\n";
    let place = first(encoding_rs::GBK.encode(text).0);
    assert_eq!((place.name.as_str(), place.price), ("半亩塘", Some(66.0)));
    let reordered = load("name,lng,lat\n渡口人家,120.1,30.1\n半亩塘,120.2,30.2\n");
    assert_eq!(reordered.table.position(place.source_id()), Some(1));
}

#[test]
fn geojson_is_wgs84_unless_told_otherwise_and_a_polygon_is_its_middle() {
    let ring = [[116.403, 39.914], [116.405, 39.914], [116.405, 39.916], [116.403, 39.914]];
    let feature = json!({"type": "Feature", "id": "way/9", "geometry": {"type": "Polygon", "coordinates": [ring]}, "properties": {"name": "半亩塘", "rating": 4.2}});
    let collection = format!("\u{feff}{}", json!({"type": "FeatureCollection", "features": [feature]}));
    for content in [collection.clone(), format!("{feature}\n")] {
        let place = first(content);
        assert_eq!((place.source_id(), place.rating), ("way/9", Some(4.2)));
        assert_eq!(place.location.unwrap().to_string(), "116.410244,39.916404");
    }
    let told = LocalPlaces::load(file(collection).path(), "t", Some(Datum::Gcj02), "").unwrap();
    assert_eq!(told.table.get(0, "").unwrap().location.unwrap().to_string(), "116.404000,39.915000");
}

#[test]
fn in_an_export_only_our_own_columns_are_facts() {
    let place = first(
        "name,phone,enrich_place_id,enrich_name,enrich_phone,enrich_lng,enrich_lat,enrich_lng_wgs84,enrich_lat_wgs84\n\
         半亩,123,amap:B01,半亩塘,'+86 571 2000 0001,120.2,30.2,120.19,30.21\n",
    );
    assert_eq!(
        (place.source_id(), place.name.as_str(), place.phone.as_deref()),
        ("amap:B01", "半亩塘", Some("+86 571 2000 0001"))
    );
    assert_eq!(place.location, Some(Point { lng: 120.2, lat: 30.2 }));
}

#[test]
fn a_file_of_places_needs_only_names() {
    for content in
        ["半亩塘\n渡口人家\n", "店名\n半亩塘\n", "keyword,city\n半亩塘,杭州\n", "keyword,name\n火锅,半亩塘\n"]
    {
        assert_eq!(first(content).name, "半亩塘", "{content}");
    }
}

#[test]
fn places_are_read_with_the_headers_and_values_of_a_list() {
    let place = first(
        "经营者名称,城市/地区,经营场所,详情页地址,联系方式,经度_84,纬度_84\n\
         松果&amp;咖啡,北京,云杉路8号,https://shops.example/1,13800000001.0,39°54′54″N,116.404°E\n",
    );
    assert_eq!(
        [Some(&place.name), place.city.as_ref(), place.address.as_ref(), place.phone.as_ref()].map(Option::unwrap),
        ["松果&咖啡", "北京", "云杉路8号", "13800000001"]
    );
    assert_eq!(place.location.unwrap().to_string(), "116.410244,39.916404");
}

#[test]
fn figures_and_codes_are_read_as_scrapers_and_pandas_write_them() {
    for content in [
        "店名,店铺评分,人均消费(元),typecode,adcode\n半亩塘,4.5分,人均: 26 元,50300.0,330106.0\n",
        "title;avgScore;avgPrice;typecode;adcode\n半亩塘;4,5;¥26.00;50300;330106\n",
    ] {
        let place = first(content);
        assert_eq!((place.rating, place.price), (Some(4.5), Some(26.0)), "{content}");
        assert_eq!((place.typecode.as_deref(), place.adcode.as_deref()), (Some("050300"), Some("330106")));
    }
}

#[test]
fn a_places_branch_joins_its_name_and_leaves_its_made_id_alone() {
    let whole = first("name,lng,lat\n云边小馆,120.2,30.2\n");
    let apart = first("name,branchname,lng,lat\n云边小馆,东门店,120.2,30.2\n");
    assert_eq!((apart.name.as_str(), apart.id), ("云边小馆(东门店)", whole.id));
    assert_eq!(first("brand,name\nSeaside,云边面店\n").name, "云边面店");
    assert_eq!(first("品牌,门店名称\n云边小馆,东门店\n").name, "云边小馆(东门店)");
}

#[test]
fn rows_with_a_problem_are_reported_by_line() {
    let problems = |content: &str| {
        let mut table = PlaceTable::default();
        super::load::read(file(content).path(), None, |place| {
            table.push(&place)?;
            Ok(())
        })
        .unwrap()
    };
    assert_eq!(
        problems("id,name,lng,lat\n1,甲,120,30\n\n2,,120,30\n1,乙,120,30\n3,丙,300.5,120.5\n"),
        [
            "line 4: left out, because it has no name",
            "line 5: left out, because an earlier row is the same place (1)",
            "line 6: kept without coordinates, because the coordinates \"300.5 120.5\" are not a longitude and a latitude. \
             Write them like 120.15 and 30.25, or clear them",
        ]
    );
    let features = "{\"features\": [\n{\"properties\": {\"name\": \"甲\"}},\n7,\n{\"properties\": {}}\n]}";
    assert_eq!(
        problems(features),
        ["line 3: left out, because it is not a GeoJSON feature", "line 4: left out, because it has no name"]
    );
}

#[test]
fn a_file_that_is_not_places_is_refused_with_the_cause() {
    let rows = [
        ("address,city\n荷叶路17号,杭州\n", "its columns are: address, city"),
        ("name,lng,lat\n", "holds no usable place"),
        ("{\"features\": [", "is neither a GeoJSON collection"),
    ];
    for (content, cause) in rows {
        let error = LocalPlaces::load(file(content).path(), "t", None, "").err().unwrap();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn the_revision_follows_the_facts_and_the_types() {
    assert_eq!(load(TOWN).revision(), load(TOWN.replace('\n', "\r\n")).revision());
    assert_ne!(load(TOWN).revision(), load(TOWN.replace("4.5", "4.6")).revision());
    let other = LocalPlaces::load(file(TOWN).path(), "a:b", None, "").unwrap();
    assert_ne!(load(TOWN).revision(), other.revision());
    assert_eq!(other.name(), "local:a_b");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_cells_load_without_a_panic_and_the_name_is_found(name in "[云边馆a-c]{2,5}", cells in prop::collection::vec("[^,\"\\pC]{0,8}|[0-9.e-]{1,7}", 7)) {
        let source = load(format!("name,address,city,district,adcode,lng,lat,rating\n{name},{}\n", cells.join(",")));
        let city = source.gazetteer.find(&cells[1]);
        let by_address = source.find(&Search { city, ..words(&cells[0]) }, 0, PAGE_SIZE);
        prop_assert!(by_address.len() <= 1);
        prop_assert_eq!(source.find(&words(&name), 0, PAGE_SIZE).len(), 1);
    }
}
