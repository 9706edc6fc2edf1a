//! Keys and other variables, from the caller or from the environment.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use secrecy::SecretString;

use crate::reader::read_text;
use crate::services::gateway::{keep_passwords, keep_secret};

/// Keys, by the names of their variables, such as `AMAP_API_KEY`. The default holds none.
#[derive(Clone, Default)]
pub struct Keys {
    variables: HashMap<String, String>,
    /// The folder whose `.env` was read, or would have been.
    folder: Option<PathBuf>,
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
        Ok(Self { folder: Some(folder.into()), ..Self::under_environment(dotenv) })
    }

    /// `None` unless `.env` has changed since these were read, and can be read now.
    pub(super) fn reloaded(&self) -> Option<Self> {
        Self::from_environment(self.folder.as_ref()?).ok().filter(|now| now.variables != self.variables)
    }

    /// Where `.env` is, or would be.
    pub(super) fn file(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(".env"))
    }

    /// The same, without the lines of `.env` that cannot be read.
    pub(super) fn salvage(folder: &Path) -> Self {
        let text = read_text(&folder.join(".env")).unwrap_or_default();
        Self::under_environment(text.lines().filter_map(|line| dotenvy::from_read_iter(line.as_bytes()).next()?.ok()))
    }

    fn under_environment(dotenv: impl IntoIterator<Item = (String, String)>) -> Self {
        let inherited =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        dotenv.into_iter().chain(inherited).fold(Self::default(), |keys, (name, value)| keys.with(name, value))
    }

    /// Where the databases of one system user keep what they share. `None` if no variable names it.
    pub(super) fn data_folder(&self) -> Option<PathBuf> {
        let folder = |name| self.get(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let in_home = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
        let own = folder(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_DATA_HOME" });
        Some(own.or_else(|| Some(folder("HOME")?.join(in_home)))?.join("enrich"))
    }

    /// From now on, the password of any connection that is written in `text` is kept out of the log.
    pub(crate) fn hide_passwords(text: &str) {
        keep_passwords(text);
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
