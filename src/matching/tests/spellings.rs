use super::*;
use crate::matching::names::{Aliases, Chain, same_business};

/// What a keyword makes of these names, all at one address in a mall.
fn among(text: &str, names: &[&str]) -> String {
    let places = names.iter().zip(0..).map(|(name, at)| place(name, "云杉路8号青麦汇", f64::from(at) * 900.0));
    outcome(case(&keyword(text), places.collect()))
}

#[test]
fn a_brand_is_found_in_its_variants() {
    let rows = [
        ("一哥龙虾馆(烧烤)", "一哥龙虾馆"),
        ("半亩塘(快餐，炒饭)", "半亩塘"),
        ("半亩塘(原老码头)", "半亩塘"),
        ("半亩塘(寿司火锅青麦汇店)", "半亩塘"),
        ("1朵朵(东门店)", "一朵朵(东门店)"),
        ("云边小馆(东门2店)", "云边小馆(东门二店)"),
        ("云雀的茶", "云雀の茶"),
        ("Café Brulé", "CAFE BRULE"),
        ("山雀烤羊腿", "山雀碳烤羊腿"),
        ("山雀烤鱼外卖", "山雀烤鱼"),
        ("山雀莜面村 东门店", "山雀SHANQUE(东门店)"),
        ("Pinecone", "The Pinecone Coffee Shop"),
        ("云边小馆(东门广场店)", "云边小馆(东门广..."),
    ];
    assert_table(rows.map(|row| (row, row.1)), |(text, listed)| among(text, &[listed]));
}

#[test]
fn look_alikes_are_not_matched() {
    let rows = [
        (("云边小馆 星河广场", "云边小馆(星河乐城店)"), "BranchAbsent"),
        (("云边小馆 杭州中心店", "云边小馆(杭州国金中心商场店)"), "BranchAbsent"),
        (("Marble Bread", "Marbella Bread"), "NothingResembles"),
        (("Coffee Corner", "COFFEE·FF"), "NothingResembles"),
        (("金陵烤鸭", "金陵小吃"), "NothingResembles"),
    ];
    assert_table(rows, |(text, listed)| among(text, &[listed]));
}

#[test]
fn a_listing_without_a_branch_name_may_be_the_named_branch() {
    assert_table([(Some(400.0), "半亩塘"), (Some(4_000.0), "BranchAbsent"), (None, "BranchAbsent")], |located| {
        let mut case = case(&keyword("半亩塘(梧桐里店)"), vec![place("半亩塘", "荷叶路17号", 0.0)]);
        case.geocoded.branch = located.map(spot);
        outcome(case)
    });
}

#[test]
fn an_alias_needs_something_else_to_agree() {
    assert_eq!(among("KFC 东门店", &["肯德基(东门店)", "肯德基(灯塔店)"]), "肯德基(东门店)");
    assert_eq!(among("KFC", &["肯德基(东门店)"]), "Unconfirmed");
}

#[test]
fn a_chain_has_its_spellings_and_no_look_alikes() {
    let chain = Chain::new("Luckin", &Aliases::default());
    let rows = [
        ("瑞幸咖啡(东门店)", "true"),
        ("luckin coffee 瑞幸咖啡(云杉公司店)", "true"),
        ("瑞幸咖啡云杉镇店", "true"),
        ("瑞幸咖啡(东门甜品站)", "false"),
        ("瑞辛咖啡", "false"),
        ("小瑞幸咖啡", "false"),
    ];
    assert_table(rows, |name| chain.has_branch(&place(name, "", 0.0)).to_string());
}

#[test]
fn a_business_stays_the_same_through_respellings_and_branch_names() {
    let rows = [
        (("云边小馆(东门店)", "雲邊小館(灯塔店)(暂停营业)"), "true"),
        (("山雀莜面村", "山雀"), "true"),
        (("半亩塘", "半亩塘·江南菜"), "true"),
        (("KFC(东门店)", "肯德基(东门店)"), "true"),
        (("云边小馆", "老王麻辣烫"), "false"),
        (("王记烧烤", "王记面馆"), "false"),
        (("老王麻辣烫", "老李麻辣烫"), "false"),
    ];
    assert_table(rows, |(old, new)| same_business(&place(old, "", 0.0), &place(new, "", 0.0)).to_string());
}
