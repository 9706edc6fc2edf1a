//! The main job: `enrich --input FILE`.

use super::logging::NOTICE;
use super::settings::OnAmbiguous;
use super::wiring::{self, Plan};
use super::{Invocation, database, print, print_json};
use crate::pipeline::{self, Exit, Setup, Summary};

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let summary = main_job(invocation).await?;
    let output = &invocation.config.settings.output;
    if output.json {
        print_json(&summary)?;
    } else if !output.quiet {
        print(&summary)?;
    }
    // On a terminal the summary is in plain sight. Anywhere else, the log must tell the story by itself.
    if output.json || output.quiet || !console::user_attended() {
        log_trouble(&summary);
    }
    Ok(summary.exit)
}

pub async fn main_job(invocation: &Invocation) -> anyhow::Result<Summary> {
    let Invocation { config, screen, interrupts } = invocation;
    let source = wiring::list_source(config)?;
    let plan = Plan::new(config)?;
    let list = source.open().await?;
    let storage = database::open_or_create(config).await?;
    let store = storage.store.clone();
    let services = plan.wire(Some(&storage)).services;
    let options = wiring::run_options(config, OnAmbiguous::Hold);
    let setup = Setup { services, storage, options, interrupts: interrupts.clone(), screen: screen.clone() };
    let summary = pipeline::run(list, setup).await;
    store.close().await;
    summary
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
