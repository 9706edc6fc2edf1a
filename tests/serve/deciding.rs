//! Several people deciding on one list, and a network that fails, in real browsers.

use serde_json::json;

use super::Served;
use crate::browser::{Browser, Screen};
use crate::review::{sheet, write_csv};
use crate::support::{Response, Scene};

const QUEUE: &str = "list=shops&tab=review";

/// A list of this many customers, all of one chain, so that each needs a person.
fn customers(count: usize) -> (Scene, Served) {
    let scene = Scene::new();
    load(&scene, 1..=count);
    let served = Served::start(&scene, &[]);
    (scene, served)
}

fn load(scene: &Scene, numbers: impl Iterator<Item = usize>) {
    let rows = numbers.map(|number| format!("C{number},赤岩火锅,杭州\n")).collect::<Vec<_>>().concat();
    scene.write("list.csv", format!("编号,店名,城市\n{rows}"));
    scene.run(&["--name", "shops", "--id-column", "编号"]).exits(0);
}

fn decisions(scene: &Scene) -> Vec<String> {
    scene.rows("SELECT r.row_id, r.status, d.actor FROM decisions d JOIN results r ON r.row_key = d.row_key ORDER BY 1")
}

#[track_caller]
fn is_on(browser: &mut Browser, customer: &str) {
    browser.shows("[texts('.row-card dd')[0], all('[aria-busy=true]').length]", json!([customer, 0]));
}

#[test]
fn two_people_get_different_rows_and_a_clash_loses_neither_choice() {
    let Some((mut one, mut other)) = Browser::start("en", Screen::Laptop).zip(Browser::start("en", Screen::Phone))
    else {
        return;
    };
    let (scene, served) = customers(3);
    served.open_as(&mut one, "sales", QUEUE);
    is_on(&mut one, "C1");
    served.open_as(&mut other, "audit", QUEUE);
    is_on(&mut other, "C2");

    // Both have the first row open, and one is quicker.
    let first = &scene.rows("SELECT row_key FROM results ORDER BY line")[0];
    other.value(&format!("location.hash = '{QUEUE}&row={first}'"));
    is_on(&mut other, "C1");
    one.press("1");
    is_on(&mut one, "C2");
    other.click("#none", "");
    other.reads(".told", "is not saved: None of these");
    other.reads(".unsaved", "sales (page) chose 赤岩火锅");
    other.reads(".history", "sales");
    other.shows("fitsTheScreen()", true);
    assert_eq!(decisions(&scene), ["C1|matched|sales"]);
    other.click("#save-again", "Use my choice instead");
    other.reads(".history li", "audit");

    // The undo key takes back only one's own step.
    one.press("u");
    one.reads(".told", "was not undone");
    one.reads(".history", "audit");
    assert_eq!(decisions(&scene), ["C1|not_found|audit"]);

    one.click("a.button", "See the decided rows");
    one.shows("texts('#results td.asked small')", ["C1 · line 2"]);
}

#[test]
fn a_choice_that_failed_to_save_says_so_and_a_row_that_has_gone_is_passed() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let (scene, served) = customers(4);
    served.open_as(&mut browser, "sales", QUEUE);
    is_on(&mut browser, "C1");
    browser.cut_off(&["decide"]);
    browser.press("1");
    browser.reads(".told", "is not saved");
    is_on(&mut browser, "C1");
    browser.cut_off(&["next"]);
    browser.press("0");
    browser.reads("[role=alert]", "does not answer");

    // The decided row has left the screen, so no key can seem to decide it again.
    browser.press_when_ready("1");
    browser.shows("all('.row-card').length", 0);
    assert_eq!(decisions(&scene), ["C1|not_found|sales"]);
    browser.cut_off(&[]);
    browser.press_when_ready("u");
    browser.reads(".told", "is as it was");
    is_on(&mut browser, "C1");
    assert!(decisions(&scene).is_empty());

    load(&scene, 2..=4);
    browser.press("1");
    browser.reads(".told", "is no longer in the list");
    is_on(&mut browser, "C2");
    assert_eq!(scene.count("decisions"), 0);
}

