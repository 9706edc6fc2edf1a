//! Covers an area or a chain within the source's cap, by dividing each query that may have been cut off.

mod circles;
mod cost;
mod pages;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

pub use self::circles::Circles;
use self::pages::{PageReader, Progress};
use crate::domain::failure::Failure;
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::matching::names::{Aliases, Chain, same_name, split_name};
use crate::services::gateway::Context;
use crate::sources::area::{AreaSource, Listing, Outline, Rectangle, tells_area};

/// A rectangle with no side longer than this many metres is one building, and is not halved again.
const MIN_CELL_METRES: f64 = 20.0;
/// Metres beyond an area's outline, which is approximate, in which its places are still looked for.
const BORDER_MARGIN: f64 = 150.0;

/// What a census counts.
pub enum Target {
    /// The branches of `chains` in an area, or every place in it if there are none.
    Area {
        area: City,
        chains: Vec<Chain>,
    },
    Around(Circles),
}

impl Target {
    /// With one chain for each brand, however many of its spellings were given.
    pub fn area(area: City, brands: &[String], aliases: &Aliases) -> Self {
        let mut chains: Vec<Chain> = Vec::new();
        for brand in brands {
            if !chains.iter().flat_map(Chain::spellings).any(|spelling| same_name(spelling, brand)) {
                chains.push(Chain::new(brand, aliases));
            }
        }
        Self::Area { area, chains }
    }
}

/// One query, and how far it has been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cell {
    #[serde(flatten)]
    pub listing: Listing,
    progress: Progress,
}

/// How the work on a cell ended.
#[derive(Debug)]
pub enum CellEnd {
    /// It was read whole, or these smaller cells replace it.
    Finished(Vec<Cell>),
    /// It has more pages, and what it gave so far should be stored first.
    Paused,
    /// It was cut off, and these smaller cells do not cover all of it.
    Capped(Vec<Cell>),
}

/// Why a place is in a census.
#[derive(Debug, PartialEq)]
pub struct Membership {
    /// One of [`Census::parts`].
    pub part: String,
    pub brand: String,
    /// From the centre of a circle.
    pub metres: Option<f64>,
}

pub struct Census {
    source: Arc<dyn AreaSource>,
    target: Target,
    outline: OnceCell<Outline>,
}

fn brand_of(chain: &Chain) -> String {
    chain.spellings().first().cloned().unwrap_or_default()
}

impl Census {
    pub fn new(source: Arc<dyn AreaSource>, target: Target) -> Self {
        Self { source, target, outline: OnceCell::new() }
    }

    pub fn area(&self) -> Option<&City> {
        match &self.target {
            Target::Area { area, .. } => Some(area),
            Target::Around(_) => None,
        }
    }

    fn chains(&self) -> &[Chain] {
        match &self.target {
            Target::Area { chains, .. } => chains,
            Target::Around(_) => &[],
        }
    }

    pub fn brands(&self) -> impl Iterator<Item = String> {
        self.chains().iter().map(brand_of)
    }

    /// What can be added to a census or taken from it: its brands, or the ids of its centres. A whole area is one empty part.
    pub fn parts(&self) -> Vec<String> {
        match &self.target {
            Target::Area { chains, .. } if chains.is_empty() => vec![String::new()],
            Target::Area { .. } => self.brands().collect(),
            Target::Around(circles) => circles.ids().map(str::to_owned).collect(),
        }
    }

    /// The cells that cover the parts that are `wanted`.
    pub fn first_cells(&self, wanted: impl Fn(&str) -> bool) -> Vec<Cell> {
        let cell = |keywords: &str, rectangle, progress| {
            let listing = Listing { keywords: keywords.into(), types: self.source.types().into(), rectangle };
            Cell { listing, progress }
        };
        match &self.target {
            Target::Area { chains, .. } if chains.is_empty() => {
                wanted("").then(|| cell("", None, Progress::default())).into_iter().collect()
            }
            Target::Area { chains, .. } => {
                let spellings = chains.iter().filter(|chain| wanted(&brand_of(chain))).flat_map(Chain::spellings);
                spellings.map(|spelling| cell(spelling, None, Progress::default())).collect()
            }
            Target::Around(circles) => {
                let rectangles = circles.cover(Rectangle::WORLD, wanted);
                rectangles.into_iter().map(|rectangle| cell("", Some(rectangle), Progress::of_small_cell())).collect()
            }
        }
    }

