//! Keys and other variables, from the caller or from the environment.

use std::collections::HashMap;
use std::path::Path;

use anyhow::anyhow;
use secrecy::SecretString;

use crate::reader::read_text;
use crate::services::gateway::keep_secret;

/// Keys, by the names of their variables, such as `AMAP_API_KEY`. The default holds none.
#[derive(Clone, Default)]
pub struct Keys {
    variables: HashMap<String, String>,
}

impl Keys {
    /// These keys and one more. A blank value counts as unset.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl AsRef<str>) -> Self {
        let value = value.as_ref().trim();
        if !value.is_empty() {
            self.variables.insert(name.into(), value.into());
        }
        self
    }

    /// The process's variables, over those of `.env` in `folder`.
    pub(super) fn from_environment(folder: &Path) -> anyhow::Result<Self> {
        let path = folder.join(".env");
        // Python users often have a folder of this name.
        let text = if path.is_file() { read_text(&path)? } else { String::new() };
        let dotenv: Vec<_> = dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().map_err(|error| {
            // The parser's own message quotes the line, and with it a key.
            let line = match &error {
                dotenvy::Error::LineParse(bad, _) => text.find(bad.trim()).map(|start| line_at(&text, start)),
                _ => None,
            };
            let place = line.map_or_else(|| (&path).into(), |line| msg!("file-line", path, line));
            anyhow!(msg!("dotenv-unreadable", place))
        })?;
        let inherited =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Ok(dotenv.into_iter().chain(inherited).fold(Self::default(), |keys, (name, value)| keys.with(name, value)))
    }

    pub(crate) fn get(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().map(String::as_str)
    }

    /// A key, which from now on is kept out of the log and the database.
    pub(super) fn secret(&self, name: &str) -> Option<SecretString> {
        self.get(name).inspect(|secret| keep_secret(secret)).map(SecretString::from)
    }
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
