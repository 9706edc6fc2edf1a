//! Keeps keys out of everything that is logged or stored.

use std::borrow::Cow;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use serde_json::Value;

use crate::messages::Message;

/// Anything shorter is a placeholder, and blanking it would garble ordinary words.
const MIN_SECRET_BYTES: usize = 8;
/// A shorter secret of only letters or only digits can also be a word or a phone number in a reply.
const MIN_PLAIN_SECRET_BYTES: usize = 16;

/// Process-wide, because the log is: other crates' lines pass through it too. Longest first, as one may hold another.
static SECRETS: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// From now on, [`redact`] removes `secret`.
pub fn keep_secret(secret: &str) {
    let mut secrets = SECRETS.write().unwrap_or_else(PoisonError::into_inner);
    if secret.len() >= MIN_SECRET_BYTES && !secrets.iter().any(|known| known == secret) {
        secrets.push(secret.to_owned());
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }
}

/// `text` without any known secret.
pub fn redact(text: &str) -> Cow<'_, str> {
    redact_if(text, |_| true)
}

/// The same for the outside text in a message.
pub fn redacted(message: Message) -> Message {
    message.map_text(&|text| redact(text).into())
}

fn secrets() -> RwLockReadGuard<'static, Vec<String>> {
    SECRETS.read().unwrap_or_else(PoisonError::into_inner)
}

fn redact_if(text: &str, applies: fn(&str) -> bool) -> Cow<'_, str> {
    secrets().iter().filter(|secret| applies(secret)).fold(Cow::Borrowed(text), |text, secret| {
        if text.contains(secret) { Cow::Owned(text.replace(secret, "[redacted]")) } else { text }
    })
}

/// Removes the secrets that cannot be mistaken for facts.
fn redact_keys(text: &str) -> Cow<'_, str> {
    redact_if(text, |secret| {
        let is_plain = secret.bytes().all(|c| c.is_ascii_digit()) || secret.bytes().all(|c| c.is_ascii_alphabetic());
        !is_plain || secret.len() >= MIN_PLAIN_SECRET_BYTES
    })
}

/// Removes keys from the strings in `value`, and says whether there were any.
pub fn redact_json(value: &mut Value) -> bool {
    let each = |found: bool, value| found | redact_json(value);
    match value {
        Value::Array(items) => items.iter_mut().fold(false, each),
        Value::Object(fields) => fields.values_mut().fold(false, each),
        Value::String(text) => {
            let Cow::Owned(redacted) = redact_keys(text) else { return false };
            *text = redacted;
            true
        }
        _ => false,
    }
}

/// A JSON reply without the keys that it echoes, even in escaped form. Most replies need no parsing for that.
pub(super) fn redact_reply(body: Vec<u8>) -> Vec<u8> {
    let holds = |part: &str| memchr::memmem::find(&body, part.as_bytes()).is_some();
    let may_hold_key = holds(r"\u00") || holds(r"\/") || secrets().iter().any(|secret| holds(secret));
    let parsed = may_hold_key.then(|| serde_json::from_slice(&body).ok()).flatten();
    parsed.and_then(|mut value| redact_json(&mut value).then(|| value.to_string().into())).unwrap_or(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_loses_echoed_keys_and_keeps_facts_that_equal_a_weak_password() {
        keep_secret("sk-echo/5e1d07");
        keep_secret("70007000");
        let body = br#"{"a": ["sk-echo\/5e1d07", "is \u0073k-echo/5e1d07"], "tel": "0571-70007000"}"#;
        let expected = r#"{"a":["[redacted]","is [redacted]"],"tel":"0571-70007000"}"#;
        assert_eq!(String::from_utf8(redact_reply(body.to_vec())).unwrap(), expected);
    }
}
