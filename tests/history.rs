//! Shops close and ids pass to other shops. The tables follow, and say what happened.

mod nights;
mod verdicts;

use chrono::Utc;
use serde_json::json;

use crate::support::Scene;
use crate::support::amap::Atlas;
use crate::support::scene::FIXTURES;

on_both_databases!(
    each_happening_is_one_event,
    a_new_shop_inherits_nothing,
    a_decision_for_a_replaced_shop_is_set_aside,
    a_cached_reply_cannot_match_a_row_to_the_new_shop,
    times_from_a_clock_that_was_ahead_are_stale,
    namesakes_that_swap_ids_have_not_moved,
    candidates_show_their_facts,
    changes_and_status_tell_what_happened,
    older_lookups_get_their_source,
);

pub const NOW: [&str; 2] = ["--refresh-after", "0s"];
const EVENTS: &str = "SELECT kind, name, old_value, new_value FROM place_events ORDER BY kind";

pub fn four_shops(scene: &Scene) {
    scene.list(&["半山月面馆", "听涛阁中餐厅", "雾屿咖啡 云杉路店", "赤岩火锅 栖霞桥店"]);
}

/// One of [`four_shops`] is replaced, one deleted, one suspended and one closed.
pub fn change_four_shops(atlas: &mut Atlas) {
    atlas.set("B0TEST0007", "name", "老周麻辣烫");
    atlas.places.retain(|place| place["id"] != "B0TEST0010");
    atlas.set("B0TEST0008", "name", "雾屿咖啡(云杉路店)(暂停营业)");
    atlas.set("B0TEST0005", "name", "赤岩火锅(栖霞桥店)(已关闭)");
}

fn each_happening_is_one_event(scene: &Scene) {
    four_shops(scene);
    let summary = scene.run(&["--json"]).exits(0).json();
    assert_eq!(summary["filled"], json!({ "rating": 4, "price": 4, "opening_hours": 4, "phone": 3 }));
    scene.server.edit(change_four_shops);
    let summary = scene.run(&["--refresh-after", "0s", "--json"]).exits(0).json();
    assert_eq!(summary["events"], json!({ "closed": 1, "missing": 1, "replaced": 1, "suspended": 1 }));
    for _ in 0..2 {
        assert_eq!(scene.run(&["--refresh-after", "0s", "--json"]).exits(0).json()["events"], json!({}));
    }
    assert_eq!(
        scene.rows(EVENTS),
        [
            "closed|赤岩火锅(栖霞桥店)|open|closed",
            "missing|听涛阁中餐厅|NULL|NULL",
            "replaced|半山月面馆|半山月面馆|老周麻辣烫",
            "suspended|雾屿咖啡(云杉路店)|open|suspended"
        ]
    );
    let rows = "SELECT place_id, former_place_id, reason_code FROM results WHERE line < 4 ORDER BY line";
    assert_eq!(scene.rows(rows), ["NULL|amap:B0TEST0007|place_replaced", "NULL|amap:B0TEST0010|place_missing"]);
    let today = Utc::now().format("%Y-").to_string();
    for reason in scene.rows("SELECT reason FROM results WHERE line < 4") {
        assert_eq!(reason.matches(&today).count(), 1, "{reason}");
    }

    scene.server.edit(|atlas| {
        *atlas = Atlas::from_fixtures();
        atlas.set("B0TEST0007", "id", "B0TEST0070");
        atlas.set("B0TEST0008", "name", "雾屿咖啡(云杉里店)");
        atlas.set("B0TEST0005", "lng", "120.170700");
    });
    scene.run(&NOW).exits(0).prints("4 matched").prints("Events: 2 reopened, 1 returned, 1 renamed, 1 moved.");
    assert_eq!(
        scene.rows("SELECT place_id, former_place_id FROM results WHERE line < 4 ORDER BY line"),
        ["amap:B0TEST0070|amap:B0TEST0007", "amap:B0TEST0010|NULL"]
    );
}

