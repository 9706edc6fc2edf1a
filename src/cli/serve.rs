//! `enrich serve`.

use super::Invocation;
use crate::app::Exit;
use crate::messages::NOTICE;
use crate::serve::Server;

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let server = Server::bind(invocation.app.clone()).await?;
    invocation.print(server.url())?;
    tracing::info!(target: NOTICE, "{}", msg!("serve-open"));
    server.run(&invocation.control.interrupts).await
}
