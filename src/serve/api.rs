//! What the page's scripts call. Whatever changes or pays for something is a POST.

mod deciding;
mod lists;
mod results;

use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Router};
use serde::Deserialize;

use super::holds::Holds;
use super::reply::Problem;
use super::runs::Runs;
use super::tiles::Tiles;
use crate::app::App;
use crate::app::browse::Scope;

struct Shared {
    /// It is replaced when `.env` changes.
    app: Mutex<App>,
    runs: Runs,
    holds: Holds,
    tiles: Tiles,
}

type With = State<Arc<Shared>>;
/// The app of this request.
type Current = Extension<App>;
type Answer = Result<Response, Problem>;

/// `?list=NAME` or `?census=NAME`.
#[derive(Deserialize)]
struct Named {
    #[serde(flatten)]
    scope: Scope,
    #[serde(default)]
    page: u16,
    field: Option<String>,
}

pub fn routes(app: App, runs: Runs, tiles: Tiles) -> Router {
    let api = Router::new()
        .route("/setup", get(lists::setup))
        .route("/home", get(lists::home))
        .route("/key", post(lists::key))
        .route("/list", get(lists::list))
        .route("/census", get(lists::census))
        .route("/uploads", post(lists::upload))
        .route("/sample", post(lists::sample))
        .route("/contents", post(lists::contents))
        .route("/preview", post(lists::preview))
        .route("/run", post(lists::run))
        .route("/continue", post(lists::carry_on))
        .route("/stop", post(lists::stop))
        .route("/overview", get(results::overview))
        .route("/rows", post(results::rows))
        .route("/figures", post(results::figures))
        .route("/changes", get(results::changes))
        .route("/activity", get(results::activity))
        .route("/differences", get(results::differences))
        .route("/download", post(results::download))
        .route("/compare", post(results::compare))
        .route("/next", post(deciding::next))
        .route("/hold", post(deciding::hold))
        .route("/case", get(deciding::case))
        .route("/search", post(deciding::search))
        .route("/decide", post(deciding::decide))
        .route("/undo", post(deciding::undo))
        .route("/import", post(deciding::import))
        .route("/audit", get(deciding::audit).post(deciding::draw_sample));
    let shared = Arc::new(Shared { app: app.into(), runs, holds: Holds::default(), tiles });
    Router::new().nest("/api", api.layer(from_fn_with_state(shared.clone(), as_request))).with_state(shared)
}

async fn as_request(State(shared): With, mut request: Request, next: Next) -> Response {
    let app = {
        let mut app = shared.app.lock().unwrap_or_else(PoisonError::into_inner);
        *app = app.with_current_keys();
        app.clone()
    };
    request.extensions_mut().insert(app.clone());
    app.request(next.run(request)).await
}
