//! What the page does: it shows how lists stand and their rows, takes files and gives them back, and puts rows before people.

mod cases;
mod choices;
mod downloads;
mod index;
mod preview;
mod results;
mod uploads;

use anyhow::Context;
use chrono::{DateTime, Utc};
use serde::Serialize;

pub use self::cases::Queue;
pub use self::choices::Choices;
pub use self::downloads::{Download, FileSide, Wanted};
pub use self::index::{Filter, NOT_TRADING, RowQuery};
pub use self::preview::{Job, Proposal};
pub(super) use self::results::Indexes;
pub use self::uploads::Upload;
use super::App;
use crate::domain::coordinates::Datum;
use crate::domain::failure::FailureKind;
use crate::domain::run::{Run, StatusCounts};
use crate::messages::Message;
use crate::output::report::view::title_of;
pub use crate::output::report::view::wording;
use crate::services::gateway::month_of;
pub use crate::store::Scope;
use crate::store::{CensusPass, Input, Store};

/// How a list stands in the database.
#[derive(Default, Serialize)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own that the page shows")]
pub struct ListState {
    pub name: String,
    title: String,
    pub is_loaded: bool,
    counts: StatusCounts,
    doubts: u64,
    /// The id of the upload that it was loaded from.
    pub upload: Option<String>,
    /// Whether that can be run again just as it was.
    can_continue: bool,
    /// A file cannot take the place of the user's table.
    is_table: bool,
    pub last_run: Option<Run>,
    /// Whether any process is working on it.
    #[serde(skip)]
    pub is_running: bool,
}

impl ListState {
    /// Of a list that its first run has not loaded yet.
    pub fn unloaded(name: &str) -> Self {
        Self { name: name.into(), title: name.into(), ..Self::default() }
    }
}

/// A census's latest pass.
#[derive(Serialize)]
pub struct CensusState {
    pub name: String,
    started_at: DateTime<Utc>,
    ended_at: Option<DateTime<Utc>>,
    complete: bool,
    places: u64,
    running: bool,
}

/// This month's Amap searches.
#[derive(Serialize)]
pub struct Quota {
    used: u64,
    cap: u64,
    /// Why a service stopped the latest run for quota, although our own count had some left.
    refusal: Option<Message>,
}

impl App {
    /// The list of exactly this name, or every list, the latest first. There are none before there is a database.
    pub(crate) async fn list_states(&self, name: Option<&str>) -> anyhow::Result<Vec<ListState>> {
        let Some(store) = self.store_if_any().await? else { return Ok(Vec::new()) };
        // Asked first, so that a list which is said to be at rest has its final counts.
        let live = store.live_runs().await?;
        let (lists, mut states) = (store.inputs().await?, Vec::new());
        for list in lists.iter().filter(|list| name.is_none_or(|name| name == list.name)) {
            let upload = self.upload_id_of(list);
            states.push(ListState {
                name: list.name.clone(),
                title: title_among(list, &lists),
                is_loaded: true,
                counts: store.status_counts(&list.name).await?,
                doubts: store.doubt_count(&list.name).await?,
                can_continue: upload.is_some() && Choices::of_list(list).is_some(),
                upload,
                is_table: list.origin.is_some(),
                last_run: store.recent_runs(Some(&list.name), 1).await?.pop(),
                is_running: is_among(&live, &list.name),
            });
        }
        states.sort_by_key(|state| std::cmp::Reverse(state.last_run.as_ref().map(|run| run.id)));
        Ok(states)
    }

    pub(crate) async fn census_states(&self) -> anyhow::Result<Vec<CensusState>> {
        let Some(store) = self.store_if_any().await? else { return Ok(Vec::new()) };
        let live = store.live_runs().await?;
        let state = |CensusPass { name, started_at, ended_at, complete, places, .. }| CensusState {
            running: is_among(&live, &name),
            name,
            started_at,
            ended_at,
            complete,
            places,
        };
        Ok(store.censuses().await?.into_iter().map(state).collect())
    }

    /// `None` where no cap applies.
    pub(crate) async fn monthly_quota(&self) -> anyhow::Result<Option<Quota>> {
        let cap = self.settings.amap_monthly_calls;
        if cap == 0 || !self.is_source_paid() {
            return Ok(None);
        }
        let store = self.store_if_any().await?;
        let used = self.rates(store.as_ref()).await?.used_this_month;
        let runs = if let Some(store) = store { store.recent_runs(None, 1).await? } else { Vec::new() };
        let refused = runs.into_iter().find(|run| run.usage.amap_calls > 0).filter(|run| {
            used < cap
                && run.end_reason == Some(FailureKind::Quota.to_string())
                && month_of(run.started_at) == month_of(Utc::now())
        });
        Ok(Some(Quota { used, cap, refusal: refused.and_then(|run| run.message) }))
    }

    /// Whether any process is working on the list of this name.
    pub(crate) async fn is_running(&self, name: &str) -> anyhow::Result<bool> {
        let Some(store) = self.store_if_any().await? else { return Ok(false) };
        Ok(is_among(&store.live_runs().await?, name))
    }

    async fn loaded_lists(&self) -> anyhow::Result<Vec<Input>> {
        let Some(store) = self.store_if_any().await? else { return Ok(Vec::new()) };
        Ok(store.inputs().await?)
    }

    /// The database, if it holds something of exactly this name. A name from the page is never taken as a path.
    async fn store_with(&self, scope: &Scope) -> anyhow::Result<Store> {
        let store = self.store().await?;
        match scope {
            Scope::List(name) => drop(exact_list(&store, name).await?),
            Scope::Census(name) => drop(store.census(name).await?.with_context(|| msg!("serve-unknown", name))?),
        }
        Ok(store)
    }

    /// This app as the commands would be with `--name`.
    pub(crate) async fn named(&self, scope: &Scope) -> anyhow::Result<Self> {
        self.store_with(scope).await?;
        Ok(self.with(|settings| settings.name = Some(scope.name().into())))
    }

    /// Dots without tiles stay as they are stored.
    fn map_datum(&self) -> Datum {
        if self.settings.map_tiles.is_empty() { Datum::Gcj02 } else { self.settings.map_datum }
    }
}

async fn exact_list(store: &Store, name: &str) -> anyhow::Result<Input> {
    store.input(name).await?.with_context(|| msg!("serve-unknown", name))
}

fn title_among(list: &Input, lists: &[Input]) -> String {
    title_of(&list.name, lists.iter().map(|list| &list.name))
}

fn is_among(runs: &[Run], name: &str) -> bool {
    runs.iter().any(|run| run.input.as_deref() == Some(name))
}
