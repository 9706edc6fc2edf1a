//! Which part of a keyword is the brand and which the branch. Without brackets only a candidate can show that.

use super::keyword::Parsed;
use crate::domain::place::Place;
use crate::domain::text::fold;
use crate::names::branch::{AGREES, Surroundings, without_shop};
use crate::names::brand::{Brand, EQUAL, FAINT, LIKELY, is_homophone, scripts};
use crate::names::name::{DOTS, FoldedName, Name};
use crate::names::vocabulary::{
    annex_words, ends_in_food, is_common, is_descriptor, is_distinctive, is_kind, is_place_like, own_part,
};

/// Keywords with more gaps than this are prose.
const MOST_GAPS: usize = 6;

/// One way to cut a keyword.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub brand: Brand,
    /// The rest, folded, which has to say where.
    pub rest: String,
    /// Only a part of a place's brand was found in the keyword, which counts only if the rest names that place too.
    is_loose: bool,
}

impl Reading {
    pub fn new(brand: &str, rest: String) -> Self {
        Self { brand: Brand::new(brand), rest, is_loose: false }
    }
}

/// How a place's name and surroundings answer a keyword, under the reading that suits it best.
#[derive(Clone, Debug, Default)]
pub struct NameFit {
    pub brand: f64,
    /// `None` when the keyword names no branch.
    pub branch: Option<f64>,
    /// The keyword is the place's whole name.
    pub literal: bool,
    pub reading: Reading,
    /// The place's own branch name, folded.
    pub label: Option<String>,
}

/// The whole head as the brand, then each cut at a gap, in both orders.
pub fn readings(name: &Name) -> Vec<Reading> {
    let head = &name.head;
    // A tagline may be ignored, so words that stand apart after one must not pass for a part of it.
    let trails = head
        .rsplit_once(' ')
        .is_some_and(|(_, last)| !last.is_ascii() && !last.contains(DOTS) && !is_descriptor(&fold(last)));
    let mut found = vec![Reading::new(&if trails { fold(head) } else { head.clone() }, String::new())];
    let gaps = head.char_indices().filter(|(_, c)| DOTS.contains(c) || " -—–_/,、@的".contains(*c));
    for (at, gap) in gaps.take(MOST_GAPS) {
        let (Some(left), Some(right)) = (head.get(..at), head.get(at + gap.len_utf8()..)) else { continue };

        for (brand, rest) in [(left, right), (right, left)] {
            let reading = Reading::new(brand, fold(rest));
            let is_backwards =
                is_descriptor(&reading.rest) || is_place_like(&reading.brand.whole) && ends_in_food(&reading.rest);
            if !is_backwards && reading.brand.whole.chars().count() > 1 && !reading.rest.is_empty() {
                found.push(reading);
            }
        }
    }
    found
}

/// Compares the keyword with a place's name and each of its aliases. `synonyms` are other names of the keyword's brand.
pub fn fit(parsed: &Parsed, place: &Place, synonyms: &[Reading]) -> NameFit {
    let board = FoldedName::new(&place.name);
    let typed = || {
        let Name { hotel, head, branch } = &parsed.name;
        hotel.iter().chain([head]).chain(branch).map(|part| fold(part)).collect::<String>()
    };
    let mut best = fit_board(parsed, place, &board, synonyms);
    for alias in place.alias.iter().flat_map(|aliases| aliases.split(['|', ';'])) {
        let mut other = FoldedName::new(alias);
        other.branch = other.branch.or_else(|| board.branch.clone());
        let mut fit = fit_board(parsed, place, &other, &[]);
        fit.brand = fit.brand.min(0.95);
        if fit.merit() > best.merit() {
            best = fit;
        }
    }
    if !board.literal.is_empty()
        && (board.literal == parsed.literal || (best.brand >= FAINT && board.literal == typed()))
    {
        let branch = (board.branch.is_some() || board.hotel.is_some()).then_some(1.0);
        let reading = Reading { brand: board.brand, ..Reading::default() };
        return NameFit { brand: 1.0, branch, literal: true, reading, label: board.branch };
    }
    // A branch may be named for a head office or a car park, so only its last words count.
    let label =
        board.branch.as_deref().filter(|label| !label.ends_with('店') || label.ends_with("外卖店")).unwrap_or_default();
    if best.brand >= FAINT
        && annex_words(&format!("{}{label}", board.brand.whole)).any(|word| !parsed.literal.contains(word))
    {
        best.brand = 0.4;
    }
    best
}

