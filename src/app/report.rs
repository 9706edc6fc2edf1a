//! Writing the offline report.

use std::path::Path;

use anyhow::bail;

use super::App;
use crate::output::report;

impl App {
    /// Returns how many restaurants it shows.
    pub(crate) async fn report(&self, path: &Path) -> anyhow::Result<u64> {
        let store = self.store().await?;
        let inputs = self.chosen_lists(&store).await?;
        if inputs.is_empty() {
            bail!("there is no list to report on. Load one with `enrich --input FILE`");
        }
        report::write(&store, &inputs, self.destination(path, None, &store).await?).await
    }
}
