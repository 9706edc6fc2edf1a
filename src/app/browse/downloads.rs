//! The workbooks that the page hands back, and the decision sheets that it takes. Each is what its command would write or read.

use std::path::Path;

use anyhow::{anyhow, bail};
use serde::Deserialize;

use super::{Choices, Filter, Scope, Upload};
use crate::app::compare::{Compared, Grouped, STORED, SideRequest};
use crate::app::export::ExportOptions;
use crate::app::review::Selection;
use crate::app::{App, Screen};
use crate::messages::{Locale, Message};

/// Which workbook of a list or census.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    /// For a list that came as a workbook, that very one.
    All,
    Filtered(Filter),
    Doubts,
    Differences,
}

/// One side of a comparison.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileSide {
    Upload(String, Choices),
    List(String),
}

/// A workbook, and what its reader should know.
pub struct Download {
    pub bytes: Vec<u8>,
    pub notes: Vec<Message>,
}

async fn written(write: impl AsyncFnOnce(&Path) -> anyhow::Result<Vec<Message>>) -> anyhow::Result<Download> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("results.xlsx");
    let notes = write(&path).await?;
    Ok(Download { bytes: tokio::fs::read(path).await?, notes })
}

impl App {
    /// In English a file is the plain one, as without `--translate`.
    fn in_language(&self, locale: Locale) -> Self {
        self.with(|settings| (settings.locale, settings.translate) = (Some(locale), locale != Locale::En))
    }

    pub(crate) async fn download(&self, scope: &Scope, wanted: Wanted, locale: Locale) -> anyhow::Result<Download> {
        let app = self.named(scope).await?.in_language(locale);
        let (only, around) = match &wanted {
            Wanted::Filtered(filter) => {
                (Some(self.passing_keys(scope, filter).await?), filter.values.get("around").cloned())
            }
            _ => (None, None),
        };
        written(async move |path| match wanted {
            Wanted::Doubts => app.export_sheet(path, &app.select(&Selection::Doubts).await?).await.map(|_| Vec::new()),
            Wanted::Differences => app.export_differences(path).await.map(|_| Vec::new()),
            Wanted::All | Wanted::Filtered(_) => {
                Ok(Box::pin(app.export(path, ExportOptions { only, around, ..ExportOptions::default() }))
                    .await?
                    .warnings)
            }
        })
        .await
    }

    /// Compares two sides, or finds the duplicates of one.
    pub(crate) async fn download_comparison(&self, sides: Vec<FileSide>, locale: Locale) -> anyhow::Result<Download> {
        let (mut requests, mut uploads) = (Vec::new(), Vec::new());
        for side in sides {
            requests.push(match side {
                FileSide::List(name) => SideRequest { name: format!("{STORED}{name}").into(), flags: Vec::new() },
                FileSide::Upload(id, choices) => {
                    let upload = self.upload(&id).await?;
                    let request = SideRequest { name: upload.path(), flags: choices.flags() };
                    uploads.push(upload);
                    request
                }
            });
        }
        let app = self.reading(&Choices::default())?.in_language(locale);
        let work = written(async move |path| {
            let mut requests = requests.into_iter();
            let (summary, warnings) = match [(); 3].map(|()| requests.next()) {
                [Some(a), Some(b), None] => {
                    let Compared { both, unsure, only_a, only_b, rows_a, rows_b, warnings, .. } =
                        Box::pin(app.compare([a, b], (path, None), Screen::Log)).await?;
                    (msg!("compare-summary", rows_a, rows_b, both, unsure, only_a, only_b, path = ""), warnings)
                }
                [Some(side), None, _] => {
                    let Grouped { rows, groups, duplicates, unsure, warnings, .. } =
                        Box::pin(app.duplicates(side, (path, None), Screen::Log)).await?;
                    (msg!("duplicates-summary", rows, groups, duplicates, unsure, path = ""), warnings)
                }
                _ => bail!(msg!("serve-no-upload")),
            };
            Ok([summary].into_iter().chain(warnings).collect())
        });
        work.await.map_err(|error| anyhow!(uploads.iter().fold(Message::of(error), |error, it| it.explain(error))))
    }

    /// Reads a filled decision sheet back. Gives what came of it, and why each refused line was.
    pub(crate) async fn import_upload(
        &self,
        upload: &Upload,
        overwrite: bool,
    ) -> anyhow::Result<(Message, Vec<Message>)> {
        let imported = self.reading(&Choices::default())?.import_sheet(&upload.path(), overwrite).await;
        let imported = imported.map_err(|error| anyhow!(upload.explain(error)))?;
        let refused = imported.refused.iter().map(|(line, it)| msg!("serve-sheet-refused", line, why = it.message));
        Ok((imported.message(), refused.collect()))
    }
}
