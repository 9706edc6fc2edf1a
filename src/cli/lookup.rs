//! `enrich lookup KEYWORD`.

use anyhow::anyhow;
use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use super::run::log_trouble;
use super::settings::OnAmbiguous;
use super::wiring::{self, Plan};
use super::{Invocation, database, print_json};
use crate::domain::verdict::{DecidedBy, Status};
use crate::pipeline::{self, Exit, Found, Options, Screen, Setup};
use crate::tables::typed_query;

const MISSING: &str = "暂无";

#[derive(Args)]
pub struct Arguments {
    /// A name, a name and branch, or a sentence such as 离故宫最近的四季民福烤鸭店
    #[arg(required = true)]
    keyword: Vec<String>,
    /// `full` prints the typed record, with its verdict and candidates
    #[arg(long, default_value = "compact")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Compact,
    Full,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let config = &invocation.config;
    let query =
        typed_query(&arguments.keyword.join(" "), config.settings.list.city.as_deref()).map_err(|why| anyhow!(why))?;
    let plan = Plan::new(config)?;
    let storage = database::open_or_create(config).await?;
    let store = storage.store.clone();
    let services = plan.wire(Some(&storage)).services;
    let options = Options {
        limit: None,
        shard: None,
        refresh_spares_quota: false,
        ..wiring::run_options(config, OnAmbiguous::Best)
    };
    let setup =
        Setup { services, storage, options, interrupts: invocation.interrupts.clone(), screen: Screen::Nowhere };
    let looked_up = pipeline::look_up(query, setup).await;
    store.close().await;

    let (found, summary) = looked_up?;
    log_trouble(&summary);
    if let Some(found) = found {
        log_doubts(&found);
        print_json(&match arguments.format {
            Format::Compact => compact(&found, config.settings.reviews.reviews),
            Format::Full => full(&found)?,
        })?;
    }
    Ok(summary.exit)
}

fn log_doubts(Found { answer, .. }: &Found) {
    if answer.status == Status::NotFound {
        tracing::info!("not found: {}", answer.reason);
    } else if answer.status == Status::Ambiguous || answer.decided_by == Some(DecidedBy::Guess) {
        tracing::warn!("no single branch is certain: {}", answer.reason);
        let places = answer.candidates.iter().map(|candidate| &candidate.place);
        for other in places.filter(|place| Some(&place.id) != answer.place_id.as_ref()) {
            tracing::warn!("also possible: {}, {}", other.name, other.address.as_deref().unwrap_or(MISSING));
        }
    }
}

/// An object of strings, empty when nothing was found.
fn compact(found: &Found, with_reviews: bool) -> Map<String, Value> {
    let Some(restaurant) = &found.restaurant else { return Map::new() };
    let mut fields = vec![
        ("name", Some(restaurant.name.clone())),
        ("address", restaurant.address.clone()),
        ("price", restaurant.price.map(|yuan| format!("¥{yuan}"))),
        ("rate", restaurant.rating.map(|rating| format!("{rating:?}"))),
        ("location", restaurant.location().map(|point| point.to_string())),
        ("open_time", restaurant.opening_hours.clone()),
    ];
    if with_reviews {
        let summary = found.reviews.as_ref().and_then(|reviews| reviews.summary.as_ref());
        fields.push(("review_summary", summary.map(|summary| summary.summary.clone())));
    }
    if found.answer.decided_by == Some(DecidedBy::Guess) {
        fields.push(("guess", Some(found.answer.reason.to_string())));
    }
    fields.into_iter().map(|(key, text)| (key.into(), text.as_deref().unwrap_or(MISSING).into())).collect()
}

/// One flat object, named like a row of `results`.
fn full(found: &Found) -> anyhow::Result<Map<String, Value>> {
    let mut record = Map::new();
    let summary = found.reviews.as_ref().and_then(|reviews| reviews.summary.as_ref());
    let reviews = found.reviews.as_ref().map(|reviews| json!({ "sources": reviews.pages, "summary": summary }));
    let parts = [
        json!({ "keyword": found.answer.query.keyword }),
        serde_json::to_value(&found.answer)?,
        serde_json::to_value(&found.restaurant)?,
        json!({ "review_summary": summary.map(|summary| &summary.summary), "reviews": reviews }),
    ];
    for part in parts {
        if let Value::Object(fields) = part {
            record.extend(fields);
        }
    }
    Ok(record)
}
