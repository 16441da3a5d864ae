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
use crate::lanes::{Floats, Ints, Mask, Pair, Pairs, Vector, each, three};
use crate::pipeline::geometry::snap::{SUBPIXEL_BITS, Subpixels};
use crate::pipeline::geometry::transform::range;
use crate::pipeline::shade::channels::Channels;
use crate::pipeline::tile::layout::BLOCK;
use crate::pipeline::tile::rect::{Rect, pixel_from};
use crate::rule::Screen;

/// A triangle is tiny if its box is no wider or taller than this many pixels.
pub(super) const TINY_SIDE: i32 = 4;

/// A triangle whose box touches more blocks than this is large.
pub(super) const SMALL_BLOCKS: i32 = 40;

/// A triangle whose box is wider or taller than this is large: its steps, in 256ths, might not fit
/// an `i16`.
const SMALL_SIDE: i32 = 126;

/// A triangle is thin if no scan line across it is longer than this many pixels.
const THIN_SPAN: f32 = 2.5;

/// It must also have this many lines, or it would not repay its longer set-up and the lack of Hi-Z.
const THIN_LINES: f32 = 160.0;

/// Added to a block's first pixel, or or-ed into any of its pixels, this gives its last.
pub(super) const LAST_IN_BLOCK: Pair = Pair::both(BLOCK as i32 - 1);

/// A queue, and how it is set up for one tile.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Triangles {
    pub queue: Queue,
    /// [`Edges::first`], [`Edges::last`], [`Edges::steps`] and [`Edges::thresholds`].
    first: Column,
    last: Column,
    steps: [Column; 3],
    thresholds: [Column; 3],
    /// For each batch, a bit for each triangle of that size class.
    pub tiny: [u16; BATCHES],
    pub small: [u16; BATCHES],
    pub thin: [u16; BATCHES],
    pub large: [u16; BATCHES],
    pub gradients: Gradients,
}

/// Whether a queue has triangles of each size class.
#[derive(Clone, Copy, Default)]
pub(super) struct SizeClasses {
    pub tiny: bool,
    pub small: bool,
    pub thin: bool,
    pub large: bool,
}

/// The boxes and edge functions of a batch of triangles that are not large. Pixels count from the tile's
/// first.
#[derive(Clone, Copy)]
pub(super) struct Edges<L: Vector> {
    /// The first pixel of the part of the box that is in the tile.
    pub first: Pairs<L>,
    /// Its last pixel.
    pub last: Pairs<L>,
    /// Each edge's `a` and `b`: what its value gains from one column, and one row, to the next.
    pub steps: [Pairs<L>; 3],
    /// Each edge's `-c`: the least `a·i + b·j` that is inside.
    thresholds: [Ints<L>; 3],
}

impl<L: Vector> Edges<L> {
    /// An edge's value at a pixel. It is negative if the pixel is outside.
    #[inline(always)]
    pub(super) fn value(&self, edge: usize, pixel: Pairs<L>) -> Ints<L> {
        pixel.dot(self.steps[edge]) - self.thresholds[edge]
    }
}

impl Triangles {
    #[inline(always)]
    pub(super) fn set_up<L: Vector>(
        &mut self,
        lanes: L,
        screen: &Screen,
        channels: Channels,
        tile: Rect,
        tests_alpha: bool,
    ) -> SizeClasses {
        // The ways that list single pixels cannot discard.
        let mut classes = self.classify(lanes, tile, !tests_alpha);
        if classes.large && !tests_alpha {
            classes.thin = self.set_thin_apart(lanes);
        }
        self.gradients.set_up(lanes, screen, channels, &self.queue);
        if classes.tiny || classes.small {
            for batch in self.queue.batches(lanes) {
                self.set_up_edges(lanes, batch, tile);
            }
        }
        classes
    }

    /// The edges of a batch, with a triangle in each lane.
    #[inline(always)]
    pub(super) fn edges<L: Vector>(&self, lanes: L, batch: usize) -> Edges<L> {
        Edges {
            first: self.first.ints(lanes, batch).as_pairs(),
            last: self.last.ints(lanes, batch).as_pairs(),
            steps: three!(edge => self.steps[edge].ints(lanes, batch).as_pairs()),
            thresholds: three!(edge => self.thresholds[edge].ints(lanes, batch)),
        }
    }

    /// Which of some pixels are outside one triangle.
    #[inline(always)]
    pub(super) fn outside<L: Vector>(&self, triangle: usize, pixels: Pairs<L>) -> Mask<L> {
        let [a, b, c] = three!(edge => {
            let products = pixels.dot(self.steps[edge].pair(triangle));
            products.lanes.splat_int(self.thresholds[edge].int(triangle)).gt(products)
        });
        a | b | c
    }

    /// One triangle's smooth value at offsets from its origin, where it has `nearness`.
    #[inline(always)]
    pub(super) fn smooth<L: Vector>(
        &self,
        triangle: usize,
        channel: usize,
        offset: [Floats<L>; 2],
        nearness: Floats<L>,
    ) -> Floats<L> {
        self.gradients.smooth(
            channel,
            #[inline(always)]
            |column| nearness.lanes.splat(column.float(triangle)),
            offset,
            nearness,
        )
    }

