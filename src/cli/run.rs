//! The main job: `enrich --input FILE`.

use super::Invocation;
use crate::app::{Exit, Summary};
use crate::messages::{Message, NOTICE};

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    show(invocation, &invocation.app.run_with(&invocation.control).await?)
}

/// Prints the summary of a run or a census, and gives its exit code.
pub fn show(invocation: &Invocation, summary: &Summary) -> anyhow::Result<Exit> {
    let settings = invocation.app.settings();
    // On a terminal the summary is in plain sight. Anywhere else, the log must tell the story by itself.
    let is_logged = settings.json || settings.quiet || !console::user_attended();
    if settings.json || !settings.quiet {
        invocation.print_result(summary, || summary.text(!is_logged || stop_message(summary).is_none()))?;
    }
    if is_logged {
        log_trouble(summary);
    }
    Ok(summary.exit)
}

pub fn log_trouble(summary: &Summary) {
    for warning in &summary.warnings {
        tracing::warn!("{warning}");
    }
    for failure in &summary.failures {
        tracing::error!(target: NOTICE, "{failure}");
    }
    if let Some(message) = stop_message(summary) {
        tracing::error!(target: NOTICE, "{}", msg!("run-stopped-early", message));
    }
}

fn stop_message(summary: &Summary) -> Option<&Message> {
    summary.run.message.as_ref().filter(|_| summary.exit > Exit::RowsFailed)
}
