//! The pixels of one tile while it is drawn. They stay in the core's own cache.
//!
//! A *block* of 4 x 4 pixels is one vector. A *cell* is 2 x 2 blocks, and knows a nearness that
//! none of its pixels is behind, so that what is hidden can be skipped. A *patch* is four blocks
//! side by side: only patches that were drawn in are read out and cleared.

pub(crate) mod grid;
mod order;
pub(crate) mod rect;
pub(crate) mod regions;
pub(crate) mod worker;

use std::ops::Range;

use self::rect::Rect;
use super::shade::channels::Channels;
use crate::EMPTY_DEPTH;
use crate::lanes::{Floats, LANES, Lanes, Line, each, first_lanes, set_bits};
use crate::rule::Screen;

pub(crate) const TILE_WIDTH: usize = 256;
pub(crate) const TILE_HEIGHT: usize = 128;
pub(crate) const BLOCK: usize = 4;
pub(crate) const CELL: usize = 8;
/// The blocks of a patch.
pub(crate) const PATCH: usize = 4;

/// Blocks from one row to the next. It is not a power of two, or a column of blocks would crowd
/// into one set of the cache.
pub(crate) const STRIDE: usize = TILE_WIDTH / BLOCK + PATCH;

/// The extra blocks keep the same block of different channels in different sets, too.
const BLOCKS: usize = STRIDE * TILE_HEIGHT / BLOCK + 3 * PATCH;

/// A value for every pixel of a tile, block by block.
pub(crate) type TileBuffer = [Line; BLOCKS];

/// A place in a channel that is no pixel's.
pub(crate) const SPARE_PIXEL: usize = BLOCKS * LANES - 1;

/// Each pixel's column and row within a block.
pub(crate) const BLOCK_X: [i32; LANES] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
pub(crate) const BLOCK_Y: [i32; LANES] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];

/// The blocks of a cell, counted from its first.
pub(crate) const CELL_BLOCKS: [usize; 4] = [0, 1, STRIDE, STRIDE + 1];

pub(crate) struct Tile {
    /// Where it is on the screen.
    pub rect: Rect,
    /// The nearness of a pixel that nothing covers. Between tiles, every pixel has it.
    pub empty: f32,
    pub nearness: TileBuffer,
    /// The channels that `attributes` names. They hold anything where nearness is empty.
    pub channels: Vec<TileBuffer>,
    /// The screen's x of the pixel centres in each column of blocks, and y in each row.
    pub center_x: [Line; TILE_WIDTH / BLOCK],
    pub center_y: [Line; TILE_HEIGHT / BLOCK],
    /// For each cell, a nearness that none of its pixels is behind. Rows end in padding, so that
    /// a vector can be read from any cell.
    pub hi_z: [[f32; TILE_WIDTH / CELL + LANES]; TILE_HEIGHT / CELL],
    /// Whether each patch was drawn in.
    pub touched: [bool; BLOCKS / PATCH],
    /// Whether two triangles were equally near in a pixel, with no ranks to choose between them.
    pub has_tie: bool,
}

/// The parts of a tile that drawing changes.
pub(crate) struct Framebuffer<'a> {
    pub nearness: &'a mut TileBuffer,
    pub channels: &'a mut [TileBuffer],
    pub touched: &'a mut [bool; BLOCKS / PATCH],
    pub has_tie: &'a mut bool,
}

impl Tile {
    pub(crate) fn new() -> Box<Self> {
        let blank = Line::default();
        Box::new(Self {
            rect: Rect::default(),
            empty: 0.0,
            nearness: [blank; _],
            channels: Vec::new(),
            center_x: [blank; _],
            center_y: [blank; _],
            hi_z: [[0.0; _]; _],
            touched: [false; _],
            has_tie: false,
        })
    }

    /// Gets ready for a frame.
    pub(crate) fn prepare(&mut self, screen: &Screen, channels: Channels) {
        let empty = screen.invert(EMPTY_DEPTH);
        if self.empty != empty {
            self.empty = empty;
            self.nearness.fill(bytemuck::cast([empty; LANES]));
            self.hi_z.as_flattened_mut().fill(empty);
        }
        if self.channels.len() < channels.end() {
            self.channels.resize(channels.end(), [Line::default(); _]);
        }
    }

