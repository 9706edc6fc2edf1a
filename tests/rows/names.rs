//! Two things never share a name unnoticed.

use crate::support::Scene;
use crate::support::amap::sample_keyword;
use crate::support::database::Database;

#[test]
fn a_table_from_another_database_needs_its_own_name_and_a_moved_one_does_not() {
    let scene = Scene::new();
    let night = |folder: &str, numbers: std::ops::Range<usize>| {
        scene.write(&format!("{folder}/enrich.db"), "");
        let shops = Database::sqlite(&scene.path(folder));
        let rows: Vec<_> = numbers.map(|number| format!("('{}', '杭州')", sample_keyword(number))).collect();
        let create =
            "CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT, city TEXT); INSERT INTO shops (name, city)";
        shops.try_rows(&format!("{create} VALUES {}", rows.join(", "))).unwrap();
        scene.enrich(&["--input-db", &shops.location, "--input-table", "shops", "--id-column", "id"])
    };
    let results = || scene.rows("SELECT * FROM results WHERE line < 4 ORDER BY line");
    night("east", 0..4).exits(0);
    let before = results();
    night("west", 10..14).exits(2).logs("--name");
    assert_eq!(results(), before);
    night("moved", 0..5).exits(0).logs("4 kept, 0 edited, 1 added");
    assert_eq!(results(), before);
}

#[test]
fn another_file_of_places_needs_its_own_name_and_a_newer_edition_does_not() {
    let scene = Scene::new();
    let night = |folder: &str, shops: &[&str], flags: &[&str]| {
        let rows = shops.iter().enumerate().map(|(id, name)| format!("{id},{name},120.{id},30.2,杭州\n"));
        let path = format!("{folder}/places.csv");
        scene.write(&path, rows.fold("id,name,lng,lat,city\n".to_owned(), |text, row| text + &row));
        scene.list(shops);
        scene.run(&[&["--places", &path, "--name", folder], flags].concat())
    };
    let (east, west) = (["半山月面馆", "赤岩火锅", "听涛阁"], ["云边茶餐厅", "白鹭湾烧烤", "青禾小馆"]);
    night("east", &east, &[]).exits(0);
    night("west", &west, &[]).exits(2).logs("--places-name");
    night("west", &west, &["--places-name", "west"]).exits(0);
    night("newer", &[&east[..], &["拾穗饺子馆"]].concat(), &[]).exits(0);
    assert_eq!(scene.count("results WHERE name = keyword"), 10);
}
