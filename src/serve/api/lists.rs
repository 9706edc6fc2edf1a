//! The first screen, the key, uploads and runs.

use std::net::SocketAddr;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Context;
use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::{Extension, Json};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::json;
use tokio::io::AsyncWriteExt;

use super::{Answer, Current, Named, With};
use crate::app::browse::{Choices, Job, Proposal, Scope, Upload, wording};
use crate::app::decide::is_sheet;
use crate::serve::guard::is_local;
use crate::serve::reply::{Problem, locale, reply, worded};

const UPLOAD_MEGABYTES: u64 = 100;

pub async fn setup(State(shared): With) -> Answer {
    reply(json!({ "wording": wording(), "tiles": shared.tiles, "upload_megabytes": UPLOAD_MEGABYTES }))
}

pub async fn home(
    State(shared): With,
    Extension(app): Current,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
) -> Answer {
    let (lists, censuses) = (shared.runs.lists(&app, None).await?, app.census_states().await?);
    let (quota, source, is_local) = (app.monthly_quota().await?, app.source_kind(), is_local(peer, &headers));
    reply(worded(
        || json!({ "lists": lists, "censuses": censuses, "quota": quota, "source": source, "is_local": is_local }),
    ))
}

pub async fn key(
    Extension(app): Current,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Json(key): Json<String>,
) -> Answer {
    if !is_local(peer, &headers) {
        return Err(Problem(StatusCode::FORBIDDEN, msg!("page-key-elsewhere")));
    }
    reply(app.save_amap_key(&key).await?)
}

pub async fn list(State(shared): With, Extension(app): Current, Query(named): Query<Named>) -> Answer {
    let name = named.scope.name();
    reply(shared.runs.lists(&app, Some(name)).await?.pop().context(msg!("serve-unknown", name))?)
}

pub async fn census(Extension(app): Current, Query(named): Query<Named>) -> Answer {
    let name = named.scope.name();
    let found = app.census_states().await?.into_iter().find(|census| census.name == name);
    reply(found.context(msg!("serve-unknown", name))?)
}

#[derive(Deserialize)]
pub struct File {
    name: String,
    /// In milliseconds since 1970. An old decision sheet is judged by it.
    modified: Option<u64>,
}

pub async fn upload(Extension(app): Current, Query(file): Query<File>, body: Body) -> Answer {
    let upload = app.new_upload(&file.name).await?;
    if let Err(problem) = receive(body, &upload, file.modified).await {
        upload.discard().await;
        return Err(problem);
    }
    let path = upload.path();
    let is_sheet = tokio::task::spawn_blocking(move || is_sheet(&path)).await.unwrap_or_default();
    reply(json!({ "id": upload.id, "is_sheet": is_sheet }))
}

/// Streams the body to disk, up to the limit.
async fn receive(body: Body, upload: &Upload, modified: Option<u64>) -> Result<(), Problem> {
    let mut file = tokio::fs::File::create_new(upload.path()).await.context(msg!("serve-cannot-keep"))?;
    let (declared, mut received, mut chunks) = (body.size_hint().lower(), 0, body.into_data_stream());
    while declared.max(received) <= UPLOAD_MEGABYTES << 20 {
        let Some(chunk) = chunks.next().await else {
            file.flush().await.context(msg!("serve-cannot-keep"))?;
            let time = modified.and_then(|time| UNIX_EPOCH.checked_add(Duration::from_millis(time)));
            if let Some(time) = time.filter(|time| time.elapsed().is_ok()) {
                file.into_std().await.set_modified(time).context(msg!("serve-cannot-keep"))?;
            }
            return Ok(upload.save().await?);
        };
        let chunk = chunk.context(msg!("serve-upload-broken"))?;
        received += chunk.len() as u64;
        file.write_all(&chunk).await.context(msg!("serve-cannot-keep"))?;
    }
    Err(Problem(StatusCode::PAYLOAD_TOO_LARGE, msg!("page-too-large", megabytes = UPLOAD_MEGABYTES)))
}

pub async fn sample(Extension(app): Current) -> Answer {
    reply(app.sample_upload(&locale().show(msg!("serve-sample-name"))).await?.id)
}

pub async fn contents(Extension(app): Current, Json((upload, choices)): Json<(String, Choices)>) -> Answer {
    reply(app.contents(&upload, &choices).await?)
}

pub async fn preview(Extension(app): Current, Json(proposal): Json<Proposal>) -> Answer {
    reply(Box::pin(app.preview(proposal)).await?)
}

/// Takes the job that `/preview` gave.
pub async fn run(State(shared): With, Extension(app): Current, Json(job): Json<Job>) -> Answer {
    reply(shared.runs.start(&app, job).await?)
}

#[derive(Deserialize)]
pub struct Continuation {
    list: String,
    #[serde(default)]
    retry_failed: bool,
}

pub async fn carry_on(State(shared): With, Extension(app): Current, Json(wanted): Json<Continuation>) -> Answer {
    reply(shared.runs.start(&app, app.job_to_continue(&wanted.list, wanted.retry_failed).await?).await?)
}

pub async fn stop(State(shared): With, Json(scope): Json<Scope>) -> Answer {
    shared.runs.stop(scope.name());
    reply(())
}
