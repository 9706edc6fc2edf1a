//! Replies and errors, in the language of the request.

use axum::Json;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::app::redacted;
use crate::messages::{Locale, Message};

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

/// JSON whose messages are worded for the reader.
#[expect(clippy::unnecessary_wraps, reason = "it ends the handlers, which can fail")]
pub fn reply(value: impl Serialize) -> Result<Response, Problem> {
    Ok(locale().scope(|| Json(value).into_response()))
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
        (self.0, locale().show(self.1)).into_response()
    }
}