    /// Moves the tile, which is clear, to `rect`.
    #[inline(always)]
    pub(crate) fn move_to<L: Lanes>(&mut self, lanes: L, rect: Rect) {
        self.rect = rect;
        let across = (&mut self.center_x[..], BLOCK_X, rect.left..rect.right);
        let down = (&mut self.center_y[..], BLOCK_Y, rect.top..rect.bottom);
        for (centers, pattern, pixels) in [across, down] {
            let mut center = (lanes.load_ints(&pattern) + pixels.start as i32).to_floats() + 0.5;
            for line in &mut centers[..pixels.len().next_multiple_of(PATCH * BLOCK) / BLOCK] {
                *line = center.store();
                center = center + BLOCK as f32;
            }
        }
    }

    /// The tile to draw on, and `center_x` and `center_y`.
    #[inline(always)]
    pub(crate) fn framebuffer(&mut self) -> (Framebuffer<'_>, [&[Line]; 2]) {
        let Self { nearness, channels, touched, has_tie, center_x, center_y, .. } = self;
        (Framebuffer { nearness, channels, touched, has_tie }, [center_x, center_y])
    }

    /// Whether every pixel of `rect`, which is within the tile, is strictly nearer than `nearness`.
    ///
    /// Small triangles do not raise the hi_z as they are drawn. It is brought up to date here,
    /// and only where it stands in the way of an answer.
    #[inline(always)]
    pub(crate) fn hides<L: Lanes>(&mut self, lanes: L, rect: Rect, nearness: f32) -> bool {
        // Most of what can be seen shows in its middle.
        let sums = [rect.left + rect.right, rect.top + rect.bottom];
        let middle = each!(axis in [0, 1] => (sums[axis] as usize - 1) / (2 * BLOCK));
        if lanes.load(&self.nearness[middle[1] * STRIDE + middle[0]]).le(nearness).any() {
            return false;
        }
        let (left, right) = (rect.left as usize / CELL, (rect.right as usize).div_ceil(CELL));
        for row in rect.top as usize / CELL..(rect.bottom as usize).div_ceil(CELL) {
            for first in (left..right).step_by(LANES) {
                let open = lanes.load_first(&self.hi_z[row][first..]).le(nearness).bits();
                for lane in set_bits(open & first_lanes(right - first)) {
                    let block = cell_block(first + lane, row);
                    let blocks = each!(k in [0, 1, 2, 3] => {
                        lanes.load(&self.nearness[block + CELL_BLOCKS[k]])
                    });
                    let farthest = farthest(blocks);
                    if farthest.le(nearness).any() {
                        return false;
                    }
                    self.hi_z[row][first + lane] = farthest.least();
                }
            }
        }
        true
    }

    /// The rows of blocks that the tile has where it now is.
    #[inline(always)]
    pub(crate) fn rows(&self) -> Range<usize> {
        0..(self.rect.height() as usize).next_multiple_of(CELL) / BLOCK
    }

    /// A bit for each patch in a row of blocks that was drawn in.
    #[inline(always)]
    pub(crate) fn touched_in<L: Lanes>(&self, lanes: L, row: usize) -> u16 {
        let mut patches = [0; LANES];
        for (patch, &touched) in
            patches.iter_mut().zip(&self.touched[row * STRIDE / PATCH..][..LANES])
        {
            *patch = touched.into();
        }
        lanes.load_ints(&patches).gt(0).bits()
    }

    /// Empties a row of blocks, given its `touched` patches.
    #[inline(always)]
    pub(crate) fn clear_row<L: Lanes>(&mut self, lanes: L, row: usize, touched: u16) {
        let empty = lanes.splat(self.empty).store();
        for patch in set_bits(touched) {
            self.nearness[row * STRIDE + patch * PATCH..][..PATCH].fill(empty);
        }
        self.touched[row * STRIDE / PATCH..][..LANES].fill(false);
        self.hi_z[row / 2][..TILE_WIDTH / CELL].fill(self.empty);
    }
}

// A row's patches fit the lanes, and a pixel's column fits a byte.
const _: () = assert!(TILE_WIDTH == LANES * PATCH * BLOCK);

#[inline(always)]
pub(crate) fn words(channel: &mut TileBuffer) -> &mut [i32; BLOCKS * LANES] {
    bytemuck::cast_mut(channel)
}

/// The index of a cell's first block.
#[inline(always)]
pub(crate) fn cell_block(column: usize, row: usize) -> usize {
    2 * (row * STRIDE + column)
}

/// The least nearness in each lane of a cell's blocks.
#[inline(always)]
pub(crate) fn farthest<L: Lanes>([a, b, c, d]: [Floats<L>; 4]) -> Floats<L> {
    a.min(b).min(c.min(d))
}
