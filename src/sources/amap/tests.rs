use std::collections::HashMap;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use wiremock::matchers::{path, query_param};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::infocode::classify;
use super::wire::{Answer, Body};
use super::*;
use crate::domain::coordinates::Point;
use crate::domain::failure::{FailureKind, Service};
use crate::services::gateway::{Exchange, Fault, Reply, RetryPolicy};
use crate::sources::FOOD_TYPES;

const KEY: &str = "0123456789abcdef0123456789abcdef";

fn client(base_url: &str, version: AmapVersion) -> Amap {
    let retry = RetryPolicy { first_backoff: Duration::from_millis(1), ..RetryPolicy::default() };
    let gateway = |service| Arc::new(Gateway::for_tests(service, Duration::from_secs(30), retry));
    let settings = AmapSettings {
        base_url: format!("{base_url}/"),
        version,
        key: KEY.into(),
        secret: Some("a-private-key".into()),
        types: FOOD_TYPES.into(),
    };
    Amap::new(settings, gateway(Service::AmapSearch), gateway(Service::AmapOther))
}

async fn serving(route: &str, body: Value) -> MockServer {
    let server = MockServer::start().await;
    Mock::given(path(route)).respond_with(ResponseTemplate::new(200).set_body_json(body)).mount(&server).await;
    server
}

async fn queries(server: &MockServer) -> Vec<HashMap<String, String>> {
    let requests = server.received_requests().await.unwrap();
    requests.iter().map(|request| request.url.query_pairs().into_owned().collect()).collect()
}

fn found(field: &str, rows: impl Into<Value>) -> Value {
    json!({"status": "1", "info": "OK", "infocode": "10000", field: rows.into()})
}

fn read<A: Answer>(body: &Value) -> Option<A> {
    A::from_body(serde_json::from_value::<Body>(body.clone()).ok()?)
}

fn hangzhou() -> City {
    City::coded("杭州市", "330100")
}

#[test]
fn both_versions_give_the_same_facts() {
    let v5 = json!({"id": "B01", "name": "云边\u{0}小馆", "address": "", "location": "120.1,30.2", "cityname": "杭州市",
        "business": {"rating": "4.6", "cost": "73.00", "tel": "0571-00000001", "keytag": "面馆",
                     "opentime_week": "周一至周日 10:00-21:00", "opentime_today": "09:00-10:00"}});
    let v3 = json!({"id": "B01", "name": "云边小馆", "address": [], "location": "120.1,30.2", "cityname": "杭州市",
        "tel": "0571-00000001", "keytag": "面馆", "alias": [], "photos": [{"title": []}],
        "biz_ext": {"rating": "4.6", "cost": "73.00", "opentime2": "周一至周日 10:00-21:00", "open_time": []}});
    for poi in [v5, v3] {
        let Pois(places) = read(&found("pois", [poi])).unwrap();
        let expected = Place {
            id: "amap:B01".into(),
            name: "云边小馆".into(),
            city: Some("杭州市".into()),
            cuisine: Some("面馆".into()),
            location: Some(Point { lng: 120.1, lat: 30.2 }),
            rating: Some(4.6),
            price: Some(73.0),
            opening_hours: Some("周一至周日 10:00-21:00".into()),
            phone: Some("0571-00000001".into()),
            seen_at: places[0].seen_at,
            ..Place::default()
        };
        assert_eq!(places, [expected]);
    }
}

#[test]
fn zero_and_nonsense_figures_are_missing_values() {
    let pois = [
        json!({"id": "B01", "name": "甲", "location": [], "biz_ext": []}),
        json!({"id": "B02", "name": "乙", "location": "x,y", "business": {"rating": "0.0", "cost": "NaN"}}),
        json!({"name": "no id"}),
    ];
    let Pois(places) = read(&found("pois", pois)).unwrap();
    assert_eq!(places.iter().map(|p| (p.rating, p.price, p.location)).collect::<Vec<_>>(), [(None, None, None); 2]);
}

