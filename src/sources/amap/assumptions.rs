//! What this client takes for granted about Amap, tried on the live service with four uncached calls.

use std::collections::HashSet;

use super::call::Call;
use super::wire::{Geocodes, Pois};
use super::{Amap, GEOCODE_PATH};
use crate::domain::coordinates::Point;
use crate::domain::failure::{Failure, FailureKind, Stage};
use crate::domain::place::Place;
use crate::domain::region::City;
use crate::messages::Message;
use crate::services::gateway::Context;
use crate::sources::{PAGE_SIZE, Search};

/// A chain with hundreds of branches in Beijing, most of them with a rating, a price and hours.
const CHAIN: &str = "肯德基";
const LANDMARK: &str = "故宫博物院";
/// In GCJ-02. Its WGS-84 and BD-09 positions are over 500 m from here.
const LANDMARK_POINT: Point = Point { lng: 116.397, lat: 39.918 };
const MAX_METRES: f64 = 300.0;
const BEIJING: (&str, &str) = ("北京市", "110000");

/// A check's name, and what it saw.
pub type Finding = (&'static str, Result<Message, Failure>);

fn unless(holds: bool, seen: Message, otherwise: Message) -> Result<Message, Failure> {
    if holds { Ok(seen) } else { Err(Failure::new(Stage::Search, FailureKind::Setup, otherwise)) }
}

impl Amap {
    /// A check that needs the places of a search is left out if that fails.
    pub async fn check_assumptions(&self, context: &Context) -> Vec<Finding> {
        let found = self.chain_page(0, context).await.and_then(|places| {
            let seen = unless(!places.is_empty(), msg!("doctor-answers"), msg!("doctor-finds-nothing", words = CHAIN))?;
            Ok((seen, places))
        });
        let mut findings = vec![("Amap search", found.clone().map(|(seen, _)| seen))];
        if let Ok((_, places)) = found {
            findings.push(("Amap facts", facts(&places)));
            findings.push(("Amap pages", self.chain_page(1, context).await.and_then(|second| pages(&places, &second))));
            findings.push(("Amap ids", self.check_ids(places, context).await));
        }
        findings.push(("Amap geocoding", self.check_landmark(context).await));
        findings
    }

    async fn chain_page(&self, page: u32, context: &Context) -> Result<Vec<Place>, Failure> {
        let search =
            Search { city: Some(City::coded(BEIJING.0, BEIJING.1)), any_type: true, page, ..Search::default() };
        let params = self.search_params(&search, CHAIN.into());
        let call = Call::<Pois>::new(self, Stage::Search, self.place_path("text"), params, msg!("places-check-key"));
        Ok(self.search.call(&call.uncached(), context).await?.0)
    }

    async fn check_ids(&self, mut places: Vec<Place>, context: &Context) -> Result<Message, Failure> {
        places.sort_by_key(|place| place.opening_hours.is_none());
        let ids: Vec<_> =
            places.into_iter().take(self.settings.version.parameters().ids_per_call).map(|it| it.id).collect();
        let call = Call::<Pois>::of(self, Stage::Refresh, self.detail_request(&ids), msg!("places-check-key"));
        let Pois(mut read) = self.search.call(&call.uncached(), context).await?;
        read.retain(|place| ids.contains(&place.id));
        let (asked, count) = (ids.len(), read.len());
        let hours = read.iter().filter(|place| place.opening_hours.is_some()).count();
        let problem = if count < asked { msg!("doctor-ids-unread", count, asked) } else { msg!("doctor-ids-no-hours") };
        unless(count == asked && hours > 0, msg!("doctor-ids", count, hours), problem)
    }

    async fn check_landmark(&self, context: &Context) -> Result<Message, Failure> {
        let params = vec![("address", LANDMARK.into()), ("city", BEIJING.1.into())];
        let call = Call::<Geocodes>::new(self, Stage::Geocode, GEOCODE_PATH.into(), params, msg!("places-check-key"));
        let Geocodes(spots) = self.other.call(&call.uncached(), context).await?;
        let Some(metres) = spots.iter().map(|(spot, _)| spot.point.metres_to(LANDMARK_POINT)).reduce(f64::min) else {
            return unless(false, Message::default(), msg!("doctor-finds-nothing", words = LANDMARK));
        };
        let (name, away) = (LANDMARK, metres.round() as u64);
        unless(metres <= MAX_METRES, msg!("doctor-landmark", name, away), msg!("doctor-landmark-elsewhere", name, away))
    }
}

fn facts(places: &[Place]) -> Result<Message, Failure> {
    let ratings = places.iter().filter(|place| place.rating.is_some()).count();
    let (count, prices) = (places.len(), places.iter().filter(|place| place.price.is_some()).count());
    let seen = msg!("doctor-facts", count, ratings, prices);
    unless(ratings > 0 && prices > 0, seen.clone(), seen.and(msg!("doctor-facts-missing")))
}

fn pages(first: &[Place], second: &[Place]) -> Result<Message, Failure> {
    let known: HashSet<_> = first.iter().map(|place| &place.id).collect();
    let count = second.iter().filter(|place| !known.contains(&place.id)).count();
    if second.is_empty() && first.len() < PAGE_SIZE {
        return Ok(msg!("doctor-pages-untried", count = first.len()));
    }
    unless(count > 0, msg!("doctor-pages", count), msg!("doctor-pages-same"))
}
