//! Tests triangles against the points under them.
//!
//! How many bands a triangle meets, how long each run is, and whether it hides a point are all hard
//! to predict, and a wrong guess costs more than a test. So the work goes through lists, in flat loops
//! that write an entry and count it only if it is needed: the runs of cells under triangles, the
//! vectors of points in those runs, and the vectors in which a point may be hidden.

use bytemuck::{Pod, Zeroable};

use super::grid::Grid;
use crate::lanes::{
    Column, Floats, LANES, Lanes, Mask, Vector, each, first_lanes, set_bits, stage, three,
};
use crate::pipeline::geometry::transform::range;
use crate::reference::occlusion::Cutouts;

/// The triangles that can wait. A byte says which.
const SLOTS: usize = 1 << u8::BITS;

/// The entries of each list, which then stay in the first cache.
const ENTRIES: usize = 512;

/// A vector of `Occluder`s: the x, the y and the nearness of each corner.
pub(super) type Occluders<L> = [[Floats<L>; 3]; 3];

type Slots = Column<{ SLOTS / LANES }>;

/// A vector of sorted points, and the triangle to test them against: the first point, above a byte
/// for the triangle's slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Test(u32);

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Queue {
    occluders: [[Slots; 3]; 3],
    /// The mesh's index of each.
    sources: Slots,
    len: usize,
    /// Each run's first cell; and its width in cells, above a byte for its slot.
    runs: [[u32; ENTRIES]; 2],
    run_count: usize,
    /// Each run's first test, and how many it has.
    spans: [(Test, u32); ENTRIES],
    tests: [Test; ENTRIES],
    /// For each test, a bit for each point that it may hide; and the tests that have any.
    outcomes: [u32; ENTRIES],
    hits: [Test; ENTRIES],
}

impl Default for Queue {
    fn default() -> Self {
        Self::zeroed()
    }
}

/// The points, and the alpha of the object that is drawn on to them.
pub(super) struct Targets<'a> {
    pub grid: &'a mut Grid,
    pub cutouts: Option<Cutouts<'a>>,
}

impl Queue {
    /// Adds those of a vector of triangles that are `present`.
    #[inline(always)]
    pub(super) fn push<L: Lanes>(
        &mut self,
        lanes: L,
        occluders: Occluders<L::Native>,
        sources: &[u32],
        present: u16,
        targets: &mut Targets,
    ) {
        if self.len == SLOTS {
            self.finish(lanes, targets);
        }
        let (native, first, [x, y, _]) = (lanes.native(), self.len % SLOTS, occluders);
        three!(it => three!(corner => self.occluders[it][corner].write(first, occluders[it][corner])));
        self.sources.write(first, native.load_first(sources));
        self.len += L::Native::WIDTH;

        let (mut cover, is_touching) = targets.grid.cover([x, y]);
        let (slots, mut rest) = (native.indices() + first as i32, present & is_touching.bits());
        while rest != 0 {
            if self.run_count >= ENTRIES - LANES {
                self.test_runs(lanes, targets);
            }
            let ([cell, width], has_more) = cover.next_run();
            let at = self.run_count;
            cell.compress(rest, &mut self.runs[0][at..]);
            ((width << u8::BITS as i32) | slots).compress(rest, &mut self.runs[1][at..]);
            self.run_count = at + rest.count_ones() as usize;
            rest &= has_more.bits();
        }
    }

    /// Hides all that the triangles so far hide.
    #[inline(always)]
    pub(super) fn finish<L: Lanes>(&mut self, lanes: L, targets: &mut Targets) {
        self.test_runs(lanes, targets);
        self.len = 0;
    }

    fn test_runs<L: Lanes>(&mut self, lanes: L, targets: &mut Targets) {
        stage!(lanes, ListTests: {
            let (native, width) = (lanes.native(), L::Native::WIDTH);
            let (mut count, runs) = (0, std::mem::take(&mut self.run_count).min(ENTRIES));
            let steps = native.indices() * (width * SLOTS) as i32;
            let [cells, widths_and_slots] = &self.runs;
            for run in 0..runs {
                let points = targets.grid.run(cells[run] as usize, widths_and_slots[run] as usize / SLOTS);
                let test = Test::new(points.start, widths_and_slots[run] as usize % SLOTS);
                self.spans[run] = (test, points.len().div_ceil(width) as u32);
            }
            // The lanes past a run's end hold other points, which it is no harm to test.
            for run in 0..runs {
                let (Test(mut first), mut vectors) = self.spans[run];
                loop {
                    if count > ENTRIES - LANES {
                        self.test(lanes, std::mem::take(&mut count), targets);
                    }
                    (steps + first as i32).as_floats().store_first(&mut self.tests[count..]);
                    if vectors as usize <= width {
                        count += vectors as usize;
                        break;
                    }
                    (count, vectors) = (count + width, vectors - width as u32);
                    first += (width * width * SLOTS) as u32;
                }
            }
            self.test(lanes, count, targets);
        })
    }

