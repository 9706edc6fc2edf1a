//! `enrich copy --to DATABASE`.

use clap::Args;

use super::Invocation;
use crate::app::Exit;

#[derive(Args)]
pub struct Arguments {
    #[arg(long, value_name = "DATABASE")]
    to: String,
}

pub async fn run(Arguments { to }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let copying = async {
        let copy = invocation.app.copy_to(&to).await?;
        let settings = invocation.app.settings();
        if settings.json || !settings.quiet {
            let (rows, tables) = (copy.tables.values().sum::<u64>(), copy.tables.len());
            invocation.print_result(&copy, || msg!("copy-done", rows, tables, database = copy.database))?;
        }
        Ok(Exit::Done)
    };
    invocation.until_interrupted(copying).await
}
