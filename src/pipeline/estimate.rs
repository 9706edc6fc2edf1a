//! What a run would do and cost, worked out with no paid call and no write.

use std::collections::HashSet;

use chrono::Utc;
use serde::Serialize;

use super::backlog::DueCounts;
use super::{OpenList, Options, Services};
use crate::gateway::refresh_ceiling;
use crate::llm::Prices;
use crate::matching::parse_offline;
use crate::messages::Message;
use crate::resolve::AgentMode;
use crate::store::{Need, NewRow, PlaceChore, Store};

const SAMPLE_ROWS: usize = 3;
// Planning figures, on the safe side of those in docs/matching.md and docs/agent.md.
const SEARCHES_PER_LOOKUP: f64 = 1.5;
const TOKENS_PER_LOOKUP_ALWAYS: u64 = 1500;
const TOKENS_PER_LOOKUP_AUTO: u64 = 300;
const TOKENS_PER_SUMMARY: u64 = 3000;
const OUTPUT_SHARE_OF_TOKENS: f64 = 0.1;
/// Amap's reported price for a search beyond the quota.
const YUAN_PER_EXTRA_SEARCH: f64 = 0.003;

/// The limits and prices that an estimate is held against.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// Amap's searches a second. `None` with local places.
    pub searches_per_second: Option<f64>,
    /// 0 is no cap.
    pub monthly_cap: u64,
    pub used_this_month: u64,
    pub web_searches_per_second: f64,
    pub prices: Prices,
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
    pub layout: String,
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
}

/// What the database says is due.
#[derive(Default)]
struct Due {
    lookups: DueCounts,
    refreshes: HashSet<String>,
    reviews: HashSet<String>,
}

/// `store` is `None` when there is no database yet.
pub async fn estimate(
    mut list: OpenList,
    store: Option<&Store>,
    services: &Services,
    options: &Options,
    rates: Rates,
) -> anyhow::Result<Estimate> {
    let criteria = options.criteria(0, Utc::now(), services);
    let review_chore = options.review_chore(criteria.started_at, services);
    let (mut estimate, mut due) = (Estimate::default(), Due::default());
    // Nothing may be stored, so duplicates are told by the first 64 bits of their keys.
    let mut seen = HashSet::new();
    while let Some(rows) = list.next_rows().await? {
        estimate.rows += rows.len() as u64;
        let mut ids = Vec::new();
        for NewRow { line, keyword, lookup, .. } in rows {
            let Ok((id, query)) = lookup else {
                estimate.invalid_rows += 1;
                continue;
            };
            if estimate.samples.len() < SAMPLE_ROWS {
                estimate.samples.push(Sample { line, keyword, parts: parse_offline(&query).parts() });
            }
            let prefix = id.get(..16).and_then(|digits| u64::from_str_radix(digits, 16).ok());
            if options.shard.is_none_or(|shard| shard.owns(&id)) && seen.insert(prefix) {
                ids.push(id);
            }
        }
        let Some(store) = store else {
            for _ in ids {
                due.lookups.add(Need::New);
            }
            continue;
        };
        store.due_among(ids.clone(), &criteria).await?.iter().for_each(|lookup| due.lookups.add(lookup.need));
        for (chore, places) in
            [(Some(&PlaceChore::Refresh), &mut due.refreshes), (review_chore.as_ref(), &mut due.reviews)]
        {
            if let Some(chore) = chore {
                places.extend(
                    store.due_places_among(ids.clone(), &criteria, chore).await?.into_iter().map(|place| place.id),
                );
            }
        }
    }
    estimate.distinct = seen.len() as u64;
    estimate.layout = list.layout.to_string();
    estimate.input = list.name;
    estimate.recognised_columns = list.layout.recognised;
    estimate.ignored_columns = list.layout.ignored;
    estimate.warnings = list.layout.warnings;
    estimate.reckon(&due, services, options, rates);
    Ok(estimate)
}

impl Estimate {
    fn reckon(&mut self, due: &Due, services: &Services, options: &Options, rates: Rates) {
        let mut allowance = options.limit.unwrap_or(u64::MAX);
        let mut take = |wanted: u64| {
            let taken = wanted.min(allowance);
            allowance -= taken;
            taken
        };
        let of = |need| due.lookups.of(need);
        self.already_done = self.distinct - of(Need::New) - of(Need::Retry) - of(Need::Rejudge);
        let (new, rejudged) = (take(of(Need::New) + of(Need::Retry)), take(of(Need::Rejudge)));
        let (refreshed, stale) = (take(due.refreshes.len() as u64), take(of(Need::Stale)));
        self.lookups = new + rejudged + stale;

        let mut seconds = 0.0;
        if let Some(rate) = rates.searches_per_second {
            let searches = |lookups: u64| (lookups as f64 * SEARCHES_PER_LOOKUP).ceil() as u64;
            self.searches_for_new_rows = searches(new);
            self.searches_for_judging_again = searches(rejudged);
            self.searches_for_refreshes =
                searches(stale) + refreshed.div_ceil(services.source.ids_per_call().max(1) as u64);
            seconds += (self.searches_for_new_rows + self.searches_for_judging_again + self.searches_for_refreshes)
                as f64
                / rate;
        }
        self.fits_quota = true;
        if rates.searches_per_second.is_some() && rates.monthly_cap > 0 {
            let after_new_rows = rates.used_this_month + self.searches_for_new_rows + self.searches_for_judging_again;
            let in_all = after_new_rows + self.searches_for_refreshes;
            let ceiling = if in_all > after_new_rows { refresh_ceiling(rates.monthly_cap) } else { rates.monthly_cap };
            self.quota_left = Some(rates.monthly_cap.saturating_sub(rates.used_this_month));
            self.fits_quota = in_all <= ceiling.max(rates.used_this_month);
            self.extra_searches_yuan = in_all.saturating_sub(rates.monthly_cap) as f64 * YUAN_PER_EXTRA_SEARCH;
        }

        self.tokens = self.lookups
            * match services.agent_mode {
                AgentMode::Always => TOKENS_PER_LOOKUP_ALWAYS,
                AgentMode::Auto => TOKENS_PER_LOOKUP_AUTO,
                AgentMode::Never => 0,
            };
        if let Some(reviewer) = &services.reviewer {
            // At most: it takes every new row for a new restaurant.
            self.web_searches = (new + due.reviews.len() as u64).min(options.limit.unwrap_or(u64::MAX));
            self.tokens += reviewer.edition().map_or(0, |_| self.web_searches * TOKENS_PER_SUMMARY);
            seconds += self.web_searches as f64 / rates.web_searches_per_second;
        }
        let Prices { input, output, .. } = rates.prices;
        let per_million = input * (1.0 - OUTPUT_SHARE_OF_TOKENS) + output * OUTPUT_SHARE_OF_TOKENS;
        self.model_cost = self.tokens as f64 * per_million / 1e6;
        self.seconds = seconds.ceil() as u64;
    }
}
