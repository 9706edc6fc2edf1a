//! A row keeps its identity, and people's work is never lost.

mod checks;
mod model;
mod names;
mod people;
mod simulation;

pub use self::simulation::seeds;
use crate::support::Scene;

on_both_databases!(
    a_key_lasts_through_edits_reordering_a_short_night_and_another_city,
    a_decision_stays_is_set_aside_or_ends_by_the_edit,
    a_place_that_was_turned_down_never_comes_back,
    next_months_file_borrows_only_from_the_same_customer,
    a_borrowed_decision_lasts_through_an_edit_of_either_row,
    an_export_that_is_fed_back_keeps_its_matches_and_decisions,
    another_customer_never_shows_a_decision_of_one_that_left,
    a_forgotten_lists_decisions_outlast_another_use_of_its_name,
    rows_that_only_their_sales_tell_apart_keep_a_common_decision,
    a_followed_match_is_lent_to_no_other_row,
    each_list_keeps_its_own_settings,
    a_reload_writes_only_the_edited_row,
);

const EAST: &str = "amap:B0TEST0005";
const WEST: &str = "amap:B0TEST0006";

/// Runs these rows, given with spaces between them, as the list `name`.
fn night(scene: &Scene, name: &str, rows: &str, flags: &[&str]) -> crate::support::scene::Ran {
    scene.write("list.csv", format!("no,name,city,address,phone,notes\n{}\n", rows.replace(' ', "\n")));
    let ran = scene.run(&[&["--name", name], flags].concat());
    ran.exits(0);
    ran
}

fn choose(scene: &Scene, list: &str, no: &str, choice: &str) {
    let key = scene.rows(&format!("SELECT row_key FROM results WHERE input = '{list}' AND cells ->> 'no' = '{no}'"));
    scene.enrich(&["review", "--id", &key[0], "--choose", choice]).exits(0);
}

/// Each row's place, or else its status, and its reason's code.
fn answers(scene: &Scene, list: &str) -> Vec<String> {
    scene.rows(&format!(
        "SELECT COALESCE(place_id, status), reason_code FROM results WHERE input = '{list}' ORDER BY line"
    ))
}

fn a_key_lasts_through_edits_reordering_a_short_night_and_another_city(scene: &Scene) {
    let keys = || scene.rows("SELECT cells ->> 'no', row_key FROM results ORDER BY 1");
    night(scene, "a", "1,赤岩火锅,,,, 2,赤岩火锅,,,, 3,半山月面馆,,,,", &["--city", "杭州"]);
    let first = keys();
    choose(scene, "a", "2", EAST);
    night(scene, "a", "3,半山月面馆,,,,", &["--city", "杭州"]).logs("1 kept, 0 edited, 0 added, 2 removed");
    assert_eq!(keys(), first[2..]);
    night(
        scene,
        "a",
        "2,赤岩火锅,,,139,早 3,半山月面馆,,,, 1,赤岩火锅,,,,",
        &["--city", "拱墅区", "--phone-column", "none"],
    );
    assert_eq!((keys(), &answers(scene, "a")[0]), (first, &format!("{EAST}|person_chose")));
}

fn a_decision_stays_is_set_aside_or_ends_by_the_edit(scene: &Scene) {
    let edited = |row: &str| {
        night(scene, "a", row, &["--id-column", "no"]);
        answers(scene, "a").concat()
    };
    edited("1,赤岩火锅,杭州,,,");
    choose(scene, "a", "1", EAST);
    let chosen = format!("{EAST}|person_chose");
    for row in ["1,赤岩火锅,杭州,,13900000000,", "1,赤岩火锅,杭州,栖霞桥路77号,,已报价", "1,赤岩火锅(栖霞桥店),,,,"]
    {
        assert_eq!(edited(row), chosen, "{row}");
    }
    for row in ["1,赤岩火锅,杭州,白鹭湾路52号,,", "1,赤岩火锅,北京,,,"] {
        assert_eq!(edited(row), "ambiguous|decision_set_aside", "{row}");
        assert_eq!(crate::export::column(&crate::review::sheet(scene, &[]), "candidate_1_id"), [EAST]);
        assert_eq!(edited("1,赤岩火锅,杭州,,,"), chosen);
    }
    assert_eq!(edited("1,赤,,,,"), "ambiguous|decision_set_aside");
    night(scene, "a", "1,半山月面馆,杭州,,,", &["--id-column", "no", "--quiet"]).logs("ended 1");
    assert_eq!(answers(scene, "a"), ["amap:B0TEST0007|only_place"]);
    assert_eq!(scene.count("decisions"), 0);
}

