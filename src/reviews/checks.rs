//! Keeps of a model's summary only what the pages bear out.

use serde_json::Value;

use crate::domain::privacy::safe_line;
use crate::domain::review::{Page, ReviewPoint, ReviewSummary};
use crate::llm::json_objects;

const LONGEST_SUMMARY: usize = 600;
const LONGEST_DISH: usize = 40;
const MOST_POINTS: usize = 20;
const MOST_DISHES: usize = 12;

/// Each stored label, and what a model that writes Chinese may put for it.
const ASPECTS: [&[&str]; 6] = [
    &["taste", "口味", "味道"],
    &["service", "服务"],
    &["environment", "环境"],
    &["value", "price", "性价比", "价格"],
    &["waiting", "排队", "等位"],
    &["location", "位置", "交通"],
];
const SENTIMENTS: [&[&str]; 3] = [&["positive", "正面"], &["neutral", "mixed", "中性"], &["negative", "负面"]];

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
    let named = list("dishes").filter_map(Value::as_str).filter(|dish| dish.chars().count() <= LONGEST_DISH);
    let dishes = named.filter_map(|dish| pages.iter().find_map(|page| passage(&page.excerpt, dish)).map(str::to_owned));
    let dishes = distinct(dishes, MOST_DISHES);
    Ok(Some(ReviewSummary { summary, dishes, points, pages: pages.len(), model: model.to_owned() }))
}

fn point(claim: &Value, pages: &[Page]) -> Option<ReviewPoint> {
    let field = |name: &str| claim[name].as_str().map(str::trim);
    let label = |name: &str, labels: &[&[&str]]| {
        let given = field(name)?.to_lowercase();
        labels.iter().find(|spellings| spellings.contains(&given.as_str())).map(|spellings| spellings[0].to_owned())
    };
    let source = field("source")?.trim_end_matches('/');
    let page = pages.iter().find(|page| page.url.trim_end_matches('/') == source)?;
    Some(ReviewPoint {
        aspect: label("aspect", &ASPECTS)?,
        sentiment: label("sentiment", &SENTIMENTS)?,
        quote: passage(&page.excerpt, field("quote")?)?.to_owned(),
        url: page.url.clone(),
    })
}

/// The page's own words for `quote`. Models retype spaces and punctuation, so only letters and digits must agree.
fn passage<'a>(page: &'a str, quote: &str) -> Option<&'a str> {
    let wanted: Vec<char> = quote.chars().filter(|letter| letter.is_alphanumeric()).collect();
    // One character occurs in any page, and shows nothing.
    if wanted.len() < 2 {
        return None;
    }
    if let Some(start) = page.find(quote) {
        return page.get(start..start + quote.len());
    }
    let letters: Vec<_> = page.char_indices().filter(|(_, letter)| letter.is_alphanumeric()).collect();
    let agrees =
        |run: &&[(usize, char)]| run.iter().zip(&wanted).all(|((_, one), other)| one.eq_ignore_ascii_case(other));
    let run = letters.windows(wanted.len()).find(agrees)?;
    let (&(start, _), &(end, last)) = run.first().zip(run.last())?;
    page.get(start..end + last.len_utf8())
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
