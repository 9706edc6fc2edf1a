//! `enrich forget NAME`.

use clap::Args;

use super::config::Config;
use super::{database, print};
use crate::pipeline::{Exit, Overlap};
use crate::store::Admission;

#[derive(Args)]
pub struct Arguments {
    /// The list's name or path, as `enrich status` shows it
    #[arg(value_name = "NAME")]
    list: String,
}

pub async fn run(arguments: Arguments, config: &Config) -> anyhow::Result<Exit> {
    database::with_existing(config, async |storage| {
        let input = database::find_exact_input(&storage.store, &arguments.list).await?;
        if let Admission::Overlaps(rival) = storage.store.forget_input(&input.name).await? {
            return Err(Overlap(rival).into());
        }
        print(format!(
            "Removed the {} rows of {}. Restaurants, answers and decisions are kept.",
            input.rows, input.name
        ))?;
        Ok(Exit::Done)
    })
    .await
}