    /// The first and the last pixel of one triangle's box, as column and row.
    #[inline(always)]
    pub(super) fn box_of(&self, triangle: usize) -> [[usize; 2]; 2] {
        [self.first.pair(triangle).unpack(), self.last.pair(triangle).unpack()]
    }

    /// Finds each triangle's box and size class.
    #[inline(always)]
    fn classify<L: Vector>(&mut self, lanes: L, tile: Rect, allows_tiny: bool) -> SizeClasses {
        let (mut any_tiny, mut any_small, mut any_large) = (0, 0, 0);
        for batch in self.queue.batches(lanes) {
            let [[left, right], [top, bottom]] =
                each!(axis in [0, 1] => range(self.queue.corners(lanes, axis, batch)));
            let (start, end) = (pixel_from(tile, left, top), pixel_from(tile, right, bottom));
            let (first, end_in_tile) = (start.max(Pair::both(0)), end.min(tile.size()));
            let last = end_in_tile - Pair::both(1);
            self.first.store(batch, first.bits().as_floats());
            self.last.store(batch, last.bits().as_floats());
            let live = self.queue.live(lanes, batch);
            debug_assert!(live & !first.min(last).eq(first).bits() == 0, "a box has no pixel");

            let blocks = ((last | LAST_IN_BLOCK) - first).divided_by(BLOCK) + Pair::both(1);
            // With y alone in the low half, the dot product is the columns times the rows.
            let has_many_blocks = blocks.dot(blocks.y().as_pairs()).gt(SMALL_BLOCKS).bits();
            let [is_small, is_tiny] = each!(side in [SMALL_SIDE, TINY_SIDE] => {
                (end - start).saturating_sub(Pair::both(side)).eq(Pair::both(0))
            });
            let large = live & (has_many_blocks | !is_small.bits());

            // The tiny way goes by the edges alone, so the tile must not cut the box short.
            let tiny = if allows_tiny { live & (is_tiny & end.eq(end_in_tile)).bits() } else { 0 };
            let small = live & !large & !tiny;
            (self.tiny[batch], self.small[batch], self.large[batch]) = (tiny, small, large);
            (any_tiny, any_small, any_large) =
                (any_tiny | tiny, any_small | small, any_large | large);
            count!(Queued, live.count_ones());
            count!(Tiny, tiny.count_ones());
            count!(Small, small.count_ones());
            count!(Large, large.count_ones());
        }
        SizeClasses {
            tiny: any_tiny != 0,
            small: any_small != 0,
            thin: false,
            large: any_large != 0,
        }
    }

    /// Takes the thin triangles from among the large, and says whether there are any.
    #[inline(always)]
    fn set_thin_apart<L: Vector>(&mut self, lanes: L) -> bool {
        let mut any = 0;
        for batch in self.queue.batches(lanes) {
            let [width, height] = each!(axis in [0, 1] => {
                let [least, most] = range(self.queue.corners(lanes, axis, batch));
                most - least
            });
            // Twice the area is the longest line times the number of lines.
            let (area, lines) = (self.queue.area.load(lanes, batch).abs(), width.max(height));
            let is_thin = area.lt(lines * THIN_SPAN) & lines.ge(THIN_LINES);
            let thin = self.large[batch] & is_thin.bits();
            (self.thin[batch], self.large[batch], any) =
                (thin, self.large[batch] ^ thin, any | thin);
            count!(Thin, thin.count_ones());
        }
        any != 0
    }

    #[inline(always)]
    fn set_up_edges<L: Vector>(&mut self, lanes: L, batch: usize, tile: Rect) {
        // Only differences matter, and those fit 16 bits, so the corners can wrap to that.
        let [x, y] = each!(axis in [0, 1] => self.queue.corners(lanes, axis, batch));
        let [x, y] = each!(axis in [x, y] => three!(k => Subpixels::snap(axis[k]).0));
        let (corners, swapped) =
            (three!(k => Pairs::new(x[k], y[k])), three!(k => Pairs::new(y[k], x[k])));
        // The tile's first pixel may be too far from the corners for 16 bits, but the box's is not.
        // So each edge is evaluated there, and its value is then stepped back to the tile's.
        let first = self.first.ints(lanes, batch).as_pairs();
        let sample = Pairs::new(
            Subpixels::centers(tile.left, first.x()).0,
            Subpixels::centers(tile.top, first.y()).0,
        );
        // From p to q, y and x grow by -a and b. To turn a triangle clockwise changes both signs.
        // So one half is negated, by flipping its bits and taking -1 from it.
        let negated = (self.queue.area.ints(lanes, batch) >> 31).as_pairs() ^ Pair::new(-1, 0);
        three!(from => {
            let steps = ((swapped[(from + 1) % 3] - swapped[from]) ^ negated) - negated;
            // A left edge has a > 0, and a top edge a = 0 and b > 0. Those are the edges for which
            // 32767·a + b is positive, and they get 0. The others get -1.
            let bias = (steps.dot(Pair::new(i16::MAX.into(), 1)) - 1) >> 31;
            let at_first = (sample - corners[from]).dot(steps) + bias;
            self.steps[from].store(batch, steps.bits().as_floats());
            self.thresholds[from].store(batch, (first.dot(steps) - (at_first >> SUBPIXEL_BITS)).as_floats());
        });
    }
}
