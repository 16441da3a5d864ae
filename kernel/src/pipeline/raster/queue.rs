//! The triangles that a tile is about to draw, as a structure of arrays.
//!
//! Setting up a vector of triangles is one long chain of dependent instructions, which leaves a
//! core mostly idle. So triangles are queued, and each step is a short loop of its own over the
//! whole queue, whose rounds overlap.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::lanes::{Floats, LANES, LEAST_WIDTH, Vector, first_lanes, three};
use crate::pipeline::shade::channels::CHANNELS;

/// The most triangles in a queue. Twice as many measured no faster.
pub(crate) const CAPACITY: usize = 640;

/// The most batches in a queue. A batch is as many triangles as a vector has lanes.
pub(crate) const BATCHES: usize = CAPACITY / LEAST_WIDTH;

/// A word for each triangle of a queue, with a line to spare for a store that starts at the last.
pub(crate) type Column = crate::lanes::Column<{ CAPACITY / LANES + 1 }>;

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Queue {
    pub len: usize,
    /// x, y and nearness, each by corner.
    pub corners: [[Column; 3]; 3],
    /// Twice the snapped area, or 0 for a triangle that is not drawn.
    pub area: Column,
    /// Each channel's value by corner. A flat channel uses only the first.
    pub attributes: [[Column; 3]; CHANNELS],
}

impl Queue {
    #[inline(always)]
    pub(crate) fn batches<L: Vector>(&self, _: L) -> Range<usize> {
        debug_assert!(self.len <= CAPACITY);
        // The bound spares the loops their checks of each index.
        0..self.len.min(CAPACITY).div_ceil(L::WIDTH)
    }

    /// One of x, y and nearness, by corner.
    #[inline(always)]
    pub(crate) fn corners<L: Vector>(&self, lanes: L, axis: usize, batch: usize) -> [Floats<L>; 3] {
        three!(corner => self.corners[axis][corner].load(lanes, batch))
    }

    /// The triangles of a batch that are drawn.
    #[inline(always)]
    pub(crate) fn live<L: Vector>(&self, lanes: L, batch: usize) -> u16 {
        self.area.load(lanes, batch).abs().gt(0.0).bits() & first_lanes(self.len - batch * L::WIDTH)
    }
}
