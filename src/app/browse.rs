//! What the page reads: how lists and censuses stand, and their rows.

mod cases;
mod uploads;

use anyhow::Context;
use chrono::{DateTime, Utc};
use serde::Serialize;

pub use self::uploads::{Choices, Upload};
use super::App;
use super::export::{ExportOptions, find_census};
use super::storage::find_input;
use crate::domain::coordinates::Datum;
use crate::domain::run::{Run, StatusCounts};
use crate::messages::Locale;
pub use crate::output::report::view::wording;
use crate::output::report::view::{Activity, ChangeLog, Question, ShownPlace, ShownRow, short_name};
use crate::store::{CensusPass, Input, ResultRow, Store, Tallies};
pub use crate::store::{Filter, RowQuery, Scope};

const CHANGES_PER_PAGE: u64 = 50;

/// How a list stands in the database.
#[derive(Default, Serialize)]
pub struct ListState {
    pub name: String,
    title: String,
    is_loaded: bool,
    counts: StatusCounts,
    doubts: u64,
    /// The id of the upload that it was loaded from.
    pub upload: Option<String>,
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
}

#[derive(Serialize)]
pub struct RowPage {
    total: u64,
    rows: Vec<ShownRow>,
}

#[derive(Serialize)]
pub struct Figures {
    #[serde(flatten)]
    tallies: Tallies,
    dots: Vec<ShownPlace>,
}

/// Which of the table's optional columns have anything to show.
#[derive(Serialize)]
pub struct Columns {
    questions: Vec<Question>,
    has_reviews: bool,
}

impl App {
    /// The list of exactly this name, or every list, the latest first. There are none before there is a database.
    pub(crate) async fn list_states(&self, name: Option<&str>) -> anyhow::Result<Vec<ListState>> {
        let Some(store) = self.store_if_any().await? else { return Ok(Vec::new()) };
        // Asked first, so that a list which is said to be at rest has its final counts.
        let live = store.live_runs().await?;
        let mut states = Vec::new();
        for input in store.inputs().await?.into_iter().filter(|input| name.is_none_or(|name| name == input.name)) {
            states.push(ListState {
                title: short_name(&input.name).into(),
                is_loaded: true,
                counts: store.status_counts(&input.name).await?,
                doubts: store.doubt_count(&input.name).await?,
                upload: self.upload_id_of(&input),
                last_run: store.recent_runs(Some(&input.name), 1).await?.pop(),
                is_running: is_among(&live, &input.name),
                name: input.name,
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
        let used = self.rates(self.store_if_any().await?.as_ref()).await?.used_this_month;
        Ok(Some(Quota { used, cap }))
    }

    pub(crate) async fn browse_rows(&self, scope: &Scope, query: &RowQuery) -> anyhow::Result<RowPage> {
        let store = self.store_with(scope).await?;
        let (rows, total) = store.browse(scope, query).await?;
        Ok(RowPage { total, rows: ShownRow::gather(&store, rows, self.map_datum()).await? })
    }

    /// Some rows of the census or list called `name`, else of the only list; how many pass; and how many of those do not trade.
    pub(crate) async fn results_page(
        &self,
        name: Option<&str>,
        mut query: RowQuery,
    ) -> anyhow::Result<(Vec<ResultRow>, u64, u64)> {
        let store = self.store().await?;
        let scope = match find_census(&store, name).await? {
            Some(census) => Scope::Census(census.name),
            None => Scope::List(find_input(&store, name).await?.name),
        };
        let (mut rows, mut total) = store.browse(&scope, &query).await?;
        if total == 0 {
            // The source may list a chain under its other name.
            for word in query.filter.words.iter_mut().chain(&mut query.filter.brand) {
                if let Some(other) = self.aliases()?.others(word).first() {
                    *word = (*other).into();
                }
            }
            (rows, total) = store.browse(&scope, &query).await?;
        }
        Ok((rows, total, store.count_not_trading(&scope, &query.filter).await?))
    }

    pub(crate) async fn browse_figures(&self, scope: &Scope, filter: &Filter) -> anyhow::Result<Figures> {
        let store = self.store_with(scope).await?;
        let (tallies, dots) = tokio::try_join!(store.tally_places(scope, filter), store.dots(scope, filter))?;
        Ok(Figures { tallies, dots: dots.iter().map(|place| ShownPlace::new(place, self.map_datum())).collect() })
    }

    pub(crate) async fn browse_columns(&self, scope: &Scope) -> anyhow::Result<Columns> {
        let store = self.store_with(scope).await?;
        let questions = Question::gather(&store, Some(scope.name())).await?;
        Ok(Columns { questions, has_reviews: store.has_reviews(scope).await? })
    }

    /// `page` counts from 0.
    pub(crate) async fn browse_changes(&self, scope: &Scope, page: u16) -> anyhow::Result<ChangeLog> {
        let offset = u64::from(page) * CHANGES_PER_PAGE;
        ChangeLog::gather(&self.store_with(scope).await?, Some(scope.name()), offset, CHANGES_PER_PAGE).await
    }

    pub(crate) async fn browse_activity(&self, scope: &Scope) -> anyhow::Result<Activity> {
        Activity::gather(&self.store_with(scope).await?, Some(scope.name())).await
    }

    /// A workbook's bytes. In English it is the plain export.
    pub(crate) async fn workbook(&self, scope: &Scope, locale: Locale) -> anyhow::Result<Vec<u8>> {
        self.store_with(scope).await?;
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("results.xlsx");
        let (name, translate) = (Some(scope.name().into()), (locale != Locale::En).then_some(locale));
        self.export(&path, ExportOptions { name, translate, ..ExportOptions::default() }).await?;
        Ok(tokio::fs::read(path).await?)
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

    /// Dots without tiles stay as they are stored.
    fn map_datum(&self) -> Datum {
        if self.settings.map_tiles.is_empty() { Datum::Gcj02 } else { self.settings.map_datum }
    }
}

async fn exact_list(store: &Store, name: &str) -> anyhow::Result<Input> {
    store.input(name).await?.with_context(|| msg!("serve-unknown", name))
}

fn is_among(runs: &[Run], name: &str) -> bool {
    runs.iter().any(|run| run.input.as_deref() == Some(name))
}
