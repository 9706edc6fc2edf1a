//! Relevance and the checks, on invented pages.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

const PRAISE: &str = "清蒸鲈鱼很新鲜，服务也周到。周末要排队半小时";

fn place(name: &str) -> Place {
    Place {
        name: name.into(),
        city: Some("杭州市".into()),
        district: Some("西湖区".into()),
        address: Some("云杉路8号".into()),
        ..Place::default()
    }
}

fn page(number: usize, title: &str, excerpt: &str) -> Page {
    Page { url: format!("https://food.example/{number}"), title: title.into(), excerpt: excerpt.into() }
}

fn is_kept(name: &str, title: &str, text: &str) -> bool {
    !relevance::select(&place(name), vec![page(1, title, text)]).is_empty()
}

#[test]
fn pages_about_this_branch_are_kept_however_they_spell_it() {
    for (title, text) in [
        ("海风渔家餐厅（东门广场店）怎么样", "从上海过来吃的，比宁波那家好"),
        ("海風漁家 杭州东门店 探店", PRAISE),
        ("海风渔家(云杉路店)", PRAISE),
        ("海风渔家这家店真不错", "有北京烤鸭，也有重庆小面，就在南京路口"),
        ("周末吃了什么", "去了海风渔家东门店，比海风渔家(南站店)好"),
    ] {
        assert!(is_kept("海风渔家餐厅(东门广场店)(暂停营业)", title, text), "{title}");
    }
}

#[test]
fn pages_about_another_restaurant_branch_or_city_are_dropped() {
    for (title, text) in [
        ("换轮胎的心得", "师傅很快"),
        ("山间小灶(东门广场店)怎么样", "就在海风渔家隔壁"),
        ("海风渔家(南站店)", "比海风渔家(东门广场店)好"),
        ("海风渔家南站店探店", PRAISE),
        ("海风渔家(西湖店)", PRAISE),
        ("周末吃了什么", "去了海风渔家（南站店），鱼很新鲜"),
        ("海风渔家(东门广场店) - 成都美食", PRAISE),
        ("海风渔家好吃", "上周在成都吃的，鱼很新鲜"),
        ("海风渔家(东门广场店)", ""),
    ] {
        assert!(!is_kept("海风渔家餐厅(东门广场店)", title, text), "{title}");
    }
}

#[test]
fn a_shop_without_branches_is_not_its_namesake_elsewhere() {
    assert!(is_kept("重庆阿婆面", "重庆阿婆面怎么样", PRAISE));
    assert!(is_kept("重庆阿婆面", "重庆阿婆面(云杉路店)", PRAISE));
    assert!(!is_kept("重庆阿婆面", "重庆阿婆面(松江路店)", PRAISE));
}

#[test]
fn of_near_duplicates_the_one_that_names_the_branch_stays() {
    let pages = vec![
        page(1, "海风渔家", &format!("转载：{PRAISE}！")),
        page(2, "海风渔家(东门店)", PRAISE),
        page(3, "海风渔家", "停车不方便，价格偏高"),
    ];
    assert_eq!(relevance::select(&place("海风渔家(东门店)"), pages.clone()), pages[1..]);
}

fn claim(aspect: &str, quote: &str, page: usize) -> Value {
    json!({"aspect": aspect, "sentiment": "Positive", "quote": quote, "source": format!("https://food.example/{page}")})
}

fn checked(points: &[Value]) -> Option<ReviewSummary> {
    let reply = json!({"summary": "不错，订座13800001111", "dishes": ["清蒸鲈鱼", "龙虾", "鱼", "清蒸鲈鱼", 7], "points": points});
    checks::summary(&format!("```json\n{reply}\n```"), &[page(1, "", PRAISE), page(2, "", "停车不方便")], "small")
        .unwrap()
}

#[test]
fn only_what_the_cited_page_says_is_kept_and_in_its_words() {
    let summary = checked(&[
        claim("口味", "“很新鲜, 服务也周到”", 1),
        claim("taste", "很新鲜，服务也周到", 1),
        claim("taste", "鲈鱼不新鲜", 1),
        claim("location", "停车不方便", 1),
        claim("location", "停车不方便", 9),
        claim("weather", "停车不方便", 2),
        claim("taste", "。", 1),
    ])
    .unwrap();
    let points: Vec<_> = summary.points.iter().map(|point| [&point.aspect, &point.sentiment, &point.quote]).collect();
    assert_eq!(points, [["taste", "positive", "很新鲜，服务也周到"]]);
    assert_eq!(summary.dishes, ["清蒸鲈鱼"]);
    assert_eq!((summary.summary.as_str(), summary.pages), ("不错，订座[mobile]", 2));
}

#[test]
fn with_no_point_left_there_is_no_summary() {
    assert_eq!(checked(&[claim("taste", "谁也没说过", 1)]), None);
    assert!(checks::summary("大家都说好", &[], "small").is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_kept_quote_is_always_in_its_page(text in "[鱼鲜aAİ🍜，. ]{0,20}", quote in "[鱼鲜aAİ🍜，. ]{0,4}") {
        let reply = json!({"summary": "好", "dishes": [quote], "points": [claim("taste", &quote, 1)]});
        if let Some(summary) = checks::summary(&reply.to_string(), &[page(1, "", &text)], "small").unwrap() {
            prop_assert!(text.contains(&summary.points[0].quote) && text.contains(&summary.dishes[0]));
        }
    }

    #[test]
    fn a_page_given_twice_is_kept_at_most_once(name in "[海风店()·a🍜 ]{0,8}", text in "([海风店()（，a🍜]|成都|杭州){0,30}") {
        let pages = vec![page(1, &text, &text), page(2, &text, &text)];
        prop_assert!(relevance::select(&place(&name), pages).len() <= 1);
    }
}
