//! Triangle set-up: from three corners to a box of pixels, a size class and three edge functions.
//!
//! A sample is inside a clockwise triangle if it is on the inner side of each edge (Pineda, 1988).
//! For the edge from `p` to `q`, and a sample `s`, all in 256ths of a pixel, that side is the sign of
//!
//! ```text
//! E = a·(s.x - p.x) + b·(s.y - p.y)        where a = p.y - q.y and b = q.x - p.x
//! ```
//!
//! A sample with `E = 0` is inside only on a top or left edge, so other edges have 1 taken off, and
//! the test is `E >= 0`. The sample of the pixel in column `i` and row `j` lies `256·i` and `256·j`
//! from that of the tile's first pixel. So `E = 256·(a·i + b·j) + E₀`, and since `a·i + b·j` is a
//! whole number, dividing by 256 and rounding down keeps the sign:
//!
//! ```text
//! a·i + b·j + c >= 0        where c = E₀ >> 8
//! ```
//!
//! The half pixel, the 256ths and the top-left rule are now all in `c`. For a triangle less than 128
//! pixels across, `a` and `b` fit 16 bits, so `a·i + b·j` is one instruction on two [`Pairs`].

use bytemuck::Zeroable;

use super::gradients::Gradients;
use super::queue::{BATCHES, Column, Queue};
use crate::lanes::{Ints, Lanes, Pair, Pairs, each, three};
use crate::pipeline::geometry::snap::{SUBPIXEL_BITS, Subpixels};
use crate::pipeline::geometry::transform::range;
use crate::pipeline::shade::channels::Channels;
use crate::pipeline::tile::layout::BLOCK;
use crate::pipeline::tile::rect::{Rect, pixel_in};
use crate::rule::Screen;

/// A batch is tiny if none of its boxes is wider or taller than this many pixels.
pub(super) const TINY_SIDE: i32 = 3;

/// A triangle whose box touches more blocks than this is large.
pub(super) const SMALL_BLOCKS: i32 = 40;

/// A triangle that is this wide or tall is large: its steps, in 256ths, might not fit an `i16`.
const SMALL_SIDE: f32 = 127.0;

/// Added to a block's first pixel, or or-ed into any of its pixels, this gives its last.
pub(super) const LAST_IN_BLOCK: Pair = Pair::both(BLOCK as i32 - 1);

/// A queue, and how it is set up for one tile.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Triangles {
    pub queue: Queue,
    /// The x and the y of the corners as [`Subpixels`], clockwise.
    pub snapped: [[Column; 3]; 2],
    /// [`Edges::first`], [`Edges::last`], [`Edges::steps`] and [`Edges::constants`].
    first: Column,
    last: Column,
    steps: [Column; 3],
    constants: [Column; 3],
    /// For each batch, a bit for each triangle of that size class.
    pub tiny: [u16; BATCHES],
    pub small: [u16; BATCHES],
    pub large: [u16; BATCHES],
    pub gradients: Gradients,
}

/// Whether a queue has triangles of each size class.
#[derive(Clone, Copy, Default)]
pub(super) struct SizeClasses {
    pub tiny: bool,
    pub small: bool,
    pub large: bool,
}

/// The boxes and edge functions of 16 triangles that are not large. Pixels count from the tile's
/// first.
#[derive(Clone, Copy)]
pub(super) struct Edges<L: Lanes> {
    /// The first pixel of the part of the box that is in the tile.
    pub first: Pairs<L>,
    /// Its last pixel.
    pub last: Pairs<L>,
    /// Each edge's `a` and `b`: what its value gains from one column, and one row, to the next.
    pub steps: [Pairs<L>; 3],
    /// Each edge's `c`.
    constants: [Ints<L>; 3],
}

impl<L: Lanes> Edges<L> {
    /// An edge's value at a pixel. It is negative if the pixel is outside.
    #[inline(always)]
    pub(super) fn value(&self, edge: usize, pixel: Pairs<L>) -> Ints<L> {
        pixel.dot(self.steps[edge]) + self.constants[edge]
    }
}

impl Triangles {
    #[inline(always)]
    pub(super) fn set_up<L: Lanes>(
        &mut self,
        lanes: L,
        screen: &Screen,
        channels: Channels,
        tile: Rect,
        tests_alpha: bool,
    ) -> SizeClasses {
        // The tiny way writes one value to a pixel, and can neither interpolate nor discard.
        let classes = self.classify(lanes, tile, !channels.is_smooth() && !tests_alpha);
        self.gradients.set_up(lanes, screen, channels, &self.queue);
        if classes.tiny || classes.small {
            for batch in self.queue.batches() {
                self.set_up_edges(lanes, batch, tile);
            }
        }
        classes
    }

