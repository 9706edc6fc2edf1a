//! The tools that find places and settle doubts. The doc comments on fields become descriptions in the schemas, for the assistant to read.

use std::sync::Arc;

use anyhow::ensure;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, Shown};
use crate::app::App;
use crate::app::decide::{Channel, Choice};
use crate::app::lookup::{Lookup, Restaurant};
use crate::app::review::{Case, Naming, Selection};
use crate::app::search::{DEFAULT_LIMIT, SearchRequest};
use crate::domain::filter::{Filter, Sort};
use crate::messages::Message;

/// More would crowd the assistant's context.
const MAX_ITEMS: usize = 50;

/// For a tool that spends quota and stores what it finds, and loses nothing by it.
fn searching() -> ToolAnnotations {
    ToolAnnotations::new().read_only(false).destructive(false).idempotent(true).open_world(true)
}

pub fn reading() -> ToolAnnotations {
    ToolAnnotations::new().read_only(true).open_world(false)
}

pub fn page_size(limit: Option<usize>) -> usize {
    limit.unwrap_or(DEFAULT_LIMIT).min(MAX_ITEMS)
}

#[derive(Deserialize, JsonSchema)]
pub struct FindRestaurant {
    /// A name, a name and branch, or a sentence such as 离故宫最近的四季民福烤鸭店
    keyword: String,
    /// Such as 杭州
    city: Option<String>,
}

impl Call for FindRestaurant {
    const NAME: &str = "find_restaurant";
    type Output = Lookup;

    fn annotations() -> ToolAnnotations {
        searching()
    }

