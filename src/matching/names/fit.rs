//! How well a place's name matches a keyword, under the cut that suits it best.

use super::branch::{BranchFit, Surroundings, without_shop};
use super::brand::{Brand, Likeness, scripts};
use super::cut::{Cut, cut_shown_by};
use super::keyword::Parsed;
use super::name::{FoldedName, Name};
use super::vocabulary::{continues_road, is_common, is_distinctive, is_place_like};
use crate::domain::place::Place;
use crate::domain::text::fold;

/// How well a place's name and surroundings match a keyword.
#[derive(Clone, Debug, Default)]
pub struct NameFit {
    pub brand: Likeness,
    /// `None` when the keyword names no branch.
    pub branch: Option<BranchFit>,
    /// The keyword is the place's whole name.
    pub literal: bool,
    /// The place is the brand's car park, office, delivery kitchen or hatch, and the keyword does not ask for that.
    pub is_annex: bool,
    pub cut: Cut,
    /// The place's own brand.
    pub listed: Brand,
    /// The place's own branch name, folded.
    pub label: Option<String>,
}

/// Another name of the keyword's brand, and the highest likeness that it can give.
pub type Synonym = (Cut, Likeness);

/// Compares the keyword and its synonyms with a place's name, and the keyword with each of the place's aliases.
pub fn fit(parsed: &Parsed, place: &Place, synonyms: &[Synonym]) -> NameFit {
    let name = FoldedName::new(&place.name);
    let typed = || {
        let Name { hotel, head, branch } = &parsed.name;
        hotel.iter().chain([head]).chain(branch).map(|part| fold(part)).collect::<String>()
    };
    let mut best = fit_name(parsed, place, &name, synonyms);
    for alias in place.aliases() {
        let mut other = FoldedName::new(alias);
        other.branch = other.branch.or_else(|| name.branch.clone());
        let mut fit = fit_name(parsed, place, &other, &[]);
        fit.brand = fit.brand.min(Likeness::Equal);
        if fit.rank() > best.rank() {
            best = fit;
        }
    }
    if !name.literal.is_empty()
        && (name.literal == parsed.literal || (best.brand >= Likeness::Faint && name.literal == typed()))
    {
        let has_branch = name.branch.is_some() || name.hotel.is_some() || parsed.name.branch.is_some();
        best = NameFit {
            brand: Likeness::Identical,
            branch: has_branch.then_some(BranchFit::Exact),
            literal: true,
            cut: Cut { brand: name.brand.clone(), ..Cut::default() },
            label: name.branch.clone(),
            ..best
        };
    }
    let is_annex = best.brand >= Likeness::Faint && name.annex_words().any(|word| !parsed.literal.contains(word));
    NameFit { is_annex, listed: name.brand, ..best }
}

fn fit_name(parsed: &Parsed, place: &Place, name: &FoldedName, synonyms: &[Synonym]) -> NameFit {
    let mut best = NameFit { label: name.branch.clone(), ..NameFit::default() };
    let Some(whole) = parsed.cuts.first().map(|cut| &cut.brand.whole) else { return best };
    let shares_nothing = !whole.chars().any(|c| c.is_ascii() || name.brand.whole.contains(c));
    if shares_nothing && synonyms.is_empty() {
        return best;
    }
    let shown = cut_shown_by(whole, name);
    let own = parsed.cuts.iter().chain(&shown).map(|cut| (cut, Likeness::Identical));
    let mut usual = None;
    for (cut, most) in own.chain(synonyms.iter().map(|(cut, most)| (cut, *most))) {
        let (brand, label) = match unbracketed_branch(&cut.brand, name) {
            Some(label) => (Likeness::Equal, Some(label)),
            None => (cut.brand.likeness(&name.brand), name.branch.as_deref()),
        };
        // A synonym must match closely. A name that only resembles a synonym is too far from the keyword.
        if brand == Likeness::Unrelated || most < Likeness::Identical && brand < Likeness::Same {
            continue;
        }
        let surroundings = || Surroundings::new(place, name, label, &parsed.city_words);
        let (branch, has_spare_words) = if cut.rest.is_empty() && !parsed.names_branch() {
            (None, false)
        } else if label == name.branch.as_deref() {
            fit_branch(parsed, cut, usual.get_or_insert_with(surroundings))
        } else {
            fit_branch(parsed, cut, &surroundings())
        };
        if cut.is_loose && branch < Some(BranchFit::Area) {
            continue;
        }
        let brand =
            brand.min(most).min(if has_spare_words { Likeness::Faint } else { ceiling(parsed, cut, name, branch) });
        if rank(brand, branch, cut) > best.rank() {
            let label = label.map(str::to_owned);
            best = NameFit { brand, branch, cut: cut.clone(), label, ..NameFit::default() };
        }
    }
    best
}

