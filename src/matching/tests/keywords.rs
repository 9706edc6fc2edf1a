use super::*;
use crate::matching::names::phone::own_numbers;
use crate::matching::names::split_name;

fn parts(query: &Query) -> String {
    let parts = parse(query, &gazetteer(), None).parts();
    parts.iter().map(|(label, value)| format!("{label}={value}")).collect::<Vec<_>>().join(" ")
}

fn assert_parts<const N: usize>(rows: [(&str, &str); N]) {
    assert_table(rows, |text| parts(&keyword(text)));
}

#[test]
fn every_phrasing_of_nearest_gives_the_name_and_the_landmark() {
    let phrasings = [
        "离望潮塔最近的云边小馆",
        "帮我查一下离望潮塔最近的云边小馆",
        "距望潮塔最近的一家云边小馆",
        "云边小馆 距离望潮塔最近",
        "望潮塔最近的云边小馆",
        "望潮塔附近最近的云边小馆",
        "哪家云边小馆离望潮塔最近？",
        "云边小馆哪家离望潮塔最近",
        "云边小馆（离望潮塔最近的那家）",
        "云边小馆 离望潮塔最近的分店",
        "我在望潮塔，最近的云边小馆在哪里",
        "最靠近望潮塔的云边小馆",
        "从望潮塔出发最近的云边小馆",
        "从望潮塔走过去最近的云边小馆",
        "离望潮塔步行最近的云边小馆",
        "距离望潮塔最近的云边小馆门店",
        "想吃云边小馆，离望潮塔最近的是哪家",
        "離望潮塔最近的雲邊小館",
        "nearest 云边小馆 to 望潮塔",
        "Find the 云边小馆 closest to 望潮塔",
    ];
    assert_parts(phrasings.map(|text| (text, "name=云边小馆 nearest to=望潮塔")));
}

#[test]
fn every_phrasing_of_near_gives_the_name_and_the_landmark() {
    let phrasings = [
        "望潮塔附近的云边小馆",
        "望潮塔周边云边小馆",
        "望潮塔对面的云边小馆",
        "云边小馆 望潮塔附近",
        "云边小馆（望潮塔附近）",
        "云边小馆(近望潮塔)",
        "云边小馆 附近：望潮塔",
        "靠近望潮塔的云边小馆",
        "望潮塔附近有没有云边小馆",
        "在望潮塔附近找一家云边小馆",
        "望潮塔边上那家云边小馆",
        "找一家离望潮塔比较近的云边小馆",
        "云边小馆 near 望潮塔",
    ];
    assert_parts(phrasings.map(|text| (text, "name=云边小馆 near=望潮塔")));
}

#[test]
fn courtesies_and_asides_are_dropped_however_long() {
    let long = format!(
        "{}，所以想麻烦你帮我查一下云边小馆(东门店)的评分和人均，越快越好，非常感谢",
        "下周有客人从外地过来".repeat(9)
    );
    let sentences = [
        "请问云边小馆(东门店)在哪里？",
        "你好，我想知道“云边小馆(东门店)”几点关门",
        "麻烦查一下云边小馆【东门店】的地址和电话，谢谢！",
        "我最近想吃云边小馆（东门店）",
        "(东门店)云边小馆",
        "云边小馆(东门店",
        &long,
    ];
    assert_parts(sentences.map(|text| (text, "name=云边小馆 branch=东门店")));
}

#[test]
fn a_name_that_looks_like_a_sentence_stays_whole() {
    assert_parts([
        ("想吃烤鱼", "name=想吃烤鱼"),
        ("请客小馆", "name=请客小馆"),
        ("学校对面烧烤", "name=学校对面烧烤"),
        ("云边小馆(望潮塔附近店)", "name=云边小馆 branch=望潮塔附近店"),
        ("云边小馆(东门(北街)店)(暂停营业)", "name=云边小馆 branch=东门(北街)店"),
    ]);
}

