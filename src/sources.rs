//! Where places come from: Amap or a local file.

mod amap;
pub mod area;
mod file;
pub mod known;
mod typecode;

use std::sync::Arc;

use async_trait::async_trait;

pub use self::amap::{AMAP_BASE_URL, Amap, AmapSettings, AmapVersion, PastAnswers};
pub use self::file::LocalPlaces;
use crate::domain::coordinates::Point;
use crate::domain::failure::Failure;
pub use crate::domain::place::{Extent, Spot};
use crate::domain::place::{Place, PlaceKind, split_status_mark};
use crate::domain::region::{City, Gazetteer, code_prefix};
use crate::domain::text::tidy;
use crate::matching::transitions::is_relisting;
use crate::messages::Message;
use crate::services::gateway::Context;

/// Amap's typecode for everywhere that serves food.
pub const FOOD_TYPES: &str = "050000";
/// Rows in a full page: the most that Amap gives for one call.
pub const PAGE_SIZE: usize = 25;
/// Metres. Amap takes anything wider for its default.
pub const WIDEST_RADIUS: u32 = 50_000;
const DROPPED_ROWS: usize = 5;
const DEFAULT_RADIUS: u32 = 5_000;
/// Metres. A shop that keeps its id is found within this of where it was.
const NEARBY: u32 = 500;
const LONGEST_KEYWORDS: usize = 80;

/// One page of one search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    pub keywords: String,
    pub city: Option<City>,
    /// Makes `city` a preference instead of a limit.
    pub may_leave_city: bool,
    pub around: Option<Point>,
    /// Metres from `around`. `None` is 5 km.
    pub radius: Option<u32>,
    /// Lifts the source's type filter.
    pub any_type: bool,
    /// From 0.
    pub page: u32,
}

impl Search {
    /// The keywords as a source gets them: Amap may read `|` as "or", and takes 80 characters.
    fn sendable_keywords(&self) -> String {
        let cut: String = tidy(&tidy(&self.keywords).replace('|', " ")).chars().take(LONGEST_KEYWORDS).collect();
        cut.trim_end().to_owned()
    }

    fn radius_metres(&self) -> u32 {
        self.radius.unwrap_or(DEFAULT_RADIUS).min(WIDEST_RADIUS)
    }

    /// The search in one line, for the trace.
    fn describe(&self) -> Message {
        let city = self.city.as_ref().map(|city| {
            if self.may_leave_city {
                msg!("places-preferring", city = city.name)
            } else {
                msg!("places-in", city = city.name)
            }
        });
        let around =
            self.around.map(|centre| msg!("places-within", metres = self.radius_metres(), centre = centre.to_string()));
        let any_type = self.any_type.then(|| msg!("places-any-type"));
        let page = (self.page > 0).then(|| msg!("places-page", page = self.page.saturating_add(1)));
        let parts = [Some(msg!("places-search", words = self.sendable_keywords())), city, around, any_type, page];
        Message::join(parts.into_iter().flatten(), "")
    }
}

/// Something that knows places.
#[async_trait]
pub trait PlaceSource: Send + Sync {
    /// `amap` or `local:NAME`.
    fn name(&self) -> &str;

    /// Whether its calls count against a quota.
    fn is_paid(&self) -> bool {
        false
    }

    /// Changes when the same search could answer differently.
    fn revision(&self) -> String;

    /// At most [`PAGE_SIZE`] places. Their order is the source's, and proves nothing.
    async fn search(&self, search: &Search, context: &Context) -> Result<Vec<Place>, Failure>;

    /// Whether a further page may follow this one.
    fn has_more(&self, page: &[Place]) -> bool {
        // Rows of other cities and rows that cannot be read are dropped, so a full page may look a little short.
        page.len() + DROPPED_ROWS >= PAGE_SIZE
    }

    /// Reads the source's own codes on a place, also on one that was stored.
    fn classifier(&self) -> fn(&Place) -> PlaceKind {
        typecode::kind
    }

    /// Where a landmark or an address is, likeliest first. Empty when it is not found.
    async fn locate(&self, text: &str, city: Option<&City>, context: &Context) -> Result<Vec<Spot>, Failure>;

    /// The city that goes by `name`. `None` for an unknown name.
    async fn city(&self, name: &str, context: &Context) -> Result<Option<City>, Failure> {
        Ok(self.gazetteer(context).await?.find(name))
    }

    /// The areas that the source knows.
    async fn gazetteer(&self, _context: &Context) -> Result<Arc<Gazetteer>, Failure> {
        Ok(Gazetteer::major())
    }

