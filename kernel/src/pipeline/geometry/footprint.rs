//! Projects boxes, to learn where on the screen their triangles can be.
//!
//! Each row of a transform is least at the corner of a box that its signs pick, and greatest at the
//! opposite one (Arvo, 1990), so two corners a row do the work of eight.
//!
//! No box is padded for rounding. Each operation of the transform is monotonic in each operand,
//! rounding included, so the same operations on a box's extremes bound its vertices exactly.

use super::transform::{Projected, invert, transform_row};
use crate::lanes::{Lanes, Line, each, first_lanes, three};
use crate::pipeline::tile::rect::{Rect, pixels_under};
use crate::rule::{Placement, Uniforms};
use crate::scene::mesh::Boxes;

/// Where 16 boxes fall on the screen.
pub(crate) struct Footprints {
    /// Left, top, right and bottom.
    edges: [Line; 4],
    /// The least depth.
    depth: Line,
    /// The boxes that may cover a pixel.
    pub visible: u16,
    /// The boxes that may have vertices that need clipping.
    unsure: u16,
}

impl Footprints {
    /// Projects the first `len` of `boxes`.
    #[inline(always)]
    pub(crate) fn new<L: Lanes>(
        lanes: L,
        uniforms: &Uniforms,
        placement: &Placement,
        boxes: &Boxes,
        len: usize,
    ) -> Self {
        let [low, high] = each!(is_high in [false, true] => three!(row => {
            let row = &placement.position[row];
            let sides = three!(axis => usize::from(is_high == (row[axis] > 0.0)));
            transform_row(row, three!(axis => lanes.load(&boxes.0[sides[axis]][axis])))
        }));

        let [mut left, mut top, mut right, mut bottom] = [low[0], low[1], high[0], high[1]];
        if uniforms.screen.is_perspective() {
            let most = invert(&uniforms.screen, low[2].max(uniforms.near));
            let least = invert(&uniforms.screen, high[2]);
            [left, top] = each!(at in [left, top] => (at * most).min(at * least));
            [right, bottom] = each!(at in [right, bottom] => (at * most).max(at * least));
        }
        let [x, y] = uniforms.center;
        let first = Projected { x: left + x, y: top + y, depth: low[2], nearness: low[2] };
        let last = Projected { x: right + x, y: bottom + y, depth: high[2], nearness: high[2] };
        let sure = (first.is_inside(uniforms) & last.is_inside(uniforms)).bits();

        let ([left, top], [right, bottom]) = uniforms.padded_target();
        let outside = (last.depth.lt(uniforms.near) | first.depth.gt(uniforms.far))
            | (last.x.lt(left) | first.x.gt(right))
            | (last.y.lt(top) | first.y.gt(bottom));
        let [left, top, right, bottom] =
            pixels_under(&uniforms.screen, [first.x, first.y], [last.x, last.y]);
        let has_pixels = (right.gt(left) & bottom.gt(top)).bits();
        Self {
            edges: each!(edge in [left, top, right, bottom] => edge.store()),
            depth: first.depth.store(),
            visible: first_lanes(len) & (sure & has_pixels | !sure & !outside.bits()),
            unsure: !sure,
        }
    }

    #[inline(always)]
    pub(crate) fn rect(&self, lane: usize) -> Rect {
        Rect::in_lane(&self.edges, lane)
    }

    #[inline(always)]
    pub(crate) fn depth(&self, lane: usize) -> f32 {
        self.depth.float(lane)
    }

    /// Whether a box needs no clipping, and is at most `limit` pixels wide and tall.
    #[inline(always)]
    pub(crate) fn is_small(&self, lane: usize, limit: u32) -> bool {
        let rect = self.rect(lane);
        self.unsure >> lane & 1 == 0 && rect.width().max(rect.height()) <= limit
    }
}
