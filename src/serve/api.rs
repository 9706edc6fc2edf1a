//! What the page's scripts call. Whatever changes or pays for something is a POST.

use std::sync::Arc;

use anyhow::Context;
use axum::body::{Body, HttpBody};
use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::reply::{Problem, locale, reply};
use super::runs::Runs;
use super::tiles::Tiles;
use crate::app::App;
use crate::app::browse::{Choices, Filter, RowQuery, Scope, Upload, wording};
use crate::app::decide::{Channel, Choice, Seen, Step};
use crate::messages::to_stored_json;

const UPLOAD_MEGABYTES: u64 = 100;
const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

struct Shared {
    app: App,
    runs: Runs,
    tiles: Tiles,
}

type With = State<Arc<Shared>>;
type Answer = Result<Response, Problem>;

pub fn routes(app: App, runs: Runs, tiles: Tiles) -> Router {
    let api = Router::new()
        .route("/setup", get(setup))
        .route("/home", get(home))
        .route("/list", get(list))
        .route("/census", get(census))
        .route("/uploads", post(upload))
        .route("/preview", post(preview))
        .route("/run", post(run))
        .route("/stop", post(stop))
        .route("/columns", get(columns))
        .route("/rows", post(rows))
        .route("/figures", post(figures))
        .route("/changes", get(changes))
        .route("/activity", get(activity))
        .route("/workbook", get(workbook))
        .route("/doubts", post(doubts))
        .route("/case", get(case))
        .route("/search", post(search))
        .route("/decide", post(decide))
        .route("/undo", post(undo));
    let shared = Arc::new(Shared { app, runs, tiles });
    Router::new().nest("/api", api.layer(from_fn_with_state(shared.clone(), as_request))).with_state(shared)
}

async fn as_request(State(shared): With, request: Request, next: Next) -> Response {
    shared.app.request(next.run(request)).await
}

/// `?list=NAME` or `?census=NAME`.
#[derive(Deserialize)]
struct Named {
    #[serde(flatten)]
    scope: Scope,
    #[serde(default)]
    page: u16,
}

async fn setup(State(shared): With) -> Answer {
    reply(json!({ "wording": wording(), "tiles": shared.tiles, "upload_megabytes": UPLOAD_MEGABYTES }))
}

async fn home(State(shared): With) -> Answer {
    let Shared { app, runs, .. } = &*shared;
    let (lists, censuses, quota) =
        (runs.lists(app, None).await?, app.census_states().await?, app.monthly_quota().await?);
    reply(locale().scope(|| json!({ "lists": lists, "censuses": censuses, "quota": quota })))
}

async fn list(State(shared): With, Query(named): Query<Named>) -> Answer {
    let name = named.scope.name();
    reply(shared.runs.lists(&shared.app, Some(name)).await?.pop().context(msg!("serve-unknown", name))?)
}

async fn census(State(shared): With, Query(named): Query<Named>) -> Answer {
    let name = named.scope.name();
    let found = shared.app.census_states().await?.into_iter().find(|census| census.name == name);
    reply(found.context(msg!("serve-unknown", name))?)
}

#[derive(Deserialize)]
struct FileName {
    name: String,
}

async fn upload(State(shared): With, Query(file): Query<FileName>, body: Body) -> Answer {
    let upload = shared.app.new_upload(&file.name).await?;
    if let Err(problem) = receive(body, &upload).await {
        upload.discard().await;
        return Err(problem);
    }
    reply(upload.id)
}

