//! What two lists have in common.

use std::collections::HashMap;

use super::links::{Link, Linker, may_be_one};
use super::side::{Shop, Side};
use crate::matching::names::brand_keys;
use crate::messages::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Both,
    Unsure,
    OnlyA,
    OnlyB,
}

/// A line of a comparison: the positions of a row of each side, or of one.
pub struct Pairing {
    pub outcome: Outcome,
    pub rows: [Option<usize>; 2],
    /// That the two are one shop. 0 for a row alone, and `None` if it cannot be read.
    pub probability: Option<f64>,
    pub reason: Message,
}

/// Every row of both sides, in the order of `a` and then of `b`.
pub fn pair(linker: &Linker, a: &Side, b: &Side) -> Vec<Pairing> {
    let (sides, mut links) = ([a, b], linker.links(a, Some(b)));
    links.sort_by(|one, other| (other.is_sure.cmp(&one.is_sure)).then(other.probability.total_cmp(&one.probability)));
    // Each shop's best link.
    let mut best = sides.map(|side| vec![None::<usize>; side.shops.len()]);
    for (at, link) in links.iter().enumerate() {
        for (side, shop) in
            [link.a, link.b].into_iter().enumerate().filter(|(side, _)| link.is_sure || link.is_open[*side])
        {
            best[side][shop].get_or_insert(at);
        }
    }
    let mut is_shown = sides.map(|side| vec![false; side.rows.len()]);
    let mut lines = Vec::new();
    for (at, link) in links.iter().enumerate() {
        let is_best = [best[0][link.a] == Some(at), best[1][link.b] == Some(at)];
        if link.is_sure || is_best.contains(&true) {
            for line in lines_of(link, a, b) {
                (0..2).for_each(|side| line.rows[side].into_iter().for_each(|row| is_shown[side][row] = true));
                lines.push(line);
            }
        }
    }
    for (side, outcome) in [Outcome::OnlyA, Outcome::OnlyB].into_iter().enumerate() {
        for (position, row) in sides[side].rows.iter().enumerate().filter(|(position, _)| !is_shown[side][*position]) {
            let reason = row.problem.clone().unwrap_or_else(|| msg!("compare-no-partner"));
            let rows = [0, 1].map(|it| (it == side).then_some(position));
            lines.push(Pairing { outcome, rows, probability: row.shop.map(|_| 0.0), reason });
        }
    }
    lines.sort_by_key(|line| (line.rows[0].is_none(), line.rows));
    lines
}

/// Equal rows pair off in their order, and those left over start again.
fn lines_of<'a>(link: &'a Link, a: &'a Side, b: &'a Side) -> impl Iterator<Item = Pairing> + 'a {
    let (ours, theirs) = (&a.shops[link.a].rows, &b.shops[link.b].rows);
    let rows = ours.iter().cycle().zip(theirs.iter().cycle()).take(ours.len().max(theirs.len()));
    rows.map(move |(&one, &other)| Pairing {
        outcome: if link.is_sure { Outcome::Both } else { Outcome::Unsure },
        rows: [Some(one), Some(other)],
        probability: Some(link.probability.min(a.rows[one].confidence).min(b.rows[other].confidence)),
        reason: link.reason.clone(),
    })
}

/// How a census's place stands to a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prospect {
    New,
    /// It may be the row at this position.
    MayBe(usize),
    Customer,
}

/// For each row of `places`. A row that gives only a chain's name may be any of its branches.
pub fn prospects(linker: &Linker, places: &Side, list: &Side) -> Vec<Prospect> {
    let mut standing = vec![Prospect::New; places.shops.len()];
    let mut chains = HashMap::<String, Vec<_>>::new();
    for (shop, chain) in list.shops.iter().filter_map(|shop| Some((shop, linker.chain_of(shop)?))) {
        for key in chain.spellings().iter().flat_map(|name| brand_keys(name)) {
            let known = chains.entry(key).or_default();
            let is_known = |(other, _): &(&Shop, _)| other.query == shop.query && other.rejected.is_empty();
            if !known.iter().any(is_known) {
                known.push((shop, chain.clone()));
            }
        }
    }
    for (place, standing) in places.shops.iter().zip(&mut standing) {
        let mut named = brand_keys(&place.listing.name).into_iter().filter_map(|key| chains.get(&key)).flatten();
        if let Some((row, _)) = named.find(|(row, chain)| may_be_one(place, row) && chain.has_branch(&place.listing)) {
            *standing = Prospect::MayBe(row.rows[0]);
        }
    }
    let mut links = linker.links(places, Some(list));
    links.sort_by(|one, other| one.probability.total_cmp(&other.probability));
    for Link { a, b, .. } in links {
        standing[a] = Prospect::MayBe(list.shops[b].rows[0]);
    }
    for (place, standing) in places.shops.iter().zip(&mut standing) {
        if place.place_id.as_deref().is_some_and(|id| list.has_place(id)) {
            *standing = Prospect::Customer;
        }
    }
    places.rows.iter().map(|row| row.shop.map_or(Prospect::New, |shop| standing[shop])).collect()
}
