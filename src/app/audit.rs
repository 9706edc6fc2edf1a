//! Measuring a list's automatic matches on a random sample.

use std::path::Path;

use anyhow::ensure;

use super::App;
use super::storage::find_input;
pub use crate::domain::audit::Audit;

impl App {
    pub(crate) async fn audit(&self) -> anyhow::Result<Audit> {
        let store = self.store().await?;
        Ok(store.audit(&find_input(&store, self.named_list().as_deref()).await?).await?)
    }

    /// Writes a new sample of `size` rows as a decision sheet, or else what is unchecked of the last. Returns its rows.
    pub(crate) async fn export_sample(&self, size: Option<u64>, path: &Path) -> anyhow::Result<u64> {
        if let Some(size) = size {
            return self.draw_sample(size, Some(path)).await;
        }
        let store = self.store().await?;
        let list = find_input(&store, self.named_list().as_deref()).await?;
        ensure!(store.audit(&list).await?.drawn_at.is_some(), msg!("audit-none"));
        self.export_sheet(path, &store.unchecked_rows(&list).await?).await
    }

    /// Replaces the list's sample, and says how many rows the new one has.
    pub(crate) async fn draw_sample(&self, size: u64, sheet: Option<&Path>) -> anyhow::Result<u64> {
        let store = self.store().await?;
        let list = find_input(&store, self.named_list().as_deref()).await?;
        let (sample, matches) = store.draw_matches(&list.name, size).await?;
        ensure!(matches > 0, msg!("audit-no-matches", name = list.name));
        // The sheet comes first, so that a file that cannot be written leaves the last sample as it was.
        if let Some(path) = sheet {
            self.export_sheet(path, &sample.iter().map(|drawn| drawn.row_key.clone()).collect::<Vec<_>>()).await?;
        }
        store.put_sample(&list, &sample, matches).await?;
        Ok(sample.len() as u64)
    }
}
