//! The pixels of one tile while it is drawn. They stay in the core's own cache.
//!
//! A *block* of 4 x 4 pixels is one vector. A *cell* is 2 x 2 blocks, and knows a nearness that
//! none of its pixels is behind, so that what is hidden can be skipped. A *patch* is two cells side
//! by side: only patches that something was drawn near are read out and cleared.

use super::bin::Rect;
use super::paint::Planes;
use crate::EMPTY_DEPTH;
use crate::lanes::{Floats, LANES, Lanes, Line, each, first_lanes, set_bits};
use crate::setup::Screen;

pub(super) const TILE_WIDTH: usize = 256;
pub(super) const TILE_HEIGHT: usize = 128;
pub(super) const BLOCK: usize = 4;
pub(super) const CELL: usize = 8;
pub(super) const PATCH_WIDTH: usize = 16;

/// Blocks from one row to the next. It is not a power of two, or a column of blocks would crowd
/// into one set of the cache.
pub(super) const STRIDE: usize = TILE_WIDTH / BLOCK + 3;

/// A value for every pixel of a tile, block by block.
pub(super) type Plane = [Line; STRIDE * TILE_HEIGHT / BLOCK + 9];

/// Each pixel's column and row within a block.
pub(super) const BLOCK_X: [i32; LANES] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
pub(super) const BLOCK_Y: [i32; LANES] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];

/// The blocks of a cell, counted from its first.
pub(super) const CELL_BLOCKS: [usize; 4] = [0, 1, STRIDE, STRIDE + 1];

pub(super) struct Tile {
    /// Where it is on the screen.
    pub rect: Rect,
    /// The nearness of a pixel that nothing covers. Between tiles, every pixel has it.
    pub empty: f32,
    pub nearness: Plane,
    /// The planes that `paint` names. They hold anything where nearness is empty.
    pub planes: Vec<Plane>,
    /// The screen's x of the pixel centres in each column of blocks, and y in each row.
    pub center_x: [Line; TILE_WIDTH / BLOCK],
    pub center_y: [Line; TILE_HEIGHT / BLOCK],
    /// For each cell, a nearness that none of its pixels is behind. Rows end in padding, so that
    /// a vector can be read from any cell.
    pub horizon: [[f32; TILE_WIDTH / CELL + LANES]; TILE_HEIGHT / CELL],
    /// For each row of patches, a bit for each that may have been drawn in.
    pub touched: [u16; TILE_HEIGHT / CELL],
    /// Whether two triangles were equally near in a pixel, with no ranks to choose between them.
    pub has_tie: bool,
}

const _: () = assert!(TILE_WIDTH / PATCH_WIDTH <= 16 && TILE_WIDTH <= 256);

impl Tile {
    pub(super) fn new() -> Box<Self> {
        let blank = Line::default();
        Box::new(Self {
            rect: Rect::default(),
            empty: 0.0,
            nearness: [blank; _],
            planes: Vec::new(),
            center_x: [blank; _],
            center_y: [blank; _],
            horizon: [[0.0; _]; _],
            touched: [0; _],
            has_tie: false,
        })
    }

    /// Gets ready for a frame.
    pub(super) fn prepare(&mut self, screen: &Screen, planes: Planes) {
        let empty = screen.invert(EMPTY_DEPTH);
        if self.empty != empty {
            self.empty = empty;
            self.nearness.fill(bytemuck::cast([empty; LANES]));
            self.horizon.as_flattened_mut().fill(empty);
        }
        if self.planes.len() < planes.end() {
            self.planes.resize(planes.end(), [Line::default(); _]);
        }
    }

    /// Moves the tile, which is clear, to `rect`.
    #[inline(always)]
    pub(super) fn move_to<L: Lanes>(&mut self, lanes: L, rect: Rect) {
        self.rect = rect;
        let across = (&mut self.center_x[..], BLOCK_X, rect.left..rect.right);
        let down = (&mut self.center_y[..], BLOCK_Y, rect.top..rect.bottom);
        for (centers, pattern, pixels) in [across, down] {
            let mut center = (lanes.load_ints(&pattern) + pixels.start as i32).to_floats() + 0.5;
            for line in &mut centers[..pixels.len().next_multiple_of(PATCH_WIDTH) / BLOCK] {
                *line = center.store();
                center = center + BLOCK as f32;
            }
        }
    }

    /// Notes that `rect`, which is within the tile and not empty, may be drawn in.
    #[inline(always)]
    pub(super) fn touch(&mut self, rect: Rect) {
        let (left, right) = (rect.left as usize, rect.right as usize);
        let patches = first_lanes(right.div_ceil(PATCH_WIDTH)) & !first_lanes(left / PATCH_WIDTH);
        let rows = rect.top as u16 / CELL as u16..(rect.bottom as u16).div_ceil(CELL as u16);
        // A loop over all rows becomes a few vector instructions, with no branch to mispredict.
        for (row, touched) in (0..).zip(&mut self.touched) {
            *touched |= if rows.contains(&row) { patches } else { 0 };
        }
    }

    /// Whether every pixel of `rect`, which is within the tile, is strictly nearer than `nearness`.
    ///
    /// Small triangles do not raise the horizon as they are drawn. It is brought up to date here,
    /// and only where it stands in the way of an answer.
    #[inline(always)]
    pub(super) fn hides<L: Lanes>(&mut self, lanes: L, rect: Rect, nearness: f32) -> bool {
        // Most of what can be seen shows in its middle.
        let middle = each!(sum in [rect.left + rect.right, rect.top + rect.bottom] => (sum as usize - 1) / (2 * BLOCK));
        if lanes.load(&self.nearness[middle[1] * STRIDE + middle[0]]).le(nearness).any() {
            return false;
        }
        let (left, right) = (rect.left as usize / CELL, (rect.right as usize).div_ceil(CELL));
        for row in rect.top as usize / CELL..(rect.bottom as usize).div_ceil(CELL) {
            for first in (left..right).step_by(LANES) {
                let open = lanes.load_first(&self.horizon[row][first..]).le(nearness).bits();
                for lane in set_bits(open & first_lanes(right - first)) {
                    let block = cell_block(first + lane, row);
                    let blocks = each!(k in [0, 1, 2, 3] => lanes.load(&self.nearness[block + CELL_BLOCKS[k]]));
                    let farthest = farthest(blocks);
                    if farthest.le(nearness).any() {
                        return false;
                    }
                    self.horizon[row][first + lane] = farthest.least();
                }
            }
        }
        true
    }

    /// Empties the patches that were touched.
    #[inline(always)]
    pub(super) fn clear<L: Lanes>(&mut self, lanes: L) {
        for row in 0..self.touched.len() {
            self.clear_row(lanes, row);
        }
    }

    /// Empties the patches that were touched in one row of them.
    #[inline(always)]
    pub(super) fn clear_row<L: Lanes>(&mut self, lanes: L, row: usize) {
        let empty = lanes.splat(self.empty).store();
        for patch in set_bits(std::mem::take(&mut self.touched[row])) {
            let block = cell_block(2 * patch, row);
            self.nearness[block..][..4].fill(empty);
            self.nearness[block + STRIDE..][..4].fill(empty);
        }
        self.horizon[row].fill(self.empty);
    }
}

/// The index of a cell's first block.
#[inline(always)]
pub(super) fn cell_block(column: usize, row: usize) -> usize {
    2 * (row * STRIDE + column)
}

/// The least nearness in each lane of a cell's blocks.
#[inline(always)]
pub(super) fn farthest<L: Lanes>([a, b, c, d]: [Floats<L>; 4]) -> Floats<L> {
    a.min(b).min(c.min(d))
}
