//! `enrich census`: whole areas, chains and circles, within Amap's cap.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::amap::{Atlas, refusal};
use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(a_later_pass_records_what_appeared_and_disappeared, circles_list_each_neighbour_with_its_distance);

const DISTRICT: [&str; 2] = ["--city", "滨江区"];
const PRESENT: &str = "census_places WHERE gone_since IS NULL";

/// Leaves Amap with `count` eateries on a grid of about 100 m, thirty to a row.
fn fill(scene: &Scene, count: usize, name: impl Fn(usize) -> String) {
    scene.server.edit(|atlas| {
        let old = atlas.places.len();
        for n in 0..count {
            atlas.add(&format!("C{n}"), &name(n), 120.2 + (n % 30) as f64 / 1e3, 30.2 + (n / 30) as f64 / 1e3);
        }
        atlas.places.drain(..old);
        atlas.row_cap = Some(200);
    });
}

fn eatery(number: usize) -> String {
    format!("青禾{number}号食堂")
}

fn remove(atlas: &mut Atlas, id: &str) {
    atlas.places.retain(|place| place["id"] != id);
}

fn census(scene: &Scene, what: &[&str], flags: &[&str]) -> Ran {
    scene.enrich(&[&["census", "--name", "count"], what, flags].concat())
}

fn events(scene: &Scene) -> Vec<String> {
    scene.rows("SELECT place_id, kind, COALESCE(census, '') FROM place_events ORDER BY place_id, kind")
}

#[test]
fn a_district_is_listed_whole_under_either_cap_and_version() {
    for (version, cap) in [("v5", 200), ("v5", 225), ("v3", 200), ("v3", 225)] {
        let scene = Scene::new();
        fill(&scene, 500, eatery);
        scene.server.edit(|atlas| {
            atlas.row_cap = Some(cap);
            // It lies among the others, and leaves a short page in the middle of its cell.
            atlas.unlisted.insert("C31".into());
            atlas.set("C40", "adcode", "330106");
        });
        let flags = ["--amap-version", version];
        census(&scene, &DISTRICT, &flags).exits(0).prints("498 places").prints("It is complete").prints("滨江区 498");
        let searches = scene.server.take_searches().len();
        assert!(searches <= 40, "{searches} searches on {version}");
        assert_eq!(scene.rows("SELECT places, calls FROM censuses WHERE complete"), [format!("498|{searches}")]);
        assert_eq!((scene.count("known_places"), scene.count("place_events")), (499, 0));

        census(&scene, &DISTRICT, &flags).exits(0).prints("498 places");
        assert_eq!((scene.server.take_requests().len(), scene.count("censuses")), (0, 1));
    }
}

#[test]
fn a_chain_keeps_its_branches_in_every_spelling_and_no_look_alike() {
    let scene = Scene::new();
    fill(&scene, 420, |n| match n {
        0 => "Pinecup Coffee 松杯咖啡(江口店)".into(),
        1 => "Pinecup(桥头店)".into(),
        2 => "松杯咖啡甜品站(江口店)".into(),
        3..10 => format!("云雀咖啡(云杉路{n}号店)"),
        10..260 => format!("松杯咖啡(云杉路{n}号店)"),
        _ => format!("石桥{n}号咖啡"),
    });
    scene.write("aliases.csv", "name,aliases\n松杯咖啡,Pinecup\n");
    let brands = ["--city", "杭州", "--brand", "松杯咖啡", "--brand", "云雀咖啡", "--brand", "白鹭面馆"];
    census(&scene, &brands, &["--aliases", "aliases.csv"])
        .exits(0)
        .prints("松杯咖啡 252")
        .prints("No branch of 白鹭面馆");
    let by_brand = scene.rows("SELECT brand, COUNT(*) FROM census_places GROUP BY brand ORDER BY 2");
    assert_eq!(by_brand, ["云雀咖啡|7", "松杯咖啡|252"]);
    // The small chain ends where its look-alikes begin, although they fill every page.
    let searches = scene.server.take_searches();
    let of_chain = searches.iter().filter(|search| search.param("keywords") == "云雀咖啡");
    assert_eq!(of_chain.map(|search| search.param("page_num")).max(), Some("3"));
}

#[test]
fn status_shows_the_last_run_of_a_census_however_many_lookups_follow() {
    let scene = Scene::new();
    fill(&scene, 11, eatery);
    census(&scene, &DISTRICT, &[]).exits(0);
    for number in 0..11 {
        scene.enrich(&["lookup", &eatery(number), "--city", "杭州"]).exits(0);
    }
    assert_eq!(scene.enrich(&["status", "--json"]).json()["runs"][10]["input"], "count");
}

