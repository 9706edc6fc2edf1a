//! Rectangles and borders, in degrees of GCJ-02.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::domain::coordinates::{METRES_PER_DEGREE, Point};

/// A rectangle that includes its edges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rectangle {
    pub west: f64,
    pub south: f64,
    pub east: f64,
    pub north: f64,
}

impl Rectangle {
    pub const WORLD: Self = Self { west: -180.0, south: -90.0, east: 180.0, north: 90.0 };

    /// The square around a circle.
    pub fn around(centre: Point, metres: f64) -> Self {
        Self::at(centre).widened(metres)
    }

    fn at(Point { lng, lat }: Point) -> Self {
        Self { west: lng, south: lat, east: lng, north: lat }
    }

    pub fn bounding(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        parts.into_iter().reduce(|one, other| Self {
            west: one.west.min(other.west),
            south: one.south.min(other.south),
            east: one.east.max(other.east),
            north: one.north.max(other.north),
        })
    }

    fn widened(self, metres: f64) -> Self {
        let north = metres / METRES_PER_DEGREE;
        let east = north / self.width_factor();
        Self { west: self.west - east, south: self.south - north, east: self.east + east, north: self.north + north }
    }

    /// How much shorter a degree of longitude is here than one of latitude.
    fn width_factor(self) -> f64 {
        self.south.midpoint(self.north).to_radians().cos()
    }

    /// Its width and height in metres.
    pub fn size(self) -> (f64, f64) {
        let width = (self.east - self.west) * self.width_factor();
        (width * METRES_PER_DEGREE, (self.north - self.south) * METRES_PER_DEGREE)
    }

    pub fn contains(self, point: Point) -> bool {
        (self.west..=self.east).contains(&point.lng) && (self.south..=self.north).contains(&point.lat)
    }

    /// `None` when they share no more than an edge. A source takes six decimals, so anything thinner is an edge.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let west = self.west.max(other.west);
        let east = self.east.min(other.east);
        let south = self.south.max(other.south);
        let north = self.north.min(other.north);
        (east - west > 2e-6 && north - south > 2e-6).then_some(Self { west, south, east, north })
    }

    /// Cuts across the longer side.
    pub fn halves(self) -> [Self; 2] {
        let (width, height) = self.size();
        if width > height {
            let middle = self.west.midpoint(self.east);
            [Self { east: middle, ..self }, Self { west: middle, ..self }]
        } else {
            let middle = self.south.midpoint(self.north);
            [Self { north: middle, ..self }, Self { south: middle, ..self }]
        }
    }

    fn corners(self) -> impl Iterator<Item = Point> {
        [self.west, self.east].into_iter().flat_map(move |lng| [self.south, self.north].map(|lat| Point { lng, lat }))
    }

    /// The ends of the part of a line that lies within it (Liang–Barsky).
    fn clip_line(self, from: Point, to: Point) -> Option<[Point; 2]> {
        let mut start = 0.0_f64;
        let mut end = 1.0_f64;
        for (from, to, low, high) in
            [(from.lng, to.lng, self.west, self.east), (from.lat, to.lat, self.south, self.north)]
        {
            if from.max(to) < low || from.min(to) > high {
                return None;
            }
            if (to - from).abs() > f64::EPSILON {
                let one = (low - from) / (to - from);
                let other = (high - from) / (to - from);
                start = start.max(one.min(other));
                end = end.min(one.max(other));
            }
        }
        let at =
            |share| Point { lng: from.lng + share * (to.lng - from.lng), lat: from.lat + share * (to.lat - from.lat) };
        (start <= end).then(|| [at(start), at(end)])
    }
}

/// The top left and bottom right corners, joined by `|`.
impl fmt::Display for Rectangle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}|{}", Point { lng: self.west, lat: self.north }, Point { lng: self.east, lat: self.south })
    }
}

/// The border of an area, as rings of points. Any ring may be an island or a hole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline(pub Vec<Vec<Point>>);

impl Outline {
    /// The smallest part of `cell` that holds all of the area within it, and `margin` metres beyond the border.
    pub fn clip(&self, cell: Rectangle, margin: f64) -> Option<Rectangle> {
        let wider = cell.widened(margin);
        let border = self.edges().filter_map(|(from, to)| wider.clip_line(from, to)).flatten();
        let inside = wider.corners().filter(|corner| self.contains(*corner));
        Rectangle::bounding(border.chain(inside).map(Rectangle::at))?.widened(margin).intersection(cell)
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        self.0.iter().flat_map(|ring| ring.iter().copied().zip(ring.iter().copied().cycle().skip(1)))
    }

    /// By the even-odd rule.
    fn contains(&self, point: Point) -> bool {
        let is_crossed = |(from, to): &(Point, Point)| {
            (from.lat > point.lat) != (to.lat > point.lat)
                && point.lng < from.lng + (point.lat - from.lat) * (to.lng - from.lng) / (to.lat - from.lat)
        };
        self.edges().filter(is_crossed).count() % 2 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rectangle(west: f64, south: f64, east: f64, north: f64) -> Rectangle {
        Rectangle { west, south, east, north }
    }

    #[test]
    fn a_cell_is_clipped_to_the_land_in_it() {
        let ring = |points: &[(f64, f64)]| points.iter().map(|&(lng, lat)| Point { lng, lat }).collect();
        let island = ring(&[(10.0, 10.0), (11.0, 10.0), (11.0, 11.0), (10.0, 10.0)]);
        let outline = Outline(vec![island, ring(&[(0.0, 0.0), (8.0, 0.0), (0.0, 8.0)])]);
        let clip = |cell| outline.clip(cell, 0.0);
        assert_eq!(clip(Rectangle::WORLD), Some(rectangle(0.0, 0.0, 11.0, 11.0)));
        assert_eq!(clip(rectangle(1.0, 1.0, 2.0, 2.0)), Some(rectangle(1.0, 1.0, 2.0, 2.0)));
        assert_eq!(clip(rectangle(4.0, 2.0, 9.0, 9.0)), Some(rectangle(4.0, 2.0, 6.0, 4.0)));
        assert_eq!(clip(rectangle(5.0, 5.0, 9.0, 9.0)), None);
        assert!(outline.clip(rectangle(-1.0, 1.0, -0.0005, 2.0), 100.0).is_some());
        assert_eq!(Outline::default().clip(Rectangle::WORLD, 100.0), None);
    }
}
