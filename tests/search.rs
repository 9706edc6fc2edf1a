//! `enrich search`.

use serde_json::Value;

use crate::support::Scene;
use crate::support::scene::Ran;

const PLACES: &str = "id,name,city,address,lng,lat,rating,price,opening_hours
1,云杉面馆,杭州,云杉路1号,120.100,30.200,4.8,40,周一至周日 10:00-21:00
2,白鹭面馆,杭州,云杉路9号,120.105,30.200,4.6,90,周一至周日 17:00-02:00
3,望潮面馆,杭州,望潮路2号,120.200,30.200,4.9,150,
4,无名面馆,杭州,云杉路5号,120.101,30.200,,,
5,老街面馆(已关闭),杭州,云杉路3号,120.100,30.201,5.0,20,
6,星澜咖啡,杭州,云杉路7号,120.102,30.200,4.7,30,
";

fn search(scene: &Scene, flags: &[&str]) -> Ran {
    scene.write("shops.csv", PLACES);
    scene.enrich(&[&["search", "--places", "shops.csv", "--city", "杭州"], flags].concat())
}

fn names(scene: &Scene, flags: &[&str]) -> Vec<String> {
    let found = search(scene, &[flags, &["--json"]].concat()).exits(0).json();
    found.as_array().unwrap().iter().map(|place| place["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn places_are_filtered_and_sorted_and_closed_ones_are_left_out() {
    let scene = Scene::new();
    assert_eq!(names(&scene, &["面馆"]), ["望潮面馆", "云杉面馆", "白鹭面馆", "无名面馆"]);
    assert_eq!(names(&scene, &["面馆", "--max-price", "100", "--min-rating", "4.7"]), ["云杉面馆"]);
    assert_eq!(names(&scene, &["面馆", "--sort", "price", "--limit", "2"]), ["云杉面馆", "白鹭面馆"]);
    assert_eq!(names(&scene, &["面馆", "--open-at", "Fri 22:00"]), ["白鹭面馆"]);
    let nearby = ["--near", "120.104,30.2", "--radius", "350", "--sort", "distance"];
    assert_eq!(names(&scene, &nearby), ["白鹭面馆", "星澜咖啡", "无名面馆"]);
    assert_eq!(search(&scene, &[&nearby[..], &["--json"]].concat()).json()[0]["metres"], Value::from(96.0));
}

#[test]
fn the_table_says_what_was_looked_at_and_what_lacked_facts() {
    let scene = Scene::new();
    search(&scene, &["面馆", "--max-price", "100"])
        .exits(0)
        .prints("Name      Rating  Price  Address\n云杉面馆  4.8     ¥40    云杉路1号\n")
        .prints("Looked at 5 places: 2 fit, 2 shown. 1 had no rating, and 1 no price.");
}

#[test]
fn a_request_that_cannot_be_served_says_what_to_do() {
    let scene = Scene::new();
    search(&scene, &[]).exits(2).logs("say what to look for");
    search(&scene, &["面馆", "--sort", "distance"]).exits(2).logs("--near");
    search(&scene, &["面馆", "--near", "月亮背面"]).exits(2).logs("could not be located");
    search(&scene, &["面馆", "--open-at", "late"]).exits(2).logs("Fri 22:00");
}

#[test]
fn a_search_is_paid_for_once_counts_against_the_quota_and_keeps_its_places() {
    let scene = Scene::new();
    let search = |flags: &[&str]| scene.enrich(&[&["search", "--city", "杭州", "--json"], flags].concat());
    let first = search(&["火锅"]).exits(0).json();
    assert_eq!((search(&["火锅"]).json(), scene.server.take_searches().len()), (first.clone(), 1));
    assert_eq!(scene.count(&format!("known_places WHERE id = '{}'", first[0]["id"].as_str().unwrap())), 1);
    search(&["面馆", "--amap-monthly-calls", "1"]).exits(75).logs("quota");
}

#[test]
fn a_complete_census_answers_with_no_search() {
    let scene = Scene::new();
    scene.enrich(&["census", "--city", "杭州", "--brand", "赤岩火锅"]).exits(0);
    scene.server.take_searches();
    scene.enrich(&["search", "赤岩火锅", "--city", "杭州"]).exits(0).prints("赤岩火锅(").prints("complete census");
    assert_eq!(scene.server.take_searches().len(), 0);
}

#[test]
fn lookup_points_a_description_to_search() {
    let scene = Scene::new();
    let ran = scene.enrich(&["lookup", "西湖边人均100以内评分高的杭帮菜", "--city", "杭州"]);
    ran.exits(0).logs("this is a description");
    assert!(ran.stdout == "{}\n" && !ran.stderr.contains("not found"), "{ran:?}");
}
