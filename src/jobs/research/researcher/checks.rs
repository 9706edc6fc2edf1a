//! Keeps of a model's summary only what the pages support.

use serde_json::Value;

use super::quotes::{cited, locate};
use crate::domain::privacy::safe_line;
use crate::domain::review::{DishSource, Page, ReviewPoint, ReviewSummary};
use crate::domain::text::fold;
use crate::matching::names::PlaceMentions;
use crate::services::llm::json_objects;

const MAX_SUMMARY_CHARS: usize = 600;
const MAX_DISH_CHARS: usize = 40;
const MAX_POINTS: usize = 20;
const MAX_DISHES: usize = 12;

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

/// The checked summary in `reply`, `None` if no point is left, or the objection to a reply that is no summary at all.
pub(super) fn summary(
    reply: &str,
    pages: &[Page],
    mentions: &PlaceMentions,
    model: &str,
) -> Result<Option<ReviewSummary>, &'static str> {
    let answer = json_objects(reply).into_iter().rfind(|object| object.get("points").is_some_and(Value::is_array));
    let answer = Value::Object(answer.ok_or("it is not a JSON object with `summary`, `dishes` and `points`")?);
    let list = |field: &str| answer[field].as_array().into_iter().flatten();

    let points = distinct(list("points").filter_map(|claim| point(claim, pages, mentions)), MAX_POINTS);
    if points.is_empty() {
        return Ok(None);
    }
    let summary = safe_line(answer["summary"].as_str().unwrap_or_default(), MAX_SUMMARY_CHARS);
    if summary.is_empty() {
        return Err("its `summary` is empty");
    }
    let named = list("dishes").filter_map(Value::as_str).map(|name| (name, dish(name, pages)));
    let (kept, rejected): (Vec<_>, Vec<_>) = named.partition(|(_, dish)| dish.is_some());
    let summary = without_dishes(&summary, rejected.into_iter().map(|(name, _)| name));
    if summary.is_empty() {
        return Err("its `summary` names a dish that no page recommends");
    }
    let dish_sources = distinct(kept.into_iter().filter_map(|(_, dish)| dish), MAX_DISHES);
    let dishes = dish_sources.iter().map(|source| source.dish.clone()).collect();
    Ok(Some(ReviewSummary { summary, dishes, points, pages: pages.len(), model: model.to_owned(), dish_sources }))
}

/// A page's own words for the dish. Punctuation inside them makes them a piece of a sentence.
fn dish(name: &str, pages: &[Page]) -> Option<DishSource> {
    let name = Some(name.trim_matches(|letter: char| !letter.is_alphanumeric()));
    let name = name.filter(|name| name.chars().count() <= MAX_DISH_CHARS)?;
    let is_name = |words: &&str| {
        words
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == ' ' || words.is_ascii() && "'-&".contains(letter))
    };
    pages.iter().find_map(|page| {
        let dish = Some(&page.excerpt[locate(&page.excerpt, name)?]).filter(is_name)?;
        Some(DishSource { dish: dish.to_owned(), url: page.url.clone() })
    })
}

/// The sentences of `prose` that name none of `dishes`.
fn without_dishes<'a>(prose: &str, dishes: impl Iterator<Item = &'a str>) -> String {
    let dishes: Vec<_> = dishes.map(fold).filter(|dish| dish.chars().count() > 1).collect();
    let sentences = prose.split_inclusive(['。', '！', '？', '!', '?']).flat_map(|part| part.split_inclusive(". "));
    let kept: String = sentences.filter(|sentence| !dishes.iter().any(|dish| fold(sentence).contains(dish))).collect();
    kept.trim().to_owned()
}

fn point(claim: &Value, pages: &[Page], mentions: &PlaceMentions) -> Option<ReviewPoint> {
    let field = |name: &str| claim[name].as_str().map(str::trim);
    let aspect = field("aspect")?.to_lowercase();
    let sentiment = field("sentiment")?.to_lowercase();
    let (page, quote) = cited(claim, pages, mentions)?;
    Some(ReviewPoint {
        aspect: ASPECTS.iter().find(|words| words.iter().any(|word| aspect.contains(word)))?[0].to_owned(),
        sentiment: SENTIMENTS.iter().find(|spellings| spellings.contains(&sentiment.as_str()))?[0].to_owned(),
        quote: page.excerpt[quote].to_owned(),
        url: page.url.clone(),
    })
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
