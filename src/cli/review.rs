//! `enrich review`.

mod card;
pub mod session;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::keyboard::Keyboard;
use super::{Invocation, Written, one_of};
use crate::app::decide::{Choice, Imported, Refusal};
use crate::app::review::{Case, CaseKey, Selection};
use crate::app::{App, Exit, redact};
use crate::domain::terminal::printable;
use crate::domain::verdict::Status;
use crate::messages::{Message, NOTICE};

#[derive(Args)]
#[command(group = ArgGroup::new("way").args(["export", "import", "choose", "undo"]))]
#[command(group = ArgGroup::new("selection").args(["keyword", "status", "decided", "import"]))]
pub struct Arguments {
    keyword: Vec<String>,
    #[arg(long, value_name = "STATUS", value_delimiter = ',', value_parser = one_of::<Status>())]
    status: Vec<Status>,
    #[arg(long)]
    decided: bool,
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    #[arg(long, value_name = "CHOICE", requires = "keyword")]
    choose: Option<Choice>,
    #[arg(long, requires = "keyword")]
    undo: bool,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let review = async {
        if let Some(path) = &arguments.import {
            return import(path, invocation).await;
        }
        let cases = select(&arguments, &invocation.app).await?;
        match (&arguments.export, arguments.choose.clone().or(arguments.undo.then_some(Choice::Undo))) {
            (Some(path), _) => export(path, &cases, invocation).await,
            (None, Some(choice)) => choose(&cases, choice, invocation).await,
            (None, None) => ask(&cases, invocation).await,
        }
    };
    invocation.until_interrupted(review).await
}

async fn select(arguments: &Arguments, app: &App) -> anyhow::Result<Vec<CaseKey>> {
    match arguments {
        Arguments { keyword, .. } if !keyword.concat().is_empty() => app.select_keyword(&keyword.join(" ")).await,
        Arguments { decided: true, .. } => app.select(&Selection::Decided).await,
        Arguments { status, .. } if !status.is_empty() => app.select(&Selection::Statuses(status.clone())).await,
        _ => app.select(&Selection::Doubts).await,
    }
}

async fn ask(cases: &[CaseKey], invocation: &Invocation) -> anyhow::Result<Exit> {
    let mut keyboard = Keyboard::open().context(msg!("review-no-terminal"))?;
    if cases.is_empty() {
        invocation.print(msg!("review-nothing"))?;
        return Ok(Exit::Done);
    }
    let ending = session::run(cases, &invocation.app, invocation.locale, &mut keyboard).await?;
    invocation.print(msg!("review-decided", decided = ending.decided, total = cases.len()))?;
    Ok(if ending.interrupted { Exit::Interrupted } else { Exit::Done })
}

async fn choose(cases: &[CaseKey], choice: Choice, invocation: &Invocation) -> anyhow::Result<Exit> {
    let cases = invocation.app.cases(cases).await?;
    let [case] = &cases[..] else {
        let each =
            |case: &Case| msg!("review-lookup", id = format!("{:.12}", case.lookup_id), position = case.position());
        bail!(msg!("review-several-lookups", lookups = Message::list(cases.iter().map(each))));
    };
    match invocation.app.decide(&case.lookup_id, choice).await {
        Ok(outcome) if invocation.app.settings().json => {
            invocation.print_json(&json!({ "lookup_id": case.lookup_id, "changed": outcome.changed }))?;
        }
        Ok(outcome) => {
            invocation.print(msg!("review-outcome", keyword = printable(&case.keyword), outcome = outcome.told))?;
        }
        Err(error) => {
            let refusal: Refusal = error.downcast()?;
            tracing::error!(target: NOTICE, "{refusal}");
            return Ok(refusal.exit());
        }
    }
    Ok(Exit::Done)
}

async fn export(path: &Path, cases: &[CaseKey], invocation: &Invocation) -> anyhow::Result<Exit> {
    let rows = invocation.app.export_sheet(path, cases).await?;
    invocation.announce(path, Written::Rows(rows))?;
    if rows > 0 {
        tracing::info!("{}", msg!("sheet-next-step"));
    }
    Ok(Exit::Done)
}

async fn import(path: &Path, invocation: &Invocation) -> anyhow::Result<Exit> {
    let imported = invocation.app.import_sheet(path).await?;
    for (line, refusal) in &imported.refused {
        tracing::error!(target: NOTICE, "{}", msg!("sheet-refused", path, line, why = refusal.message));
    }
    if invocation.app.settings().json {
        let refused = imported
            .refused
            .iter()
            .map(|(line, why)| json!({ "line": line, "message": redact(&why.message.to_string()) }));
        let mut summary = serde_json::to_value(&imported)?;
        summary["refused"] = refused.collect();
        invocation.print_json(&summary)?;
    } else {
        let Imported { decided, undone, unchanged, blank, refused } = &imported;
        invocation.print(msg!("sheet-imported", decided, undone, unchanged, blank, refused = refused.len()))?;
    }
    Ok(imported.refused.values().map(Refusal::exit).max().unwrap_or(Exit::Done))
}
