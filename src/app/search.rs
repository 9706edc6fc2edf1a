//! Finding restaurants by what they are like, instead of matching one.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context as _, bail, ensure};
use chrono::{DateTime, Utc};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::App;
use super::gateways::Clients;
use super::settings::KnownPlaces;
use crate::domain::coordinates::{Datum, Point};
use crate::domain::failure::Failure;
use crate::domain::filter::{BEST_RATING, Filter, Sort, TypedBounds};
use crate::domain::place::{Extent, Place, Spot};
use crate::domain::region::City;
use crate::jobs::Storage;
use crate::jobs::lookup::resolve::locate_landmark;
use crate::matching::names::same_name;
use crate::messages::Message;
use crate::services::gateway::{CallOptions, Context};
use crate::sources::area::AreaSource;
use crate::sources::known::Coverage;
use crate::sources::{Search, WIDEST_RADIUS};
use crate::store::{PlaceFilter, Store};

const DEFAULT_RADIUS: u32 = 2000;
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

impl SearchRequest {
    fn check(&self) -> anyhow::Result<()> {
        let Filter { max_price, min_rating, .. } = self.filter;
        ensure!((1..=WIDEST_RADIUS).contains(&self.metres()), msg!("search-radius", most = WIDEST_RADIUS));
        ensure!(max_price.is_none_or(|yuan| yuan >= 0.0), msg!("search-price"));
        ensure!(min_rating.is_none_or(|rating| (0.0..=BEST_RATING).contains(&rating)), msg!("search-rating"));
        ensure!(self.sort != Sort::Distance || self.landmark().is_some(), msg!("search-sort-needs-near"));
        Ok(())
    }

    fn landmark(&self) -> Option<&str> {
        unless_blank(self.near.as_deref())
    }

    fn metres(&self) -> u32 {
        self.radius.unwrap_or(DEFAULT_RADIUS)
    }
}

/// Scripts send an empty text for what they leave out.
fn unless_blank(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub place: Place,
    /// From the landmark, if there is one.
    pub metres: Option<f64>,
}

/// Named like a row of `known_places`.
impl Serialize for Hit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = self.place.to_json();
        fields.insert("first_seen_at".into(), json!(self.place.first_seen_at()));
        fields.insert("last_seen_at".into(), json!(self.place.seen_at));
        fields.insert("metres".into(), json!(self.metres));
        fields.serialize(serializer)
    }
}

/// The best places, and how much was looked at to find them.
#[derive(Debug, Default)]
pub struct SearchResult {
    pub hits: Vec<Hit>,
    looked_at: usize,
    passed: u64,
    not_trading: u64,
    without_rating: u64,
    without_price: u64,
    /// Counted only when a time was asked for.
    without_hours: u64,
    /// Whether the source has no further place for these words.
    is_complete: bool,
    from_census: bool,
    centre: Option<Spot>,
    metres: u32,
    ip_city: Option<String>,
    typed: TypedBounds,
}

