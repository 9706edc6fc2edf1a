//! The checks of answers, on invented pages.

use super::*;
use crate::domain::review::PlaceAnswer;

/// What is kept of `claims`, each a value, a quote and the number of the page in `texts` that it cites.
fn answer(question: &str, texts: &[&str], claims: &[(Value, &str, usize)]) -> Option<PlaceAnswer> {
    answer_of(false, question, texts, claims)
}

fn answer_of(is_trusted: bool, question: &str, texts: &[&str], claims: &[(Value, &str, usize)]) -> Option<PlaceAnswer> {
    let question: Question = question.parse().unwrap();
    let pages: Vec<_> = texts.iter().enumerate().map(|(number, text)| page(number, "", text)).collect();
    let claim = |(value, quote, page): &(Value, &str, usize)| json!({"name": question.name, "value": value, "quote": quote, "source": format!("https://food.example/{page}")});
    let reply = json!({"answers": claims.iter().map(claim).collect::<Vec<_>>()}).to_string();
    let place = place("海风渔家餐厅(东门广场店)");
    answers::check(&reply, &[&question], &pages, &Subject::new(&place, &branches()).mentions, is_trusted).unwrap().pop()
}

fn value(question: &str, text: &str, claimed: impl Into<Value>, quote: &str) -> Option<String> {
    Some(answer(question, &[text], &[(claimed.into(), quote, 0)])?.value)
}

#[test]
fn a_negated_quote_is_a_no_and_never_a_yes() {
    for (ask, text, quote) in [
        ("有包间吗", "没有包间", "没有包间"),
        ("有没有包间", "菜很好，就是沒有包間。", "菜很好，就是沒有包間"),
        ("有包间吗", "包间已经取消了", "包间"),
        ("有包间吗", "问了包间，说没有", "问了包间"),
        ("有包间吗", "包厢：无", "包厢"),
        ("有包间吗", "以前有包间，现在没有了", "有包间"),
        ("有包间吗", "包间拆了", "包间拆了"),
        ("有包间吗", "只有大厅", "只有大厅"),
        ("排不排队", "中午不用排队", "中午不用排队"),
        ("贵不贵", "价格不贵", "价格不贵"),
        ("不用排队吗", "排队两小时", "排队两小时"),
        ("好停车吗", "不好停车", "不好停车"),
        ("方不方便停车", "环境好 停车不方便 菜不错", "停车"),
        ("能停车吗", "附近停车很难", "附近停车很难"),
        ("停车收费吗", "门口停车不收费", "门口停车不收费"),
        ("能抽烟吗", "全场无烟", "全场无烟"),
        ("是无烟餐厅吗", "不是无烟餐厅", "不是无烟餐厅"),
        ("Is there parking?", "Great fish. There isn't any parking.", "There isn't any parking"),
    ] {
        assert_eq!(value(&format!("q={ask}"), text, true, quote), None, "{text}");
        assert_eq!(value(&format!("q={ask}"), text, false, quote).as_deref(), Some("no"), "{text}");
    }
}

#[test]
fn a_plain_statement_is_a_yes_and_never_a_no() {
    for (ask, text, quote) in [
        ("有包间吗", "二楼有包间", "二楼有包间"),
        ("有包间吗", "有包间，就是不太好找", "有包间，就是不太好找"),
        ("有包间吗", "菜不好吃 包间不错", "包间不错"),
        ("有包间吗", "有包间，就是态度不行", "有包间"),
        ("有包间吗", "只有两个包间", "只有两个包间"),
        ("有包间吗", "包厢很大，菜不好吃", "包厢很大，菜不好吃"),
        ("要排队吗", "等位两小时", "等位两小时"),
        ("不用排队吗", "中午不用排队", "中午不用排队"),
        ("有无线网吗", "店里有无线网", "有无线网"),
        ("有包间吗", "有包间不过要预订", "有包间"),
        ("好停车吗", "停车特别方便", "停车特别方便"),
        ("好停车吗", "门口停车不收费", "门口停车不收费"),
        ("Is there parking?", "Not cheap, but the parking is free", "the parking is free"),
    ] {
        assert_eq!(value(&format!("q={ask}"), text, "yes", quote).as_deref(), Some("yes"), "{text}");
        assert_eq!(value(&format!("q={ask}"), text, "no", quote), None, "{text}");
    }
}

#[test]
fn a_question_a_wish_another_subject_or_a_missing_value_is_no_evidence() {
    for text in ["请问有包间吗？", "要是有包间就好了", "不知道有没有包间", "鱼很新鲜", "菜不好吃"]
    {
        assert_eq!([true, false].map(|claimed| value("q=有包间吗", text, claimed, text)), [None, None], "{text}");
    }
    assert_eq!(value("q=有包间吗", "二楼有包间", Value::Null, "二楼有包间"), None);
    assert_eq!(value("q=有包间吗", "二楼有包间", true, "三楼有包间"), None);
    assert_eq!(answer("q=有包间吗", &["二楼有包间", "鱼好吃"], &[(json!(true), "二楼有包间", 1)]), None);
}

