//! Where each pixel of a tile lies in memory.
//!
//! ```text
//! block    4 x 4 pixels      one vector, and one cache line
//! cell     2 x 2 blocks      has one Hi-Z value
//! patch    4 x 1 blocks      is read out and cleared only if it was drawn in
//! tile     256 x 128 pixels  or less: it stays in the core's own cache while it is drawn
//! ```
//!
//! A triangle covers more of a square block than of a row of 16 pixels, and a patch is the least
//! that turns back into whole vectors of rows.

use crate::lanes::{Ints, LANES, Line, Vector};

pub(crate) const TILE_WIDTH: usize = 256;
pub(crate) const TILE_HEIGHT: usize = 128;
pub(crate) const BLOCK: usize = 4;
const BLOCK_BITS: i32 = BLOCK.ilog2() as i32;
pub(crate) const CELL: usize = 8;
pub(crate) const CELL_COLUMNS: usize = TILE_WIDTH / CELL;
pub(crate) const CELL_ROWS: usize = TILE_HEIGHT / CELL;
/// The blocks of a patch.
pub(crate) const PATCH: usize = 4;

/// Blocks from one row to the next. It is not a power of two, or a column of blocks would crowd
/// into one set of the cache.
pub(crate) const STRIDE: usize = TILE_WIDTH / BLOCK + PATCH;

/// The extra blocks keep the same block of different channels in different sets, too.
pub(crate) const BLOCKS: usize = STRIDE * TILE_HEIGHT / BLOCK + 3 * PATCH;

/// A value for every pixel of a tile, block by block.
pub(crate) type TileBuffer = [Line; BLOCKS];

/// Each pixel's column and row within a block.
pub(crate) const BLOCK_X: [i32; LANES] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
pub(crate) const BLOCK_Y: [i32; LANES] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];

/// The blocks of a cell, counted from its first.
pub(crate) const CELL_BLOCKS: [usize; 4] = [0, 1, STRIDE, STRIDE + 1];

// A row's patches fit the lanes, and a pixel's column fits a byte.
const _: () = assert!(TILE_WIDTH == LANES * PATCH * BLOCK);

#[inline(always)]
pub(crate) fn words(buffer: &mut TileBuffer) -> &mut [i32; BLOCKS * LANES] {
    bytemuck::cast_mut(buffer)
}

/// The index of a cell's first block.
#[inline(always)]
pub(crate) fn cell_block(column: usize, row: usize) -> usize {
    2 * (row * STRIDE + column)
}

/// The index of a row's first pixel among the words of a buffer.
#[inline(always)]
pub(crate) fn place_of_row<L: Vector>(y: Ints<L>) -> Ints<L> {
    (y >> BLOCK_BITS).mul_small((STRIDE * LANES) as i32) + ((y & (BLOCK as i32 - 1)) << BLOCK_BITS)
}

/// How many words a column's pixel is from the first of its row.
#[inline(always)]
pub(crate) fn place_in_row<L: Vector>(x: Ints<L>) -> Ints<L> {
    ((x & -(BLOCK as i32)) << BLOCK_BITS) + (x & (BLOCK as i32 - 1))
}
