//! `enrich forget NAME`.

use clap::Args;

use super::Invocation;
use crate::app::Exit;

#[derive(Args)]
pub struct Arguments {
    #[arg(value_name = "NAME")]
    list: String,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    invocation.print(invocation.app.forget(&arguments.list).await?)?;
    Ok(Exit::Done)
}
