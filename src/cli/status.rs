//! `enrich status`.

use chrono::{DateTime, Utc};
use clap::Args;

use super::Invocation;
use crate::app::Exit;
use crate::app::audit::Audit;
use crate::app::settings::Period;
use crate::app::status::{CensusStatus, EVENT_DAYS, Forecast, InputStatus, ModelTest, QuotaUse, Run, Status};
use crate::domain::event::describe_counts;
use crate::messages::Message;

#[derive(Args)]
pub struct Arguments {
    #[arg(long, value_name = "PERIOD")]
    max_age: Option<Period>,
    #[arg(long, requires = "max_age")]
    notify: bool,
}

/// With `--max-age`, it is the watchdog, and says only whether runs come in time.
pub async fn run_with(Arguments { max_age, notify }: Arguments, invocation: &Invocation) -> anyhow::Result<Exit> {
    let Some(max_age) = max_age else { return run(invocation).await };
    let watch = invocation.app.watch(max_age, notify).await?;
    let settings = invocation.app.settings();
    if watch.overdue || settings.json || !settings.quiet {
        invocation.print_result(&watch, || &watch.message)?;
    }
    Ok(if watch.overdue { Exit::RowsFailed } else { Exit::Done })
}

pub async fn run(invocation: &Invocation) -> anyhow::Result<Exit> {
    let status = invocation.app.status().await?;
    invocation.print_result(&status, || describe(&status))?;
    Ok(Exit::Done)
}

/// A title, and its lines indented.
pub fn section(title: Message, lines: impl IntoIterator<Item = Message>) -> Message {
    let mut lines = lines.into_iter().peekable();
    let none = lines.peek().is_none().then(|| msg!("overview-none"));
    Message::join([title].into_iter().chain(lines).chain(none), "\n  ")
}

pub fn minute(time: DateTime<Utc>) -> Message {
    time.format("%Y-%m-%d %H:%M").to_string().into()
}

fn describe(status: &Status) -> Message {
    let Status { database, inputs, runs, failures, quota, events, censuses, census, model_tests } = status;
    let list = |InputStatus { name, rows, counts, not_trading, audit, forecast, .. }: &InputStatus| {
        let lines = [
            Some(msg!("overview-list", name, rows, counts = Message::of(counts))),
            (*not_trading > 0).then(|| msg!("run-not-trading", count = not_trading)),
            audit.as_ref().map(Audit::message),
            forecast.as_ref().map(Forecast::message),
        ];
        Message::join(lines.into_iter().flatten(), "\n    ")
    };
    let sections = [
        Some(msg!("overview-database", database)),
        census.is_none().then(|| section(msg!("overview-lists"), inputs.iter().map(list))),
        (!censuses.is_empty()).then(|| section(msg!("overview-censuses"), censuses.iter().map(describe_census))),
        census.as_ref().map(Message::of),
        Some(section(
            msg!("overview-events", days = EVENT_DAYS),
            (!events.is_empty()).then(|| describe_counts(events)),
        )),
        (!model_tests.is_empty()).then(|| section(msg!("agent-tests"), model_tests.iter().map(ModelTest::describe))),
        Some(section(msg!("overview-runs"), runs.iter().map(describe_run))),
        Some(section(msg!("overview-failures"), failures.iter().map(Message::of))),
        Some(section(msg!("overview-quota", month = quota.month), quota.uses.iter().map(QuotaUse::describe))),
    ];
    Message::join(sections.into_iter().flatten(), "\n\n")
}

fn describe_census(CensusStatus { name, places, calls, complete, started_at, .. }: &CensusStatus) -> Message {
    let state = if *complete { msg!("overview-complete") } else { msg!("overview-incomplete") };
    msg!("overview-census", name, places, calls, state, time = minute(*started_at))
}

fn describe_run(run: &Run) -> Message {
    let name = run.input.as_ref().map_or_else(|| msg!("overview-one-lookup"), Message::from);
    let name = run.shard.as_ref().map_or(name.clone(), |shard| msg!("overview-shard", name, shard));
    let end =
        run.end_reason.as_ref().map_or_else(|| msg!("overview-not-ended"), |code| Message::term("end-reason", code));
    let end = run.exit_code.map_or(end.clone(), |code| msg!("overview-exit", end, code));
    let line = msg!("overview-run", name, end, used = Message::of(run.usage));
    Message::join([format!("{:>4}", run.id).into(), minute(run.started_at), line], "  ")
}
