//! Giving a running server its Amap key.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::{App, Keys};
use crate::reader::read_text;

const VARIABLE: &str = "AMAP_API_KEY";

impl App {
    /// This app with the keys that `.env` holds now.
    pub(crate) fn with_current_keys(&self) -> Self {
        self.keys.reloaded().map_or_else(|| self.clone(), |keys| self.with_keys(keys))
    }

    fn with_keys(&self, keys: Keys) -> Self {
        Self { keys: keys.into(), clients: Arc::default(), ..self.clone() }
    }

    /// Where places come from: `file`, `amap`, or `none` for want of a key.
    pub(crate) fn source_kind(&self) -> &'static str {
        match self.keys.get(VARIABLE) {
            _ if self.settings.places.is_some() => "file",
            Some(_) => "amap",
            None => "none",
        }
    }

    /// Tries a key with one search, and if Amap takes it, saves it in `.env`.
    pub(crate) async fn save_amap_key(&self, key: &str) -> anyhow::Result<()> {
        let key = key.trim();
        ensure!(
            (1..=128).contains(&key.len()) && key.bytes().all(|it| it.is_ascii_alphanumeric()),
            msg!("serve-key-malformed")
        );
        // The environment would win over the file.
        ensure!(std::env::var(VARIABLE).unwrap_or_default().trim().is_empty(), msg!("serve-key-in-environment"));
        let path = &self.keys.file().context(msg!("serve-key-in-environment"))?;

        let app = self.with_keys((*self.keys).clone().with(VARIABLE, key));
        let app = app.with(|settings| settings.reset(&["model", "research"]));
        let clients = app.clients_for_checking(self.storage_if_any().await?.as_ref())?;
        let checked = clients.amap.as_ref().context(msg!("serve-key-not-needed"))?.check_search().await;
        clients.meters.settle().await?;
        checked?;

        let text = if path.is_file() { read_text(path)? } else { String::new() };
        let is_key = |line: &&str| line.split('=').next().and_then(|it| it.split_whitespace().last()) == Some(VARIABLE);
        let (ours, mut lines) = (format!("{VARIABLE}={key}"), text.lines().collect::<Vec<_>>());
        let at = lines.iter().position(is_key).unwrap_or(lines.len());
        lines.retain(|line| !is_key(line));
        lines.insert(at, &ours);
        let write = || {
            // A link keeps pointing at its file. A new file can be read by its owner alone.
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            writeln!(file, "{}", lines.join("\n"))?;
            if let Ok(existing) = path.metadata() {
                file.as_file().set_permissions(existing.permissions())?;
            }
            file.persist(&path).map(drop).map_err(|failed| failed.error)
        };
        write().with_context(|| msg!("output-cannot-write", name = path))
    }
}
