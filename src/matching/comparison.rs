//! A row beside a place, cell by cell, for a person to look at. No search and no geocoding.

use serde::Serialize;

use super::entry::MatchOptions;
use super::matcher::Matcher;
use crate::domain::place::Place;
use crate::domain::query::Query;
use crate::matching::names::address::AddressFit;
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::parse_offline;
use crate::matching::names::phone::own_numbers;
use crate::messages::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    Agrees,
    Similar,
    Differs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Comparison {
    /// `name`, `branch`, `address`, `phone` or `city`.
    pub aspect: &'static str,
    pub agreement: Agreement,
}

/// Each aspect that both the row and the place say something about.
pub fn compare(query: &Query, place: &Place) -> Vec<Comparison> {
    fn grade<T: Ord + Copy>(level: T, agrees: T, similar: T) -> Agreement {
        match level {
            level if level >= agrees => Agreement::Agrees,
            level if level >= similar => Agreement::Similar,
            _ => Agreement::Differs,
        }
    }
    let matcher = Matcher::offline(query, [], MatchOptions::default());
    let parsed = &matcher.parsed;
    let entry = matcher.entry(place.clone().into()).with_address_compared(&matcher.parsed);
    let either = |holds| if holds { Agreement::Agrees } else { Agreement::Differs };
    let branch = entry.name.branch.filter(|fit| entry.name.label.is_some() || *fit >= BranchFit::Partly);
    let address = Some(entry.agreement.fit).filter(|fit| *fit != AddressFit::Unknown);
    let has_phones = parsed.has_phone() && place.phone.as_deref().is_some_and(|phone| !own_numbers(phone).is_empty());
    let aspects = [
        ("name", Some(grade(entry.name.brand, Likeness::Same, Likeness::Faint))),
        ("branch", branch.map(|fit| grade(fit, BranchFit::Named, BranchFit::Partly))),
        ("address", address.map(|fit| grade(fit, AddressFit::Door, AddressFit::Road))),
        ("phone", has_phones.then(|| either(!entry.phones.is_empty()))),
        ("city", parsed.city.as_ref().filter(|_| place.city.is_some()).map(|city| either(city.contains(place)))),
    ];
    aspects.into_iter().filter_map(|(aspect, agreement)| Some(Comparison { aspect, agreement: agreement? })).collect()
}

/// What the distances of the row's candidates are measured from.
pub fn distance_origin(query: &Query) -> Option<Message> {
    let parsed = parse_offline(query);
    match (&parsed.landmark, parsed.location) {
        (Some(landmark), location) if location.is_none() || parsed.asks_by_distance() => Some(landmark.into()),
        (_, Some(_)) => Some(msg!("match-row-coordinates")),
        _ => parsed.address.map(|address| address.text).or(parsed.name.hotel).or(parsed.name.branch).map(Message::from),
    }
}