/// Caps the likeness of a brand of common words, such as 中餐厅, since many shops' names end in it.
fn ceiling(parsed: &Parsed, cut: &Cut, name: &FoldedName, branch: Option<BranchFit>) -> Likeness {
    let brand = &cut.brand.whole;
    let rest = &cut.rest;
    let stands_before = || !rest.is_empty() && !is_place_like(rest) && !parsed.literal.starts_with(brand);
    let most = match branch {
        // Another hotel's 中餐厅; or 火锅 in 云边火锅, where 云边 names another shop.
        Some(fit) if fit < BranchFit::Area && (parsed.name.hotel.is_some() || stands_before()) => Likeness::Faint,
        // Some hotel's 中餐厅, or what is left of 成都火锅 without the city.
        None if !rest.is_empty() || name.hotel.is_some() => Likeness::Related,
        _ => return Likeness::Identical,
    };
    if is_common(brand) { most } else { Likeness::Identical }
}

/// The fit of the branch, and whether words beside the brand are left that neither name nor branch accounts for.
fn fit_branch(parsed: &Parsed, cut: &Cut, surroundings: &Surroundings) -> (Option<BranchFit>, bool) {
    let fit = |text: &Option<String>| surroundings.fit(&fold(text.as_deref()?));
    let bracketed = fit(&parsed.name.branch);
    let hotel = fit(&parsed.name.hotel);
    let named = match bracketed.zip(hotel) {
        // Every hotel has a 中餐厅, so then the hotel must be the right one.
        Some(_) if is_common(&cut.brand.whole) => hotel,
        Some((bracketed, hotel)) => Some(bracketed.max(hotel)),
        None => bracketed.or(hotel),
    };
    let rest = surroundings.fit(&cut.rest);
    (named.or(rest), named.is_some() && rest.is_some_and(|fit| fit < BranchFit::Area))
}

/// The branch of a place that is written like `海边小馆东门店`.
pub fn unbracketed_branch<'a>(wanted: &Brand, name: &'a FoldedName) -> Option<&'a str> {
    let rest = name.brand.whole.strip_prefix(&wanted.whole).filter(|_| name.branch.is_none())?;
    let is_branch = rest.ends_with('店') && is_place_like(rest) || rest.ends_with("餐厅") && rest.chars().count() > 7;
    (is_branch && (wanted.whole.chars().count() > 2 || is_distinctive(&wanted.whole))).then_some(rest)
}

impl NameFit {
    /// The place's brand in the script that the keyword does not use, if it is listed in both.
    pub fn other_script(&self) -> Option<Cut> {
        if !self.listed.first().bytes().any(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        let (han, latin) = scripts(self.listed.first());
        let other = if self.cut.brand.whole.is_ascii() { han } else { latin };
        let is_new = !self.literal && is_distinctive(&other) && !self.cut.brand.whole.contains(&other);
        is_new.then(|| Cut::new(&other, self.cut.rest.clone()))
    }

    /// Whether the row names a branch for a road, and this one is only on that road, under another name.
    pub fn merely_shares_road(&self, parsed: &Parsed, place: &Place) -> bool {
        let (Some(wanted), Some(label)) = (&parsed.name.branch, &self.label) else { return false };
        if self.branch < Some(BranchFit::Area) {
            return false;
        }
        let wanted = fold(wanted);
        let road = without_shop(&wanted).trim_end_matches(['路', '街']);
        let address = place.address.as_deref().unwrap_or_default();
        !label.contains(road) && address.split_once(road).is_some_and(|(_, rest)| continues_road(rest))
    }

    fn rank(&self) -> Rank {
        rank(self.brand, self.branch, &self.cut)
    }
}

type Rank = (bool, bool, bool, Likeness, Option<BranchFit>);

/// How much of the keyword the cut accounts for.
fn rank(brand: Likeness, branch: Option<BranchFit>, cut: &Cut) -> Rank {
    let explains_all = match branch {
        None => brand >= Likeness::Equal,
        Some(fit) => {
            brand >= Likeness::Likely && fit >= BranchFit::Area || brand >= Likeness::Related && fit >= BranchFit::Named
        }
    };
    let leaves_nothing = brand >= Likeness::Likely && (branch.is_none() || cut.rest.is_empty());
    let is_named = branch >= Some(BranchFit::Named) && brand >= Likeness::Same;
    (explains_all, is_named, leaves_nothing && !explains_all, brand, branch)
}
