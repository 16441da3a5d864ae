//! The edges of one long triangle. They are those of `setup`, but their steps need up to 23 bits, so
//! they are not pairs.

use super::setup::Triangles;
use crate::lanes::{each, three};
use crate::pipeline::geometry::snap::{SUBPIXEL_BITS, snap};
use crate::pipeline::tile::layout::{TILE_HEIGHT, TILE_WIDTH};
use crate::pipeline::tile::rect::Rect;
use crate::rule::SUBPIXELS;

// Corners are at most 2²² apart, so an edge's values span less than an `i32` within a tile.
const _: () = assert!((TILE_WIDTH + TILE_HEIGHT) as u64 * (crate::MAX_SIDE as u64 * 256) < 1 << 31);

/// The pixel in column `i` and row `j` of the tile is inside if `a·i + b·j + c >= 0`.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub a: i32,
    pub b: i32,
    pub c: i32,
}

impl Edge {
    /// A triangle's three, unless the whole tile is outside one.
    #[inline(always)]
    pub(super) fn all(triangles: &Triangles, index: usize, tile: Rect) -> Option<[Self; 3]> {
        let [a, b, c] = three!(from => Self::new(triangles, index, from, tile));
        Some([a?, b?, c?])
    }

    /// The edge from one corner to the next, unless the whole tile is outside it.
    #[inline(always)]
    fn new(triangles: &Triangles, index: usize, from: usize, tile: Rect) -> Option<Self> {
        let is_clockwise = triangles.queue.area.float(index) > 0.0;
        let ends = if is_clockwise { [from, (from + 1) % 3] } else { [(from + 1) % 3, from] };
        let [from, to] = each!(corner in [ends[0], ends[1]] => {
            each!(axis in [0, 1] => snap(triangles.queue.corners[axis][corner].float(index)))
        });
        let (a, b) = (from[1] - to[1], to[0] - from[0]);
        let is_top_left = a > 0 || (a == 0 && b > 0);
        let [x, y] = each!(axis in [(0, tile.left), (1, tile.top)] => {
            i64::from(axis.1 as i32 * SUBPIXELS + SUBPIXELS / 2 - from[axis.0])
        });
        let c = (i64::from(a) * x + i64::from(b) * y + i64::from(is_top_left) - 1) >> SUBPIXEL_BITS;

        let (across, down) = (a * TILE_WIDTH as i32, b * TILE_HEIGHT as i32);
        let (fall, rise) = (across.min(0) + down.min(0), across.max(0) + down.max(0));
        // If the whole tile is inside, it may as well be just inside, which fits an `i32`.
        (c + i64::from(rise) >= 0).then(|| Self { a, b, c: c.min((-fall).into()) as i32 })
    }
}
