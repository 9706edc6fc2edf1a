//! Relevance and the checks, on invented pages.

mod questions;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::domain::place::Place;
use crate::domain::review::ReviewSummary;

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

fn select(name: &str, pages: Vec<Page>) -> Vec<Page> {
    relevance::select(&Subject::new(&place(name), &branches()).mentions, pages, &[])
}

fn branches() -> Vec<Place> {
    let names = ["海风渔家餐厅(湖滨银泰店)", "海风渔家餐厅(城北东门店)", "海风渔家餐厅(杭州店)", "山间小灶(周末店)"];
    names.map(|name| Place { id: name.into(), ..place(name) }).into()
}

fn is_kept(name: &str, title: &str, text: &str) -> bool {
    !select(name, vec![page(1, title, text)]).is_empty()
}

#[test]
fn pages_about_this_branch_are_kept_however_they_spell_it() {
    for (title, text) in [
        ("海风渔家餐厅（东门广场店）怎么样", "从上海过来吃的，比宁波那家好"),
        ("海風漁家 杭州东门店 探店", PRAISE),
        ("海风渔家(云杉路店)", PRAISE),
        ("海风渔家这家店真不错", "有北京烤鸭，也有重庆小面，就在云杉路8号的南京路口"),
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
fn a_known_branch_before_the_brand_is_another_branch() {
    let is_kept = |title| is_kept("海风渔家餐厅(东门广场店)", title, "就在云杉路8号，鱼很新鲜");
    for title in ["湖滨海风渔家", "打卡湖滨银泰的海风渔家", "湖滨银泰店海风渔家", "城北东门海风渔家"]
    {
        assert!(!is_kept(title), "{title}");
    }
    for title in ["东门海风渔家", "杭州海风渔家", "周末海风渔家", "逛完湖滨，去吃海风渔家"]
    {
        assert!(is_kept(title), "{title}");
    }
}

#[test]
fn a_page_that_names_no_branch_counts_only_where_no_other_is_known() {
    let (shop, pages) = (place("海风渔家餐厅(东门广场店)"), vec![page(1, "海风渔家探店", PRAISE)]);
    let kept = |known: &[Place]| relevance::select(&Subject::new(&shop, known).mentions, pages.clone(), &[]).len();
    assert_eq!([kept(&[]), kept(&branches())], [1, 0]);
}

#[test]
fn a_point_about_another_branch_is_dropped() {
    let reply = json!({"summary": "不错", "points": [claim("taste", "鱼很新鲜", 1), claim("service", "服务很差", 1)]});
    let kept = summary(&reply.to_string(), &[page(1, "", "东门店鱼很新鲜。湖滨店服务很差")]).unwrap().unwrap();
    assert_eq!(kept.points.iter().map(|point| &point.quote).collect::<Vec<_>>(), ["鱼很新鲜"]);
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
        page(3, "海风渔家", "东门那边停车不方便，价格偏高"),
    ];
    assert_eq!(select("海风渔家(东门店)", pages.clone()), pages[1..]);
}

fn claim(aspect: &str, quote: &str, page: usize) -> Value {
    json!({"aspect": aspect, "sentiment": "Positive", "quote": quote, "source": format!("https://food.example/{page}")})
}

fn summary(reply: &str, pages: &[Page]) -> Result<Option<ReviewSummary>, &'static str> {
    checks::summary(reply, pages, &Subject::new(&place("海风渔家餐厅(东门广场店)"), &branches()).mentions, "small")
}

fn checked(points: &[Value]) -> Option<ReviewSummary> {
    let reply = json!({"summary": "不错，订座13800001111", "dishes": ["清蒸鲈鱼", "龙虾", "鱼", "清蒸鲈鱼", 7], "points": points});
    summary(&format!("```json\n{reply}\n```"), &[page(1, "", PRAISE), page(2, "", "停车不方便")]).unwrap()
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
    assert_eq!(summary.dish_sources[0].url, "https://food.example/1");
    assert_eq!((summary.summary.as_str(), summary.pages), ("不错，订座[mobile]", 2));
}

#[test]
fn with_no_point_left_there_is_no_summary() {
    assert_eq!(checked(&[claim("taste", "谁也没说过", 1)]), None);
    assert!(summary("大家都说好", &[]).is_err());
}

