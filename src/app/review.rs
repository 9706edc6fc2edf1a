//! The lookups that are put before a person.

use std::path::Path;

use anyhow::bail;

use super::App;
use crate::output::Format;
use crate::output::export::Translation;
use crate::output::review::{self, sheet};
pub use crate::output::review::{Case, CaseState, Selection, whereabouts};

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
            bail!(msg!("review-no-such-keyword", keyword));
        }
        Ok(cases)
    }

    /// The present state of each of `cases`, in their order.
    pub(crate) async fn case_states(&self, cases: &[Case]) -> anyhow::Result<Vec<CaseState>> {
        review::case_states(&self.store().await?, cases).await
    }

    /// Returns how many rows it has. Headers and codes are English without the setting `translate`.
    pub(crate) async fn export_sheet(&self, path: &Path, cases: &[Case]) -> anyhow::Result<u64> {
        let format = if path == "-" { Some(Format::Csv) } else { Format::of(path) };
        let Some(format @ (Format::Csv | Format::Xlsx)) = format else {
            bail!(msg!("sheet-bad-name", path));
        };
        let store = self.store().await?;
        let (locale, destination) = (self.settings.locale(), self.destination(path, None, &store).await?);
        sheet::write(&store, cases, locale, Translation(self.settings.translate.then_some(locale)), format, destination)
            .await
    }
}
