//! Group-chat robots and JSON endpoints. A robot's URL is its password, so no error here shows it.

mod format;
#[cfg(test)]
mod tests;

use std::time::Duration;

use chrono::Utc;
use reqwest::Client;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::{Position, Url};

pub use self::format::Format;
use crate::domain::failure::FailureKind;
use crate::messages::Message;
use crate::services::gateway::{Fault, Network, NoReply, keep_secret, redact, redact_json, redacted, send};

const DEADLINE: Duration = Duration::from_secs(10);
const ATTEMPTS: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A run has ended by now, so it does not wait out a longer rate limit.
const MAX_WAIT: Duration = Duration::from_secs(10);

pub struct Notifier {
    http: Client,
    url: Url,
    secret: Option<SecretString>,
    format: Format,
}

impl Notifier {
    /// Without a `format`, the URL's host decides. `secret` signs messages to DingTalk and Feishu.
    pub fn new(
        network: &Network,
        url: &SecretString,
        secret: Option<SecretString>,
        format: Option<Format>,
    ) -> anyhow::Result<Self> {
        let url = Url::parse(url.expose_secret().trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| msg!("notifier-bad-url"))?;
        keep_url_secret(&url);
        Ok(Self {
            http: network.client(url.as_str())?,
            format: format.unwrap_or_else(|| Format::of_host(&url)),
            url,
            secret,
        })
    }

    /// A JSON endpoint gets `json`. A robot gets the first of `texts` whose words it does not refuse, cut if it is too long.
    pub async fn send(&self, texts: &[String], json: &Value) -> Result<(), Message> {
        let mut sent = Ok(());
        for text in texts {
            sent = self.post(text, json).await;
            if !matches!(sent, Err(Fault::Refused { kind: FailureKind::Moderation, .. })) {
                break;
            }
        }
        sent.map_err(|fault| redacted(fault.message().clone()))
    }

    async fn post(&self, text: &str, json: &Value) -> Result<(), Fault> {
        let mut url = self.url.clone();
        let mut body = self.format.body(&redact(text), json);
        redact_json(&mut body);
        if let Some(secret) = &self.secret {
            self.format.sign(&mut url, &mut body, secret.expose_secret(), Utc::now());
        }
        let mut attempt = 1;
        loop {
            let (read, may_repeat) = match send(self.http.post(url.clone()).json(&body), DEADLINE).await {
                Ok(reply) => (self.format.read(&reply), true),
                // After a time-out or a broken connection the message may have arrived, and would be shown twice.
                Err(NoReply { fault, connected }) => (Err(fault), !connected),
            };
            let Err(fault) = read else { return Ok(()) };
            let backoff = FIRST_BACKOFF * attempt;
            let wait = match &fault {
                Fault::Throttled { wait, .. } => Some(wait.unwrap_or(backoff)),
                Fault::Temporary { .. } => may_repeat.then_some(backoff),
                Fault::Refused { .. } => None,
            };
            match wait.filter(|&wait| attempt < ATTEMPTS && wait <= MAX_WAIT) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Err(fault),
            }
            attempt += 1;
        }
    }
}

/// Hides the URL, and also its tokens, which an endpoint may echo alone.
fn keep_url_secret(url: &Url) {
    keep_secret(url.as_str());
    let parts = url[Position::BeforePath..].split(['/', '?', '&', '=']).chain(url.password());
    // A short run of letters is a word of the path, such as `webhooks`.
    let is_token = |part: &&str| part.len() >= 16 || part.contains(|c: char| c.is_ascii_digit());
    parts.filter(is_token).for_each(keep_secret);
}
