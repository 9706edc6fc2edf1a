//! Keeps keys out of everything that is logged or stored.

use std::borrow::Cow;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use regex::Regex;
use serde_json::Value;

use crate::domain::text::pattern;
use crate::messages::Message;

/// Anything shorter is a placeholder, and blanking it would garble ordinary words.
const MIN_SECRET_BYTES: usize = 8;
/// A shorter secret of only letters or only digits can also be a word or a phone number in a reply.
const MIN_PLAIN_SECRET_BYTES: usize = 16;

/// Process-wide, because the log is: other crates' lines pass through it too. Longest first, as one may hold another.
static SECRETS: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// From now on, [`redact`] removes `secret`.
pub fn keep_secret(secret: &str) {
    if secret.len() >= MIN_SECRET_BYTES {
        keep(secret);
    }
}

/// The same for the password of any connection that is written in `text`, however short it is.
pub fn keep_passwords(text: &str) {
    passwords(text).for_each(keep);
}

/// Whether `text` is a connection with a password. A sentence such as `at 03:15 @shop` is none.
pub fn holds_password(text: &str) -> bool {
    passwords(text).any(|found| !found.starts_with(':') || text.contains("://") || !found.contains(' '))
}

/// Each password with the marks around it, as `:secret@` or `pwd=secret`. Alone, `postgres` would also be a word.
fn passwords(text: &str) -> impl Iterator<Item = &str> {
    static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
        let in_url = r"://[^:/\s]*(:.+@)";
        let without_scheme = r"[A-Za-z0-9_.-]{2}(:[^/\\](?:[^/]|/[^/])*@)[A-Za-z0-9\[(/]";
        let named = r#"((?i-u:password|passwd|pwd) *= *(?:'[^']+'|[^\s&;'"]+))"#;
        pattern(&[in_url, without_scheme, named].join("|"))
    });
    // Most settings have neither mark, which spares compiling the pattern.
    let found = text.contains(['@', '=']).then(|| PASSWORD.captures_iter(text)).into_iter().flatten();
    found.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
}

fn keep(secret: &str) {
    let mut secrets = SECRETS.write().unwrap_or_else(PoisonError::into_inner);
    if !secrets.iter().any(|known| known == secret) {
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
    fn a_password_is_found_in_each_way_to_write_a_connection() {
        for (text, password) in [
            ("postgres://crm:a/b@c d@host/crm", ":a/b@c d@"),
            ("jdbc:mysql://crm:/x@host", ":/x@"),
            ("crm:x1@10.0.0.7:5432/crm", ":x1@"),
            ("crm:x2@tcp(host)/crm", ":x2@"),
            ("host=db Password = 'x 3' dbname=crm", "Password = 'x 3'"),
            ("Server=db;PWD=x4;", "PWD=x4"),
        ] {
            assert_eq!((passwords(text).collect::<Vec<_>>(), holds_password(text)), (vec![password], true));
        }
        for text in
            ["postgres://crm@host/crm", r"C:\lists\a@2.csv", "C:/lists/a@2.csv", "at 03:15 @shop", "客户:甲@杭州"]
        {
            assert!(!holds_password(text), "{text}");
        }
    }

    #[test]
    fn a_reply_loses_echoed_keys_and_keeps_facts_that_equal_a_weak_password() {
        keep_secret("sk-echo/5e1d07");
        keep_secret("70007000");
        let body = br#"{"a": ["sk-echo\/5e1d07", "is \u0073k-echo/5e1d07"], "tel": "0571-70007000"}"#;
        let expected = r#"{"a":["[redacted]","is [redacted]"],"tel":"0571-70007000"}"#;
        assert_eq!(String::from_utf8(redact_reply(body.to_vec())).unwrap(), expected);
    }
}
