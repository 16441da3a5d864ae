//! One array of a structure of arrays.

use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut};

use super::{Floats, Ints, Line, Pair, Vector};

/// Words that are read and written in batches: as many as a vector has lanes.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Column<const LINES: usize>(pub [Line; LINES]);

impl<const LINES: usize> Column<LINES> {
    #[inline(always)]
    pub(crate) fn load<L: Vector>(&self, lanes: L, batch: usize) -> Floats<L> {
        self.read(lanes, batch * L::WIDTH)
    }

    #[inline(always)]
    pub(crate) fn ints<L: Vector>(&self, lanes: L, batch: usize) -> Ints<L> {
        self.load(lanes, batch).bits()
    }

    #[inline(always)]
    pub(crate) fn store<L: Vector>(&mut self, batch: usize, values: Floats<L>) {
        self.write(batch * L::WIDTH, values);
    }

    /// Reads a vector from any word on.
    #[inline(always)]
    pub(crate) fn read<L: Vector>(&self, lanes: L, first: usize) -> Floats<L> {
        lanes.load_first(&cast_slice::<_, i32>(&self.0)[first..])
    }

    /// Writes a vector from any word on.
    #[inline(always)]
    pub(crate) fn write<L: Vector>(&mut self, first: usize, values: Floats<L>) {
        values.store_first(&mut self.words()[first..]);
    }

    #[inline(always)]
    pub(crate) fn words(&mut self) -> &mut [i32] {
        cast_slice_mut(&mut self.0)
    }

    #[inline(always)]
    pub(crate) fn int(&self, index: usize) -> i32 {
        cast_slice(&self.0)[index]
    }

    #[inline(always)]
    pub(crate) fn pair(&self, index: usize) -> Pair {
        cast(self.int(index))
    }

    #[inline(always)]
    pub(crate) fn float(&self, index: usize) -> f32 {
        cast(self.int(index))
    }
}
