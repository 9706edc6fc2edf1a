//! Keeps keys out of everything that is logged or stored.

use std::borrow::Cow;
use std::sync::{PoisonError, RwLock};

/// Anything shorter is a placeholder, and blanking it would garble ordinary words.
const SHORTEST_SECRET: usize = 8;

/// Process-wide, because the log is: other crates' lines pass through it too.
static SECRETS: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// From now on, [`redact`] removes `secret`.
pub fn keep_secret(secret: &str) {
    let mut secrets = SECRETS.write().unwrap_or_else(PoisonError::into_inner);
    if secret.len() >= SHORTEST_SECRET && !secrets.iter().any(|known| known == secret) {
        secrets.push(secret.to_owned());
    }
}

/// `text` without any known secret.
pub fn redact(text: &str) -> Cow<'_, str> {
    let secrets = SECRETS.read().unwrap_or_else(PoisonError::into_inner);
    secrets.iter().fold(Cow::Borrowed(text), |text, secret| {
        if text.contains(secret) { Cow::Owned(text.replace(secret, "[redacted]")) } else { text }
    })
}
