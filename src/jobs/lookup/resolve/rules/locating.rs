//! Puts a row's landmark and address on the map. Geocoding has its own, much larger quota, so it goes first.

use super::planner::SearchPlanner;
use crate::domain::failure::Failure;
use crate::domain::place::{Extent, Spot};
use crate::domain::region::City;
use crate::matching::names::landmark::{answers, names_landmark};
use crate::sources::Search;

/// Spots of one name that are farther apart than this are in different cities.
const ONE_CITY_METRES: f64 = 50_000.0;

impl SearchPlanner<'_> {
    pub async fn locate_row(&mut self) -> Result<(), Failure> {
        let location = self.matcher.parsed.location;
        if location.is_none() {
            self.locate_address().await?;
        }
        self.matcher.geocoded.landmark = match self.matcher.parsed.landmark.clone() {
            Some(landmark) => match self.geocode_anywhere(&landmark).await? {
                Some(spot) if spot.extent != Extent::Region => Some(spot),
                wide => self.search_landmark(&landmark).await?.or(wide),
            },
            // "The nearest" of no landmark is measured from where the row is.
            None if self.matcher.parsed.asks_by_distance() => {
                let spot = location.map(|point| Spot { name: point.to_string(), point, extent: Extent::Point });
                spot.or_else(|| self.matcher.geocoded.address.clone())
            }
            None => None,
        };
        Ok(())
    }

    async fn locate_address(&mut self) -> Result<(), Failure> {
        for wording in self.matcher.parsed.address_wordings() {
            // A road may be answered with the station that is named for it.
            let finest =
                if wording.ends_with(['路', '街', '道', '巷', '弄']) { Extent::Stretch } else { Extent::Point };
            let spot =
                self.geocode_anywhere(&wording).await?.map(|spot| Spot { extent: spot.extent.max(finest), ..spot });
            let found = [self.matcher.geocoded.address.take(), spot];
            self.matcher.geocoded.address = found.into_iter().flatten().min_by_key(|spot| spot.extent);
            if self.matcher.geocoded.address.as_ref().is_some_and(|spot| spot.extent == Extent::Point) {
                break;
            }
        }
        Ok(())
    }

    /// Asks for the IP location, if the row gives no better idea of where it is.
    pub async fn prefer_ip_city(&mut self) -> Result<(), Failure> {
        if self.matcher.city.is_none() && self.matcher.parsed.location.is_none() {
            self.matcher.preferred = self.source.ip_city(self.context).await?;
        }
        Ok(())
    }

    /// Within the row's city, or the preferred one.
    pub async fn geocode(&self, text: &str) -> Result<Option<Spot>, Failure> {
        self.geocode_in(text, self.matcher.city.as_ref().or(self.matcher.preferred.as_ref())).await
    }

    /// For a row without a city: in one that the text hints at, else that of the IP location, else anywhere.
    async fn geocode_anywhere(&mut self, text: &str) -> Result<Option<Spot>, Failure> {
        if self.matcher.city.is_some() {
            return self.geocode(text).await;
        }
        if let Some(city) = &self.matcher.parsed.possible_city
            && let Some(spot) = self.geocode_in(text, Some(city)).await?
        {
            return Ok(Some(spot));
        }
        self.prefer_ip_city().await?;
        match self.geocode(text).await? {
            None if self.matcher.preferred.is_some() => self.geocode_in(text, None).await,
            spot => Ok(spot),
        }
    }

    async fn geocode_in(&self, text: &str, city: Option<&City>) -> Result<Option<Spot>, Failure> {
        let mut spots = self.source.locate(text, city, self.context).await?;
        let address =
            self.matcher.parsed.address.as_ref().filter(|address| address.wordings().iter().any(|one| one == text));
        spots.retain(|spot| {
            let is_meant = address.map_or_else(|| answers(spot, text), |address| address.is_answered_by(&spot.name));
            if !is_meant {
                self.context.note(msg!("match-geocoder-guessed", text, name = spot.name));
            }
            is_meant
        });
        Ok(if city.is_some() { spots.into_iter().next() } else { only_one(spots) })
    }

    /// The geocoder knows addresses better than it knows malls and sights, which place search does.
    async fn search_landmark(&self, landmark: &str) -> Result<Option<Spot>, Failure> {
        let search = Search { any_type: true, ..self.by_words(landmark.to_owned()) };
        let mut places = self.source.search(&search, self.context).await?;
        places.retain(|place| names_landmark(place, landmark));
        places.sort_by(|a, b| (a.name.len(), &a.id).cmp(&(b.name.len(), &b.id)));
        let spots = places
            .into_iter()
            .filter_map(|place| Some(Spot { point: place.location?, name: place.name, extent: Extent::Point }));
        Ok(only_one(spots.collect()))
    }
}

/// The first spot, unless others of that name are in other cities.
fn only_one(spots: Vec<Spot>) -> Option<Spot> {
    let first = spots.first()?.point;
    let is_one_place = spots.iter().all(|spot| spot.point.metres_to(first) <= ONE_CITY_METRES);
    spots.into_iter().next().filter(|_| is_one_place)
}