impl SearchResult {
    /// What a reader must know to trust the list.
    pub fn coverage(&self) -> Message {
        let Self { looked_at, passed, without_rating, without_price, without_hours, metres, .. } = self;
        let counts = msg!("search-counts", looked_at, passed, shown = self.hits.len(), without_rating, without_price);
        let advice = match (&self.centre, *looked_at, self.is_complete) {
            (Some(_), 0, _) => Some(msg!("search-widen")),
            (Some(_), _, false) => Some(msg!("search-incomplete-nearby")),
            (None, _, false) => Some(msg!("search-incomplete")),
            (_, _, true) => None,
        };
        let sentences = [
            self.typed.describe(),
            Some(if *looked_at == 0 { msg!("search-nothing") } else { counts }),
            (self.not_trading > 0).then(|| msg!("search-not-trading", count = self.not_trading)),
            (*without_hours > 0).then(|| msg!("search-without-hours", without_hours)),
            self.from_census
                .then(|| if *looked_at == 0 { msg!("search-not-in-census") } else { msg!("search-from-census") }),
            self.centre.as_ref().map(|spot| msg!("search-measured-from", landmark = spot.name, metres)),
            advice,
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
    fn add(&mut self, mut rows: Vec<Place>) {
        let (SearchRequest { filter, sort, limit, .. }, result) = (self.request, &mut self.result);
        rows.retain(|row| self.seen.insert(row.id.clone()));
        result.looked_at = self.seen.len();
        let mut places: Vec<_> = result.hits.drain(..).map(|hit| hit.place).collect();
        for place in rows {
            result.not_trading += u64::from(!place.is_trading());
            result.without_rating += u64::from(place.rating.is_none());
            result.without_price += u64::from(place.price.is_none());
            result.without_hours += u64::from(filter.open_at.as_ref().is_some_and(|at| at.is_open(&place).is_none()));
            if filter.passes(&place) && result.typed.passes(&place) {
                result.passed += 1;
                places.push(place);
            }
        }
        let centre = result.centre.as_ref().map(|spot| spot.point);
        sort.apply(&mut places, centre);
        let best = places.into_iter().take(limit.unwrap_or(DEFAULT_LIMIT)).map(|place| {
            let metres = centre.zip(place.location).map(|(centre, point)| centre.metres_to(point).round());
            Hit { place, metres }
        });
        result.hits = best.collect();
    }
}

impl App {
    /// Reads a complete census where one covers the request, and a few pages of search otherwise.
    pub(crate) async fn search(&self, request: &SearchRequest) -> anyhow::Result<SearchResult> {
        request.check()?;
        let (storage, clients) = self.source_for_searching().await?;
        let options =
            CallOptions { facts_from: Some(self.settings.refresh_after.before(Utc::now())), ..CallOptions::default() };
        let context = Context::metered(&Arc::default(), options);
        let find = async {
            let found = self.find(request, &clients, &storage.store, &context).await;
            clients.source.confirm(&context).await.map_err(Into::into).and(found)
        };
        let found = tokio::select! {
            found = find => found,
            _ = self.interrupts.raised() => Err(anyhow::anyhow!(msg!("search-cancelled"))),
        };
        keep_what_was_paid_for(&storage, &clients).await?;
        found.map_err(with_remedy)
    }

    /// One page of the source's search, of any type and in its own order, for a person to choose from.
    pub(super) async fn places_named(
        &self,
        words: &str,
        city: Option<&str>,
        page: u32,
    ) -> anyhow::Result<(Vec<Place>, bool)> {
        let (storage, clients) = self.source_for_searching().await?;
        let context = Context::default();
        let found = async {
            let city = city_named(&clients, city, &context).await?;
            let search = Search { keywords: words.into(), city, any_type: true, page, ..Search::default() };
            let found = clients.source.search(&search, &context).await?;
            let has_more = clients.source.has_more(&found);
            Ok(clients.source.confirm(&context).await.map(|()| (found, has_more))?)
        };
        let found = found.await;
        keep_what_was_paid_for(&storage, &clients).await?;
        found.map_err(with_remedy)
    }

    /// A missing key is refused before a database is created.
    async fn source_for_searching(&self) -> anyhow::Result<(Storage, Clients)> {
        self.check_places()?;
        let storage = self.storage_or_create().await?;
        let clients = self.place_clients(&storage).await?;
        Ok((storage, clients))
    }

    async fn find(
        &self,
        request: &SearchRequest,
        clients: &Clients,
        store: &Store,
        context: &Context,
    ) -> anyhow::Result<SearchResult> {
        let (source, fresh_since) = (&*clients.source, self.settings.refresh_after.before(Utc::now()));
        let (typed, words) = TypedBounds::take_from(&request.words);
        let (words, metres) = (words.as_str(), request.metres());
        let result = SearchResult { metres, typed, ..SearchResult::default() };
        let mut selector = Selector { request, seen: HashSet::new(), result };

        let city = [&request.city, &self.settings.city].into_iter().find_map(|city| unless_blank(city.as_deref()));
        let mut city = city_named(clients, city, context).await?;
        if let Some(near) = request.landmark() {
            let spot = match Point::parse(near, Datum::Gcj02) {
                Some(point) => Some(Spot { name: near.into(), point, extent: Extent::Point }),
                None => locate_landmark(source, near, city.as_ref(), context).await?,
            };
            selector.result.centre = Some(spot.with_context(|| msg!("search-unknown-landmark", near))?);
        } else if city.is_none() {
            city = source.ip_city(context).await?;
            selector.result.ip_city = city.as_ref().map(|city| city.name.clone());
        }
        let centre = selector.result.centre.as_ref().map(|spot| spot.point);

        // A census counts a chain under all its names.
        let spellings = [vec![words], self.aliases()?.others(words)].concat();
        if let Some(census) = self.covering_census(clients, store, city.as_ref(), &spellings, fresh_since).await? {
            let circle = centre.map(|centre| (centre, metres));
            let mut filter = PlaceFilter {
                source: source.name().into(),
                city,
                circle,
                seen_since: fresh_since,
                ..PlaceFilter::default()
            };
            for spelling in spellings {
                let mut after = None;
                filter.words = spelling.into();
                loop {
                    let mut rows = store.search_known(&filter, after.as_deref(), KNOWN_PLACES_PER_READ).await?;
                    let Some(last) = rows.last() else { break };
                    after = Some(last.id.clone());
                    // Searches for landmarks have left malls and car parks among the known places.
                    rows.retain(|row| census.is_of_type(row, census.types()));
                    selector.add(rows);
                }
            }
            return Ok(SearchResult { is_complete: true, from_census: true, ..selector.result });
        }
        if words.is_empty() && centre.is_none() {
            bail!(msg!("search-needs-words"));
        }
        let mut search =
            Search { keywords: words.into(), city, around: centre, radius: Some(metres), ..Search::default() };
        let most_pages = if clients.source.is_paid() { PAID_PAGES } else { FREE_PAGES };
        while !selector.result.is_complete && search.page < most_pages {
            let page = source.search(&search, context).await?;
            selector.result.is_complete = !source.has_more(&page);
            selector.add(page);
            search.page += 1;
        }
        Ok(selector.result)
    }

    /// The source, if a complete census of it since `since` covers the city's every place, or the brand so spelt.
    async fn covering_census(
        &self,
        clients: &Clients,
        store: &Store,
        city: Option<&City>,
        spellings: &[&str],
        since: DateTime<Utc>,
    ) -> anyhow::Result<Option<Arc<dyn AreaSource>>> {
        // A file is searched whole at no cost, and may have changed since its census.
        let is_of_use = clients.source.is_paid() && self.settings.known_places == KnownPlaces::Use;
        let Some((area, source)) = city.filter(|_| is_of_use).zip(clients.source.clone().areas()) else {
            return Ok(None);
        };
        let covered =
            store.covered(&Coverage { source: clients.source.name(), types: source.types(), area, since }).await?;
        let is_wanted = |brand: &String| spellings.iter().any(|spelling| same_name(brand, spelling));
        Ok((covered.every_place || covered.brands.iter().any(is_wanted)).then_some(source))
    }
}

async fn city_named(clients: &Clients, name: Option<&str>, context: &Context) -> anyhow::Result<Option<City>> {
    let Some(name) = name else { return Ok(None) };
    Ok(Some(clients.source.city(name, context).await?.with_context(|| msg!("search-unknown-city", name))?))
}

/// Adds what a run would advise. The remedies of a row's failures are left out, since they speak of lists.
fn with_remedy(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(failure) = error.downcast_mut::<Failure>().filter(|failure| !failure.is_about_row()) {
        failure.message = failure.kind.with_remedy(&failure.message);
    }
    error
}

/// Outside a run, nothing else commits the replies and their places.
async fn keep_what_was_paid_for(storage: &Storage, clients: &Clients) -> anyhow::Result<()> {
    clients.meters.settle().await?;
    storage.cache.flush().await?;
    Ok(storage.known.flush(&[]).await?)
}
