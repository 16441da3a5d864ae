//! The ray that each pixel of a distorted picture sees.
//!
//! A [`Distortion`](crate::lens::Distortion) takes rays to pixels, and Newton's method takes them back. A polynomial lens
//! folds over at some radius, past which lie false solutions. So the search starts on the axis,
//! stays inside the fold, and halves any step that does not bring it closer.

use std::sync::{Mutex, PoisonError};

use super::bands::bands;
use crate::lanes::{Floats, LANES, Lanes, with_lanes};
use crate::rule::{Extent, Solver};
use crate::{Renderer, reference};

impl Solver {
    /// Fills in the x and the y of each pixel's ray, with NaN where there is none.
    pub(super) fn solve(
        &self,
        renderer: &mut Renderer,
        width: usize,
        rays: [&mut [f32]; 2],
    ) -> Extent {
        let Some(simd) = renderer.simd else {
            return reference::film::solve(self, width, rays);
        };
        let ([xs, ys], extent) = (rays, Mutex::new(Extent::EMPTY));
        renderer.pool.for_each(bands(xs, width).zip(bands(ys, width)), |((top, xs), (_, ys))| {
            let rows = (top..).zip(xs.chunks_mut(width).zip(ys.chunks_mut(width)));
            let band = rows.fold(Extent::EMPTY, |band, (row, (xs, ys))| {
                band.union(
                    with_lanes!(simd, lanes => SolveRays: self.solve_row(lanes, row, xs, ys)),
                )
            });
            let mut extent = extent.lock().unwrap_or_else(PoisonError::into_inner);
            *extent = extent.union(band);
        });
        extent.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    fn solve_row<L: Lanes>(&self, lanes: L, row: usize, xs: &mut [f32], ys: &mut [f32]) -> Extent {
        let goal_y = lanes.splat((row as f32 + 0.5 - self.center[1]) / self.focal[1]);
        let (mut min, mut max) = ([lanes.splat(f32::MAX); 2], [lanes.splat(f32::MIN); 2]);
        let (mut most_stretch, last) = (lanes.splat(1.0), xs.len() as f32 - 1.0);
        for left in (0..xs.len()).step_by(LANES) {
            let columns = (lanes.indices() + left as i32).to_floats().min(last);
            let goal_x = (columns + 0.5 - self.center[0]) / self.focal[0];
            let (ray, stretch) = self.find(lanes, [goal_x, goal_y]);
            ray[0].store_into(&mut xs[left..]);
            ray[1].store_into(&mut ys[left..]);
            for axis in 0..2 {
                (min[axis], max[axis]) = (ray[axis].min(min[axis]), ray[axis].max(max[axis]));
            }
            most_stretch = stretch.max(most_stretch);
        }
        Extent {
            min: [min[0].least(), min[1].least()],
            max: [max[0].greatest(), max[1].greatest()],
            stretch: most_stretch.greatest(),
        }
    }

    /// The rays that land on `goal`, and the magnification there. All are NaN where none does.
    #[inline(always)]
    fn find<L: Lanes>(&self, lanes: L, goal: [Floats<L>; 2]) -> ([Floats<L>; 2], Floats<L>) {
        let (mut ray, mut step) = ([lanes.splat(0.0); 2], [goal[0] * -1.0, goal[1] * -1.0]);
        let (mut miss, mut stretch) = (goal[0] * goal[0] + goal[1] * goal[1], lanes.splat(1.0));
        let tolerance = miss * Self::TOLERANCE;
        for _ in 0..Self::MAX_TRIALS {
            let searching = miss.gt(tolerance);
            if !searching.any() {
                break;
            }
            let next = [ray[0] - step[0], ray[1] - step[1]];
            let trial = self.trial(next, goal);
            let inside = (next[0] * next[0] + next[1] * next[1]).lt(self.fold);
            let closer = searching & inside & trial.miss.lt(miss);
            for axis in 0..2 {
                ray[axis] = next[axis].when(closer, ray[axis]);
                step[axis] = trial.step[axis].when(closer, step[axis] * 0.5);
            }
            miss = trial.miss.when(closer, miss);
            stretch = trial.stretch[0].max(trial.stretch[1]).when(closer, stretch);
        }
        let found = miss.le(self.greatest_miss);
        (
            [ray[0].when(found, f32::NAN), ray[1].when(found, f32::NAN)],
            stretch.when(found, f32::NAN),
        )
    }
}
