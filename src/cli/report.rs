//! `enrich report`.

use std::path::PathBuf;

use clap::Args;

use super::{Invocation, Written};
use crate::app::Exit;

#[derive(Args)]
pub struct Arguments {
    #[arg(long, short, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
}

pub async fn run(Arguments { output }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    invocation
        .until_interrupted(async {
            invocation.announce(&output, Written::Restaurants(invocation.app.report(&output).await?))
        })
        .await
}
