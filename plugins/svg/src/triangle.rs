//! The draw list's triangles on the grid, and which of two is in front where.

use trilane_api::DrawList;

use crate::geometry::{GridPoint, Linear, Point, Polygon, Rect, UNITS_PER_PIXEL, range, to_point};

/// A triangle with some area, wound so that the area is positive.
#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub(crate) bounds: Rect,
    pub(crate) nearest: f32,
    pub(crate) farthest: f32,
    pub(crate) corners: [GridPoint; 3],
    pub(crate) depth: [f32; 3],
    pub(crate) luma: [f32; 3],
    pub(crate) orthographic: bool,
    /// Its place in the list, which settles ties in depth.
    pub(crate) rank: u32,
}

impl Triangle {
    /// The triangles that may reach the target, in the list's order. `colors` has one for each
    /// or is empty, and those whose alpha is 0 do not exist.
    pub(crate) fn all(list: &DrawList, colors: &[[u8; 4]]) -> Vec<Self> {
        let target = Rect::of_pixels(list.width, list.height);
        let exists = |&index: &usize| colors.get(index).is_none_or(|color| color[3] > 0);
        let snapped = (0..list.len()).filter(exists).filter_map(|index| Self::snapped(list, index));
        let mut all = Vec::with_capacity(list.len());
        all.extend(snapped.filter(|triangle| triangle.bounds.overlaps(target)));
        all
    }

    #[inline]
    fn snapped(list: &DrawList, index: usize) -> Option<Self> {
        let row = |[a, b, c]: [&[f32]; 3]| [a[index], b[index], c[index]];
        let (x, y, mut depth, mut luma) =
            (row(list.x), row(list.y), row(list.depth), row(list.luma));
        let corner = |k: usize| [snap(x[k]), snap(y[k])];
        let mut corners = [corner(0), corner(1), corner(2)];
        let area = double_area(corners);
        if area < 0.0 {
            corners.swap(1, 2);
            depth.swap(1, 2);
            luma.swap(1, 2);
        }
        let ((nearest, farthest), bounds) = (range(depth), Rect::around(corners));
        let (orthographic, rank) = (list.orthographic, index as u32);
        (area != 0.0).then_some(Self {
            bounds,
            nearest,
            farthest,
            corners,
            depth,
            luma,
            orthographic,
            rank,
        })
    }

    /// By the `colors` of its list.
    pub(crate) fn is_translucent(&self, colors: &[[u8; 4]]) -> bool {
        colors.get(self.rank as usize).is_some_and(|color| color[3] < u8::MAX)
    }

    #[inline]
    pub(crate) fn points(&self) -> [Point; 3] {
        let [a, b, c] = self.corners;
        [to_point(a), to_point(b), to_point(c)]
    }

    pub(crate) fn polygon(&self) -> Polygon {
        Polygon::triangle(self.points())
    }

    /// Edge `k` runs from corner `k` to the next.
    #[inline]
    pub(crate) fn edges(&self) -> [Linear; 3] {
        let [a, b, c] = self.points();
        [Linear::edge(a, b), Linear::edge(b, c), Linear::edge(c, a)]
    }

    #[inline]
    pub(crate) fn contains(&self, point: Point) -> bool {
        let [a, b, c] = self.edges();
        (a.at(point) >= 0.0) & (b.at(point) >= 0.0) & (c.at(point) >= 0.0)
    }

    /// Whether they share some area. They do unless an edge of one has the other outside it.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let excludes = |edges: [Linear; 3], [a, b, c]: [Point; 3]| {
            let outside =
                |edge: &Linear| (edge.at(a) <= 0.0) & (edge.at(b) <= 0.0) & (edge.at(c) <= 0.0);
            edges.iter().fold(false, |any, edge| any | outside(edge))
        };
        !excludes(self.edges(), other.points()) && !excludes(other.edges(), self.points())
    }

    pub(crate) fn area(&self) -> f64 {
        double_area(self.corners) / 2.0
    }

    /// Bounds around its part from `top` to `bottom`.
    pub(crate) fn bounds_between(&self, top: i32, bottom: i32) -> Rect {
        let mut bounds = self.bounds;
        for Linear { a, b, c } in self.edges() {
            let y = f64::from(if b > 0.0 { bottom } else { top });
            let crossing = -(b * y + c) / a;
            if a > 0.0 {
                bounds.min[0] = bounds.min[0].max((crossing - 1.0) as i32);
            } else if a < 0.0 {
                bounds.max[0] = bounds.max[0].min((crossing + 1.0) as i32);
            }
        }
        bounds
    }

    /// Each corner's nearness: a measure of depth that is linear on screen and grows towards the eye.
    pub(crate) fn nearness(&self) -> [f64; 3] {
        self.depth.map(|depth| self.nearness_of(depth))
    }

    pub(crate) fn nearness_of(&self, depth: f32) -> f64 {
        if self.orthographic { -f64::from(depth) } else { 1.0 / f64::from(depth) }
    }

    /// Each corner's `x`, `y` and nearness.
    pub(crate) fn vertices(&self) -> [[f64; 3]; 3] {
        let (points, nearness) = (self.points(), self.nearness());
        [0, 1, 2].map(|k| [points[k][0], points[k][1], nearness[k]])
    }

    /// Its nearness at any point.
    pub(crate) fn plane(&self) -> Linear {
        Linear::through(self.points(), self.nearness())
    }

    /// Whether it hides this point of `other`.
    #[inline]
    pub(crate) fn hides(&self, other: &Self, point: Point) -> bool {
        self.rank != other.rank
            && self.contains(point)
            && (self.farthest < other.nearest || self.lead_over(other).at(point) >= 0.0)
    }

    /// The half-plane in which its plane wins over `other`'s. The planes go through the snapped
    /// corners, so that neighbours meet exactly along their shared edge.
    pub(crate) fn lead_over(&self, other: &Self) -> Linear {
        match self.plane() - other.plane() {
            Linear { a: 0.0, b: 0.0, c: 0.0 } => {
                Linear { a: 0.0, b: 0.0, c: if self.rank < other.rank { 1.0 } else { -1.0 } }
            }
            lead => lead,
        }
    }

    /// The half-planes within which it hides `other`.
    pub(crate) fn cover(&self, other: &Self) -> [Linear; 4] {
        let [first, second, third] = self.edges();
        [first, second, third, self.lead_over(other)]
    }
}

/// The raster rule's rounding, ties to even, without the call that `round_ties_even` is on x86-64.
#[inline]
fn snap(pixels: f32) -> i32 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    (f64::from(pixels) * f64::from(UNITS_PER_PIXEL) + ROUNDER).to_bits() as i32
}

#[inline]
fn double_area([a, b, c]: [GridPoint; 3]) -> f64 {
    Linear::edge(to_point(a), to_point(b)).at(to_point(c))
}