    /// The edges of a batch, with a triangle in each lane.
    #[inline(always)]
    pub(super) fn edges<L: Lanes>(&self, lanes: L, batch: usize) -> Edges<L> {
        Edges {
            first: self.first.ints(lanes, batch).as_pairs(),
            last: self.last.ints(lanes, batch).as_pairs(),
            steps: three!(edge => self.steps[edge].ints(lanes, batch).as_pairs()),
            constants: three!(edge => self.constants[edge].ints(lanes, batch)),
        }
    }

    /// The values of one triangle's edges at 16 pixels.
    #[inline(always)]
    pub(super) fn edge_values<L: Lanes>(&self, triangle: usize, pixels: Pairs<L>) -> [Ints<L>; 3] {
        three!(edge => {
            pixels.dot(self.steps[edge].pair(triangle)) + self.constants[edge].int(triangle)
        })
    }

    /// The first and the last pixel of one triangle's box, as column and row.
    #[inline(always)]
    pub(super) fn bounds(&self, triangle: usize) -> [[usize; 2]; 2] {
        [self.first.pair(triangle).unpack(), self.last.pair(triangle).unpack()]
    }

    /// Snaps the corners, and finds each triangle's box and size class.
    #[inline(always)]
    fn classify<L: Lanes>(&mut self, lanes: L, tile: Rect, allows_tiny: bool) -> SizeClasses {
        let mut classes = SizeClasses::default();
        for batch in self.queue.batches() {
            let at = each!(axis in [0, 1] => self.queue.corners(lanes, axis, batch));
            let is_clockwise = self.queue.area.load(lanes, batch).gt(0.0);
            each!(axis in [0, 1] => {
                let [a, b, c] = three!(corner => Subpixels::snap(at[axis][corner]).0);
                let clockwise = [a, b.when(is_clockwise, c), c.when(is_clockwise, b)];
                three!(corner => self.snapped[axis][corner].0[batch] = clockwise[corner].store())
            });

            let ([left, right], [top, bottom]) = (range(at[0]), range(at[1]));
            let first = pixel_in(tile, left, top) - tile.top_left();
            let last = pixel_in(tile, right, bottom) - tile.top_left() - Pair::both(1);
            (self.first.0[batch], self.last.0[batch]) = (first.store(), last.store());
            let live = self.queue.live(lanes, batch);
            debug_assert!(live & !first.min(last).eq(first).bits() == 0, "a box has no pixel");

            let blocks = ((last | LAST_IN_BLOCK) - first).divided_by(BLOCK) + Pair::both(1);
            // With y alone in the low half, the dot product is the columns times the rows.
            let has_few_blocks = !blocks.dot(blocks.y().as_pairs()).gt(SMALL_BLOCKS);
            let small = ((right - left).max(bottom - top).lt(SMALL_SIDE) & has_few_blocks).bits();

            let span = last - first;
            let is_tiny = span.min(Pair::both(TINY_SIDE - 1)).eq(span).bits() & small;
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
    fn set_up_edges<L: Lanes>(&mut self, lanes: L, batch: usize, tile: Rect) {
        let [x, y] = each!(axis in [0, 1] => {
            three!(corner => Subpixels(self.snapped[axis][corner].ints(lanes, batch)))
        });
        // The tile's first pixel may be too far from the corners for 16 bits, but the box's is not.
        // So each edge is evaluated there, and its value is then stepped back to the tile's.
        let first = self.first.ints(lanes, batch).as_pairs();
        let sample =
            [Subpixels::centers(tile.left, first.x()), Subpixels::centers(tile.top, first.y())];
        three!(from => {
            let to = (from + 1) % 3;
            let (a, b) = (y[from] - y[to], x[to] - x[from]);
            let steps = Pairs::new(a, b);
            // A left edge has a > 0, and a top edge a = 0 and b > 0. Those are the edges for which
            // a·65536 + b is positive, and they get 0. The others get -1.
            let bias = ((a << 16) + b - 1) >> 31;
            let at_first = Pairs::new(sample[0] - x[from], sample[1] - y[from]).dot(steps) + bias;
            self.steps[from].0[batch] = steps.store();
            self.constants[from].0[batch] = ((at_first >> SUBPIXEL_BITS) - first.dot(steps)).store();
        });
    }
}
