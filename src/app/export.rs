//! Writing a list's rows with the results beside them, or the places of a census.

mod own_workbook;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::decide::has_open_choices;
use super::storage::find_input;
use super::{App, Screen};
use crate::domain::failure::DatabaseError;
use crate::domain::verdict::Status;
use crate::messages::Message;
use crate::output::Destination;
pub use crate::output::Format;
use crate::output::export::{self, ListExport, Translation};
use crate::store::{CensusPass, Input, ResultRow, Store};

/// What to export, and how.
#[derive(Default)]
pub struct ExportOptions {
    /// By default the file's extension names it. Stdout gets CSV.
    pub format: Option<Format>,
    /// Only the rows with these, if any are given.
    pub statuses: Vec<Status>,
    /// Which of our columns to add, or `all`. By default the user's own workbook gets a dozen, and any other file all.
    pub columns: Vec<String>,
    /// Only the rows with these keys, or in a census the places with these ids.
    pub only: Option<HashSet<String>>,
    /// For a census around a list: only the neighbours of the place with this id.
    pub around: Option<String>,
    /// For a census: only its trading places that this list lacks.
    pub not_in: Option<String>,
}

/// What an export came to.
pub struct Exported {
    pub rows: u64,
    /// Where the file is not what the user will expect, and what to do about that.
    pub warnings: Vec<Message>,
}

impl App {
    /// Exports the list or census that the settings name, else the only one. A workbook's list that is exported whole
    /// to a workbook comes back in its own.
    pub(crate) async fn export(&self, path: &Path, options: ExportOptions) -> anyhow::Result<Exported> {
        let ExportOptions { format, statuses, columns, only, around, not_in } = options;
        let format = format_of(path, format)?;
        let (store, name, translation) = (self.store().await?, self.named_list(), self.translation());
        if let Some(census) = find_census(&store, name.as_deref()).await? {
            if !statuses.is_empty() {
                bail!(msg!("export-census-status", name = census.name));
            }
            if !census.complete {
                tracing::warn!("{}", msg!("export-census-incomplete", name = census.name));
            }
            let destination = self.destination(path, None, &store).await?;
            let lacking = match &not_in {
                Some(list) => Some(Box::pin(self.prospects(&store, &census.name, list, Screen::Log)).await?),
                None => None,
            };
            let count = lacking.iter().flat_map(|places| places.values().flatten()).count();
            let columns = export::census_columns(&columns, lacking.is_some())?;
            let only = lacking.or(only.map(|ids| ids.into_iter().map(|id| (id, None)).collect()));
            let wanted = export::CensusSelection { only, around };
            let rows =
                export::write_census(&store, &census, wanted, &columns, translation, format, destination).await?;
            return Ok(Exported {
                rows,
                warnings: (count > 0).then(|| msg!("export-may-be", count)).into_iter().collect(),
            });
        }
        ensure!(not_in.is_none(), msg!("export-not-in-needs-census"));
        let input = find_input(&store, name.as_deref()).await?;
        let export = ListExport::new(&store, &input, &columns, translation).await?;
        let is_whole = statuses.is_empty() && only.is_none();
        let mut destination = self.destination(path, is_whole.then_some(&input), &store).await?;
        let mut warnings = Vec::new();
        if let Some(source) = own_workbook::path_of(&input).filter(|_| format == Format::Xlsx && is_whole) {
            match Box::pin(own_workbook::patch(&export, source)).await {
                Ok(own_workbook::Patched { mut file, rows, warnings }) => {
                    std::io::copy(&mut file, &mut destination)?;
                    return destination.finish().map(|()| Exported { rows, warnings });
                }
                Err(error) if error.is::<DatabaseError>() => return Err(error),
                Err(error) if source.canonicalize().is_ok_and(|source| path.canonicalize().ok() == Some(source)) => {
                    bail!(msg!("workbook-not-replaced", path, cause = Message::of(error)))
                }
                Err(error) => warnings.push(msg!("workbook-not-kept", path = source, cause = Message::of(error))),
            }
        }
        let is_wanted = |row: &ResultRow| {
            (statuses.is_empty() || statuses.contains(&row.answer.status))
                && only.as_ref().is_none_or(|keys| keys.contains(row.key()))
        };
        Ok(Exported { rows: export.write(is_wanted, format, destination).await?, warnings })
    }

    pub(super) fn translation(&self) -> Translation {
        Translation(self.settings.translate.then(|| self.settings.locale()))
    }

    /// Refuses to replace a loaded list or a file of places, or a sheet with choices that were never imported.
    ///
    /// `exported` is the list that is being exported whole, if one is. That may replace itself, if it was an export before.
    pub(super) async fn destination(
        &self,
        path: &Path,
        exported: Option<&Input>,
        store: &Store,
    ) -> anyhow::Result<Destination> {
        if let Some(target) = path.canonicalize().ok().filter(|target| target.is_file()) {
            let is_target = |other: &Path| other.canonicalize().is_ok_and(|other| other == target);
            let was_loaded = |input: &Input| input.path.as_ref().is_some_and(|path| is_target(Path::new(path)));
            let given = [&self.settings.input, &self.settings.places];
            let is_source = given.into_iter().flatten().any(|source| is_target(source))
                || store.inputs().await?.iter().any(was_loaded);
            if is_source && !exported.is_some_and(|list| was_loaded(list) && export::wrote(&target, list)) {
                bail!(msg!("output-is-read", path));
            }
            if has_open_choices(&target, self).await? {
                bail!(msg!("output-has-choices", path));
            }
        }
        Destination::open(path)
    }
}

/// The one that was asked for, else that of the file's extension. Stdout gets CSV.
pub(super) fn format_of(path: &Path, asked: Option<Format>) -> anyhow::Result<Format> {
    let format = asked.or(Format::of(path)).or((path == "-").then_some(Format::Csv));
    format.with_context(|| msg!("export-no-format", path))
}

/// The census of this name. With `None`, the only census of a database that has no list.
pub(super) async fn find_census(store: &Store, name: Option<&str>) -> anyhow::Result<Option<CensusPass>> {
    let mut censuses = store.censuses().await?;
    if name.is_some() || !store.inputs().await?.is_empty() {
        censuses.retain(|census| Some(census.name.as_str()) == name);
    }
    if censuses.len() > 1 {
        bail!(msg!("export-several-censuses", names = Message::list(censuses.iter().map(|census| &census.name))));
    }
    Ok(censuses.pop())
}
