//! Known places: what earlier replies held settles later rows, on positive evidence alone.

use crate::support::scene::Ran;
use crate::support::{Response, Scene};

on_both_databases!(rows_of_one_chain_share_a_search, places_that_nothing_needs_expire);

const BRANCHES: [&str; 8] = ["江口", "桥头", "云杉广场", "白鹭洲", "石门大厦", "青禾园区", "望江楼", "东山码头"];

fn open_chain(scene: &Scene) {
    scene.server.edit(|atlas| {
        for (n, branch) in BRANCHES.iter().enumerate() {
            atlas.add(&format!("C{n}"), &format!("松杯咖啡({branch}店)"), 120.2 + n as f64 / 100.0, 30.2);
            atlas.set(&format!("C{n}"), "address", &format!("枫林路{}号", 100 * (n + 1)));
        }
        atlas.add("D1", "松果小厨", 120.25, 30.21);
    });
}

fn answers(scene: &Scene) -> Vec<String> {
    scene.rows("SELECT keyword, status, place_id FROM results ORDER BY keyword")
}

fn rows_of_one_chain_share_a_search(scene: &Scene) {
    open_chain(scene);
    let forms = ["松杯咖啡 #店", "松杯咖啡#店"].iter().cycle();
    scene.list(&BRANCHES.iter().zip(forms).map(|(branch, form)| form.replace('#', branch)).collect::<Vec<_>>());
    let summary = scene.run(&["--json", "--concurrency", "8"]).exits(0).json();
    assert_eq!((&summary["matched"], &summary["reused"], &summary["amap_calls"]), (&8.into(), &7.into(), &1.into()));
    let reused = answers(scene);
    scene.server.take_requests();

    scene.run(&["--redo", "--known-places", "ignore"]).exits(0);
    assert_eq!((answers(scene), scene.server.take_searches().len()), (reused, 7));
}

/// The searches that one more row takes, once the chain is known.
fn searches_for(scene: &Scene, row: &str, flags: &[&str]) -> usize {
    scene.server.take_requests();
    // A row of the same keyword would be taken for an edit, and keep its match.
    scene.write("list.csv", format!("id,keyword,city,address\n{},{row}\n", fastrand::u64(..)));
    scene.run(&[&["--id-column", "id"], flags].concat()).exits(0);
    scene.server.take_searches().len()
}

#[test]
fn only_fresh_places_and_positive_evidence_spare_a_search() {
    let scene = Scene::new();
    open_chain(&scene);
    assert_eq!(searches_for(&scene, "松杯咖啡(江口店),杭州,", &[]), 1);
    assert_eq!(searches_for(&scene, "松杯咖啡,杭州,枫林路300号", &[]), 0);
    assert_eq!(answers(&scene), ["松杯咖啡|matched|amap:C2"]);
    scene.enrich(&["explain", "松杯咖啡"]).exits(0).prints("No search was needed");

    for row in ["松杯咖啡,杭州,", "松杯咖啡(西溪店),杭州,", "松杯咖啡(桥头店),宁波,"] {
        assert!(searches_for(&scene, row, &[]) > 0, "{row}");
    }
    assert_eq!(searches_for(&scene, "松杯咖啡(桥头店),杭州,", &["--refresh-after", "0s"]), 1);
}

#[test]
fn the_only_one_of_a_name_needs_a_complete_census_of_the_rows_area() {
    let scene = Scene::new();
    open_chain(&scene);
    scene.server.edit(|atlas| atlas.row_cap = Some(200));
    scene.enrich(&["census", "--city", "滨江区", "--amap-monthly-calls", "2"]).exits(75);
    assert_eq!(scene.count("known_places WHERE name = '松果小厨'"), 1);
    assert_eq!(searches_for(&scene, "松果小厨,330108,", &[]), 1);

    scene.enrich(&["census", "--city", "滨江区"]).exits(0);
    assert_eq!(searches_for(&scene, "松果小厨,滨江区,", &["--cache-for", "0s"]), 0);
    assert_eq!(answers(&scene), ["松果小厨|matched|amap:D1"]);
    assert_eq!(searches_for(&scene, "松果小厨,杭州,", &[]), 1);
    assert!(searches_for(&scene, "无名小厨,滨江区,", &[]) > 0);
}

