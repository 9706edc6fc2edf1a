use super::*;
use crate::domain::coordinates::Datum;
use crate::domain::verdict::Status;
use crate::matching::names::brand::Likeness;

const AT_THE_MALL: &str = "云边小馆(杭州星河广场店)";
const EAST_GATE: &str = "云边小馆(东门店)";

fn assert_outcomes<const N: usize>(rows: [(&str, &str); N]) {
    assert_table(rows, |text| outcome(case(&keyword(text), town())));
}

#[test]
fn a_branch_is_found_however_it_is_written() {
    let spellings = [
        AT_THE_MALL,
        "云边小馆（星河广场店）",
        "云边小馆 星河广场",
        "云边小馆-星河广场店",
        "云边小馆星河广场店",
        "星河广场云边小馆",
        "星河广场的云边小馆",
        "位于星河广场里的那家云边小馆",
        "杭州云边小馆星河店",
        "雲邊小館(星河廣場店)",
        "云鞭小馆(星河广场店)",
        "云边 星河广场",
        "云边小馆·三十年老味道(星河广场店)",
        "云边小馆·星河广场店",
        "云边小馆 云杉路",
        "云杉路上的云边小馆",
        "西湖区 云边小馆 星河购物中心",
        "Yunbian 星河广场",
        "西湖区的云边小馆星河广场店",
        "12. 云边小馆(星河广场店)",
    ];
    assert_outcomes(spellings.map(|text| (text, AT_THE_MALL)));
}

#[test]
fn names_aliases_hotels_and_districts_single_out_a_place() {
    assert_outcomes([
        ("云边小馆 东门", EAST_GATE),
        ("云边小馆 望潮地铁站", EAST_GATE),
        ("云边小馆东门二店", "云边小馆(东门二店)"),
        ("云边小馆 滨江区", "云边小馆(青麦城A座店)"),
        ("云边小馆(灯塔店)", "云边小馆(灯塔店)(暂停营业)"),
        ("半亩塘", "半亩塘·江南菜"),
        ("老码头面馆", "渡口人家"),
        ("听雨轩", "雾岭酒店·听雨轩"),
        ("杭州雾岭酒店·望月厅", "望月厅"),
        ("Pinecone 星河广场", "Pinecone松果咖啡(星河广场店)"),
        ("PINECONE(灯塔店)", "松果咖啡(灯塔店)"),
        ("松果咖啡(海堤路店)", "松果咖啡(灯塔店)"),
        ("山雀火锅", "重庆山雀火锅(木棉店)"),
        ("青禾拉面(木棉路店)", "青禾拉面木棉路店"),
        ("食堂12号", "食堂12号"),
    ]);
}

#[test]
fn what_the_row_does_not_single_out_is_not_matched() {
    assert_outcomes([
        ("云边小馆", "ChainNameAlone"),
        ("杭州云边小馆", "ChainNameAlone"),
        ("青禾拉面", "ChainNameAlone"),
        ("云边小馆 白桦街", "CloseCall"),
        ("云边小馆(机场店)", "BranchAbsent"),
        ("云边小馆(云杉路店)", "BranchAbsent"),
        ("云边小馆(东门三店)", "BranchAbsent"),
        ("云边小馆(青麦城B座店)", "BranchAbsent"),
        ("云边小馆(木棉店)", "BranchAbsent"),
        ("半亩塘 机场路", "BranchAbsent"),
        ("远山酒店·望月厅", "BranchAbsent"),
        ("雾岭酒店·牡丹厅", "NothingResembles"),
        ("雾岭酒店", "NothingResembles"),
        ("海风烧烤(星河广场店)", "NothingResembles"),
        ("王记烧烤(云杉路店)", "NothingResembles"),
        ("石榴记", "NothingResembles"),
        ("食堂13号", "NothingResembles"),
        ("食堂1", "NothingResembles"),
        ("qqq无此店zzz", "NothingResembles"),
    ]);
}

#[test]
fn a_phone_decides_only_when_it_is_one_branchs_own() {
    let rows = [
        (("云边小馆", "+86 571 2000 0002"), EAST_GATE),
        (("云边小馆", "400-000-0001；20000001"), AT_THE_MALL),
        (("云边小馆", "400-000-0001"), "ChainNameAlone"),
        (("云边小馆", "0571-20000009"), "ChainNameAlone"),
        (("云边小馆", "021-20000002"), "ChainNameAlone"),
        (("云边小馆(东门店)", "0571-20000001"), "CloseCall"),
        (("海风烧烤", "0571-20000001"), "NothingResembles"),
    ];
    assert_table(rows, |(name, phone)| outcome(case(&Query { phone: Some((*phone).into()), ..keyword(name) }, town())));
}

#[test]
fn an_address_picks_a_branch_or_rules_it_out() {
    let rows = [
        (("云边小馆", "地址：浙江省杭州市西湖区白桦街120号", None), EAST_GATE),
        (("云边小馆(老城店)", "白桦街118-122号", None), EAST_GATE),
        (("云边小馆", "星河广场三楼", None), AT_THE_MALL),
        (("云边小馆", "梧桐里", Some(2_030.0)), EAST_GATE),
        (("云边小馆", "白桦街12号", None), "ChainNameAlone"),
        (("云边小馆", "白桦街", None), "CloseCall"),
        (("半亩塘", "荷叶路25号", Some(4_600.0)), "半亩塘·江南菜"),
        (("半亩塘", "机场路1号", None), "BranchAbsent"),
        (("半亩塘", "梧桐里", Some(9_000.0)), "BranchAbsent"),
        (("海风烧烤", "云杉路8号星河广场3层", Some(0.0)), "NothingResembles"),
    ];
    assert_table(rows, |(name, address, located)| {
        let mut case = case(&Query { address: Some((*address).into()), ..keyword(name) }, town());
        case.geocoded.address = located.map(spot);
        outcome(case)
    });
}

