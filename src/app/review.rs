//! The lookups that are put before a person.

use std::path::Path;

use anyhow::bail;

use super::App;
use crate::decisions::cases;
pub use crate::decisions::cases::{Case, whereabouts};
use crate::output::Format;
use crate::output::export::Translation;
use crate::output::sheet;
pub use crate::store::{CaseKey, Selection};

impl App {
    /// The selected lookups of the list that the settings name, else of every list.
    pub(crate) async fn select(&self, selection: &Selection) -> anyhow::Result<Vec<CaseKey>> {
        let store = self.store().await?;
        let lists: Vec<_> = self.chosen_lists(&store).await?.into_iter().map(|list| list.name).collect();
        Ok(store.case_keys(&lists, selection).await?)
    }

    /// The lookups of one keyword, or whose id starts so, also if no list holds them.
    pub(crate) async fn select_keyword(&self, keyword: &str) -> anyhow::Result<Vec<CaseKey>> {
        let lookup_ids = self.store().await?.find_lookup_ids(keyword).await?;
        let mut keys = self.select(&Selection::Lookups(lookup_ids.clone())).await?;
        if keys.is_empty() && self.settings.name.is_none() {
            keys.extend(lookup_ids.into_iter().map(|lookup_id| CaseKey { lookup_id, origin: None }));
        }
        if keys.is_empty() {
            bail!(msg!("review-no-such-keyword", keyword));
        }
        Ok(keys)
    }

    /// They are read apart from their keys, since a person's session may outlast a run.
    pub(crate) async fn cases(&self, keys: &[CaseKey]) -> anyhow::Result<Vec<Case>> {
        Ok(cases::read(&self.store().await?, keys).await?)
    }

    /// Returns how many rows it has. Headers and codes are English without the setting `translate`.
    pub(crate) async fn export_sheet(&self, path: &Path, keys: &[CaseKey]) -> anyhow::Result<u64> {
        let format = if path == "-" { Some(Format::Csv) } else { Format::of(path) };
        let Some(format @ (Format::Csv | Format::Xlsx)) = format else {
            bail!(msg!("sheet-bad-name", path));
        };
        let store = self.store().await?;
        let (locale, destination) = (self.settings.locale(), self.destination(path, None, &store).await?);
        sheet::write(&store, keys, locale, Translation(self.settings.translate.then_some(locale)), format, destination)
            .await
    }
}
