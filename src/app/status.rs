//! How the lists, the censuses, the runs and the quota stand.

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::App;
use super::gateways::{AMAP_METER, WEB_METER};
use super::storage::find_input;
use crate::domain::audit::Audit;
use crate::domain::event::EventCounts;
pub use crate::domain::run::Run;
use crate::domain::run::{FailureCount, StatusCounts};
use crate::jobs::census::report::CensusReport;
use crate::messages::Message;
use crate::services::gateway::month_of;
pub use crate::store::CensusPass as CensusStatus;
use crate::store::{History, Store};

const RECENT_RUNS: u64 = 10;
/// Events are counted over this many days.
pub const EVENT_DAYS: i64 = 30;

#[derive(Serialize)]
pub struct Status {
    pub database: String,
    pub inputs: Vec<InputStatus>,
    pub runs: Vec<Run>,
    pub failures: Vec<FailureCount>,
    pub quota: QuotaStatus,
    pub events: EventCounts,
    /// The latest pass of each.
    pub censuses: Vec<CensusStatus>,
    /// Only when `--name` names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub census: Option<CensusReport>,
}

#[derive(Serialize)]
pub struct InputStatus {
    pub name: String,
    pub rows: u64,
    pub loaded_at: DateTime<Utc>,
    #[serde(flatten)]
    pub counts: StatusCounts,
    /// How many of its shops are closed, suspended, missing or lost.
    pub not_trading: u64,
    /// `None` if no sample was drawn.
    pub audit: Option<Audit>,
}

/// A cap of 0 is none.
#[derive(Serialize)]
pub struct QuotaStatus {
    pub month: String,
    pub amap_calls: u64,
    pub amap_monthly_calls: u64,
    pub web_calls: u64,
    pub search_monthly_calls: u64,
    #[serde(skip)]
    pub uses: [QuotaUse; 2],
}

/// One service's calls in a month.
pub struct QuotaUse {
    pub meter: &'static str,
    pub month: String,
    pub used: u64,
    /// 0 is none.
    pub cap: u64,
}

impl QuotaUse {
    pub fn describe(&self) -> Message {
        let (service, used, cap) = (Message::term("overview-meter", self.meter), self.used, self.cap);
        if cap == 0 { msg!("overview-used-freely", service, used) } else { msg!("overview-used", service, used, cap) }
    }
}

impl App {
    pub(crate) async fn status(&self) -> anyhow::Result<Status> {
        let store = &self.store().await?;
        let chosen = self.chosen_name(store).await?;
        let is_chosen = |name: &str| chosen.as_ref().is_none_or(|chosen| chosen == name);
        let mut inputs = Vec::new();
        for input in store.inputs().await? {
            if is_chosen(&input.name) {
                let counts = store.status_counts(&input.name).await?;
                let audit = Some(store.audit(&input).await?).filter(|audit| audit.drawn_at.is_some());
                let not_trading = store.not_trading(&input.name).await?;
                let (name, rows, loaded_at) = (input.name, input.rows, input.loaded_at);
                inputs.push(InputStatus { name, rows, loaded_at, counts, not_trading, audit });
            }
        }
        let mut censuses = store.censuses().await?;
        censuses.retain(|pass| is_chosen(&pass.name));
        let since = Some(Utc::now() - TimeDelta::days(EVENT_DAYS));
        let [amap, web] = self.quota_uses(store).await?;
        Ok(Status {
            database: self.location()?.to_string(),
            inputs,
            runs: store.recent_runs(chosen.as_deref(), RECENT_RUNS).await?,
            failures: store.open_failures(chosen.as_deref(), None).await?,
            quota: QuotaStatus {
                month: amap.month.clone(),
                amap_calls: amap.used,
                amap_monthly_calls: amap.cap,
                web_calls: web.used,
                search_monthly_calls: web.cap,
                uses: [amap, web],
            },
            events: store.event_counts(&History { name: chosen.clone(), since, ..History::default() }).await?,
            censuses,
            census: match &chosen {
                Some(name) => CensusReport::read(store, name).await?,
                None => None,
            },
        })
    }

    /// The stored name of the census or list that `--name` points at.
    pub(super) async fn chosen_name(&self, store: &Store) -> anyhow::Result<Option<String>> {
        let Some(name) = &self.settings.name else { return Ok(None) };
        Ok(Some(match store.census(name).await? {
            Some(census) => census.name,
            None => find_input(store, Some(name)).await?.name,
        }))
    }

    /// This month's place searches and web searches.
    pub(super) async fn quota_uses(&self, store: &Store) -> anyhow::Result<[QuotaUse; 2]> {
        let month = month_of(Utc::now());
        let (amap, web) = (store.quota_used(AMAP_METER, &month).await?, store.quota_used(WEB_METER, &month).await?);
        Ok([
            QuotaUse { meter: AMAP_METER, month: month.clone(), used: amap, cap: self.settings.amap_monthly_calls },
            QuotaUse { meter: WEB_METER, month, used: web, cap: self.settings.search_monthly_calls },
        ])
    }
}
