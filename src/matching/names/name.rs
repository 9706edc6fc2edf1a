//! Takes a name apart: the hotel that it is in, its brand and taglines, and its branch.

use super::brand::Brand;
use super::vocabulary::{DOTS, ends_in_dish, is_place_like, without_generic_suffix, words_in};
use crate::domain::place::split_status_mark;
use crate::domain::text::{fold, is_han, tidy};

const OPENING: [char; 4] = ['(', '[', '【', '〔'];
const CLOSING: [char; 4] = [')', ']', '】', '〕'];
const HOTELS: [&str; 6] = ["酒店", "宾馆", "度假村", "山庄", "大饭店", "饭店"];
const ROOMS: [char; 6] = ['厅', '吧', '轩', '阁', '廊', '宫'];

/// A name in its parts, as typed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub hotel: Option<String>,
    /// The brand with its taglines. In a keyword it may hold a branch that has no brackets.
    pub head: String,
    /// What the brackets hold.
    pub branch: Option<String>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let (head, branch) = split_name(name);
        match split_hotel(&head) {
            Some((hotel, restaurant)) => Self { hotel: Some(hotel.to_owned()), head: restaurant.to_owned(), branch },
            None => Self { hotel: None, head, branch },
        }
    }
}

/// A place's brand and branch: `海边小馆(东门店)(暂停营业)` gives 海边小馆 and 东门店.
pub fn split_name(place_name: &str) -> (String, Option<String>) {
    split_brackets(&tidy(split_status_mark(place_name).0))
}

/// The text outside the branch's brackets, and inside them. Other brackets set off a tagline or an aside.
fn split_brackets(name: &str) -> (String, Option<String>) {
    if name.chars().all(is_han) {
        return (name.to_owned(), None);
    }
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    for (at, c) in name.char_indices() {
        let was_inside = depth > 0;
        depth = if OPENING.contains(&c) { depth + 1 } else { depth.saturating_sub(CLOSING.contains(&c).into()) };
        if was_inside != (depth > 0) {
            pieces.push((was_inside, &name[start..at]));
            start = at + c.len_utf8();
        }
    }
    pieces.push((depth > 0, &name[start..]));
    pieces.retain(|(_, piece)| piece.chars().any(|c| is_han(c) || c.is_alphanumeric()));
    let mut seen_name = false;
    pieces.retain(|(bracketed, piece)| {
        let is_dropped = *bracketed && seen_name && is_aside(piece);
        seen_name |= !bracketed;
        !is_dropped
    });
    let names_shop = |(bracketed, piece): &(bool, &str)| *bracketed && piece.trim_end().ends_with('店');
    let last = pieces.len().saturating_sub(1);
    let branch_at = pieces.iter().rposition(names_shop).or_else(|| pieces.last().filter(|piece| piece.0).map(|_| last));
    let branch = branch_at.filter(|_| last > 0).map(|at| pieces.remove(at).1.trim().to_owned());
    (pieces.iter().map(|(_, piece)| piece.trim()).collect::<Vec<_>>().join("·"), branch)
}

/// Whether a bracket lists dishes, gives a former name or says "delivery", and so names no branch.
fn is_aside(text: &str) -> bool {
    let whole = fold(text);
    let mut items = text.split(|c| DOTS.contains(&c) || ",、/; ".contains(c)).map(fold);
    matches!(&*whole, "外卖" | "外卖店" | "外送")
        || !whole.ends_with('店')
            && !is_place_like(&whole)
            && (whole.starts_with('原') || items.any(|item| ends_in_dish(&item)))
}

/// `云杉酒店·听雨轩` gives the hotel and its restaurant.
fn split_hotel(head: &str) -> Option<(&str, &str)> {
    let is_gap = |c: char| DOTS.contains(&c) || " -—的内里".contains(c);
    // Most names lack even the last character, which is far quicker to find.
    HOTELS.iter().filter(|word| word.chars().next_back().is_some_and(|last| head.contains(last))).find_map(|word| {
        let (before, after) = head.split_at(head.rfind(word)? + word.len());
        let hotel = before.rsplit(DOTS).next()?.trim();
        let restaurant = after.trim_start_matches(is_gap);
        let own = fold(restaurant.split(DOTS).next()?);
        // Most 饭店 are restaurants themselves, and what follows them is a tagline or a branch.
        let is_room = own.ends_with(ROOMS) && !without_generic_suffix(&own).is_empty();
        let fits = if *word == "饭店" { is_room } else { is_room || !is_place_like(&own) };
        (fits && hotel.len() > word.len() && own.chars().count() > 1).then_some((hotel, restaurant))
    })
}

#[derive(Clone, Debug)]
pub struct FoldedName {
    /// The whole name, without its status mark.
    pub literal: String,
    pub brand: Brand,
    pub branch: Option<String>,
    pub hotel: Option<String>,
    /// The source cut the name short, and ended it in dots.
    pub is_truncated: bool,
}

impl FoldedName {
    pub fn new(name: &str) -> Self {
        let parts = Name::new(name);
        Self {
            literal: fold(split_status_mark(name).0),
            brand: Brand::new(&parts.head),
            branch: parts.branch.as_deref().map(fold),
            hotel: parts.hotel.as_deref().map(fold),
            is_truncated: name.ends_with("...") || name.ends_with('…'),
        }
    }

    /// The words that mark it as a car park, an office, a delivery kitchen or a hatch.
    pub fn annex_words(&self) -> impl Iterator<Item = &'static str> {
        // A branch may be named for a head office or a car park, so a branch name that ends in 店 does not count.
        let is_annex = |word: &&str| match self.literal.rsplit_once(*word) {
            Some((_, after)) => {
                self.brand.whole.contains(*word) || !after.ends_with('店') || (after, *word) == ("店", "外卖")
            }
            None => false,
        };
        words_in(&self.literal, "annex").filter(is_annex)
    }
}
