//! The data of the components that the page and the report share. `page/components/types.js` describes it to the scripts.

use std::path::Path;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use crate::domain::coordinates::{Datum, Point};
use crate::domain::event::EventCounts;
use crate::domain::place::Place;
use crate::domain::place::cuisine_of_category;
use crate::domain::review::ReviewPoint;
use crate::domain::run::{FailureCount, Run};
use crate::domain::verdict::{DecidedBy, Status};
use crate::messages::{Locale, Message, script_wording};
use crate::output::links::{amap_link, web_link};
use crate::store::{History, OpenFailure, ResultRow, Store};

const MAX_RUNS: u64 = 30;
const MAX_FAILURES: u64 = 500;
/// The page's own messages, and the vocabularies whose codes it is handed.
const WORDING: &str = "page- label- status- decided-by- business-status- event- fact- end-reason- answer-";

/// What `build` gives in each language, by the language's code.
pub fn in_both_languages(build: impl Fn(Locale) -> Value) -> Value {
    [Locale::En, Locale::Zh].map(|locale| (locale.to_string(), locale.scope(|| build(locale)))).into_iter().collect()
}

/// The scripts' messages, in both languages.
pub fn wording() -> Value {
    in_both_languages(|locale| json!(script_wording(locale, &WORDING.split(' ').collect::<Vec<_>>())))
}

/// A report is handed on, and need not tell where the list was kept.
pub fn short_name(name: &str) -> &str {
    let path = Path::new(name);
    path.file_name().and_then(|file| file.to_str()).filter(|_| path.is_absolute()).unwrap_or(name)
}

/// Longitude and latitude in the datum of the map.
pub fn on_map(point: Point, datum: Datum) -> (f64, f64) {
    match datum {
        Datum::Gcj02 => (point.lng, point.lat),
        Datum::Wgs84 => point.to_wgs84(),
        Datum::Bd09 => coordtransform::gcj02_to_bd09(point.lng, point.lat),
    }
}

/// A place's main facts. The default is no place.
#[derive(Debug, Default, Serialize)]
pub struct ShownPlace {
    place_id: Option<String>,
    pub name: Option<String>,
    pub link: Option<String>,
    pub address: Option<String>,
    city: Option<String>,
    pub district: Option<String>,
    cuisine: Option<String>,
    rating: Option<f64>,
    price: Option<f64>,
    phone: Option<String>,
    lng: Option<f64>,
    lat: Option<f64>,
}

impl ShownPlace {
    pub fn new(place: &Place, datum: Datum) -> Self {
        let (lng, lat) = place.location.map(|point| on_map(point, datum)).unzip();
        Self {
            place_id: Some(place.id.clone()),
            name: Some(place.name.clone()),
            link: amap_link(&place.id, &place.name, place.location),
            address: place.address.clone(),
            city: place.city.clone(),
            district: place.district.clone(),
            cuisine: place.cuisine.as_deref().or(place.category.as_deref().map(cuisine_of_category)).map(Into::into),
            rating: place.rating,
            price: place.price,
            phone: place.phone.clone(),
            lng,
            lat,
        }
    }
}

/// A quote, and the page that has it.
type Quote = (Option<String>, Option<String>);

/// A list's row or a census's place, with its reviews and answers.
#[derive(Debug, Default, Serialize)]
pub struct ShownRow {
    pub list: Option<String>,
    line: Option<u64>,
    /// `None` for a row that cannot be looked up.
    pub row_key: Option<String>,
    row_id: Option<String>,
    keyword: Option<String>,
    status: Option<Status>,
    decided_by: Option<DecidedBy>,
    /// Only where there is no sure match.
    pub reason: Option<Message>,
    #[serde(flatten)]
    place: ShownPlace,
    area: Option<String>,
    dishes: Option<String>,
    hours: Option<String>,
    brand: Option<String>,
    metres: Option<f64>,
    marks: Vec<String>,
    summary: Option<String>,
    points: Vec<(String, String, String, Option<String>)>,
    sources: Vec<(String, Option<String>)>,
    /// Each question's name and value. There are two quotes where pages disagree.
    answers: Vec<(String, String, Vec<Quote>)>,
}

