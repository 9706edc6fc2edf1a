//! `enrich --input FILE --dry-run`.

use std::time::Duration;

use indicatif::HumanDuration;

use super::Invocation;
use crate::app::Exit;
use crate::app::dry_run::Estimate;

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let estimate = invocation.app.dry_run().await?;
    invocation.print_result(&estimate, || describe(&estimate))?;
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
