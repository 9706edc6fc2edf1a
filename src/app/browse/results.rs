//! A list's or a census's results, changes and differences, a page at a time.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use serde::Serialize;

use super::index::{Entry, Figures};
use super::{Filter, RowQuery, Scope, exact_list};
use crate::app::App;
use crate::app::export::find_census;
use crate::app::storage::find_input;
use crate::output::differences::{self, ShownDifference};
use crate::output::report::view::{Activity, ChangeLog, Overview, Reader, ShownPlace, ShownRow};
use crate::services::gateway::lock;
use crate::store::{ResultRow, Revision};

const ROWS_PER_PAGE: u64 = 50;
const MAX_ROWS: usize = 500;
const KEPT_INDEXES: usize = 4;
/// Fewer rows than this are read afresh each time, which is as quick as asking whether they have changed.
const MIN_KEPT_ROWS: usize = 1000;
/// More changed rows than this are read with the whole list.
const MAX_PATCHED_ROWS: usize = 20_000;

#[derive(Default)]
struct Index {
    revision: Revision,
    entries: Vec<Entry>,
}

/// Those of the scopes that were browsed last, the latest at the end.
#[derive(Default)]
pub struct Indexes(Mutex<Vec<(Scope, Arc<tokio::sync::Mutex<Index>>)>>);

impl Indexes {
    /// Calls `work` with the scope's rows as they are now.
    async fn with<T>(&self, reader: &Reader, work: impl FnOnce(&[Entry]) -> T) -> anyhow::Result<T> {
        let index = {
            let mut kept = lock(&self.0);
            let index = kept.extract_if(.., |(scope, _)| *scope == reader.scope).next();
            let index = index.unwrap_or_else(|| (reader.scope.clone(), Arc::default()));
            kept.push(index.clone());
            if kept.len() > KEPT_INDEXES {
                kept.remove(0);
            }
            index.1
        };
        let mut index = index.lock().await;
        index.catch_up(reader).await?;
        Ok(work(&index.entries))
    }
}

impl Index {
    async fn catch_up(&mut self, reader: &Reader) -> anyhow::Result<()> {
        // Asked first, so that what changes during the read is read again next time.
        let now = reader.store.revision(&reader.scope).await?;
        // A log gets shorter only when a backup is restored.
        let has_only_grown = self.revision.logs.iter().zip(now.logs).all(|(then, now)| *then <= now);
        let may_patch = self.entries.len() >= MIN_KEPT_ROWS && now.whole == self.revision.whole && has_only_grown;
        let changed =
            if may_patch { reader.store.changed_since(self.revision, MAX_PATCHED_ROWS).await? } else { vec![] };
        if !may_patch || changed.len() == MAX_PATCHED_ROWS {
            let (mut all, mut last) = (Vec::new(), None);
            self.entries = Vec::new();
            while let Some(batch) = reader.next(&mut last).await? {
                all.extend(entries(reader, batch).await?);
            }
            self.entries = all;
        } else if !changed.is_empty() {
            let fresh = entries(reader, reader.by_key(&changed).await?).await?;
            let mut fresh: HashMap<_, _> = fresh.map(|entry| (entry.key.clone(), entry)).collect();
            for entry in &mut self.entries {
                if let Some(now) = fresh.remove(&entry.key) {
                    *entry = now;
                }
            }
        }
        self.revision = now;
        Ok(())
    }
}

async fn entries(reader: &Reader, rows: Vec<ResultRow>) -> anyhow::Result<impl Iterator<Item = Entry> + use<>> {
    let keys: Vec<_> = rows.iter().map(|row| row.key().to_owned()).collect();
    Ok(keys.into_iter().zip(reader.show(rows).await?).map(|(key, row)| Entry::new(key, row)))
}

fn keys_of_page(found: &[&Entry], query: &RowQuery) -> Vec<String> {
    found.iter().skip(query.offset).take(query.limit.min(MAX_ROWS)).map(|entry| entry.key.clone()).collect()
}

#[derive(Serialize)]
pub struct RowPage {
    total: usize,
    rows: Vec<ShownRow>,
    has_reviews: bool,
}

#[derive(Serialize)]
pub struct FiguresAndDots {
    #[serde(flatten)]
    figures: Figures,
    dots: Vec<ShownPlace>,
}

/// The differences of some rows, and how many rows have one.
#[derive(Serialize)]
pub struct DifferencePage {
    differences: Vec<ShownDifference>,
    offset: u64,
    limit: u64,
    total: u64,
}

impl App {
    async fn reader(&self, scope: &Scope) -> anyhow::Result<Reader> {
        Reader::new(self.store_with(scope).await?, scope.clone(), self.map_datum()).await
    }