fn a_new_shop_inherits_nothing(scene: &Scene) {
    scene.list(&["雾屿咖啡 云杉路店"]);
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows("SELECT alias, typecode, adcode FROM restaurants"), ["Mist Isle Coffee|050500|330106"]);
    scene.rows(
        "INSERT INTO review_summaries (place_id, summary, pages, model, summarised_at)
         SELECT id, '咖啡很香', 1, 'any', checked_at FROM restaurants",
    );
    scene.server.edit(|atlas| {
        atlas.set("B0TEST0008", "name", "老周麻辣烫");
        for field in ["rating", "cost", "opening_hours", "alias"] {
            atlas.set("B0TEST0008", field, "");
        }
    });
    // The limit ends the run before the row is searched again.
    scene.run(&["--refresh-after", "0s", "--limit", "1"]).exits(0);
    assert_eq!(scene.rows("SELECT status, name, reason_code FROM results"), ["ambiguous|NULL|place_replaced"]);
    assert_eq!(
        scene.rows("SELECT name, rating, price, opening_hours, alias FROM restaurants"),
        ["老周麻辣烫|NULL|NULL|NULL|NULL"]
    );
    assert_eq!(["review_summaries", "opening_intervals", "restaurant_changes"].map(|table| scene.count(table)), [0; 3]);
    scene.run(&[]).exits(0).prints("1 lookup,").prints("0 matched");
}

fn a_decision_for_a_replaced_shop_is_set_aside(scene: &Scene) {
    let row = "SELECT status, place_id, former_place_id, reason_code FROM results";
    scene.list(&["赤岩火锅"]);
    scene.run(&[]).exits(0);
    scene.enrich(&["review", "赤岩火锅", "--choose", "amap:B0TEST0005"]).exits(0);
    scene.server.edit(|atlas| {
        atlas.set("B0TEST0005", "id", "B0TEST0050");
        atlas.set("B0TEST0010", "id", "B0TEST0005");
    });
    for _ in 0..2 {
        scene.run(&NOW).exits(0);
        assert_eq!(scene.rows(row), ["ambiguous|NULL|amap:B0TEST0005|decision_set_aside"]);
    }
    assert_eq!(scene.rows("SELECT place_id FROM decisions"), ["amap:B0TEST0005"]);
    assert_eq!(scene.count("candidates WHERE place_id = 'amap:B0TEST0050'"), 1);

    scene.enrich(&["review", "赤岩火锅", "--choose", "amap:B0TEST0050"]).exits(0);
    assert_eq!(scene.rows(row), ["matched|amap:B0TEST0050|amap:B0TEST0005|person_chose"]);
}

fn a_cached_reply_cannot_match_a_row_to_the_new_shop(scene: &Scene) {
    scene.list(&["半山月面馆"]);
    scene.run(&[]).exits(0);
    scene.server.edit(|atlas| atlas.set("B0TEST0007", "name", "老周麻辣烫"));
    scene.list(&["老周麻辣烫"]);
    scene.run(&[]).exits(0).prints("1 replaced");
    // Another lookup, whose search is the first one's and still cached.
    scene.write("list.csv", "keyword,city,notes\n半山月面馆,杭州,靠窗\n");
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows("SELECT name, reason_code FROM results"), ["NULL|place_replaced"]);
    assert_eq!(
        (scene.rows("SELECT name FROM restaurants"), scene.count("place_events")),
        (vec!["老周麻辣烫".into()], 1)
    );
}

fn times_from_a_clock_that_was_ahead_are_stale(scene: &Scene) {
    scene.list(&["半山月面馆", "鲸落寿司"]);
    scene.run(&[]).exits(0);
    for (table, column) in [("places", "checked_at"), ("lookups", "checked_at"), ("reply_cache", "stored_at")] {
        scene.rows(&format!("UPDATE {table} SET {column} = '2099-01-01T00:00:00.000Z'"));
    }
    scene.server.edit(|atlas| {
        atlas.set("B0TEST0007", "cost", "31");
        atlas.set("B0TEST0010", "name", "鲸落寿司");
    });
    scene.run(&["--refresh-after", "never"]).exits(0).prints(": 0 lookups.");
    scene.run(&[]).exits(0);
    assert_eq!(scene.rows("SELECT price FROM results ORDER BY line"), ["31", "310"]);
    scene.run(&[]).exits(0).prints(": 0 lookups.");
}

