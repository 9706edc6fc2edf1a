//! `enrich write-back`.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::Invocation;
use crate::app::Exit;
use crate::app::write_back::{Outcome, Skipped, WriteBackOptions};
use crate::domain::terminal::printable;
use crate::messages::Message;

#[derive(Args)]
pub struct Arguments {
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    #[arg(long, value_name = "COLUMN=FACT")]
    set: Vec<String>,
    #[arg(long, conflicts_with_all = ["accept", "set"])]
    undo: bool,
}

pub async fn run(Arguments { accept, set, undo }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let pair = |text: &String| {
        let (column, fact) = text.rsplit_once(['=', '＝']).with_context(|| msg!("write-back-bad-set", text))?;
        Ok((column.trim().into(), fact.trim().into()))
    };
    let sets = set.iter().map(pair).collect::<anyhow::Result<_>>()?;
    let settings = invocation.app.settings();
    let options = WriteBackOptions { accept, sets, undo, dry_run: settings.dry_run };
    invocation
        .until_interrupted(async {
            let outcome = invocation.app.write_back(options).await?;
            let is_news = outcome.dry_run || !outcome.skipped.is_empty() || !outcome.warnings.is_empty();
            if settings.json || !settings.quiet || is_news {
                invocation.print_result(&outcome, || describe(&outcome))?;
            }
            Ok(Exit::Done)
        })
        .await
}

fn describe(Outcome { table, dry_run, undo, rows, cells, changes, skipped, warnings, .. }: &Outcome) -> Message {
    let shown = |value: &Option<String>| {
        value.as_ref().filter(|text| !text.is_empty()).map_or_else(|| msg!("differences-blank"), Message::from)
    };
    let changes = changes.iter().filter(|_| *dry_run).map(|change| {
        msg!(
            "write-back-change",
            id = change.row_id,
            column = change.column,
            old = shown(&change.old),
            new = shown(&change.new)
        )
    });
    let skips = skipped.iter().map(|Skipped { row_id, column, reason }| {
        let reason = Message::term("write-back-skip", reason.into());
        match column {
            Some(column) => msg!("write-back-skipped-cell", id = row_id, column, reason),
            None => msg!("write-back-skipped-row", id = row_id, reason),
        }
    });
    let headline = match (dry_run, undo) {
        (true, _) => msg!("write-back-would-write", table, cells, rows),
        (_, true) => msg!("write-back-restored", table, cells, rows),
        _ => msg!("write-back-wrote", table, cells, rows),
    };
    let hint = (!dry_run && !undo && *cells > 0).then(|| msg!("write-back-hint-undo"));
    let lines = changes.chain(skips).chain(warnings.iter().cloned()).chain([headline]).chain(hint);
    Message::lines(lines.map(|line| line.map_text(&printable)))
}
