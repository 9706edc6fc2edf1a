//! A file of places, searched through an index.

mod area;
mod columns;
mod feature;
mod index;
mod landmark;
mod load;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use async_trait::async_trait;

use self::index::{Circle, Index};
use self::table::PlaceTable;
use super::area::AreaSource;
use super::{PAGE_SIZE, PlaceSource, Search, Spot};
use super::{describe_locating, describe_places, describe_spots, has_type, local_source_name, type_list};
use crate::domain::coordinates::Datum;
use crate::domain::failure::Failure;
use crate::domain::place::{Place, source_id};
use crate::domain::region::{City, Gazetteer};
use crate::domain::text::{fold, tidy};
use crate::domain::trace::Step;
use crate::messages::Message;
use crate::services::gateway::Context;

/// Rows with a problem beyond these are only counted.
const PROBLEMS_SHOWN: usize = 10;
/// How many places may help to locate a landmark.
const LANDMARK_PLACES: usize = 100;

/// A local file as a source of places.
pub struct LocalPlaces {
    name: String,
    revision: String,
    /// The type filter, joined by `|`.
    types: String,
    table: PlaceTable,
    index: Index,
    /// Whether each place passes the type filter.
    is_wanted_type: Vec<bool>,
    gazetteer: Arc<Gazetteer>,
}

impl LocalPlaces {
    /// Reads and indexes a table or JSON. Without a `datum`, JSON and OpenStreetMap are WGS-84 and the rest GCJ-02.
    ///
    /// Rows that cannot be used are logged with their line. A file with no usable row is an error.
    pub fn load(path: &Path, name: &str, datum: Option<Datum>, types: &str) -> anyhow::Result<Self> {
        let mut table = PlaceTable::default();
        let mut index = Index::default();
        let mut is_wanted_type = Vec::new();
        let types: Vec<_> = type_list(types).collect();
        let problems = load::read(path, datum, |place| {
            table.push(&place)?;
            index.add(&place);
            is_wanted_type.push(has_type(&place, &types));
            Ok(())
        })?;
        if is_wanted_type.is_empty() {
            let cause = problems.first().map(|problem| msg!("places-cause", problem)).unwrap_or_default();
            bail!(msg!("places-no-usable-place", path, cause));
        }
        for problem in problems.iter().take(PROBLEMS_SHOWN) {
            tracing::warn!("{}", msg!("places-problem", path, problem));
        }
        if problems.len() > PROBLEMS_SHOWN {
            tracing::warn!("{}", msg!("places-more-problems", path, rows = problems.len() - PROBLEMS_SHOWN));
        }
        tracing::info!("{}", msg!("places-loaded", places = is_wanted_type.len(), path));
        Ok(Self {
            name: local_source_name(name),
            revision: format!("{} {}", table.digest(), types.join("|")),
            types: types.join("|"),
            gazetteer: Arc::new(table.gazetteer()),
            table,
            index,
            is_wanted_type,
        })
    }

    pub fn count(&self) -> usize {
        self.is_wanted_type.len()
    }

    /// The best `count` places after the first `skip`.
    fn find(&self, search: &Search, skip: usize, count: usize) -> Vec<Place> {
        let areas = search.city.as_ref().filter(|_| !search.may_leave_city).map(|city| self.table.areas_within(city));
        let circle = search.around.map(|centre| Circle { centre, metres: search.radius_metres().into() });
        let admits = |place: usize| {
            (search.any_type || self.is_wanted_type.get(place) == Some(&true))
                && areas.as_ref().is_none_or(|areas| areas.get(self.table.area_of(place)) == Some(&true))
        };
        let found = self.index.search(&search.sendable_keywords(), circle, admits, skip.saturating_add(count));
        found.into_iter().skip(skip).filter_map(|place| self.table.get(place, &self.name)).collect()
    }

    fn record(&self, context: &Context, request: Message, outcome: Message) {
        context.record(Step::Call { service: self.name.as_str().into(), request, outcome, cached: false });
    }
}

#[async_trait]
impl PlaceSource for LocalPlaces {
    fn name(&self) -> &str {
        &self.name
    }

    fn revision(&self) -> String {
        self.revision.clone()
    }

    async fn search(&self, search: &Search, context: &Context) -> Result<Vec<Place>, Failure> {
        let places = self.find(search, PAGE_SIZE.saturating_mul(search.page as usize), PAGE_SIZE);
        self.record(context, search.describe(), describe_places(&places));
        Ok(places)
    }

    async fn locate(&self, text: &str, city: Option<&City>, context: &Context) -> Result<Vec<Spot>, Failure> {
        let similar = |words: &str| {
            let search = Search { keywords: words.into(), city: city.cloned(), any_type: true, ..Search::default() };
            self.find(&search, 0, LANDMARK_PLACES)
        };
        let spots = landmark::locate(text, &self.gazetteer, similar);
        self.record(context, describe_locating(text, city), describe_spots(&spots));
        Ok(spots)
    }

    /// A file does not list every city, so a name that it lacks is taken at its word: only places with no city pass it.
    async fn city(&self, name: &str, _context: &Context) -> Result<Option<City>, Failure> {
        Ok(self.gazetteer.find(name).or_else(|| (!fold(name).is_empty()).then(|| City::named(&tidy(name)))))
    }

    async fn gazetteer(&self, _context: &Context) -> Result<Arc<Gazetteer>, Failure> {
        Ok(Arc::clone(&self.gazetteer))
    }

    fn areas(self: Arc<Self>) -> Option<Arc<dyn AreaSource>> {
        Some(self)
    }

    fn ids_per_call(&self) -> usize {
        100
    }

    async fn details(&self, place_ids: &[String], context: &Context) -> Result<Vec<Place>, Failure> {
        let found = place_ids.iter().filter_map(|id| self.table.get(self.table.position(source_id(id))?, &self.name));
        let places: Vec<_> = found.filter(|place| place_ids.contains(&place.id)).collect();
        self.record(context, msg!("places-read-count", ids = place_ids.len()), describe_places(&places));
        Ok(places)
    }
}
