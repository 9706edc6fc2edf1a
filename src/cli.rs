//! The command line: it parses, calls `app`, and renders. Each command has a file.

mod approval;
mod arguments;
mod audit;
mod census;
mod changes;
mod compare;
mod copy;
mod diff;
mod doctor;
mod dry_run;
mod explain;
mod export;
mod forget;
mod help;
mod history;
mod init;
mod invocation;
mod keyboard;
mod logging;
mod lookup;
mod report;
mod review;
mod run;
mod search;
mod serve;
mod signals;
mod status;
mod usage;
mod write_back;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::Subcommand;

use self::arguments::one_of;
use self::invocation::{Invocation, Written};
use crate::app::{App, Control, Exit, Interrupts, Settings, isolate_workbooks, redact};
use crate::domain::terminal::printable_lines;
use crate::messages::{Message, NOTICE};

// Help comes from `messages`, so doc comments here and on the arguments would not be shown.
#[derive(Subcommand)]
enum Command {
    Init,
    Lookup(lookup::Arguments),
    Search(search::Arguments),
    Census,
    Status(status::Arguments),
    Changes,
    Explain(explain::Arguments),
    Review(review::Arguments),
    History(history::Arguments),
    Audit(audit::Arguments),
    Export(export::Arguments),
    Diff(diff::Arguments),
    WriteBack(write_back::Arguments),
    Compare(compare::CompareArguments),
    Duplicates(compare::DuplicatesArguments),
    Report(report::Arguments),
    Serve,
    Mcp,
    Copy(copy::Arguments),
    Forget(forget::Arguments),
    Doctor(doctor::Arguments),
    Completions { shell: clap_complete::Shell },
}

/// Runs the `enrich` command with this process's arguments, and returns its exit code.
#[must_use]
pub fn run_command_line() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    isolate_workbooks(&words);
    let started = arguments::parse(&words).map_err(anyhow::Error::from).and_then(|(command, flags)| {
        let (settings, keys) = Settings::load_with(&flags)?;
        let control = Control { screen: logging::start(&settings, &keys), interrupts: Interrupts::default() };
        Ok((command, Invocation { locale: settings.locale(), app: App::new(settings, keys)?, control }))
    });
    let (command, invocation) = match started {
        Ok(started) => started,
        Err(error) => return refuse(&error, &words).code().into(),
    };
    let exit = run_to_end(command, &invocation).unwrap_or_else(|error| {
        tracing::error!(target: NOTICE, "{error:#}");
        Exit::of_error(&error)
    });
    exit.code().into()
}

fn run_to_end(command: Option<Command>, invocation: &Invocation) -> anyhow::Result<Exit> {
    let runtime = tokio::runtime::Runtime::new().with_context(|| msg!("cli-cannot-start"))?;
    let work = async {
        let result = Box::pin(dispatch(command, invocation)).await;
        invocation.app.close().await;
        result
    };
    let result = runtime.block_on(signals::watch(&invocation.control.interrupts, work));
    // A blocked read of stdin or of a large file must not keep an interrupted process alive.
    runtime.shutdown_background();
    result
}

/// Prints the help, or a problem with the settings, which comes before there is a log.
fn refuse(error: &anyhow::Error, words: &[OsString]) -> Exit {
    let locale = arguments::locale(words);
    let text = match error.downcast_ref::<clap::Error>() {
        Some(request) if !request.use_stderr() => {
            locale.scope(|| help::print(request, words));
            return Exit::Done;
        }
        Some(mistake) => usage::describe(mistake, locale),
        None => locale.show(msg!("cli-error", error = Message::of(error))),
    };
    drop(writeln!(io::stderr(), "{}", printable_lines(&redact(text.trim_end()))));
    run::tell_of_refusal(text.trim_end(), words);
    Exit::NeedsPerson
}

async fn dispatch(command: Option<Command>, invocation: &Invocation) -> anyhow::Result<Exit> {
    use Command::{Audit, Census, Changes, Diff, Explain, Export, History, Review, WriteBack};
    let is_dry_run = invocation.app.settings().dry_run;
    let shows_stored_places = matches!(
        command,
        Some(Audit(_) | Census | Changes | Diff(_) | Explain(_) | Export(_) | History(_) | Review(_) | WriteBack(_))
    );
    let exit = match command {
        None if is_dry_run => dry_run::run(invocation).await,
        None => run::run(invocation).await,
        Some(Command::Census) => census::run(invocation).await,
        Some(Command::WriteBack(arguments)) => write_back::run(arguments, invocation).await,
        Some(_) if is_dry_run => bail!(msg!("cli-dry-run-misplaced")),
        Some(Command::Init) => init::run(invocation),
        Some(Command::Lookup(arguments)) => Box::pin(lookup::run(arguments, invocation)).await,
        Some(Command::Search(arguments)) => search::run(arguments, invocation).await,
        Some(Command::Mcp) => {
            invocation.until_interrupted(async { crate::mcp::serve(&invocation.app).await.map(|()| Exit::Done) }).await
        }
        Some(Command::Status(arguments)) => status::run_with(arguments, invocation).await,
        Some(Command::Changes) => changes::run(invocation).await,
        Some(Command::Explain(arguments)) => explain::run(arguments, invocation).await,
        Some(Command::Review(arguments)) => review::run(arguments, invocation).await,
        Some(Command::History(arguments)) => history::run(arguments, invocation).await,
        Some(Command::Audit(arguments)) => audit::run(arguments, invocation).await,
        Some(Command::Export(arguments)) => export::run(arguments, invocation).await,
        Some(Command::Diff(arguments)) => diff::run(arguments, invocation).await,
        Some(Command::Compare(arguments)) => compare::compare(arguments, invocation).await,
        Some(Command::Duplicates(arguments)) => compare::duplicates(arguments, invocation).await,
        Some(Command::Report(arguments)) => report::run(arguments, invocation).await,
        Some(Command::Serve) => serve::run(invocation).await,
        Some(Command::Copy(arguments)) => copy::run(arguments, invocation).await,
        Some(Command::Forget(arguments)) => forget::run(arguments, invocation).await,
        Some(Command::Doctor(arguments)) => doctor::run(arguments, invocation).await,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut invocation.locale.scope(help::documented), "enrich", &mut script);
            invocation.print(String::from_utf8_lossy(&script)).map(|()| Exit::Done)
        }
    }?;
    // Amap's terms ask for its name wherever its places are shown.
    if shows_stored_places && invocation.app.holds_amaps_places().await {
        tracing::info!("{}", msg!("amap-credit"));
    }
    Ok(exit)
}
