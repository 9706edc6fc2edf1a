//! One request and the reading of its reply. Clients classify; the gateway schedules.

use std::error::Error;
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::secrets::redact_reply;
use crate::domain::failure::{Failure, FailureKind, Stage};
use crate::messages::Message;

/// No honest reply of these services comes near this, unpacked.
const LARGEST_REPLY: usize = 4 << 20;

/// A question to a service.
pub trait Exchange: Sync {
    /// What the reply means. This, not the raw body, is what gets cached.
    type Answer: Serialize + DeserializeOwned + Send;

    fn stage(&self) -> Stage;

    fn request(&self, http: &Client) -> RequestBuilder;

    fn read(&self, reply: &Reply) -> Result<Self::Answer, Fault>;

    /// Everything that determines the answer, and no secret. `None` is never cached.
    fn cache_key(&self) -> Option<String>;

    /// The question in one line, for the trace.
    fn describe(&self) -> Message;

    /// The answer in a few words, for the trace.
    fn describe_answer(&self, answer: &Self::Answer) -> Message;

    fn is_worth_caching(&self, _answer: &Self::Answer) -> bool {
        true
    }

    /// The cheapest harmless request whose reply [`read`](Self::read) understands.
    fn probe(&self, _http: &Client) -> Option<RequestBuilder> {
        None
    }

    /// Runs before each attempt, and never for a cached answer. Its value is dropped once the reply has been read.
    fn admit(&self) -> impl Future<Output = Result<impl Send, Failure>> + Send {
        std::future::ready(Ok(()))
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
    Passing { kind: FailureKind, message: Message },
    /// Too fast. Slows the whole gateway, and costs the row no attempt.
    Throttled { wait: Option<Duration>, message: Message },
    /// The service answered, and said no. The kind decides whether that ends the row or closes the gateway.
    Refused { kind: FailureKind, message: Message, retries: u32 },
}

impl Fault {
    pub fn passing(kind: FailureKind, message: impl Into<Message>) -> Self {
        Self::Passing { kind, message: message.into() }
    }

    /// A refusal that is not worth repeating.
    pub fn refused(kind: FailureKind, message: impl Into<Message>) -> Self {
        Self::Refused { kind, message: message.into(), retries: 0 }
    }

    pub fn message(&self) -> &Message {
        let (Self::Passing { message, .. } | Self::Throttled { message, .. } | Self::Refused { message, .. }) = self;
        message
    }
}

impl Reply {
    /// The body as JSON. A blank or cut body is a passing fault.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        serde_json::from_slice(&self.body).map_err(|error| {
            // The error's own text can quote the body, which may hold a key.
            let problem = if error.is_eof() { "is blank or cut short" } else { "is not the JSON that was expected" };
            Fault::passing(FailureKind::BadReply, format!("the reply {problem} ({} bytes)", self.body.len()))
        })
    }

    /// The wait that the headers ask for.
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
        let message = format!("HTTP {} {detail}", self.status).trim_end().to_owned();
        match self.status {
            429 => Fault::Throttled { wait: self.retry_after(), message: message.into() },
            408 | 409 | 500.. => Fault::passing(FailureKind::Server, message),
            402 => Fault::refused(FailureKind::Quota, message),
            401 | 403 | 407 => Fault::refused(FailureKind::Setup, format!("{message}; check the key and any proxy")),
            300..=399 | 404 | 405 => Fault::refused(FailureKind::Setup, format!("{message}; check the base URL")),
            413 => Fault::refused(FailureKind::TooLarge, message),
            _ => Fault::refused(FailureKind::Rejected, message),
        }
    }
}

/// The client that all gateways share. It follows no redirect, because Amap's key would travel along.
pub fn http_client() -> reqwest::Result<Client> {
    Client::builder()
        .user_agent(concat!("enrich/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .build()
}

pub async fn send(request: RequestBuilder, deadline: Duration) -> Result<Reply, Fault> {
    let whole = async {
        let mut response = request.send().await.map_err(transport_fault)?;
        let headers = std::mem::take(response.headers_mut());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_fault)? {
            if body.len() + chunk.len() > LARGEST_REPLY {
                let message = format!("the reply is larger than {} MB", LARGEST_REPLY >> 20);
                return Err(Fault::Refused { kind: FailureKind::BadReply, message: message.into(), retries: 1 });
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply { status: response.status().as_u16(), headers, body: redact_reply(body) })
    };
    tokio::time::timeout(deadline, whole).await.unwrap_or_else(|_| {
        Err(Fault::passing(FailureKind::Timeout, format!("no whole reply in {}", humantime::format_duration(deadline))))
    })
}

fn transport_fault(error: reqwest::Error) -> Fault {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    if error.is_builder() {
        Fault::refused(FailureKind::Setup, format!("{message}; check the key and the base URL for stray characters"))
    } else if error.is_timeout() {
        Fault::passing(FailureKind::Timeout, message)
    } else {
        Fault::passing(FailureKind::Network, message)
    }
}
