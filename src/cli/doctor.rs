//! `enrich doctor`.

use clap::Args;

use super::Invocation;
use crate::app::Exit;
use crate::app::doctor::Check;
use crate::messages::Message;

#[derive(Args)]
pub struct Arguments {
    #[arg(long)]
    notify: bool,
}

pub async fn run(Arguments { notify }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let checks = invocation.app.doctor(notify).await?;
    let line = |check: &Check| {
        let (name, detail) = (check.label().to_string(), check.detail.to_string());
        // A service's failure begins with the service's name.
        let detail =
            detail.strip_prefix(&name).and_then(|rest| rest.strip_prefix([':', '：'])).unwrap_or(&detail).trim();
        if check.ok { msg!("doctor-passed", name, detail) } else { msg!("doctor-failed", name, detail) }
    };
    invocation.print_result(&checks, || Message::lines(checks.iter().map(line)))?;
    Ok(checks.iter().map(|check| check.exit).max().unwrap_or(Exit::Done))
}
