//! `enrich status`.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::config::Config;
use super::wiring::{AMAP_METER, WEB_METER};
use super::{database, print, print_json};
use crate::gateway::month_of;
use crate::pipeline::Exit;
use crate::store::{FailureCount, Run, StatusCounts, Store};

const RECENT_RUNS: u64 = 10;

#[derive(Serialize)]
struct Status {
    database: String,
    inputs: Vec<InputStatus>,
    runs: Vec<Run>,
    failures: Vec<FailureCount>,
    quota: QuotaStatus,
}

#[derive(Serialize)]
struct InputStatus {
    name: String,
    rows: u64,
    loaded_at: DateTime<Utc>,
    #[serde(flatten)]
    counts: StatusCounts,
}

/// A cap of 0 is none.
#[derive(Serialize)]
struct QuotaStatus {
    month: String,
    amap_calls: u64,
    amap_monthly_calls: u64,
    web_calls: u64,
    search_monthly_calls: u64,
}

pub async fn run(config: &Config) -> anyhow::Result<Exit> {
    let status = database::with_existing(config, async |storage| gather(config, &storage.store).await).await?;
    if config.settings.output.json { print_json(&status) } else { print(describe(&status)) }?;
    Ok(Exit::Done)
}

async fn gather(config: &Config, store: &Store) -> anyhow::Result<Status> {
    let chosen = match &config.settings.list.name {
        Some(name) => Some(database::find_input(store, Some(name)).await?.name),
        None => None,
    };
    let mut inputs = Vec::new();
    for input in
        store.inputs().await?.into_iter().filter(|input| chosen.as_ref().is_none_or(|name| *name == input.name))
    {
        let counts = store.status_counts(&input.name).await?;
        inputs.push(InputStatus { name: input.name, rows: input.rows, loaded_at: input.loaded_at, counts });
    }
    let month = month_of(Utc::now());
    Ok(Status {
        database: database::location(config)?.to_string(),
        inputs,
        runs: store.recent_runs(chosen.as_deref(), RECENT_RUNS).await?,
        failures: store.open_failures(chosen.as_deref(), None).await?,
        quota: QuotaStatus {
            amap_calls: store.quota_used(AMAP_METER, &month).await?,
            amap_monthly_calls: config.settings.places.amap_monthly_calls,
            web_calls: store.quota_used(WEB_METER, &month).await?,
            search_monthly_calls: config.settings.reviews.search_monthly_calls,
            month,
        },
    })
}

fn describe(status: &Status) -> String {
    let section = |title: &str, lines: Vec<String>| {
        format!("{title}\n  {}", if lines.is_empty() { "none".into() } else { lines.join("\n  ") })
    };
    let inputs = status.inputs.iter().map(|input| format!("{}: {} rows; {}", input.name, input.rows, input.counts));
    let quota = &status.quota;
    let used =
        |calls: u64, cap: u64| if cap == 0 { format!("{calls}, with no cap") } else { format!("{calls} of {cap}") };
    let quota_lines = vec![
        format!("Amap searches: {}", used(quota.amap_calls, quota.amap_monthly_calls)),
        format!("Web searches: {}", used(quota.web_calls, quota.search_monthly_calls)),
    ];
    [
        format!("Database: {}", status.database),
        section("Lists", inputs.collect()),
        section("Recent runs (UTC)", status.runs.iter().map(describe_run).collect()),
        section("Open failures", status.failures.iter().map(ToString::to_string).collect()),
        section(&format!("Quota used in {} (UTC+8)", quota.month), quota_lines),
    ]
    .join("\n\n")
}

fn describe_run(run: &Run) -> String {
    let shard = run.shard.as_ref().map(|shard| format!(" shard {shard}")).unwrap_or_default();
    let exit = run.exit_code.map(|code| format!(", exit {code}")).unwrap_or_default();
    format!(
        "{:>4}  {}  {}{shard}: {}{exit}; {}",
        run.id,
        run.started_at.format("%Y-%m-%d %H:%M"),
        run.input.as_deref().unwrap_or("(one lookup)"),
        run.end_reason.as_deref().unwrap_or("not ended"),
        run.effort
    )
}
