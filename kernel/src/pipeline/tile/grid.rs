//! Cuts a target into tiles.

use std::ops::Range;

use super::layout::{CELL, TILE_HEIGHT, TILE_WIDTH};
use super::rect::Rect;
use crate::Size;

/// With several threads, tiles are made smaller until each thread has about this many.
const TILES_PER_THREAD: usize = 12;

/// Below this size, a cluster would be transformed by too many tiles.
const LEAST_SIDE: u32 = 64;

/// The tiles of a target, numbered row by row.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub size: Size,
    /// The threads that it is made for.
    pub threads: usize,
    pub columns: u32,
    rows: u32,
    /// The logarithms of a tile's width and height.
    shifts: [u32; 2],
}

impl Grid {
    /// With `is_eager`, tiles may be as small as a cell.
    pub(crate) fn new(size: Size, threads: usize, is_eager: bool) -> Self {
        let least_side = if is_eager { CELL as u32 } else { LEAST_SIDE };
        let (mut width, mut height) = (TILE_WIDTH as u32, TILE_HEIGHT as u32);
        loop {
            let grid = Self::with_tiles(size, threads, Size::new(width, height));
            if threads == 1 || grid.len() >= threads * TILES_PER_THREAD || width == least_side {
                return grid;
            }
            *(if width > height { &mut width } else { &mut height }) /= 2;
        }
    }

    /// The sides of a `tile` must be powers of two.
    pub(crate) fn with_tiles(size: Size, threads: usize, Size { width, height }: Size) -> Self {
        let (columns, rows) = (size.width.div_ceil(width), size.height.div_ceil(height));
        Self { size, threads, columns, rows, shifts: [width.ilog2(), height.ilog2()] }
    }

    pub(crate) fn len(&self) -> usize {
        (self.columns * self.rows) as usize
    }

    /// The columns and rows of the tiles under a rectangle that is not empty.
    #[inline(always)]
    pub(crate) fn tiles_under(&self, rect: Rect) -> (Range<u32>, Range<u32>) {
        let [x, y] = self.shifts;
        (rect.left >> x..((rect.right - 1) >> x) + 1, rect.top >> y..((rect.bottom - 1) >> y) + 1)
    }

    pub(super) fn rect(&self, tile: u32) -> Rect {
        let [x, y] = self.shifts;
        let (left, top) = ((tile % self.columns) << x, (tile / self.columns) << y);
        let right = (left + (1 << x)).min(self.size.width);
        Rect { left, top, right, bottom: (top + (1 << y)).min(self.size.height) }
    }
}
