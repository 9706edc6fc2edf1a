//! `enrich review`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::config::Config;
use super::keyboard::Keyboard;
use super::logging::NOTICE;
use super::values::one_of;
use super::wiring::{self, Plan};
use super::{Invocation, print, print_json, writing};
use crate::domain::failure::Failure;
use crate::domain::place::Place;
use crate::domain::verdict::Status;
use crate::gateway;
use crate::output::Format;
use crate::output::review::{self, Case, Choice, Decider, PlaceReader, Refusal, Selection, printable, session, sheet};
use crate::pipeline::{Exit, Services, Storage};
use crate::places::local_source_name;
use crate::store::Store;
use crate::tables::TableOptions;

const NO_TERMINAL: &str = "there is no terminal to ask in. Write a sheet with --export FILE and read it back with \
                           --import FILE, or settle one keyword with --choose or --undo";

#[derive(Args)]
#[command(group = ArgGroup::new("way").args(["export", "import", "choose", "undo"]))]
#[command(group = ArgGroup::new("selection").args(["keyword", "status", "decided", "import"]))]
pub struct Arguments {
    /// Only this keyword, as it stands in the list, or the start of a lookup_id
    keyword: Vec<String>,
    /// Rows with these statuses, joined by commas [default: what is ambiguous, not found or guessed, and undecided]
    #[arg(long, value_name = "STATUS", value_delimiter = ',', value_parser = one_of::<Status>())]
    status: Vec<Status>,
    /// Rows that a person has decided
    #[arg(long)]
    decided: bool,
    /// Write a sheet with an empty `choice` column: .xlsx or .csv. `-` is stdout
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Read a filled sheet back
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    /// Settle the keyword: a candidate's number, a place id, or `none`
    #[arg(long, value_name = "CHOICE", requires = "keyword")]
    choose: Option<Choice>,
    /// Take the keyword's decision back
    #[arg(long, requires = "keyword")]
    undo: bool,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let config = &invocation.config;
    writing::until_interrupted(invocation, async |storage| {
        let store = &storage.store;
        let mut decider = Decider::new(store, Source { config, storage, services: None, broken: None });
        if let Some(path) = &arguments.import {
            return import(path, config, &mut decider).await;
        }
        let cases = select(&arguments, config, store).await?;
        match (&arguments.export, arguments.choose.clone().or(arguments.undo.then_some(Choice::Undo))) {
            (Some(path), _) => export(path, &cases, config, store).await,
            (None, Some(choice)) => choose(&cases, choice, config, &mut decider).await,
            (None, None) => ask(cases, &mut decider).await,
        }
    })
    .await
}

async fn select(arguments: &Arguments, config: &Config, store: &Store) -> anyhow::Result<Vec<Case>> {
    let keyword = arguments.keyword.join(" ");
    let selection = match arguments {
        _ if !keyword.is_empty() => Selection::Lookups(store.find_lookup_ids(&keyword).await?),
        Arguments { decided: true, .. } => Selection::Decided,
        Arguments { status, .. } if !status.is_empty() => Selection::Statuses(status.clone()),
        _ => Selection::Doubts,
    };
    let mut cases = review::cases(store, &writing::chosen_lists(config, store).await?, &selection).await?;
    if let (Selection::Lookups(lookup_ids), true) = (selection, cases.is_empty()) {
        if config.settings.list.name.is_none() {
            for lookup_id in lookup_ids {
                cases.push(review::unlisted_case(store, lookup_id).await?);
            }
        }
        if cases.is_empty() {
            bail!("no row asks for {keyword}. Write it as the list does, or give the start of its lookup_id");
        }
    }
    Ok(cases)
}

async fn ask(mut cases: Vec<Case>, decider: &mut Decider<'_, Source<'_>>) -> anyhow::Result<Exit> {
    let mut keyboard = Keyboard::open().context(NO_TERMINAL)?;
    if cases.is_empty() {
        print("There is nothing to settle. To correct a match, give its keyword, --status matched or --decided.")?;
        return Ok(Exit::Done);
    }
    // Time is best spent where a candidate is likely to be right.
    cases.sort_by_key(|case| case.was_not_found);
    let ending = session::run(&cases, decider, &mut keyboard).await?;
    print(format!("Decided {} of {}.", ending.decided, cases.len()))?;
    Ok(if ending.interrupted { Exit::Interrupted } else { Exit::Done })
}