#[test]
fn a_broken_character_in_an_unused_field_and_rows_that_are_not_objects_spoil_nothing() {
    let body = r#"{"status": "1", "pois": [["B02", "乙"], null, 7, true,
        {"id": "B01", "name": "甲", "business": "", "photos": [{"title": "\ud83c"}]}]}"#;
    let Pois(places) = Pois::from_body(serde_json::from_str(body).unwrap()).unwrap();
    assert_eq!(places.iter().map(|place| place.id.as_str()).collect::<Vec<_>>(), ["amap:B01"]);
}

#[test]
fn a_success_without_its_rows_is_not_an_empty_answer() {
    assert!(read::<Pois>(&json!({"status": "1", "count": "3"})).is_none());
    assert!(read::<Pois>(&found("pois", [json!("text")])).is_none());
    assert!(read::<Areas>(&found("districts", json!([]))).is_none());
    assert!(read::<Pois>(&json!({"status": "1", "count": "0"})).unwrap().0.is_empty());
}

#[test]
fn the_signature_is_that_of_amaps_example() {
    let mut query = [("f", "8"), ("a", "23"), ("c", "67"), ("b", "12"), ("d", "48")];
    assert_eq!(call::signature(&mut query, "bbbbb"), "a89e8c2266d888860c46672d77d069f3");
}

#[test]
fn every_infocode_has_its_consequence() {
    let outcome = |code: u32, info: &str| match classify(&code.to_string(), info) {
        Fault::Throttled { .. } => "slow down".to_owned(),
        Fault::Temporary { .. } => "retry".to_owned(),
        Fault::Refused { kind, retries, .. } => format!("{kind} after {retries}"),
    };
    let table: [(&str, &[u32]); 8] = [
        (
            "setup after 0",
            &[10001, 10002, 10005, 10006, 10007, 10008, 10009, 10010, 10011, 10012, 10013, 10026, 10041, 20002, 40002],
        ),
        ("quota after 0", &[10003, 10044, 40000]),
        ("slow down", &[10004, 10014, 10015, 10019, 10020, 10021, 10022, 10023]),
        ("retry", &[10016]),
        ("server after 2", &[10017, 10029, 20003]),
        ("server after 1", &[30001, 32203]),
        ("abroad_quota after 0", &[10045, 40003]),
        ("rejected after 0", &[20000, 20001, 20011, 20012, 20800, 55555]),
    ];
    for (expected, codes) in table {
        for code in codes {
            assert_eq!(outcome(*code, ""), expected, "{code}");
        }
    }
    assert_eq!(outcome(55555, "NEW_QPS_LIMIT"), "slow down");
}

#[tokio::test]
async fn a_spent_quota_abroad_is_met_once_a_run_and_holds_up_no_other_search() {
    let server = serving("/v5/place/text", found("pois", json!([]))).await;
    let refusal = ResponseTemplate::new(200).set_body_json(json!({"status": "0", "infocode": "10045"}));
    Mock::given(query_param("region", "810000")).respond_with(refusal).with_priority(1).expect(2).mount(&server).await;
    let amap = client(&server.uri(), AmapVersion::V5);
    let search = |city| Search { keywords: "面".into(), city: Some(city), ..Search::default() };
    for run in [Context::default(), Context::default()] {
        for _ in 0..3 {
            let refused = amap.search(&search(City::coded("香港", "810000")), &run).await;
            assert!(refused.err().unwrap().holds_only_its_row());
            assert!(amap.search(&search(hangzhou()), &run).await.is_ok());
        }
    }
}

#[test]
fn a_list_of_cities_is_no_answer_unless_the_search_was_limited_to_another() {
    let amap = client("http://127.0.0.1:1", AmapVersion::V3);
    let mut body = found("pois", json!([]));
    body["suggestion"] = json!({"keywords": [], "cities": [{"name": "上海市", "num": "40"}, {"name": "宁波市"}]});
    let reply = Reply { status: 200, body: body.to_string().into(), ..Reply::default() };
    let read = |params| Call::<Pois>::new(&amap, Stage::Search, "/v3/place/text".into(), params, "").read(&reply).err();
    for params in [vec![], vec![("city", "330100".to_owned())]] {
        let Some(Fault::Refused { kind, message, .. }) = read(params) else { panic!("taken for an answer") };
        assert!(kind == FailureKind::CityNeeded && message.contains("上海市, 宁波市"), "{message}");
    }
    assert_eq!(read(vec![("city", "330100".into()), ("citylimit", "true".into())]), None);
}

