//! Lists areas through Amap's text and polygon searches, and reads their outlines.

use async_trait::async_trait;

use super::Amap;
use super::AmapVersion;
use super::call::{Call, Emptiness, way_of};
use super::wire::{Answer, Body, Pois};
use crate::domain::coordinates::{Datum, Point};
use crate::domain::failure::{Failure, Stage};
use crate::domain::region::City;
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::sources::area::{AreaSource, ListedPage, Listing, Outline, RowCap};
use crate::sources::{DROPPED_ROWS, FOOD_TYPES, PAGE_SIZE, Search, describe_places, type_list};

/// Amap serves 200 or 225 rows of one query.
const MIN_ROW_CAP: usize = 200;
/// Food has the classes 0501 to 0509.
const FOOD_CLASSES: u8 = 9;

#[async_trait]
impl AreaSource for Amap {
    fn types(&self) -> &str {
        &self.settings.types
    }

    fn narrower_types(&self, types: &str) -> Vec<String> {
        match type_list(types).collect::<Vec<_>>().as_slice() {
            [FOOD_TYPES] => (1..=FOOD_CLASSES).map(|class| format!("050{class}00")).collect(),
            [_] => Vec::new(),
            several => several.iter().map(|code| (*code).to_owned()).collect(),
        }
    }

    fn row_cap(&self) -> Option<RowCap> {
        let last_page = (MIN_ROW_CAP / PAGE_SIZE - 1) as u32;
        // The `count` of version 5 is only that of the page.
        Some(RowCap { page_size: PAGE_SIZE, last_page, has_total_hint: self.settings.version == AmapVersion::V3 })
    }

    async fn list(
        &self,
        listing: &Listing,
        area: Option<&City>,
        page: u32,
        rows_before: Option<usize>,
        context: &Context,
    ) -> Result<ListedPage, Failure> {
        let read =
            async |page, way: &str, emptiness| self.read_page(listing, area, page, way, emptiness, context).await;
        let path = self.listing_path(listing);
        let way = way_of(&path, if rows_before.is_some() { page } else { 0 });
        if rows_before != Some(PAGE_SIZE) {
            let may_have_more = rows_before.is_none_or(|rows| rows + DROPPED_ROWS >= PAGE_SIZE);
            return read(page, &way, if may_have_more { Emptiness::Doubted } else { Emptiness::Expected }).await;
        }
        // An empty page after a full one would end the listing, so the page after it must agree.
        let listed = read(page, &way, Emptiness::Checked).await?;
        if !listed.is_last {
            return Ok(listed);
        }
        let is_contradicted = !read(page + 1, &way, Emptiness::Doubted).await?.is_last;
        // The total of version 3 runs a little high.
        let should_have_more = listed.total_hint.is_some_and(|total| total * 9 / 10 > PAGE_SIZE * page as usize);
        if !is_contradicted && !should_have_more {
            return Ok(listed);
        }
        let again = read(page, &way, Emptiness::Checked).await?;
        if again.is_last && is_contradicted {
            return Err(self.outage(&way, &msg!("amap-page-missing", page = page + 1), context));
        }
        Ok(again)
    }

    async fn outline(&self, area: &City, context: &Context) -> Result<Outline, Failure> {
        let Some(adcode) = area.adcode.clone() else { return Ok(Outline::default()) };
        let params = vec![("keywords", adcode), ("subdistrict", "0".into()), ("extensions", "all".into())];
        let description = msg!("census-call-outline", area = &area.name);
        self.other
            .call(&Call::new(self, Stage::Census, "/v3/config/district".into(), params, description), context)
            .await
    }
}

impl Amap {
    fn listing_path(&self, listing: &Listing) -> String {
        self.place_path(if listing.rectangle.is_some() { "polygon" } else { "text" })
    }

    async fn read_page(
        &self,
        listing: &Listing,
        area: Option<&City>,
        page: u32,
        way: &str,
        emptiness: Emptiness,
        context: &Context,
    ) -> Result<ListedPage, Failure> {
        // Polygon search takes no city.
        let city = area.filter(|_| listing.rectangle.is_none()).cloned();
        let search = Search { keywords: listing.keywords.clone(), city, page, any_type: true, ..Search::default() };
        let mut params = self.search_params(&search, search.sendable_keywords());
        params.push(("types", listing.types.clone()));
        params.extend(listing.rectangle.map(|rectangle| ("polygon", rectangle.to_string())));
        let description = msg!("census-call-list", listing, page = page + 1);
        let call = Call::new(self, Stage::Census, self.listing_path(listing), params, description);
        let call = call.watched(way, emptiness).probed_by(Self::harmless_search);
        let listed: ListedPage = self.ask(&call, way, context).await?;
        self.remember(&listed.places, &[]);
        Ok(listed)
    }
}

impl Answer for ListedPage {
    fn from_body(body: Body) -> Option<Self> {
        let total_hint = body.count.get().and_then(|count| count.parse().ok());
        let Pois(places) = Pois::from_body(body)?;
        // Amap drops rows from pages, so only an empty one is surely past the end.
        Some(Self { is_last: places.is_empty(), total_hint, places })
    }

    fn rows(&self) -> usize {
        self.places.len()
    }

    fn describe(&self) -> Message {
        describe_places(&self.places)
    }
}

impl Answer for Outline {
    fn from_body(body: Body) -> Option<Self> {
        let polyline = body.districts.first()?.polyline.get().unwrap_or_default();
        let ring = |text: &str| text.split_terminator(';').map(|point| Point::parse(point, Datum::Gcj02)).collect();
        polyline.split_terminator('|').map(ring).collect::<Option<_>>().map(Self)
    }

    fn describe(&self) -> Message {
        msg!("census-outline-points", points = self.0.iter().map(Vec::len).sum::<usize>())
    }
}
