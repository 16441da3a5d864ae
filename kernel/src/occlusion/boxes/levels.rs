//! The farthest depth in each cell of a plane, and in ever larger squares of cells.
//!
//! The finest level decides, and the coarser ones only find its answer sooner. Each is a quarter as
//! wide as the one below, so a rectangle is at most one vector wide in the level where its search
//! starts, and the search goes down only where a square reaches the box. This is the hierarchical
//! Z-buffer of Greene, Kass and Miller (1993).

use super::reduce::Image;
use crate::lanes::{LANES, Lanes, Simd, each, first_lanes, set_bits, stage};
use crate::pool::Pool;
use crate::{Error, Result, Size};

/// The pixels across and down a cell, and the cells across and down one of the next level.
pub(crate) const CELL: usize = 4;

/// The levels of one plane, finest first. The last fits a vector's width each way.
#[derive(Default)]
pub(super) struct Levels(Vec<Level>);

/// The farthest depth of each cell.
#[derive(Default)]
pub(crate) struct Level {
    /// Rows of whole vectors, and one more vector, so that any cell can start a load.
    pub cells: Vec<f32>,
    pub stride: usize,
    pub width: usize,
    pub height: usize,
}

/// The first and the last cell across, and down.
type Window = [[usize; 2]; 2];

impl Levels {
    /// Makes room for a plane of `size` pixels, and returns the finest level.
    pub(super) fn fit(&mut self, size: Size) -> Result<&mut Level> {
        let (mut sides, mut count) = ([size.width as usize, size.height as usize], 0);
        while count == 0 || sides.iter().any(|&side| side > LANES) {
            sides = sides.map(|side| side.div_ceil(CELL));
            self.0.resize_with(self.0.len().max(count + 1), Level::default);
            let Level { cells, stride, width, height } = &mut self.0[count];
            ([*width, *height], *stride) = (sides, sides[0].next_multiple_of(LANES));
            let len = *stride * *height + LANES;
            cells
                .try_reserve(len.saturating_sub(cells.len()))
                .map_err(|_| Error::OutOfMemory(size))?;
            cells.resize(len, 0.0);
            count += 1;
        }
        self.0.truncate(count);
        Ok(&mut self.0[0])
    }

    pub(super) fn finest(&self) -> &Level {
        &self.0[0]
    }

    /// Makes the other levels from the finest.
    pub(super) fn reduce(&mut self, simd: Simd, pool: &mut Pool) {
        for next in 1..self.0.len() {
            let (finer, coarser) = self.0.split_at_mut(next);
            Image::of_level(&finer[next - 1]).reduce(simd, pool, &mut coarser[0]);
        }
    }

    /// Whether any finest cell in `window` is at `depth` or beyond.
    #[inline(always)]
    pub(super) fn reaches<L: Lanes>(&self, lanes: L, window: Window, depth: f32) -> bool {
        let fits =
            |[[left, right], [top, bottom]]: Window| (right - left).max(bottom - top) < LANES;
        if fits(window) {
            let [across, [top, bottom]] = window;
            return (top..bottom + 1).any(
                #[inline(always)]
                |row| self.0[0].reaching(lanes, across, row, depth) != 0,
            );
        }
        let level = (1..self.0.len()).find(|&level| fits(coarsened(window, level))).unwrap_or(0);
        self.descend(lanes, level, coarsened(window, level), window, depth)
    }

    /// The same, for the cells of `whole` that are under `part` of a level.
    fn descend<L: Lanes>(
        &self,
        lanes: L,
        level: usize,
        part: Window,
        whole: Window,
        depth: f32,
    ) -> bool {
        stage!(lanes, Descend: {
            let [across, [top, bottom]] = part;
            for row in top..bottom + 1 {
                for lane in set_bits(self.0[level].reaching(lanes, across, row, depth)) {
                    let Some(finer) = level.checked_sub(1) else { return true };
                    let (limits, cell) = (coarsened(whole, finer), [across[0] + lane, row]);
                    let children = each!(axis in [0, 1] => {
                        let ([first, last], start) = (limits[axis], CELL * cell[axis]);
                        [first.max(start), last.min(start + CELL - 1)]
                    });
                    if self.descend(lanes, finer, children, whole, depth) {
                        return true;
                    }
                }
            }
            false
        })
    }
}

impl Level {
    /// The cells of a row, from the first to the last, that are at `depth` or beyond.
    #[inline(always)]
    fn reaching<L: Lanes>(
        &self,
        lanes: L,
        [first, last]: [usize; 2],
        row: usize,
        depth: f32,
    ) -> u16 {
        let cells = lanes.load_first(&self.cells[row * self.stride + first..]);
        cells.ge(depth).bits() & first_lanes(last - first + 1)
    }
}

/// The cells of a coarser `level` that are over a window of the finest.
#[inline(always)]
fn coarsened(window: Window, level: usize) -> Window {
    each!(axis in [0, 1] => each!(end in [0, 1] => window[axis][end] >> (level as u32 * CELL.ilog2())))
}
