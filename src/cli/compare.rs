//! `enrich compare` and `enrich duplicates`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use serde::Serialize;

use super::{Invocation, one_of};
use crate::app::Exit;
use crate::app::compare::{Compared, Grouped, SideRequest};
use crate::app::export::Format;
use crate::app::settings::{DEFINITIONS, Definition, Flag, Form};
use crate::messages::{Message, NOTICE};

/// Beside the columns, the settings that say how a file is read.
const READING: [&str; 7] = ["city", "sheet", "encoding", "delimiter", "no_header", "input_datum", "list_brand"];
const SIDES: [&str; 2] = ["a", "b"];

#[derive(Args)]
pub struct CompareArguments {
    a: PathBuf,
    b: PathBuf,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    own: SideFlags,
}

#[derive(Args)]
pub struct DuplicatesArguments {
    a: PathBuf,
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
struct Target {
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>())]
    format: Option<Format>,
}

/// `--a-sheet`, `--b-keyword-column` and the like, of each side.
struct SideFlags([Vec<Flag>; 2]);

fn of_a_file() -> impl Iterator<Item = &'static Definition> {
    DEFINITIONS.iter().filter(|definition| definition.group == "columns" || READING.contains(&definition.key))
}

impl Args for SideFlags {
    fn augment_args(command: Command) -> Command {
        let flag = |side: &str, definition: &Definition| {
            let name = format!("{side}-{}", definition.flag());
            let flag =
                Arg::new(&name).long(&name).action(ArgAction::Set).hide(true).value_parser(value_parser!(OsString));
            if definition.form == Form::Switch { flag.num_args(0).default_missing_value("true") } else { flag }
        };
        command.args(SIDES.into_iter().flat_map(|side| of_a_file().map(move |definition| flag(side, definition))))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SideFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |side: &str, definition: &Definition| {
            let value = matches.get_one::<OsString>(&format!("{side}-{}", definition.flag()))?;
            Some((definition.key.to_owned(), value.clone()))
        };
        Ok(Self(SIDES.map(|side| of_a_file().filter_map(|definition| given(side, definition)).collect())))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

pub async fn compare(arguments: CompareArguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let CompareArguments { a, b, target: Target { output, format }, own: SideFlags([of_a, of_b]) } = arguments;
    let sides = [SideRequest { name: a, flags: of_a }, SideRequest { name: b, flags: of_b }];
    let work = async {
        let result = invocation.app.compare(sides, (&output, format), invocation.control.screen.clone()).await?;
        let Compared { both, unsure, only_a, only_b, rows_a, rows_b, warnings, .. } = &result;
        let summary = msg!("compare-summary", rows_a, rows_b, both, unsure, only_a, only_b, path = output);
        announce(&result, summary, warnings, &output, invocation)
    };
    invocation.until_interrupted(work).await
}

pub async fn duplicates(arguments: DuplicatesArguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let DuplicatesArguments { a, target: Target { output, format } } = arguments;
    let work = async {
        let side = SideRequest { name: a, flags: Vec::new() };
        let result = invocation.app.duplicates(side, (&output, format), invocation.control.screen.clone()).await?;
        let Grouped { rows, groups, duplicates, unsure, warnings, .. } = &result;
        let summary = msg!("duplicates-summary", rows, groups, duplicates, unsure, path = output);
        announce(&result, summary, warnings, &output, invocation)
    };
    invocation.until_interrupted(work).await
}

fn announce(
    result: &impl Serialize,
    summary: Message,
    warnings: &[Message],
    output: &Path,
    invocation: &Invocation,
) -> anyhow::Result<Exit> {
    for warning in warnings {
        tracing::warn!(target: NOTICE, "{warning}");
    }
    let settings = invocation.app.settings();
    if output != "-" && (settings.json || !settings.quiet) {
        invocation.print_result(result, || summary)?;
    }
    Ok(Exit::Done)
}
