//! `enrich forget NAME`.

use clap::Args;

use super::Invocation;
use crate::app::Exit;

#[derive(Args)]
pub struct Arguments {
    #[arg(value_name = "NAME")]
    list: String,
    #[arg(long)]
    erase: bool,
    #[arg(long, value_name = "ID", requires = "erase")]
    id: Option<String>,
}

pub async fn run(Arguments { list, erase, id }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    if erase {
        let erasure = invocation.app.erase(&list, id.as_deref()).await?;
        invocation.print_result(&erasure, || erasure.message())?;
    } else {
        invocation.print(invocation.app.forget(&list).await?)?;
    }
    Ok(Exit::Done)
}