    async fn run(self, app: &App, shown: &Shown) -> anyhow::Result<Lookup> {
        let found = app.lookup(&self.keyword, self.city.as_deref()).await?;
        shown.note(&app.cases_of_lookup(&found.lookup_id).await?);
        Ok(found)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct SearchRestaurants {
    /// A cuisine, dish or brand, best in Chinese. A price or rating in it is applied. It may be left out with `near`
    words: Option<String>,
    /// A city or district, such as 杭州
    city: Option<String>,
    /// A landmark, an address, or `lng,lat` in GCJ-02
    near: Option<String>,
    /// Metres from `near`; 2000 by default
    radius: Option<u32>,
    /// Yuan a person
    max_price: Option<f64>,
    /// Out of 5
    min_rating: Option<f64>,
    /// Such as `Fri 22:00`
    open_at: Option<String>,
    /// `rating` (the default), `price` or `distance`
    sort: Option<String>,
    /// 10 by default, at most 50
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Places {
    places: Vec<Nearby>,
    /// How many places were looked at, and how many lacked a rating or a price
    #[schemars(with = "String")]
    coverage: Message,
}

#[derive(Serialize, JsonSchema)]
struct Nearby {
    #[serde(flatten)]
    place: Restaurant,
    /// From the landmark or the row's own position
    #[serde(skip_serializing_if = "Option::is_none")]
    metres: Option<f64>,
}

impl Call for SearchRestaurants {
    const NAME: &str = "search_restaurants";
    type Output = Places;

    fn annotations() -> ToolAnnotations {
        searching()
    }

    async fn run(self, app: &App, _: &Shown) -> anyhow::Result<Places> {
        let Self { words, city, near, radius, max_price, min_rating, open_at, sort, limit } = self;
        let filter = Filter { max_price, min_rating, open_at: open_at.as_deref().map(str::parse).transpose()? };
        let sort = sort.as_deref().map_or(Ok(Sort::default()), str::parse).map_err(|_| {
            let advice = msg!("value-choice", choices = <Sort as strum::VariantNames>::VARIANTS.join(", "));
            msg!("setting-invalid", place = "sort", advice)
        })?;
        let (words, limit) = (words.unwrap_or_default(), Some(page_size(limit)));
        let result = app.search(&SearchRequest { words, city, near, radius, filter, sort, limit }).await?;
        let places =
            result.hits.iter().map(|hit| Nearby { place: Restaurant::of(hit.place.clone()), metres: hit.metres });
        Ok(Places { places: places.collect(), coverage: result.coverage() })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetStatus {}

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    lists: Vec<ListCounts>,
    /// Each kind of open failure, with its remedy
    #[schemars(with = "Vec<String>")]
    failures: Vec<Message>,
    amap_searches_this_month: u64,
    /// 0 is no cap
    amap_monthly_cap: u64,
    /// Their names
    censuses: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ListCounts {
    name: String,
    rows: u64,
    matched: u64,
    ambiguous: u64,
    not_found: u64,
    failed: u64,
    pending: u64,
    /// Shops that are closed, suspended or missing
    not_trading: u64,
}

impl Call for GetStatus {
    const NAME: &str = "get_status";
    type Output = Overview;

    fn annotations() -> ToolAnnotations {
        reading()
    }

    async fn run(self, app: &App, _: &Shown) -> anyhow::Result<Overview> {
        let status = app.status().await?;
        let lists = status.inputs.into_iter().map(|list| ListCounts {
            name: list.name,
            rows: list.rows,
            matched: list.counts.matched,
            ambiguous: list.counts.ambiguous,
            not_found: list.counts.not_found,
            failed: list.counts.failed,
            pending: list.counts.pending,
            not_trading: list.not_trading,
        });
        Ok(Overview {
            lists: lists.collect(),
            failures: status.failures.iter().map(Message::of).collect(),
            amap_searches_this_month: status.quota.amap_calls,
            amap_monthly_cap: status.quota.amap_monthly_calls,
            censuses: status.censuses.into_iter().map(|census| census.name).collect(),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListDoubts {
    /// A list's name, as `get_status` gives it; every list by default
    list: Option<String>,
    /// 10 by default, at most 50
    limit: Option<usize>,
    /// How many doubts to skip. One that has been decided is no longer listed
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Doubts {
    total: usize,
    doubts: Vec<Doubt>,
}

#[derive(Serialize, JsonSchema)]
struct Doubt {
    lookup_id: String,
    keyword: String,
    /// The row's own cells, as `column: text`
    row: Vec<String>,
    status: String,
    #[schemars(with = "String")]
    reason: Message,
    /// Likeliest first
    candidates: Vec<Nearby>,
    row_key: String,
}

impl Call for ListDoubts {
    const NAME: &str = "list_doubts";
    type Output = Doubts;

    fn annotations() -> ToolAnnotations {
        reading()
    }

    async fn run(self, app: &App, shown: &Shown) -> anyhow::Result<Doubts> {
        let app = app.with(|settings| settings.name = self.list);
        let cases = app.select(&Selection::Doubts).await?;
        let total = cases.len();
        let cases: Vec<_> = cases.into_iter().skip(self.offset.unwrap_or(0)).take(page_size(self.limit)).collect();
        let cases = app.cases(&cases).await?;
        shown.note(&cases);
        let doubts = cases.into_iter().map(|case| {
            let reason = case.reason();
            let row = case.shown_cells().map(|(column, cell)| format!("{column}: {cell}")).collect();
            let candidates = case.candidates.into_iter();
            Doubt {
                row,
                lookup_id: case.lookup_id,
                keyword: case.stored.row.keyword,
                row_key: case.stored.row.key,
                status: case.answer.status.to_string(),
                reason,
                candidates: candidates
                    .map(|candidate| Nearby {
                        place: Restaurant::of(Arc::unwrap_or_clone(candidate.place)),
                        metres: candidate.distance,
                    })
                    .collect(),
            }
        });
        Ok(Doubts { total, doubts: doubts.collect() })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Decide {
    /// From `list_doubts`. It decides that row alone
    row_key: Option<String>,
    /// From `find_restaurant`, if there is no `row_key`. It decides every row that asks the same
    lookup_id: Option<String>,
    /// A place's id; `none` if no candidate is right; `undo` to take the decision back
    choice: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Decided {
    /// False if the database said so already
    changed: bool,
    #[schemars(with = "String")]
    outcome: Message,
    /// How many rows the choice was for
    rows: usize,
}

impl Call for Decide {
    const NAME: &str = "decide";
    type Output = Decided;

    /// It replaces an assistant's earlier decision, and reads an unknown id from the source.
    fn annotations() -> ToolAnnotations {
        ToolAnnotations::new().read_only(false).destructive(true).idempotent(true).open_world(true)
    }

    async fn run(self, app: &App, shown: &Shown) -> anyhow::Result<Decided> {
        let choice: Choice = self.choice.parse().map_err(anyhow::Error::msg)?;
        let lookup_id = self.lookup_id.as_deref().unwrap_or_default();
        let read = async || match self.row_key.as_deref() {
            Some(key) => app.find_cases(Naming::Id(key)).await,
            None => app.cases_of_lookup(lookup_id).await,
        };
        let mut cases = read().await?;
        if !cases.iter().any(Case::is_listed) {
            let edited = app.cases(&shown.rows_of(lookup_id)).await?;
            cases = if edited.iter().any(Case::is_listed) { edited } else { cases };
        }
        ensure!(!cases.is_empty(), msg!("choice-no-such-lookup", id = lookup_id));
        let cases = cases.into_iter().map(|case| (shown.of(&case), case)).collect();
        let outcome = app.decider(Channel::Assistant, None).await?.choose(cases, choice).await?;
        shown.note(&read().await?);
        Ok(Decided { changed: !outcome.steps.is_empty(), outcome: outcome.told, rows: outcome.rows })
    }
}
