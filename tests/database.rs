//! The user's own database.

mod connecting;
mod copying;
mod erasing;
mod following;
mod input;
mod schemas;

use crate::support::Scene;
use crate::support::scene::Ran;

const SHOPS: &str = "
    CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT, city TEXT, address TEXT, phone TEXT,
                        lng DOUBLE PRECISION, lat DOUBLE PRECISION);
    INSERT INTO shops (id, name, city, address) VALUES
        (1, '青禾小馆 云杉路店', '杭州', NULL), (2, '半山月面馆', '杭州', NULL), (3, '拾穗饺子馆', '杭州', '稻香路105号'),
        (4, '赤岩火锅', '杭州', NULL), (5, '鲸落寿司', '杭州', NULL), (6, '云杉路的青禾小馆', '杭州', NULL)";

/// Creates the database, with the table `shops` in it.
fn create_shops(scene: &Scene) {
    scene.database.create();
    scene.rows(SHOPS);
}

/// Runs a command, on Postgres with `--schema enrich`. That is also the user's name, so the tests' SQL finds the schema.
fn enrich(scene: &Scene, arguments: &[&str]) -> Ran {
    let schema: &[&str] = if scene.database.is_postgres() { &["--schema", "enrich"] } else { &[] };
    scene.enrich(&[arguments, schema].concat())
}

fn run_on_shops(scene: &Scene, flags: &[&str]) -> Ran {
    enrich(scene, &[&["--input-table", "shops", "--id-column", "id"], flags].concat())
}

/// Settles the lookup of the row with this id, as a person does with the decision sheet.
fn decide(scene: &Scene, row_id: &str, place_id: &str) {
    let lookup_id = &scene.rows(&format!("SELECT lookup_id FROM results WHERE row_id = '{row_id}'"))[0];
    scene.write("sheet.csv", format!("lookup_id,choice\n{lookup_id},{place_id}\n"));
    enrich(scene, &["review", "--import", "sheet.csv"]).exits(0);
}

/// The statement for this kind of database under a heading of docs/database.md.
fn documented(scene: &Scene, heading: &str) -> String {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/database.md")).unwrap();
    let start = if scene.database.is_postgres() { "```sql\n-- Postgres\n" } else { "```sql\n-- SQLite\n" };
    let (_, section) = page.split_once(&format!("# {heading}\n")).unwrap();
    section.split_once(start).unwrap().1.split_once("```").unwrap().0.into()
}
