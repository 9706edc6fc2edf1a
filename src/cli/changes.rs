//! `enrich changes`.

use super::Invocation;
use crate::app::Exit;

pub async fn run(_invocation: &Invocation) -> anyhow::Result<Exit> {
    anyhow::bail!("`enrich changes` is not built yet")
}
