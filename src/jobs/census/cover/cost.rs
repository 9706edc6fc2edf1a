//! What a first pass usually costs. Nothing tells how many places an area has before it is listed, so the range is wide.

use super::{Census, Target};
use crate::domain::region::Level;

/// Dividing costs calls of its own, so a search brings in fewer places than a page holds.
const PLACES_PER_SEARCH: (u64, u64) = (15, 7);
const MIN_SEARCHES_PER_CELL: u64 = 2;
const MAX_SEARCHES_PER_CELL: u64 = 9;
/// Eateries in a square kilometre of a city's centre.
const MAX_DENSITY: f64 = 800.0;

impl Census {
    /// The fewest and the most searches for the parts that are `wanted`.
    pub fn usual_searches(&self, wanted: impl Fn(&str) -> bool) -> (u64, u64) {
        let cells = self.first_cells(&wanted);
        let parts = self.parts().iter().filter(|part| wanted(part)).count() as u64;
        let (fewest_places, most_places) = match &self.target {
            Target::Area { area, chains } => {
                let (fewest, most) = match (area.level, chains.is_empty()) {
                    (Level::District, true) => (300, 15_000),
                    (Level::City, true) => (5_000, 150_000),
                    (Level::Province, true) => (50_000, 800_000),
                    (Level::District, false) => (0, 300),
                    (Level::City, false) => (0, 1_500),
                    (Level::Province, false) => (0, 8_000),
                };
                (fewest * parts, most * parts)
            }
            Target::Around(_) => {
                let sizes = cells.iter().filter_map(|cell| Some(cell.listing.rectangle?.size()));
                (0, (sizes.map(|(width, height)| width * height / 1e6).sum::<f64>() * MAX_DENSITY) as u64)
            }
        };
        let cells = cells.len() as u64;
        (
            cells * MIN_SEARCHES_PER_CELL + fewest_places / PLACES_PER_SEARCH.0,
            cells * MAX_SEARCHES_PER_CELL + most_places / PLACES_PER_SEARCH.1,
        )
    }
}
