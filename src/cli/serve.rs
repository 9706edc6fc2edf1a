//! `enrich serve`.

use super::Invocation;
use crate::app::Exit;

pub async fn run(_invocation: &Invocation) -> anyhow::Result<Exit> {
    anyhow::bail!("`enrich serve` is not built yet")
}
