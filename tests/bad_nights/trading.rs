//! Shops that close, go or get a new id, in a list and in a census.

use serde_json::json;

use super::{NOW, eateries};
use crate::export::{column, read_csv};
use crate::serve::Served;
use crate::support::Scene;

on_both_databases!(
    one_refresh_tells_a_closure_a_loss_and_a_new_id_apart,
    a_further_pass_counts_each_opening_and_closing_once,
    each_row_gets_its_neighbours_under_its_own_name,
);

/// C1 closes, C2 goes, C3 gets a new id, and C4 comes back under a new id down the road.
fn change_four(scene: &Scene) {
    scene.server.edit(|atlas| {
        atlas.set("C1", "name", "银金记食堂(已关闭)");
        atlas.places.retain(|place| place["id"] != "C2");
        atlas.set("C3", "id", "N3");
        atlas.set("C4", "lat", "30.198");
        atlas.set("C4", "id", "N4");
    });
}

fn one_refresh_tells_a_closure_a_loss_and_a_new_id_apart(scene: &Scene) {
    let names = eateries(scene, 12);
    scene
        .server
        .edit(|atlas| ["C0", "C1"].into_iter().zip(["3.9", "5.0"]).for_each(|(id, it)| atlas.set(id, "rating", it)));
    scene.list(&names);
    scene.run(&["--name", "shops"]).exits(0);
    scene.enrich(&["review", &names[3], "--choose", "amap:C3"]).exits(0);
    scene.rows("INSERT INTO review_checks (place_id, checked_at, pages) SELECT id, checked_at, 1 FROM places WHERE id = 'amap:C3'");
    change_four(scene);
    scene.run(&["--name", "shops", "--refresh-after", "0s"]).exits(0).prints("3 of the list's shops no longer trade");
    assert_eq!(
        scene.rows("SELECT kind, place_id, old_value FROM place_events ORDER BY 1, 2"),
        ["closed|amap:C1|open", "missing|amap:C2|NULL", "missing|amap:C4|NULL", "relisted|amap:N3|amap:C3"]
    );
    let moved =
        "SELECT place_id, decided_by FROM results WHERE line = 5 UNION ALL SELECT place_id, '' FROM review_checks";
    assert_eq!(scene.rows(moved), ["amap:N3|person", "amap:N3|"]);
    assert_eq!(scene.count("restaurants"), 12);

    let statuses = ["open", "closed", "missing", "open", "missing"];
    assert_eq!(scene.rows("SELECT business_status FROM results WHERE line < 7 ORDER BY line"), statuses);
    scene.enrich(&["export", "--output", "out.csv"]).exits(0);
    assert_eq!(column(&read_csv(scene, "out.csv"), "enrich_business_status")[..5], statuses);
    let (page, scope) = (Served::start(scene, &[]), json!({ "list": "shops" }));
    let figures = page.post("figures", &json!({ "scope": scope, "filter": {} })).json();
    assert_eq!(json!([figures["places"], figures["not_trading"], figures["ratings"]]), json!([9, 3, [[3.9, 1]]]));
    let best = json!({ "scope": scope, "filter": {}, "sort": "rating", "descending": true, "offset": 0, "limit": 1 });
    assert_eq!(page.post("rows", &best).json()["rows"][0]["place_id"], "amap:C0");

    scene.server.take_requests();
    let mut assistant = crate::mcp::Client::start(scene, &[]);
    let mut ask = |tool, arguments| assistant.call(tool, &arguments);
    let shown = ask("list_results", json!({ "district": "滨江", "limit": 2, "offset": 1 })).unwrap();
    let status = |row: usize| &shown["rows"][row]["restaurant"]["business_status"];
    assert_eq!(
        json!([shown["total"], shown["not_trading"], status(0), status(1)]),
        json!([12, 3, "closed", "missing"])
    );
    assert_eq!(ask("list_results", json!({ "list": "shops", "business_status": "not_trading" })).unwrap()["total"], 3);
    assert!(ask("list_results", json!({ "status": "shut" })).unwrap_err().contains("not_found"));
    let today = ask("list_changes", json!({})).unwrap()["today"].take();
    let closed = ask("list_changes", json!({ "district": "杭州市滨江", "kind": "closed", "until": today })).unwrap();
    assert_eq!(json!([closed["total"], closed["changes"][0]["rows"][0]["line"]]), json!([1, 3]));
    for nothing in [json!({ "district": "萧山" }), json!({ "until": "2020-01-31" }), json!({ "since": "2999-01-01" })]
    {
        assert_eq!(ask("list_changes", nothing).unwrap()["total"], 0);
    }
    assert!(scene.server.take_requests().is_empty());
}

