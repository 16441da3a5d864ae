//! The ray that each pixel of a distorted picture sees.
//!
//! A [`Distortion`] takes rays to pixels, and Newton's method takes them back. A polynomial lens
//! folds over at some radius, past which lie false solutions. So the search starts on the axis,
//! stays inside the fold, and halves any step that does not bring it closer.

use std::ops::{Add, Div, Mul, Sub};
use std::sync::{Mutex, PoisonError};

use super::plane::{bands, write};
use crate::lanes::{Floats, LANES, Lanes, with_lanes};
use crate::lens::Distortion;
use crate::{Intrinsics, Renderer, reference};

/// A lens and a pixel grid, narrowed to `f32`. Rays are points on the plane z = 1, with y down.
#[derive(Clone, Copy)]
pub(crate) struct Solver {
    radial: [f32; 4],
    divisor: [f32; 4],
    tangential: [f32; 2],
    pub center: [f32; 2],
    pub focal: [f32; 2],
    /// The square of the radius at which the lens folds over.
    pub fold: f32,
    /// A ray whose squared miss is greater does not reach the pixel.
    pub greatest_miss: f32,
}

/// What one ray says about the way to a pixel.
pub(crate) struct Trial<T> {
    /// The square of the distance from where the ray lands to the pixel.
    pub miss: T,
    /// What to take from the ray, to come closer.
    pub step: [T; 2],
    /// How much the lens magnifies there, across and down.
    pub stretch: [T; 2],
}

/// The box around some rays, and the most that the lens magnifies at any of them.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub min: [f32; 2],
    pub max: [f32; 2],
    pub stretch: f32,
}

/// One `f32`, or a vector of them.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
{
}

impl Real for f32 {}
impl<L: Lanes> Real for Floats<L> {}

impl Solver {
    /// Enough for halved steps to creep up to the fold. Most rays take three or four.
    pub(crate) const MAX_TRIALS: usize = 32;

    /// The search ends when the miss is this share of the pixel's own square: a few roundings.
    pub(crate) const TOLERANCE: f32 = 1.0 / (1_u64 << 42) as f32;

    pub(super) fn new(lens: &Distortion, grid: &Intrinsics) -> Self {
        let [k4, k5, k6] = lens.divisor;
        let thirty_second_of_a_pixel = 1.0 / (32.0 * grid.fx.abs().max(grid.fy.abs()));
        Self {
            radial: lens.radial.map(|k| k as f32),
            divisor: [k4, k5, k6, 0.0].map(|k| k as f32),
            tangential: lens.tangential.map(|p| p as f32),
            center: [grid.cx as f32, grid.cy as f32],
            focal: [grid.fx as f32, grid.fy as f32],
            fold: fold(lens) as f32,
            greatest_miss: (thirty_second_of_a_pixel * thirty_second_of_a_pixel) as f32,
        }
    }

    /// Sends the ray `[x, y]` through the lens, and compares where it lands with `goal`.
    #[inline(always)]
    pub(crate) fn trial<T: Real>(&self, [x, y]: [T; 2], goal: [T; 2]) -> Trial<T> {
        let (xx, xy, yy, [p1, p2]) = (x * x, x * y, y * y, self.tangential);
        let square = xx + yy;
        let ([above, rise], [below, fall]) =
            (series(self.radial, square), series(self.divisor, square));
        let gain = above / below;
        let slope = (rise - gain * fall) / below * 2.0;

        let error_x = x * gain + xy * (2.0 * p1) + (square + xx * 2.0) * p2 - goal[0];
        let error_y = y * gain + xy * (2.0 * p2) + (square + yy * 2.0) * p1 - goal[1];
        let across = gain + xx * slope + y * (2.0 * p1) + x * (6.0 * p2);
        let down = gain + yy * slope + x * (2.0 * p2) + y * (6.0 * p1);
        let skew = xy * slope + x * (2.0 * p1) + y * (2.0 * p2);
        let determinant = across * down - skew * skew;
        Trial {
            miss: error_x * error_x + error_y * error_y,
            step: [
                (down * error_x - skew * error_y) / determinant,
                (across * error_y - skew * error_x) / determinant,
            ],
            stretch: [across, down],
        }
    }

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
                band.union(with_lanes!(simd, lanes => self.solve_row(lanes, row, xs, ys)))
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
            write(ray[0], &mut xs[left..]);
            write(ray[1], &mut ys[left..]);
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

impl Extent {
    pub(crate) const EMPTY: Self = Self { min: [f32::MAX; 2], max: [f32::MIN; 2], stretch: 1.0 };

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
            stretch: self.stretch.max(other.stretch),
        }
    }
}

/// `1 + k[0]·s + k[1]·s² + ...`, and its derivative.
#[inline(always)]
fn series<T: Real>(k: [f32; 4], s: T) -> [T; 2] {
    [
        (((s * k[3] + k[2]) * s + k[1]) * s + k[0]) * s + 1.0,
        ((s * (4.0 * k[3]) + 3.0 * k[2]) * s + 2.0 * k[1]) * s + k[0],
    ]
}

/// The square of the radius up to which a ray that leans further also lands further out.
fn fold(lens: &Distortion) -> f64 {
    // 89 degrees from the axis.
    const WIDEST: f64 = 57.0;
    let (mut radius, mut landing) = (0.0, 0.0);
    while radius < WIDEST {
        let next = radius + (radius + 0.25) / 256.0;
        let next_landing = next * lens.gain(next * next);
        if next_landing <= landing {
            break;
        }
        (radius, landing) = (next, next_landing);
    }
    radius * radius
}
