//! A price or a rating in the words of a search, as in 人均100以内的火锅.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::domain::numbers::numbers_in;
use crate::domain::place::Place;
use crate::domain::text::{pattern, simplify, tidy};
use crate::messages::Message;

/// "About 100" reaches this share to either side.
const LEEWAY: f64 = 0.2;
pub const BEST_RATING: f64 = 5.0;

static BOUND: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[0-9]+(?:\.[0-9]+)?|[零一二两三四五六七八九十百千]+(?:点[零一二三四五六七八九])?";
    pattern(&format!(
        r"(?xi)
        (?: (?<price> 人均消费|人均价格?|人均|每人|客单价|单价|价格|价位|(?<budget>预算) )
          | (?<rating> 评分|星级|\brat(?:ed|ing) ) )? [\s:在是为要]*
        (?: (?<under> 不超过|不高于|不到|低于|少于|小于|最多|至多|<=?|≤|\bunder|\bbelow )
          | (?<over> 不低于|不少于|高于|超过|大于|至少|最少|>=?|≥|\bover|\babove ) )? \s*
        (?<sign>¥)? (?<from>{number}) (?: \s* [元块分]? [-~到至] \s* ¥? (?<to>{number}) )? \s*
        (?: (?<yuan> 元|块钱|块|yuan|rmb ) | (?<stars> 分|星|stars? ) )? (?<each> /人|每人|一位|一人 )?
        (?: (?<or_less> 及?以内|及?以下|之内|之下|内 ) | (?<or_more> 及?以上|之上|\+ ) | (?<about> 左右|上下|之间 ) )? 的?"
    ))
});

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Range {
    least: Option<f64>,
    most: Option<f64>,
}

impl Range {
    /// A missing fact is in no range that has a bound.
    fn holds(self, value: Option<f64>) -> bool {
        self.least.is_none_or(|least| value >= Some(least))
            && self.most.is_none_or(|most| value.is_some_and(|value| value <= most))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TypedBounds {
    price: Range,
    rating: Range,
}

impl TypedBounds {
    /// The bounds, and the words that are left. A number that bounds nothing, as in 三元梅园, stays.
    pub fn take_from(words: &str) -> (Self, String) {
        let (mut bounds, plain) = (Self::default(), simplify(&tidy(words)));
        let rest = BOUND.replace_all(&plain, |found: &Captures<'_>| match bounds.read(found) {
            Some(()) => " ".to_owned(),
            None => found[0].to_owned(),
        });
        if bounds == Self::default() {
            return (bounds, words.trim().into());
        }
        let rest = rest.split([' ', ',', '、']).filter(|word| !["", "且", "并且", "和", "and"].contains(word));
        (bounds, rest.collect::<Vec<_>>().join(" "))
    }

    fn read(&mut self, found: &Captures<'_>) -> Option<()> {
        let has = |groups: &str| groups.split(' ').any(|group| found.name(group).is_some());
        // An estimate such as 七八十 gives two numbers.
        let written = ["from", "to"].into_iter().filter_map(|group| found.name(group));
        let numbers: Vec<_> = written.flat_map(|number| numbers_in(number.as_str())).map(|(_, value)| value).collect();
        let (first, last) = (*numbers.first()?, *numbers.last()?);
        let (is_most, is_least) = (has("under or_less"), has("over or_more"));
        let has_unit = has("sign yuan stars");
        if !(has("price rating each") || has_unit && (is_most || is_least || has("to about")) || has("or_less or_more"))
        {
            return None;
        }
        let is_rating = has("rating stars") || !has("price sign yuan each") && last <= BEST_RATING;
        if is_rating && last > BEST_RATING {
            return None;
        }
        let (least, most) = match () {
            () if is_most || has("budget") && !is_least && numbers.len() == 1 => (None, Some(last)),
            () if is_least || is_rating && numbers.len() == 1 => (Some(first), None),
            () if numbers.len() > 1 => (Some(first.min(last)), Some(first.max(last))),
            () => (Some((first * (1.0 - LEEWAY)).round()), Some((first * (1.0 + LEEWAY)).round())),
        };
        let range = if is_rating { &mut self.rating } else { &mut self.price };
        *range = Range { least: least.or(range.least), most: most.or(range.most) };
        Some(())
    }

    pub fn passes(&self, place: &Place) -> bool {
        self.price.holds(place.price) && self.rating.holds(place.rating)
    }

    /// `None` if the words held no bound.
    pub fn describe(&self) -> Option<Message> {
        let bounds = [
            self.price.least.map(|yuan| msg!("search-price-from", yuan = yuan.to_string())),
            self.price.most.map(|yuan| msg!("search-price-to", yuan = yuan.to_string())),
            self.rating.least.map(|rating| msg!("search-rating-from", rating = rating.to_string())),
            self.rating.most.map(|rating| msg!("search-rating-to", rating = rating.to_string())),
        ];
        (*self != Self::default())
            .then(|| msg!("search-applied", bounds = Message::phrases(bounds.into_iter().flatten())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_is_taken_out_of_the_words() {
        for (typed, expected) in [
            ("人均100以内的火锅", [None, Some(100.0), None, None]),
            ("火锅 人均不超过１００元", [None, Some(100.0), None, None]),
            ("一百块以下的火锅", [None, Some(100.0), None, None]),
            ("100以内的火锅", [None, Some(100.0), None, None]),
            ("预算150 火锅", [None, Some(150.0), None, None]),
            ("人均200以上的火锅", [Some(200.0), None, None, None]),
            ("人均50-80元的火锅", [Some(50.0), Some(80.0), None, None]),
            ("人均七八十的火锅", [Some(70.0), Some(80.0), None, None]),
            ("人均100左右的火锅", [Some(80.0), Some(120.0), None, None]),
            ("評分4.5以上的火鍋", [None, None, Some(4.5), None]),
            ("4.5分以上，人均低于80的火锅", [None, Some(80.0), Some(4.5), None]),
            ("火锅 under ¥90 rated 4+", [None, Some(90.0), Some(4.0), None]),
        ] {
            let (TypedBounds { price, rating }, rest) = TypedBounds::take_from(typed);
            assert_eq!(([price.least, price.most, rating.least, rating.most], &*rest), (expected, "火锅"), "{typed}");
        }
    }

    #[test]
    fn a_name_with_a_number_is_left_alone() {
        for name in [
            "三元梅园",
            "七分甜",
            "一块豆腐",
            "500米以内的面馆",
            "7-11",
            "85度C",
            "五星级酒店",
            "10分钟以内",
            "十里内街",
        ] {
            assert_eq!(TypedBounds::take_from(name), (TypedBounds::default(), name.into()));
        }
    }
}