#[test]
fn a_hotel_is_told_from_its_restaurant() {
    assert_parts([
        ("远山集团·雾岭酒店·听雨轩", "name=听雨轩 hotel=雾岭酒店"),
        ("雾岭宾馆的望月楼", "name=望月楼 hotel=雾岭宾馆"),
        ("雾岭饭店·望月厅", "name=望月厅 hotel=雾岭饭店"),
        ("雾岭饭店·家常菜", "name=雾岭饭店·家常菜"),
    ]);
}

#[test]
fn a_city_in_a_brand_or_a_road_is_not_the_rows_city() {
    assert_parts([
        ("云边小馆 东门 苏州", "name=云边小馆 东门 city=苏州市"),
        ("江苏省苏州市云边小馆", "name=云边小馆 city=苏州市"),
        ("苏州的云边小馆", "name=云边小馆 city=苏州市"),
        ("Pinecone Coffee, Suzhou", "name=Pinecone Coffee city=苏州市"),
        ("苏州离望潮塔最近的云边小馆", "name=云边小馆 nearest to=望潮塔 city=苏州市"),
        ("滨江区云边小馆", "name=滨江区云边小馆 city=杭州市 district=滨江区"),
        ("西湖区云边小馆", "name=西湖区云边小馆"),
        ("重庆山雀火锅", "name=重庆山雀火锅 possible city=重庆市"),
        ("云边小馆 南京西路", "name=云边小馆 南京西路"),
        ("云边小馆(苏州街店)", "name=云边小馆 branch=苏州街店"),
        ("云边小馆 朝阳", "name=云边小馆 朝阳"),
        ("中山公园附近的云边小馆", "name=云边小馆 near=中山公园"),
    ]);
}

#[test]
fn cells_are_read_as_exports_write_them() {
    let query = Query {
        address: Some("地址：江苏省苏州市云杉路８号".into()),
        near: Some("望潮塔附近".into()),
        ..keyword("云边小馆")
    };
    assert_eq!(parts(&query), "name=云边小馆 near=望潮塔 city=苏州市 address=江苏省苏州市云杉路8号");
    assert_eq!(parse_offline(&query).address_wordings(), ["江苏省苏州市云杉路8号", "云杉路8号", "云杉路"]);

    let phones = [
        ("+86 571 2000 0001", "57120000001"),
        ("008657120000001", "57120000001"),
        ("电话：(0571)20000001转803", "57120000001"),
        ("0571-20000001 13000000001；20000002", "57120000001 13000000001 20000002"),
        ("20000001 20000002", "20000001 20000002"),
        ("86000001", "86000001"),
        ("13000000001.0", "13000000001"),
        ("400-000-0001 / +86 800 000 0001, 95000, 暂无", ""),
    ];
    assert_table(phones, |cell| own_numbers(cell).join(" "));
}

#[test]
fn descriptions_and_latin_names_are_recognised() {
    let rows = [
        ("望潮塔附近好吃的川菜", "true false"),
        ("离望潮塔最近的火锅店", "true false"),
        ("云边小馆", "false false"),
        ("Pinecone Coffee", "false true"),
        ("云边cafe", "false false"),
    ];
    assert_table(rows, |text| {
        let parsed = parse_offline(&keyword(text));
        format!("{} {}", parsed.is_description(), parsed.has_latin_name())
    });
}

#[test]
fn a_places_name_splits_into_brand_and_branch() {
    assert_eq!(split_name("云边小馆（东门店）(装修中)"), ("云边小馆".into(), Some("东门店".into())));
    assert_eq!(split_name("半亩塘·江南菜"), ("半亩塘·江南菜".into(), None));
}

#[test]
fn the_second_search_asks_for_less_and_in_the_characters_that_were_typed() {
    let parsed = parse_offline(&keyword("雲邊小館·江南菜(東門店)"));
    assert_eq!([parsed.search_words(), parsed.simpler_words()], ["云边小馆·江南菜 东门店", "雲邊"]);
}
