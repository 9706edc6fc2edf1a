//! Finding restaurants by what they are like, instead of matching one.

use std::collections::{HashMap, HashSet};

use anyhow::{Context as _, bail};
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::App;
use super::gateways::Clients;
use super::settings::KnownPlaces;
use crate::domain::coordinates::{Datum, Point};
use crate::domain::filter::{Filter, Sort};
use crate::domain::place::{Extent, Place, Spot};
use crate::domain::region::City;
use crate::gateway::{CallOptions, Context};
use crate::messages::Message;
use crate::names::same_name;
use crate::pipeline::Storage;
use crate::places::known::Coverage;
use crate::places::{Search, WIDEST_RADIUS};
use crate::resolve::locate_landmark;
use crate::store::{KnownPlace, PlaceFilter, Store};

pub const DEFAULT_RADIUS: u32 = 2000;
pub const DEFAULT_LIMIT: usize = 10;
/// Each page is a paid search.
const PAID_PAGES: u32 = 3;
const FREE_PAGES: u32 = 200;
const KNOWN_PLACES_PER_READ: u64 = 1000;

/// What to look for. It needs words or a landmark, unless a census covers the city.
#[derive(Clone, Debug, Default)]
pub struct SearchRequest {
    pub words: String,
    /// `None` is the city of the settings, else that of this machine's IP address.
    pub city: Option<String>,
    /// A landmark, an address, or `lng,lat`.
    pub near: Option<String>,
    /// Metres from `near`.
    pub radius: Option<u32>,
    pub filter: Filter,
    pub sort: Sort,
    pub limit: Option<usize>,
}

/// A place, named like a row of `known_places`.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub place: KnownPlace,
    /// From the landmark, if there is one.
    pub metres: Option<f64>,
}

/// The best places, and how much was looked at to find them.
#[derive(Debug, Default)]
pub struct SearchResult {
    pub hits: Vec<Hit>,
    pub looked_at: usize,
    pub passed: u64,
    pub without_rating: u64,
    pub without_price: u64,
    /// Counted only when a time was asked for.
    pub without_hours: u64,
    /// Whether the source has no further place for these words.
    pub is_complete: bool,
    pub from_census: bool,
    centre: Option<Spot>,
    ip_city: Option<String>,
}

impl SearchResult {
    /// What a reader must know to trust the list.
    pub fn coverage(&self) -> Message {
        let Self { looked_at, passed, without_rating, without_price, without_hours, .. } = self;
        let sentences = [
            Some(msg!("search-counts", looked_at, passed, shown = self.hits.len(), without_rating, without_price)),
            (*without_hours > 0).then(|| msg!("search-without-hours", without_hours)),
            self.from_census.then(|| msg!("search-from-census")),
            (!self.is_complete).then(|| msg!("search-incomplete")),
            self.centre.as_ref().map(|spot| msg!("search-measured-from", landmark = spot.name)),
            self.ip_city.as_ref().map(|city| msg!("search-ip-city", city)),
        ];
        Message::sentences(sentences.into_iter().flatten())
    }
}

/// Keeps the best places of those that it is shown, so that a large census needs little memory.
struct Selector<'a> {
    request: &'a SearchRequest,
    seen: HashSet<String>,
    result: SearchResult,
}

impl Selector<'_> {
    fn add(&mut self, mut rows: Vec<KnownPlace>) {
        let (SearchRequest { filter, sort, limit, .. }, result) = (self.request, &mut self.result);
        rows.retain(|row| self.seen.insert(row.id.clone()));
        result.looked_at = self.seen.len();
        let mut places: Vec<_> = result.hits.iter().map(|hit| hit.place.to_place()).collect();
        for place in rows.iter().map(KnownPlace::to_place) {
            result.without_rating += u64::from(place.rating.is_none());
            result.without_price += u64::from(place.price.is_none());
            result.without_hours += u64::from(filter.open_at.as_ref().is_some_and(|at| at.is_open(&place).is_none()));
            if filter.passes(&place) {
                result.passed += 1;
                places.push(place);
            }
        }
        let centre = result.centre.as_ref().map(|spot| spot.point);
        sort.apply(&mut places, centre);
        let rows = result.hits.drain(..).map(|hit| hit.place).chain(rows);
        let mut rows: HashMap<_, _> = rows.map(|row| (row.id.clone(), row)).collect();
        let best = places.iter().take(limit.unwrap_or(DEFAULT_LIMIT)).filter_map(|place| {
            let metres = centre.zip(place.location).map(|(centre, point)| centre.metres_to(point).round());
            Some(Hit { place: rows.remove(&place.id)?, metres })
        });
        result.hits = best.collect();
    }
}

impl App {
    /// Reads a complete census where one covers the request, and a few pages of search otherwise.
    pub(crate) async fn search(&self, request: &SearchRequest) -> anyhow::Result<SearchResult> {
        if request.radius.is_some_and(|metres| !(1..=WIDEST_RADIUS).contains(&metres)) {
            bail!(msg!("search-radius", most = WIDEST_RADIUS));
        }
        if request.sort == Sort::Distance && request.near.is_none() {
            bail!(msg!("search-sort-needs-near"));
        }
        let (storage, clients) = self.source_for_searching().await?;
        let found = self.find(request, &clients, &storage.store).await;
        keep_what_was_paid_for(&storage, &clients).await?;
        found
    }