fn a_further_pass_counts_each_opening_and_closing_once(scene: &Scene) {
    eateries(scene, 12);
    let census = |flags: &[&str]| scene.enrich(&[&["census", "--city", "滨江区", "--name", "area"], flags].concat());
    census(&[]).exits(0);
    change_four(scene);
    census(&NOW).exits(0).prints("Since the last pass: 1 opened, 3 closed, net -2").prints("leave aside 1");
    assert_eq!(
        scene.rows("SELECT kind, place_id FROM place_events WHERE census = 'area' ORDER BY 1, 2"),
        ["appeared|amap:N4", "closed|amap:C1", "disappeared|amap:C2", "disappeared|amap:C4", "relisted|amap:N3"]
    );
    scene.enrich(&["changes", "--name", "area"]).exits(0).prints("银金记食堂");
    let report = census(&["--json"]).exits(0).json()["census"].take();
    assert_eq!(
        report["district_changes"],
        json!([{ "name": "滨江区", "places": 10, "not_trading": 1, "opened": 1, "closed": 3, "net": -2 }])
    );
    scene.enrich(&["export", "--name", "area", "--output", "out.xlsx"]).exits(0);
    let mut book = calamine::open_workbook_auto(scene.path("out.xlsx")).unwrap();
    let sheet = calamine::Reader::worksheet_range(&mut book, "Openings and closings").unwrap();
    let district: Vec<_> = sheet.rows().nth(2).unwrap().iter().map(ToString::to_string).collect();
    assert_eq!(district, ["district", "滨江区", "10", "1", "1", "3", "-2"]);

    // The shop that closed is taken off the map, which is no second closing.
    scene.server.edit(|atlas| atlas.places.retain(|place| place["id"] != "C1"));
    assert_eq!(census(&["--redo", "--json"]).exits(0).json()["census"]["closed"], 0);
}

fn each_row_gets_its_neighbours_under_its_own_name(scene: &Scene) {
    let names = eateries(scene, 3);
    scene.write("list.csv", format!("id,keyword,city\nA,{0},杭州\nB,{0} ,杭州\nC,{1},杭州\n", names[0], names[1]));
    scene.run(&["--name", "shops", "--id-column", "id"]).exits(0);
    scene.enrich(&["census", "--around", "shops", "--name", "near"]).exits(0);
    let expected = ["A|2|amap:C1", "A|2|amap:C2", "B|3|amap:C1", "B|3|amap:C2", "C|4|amap:C0", "C|4|amap:C2"];
    assert_eq!(scene.rows("SELECT around_row_id, around_line, place_id FROM census_places ORDER BY 1, 3"), expected);
    scene.enrich(&["export", "--name", "near", "--output", "out.csv"]).exits(0);
    assert_eq!(column(&read_csv(scene, "out.csv"), "around_row_id"), ["C", "A", "B", "A", "B", "C"]);
}

#[test]
fn a_census_of_a_file_counts_only_what_is_shown_to_lie_in_the_area() {
    let scene = Scene::new();
    let census = |rows: &str, area: &str| {
        scene.write("places.csv", format!("name,lng,lat,city\n{rows}"));
        scene.enrich(&["census", "--places", "places.csv", "--city", area])
    };
    census("青禾小馆,120.12,30.27,\n", "杭州").exits(2).logs("no cities");
    let rows = "青禾小馆,120.12,30.27,杭州\n赤岩火锅,121.48,31.23,\n";
    census(rows, "杭州").exits(0);
    assert_eq!(scene.rows("SELECT name FROM census_places"), ["青禾小馆"]);
}
