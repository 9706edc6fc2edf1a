//! Whether two names are one business's, and whether a place is a branch of a chain.

use std::sync::LazyLock;

use super::aliases::Aliases;
use super::brand::{Brand, Likeness, scripts};
use super::fit::unbracketed_branch;
use super::name::{FoldedName, Name, split_name};
use super::vocabulary::{is_common, is_distinctive, own_part};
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
            let is_brand = mine.brand.likeness(&theirs.brand) >= Likeness::Same
                || unbracketed_branch(&mine.brand, &theirs).is_some();
            is_brand && theirs.annex_words().all(|word| mine.literal.contains(word))
        })
    }
}

/// Whether two names differ at most in spelling, punctuation and a status mark.
pub fn same_name(one: &str, other: &str) -> bool {
    fold(split_status_mark(one).0) == fold(split_status_mark(other).0)
}

/// Whether two listings have the same brand, in any spelling and under any branch name.
pub fn same_business(old: &Place, new: &Place) -> bool {
    static BUILT_IN: LazyLock<Aliases> = LazyLock::new(Aliases::default);
    let is_like = |one: &Place, other: &Place| {
        let theirs = FoldedName::new(&other.name);
        let mut names = Chain::new(&one.name, &BUILT_IN).names.into_iter().chain(one.aliases().map(FoldedName::new));
        names.any(|mine| {
            let (own, their_own) = (mine.brand.first(), theirs.brand.first());
            // A brand that was shortened, or that changed its dishes, keeps a name proper that is no common one.
            let is_shortened = own.starts_with(their_own) && is_distinctive(their_own);
            let least =
                if is_shortened || own_part(own).chars().count() > 2 { Likeness::Related } else { Likeness::Likely };
            mine.brand.likeness(&theirs.brand) >= least
                || own == their_own
                || unbracketed_branch(&mine.brand, &theirs).is_some()
        })
    };
    same_name(&old.name, &new.name) || is_like(old, new) || is_like(new, old)
}

/// The keys to index a place's name under: its brand in Chinese, then in Latin letters.
pub fn brand_keys(name: &str) -> Vec<String> {
    index_keys(Brand::new(&Name::new(name).head).first())
}

/// The key to index a branch's whole name under. No brand's key begins like it.
pub fn name_key(name: &str) -> String {
    format!("={}", fold(split_status_mark(name).0))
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
