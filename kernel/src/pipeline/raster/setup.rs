//! Triangle set-up.

use bytemuck::Zeroable;

use super::gradients::Gradients;
use super::queue::{BATCHES, Column, Queue};
use crate::lanes::{Lanes, each, three};
use crate::pipeline::geometry::transform::{range, snap};
use crate::pipeline::tile::rect::{Rect, pixel_in};
use crate::rule::SUBPIXELS;

/// A batch is tiny if none of its boxes is wider or taller than this many pixels.
pub(super) const TINY_SIDE: i32 = 3;

/// A triangle whose box touches more blocks than this goes the way of the large.
pub(super) const SMALL_BLOCKS: i32 = 40;

/// The small way needs the sides of a triangle's box, in 256ths, to fit an `i16`.
const SMALL_SIDE: f32 = 127.0;

/// A queue, and how it is set up for one tile.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Triangles {
    pub queue: Queue,
    /// The snapped x and y of the corners, clockwise.
    pub snapped: [[Column; 3]; 2],
    /// The first and last pixel of the box in the tile, as pairs of column and row.
    pub first: Column,
    pub last: Column,
    /// For each edge that fits 16 bits, `a` and `b` as a pair.
    pub steps: [Column; 3],
    /// For each edge, `c`.
    pub constants: [Column; 3],
    /// For each batch, a bit for each triangle that goes that way.
    pub tiny: [u16; BATCHES],
    pub small: [u16; BATCHES],
    pub large: [u16; BATCHES],
    pub gradients: Gradients,
}

/// Whether any of a queue's triangles goes each way.
#[derive(Clone, Copy, Default)]
pub(super) struct SizeClasses {
    pub tiny: bool,
    pub small: bool,
    pub large: bool,
}

impl Triangles {
    /// Finds each triangle's box and way.
    #[inline(always)]
    pub(super) fn classify<L: Lanes>(
        &mut self,
        lanes: L,
        tile: Rect,
        allows_tiny: bool,
    ) -> SizeClasses {
        let corner = (tile.top << 16 | tile.left) as i32;
        let mut classes = SizeClasses::default();
        for batch in self.queue.batches() {
            let at = each!(axis in [0, 1] => self.queue.corners(lanes, axis, batch));
            let is_clockwise = self.queue.area.load(lanes, batch).gt(0.0);
            each!(axis in [0, 1] => {
                let [a, b, c] = three!(corner => snap(at[axis][corner]));
                let clockwise = [a, b.when(is_clockwise, c), c.when(is_clockwise, b)];
                three!(corner => self.snapped[axis][corner].0[batch] = clockwise[corner].store())
            });

            let ([left, right], [top, bottom]) = (range(at[0]), range(at[1]));
            let first = pixel_in(tile, left, top) - corner;
            let last = pixel_in(tile, right, bottom) - (corner + 0x1_0001);
            (self.first.0[batch], self.last.0[batch]) = (first.store(), last.store());

            let blocks = (((last | 0x3_0003) - first) >> 2 & 0xff_00ff) + 0x1_0001;
            let has_few_blocks = !blocks.pair_dot(blocks >> 16).gt(SMALL_BLOCKS);
            let small = ((right - left).max(bottom - top).lt(SMALL_SIDE) & has_few_blocks).bits();
            let live = self.queue.live(lanes, batch);

            let span = last - first;
            let is_tiny = span.pair_min((TINY_SIDE - 1) * 0x1_0001).eq(span).bits() & small;
            let tiny = if allows_tiny && live & !is_tiny == 0 { live } else { 0 };
            let (small, large) = (live & small & !tiny, live & !small);
            (self.tiny[batch], self.small[batch], self.large[batch]) = (tiny, small, large);
            classes.tiny |= tiny != 0;
            classes.small |= small != 0;
            classes.large |= large != 0;
        }
        classes
    }

    #[inline(always)]
    pub(super) fn set_up_edges<L: Lanes>(&mut self, lanes: L, batch: usize, tile: Rect) {
        let [x, y] = each!(axis in [0, 1] => {
            three!(corner => self.snapped[axis][corner].load(lanes, batch).bits())
        });
        // The box's first pixel is near enough to the corners for 16 bits.
        let first = self.first.load(lanes, batch).bits();
        let axes = [(first & 0xffff, tile.left), (first >> 16, tile.top)];
        let [center_x, center_y] = each!(axis in [axes[0], axes[1]] => {
            (axis.0 << 8) + (axis.1 as i32 * SUBPIXELS + SUBPIXELS / 2)
        });
        three!(from => {
            let to = (from + 1) % 3;
            let (a, b) = (y[from] - y[to], x[to] - x[from]);
            let steps = a.pair(b);
            // 0 on a top or left edge, which keeps the pixels that lie on it, and -1 on another.
            let bias = ((a << 16) + b - 1) >> 31;
            let at_first = (center_x - x[from]).pair(center_y - y[from]).pair_dot(steps) + bias;
            self.steps[from].0[batch] = steps.store();
            self.constants[from].0[batch] = ((at_first >> 8) - first.pair_dot(steps)).store();
        });
    }
}
