//! One page that holds its own data, style and script, and asks the network for nothing.

mod data;

use std::path::Path;

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};

use self::data::Data;
use super::Destination;
use crate::store::{Effort, FailureCount, FieldChange, Input, OpenFailure, Run, StatusCounts, Store};

const STYLE: &str = include_str!("report/style.css");
const SCRIPTS: [&str; 5] = [
    include_str!("report/elements.js"),
    include_str!("report/plot.js"),
    include_str!("report/charts.js"),
    include_str!("report/tables.js"),
    include_str!("report/page.js"),
];
const MOST_RUNS: u64 = 30;
const MOST_CHANGES: u64 = 200;
const MOST_FAILURES: u64 = 500;

#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    title: String,
    written_at: DateTime<Utc>,
    counts: StatusCounts,
    failure_kinds: Vec<FailureCount>,
    failures: Vec<OpenFailure>,
    changes: Vec<FieldChange>,
    runs: Vec<Run>,
    /// JSON in which no character means anything to HTML.
    data: String,
    script: String,
}

/// Writes the report of these lists, which are one or all, and returns how many restaurants it shows.
pub async fn write(store: &Store, inputs: &[Input], mut destination: Destination) -> anyhow::Result<u64> {
    let only = if let [only] = inputs { Some(only.name.as_str()) } else { None };
    let data = Data::gather(store, inputs).await?;
    let page = Page {
        title: inputs.iter().map(|input| short_name(&input.name)).collect::<Vec<_>>().join(", "),
        written_at: Utc::now(),
        counts: data.counts,
        failure_kinds: store.open_failures(only, None).await?,
        failures: store.each_open_failure(only, MOST_FAILURES).await?,
        changes: store.recent_changes(only, MOST_CHANGES).await?,
        runs: store.recent_runs(only, MOST_RUNS).await?,
        data: data.to_inert_json()?,
        // A browser hashes the script after it has made every line end in LF.
        script: SCRIPTS.concat().replace("\r\n", "\n"),
    };
    page.write_into(&mut destination)?;
    destination.finish()?;
    Ok(data.restaurant_count())
}

/// A report is handed on, and need not tell where the list was kept.
fn short_name(name: &str) -> &str {
    let path = Path::new(name);
    path.file_name().and_then(|file| file.to_str()).filter(|_| path.is_absolute()).unwrap_or(name)
}

fn minute(time: &DateTime<Utc>) -> String {
    time.format("%Y-%m-%d %H:%M").to_string()
}

/// In the order of the table of runs.
fn work_and_calls(run: &Run) -> [u64; 7] {
    let Effort { lookups, refreshed, amap_calls, amap_other_calls, web_calls, model_calls, tokens, .. } = run.effort;
    [lookups, refreshed, amap_calls, amap_other_calls, web_calls, model_calls, tokens]
}

impl Page {
    /// Lets our own script run and nothing else, and forbids every request.
    fn security_policy(&self) -> String {
        let hash = BASE64_STANDARD.encode(Sha256::digest(&self.script));
        format!(
            "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{hash}'; img-src data:; base-uri 'none'"
        )
    }

    /// Each status, its label, its rows, and their share in percent.
    fn outcomes(&self) -> [(&'static str, &'static str, u64, f64); 5] {
        let StatusCounts { matched, ambiguous, not_found, failed, pending } = self.counts;
        [
            ("matched", "Matched", matched),
            ("ambiguous", "Ambiguous", ambiguous),
            ("not_found", "Not found", not_found),
            ("failed", "Failed", failed),
            ("pending", "Pending", pending),
        ]
        .map(|(status, label, rows)| (status, label, rows, 100.0 * rows as f64 / self.counts.total().max(1) as f64))
    }

    fn failure_count(&self) -> u64 {
        self.failure_kinds.iter().map(|group| group.count).sum()
    }
}
