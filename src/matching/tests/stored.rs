use super::*;
use crate::domain::verdict::{Candidate, DecidedBy, Status, Verdict};
use crate::matching::comparison::Agreement;
use crate::matching::edits::edits_agree;

#[test]
fn a_stored_match_holds_unless_the_rules_object() {
    let rows = [
        (("云边小馆 东门", "", "云边小馆(东门店)", None), "matched"),
        (("云边小馆 灯塔店", "", "云边小馆(东门店)", None), "ambiguous"),
        (("云边小馆 梧桐里", "", "云边小馆(东门店)", Some(80.0)), "matched"),
        (("离望潮塔最近的云边小馆", "", "云边小馆(东门店)", Some(9_000.0)), "matched"),
        (("云边小馆", "梧桐里", "云边小馆(东门店)", Some(30.0)), "matched"),
        (("云边小馆", "白桦街北1601号", "云边小馆(东门店)", Some(11_700.0)), "ambiguous"),
        (("王记烧烤", "白桦街120号", "王记面馆", Some(0.0)), "ambiguous"),
    ];
    assert_table(rows, |(name, address, listed, distance)| {
        let query = Query { address: Some((*address).to_owned()).filter(|cell| !cell.is_empty()), ..keyword(name) };
        let candidates =
            vec![Candidate { place: place(listed, "白桦街120号", 0.0).into(), score: 0.9, distance: *distance }];
        let (status, decided_by) = (Status::Matched, DecidedBy::Rules);
        let stored = Verdict { status, confidence: 0.9, decided_by, reason: "as it was".into(), candidates };
        let verdict = judge_again(&query, &stored, options());
        assert_eq!(verdict.reason.id() == Some("reason-no-longer-holds"), verdict.status == Status::Ambiguous);
        verdict.status.to_string()
    });
}

#[test]
fn an_edit_agrees_only_while_it_points_at_the_matched_place() {
    let (before, place) = (keyword("a nickname"), town().remove(1));
    let text = |cell: &str| Some(cell.to_owned());
    let edits = [
        (keyword(&place.name), "true"),
        (keyword("云边小馆 东门"), "true"),
        (keyword("云边小馆(灯塔店)"), "false"),
        (keyword("海风烧烤"), "false"),
        (Query { address: text("杭州市西湖区白桦街120号"), ..before.clone() }, "true"),
        (Query { address: text("白桦街480号"), ..before.clone() }, "false"),
        (Query { phone: text("+86 571 2000 0002"), ..before.clone() }, "true"),
        (Query { phone: text("0571-20000001"), ..before.clone() }, "false"),
        (Query { location: place.location, ..before.clone() }, "true"),
        (Query { location: Some(north(0.0)), ..before.clone() }, "false"),
        (Query { city: text("西湖区"), notes: text("new"), ..before.clone() }, "true"),
        (Query { city: text("苏州"), ..before.clone() }, "false"),
    ];
    assert_table(edits, |after| edits_agree(&before, after, &place).to_string());
}

#[test]
fn a_row_is_compared_with_a_place_only_where_both_say_something() {
    let query = Query { address: Some("白桦街".into()), ..keyword("云边小馆(灯塔店)") };
    let found: Vec<_> = compare(&query, &town()[1]).iter().map(|one| (one.aspect, one.agreement)).collect();
    assert_eq!(found, [("name", Agreement::Agrees), ("branch", Agreement::Differs), ("address", Agreement::Similar)]);
}
