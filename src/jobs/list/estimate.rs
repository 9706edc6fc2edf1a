//! What a run would do and cost, worked out with no paid call and no write.

pub mod forecast;
mod savings;
mod wording;

use std::collections::{BTreeMap, HashSet};

use chrono::Utc;
use serde::Serialize;

use self::forecast::{Costs, Forecast, SEARCHES_PER_LOOKUP, own_rate};
use self::savings::{CensusHint, Savings};
pub use self::wording::time;
use super::load::{ChangedRows, LoadCounts, OpenList};
use crate::decisions::settle;
use crate::domain::failure::DatabaseError;
use crate::domain::query::Query;
use crate::domain::region::Gazetteer;
use crate::domain::row::{ListRow, RowKeys};
use crate::domain::text::fold;
use crate::jobs::backlog::{PlaceTask, Seen, due_lookups, due_places, work_of};
use crate::jobs::due::shares::Shares;
use crate::jobs::due::{Criteria, Need};
use crate::jobs::lookup::resolve::AgentMode;
use crate::jobs::{Options, Services};
use crate::messages::Message;
use crate::services::gateway::{Balance, Claims, month_of};
use crate::store::{Purpose, RowWork, Store, Workload};

const SAMPLE_ROWS: usize = 3;
const MAX_CITIES: usize = 500;
const UNUSABLE_ROWS_SHOWN: usize = 10;
// Planning figures, on the safe side of those in docs/agent.md.
const TOKENS_PER_LOOKUP_ALWAYS: u64 = 1500;
const TOKENS_PER_LOOKUP_AUTO: u64 = 300;
const OUTPUT_SHARE_OF_TOKENS: f64 = 0.1;

/// The limits and prices that an estimate is held against.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// `None` when the source's searches are free.
    pub searches_per_second: Option<f64>,
    /// 0 is no cap.
    pub monthly_cap: u64,
    pub used_this_month: u64,
    pub claims_elsewhere: [Claims; 2],
    /// The price of a search beyond the cap.
    pub yuan_per_extra_search: f64,
    pub uses_known_places: bool,
    pub web_searches_per_second: f64,
    /// Of a million tokens of input, and of output.
    pub token_prices: (f64, f64),
}

impl Rates {
    /// `None` when no cap applies.
    pub fn balance(self) -> Option<Balance> {
        let is_capped = self.searches_per_second.is_some() && self.monthly_cap > 0;
        is_capped.then_some(Balance {
            cap: self.monthly_cap,
            used: self.used_this_month,
            elsewhere: self.claims_elsewhere,
        })
    }

    pub fn quota_left(self) -> Option<u64> {
        self.balance().map(Balance::left)
    }

    pub fn price_beyond_quota(self, searches: u64) -> f64 {
        self.quota_left().map_or(0, |left| searches.saturating_sub(left)) as f64 * self.yuan_per_extra_search
    }
}

#[derive(Debug, Serialize)]
pub struct UnusableRow {
    pub line: u64,
    pub problem: Message,
}

/// A row as it was understood.
#[derive(Debug, Serialize)]
pub struct Sample {
    pub line: u64,
    pub keyword: String,
    pub parts: Vec<(Message, String)>,
}

#[derive(Debug, Default, Serialize)]
pub struct Estimate {
    pub input: String,
    pub layout: Message,
    pub recognised_columns: Vec<(&'static str, String)>,
    pub ignored_columns: Vec<String>,
    pub warnings: Vec<Message>,
    pub samples: Vec<Sample>,
    pub rows: u64,
    pub invalid_rows: u64,
    /// Within this shard, as are the figures below.
    pub distinct: u64,
    pub already_done: u64,
    pub lookups: u64,
    pub searches_for_new_rows: u64,
    pub searches_for_refreshes: u64,
    /// At most: a reply that is still cached costs nothing.
    pub searches_for_judging_again: u64,
    pub web_searches: u64,
    pub tokens: u64,
    pub model_cost: f64,
    pub seconds: u64,
    /// `None` without a cap.
    pub quota_left: Option<u64>,
    pub fits_quota: bool,
    /// What the searches that do not fit would cost if they were bought.
    pub extra_searches_yuan: f64,
    /// The first few of `invalid_rows`.
    pub unusable_rows: Vec<UnusableRow>,
    /// New lookups that known places are expected to settle.
    pub reused: u64,
    pub cheaper_censuses: Vec<CensusHint>,
    /// What loading it would change. `None` without a database.
    pub load: Option<LoadCounts>,
    pub changed_rows: ChangedRows,
    /// For the whole list, whatever `--limit` is. `None` without a cap, and for a shard.
    pub forecast: Option<Forecast>,
    /// How many due lookups name each city, for the first few hundred cities.
    #[serde(skip)]
    pub cities: BTreeMap<String, u64>,
    /// Due lookups with nothing to say which city they are in.
    #[serde(skip)]
    pub without_city: u64,
}

/// What the database says is due.
#[derive(Default)]
struct Due {
    lookups: BTreeMap<Need, u64>,
    refreshes: HashSet<String>,
    reviews: HashSet<String>,
    /// Those of `reviews` whose stored pages need no new search.
    with_fresh_pages: u64,
    savings: Savings,
    /// The searches that this list's new rows have taken so far, each.
    own_rate: Option<f64>,
}

impl Due {
    fn new_lookups(&self) -> u64 {
        [Need::New, Need::Retry].iter().filter_map(|need| self.lookups.get(need)).sum()
    }

