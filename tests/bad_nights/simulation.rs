//! Two worlds with the same changes, of which one has bad nights. After good nights nobody can tell them apart.

use fastrand::Rng;
use serde_json::Value;

use super::{by_id, eateries, nothing};
use crate::rows::seeds;
use crate::support::amap::Atlas;
use crate::support::{Request, Response, Scene};

const SHOPS: usize = 60;
const ROUNDS: usize = 2;

#[test]
fn bad_nights_on_sqlite() {
    seeds().for_each(|seed| play(&[Scene::new(), Scene::new()], seed));
}

#[test]
fn bad_nights_on_postgres() {
    for (seed, scene) in seeds().take(1).map_while(|seed| Some((seed, Scene::on_postgres()?))) {
        play(&[Scene::new(), scene], seed);
    }
}

/// Refreshes the list and the census. Returns their exit codes.
fn night(scene: &Scene) -> [Option<i32>; 2] {
    [&["--input", "list.csv", "--name", "shops"][..], &["census", "--city", "滨江区", "--name", "area"]]
        .map(|job| scene.enrich(&[job, &["--refresh-after", "0s"]].concat()).code)
}

fn change(atlas: &mut Atlas, random: &mut Rng) {
    let (at, new_id) = (random.usize(..atlas.places.len()), format!("N{}", random.u32(..)));
    let (id, name) = (atlas.places[at]["id"].clone(), atlas.places[at]["name"].replace("(已关闭)", ""));
    match random.u8(..5) {
        0 => atlas.set(&id, "name", &format!("{name}(已关闭)")),
        1 => drop(atlas.places.remove(at)),
        2 => atlas.set(&id, "id", &new_id),
        3 => atlas.set(&id, "rating", "3.3"),
        _ => atlas.add(&new_id, &format!("新开{new_id}号"), 120.21, 30.21),
    }
}

/// Makes the scene's Amap answer badly, in one of several ways.
fn spoil(scene: &Scene, way: u8) {
    let mut copy = Atlas::from_fixtures();
    scene.server.edit(|atlas| (copy.places, copy.row_cap) = (atlas.places.clone(), atlas.row_cap));
    let without_facts = move |request: &Request| {
        let Response::Raw(status, text) = copy.answer(request) else { return None };
        let mut body: Value = serde_json::from_str(&text).ok()?;
        for place in body["pois"].as_array_mut()? {
            place.as_object_mut()?.retain(|field, _| field != "business" && field != "address");
        }
        Some(Response::json(status, &body))
    };
    scene.server.script(move |request| match way {
        0 => request.is_search().then(nothing),
        1 => by_id(request).then(nothing),
        2 => request.path.ends_with("/text").then(nothing),
        3 => (request.param("page_num") == "2").then(nothing),
        _ => without_facts(request),
    });
}

fn play(worlds: &[Scene; 2], seed: u64) {
    let mut random = Rng::with_seed(seed);
    let mut names = Vec::new();
    for scene in worlds {
        names = eateries(scene, SHOPS);
        scene.server.edit(|atlas| (0..SHOPS).for_each(|n| atlas.set(&format!("C{n}"), "rating", "4.4")));
        scene.list(&names[..20]);
        (0..2).for_each(|_| assert_eq!(night(scene), [Some(0); 2]));
    }
    for round in 1..=ROUNDS {
        let (changes, way) = (random.fork(), random.u8(..5));
        for scene in worlds {
            let mut changes = changes.clone();
            scene.server.edit(|atlas| (0..8).for_each(|_| change(atlas, &mut changes)));
            scene.list(&names[..20 + round * 10]);
        }
        spoil(&worlds[1], way);
        let codes = night(&worlds[1]);
        assert!(codes.iter().all(|code| matches!(code, Some(0 | 75))), "seed {seed}, way {way}: {codes:?}");
        worlds[1].server.release();
        // A shop must be missing at two refreshes before its rows are searched for again.
        let [good, bad] = worlds.each_ref().map(|scene| {
            (0..2).for_each(|_| assert_eq!(night(scene), [Some(0); 2], "seed {seed}, way {way}"));
            let mut seen = [
                "SELECT line, status, place_id, former_place_id, business_status, rating FROM results",
                "SELECT place_id, kind, old_value, new_value FROM place_events",
                "SELECT place_id, business_status, rating FROM census_places WHERE gone_since IS NULL",
            ]
            .map(|query| scene.rows(query))
            .concat();
            seen.sort();
            seen
        });
        let only_in =
            |one: &[String], other: &[String]| one.iter().filter(|it| !other.contains(it)).cloned().collect::<Vec<_>>();
        assert!(good == bad, "seed {seed}, way {way}: {:?} against {:?}", only_in(&good, &bad), only_in(&bad, &good));
    }
}
