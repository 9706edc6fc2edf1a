//! `enrich history KEYWORD`.

use clap::{ArgGroup, Args};

use super::Invocation;
use super::status::{minute, section};
use crate::app::Exit;
use crate::app::review::{AnswerChange, Case, History, Naming};
use crate::domain::terminal::printable;
use crate::domain::verdict::Status;
use crate::messages::Message;

#[derive(Args)]
#[command(group = ArgGroup::new("rows").args(["keyword", "id"]).required(true))]
pub struct Arguments {
    keyword: Vec<String>,
    #[arg(long, value_name = "ID")]
    id: Option<String>,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let keyword = arguments.keyword.join(" ");
    let history = invocation.app.history(arguments.id.as_deref().map_or(Naming::Keyword(&keyword), Naming::Id)).await?;
    invocation.print_result(&history.changes, || describe(&history))?;
    Ok(Exit::Done)
}

fn describe(history @ History { rows, changes, .. }: &History) -> Message {
    let answer = |status: Status, place_id: &Option<String>, time| {
        let name = |id: &String| history.name_at(id, time).map_or(id.clone(), |name| format!("{name} ({id})")).into();
        Message::join([Message::term("status", status.into())].into_iter().chain(place_id.iter().map(name)), " ")
    };
    let line = |change: &AnswerChange| {
        let earlier = changes.iter().rfind(|it| it.row_key == change.row_key && it.changed_at < change.changed_at);
        let old = answer(change.old_status, &change.old_place_id, earlier.unwrap_or(change).changed_at);
        let new = answer(change.new_status, &change.new_place_id, change.changed_at);
        msg!("row-history-change", time = minute(change.changed_at), who = change.author.message(), old, new)
    };
    let of_row = |case: &Case| {
        let row = &case.stored.row;
        let names =
            [Some(row.keyword.clone().into()), case.stored.list.as_ref().map(Message::from), Some(case.position())];
        let ids = row.id.iter().chain([&row.key]).map(Message::from);
        let title = msg!("row-history-title", row = Message::phrases(names.into_iter().flatten().chain(ids)));
        section(
            title.map_text(&printable),
            changes.iter().filter(|it| it.row_key == row.key).map(|it| line(it).map_text(&printable)),
        )
    };
    Message::join(rows.iter().map(of_row), "\n\n")
}
