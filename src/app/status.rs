//! How the lists, the censuses, the runs and the quota stand.

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::App;
use super::gateways::{AMAP_METER, WEB_METER};
use super::storage::find_input;
use crate::domain::audit::Audit;
use crate::domain::event::EventCounts;
pub use crate::domain::model_test::ModelTest;
use crate::domain::period::Period;
pub use crate::domain::run::Run;
use crate::domain::run::{FailureCount, StatusCounts};
use crate::jobs::census::report::CensusReport;
pub use crate::jobs::list::estimate::forecast::Forecast;
use crate::jobs::list::estimate::forecast::{Costs, SEARCHES_PER_LOOKUP, own_rate};
use crate::messages::Message;
use crate::services::gateway::{Balance, month_of};
use crate::sources::AmapVersion;
pub use crate::store::CensusPass as CensusStatus;
use crate::store::{History, Input, Store};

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
    pub model_tests: Vec<ModelTest>,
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
    /// `None` where no monthly cap applies.
    pub forecast: Option<Forecast>,
}

/// A cap of 0 is none.
#[derive(Serialize)]
pub struct QuotaStatus {
    pub month: String,
    /// Over all of this user's databases that have the same key.
    pub amap_calls: u64,
    pub amap_calls_elsewhere: u64,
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
    /// The part of it that other databases made.
    pub elsewhere: u64,
    /// 0 is none.
    pub cap: u64,
}

/// What the watchdog found.
#[derive(Serialize)]
pub struct Watch {
    pub last_run_at: Option<DateTime<Utc>>,
    pub overdue: bool,
    #[serde(skip)]
    pub message: Message,
}

impl QuotaUse {
    /// Whether 80% of the cap is used.
    pub(super) fn is_nearly_spent(&self) -> bool {
        self.cap > 0 && self.used >= (self.cap.saturating_mul(4) / 5).max(1)
    }

    pub fn describe(&self) -> Message {
        let (service, used, cap) = (Message::term("overview-meter", self.meter), self.used, self.cap);
        let usage = if cap == 0 {
            msg!("overview-used-freely", service, used)
        } else {
            msg!("overview-used", service, used, cap)
        };
        if self.elsewhere > 0 { usage.and(msg!("call-other-databases", count = self.elsewhere)) } else { usage }
    }
}

impl App {
    pub(crate) async fn status(&self) -> anyhow::Result<Status> {
        let store = &self.store().await?;
        let chosen = self.chosen_name(store).await?;
        let is_chosen = |name: &str| chosen.as_ref().is_none_or(|chosen| chosen == name);
        let [amap, web] = self.quota_uses(store).await?;
        let mut inputs = Vec::new();
        for input in store.inputs().await? {
            if is_chosen(&input.name) {
                let counts = store.status_counts(&input.name).await?;
                let audit = Some(store.audit(&input).await?).filter(|audit| audit.drawn_at.is_some());
                let not_trading = store.not_trading(&input.name).await?;
                let balance = Balance { cap: amap.cap, used: amap.used, elsewhere: self.claims_elsewhere() };
                let forecast = self.forecast(store, &input, balance).await?;
                let (name, rows, loaded_at) = (input.name, input.rows, input.loaded_at);
                inputs.push(InputStatus { name, rows, loaded_at, counts, not_trading, audit, forecast });
            }
        }
        let mut censuses = store.censuses().await?;
        censuses.retain(|pass| is_chosen(&pass.name));
        let since = Some(Utc::now() - TimeDelta::days(EVENT_DAYS));
        Ok(Status {
            database: self.location()?.to_string(),
            inputs,
            runs: store.recent_runs(chosen.as_deref(), RECENT_RUNS).await?,
            failures: store.open_failures(chosen.as_deref(), None).await?,
            quota: QuotaStatus {
                month: amap.month.clone(),
                amap_calls: amap.used,
                amap_calls_elsewhere: amap.elsewhere,
                amap_monthly_calls: amap.cap,
                web_calls: web.used,
                search_monthly_calls: web.cap,
                uses: [amap, web],
            },
            events: store.event_counts(&History { name: chosen.clone(), since, ..History::default() }).await?,
            censuses,
            model_tests: store.model_tests().await?,
            census: match &chosen {
                Some(name) => CensusReport::read(store, name).await?,
                None => None,
            },
        })
    }

    async fn forecast(&self, store: &Store, list: &Input, balance: Balance) -> anyhow::Result<Option<Forecast>> {
        if balance.cap == 0 || list.source != "amap" {
            return Ok(None);
        }
        let costs = Costs {
            refresh_after: self.settings.refresh_after,
            // `status` needs no key, so it has no source to ask.
            ids_per_call: if matches!(self.settings.amap_version, AmapVersion::V3) { 1 } else { 10 },
            searches_per_lookup: own_rate(store, &list.name).await?.unwrap_or(SEARCHES_PER_LOOKUP),
        };
        Ok(Some(Forecast::of(Some(store), &list.name, &store.workload(list.id).await?, costs, balance).await?))
    }

    /// Whether a run has begun within `max_age`. With `notify` the group hears when none has, or when that cannot be seen.
    pub(crate) async fn watch(&self, max_age: Period, notify: bool) -> anyhow::Result<Watch> {
        let name = self.named_list();
        let watch = self.last_run_at(name.as_deref()).await.map(|last_run_at| {
            let overdue = last_run_at.is_none_or(|time| time < max_age.before(Utc::now()));
            let name = name.as_ref().map_or_else(|| msg!("watch-any-list"), Message::from);
            let message = match last_run_at.map(|time| time.format("%Y-%m-%d %H:%M").to_string()) {
                None => msg!("watch-never-ran", name),
                Some(time) if overdue => msg!("watch-overdue", name, time),
                Some(time) => msg!("watch-in-time", name, time),
            };
            Watch { last_run_at, overdue, message }
        });
        if notify {
            let alarm = match &watch {
                Ok(watch) => watch.overdue.then(|| watch.message.clone()),
                Err(error) => Some(msg!("watch-cannot-see", error = Message::of(error))),
            };
            self.tell_of_watch(name, alarm).await?;
        }
        watch
    }

    async fn last_run_at(&self, name: Option<&str>) -> anyhow::Result<Option<DateTime<Utc>>> {
        let Some(store) = self.store_if_any().await? else { return Ok(None) };
        let mut starts = store.run_starts(name, 1).await?;
        if starts.is_empty()
            && let Ok(list) = find_input(&store, name).await
        {
            starts = store.run_starts(Some(&list.name), 1).await?;
        }
        Ok(starts.pop())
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
        let elsewhere = self.key_count().map_or(0, |count| count.used(&month)).saturating_sub(amap);
        let (used, cap) = (amap + elsewhere, self.settings.amap_monthly_calls);
        Ok([
            QuotaUse { meter: AMAP_METER, month: month.clone(), used, elsewhere, cap },
            QuotaUse { meter: WEB_METER, month, used: web, elsewhere: 0, cap: self.settings.search_monthly_calls },
        ])
    }
}
