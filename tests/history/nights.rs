//! Many nights in a town whose shops and ids change at random.

use super::NOW;
use crate::support::Scene;
use crate::support::amap::{Atlas, Poi};

on_both_databases!(no_row_is_ever_matched_to_another_shop);

const BRANDS: [&str; 4] = ["青禾小馆", "赤岩火锅", "雾屿咖啡", "拾穗饺子馆"];
const ROADS: [&str; 4] = ["云杉路", "望潮街", "稻香路", "竹影巷"];
const SHOPS: usize = BRANDS.len() * ROADS.len();
const NIGHTS: usize = 24;

/// A shop is known by its address, which never changes. Every other one has a phone that spells its number.
fn shop(number: usize, name: &str, id: &str) -> Poi {
    let phone = if number.is_multiple_of(2) { format!("0571-1000{number:04}") } else { String::new() };
    let facts = [
        ("id", id.to_owned()),
        ("name", name.to_owned()),
        ("address", format!("{}{}号", ROADS[number % ROADS.len()], number + 1)),
        ("lng", format!("{:.6}", 120.1 + number as f64 * 0.006)),
        ("tel", phone),
    ];
    let mut shop = Atlas::from_fixtures().places.swap_remove(0);
    shop.extend(facts.map(|(field, value)| (field.to_owned(), value)));
    shop
}

fn listed_shop(number: usize, id: &str) -> Poi {
    shop(number, &format!("{}({}店)", BRANDS[number / ROADS.len()], ROADS[number % ROADS.len()]), id)
}

fn change(town: &mut Vec<Poi>, gone: &mut Vec<Poi>, random: &mut fastrand::Rng, night: usize) {
    let (one, other) = (random.usize(..town.len()), random.usize(..town.len()));
    let id = town[one]["id"].clone();
    match random.u8(..6) {
        0 | 1 => {
            let others = town[other].insert("id".into(), id).unwrap();
            town[one].insert("id".into(), others);
        }
        2 if town.len() > 8 => gone.push(town.swap_remove(one)),
        3 => gone.push(std::mem::replace(&mut town[one], shop(100 + night, &format!("老周麻辣烫({night}号店)"), &id))),
        4 => {
            let name = &town[one]["name"];
            let marked = name.strip_suffix("(暂停营业)").map_or_else(|| format!("{name}(暂停营业)"), Into::into);
            town[one].insert("name".into(), marked);
        }
        _ => {
            if let Some(mut back) = gone.pop() {
                if town.iter().any(|shop| shop["id"] == back["id"]) {
                    back.insert("id".into(), format!("B0NEW{:05}", random.u16(..)));
                }
                town.push(back);
            }
        }
    }
}

fn no_row_is_ever_matched_to_another_shop(scene: &Scene) {
    let shops: Vec<_> = (0..SHOPS).map(|number| listed_shop(number, &format!("B0TOWN{number:04}"))).collect();
    // A row for each shop, and one for each chain, which a person settles as its first branch.
    let keywords: Vec<_> = shops.iter().map(|shop| shop["name"].as_str()).chain(BRANDS).collect();
    let meant: Vec<_> = shops.iter().chain(shops.iter().step_by(ROADS.len())).collect();
    scene.list(&keywords);
    scene.server.edit(|atlas| atlas.places.clone_from(&shops));
    scene.run(&[]).exits(0).prints("16 matched");
    for (brand, shop) in BRANDS.iter().zip(&meant[SHOPS..]) {
        scene.enrich(&["review", brand, "--choose", &format!("amap:{}", shop["id"])]).exits(0);
    }

    let (mut random, mut gone) = (fastrand::Rng::with_seed(7), Vec::new());
    for night in 0..NIGHTS {
        scene.server.edit(|atlas| (0..2).for_each(|_| change(&mut atlas.places, &mut gone, &mut random, night)));
        let flags: [&[&str]; 4] = [&NOW, &["--redo"], &["--refresh-after", "0s", "--limit", "9"], &NOW];
        scene.run(flags[night % flags.len()]).exits(0);
        for row in scene.rows("SELECT line, address, COALESCE(phone, '') FROM results WHERE status = 'matched'") {
            let (line, facts) = row.split_once('|').unwrap();
            let shop = meant[line.parse::<usize>().unwrap() - 2];
            assert_eq!(facts, format!("{}|{}", shop["address"], shop["tel"]), "line {line} on night {night}");
        }
    }
    assert!(scene.count("place_events WHERE kind = 'replaced'") >= 10 && scene.count("set_aside_decisions") > 0);
    assert_eq!(scene.count("decisions"), BRANDS.len());

    // Once every shop is back, every row that names one finds it again.
    scene.server.edit(|atlas| atlas.places.clone_from(&shops));
    scene.run(&NOW).exits(0);
    scene.run(&NOW).exits(0);
    assert_eq!(scene.count("results WHERE keyword = name"), SHOPS);
}
