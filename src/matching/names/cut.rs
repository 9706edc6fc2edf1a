//! Cuts a keyword into brand and branch. In 云边小馆东门店, only a candidate's name can show where to cut.

use super::brand::{Brand, scripts};
use super::name::{FoldedName, Name};
use super::overlap::is_homophone;
use super::vocabulary::{DOTS, ends_in_food, is_descriptor, is_distinctive, is_kind, is_place_like, own_part};
use crate::domain::text::fold;

/// Keywords with more gaps than this are prose.
const MAX_GAPS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cut {
    pub brand: Brand,
    /// The rest of the keyword, folded. It must name a location, such as 东门店.
    pub rest: String,
    /// The keyword has only part of the place's brand, so the cut counts only if `rest` fits that place too.
    pub is_loose: bool,
}

impl Cut {
    pub fn new(brand: &str, rest: String) -> Self {
        Self { brand: Brand::new(brand), rest, is_loose: false }
    }
}

/// The whole head as the brand, then each cut at a gap, in both orders.
pub fn cuts_at_gaps(name: &Name) -> Vec<Cut> {
    let head = &name.head;
    // In "云边·家常菜 东门", 东门 is not part of the tagline, and must not be ignored with it.
    let trails = head
        .rsplit_once(' ')
        .is_some_and(|(_, last)| !last.is_ascii() && !last.contains(DOTS) && !is_descriptor(&fold(last)));
    let mut found = vec![Cut::new(&if trails { fold(head) } else { head.clone() }, String::new())];
    let gaps = head.char_indices().filter(|(_, c)| DOTS.contains(c) || " -—–_/,、@的".contains(*c));
    for (at, gap) in gaps.take(MAX_GAPS) {
        let (Some(left), Some(right)) = (head.get(..at), head.get(at + gap.len_utf8()..)) else { continue };

        for (brand, rest) in [(left, right), (right, left)] {
            let cut = Cut::new(brand, fold(rest));
            let is_backwards = is_descriptor(&cut.rest) || is_place_like(&cut.brand.whole) && ends_in_food(&cut.rest);
            // The first word of Coffee Corner is no brand.
            let is_word = cut.brand.whole.is_ascii() && cut.rest.is_ascii() && is_kind(&cut.brand.whole);
            if !is_backwards && !is_word && cut.brand.whole.chars().count() > 1 && !cut.rest.is_empty() {
                found.push(cut);
            }
        }
    }
    found
}

/// The cut that a candidate suggests, around its brand.
pub fn cut_shown_by(whole: &str, name: &FoldedName) -> Option<Cut> {
    let first = name.brand.first();
    let (han, latin) = scripts(first);
    let own = Some(own_part(&han)).filter(|own| is_distinctive(own)).unwrap_or_default();
    let forms = [(name.brand.whole.as_str(), false), (first, false), (&han, false), (&latin, false), (own, true)];
    let is_usable = |form: &str| form.chars().count() > 1 && form.len() < whole.len() && !is_kind(form);
    let mut usable = forms.into_iter().filter(|(form, _)| is_usable(form));
    let ((before, brand, after), is_loose) = usable.find_map(|(form, loose)| Some((find(whole, form)?, loose)))?;
    let cut = Cut { is_loose, ..Cut::new(brand, format!("{before}{}", after.trim_start_matches('的'))) };
    // Neither a dish nor more of the place's name is a location.
    Some(cut).filter(|cut| !is_descriptor(&cut.rest) && !name.brand.whole.contains(&cut.rest))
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
