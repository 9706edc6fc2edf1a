//! How well two addresses agree.

use super::Address;
use super::road::Road;
use crate::matching::names::overlap::longest_common;

/// House numbers this close are often one shop's, or a slip.
const NEXT_DOOR: u32 = 4;
/// House numbers this close are in one block.
const ONE_BLOCK: u32 = 20;
/// A mall may have several house numbers, up to this far apart.
const ONE_MALL: u32 = 200;

/// How well two addresses agree, the worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum AddressFit {
    /// Both give roads, and none is shared.
    OtherRoad,
    /// One road, and house numbers far apart.
    OtherNumber,
    /// One of them is missing, or they have no part to compare.
    #[default]
    Unknown,
    /// One road, on which at most one of them gives a number.
    Road,
    /// One block or crossing, or a building of the same name on another road.
    Block,
    /// One mall, estate or lane, which has many doors; or next door.
    Building,
    /// One house number, or one floor of a mall.
    Door,
    /// The same room as well.
    Unit,
}

use AddressFit::{Block, Building, Door, OtherNumber, OtherRoad, Unit, Unknown};

/// The result of comparing two addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    pub fit: AddressFit,
    /// Both give a house number, and these are the same or next door.
    pub same_number: bool,
    /// Both give a house number, and these are different houses.
    pub other_number: bool,
    /// Both give a floor of one building or block, and they share none.
    pub other_floor: bool,
}

impl Address {
    /// Compares this address with a place's address and folded `branch` name. Names of `areas`, such as 西湖,
    /// do not count as names of buildings.
    pub fn agreement(&self, other: &Self, branch: &str, areas: &[&str]) -> Agreement {
        let pairs = self.roads.iter().flat_map(|mine| other.roads.iter().map(move |theirs| (mine, theirs)));
        let shared: Vec<_> = pairs.filter(|(mine, theirs)| mine.may_be(theirs)).collect();
        let gaps = shared.iter().filter_map(|(mine, theirs)| Some((gap(mine, theirs)?, *mine, *theirs)));
        let nearest = gaps.min_by_key(|found| found.0);
        let same_number = nearest.is_some_and(|(gap, ..)| gap <= NEXT_DOOR);
        let other_number = self.has_number() && other.has_number() && !same_number;
        let same_floor = self.floors.iter().any(|floor| other.floors.contains(floor));
        let other_floor = !(self.floors.is_empty() || other.floors.is_empty() || same_floor);
        let same_unit = !other_floor && self.has_unit_of(other);
        let written_areas = self.areas.iter().chain(&other.areas);
        let towns = written_areas.map(|area| area.trim_end_matches(['镇', '乡']).trim_end_matches("街道"));
        let areas: Vec<_> = areas.iter().copied().chain(towns).collect();
        let in_building = self.names_one_of(&other.buildings, &areas);
        let other_road = shared.is_empty() && !self.roads.is_empty() && !other.roads.is_empty();
        // The parts count from the outside in: only `within` a building do a floor and a room say anything.
        // Every building has a ground floor, and a mall has many shops on it.
        let same_upper_floor = self.floors.iter().any(|floor| *floor != 1 && other.floors.contains(floor));
        let within = |fit: AddressFit| {
            if same_unit {
                Unit
            } else if same_upper_floor && !self.has_other_unit(other) {
                Door
            } else {
                fit
            }
        };
        let fit = match nearest {
            _ if self.local == other.local && (self.has_number() || !self.buildings.is_empty() && same_unit) => Unit,
            Some((0, mine, theirs)) if mine.lane.is_some() || theirs.lane.is_some() => {
                let same_house = mine.lane == theirs.lane && mine.numbers.is_some() && mine.numbers == theirs.numbers;
                if same_house && !other_floor { within(Door) } else { Building }
            }
            Some((0, mine, theirs)) => {
                let has_many_doors =
                    other_floor || self.has_other_unit(other) || self.is_in_mall() || other.is_in_mall();
                within(if has_many_doors || mine.differs_in_side(theirs) { Building } else { Door })
            }
            Some((gap, ..)) if in_building && gap <= ONE_MALL => within(Building),
            _ if same_number && same_unit => Unit,
            _ if same_number => Building,
            _ if self.local == other.local && (shared.len() > 1 || !self.buildings.is_empty()) => Building,
            _ if in_building && (!(other_number || other_road) || same_unit) => within(Building),
            _ if in_building => Block,
            Some((gap, mine, theirs)) if gap <= ONE_BLOCK && !mine.differs_in_side(theirs) => Block,
            _ if shared.len() > 1 && !other_number => Block,
            Some(_) => OtherNumber,
            None if other_number => OtherRoad,
            None if !shared.is_empty() || self.roads.iter().any(|road| branch.starts_with(&road.name)) => {
                AddressFit::Road
            }
            None if other_road => OtherRoad,
            None => Unknown,
        };
        Agreement { fit, same_number, other_number, other_floor: other_floor && fit >= Block }
    }

    pub fn has_number(&self) -> bool {
        self.roads.iter().any(|road| road.position().is_some())
    }

    /// Whether it is upstairs or below ground, where one house number serves many shops.
    fn is_in_mall(&self) -> bool {
        !self.buildings.is_empty() && self.floors.iter().any(|floor| *floor != 1)
    }

    fn names_one_of(&self, buildings: &[String], areas: &[&str]) -> bool {
        let proper = |name: &String| areas.iter().fold(name.clone(), |name, area| name.replacen(area, "", 1));
        self.buildings.iter().map(proper).any(|mine| {
            buildings.iter().map(proper).any(|theirs| {
                let shared = longest_common(&mine, &theirs);
                let is_whole = shared == mine || shared == theirs;
                // A few characters in common are chance, unless they are one building's whole name.
                shared.chars().count() > 1 && is_whole || shared.chars().count() > 3 && !shared.is_ascii()
            })
        })
    }

    fn has_unit_of(&self, other: &Self) -> bool {
        let (shorter, longer) = if self.unit.len() <= other.unit.len() { (self, other) } else { (other, self) };
        let is_telling = shorter.unit.len() > 1 || shorter.unit.iter().any(|code| code.len() > 2);
        is_telling && longer.unit.windows(shorter.unit.len()).any(|codes| codes == shorter.unit)
    }

    fn has_other_unit(&self, other: &Self) -> bool {
        let lacks_room_of = |one: &Self, other: &Self| other.unit.last().is_some_and(|room| !one.unit.contains(room));
        lacks_room_of(self, other) && lacks_room_of(other, self)
    }
}

/// How many house numbers lie between the two.
fn gap(one: &Road, other: &Road) -> Option<u32> {
    let ((low, high), (their_low, their_high)) = one.position().zip(other.position())?;
    Some(low.saturating_sub(their_high).max(their_low.saturating_sub(high)))
}