#[test]
fn coordinates_pick_a_branch_also_when_they_are_unmarked_gps() {
    let (lng, lat) = north(9_000.0).to_wgs84();
    let rows = [
        (("云边小馆", north(2_040.0)), EAST_GATE),
        (("云边小馆", Point::new(lng, lat, Datum::Gcj02).unwrap()), "云边小馆(青麦城A座店)"),
        (("云边小馆", north(1_000.0)), "ChainNameAlone"),
        (("云边小馆(东门店)", north(20_000.0)), "BranchAbsent"),
    ];
    assert_table(rows, |(name, point)| outcome(case(&Query { location: Some(*point), ..keyword(name) }, town())));
}

#[test]
fn a_branch_under_another_name_is_found_on_the_map_but_a_sibling_is_not() {
    let rows = [
        (("云边小馆(梧桐里店)", 80.0), AT_THE_MALL),
        (("云边小馆(梧桐里店)", 900.0), "BranchAbsent"),
        (("云边小馆(东门三店)", 2_000.0), "BranchAbsent"),
    ];
    assert_table(rows, |(name, metres)| {
        let mut case = case(&keyword(name), town());
        case.geocoded.branch = Some(spot(*metres));
        outcome(case)
    });
}

#[test]
fn nearest_goes_by_distance_and_skips_what_is_suspended_or_no_restaurant() {
    let rows = [
        (("离望潮塔最近的云边小馆", Some(1_100.0)), EAST_GATE),
        (("离望潮塔最近的云边小馆", Some(5_100.0)), "云边小馆(东门二店)"),
        (("离望潮塔最近的云边小馆", Some(-30_000.0)), AT_THE_MALL),
        (("望潮塔附近的云边小馆", Some(-30_000.0)), "BranchAbsent"),
        (("离望潮塔最近的云边小馆", Some(1_000.0)), "CloseCall"),
        (("离望潮塔最近的云边小馆", None), "LandmarkUnknown"),
        (("离望潮塔最近的半亩塘", None), "LandmarkUnknown"),
        (("离望潮塔最近的海风烧烤", Some(0.0)), "NothingResembles"),
    ];
    assert_table(rows, |(text, landmark)| {
        let mut case = case(&keyword(text), town());
        case.geocoded.landmark = landmark.map(spot);
        outcome(case)
    });
}

#[test]
fn the_near_cell_picks_among_branches_but_yields_to_a_named_one() {
    assert_table([("云边小馆", EAST_GATE), ("云边小馆(星河广场店)", AT_THE_MALL)], |name| {
        let mut case = case(&Query { near: Some("望潮塔".into()), ..keyword(name) }, town());
        case.geocoded.landmark = Some(spot(1_900.0));
        outcome(case)
    });
}

#[test]
fn an_ambiguous_verdict_leads_with_an_open_branch_and_keeps_five() {
    let mut places = town();
    places[3].rating = Some(5.0);
    places[4].rating = Some(4.5);
    let verdict = case(&keyword("云边小馆"), places).finish(Vec::new()).verdict;
    assert_eq!(verdict.status, Status::Ambiguous);
    assert_eq!(verdict.reason, "5 places found go by that name, and the row does not say which");
    let names: Vec<_> = verdict.candidates.iter().map(|one| one.place.name.as_str()).collect();
    assert_eq!((names.len(), names[0], names[4]), (5, "云边小馆(青麦城A座店)", "云边小馆(灯塔店)(暂停营业)"));
}

#[test]
fn a_place_listed_twice_or_replaced_is_one_place() {
    let twice = vec![place("半亩塘", "", 0.0), place("半亩塘(荷叶路店)", "", 20.0)];
    assert_eq!(outcome(case(&keyword("半亩塘"), twice)), "半亩塘");
    let replaced = vec![place("半亩塘(东门店)(已关闭)", "", 0.0), place("半亩塘(东门店)", "", 400.0)];
    assert_eq!(outcome(case(&keyword("半亩塘 东门"), replaced)), "半亩塘(东门店)");
}

#[test]
fn any_place_can_be_assessed_against_the_row() {
    let query = Query { address: Some("白桦街120号".into()), ..keyword("云边小馆(东门店)") };
    let ruling = case(&query, Vec::new()).finish(Vec::new());
    let rows = [
        (place(EAST_GATE, "白桦街120号", 0.0), "true true false"),
        (place("Cloudside", "白桦街120号", 0.0), "false true false"),
        (place("云边小馆(灯塔店)", "海堤路1号", 0.0), "true false true"),
        (place("海风烧烤", "", 0.0), "false false false"),
    ];
    assert_table(rows, |place| {
        let support = ruling.assess(&place.clone().into());
        format!("{} {} {}", support.likeness >= Likeness::Related, support.is_confirmed, support.veto.is_some())
    });
}
