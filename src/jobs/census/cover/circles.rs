//! Circles of one radius, and rectangles that cover them without overlapping.

use crate::domain::coordinates::Point;
use crate::sources::area::Rectangle;

/// A rectangle is queried as it is when the circles' squares add up to this share of it.
const MIN_FILLED_SHARE: f64 = 0.6;

pub struct Circles {
    /// Each centre's id and position, from south to north.
    centres: Vec<(String, Point)>,
    radius: f64,
}

impl Circles {
    pub fn new(mut centres: Vec<(String, Point)>, radius: u32) -> Self {
        centres.sort_by(|one, other| one.1.lat.total_cmp(&other.1.lat));
        Self { centres, radius: radius.into() }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &str> {
        self.centres.iter().map(|(id, _)| id.as_str())
    }

    /// A metre wider than the circle, so that rounding loses nothing at its edge.
    fn square(&self, centre: Point) -> Rectangle {
        Rectangle::around(centre, self.radius + 1.0)
    }

    /// The circles that hold `point`, each with the metres from its centre.
    pub(super) fn holding(&self, point: Point) -> impl Iterator<Item = (&str, f64)> {
        let reach = self.square(point);
        let first = self.centres.partition_point(|(_, centre)| centre.lat < reach.south);
        let near = self.centres.iter().skip(first).take_while(move |(_, centre)| centre.lat <= reach.north);
        near.map(move |(id, centre)| (id.as_str(), centre.metres_to(point)))
            .filter(|(_, metres)| *metres <= self.radius)
    }

    /// Rectangles that cover what `cell` holds of the `wanted` circles, and little else.
    pub(super) fn cover(&self, cell: Rectangle, wanted: impl Fn(&str) -> bool) -> Vec<Rectangle> {
        let within =
            |squares: &[Rectangle], cell| squares.iter().filter_map(|square| square.intersection(cell)).collect();
        let area = |rectangle: &Rectangle| rectangle.size().0 * rectangle.size().1;
        let squares = self.centres.iter().filter(|(id, _)| wanted(id)).map(|(_, centre)| self.square(*centre));
        let mut groups: Vec<Vec<Rectangle>> = vec![within(&squares.collect::<Vec<_>>(), cell)];
        let mut cover = Vec::new();
        while let Some(mut group) = groups.pop() {
            let Some(bounds) = Rectangle::bounding(group.iter().copied()) else { continue };
            let apart = split_at_gaps(&mut group, |square| (square.west, square.east))
                .or_else(|| split_at_gaps(&mut group, |square| (square.south, square.north)));
            match apart {
                Some(apart) => groups.extend(apart),
                None if group.iter().map(area).sum::<f64>() >= MIN_FILLED_SHARE * area(&bounds) => cover.push(bounds),
                None => groups.extend(bounds.halves().map(|half| within(&group, half))),
            }
        }
        cover
    }
}

/// The groups of squares that gaps along one axis keep apart. `None` when there is no gap.
fn split_at_gaps(squares: &mut [Rectangle], span: fn(&Rectangle) -> (f64, f64)) -> Option<Vec<Vec<Rectangle>>> {
    squares.sort_by(|one, other| span(one).0.total_cmp(&span(other).0));
    let mut groups = Vec::<Vec<Rectangle>>::new();
    let mut reach = f64::NEG_INFINITY;
    for square in squares {
        let (start, end) = span(square);
        match groups.last_mut() {
            Some(group) if start <= reach => group.push(*square),
            _ => groups.push(vec![*square]),
        }
        reach = reach.max(end);
    }
    (groups.len() > 1).then_some(groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cover_holds_every_circle_once_and_leaves_out_the_ground_between() {
        // A diagonal string of overlapping circles, and one far away.
        let points = (0..40).map(|n| Point { lng: 120.0 + f64::from(n) * 0.004, lat: 30.0 + f64::from(n) * 0.004 });
        let points: Vec<_> = points.chain([Point { lng: 116.4, lat: 39.9 }]).collect();
        let circles = Circles::new(points.iter().map(|point| (point.to_string(), *point)).collect(), 500);
        let cover = circles.cover(Rectangle::WORLD, |_| true);
        for (index, one) in cover.iter().enumerate() {
            assert!(cover[..index].iter().all(|other| other.intersection(*one).is_none()));
        }
        for (east, north) in [(0.0, 0.0), (0.005, 0.0), (0.0, -0.0044), (-0.0036, 0.0031)] {
            for point in points.iter().map(|centre| Point { lng: centre.lng + east, lat: centre.lat + north }) {
                assert!(
                    circles.holding(point).next().is_some() && cover.iter().any(|cell| cell.contains(point)),
                    "{point}"
                );
            }
        }
        let square_kilometres: f64 = cover.iter().map(|cell| cell.size().0 * cell.size().1 / 1e6).sum();
        // Each circle's square is just over 1 km², and one rectangle around the string would be 290.
        assert!(square_kilometres < 41.0 * 1.01 / MIN_FILLED_SHARE, "{square_kilometres}");
    }
}
