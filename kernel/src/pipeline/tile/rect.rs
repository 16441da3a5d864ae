//! Rectangles of pixels, and the pixels that screen positions reach.

use crate::lanes::{Floats, Ints, Lanes, Line, Pair, Pairs, Vector, each};
use crate::pipeline::geometry::snap::Subpixels;
use crate::rule::{SUBPIXELS, Screen};

/// Pixels from `left` and `top` up to, and not including, `right` and `bottom`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rect {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

impl Rect {
    /// The centre of its first pixel.
    #[inline(always)]
    pub(crate) fn first_center(self) -> [f32; 2] {
        [self.left as f32 + 0.5, self.top as f32 + 0.5]
    }

    /// One of 16 rectangles, from their left, top, right and bottom edges.
    #[inline(always)]
    pub(crate) fn in_lane(edges: &[Line; 4], lane: usize) -> Self {
        let [left, top, right, bottom] = each!(edge in [0, 1, 2, 3] => edges[edge].0[lane] as u32);
        Self { left, top, right, bottom }
    }

    #[inline(always)]
    pub(crate) fn size(self) -> Pair {
        Pair::new(self.width() as i32, self.height() as i32)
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

    /// Its left, top, right and bottom on the plane of a `screen` whose window it is in.
    #[inline(always)]
    pub(crate) fn on_plane(self, screen: &Screen) -> [f32; 4] {
        let [x, y] = screen.origin;
        [self.left as f32 + x, self.top as f32 + y, self.right as f32 + x, self.bottom as f32 + y]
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

/// The left, top, right and bottom of the window's pixels that boxes from `least` to `most` reach.
#[inline(always)]
pub(crate) fn pixels_under<L: Lanes>(
    screen: &Screen,
    least: [Floats<L>; 2],
    most: [Floats<L>; 2],
) -> [Ints<L>; 4] {
    let sides = [screen.size.width as f32, screen.size.height as f32];
    let slack = screen.slack;
    each!(edge in [(least, 0, -slack), (least, 1, -slack), (most, 0, slack), (most, 1, slack)] => {
        let (corner, axis, widening) = edge;
        let at = corner[axis] + (widening - screen.origin[axis]);
        Subpixels::snap(at.max(0.0).min(sides[axis])).first_pixel()
    })
}

/// The first pixel at or after each position in the guard band, counted from the first of `tile`.
#[inline(always)]
pub(crate) fn pixel_from<L: Vector>(tile: Rect, x: Floats<L>, y: Floats<L>) -> Pairs<L> {
    let [x, y] = each!(axis in [(x, tile.left), (y, tile.top)] => {
        Subpixels(Subpixels::snap(axis.0).0 - axis.1 as i32 * SUBPIXELS).first_pixel()
    });
    Pairs::new(x, y)
}