fn namesakes_that_swap_ids_have_not_moved(scene: &Scene) {
    let swap = |one: &'static str, other: &'static str| {
        scene.server.edit(|atlas| {
            for (from, to) in [(one, "spare"), (other, one), ("spare", other)] {
                atlas.set(from, "id", to);
            }
        });
    };
    scene.write("list.csv", "keyword,city,address\n拾穗饺子馆,杭州,稻香路105号\n");
    scene.run(&[]).exits(0).prints("1 matched");
    swap("B0TEST0011", "B0TEST0012");
    scene.run(&NOW).exits(0);
    assert_eq!(scene.rows("SELECT place_id, address FROM results"), ["amap:B0TEST0012|稻香路105号"]);

    // No search overrules a person, but here the namesake is among the candidates.
    scene.list(&["拾穗饺子馆"]);
    scene.run(&[]).exits(0);
    let lookup_id = scene.rows("SELECT lookup_id FROM results").concat();
    scene.enrich(&["review", &lookup_id, "--choose", "amap:B0TEST0012"]).exits(0);
    swap("B0TEST0011", "B0TEST0012");
    scene.run(&NOW).exits(0);
    assert_eq!(scene.rows("SELECT status, reason_code FROM results"), ["ambiguous|decision_set_aside"]);
}

fn candidates_show_their_facts(scene: &Scene) {
    scene.list(&["雾屿咖啡 云杉路店"]);
    scene.run(&[]).exits(0);
    assert_eq!(
        scene.rows("SELECT rank, place_id, name, lng, rating FROM candidates WHERE rank < 3 ORDER BY rank"),
        ["1|amap:B0TEST0008|雾屿咖啡(云杉路店)|120.1221|4.8", "2|amap:B0TEST0009|雾屿咖啡(栖霞桥店)|120.1483|4.5"]
    );
    assert_eq!(scene.count("candidates WHERE probability > 0.5"), 1);

    scene.server.edit(|atlas| atlas.set("B0TEST0009", "name", "雾屿咖啡(栖霞桥店)(已关闭)"));
    scene.list(&["雾屿咖啡 栖霞桥店"]);
    scene.run(&["--cache-for", "0s", "--known-places", "ignore"]).exits(0);
    assert_eq!(
        scene.rows("SELECT DISTINCT name FROM candidates WHERE place_id = 'amap:B0TEST0009'"),
        ["雾屿咖啡(栖霞桥店)(已关闭)"]
    );
}

fn changes_and_status_tell_what_happened(scene: &Scene) {
    four_shops(scene);
    scene.run(&[]).exits(0);
    scene.server.edit(|atlas| atlas.set("B0TEST0007", "cost", "29"));
    scene.run(&NOW).exits(0);
    scene.server.edit(change_four_shops);
    scene.run(&NOW).exits(0);
    scene.rows("UPDATE place_events SET seen_at = '2020-01-01T00:00:00.000Z' WHERE kind = 'missing'");
    scene.write("other.csv", "keyword,city\n赤岩火锅 栖霞桥店,杭州\n半山月面馆,没有这座城\n");
    scene.enrich(&["--input", "other.csv"]).exits(1);

    let events = |flags: &[&str]| {
        scene.enrich(&[&["changes", "--json"], flags].concat()).json()["events"].as_array().unwrap().len()
    };
    assert_eq!([events(&[]), events(&["--since", "never"]), events(&["--name", "other.csv"])], [3, 4, 1]);
    // The price was the old shop's.
    let oldest = scene.enrich(&["changes", "--json"]).json()["facts"].as_array().unwrap().last().unwrap().clone();
    assert_eq!(json!([oldest["name"], oldest["field"], oldest["new_value"]]), json!(["半山月面馆", "price", "29"]));
    scene.enrich(&["changes"]).prints("半山月面馆: replaced by 老周麻辣烫").prints("price changed from 26 to 29");
    scene.enrich(&["changes", "--locale", "zh"]).prints("营业状态由 营业中 变为 已关闭");

    assert_eq!(
        scene.enrich(&["status", "--json"]).json()["events"],
        json!({ "closed": 1, "replaced": 1, "suspended": 1 })
    );
    let status = scene.enrich(&["status", "--locale", "zh"]);
    let sentence = regex::Regex::new("[A-Za-z]+ [a-z]+ [a-z]+").unwrap();
    assert!(!sentence.is_match(&status.prints("已关闭 1 家").prints("没有这座城").stdout), "{}", status.stdout);
}