    /// One page of the source's search, of any type and in its own order, for a person to choose from.
    pub(super) async fn places_named(&self, words: &str, city: Option<&str>) -> anyhow::Result<Vec<Place>> {
        let (storage, clients) = self.source_for_searching().await?;
        let context = Context::default();
        let found = async {
            let city = city_named(&clients, city, &context).await?;
            let search = Search { keywords: words.into(), city, any_type: true, ..Search::default() };
            Ok(clients.source.search(&search, &context).await?)
        };
        let found = found.await;
        keep_what_was_paid_for(&storage, &clients).await?;
        found
    }

    /// A missing key is refused before a database is created.
    async fn source_for_searching(&self) -> anyhow::Result<(Storage, Clients)> {
        self.check_places()?;
        let storage = self.storage_or_create().await?;
        let clients = self.place_clients(&storage)?;
        Ok((storage, clients))
    }

    async fn find(&self, request: &SearchRequest, clients: &Clients, store: &Store) -> anyhow::Result<SearchResult> {
        let (source, fresh_since) = (&*clients.source, self.settings.refresh_after.before(Utc::now()));
        let options = CallOptions { facts_from: Some(fresh_since), ..CallOptions::default() };
        let context = Context::metered(&std::sync::Arc::default(), options);
        let mut selector = Selector { request, seen: HashSet::new(), result: SearchResult::default() };

        let mut city = city_named(clients, request.city.as_deref().or(self.settings.city.as_deref()), &context).await?;
        if let Some(near) = &request.near {
            let spot = match Point::parse(near, Datum::Gcj02) {
                Some(point) => Some(Spot { name: near.clone(), point, extent: Extent::Point }),
                None => locate_landmark(source, near, city.as_ref(), &context).await?,
            };
            selector.result.centre = Some(spot.with_context(|| msg!("search-unknown-landmark", near))?);
        } else if city.is_none() {
            city = source.ip_city(&context).await?;
            selector.result.ip_city = city.as_ref().map(|city| city.name.clone());
        }
        let centre = selector.result.centre.as_ref().map(|spot| spot.point);
        let (words, radius) = (request.words.trim().to_owned(), request.radius.unwrap_or(DEFAULT_RADIUS));

        if self.has_census(clients, store, city.as_ref(), &words, fresh_since).await? {
            let (source, circle) = (source.name().to_owned(), centre.map(|centre| (centre, radius)));
            let filter = PlaceFilter { source, words, city, circle, seen_since: fresh_since };
            let mut after = None;
            loop {
                let rows = store.search_known(&filter, after.as_deref(), KNOWN_PLACES_PER_READ).await?;
                let Some(last) = rows.last() else { break };
                after = Some(last.id.clone());
                selector.add(rows);
            }
            return Ok(SearchResult { is_complete: true, from_census: true, ..selector.result });
        }
        if words.is_empty() && centre.is_none() {
            bail!(msg!("search-needs-words"));
        }
        let mut search = Search { keywords: words, city, around: centre, radius: Some(radius), ..Search::default() };
        while !selector.result.is_complete && search.page < if clients.amap.is_some() { PAID_PAGES } else { FREE_PAGES }
        {
            let page = source.search(&search, &context).await?;
            selector.result.is_complete = !source.has_more(&page);
            selector.add(page.into_iter().map(KnownPlace::from).collect());
            search.page += 1;
        }
        Ok(selector.result)
    }

    /// Whether a complete census since `since` covers every place of the city, or the brand that `words` name.
    async fn has_census(
        &self,
        clients: &Clients,
        store: &Store,
        city: Option<&City>,
        words: &str,
        since: DateTime<Utc>,
    ) -> anyhow::Result<bool> {
        // A file is searched whole at no cost, and may have changed since its census.
        let is_of_use = clients.amap.is_some() && self.settings.known_places == KnownPlaces::Use;
        let Some((area, source)) = city.filter(|_| is_of_use).zip(clients.source.clone().areas()) else {
            return Ok(false);
        };
        let covered =
            store.covered(&Coverage { source: clients.source.name(), types: source.types(), area, since }).await?;
        Ok(covered.every_place || covered.brands.iter().any(|brand| same_name(brand, words)))
    }
}

async fn city_named(clients: &Clients, name: Option<&str>, context: &Context) -> anyhow::Result<Option<City>> {
    let Some(name) = name else { return Ok(None) };
    Ok(Some(clients.source.city(name, context).await?.with_context(|| msg!("search-unknown-city", name))?))
}

/// Outside a run, nothing else commits the replies and their places.
async fn keep_what_was_paid_for(storage: &Storage, clients: &Clients) -> anyhow::Result<()> {
    clients.meters.settle().await?;
    storage.cache.flush().await?;
    Ok(storage.known.flush().await?)
}
