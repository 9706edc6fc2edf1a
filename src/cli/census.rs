//! `enrich census`.

use super::Invocation;
use crate::app::Exit;

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    if invocation.app.settings().dry_run {
        let estimate = invocation.app.census_dry_run().await?;
        invocation.print_result(&estimate, || &estimate)?;
        return Ok(Exit::Done);
    }
    let (summary, settings) = (invocation.app.census(&invocation.control).await?, invocation.app.settings());
    if settings.json || !settings.quiet {
        invocation.print_result(&summary, || &summary)?;
    }
    if settings.json || settings.quiet || !console::user_attended() {
        super::run::log_trouble(&summary);
    }
    Ok(summary.exit)
}
