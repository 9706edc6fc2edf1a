//! Lists areas through Amap's text and polygon searches, and reads their outlines.

use async_trait::async_trait;

use super::Amap;
use super::AmapVersion;
use super::call::Call;
use super::wire::{Answer, Body, Pois};
use crate::domain::coordinates::{Datum, Point};
use crate::domain::failure::{Failure, Stage};
use crate::domain::region::City;
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::sources::area::{AreaSource, ListedPage, Listing, Outline, RowCap};
use crate::sources::{FOOD_TYPES, PAGE_SIZE, Search, describe_places, type_list};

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
        context: &Context,
    ) -> Result<ListedPage, Failure> {
        // Polygon search takes no city.
        let city = area.filter(|_| listing.rectangle.is_none()).cloned();
        let search = Search { keywords: listing.keywords.clone(), city, page, any_type: true, ..Search::default() };
        let mut params = self.search_params(&search, search.sendable_keywords());
        params.push(("types", listing.types.clone()));
        params.extend(listing.rectangle.map(|rectangle| ("polygon", rectangle.to_string())));
        let path = self.place_path(if listing.rectangle.is_some() { "polygon" } else { "text" });
        let call = Call::new(self, Stage::Census, path, params, msg!("census-call-list", listing, page = page + 1));
        let listed: ListedPage = self.search.call(&call.probed_by(Self::harmless_search), context).await?;
        self.remember(&listed.places, &[]);
        Ok(listed)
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

impl Answer for ListedPage {
    fn from_body(body: Body) -> Option<Self> {
        let total_hint = body.count.get().and_then(|count| count.parse().ok());
        let Pois(places) = Pois::from_body(body)?;
        // Amap drops rows from pages, so only an empty one is surely past the end.
        Some(Self { is_last: places.is_empty(), total_hint, places })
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
