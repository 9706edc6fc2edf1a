//! Finds places by pairs of characters, doing bounded work however large the file is.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use foldhash::HashMap;

use crate::domain::coordinates::{METRES_PER_DEGREE, Point};
use crate::domain::place::Place;
use crate::domain::text::{fold, is_han, sound};
use crate::services::gateway::lock;

/// Once the rarest terms have brought in this many places, commoner ones only add to their scores.
const MAX_CANDIDATES: usize = 3_000;
/// So many of the best are looked at closely.
const SHORTLIST: usize = 200;
/// Around a point, places count as found if they score this share of the best.
const AROUND_FLOOR: f32 = 0.55;

/// Where in a place a term occurs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Part {
    /// The name outside its brackets, and the aliases.
    Brand,
    /// The same by its sound, for homophones.
    Sound,
    /// The branch, the address and the business area.
    Surroundings,
}

impl Part {
    fn weight(self) -> f32 {
        match self {
            Self::Brand => 1.0,
            Self::Sound | Self::Surroundings => 0.6,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Circle {
    pub centre: Point,
    pub metres: f64,
}

#[derive(Default)]
pub(super) struct Index {
    /// For each term, the positions of its places, rising.
    postings: HashMap<(Part, u64), Vec<u32>>,
    /// Each place's folded brand and name.
    names: Vec<(Box<str>, Box<str>)>,
    locations: Vec<Option<Point>>,
    /// Score buffers of all zeros, kept because clearing a few cells is cheaper than making one.
    buffers: Mutex<Vec<Vec<f32>>>,
}

impl Index {
    pub fn add(&mut self, place: &Place) {
        let position = self.names.len() as u32;
        let mut post = |part, terms: Vec<u64>| {
            for term in terms {
                let places = self.postings.entry((part, term)).or_default();
                if places.last() != Some(&position) {
                    places.push(position);
                }
            }
        };
        for name in place.aliases().chain([place.name.as_str()]) {
            let (brand, branch) = split(name);
            post(
                Part::Sound,
                brand.chars().zip(brand.chars().skip(1)).filter_map(|(one, next)| sound_term(one, next)).collect(),
            );
            post(Part::Brand, terms(&brand));
            post(Part::Surroundings, terms(&branch));
        }
        for text in [&place.address, &place.business_area].into_iter().flatten() {
            post(Part::Surroundings, terms(&fold(text)));
        }
        self.names.push((split(&place.name).0.into(), fold(&place.name).into()));
        self.locations.push(place.location);
    }

    /// The positions of the best `count` places that `admits` lets in: nearest first within a circle, else by likeness.
    pub fn search(
        &self,
        keywords: &str,
        circle: Option<Circle>,
        admits: impl Fn(usize) -> bool,
        count: usize,
    ) -> Vec<usize> {
        let mut scored = match circle {
            Some(circle) => {
                let across = circle.centre.lat.to_radians().cos();
                // Flat, since this runs for every branch of a chain; the error is far below a metre a kilometre.
                let metres = |place: usize| {
                    let point = (*self.locations.get(place)?)?;
                    let east = (point.lng - circle.centre.lng) * across;
                    let north = point.lat - circle.centre.lat;
                    Some((east * east + north * north).sqrt() * METRES_PER_DEGREE)
                        .filter(|metres| *metres <= circle.metres)
                };
                let admits = |place| metres(place).is_some() && admits(place);
                let mut found = self.score(keywords, &[Part::Brand], admits, usize::MAX);
                if keywords.is_empty() {
                    found.extend((0..self.names.len()).filter(|place| admits(*place)).map(|place| (1.0, place)));
                }
                let floor = AROUND_FLOOR * found.iter().map(|(score, _)| *score).fold(0.0, f32::max);
                let typed = fold(keywords);
                found.retain(|(score, place)| *score >= floor || self.has_brand_in(*place, &typed));
                found.into_iter().filter_map(|(_, place)| Some((-metres(place)? as f32, place))).collect()
            }
            None => self.by_likeness(keywords, admits, count),
        };
        keep_best(&mut scored, count);
        scored.sort_unstable_by(best_first);
        scored.into_iter().map(|(_, place)| place).collect()
    }

    fn by_likeness(&self, keywords: &str, admits: impl Fn(usize) -> bool, count: usize) -> Vec<(f32, usize)> {
        let mut found = self.score(keywords, &[Part::Brand, Part::Surroundings], admits, MAX_CANDIDATES);
        keep_best(&mut found, count.max(SHORTLIST));
        let typed = fold(keywords);
        for (score, place) in &mut found {
            let is_exact = self.names.get(*place).is_some_and(|(_, name)| **name == typed);
            *score *= 1.0 + 0.3 * f32::from(self.has_brand_in(*place, &typed)) + f32::from(is_exact);
        }
        let floor = 0.25 * found.iter().map(|(score, _)| *score).fold(0.0, f32::max);
        found.retain(|(score, _)| *score >= floor);
        found
    }

    fn has_brand_in(&self, place: usize, typed: &str) -> bool {
        self.names.get(place).is_some_and(|(brand, _)| brand.len() > 3 && typed.contains(&**brand))
    }

    /// Sums the weights of the terms that each place shares with the keywords. Rare terms weigh more.
    fn score(&self, keywords: &str, parts: &[Part], admits: impl Fn(usize) -> bool, most: usize) -> Vec<(f32, usize)> {
        if let Some(letter) = fold(keywords).parse().ok().filter(|letter| is_han(*letter)) {
            // The index holds pairs of characters, so for a single one, such as 面, scan the brands.
            let whole = self.postings.get(&(Part::Brand, u64::from(letter))).map_or(&[][..], Vec::as_slice);
            let scored = self.names.iter().zip(0..).filter_map(|((brand, _), place)| {
                let is_whole = whole.binary_search(&(place as u32)).is_ok();
                if is_whole { Some((1.5, place)) } else { brand.contains(letter).then_some((1.0, place)) }
            });
            return scored.filter(|(_, place)| admits(*place)).collect();
        }
        let mut buffer = lock(&self.buffers).pop().unwrap_or_else(|| vec![0.0; self.names.len()]);
        let mut touched = Vec::new();
        let mut leaders = None;
        for (weight, places) in self.lists(keywords, parts) {
            let is_open = touched.len() < most && (touched.is_empty() || places.len() / 4 < most);
            if !is_open {
                let leaders = leaders.get_or_insert_with(|| leaders_of(&touched, &buffer));
                if leaders.len() * 16 < places.len() {
                    for place in leaders.iter().filter(|place| places.binary_search(&(**place as u32)).is_ok()) {
                        buffer.get_mut(*place).into_iter().for_each(|score| *score += weight);
                    }
                    continue;
                }
            }
            for place in places.iter().map(|place| *place as usize) {
                let Some(score) = buffer.get_mut(place) else { continue };
                if *score > 0.0 {
                    *score += weight;
                } else if is_open && touched.len() / 2 < most && admits(place) {
                    *score = weight;
                    touched.push(place);
                }
            }
        }
        let scored =
            touched.into_iter().filter_map(|place| Some((std::mem::take(buffer.get_mut(place)?), place))).collect();
        lock(&self.buffers).push(buffer);
        scored
    }

    /// The places of each term of the keywords with its weight, shortest list first.
    fn lists(&self, keywords: &str, parts: &[Part]) -> Vec<(f32, &[u32])> {
        let list = |part, term| self.postings.get(&(part, term)).map_or(&[][..], Vec::as_slice);
        let rarity = |places: usize| (1.0 + self.names.len() as f32 / places as f32).ln();
        let words: Vec<_> = keywords.split([' ', '(', ')', '·']).map(fold).collect();
        let mut wanted: Vec<_> = words
            .iter()
            .flat_map(|word| terms(word))
            .flat_map(|term| parts.iter().map(move |part| (*part, term)))
            .collect();
        // Search by sound only for a pair of characters that no brand has, which may be a typo.
        let pairs = words.iter().flat_map(|word| word.chars().zip(word.chars().skip(1)));
        let unknown = pairs.filter(|(one, next)| list(Part::Brand, pair((*one).into(), (*next).into())).is_empty());
        wanted.extend(unknown.filter_map(|(one, next)| Some((Part::Sound, sound_term(one, next)?))));
        wanted.sort_unstable();
        wanted.dedup();
        let found = wanted.into_iter().map(|(part, term)| (part, list(part, term)));
        let mut lists: Vec<_> = found.map(|(part, places)| (part.weight() * rarity(places.len()), places)).collect();
        lists.retain(|(_, places)| !places.is_empty());
        lists.sort_by_key(|(_, places)| places.len());
        lists
    }
}

/// The places that the rare terms put far enough ahead for the common ones to matter, in rising order.
fn leaders_of(places: &[usize], buffer: &[f32]) -> Vec<usize> {
    let score = |place: &usize| buffer.get(*place).copied().unwrap_or_default();
    let floor = 0.5 * places.iter().map(score).fold(0.0, f32::max);
    let mut leaders: Vec<_> = places.iter().copied().filter(|place| score(place) >= floor).collect();
    leaders.sort_unstable();
    leaders
}

fn best_first(one: &(f32, usize), other: &(f32, usize)) -> std::cmp::Ordering {
    other.0.total_cmp(&one.0).then(one.1.cmp(&other.1))
}

fn keep_best(scored: &mut Vec<(f32, usize)>, count: usize) {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, best_first);
        scored.truncate(count);
    }
}

/// The folded name before its first bracket, and after it.
fn split(name: &str) -> (String, String) {
    let (brand, branch) = name.split_once(['(', '（']).filter(|(brand, _)| !brand.is_empty()).unwrap_or((name, ""));
    (fold(brand), fold(branch))
}

/// Each two neighbouring units of folded text, where a number is one unit and also a term by itself.
fn terms(folded: &str) -> Vec<u64> {
    const NUMBER: u32 = 1 << 31;
    let mut units: Vec<u32> = Vec::new();
    for c in folded.chars() {
        match (c.to_digit(10), units.last_mut()) {
            (Some(digit), Some(number)) if *number >= NUMBER => {
                *number = NUMBER | number.wrapping_mul(10).wrapping_add(digit);
            }
            (Some(digit), _) => units.push(NUMBER | digit),
            (None, _) => units.push(c.into()),
        }
    }
    let alone = units.iter().filter(|unit| **unit >= NUMBER || units.len() == 1).map(|unit| u64::from(*unit));
    units.iter().zip(units.iter().skip(1)).map(|(one, next)| pair(*one, *next)).chain(alone).collect()
}

fn pair(one: u32, next: u32) -> u64 {
    u64::from(one) << 32 | u64::from(next)
}

fn sound_term(one: char, next: char) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    (sound(one)?, sound(next)?).hash(&mut hasher);
    Some(hasher.finish())
}
