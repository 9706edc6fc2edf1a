//! Replies and errors, in the language of the request.

use axum::Json;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::app::browse::Download;
use crate::app::redacted;
use crate::messages::{Audience, Locale, Message};

const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const MAX_NOTES: usize = 30;

tokio::task_local! {
    static LOCALE: Locale;
}

/// Runs a request's handler for a reader of the language that it lists first.
pub fn for_reader<Work: Future>(headers: &HeaderMap, work: Work) -> impl Future<Output = Work::Output> + use<Work> {
    let languages = headers.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
    LOCALE.scope(Locale::of_tag(languages.unwrap_or_default()), work)
}

pub fn locale() -> Locale {
    LOCALE.try_with(|locale| *locale).unwrap_or_default()
}

/// Messages that `render` shows are worded for the reader.
pub fn worded<T>(render: impl FnOnce() -> T) -> T {
    Audience::Page.scope(|| locale().scope(render))
}

/// Logs a message of which the page gets another wording, since that may send its reader to whoever reads the log.
pub fn log_if_reworded(message: &Message) {
    if Audience::Page.scope(|| message.to_string()) != message.to_string() {
        tracing::warn!("{message}");
    }
}

/// JSON whose messages are worded for the reader.
#[expect(clippy::unnecessary_wraps, reason = "it ends the handlers, which can fail")]
pub fn reply(value: impl Serialize) -> Result<Response, Problem> {
    Ok(worded(|| Json(value).into_response()))
}

/// A workbook. Its notes go in a header, as a query string.
#[expect(clippy::unnecessary_wraps, reason = "it ends the handlers, which can fail")]
pub fn workbook(Download { bytes, notes }: Download) -> Result<Response, Problem> {
    let notes = worded(|| notes.iter().take(MAX_NOTES).map(|note| ("note", note.to_string())).collect::<Vec<_>>());
    let notes = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(notes).finish();
    Ok(([("content-type", WORKBOOK), ("enrich-notes", &notes)], bytes).into_response())
}

/// Why a request was not carried out. It is sent as plain text, which the page shows as it is.
pub struct Problem(pub StatusCode, pub Message);

impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Self(StatusCode::UNPROCESSABLE_ENTITY, redacted(Message::of(error)))
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        log_if_reworded(&self.1);
        (self.0, worded(|| self.1.to_string())).into_response()
    }
}