    /// Carries out the first `count` tests.
    fn test<L: Lanes>(&mut self, lanes: L, count: usize, targets: &mut Targets) {
        stage!(lanes, HidePoints: {
            let (lanes, points, count) = (lanes.native(), targets.grid.points(), count.min(ENTRIES));
            for (next, &test) in self.tests[..count].iter().enumerate() {
                let [x, y, q, _] = points.load(lanes, test.first());
                let seen = Seen::new(self.get(lanes, test), [x, y]);
                self.outcomes[next] = (seen.has_no_negative_weight() & seen.is_nearer_than(q)).bits().into();
            }
            let mut hits = 0;
            for first in (0..count).step_by(L::Native::WIDTH) {
                let is_hit = lanes.load_first(&self.outcomes[first..]).bits().gt(0);
                let keep = is_hit.bits() & first_lanes(count - first);
                lanes.load_first(&self.tests[first..]).bits().compress(keep, &mut self.hits[hits..]);
                hits += keep.count_ones() as usize;
            }
            for &hit in &self.hits[..hits] {
                self.hide(lanes, hit, targets);
            }
        })
    }

    /// `Occluder::hides` in lanes.
    #[inline(always)]
    fn hide<L: Vector>(&self, lanes: L, test: Test, Targets { grid, cutouts }: &mut Targets) {
        let first = test.first();
        let [x, y, q, limit] = grid.points().load(lanes, first);
        let seen = Seen::new(self.get(lanes, test), [x, y]);
        let [across, down] = each!(axis in [0, 1] => {
            let [least, most] = range(seen.corners[axis]);
            least.le(0.0) & most.ge(0.0)
        });
        let is_between = seen.is_nearer_than(q) & !seen.is_nearer_than(limit);
        let mut is_hidden = seen.has_no_negative_weight() & (across & down) & is_between;
        if let Some(cutouts) = cutouts {
            let (source, mut left) = (self.sources.int(test.slot()) as usize, [0; LANES]);
            for lane in set_bits(is_hidden.bits()) {
                left[lane] = cutouts.leave(source, grid.position(first + lane)).into();
            }
            is_hidden = lanes.load_first::<i32>(&left).bits().gt(0);
        }
        grid.hide(first, q, is_hidden);
    }

    #[inline(always)]
    fn get<L: Vector>(&self, lanes: L, test: Test) -> Occluders<L> {
        three!(it => three!(corner => lanes.splat(self.occluders[it][corner].float(test.slot()))))
    }
}

impl Test {
    #[inline(always)]
    fn new(first: usize, slot: usize) -> Self {
        Self((first * SLOTS + slot) as u32)
    }

    #[inline(always)]
    fn slot(self) -> usize {
        self.0 as usize % SLOTS
    }

    #[inline(always)]
    fn first(self) -> usize {
        self.0 as usize / SLOTS
    }
}

/// One triangle, as it lies from each of a vector of points.
#[derive(Clone, Copy)]
struct Seen<L: Vector> {
    corners: [[Floats<L>; 3]; 2],
    weights: [Floats<L>; 3],
    nearness: [Floats<L>; 3],
}

impl<L: Vector> Seen<L> {
    #[inline(always)]
    fn new(occluder: Occluders<L>, points: [Floats<L>; 2]) -> Self {
        let [x, y] = each!(axis in [0, 1] => three!(k => occluder[axis][k] - points[axis]));
        let weights =
            three!(k => x[(k + 1) % 3] * y[(k + 2) % 3] - x[(k + 2) % 3] * y[(k + 1) % 3]);
        Self { corners: [x, y], weights, nearness: occluder[2] }
    }

    #[inline(always)]
    fn has_no_negative_weight(self) -> Mask<L> {
        range(self.weights)[0].ge(0.0)
    }

    #[inline(always)]
    fn is_nearer_than(self, q: Floats<L>) -> Mask<L> {
        let [a, b, c] = three!(k => self.weights[k] * (self.nearness[k] - q));
        ((a + b) + c).gt(0.0)
    }
}
