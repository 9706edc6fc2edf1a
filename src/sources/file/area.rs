//! Lists the places of a file. There is no cap, so a page is simply a run of its rows.

use async_trait::async_trait;

use super::LocalPlaces;
use crate::domain::failure::Failure;
use crate::domain::region::City;
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::sources::area::{AreaSource, ListedPage, Listing, tells_area};

const ROWS_PER_PAGE: usize = 2000;

#[async_trait]
impl AreaSource for LocalPlaces {
    fn types(&self) -> &str {
        &self.types
    }

    fn cannot_place(&self, area: &City) -> Option<Message> {
        let places = || (0..self.count()).filter_map(|position| self.table.get(position, &self.name));
        if places().any(|place| tells_area(&place, area)) {
            None
        } else if places().any(|place| place.city.is_some()) {
            Some(msg!("census-file-lacks-districts", area = area.name))
        } else {
            Some(msg!("census-file-lacks-areas", area = area.name))
        }
    }

    async fn list(
        &self,
        listing: &Listing,
        area: Option<&City>,
        page: u32,
        _: Option<usize>,
        _: &Context,
    ) -> Result<ListedPage, Failure> {
        let table = &self.table;
        let first = ROWS_PER_PAGE * page as usize;
        let count = self.is_wanted_type.len();
        let areas = area.map(|area| table.areas_within(area));
        let fits = |position: &usize| {
            let point = table.location(*position);
            listing.rectangle.is_none_or(|rectangle| point.is_some_and(|point| rectangle.contains(point)))
                && areas.as_ref().is_none_or(|areas| areas.get(table.area_of(*position)) == Some(&true))
        };
        let positions = (first..count.min(first + ROWS_PER_PAGE)).filter(fits);
        let places = positions.filter_map(|position| table.get(position, &self.name)).collect();
        Ok(ListedPage { places, total_hint: None, is_last: first + ROWS_PER_PAGE >= count })
    }
}