#[test]
fn a_place_that_went_missing_settles_nothing() {
    let scene = Scene::new();
    open_chain(&scene);
    searches_for(&scene, "松杯咖啡(江口店),杭州,", &[]);
    scene.server.edit(|atlas| atlas.places.retain(|place| place["id"] != "C0"));
    scene.run(&["--refresh-after", "0s"]).exits(0);
    assert!(searches_for(&scene, "松杯咖啡,杭州,枫林路100号", &[]) > 0);
    assert_eq!(scene.count("results WHERE status = 'matched'"), 0);
}

fn places_that_nothing_needs_expire(scene: &Scene) {
    open_chain(scene);
    searches_for(scene, "松杯咖啡(江口店),杭州,", &[]);
    assert!(scene.count("known_places") >= BRANCHES.len());
    scene.run(&["--cache-for", "0s"]).exits(0);
    // The match and its four runners-up, each under its brand and its whole name.
    assert_eq!(["known_places", "known_names", "candidate_places"].map(|table| scene.count(table)), [5, 10, 4]);

    scene.server.edit(|atlas| atlas.places.retain(|place| place["id"] == "C0"));
    scene.run(&["--cache-for", "0s", "--redo", "--known-places", "ignore"]).exits(0);
    assert_eq!(["known_places", "candidate_places"].map(|table| scene.count(table)), [1, 0]);
}

#[test]
fn the_dry_run_allows_for_known_places_and_says_when_a_census_is_cheaper() {
    let scene = Scene::new();
    open_chain(&scene);
    searches_for(&scene, "松杯咖啡(江口店),杭州,", &[]);
    scene.list(&["松杯咖啡 桥头店", "松杯咖啡 望江楼店", "云雀小馆"]);
    let estimate = scene.run(&["--dry-run", "--json"]).exits(0).json();
    assert_eq!((&estimate["reused"], &estimate["searches_for_new_rows"]), (&2.into(), &2.into()));

    scene.list(&(0..80).map(|n| format!("白鹭面馆(枫林路{n}号店)")).collect::<Vec<_>>());
    scene.run(&["--dry-run"]).exits(0).prints("enrich census --city 杭州 --brand 白鹭面馆");
}

#[test]
fn a_name_alone_does_not_settle_a_place_whose_twin_a_full_page_may_have_cut_off() {
    let scene = Scene::new();
    scene.server.edit(|atlas| {
        for n in 0..26 {
            let branch = if n < 24 { format!("枫林路{n}号") } else { "桥头".into() };
            atlas.add(&format!("C{n}"), &format!("松杯咖啡({branch}店)"), 120.2 + f64::from(n) / 100.0, 30.2);
        }
        atlas.row_cap = Some(200);
    });
    searches_for(&scene, "松杯咖啡(枫林路1号店),杭州,", &[]);
    assert_eq!(scene.count("known_places WHERE name = '松杯咖啡(桥头店)'"), 1);
    searches_for(&scene, "松杯咖啡(桥头店),杭州,", &[]);
    assert_eq!(answers(&scene), ["松杯咖啡(桥头店)|ambiguous|NULL"]);
}

#[test]
fn a_reply_about_one_district_settles_no_row_about_the_city() {
    let scene = Scene::new();
    open_chain(&scene);
    scene.server.edit(|atlas| {
        atlas.add("T1", "松杯咖啡(桥头店)", 120.1, 30.3);
        atlas.set("T1", "adcode", "330106");
        atlas.set("T1", "district", "西湖区");
    });
    searches_for(&scene, "松杯咖啡(江口店),滨江区,", &[]);
    assert!(searches_for(&scene, "松杯咖啡(桥头店),杭州,", &[]) > 0);
    assert_eq!(answers(&scene), ["松杯咖啡(桥头店)|ambiguous|NULL"]);
}

#[test]
fn rows_of_one_chain_in_different_cities_search_at_the_same_time() {
    let scene = Scene::new();
    scene.write("list.csv", "keyword,city\n松杯咖啡(江口店),杭州\n松杯咖啡(桥头店),宁波\n松杯咖啡(东门店),北京\n");
    scene.server.script(|request| request.is_search().then_some(Response::Held));
    let running = scene.start(&["--concurrency", "3", "--json"]);
    // None of the three has been answered, so none waited for another.
    scene.server.wait_for_searches(3);
    scene.server.release();
    assert_eq!(Ran::from(running).exits(0).json()["not_found"], 3);
}
