//! The command line: settings, wiring, and one file for each command.

mod config;
mod database;
mod doctor;
mod dry_run;
mod explain;
mod export;
mod forget;
mod keyboard;
mod logging;
mod lookup;
mod report;
mod review;
mod run;
mod settings;
mod signals;
mod status;
mod values;
mod wiring;
mod writing;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::{CommandFactory, Parser, Subcommand};

use self::config::Config;
use self::settings::Settings;
use crate::gateway::redact;
use crate::pipeline::{Exit, Interrupts, Screen, Summary};

const AFTER_HELP: &str = "\
Examples:
  enrich --input keywords.csv --city 杭州          Look a list up on Amap (needs AMAP_API_KEY)
  enrich --input keywords.csv --places places.csv  The same in a local file, with no key
  enrich --input keywords.xlsx --dry-run           See what it would cost
  enrich lookup 离故宫最近的四季民福烤鸭店
  enrich export --output results.xlsx

Settings come from flags, then ENRICH_* variables and .env, then enrich.toml: --amap-qps is also ENRICH_AMAP_QPS and
amap_qps. Keys come only from the environment or .env.

Exit codes: 0 done; 1 some rows failed; 2 a person must act; 75 stopped early, run again later; 130, 143 interrupted.";

/// Looks up a list of restaurant keywords on Amap, picks the right branch, and stores the records.
#[derive(Parser)]
#[command(name = "enrich", version, after_help = AFTER_HELP, args_override_self = true, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum Command {
    /// Resolve and store one keyword, and print it as JSON
    Lookup(lookup::Arguments),
    /// Show recent runs, row counts, open failures and the quota used
    Status,
    /// Show how a keyword came to its answer
    Explain(explain::Arguments),
    /// Settle doubtful rows, correct a match or undo a decision, in the terminal or through a sheet
    Review(review::Arguments),
    /// Write a list's rows, with the results beside them, as CSV, XLSX, JSON Lines or GeoJSON
    Export(export::Arguments),
    /// Write one page with a plot, charts and tables, which works offline
    Report(report::Arguments),
    /// Remove a list's rows; restaurants, answers and decisions stay
    Forget(forget::Arguments),
    /// Check the settings, the database and each service
    Doctor,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// What every command is given.
struct Invocation {
    config: Config,
    screen: Screen,
    interrupts: Interrupts,
}

/// Runs the `enrich` command with this process's arguments, and returns its exit code.
#[must_use]
pub fn run_command_line() -> ExitCode {
    let (command, config) = match config::read(std::env::args_os().collect()) {
        Ok(read) => read,
        Err(error) => return refuse(error),
    };
    let screen = logging::start(&config);
    let invocation = Invocation { config, screen, interrupts: Interrupts::default() };
    let result = tokio::runtime::Runtime::new().context("cannot start").and_then(|runtime| {
        let result = runtime.block_on(signals::watch(&invocation.interrupts, dispatch(command, &invocation)));
        // A blocked read of stdin or of a large file must not keep an interrupted process alive.
        runtime.shutdown_background();
        result
    });
    let exit = result.unwrap_or_else(|error| {
        tracing::error!(target: logging::NOTICE, "{error:#}");
        Exit::of_error(&error)
    });
    exit.code().into()
}

/// Reports a problem with the settings, which comes before there is a log.
fn refuse(error: anyhow::Error) -> ExitCode {
    match error.downcast::<clap::Error>() {
        Ok(usage) if !usage.use_stderr() => usage.exit(),
        Ok(usage) => drop(write!(io::stderr(), "{}", config::without_passwords(&usage.render().to_string()))),
        Err(error) => drop(writeln!(io::stderr(), "error: {}", redact(&format!("{error:#}")))),
    }
    Exit::NeedsPerson.code().into()
}

async fn dispatch(command: Option<Command>, invocation: &Invocation) -> anyhow::Result<Exit> {
    let config = &invocation.config;
    match command {
        None if config.settings.work.dry_run => dry_run::run(config).await,
        Some(_) if config.settings.work.dry_run => {
            bail!("--dry-run goes with the main job only: enrich --input FILE --dry-run")
        }
        None => run::run(invocation).await,
        Some(Command::Lookup(arguments)) => lookup::run(arguments, invocation).await,
        Some(Command::Status) => status::run(config).await,
        Some(Command::Explain(arguments)) => explain::run(arguments, config).await,
        Some(Command::Review(arguments)) => review::run(arguments, invocation).await,
        Some(Command::Export(arguments)) => export::run(arguments, invocation).await,
        Some(Command::Report(arguments)) => report::run(arguments, invocation).await,
        Some(Command::Forget(arguments)) => forget::run(arguments, config).await,
        Some(Command::Doctor) => doctor::run(config).await,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "enrich", &mut script);
            print(String::from_utf8_lossy(&script)).map(|()| Exit::Done)
        }
    }
}

/// The main job with these flags, without the command's hold on signals, the log and the terminal.
pub async fn run_embedded(flags: Vec<OsString>) -> anyhow::Result<Summary> {
    let (_, config) = config::read(std::iter::once("enrich".into()).chain(flags).collect())?;
    if config.settings.work.dry_run {
        bail!("dry-run is for the command line: a job that is run from Rust would not honour it");
    }
    run::main_job(&Invocation { config, screen: Screen::Log, interrupts: Interrupts::default() }).await
}

/// Writes a result to stdout. A reader that has seen enough, such as `head`, is no error.
fn print(result: impl Display) -> anyhow::Result<()> {
    match writeln!(io::stdout().lock(), "{result}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("cannot write to stdout"),
        _ => Ok(()),
    }
}

fn print_json(result: &impl serde::Serialize) -> anyhow::Result<()> {
    print(serde_json::to_string(result)?)
}
