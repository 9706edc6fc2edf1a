//! Whether two names are one business's, and whether a place is a branch of a chain.

use super::aliases::Aliases;
use super::brand::{CLOSE, LIKELY, SAME, scripts};
use super::name::{FoldedName, split_name};
use super::vocabulary::{annex_words, is_common, is_place_like, own_part};
use crate::domain::place::{Place, split_status_mark};
use crate::domain::text::fold;

/// A brand in all its spellings.
#[derive(Clone, Debug)]
pub struct Chain {
    spellings: Vec<String>,
    names: Vec<FoldedName>,
}

impl Chain {
    pub fn new(brand: &str, aliases: &Aliases) -> Self {
        let (brand, _) = split_name(brand);
        let others = aliases.others(&brand).into_iter().map(str::to_owned);
        let spellings: Vec<_> = [brand.clone()].into_iter().chain(others).collect();
        Self { names: spellings.iter().map(|name| FoldedName::new(name)).collect(), spellings }
    }

    /// The brand as given, then its aliases.
    pub fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// The first spelling that the place's name holds, else the first of all.
    pub fn spelling_in(&self, place: &Place) -> Option<&str> {
        let name = fold(&place.name);
        let held = self.spellings.iter().find(|spelling| name.contains(&fold(spelling)));
        held.or(self.spellings.first()).map(String::as_str)
    }

    /// Whether `place` is one of its restaurants, and not a look-alike, an office or a dessert hatch.
    pub fn has_branch(&self, place: &Place) -> bool {
        let theirs = FoldedName::new(&place.name);
        self.names.iter().any(|mine| {
            let label = theirs.branch.as_deref().filter(|label| !label.ends_with('店')).unwrap_or_default();
            let is_annex =
                annex_words(&format!("{}{label}", theirs.brand.whole)).any(|word| !mine.literal.contains(word));
            let rest = theirs.brand.whole.strip_prefix(&mine.brand.whole);
            let has_bare_branch = rest.is_some_and(|rest| rest.ends_with('店') && is_place_like(rest));
            !is_annex && (has_bare_branch || mine.brand.likeness(&theirs.brand) >= SAME)
        })
    }
}

/// Whether two names differ at most in spelling, punctuation and a status mark.
pub fn same_name(one: &str, other: &str) -> bool {
    fold(split_status_mark(one).0) == fold(split_status_mark(other).0)
}

/// Whether two listings have the same brand, in any spelling and under any branch name.
pub fn same_business(old: &Place, new: &Place) -> bool {
    let aliases = Aliases::default();
    let is_like = |one: &Place, other: &Place| {
        let (chain, theirs) = (Chain::new(&one.name, &aliases), FoldedName::new(&other.name));
        let listed = one.alias.iter().flat_map(|aliases| aliases.split(['|', ';'])).map(FoldedName::new);
        chain.has_branch(other)
            || chain.names.iter().any(|mine| mine.brand.likeness(&theirs.brand) >= LIKELY)
            || listed.into_iter().any(|mine| mine.brand.likeness(&theirs.brand) >= CLOSE)
    };
    same_name(&old.name, &new.name) || is_like(old, new) || is_like(new, old)
}

/// The keys to index a place's name under: its brand in Chinese, then in Latin letters.
pub fn brand_keys(name: &str) -> Vec<String> {
    index_keys(FoldedName::new(name).brand.first())
}

/// Each script of a folded brand, without the common words that it ends in.
pub fn index_keys(brand: &str) -> Vec<String> {
    let (han, latin) = scripts(brand);
    let is_bilingual = !han.is_empty() && !latin.is_empty();
    let key = |part: String| {
        let own = Some(own_part(&part)).filter(|own| own.chars().count() > 1).unwrap_or(&part);
        (!(part.is_empty() || is_bilingual && is_common(&part))).then(|| own.to_owned())
    };
    [han, latin].into_iter().filter_map(key).collect()
}
