//! Hi-Z: for each cell of 8 x 8 pixels, a nearness that none of its pixels is behind.
//!
//! Whatever is strictly behind that value cannot win a pixel of the cell, or tie for one, so it can
//! be skipped without changing a byte. This is one level of the hierarchical Z-buffer (Greene, Kass
//! and Miller, 1993). A second level is not needed, since one vector reads 16 cells.
//!
//! It is always safe for a value to be too far. Large triangles, drawn by the cell, set it as they go.
//! Small ones do not, since that would cost more than they do. The value is brought up to date when
//! it stands in the way of an answer.

use bytemuck::Zeroable;

use super::layout::{
    BLOCK, BLOCK_X, BLOCK_Y, CELL, CELL_BLOCKS, CELL_COLUMNS, CELL_ROWS, STRIDE, TileBuffer,
    cell_block,
};
use super::rect::Rect;
use crate::lanes::{Floats, LANES, Lanes, Line, Mask, Vector, each, first_lanes, set_bits};
use crate::rule::{SUPERBLOCKS, TileSamples};

/// Rows end in padding, so that a vector can be read from any cell.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct HiZ([[f32; CELL_COLUMNS + LANES]; CELL_ROWS]);

impl HiZ {
    /// The values of a vector of cells of a row, from `column` on.
    #[inline(always)]
    pub(crate) fn load<L: Vector>(&self, lanes: L, column: usize, row: usize) -> Floats<L> {
        debug_assert!(column < CELL_COLUMNS && row < CELL_ROWS);
        lanes.load_first(&self.0[row % CELL_ROWS][column % CELL_COLUMNS..])
    }

    /// Sets a cell's value from the nearness of its four blocks.
    #[inline(always)]
    pub(crate) fn update<L: Lanes>(&mut self, column: usize, row: usize, blocks: [Floats<L>; 4]) {
        self.0[row][column] = farthest(blocks).least();
    }

    #[inline(always)]
    pub(super) fn clear_row(&mut self, row: usize, empty: f32) {
        self.0[row][..CELL_COLUMNS].fill(empty);
    }

    /// Whether every one of `pixels` in `rect` is strictly nearer than `nearness`.
    #[inline(always)]
    pub(super) fn hides<L: Lanes>(
        &mut self,
        lanes: L,
        pixels: &TileBuffer,
        rect: Rect,
        nearness: f32,
    ) -> bool {
        debug_assert!(!rect.is_empty());
        // Most of what can be seen shows in its middle, so one pixel there often settles it.
        let sums = [rect.left + rect.right, rect.top + rect.bottom];
        let [x, y] = each!(axis in [0, 1] => (sums[axis] as usize - 1) / 2);
        if pixels[y / BLOCK * STRIDE + x / BLOCK].float(y % BLOCK * BLOCK + x % BLOCK) <= nearness {
            return false;
        }
        let (left, right) = (rect.left as usize / CELL, (rect.right as usize).div_ceil(CELL));
        for row in rect.top as usize / CELL..(rect.bottom as usize).div_ceil(CELL) {
            for first in (left..right).step_by(LANES) {
                // A cell whose value does not hide it may be out of date, so its pixels decide.
                let open = self.load(lanes, first, row).le(nearness).bits();
                for lane in set_bits(open & first_lanes(right - first)) {
                    let block = cell_block(first + lane, row);
                    let blocks =
                        each!(k in [0, 1, 2, 3] => lanes.load(&pixels[block + CELL_BLOCKS[k]]));
                    if not_nearer(blocks, nearness, rect, [first + lane, row]).any() {
                        return false;
                    }
                    self.update(first + lane, row, blocks);
                }
            }
        }
        true
    }
}

/// The same for the samples that a tile has on one plane of a lens: for each block of each
/// superblock, a nearness that none of its samples there is behind.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct LensHiZ([Line; SUPERBLOCKS]);

impl LensHiZ {
    #[inline(always)]
    pub(super) fn clear(&mut self, empty: f32) {
        self.0.fill(bytemuck::cast([empty; LANES]));
    }

    /// The values of a superblock's 16 blocks.
    #[inline(always)]
    pub(crate) fn load<L: Lanes>(&self, lanes: L, superblock: usize) -> Floats<L> {
        lanes.load(&self.0[superblock % SUPERBLOCKS])
    }

    /// Sets a block's value from its `nearness`, given which of its pixels are on the plane.
    #[inline(always)]
    pub(crate) fn update<L: Lanes>(
        &mut self,
        [superblock, block]: [usize; 2],
        nearness: Floats<L>,
        own: Mask<L>,
    ) {
        let farthest = nearness.when(own, f32::INFINITY).least();
        self.0[superblock % SUPERBLOCKS].0[block % LANES] = bytemuck::cast(farthest);
    }

    /// Whether every one of `pixels` whose block has samples under `rect` is strictly nearer than
    /// `nearness`.
    #[inline(always)]
    pub(super) fn hides<L: Lanes>(
        &mut self,
        lanes: L,
        samples: &TileSamples,
        pixels: &TileBuffer,
        rect: [f32; 4],
        nearness: f32,
    ) -> bool {
        for index in set_bits(samples.meeting(lanes, rect)) {
            let (superblock, open) =
                (samples.superblock(index), self.load(lanes, index).le(nearness));
            for block in set_bits(superblock.blocks.meeting(lanes, rect) & open.bits()) {
                let [column, row] = TileSamples::place_of(index, block);
                let drawn = lanes.load(&pixels[row * STRIDE + column]);
                let own = lanes.load(&superblock.samples[block][0]).is_number();
                if (drawn.le(nearness) & own).any() {
                    return false;
                }
                self.update([index, block], drawn, own);
            }
        }
        true
    }
}

/// The lanes in which one of the `blocks` of a cell has a pixel of `rect` at `nearness` or behind it.
/// A far-off cluster is smaller than a cell, so the cell's other pixels must not count.
#[inline(always)]
fn not_nearer<L: Lanes>(
    blocks: [Floats<L>; 4],
    nearness: f32,
    rect: Rect,
    cell: [usize; 2],
) -> Mask<L> {
    let lanes = blocks[0].lanes;
    let [columns, rows] = each!(axis in [(0, BLOCK_X, rect.left, rect.right), (1, BLOCK_Y, rect.top, rect.bottom)] => {
        let (axis, pattern, start, end) = axis;
        each!(block in [0, 1] => {
            let (at, first) = (lanes.load_ints(&pattern), (cell[axis] * CELL + block * BLOCK) as i32);
            at.gt(start as i32 - 1 - first) & lanes.splat_int(end as i32 - first).gt(at)
        })
    });
    let [a, b, c, d] =
        each!(k in [0, 1, 2, 3] => blocks[k].le(nearness) & columns[k % 2] & rows[k / 2]);
    (a | b) | (c | d)
}

/// The least nearness in each lane of a cell's blocks.
#[inline(always)]
fn farthest<L: Lanes>([a, b, c, d]: [Floats<L>; 4]) -> Floats<L> {
    a.min(b).min(c.min(d))
}
