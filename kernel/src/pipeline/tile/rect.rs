//! Rectangles of pixels, and the pixels that screen positions reach.

use crate::Size;
use crate::lanes::{Floats, Ints, Lanes, Line, each};
use crate::pipeline::geometry::transform::snap;
use crate::rule::SUBPIXELS;

/// Pixels from `left` and `top` up to, and not including, `right` and `bottom`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rect {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

impl Rect {
    /// One of 16 rectangles, from their left, top, right and bottom edges.
    #[inline(always)]
    pub(crate) fn in_lane(edges: &[Line; 4], lane: usize) -> Self {
        let [left, top, right, bottom] = each!(edge in [0, 1, 2, 3] => edges[edge].0[lane] as u32);
        Self { left, top, right, bottom }
    }

    #[inline(always)]
    pub(crate) fn width(self) -> u32 {
        self.right - self.left
    }

    #[inline(always)]
    pub(crate) fn height(self) -> u32 {
        self.bottom - self.top
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    /// The part that lies in `tile`, measured from that one's corner.
    #[inline(always)]
    pub(crate) fn within(self, tile: Self) -> Self {
        Self {
            left: self.left.saturating_sub(tile.left),
            top: self.top.saturating_sub(tile.top),
            right: self.right.min(tile.right).saturating_sub(tile.left),
            bottom: self.bottom.min(tile.bottom).saturating_sub(tile.top),
        }
    }
}

/// The first pixels at or after screen positions, which are first clamped to the target.
#[inline(always)]
pub(crate) fn pixels<L: Lanes>(size: Size, x: Floats<L>, y: Floats<L>) -> [Ints<L>; 2] {
    each!(axis in [(x, size.width), (y, size.height)] => {
        first_pixel(snap(axis.0.max(0.0).min(axis.1 as f32)))
    })
}

/// The first pixel at or after each position, as a pair of x and y that is clamped to `tile`.
#[inline(always)]
pub(crate) fn pixel_in<L: Lanes>(tile: Rect, x: Floats<L>, y: Floats<L>) -> Ints<L> {
    let pixel = first_pixel(snap(x)).pair(first_pixel(snap(y)));
    pixel
        .pair_max((tile.top << 16 | tile.left) as i32)
        .pair_min((tile.bottom << 16 | tile.right) as i32)
}

/// The first pixel whose centre is not before a snapped coordinate.
///
/// By the top-left rule, a triangle's pixels run from that of its least coordinate up to, and
/// not including, that of its greatest.
#[inline(always)]
fn first_pixel<L: Lanes>(snapped: Ints<L>) -> Ints<L> {
    (snapped + (SUBPIXELS / 2 - 1)) >> SUBPIXELS.ilog2() as i32
}
