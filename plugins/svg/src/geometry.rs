//! Plane geometry in units of 1/256 pixel, the grid that the raster rule snaps corners to.
//!
//! Coordinates stay below 2^23, so a line through two grid points is exact in `f64`, and so is its
//! value at a third.

use std::ops::{Neg, Sub};

use smallvec::SmallVec;

pub(crate) const UNITS_PER_PIXEL: i32 = 256;

/// Half the smallest triangle on the grid. Rounding leaves slivers far thinner than that.
const LEAST_DOUBLE_AREA: f64 = 0.5;

/// A distance far greater than rounding moves a cut corner, and far less than the grid.
const MARGIN: f64 = 1e-6;

pub(crate) type Point = [f64; 2];
pub(crate) type GridPoint = [i32; 2];

pub(crate) fn to_grid(point: Point) -> GridPoint {
    point.map(|coordinate| coordinate.round() as i32)
}

#[inline]
pub(crate) fn to_point([x, y]: GridPoint) -> Point {
    [x.into(), y.into()]
}

/// A hash of a point. Any irregular bits will do for it: these are of pi and the golden ratio.
#[inline]
pub(crate) fn scramble([x, y]: GridPoint) -> u64 {
    mix((x as u64) << 32 ^ u64::from(y as u32) ^ 0x243f_6a88_85a3_08d3)
}

#[inline]
pub(crate) fn mix(bits: u64) -> u64 {
    let product = u128::from(bits) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// The least and the greatest.
#[inline]
pub(crate) fn range<T: PartialOrd + Copy>([a, b, c]: [T; 3]) -> (T, T) {
    let (least, most) = if a < b { (a, b) } else { (b, a) };
    (if c < least { c } else { least }, if c > most { c } else { most })
}

/// The function `a x + b y + c`. As a half-plane, it is where that is not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Linear {
    pub(crate) a: f64,
    pub(crate) b: f64,
    pub(crate) c: f64,
}

impl Linear {
    /// At any point, twice the signed area of the triangle that it makes with `from` and `to`.
    pub(crate) fn edge(from: Point, to: Point) -> Self {
        let (a, b) = (from[1] - to[1], to[0] - from[0]);
        Self { a, b, c: -(a * from[0] + b * from[1]) }
    }

    /// The function that takes `values` at `corners`.
    pub(crate) fn through(corners: [Point; 3], values: [f64; 3]) -> Self {
        let [[x0, y0], [x1, y1], [x2, y2]] = corners;
        let (rise1, rise2) = (values[1] - values[0], values[2] - values[0]);
        let scale = 1.0 / ((x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0));
        let a = (rise1 * (y2 - y0) - rise2 * (y1 - y0)) * scale;
        let b = (rise2 * (x1 - x0) - rise1 * (x2 - x0)) * scale;
        Self { a, b, c: values[0] - (a * x0 + b * y0) }
    }

    pub(crate) fn at(self, [x, y]: Point) -> f64 {
        self.a * x + self.b * y + self.c
    }

    /// Values nearer to zero than this may have their sign from rounding.
    #[inline]
    fn margin(self) -> f64 {
        MARGIN * (self.a.abs() + self.b.abs())
    }

    /// The half-plane, less its margin.
    #[inline]
    pub(crate) fn narrowed(self) -> Self {
        self.inset(MARGIN)
    }

    /// The half-plane, less a strip that is at least so wide.
    #[inline]
    pub(crate) fn inset(self, width: f64) -> Self {
        Self { c: self.c - width * (self.a.abs() + self.b.abs()), ..self }
    }
}

impl Neg for Linear {
    type Output = Self;

    fn neg(self) -> Self {
        Self { a: -self.a, b: -self.b, c: -self.c }
    }
}

impl Sub for Linear {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { a: self.a - other.a, b: self.b - other.b, c: self.c - other.c }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rect {
    pub(crate) min: GridPoint,
    pub(crate) max: GridPoint,
}

impl Rect {
    pub(crate) fn of_pixels(width: u32, height: u32) -> Self {
        Self { min: [0, 0], max: [width, height].map(|side| side as i32 * UNITS_PER_PIXEL) }
    }

    #[inline]
    pub(crate) fn around([a, b, c]: [GridPoint; 3]) -> Self {
        let (x, y) = (range([a[0], b[0], c[0]]), range([a[1], b[1], c[1]]));
        Self { min: [x.0, y.0], max: [x.1, y.1] }
    }

    pub(crate) fn longer_side(self) -> i32 {
        (self.max[0] - self.min[0]).max(self.max[1] - self.min[1])
    }

    /// Whether they share some area.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        let along =
            |axis: usize| (self.min[axis] < other.max[axis]) & (other.min[axis] < self.max[axis]);
        along(0) & along(1)
    }

    #[inline]
    pub(crate) fn contains(self, other: Self) -> bool {
        let along = |k: usize| (self.min[k] <= other.min[k]) & (other.max[k] <= self.max[k]);
        along(0) & along(1)
    }

