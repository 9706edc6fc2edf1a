//! Keeps of a model's answers only what the pages support.

use std::ops::Range;

use serde_json::Value;

use super::polarity::{allows, is_on_subject};
use super::question::{Question, QuestionKind};
use super::quotes::{cited, locate};
use crate::domain::numbers::numbers_in;
use crate::domain::review::{MIXED, Page, PlaceAnswer};
use crate::matching::names::PlaceMentions;
use crate::services::llm::json_objects;

const MAX_TEXT_CHARS: usize = 100;
/// Two numbers agree when the smaller is at least this share of the larger: diners round what they paid.
const AGREEING_SHARE: f64 = 0.9;

struct CheckedClaim<'a> {
    value: ClaimedValue<'a>,
    quote: &'a str,
    url: &'a str,
}

enum ClaimedValue<'a> {
    YesNo(bool),
    Number(f64),
    Text(&'a str),
}

impl ClaimedValue<'_> {
    fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::YesNo(one), Self::YesNo(other)) => one == other,
            (Self::Number(one), Self::Number(other)) => one.min(*other) >= one.max(*other) * AGREEING_SHARE,
            (Self::Text(one), Self::Text(other)) => one.contains(other) || other.contains(one),
            _ => false,
        }
    }

    fn to_text(&self) -> String {
        match self {
            Self::YesNo(answer) => if *answer { "yes" } else { "no" }.to_owned(),
            Self::Number(number) => number.to_string(),
            Self::Text(words) => (*words).to_owned(),
        }
    }
}

/// The checked answers in `reply`, or the objection to a reply that holds no list of answers.
///
/// A model that `is_trusted` is held only to what code can prove. For any other, the words must fit the question too.
pub(super) fn check(
    reply: &str,
    questions: &[&Question],
    pages: &[Page],
    mentions: &PlaceMentions,
    is_trusted: bool,
) -> Result<Vec<PlaceAnswer>, &'static str> {
    let objects = json_objects(reply);
    let claims = objects.iter().rev().find_map(|object| object.get("answers")?.as_array());
    let claims = claims.ok_or("it is not a JSON object with the list `answers`")?;
    let answer = |question: &&Question| {
        let named = claims.iter().filter(|claim| claim["name"].as_str().map(str::trim) == Some(&question.name));
        let mut checked = named.filter_map(|claim| check_claim(claim, question, pages, mentions, is_trusted));
        let first = checked.next()?;
        let other = checked.find(|other| other.quote != first.quote && !other.value.agrees_with(&first.value));
        Some(PlaceAnswer {
            question: question.name.clone(),
            value: if other.is_some() { MIXED.to_owned() } else { first.value.to_text() },
            quote: first.quote.to_owned(),
            url: first.url.to_owned(),
            other_quote: other.as_ref().map(|other| other.quote.to_owned()),
            other_url: other.map(|other| other.url.to_owned()),
        })
    };
    Ok(questions.iter().filter_map(answer).collect())
}

fn check_claim<'a>(
    claim: &Value,
    question: &Question,
    pages: &'a [Page],
    mentions: &PlaceMentions,
    is_trusted: bool,
) -> Option<CheckedClaim<'a>> {
    let (page, range) = cited(claim, pages, mentions)?;
    let text = &page.excerpt;
    let quote = &page.excerpt[range.clone()];
    if !is_trusted && question.kind != QuestionKind::YesNo && !is_on_subject(&question.ask, text, &range) {
        return None;
    }
    let value = match question.kind {
        QuestionKind::YesNo => ClaimedValue::YesNo(
            yes_or_no(&claim["value"]).filter(|&answer| is_trusted || allows(answer, &question.ask, text, &range))?,
        ),
        QuestionKind::Number => {
            let claimed = number(&claim["value"])?;
            // Read in the page, since a quote could cut 20 out of 120.
            let is_quoted = |(at, number): &(Range<usize>, f64)| {
                range.start <= at.start && at.end <= range.end && (number - claimed).abs() < 1e-9
            };
            ClaimedValue::Number(numbers_in(text).iter().any(is_quoted).then_some(claimed)?)
        }
        QuestionKind::Text => {
            let words =
                claim["value"].as_str().map(str::trim).filter(|words| words.chars().count() <= MAX_TEXT_CHARS)?;
            ClaimedValue::Text(&quote[locate(quote, words)?])
        }
    };
    Some(CheckedClaim { value, quote, url: &page.url })
}

fn yes_or_no(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match value.as_str()?.trim().to_lowercase().as_str() {
        "yes" | "true" | "是" | "有" | "可以" => Some(true),
        "no" | "false" | "否" | "无" | "没有" | "不可以" => Some(false),
        _ => None,
    })
}

/// A JSON number, or text such as `80元` that holds just one.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| match numbers_in(value.as_str()?)[..] {
        [(_, only)] => Some(only),
        _ => None,
    })
}
