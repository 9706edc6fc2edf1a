//! The tools that read the user's own rows and what happened to them. They make no call.

use anyhow::{Context, anyhow};
use chrono::{DateTime, Days, Local, NaiveDate, NaiveTime, Utc};
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::tools::{page_size, reading};
use super::{Call, Shown};
use crate::app::App;
use crate::app::browse::{Filter, NOT_TRADING, RowQuery};
use crate::app::changes::EventQuery;
use crate::app::lookup::Restaurant;
use crate::domain::event::EventKind;
use crate::domain::region::Gazetteer;
use crate::messages::Message;

/// A word that is none of `choices` is refused, since an empty answer would read as "there are none".
fn one_of(name: &str, word: Option<String>, choices: &[&str]) -> anyhow::Result<Option<String>> {
    match word.map(|word| word.trim().to_lowercase()) {
        Some(word) if !choices.contains(&word.as_str()) => {
            let advice = msg!("value-choice", choices = choices.join(", "));
            Err(anyhow!(msg!("setting-invalid", place = name, advice)))
        }
        word => Ok(word),
    }
}

/// 萧山 of 杭州萧山.
fn without_city(district: String) -> String {
    let gazetteer = Gazetteer::major();
    let rests = gazetteer.leading(&district).into_iter().map(|(_, rest)| rest.trim());
    let shortest = rests.min_by_key(|rest| rest.len()).filter(|rest| rest.chars().count() > 1).map(str::to_owned);
    shortest.map_or(district, without_city)
}

#[derive(Deserialize, JsonSchema)]
pub struct ListResults {
    /// A list's or a census's name, as `get_status` gives it. It may be left out if there is only one list
    list: Option<String>,
    /// Each word must occur in the row: its id, keyword, name, address, cuisine, dishes or phone
    words: Option<String>,
    /// `matched`, `ambiguous`, `not_found`, `failed`, `pending` or `guess`
    status: Option<String>,
    /// `open`, `closed`, `suspended` or `missing`; `not_trading` is any of the last three
    business_status: Option<String>,
    /// Of the matched place, such as 杭州
    city: Option<String>,
    /// Of the matched place, such as 萧山
    district: Option<String>,
    /// In a census
    brand: Option<String>,
    /// Such as 火锅店
    cuisine: Option<String>,
    /// Out of 5
    min_rating: Option<f64>,
    /// Yuan a person
    max_price: Option<f64>,
    /// `rating` (highest first), `price`, `name` or `district`; the list's own order by default
    sort: Option<String>,
    /// 10 by default, at most 50
    limit: Option<usize>,
    /// How many rows to skip
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    /// How many rows pass the filters
    total: usize,
    /// How many of those are closed, suspended or missing
    not_trading: usize,
    rows: Vec<ResultLine>,
}

#[derive(Serialize, JsonSchema)]
struct ResultLine {
    #[serde(flatten)]
    row: OwnRow,
    status: String,
    decided_by: Option<String>,
    restaurant: Option<Restaurant>,
}

/// A census's place has none of these.
#[derive(Serialize, JsonSchema)]
struct OwnRow {
    line: Option<u64>,
    /// The user's own id
    row_id: Option<String>,
    row_key: Option<String>,
    keyword: Option<String>,
}

impl Call for ListResults {
    const NAME: &str = "list_results";
    type Output = Results;

    fn annotations() -> ToolAnnotations {
        reading()
    }

