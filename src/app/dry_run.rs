//! What a run would do and cost.

use chrono::Utc;

use super::App;
use super::gateways::AMAP_METER;
use super::settings::OnAmbiguous;
use crate::gateway::month_of;
pub use crate::pipeline::Estimate;
use crate::pipeline::{Rates, estimate};

impl App {
    /// Makes no paid call, and stores nothing.
    pub(crate) async fn dry_run(&self) -> anyhow::Result<Estimate> {
        let (settings, source) = (&self.settings, self.list_source()?);
        let services = self.services(&self.clients_for_checking(None)?)?;
        let list = source.open().await?;
        let store = self.storage_if_any().await?.map(|storage| storage.store);
        let rates = Rates {
            searches_per_second: settings.places.is_none().then(|| self.share_of(settings.amap_qps)),
            monthly_cap: settings.amap_monthly_calls,
            used_this_month: match &store {
                Some(store) => store.quota_used(AMAP_METER, &month_of(Utc::now())).await?,
                None => 0,
            },
            web_searches_per_second: self.share_of(self.web_rate()),
            prices: self.prices(),
        };
        estimate(list, store.as_ref(), &services, &self.run_options(OnAmbiguous::Hold), rates).await
    }
}