/// What is kept of a reply about the one page `text`.
fn checked_on(text: &str, prose: &str, dishes: &[&str], point: &Value) -> Result<Option<ReviewSummary>, &'static str> {
    let reply = json!({"summary": prose, "dishes": dishes, "points": [point]});
    summary(&reply.to_string(), &[page(1, "", text)])
}

fn kept_quote(text: &str, quote: &str) -> Option<String> {
    Some(checked_on(text, "好", &[], &claim("taste", quote, 1)).unwrap()?.points.remove(0).quote)
}

#[test]
fn a_quote_that_cuts_off_a_negation_is_dropped() {
    let text = "一点都不好吃，服务也不热情，不推荐东坡肉。鱼沒有那麼新鮮，算不上实惠，别点汤包。It wasn't very tasty";
    for quote in ["好吃", "好吃, 服务", "热情", "推荐东坡肉", "新鮮", "实惠", "点汤包", "Tasty"] {
        assert_eq!(kept_quote(text, quote), None, "{quote}");
    }
}

#[test]
fn a_true_quote_near_a_negation_is_kept_unchanged() {
    for (text, quote) in [
        ("一点都不好吃", "不好吃"),
        ("特别好吃", "好吃"),
        ("非常好吃", "好吃"),
        ("店不大味道好", "味道好"),
        ("人不多环境好", "环境好"),
        ("不得不推荐东坡肉", "推荐东坡肉"),
        ("环境不错服务热情", "服务热情"),
        ("面不好吃，鱼好吃", "好吃"),
        ("The piano is lovely", "is lovely"),
    ] {
        assert_eq!(kept_quote(text, quote).as_deref(), Some(quote), "{text}");
    }
}

#[test]
fn a_dish_is_neither_a_piece_of_a_sentence_nor_one_that_the_page_warns_of() {
    let dishes = ["新鲜，服务", "新鲜服务", "东坡肉", "「清蒸鲈鱼」", "shepherd's pie"];
    let text = format!("{PRAISE}。不推荐东坡肉，shepherd's pie 可以");
    let summary = checked_on(&text, "好", &dishes, &claim("taste", "很新鲜", 1)).unwrap().unwrap();
    assert_eq!(summary.dishes, ["清蒸鲈鱼", "shepherd's pie"]);
}

#[test]
fn a_sentence_that_names_a_rejected_dish_leaves_the_summary() {
    let prose = |prose| {
        checked_on(PRAISE, prose, &["清蒸鲈鱼", "烤全羊"], &claim("taste", "很新鲜", 1))
            .map(|kept| kept.unwrap().summary)
    };
    assert_eq!(prose("清蒸鲈鱼新鲜。必点烤全羊！服务周到。").unwrap(), "清蒸鲈鱼新鲜。服务周到。");
    assert_eq!(prose("Try the 烤全羊. The fish is fresh.").unwrap(), "The fish is fresh.");
    assert!(prose("必点烤全羊。").is_err());
}

#[test]
fn a_near_miss_of_an_aspect_is_mapped() {
    for (given, stored) in [
        ("Food", "taste"),
        ("菜品", "taste"),
        ("food prices", "value"),
        ("ambience", "environment"),
        ("wait time", "waiting"),
    ] {
        assert_eq!(checked(&[claim(given, "很新鲜", 1)]).unwrap().points[0].aspect, stored);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_kept_quote_is_always_in_its_page(text in "[鱼鲜aAİ🍜，. ]{0,20}", quote in "[鱼鲜aAİ🍜，. ]{0,4}") {
        let reply = json!({"summary": "好", "dishes": [quote], "points": [claim("taste", &quote, 1)]});
        if let Some(summary) = summary(&reply.to_string(), &[page(1, "", &text)]).unwrap() {
            prop_assert!(text.contains(&summary.points[0].quote) && summary.dishes.iter().all(|dish| text.contains(dish)));
        }
    }

    #[test]
    fn a_page_given_twice_is_kept_at_most_once(name in "[海风店()·a🍜 ]{0,8}", text in "([海风店()（，a🍜]|成都|杭州){0,30}") {
        let pages = vec![page(1, &text, &text), page(2, &text, &text)];
        prop_assert!(select(&name, pages).len() <= 1);
    }
}
