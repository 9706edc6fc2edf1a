//! `enrich doctor`.

use clap::Args;

use super::Invocation;
use crate::app::Exit;
use crate::app::doctor::Check;

#[derive(Args)]
pub struct Arguments {}

pub async fn run(Arguments {}: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let checks = invocation.app.doctor().await?;
    let line =
        |Check { name, ok, detail, .. }: &Check| format!("{:<7} {name}: {detail}", if *ok { "ok" } else { "FAILED" });
    invocation.print_result(&checks, || checks.iter().map(line).collect::<Vec<_>>().join("\n"))?;
    Ok(checks.iter().map(|check| check.exit).max().unwrap_or(Exit::Done))
}
