//! `enrich lookup KEYWORD`.

use anyhow::Context;
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use super::Invocation;
use super::approval::AskInTerminal;
use super::run::log_trouble;
use crate::app::lookup::StoredReviews;
use crate::app::review::Case;
use crate::app::settings::Question;
use crate::app::{Exit, Settings};
use crate::domain::place::Place;
use crate::domain::review::PlaceAnswer;
use crate::domain::verdict::{DecidedBy, Status};
use crate::messages::Message;

const MISSING: &str = "暂无";

#[derive(Args)]
pub struct Arguments {
    #[arg(required = true)]
    keyword: Vec<String>,
    #[arg(long, default_value = "compact")]
    format: Format,
    #[arg(long)]
    approve: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Compact,
    Full,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let mut app = invocation.app.clone();
    if arguments.approve {
        app = app.approved_by(AskInTerminal::open(invocation.locale).with_context(|| msg!("approve-no-terminal"))?);
    }
    let (found, summary) = app.look_up(&arguments.keyword.join(" "), None, &invocation.control).await?;
    log_trouble(&summary);
    if let Some(found) = found {
        if let Some(advice) = app.advice_on_description(&found) {
            tracing::warn!("{advice}");
        } else {
            log_doubts(&found);
        }
        let answers = app.answers_about(&found).await?;
        let reviews = app.reviews_of(&found).await?;
        invocation.print_json(&match arguments.format {
            Format::Compact => compact(&found, reviews.as_ref(), &answers, app.settings()),
            Format::Full => full(&found, reviews.as_ref(), &answers)?,
        })?;
    }
    Ok(summary.exit)
}

fn log_doubts(found: &Case) {
    let answer = &found.answer;
    if found.place.as_ref().is_some_and(|place| place.source() == "amap") {
        tracing::info!("{}", msg!("page-from-amap"));
    }
    if let Some(place) = found.place.as_ref().filter(|place| !place.is_trading()) {
        let status = Message::term("business-status", place.trading_status());
        tracing::warn!("{}", msg!("lookup-not-trading", name = place.name, status));
    }
    if answer.status == Status::NotFound {
        tracing::info!("{}", msg!("lookup-not-found", reason = found.reason()));
    } else if answer.status == Status::Ambiguous || answer.decided_by == Some(DecidedBy::Guess) {
        tracing::warn!("{}", msg!("lookup-uncertain", reason = found.reason()));
        let places = found.candidates.iter().map(|candidate| &candidate.place);
        for other in places.filter(|place| Some(&place.id) != answer.place_id.as_ref()) {
            tracing::warn!(
                "{}",
                msg!("lookup-also-possible", name = other.name, address = other.address.as_deref().unwrap_or(MISSING))
            );
        }
    }
}

/// An object of strings, empty when nothing was found.
fn compact(
    found: &Case,
    reviews: Option<&StoredReviews>,
    answers: &[PlaceAnswer],
    settings: &Settings,
) -> Map<String, Value> {
    let Some(restaurant) = &found.place else { return Map::new() };
    let mut fields = vec![
        ("name", Some(restaurant.name.clone())),
        ("address", restaurant.address.clone()),
        ("price", restaurant.price.map(|yuan| format!("¥{yuan}"))),
        ("rate", restaurant.rating.map(|rating| format!("{rating:?}"))),
        ("location", restaurant.location.map(|point| point.to_string())),
        ("open_time", restaurant.opening_hours.clone()),
    ];
    if settings.reviews {
        let summary = reviews.and_then(|reviews| reviews.summary.as_ref());
        fields.push(("review_summary", summary.map(|summary| summary.summary.clone())));
    }
    if found.answer.decided_by == Some(DecidedBy::Guess) {
        fields.push(("guess", Some(found.reason().to_string())));
    }
    let mut fields: Vec<_> = fields.into_iter().map(|(key, text)| (key.to_owned(), text)).collect();
    for Question { name, .. } in &settings.ask {
        let answer = answers.iter().find(|answer| answer.question == *name);
        fields.push((format!("ask_{name}"), answer.map(|answer| answer.value.clone())));
        let evidence = answer.into_iter().flat_map(|answer| [("quote", &answer.quote), ("source", &answer.url)]);
        fields.extend(evidence.map(|(part, text)| (format!("ask_{name}_{part}"), Some(text.clone()))));
    }
    fields.into_iter().map(|(key, text)| (key, text.as_deref().unwrap_or(MISSING).into())).collect()
}

/// One flat object, named like a row of `results`.
fn full(found: &Case, reviews: Option<&StoredReviews>, answers: &[PlaceAnswer]) -> anyhow::Result<Map<String, Value>> {
    let mut record = Map::new();
    let summary = reviews.and_then(|reviews| reviews.summary.as_ref());
    let reviews = reviews.map(|reviews| json!({ "sources": reviews.pages, "summary": summary }));
    let parts = [
        json!({ "keyword": found.query.keyword }),
        serde_json::to_value(found)?,
        json!(found.place.as_ref().map(Place::to_json)),
        json!(
            found.place.as_ref().map(
                |place| json!({ "checked_at": place.checked_at(), "missing_since": place.tracking.missing_since })
            )
        ),
        json!({ "review_summary": summary.map(|summary| &summary.summary), "reviews": reviews, "answers": answers }),
    ];
    for part in parts {
        if let Value::Object(fields) = part {
            record.extend(fields);
        }
    }
    Ok(record)
}
