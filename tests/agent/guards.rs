//! When a model is asked, and which of its choices are believed.

use super::model::{calls, chooses, pass_test, play, take_chats, text_of, tool_results};
use super::{ALWAYS, NOODLES, always};
use crate::support::Scene;

const HEADER: &str = "keyword,city,address,notes";

/// The status, who decided, and the id of the top candidate, once a model that passed its test has made `call` and answered `choice`.
fn outcome(row: &str, call: (&'static str, &'static str), choice: Option<&'static str>) -> String {
    let scene = Scene::new();
    pass_test(&scene);
    scene.write("list.csv", format!("{HEADER}\n{row}\n"));
    play(&scene, move |request| match tool_results(request).len() {
        0 if request.body["tools"].is_array() => calls(&[call]),
        _ => chooses(choice),
    });
    always(&scene, &[]);
    let columns = "status, decided_by, SUBSTR(candidates ->> '$[0].id', 12)";
    scene.rows(&format!("SELECT {columns} FROM lookups WHERE id IN (SELECT lookup_id FROM results)")).remove(0)
}

const HOTPOT: (&str, &str) = ("search_restaurant", r#"{"query": "赤岩火锅"}"#);
const BISTRO: (&str, &str) = ("search_restaurant", r#"{"query": "青禾小馆"}"#);

#[test]
fn a_choice_that_nothing_speaks_against_is_a_match() {
    assert_eq!(outcome("赤岩火锅,杭州,,公园边上那家", HOTPOT, Some("B0TEST0006")), "matched|agent|0006");
}

#[test]
fn a_null_unsettles_a_match_and_leaves_any_other_verdict() {
    assert_eq!(outcome("半山月面馆,杭州,,", HOTPOT, None), "ambiguous|agent|0007");
    assert_eq!(outcome("鲸落寿司,杭州,,", HOTPOT, None), "not_found|rules|NULL");
}

#[test]
fn a_computed_distance_cannot_be_overruled() {
    assert_eq!(outcome("离栖霞桥地铁站最近的赤岩火锅,杭州,,", HOTPOT, Some("B0TEST0004")), "matched|rules|0005");
}

#[test]
fn the_nearest_branch_must_be_measured_even_when_the_model_finds_the_landmark() {
    let (row, locate) = ("离白鹭公园最近的赤岩火锅,杭州,,", ("locate_place", r#"{"name": "白鹭湾公园"}"#));
    assert_eq!(outcome(row, locate, Some("B0TEST0006")), "matched|agent|0006");
    assert_eq!(outcome(row, locate, Some("B0TEST0004")), "ambiguous|agent|0004");
    assert_eq!(outcome(row, HOTPOT, Some("B0TEST0006")), "ambiguous|agent|0006");
}

#[test]
fn a_distance_from_the_models_own_coordinates_or_another_landmark_proves_nothing() {
    let centres = [
        ("search_restaurant", r#"{"query": "赤岩火锅", "near": "120.192000,30.191500"}"#),
        ("search_restaurant", r#"{"query": "赤岩火锅", "near": "白鹭湾公园"}"#),
        ("locate_place", r#"{"name": "白鹭湾公园"}"#),
    ];
    for call in centres {
        assert_eq!(outcome("离蓝鲸基地最近的赤岩火锅,杭州,,", call, Some("B0TEST0006")), "ambiguous|agent|0006");
    }
}

#[test]
fn the_reason_names_the_spot_that_was_measured_from() {
    let scene = Scene::new();
    pass_test(&scene);
    scene.list(&["离白鹭公园最近的赤岩火锅"]);
    play(&scene, |request| match tool_results(request).len() {
        0 => calls(&[("locate_place", r#"{"name": "白鹭湾公园"}"#), ("locate_place", r#"{"name": "星澜广场"}"#)]),
        _ => chooses("B0TEST0006"),
    });
    always(&scene, &[]).exits(0);
    let row = scene.rows("SELECT status, reason FROM results").remove(0);
    assert!(row.starts_with("matched|") && row.contains("白鹭湾公园, taken to be the row's landmark"), "{row}");
}

#[test]
fn one_shared_word_is_not_a_similar_name() {
    for (keyword, name, status) in
        [("Quokka Grill House", "露台houseDIY烘焙", "ambiguous"), ("半山月饭店", "半山月面馆", "matched")]
    {
        let scene = Scene::new();
        pass_test(&scene);
        scene.list(&[keyword]);
        scene.server.edit(|atlas| atlas.set(NOODLES, "name", name));
        play(&scene, |_| chooses(NOODLES));
        always(&scene, &["--redo"]).exits(0);
        assert_eq!(scene.rows("SELECT status, decided_by FROM results"), [format!("{status}|agent")], "{keyword}");
    }
}

#[test]
fn a_choice_that_resembles_nothing_needs_the_rows_address() {
    assert_eq!(outcome("Red Rock Pot,杭州,,", HOTPOT, Some("B0TEST0005")), "ambiguous|agent|0005");
    assert_eq!(outcome("Red Rock Pot,杭州,栖霞桥路77号,", HOTPOT, Some("B0TEST0005")), "matched|agent|0005");
}

#[test]
fn another_branch_than_the_row_names_is_only_held() {
    assert_eq!(outcome("赤岩火锅(松涛路店),杭州,,", HOTPOT, Some("B0TEST0004")), "ambiguous|agent|0004");
    assert_eq!(outcome("青禾小馆(云杉路店),杭州,,", BISTRO, Some("B0TEST0002")), "ambiguous|agent|0002");
}

#[test]
fn a_brand_that_leaves_the_rest_of_the_keyword_unexplained_is_only_held() {
    assert_eq!(outcome("赤岩火锅 松涛天地,杭州,,", HOTPOT, Some("B0TEST0004")), "ambiguous|agent|0004");
    assert_eq!(outcome("那家适合聚餐的赤岩火锅,杭州,,", HOTPOT, Some("B0TEST0004")), "matched|agent|0004");
}

#[test]
fn a_real_place_in_another_city_cannot_be_chosen() {
    let in_beijing = ("search_restaurant", r#"{"query": "青禾小馆", "city": "北京"}"#);
    assert!(outcome("青禾小馆,杭州,,", in_beijing, Some("B0TEST0013")).starts_with("ambiguous|rules|"));
}

#[test]
fn auto_asks_only_where_a_model_has_something_to_work_with() {
    let rows = [
        "半山月面馆,杭州,,",
        "赤岩火锅,杭州,,",
        "鲸落寿司,杭州,,",
        "青禾小馆,杭州,,商场里那家",
        "Half Moon Noodles,杭州,,",
        "适合聚餐的川菜馆,杭州,,",
    ];
    let asked = |flags: &[&str]| {
        let scene = Scene::new();
        scene.write("list.csv", format!("{HEADER}\n{}\n", rows.join("\n")));
        play(&scene, |_| chooses(None));
        scene.run(&[&ALWAYS[..2], flags].concat()).exits(0);
        let texts: Vec<_> = take_chats(&scene).iter().map(text_of).collect();
        let keywords = rows.map(|row| format!("keyword: {}\n", row.split(',').next().unwrap()));
        keywords.map(|keyword| u8::from(texts.iter().any(|text| text.contains(&keyword))))
    };
    assert_eq!(asked(&[]), [0, 0, 0, 1, 1, 1]);
    assert_eq!(asked(&["--prefer", "评分高的"]), [0, 1, 0, 1, 1, 1]);
    assert_eq!(asked(&["--search-provider", "tavily"]), [0, 0, 0, 1, 1, 1]);
    assert_eq!(asked(&["--agent", "never"]), [0; 6]);
}

#[test]
fn a_pick_for_a_chains_name_alone_is_only_held() {
    assert_eq!(outcome("赤岩火锅,杭州,,", HOTPOT, Some("B0TEST0006")), "ambiguous|agent|0006");
}

#[test]
fn a_pick_passes_the_same_vetoes_as_the_rules() {
    assert_eq!(
        outcome("Red Rock Pot,杭州,望潮街200号星澜广场2层,", HOTPOT, Some("B0TEST0004")),
        "ambiguous|agent|0004"
    );
    assert_eq!(outcome("Red Rock Pot,杭州,望潮街200号星澜广场5层,", HOTPOT, Some("B0TEST0004")), "matched|agent|0004");
}

#[test]
fn a_description_gets_a_search_that_filters_and_sorts() {
    let scene = Scene::new();
    scene.list(&["人均130以内的火锅"]);
    let search = r#"{"query": "赤岩火锅", "max_price": 130, "open_at": "Fri 17:00", "sort": "price"}"#;
    play(&scene, move |request| match tool_results(request).len() {
        0 => calls(&[("search_restaurant", search), ("search_restaurant", r#"{"query": "火锅", "sort": "best"}"#)]),
        _ => chooses(None),
    });
    always(&scene, &[]).exits(0);
    let chats = take_chats(&scene);
    let offered = &chats[0].body["tools"][0]["function"]["parameters"]["properties"];
    assert!(offered["query"].is_object() && offered["max_price"]["type"] == "number", "{offered}");
    let results = tool_results(&chats[1]);
    let ids: Vec<_> = results[0].lines().filter_map(|line| Some(line.split_once(" | ")?.0)).collect();
    assert_eq!(ids, ["B0TEST0006", "B0TEST0005"]);
    assert!(results[1].contains("`sort` is rating, price or distance"), "{results:?}");
}

#[test]
fn a_model_is_told_when_its_filters_left_nothing_and_its_choice_is_held_while_it_is_untested() {
    let scene = Scene::new();
    scene.list(&["适合约会的地方"]);
    let searches = [r#"{"query": "赤岩火锅", "max_price": 1}"#, r#"{"query": "赤岩火锅"}"#];
    play(&scene, move |request| match tool_results(request).len() {
        0 => calls(&searches.map(|search| ("search_restaurant", search))),
        _ => chooses(Some("B0TEST0005")),
    });
    always(&scene, &[]).exits(0);
    assert!(tool_results(&take_chats(&scene)[1])[0].contains("none passed the filters"));
    assert_eq!(scene.count("results WHERE status = 'ambiguous' AND reason LIKE '%not passed its test%'"), 1);
}