impl ShownRow {
    pub async fn gather(store: &Store, rows: Vec<ResultRow>, datum: Datum) -> anyhow::Result<Vec<Self>> {
        let ids: Vec<_> = rows.iter().filter_map(|row| row.answer.place_id.clone()).collect();
        let (evidence, answers) = (store.review_evidence(ids.clone()).await?, store.place_answers(ids).await?);
        let show = |row: ResultRow| {
            let is_unsure = row.place.is_none() || row.needs_person;
            let marks = row.place.as_ref().map(marks_of).unwrap_or_default();
            let shown_place = row.place.as_ref().map(|place| ShownPlace::new(place, datum)).unwrap_or_default();
            let place = row.place.unwrap_or_default();
            let evidence = evidence.get(&place.id).cloned().unwrap_or_default();
            let point = |ReviewPoint { aspect, sentiment, quote, url }| (aspect, sentiment, quote, web_link(&url));
            let answers = answers.get(&place.id).into_iter().flatten().cloned().map(|answer| {
                let quotes = [(answer.quote.into(), answer.url.into()), (answer.other_quote, answer.other_url)];
                let quotes = quotes.into_iter().filter(|(quote, _): &Quote| quote.is_some());
                (
                    answer.question,
                    answer.value,
                    quotes.map(|(quote, url)| (quote, url.as_deref().and_then(web_link))).collect(),
                )
            });
            Self {
                list: None,
                line: row.line,
                row_key: row.lookup_id.and(row.row_key),
                row_id: row.row_id,
                keyword: row.keyword,
                status: Some(row.answer.status),
                decided_by: row.answer.decided_by,
                reason: row.answer.reason.filter(|_| is_unsure),
                place: shown_place,
                area: place.business_area,
                dishes: place.dishes,
                hours: place.opening_hours,
                brand: row.brand,
                metres: row.metres,
                marks,
                summary: row.review_summary,
                points: evidence.points.into_iter().map(point).collect(),
                sources: evidence.sources.into_iter().map(|(title, url)| (title, web_link(&url))).collect(),
                answers: answers.collect(),
            }
        };
        Ok(rows.into_iter().map(show).collect())
    }
}

/// What is not as usual about a restaurant.
fn marks_of(place: &Place) -> Vec<String> {
    (!place.is_trading()).then(|| place.trading_status().into()).into_iter().collect()
}

/// One of the user's own questions.
#[derive(Debug, Serialize)]
pub struct Question {
    name: String,
    is_yes_no: bool,
}

impl Question {
    /// Of one list, or of all.
    pub async fn gather(store: &Store, list: Option<&str>) -> anyhow::Result<Vec<Self>> {
        let stored = store.questions(list).await?.into_iter();
        Ok(stored.map(|question| Self { is_yes_no: question.kind == "yes_no", name: question.name }).collect())
    }
}

/// An event, or a fact that changed.
#[derive(Debug, Serialize)]
struct Change {
    at: DateTime<Utc>,
    link: Option<String>,
    name: String,
    /// The event's kind, or the fact's column.
    what: Value,
    before: Option<String>,
    after: Option<String>,
}

/// Events and changed facts, newest first.
#[derive(Debug, Default, Serialize)]
pub struct ChangeLog {
    counts: EventCounts,
    events: Vec<Change>,
    facts: Vec<Change>,
    has_more: bool,
}

impl ChangeLog {
    /// Of one list or census, or of all.
    pub async fn gather(store: &Store, name: Option<&str>, offset: u64, limit: u64) -> anyhow::Result<Self> {
        let history = History { name: name.map(Into::into), offset, limit: Some(limit + 1), ..History::default() };
        let (events, facts) = (store.events(&history).await?, store.fact_changes(&history).await?);
        let has_more = events.len().max(facts.len()) as u64 > limit;
        let change = |at, id: String, name: String, what, before, after| Change {
            at,
            link: amap_link(&id, &name, None),
            name,
            what,
            before,
            after,
        };
        let events = events.into_iter().take(limit as usize).map(|event| {
            change(event.seen_at, event.place_id, event.name, json!(event.kind), event.old_value, event.new_value)
        });
        let facts = facts.into_iter().take(limit as usize).map(|fact| {
            change(fact.changed_at, fact.place_id, fact.name, json!(fact.field), fact.old_value, fact.new_value)
        });
        let (events, facts) = (events.collect(), facts.collect());
        Ok(Self { counts: store.event_counts(&history).await?, events, facts, has_more })
    }
}

/// Open failures and recent runs.
#[derive(Debug, Serialize)]
pub struct Activity {
    failure_kinds: Vec<FailureCount>,
    failures: Vec<OpenFailure>,
    runs: Vec<Run>,
}

impl Activity {
    /// Of one list or census, or of all.
    pub async fn gather(store: &Store, name: Option<&str>) -> anyhow::Result<Self> {
        let mut failures = store.each_open_failure(name, MAX_FAILURES).await?;
        let mut runs = store.recent_runs(name, MAX_RUNS).await?;
        let lists =
            failures.iter_mut().map(|failure| &mut failure.list).chain(runs.iter_mut().map(|run| &mut run.input));
        for list in lists.flatten() {
            *list = short_name(list).into();
        }
        Ok(Self { failure_kinds: store.open_failures(name, None).await?, failures, runs })
    }
}