#[test]
fn cache_keys_are_those_that_databases_already_hold() {
    let amap = client("http://127.0.0.1:1", AmapVersion::V5);
    let key =
        |params| Call::<Pois>::new(&amap, Stage::Search, amap.place_path("text"), params, "").cache_key().unwrap();
    let search = Search { city: Some(hangzhou()), ..Search::default() };
    assert_eq!(
        key(amap.search_params(&search, "青禾小馆".into())),
        r#"/v5/place/text [("keywords", "青禾小馆"), ("types", "050000"), ("page_size", "25"), ("page_num", "1"), ("show_fields", "business"), ("region", "330100"), ("city_limit", "true")]"#
    );
    assert_eq!(
        key(vec![("keywords", "O'Neil \"é\" \\ 🍜☕\u{fe0f} ส้ม\u{e000}\u{a0}\t\0\u{7f}".into())]),
        r#"/v5/place/text [("keywords", "O'Neil \"é\" \\ 🍜☕\u{fe0f} ส\u{e49}ม\u{e000}\u{a0}\t\0\u{7f}")]"#
    );
}

#[tokio::test]
async fn a_search_is_signed_limited_and_cut_and_drops_other_cities() {
    let pois = [
        json!({"id": "B01", "name": "甲", "adcode": "330106"}),
        json!({"id": "B02", "name": "乙", "adcode": "110105"}),
    ];
    for (version, city, limit) in [(AmapVersion::V5, "region", "city_limit"), (AmapVersion::V3, "city", "citylimit")] {
        let server = serving(&format!("/{version}/place/text"), found("pois", pois.clone())).await;
        let search =
            Search {
                keywords: format!("云边｜小馆|{}", "面".repeat(90)), city: Some(hangzhou()), ..Search::default()
            };
        let places = client(&server.uri(), version).search(&search, &Context::default()).await.unwrap();
        assert_eq!(places.iter().map(|place| place.id.as_str()).collect::<Vec<_>>(), ["amap:B01"]);

        let query = queries(&server).await.remove(0);
        assert_eq!(query["keywords"], format!("云边 小馆 {}", "面".repeat(74)));
        assert_eq!([&query[city], &query[limit], &query["types"]], ["330100", "true", FOOD_TYPES]);
        let mut signed: Vec<_> =
            query.iter().filter(|(name, _)| *name != "sig").map(|(n, v)| (n.as_str(), v.as_str())).collect();
        assert_eq!(query["sig"], call::signature(&mut signed, "a-private-key"));
    }
}

#[tokio::test]
async fn a_radius_never_exceeds_what_amap_honours() {
    let server = serving("/v5/place/around", found("pois", json!([]))).await;
    let around = Some(Point { lng: 120.123_456_78, lat: 30.2 });
    let search = Search { keywords: "面".into(), around, radius: Some(80_000), page: 1, ..Search::default() };
    client(&server.uri(), AmapVersion::V5).search(&search, &Context::default()).await.unwrap();
    let query = queries(&server).await.remove(0);
    assert_eq!([&query["location"], &query["radius"], &query["page_num"]], ["120.123457,30.200000", "50000", "2"]);
}

#[tokio::test]
async fn a_refused_key_stops_the_run_and_is_not_quoted() {
    let body =
        json!({"status": "0", "info": format!("INVALID_USER_KEY {KEY}"), "infocode": "10001", "sec_code": "xyz"});
    let server = serving("/v5/place/text", body).await;
    let failure = client(&server.uri(), AmapVersion::V5).check_search().await.unwrap_err();
    assert_eq!(failure.kind, FailureKind::Setup);
    assert!(failure.to_string().ends_with("check AMAP_API_KEY (infocode 10001 INVALID_USER_KEY)"), "{failure}");
}

