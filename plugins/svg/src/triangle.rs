//! The draw list's triangles on the grid, and which of two is in front where.

use trilane_api::DrawList;

use crate::geometry::{GridPoint, Linear, Point, Polygon, Rect, UNITS_PER_PIXEL};

/// A triangle with some area, wound so that the area is positive.
#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub(crate) corners: [GridPoint; 3],
    pub(crate) depth: [f32; 3],
    pub(crate) luma: [f32; 3],
    pub(crate) orthographic: bool,
    /// Its place in the list, which settles ties in depth.
    pub(crate) rank: u32,
}

impl Triangle {
    /// The triangles that may reach the target, in the list's order.
    pub(crate) fn all(list: &DrawList) -> Vec<Self> {
        let target = Rect::of_pixels(list.width, list.height);
        let snapped = (0..list.len()).filter_map(|index| Self::snapped(list, index));
        snapped.filter(|triangle| triangle.bounds().overlaps(target)).collect()
    }

    fn snapped(list: &DrawList, index: usize) -> Option<Self> {
        let snap = |pixels: f32| (pixels * UNITS_PER_PIXEL as f32).round_ties_even() as i32;
        let corners = [0, 1, 2].map(|k| [snap(list.x[k][index]), snap(list.y[k][index])]);
        let [a, b, c] = corners.map(|corner| corner.map(f64::from));
        let double_area = Linear::edge(a, b).at(c);
        let winding = if double_area > 0.0 { [0, 1, 2] } else { [0, 2, 1] };
        (double_area != 0.0).then(|| Self {
            corners: winding.map(|k| corners[k]),
            depth: winding.map(|k| list.depth[k][index]),
            luma: winding.map(|k| list.luma[k][index]),
            orthographic: list.orthographic,
            rank: index as u32,
        })
    }

    pub(crate) fn points(&self) -> [Point; 3] {
        self.corners.map(|corner| corner.map(f64::from))
    }

    pub(crate) fn polygon(&self) -> Polygon {
        Polygon::triangle(self.points())
    }

    pub(crate) fn bounds(&self) -> Rect {
        let [a, b, c] = self.corners;
        Rect {
            min: [0, 1].map(|axis| a[axis].min(b[axis]).min(c[axis])),
            max: [0, 1].map(|axis| a[axis].max(b[axis]).max(c[axis])),
        }
    }

    pub(crate) fn edges(&self) -> [Linear; 3] {
        let [a, b, c] = self.points();
        [Linear::edge(a, b), Linear::edge(b, c), Linear::edge(c, a)]
    }

    /// A measure of depth that is linear on screen and grows towards the eye.
    pub(crate) fn nearness(&self, depth: f32) -> f64 {
        if self.orthographic { -f64::from(depth) } else { 1.0 / f64::from(depth) }
    }

    /// Through the snapped corners, so that neighbours meet exactly along their shared edge.
    pub(crate) fn nearness_plane(&self) -> Linear {
        Linear::through(self.points(), self.depth.map(|depth| self.nearness(depth)))
    }
}

/// A triangle made ready for many comparisons.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    edges: [Linear; 3],
    nearness: Linear,
    rank: u32,
}

impl Surface {
    pub(crate) fn new(triangle: &Triangle) -> Self {
        Self { edges: triangle.edges(), nearness: triangle.nearness_plane(), rank: triangle.rank }
    }

    pub(crate) fn contains(&self, point: Point) -> bool {
        self.edges.iter().fold(true, |inside, edge| inside & (edge.at(point) >= 0.0))
    }

    /// Whether one of its edges has all of `corners` on or outside it.
    pub(crate) fn excludes(&self, corners: [Point; 3]) -> bool {
        self.edges.iter().fold(false, |any, edge| {
            any | corners.iter().fold(true, |all, &corner| all & (edge.at(corner) <= 0.0))
        })
    }

    /// The half-plane in which its plane wins over `other`'s.
    pub(crate) fn lead_over(&self, other: &Self) -> Linear {
        match self.nearness - other.nearness {
            Linear { a: 0.0, b: 0.0, c: 0.0 } => {
                Linear { a: 0.0, b: 0.0, c: if self.rank < other.rank { 1.0 } else { -1.0 } }
            }
            lead => lead,
        }
    }

    /// The half-planes within which it hides `other`.
    pub(crate) fn cover(&self, other: &Self) -> [Linear; 4] {
        let [first, second, third] = self.edges;
        [first, second, third, self.lead_over(other)]
    }
}