fn fit_board(parsed: &Parsed, place: &Place, board: &FoldedName, synonyms: &[Reading]) -> NameFit {
    let mut best = NameFit { label: board.branch.clone(), ..NameFit::default() };
    let Some(whole) = parsed.readings.first().map(|reading| &reading.brand.whole) else { return best };
    let shares_nothing = !whole.chars().any(|c| c.is_ascii_alphabetic() || board.brand.whole.contains(c));
    if shares_nothing && synonyms.is_empty() {
        return best;
    }
    let shown = cuts_shown_by(whole, board);
    let mut whereabouts = None;
    for reading in parsed.readings.iter().chain(&shown).chain(synonyms) {
        let (brand, label) = match unbracketed_branch(&reading.brand, board) {
            Some(label) => (EQUAL, Some(label)),
            None => (reading.brand.likeness(&board.brand), board.branch.as_deref()),
        };
        if brand < FAINT {
            best.brand = best.brand.max(brand);
            continue;
        }
        let surroundings = || Surroundings::new(place, label, board.hotel.as_deref(), &parsed.city_words);
        let (branch, has_spare_words) = match () {
            () if reading.rest.is_empty() && !parsed.names_branch() => (None, false),
            () if label == board.branch.as_deref() => {
                fit_branch(parsed, reading, whereabouts.get_or_insert_with(surroundings))
            }
            () => fit_branch(parsed, reading, &surroundings()),
        };
        if reading.is_loose && branch.is_none_or(|fit| fit < AGREES) {
            continue;
        }
        let brand = brand.min(if has_spare_words { 0.55 } else { ceiling(parsed, reading, board, branch) });
        let fit = NameFit { brand, branch, literal: false, reading: reading.clone(), label: label.map(str::to_owned) };
        if fit.merit() > best.merit() {
            best = fit;
        }
    }
    best
}

/// The most that a brand of common words can count for, since many shops end in it.
fn ceiling(parsed: &Parsed, reading: &Reading, board: &FoldedName, branch: Option<f64>) -> f64 {
    let (brand, rest) = (&reading.brand.whole, &reading.rest);
    let stands_before = || !rest.is_empty() && !is_place_like(rest) && !parsed.literal.starts_with(brand);
    let most = match branch {
        // Another hotel's 中餐厅, or a dish after words that name no place and so name another shop.
        Some(fit) if fit < AGREES && (parsed.name.hotel.is_some() || stands_before()) => 0.55,
        // Some hotel's 中餐厅, or what is left of 成都火锅 without the city.
        None if !rest.is_empty() || board.hotel.is_some() => 0.7,
        _ => return 1.0,
    };
    if is_common(brand) { most } else { 1.0 }
}

/// The fit of the branch, and whether words beside the brand are left that neither name nor branch accounts for.
fn fit_branch(parsed: &Parsed, reading: &Reading, whereabouts: &Surroundings) -> (Option<f64>, bool) {
    let fit = |text: &Option<String>| whereabouts.fit(&fold(text.as_deref()?));
    let (bracketed, hotel) = (fit(&parsed.name.branch), fit(&parsed.name.hotel));
    let named = match bracketed.zip(hotel) {
        // Every hotel has a 中餐厅, so then the hotel must be the right one.
        Some(_) if is_common(&reading.brand.whole) => hotel,
        Some((bracketed, hotel)) => Some(bracketed.max(hotel)),
        None => bracketed.or(hotel),
    };
    let rest = whereabouts.fit(&reading.rest);
    (named.or(rest), named.is_some() && rest.is_some_and(|fit| fit < AGREES))
}