#[test]
fn a_brand_that_is_added_is_counted_alone_and_is_no_news() {
    let scene = Scene::new();
    fill(&scene, 6, |n| format!("{}(云杉路{n}号店)", ["松杯咖啡", "白鹭面馆"][n % 2]));
    census(&scene, &DISTRICT, &["--brand", "松杯咖啡"]).exits(0);
    scene.server.take_requests();
    census(&scene, &DISTRICT, &["--brand", "松杯咖啡", "--brand", "白鹭面馆"]).exits(0).prints("6 places");
    assert!(scene.server.take_searches().iter().all(|search| search.param("keywords") == "白鹭面馆"));
    assert_eq!(events(&scene), [""; 0]);
}

#[test]
fn a_spent_quota_leaves_results_to_export_and_nothing_is_paid_twice() {
    let scene = Scene::new();
    fill(&scene, 500, eatery);
    for cap in ["12", "20"] {
        census(&scene, &DISTRICT, &["--amap-monthly-calls", cap, "--cache-for", "0s"]).exits(75).prints("unfinished");
    }
    assert_eq!(scene.count("censuses WHERE ended_at IS NULL AND NOT complete AND calls = 20"), 1);
    let so_far = scene.count("census_places");
    assert!((100..500).contains(&so_far), "{so_far}");
    scene.enrich(&["export", "--name", "count", "--output", "part.csv"]).exits(0);
    assert_eq!(std::fs::read_to_string(scene.path("part.csv")).unwrap().lines().count(), so_far + 1);

    census(&scene, &DISTRICT, &["--cache-for", "0s"]).exits(0).prints("500 places");
    let searches = scene.server.take_searches();
    let pages: std::collections::HashSet<_> =
        searches.iter().map(|one| (one.param("polygon"), one.param("page_num"))).collect();
    // Apart from a control query, or an empty page that the quota left unconfirmed, at each stop.
    assert!(searches.len() - pages.len() <= 3, "{} pages in {} searches", pages.len(), searches.len());
}

#[test]
fn a_killed_census_carries_on_and_holds_its_lock_until_then() {
    let scene = Scene::new();
    fill(&scene, 500, eatery);
    let answered = AtomicUsize::new(0);
    scene.server.script(move |request| {
        (request.is_search() && answered.fetch_add(1, Ordering::Relaxed) >= 12).then_some(Response::Held)
    });
    let mut first = scene.command(&["census", "--name", "count", "--city", "滨江区"]).spawn().unwrap();
    scene.server.wait_for_searches(13);
    census(&scene, &DISTRICT, &[]).exits(75).logs("already running");
    first.kill().unwrap();
    first.wait().unwrap();
    scene.server.release();
    census(&scene, &DISTRICT, &[]).exits(0).prints("500 places");
    assert_eq!(scene.count("censuses"), 1);
}

fn a_later_pass_records_what_appeared_and_disappeared(scene: &Scene) {
    fill(scene, 30, eatery);
    scene.list(&[eatery(2)]);
    scene.run(&[]).exits(0);
    census(scene, &DISTRICT, &[]).exits(0);
    scene.server.edit(|atlas| {
        remove(atlas, "C1");
        remove(atlas, "C2");
        atlas.unlisted.insert("C3".into());
        atlas.add("C99", "新开的食堂", 120.21, 30.21);
    });
    let again = ["--refresh-after", "0s", "--json"];
    let summary = census(scene, &DISTRICT, &again).exits(0).json();
    assert_eq!(summary["events"], serde_json::json!({ "missing": 1, "disappeared": 2, "appeared": 1 }));
    let expected =
        ["amap:C1|disappeared|count", "amap:C2|disappeared|count", "amap:C2|missing|count", "amap:C99|appeared|count"];
    assert_eq!(events(scene), expected);
    assert_eq!((scene.count(PRESENT), scene.count("census_places")), (29, 31));
    scene.enrich(&["changes"]).exits(0).prints("新开的食堂");

    scene.server.edit(|atlas| atlas.add("C1", &eatery(1), 120.201, 30.2));
    assert_eq!(census(scene, &DISTRICT, &again).exits(0).json()["events"], serde_json::json!({ "appeared": 1 }));
    scene.enrich(&["status", "--name", "count"]).exits(0).prints("30 places");
    scene.enrich(&["forget", "count"]).exits(0);
    assert_eq!((scene.count("census_places"), scene.count("censuses"), scene.count("place_events")), (0, 0, 5));
}

#[test]
fn a_pass_with_a_failed_cell_says_which_and_calls_nothing_gone() {
    let scene = Scene::new();
    fill(&scene, 300, eatery);
    census(&scene, &DISTRICT, &[]).exits(0);
    scene.server.edit(|atlas| remove(atlas, "C0"));
    scene
        .server
        .script(|request| request.param("polygon").starts_with("120.19").then(|| refusal("20000", "INVALID_PARAMS")));
    census(&scene, &DISTRICT, &["--redo"]).exits(1).prints("not complete").prints("Failed: \"050000\" within 120.19");
    assert_eq!((scene.count(PRESENT), scene.count("censuses WHERE complete")), (300, 1));

    scene.server.release();
    census(&scene, &DISTRICT, &["--retry-failed"]).exits(0).prints("It is complete");
    assert_eq!(events(&scene), ["amap:C0|disappeared|count"]);
    assert_eq!((scene.count("censuses"), scene.count("failures WHERE resolved_at IS NULL")), (2, 0));
}

