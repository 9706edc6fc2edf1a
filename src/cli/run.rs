//! The main job: `enrich --input FILE`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};

use super::Invocation;
use super::arguments::{commands, locale};
use crate::app::{App, Exit, Summary, redact};
use crate::messages::{Message, NOTICE};

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    show(invocation, &invocation.app.run_with(&invocation.control).await?)
}

/// Tells the group why a scheduled run, census or watchdog cannot start. `words` may not even parse.
pub fn tell_of_refusal(problem: &str, words: &[OsString]) {
    let texts: Vec<_> = words.iter().skip(1).map(|word| word.to_string_lossy()).collect();
    let texts: Vec<&str> = texts.iter().flat_map(|word| word.splitn(2, '=')).collect();
    let is_command = |word: &&str| *word != "census" && commands().find_subcommand(word).is_some();
    let before = std::iter::once("").chain(texts.iter().copied());
    let is_value_of = |flag: &str| matches!(flag, "--name" | "--input" | "--input-table" | "--schema");
    let is_other_command = before.zip(&texts).any(|(before, word)| !is_value_of(before) && is_command(word));
    let is_scheduled = !is_other_command || texts.contains(&"--max-age") && texts.contains(&"--notify");
    if !is_scheduled || texts.contains(&"--dry-run") || io::stderr().is_terminal() {
        return;
    }
    let flag = |pair: &[&str]| Some((pair[0].strip_prefix("--")?.to_owned(), pair[1].into()));
    let flags: Vec<_> = texts.windows(2).filter_map(flag).collect();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let told = runtime.map_err(Into::into).and_then(|it| it.block_on(App::tell_of_bad_settings(&flags, problem)));
    if let Err(error) = told {
        let warning = locale(words).show(msg!("news-not-sent", error = Message::of(error)));
        drop(writeln!(io::stderr(), "{}", redact(&warning)));
    }
}

/// Prints the summary of a run or a census, and gives its exit code.
pub fn show(invocation: &Invocation, summary: &Summary) -> anyhow::Result<Exit> {
    let settings = invocation.app.settings();
    // On a terminal the summary is in plain sight. Anywhere else, the log must tell the story by itself.
    let is_logged = settings.json || settings.quiet || !console::user_attended();
    if settings.json || !settings.quiet {
        invocation.print_result(summary, || summary.text(!is_logged || stop_message(summary).is_none()))?;
    }
    if is_logged {
        log_trouble(summary);
    }
    Ok(summary.exit)
}

pub fn log_trouble(summary: &Summary) {
    for warning in &summary.warnings {
        tracing::warn!("{warning}");
    }
    for failure in &summary.failures {
        tracing::error!(target: NOTICE, "{failure}");
    }
    if let Some(message) = stop_message(summary) {
        tracing::error!(target: NOTICE, "{}", msg!("run-stopped-early", message));
    }
}

fn stop_message(summary: &Summary) -> Option<&Message> {
    summary.run.message.as_ref().filter(|_| summary.exit > Exit::RowsFailed)
}
