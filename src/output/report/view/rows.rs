//! A list's rows and a census's places, as they are shown.

use std::collections::HashMap;

use chrono::{TimeDelta, Utc};
use serde::Serialize;

use crate::domain::coordinates::Datum;
use crate::domain::event::EventKind;
use crate::domain::layout::in_datum;
use crate::domain::place::{Place, cuisine_of_category, split_status_mark};
use crate::domain::review::ReviewPoint;
use crate::domain::verdict::{DecidedBy, Status};
use crate::messages::Message;
use crate::output::links::{amap_link, web_link};
use crate::store::{Input, Nearness, ResultRow, Scope, Store};

/// For this long, a shop that was renamed or has moved is marked so.
const RECENT: TimeDelta = TimeDelta::days(90);

/// A place's main facts. The default is no place.
#[derive(Debug, Default, Serialize)]
pub struct ShownPlace {
    pub place_id: Option<String>,
    /// Without a mark such as (已关闭), since `trade` says that.
    pub name: Option<String>,
    /// Its `business_status`.
    pub trade: Option<&'static str>,
    pub link: Option<String>,
    pub address: Option<String>,
    pub city: Option<String>,
    pub district: Option<String>,
    pub cuisine: Option<String>,
    pub rating: Option<f64>,
    pub price: Option<f64>,
    pub phone: Option<String>,
    pub lng: Option<f64>,
    lat: Option<f64>,
    /// In a census.
    pub brand: Option<String>,
}

impl ShownPlace {
    /// `datum` is the map's.
    pub fn new(place: &Place, datum: Datum) -> Self {
        let (lng, lat) = place.location.map(|point| in_datum(point, datum)).unzip();
        Self {
            place_id: Some(place.id.clone()),
            name: Some(split_status_mark(&place.name).0.into()),
            trade: Some(place.trading_status()),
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
            brand: None,
        }
    }
}

/// A quote, and the page that has it.
type Quote = (Option<String>, Option<String>);

/// A list's row or a census's place, with its reviews and answers.
#[derive(Debug, Default, Serialize)]
pub struct ShownRow {
    pub list: Option<String>,
    pub line: Option<u64>,
    pub row_key: Option<String>,
    /// Whether it can be looked up, and so decided.
    is_usable: bool,
    row_id: Option<String>,
    keyword: Option<String>,
    pub status: Status,
    pub decided_by: Option<DecidedBy>,
    /// Only where there is no sure match.
    pub reason: Option<Message>,
    #[serde(flatten)]
    pub place: ShownPlace,
    /// The shop that it was matched to, if that is gone and no other has been found. It counts as `missing`.
    pub lost_place_id: Option<String>,
    area: Option<String>,
    dishes: Option<String>,
    hours: Option<String>,
    pub near: Nearness,
    /// The kinds of its recent events that leave it trading.
    marks: Vec<EventKind>,
    summary: Option<String>,
    points: Vec<(String, String, String, Option<String>)>,
    pub sources: Vec<(String, Option<String>)>,
    /// Each question's name and value. There are two quotes where pages disagree.
    pub answers: Vec<(String, String, Vec<Quote>)>,
}

impl ShownRow {
    /// What a search looks at. `page/report/source.js` has the same list.
    pub fn searched_parts(&self) -> impl Iterator<Item = &String> {
        let ShownPlace { name, address, city, district, cuisine, phone, .. } = &self.place;
        let of_row = [&self.row_id, &self.keyword, &self.area, &self.dishes, &self.summary];
        let texts = of_row.into_iter().chain([name, address, city, district, cuisine, phone]);
        texts.flatten().chain(self.points.iter().map(|(_, _, quote, _)| quote))
    }
}

/// Reads the rows of one list or census.
pub struct Reader {
    pub store: Store,
    pub scope: Scope,
    id_column: Option<String>,
    hides_ids: bool,
    pub datum: Datum,
}

