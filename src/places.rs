//! Where places come from: Amap or a local file.

mod amap;
pub mod area;
pub mod known;
mod local;

use std::fmt::Write;
use std::sync::Arc;

use async_trait::async_trait;

pub use self::amap::{AMAP_BASE_URL, Amap, AmapSettings, AmapVersion};
pub use self::local::LocalPlaces;
use crate::domain::coordinates::Point;
use crate::domain::failure::Failure;
use crate::domain::place::Place;
pub use crate::domain::place::{Extent, Spot};
use crate::domain::region::{City, Gazetteer};
use crate::domain::text::tidy;
use crate::gateway::Context;

/// Amap's typecode for everywhere that serves food.
pub const FOOD_TYPES: &str = "050000";
/// Rows in a full page: the most that Amap gives for one call.
pub const PAGE_SIZE: usize = 25;
/// Metres. Amap takes anything wider for its default.
pub const WIDEST_RADIUS: u32 = 50_000;
const DEFAULT_RADIUS: u32 = 5_000;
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
    fn describe(&self) -> String {
        let mut line = format!("search \"{}\"", self.sendable_keywords());
        // Writing to a string cannot fail.
        if let Some(city) = &self.city {
            let _ = write!(line, " {} {}", if self.may_leave_city { "preferring" } else { "in" }, city.name);
        }
        if let Some(centre) = self.around {
            let _ = write!(line, " within {} m of {centre}", self.radius_metres());
        }
        if self.any_type {
            line.push_str(", of any type");
        }
        if self.page > 0 {
            let _ = write!(line, ", page {}", self.page.saturating_add(1));
        }
        line
    }
}

/// Something that knows places.
#[async_trait]
pub trait PlaceSource: Send + Sync {
    /// `amap` or `local:NAME`.
    fn name(&self) -> &str;

    /// Changes when the same search could answer differently.
    fn revision(&self) -> String;

    /// At most [`PAGE_SIZE`] places. Their order is the source's, and proves nothing.
    async fn search(&self, search: &Search, context: &Context) -> Result<Vec<Place>, Failure>;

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
}

/// The name of a local source, which begins the id of each of its places.
pub fn local_source_name(name: &str) -> String {
    format!("local:{}", name.replace(':', "_"))
}

/// Outside text as a fact: without NUL, which Postgres refuses, and `None` when blank.
fn fact(text: &str) -> Option<String> {
    Some(text.replace('\0', "")).filter(|text| !text.trim().is_empty())
}

/// A rating or a price. Zero is how sources say that there is none.
fn figure(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value > 0.0)
}

fn describe_places(places: &[Place]) -> String {
    match places {
        [] => "no places".into(),
        [only] => format!("1 place: {}", only.name),
        [first, ..] => format!("{} places, first {}", places.len(), first.name),
    }
}

fn describe_locating(text: &str, city: Option<&City>) -> String {
    city.map_or_else(|| format!("locate \"{text}\""), |city| format!("locate \"{text}\" in {}", city.name))
}

fn describe_spots(spots: &[Spot]) -> String {
    spots.first().map_or_else(|| "not found".into(), |spot| format!("{} at {}", spot.name, spot.point))
}

/// The codes or names in a `--types` value.
fn type_list(types: &str) -> impl Iterator<Item = &str> {
    types.split(['|', ',']).map(str::trim).filter(|code| !code.is_empty())
}

/// As at Amap, a code takes in those below it. A place of unknown type passes.
fn has_type(place: &Place, types: &[&str]) -> bool {
    let Some(codes) = place.typecode.as_deref().filter(|_| !types.is_empty()) else { return true };
    types.iter().any(|wanted| {
        let prefix = wanted.strip_suffix("0000").or_else(|| wanted.strip_suffix("00")).unwrap_or(wanted);
        codes.split('|').any(|code| code.starts_with(prefix))
            || place.category.as_ref().is_some_and(|names| names.contains(wanted))
    })
}