#[tokio::test]
async fn an_unknown_landmark_is_not_found_however_the_geocoder_says_so() {
    let at = |name, level, adcode| {
        found(
            "geocodes",
            [json!({"formatted_address": name, "level": level, "adcode": adcode, "location": "120.1,30.2"})],
        )
    };
    let bodies = [
        (json!({"status": "0", "info": "ENGINE_RESPONSE_DATA_ERROR", "infocode": "30001"}), 0),
        (found("geocodes", json!([])), 0),
        (at("浙江省杭州市", "市", "330100"), 0),
        (at("北京市云杉塔", "兴趣点", "110105"), 0),
        (at("浙江省杭州市云杉塔", "兴趣点", "330106"), 1),
    ];
    for (body, spots) in bodies {
        let server = serving(GEOCODE_PATH, body.clone()).await;
        let located =
            client(&server.uri(), AmapVersion::V5).locate("云杉塔", Some(&hangzhou()), &Context::default()).await;
        assert_eq!(located.unwrap().len(), spots, "{body}");
    }
}

#[tokio::test]
async fn the_district_list_is_fetched_once_and_a_failure_is_not_remembered() {
    let server = MockServer::start().await;
    let refusal = ResponseTemplate::new(200).set_body_json(json!({"status": "0", "infocode": "20000"}));
    Mock::given(path("/v3/config/district")).respond_with(refusal).up_to_n_times(1).mount(&server).await;
    let city = json!({"name": "杭州市", "adcode": "330100", "level": "city", "citycode": "0571", "districts": []});
    let province =
        json!({"name": "浙江省", "adcode": "330000", "level": "province", "citycode": [], "districts": [city]});
    let list = found(
        "districts",
        [json!({"name": "中华人民共和国", "adcode": "100000", "level": "country", "districts": [province]})],
    );
    Mock::given(path("/v3/config/district"))
        .respond_with(ResponseTemplate::new(200).set_body_json(list))
        .mount(&server)
        .await;

    let (amap, context) = (client(&server.uri(), AmapVersion::V5), Context::default());
    assert_eq!(amap.city("杭州", &context).await.unwrap_err().stage, Stage::City);
    assert_eq!(amap.city("Hangzhou, Zhejiang", &context).await.unwrap(), Some(hangzhou()));
    assert_eq!(amap.city("火星", &context).await.unwrap(), None);
    assert_eq!(queries(&server).await.len(), 2);
}

#[test]
fn an_address_that_amap_cannot_place_has_no_city() {
    let lan = json!({"status": "1", "province": "局域网", "city": [], "adcode": [], "rectangle": []});
    assert_eq!(read::<IpCity>(&lan).unwrap().0, None);
}

#[tokio::test]
async fn details_ask_by_amaps_ids_and_leave_out_what_is_gone() {
    let server = serving("/v5/place/detail", found("pois", [json!({"id": "B02", "name": "乙"})])).await;
    let ids = ["amap:B01".to_owned(), "amap:B02".to_owned()];
    let places = client(&server.uri(), AmapVersion::V5).details(&ids, &Context::default()).await.unwrap();
    assert_eq!(places.iter().map(|place| &place.id).collect::<Vec<_>>(), [&ids[1]]);
    assert_eq!(queries(&server).await[0]["id"], "B01|B02");
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<f64>().prop_map(Value::from),
        "[01]|\\PC{0,8}|[0-9.,\0]{0,9}".prop_map(Value::from)
    ];
    let key = "id|name|location|business|biz_ext|rating|level|adcode|districts".prop_map(String::from);
    leaf.prop_recursive(3, 24, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((key.clone(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

#[test]
fn no_reply_causes_a_panic_or_lets_a_nul_through() {
    let amap = client("http://127.0.0.1:1", AmapVersion::V5);
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() };
    proptest!(config, |(rows in prop::collection::vec(any_json(), 0..4), status in "[01]", infocode in any_json())| {
        let body = json!({"status": status, "infocode": infocode, "pois": rows, "geocodes": rows});
        let reply = Reply { status: 200, body: body.to_string().into_bytes(), ..Reply::default() };
        let pois = Call::<Pois>::new(&amap, Stage::Search, String::new(), Vec::new(), String::new()).read(&reply);
        let spots = Call::<Geocodes>::new(&amap, Stage::Geocode, String::new(), Vec::new(), String::new()).read(&reply);
        let kept = json!([pois.ok(), spots.ok(), read::<Areas>(&found("districts", rows))]);
        prop_assert!(!kept.to_string().contains("\\u0000"));
    });
}
