//! The few shops that are worth putting before the matcher, found with bounded work however long the lists are.
//!
//! A shop is filed under terms: parts of its name, alone and joined with where it is. A term that too many shops share,
//! such as a chain's name, is not followed, since the joined ones tell its branches apart.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashMap;

use super::side::Shop;
use crate::domain::coordinates::Point;
use crate::domain::region::City;
use crate::domain::text::{fold, sound};
use crate::matching::names::address::Address;
use crate::matching::names::phone::own_numbers;
use crate::matching::names::{Aliases, brand_keys, split_name};

const CANDIDATES: usize = 10;
const MAX_SHOPS_PER_TERM: usize = 200;
/// So many shops of a commoner term still come along, which shows the matcher that the name is a chain's.
const SAMPLE: usize = 3;
/// Of a name or an address. The rest is a tagline, or directions.
const MAX_CHARACTERS: usize = 20;
/// The sides of grid cells in degrees: about 100 m, 400 m and 3 km.
const GRIDS: [f64; 3] = [0.001, 0.004, 0.03];

/// Each term's hash with the position of a shop that has it, in order.
pub struct Blocks(Vec<(u32, u32)>);

impl Blocks {
    pub fn new(shops: &[Shop], aliases: &Aliases) -> Self {
        let filed = |(shop, position)| terms(shop, aliases, false).into_iter().map(move |term| (term, position));
        let mut postings: Vec<_> = shops.iter().zip(0..).flat_map(filed).collect();
        postings.sort_unstable();
        postings.shrink_to_fit();
        Self(postings)
    }

    /// The positions among `shops` of those that share the rarest terms with `wanted`, and that `admits` lets in.
    pub fn near(&self, wanted: &Shop, shops: &[Shop], aliases: &Aliases, admits: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut scores = HashMap::<usize, f64>::default();
        for term in terms(wanted, aliases, true) {
            let from = &self.0[self.0.partition_point(|(filed, _)| *filed < term)..];
            let having = &from[..from.partition_point(|(filed, _)| *filed == term)];
            let weight = 1.0 / (having.len() as f64).sqrt();
            for (_, position) in if having.len() > MAX_SHOPS_PER_TERM { &having[..SAMPLE] } else { having } {
                *scores.entry(*position as usize).or_default() += weight;
            }
        }
        let metres = |position: usize| {
            let points = wanted.query.location.zip(shops[position].query.location);
            points.map_or(f64::MAX, |(one, other)| one.metres_to(other))
        };
        let mut found: Vec<_> = scores.into_iter().collect();
        found.sort_unstable_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        found.retain(|(position, _)| admits(*position));
        found.truncate(CANDIDATES * 4);
        found.sort_by(|one, other| other.1.total_cmp(&one.1).then_with(|| metres(one.0).total_cmp(&metres(other.0))));
        found.into_iter().take(CANDIDATES).map(|(position, _)| position).collect()
    }
}

fn hash(term: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    term.hash(&mut hasher);
    hasher.finish() as u32
}

fn pairs(text: &str) -> impl Iterator<Item = (char, char)> + Clone {
    text.chars().zip(text.chars().skip(1)).take(MAX_CHARACTERS)
}

/// The cell of this grid that holds the point. A search also takes the three that are nearest to it.
fn cells(point: Point, grid: usize, is_search: bool) -> Vec<(usize, i64, i64)> {
    let shifts: &[f64] = if is_search { &[-0.5, 0.5] } else { &[0.0] };
    let along = |angle: f64| shifts.iter().map(move |shift| (angle / GRIDS[grid] + shift).floor() as i64);
    along(point.lng).flat_map(|east| along(point.lat).map(move |north| (grid, east, north))).collect()
}

fn terms(shop: &Shop, aliases: &Aliases, is_search: bool) -> Vec<u32> {
    let place = &shop.listing;
    let (head, branch) = split_name(&place.name);
    let (name, branch) = (fold(&head), fold(&branch.unwrap_or_default()));
    let street = place.address.as_deref().map(|address| fold(&Address::new(address).street())).unwrap_or_default();
    let other_names = aliases.others(&head).into_iter().filter(|_| is_search).chain(place.aliases());
    // A brand goes by the sound of its first two characters, which survives a homophone and a shortening.
    let brands = other_names.chain([place.name.as_str()]).flat_map(brand_keys).map(|key| {
        let sounds = key.chars().take(if key.is_ascii() { 4 } else { 2 }).map(|letter| sound(letter).ok_or(letter));
        hash(sounds.collect::<Vec<_>>())
    });

    let mut terms = vec![hash(("name", &name, &branch)), hash(("whole", format!("{name}{branch}")))];
    terms.extend(pairs(&name).map(hash));
    terms.extend(shop.place_id.iter().map(hash));
    let numbers = place.phone.iter().flat_map(|phone| own_numbers(phone));
    terms.extend(numbers.map(|number| hash(number.chars().rev().take(7).collect::<String>())));
    let around = |grid| place.location.map(|point| cells(point, grid, is_search)).unwrap_or_default();
    for pair in pairs(&name) {
        terms.extend(around(1).into_iter().map(|cell| hash((pair, cell))));
        terms.extend((!street.is_empty()).then(|| hash((pair, &street))));
    }
    let city = shop.city.as_ref().map(City::short_name);
    for brand in brands {
        terms.extend([brand, hash((brand, &city)), hash((brand, &city, &branch))]);
        terms.extend([0, 2].into_iter().flat_map(around).map(|cell| hash((brand, cell))));
        // A branch may stand in the name without brackets, or be named for its road.
        terms
            .extend([&name, &branch, &street].into_iter().flat_map(|text| pairs(text)).map(|pair| hash((brand, pair))));
    }
    terms.sort_unstable();
    terms.dedup();
    terms
}