fn older_lookups_get_their_source(scene: &Scene) {
    let dialect = if scene.database.is_postgres() { "postgres" } else { "sqlite" };
    scene.database.create();
    let dump = std::fs::read_to_string(format!("{FIXTURES}/released/schema-1.{dialect}.sql")).unwrap();
    scene.rows(&dump.replace("amap:B0", "local:shops:node:B0"));
    scene.enrich(&["status"]).exits(0);
    // Those without a candidate have the source of the others in their list.
    assert_eq!(scene.rows("SELECT DISTINCT source FROM lookups"), ["local:shops"]);
}

#[test]
fn a_renumbered_file_is_followed_in_one_run() {
    let scene = Scene::new();
    let names = ["青禾小馆", "赤岩火锅", "雾屿咖啡", "半山月面馆", "拾穗饺子馆", "听涛阁中餐厅", "鲸落寿司"];
    let number = |names: &[&str]| {
        let rows: Vec<_> = names.iter().zip(1..).map(|(name, id)| format!("{id},{name},云杉路8号\n")).collect();
        scene.write("places.csv", format!("id,name,address\n{}", rows.concat()));
        scene.list(names);
        scene.run(&["--places", "places.csv"])
    };
    number(&names[1..]).exits(0).prints("6 matched");
    // No refresh is due. The new row's id gives the renumbering away.
    number(&names).exits(0).prints("7 matched").prints("6 replaced");
    assert_eq!(scene.count("results WHERE keyword = name"), 7);
}

#[test]
fn limited_refreshes_reach_every_restaurant_of_a_long_list() {
    let scene = Scene::new();
    scene.samples(1100);
    scene.run(&[]).exits(0);
    scene.rows("UPDATE places SET checked_at = '2020-01-02T00:00:00.000Z'");
    scene.rows("UPDATE places SET checked_at = '2020-01-01T00:00:00.000Z' WHERE id = 'amap:B100001090'");
    scene.server.take_requests();
    scene.run(&["--limit", "1"]).exits(0).prints("Left to do: 1099 refreshes");
    assert_eq!(scene.server.take_searches()[0].param("id"), "B100001090");
    scene.run(&[]).exits(0).prints("1099 restaurants refreshed");
}

#[test]
fn a_cached_reply_cannot_match_a_row_to_a_namesake() {
    let (scene, flags) = (Scene::new(), ["--on-ambiguous", "best", "--known-places", "ignore"]);
    scene.list(&["拾穗饺子馆"]);
    scene.run(&flags).exits(0).prints("1 matched");
    // As if a refresh had since found the id at another shop of that name.
    let now = Utc::now().format("%Y-%m-%dT%H:%M:%S%.3fZ");
    scene.rows(&format!("UPDATE places SET lng = lng + 0.1, address = '远山路1号', checked_at = '{now}'"));
    scene.write("list.csv", "keyword,city,notes\n拾穗饺子馆,杭州,靠窗\n");
    scene.run(&flags).exits(0);
    assert_ne!(scene.rows("SELECT address FROM results"), ["远山路1号"]);
}
