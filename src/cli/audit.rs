//! `enrich audit`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::{Invocation, Written};
use crate::app::Exit;

#[derive(Args)]
pub struct Arguments {
    #[arg(long, value_name = "N", requires = "export", value_parser = value_parser!(u32).range(1..))]
    sample: Option<u32>,
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

pub async fn run(Arguments { sample, export }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let audit = async {
        let Some(path) = export else {
            let audit = invocation.app.audit().await?;
            return invocation.print_result(&audit, || audit.message()).map(|()| Exit::Done);
        };
        let rows = invocation.app.export_sample(sample.map(Into::into), &path).await?;
        invocation.announce(&path, Written::Rows(rows))?;
        tracing::info!("{}", msg!("audit-next-step"));
        Ok(Exit::Done)
    };
    invocation.until_interrupted(audit).await
}
