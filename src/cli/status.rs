//! `enrich status`.

use super::Invocation;
use crate::app::Exit;
use crate::app::status::{Run, Status};

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let status = invocation.app.status().await?;
    invocation.print_result(&status, || describe(&status))?;
    Ok(Exit::Done)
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
