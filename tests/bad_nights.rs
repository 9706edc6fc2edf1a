//! A loss is confirmed before it is stored, and a shop that does not trade is never counted as one that does.

mod simulation;
mod trading;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::support::amap::{refusal, sample_keyword};
use crate::support::{Request, Response, Scene};

on_both_databases!(an_empty_night_stores_nothing_and_the_next_one_carries_on);

const NOW: [&str; 2] = ["--refresh-after", "0s"];

fn nothing() -> Response {
    Response::json(
        200,
        &json!({ "status": "1", "info": "OK", "infocode": "10000", "count": "0", "pois": [], "geocodes": [] }),
    )
}

fn answer_with_nothing(scene: &Scene, which: impl Fn(&Request) -> bool + Send + Sync + 'static) {
    scene.server.script(move |request| which(request).then(nothing));
}

fn by_id(request: &Request) -> bool {
    request.path.ends_with("/detail")
}

/// Gives Amap this many eateries of 滨江区, 100 m apart, and returns their names.
fn eateries(scene: &Scene, count: usize) -> Vec<String> {
    let letters: Vec<_> = "金银铜铁松竹梅兰春夏秋冬".chars().collect();
    let name = |n: usize| format!("{}{}记食堂", letters[n % 12], letters[n / 12]);
    scene.server.edit(|atlas| {
        for n in 0..count {
            atlas.add(&format!("C{n}"), &name(n), 120.2 + (n % 12) as f64 / 1e3, 30.2 + (n / 12) as f64 / 1e3);
        }
        atlas.places.retain(|place| place["id"].starts_with('C'));
        atlas.row_cap = Some(200);
    });
    (0..count).map(name).collect()
}

fn stored(scene: &Scene) -> [Vec<String>; 3] {
    [
        "SELECT keyword, status, business_status FROM results WHERE status <> 'pending' ORDER BY line",
        "SELECT kind FROM place_events",
        "SELECT COUNT(*) FROM reply_cache",
    ]
    .map(|query| scene.rows(query))
}

fn an_empty_night_stores_nothing_and_the_next_one_carries_on(scene: &Scene) {
    scene.samples(30);
    scene.run(&[]).exits(0);
    let before = stored(scene);
    answer_with_nothing(scene, Request::is_search);
    scene.run(&NOW).exits(75).logs("control queries");
    scene.samples(60);
    scene.run(&[]).exits(75);
    scene.enrich(&["search", "面馆", "--city", "杭州"]).exits(75);
    scene.enrich(&["lookup", "半山月面馆", "--city", "杭州"]).exits(75);
    assert_eq!(stored(scene), before);
    scene.server.release();
    scene.run(&[]).exits(0).prints("60 matched");
}

#[test]
fn a_stretch_of_empty_replies_that_has_ended_is_not_believed() {
    let (scene, searches) = (Scene::new(), AtomicUsize::new(0));
    scene.samples(40);
    answer_with_nothing(&scene, move |request| {
        request.is_search() && (5..13).contains(&searches.fetch_add(1, Ordering::SeqCst))
    });
    scene.run(&["--concurrency", "1"]).exits(75).logs("now finds places");
    scene.run(&[]).exits(0).prints("40 matched");
}

#[test]
fn a_list_that_is_mostly_not_on_the_map_finishes_with_few_controls() {
    let scene = Scene::new();
    let rows: Vec<_> = (0..500).map(|n| if n % 50 == 0 { sample_keyword(n) } else { format!("Zq{n}x") }).collect();
    scene.list(&rows);
    scene.run(&[]).exits(0).prints("10 matched, 0 ambiguous, 490 not found");
    let searches = scene.server.take_searches();
    let distinct: std::collections::HashSet<_> =
        searches.iter().map(|search| std::collections::BTreeMap::from_iter(&search.query)).collect();
    let controls = searches.len() - distinct.len();
    assert!(controls > 0 && controls * 50 <= distinct.len(), "{controls} controls in {} searches", searches.len());
}

#[test]
fn with_nothing_else_to_ask_about_the_source_is_believed() {
    let scene = Scene::new();
    scene.list(&eateries(&scene, 1));
    scene.run(&[]).exits(0);
    answer_with_nothing(&scene, Request::is_search);
    scene.run(&NOW).exits(0).prints("1 missing");
}

#[test]
fn a_reply_that_counts_places_and_lists_none_is_asked_again() {
    let (scene, searches) = (Scene::new(), AtomicUsize::new(0));
    scene.samples(1);
    let contradiction = Response::json(200, &json!({ "status": "1", "infocode": "10000", "count": "7", "pois": [] }));
    scene.server.script(move |it| {
        (it.is_search() && searches.fetch_add(1, Ordering::SeqCst) == 0).then(|| contradiction.clone())
    });
    scene.run(&[]).exits(0).prints("1 matched");
}