fn a_place_that_was_turned_down_never_comes_back(scene: &Scene) {
    night(scene, "a", "1,拾穗饺子馆,杭州,稻香路105号,,", &[]);
    choose(scene, "a", "1", "none");
    for row in ["1,拾穗饺子馆,杭州,稻香路105号,,已报价", "1,拾穗饺子馆,杭州,稻香路105号,0571-00000011,"]
    {
        night(scene, "a", row, &["--on-ambiguous", "best", "--redo"]);
        assert_eq!(answers(scene, "a"), ["not_found|person_chose_none"]);
    }
    scene.server.edit(|atlas| {
        atlas.add("NEW", "拾穗饺子馆(江口店)", 120.3, 30.1);
        atlas.set("NEW", "address", "江口路9号");
    });
    night(scene, "a", "1,拾穗饺子馆,杭州,江口路9号,,", &["--cache-for", "0s"]);
    assert_eq!(scene.rows("SELECT place_id FROM results"), ["amap:NEW"]);
}

fn next_months_file_borrows_only_from_the_same_customer(scene: &Scene) {
    night(scene, "may", "1,赤岩火锅,杭州,,, 2,赤岩火锅,杭州,,,", &[]);
    choose(scene, "may", "1", EAST);
    assert_eq!(answers(scene, "may")[1], "ambiguous|chain_name_alone");
    night(scene, "june", "3,赤岩火锅,杭州,,, 1,赤岩火锅,杭州,,,", &[]).logs("1 row");
    assert_eq!(answers(scene, "june"), ["ambiguous|chain_name_alone".into(), format!("{EAST}|person_chose")]);
    assert!(scene.rows("SELECT reason FROM results WHERE input = 'june' AND line = 3")[0].contains("may"));

    // A row's own decision changes only on that row, and lenders that disagree lend nothing.
    choose(scene, "june", "1", WEST);
    night(scene, "july", "1,赤岩火锅,杭州,,,", &[]);
    assert_eq!(answers(scene, "may")[0], format!("{EAST}|person_chose"));
    assert_eq!(answers(scene, "july"), ["ambiguous|chain_name_alone"]);
}

fn a_borrowed_decision_lasts_through_an_edit_of_either_row(scene: &Scene) {
    let rows = "1,赤岩火锅,杭州,,, 2,半山月面馆,杭州,,,";
    night(scene, "may", rows, &[]);
    choose(scene, "may", "1", EAST);
    choose(scene, "may", "2", "none");
    night(scene, "june", rows, &[]);
    night(scene, "june", "1,赤岩火锅,杭州,,139, 2,半山月面馆,杭州,,,", &[]);
    night(scene, "may", "1,赤岩火锅,杭州,,, 2,半山月面馆,杭州,,,早", &[]);
    assert_eq!(answers(scene, "june"), [format!("{EAST}|person_chose"), "not_found|person_chose_none".into()]);
    night(scene, "july", "8,赤岩火锅,杭州,,,", &[]).logs("--name \"may\"");
}

fn an_export_that_is_fed_back_keeps_its_matches_and_decisions(scene: &Scene) {
    night(scene, "a", "1,赤岩火锅,杭州,,, 2,雾屿咖啡,杭州,云杉路41号,,", &[]);
    choose(scene, "a", "1", EAST);
    night(scene, "a", "1,赤岩火锅,杭州,,, 2,雾屿咖啡(云杉路店),杭州,,,", &[]);
    let export = scene.enrich(&["export", "--output", "-"]).stdout;
    scene.write("list.csv", export.replace("1,赤岩火锅,杭州,,,", "1,赤岩火锅,杭州,,139,"));
    scene.server.take_requests();
    scene.run(&["--name", "b", "--cache-for", "0s"]).exits(0);
    assert_eq!((answers(scene, "b"), scene.server.take_requests().len()), (answers(scene, "a"), 0));
}

