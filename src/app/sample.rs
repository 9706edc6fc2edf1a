//! The sample list and places, which are part of the binary so that an installed copy can run with no key.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;

use super::App;
use crate::sources::local_source_name;

pub const SAMPLE_LIST: &str = include_str!("../../fixtures/keywords.csv");
const SAMPLE_PLACES: &str = include_str!("../../fixtures/places.csv");
/// The page's name for the sample's places. It is unlikely to be that of a user's own file.
const PLACES_NAME: &str = "enrich-sample";

/// What became of one of the files of a first run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Written,
    /// It was there already.
    Kept,
    /// A list or places of the user's own have its name, so the sample cannot be run here.
    Taken,
}

/// Writes the files of a first run into `folder`.
pub fn init(folder: &Path) -> anyhow::Result<Vec<(&'static str, Outcome)>> {
    // Excel takes a CSV for UTF-8 only if it begins with a byte-order mark.
    let for_excel = |text: &str| format!("\u{feff}{text}");
    let files = [
        ("keywords.csv", for_excel(SAMPLE_LIST)),
        ("places.csv", for_excel(SAMPLE_PLACES)),
        ("enrich.toml", include_str!("../../enrich.example.toml").into()),
        (".env", include_str!("../../.env.example").into()),
    ];
    let write = |(name, text): (&'static str, String)| {
        let (path, mut options) = (folder.join(name), File::options());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if name == ".env" { 0o600 } else { 0o666 });
        match options.write(true).create_new(true).open(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let is_data = path.extension().is_some_and(|it| it == "csv");
                let is_taken = is_data && std::fs::read(&path).ok().is_none_or(|bytes| bytes != text.as_bytes());
                Ok((name, if is_taken { Outcome::Taken } else { Outcome::Kept }))
            }
            written => {
                written.map(|()| (name, Outcome::Written)).with_context(|| msg!("output-cannot-write", name = path))
            }
        }
    };
    files.into_iter().map(write).collect()
}

impl App {
    /// An app that looks rows up in the sample's places, and calls no service.
    pub(super) fn for_sample(&self) -> anyhow::Result<Self> {
        let path = self.uploads_path()?.join("sample-places.csv");
        if std::fs::read(&path).ok().is_none_or(|bytes| bytes != SAMPLE_PLACES.as_bytes()) {
            std::fs::write(&path, SAMPLE_PLACES).context(msg!("serve-cannot-keep"))?;
        }
        let app = self.with(|settings| {
            settings.reset(&["places", "model", "research"]);
            (settings.places, settings.places_name) = (Some(path), Some(PLACES_NAME.into()));
        });
        Ok(Self { clients: Arc::default(), ..app })
    }

    /// The app for rows that were looked up in this source: the sample's, or else this one.
    pub(super) fn for_source(&self, source: &str) -> anyhow::Result<Self> {
        if source == local_source_name(PLACES_NAME) { self.for_sample() } else { Ok(self.clone()) }
    }
}
