//! `enrich export`.

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use anyhow::bail;
use clap::Args;

use super::{Invocation, Written, one_of};
use crate::app::Exit;
use crate::app::export::{ExportOptions, Exported, Format};
use crate::domain::verdict::Status;
use crate::messages::NOTICE;

#[derive(Args)]
pub struct Arguments {
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>())]
    format: Option<Format>,
    #[arg(long, value_name = "STATUS", value_delimiter = ',', value_parser = one_of::<Status>())]
    status: Vec<Status>,
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    #[arg(long, value_name = "LIST")]
    not_in: Option<String>,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let Arguments { output, format, status, columns, not_in } = arguments;
    if output == *"-" && format == Some(Format::Xlsx) && stdout().is_terminal() {
        bail!(msg!("export-workbook-in-terminal"));
    }
    let options = ExportOptions { format, statuses: status, columns, not_in, only: None, around: None };
    invocation
        .until_interrupted(async {
            let Exported { rows, warnings } = invocation.app.export(&output, options).await?;
            for warning in warnings {
                tracing::warn!(target: NOTICE, "{warning}");
            }
            invocation.announce(&output, Written::Rows(rows))
        })
        .await
}
