//! Decides, before any model sees them, which pages are about this very branch.

use std::collections::HashSet;

use crate::domain::review::Page;
use crate::domain::text::{fold, simplify, tidy};
use crate::matching::names::{Mention, PlaceMentions};

const MAX_PAGES: usize = 8;
/// The share of a page's three-letter runs that another page must have for the two to be one.
const DUPLICATE_OVERLAP: f64 = 0.8;
/// A title with one of these is one shop's own page.
const SHOP_PAGE_MARKS: [&str; 4] = ["店)", "怎么样", "好不好吃", "电话,地址"];

/// The `found` pages about the restaurant, without near-duplicates of each other or of `stored`.
/// Those that name its branch come first.
pub(super) fn select(mentions: &PlaceMentions, found: Vec<Page>, stored: &[Page]) -> Vec<Page> {
    let mut relevant: Vec<_> = found.into_iter().filter_map(|page| Some((fit(mentions, &page)?, page))).collect();
    relevant.sort_by_key(|(fit, _)| *fit);
    let mut seen: Vec<_> = stored.iter().map(|page| runs_of(&page.excerpt)).collect();
    let mut kept: Vec<Page> = Vec::new();
    for (_, page) in relevant {
        let runs = runs_of(&page.excerpt);
        let repeats = |others: &HashSet<_>| {
            runs.intersection(others).count() as f64 >= DUPLICATE_OVERLAP * runs.len().min(others.len()) as f64
        };
        let is_new = !seen.iter().any(repeats) && kept.iter().all(|other| other.url != page.url);
        if !runs.is_empty() && kept.len() < MAX_PAGES && is_new {
            seen.push(runs);
            kept.push(page);
        }
    }
    kept
}

pub(super) fn is_relevant(mentions: &PlaceMentions, page: &Page) -> bool {
    fit(mentions, page).is_some()
}

fn runs_of(text: &str) -> HashSet<[char; 3]> {
    fold(text).chars().collect::<Vec<_>>().array_windows().copied().collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    ThisBranch,
    NamedInTitle,
    NamedInText,
}

/// `None` for a page about another restaurant, branch or city, or that does not say which branch.
/// The title outweighs the text, which may digress.
fn fit(mentions: &PlaceMentions, Page { title, excerpt, .. }: &Page) -> Option<Fit> {
    let is_shop_page = || {
        let title = simplify(&tidy(title)).replace(' ', "").replace(['_', '|', '、'], ",");
        SHOP_PAGE_MARKS.iter().any(|mark| title.contains(mark))
    };
    let fit = if mentions.brand_in(title) {
        Fit::NamedInTitle
    } else if mentions.brand_in(excerpt) && !is_shop_page() {
        Fit::NamedInText
    } else {
        return None;
    };
    let city_in_title = mentions.city_in(title);
    match mentions.branch_in(title).or_else(|| mentions.branch_in(excerpt)) {
        // Many cities have a 万达店, so another city in the title rules the page out.
        _ if city_in_title == Some(Mention::Elsewhere) => None,
        Some(Mention::Here) => Some(Fit::ThisBranch),
        Some(Mention::Elsewhere) => None,
        None if mentions.fits_other_branches(title) && mentions.fits_other_branches(excerpt) => None,
        None => (city_in_title.or_else(|| mentions.city_in(excerpt)) != Some(Mention::Elsewhere)).then_some(fit),
    }
}
