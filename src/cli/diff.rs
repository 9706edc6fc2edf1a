//! `enrich diff`.

use std::path::PathBuf;

use clap::Args;

use super::{Invocation, Written};
use crate::app::Exit;
use crate::app::differences::ShownDifference;
use crate::domain::difference::{Difference, DifferenceKind};
use crate::domain::terminal::printable;
use crate::messages::Message;

#[derive(Args)]
pub struct Arguments {
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub async fn run(Arguments { output }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let app = &invocation.app;
    invocation
        .until_interrupted(async {
            if let Some(path) = output {
                let rows = app.export_differences(&path).await?;
                return invocation.announce(&path, Written::Rows(rows));
            }
            let shown = app.differences().await?;
            invocation.print_result(&shown, || describe(&shown)).map(|()| Exit::Done)
        })
        .await
}

fn describe(shown: &[ShownDifference]) -> Message {
    let line = |ShownDifference { line, keyword, difference, .. }: &ShownDifference| {
        let Difference { field, yours, found, .. } = difference;
        let [yours, found] =
            [yours, found].map(|text| text.as_ref().map_or_else(|| msg!("differences-blank"), Message::from));
        msg!("differences-line", line, keyword, field = Message::term("difference-field", field.into()), yours, found)
            .map_text(&printable)
    };
    let of_list = |all: &[ShownDifference]| {
        let blank = all.iter().filter(|it| it.difference.kind == DifferenceKind::Blank).count();
        let counts = msg!("differences-counts", blank, differs = all.len() - blank);
        super::status::section(msg!("differences-title", name = all[0].input, counts), all.iter().map(line))
    };
    if shown.is_empty() {
        return msg!("differences-none");
    }
    Message::join(shown.chunk_by(|one, other| one.input == other.input).map(of_list), "\n\n")
}