#[test]
fn a_key_that_never_could_read_by_id_is_refreshed_by_search() {
    for reply in [nothing(), refusal("10012", "INSUFFICIENT_PRIVILEGES")] {
        let scene = Scene::new();
        scene.list(&eateries(&scene, 30));
        scene.server.script(move |request| by_id(request).then(|| reply.clone()));
        scene.run(&[]).exits(0);
        scene.server.edit(|atlas| atlas.set("C7", "name", "兰金记食堂(已关闭)"));
        scene.server.take_requests();
        scene.run(&["--refresh-after", "0s", "--amap-version", "v3", "--concurrency", "1"]).exits(0);
        assert_eq!(scene.rows("SELECT place_id, kind FROM place_events"), ["amap:C7|closed"]);
        assert_eq!(scene.server.take_searches().iter().filter(|request| by_id(request)).count(), 1);
    }
}

#[test]
fn a_key_that_could_read_by_id_does_not_spend_a_bad_night_on_searches() {
    let scene = Scene::new();
    scene.samples(100);
    scene.run(&[]).exits(0);
    scene.run(&NOW).exits(0);
    scene.server.take_requests();
    answer_with_nothing(&scene, by_id);
    scene.run(&NOW).exits(75);
    assert!(scene.server.take_searches().iter().all(by_id));
    assert_eq!(scene.count("place_events"), 0);
}

#[test]
fn a_census_does_not_end_at_an_empty_night_or_a_missing_page() {
    let scene = Scene::new();
    eateries(&scene, 70);
    let census = |flags: &[&str]| scene.enrich(&[&["census", "--city", "滨江区"], flags].concat());
    answer_with_nothing(&scene, |request| request.param("page_num") == "2");
    census(&[]).exits(75).logs("page 2");
    scene.server.release();
    census(&[]).exits(0).prints("70 places");
    answer_with_nothing(&scene, Request::is_search);
    census(&NOW).exits(75);
    scene.server.release();
    census(&[]).exits(0).prints("70 places");
    assert_eq!(scene.count("place_events"), 0);
}

#[test]
fn one_servers_cached_replies_do_not_answer_for_another() {
    let (scene, other) = (Scene::new(), Scene::new());
    let search = |url: &str| scene.enrich(&["search", "面馆", "--city", "杭州", "--amap-base-url", url]).stdout;
    other.server.edit(|atlas| atlas.set("B0TEST0007", "name", "试验面馆"));
    assert!(search(&other.server.url).contains("试验面馆") && search(&scene.server.url).contains("半山月面馆"));
    other.server.take_requests();
    assert!(search(&other.server.url).contains("试验面馆") && other.server.take_requests().is_empty());
}

fn write_places(scene: &Scene, names: &[String]) {
    let rows = names.iter().enumerate().map(|(id, name)| format!("{id},{name},120.{id:02},30.2,杭州\n"));
    scene.write("places.csv", rows.fold("id,name,lng,lat,city\n".to_owned(), |text, row| text + &row));
}

#[test]
fn a_file_that_was_cut_short_waits_for_redo_and_matches_follow_each_edition() {
    let scene = Scene::new();
    let brands = eateries(&scene, 6);
    let branches: Vec<_> =
        ["东", "西"].iter().flat_map(|side| brands.iter().map(move |it| format!("{it}({side}城店)"))).collect();
    scene.list(&brands);
    let night = |count: usize, flags: &[&str]| {
        write_places(&scene, &branches[..count]);
        scene.run(&[&["--places", "places.csv"], flags].concat())
    };
    night(12, &[]).exits(0).prints("6 ambiguous");
    night(5, &[]).exits(75).logs("--redo");
    assert_eq!(scene.count("results WHERE status = 'ambiguous'"), 6);
    night(5, &["--redo"]).exits(0).prints("5 matched");
    night(12, &[]).exits(0).prints("6 ambiguous");
}

#[test]
fn a_loss_that_redo_accepts_is_still_a_loss() {
    let scene = Scene::new();
    let names = eateries(&scene, 6);
    scene.list(&names);
    let night = |count: usize, flags: &[&str]| {
        write_places(&scene, &names[..count]);
        scene.run(&[&["--places", "places.csv", "--name", "shops"], flags].concat())
    };
    night(6, &[]).exits(0);
    night(2, &["--redo"]).exits(0).prints("4 missing");
    assert_eq!(scene.count("results WHERE reason_code = 'place_missing' AND former_place_id IS NOT NULL"), 4);
    scene.enrich(&["changes", "--name", "shops"]).prints(&names[5]);
    assert_eq!(scene.enrich(&["status", "--json"]).json()["inputs"][0]["not_trading"], 4);
}

#[test]
fn a_server_reads_its_file_of_places_again() {
    let scene = Scene::new();
    write_places(&scene, &["赤岩火锅".into()]);
    let mut client = crate::mcp::Client::start(&scene, &["--places", "places.csv"]);
    let mut find =
        || client.call("find_restaurant", &json!({ "keyword": "赤岩火锅", "city": "杭州" })).unwrap().to_string();
    assert!(find().contains("\"open\""));
    write_places(&scene, &["赤岩火锅(已关闭)".into()]);
    assert!(find().contains("\"closed\""));
}
