//! Putting rows before people, and storing what they choose.

use anyhow::Context;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Current, Named, With};
use crate::app::App;
use crate::app::browse::{Queue, Scope};
use crate::app::decide::{Channel, Choice, Seen, Step};
use crate::domain::terminal::printable;
use crate::messages::to_stored_json;
use crate::serve::reply::{Problem, reply, worded};

const LONGEST_NAME: usize = 60;

/// Who is deciding, as they typed it.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Name(String);

impl Name {
    fn on(&self, app: &App) -> App {
        let name: String = printable(self.0.trim()).chars().take(LONGEST_NAME).collect();
        app.deciding_as(Some(name).filter(|name| !name.is_empty()))
    }
}

#[derive(Deserialize)]
pub struct NextWanted {
    list: String,
    queue: Queue,
    tab: String,
    /// The rows that this tab has skipped.
    except: Vec<String>,
}

/// The first waiting row that nobody else has open, how many wait, and how many of those are open elsewhere.
pub async fn next(State(shared): With, Extension(app): Current, Json(wanted): Json<NextWanted>) -> Answer {
    let mut rows = app.waiting_rows(&wanted.list, wanted.queue).await?;
    rows.retain(|row| !wanted.except.contains(row));
    let (row, held) = shared.holds.take(&wanted.tab, &rows);
    let case = if let Some(row) = row { Some(app.shown_case(row).await?) } else { None };
    reply(worded(|| json!({ "case": case, "left": rows.len(), "held": held })))
}

#[derive(Deserialize)]
pub struct Hold {
    tab: String,
    /// `None` lets go.
    row: Option<String>,
}

pub async fn hold(State(shared): With, Json(hold): Json<Hold>) -> Answer {
    shared.holds.take(&hold.tab, hold.row.as_slice());
    reply(())
}

#[derive(Deserialize)]
pub struct CaseWanted {
    row: String,
}

pub async fn case(Extension(app): Current, Query(wanted): Query<CaseWanted>) -> Answer {
    reply(app.shown_case(&wanted.row).await?)
}

#[derive(Deserialize)]
pub struct Search {
    row: String,
    words: String,
    page: u32,
}

pub async fn search(Extension(app): Current, Json(search): Json<Search>) -> Answer {
    reply(app.other_places(&search.row, &search.words, search.page).await?)
}

#[derive(Deserialize)]
pub struct Decision {
    row: String,
    choice: Chosen,
    /// As `/case` gave it.
    seen: Seen,
    #[serde(default)]
    by: Name,
}

/// A place is named by its id, since a run may renumber the candidates while a person reads them.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Chosen {
    Place(String),
    None,
    Undo,
}

pub async fn decide(Extension(app): Current, Json(decision): Json<Decision>) -> Answer {
    let choice = match decision.choice {
        Chosen::Place(id) => Choice::Place(id),
        Chosen::None => Choice::None,
        Chosen::Undo => Choice::Undo,
    };
    let (app, case) = (decision.by.on(&app), app.case(&decision.row).await?);
    if !case.is_listed() {
        return Err(Problem(StatusCode::GONE, msg!("serve-no-lookup")));
    }
    let outcome = app.decider(Channel::Page, None).await?.choose(vec![(decision.seen, case)], choice).await?;
    // As text, in which a stored message keeps its id.
    reply(outcome.steps.first().map(to_stored_json))
}

#[derive(Deserialize)]
pub struct Undo {
    /// As `/decide` gave it.
    step: String,
    #[serde(default)]
    by: Name,
}

pub async fn undo(Extension(app): Current, Json(undo): Json<Undo>) -> Answer {
    let step: Step = serde_json::from_str(&undo.step).context(msg!("serve-no-lookup"))?;
    reply(undo.by.on(&app).decider(Channel::Page, None).await?.take_back(&step).await?)
}

#[derive(Deserialize)]
pub struct Import {
    upload: String,
    overwrite: bool,
    by: Name,
}

pub async fn import(Extension(app): Current, Json(import): Json<Import>) -> Answer {
    reply(Box::pin(import.by.on(&app).import_upload(&app.upload(&import.upload).await?, import.overwrite)).await?)
}

pub async fn audit(Extension(app): Current, Query(named): Query<Named>) -> Answer {
    let audit = app.named(&named.scope).await?.audit().await?;
    reply(worded(|| json!({ "drawn_at": audit.drawn_at, "checked": audit.whole.checked, "message": audit.message() })))
}

#[derive(Deserialize)]
pub struct Sample {
    list: String,
    size: std::num::NonZeroU16,
}

pub async fn draw_sample(Extension(app): Current, Json(sample): Json<Sample>) -> Answer {
    reply(app.named(&Scope::List(sample.list)).await?.draw_sample(sample.size.get().into(), None).await?)
}