    /// The city that this machine seems to be in.
    async fn ip_city(&self, _context: &Context) -> Result<Option<City>, Failure> {
        Ok(None)
    }

    /// The source as one that can list a whole area, if it can.
    fn areas(self: Arc<Self>) -> Option<Arc<dyn area::AreaSource>> {
        None
    }

    /// How many ids [`details`](Self::details) takes.
    fn ids_per_call(&self) -> usize;

    /// Today's facts about the places with these full ids, never from a cache. A place that is gone is left out.
    async fn details(&self, place_ids: &[String], context: &Context) -> Result<Vec<Place>, Failure>;

    /// The same for places that are known. For one whose id gives nothing, it has what a search by its name finds of it.
    async fn read_again(&self, places: &[Place], context: &Context) -> Result<Vec<Place>, Failure> {
        let ids: Vec<_> = places.iter().map(|place| place.id.clone()).collect();
        let mut found = self.details(&ids, context).await?;
        for place in places {
            if found.iter().all(|reading| reading.id != place.id) {
                found.extend(search_for(self, place, context).await?);
            }
        }
        Ok(found)
    }

    /// Shows that the empty replies of the context's run were true, or fails with an outage. Until then nothing that
    /// follows from them may be stored or shown.
    async fn confirm(&self, _context: &Context) -> Result<(), Failure> {
        Ok(())
    }
}

/// What a search for its name finds of `place`, under its id or a new one.
async fn search_for<S: PlaceSource + ?Sized>(
    source: &S,
    place: &Place,
    context: &Context,
) -> Result<Vec<Place>, Failure> {
    let name = split_status_mark(&place.name).0;
    let search = Search { keywords: name.into(), city: whole_city(place), any_type: true, ..Search::default() };
    let mut found = source.search(&search, context).await?;
    // A large chain without branch names fills the page.
    if source.has_more(&found) && place.location.is_some() && !found.iter().any(|hit| is_same_shop(place, hit)) {
        found = source
            .search(&Search { city: None, around: place.location, radius: Some(NEARBY), ..search }, context)
            .await?;
    }
    found.retain(|hit| is_same_shop(place, hit));
    Ok(found)
}

fn whole_city(place: &Place) -> Option<City> {
    let name = place.city.as_deref()?;
    let adcode = place.adcode.as_deref().and_then(|adcode| City::coded(name, adcode).city_adcode());
    Some(adcode.map_or_else(|| City::named(name), |adcode| City::coded(name, &adcode)))
}

fn is_same_shop(place: &Place, hit: &Place) -> bool {
    hit.id == place.id || is_relisting(place, hit)
}

/// The name of a local source, which begins the id of each of its places.
pub fn local_source_name(name: &str) -> String {
    format!("local:{}", name.replace(':', "_"))
}

/// Outside text as a fact: without NUL, which Postgres refuses, and `None` when blank.
fn fact(text: String) -> Option<String> {
    Some(if text.contains('\0') { text.replace('\0', "") } else { text }).filter(|text| !text.trim().is_empty())
}

/// A rating or a price. Zero is how sources say that there is none.
fn figure(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0)
}

fn describe_places(places: &[Place]) -> Message {
    places
        .first()
        .map_or_else(|| msg!("places-none"), |first| msg!("places-found", places = places.len(), first = first.name))
}

fn describe_locating(text: &str, city: Option<&City>) -> Message {
    city.map_or_else(|| msg!("places-locate", text), |city| msg!("places-locate-in", text, city = city.name))
}

fn describe_spots(spots: &[Spot]) -> Message {
    let found = |spot: &Spot| msg!("places-located", name = spot.name, point = spot.point.to_string());
    spots.first().map_or_else(|| msg!("places-not-located"), found)
}

/// The codes or names in a `--types` value.
fn type_list(types: &str) -> impl Iterator<Item = &str> {
    types.split(['|', ',']).map(str::trim).filter(|code| !code.is_empty())
}

/// As at Amap, a code takes in those below it. A place of unknown type passes.
fn has_type(place: &Place, types: &[&str]) -> bool {
    let Some(codes) = place.typecode.as_deref().filter(|_| !types.is_empty()) else { return true };
    types.iter().any(|wanted| {
        let prefix = code_prefix(wanted);
        codes.split('|').any(|code| code.starts_with(prefix))
            || place.category.as_ref().is_some_and(|names| names.contains(wanted))
    })
}
