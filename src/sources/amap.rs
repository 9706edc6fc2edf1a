//! Amap's Web Service API, versions 3 and 5.

mod area;
mod assumptions;
mod by_id;
mod call;
mod controls;
mod infocode;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::OnceCell;

use self::call::{Call, Emptiness, Params, way_of};
pub use self::controls::PastAnswers;
use self::wire::{Areas, Geocodes, IpCity, Pois};
use super::area::AreaSource;
use super::known::{KnownPlaces, with_all_branches};
use super::{Extent, PAGE_SIZE, PlaceSource, Search, Spot, describe_locating};
use crate::domain::failure::{Failure, Stage};
use crate::domain::place::Place;
use crate::domain::region::{City, Gazetteer};
use crate::domain::text::fold;
use crate::services::gateway::{Context, Gateway, keep_secret};

/// Where the live service is.
pub const AMAP_BASE_URL: &str = "https://restapi.amap.com";
const GEOCODE_PATH: &str = "/v3/geocode/geo";
/// The word of the calls that only test the service.
const HARMLESS_WORD: &str = "北京市";

/// The version of place search. Geocoding has only one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum AmapVersion {
    /// `/v3/place`, which older keys have.
    V3,
    /// `/v5/place`, or "search POI 2.0".
    #[default]
    V5,
}

/// What a version calls its parameters.
struct ParameterNames {
    city: &'static str,
    city_limit: &'static str,
    page_size: &'static str,
    page: &'static str,
    all_fields: (&'static str, &'static str),
    ids_per_call: usize,
}

impl AmapVersion {
    fn parameters(self) -> ParameterNames {
        match self {
            Self::V3 => ParameterNames {
                city: "city",
                city_limit: "citylimit",
                page_size: "offset",
                page: "page",
                all_fields: ("extensions", "all"),
                ids_per_call: 1,
            },
            Self::V5 => ParameterNames {
                city: "region",
                city_limit: "city_limit",
                page_size: "page_size",
                page: "page_num",
                all_fields: ("show_fields", "business"),
                ids_per_call: 10,
            },
        }
    }
}

/// How to reach Amap.
#[derive(Clone, Debug)]
pub struct AmapSettings {
    pub base_url: String,
    pub version: AmapVersion,
    pub key: SecretString,
    /// The private key, where the account asks for signed requests.
    pub secret: Option<SecretString>,
    /// Typecodes joined by `|`. Empty is no filter.
    pub types: String,
}

/// Amap as a source of places.
pub struct Amap {
    settings: AmapSettings,
    search: Arc<Gateway>,
    other: Arc<Gateway>,
    gazetteer: OnceCell<Arc<Gazetteer>>,
    ip_city: OnceCell<Option<City>>,
    known: Option<Arc<dyn KnownPlaces>>,
    past: Option<Arc<dyn PastAnswers>>,
    /// The ways of asking for which this process has stored an answered request.
    kept_ways: Mutex<HashSet<String>>,
}

impl Amap {
    /// `search` carries all of `/place/*`, and `other` the rest, which has a quota of its own.
    pub fn new(mut settings: AmapSettings, search: Arc<Gateway>, other: Arc<Gateway>) -> Self {
        settings.secret.iter().chain([&settings.key]).for_each(|secret| keep_secret(secret.expose_secret()));
        settings.base_url.truncate(settings.base_url.trim_end_matches('/').len());
        settings.types = super::type_list(&settings.types).collect::<Vec<_>>().join("|");
        let (gazetteer, ip_city, known, past, kept_ways) = Default::default();
        Self { settings, search, other, gazetteer, ip_city, known, past, kept_ways }
    }

    /// Keeps every place of every reply in `known`.
    #[must_use]
    pub fn with_known(self, known: Option<Arc<dyn KnownPlaces>>) -> Self {
        Self { known, ..self }
    }

    /// Takes its control queries from `past`. Without it, only the run's own requests can serve.
    #[must_use]
    pub fn with_past(self, past: Option<Arc<dyn PastAnswers>>) -> Self {
        Self { past, ..self }
    }

    fn remember(&self, places: &[Place], with_all_branches: &[&str]) {
        if let Some(known) = &self.known {
            known.remember(places, with_all_branches);
        }
    }

    pub fn is_retrying(&self) -> bool {
        self.search.is_retrying() || self.other.is_retrying()
    }

    /// Makes one uncached search.
    pub async fn check_search(&self) -> Result<(), Failure> {
        let (path, params) = self.harmless_search();
        let call = Call::<Pois>::new(self, Stage::Search, path, params, msg!("places-check-key")).uncached();
        self.search.call(&call, &Context::default()).await.map(drop)
    }

    fn harmless_search(&self) -> (String, Params) {
        let page_size = self.settings.version.parameters().page_size;
        (self.place_path("text"), vec![("keywords", HARMLESS_WORD.into()), (page_size, "1".into())])
    }

    fn harmless_geocoding() -> (String, Params) {
        (GEOCODE_PATH.into(), vec![("address", HARMLESS_WORD.into())])
    }

    fn place_path(&self, verb: &str) -> String {
        format!("/{}/place/{verb}", self.settings.version)
    }

