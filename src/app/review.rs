//! The lookups that are put before a person.

use std::path::Path;

use anyhow::bail;

use super::App;
use crate::output::Format;
use crate::output::review::{self, sheet};
pub use crate::output::review::{Case, Selection, Standing, printable, whereabouts};

impl App {
    /// The selected lookups of the list that the settings name, else of every list.
    pub(crate) async fn doubts(&self, selection: &Selection) -> anyhow::Result<Vec<Case>> {
        let store = self.store().await?;
        review::cases(&store, &self.chosen_lists(&store).await?, selection).await
    }

    /// The lookups of one keyword, or whose id starts so, also if no list holds them.
    pub(crate) async fn cases_of(&self, keyword: &str) -> anyhow::Result<Vec<Case>> {
        let store = self.store().await?;
        let lookup_ids = store.find_lookup_ids(keyword).await?;
        let mut cases = self.doubts(&Selection::Lookups(lookup_ids.clone())).await?;
        if cases.is_empty() && self.settings.name.is_none() {
            for lookup_id in lookup_ids {
                cases.push(review::unlisted_case(&store, lookup_id).await?);
            }
        }
        if cases.is_empty() {
            bail!("no row asks for {keyword}. Write it as the list does, or give the start of its lookup_id");
        }
        Ok(cases)
    }

    /// How each of `cases` stands now, in their order.
    pub(crate) async fn standings(&self, cases: &[Case]) -> anyhow::Result<Vec<Standing>> {
        review::standings(&self.store().await?, cases).await
    }

    /// Returns how many rows it has.
    pub(crate) async fn export_sheet(&self, path: &Path, cases: &[Case]) -> anyhow::Result<u64> {
        let format = if path == "-" { Some(Format::Csv) } else { Format::of(path) };
        let Some(format @ (Format::Csv | Format::Xlsx)) = format else {
            bail!("{} is not a sheet's name. End it in .xlsx or .csv", path.display());
        };
        let store = self.store().await?;
        sheet::write(&store, cases, format, self.destination(path, None, &store).await?).await
    }
}
