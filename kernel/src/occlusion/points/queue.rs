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
const SLOTS: usize = 1 << SLOT_BITS;
const SLOT_BITS: i32 = 8;

/// The vectors of a run that are listed together with those of other runs.
const SHORT_RUN: usize = 2;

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
    /// Each run's first cell, the one after its last, and its slot. Points then replace the cells.
    runs: [[u32; ENTRIES]; 3],
    run_count: usize,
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
            let (([first, end], has_more), at) = (cover.next_run(), self.run_count);
            three!(it => [first, end, slots][it].compress(rest, &mut self.runs[it][at..]));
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
            let (starts, [firsts, ends, _]) = (targets.grid.starts(), &mut self.runs);
            for (first, end) in firsts[..runs].iter_mut().zip(ends) {
                (*first, *end) = (starts[*first as usize], starts[*end as usize]);
            }

            // The lanes past a run's end hold other points, which it is no harm to test. Most runs
            // have a vector or two, so those are listed for many runs at once.
            for run in (0..runs).step_by(width) {
                let [first, end, slot] = three!(it => native.load_first(&self.runs[it][run..]).bits());
                let (mut tests, end) = ((first << SLOT_BITS) | slot, end << SLOT_BITS);
                let mut keep = end.gt(tests).bits() & first_lanes(runs - run);
                if count > ENTRIES - (SHORT_RUN + 1) * LANES {
                    self.test(lanes, std::mem::take(&mut count), targets);
                }
                for _ in 0..SHORT_RUN {
                    tests.compress(keep, &mut self.tests[count..]);
                    count += keep.count_ones() as usize;
                    tests = tests + (width * SLOTS) as i32;
                    keep &= end.gt(tests).bits();
                }
                for run in set_bits(keep).map(|lane| run + lane) {
                    count = self.list_rest(lanes, run, count, targets);
                }
            }
            self.test(lanes, count, targets);
        })
    }

    /// Adds the other vectors of a long run to the first `count` tests, and returns the total. Under a
    /// large triangle most points are hidden already, or are in front of all of it, so those are left out.
    #[inline(always)]
    fn list_rest<L: Lanes>(
        &mut self,
        lanes: L,
        run: usize,
        mut count: usize,
        targets: &mut Targets,
    ) -> usize {
        let ([first, end, slot], width) =
            (three!(it => self.runs[it][run] as usize), L::Native::WIDTH);
        let [_, nearest] = range(self.get(lanes.native(), Test::new(first, slot))[2]);
        for first in (first + SHORT_RUN * width..end).step_by(width) {
            if count >= ENTRIES - LANES {
                self.test(lanes, std::mem::take(&mut count), targets);
            }
            self.tests[count] = Test::new(first, slot);
            count += usize::from(targets.grid.nearness(lanes.native(), first).lt(nearest).any());
        }
        count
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