#[test]
fn keys_in_the_search_box_are_text_and_a_long_chain_is_seen_in_full() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let (scene, served) = customers(7);
    scene.server.edit(|atlas| {
        atlas.row_cap = Some(200);
        (0..30).for_each(|n| atlas.add(&format!("B3{n:08}"), &format!("望潮面馆({n}号店)"), 120.2, 30.2));
    });
    served.open_as(&mut browser, "sales", QUEUE);
    is_on(&mut browser, "C1");
    browser.press("1");
    is_on(&mut browser, "C2");
    browser.type_into("#other-place", "望潮面馆");
    browser.press("Enter");
    browser.reads(".found b", "望潮面馆");
    "chu0s".chars().for_each(|key| browser.press(&key.to_string()));
    browser.shows("all('#other-place')[0].value", "望潮面馆chu0s");
    assert_eq!(decisions(&scene), ["C1|matched|sales"]);
    browser.click("#more-places", "Show more");
    browser.shows("texts('.found b').filter((name) => name.startsWith('望潮面馆')).length", 30);

    // A search that hangs blocks nothing, and each quick click skips a row.
    scene.server.script(|request| request.is_search().then_some(Response::Held));
    browser.type_into("#other-place", "鲸落");
    browser.press("Enter");
    browser.click(".found button", "Cancel");
    browser.value("[1, 2, 3, 4].forEach((detail) => all('#skip')[0].dispatchEvent(new MouseEvent('click', { detail, bubbles: true })))");
    is_on(&mut browser, "C6");
}

#[test]
fn back_from_a_row_returns_to_the_same_filter_and_place() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let (_scene, served) = customers(15);
    served.open_as(&mut browser, "sales", "list=shops&search=C");
    browser.middle_of("#results tr:last-child .action a", "Decide");
    let top = browser.value("scrollY");
    browser.click("#results tr:last-child .action a", "Decide");
    is_on(&mut browser, "C15");
    browser.click(".choices a", "Back");
    browser.shows("[all('#search')[0].value, scrollY, scrollY > 0]", json!(["C", top, true]));
    browser.click(".tabs a", "Changes");
    browser.reads("#changes", "");
    browser.click(".tabs a", "Results");
    browser.shows("all('#search')[0].value", "C");
}

#[test]
fn a_filled_sheet_that_is_dropped_in_is_imported() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let (scene, served) = customers(2);
    let mut lines = sheet(&scene, &[]);
    (lines[1][1], lines[2][1]) = ("1".into(), "1".into());
    write_csv(&scene, "filled.csv", &lines);
    scene.enrich(&["review", "--id", "C2", "--choose", "none", "--by", "audit"]).exits(0);
    served.open_as(&mut browser, "sales", "");
    browser.upload(&scene.path("filled.csv"));
    browser.reads("#imported", "1 decided");
    browser.reads("#imported", "audit (terminal) chose none");
    assert_eq!(decisions(&scene), ["C1|matched|sales", "C2|not_found|audit"]);
    browser.click("#overwrite", "");
    browser.reads("#imported", "1 unchanged");
    assert_eq!(decisions(&scene), ["C1|matched|sales", "C2|matched|sales"]);
}

#[test]
fn an_audit_is_made_in_the_same_view() {
    let Some(mut browser) = Browser::start("en", Screen::Laptop) else { return };
    let scene = Scene::new();
    scene.samples(5);
    scene.run(&["--name", "shops"]).exits(0);
    let served = Served::start(&scene, &[]);
    served.open_as(&mut browser, "audit", "list=shops&tab=audit");
    browser.type_into("#sample-size", "2");
    browser.click("#draw", "");
    browser.reads(".between", "2 to decide");
    browser.press_when_ready("y");
    browser.reads(".between", "1 to decide");
    browser.press_when_ready("0");
    browser.reads("#audit-result", "1 were right (50%)");
    browser.reads(".finished", "The whole sample is checked");
    assert_eq!(scene.enrich(&["audit", "--json"]).exits(0).json()["checked"], 2);
}