    /// Empty for a place that does not belong.
    pub fn memberships(&self, place: &Place) -> Vec<Membership> {
        let own_brand = || split_name(&place.name).0;
        match &self.target {
            _ if !self.source.is_of_type(place, self.source.types()) => Vec::new(),
            Target::Area { area, .. } if !area.contains(place) || !tells_area(place, area) => Vec::new(),
            Target::Area { chains, .. } if chains.is_empty() => {
                vec![Membership { part: String::new(), brand: own_brand(), metres: None }]
            }
            Target::Area { chains, .. } => {
                let brand = chains.iter().find(|chain| chain.has_branch(place)).map(brand_of);
                brand.map(|brand| Membership { part: brand.clone(), brand, metres: None }).into_iter().collect()
            }
            Target::Around(circles) => {
                let near = place.location.into_iter().flat_map(|point| circles.holding(point));
                let around = |part, metres| Membership { part, brand: own_brand(), metres: Some(metres) };
                let others = near.filter(|(centre, _)| *centre != place.id);
                others.map(|(centre, metres)| around(centre.into(), metres.round())).collect()
            }
        }
    }

    /// Reads on from where `cell` stands. Even when it fails, `cell` and `found` hold the pages that were paid for.
    pub async fn read(&self, cell: &mut Cell, found: &mut Vec<Place>, context: &Context) -> Result<CellEnd, Failure> {
        let keywords = &cell.listing.keywords;
        let chain = self.chains().iter().find(|chain| chain.spellings().contains(keywords));
        if chain.is_none() && !keywords.is_empty() {
            // Its brand has been taken out of the census.
            return Ok(CellEnd::Finished(Vec::new()));
        }
        let is_divisible = cell.listing.rectangle.is_none_or(|rectangle| {
            let (width, height) = rectangle.size();
            width.max(height) > MIN_CELL_METRES
        });
        let reader = PageReader { source: &*self.source, area: self.area(), chain, is_divisible, context };
        reader.read(&cell.listing, &mut cell.progress, found).await?;
        let end = match cell.progress.is_cut_off() {
            None => return Ok(CellEnd::Paused),
            Some(false) => CellEnd::Finished(Vec::new()),
            Some(true) if is_divisible => self.divide_by_position(&cell.listing, context).await?,
            Some(true) => self.divide_by_type(&cell.listing, found),
        };
        // A capped cell that is tried again starts afresh.
        cell.progress = Progress::default();
        Ok(end)
    }

    async fn divide_by_position(&self, listing: &Listing, context: &Context) -> Result<CellEnd, Failure> {
        let rectangles: Vec<_> = match &self.target {
            Target::Around(circles) => {
                let halves = listing.rectangle.into_iter().flat_map(Rectangle::halves);
                halves.flat_map(|half| circles.cover(half, |_| true)).collect()
            }
            Target::Area { area, .. } => {
                let outline = self.outline.get_or_try_init(|| self.source.outline(area, context)).await?;
                let Some(whole) = outline.clip(Rectangle::WORLD, BORDER_MARGIN) else {
                    return Ok(CellEnd::Capped(Vec::new()));
                };
                let halves = listing.rectangle.unwrap_or(whole).halves();
                halves.into_iter().filter_map(|half| outline.clip(half, BORDER_MARGIN)).collect()
            }
        };
        let listings =
            rectangles.into_iter().map(|rectangle| Listing { rectangle: Some(rectangle), ..listing.clone() });
        Ok(CellEnd::Finished(listings.map(Cell::from).collect()))
    }

    fn divide_by_type(&self, listing: &Listing, found: &[Place]) -> CellEnd {
        let narrower = self.source.narrower_types(&listing.types);
        // A place that is filed under the broad type alone is in none of the narrower ones, and others like it may be cut off.
        let is_covered = |place| narrower.iter().any(|types| self.source.is_of_type(place, types));
        let is_whole = !narrower.is_empty() && found.iter().all(is_covered);
        let cells = narrower.iter().map(|types| Listing { types: types.clone(), ..listing.clone() }.into()).collect();
        if is_whole { CellEnd::Finished(cells) } else { CellEnd::Capped(cells) }
    }
}

impl From<Listing> for Cell {
    fn from(listing: Listing) -> Self {
        Self { listing, progress: Progress::default() }
    }
}
