//! `enrich census`.

use super::Invocation;
use crate::app::Exit;

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    if invocation.app.settings().dry_run {
        let estimate = invocation.app.census_dry_run().await?;
        invocation.print_result(&estimate, || &estimate)?;
        return Ok(Exit::Done);
    }
    super::run::show(invocation, &invocation.app.census(&invocation.control).await?)
}
