//! `enrich --input FILE --dry-run`.

use std::time::Duration;

use chrono::Utc;
use indicatif::HumanDuration;

use super::config::Config;
use super::settings::OnAmbiguous;
use super::wiring::{self, AMAP_METER, Plan};
use super::{database, print, print_json};
use crate::gateway::month_of;
use crate::pipeline::{Estimate, Exit, Rates, estimate};

pub async fn run(config: &Config) -> anyhow::Result<Exit> {
    let source = wiring::list_source(config)?;
    let services = Plan::new(config)?.wire(None).services;
    let list = source.open().await?;
    let store = database::open_if_any(config).await?.map(|storage| storage.store);
    let options = wiring::run_options(config, OnAmbiguous::Hold);
    let (places, shard) = (&config.settings.places, options.shard.unwrap_or_default());
    let rates = Rates {
        searches_per_second: places.places.is_none().then(|| shard.part_of(places.amap_qps)),
        monthly_cap: places.amap_monthly_calls,
        used_this_month: match &store {
            Some(store) => store.quota_used(AMAP_METER, &month_of(Utc::now())).await?,
            None => 0,
        },
        web_searches_per_second: shard.part_of(wiring::web_rate(config)),
        prices: wiring::prices(config),
    };
    let estimate = estimate(list, store.as_ref(), &services, &options, rates).await;
    if let Some(store) = store {
        store.close().await;
    }
    if config.settings.output.json { print_json(&estimate?) } else { print(describe(&estimate?)) }?;
    Ok(Exit::Done)
}

fn describe(estimate: &Estimate) -> String {
    let recognised: Vec<_> =
        estimate.recognised_columns.iter().map(|(role, column)| format!("{column} as {role}")).collect();
    let ignored = if estimate.ignored_columns.is_empty() { "none".into() } else { estimate.ignored_columns.join(", ") };
    let mut lines = vec![
        "Dry run: no paid call was made, and nothing was stored.".into(),
        format!("List: {} ({})", estimate.input, estimate.layout),
        format!("Columns recognised: {}", recognised.join(", ")),
        format!("Columns ignored: {ignored}"),
    ];
    for sample in &estimate.samples {
        let parts: Vec<_> = sample.parts.iter().map(|(label, text)| format!("{label}: {text}")).collect();
        lines.push(format!("  line {}: {} → {}", sample.line, sample.keyword, parts.join("; ")));
    }
    let Estimate { rows, invalid_rows, distinct, already_done, lookups, tokens, model_cost, web_searches, .. } =
        estimate;
    lines.push(format!(
        "{rows} rows ({invalid_rows} unusable), {distinct} distinct, {already_done} already done; {lookups} lookups to do"
    ));
    lines.push(format!(
        "Amap searches: about {} for new rows and {} for refreshes",
        estimate.searches_for_new_rows, estimate.searches_for_refreshes
    ));
    if estimate.searches_for_judging_again > 0 {
        lines.push(format!(
            "Judging again: up to {} more, where replies are not cached",
            estimate.searches_for_judging_again
        ));
    }
    if *web_searches > 0 {
        lines.push(format!("Web searches: at most {web_searches}"));
    }
    lines.push(format!("Time: about {} at the set rates", HumanDuration(Duration::from_secs(estimate.seconds))));
    lines.push(match (*tokens, *model_cost > 0.0) {
        (0, _) => "Model cost: none".into(),
        (_, true) => format!("Model cost: about {model_cost:.4} for {tokens} tokens"),
        (_, false) => format!("Model cost: about {tokens} tokens; set price_input and price_output to see it in money"),
    });
    lines.push(match estimate.quota_left {
        None => "Quota: no cap applies".into(),
        Some(left) if estimate.fits_quota => format!("Quota: it fits; {left} searches are left this month"),
        Some(left) => format!(
            "Quota: it does not fit; {left} searches are left this month, and refreshes stop at 80% of the cap. The run \
             would stop with 75 and carry on next month. Buying the rest would cost about ¥{:.2}",
            estimate.extra_searches_yuan
        ),
    });
    lines.extend(estimate.warnings.iter().map(|warning| format!("Warning: {warning}")));
    lines.join("\n")
}