    #[inline]
    pub(crate) fn holds(self, point: GridPoint) -> bool {
        self.contains(Self { min: point, max: point })
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let min = [0, 1].map(|axis| self.min[axis].min(other.min[axis]));
        Self { min, max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])) }
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        let min = [0, 1].map(|axis| self.min[axis].max(other.min[axis]));
        Self { min, max: [0, 1].map(|axis| self.max[axis].min(other.max[axis])) }
    }

    /// The half-planes that it is the intersection of.
    pub(crate) fn sides(self) -> [Linear; 4] {
        let ([left, top], [right, bottom]) = (self.min.map(f64::from), self.max.map(f64::from));
        [(1.0, 0.0, -left), (-1.0, 0.0, right), (0.0, 1.0, -top), (0.0, -1.0, bottom)]
            .map(|(a, b, c)| Linear { a, b, c })
    }
}

/// A convex polygon with some area, wound so that the area is positive.
#[derive(Clone, Debug)]
pub(crate) struct Polygon(Corners);

pub(crate) type Corners = SmallVec<[Point; 6]>;

impl Polygon {
    pub(crate) fn triangle(corners: [Point; 3]) -> Self {
        Self(SmallVec::from_slice(&corners))
    }

    /// The two ends of each edge.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (Point, Point)> + Clone {
        self.0.iter().copied().zip(self.0[1..].iter().chain(&self.0[..1]).copied())
    }

    pub(crate) fn area(&self) -> f64 {
        double_area(&self.0) / 2.0
    }

    /// A point inside.
    pub(crate) fn middle(&self) -> Point {
        let sum = self.0.iter().fold([0.0; 2], |sum, [x, y]| [sum[0] + x, sum[1] + y]);
        sum.map(|sum| sum / self.0.len() as f64)
    }

    /// Whether a corner is strictly inside the half-plane.
    #[inline]
    fn enters(&self, side: Linear) -> bool {
        self.0.iter().fold(false, |enters, &corner| enters | (side.at(corner) > 0.0))
    }

    /// A bit for each line that has corners clearly on both its sides.
    #[inline]
    pub(crate) fn straddled(&self, lines: [Linear; 3]) -> u8 {
        let margins = [lines[0].margin(), lines[1].margin(), lines[2].margin()];
        let (mut above, mut below) = (0, 0);
        for &corner in &self.0 {
            for k in 0..3 {
                above |= u8::from(lines[k].at(corner) > margins[k]) << k;
                below |= u8::from(lines[k].at(corner) < -margins[k]) << k;
            }
        }
        above & below
    }

    /// A quick test that is true wherever `shares_area_with` is.
    #[inline]
    pub(crate) fn enters_each(&self, sides: &[Linear]) -> bool {
        sides.iter().all(|&side| self.enters(side))
    }

    pub(crate) fn shares_area_with(&self, sides: &[Linear]) -> bool {
        self.enters_each(sides) && self.clone().within(sides).is_some()
    }

    /// Whether any of it, however little, is within all the half-planes.
    pub(crate) fn meets(self, sides: impl Iterator<Item = Linear>) -> bool {
        !sides.fold(self.0, |corners, side| clip(&corners, side)).is_empty()
    }

    /// The part within the half-plane.
    pub(crate) fn clipped(&self, side: Linear) -> Option<Self> {
        let kept = clip(&self.0, side);
        (double_area(&kept) >= LEAST_DOUBLE_AREA).then_some(Self(kept))
    }

    /// The part within all the half-planes.
    pub(crate) fn within(mut self, sides: &[Linear]) -> Option<Self> {
        for &side in sides {
            if self.enters(-side) {
                self = self.clipped(side)?;
            }
        }
        Some(self)
    }

    /// Like `within`, but also gives `outside` the rest, in convex pieces.
    pub(crate) fn split(mut self, sides: &[Linear], mut outside: impl FnMut(Self)) -> Option<Self> {
        for &side in sides {
            if self.enters(-side) {
                self.clipped(-side).map(&mut outside);
                self = self.clipped(side)?;
            }
        }
        Some(self)
    }
}

/// The corners of the part of a convex polygon that is within the half-plane.
#[inline]
pub(crate) fn clip(corners: &[Point], side: Linear) -> Corners {
    let mut kept = SmallVec::new();
    let Some(&(mut from)) = corners.last() else { return kept };
    let mut from_value = side.at(from);
    for &to in corners {
        let to_value = side.at(to);
        if from_value * to_value < 0.0 {
            let share = from_value / (from_value - to_value);
            kept.push([0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])));
        }
        if to_value >= 0.0 {
            kept.push(to);
        }
        (from, from_value) = (to, to_value);
    }
    kept
}

fn double_area(corners: &[Point]) -> f64 {
    let Some((&[x0, y0], rest)) = corners.split_first() else { return 0.0 };
    let cross = |a: Point, b: Point| (a[0] - x0) * (b[1] - y0) - (b[0] - x0) * (a[1] - y0);
    rest.windows(2).map(|pair| cross(pair[0], pair[1])).sum()
}
