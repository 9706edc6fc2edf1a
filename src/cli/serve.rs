//! `enrich serve`.

use std::io::{IsTerminal, stdout};

use super::Invocation;
use crate::app::Exit;
use crate::messages::NOTICE;
use crate::serve::Server;

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let server = Server::bind(invocation.app.clone()).await?;
    invocation.print(server.url())?;
    tracing::info!(target: NOTICE, "{}", msg!("serve-open"));
    if is_at_desktop()
        && let Err(error) = server.open_browser()
    {
        tracing::debug!("no browser was opened: {error:#}");
    }
    server.run(&invocation.control.interrupts).await
}

/// Whether a person started this, at the machine's own screen.
fn is_at_desktop() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_screen = cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    stdout().is_terminal() && has_screen && !is_set("SSH_CONNECTION")
}