/// The cuts that a candidate suggests: around its brand, or around its branch.
fn cuts_shown_by(whole: &str, board: &FoldedName) -> Vec<Reading> {
    let mut cuts = Vec::new();
    let first = board.brand.first();
    let (han, latin) = scripts(first);
    let own = Some(own_part(&han)).filter(|own| is_distinctive(own)).unwrap_or_default();
    let forms = [(board.brand.whole.as_str(), false), (first, false), (&han, false), (&latin, false), (own, true)];
    let usable =
        forms.into_iter().filter(|(form, _)| form.chars().count() > 1 && form.len() < whole.len() && !is_kind(form));
    if let Some(((before, brand, after), is_loose)) =
        usable.into_iter().find_map(|(form, is_loose)| Some((find(whole, form)?, is_loose)))
    {
        let cut = |brand: &str, after: &str| Reading {
            is_loose,
            ..Reading::new(brand, format!("{before}{}", after.trim_start_matches('的')))
        };
        // The keyword may say more of what is served than the place's name does.
        let splits = after.char_indices().map(|(at, c)| after.split_at(at + c.len_utf8()));
        let served = splits.rev().find(|(served, _)| is_descriptor(served));
        cuts.extend(served.map(|(served, after)| cut(&format!("{brand}{served}"), after)));
        cuts.push(cut(brand, after));
    }
    if let Some(label) = &board.branch {
        for place in [label.as_str(), without_shop(label)].into_iter().filter(|place| place.chars().count() > 1) {
            let brand = whole
                .strip_suffix(place)
                .or_else(|| whole.strip_prefix(place))
                .filter(|brand| brand.chars().count() > 1);
            cuts.extend(brand.map(|brand| Reading::new(brand, place.to_owned())));
        }
    }
    // What is served, or the rest of the place's own name, does not say where.
    cuts.retain(|cut| !is_descriptor(&cut.rest) && !board.brand.whole.contains(&cut.rest));
    cuts
}

/// Cuts `text` around `word` or a homophone of it, but not inside a number or a Latin word.
fn find<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let windows = || {
        text.char_indices().filter_map(|(at, _)| {
            let (before, rest) = text.split_at(at);
            rest.split_at_checked(word.len()).map(|(window, after)| (before, window, after))
        })
    };
    let joins = |left: &str, right: &str| match (left.bytes().last(), right.bytes().next()) {
        (Some(a), Some(b)) => {
            a.is_ascii_digit() && b.is_ascii_digit() || a.is_ascii_alphabetic() && b.is_ascii_alphabetic()
        }
        _ => false,
    };
    let exact =
        windows().find(|(before, window, after)| *window == word && !joins(before, window) && !joins(window, after));
    exact.or_else(|| windows().find(|(_, window, _)| word.chars().count() > 2 && is_homophone(window, word)))
}

/// The branch of a place that is written like `海边小馆东门店`.
fn unbracketed_branch<'a>(wanted: &Brand, board: &'a FoldedName) -> Option<&'a str> {
    let rest = board.brand.whole.strip_prefix(&wanted.whole).filter(|_| board.branch.is_none())?;
    let is_branch = rest.ends_with('店') && is_place_like(rest) || rest.ends_with("餐厅") && rest.chars().count() > 7;
    (is_branch && (wanted.whole.chars().count() > 2 || is_distinctive(&wanted.whole))).then_some(rest)
}

impl NameFit {
    /// How much of the keyword the reading accounts for.
    fn merit(&self) -> f64 {
        self.brand
            + match self.branch {
                None if self.brand >= LIKELY => 0.3,
                Some(branch) if self.brand >= FAINT && (branch >= AGREES || self.reading.rest.is_empty()) => {
                    0.6 * branch
                }
                Some(branch) => 0.1 * branch,
                None => 0.0,
            }
    }
}
