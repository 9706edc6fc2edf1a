//! One request and the reading of its reply. Clients classify; the gateway schedules.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

use tokio::time::Instant;

use super::context::Context;
use super::doubts::Doubt;
use crate::domain::failure::{Failure, FailureKind, Stage};
use crate::messages::Message;

/// One call to a service.
pub trait Exchange: Sync {
    /// What the reply means. This, not the raw body, is what gets cached.
    type Answer: Serialize + DeserializeOwned + Send;

    fn stage(&self) -> Stage;

    fn request(&self, http: &Client) -> RequestBuilder;

    fn read(&self, reply: &Reply) -> Result<Self::Answer, Fault>;

    /// Everything that determines the answer, and no secret. `None` is never cached.
    fn cache_key(&self) -> Option<String>;

    /// The request in one line, for the trace.
    fn describe(&self) -> Message;

    /// The answer in a few words, for the trace.
    fn describe_answer(&self, answer: &Self::Answer) -> Message;

    fn is_worth_caching(&self, _answer: &Self::Answer) -> bool {
        true
    }

    /// Sees each answer that comes from the service, and may doubt it.
    fn doubt(&self, _answer: &Self::Answer, _sent_at: Instant, _context: &Context) -> Option<Arc<Doubt>> {
        None
    }

    /// The cheapest harmless request whose reply [`read`](Self::read) understands.
    fn probe(&self, _http: &Client) -> Option<RequestBuilder> {
        None
    }

    /// Runs before each attempt, and never for a cached answer. Its value is dropped once the reply has been read.
    fn admit(&self) -> impl Future<Output = Result<impl Send, Failure>> + Send {
        std::future::ready(Ok(()))
    }

    /// Runs when the service may have done the work of an attempt, but no reply came.
    fn note_lost_reply(&self) {}

    /// Whether the call is known to need the separate quota for places abroad.
    fn is_abroad(&self) -> bool {
        false
    }

    /// For a server that the user runs: what to do when it takes no connection. The gateway then gives up sooner.
    fn how_to_start_server(&self) -> Option<Message> {
        None
    }
}

/// An HTTP reply, read whole.
#[derive(Debug, Default)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// Why a reply is not an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The service did not answer properly. Retried; if nothing else comes, it is an outage.
    Temporary { kind: FailureKind, message: Message },
    /// Too fast. Slows the whole gateway, and costs the row no attempt unless it is a 503.
    Throttled { wait: Option<Duration>, message: Message },
    /// The service answered, and said no. The kind decides whether that ends the row or closes the gateway.
    Refused { kind: FailureKind, message: Message, retries: u32 },
}

impl Fault {
    pub fn temporary(kind: FailureKind, message: impl Into<Message>) -> Self {
        Self::Temporary { kind, message: message.into() }
    }

    /// A refusal that is not worth repeating.
    pub fn refused(kind: FailureKind, message: impl Into<Message>) -> Self {
        Self::Refused { kind, message: message.into(), retries: 0 }
    }

    pub fn message(&self) -> &Message {
        let (Self::Temporary { message, .. } | Self::Throttled { message, .. } | Self::Refused { message, .. }) = self;
        message
    }
}

impl Reply {
    /// The body as JSON. A blank or cut body is a temporary fault.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        serde_json::from_slice(&self.body).map_err(|error| {
            // The error's own text can quote the body, which may hold a key.
            let bytes = self.body.len();
            let message =
                if error.is_eof() { msg!("call-reply-cut", bytes) } else { msg!("call-reply-not-json", bytes) };
            Fault::temporary(FailureKind::BadReply, message)
        })
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let header = |name: &str| Some(self.headers.get(name)?.to_str().ok()?.trim());
        let span = |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
        let until = |text: &str| (DateTime::parse_from_rfc2822(text).ok()?.to_utc() - Utc::now()).to_std().ok();
        header("retry-after-ms")
            .and_then(|text| span(text, 0.001))
            .or_else(|| header("retry-after").and_then(|text| span(text, 1.0).or_else(|| until(text))))
    }

    /// The status, followed by the service's own words.
    pub fn status_line(&self, detail: &str) -> Message {
        format!("HTTP {} {detail}", self.status).trim_end().into()
    }

    /// What an HTTP status other than 2xx means when the service gives it no meaning of its own.
    pub fn fault_by_status(&self, detail: &str) -> Fault {
        let message = self.status_line(detail);
        match (self.status, self.retry_after()) {
            (429, wait) | (503, wait @ Some(_)) => Fault::Throttled { wait, message },
            (408 | 409 | 500.., _) => Fault::temporary(FailureKind::Server, message),
            (402, _) => Fault::refused(FailureKind::Quota, message),
            (401 | 403 | 407, _) => Fault::refused(FailureKind::Setup, message.and(msg!("call-check-key"))),
            (300..=399 | 404 | 405, _) => Fault::refused(FailureKind::Setup, message.and(msg!("call-check-url"))),
            (413, _) => Fault::refused(FailureKind::TooLarge, message),
            _ => Fault::refused(FailureKind::Rejected, message),
        }
    }
}