impl Reader {
    /// `datum` is the map's.
    pub async fn new(store: Store, scope: Scope, datum: Datum) -> anyhow::Result<Self> {
        let Input { layout, columns, .. } = store.input(scope.name()).await?.unwrap_or_default();
        let hides_ids = layout.column("id").is_some_and(|column| layout.is_hidden(column));
        Ok(Self { store, scope, id_column: layout.likely_id(&columns).cloned(), hides_ids, datum })
    }

    /// The batch that follows `last`, which it moves on. `None` after the last row.
    pub async fn next(&self, last: &mut Option<ResultRow>) -> anyhow::Result<Option<Vec<ResultRow>>> {
        let batch = self.store.rows_after(&self.scope, self.id_column.as_deref(), last.as_ref()).await?;
        *last = batch.last().cloned();
        Ok(last.as_ref().map(|_| batch))
    }

    pub async fn by_key(&self, keys: &[String]) -> anyhow::Result<Vec<ResultRow>> {
        Ok(self.store.rows_by_key(&self.scope, self.id_column.as_deref(), keys).await?)
    }

    pub async fn show(&self, rows: Vec<ResultRow>) -> anyhow::Result<Vec<ShownRow>> {
        let (store, ids) = (&self.store, rows.iter().filter_map(|row| row.answer.place_id.clone()).collect::<Vec<_>>());
        let (evidence, answers) = (store.review_evidence(ids.clone()).await?, store.place_answers(ids.clone()).await?);
        let mut nearness = match &self.scope {
            Scope::Census(name) => store.nearness(name, &ids).await?,
            Scope::List(_) => HashMap::new(),
        };
        let mut marks: HashMap<String, Vec<EventKind>> = HashMap::new();
        for event in store.events_of_places(&ids).await?.into_iter().filter(|it| it.seen_at + RECENT > Utc::now()) {
            let kinds = marks.entry(event.place_id).or_default();
            match event.kind {
                EventKind::Replaced => kinds.clear(),
                EventKind::Renamed | EventKind::Moved if !kinds.contains(&event.kind) => kinds.push(event.kind),
                _ => {}
            }
        }
        let show = |row: ResultRow| {
            let is_unsure = row.place.is_none() || row.needs_person;
            let shown = row.place.as_ref().map(|place| ShownPlace::new(place, self.datum)).unwrap_or_default();
            let lost_place_id = row.answer.former_place_id.filter(|_| row.place.is_none());
            let trade = shown.trade.or(lost_place_id.as_ref().map(|_| "missing"));
            let place = row.place.unwrap_or_default();
            let evidence = evidence.get(&place.id).cloned().unwrap_or_default();
            let point = |ReviewPoint { aspect, sentiment, quote, url }| (aspect, sentiment, quote, web_link(&url));
            let answers = answers.get(&place.id).into_iter().flatten().cloned().map(|answer| {
                let quotes = [(answer.quote.into(), answer.url.into()), (answer.other_quote, answer.other_url)];
                let quotes = quotes.into_iter().filter(|(quote, _): &Quote| quote.is_some());
                let quotes = quotes.map(|(quote, url)| (quote, url.as_deref().and_then(web_link)));
                (answer.question, answer.value, quotes.collect())
            });
            ShownRow {
                list: None,
                line: row.line,
                row_key: row.row_key,
                is_usable: row.lookup_id.is_some(),
                row_id: row.row_id.filter(|id| !self.hides_ids && !id.trim().is_empty()),
                keyword: row.keyword,
                status: row.answer.status,
                decided_by: row.answer.decided_by,
                reason: row.answer.reason.filter(|_| is_unsure),
                place: ShownPlace { brand: row.brand, trade, ..shown },
                lost_place_id,
                near: nearness.remove(&place.id).unwrap_or_default(),
                marks: marks.get(&place.id).cloned().unwrap_or_default(),
                area: place.business_area,
                dishes: place.dishes,
                hours: place.opening_hours,
                summary: row.review_summary,
                points: evidence.points.into_iter().map(point).collect(),
                sources: evidence.sources.into_iter().map(|(title, url)| (title, web_link(&url))).collect(),
                answers: answers.collect(),
            }
        };
        Ok(rows.into_iter().map(show).collect())
    }
}