    async fn run(self, app: &App, _: &Shown) -> anyhow::Result<Results> {
        let Self { list, words, status, business_status, city, district, brand, cuisine, .. } = self;
        let statuses = ["matched", "ambiguous", "not_found", "failed", "pending", "guess"];
        let trades = ["open", "closed", "suspended", "missing", NOT_TRADING];
        let values = [
            ("status", one_of("status", status, &statuses)?),
            ("trade", one_of("business_status", business_status, &trades)?),
            ("city", city),
            ("district", district.map(without_city)),
            ("brand", brand),
            ("cuisine", cuisine),
        ];
        let filter = Filter {
            words: words.iter().flat_map(|words| words.split_whitespace()).map(Into::into).collect(),
            values: values.into_iter().filter_map(|(facet, value)| Some((facet.into(), value?))).collect(),
            ranges: [("rating".into(), (self.min_rating, None)), ("price".into(), (None, self.max_price))].into(),
        };
        let sort = one_of("sort", self.sort, &["rating", "price", "name", "district"])?;
        let query = RowQuery {
            filter,
            descending: sort.as_deref() == Some("rating"),
            sort: serde_json::from_value(sort.into())?,
            offset: self.offset.unwrap_or(0),
            limit: page_size(self.limit),
        };
        let (rows, total, not_trading) = app.results_page(list.as_deref(), query).await?;
        let rows = rows.into_iter().map(|row| ResultLine {
            row: OwnRow { line: row.line, row_id: row.row_id, row_key: row.row_key, keyword: row.keyword },
            status: row.answer.status.to_string(),
            decided_by: row.answer.decided_by.map(|by| by.to_string()),
            restaurant: row.place.map(Restaurant::of),
        });
        Ok(Results { total, not_trading, rows: rows.collect() })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListChanges {
    /// A list's or a census's name, as `get_status` gives it; all of them by default
    list: Option<String>,
    /// Any of `closed`, `suspended`, `missing`, `replaced`, `disappeared`, `appeared`, `reopened`, `returned`,
    /// `relisted`, `renamed` and `moved`, with commas between. The first five mean that a shop stopped trading
    kind: Option<String>,
    /// Such as 杭州
    city: Option<String>,
    /// Such as 萧山
    district: Option<String>,
    /// The first day, such as 2026-03-01; from the beginning by default
    since: Option<String>,
    /// The last day; today by default
    until: Option<String>,
    /// 10 by default, at most 50
    limit: Option<usize>,
    /// How many changes to skip
    offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct ChangeList {
    today: String,
    /// How many changes pass the filters
    total: usize,
    /// Newest first
    changes: Vec<Change>,
}

#[derive(Serialize, JsonSchema)]
struct Change {
    kind: String,
    /// When a run noticed it, which may be up to one refresh after it happened
    seen_on: String,
    #[schemars(with = "String")]
    what: Message,
    /// The place as it is now
    restaurant: Option<Restaurant>,
    /// The user's rows that are, or were, matched to it
    rows: Vec<OwnRow>,
}

/// The local midnight that comes `days` after the start of this day.
fn midnight(name: &str, day: Option<&str>, days: u64) -> anyhow::Result<Option<DateTime<Utc>>> {
    let read = |text: &str| {
        let day: NaiveDate = text.split(['T', ' ']).next()?.replace('/', "-").parse().ok()?;
        let start = day.checked_add_days(Days::new(days))?.and_time(NaiveTime::MIN);
        Some(start.and_local_timezone(Local).earliest()?.to_utc())
    };
    day.map(|text| read(text).with_context(|| msg!("setting-invalid", place = name, advice = msg!("value-day"))))
        .transpose()
}

impl Call for ListChanges {
    const NAME: &str = "list_changes";
    type Output = ChangeList;

    fn annotations() -> ToolAnnotations {
        reading()
    }

    async fn run(self, app: &App, _: &Shown) -> anyhow::Result<ChangeList> {
        let mut kinds = Vec::new();
        for word in self.kind.iter().flat_map(|words| words.split([',', '，', ' '])).filter(|word| !word.is_empty()) {
            kinds.extend(
                one_of("kind", Some(word.into()), EventKind::VARIANTS)?.and_then(|word| word.parse::<EventKind>().ok()),
            );
        }
        let query = EventQuery {
            name: self.list,
            kinds,
            city: self.city,
            district: self.district.map(without_city),
            since: midnight("since", self.since.as_deref(), 0)?,
            before: midnight("until", self.until.as_deref(), 1)?,
            offset: self.offset.unwrap_or(0),
            limit: page_size(self.limit),
        };
        let (events, total) = app.events_page(query).await?;
        let changes = events.into_iter().map(|(event, place, rows)| Change {
            kind: <&str>::from(event.kind).into(),
            seen_on: event.seen_at.with_timezone(&Local).date_naive().to_string(),
            what: event.message(),
            restaurant: place.map(Restaurant::of),
            rows: rows
                .into_iter()
                .map(|row| OwnRow {
                    line: Some(row.line),
                    row_id: row.row_id,
                    row_key: Some(row.row_key),
                    keyword: row.keyword,
                })
                .collect(),
        });
        Ok(ChangeList { today: Local::now().date_naive().to_string(), total, changes: changes.collect() })
    }
}