async fn choose(
    cases: &[Case],
    choice: Choice,
    config: &Config,
    decider: &mut Decider<'_, Source<'_>>,
) -> anyhow::Result<Exit> {
    let [case] = cases else {
        let each = cases.iter().map(|case| format!("{:.12} ({})", case.lookup_id, case.position()));
        bail!("that keyword has several lookups. Give one's id instead: {}", each.collect::<Vec<_>>().join(", "));
    };
    match decider.choose(&case.lookup_id, choice).await {
        Ok(outcome) if config.settings.output.json => {
            print_json(&json!({ "lookup_id": case.lookup_id, "changed": outcome.changed }))?;
        }
        Ok(outcome) => print(format!("{}: {}", printable(&case.keyword), outcome.told))?,
        Err(error) => {
            let refusal: Refusal = error.downcast()?;
            tracing::error!(target: NOTICE, "{refusal}");
            return Ok(exit_of(&refusal));
        }
    }
    Ok(Exit::Done)
}

async fn export(path: &Path, cases: &[Case], config: &Config, store: &Store) -> anyhow::Result<Exit> {
    let format = if path == "-" { Some(Format::Csv) } else { Format::of(path) };
    let Some(format @ (Format::Csv | Format::Xlsx)) = format else {
        bail!("{} is not a sheet's name. End it in .xlsx or .csv", path.display());
    };
    let rows = sheet::write(store, cases, format, writing::destination(path, None, config, store).await?).await?;
    writing::announce(config, path, rows, "rows")?;
    if rows > 0 {
        tracing::info!("fill in `choice` with a candidate's number, a place id, none or undo; then use --import");
    }
    Ok(Exit::Done)
}

async fn import(path: &Path, config: &Config, decider: &mut Decider<'_, Source<'_>>) -> anyhow::Result<Exit> {
    // Settings that describe the list, as they often do in enrich.toml, say nothing about this sheet.
    let list = &config.settings.list;
    let given = TableOptions {
        encoding: list.encoding.clone(),
        delimiter: list.delimiter,
        sheet: list.sheet.clone(),
        no_header: false,
    };
    let options = if sheet::is_readable(path, &given) { given } else { TableOptions::default() };
    let imported = sheet::import(path, &options, decider).await?;
    for (line, refusal) in &imported.refused {
        tracing::error!(target: NOTICE, "{}, line {line}: {refusal}", path.display());
    }
    if config.settings.output.json {
        let refused = imported
            .refused
            .iter()
            .map(|(line, why)| json!({ "line": line, "message": gateway::redact(&why.message) }));
        let mut summary = serde_json::to_value(&imported)?;
        summary["refused"] = refused.collect();
        print_json(&summary)?;
    } else {
        let sheet::Imported { decided, undone, unchanged, blank, refused } = &imported;
        let refused = refused.len();
        print(format!("{decided} decided, {undone} undone, {unchanged} unchanged, {blank} blank, {refused} refused"))?;
    }
    Ok(imported.refused.values().map(exit_of).max().unwrap_or(Exit::Done))
}

/// A good choice that the source could not answer for is worth running again as it is.
fn exit_of(refusal: &Refusal) -> Exit {
    refusal.fault.as_ref().map_or(Exit::NeedsPerson, |fault| Exit::of_error(fault).max(Exit::TryLater))
}

/// Wired only when an id must be read, so that choosing among candidates needs no key.
struct Source<'a> {
    config: &'a Config,
    storage: &'a Storage,
    services: Option<Services>,
    /// A failure that every further call would meet too.
    broken: Option<Failure>,
}

impl PlaceReader for Source<'_> {
    fn local_source(&self) -> Option<String> {
        wiring::local_name(self.config).map(|name| local_source_name(&name))
    }

    async fn read(&mut self, place_id: &str) -> anyhow::Result<Option<Place>> {
        if let Some(failure) = &self.broken {
            return Err(failure.clone().into());
        }
        let configured = self.local_source().unwrap_or_else(|| "amap".into());
        if !place_id.starts_with(&format!("{configured}:")) {
            let remedy =
                if place_id.starts_with("amap:") { "Leave out --places" } else { "Give its file with --places" };
            return Err(anyhow!("it is not from {configured}. {remedy}"));
        }
        let services = match &mut self.services {
            Some(services) => services,
            none => none.insert(Plan::places_only(self.config)?.wire(Some(self.storage)).services),
        };
        let found = services.source.details(&[place_id.into()], &gateway::Context::default()).await;
        services.meters.settle().await?;
        self.broken = found.as_ref().err().filter(|failure| !failure.is_about_row()).cloned();
        Ok(found?.pop())
    }
}
