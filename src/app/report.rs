//! Writing the offline report.

use std::path::Path;

use anyhow::ensure;

use super::App;
use crate::output::report::{self, Subject};

impl App {
    /// Reports on the census or list that the settings name, else on every list. Returns how many restaurants it shows.
    pub(crate) async fn report(&self, path: &Path) -> anyhow::Result<u64> {
        let store = self.store().await?;
        let census = match &self.settings.name {
            Some(name) => store.census(name).await?,
            None => None,
        };
        let subject = if let Some(census) = census {
            Subject::Census { name: census.name, places: census.places }
        } else {
            let lists = self.chosen_lists(&store).await?;
            ensure!(!lists.is_empty(), msg!("report-nothing"));
            Subject::Lists(lists)
        };
        let destination = self.destination(path, None, &store).await?;
        report::check_path(path)?;
        report::write(&store, &subject, self.settings.locale(), destination).await
    }
}