#[test]
fn one_crowded_building_is_divided_by_type_or_reported_as_cut_off() {
    for (classes, code, verdict) in [(2, 0, "It is complete"), (1, 1, "Cut off by the source")] {
        let scene = Scene::new();
        fill(&scene, 260, eatery);
        scene.server.edit(|atlas| {
            for (n, place) in atlas.places.iter_mut().enumerate().skip(1) {
                let facts = [
                    ("lng", "120.21".into()),
                    ("lat", "30.21".into()),
                    ("typecode", format!("050{}00", 1 + n % classes)),
                ];
                place.extend(facts.map(|(column, value)| (column.to_owned(), value)));
            }
        });
        census(&scene, &DISTRICT, &[]).exits(code).prints(verdict);
        assert_eq!(scene.count("census_places"), if classes == 2 { 260 } else { 201 });
    }
}

fn circles_list_each_neighbour_with_its_distance(scene: &Scene) {
    fill(scene, 30, eatery);
    scene.list(&[eatery(4), eatery(5)]);
    scene.run(&[]).exits(0);
    scene.server.take_requests();
    let around = ["--around", "list.csv", "--radius", "200"];
    census(scene, &around, &[]).exits(0);
    let near = scene.rows(
        "SELECT place_id, CAST(metres AS INTEGER) FROM census_places WHERE around_place_id = 'amap:C4' ORDER BY 1",
    );
    assert_eq!(near, ["amap:C2|192", "amap:C3|96", "amap:C5|96", "amap:C6|192"]);
    // One rectangle covers both circles: a page, and the empty one after it.
    assert_eq!((scene.count("census_places"), scene.server.take_searches().len()), (8, 2));

    scene.list(&[eatery(5), eatery(20)]);
    scene.run(&[]).exits(0);
    scene.server.take_requests();
    census(scene, &around, &[]).exits(0);
    assert_eq!(scene.rows("SELECT DISTINCT around_place_id FROM census_places ORDER BY 1"), ["amap:C20", "amap:C5"]);
    assert_eq!((events(scene).len(), scene.server.take_searches().len()), (0, 2));
}

#[test]
fn a_file_of_places_is_counted_again_when_it_changes() {
    let scene = Scene::new();
    let header = "id,name,city,district,lng,lat\n1,松杯咖啡(江口店),杭州市,滨江区,120.2,30.2\n";
    scene.write(
        "shops.csv",
        format!("{header}2,白鹭面馆,杭州市,滨江区,120.2,30.21\n3,云雀咖啡,杭州市,西湖区,120.1,30.2\n"),
    );
    census(&scene, &DISTRICT, &["--places", "shops.csv"]).exits(0).prints("2 places, 0 searches");
    scene.write("shops.csv", header);
    census(&scene, &DISTRICT, &["--places", "shops.csv"]).exits(0);
    assert_eq!(events(&scene), ["local:shops:2|disappeared|count"]);
}

#[test]
fn a_dry_run_gives_a_range_that_holds_the_cost_and_calls_nothing() {
    let scene = Scene::new();
    fill(&scene, 500, eatery);
    let range = || {
        let estimate = census(&scene, &DISTRICT, &["--dry-run", "--json"]).exits(0).json();
        estimate["searches_at_least"].as_u64().unwrap()..=estimate["searches_at_most"].as_u64().unwrap()
    };
    let before = range();
    assert!(scene.server.take_requests().is_empty() && !scene.path("enrich.db").exists());
    census(&scene, &DISTRICT, &[]).exits(0);
    assert!(before.contains(&(scene.server.take_searches().len() as u64)), "{before:?}");
    assert_eq!(range(), 0..=0);
}

#[test]
fn a_request_that_makes_no_sense_is_refused_before_any_search() {
    let scene = Scene::new();
    fill(&scene, 3, eatery);
    census(&scene, &[], &[]).exits(2).logs("--city");
    census(&scene, &["--city", "无此城"], &[]).exits(2).logs("无此城");
    census(&scene, &["--around", "absent.csv"], &[]).exits(2).logs("absent.csv");
    census(&scene, &DISTRICT, &["--types", ""]).exits(2).logs("--types");
    census(&scene, &DISTRICT, &["--brand", "()"]).exits(2).logs("--brand");
    assert!(scene.server.take_searches().is_empty());
    census(&scene, &DISTRICT, &[]).exits(0);
    census(&scene, &["--city", "西湖区"], &[]).exits(2).logs("滨江区");
    scene.run(&["--name", "count"]).exits(2).logs("census");
}
