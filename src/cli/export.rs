//! `enrich export`.

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use anyhow::{Context, bail};
use clap::Args;

use super::{Invocation, Written, one_of};
use crate::app::Exit;
use crate::app::export::Format;
use crate::domain::verdict::Status;

#[derive(Args)]
pub struct Arguments {
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>())]
    format: Option<Format>,
    #[arg(long, value_name = "STATUS", value_delimiter = ',', value_parser = one_of::<Status>())]
    status: Vec<Status>,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let Arguments { output, format, status } = arguments;
    let is_stdout = output == *"-";
    let format = format.or(Format::of(&output)).or(is_stdout.then_some(Format::Csv)).with_context(|| {
        format!("{} names no format. End it in .csv, .xlsx, .jsonl or .geojson, or give --format", output.display())
    })?;
    if is_stdout && format == Format::Xlsx && stdout().is_terminal() {
        bail!("a workbook cannot be shown in a terminal. Name a file with --output");
    }
    invocation
        .until_interrupted(async {
            let rows = invocation.app.export(&output, format, &status).await?;
            invocation.announce(&output, Written::Rows(rows))
        })
        .await
}