    fn costs(&self, services: &Services, options: &Options) -> Costs {
        let new = self.new_lookups();
        let searched = 1.0 - self.savings.reused(new) as f64 / new.max(1) as f64;
        Costs {
            refresh_after: options.refresh_after,
            ids_per_call: services.source.ids_per_call().max(1),
            searches_per_lookup: self.own_rate.unwrap_or(SEARCHES_PER_LOOKUP * searched),
        }
    }

    /// Notes the due restaurants of these lookups, and returns those that are due themselves.
    async fn read(
        &mut self,
        store: &Store,
        rows: Vec<RowWork>,
        criteria: &Criteria,
    ) -> Result<Vec<(Query, Need)>, DatabaseError> {
        self.refreshes
            .extend(due_places(store, criteria, PlaceTask::Refresh, &rows).await?.into_iter().map(|due| due.id));
        if let Some(research) = &criteria.research {
            let due = due_places(store, criteria, PlaceTask::Research, &rows).await?.into_iter();
            let new: Vec<_> = due.map(|due| due.id).filter(|id| self.reviews.insert(id.clone())).collect();
            let progress = store.research_progress(&new).await?.into_values();
            let fresh = progress.filter(|progress| research.is_fresh(progress.checked_at) && !progress.needs_search);
            self.with_fresh_pages += fresh.count() as u64;
        }
        Ok(due_lookups(store, criteria, rows).await?.into_iter().map(|due| (due.query, due.need)).collect())
    }
}

/// `store` is `None` when there is no database yet.
pub async fn estimate(
    mut list: OpenList,
    store: Option<&Store>,
    services: &Services,
    options: &Options,
    rates: Rates,
) -> anyhow::Result<Estimate> {
    let criteria = Criteria::new(0, Utc::now(), options, services);
    let (mut estimate, mut due) = (Estimate::default(), Due::default());
    let earlier = if let Some(store) = store { list.earlier(store).await? } else { None };
    let mut samples = Vec::new();
    let look = |rows: &[ListRow]| {
        for row in rows {
            estimate.rows += 1;
            if let Some(problem) = row.problem.clone() {
                estimate.invalid_rows += 1;
                let is_shown = estimate.unusable_rows.len() < UNUSABLE_ROWS_SHOWN;
                estimate.unusable_rows.extend(is_shown.then_some(UnusableRow { line: row.line, problem }));
            } else if samples.len() < SAMPLE_ROWS {
                samples.push(row.clone());
            }
        }
    };
    let mut plan = list.plan(store, earlier.as_ref(), options.list_settings, look).await?;
    plan.list.settings = options.list_settings;
    for ListRow { line, keyword, lookup, .. } in samples {
        let Some(question) = lookup else { continue };
        estimate.samples.push(Sample { line, keyword, parts: services.resolver.preview(&question.query).await?.parts });
    }
    let (mut distinct, mut seen, mut keys) = (Seen::default(), Seen::default(), RowKeys::new());
    for pairs in plan.chunks() {
        let pairs = pairs?;
        let is_ours = |id: &str| options.shard.is_none_or(|shard| shard.owns(id));
        let mut asked: Vec<_> = pairs.iter().filter_map(|pair| pair.new.as_ref()?.lookup.clone()).collect();
        asked.retain(|question| is_ours(&question.id) && distinct.is_new(&question.id));
        estimate.distinct += asked.len() as u64;
        let needs = if let Some(store) = store {
            let mut connection = store.reader().await?;
            let mut chunk =
                plan.work_out(&mut connection, pairs, &mut keys, estimate.load.get_or_insert_default()).await?;
            estimate.changed_rows.append(std::mem::take(&mut chunk.examples));
            for stored in &mut chunk.rows {
                stored.cells_key = stored.row.cells_key();
                stored.row.followed.take_if(|_| options.redo);
            }
            let answers = settle::answers(&mut connection, &chunk.rows, &chunk.decisions).await?;
            drop(connection);
            let borrowed = chunk
                .rows
                .iter()
                .zip(&answers)
                .filter(|(stored, now)| settle::has_borrowed(stored, now, &chunk.decisions));
            estimate.load.get_or_insert_default().borrowed += borrowed.count() as u64;
            let mut rows: Vec<_> =
                chunk.rows.iter().zip(answers).filter_map(|(stored, now)| work_of(&stored.row, now)).collect();
            rows.retain(|row| is_ours(&row.lookup_id) && (!row.needs_verdict || seen.is_new(&row.lookup_id)));
            due.read(store, rows, &criteria).await?
        } else {
            asked.into_iter().map(|question| (question.query, Need::New)).collect()
        };
        for (query, need) in needs {
            *due.lookups.entry(need).or_default() += 1;
            estimate.note_city(&query);
            if matches!(need, Need::New | Need::Retry) && rates.searches_per_second.is_some() && rates.uses_known_places
            {
                due.savings.add(&query, &services.resolver).await?;
            }
        }
    }
    estimate.layout = Message::of(&list.layout);
    estimate.input = list.name;
    estimate.recognised_columns = list.layout.recognised;
    estimate.ignored_columns = list.layout.ignored;
    estimate.warnings = list.layout.warnings;
    if let Some(store) = store {
        due.own_rate = own_rate(store, &estimate.input).await?;
    }
    estimate.add_costs(&due, services, options, rates);
    if let Some(balance) = rates.balance() {
        let costs = due.costs(services, options);
        let stored = store.zip(earlier.filter(|list| !list.is_forgotten));
        let workload =
            if let Some((store, list)) = stored { store.workload(list.id).await? } else { Workload::default() };
        let workload = Workload { waiting: due.new_lookups(), ..workload };
        estimate.add_quota(store, balance).await?;
        if options.shard.is_none() {
            estimate.forecast = Some(Forecast::of(store, &estimate.input, &workload, costs, balance).await?);
        }
    }
    Ok(estimate)
}

impl Estimate {
    fn note_city(&mut self, Query { city, district, keyword, address, location, .. }: &Query) {
        if let Some(city) = city {
            if self.cities.len() < MAX_CITIES || self.cities.contains_key(city) {
                *self.cities.entry(city.clone()).or_default() += 1;
            }
        } else if location.is_none() && district.is_none() {
            let names_area = |text: &String| !Gazetteer::major().leading(&fold(text)).is_empty();
            self.without_city += u64::from(!address.iter().chain([keyword]).any(names_area));
        }
    }

