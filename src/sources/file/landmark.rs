//! Geocoding without a geocoder: a landmark is where the file's place of that name is, or those that mention it.

use crate::domain::coordinates::Point;
use crate::domain::place::{Extent, Place, PlaceKind, Spot};
use crate::domain::region::Gazetteer;
use crate::domain::text::fold;
use crate::matching::names::landmark::{is_mentioned_by, rank_as};
use crate::sources::typecode;

/// Places that mention one building lie within this of their middle.
const ONE_SPOT_METRES: f64 = 300.0;
/// Places farther apart than this mention different landmarks.
const ONE_STRETCH_METRES: f64 = 5_000.0;

/// `search` gives the places that are most like some words.
pub(super) fn locate(text: &str, gazetteer: &Gazetteer, search: impl Fn(&str) -> Vec<Place>) -> Vec<Spot> {
    let whole = fold(text);
    // 杭州 only names the city in 杭州星河广场, but is a part of the name in 杭州塔楼.
    let forms: Vec<&str> = std::iter::successors(Some(whole.as_str()), |form| {
        gazetteer.leading(form).first().map(|(_, rest)| *rest).filter(|rest| rest.chars().count() > 2)
    })
    .collect();
    let places = search(forms.last().unwrap_or(&""));
    let named = forms.iter().map(|form| named(form, &places)).find(|spots| !spots.is_empty());
    named.unwrap_or_else(|| forms.iter().find_map(|form| mentioned(form, &places)).into_iter().collect())
}

fn named(wanted: &str, places: &[Place]) -> Vec<Spot> {
    let mut found: Vec<_> = places.iter().filter_map(|place| Some((rank_as(place, wanted)?, place))).collect();
    found.sort_by_key(|(rank, _)| *rank);
    // A chain's name is no landmark.
    let is_food = |place: &Place| typecode::kind(place) == PlaceKind::Eatery;
    if found.iter().filter(|(_, place)| is_food(place)).count() > 1 {
        found.retain(|(_, place)| !is_food(place));
    }
    let extent =
        |place: &Place| if place.name.ends_with(['路', '街', '道']) { Extent::Stretch } else { Extent::Point };
    found
        .into_iter()
        .filter_map(|(_, place)| Some(Spot { name: place.name.clone(), point: place.location?, extent: extent(place) }))
        .collect()
}

fn mentioned(wanted: &str, places: &[Place]) -> Option<Spot> {
    let mentions = places.iter().filter(|place| is_mentioned_by(place, wanted));
    let points: Vec<_> = mentions.filter_map(|place| place.location).collect();
    let middle = Point {
        lng: median(points.iter().map(|point| point.lng))?,
        lat: median(points.iter().map(|point| point.lat))?,
    };
    let point = *points.iter().min_by(|a, b| a.metres_to(middle).total_cmp(&b.metres_to(middle)))?;
    let extent = match median(points.iter().map(|other| other.metres_to(point)))? {
        spread if spread > ONE_STRETCH_METRES || wanted.chars().count() < 2 => return None,
        spread if spread > ONE_SPOT_METRES || wanted.ends_with(['路', '街', '道']) => Extent::Stretch,
        _ => Extent::Point,
    };
    Some(Spot { name: wanted.to_owned(), point, extent })
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
