//! `enrich review`.

mod card;
pub mod session;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::keyboard::Keyboard;
use super::{Invocation, Written, one_of};
use crate::app::decide::{Channel, Choice, Refusal};
use crate::app::review::{Case, Naming, Selection};
use crate::app::{Exit, redact};
use crate::domain::terminal::printable;
use crate::domain::verdict::Status;
use crate::messages::{Message, NOTICE};

#[derive(Args)]
#[command(group = ArgGroup::new("way").args(["export", "import", "choose", "undo"]))]
#[command(group = ArgGroup::new("selection").args(["keyword", "id", "status", "decided", "import"]))]
#[command(group = ArgGroup::new("rows").args(["keyword", "id"]))]
pub struct Arguments {
    keyword: Vec<String>,
    #[arg(long, value_name = "ID")]
    id: Option<String>,
    #[arg(long, value_name = "STATUS", value_delimiter = ',', value_parser = one_of::<Status>())]
    status: Vec<Status>,
    #[arg(long)]
    decided: bool,
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    #[arg(long, value_name = "CHOICE", requires = "rows")]
    choose: Option<Choice>,
    #[arg(long, requires = "rows")]
    undo: bool,
    #[arg(long, requires = "import")]
    overwrite: bool,
}

pub async fn run(arguments: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let review = async {
        if let Some(path) = &arguments.import {
            return import(path, arguments.overwrite, invocation).await;
        }
        let (app, keyword) = (&invocation.app, arguments.keyword.join(" "));
        let naming =
            arguments.id.as_deref().map(Naming::Id).or((!keyword.is_empty()).then_some(Naming::Keyword(&keyword)));
        let keys = match (naming, arguments.choose.clone().or(arguments.undo.then_some(Choice::Undo))) {
            (Some(naming), Some(choice)) => return choose(app.find_cases(naming).await?, choice, invocation).await,
            (Some(naming), None) => app.keys_of(app.find_cases(naming).await?).await?,
            (None, Some(_)) => bail!(msg!("review-no-such-keyword", keyword)),
            (None, None) if arguments.decided => app.select(&Selection::Decided).await?,
            (None, None) if arguments.status.is_empty() => app.select(&Selection::Doubts).await?,
            (None, None) => app.select(&Selection::Statuses(arguments.status.clone())).await?,
        };
        match &arguments.export {
            Some(path) => export(path, &keys, invocation).await,
            None => ask(&keys, invocation).await,
        }
    };
    invocation.until_interrupted(Box::pin(review)).await
}

async fn ask(cases: &[String], invocation: &Invocation) -> anyhow::Result<Exit> {
    let mut keyboard = Keyboard::open().context(msg!("review-no-terminal"))?;
    if cases.is_empty() {
        invocation.print(msg!("review-nothing"))?;
        return Ok(Exit::Done);
    }
    let ending = session::run(cases, &invocation.app, invocation.locale, &mut keyboard).await?;
    invocation.print(msg!("review-decided", decided = ending.decided, total = cases.len()))?;
    Ok(if ending.interrupted { Exit::Interrupted } else { Exit::Done })
}

async fn choose(cases: Vec<Case>, choice: Choice, invocation: &Invocation) -> anyhow::Result<Exit> {
    let mut lookups = HashSet::new();
    let firsts: Vec<_> = cases.iter().filter(|case| lookups.insert(&case.lookup_id)).collect();
    let [first] = firsts[..] else {
        let each =
            |case: &&Case| msg!("review-lookup", id = format!("{:.12}", case.lookup_id), position = case.position());
        bail!(msg!("review-several-lookups", lookups = Message::list(firsts.iter().map(each))));
    };
    let (lookup_id, keyword) = (first.lookup_id.clone(), printable(first.keyword()));
    let cases = cases.into_iter().map(|case| (case.seen(), case)).collect();
    match invocation.app.decider(Channel::Terminal, None).await?.choose(cases, choice).await {
        Ok(outcome) if invocation.app.settings().json => {
            let changed = !outcome.steps.is_empty();
            invocation.print_json(&json!({ "lookup_id": lookup_id, "changed": changed, "rows": outcome.rows }))?;
        }
        Ok(outcome) => invocation.print(msg!("review-outcome", keyword, outcome = outcome.told))?,
        Err(error) => {
            let refusal: Refusal = error.downcast()?;
            tracing::error!(target: NOTICE, "{refusal}");
            return Ok(refusal.exit());
        }
    }
    Ok(Exit::Done)
}

async fn export(path: &Path, cases: &[String], invocation: &Invocation) -> anyhow::Result<Exit> {
    let rows = invocation.app.export_sheet(path, cases).await?;
    invocation.announce(path, Written::Rows(rows))?;
    if rows > 0 {
        tracing::info!("{}", msg!("sheet-next-step"));
    }
    Ok(Exit::Done)
}

async fn import(path: &Path, overwrite: bool, invocation: &Invocation) -> anyhow::Result<Exit> {
    let imported = invocation.app.import_sheet(path, overwrite).await?;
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
        invocation.print(imported.message())?;
    }
    Ok(imported.refused.values().map(Refusal::exit).max().unwrap_or(Exit::Done))
}
