//! How the lists, the runs and the quota stand.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::App;
use super::gateways::{AMAP_METER, WEB_METER};
use super::storage::find_input;
use crate::gateway::month_of;
pub use crate::store::Run;
use crate::store::{FailureCount, StatusCounts};

const RECENT_RUNS: u64 = 10;

#[derive(Serialize)]
pub struct Status {
    pub database: String,
    pub inputs: Vec<InputStatus>,
    pub runs: Vec<Run>,
    pub failures: Vec<FailureCount>,
    pub quota: QuotaStatus,
}

#[derive(Serialize)]
pub struct InputStatus {
    pub name: String,
    pub rows: u64,
    pub loaded_at: DateTime<Utc>,
    #[serde(flatten)]
    pub counts: StatusCounts,
}

/// A cap of 0 is none.
#[derive(Serialize)]
pub struct QuotaStatus {
    pub month: String,
    pub amap_calls: u64,
    pub amap_monthly_calls: u64,
    pub web_calls: u64,
    pub search_monthly_calls: u64,
}

impl App {
    pub(crate) async fn status(&self) -> anyhow::Result<Status> {
        let store = &self.store().await?;
        let chosen = match &self.settings.name {
            Some(name) => Some(find_input(store, Some(name)).await?.name),
            None => None,
        };
        let mut inputs = Vec::new();
        for input in
            store.inputs().await?.into_iter().filter(|input| chosen.as_ref().is_none_or(|name| *name == input.name))
        {
            let counts = store.status_counts(&input.name).await?;
            inputs.push(InputStatus { name: input.name, rows: input.rows, loaded_at: input.loaded_at, counts });
        }
        let month = month_of(Utc::now());
        Ok(Status {
            database: self.location()?.to_string(),
            inputs,
            runs: store.recent_runs(chosen.as_deref(), RECENT_RUNS).await?,
            failures: store.open_failures(chosen.as_deref(), None).await?,
            quota: QuotaStatus {
                amap_calls: store.quota_used(AMAP_METER, &month).await?,
                amap_monthly_calls: self.settings.amap_monthly_calls,
                web_calls: store.quota_used(WEB_METER, &month).await?,
                search_monthly_calls: self.settings.search_monthly_calls,
                month,
            },
        })
    }
}
