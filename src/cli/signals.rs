//! SIGINT and SIGTERM: ask the command to stop, and see that it does.

use std::time::Duration;

use anyhow::Context;

use crate::app::{Exit, Interrupts};

/// A command that is still not done by then is cut off, which loses no more than a kill would.
const STOP_DEADLINE: Duration = Duration::from_millis(4500);

/// Runs `command`, which is expected to heed `interrupts`.
pub async fn watch(
    interrupts: &Interrupts,
    command: impl Future<Output = anyhow::Result<Exit>>,
) -> anyhow::Result<Exit> {
    let signal = listen().with_context(|| msg!("cli-no-signals"))?;
    let interrupts = interrupts.clone();
    // A task of its own, so that it also ends a command that is busy or blocked.
    let watcher = tokio::spawn(async move {
        let exit = signal.await;
        interrupts.raise(exit);
        if interrupts.are_heeded() {
            tokio::time::sleep(STOP_DEADLINE).await;
        }
        std::process::exit(exit.code().into());
    });
    let result = command.await;
    watcher.abort();
    result
}

#[cfg(unix)]
fn listen() -> std::io::Result<impl Future<Output = Exit>> {
    use tokio::signal::unix::{SignalKind, signal};

    const SIGXFSZ: i32 = 25;
    // Once it has a handler, a limit on file size shows as a failed write, like a full disk, and not as sudden death.
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => Exit::Interrupted,
            _ = terminate.recv() => Exit::Terminated,
        }
    })
}

#[cfg(windows)]
fn listen() -> std::io::Result<impl Future<Output = Exit>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        Exit::Interrupted
    })
}
