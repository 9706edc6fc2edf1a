//! Listing every place in an area, as opposed to searching for one.

mod geometry;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

pub use self::geometry::{Outline, Rectangle};
use super::PlaceSource;
use crate::domain::failure::Failure;
use crate::domain::place::Place;
use crate::domain::region::{City, Level};
use crate::messages::{Argument, Message};
use crate::services::gateway::Context;

/// One query for all the places that fit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// Empty for every place of `types`.
    pub keywords: String,
    pub types: String,
    /// `None` for the whole of a city or district.
    pub rectangle: Option<Rectangle>,
}

impl Argument for Listing {
    fn argument(&self) -> Message {
        let what = if self.keywords.is_empty() { &self.types } else { &self.keywords };
        match self.rectangle {
            Some(rectangle) => msg!("census-listing-rectangle", what, corners = rectangle.to_string()),
            None => msg!("census-listing-area", what),
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ListedPage {
    pub places: Vec<Place>,
    /// Roughly how many places the listing has in all, if the source says.
    pub total_hint: Option<usize>,
    pub is_last: bool,
}

/// How a source cuts off long listings, without saying so.
#[derive(Clone, Copy, Debug)]
pub struct RowCap {
    pub page_size: usize,
    /// The last page that is always served, from 0.
    pub last_page: u32,
    /// Whether pages come with a [`total_hint`](ListedPage::total_hint).
    pub has_total_hint: bool,
}

/// Whether a place says enough of where it is to be counted in or out of `area`. For matching, silence is no objection.
pub fn tells_area(place: &Place, area: &City) -> bool {
    let has_code = place.adcode.is_some() && area.adcode.is_some();
    has_code || place.city.is_some() && (area.level != Level::District || place.district.is_some())
}

/// A source that can list areas.
#[async_trait]
pub trait AreaSource: PlaceSource {
    /// The type filter of its searches. Empty is none.
    fn types(&self) -> &str;

    /// Whether `place` passes the type filter `types`.
    fn is_of_type(&self, place: &Place, types: &str) -> bool {
        super::has_type(place, &super::type_list(types).collect::<Vec<_>>())
    }

    /// Filters that each take a part of `types`. Empty when it cannot be divided.
    fn narrower_types(&self, _types: &str) -> Vec<String> {
        Vec::new()
    }

    /// `None` when every listing is served whole.
    fn row_cap(&self) -> Option<RowCap> {
        None
    }

    /// A page, from 0. It may also hold places that lie outside `area` or do not fit the keywords.
    ///
    /// `rows_before` are those of the page before it, if that was read.
    async fn list(
        &self,
        listing: &Listing,
        area: Option<&City>,
        page: u32,
        rows_before: Option<usize>,
        context: &Context,
    ) -> Result<ListedPage, Failure>;

    /// What it lacks to tell which of its places lie in `area`, if it cannot for any.
    fn cannot_place(&self, _area: &City) -> Option<Message> {
        None
    }

    /// The border of `area`. It is empty when the source has none.
    async fn outline(&self, _area: &City, _context: &Context) -> Result<Outline, Failure> {
        Ok(Outline::default())
    }
}
