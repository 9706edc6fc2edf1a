//! `enrich search`.

use serde_json::Value;

use crate::agent::model::{chooses, play};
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
    search(&scene, &["面馆", "--min-rating", "45"]).exits(2).logs("from 0 to 5");
    search(&scene, &["面馆", "--max-price", "nan"]).exits(2).logs("0 or more");
    search(&scene, &["寿司", "--near", "120.1,30.2"])
        .exits(0)
        .prints("No place was found. The search reached 2000 m from 120.1,30.2. Try a larger --radius");
    assert_eq!(names(&scene, &["咖啡", "--near", "", "--city", ""]), ["星澜咖啡"]);
}

#[test]
fn a_search_is_paid_for_once_counts_against_the_quota_and_keeps_its_places() {
    let scene = Scene::new();
    let search = |flags: &[&str]| scene.enrich(&[&["search", "--city", "杭州", "--json"], flags].concat());
    let first = search(&["火锅"]).exits(0).json();
    assert_eq!((search(&["火锅"]).json(), scene.server.take_searches().len()), (first.clone(), 1));
    assert_eq!(scene.count(&format!("known_places WHERE id = '{}'", first[0]["id"].as_str().unwrap())), 1);
    search(&["面馆", "--amap-monthly-calls", "1"]).exits(75).logs("quota").logs("Run the same command again");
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
fn a_full_neighbourhood_is_narrowed_by_its_radius() {
    let scene = Scene::new();
    scene.server.edit(|atlas| {
        atlas.row_cap = Some(200);
        (0..80).for_each(|number| atlas.add(&format!("B3{number:08}"), "望潮面馆", 120.3, 30.1));
    });
    scene.enrich(&["search", "--near", "120.3,30.1"]).exits(0).prints("Looked at 75").prints("a smaller --radius");
}

#[test]
fn a_census_gives_only_eateries_and_a_chain_under_all_its_names() {
    let scene = Scene::new();
    scene.write("aliases.csv", "name,aliases\n赤岩火锅,Red Rock\n");
    scene.enrich(&["census", "--city", "杭州", "--brand", "赤岩火锅"]).exits(0);
    scene.enrich(&["search", "赤岩火锅", "--city", "杭州", "--types", ""]).exits(0).prints("赤岩火锅停车场");
    for words in ["赤岩火锅", "Red Rock"] {
        let ran = scene.enrich(&["search", words, "--city", "杭州", "--aliases", "aliases.csv"]);
        ran.exits(0).prints("Looked at 3 places").prints("complete census");
    }
    scene.server.edit(|atlas| atlas.row_cap = Some(200));
    scene.enrich(&["census", "--city", "杭州"]).exits(0);
    scene.enrich(&["search", "杭帮菜", "--city", "杭州"]).exits(0).prints("--known-places ignore");
}

#[test]
fn lookup_points_a_description_to_search() {
    let scene = Scene::new();
    play(&scene, |_| chooses(None));
    let cases = [
        (&[][..], "a description, not a name"),
        (&["--model", "small", "--agent", "never"], "a description, not a name"),
        (&["--model", "small"], "the model chose no place"),
    ];
    for (flags, advice) in cases {
        let ran = scene.enrich(&[&["lookup", "西湖边人均100以内评分高的杭帮菜", "--city", "杭州"], flags].concat());
        ran.exits(0).logs(advice).logs("enrich search");
        assert!(ran.stdout == "{}\n" && !ran.stderr.contains("not found"), "{ran:?}");
    }
}

#[test]
fn a_model_that_is_switched_off_needs_no_key_for_its_web_search() {
    let scene = Scene::new();
    let mut lookup = scene.command(&["lookup", "半山月面馆", "--model", "", "--search-provider", "tavily"]);
    Ran::of(lookup.env_remove("TAVILY_API_KEY")).exits(0).prints("竹影巷3号");
}
