//! The probability that each candidate is the row's place: a conditional logit over named evidence.
//!
//! A candidate's score is the sum of the weights of its evidence, and "none of these" scores zero. The probabilities
//! are the softmax of the scores. A chosen place is weighed against "not it" alone, and the others share what is left, so
//! that a match is as sure whether a search or the known places gave its runners-up. `examples/fit_weights.py` fits `weights.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;
use strum::VariantArray;

use super::contenders::Judged;
use super::evidence::{Position, Strength};
use super::vetoes::Veto;
use crate::domain::place::BusinessStatus;
use crate::matching::names::address::AddressFit;
use crate::matching::names::branch::BranchFit;
use crate::matching::names::brand::Likeness;
use crate::matching::names::vocabulary::entries;

const SEVERAL_BRANCHES: usize = 3;
const MANY_BRANCHES: usize = 8;

/// A piece of evidence, as its group and its name. A level of an ordered group stands for "at least this".
pub type Feature = (&'static str, &'static str);

static WEIGHTS: LazyLock<HashMap<Feature, f64>> = LazyLock::new(|| {
    let weight = |line: &'static str| {
        let (name, weight) = line.split_once(' ')?;
        Some((name.split_once('.')?, weight.trim().parse().ok()?))
    };
    entries(include_str!("weights.txt")).filter_map(weight).collect()
});

/// What the rules, or the agent, made of a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Chosen,
    /// One of the places that a doubt is between.
    Contender,
    /// A second listing of the chosen place, which must not take a share of its probability.
    SecondListing,
    Other,
}

/// What the probability of one candidate depends on, beside its own evidence.
#[derive(Clone, Copy)]
pub struct Setting {
    /// How many places of the brand were found.
    pub branches: usize,
    /// The row has an address or coordinates.
    pub says_where: bool,
    /// The verdict rests on which branch is nearest.
    pub by_distance: bool,
}

pub fn features(one: &Judged, standing: Standing, setting: Setting) -> Vec<Feature> {
    fn levels<T>(group: &'static str, above: T, level: T) -> impl Iterator<Item = Feature>
    where
        T: VariantArray + Ord + Copy + Into<&'static str>,
    {
        let steps = T::VARIANTS.iter().filter(move |step| above < **step && **step <= level);
        steps.map(move |step| (group, (*step).into()))
    }
    let evidence = &one.evidence;
    let base = ("base", "candidate");
    if standing == Standing::SecondListing || evidence.brand == Likeness::Unrelated && standing == Standing::Other {
        return vec![base];
    }
    let has_label = one.entry.name.label.is_some();
    let misses_branch = evidence.branch.is_some_and(|fit| fit < BranchFit::Area);
    // The more branches a chain has, the less likely each is on its name alone.
    let is_one_among = |branches| standing != Standing::Chosen && setting.branches >= branches;
    let flags = [
        (("for", "chosen"), standing == Standing::Chosen),
        (("for", "contender"), standing != Standing::Other),
        (("for", "nearest"), setting.by_distance && standing == Standing::Chosen),
        (("against", "farther"), setting.by_distance && standing == Standing::Other),
        (("against", "one_of_several"), is_one_among(SEVERAL_BRANCHES)),
        (("against", "one_of_many"), is_one_among(MANY_BRANCHES)),
        (("for", "own_phone"), evidence.by_cells() == Strength::Decisive),
        (("for", "whole_name"), one.entry.name.literal),
        (
            ("for", "only_of_brand"),
            standing != Standing::Chosen && setting.branches == 1 && evidence.brand >= Likeness::Likely,
        ),
        (("for", "nothing_else_asked"), evidence.branch.is_none() && !setting.says_where),
        (("against", "common_name"), !evidence.is_distinctive),
        (("against", "other_branch_name"), misses_branch && has_label),
        (("against", "no_branch_name"), misses_branch && !has_label),
        (("against", "branch_only_on_map"), evidence.branch > one.entry.name.branch),
        (("against", "sibling"), evidence.branch == Some(BranchFit::Sibling)),
        (("against", "other_road"), evidence.address.fit == AddressFit::OtherRoad),
        (("against", "other_number"), evidence.address.fit == AddressFit::OtherNumber),
        (("against", "other_floor"), evidence.address.other_floor),
        (("against", "other_district"), evidence.in_district == Some(false)),
        (("against", "far"), evidence.position == Position::Far),
        (("against", "vetoed"), one.veto.is_some()),
        (("against", "not_a_restaurant"), one.veto == Some(Veto::NotARestaurant)),
        (("against", "not_open"), one.entry.status != BusinessStatus::Open),
    ];
    let mut found = Vec::with_capacity(flags.len());
    found.push(base);
    found.extend(flags.into_iter().filter(|(_, holds)| *holds).map(|(feature, _)| feature));
    found.extend(levels("brand", Likeness::Unrelated, evidence.brand));
    found.extend(levels("branch", BranchFit::Other, evidence.branch.unwrap_or(BranchFit::Other)));
    found.extend(levels("address", AddressFit::Unknown, evidence.address.fit));
    found.extend(levels("position", Position::Unknown, evidence.position));
    found
}

pub fn is_chosen(features: &[Feature]) -> bool {
    features.contains(&("for", "chosen"))
}

/// Each candidate's probability. They leave the rest to "none of these". No other comes out above the chosen one.
pub fn probabilities(candidates: &[Vec<Feature>]) -> Vec<f64> {
    let odds = |features: &Vec<Feature>| features.iter().filter_map(|name| WEIGHTS.get(name)).sum::<f64>().exp();
    let all: Vec<_> = candidates.iter().map(|features| (is_chosen(features), odds(features))).collect();
    let chosen = all.iter().find(|(is_chosen, _)| *is_chosen).map(|(_, odds)| odds / (1.0 + odds));
    let total = 1.0 + all.iter().filter(|(is_chosen, _)| !is_chosen).map(|(_, odds)| odds).sum::<f64>();
    let probability = |(is_chosen, odds): (bool, f64)| match chosen {
        Some(chosen) if is_chosen => chosen,
        Some(chosen) => chosen.min((1.0 - chosen) * odds / total),
        None => odds / total,
    };
    all.into_iter().map(probability).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_of_the_weights_is_read() {
        assert_eq!(WEIGHTS.len(), entries(include_str!("weights.txt")).count());
    }

    #[test]
    fn equal_candidates_share_the_probability_with_none_of_them() {
        let branch = vec![("base", "candidate"), ("for", "contender"), ("brand", "faint"), ("brand", "related")];
        let (one, three) = (probabilities(std::slice::from_ref(&branch)), probabilities(&vec![branch; 3]));
        assert!(three[0] < one[0] && three.iter().sum::<f64>() < 1.0);
    }
}
