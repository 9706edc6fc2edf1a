//! `enrich census`.

use super::Invocation;
use crate::app::Exit;

pub async fn run(_invocation: &Invocation) -> anyhow::Result<Exit> {
    anyhow::bail!("`enrich census` is not built yet")
}
