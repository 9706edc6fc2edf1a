//! `enrich changes`.

use super::Invocation;
use super::status::{minute, section};
use crate::app::Exit;
use crate::app::changes::Changes;
use crate::messages::Message;

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let changes = invocation.app.changes().await?;
    invocation.print_result(&changes, || describe(&changes))?;
    Ok(Exit::Done)
}

fn describe(Changes { events, facts }: &Changes) -> Message {
    let line = |time, what| Message::join([minute(time), what], "  ");
    let sections = [
        section(msg!("changes-events"), events.iter().map(|event| line(event.seen_at, event.message()))),
        section(msg!("changes-facts"), facts.iter().map(|fact| line(fact.changed_at, fact.message()))),
    ];
    Message::join(sections, "\n\n")
}
