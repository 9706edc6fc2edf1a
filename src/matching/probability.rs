//! The probability that each candidate is the row's place: a conditional logit over named evidence.
//!
//! A candidate's score is the sum of the weights of its evidence, and "none of these" scores zero. The leading candidates
//! get the softmax of their scores, and the outranked ones share what is left in the same way. So a place that the row
//! singles out is as probable among three others as among a thousand. `examples/fit_weights.py` fits `weights.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;
use strum::VariantArray;

use super::contenders::Judged;
use super::evidence::{Position, Strength};
use crate::matching::names::address::AddressFit;
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::keyword::Parsed;
use crate::matching::names::overlap::longest_common;
use crate::matching::names::vocabulary::{ends_in_food, entries};

/// So many Chinese characters in a row are seldom shared by chance.
const LONG_RUN: usize = 4;

/// A piece of evidence, as its group and its name. A level of an ordered group stands for "at least this".
pub type Feature = (&'static str, &'static str);

static WEIGHTS: LazyLock<HashMap<Feature, f64>> = LazyLock::new(|| {
    let weight = |line: &'static str| {
        let (name, weight) = line.split_once(' ')?;
        Some((name.split_once('.')?, weight.trim().parse().ok()?))
    };
    entries(include_str!("weights.txt")).filter_map(weight).collect()
});

/// Where a candidate stands among the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The row asks by distance, and this branch is the nearest.
    Nearest,
    /// The row singles it out, and no other place more firmly.
    SingledOut,
    /// The row singles out none, and no other place has this name.
    OnlyNamesake,
    /// The row singles out none.
    Open,
    Outranked,
    /// Another listing of a candidate, which must not take a share of that one's probability.
    SecondListing,
}

#[derive(Clone)]
pub struct Weighed<'a> {
    pub one: Judged<'a>,
    pub standing: Standing,
    pub features: Vec<Feature>,
    pub probability: f64,
}

/// The candidates, the most probable first. Equals keep their order.
pub fn weigh<'a>(parsed: &Parsed, judged: &[Judged<'a>], standing: impl Fn(&Judged) -> Standing) -> Vec<Weighed<'a>> {
    let is_chain = judged.iter().filter(|one| one.is_like(Likeness::Likely)).count() > 1;
    let with_odds = |one: &Judged<'a>| {
        let standing = standing(one);
        let features = features(parsed, one, standing, is_chain);
        let probability = features.iter().filter_map(|name| WEIGHTS.get(name)).sum::<f64>().exp();
        Weighed { one: *one, standing, features, probability }
    };
    let is_behind = |one: &Weighed| matches!(one.standing, Standing::Outranked | Standing::SecondListing);
    let (mut behind, mut all): (Vec<_>, Vec<_>) = judged.iter().map(with_odds).partition(is_behind);
    let total = |group: &[Weighed]| 1.0 + group.iter().map(|one| one.probability).sum::<f64>();
    let (leading_total, behind_total) = (total(&all), total(&behind));
    for one in &mut all {
        one.probability /= leading_total;
    }
    let best = all.iter().map(|one| one.probability).reduce(f64::max).unwrap_or(1.0);
    for one in &mut behind {
        one.probability = best.min(one.probability / behind_total / leading_total);
    }
    all.append(&mut behind);
    all.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    all
}

fn levels<T>(group: &'static str, above: T, level: T) -> impl Iterator<Item = Feature>
where
    T: VariantArray + Ord + Copy + Into<&'static str>,
{
    let steps = T::VARIANTS.iter().filter(move |step| above < **step && **step <= level);
    steps.map(move |step| (group, (*step).into()))
}

fn features(parsed: &Parsed, one: &Judged, standing: Standing, is_chain: bool) -> Vec<Feature> {
    let (evidence, name) = (&one.evidence, &one.entry.name);
    let mut found = vec![("base", "candidate")];
    found.extend(matches!(standing, Standing::Outranked | Standing::SecondListing).then_some(("against", "outranked")));
    if standing == Standing::SecondListing || evidence.brand == Likeness::Unrelated && standing != Standing::SingledOut
    {
        return found;
    }
    found.extend(levels("brand", Likeness::Unrelated, evidence.brand));
    if standing == Standing::Nearest {
        found.push(("for", "nearest"));
        return found;
    }
    let (support, by_both) = evidence.support();
    let (is_singled_out, is_only) = (standing == Standing::SingledOut, standing == Standing::OnlyNamesake);
    let (wanted, listed) = (&name.cut.brand.whole, &name.listed);
    let has_label = name.label.is_some();
    let misses_branch = evidence.branch.is_some_and(|fit| fit < BranchFit::Area);
    let is_name_alone = evidence.branch.is_none() && !parsed.says_where();
    let is_all_there_is = is_only && is_name_alone && evidence.is_distinctive;
    // Where a place lies says little more once it is singled out, and nothing if it has another name.
    let position =
        if is_singled_out || evidence.brand < Likeness::Likely { Position::Unknown } else { evidence.position };
    let shares_long_run =
        || longest_common(wanted, &listed.whole).chars().filter(|c| !c.is_ascii()).count() >= LONG_RUN;
    let flags = [
        ("for", "singled_out", is_singled_out),
        ("for", "keyword_and_cell", is_singled_out && by_both),
        ("for", "only_namesake", is_only),
        ("for", "only_exact_name", is_all_there_is && evidence.brand == Likeness::Identical),
        (
            "for",
            "only_similar_name",
            is_all_there_is && (Likeness::Close..Likeness::Identical).contains(&evidence.brand),
        ),
        ("for", "in_district", is_only && evidence.in_district == Some(true) && position == Position::Unknown),
        ("for", "whole_name", name.literal),
        ("for", "long_run", evidence.brand < Likeness::Same && shares_long_run()),
        ("for", "same_room", evidence.address.fit == AddressFit::Unit),
        ("for", "around", position >= Position::Around),
        ("for", "nearby", position >= Position::Nearby),
        (
            "against",
            "shortened_chain",
            is_name_alone && has_label && !ends_in_food(wanted) && ends_in_food(listed.first()),
        ),
        (
            "against",
            "one_of_several",
            is_chain && !is_only && evidence.by_cells() < Strength::Good && support < Strength::Strong,
        ),
        ("against", "other_branch_name", misses_branch && has_label),
        ("against", "no_branch_name", misses_branch && !has_label && !is_singled_out),
        ("against", "branch_only_on_map", evidence.branch > name.branch),
        ("against", "unconfirmed_by_cells", parsed.says_where() && evidence.by_cells() < Strength::Weak),
        ("against", "other_road", evidence.address.fit == AddressFit::OtherRoad),
        ("against", "other_number", evidence.address.fit == AddressFit::OtherNumber),
        ("against", "other_floor", evidence.address.other_floor),
        ("against", "other_district", evidence.in_district == Some(false)),
        ("against", "far", evidence.position == Position::Far),
        ("against", "vetoed", one.veto.is_some()),
    ];
    found.extend(flags.into_iter().filter(|(.., holds)| *holds).map(|(group, name, _)| (group, name)));
    found.extend(levels("support", Strength::None, support));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_weights_is_read() {
        assert_eq!(WEIGHTS.len(), entries(include_str!("weights.txt")).count());
    }
}