    /// It fits if it leaves other lists and censuses what they want of their shares.
    async fn add_quota(&mut self, store: Option<&Store>, balance: Balance) -> Result<(), DatabaseError> {
        let shares = Shares::read(store, &self.input, &month_of(Utc::now()), balance).await?;
        let purpose = if self.searches_for_new_rows > 0 { Purpose::NewRows } else { Purpose::Refresh };
        self.fits_quota = self.searches() <= shares.room_for(purpose);
        Ok(())
    }

    fn searches(&self) -> u64 {
        self.searches_for_new_rows + self.searches_for_judging_again + self.searches_for_refreshes
    }

    fn add_costs(&mut self, due: &Due, services: &Services, options: &Options, rates: Rates) {
        let mut allowance = options.limit.unwrap_or(u64::MAX);
        let mut take = |wanted: u64| {
            let taken = wanted.min(allowance);
            allowance -= taken;
            taken
        };
        let of = |need| due.lookups.get(&need).copied().unwrap_or_default();
        self.already_done = self.distinct.saturating_sub(of(Need::New) + of(Need::Retry) + of(Need::Rejudge));
        let (new, rejudged) = (take(of(Need::New) + of(Need::Retry)), take(of(Need::Rejudge)));
        let (refreshed, stale) = (take(due.refreshes.len() as u64), take(of(Need::Stale)));
        self.lookups = new + rejudged + stale;

        let mut seconds = 0.0;
        if let Some(rate) = rates.searches_per_second {
            let searches = |lookups: u64| (lookups as f64 * SEARCHES_PER_LOOKUP).ceil() as u64;
            (self.reused, self.cheaper_censuses) = (due.savings.reused(new), due.savings.hints());
            // The list's own rate already counts what known places save.
            self.searches_for_new_rows =
                due.own_rate.map_or(searches(new - self.reused), |rate| (new as f64 * rate).ceil() as u64);
            self.searches_for_judging_again = searches(rejudged);
            self.searches_for_refreshes =
                searches(stale) + refreshed.div_ceil(services.source.ids_per_call().max(1) as u64);
            seconds += self.searches() as f64 / rate;
        }
        (self.quota_left, self.fits_quota) = (rates.quota_left(), true);
        self.extra_searches_yuan = rates.price_beyond_quota(self.searches());

        self.tokens = self.lookups
            * match services.agent_mode {
                AgentMode::Always => TOKENS_PER_LOOKUP_ALWAYS,
                AgentMode::Auto => TOKENS_PER_LOOKUP_AUTO,
                AgentMode::Never => 0,
            };
        if let Some(reviewer) = &services.reviewer {
            // At most: it takes every new row for a new restaurant.
            let restaurants = (new + due.reviews.len() as u64).min(options.limit.unwrap_or(u64::MAX));
            let (web_searches, tokens) =
                reviewer.estimate(restaurants, restaurants.saturating_sub(due.with_fresh_pages));
            (self.web_searches, self.tokens) = (web_searches, self.tokens + tokens);
            seconds += self.web_searches as f64 / rates.web_searches_per_second;
        }
        let (input, output) = rates.token_prices;
        let per_million = input * (1.0 - OUTPUT_SHARE_OF_TOKENS) + output * OUTPUT_SHARE_OF_TOKENS;
        self.model_cost = self.tokens as f64 * per_million / 1e6;
        self.seconds = seconds.ceil() as u64;
    }
}
