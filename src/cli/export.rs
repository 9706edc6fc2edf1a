//! `enrich export`.

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::Args;

use super::values::one_of;
use super::{Invocation, database, writing};
use crate::domain::verdict::Status;
use crate::output::{Format, export};
use crate::pipeline::Exit;

#[derive(Args)]
pub struct Arguments {
    /// The file to write: .csv, .xlsx, .jsonl or .geojson. `-` is stdout
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The kind of file [default: by its extension; csv for stdout]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>())]
    format: Option<Format>,
    /// Only rows with these statuses, joined by commas
    #[arg(long, value_name = "STATUS", value_delimiter = ',', value_parser = one_of::<Status>())]
    status: Vec<Status>,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let (Arguments { output, format, status }, config) = (arguments, &invocation.config);
    let is_stdout = output == *"-";
    let format = format.or(Format::of(&output)).or(is_stdout.then_some(Format::Csv)).with_context(|| {
        format!("{} names no format. End it in .csv, .xlsx, .jsonl or .geojson, or give --format", output.display())
    })?;
    if is_stdout && format == Format::Xlsx && stdout().is_terminal() {
        bail!("a workbook cannot be shown in a terminal. Name a file with --output");
    }
    writing::until_interrupted(invocation, async |storage| {
        let store = &storage.store;
        let input = database::find_input(store, database::named_list(config).as_deref()).await?;
        let destination = writing::destination(&output, status.is_empty().then_some(&input), config, store).await?;
        let rows = export::write(store, &input, &status, format, destination).await?;
        writing::announce(config, &output, rows, "rows")?;
        Ok(Exit::Done)
    })
    .await
}
