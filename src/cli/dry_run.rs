//! `enrich --input FILE --dry-run`.

use super::Invocation;
use crate::app::Exit;

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let estimate = invocation.app.dry_run().await?;
    invocation.print_result(&estimate, || &estimate)?;
    Ok(Exit::Done)
}
