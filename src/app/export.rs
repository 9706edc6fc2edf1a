//! Writing a list's rows, with the results beside them.

use std::path::Path;

use anyhow::bail;

use super::App;
use super::decide::has_open_choices;
use super::storage::find_input;
use crate::domain::verdict::Status;
pub use crate::output::Format;
use crate::output::{Destination, export};
use crate::store::{Input, Store};

impl App {
    /// Writes the rows that have one of `statuses`, or all when none is given, and returns how many they were.
    pub(crate) async fn export(&self, path: &Path, format: Format, statuses: &[Status]) -> anyhow::Result<u64> {
        let store = self.store().await?;
        let input = find_input(&store, self.named_list().as_deref()).await?;
        let destination = self.destination(path, statuses.is_empty().then_some(&input), &store).await?;
        export::write(&store, &input, statuses, format, destination).await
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
            if is_source && !(exported.is_some_and(was_loaded) && export::wrote(&target)) {
                bail!(
                    "{} is a file that enrich reads, and would be lost. Choose another file to write",
                    path.display()
                );
            }
            if has_open_choices(&target, store).await? {
                bail!(
                    "{} holds choices that would be lost. Read them with `enrich review --import`, or choose another file",
                    path.display()
                );
            }
        }
        Destination::open(path)
    }
}