    fn search_params(&self, search: &Search, keywords: String) -> Params {
        let parameters = self.settings.version.parameters();
        let mut params = vec![
            ("keywords", keywords),
            ("types", if search.any_type { String::new() } else { self.settings.types.clone() }),
            (parameters.page_size, PAGE_SIZE.to_string()),
            (parameters.page, search.page.saturating_add(1).to_string()),
            (parameters.all_fields.0, parameters.all_fields.1.into()),
        ];
        if let Some(centre) = search.around {
            let radius = search.radius_metres().to_string();
            params.extend([("location", centre.to_string()), ("radius", radius), ("sortrule", "distance".into())]);
        }
        // Around a point a city can only be a limit.
        if let Some(city) = search.city.as_ref().filter(|_| !(search.may_leave_city && search.around.is_some())) {
            params.push((parameters.city, city.adcode.clone().unwrap_or_else(|| city.name.clone())));
            if !search.may_leave_city {
                params.push((parameters.city_limit, "true".into()));
            }
        }
        params
    }
}

#[async_trait]
impl PlaceSource for Amap {
    fn name(&self) -> &'static str {
        "amap"
    }

    fn is_paid(&self) -> bool {
        true
    }

    fn revision(&self) -> String {
        self.settings.types.clone()
    }

    async fn search(&self, search: &Search, context: &Context) -> Result<Vec<Place>, Failure> {
        let keywords = search.sendable_keywords();
        if keywords.is_empty() && search.around.is_none() {
            return Ok(Vec::new());
        }
        let path = self.place_path(if search.around.is_some() { "around" } else { "text" });
        let way = way_of(&path, search.page);
        let call = Call::new(self, Stage::Search, path, self.search_params(search, keywords), search.describe());
        let call = call.watched(&way, Emptiness::Doubted).probed_by(Self::harmless_search);
        let Pois(mut places) = self.ask(&call, &way, context).await?;
        self.remember(&places, &with_all_branches(&places, search, self.has_more(&places)));
        // Amap drops a limit that it does not understand, and does not say so.
        if let Some(city) = search.city.as_ref().filter(|_| !search.may_leave_city) {
            places.retain(|place| city.contains(place));
        }
        Ok(places)
    }

    async fn locate(&self, text: &str, city: Option<&City>, context: &Context) -> Result<Vec<Spot>, Failure> {
        let text = Search { keywords: text.into(), ..Search::default() }.sendable_keywords();
        let wanted = fold(&text);
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        // The geocoder knows no area smaller than a city.
        let whole_city =
            city.map(|city| city.city_adcode().map_or_else(|| city.clone(), |code| City::coded(&city.name, &code)));
        let limit = whole_city.as_ref().map(|city| city.adcode.clone().unwrap_or_else(|| city.name.clone()));
        let description = describe_locating(&text, city);
        let params = vec![("address", text), ("city", limit.unwrap_or_default())];
        let call = Call::new(self, Stage::Geocode, GEOCODE_PATH.into(), params, description);
        let call = call.watched(GEOCODE_PATH, Emptiness::Doubted).probed_by(|_| Self::harmless_geocoding());
        let Geocodes(found) = self.ask(&call, GEOCODE_PATH, context).await?;
        Ok(found
            .into_iter()
            .filter(|(_, adcode)| whole_city.as_ref().is_none_or(|city| city.covers(adcode.as_deref(), None, None)))
            .map(|(spot, _)| spot)
            // For words it does not know, the geocoder falls back to the middle of the city or district.
            .filter(|spot| spot.extent != Extent::Region || fold(&spot.name).contains(&wanted))
            .collect())
    }

    async fn gazetteer(&self, context: &Context) -> Result<Arc<Gazetteer>, Failure> {
        let fetch = || async {
            let params = vec![("keywords", "中国".into()), ("subdistrict", "3".into())];
            let call =
                Call::new(self, Stage::City, "/v3/config/district".into(), params, msg!("places-list-districts"));
            let Areas(areas) = self.other.call(&call, context).await?;
            Ok(Arc::new(Gazetteer::new(areas.iter().map(|(name, adcode)| City::coded(name, adcode)))))
        };
        self.gazetteer.get_or_try_init(fetch).await.cloned()
    }

    async fn ip_city(&self, context: &Context) -> Result<Option<City>, Failure> {
        let fetch = || async {
            // Never cached: machines that share a database need not share a city.
            let call = Call::new(self, Stage::City, "/v3/ip".into(), Vec::new(), msg!("places-locate-machine"));
            let IpCity(city) = self.other.call(&call.uncached(), context).await?;
            Ok(city.map(|(name, adcode)| City::coded(&name, &adcode)))
        };
        self.ip_city.get_or_try_init(fetch).await.cloned()
    }

    fn areas(self: Arc<Self>) -> Option<Arc<dyn AreaSource>> {
        Some(self)
    }

    fn ids_per_call(&self) -> usize {
        self.settings.version.parameters().ids_per_call
    }

    async fn details(&self, place_ids: &[String], context: &Context) -> Result<Vec<Place>, Failure> {
        self.read_by_id(place_ids, context).await
    }

    async fn read_again(&self, places: &[Place], context: &Context) -> Result<Vec<Place>, Failure> {
        self.read_or_search(places, context).await
    }

    async fn confirm(&self, context: &Context) -> Result<(), Failure> {
        let doubts = &context.meter().doubts;
        let _alone = doubts.turn.lock().await;
        for way in doubts.ways_in_doubt() {
            self.confirm_way(&way, context).await?;
        }
        Ok(())
    }
}