#[test]
fn a_number_is_found_in_digits_or_chinese_numerals() {
    for (text, number) in [
        ("人均85元", "85"),
        ("人均８５元", "85"),
        ("人均62.5", "62.5"),
        ("一桌1,200元", "1200"),
        ("人均80-100", "100"),
        ("一桌1.2万", "12000"),
        ("人均八十五", "85"),
        ("人均十五块", "15"),
        ("人均一百二", "120"),
        ("人均一百零五", "105"),
        ("人均兩百", "200"),
        ("人均七八十", "70"),
        ("人均七八十", "80"),
        ("一桌一万二", "12000"),
        ("等了一点五小时", "1.5"),
        ("等了十分钟", "10"),
    ] {
        let claimed: f64 = number.parse().unwrap();
        assert_eq!(value("q:number=how many", text, claimed, text).as_deref(), Some(number), "{text}");
    }
    assert_eq!(value("q:number=人均多少", "人均八十", "80元", "人均八十").as_deref(), Some("80"));
}

#[test]
fn a_number_that_the_quote_does_not_hold_is_refused() {
    for (text, quote, number) in [
        ("人均120元", "人均120元", 12),
        ("人均120元", "20元", 20),
        ("人均120元", "人均12", 12),
        ("人均4.5元", "人均45元", 45),
        ("人均一百二", "人均一百", 100),
        ("鱼很新鲜，人均80", "鱼很新鲜", 80),
        ("价格十分一般", "价格十分一般", 10),
        ("价格十分一般", "价格十分一般", 1),
        ("人均几十块", "人均几十块", 10),
        ("等了一个半小时", "等了一个半小时", 1),
    ] {
        assert_eq!(value("q:number=人均多少", text, number, quote), None, "{quote}");
    }
    assert_eq!(value("q:number=等多久", "等了一个半小时", 0.5, "半小时"), None);
}

#[test]
fn words_are_the_quotes_own() {
    assert_eq!(value("q:text=招牌菜", "招牌是清蒸鲈鱼", "「清蒸鲈鱼」", "招牌是清蒸鲈鱼").as_deref(), Some("清蒸鲈鱼"));
    assert_eq!(value("q:text=招牌菜", "招牌是清蒸鲈鱼", "烤全羊", "招牌是清蒸鲈鱼"), None);
    assert_eq!(value("q:text=招牌菜", "不推荐东坡肉", "东坡肉", "不推荐东坡肉"), None);
}

#[test]
fn pages_that_disagree_keep_both_quotes() {
    let texts = ["有包间，人均80", "没有包间，人均200", "包间很大，人均85"];
    let claims = [(json!(true), "有包间", 0), (json!(true), "包间很大", 2), (json!(false), "没有包间", 1)];
    let room = answer("q=有包间吗", &texts, &claims).unwrap();
    assert_eq!((&*room.value, &*room.quote, room.other_quote.as_deref()), ("mixed", "有包间", Some("没有包间")));
    assert_eq!(room.other_url.as_deref(), Some("https://food.example/1"));

    let spend = |other| answer("q:number=人均", &texts, &[(json!(80), "人均80", 0), other]).unwrap().value;
    assert_eq!(spend((json!(200), "人均200", 1)), "mixed");
    assert_eq!(spend((json!(85), "人均85", 2)), "80");
    assert_eq!(spend((json!(300), "人均200", 1)), "80");
}

#[test]
fn a_sentence_about_another_branch_answers_nothing() {
    let text = "东门店的鱼很新鲜。湖滨店更大，楼上有包间。门口可以停车";
    assert_eq!(value("q=有包间吗", text, true, "楼上有包间"), None);
    assert_eq!(value("q=能停车吗", text, true, "门口可以停车").as_deref(), Some("yes"));
    assert_eq!(value("q=有包间吗", "楼上有包间，不过那是湖滨店", true, "楼上有包间"), None);
}

#[test]
fn only_a_model_that_passed_is_believed_on_what_a_quote_means_and_none_about_another_branch() {
    let text = "人很多，等了20分钟。车子放在商场楼下就行。有包间的是湖滨店。";
    for (question, claimed, quote, if_passed) in [
        ("q:number=人均多少", json!(20), "等了20分钟", true),
        ("q=好泊位吗", json!(true), "车子放在商场楼下就行", true),
        ("q:number=人均多少", json!(80), "等了20分钟", false),
        ("q=有包间吗", json!(true), "有包间", false),
    ] {
        let is_kept = |is_trusted| answer_of(is_trusted, question, &[text], &[(claimed.clone(), quote, 0)]).is_some();
        assert_eq!([is_kept(false), is_kept(true)], [false, if_passed], "{question} {quote}");
    }
}

#[test]
fn questions_that_cannot_be_told_apart_or_asked_are_refused() {
    let check =
        |texts: &[&str]| Question::check_all(&texts.iter().map(|text| text.parse().unwrap()).collect::<Vec<_>>());
    assert_eq!(check(&["room=有包间吗", "人均：number＝人均多少", "a'; --=1=1?"]), Ok(()));
    for texts in
        [&["room=有包间吗", "Room=包厢"][..], &["=有包间吗"], &["room="], &["room_quote=有吗"], &["a\u{1b}b=有吗"]]
    {
        assert!(check(texts).is_err(), "{texts:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_kept_answer_is_always_quoted_from_its_page(text in "[包间没一两百点万1２,，.İ🍜 ]{2,20}", kind in "yes_no|number|text") {
        let quote: String = text.chars().skip(1).take(5).collect();
        let claims = [json!(true), json!(false), json!(1), json!(quote)].map(|value| (value, &*quote, 0));
        let kept = answer(&format!("q:{kind}=有包间吗"), &[&text], &claims);
        prop_assert!(kept.is_none_or(|kept| text.contains(&kept.quote)));
    }
}
