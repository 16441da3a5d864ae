//! The triangles that a tile is about to draw, as a structure of arrays.
//!
//! Setting up a vector of triangles is one long chain of dependent instructions, which leaves a
//! core mostly idle. So triangles are queued, and each step is a short loop of its own over the
//! whole queue, whose rounds overlap.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::lanes::{Floats, Ints, LANES, Lanes, Line, Pair, first_lanes, three};
use crate::pipeline::shade::channels::CHANNELS;

/// The most triangles in a queue. Twice as many measured no faster.
pub(crate) const CAPACITY: usize = 640;

/// Vectors in a column, with one to spare for a store that starts at the last triangle.
pub(crate) const BATCHES: usize = CAPACITY / LANES + 1;

/// A word for each triangle of a queue.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Column(pub [Line; BATCHES]);

impl Column {
    #[inline(always)]
    pub(crate) fn load<L: Lanes>(&self, lanes: L, batch: usize) -> Floats<L> {
        lanes.load(&self.0[batch])
    }

    #[inline(always)]
    pub(crate) fn ints<L: Lanes>(&self, lanes: L, batch: usize) -> Ints<L> {
        lanes.load_ints(&self.0[batch])
    }

    #[inline(always)]
    pub(crate) fn words(&mut self) -> &mut [i32; BATCHES * LANES] {
        bytemuck::cast_mut(self)
    }

    /// Reads 16 triangles' values, from any triangle on.
    #[inline(always)]
    pub(crate) fn read<L: Lanes>(&self, lanes: L, first: usize) -> Floats<L> {
        lanes.load_first(&bytemuck::cast_ref::<_, [i32; BATCHES * LANES]>(self)[first..])
    }

    /// Writes 16 triangles' values, from any triangle on.
    #[inline(always)]
    pub(crate) fn write<L: Lanes>(&mut self, first: usize, values: Floats<L>) {
        self.words()[first..first + LANES].copy_from_slice(&values.store::<[i32; LANES]>());
    }

    #[inline(always)]
    pub(crate) fn int(&self, triangle: usize) -> i32 {
        bytemuck::cast_ref::<_, [i32; BATCHES * LANES]>(self)[triangle]
    }

    #[inline(always)]
    pub(crate) fn pair(&self, triangle: usize) -> Pair {
        bytemuck::cast(self.int(triangle))
    }

    #[inline(always)]
    pub(crate) fn float(&self, triangle: usize) -> f32 {
        bytemuck::cast(self.int(triangle))
    }
}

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
    /// The vectors of 16 triangles that it has.
    #[inline(always)]
    pub(crate) fn batches(&self) -> Range<usize> {
        debug_assert!(self.len <= CAPACITY);
        // The bound spares the loops their checks of each index.
        0..self.len.div_ceil(LANES).min(BATCHES)
    }

    /// One of x, y and nearness, by corner.
    #[inline(always)]
    pub(crate) fn corners<L: Lanes>(&self, lanes: L, axis: usize, batch: usize) -> [Floats<L>; 3] {
        three!(corner => self.corners[axis][corner].load(lanes, batch))
    }

    /// The triangles of a batch that are drawn.
    #[inline(always)]
    pub(crate) fn live<L: Lanes>(&self, lanes: L, batch: usize) -> u16 {
        self.area.load(lanes, batch).abs().gt(0.0).bits() & first_lanes(self.len - batch * LANES)
    }
}
