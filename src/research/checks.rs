//! Keeps of a model's summary only what the pages bear out.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::domain::privacy::safe_line;
use crate::domain::review::{Page, ReviewPoint, ReviewSummary};
use crate::domain::text::{fold, pattern, simplify};
use crate::llm::json_objects;

const LONGEST_SUMMARY: usize = 600;
const LONGEST_DISH: usize = 40;
const MOST_POINTS: usize = 20;
const MOST_DISHES: usize = 12;

/// Each stored label, and the words that a model's own label for it may hold.
const ASPECTS: [&[&str]; 6] = [
    &["service", "staff", "waiter", "服务", "态度"],
    &["value", "price", "pricing", "cost", "portion", "性价比", "价", "分量", "份量"],
    &["waiting", "wait", "queu", "speed", "排队", "等位", "等待", "速度"],
    &["environment", "ambi", "atmosphere", "decor", "clean", "hygiene", "noise", "环境", "氛围", "装修", "卫生"],
    &["location", "parking", "transport", "access", "位置", "交通", "停车"],
    &["taste", "food", "flavo", "dish", "drink", "fresh", "quality", "味", "菜", "口感", "食"],
];
const SENTIMENTS: [&[&str]; 3] = [&["positive", "正面"], &["neutral", "mixed", "中性"], &["negative", "负面"]];

/// A negation at the end of a text, with the words that carry it on to what follows: 不, 没那么, 算不上, not very.
static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    let chinese = "(?:[不没未无勿]|(?:^|[^特分区个级告差类])别|没多|并非|绝非|难以|难言)\
        (?:[有是太很算够大上会再能要用必敢想可啥点吃买去得]|怎么|那么|这么|什么|多么|特别|非常|十分|真的|觉得|感觉|认为|见得|值得|建议|推荐|一点|任何|想象中?的?)*";
    let english = r"(?:\b(?:not|no|never|hardly|cannot|without)|n['’]t)";
    let carriers = "a|an|the|at all|be|very|so|too|that|as|really|quite|exactly|particularly|recommend|order|worth";
    pattern(&format!(r#"(?i)(?:{chinese}|{english}(?: (?:{carriers}))*)[ "“「]*$"#))
});
/// These end like a negation, and deny nothing that follows.
const AFFIRMATIONS: [&str; 8] = ["不得不", "不能不", "无不", "要不", "店不大", "店面不大", "地方不大", "量不大"];

/// The checked summary in `reply`, `None` if no point is left, or the objection to a reply that is no summary at all.
pub(super) fn summary(reply: &str, pages: &[Page], model: &str) -> Result<Option<ReviewSummary>, &'static str> {
    let answer = json_objects(reply).into_iter().rfind(|object| object.get("points").is_some_and(Value::is_array));
    let answer = Value::Object(answer.ok_or("it is not a JSON object with `summary`, `dishes` and `points`")?);
    let list = |field: &str| answer[field].as_array().into_iter().flatten();

    let points = distinct(list("points").filter_map(|claim| point(claim, pages)), MOST_POINTS);
    if points.is_empty() {
        return Ok(None);
    }
    let summary = safe_line(answer["summary"].as_str().unwrap_or_default(), LONGEST_SUMMARY);
    if summary.is_empty() {
        return Err("its `summary` is empty");
    }
    let named = list("dishes").filter_map(Value::as_str).map(|name| (name, dish(name, pages)));
    let (kept, rejected): (Vec<_>, Vec<_>) = named.partition(|(_, dish)| dish.is_some());
    let summary = without_dishes(&summary, rejected.into_iter().map(|(name, _)| name));
    if summary.is_empty() {
        return Err("its `summary` names a dish that no page recommends");
    }
    let dishes = distinct(kept.into_iter().filter_map(|(_, dish)| dish.map(str::to_owned)), MOST_DISHES);
    Ok(Some(ReviewSummary { summary, dishes, points, pages: pages.len(), model: model.to_owned() }))
}

/// A page's own words for the dish. Punctuation inside them makes them a piece of a sentence.
fn dish<'a>(name: &str, pages: &'a [Page]) -> Option<&'a str> {
    let name = Some(name.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let name = name.filter(|name| name.chars().count() <= LONGEST_DISH)?;
    let is_name = |words: &&str| {
        words
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == ' ' || words.is_ascii() && "'-&".contains(letter))
    };
    pages.iter().filter_map(|page| passage(&page.excerpt, name)).find(is_name)
}

/// The sentences of `prose` that name none of `dishes`.
fn without_dishes<'a>(prose: &str, dishes: impl Iterator<Item = &'a str>) -> String {
    let dishes: Vec<_> = dishes.map(fold).filter(|dish| dish.chars().count() > 1).collect();
    let sentences = prose.split_inclusive(['。', '！', '？', '!', '?']).flat_map(|part| part.split_inclusive(". "));
    let kept: String = sentences.filter(|sentence| !dishes.iter().any(|dish| fold(sentence).contains(dish))).collect();
    kept.trim().to_owned()
}

fn point(claim: &Value, pages: &[Page]) -> Option<ReviewPoint> {
    let field = |name: &str| claim[name].as_str().map(str::trim);
    let (aspect, sentiment) = (field("aspect")?.to_lowercase(), field("sentiment")?.to_lowercase());
    let source = field("source")?.trim_end_matches('/');
    let page = pages.iter().find(|page| page.url.trim_end_matches('/') == source)?;
    Some(ReviewPoint {
        aspect: ASPECTS.iter().find(|words| words.iter().any(|word| aspect.contains(word)))?[0].to_owned(),
        sentiment: SENTIMENTS.iter().find(|spellings| spellings.contains(&sentiment.as_str()))?[0].to_owned(),
        quote: passage(&page.excerpt, field("quote")?)?.to_owned(),
        url: page.url.clone(),
    })
}

/// The page's own words for `quote`, where no negation stands just before them.
///
/// Models retype spaces and punctuation, so only letters and digits must agree.
fn passage<'a>(page: &'a str, quote: &str) -> Option<&'a str> {
    let wanted: Vec<char> = quote.chars().filter(|letter| letter.is_alphanumeric()).collect();
    // One character occurs in any page, and shows nothing.
    if wanted.len() < 2 {
        return None;
    }
    if let Some((_, words)) = page.match_indices(quote).find(|&(start, _)| !ends_in_negation(&page[..start])) {
        return Some(words);
    }
    let letters: Vec<_> = page.char_indices().filter(|(_, letter)| letter.is_alphanumeric()).collect();
    let agrees =
        |run: &&[(usize, char)]| run.iter().zip(&wanted).all(|((_, one), other)| one.eq_ignore_ascii_case(other));
    let run = letters.windows(wanted.len()).filter(agrees).find(|run| !ends_in_negation(&page[..run[0].0]))?;
    let (&(start, _), &(end, last)) = run.first().zip(run.last())?;
    page.get(start..end + last.len_utf8())
}

fn ends_in_negation(text: &str) -> bool {
    let text = AFFIRMATIONS.iter().fold(simplify(text), |text, word| text.replace(word, "，"));
    NEGATION.is_match(&text)
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>, most: usize) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if kept.len() < most && !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
