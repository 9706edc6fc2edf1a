//! What a person wants of a restaurant, beside its name: a price, a rating, a time at which it is open.

mod typed;

use std::str::FromStr;

pub use self::typed::{BEST_RATING, TypedBounds};
use super::coordinates::Point;
use super::hours::weekly_intervals;
use super::place::Place;
use super::text::{pattern, tidy};
use crate::messages::Message;

const WEEKDAYS: [(&str, &str); 7] = [
    ("monday", "一1"),
    ("tuesday", "二2"),
    ("wednesday", "三3"),
    ("thursday", "四4"),
    ("friday", "五5"),
    ("saturday", "六6"),
    ("sunday", "日天7"),
];

/// A place that lacks a fact fails the condition on it. One that is not trading always fails.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub max_price: Option<f64>,
    pub min_rating: Option<f64>,
    pub open_at: Option<OpenAt>,
}

impl Filter {
    pub fn passes(&self, place: &Place) -> bool {
        place.is_trading()
            && self.max_price.is_none_or(|most| place.price.is_some_and(|price| price <= most))
            && self.min_rating.is_none_or(|least| place.rating.is_some_and(|rating| rating >= least))
            && self.open_at.as_ref().is_none_or(|time| time.is_open(place) == Some(true))
    }
}

/// A time of the week, such as `Fri 22:00` or `周五 22:00`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenAt {
    /// 1 is Monday.
    weekday: u8,
    /// `HH:MM`.
    clock: String,
}

impl OpenAt {
    /// `None` when the place's hours are missing or not understood.
    pub fn is_open(&self, place: &Place) -> Option<bool> {
        let week = weekly_intervals(place.opening_hours.as_deref()?);
        let mut today = week.iter().filter(|span| span.weekday == self.weekday);
        (!week.is_empty()).then(|| today.any(|span| span.opens <= self.clock && self.clock < span.closes))
    }
}

impl FromStr for OpenAt {
    type Err = Message;

    fn from_str(text: &str) -> Result<Self, Message> {
        let text = tidy(text).to_lowercase();
        let form = pattern(r"^(?:([a-z]{2,9})\.?|(?:周|星期|礼拜)(.)) ?([01]?[0-9]|2[0-3]):([0-5][0-9])$");
        let read = || {
            let parts = form.captures(&text)?;
            let is_named = |(english, chinese): &(&str, &str)| match (parts.get(1), parts.get(2)) {
                (Some(word), _) => english.starts_with(word.as_str()),
                (_, letter) => letter.is_some_and(|letter| chinese.contains(letter.as_str())),
            };
            let weekday = WEEKDAYS.iter().position(is_named)? as u8 + 1;
            Some(Self { weekday, clock: format!("{:0>2}:{}", &parts[3], &parts[4]) })
        };
        read().ok_or_else(|| msg!("value-open-at"))
    }
}

/// The order of places. Those that lack the fact come last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Sort {
    /// Highest first.
    #[default]
    Rating,
    /// Lowest first.
    Price,
    /// Nearest first.
    Distance,
}

impl Sort {
    /// Equal places go by their distance from `centre`, and then keep their order.
    pub fn apply(self, places: &mut [Place], centre: Option<Point>) {
        let key = |place: &Place| {
            let metres = centre.zip(place.location).map(|(centre, point)| centre.metres_to(point));
            let first = match self {
                Self::Rating => place.rating.map(|rating| -rating),
                Self::Price => place.price,
                Self::Distance => metres,
            };
            [first, metres].map(|value| value.unwrap_or(f64::INFINITY))
        };
        places.sort_by(|one, other| {
            let (one, other) = (key(one), key(other));
            one[0].total_cmp(&other[0]).then(one[1].total_cmp(&other[1]))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_night_that_runs_past_midnight_is_open_the_next_morning() {
        let place = Place { opening_hours: Some("周五 18:00-02:00".into()), ..Place::default() };
        let is_open = |time: &str| time.parse::<OpenAt>().unwrap().is_open(&place);
        for time in ["Fri 18:00", "friday 23:59", "周六 1:30", "星期五２２：００"] {
            assert_eq!(is_open(time), Some(true), "{time}");
        }
        for time in ["Fri 17:59", "Sat 02:00", "周日 19:00"] {
            assert_eq!(is_open(time), Some(false), "{time}");
        }
        assert_eq!("Fri 22:00".parse::<OpenAt>().unwrap().is_open(&Place::default()), None);
        for text in ["22:00", "Fri", "Fri 24:00", "Fry 10:00", "周八 10:00"] {
            assert!(text.parse::<OpenAt>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_missing_fact_fails_its_condition_and_sorts_last() {
        let priced = |name: &str, price| Place { name: name.into(), price, ..Place::default() };
        let mut places =
            [priced("甲", None), priced("乙", Some(101.0)), priced("丙", Some(100.0)), priced("丁(已关闭)", Some(9.0))];
        let filter = Filter { max_price: Some(100.0), ..Filter::default() };
        assert_eq!(places.each_ref().map(|place| filter.passes(place)), [false, false, true, false]);
        Sort::Price.apply(&mut places, None);
        assert_eq!(places.map(|place| place.name), ["丁(已关闭)", "丙", "乙", "甲"]);
    }
}
