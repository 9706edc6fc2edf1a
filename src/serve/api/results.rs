//! Reading and downloading what a list or census holds.

use axum::extract::Query;
use axum::{Extension, Json};
use serde::Deserialize;

use super::{Answer, Current, Named};
use crate::app::browse::{FileSide, Filter, RowQuery, Scope, Wanted};
use crate::serve::reply::{locale, reply, workbook};

pub async fn overview(Extension(app): Current, Query(named): Query<Named>) -> Answer {
    reply(app.browse_overview(&named.scope).await?)
}

#[derive(Deserialize)]
pub struct RowsWanted {
    scope: Scope,
    #[serde(flatten)]
    query: RowQuery,
}

pub async fn rows(Extension(app): Current, Json(wanted): Json<RowsWanted>) -> Answer {
    reply(app.browse_rows(&wanted.scope, &wanted.query).await?)
}

#[derive(Deserialize)]
pub struct FiguresWanted {
    scope: Scope,
    filter: Filter,
}

pub async fn figures(Extension(app): Current, Json(wanted): Json<FiguresWanted>) -> Answer {
    reply(app.browse_figures(&wanted.scope, &wanted.filter).await?)
}

pub async fn changes(Extension(app): Current, Query(named): Query<Named>) -> Answer {
    reply(app.browse_changes(&named.scope, named.page).await?)
}

pub async fn activity(Extension(app): Current, Query(named): Query<Named>) -> Answer {
    reply(app.browse_activity(&named.scope).await?)
}

pub async fn differences(Extension(app): Current, Query(named): Query<Named>) -> Answer {
    reply(app.browse_differences(named.scope.name(), named.field.as_deref(), named.page).await?)
}

#[derive(Deserialize)]
pub struct DownloadWanted {
    scope: Scope,
    wanted: Wanted,
}

pub async fn download(Extension(app): Current, Json(DownloadWanted { scope, wanted }): Json<DownloadWanted>) -> Answer {
    workbook(app.download(&scope, wanted, locale()).await?)
}

pub async fn compare(Extension(app): Current, Json(sides): Json<Vec<FileSide>>) -> Answer {
    workbook(app.download_comparison(sides, locale()).await?)
}
