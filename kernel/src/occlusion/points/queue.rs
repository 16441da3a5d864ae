//! Tests triangles against the points under them.
//!
//! How many bands a triangle meets, how long each run is, and whether it hides a point are all hard
//! to predict, and a wrong guess costs more than a test. So the work is listed in three passes, each
//! a flat loop that writes an entry and counts it only if it is needed: the runs under triangles,
//! the vectors in those runs, and the vectors in which a point may be hidden.

use super::grid::Grid;
use super::rule::{Occluder, Sample};
use crate::lanes::{Floats, LANES, Lanes, Line, each, set_bits, stage, three};
use crate::pipeline::geometry::transform::range;
use crate::reference::occlusion::Cutouts;

/// The vectors of triangles that can wait.
const BATCHES: usize = 16;

/// The entries of each list, which then stay in the first cache.
const ENTRIES: usize = 512;

/// Sixteen [`Occluder`]s: the x, the y and the nearness of each corner.
#[derive(Clone, Copy, Default)]
pub(super) struct Occluders(pub [[Line; 3]; 3]);

/// Sixteen sorted points, and the triangle to test them against.
#[derive(Clone, Copy, Default)]
struct Test {
    first: u32,
    /// Its batch and lane.
    slot: u8,
    /// The points that it may hide, once that is known.
    hits: u16,
}

/// The samples of the grid, and the alpha of the object that is drawn on to them.
pub(super) struct Targets<'a> {
    pub samples: &'a mut [Sample],
    pub cutouts: Option<Cutouts<'a>>,
}

pub(super) struct Queue {
    occluders: [Occluders; BATCHES],
    /// How many cells wide each is.
    widths: [[u32; LANES]; BATCHES],
    /// The mesh's index of each.
    sources: [[u32; LANES]; BATCHES],
    batches: usize,
    /// The slot of each run, and its first cell.
    runs: [[u32; ENTRIES + LANES]; 2],
    run_count: usize,
    tests: [Test; ENTRIES],
}

impl Default for Queue {
    fn default() -> Self {
        let (occluders, widths, sources) = Default::default();
        let (runs, tests) = ([[0; ENTRIES + LANES]; 2], [Test::default(); ENTRIES]);
        Self { occluders, widths, sources, batches: 0, runs, run_count: 0, tests }
    }
}

impl Queue {
    /// Adds those of 16 triangles that are `present`.
    #[inline(always)]
    pub(super) fn push<L: Lanes>(
        &mut self,
        lanes: L,
        occluders: Occluders,
        sources: &[u32],
        present: u16,
        grid: &mut Grid,
        targets: &mut Targets,
    ) {
        if self.batches == BATCHES {
            self.finish(lanes, grid, targets);
        }
        let [x, y] =
            each!(axis in [0, 1] => range(three!(at => lanes.load(&occluders.0[axis][at]))));
        let is_across = x[1].ge(grid.low[0]) & x[0].le(grid.high[0]);
        let mut rest = present & (is_across & y[1].ge(grid.low[1]) & y[0].le(grid.high[1])).bits();
        let mut cells = grid.under([x[0], y[0]], [x[1], y[1]]);
        let (batch, slots) = (self.batches, lanes.indices() + (LANES * self.batches) as i32);
        (self.occluders[batch], self.widths[batch]) = (occluders, cells.width.store());
        self.sources[batch].copy_from_slice(sources);
        self.batches += 1;

        while rest != 0 {
            if self.run_count > ENTRIES {
                self.test_runs(lanes, grid, targets);
            }
            slots.compress(rest, &mut self.runs[0][self.run_count..]);
            cells.first.compress(rest, &mut self.runs[1][self.run_count..]);
            self.run_count += rest.count_ones() as usize;
            (cells.first, cells.bands) = (cells.first + grid.stride() as i32, cells.bands - 1);
            rest &= cells.bands.gt(0).bits();
        }
    }

    /// Hides all that the triangles so far hide.
    #[inline(always)]
    pub(super) fn finish<L: Lanes>(&mut self, lanes: L, grid: &mut Grid, targets: &mut Targets) {
        self.test_runs(lanes, grid, targets);
        self.batches = 0;
    }

    fn test_runs<L: Lanes>(&mut self, lanes: L, grid: &mut Grid, targets: &mut Targets) {
        let (mut count, runs) = (0, std::mem::take(&mut self.run_count).min(ENTRIES + LANES));
        for run in 0..runs {
            let (slot, cell) = (self.runs[0][run] as u8, self.runs[1][run] as usize);
            let width = self.widths.as_flattened()[usize::from(slot)];
            // The lanes past a run's end hold other points, which it is no harm to test.
            let std::ops::Range { mut start, end } = grid.run(cell, width as usize);
            loop {
                if count > ENTRIES - 2 {
                    self.test(lanes, std::mem::take(&mut count), grid, targets);
                }
                self.tests[count] = Test { first: start as u32, slot, hits: 0 };
                self.tests[count + 1] = Test { first: (start + LANES) as u32, slot, hits: 0 };
                count += (end - start).div_ceil(LANES).min(2);
                start += 2 * LANES;
                if start >= end {
                    break;
                }
            }
        }
        self.test(lanes, count, grid, targets);
    }

    /// Carries out the first `count` tests.
    fn test<L: Lanes>(&mut self, lanes: L, count: usize, grid: &mut Grid, targets: &mut Targets) {
        stage!(lanes, HidePoints: {
            let (tests, occluders, mut kept) = (&mut self.tests, &self.occluders, 0);
            let points = grid.points();
            for next in 0..count.min(ENTRIES) {
                let test = tests[next];
                let hits = may_hide(&get(occluders, test.slot), points.load(lanes, test.first as usize));
                tests[kept % ENTRIES] = Test { hits, ..test };
                kept += usize::from(hits != 0);
            }
            for test in &tests[..kept] {
                let occluder = get(occluders, test.slot);
                for lane in set_bits(test.hits) {
                    grid.hide_if(test.first as usize + lane, targets.samples, |sample| {
                        let source = || self.sources.as_flattened()[usize::from(test.slot)] as usize;
                        occluder.hides(sample)
                            && targets.cutouts.as_ref().is_none_or(|it| it.leave(source(), sample))
                    });
                }
            }
        })
    }
}

#[inline(always)]
fn get(occluders: &[Occluders; BATCHES], slot: u8) -> Occluder {
    let (lines, lane) = (&occluders[usize::from(slot) / LANES].0, usize::from(slot) % LANES);
    let [x, y, nearness] = three!(value => three!(corner => lines[value][corner].float(lane)));
    Occluder { x, y, nearness }
}

/// The part of [`Occluder::hides`] that nearly always decides, for 16 points. Its order keeps few
/// vectors alive at a time.
#[inline(always)]
fn may_hide<L: Lanes>(occluder: &Occluder, [x, y, q]: [Floats<L>; 3]) -> u16 {
    let lanes = x.lanes;
    let [[x0, y0], [x1, y1]] =
        each!(at in [0, 1] => [lanes.splat(occluder.x[at]) - x, lanes.splat(occluder.y[at]) - y]);
    let w2 = x0 * y1 - x1 * y0;
    let [x2, y2] = [lanes.splat(occluder.x[2]) - x, lanes.splat(occluder.y[2]) - y];
    let [w0, w1] = [x1 * y2 - x2 * y1, x2 * y0 - x0 * y2];
    let least = w0.min(w1).min(w2);
    let [a, b, c] = three!(at => [w0, w1, w2][at] * (lanes.splat(occluder.nearness[at]) - q));
    (least.ge(0.0) & ((a + b) + c).gt(0.0)).bits()
}
