//! What a run would do and cost.

use chrono::Utc;

use super::App;
use super::gateways::AMAP_METER;
use super::settings::{KnownPlaces, OnAmbiguous};
pub use crate::jobs::list::estimate::Estimate;
use crate::jobs::list::estimate::{Rates, estimate};
use crate::services::gateway::month_of;
use crate::store::Store;

/// Amap's reported price for a search beyond the quota.
const YUAN_PER_EXTRA_SEARCH: f64 = 0.003;

impl App {
    /// Makes no paid call, and stores nothing.
    pub(crate) async fn dry_run(&self) -> anyhow::Result<Estimate> {
        self.list_source()?;
        self.check_services()?;
        let list = self.open_list().await?;
        let storage = self.storage_if_any().await?;
        let services = self.services(&self.clients_for_checking(storage.as_ref())?)?;
        let store = storage.as_ref().map(|storage| &storage.store);
        if let Some(store) = store {
            self.accepted_place_file(store, false).await?;
        }
        estimate(list, store, &services, &self.run_options(OnAmbiguous::Hold), self.rates(store).await?).await
    }

    pub(super) async fn rates(&self, store: Option<&Store>) -> anyhow::Result<Rates> {
        let (settings, prices) = (&self.settings, self.prices());
        let month = month_of(Utc::now());
        let own = if let Some(store) = store { store.quota_used(AMAP_METER, &month).await? } else { 0 };
        Ok(Rates {
            searches_per_second: self.is_source_paid().then(|| self.share_of(settings.amap_qps)),
            monthly_cap: settings.amap_monthly_calls,
            used_this_month: own.max(self.key_count().map_or(0, |count| count.used(&month))),
            claims_elsewhere: self.claims_elsewhere(),
            yuan_per_extra_search: YUAN_PER_EXTRA_SEARCH,
            uses_known_places: settings.known_places == KnownPlaces::Use,
            web_searches_per_second: self.share_of(self.web_rate()),
            token_prices: (prices.input, prices.output),
        })
    }
}
