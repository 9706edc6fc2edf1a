//! What each kind of robot takes, and what its replies mean.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chrono::{DateTime, Utc};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use url::Url;

use crate::domain::failure::FailureKind;
use crate::domain::privacy::safe_error;
use crate::services::gateway::{Fault, Reply, redact};

/// Bytes of text that WeCom takes.
const WECOM_BYTES: usize = 2048;
/// Slack advises 4,000 characters. DingTalk and Feishu take a body of 20,000 bytes, which JSON escapes cannot reach.
const OTHER_BYTES: usize = 4000;
const CUT_MARK: char = '…';

/// The form of a notification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// The run's summary with its events.
    Json,
    /// A DingTalk robot.
    Dingtalk,
    /// A WeCom robot.
    Wecom,
    /// A Feishu or Lark robot.
    Feishu,
    /// A Slack webhook.
    Slack,
}

impl Format {
    pub(super) fn of_host(url: &Url) -> Self {
        match url.host_str().unwrap_or_default() {
            "oapi.dingtalk.com" | "oapi.dingtalk.io" => Self::Dingtalk,
            "qyapi.weixin.qq.com" => Self::Wecom,
            "open.feishu.cn" | "open.larksuite.com" | "open.larkoffice.com" => Self::Feishu,
            "hooks.slack.com" => Self::Slack,
            _ => Self::Json,
        }
    }

    pub(super) fn body(self, text: &str, json: &Value) -> Value {
        let text = self.plain_text(text);
        match self {
            Self::Json => json.clone(),
            Self::Dingtalk | Self::Wecom => json!({"msgtype": "text", "text": {"content": text}}),
            Self::Feishu => json!({"msg_type": "text", "content": {"text": text}}),
            Self::Slack => json!({"text": text, "mrkdwn": false}),
        }
    }

    /// `text` with nothing that could mention a person, cut to the size limit between two characters or escapes.
    fn plain_text(self, text: &str) -> String {
        let limit = if self == Self::Wecom { WECOM_BYTES } else { OTHER_BYTES };
        let mut plain = String::new();
        let mut cut_at = 0;
        for letter in text.chars() {
            match (self, letter) {
                (Self::Slack, '&') => plain.push_str("&amp;"),
                (Self::Slack, '<') => plain.push_str("&lt;"),
                (Self::Slack, '>') => plain.push_str("&gt;"),
                (_, '<') => plain.push('＜'),
                (_, '>') => plain.push('＞'),
                (_, '@') => plain.push('＠'),
                _ if letter.is_control() && letter != '\n' => plain.push(' '),
                _ => plain.push(letter),
            }
            if plain.len() > limit {
                plain.truncate(cut_at);
                plain.push(CUT_MARK);
                break;
            } else if plain.len() + CUT_MARK.len_utf8() <= limit {
                cut_at = plain.len();
            }
        }
        plain
    }

    pub(super) fn sign(self, url: &mut Url, body: &mut Value, secret: &str, now: DateTime<Utc>) {
        match self {
            Self::Dingtalk => {
                let timestamp = now.timestamp_millis().to_string();
                let sign = signature(secret, &format!("{timestamp}\n{secret}"));
                // A URL that was copied from a working request has an old pair of these.
                let mut others: Vec<_> = url.query_pairs().into_owned().collect();
                others.retain(|(name, _)| name != "timestamp" && name != "sign");
                url.query_pairs_mut()
                    .clear()
                    .extend_pairs(others)
                    .append_pair("timestamp", &timestamp)
                    .append_pair("sign", &sign);
            }
            Self::Feishu => {
                let timestamp = now.timestamp().to_string();
                body["sign"] = signature(&format!("{timestamp}\n{secret}"), "").into();
                body["timestamp"] = timestamp.into();
            }
            Self::Json | Self::Wecom | Self::Slack => {}
        }
    }

    /// The three Chinese robots report errors under HTTP 200, so only their code 0 is a success.
    pub(super) fn read(self, reply: &Reply) -> Result<(), Fault> {
        let is_2xx = (200..300).contains(&reply.status);
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let fields = match self {
            Self::Json | Self::Slack if !is_2xx => return Err(fault_by_status(reply)),
            Self::Slack if reply.body.trim_ascii_start().starts_with(b"<") => return Err(unconfirmed()),
            Self::Json | Self::Slack => return refusal_in(&body).map_or(Ok(()), Err),
            Self::Dingtalk | Self::Wecom => ["errcode", "errmsg"],
            Self::Feishu => ["code", "msg"],
        };
        let [code, words] = fields.map(|field| &body[field]);
        match number(code) {
            Some(0) if is_2xx => Ok(()),
            None if is_2xx => Err(unconfirmed()),
            None | Some(0) => Err(fault_by_status(reply)),
            Some(code) => Err(fault_by_code(code, words.as_str().unwrap_or_default())),
        }
    }
}

fn number(code: &Value) -> Option<i64> {
    code.as_i64().or_else(|| code.as_str()?.parse().ok())
}

fn unconfirmed() -> Fault {
    Fault::refused(FailureKind::BadReply, msg!("notifier-no-confirmation"))
}

/// An endpoint of unknown kind may be a robot behind a relay, which says no under HTTP 200.
fn refusal_in(body: &Value) -> Option<Fault> {
    // Many endpoints repeat the HTTP status as their `code`, or have 1 for a success.
    let code = number(&body["errcode"]).filter(|code| *code != 0).or(number(&body["code"]).filter(|code| *code >= 400));
    let words = body["errmsg"].as_str().or(body["msg"].as_str()).unwrap_or_default();
    let says_no = body["ok"] == false || body["success"] == false;
    code.map(|code| fault_by_code(code, words)).or_else(|| says_no.then(unconfirmed))
}

/// The body is not quoted, because an error page often repeats the URL.
fn fault_by_status(reply: &Reply) -> Fault {
    match reply.fault_by_status("") {
        Fault::Refused { kind, .. } => Fault::refused(kind, reply.status_line("").and(msg!("notifier-check-url"))),
        temporary => temporary,
    }
}

/// The robots' codes do not overlap. One code can have several meanings, which its words tell apart.
fn fault_by_code(code: i64, words: &str) -> Fault {
    let message = msg!("notifier-refused", code, words = safe_error(&redact(words)));
    let says = |part| words.to_lowercase().contains(part);
    let remedy = match code {
        -1 => return Fault::temporary(FailureKind::Server, message),
        430_101..=430_104 => return Fault::refused(FailureKind::Moderation, message),
        11_232 => return Fault::Throttled { wait: None, message },
        9499 if says("too many") => return Fault::Throttled { wait: None, message },
        // These limits last for minutes.
        410_100 | 660_026 | 130_101 | 45_009 => msg!("notifier-too-many"),
        310_000 if says("keyword") || says("关键词") => msg!("notifier-check-keyword"),
        310_000 if says("whitelist") || says("白名单") => msg!("notifier-check-address"),
        310_000 | 19_021 => msg!("notifier-check-secret"),
        19_024 => msg!("notifier-check-keyword"),
        19_022 => msg!("notifier-check-address"),
        _ => msg!("notifier-check-url"),
    };
    Fault::refused(FailureKind::Setup, message.and(remedy))
}

fn signature(key: &str, text: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    STANDARD.encode(mac.chain_update(text).finalize().into_bytes())
}
