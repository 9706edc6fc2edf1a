//! The rows of one list that are one shop.

use super::links::{Link, Linker};
use super::side::{Side, SideRow};
use crate::messages::Message;

/// Of each of two groups, so many shops are checked against the other's before they are joined.
const SHOPS_CHECKED: usize = 6;

/// How one row stands.
pub struct Membership {
    pub row: usize,
    /// From 1, in the order of the groups' first rows.
    pub group: Option<usize>,
    /// The row that it is, or may be, the same as.
    pub partner: Option<usize>,
    pub probability: Option<f64>,
    pub reason: Option<Message>,
}

/// Every row: the groups first, then the unsure rows, each near its partner, and then the rest.
pub fn group(linker: &Linker, side: &Side) -> Vec<Membership> {
    let mut links = linker.links(side, None);
    links.sort_by(|one, other| other.probability.total_cmp(&one.probability));
    let mut members: Vec<_> = (0..side.shops.len()).map(|shop| vec![shop]).collect();
    let mut leader: Vec<_> = (0..side.shops.len()).collect();
    for link in links.iter().filter(|link| link.is_sure) {
        let (kept, joining) = (leader[link.a].min(leader[link.b]), leader[link.a].max(leader[link.b]));
        // Every shop of a group must be every other's duplicate, so that no chain of links joins two unlike ends.
        let fits = |one: &usize| {
            members[joining].iter().take(SHOPS_CHECKED).all(|other| {
                (link.a, link.b) == (*one.min(other), *one.max(other))
                    || linker.are_one(&side.shops[*one], &side.shops[*other])
            })
        };
        if kept != joining && members[kept].iter().take(SHOPS_CHECKED).all(fits) {
            for shop in std::mem::take(&mut members[joining]) {
                leader[shop] = kept;
                members[kept].push(shop);
            }
        }
    }
    let mut numbers = 1..;
    let is_group = |shops: &Vec<usize>| shops.iter().map(|shop| side.shops[*shop].rows.len()).sum::<usize>() > 1;
    let number: Vec<_> = members.iter().map(|shops| is_group(shops).then(|| numbers.next()).flatten()).collect();
    // Each shop's best link: within its group, if it has one.
    let mut best: Vec<Option<(usize, &Link)>> = vec![None; side.shops.len()];
    for link in &links {
        for (shop, other, is_open) in [(link.a, link.b, link.is_open[0]), (link.b, link.a, link.is_open[1])] {
            if leader[shop] == leader[other] || number[leader[shop]].is_none() && is_open {
                best[shop].get_or_insert((other, link));
            }
        }
    }
    let membership = |(position, row): (usize, &SideRow)| {
        let mut membership =
            Membership { row: position, group: None, partner: None, probability: None, reason: row.problem.clone() };
        let Some(at) = row.shop else { return membership };
        let shop = &side.shops[at];
        let equal = shop.rows.iter().find(|other| **other != position).map(|other| {
            let reason = if shop.place_id.is_some() { msg!("compare-same-place") } else { msg!("compare-equal") };
            (*other, 1.0, reason)
        });
        let linked = best[at].map(|(other, link)| (side.shops[other].rows[0], link.probability, link.reason.clone()));
        if let Some((partner, probability, reason)) = equal.or(linked) {
            membership.probability = Some(probability.min(row.confidence).min(side.rows[partner].confidence));
            (membership.partner, membership.reason) = (Some(partner), Some(reason));
        }
        Membership { group: number[leader[at]], ..membership }
    };
    let mut rows: Vec<_> = side.rows.iter().enumerate().map(membership).collect();
    let first_of_pair = |it: &Membership| it.partner.filter(|_| it.group.is_none()).map(|partner| partner.min(it.row));
    rows.sort_by_key(|it| (it.group.is_none(), it.group, it.partner.is_none(), first_of_pair(it), it.row));
    rows
}