/// Streams the body to disk, up to the limit.
async fn receive(body: Body, upload: &Upload) -> Result<(), Problem> {
    let mut file = tokio::fs::File::create_new(upload.path()).await.context(msg!("serve-cannot-keep"))?;
    let (declared, mut received, mut chunks) = (body.size_hint().lower(), 0, body.into_data_stream());
    while declared.max(received) <= UPLOAD_MEGABYTES << 20 {
        let Some(chunk) = chunks.next().await else {
            file.flush().await.context(msg!("serve-cannot-keep"))?;
            return Ok(upload.save().await?);
        };
        let chunk = chunk.context(msg!("serve-upload-broken"))?;
        received += chunk.len() as u64;
        file.write_all(&chunk).await.context(msg!("serve-cannot-keep"))?;
    }
    Err(Problem(StatusCode::PAYLOAD_TOO_LARGE, msg!("page-too-large", megabytes = UPLOAD_MEGABYTES)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Job {
    upload: String,
    choices: Option<Choices>,
}

async fn preview(State(shared): With, Json(job): Json<Job>) -> Answer {
    reply(shared.app.preview(shared.app.upload(&job.upload, job.choices).await?).await?)
}

async fn run(State(shared): With, Json(job): Json<Job>) -> Answer {
    let upload = shared.app.upload(&job.upload, job.choices).await?;
    reply(shared.runs.start(shared.app.clone(), upload).await?)
}

async fn stop(State(shared): With, Json(scope): Json<Scope>) -> Answer {
    shared.runs.stop(scope.name());
    reply(())
}

async fn columns(State(shared): With, Query(named): Query<Named>) -> Answer {
    reply(shared.app.browse_columns(&named.scope).await?)
}

#[derive(Deserialize)]
struct RowsWanted {
    scope: Scope,
    #[serde(flatten)]
    query: RowQuery,
}

async fn rows(State(shared): With, Json(wanted): Json<RowsWanted>) -> Answer {
    reply(shared.app.browse_rows(&wanted.scope, &wanted.query).await?)
}

#[derive(Deserialize)]
struct FiguresWanted {
    scope: Scope,
    filter: Filter,
}

async fn figures(State(shared): With, Json(wanted): Json<FiguresWanted>) -> Answer {
    reply(shared.app.browse_figures(&wanted.scope, &wanted.filter).await?)
}

async fn changes(State(shared): With, Query(named): Query<Named>) -> Answer {
    reply(shared.app.browse_changes(&named.scope, named.page).await?)
}

async fn activity(State(shared): With, Query(named): Query<Named>) -> Answer {
    reply(shared.app.browse_activity(&named.scope).await?)
}

async fn workbook(State(shared): With, Query(named): Query<Named>) -> Answer {
    Ok(([(CONTENT_TYPE, WORKBOOK)], shared.app.workbook(&named.scope, locale()).await?).into_response())
}

#[derive(Deserialize)]
struct DoubtsWanted {
    list: String,
    except: Vec<String>,
}

async fn doubts(State(shared): With, Json(wanted): Json<DoubtsWanted>) -> Answer {
    reply(shared.app.next_doubts(&wanted.list, wanted.except).await?)
}

#[derive(Deserialize)]
struct CaseWanted {
    row: String,
}

async fn case(State(shared): With, Query(wanted): Query<CaseWanted>) -> Answer {
    reply(shared.app.shown_case(&wanted.row).await?)
}

#[derive(Deserialize)]
struct Search {
    row: String,
    words: String,
}

async fn search(State(shared): With, Json(search): Json<Search>) -> Answer {
    reply(shared.app.other_places(&search.row, &search.words).await?)
}

#[derive(Deserialize)]
struct Decision {
    row: String,
    choice: Chosen,
    /// As `/case` gave it.
    seen: Seen,
}

/// A place is named by its id, since a run may renumber the candidates while a person reads them.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Chosen {
    Place(String),
    None,
    Undo,
}

async fn decide(State(shared): With, Json(decision): Json<Decision>) -> Answer {
    let choice = match decision.choice {
        Chosen::Place(id) => Choice::Place(id),
        Chosen::None => Choice::None,
        Chosen::Undo => Choice::Undo,
    };
    let cases = vec![(decision.seen, shared.app.case(&decision.row).await?)];
    let outcome = shared.app.decider(Channel::Page, None).await?.choose(cases, choice).await?;
    // As text, in which a stored message keeps its id.
    reply(outcome.steps.first().map(to_stored_json))
}

/// Takes what `/decide` gave.
async fn undo(State(shared): With, Json(step): Json<String>) -> Answer {
    let step: Step = serde_json::from_str(&step).context(msg!("serve-no-lookup"))?;
    reply(shared.app.decider(Channel::Page, None).await?.take_back(&step).await?)
}
