//! `enrich report`.

use std::path::PathBuf;

use clap::Args;

use super::{Invocation, writing};
use crate::output::report;
use crate::pipeline::Exit;

#[derive(Args)]
pub struct Arguments {
    /// The page to write. `-` is stdout
    #[arg(long, short, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
}

pub async fn run(Arguments { output }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let config = &invocation.config;
    writing::until_interrupted(invocation, async |storage| {
        let store = &storage.store;
        let inputs = writing::chosen_lists(config, store).await?;
        if inputs.is_empty() {
            anyhow::bail!("there is no list to report on. Load one with `enrich --input FILE`");
        }
        let restaurants =
            report::write(store, &inputs, writing::destination(&output, None, config, store).await?).await?;
        writing::announce(config, &output, restaurants, "restaurants")?;
        Ok(Exit::Done)
    })
    .await
}
