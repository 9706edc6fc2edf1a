//! The main job: `enrich --input FILE`.

use super::Invocation;
use crate::app::{Exit, Summary};
use crate::messages::NOTICE;

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let (summary, settings) = (invocation.app.run_with(&invocation.control).await?, invocation.app.settings());
    if settings.json || !settings.quiet {
        invocation.print_result(&summary, || &summary)?;
    }
    // On a terminal the summary is in plain sight. Anywhere else, the log must tell the story by itself.
    if settings.json || settings.quiet || !console::user_attended() {
        log_trouble(&summary);
    }
    Ok(summary.exit)
}

pub fn log_trouble(summary: &Summary) {
    for warning in summary.warnings() {
        tracing::warn!("{warning}");
    }
    for failure in &summary.failures {
        tracing::error!(target: NOTICE, "{failure}");
    }
    if let Some(message) = summary.message().filter(|_| summary.exit > Exit::RowsFailed) {
        tracing::error!(target: NOTICE, "stopped early. {message}");
    }
}