    pub(crate) async fn browse_rows(&self, scope: &Scope, query: &RowQuery) -> anyhow::Result<RowPage> {
        let reader = self.reader(scope).await?;
        let find = |entries: &[Entry]| {
            let found = query.run(entries);
            (keys_of_page(&found, query), found.len(), entries.iter().any(Entry::has_reviews))
        };
        let (keys, total, has_reviews) = self.indexes.with(&reader, find).await?;
        Ok(RowPage { total, rows: reader.show(reader.by_key(&keys).await?).await?, has_reviews })
    }

    pub(super) async fn passing_keys(&self, scope: &Scope, filter: &Filter) -> anyhow::Result<HashSet<String>> {
        let keys = |entries: &[Entry]| filter.passing(entries).into_iter().map(|entry| entry.key.clone()).collect();
        self.indexes.with(&self.reader(scope).await?, keys).await
    }

    /// Some rows of the census or list called `name`, else of the only list; how many pass; and how many of those do not
    /// trade. The query is as a person typed it: an area may be short, and a chain under its other name.
    pub(crate) async fn results_page(
        &self,
        name: Option<&str>,
        mut query: RowQuery,
    ) -> anyhow::Result<(Vec<ResultRow>, usize, usize)> {
        let (store, aliases) = (self.store().await?, self.aliases()?);
        let scope = match find_census(&store, name).await? {
            Some(census) => Scope::Census(census.name),
            None => Scope::List(find_input(&store, name).await?.name),
        };
        let find = |entries: &[Entry]| {
            let Filter { words, values, .. } = &mut query.filter;
            for (facet, typed) in values.iter_mut().filter(|(facet, _)| matches!(facet.as_str(), "city" | "district")) {
                let all = entries.iter().flat_map(|entry| entry.values(facet));
                if let Some(whole) = all.filter(|area| area.starts_with(typed.as_str())).min_by_key(|area| area.len()) {
                    *typed = whole.into();
                }
            }
            let may_be_chain = !words.is_empty() || values.contains_key("brand");
            if may_be_chain && query.filter.passing(entries).is_empty() {
                for word in query.filter.words.iter_mut().chain(query.filter.values.get_mut("brand")) {
                    if let Some(other) = aliases.others(word).first() {
                        *word = (*other).into();
                    }
                }
            }
            let found = query.run(entries);
            (keys_of_page(&found, &query), found.len(), found.iter().filter(|it| it.has_ceased_trading()).count())
        };
        let (keys, total, not_trading) = self.indexes.with(&self.reader(&scope).await?, find).await?;
        Ok((store.rows_by_key(&scope, None, &keys).await?, total, not_trading))
    }

    pub(crate) async fn browse_figures(&self, scope: &Scope, filter: &Filter) -> anyhow::Result<FiguresAndDots> {
        let reader = self.reader(scope).await?;
        let mut figures = self.indexes.with(&reader, |entries| Figures::of(entries, filter)).await?;
        let ids: Vec<_> = figures.dots.iter().map(|(id, _)| id.clone()).collect();
        let places = reader.store.reader().await?.places(&ids).await?;
        let dot = |(id, brand)| {
            let mut dot = ShownPlace::new(places.get(&id)?, reader.datum);
            dot.brand = brand;
            Some(dot)
        };
        Ok(FiguresAndDots { dots: figures.dots.drain(..).filter_map(dot).collect(), figures })
    }

    pub(crate) async fn browse_overview(&self, scope: &Scope) -> anyhow::Result<Overview> {
        Overview::gather(&self.store_with(scope).await?, Some(scope.name()), self.map_datum()).await
    }

    /// `page` counts from 0.
    pub(crate) async fn browse_changes(&self, scope: &Scope, page: u16) -> anyhow::Result<ChangeLog> {
        let offset = u64::from(page) * ROWS_PER_PAGE;
        ChangeLog::gather(&self.store_with(scope).await?, Some(scope.name()), offset, ROWS_PER_PAGE).await
    }

    pub(crate) async fn browse_activity(&self, scope: &Scope) -> anyhow::Result<Activity> {
        Activity::gather(&self.store_with(scope).await?, Some(scope.name())).await
    }

    /// Those in `field`, or in any. What a hidden column holds is left out.
    pub(crate) async fn browse_differences(
        &self,
        name: &str,
        field: Option<&str>,
        page: u16,
    ) -> anyhow::Result<DifferencePage> {
        let (store, offset) = (self.store().await?, u64::from(page) * ROWS_PER_PAGE);
        let list = exact_list(&store, name).await?;
        let (keys, total) = store.differing_rows(name, field, (offset, ROWS_PER_PAGE)).await?;
        let mut differences = differences::of_rows(&store, &list, &keys).await?;
        differences.retain(|shown| field.is_none_or(|field| field == <&str>::from(shown.difference.field)));
        for shown in &mut differences {
            shown.row_id = None;
            shown.difference.yours.take_if(|_| shown.is_hidden);
        }
        Ok(DifferencePage { differences, offset, limit: ROWS_PER_PAGE, total })
    }
}
