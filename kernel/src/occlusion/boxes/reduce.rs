//! From depths to the farthest in each cell.

use super::levels::{CELL, Level};
use super::plane::Plane;
use crate::lanes::{Floats, LANES, Lanes, Simd, each, prefetch, set_bits, with_lanes};
use crate::pipeline::geometry::transform::depth_scale;
use crate::pool::Pool;
use crate::rule::{LENS_TILE, LensPlane, SUPERBLOCKS, TileSamples};
use crate::{EMPTY_DEPTH, Size};

/// A thread takes about so many values at a time.
const VALUES_PER_JOB: usize = 1 << 17;

/// Rows of depths.
#[derive(Clone, Copy)]
pub(super) struct Image<'a> {
    values: &'a [f32],
    width: usize,
    height: usize,
    stride: usize,
    /// The value that stands for [`EMPTY_DEPTH`].
    empty: f32,
}

impl<'a> Image<'a> {
    pub(super) fn new(values: &'a [f32], size: Size, empty: f32) -> Self {
        let (width, height) = (size.width as usize, size.height as usize);
        Self { values, width, height, stride: width, empty }
    }

    pub(super) fn of_level(&Level { ref cells, stride, width, height }: &'a Level) -> Self {
        Self { values: cells, width, height, stride, empty: EMPTY_DEPTH }
    }

    /// Gives each cell of `level` the farthest of the 4 x 4 depths under it.
    pub(super) fn reduce(self, simd: Simd, pool: &mut Pool, level: &mut Level) {
        let rows = pool.grain(VALUES_PER_JOB).div_ceil(CELL * self.width);
        let (stride, len) = (level.stride, level.stride * level.height);
        pool.for_each(level.cells[..len].chunks_mut(rows * stride).enumerate(), |(job, cells)| {
            with_lanes!(simd, lanes => ReduceDepth: {
                for (row, cells) in cells.chunks_mut(stride).enumerate() {
                    self.reduce_row(lanes, job * rows + row, cells);
                }
            });
        });
    }

    /// Gives each cell of `level` the farthest of the pixels whose samples are in it, measured along
    /// the plane's axis. The samples are those of `lens`, or else the pixels' centres.
    #[inline(always)]
    pub(super) fn scatter<L: Lanes>(
        self,
        lanes: L,
        plane: &Plane,
        lens: Option<&LensPlane>,
        level: &mut Level,
    ) {
        level.cells.fill(f32::NEG_INFINITY);
        let Some(lens) = lens else {
            let offsets = [lanes.indices() & 3, lanes.indices() >> 2];
            for top in (0..self.height).step_by(4) {
                for left in (0..self.width).step_by(4) {
                    let ends = [(left, self.width), (top, self.height)];
                    let samples = each!(axis in [0, 1] => {
                        let pixels = (offsets[axis] + ends[axis].0 as i32).to_floats();
                        pixels.min(ends[axis].1 as f32 - 1.0) + 0.5
                    });
                    self.scatter_block(plane, [left, top], samples, level);
                }
            }
            return;
        };
        let (across, down) = (LENS_TILE.width as usize, LENS_TILE.height as usize);
        let columns = self.width.div_ceil(across);
        for (index, tile) in lens.tiles.iter().enumerate() {
            let Some(tile) = tile else { continue };
            for block in 0..SUPERBLOCKS * LANES {
                let [column, row] = TileSamples::place_of(block / LANES, block % LANES);
                let Some([x, y]) = tile.of_block(column, row) else { continue };
                let corner =
                    [index % columns * across + 4 * column, index / columns * down + 4 * row];
                self.scatter_block(plane, corner, [lanes.load(x), lanes.load(y)], level);
            }
        }
    }

    /// The same for the 4 x 4 pixels at a corner. One whose sample is NaN is on another plane.
    #[inline(always)]
    fn scatter_block<L: Lanes>(
        self,
        plane: &Plane,
        [left, top]: [usize; 2],
        samples: [Floats<L>; 2],
        level: &mut Level,
    ) {
        let lanes = samples[0].lanes;
        let quads = each!(line in [0, 1, 2, 3] => {
            let row = &self.values[(top + line).min(self.height - 1) * self.stride..][..self.width];
            let whole = row.get(left..).and_then(<[f32]>::first_chunk::<4>).copied();
            bytemuck::cast(whole.unwrap_or_else(|| each!(at in [0, 1, 2, 3] => row[(left + at).min(self.width - 1)])))
        });
        let depths = self.with_default_empty(lanes.load(&lanes.join_quads(|lane| quads[lane / 4])));
        let depths =
            depths / depth_scale(&plane.uniforms, samples).when(depths.lt(EMPTY_DEPTH), 1.0);
        let cells = plane.cells(1, samples[1]) * level.stride as i32 + plane.cells(0, samples[0]);
        let (depths, cells): ([f32; LANES], [u32; LANES]) = (depths.store(), cells.store());
        for lane in set_bits(samples[0].is_number().bits()) {
            let cell = &mut level.cells[cells[lane] as usize];
            *cell = if *cell > depths[lane] { *cell } else { depths[lane] };
        }
    }

    /// Fills one row of cells. Past its edges the image repeats its last row and column.
    #[inline(always)]
    fn reduce_row<L: Lanes>(self, lanes: L, row: usize, cells: &mut [f32]) {
        const SPAN: usize = CELL * LANES;
        let rows = each!(line in [0, 1, 2, 3] => {
            let start = (CELL * row + line).min(self.height - 1) * self.stride;
            self.values[start..][..self.width].as_chunks::<SPAN>()
        });
        let (cells, whole) = (cells.as_chunks_mut::<LANES>().0, self.width / SPAN);
        for (span, cells) in cells[..whole].iter_mut().enumerate() {
            let below = CELL * (row + 1) * self.stride + span * SPAN;
            each!(line in [0, 1, 2, 3] => prefetch::<SPAN, _>(self.values, below + line * self.stride));
            *cells =
                self.farthest(lanes, each!(line in [0, 1, 2, 3] => &rows[line].0[span])).store();
        }
        if let Some(cells) = cells.get_mut(whole) {
            let [a, b, c, d] = each!(line in [0, 1, 2, 3] => {
                let rest = rows[line].1;
                let mut padded = [rest[rest.len() - 1]; SPAN];
                padded[..rest.len()].copy_from_slice(rest);
                padded
            });
            *cells = self.farthest(lanes, [&a, &b, &c, &d]).store();
        }
    }

    /// The farthest depth of each of 16 cells that lie side by side.
    #[inline(always)]
    fn farthest<L: Lanes>(self, lanes: L, rows: [&[f32; CELL * LANES]; CELL]) -> Floats<L> {
        let columns = each!(part in [0, 1, 2, 3] => {
            let [a, b, c, d] = each!(line in [0, 1, 2, 3] => {
                self.with_default_empty(lanes.load_first(&rows[line][LANES * part..]))
            });
            a.max(b).max(c.max(d)).store::<L::Raw>()
        });
        // The two transposes put the four columns of each cell into the same lane of four vectors.
        let [a, b, c, d] = lanes.transpose_within_quads(lanes.transpose_across_quads(columns));
        lanes.load(&a).max(lanes.load(&b)).max(lanes.load(&c).max(lanes.load(&d)))
    }

    /// Makes what is empty, NaN or infinite [`EMPTY_DEPTH`].
    #[inline(always)]
    fn with_default_empty<L: Lanes>(self, depths: Floats<L>) -> Floats<L> {
        depths.lanes.splat(EMPTY_DEPTH).when(depths.eq(self.empty), depths.min(EMPTY_DEPTH))
    }
}
