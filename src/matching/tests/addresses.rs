use super::*;
use crate::matching::names::address::Address;

#[test]
fn addresses_are_compared_by_road_side_section_lane_number_building_and_floor() {
    let rows = [
        (("云杉大道南1601号", "云杉大道南1601号1层"), "Door"),
        (("云杉大道南1601号", "云杉大道北1601号"), "OtherRoad"),
        (("云杉大道南1601号", "云杉大道南1419号"), "OtherNumber"),
        (("云杉路二段18号", "杭州市西湖区云杉路(2段)18号旁"), "Door"),
        (("云杉路二段18号", "云杉路三段18号"), "OtherRoad"),
        (("白桦街甲252号", "白桦街252号"), "Door"),
        (("白桦街甲252号", "白桦街甲52号"), "OtherNumber"),
        (("木棉路320弄2号", "木棉路320弄2号101室"), "Door"),
        (("木棉路320弄2号", "木棉路320弄17号"), "Building"),
        (("云杉路8号星河广场三楼", "云杉路8号星河购物中心3F"), "Door"),
        (("云杉路8号星河广场负一楼", "云杉路8号星河广场4层"), "Building"),
        (("云杉路8号星河广场F405", "云杉路8号星河广场4层F405"), "Unit"),
        (("云杉路1680号星河广场", "云杉路1688号星河天地"), "Building"),
        (("云杉路8号星河广场1层", "海堤路70号星河广场1层"), "Block"),
        (("云杉路8号星河广场3层301室", "海堤路70号青麦汇3层301室"), "OtherRoad"),
        (("3层301室", "3层301室"), "Unknown"),
        (("云杉路8号地上一层101号", "海堤路70号地上一层101号"), "OtherRoad"),
        (("2号大街999号", "4号大街15-2号"), "OtherRoad"),
        (("2号大街501号", "2号大街501号1层"), "Door"),
        (("云杉路8号(近海堤路)", "海堤路8号"), "OtherRoad"),
        (("云杉路东100米", "云杉路100号"), "Road"),
        (("No. 120 Baihua St, Hangzhou", "白桦街120号"), "Door"),
        (("3F, 8 West Yunshan Road", "云杉西路8号3层"), "Door"),
        (("8 West Yunshan Road", "云杉东路8号"), "OtherRoad"),
        (("No. 2, Lane 320, Mumian Rd", "木棉路320弄2号"), "Door"),
    ];
    assert_table(rows, |(mine, theirs)| {
        format!("{:?}", Address::new(mine).agreement(&Address::new(theirs), "", &[]).fit)
    });
}

fn verdict(name: &str, address: &str, located: Option<f64>, places: Vec<Place>) -> String {
    let mut case = case(&Query { address: Some(address.into()), ..keyword(name) }, places);
    case.geocoded.address = located.map(spot);
    outcome(case)
}

#[test]
fn a_shared_road_never_outweighs_a_distance() {
    let branch = || vec![place("云边小馆(北苑店)", "云杉大道", 11_700.0)];
    assert_eq!(verdict("云边小馆", "云杉大道", Some(0.0), branch()), "BranchAbsent");
    assert_eq!(verdict("云边小馆", "云杉大道", Some(11_600.0), branch()), "云边小馆(北苑店)");
}

#[test]
fn an_address_that_cannot_be_located_or_compared_is_not_ignored() {
    let unplaced = || vec![Place { district: None, ..place("半亩塘", "", 0.0) }];
    assert_eq!(verdict("半亩塘", "机场路1号", None, unplaced()), "BranchAbsent");
    assert_eq!(verdict("半亩塘", "滨江区机场路1号", None, vec![place("半亩塘", "", 0.0)]), "BranchAbsent");
    assert_eq!(verdict("半亩塘", "西湖区机场路1号", None, vec![place("半亩塘", "", 0.0)]), "半亩塘");
}

#[test]
fn a_mall_or_a_lane_is_not_one_door() {
    let rows = [
        (("王记烧烤", "云杉路8号星河广场5层", "王记面馆"), "NothingResembles"),
        (("石榴烤鱼", "云杉路8号星河广场5层", "石榴面馆"), "Unconfirmed"),
        (("石榴烤鱼", "云杉路8号星河广场3层", "石榴面馆"), "石榴面馆"),
        (("石榴面馆", "云杉路8号星河广场5层", "石榴面馆"), "石榴面馆"),
    ];
    assert_table(rows, |(name, address, listed)| {
        verdict(name, address, Some(0.0), vec![place(listed, "云杉路8号星河广场3层", 0.0)])
    });
    let in_lane = vec![place("老街石榴面馆", "木棉路320弄17号", 0.0)];
    assert_eq!(verdict("石榴面馆", "木棉路320弄2号", None, in_lane), "Unconfirmed");
}

#[test]
fn one_house_number_in_two_towns_is_two_places() {
    let found = |address, metres| {
        let places = vec![place("半亩塘", "荷塘镇荷叶路17号", 0.0), place("半亩塘", address, metres)];
        case(&keyword("半亩塘"), places).doubt().is_none()
    };
    assert!(found("荷叶路17号", 500.0) && found("荷塘镇荷叶路17号", 5000.0));
    assert!(!found("云杉镇荷叶路17号", 5000.0));
}

#[test]
fn one_shop_listed_twice_at_one_address_is_one_place_without_coordinates() {
    let listing = |id: &str, address| Place { id: id.into(), location: None, ..place("半亩塘", address, 0.0) };
    let found = |other| outcome(case(&keyword("半亩塘"), vec![listing("a", "荷叶路17号"), listing("b", other)]));
    assert_eq!([found("西湖区荷叶路17号"), found("荷叶路170号")], ["半亩塘", "ChainNameAlone"]);
}

#[test]
fn the_very_name_at_the_very_address_outweighs_the_sources_class() {
    assert_eq!(verdict("石榴记", "创业路9号", None, town()), "石榴记");
    assert_eq!(verdict("石榴记", "创业路", None, town()), "NothingResembles");
}