fn another_customer_never_shows_a_decision_of_one_that_left(scene: &Scene) {
    let others = "2,半山月面馆,杭州,,, 3,听涛阁,杭州,,,";
    night(scene, "a", &format!("1,赤岩火锅,杭州,,139, {others}"), &[]);
    choose(scene, "a", "1", EAST);
    night(scene, "a", others, &[]);
    night(scene, "a", &format!("9,赤岩火锅,杭州,,188, {others}"), &[]);
    assert_eq!(answers(scene, "a")[0], "ambiguous|chain_name_alone");
    night(scene, "a", &format!("1,赤岩火锅,杭州,,139, {others}"), &[]).logs("1 decision came back");
    night(scene, "a", &format!("7,赤岩火锅,杭州,,177, {others}"), &[]).logs("1 decision set aside");
    assert_eq!(answers(scene, "a")[0], "ambiguous|decision_set_aside");
}

fn a_forgotten_lists_decisions_outlast_another_use_of_its_name(scene: &Scene) {
    night(scene, "a", "1,赤岩火锅,杭州,,,", &["--id-column", "no"]);
    choose(scene, "a", "1", EAST);
    for row in ["1,半山月面馆,杭州,,,", "1,赤岩火锅,杭州,,,"] {
        scene.enrich(&["forget", "a"]).exits(0);
        night(scene, "a", row, &["--id-column", "no"]);
    }
    assert_eq!(answers(scene, "a"), [format!("{EAST}|person_chose")]);
}

fn rows_that_only_their_sales_tell_apart_keep_a_common_decision(scene: &Scene) {
    night(scene, "a", "100,赤岩火锅,杭州,,, 200,赤岩火锅,杭州,,,", &[]);
    scene.enrich(&["review", "赤岩火锅", "--choose", EAST]).exits(0);
    night(scene, "a", "300,赤岩火锅,杭州,,, 400,赤岩火锅,杭州,,,", &[]).logs("2 edited");
    assert_eq!(answers(scene, "a"), vec![format!("{EAST}|person_chose"); 2]);
}

fn a_followed_match_is_lent_to_no_other_row(scene: &Scene) {
    night(scene, "a", "1,赤岩火锅,杭州,栖霞桥路77号,,", &[]);
    scene.server.take_requests();
    night(scene, "a", "1,赤岩火锅,杭州,,,", &[]);
    assert_eq!(scene.server.take_requests().len(), 0);
    night(scene, "b", "2,赤岩火锅,杭州,,,", &[]);
    assert_eq!(scene.rows("SELECT input, place_id FROM results ORDER BY 1"), [format!("a|{EAST}"), "b|NULL".into()]);
}

fn each_list_keeps_its_own_settings(scene: &Scene) {
    let rows = "1,半山月面馆,杭州,,, 2,赤岩火锅,杭州,,,";
    night(scene, "careful", rows, &["--min-confidence", "0.9999"]);
    night(scene, "bold", rows, &["--on-ambiguous", "best"]);
    night(scene, "plain", rows, &[]);
    scene.enrich(&["lookup", "赤岩火锅", "--city", "杭州"]);
    assert_eq!(
        scene.rows("SELECT input, status, decided_by FROM results ORDER BY input, line"),
        [
            ["bold|matched|rules", "bold|matched|guess"],
            ["careful|ambiguous|rules"; 2],
            ["plain|matched|rules", "plain|ambiguous|rules"]
        ]
        .concat()
    );
}

fn a_reload_writes_only_the_edited_row(scene: &Scene) {
    let rows = |notes: &str| format!("1,赤岩火锅,杭州,,, 2,赤岩火锅,杭州,,,{notes} 3,半山月面馆,杭州,,,");
    night(scene, "a", &rows(""), &[]);
    scene.rows("CREATE TABLE written (line INTEGER)");
    scene.rows(if scene.database.is_postgres() {
        "CREATE FUNCTION note() RETURNS trigger AS 'BEGIN INSERT INTO written VALUES (NEW.line); RETURN NEW; END' LANGUAGE plpgsql;
         CREATE TRIGGER note AFTER UPDATE ON list_rows FOR EACH ROW EXECUTE FUNCTION note()"
    } else {
        "CREATE TRIGGER note AFTER UPDATE ON list_rows BEGIN INSERT INTO written VALUES (NEW.line); END"
    });
    night(scene, "a", &rows("早"), &[]).logs("2 kept, 1 edited, 0 added, 0 removed");
    assert_eq!((scene.rows("SELECT line FROM written"), scene.count("list_rows")), (vec!["3".into()], 3));
}
