//! One step of the search for a pixel's ray, and the picture that rays are looked up in.

use std::ops::{Add, Div, Mul, Sub};

use crate::lanes::{Floats, Lanes};
use crate::lens::Distortion;
use crate::{DrawList, Intrinsics, Size};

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

    pub(crate) fn new(lens: &Distortion, grid: &Intrinsics) -> Self {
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

/// The finer, undistorted picture.
#[derive(Clone, Copy)]
pub(crate) struct Pinhole<'a> {
    pub size: Size,
    pub focal: [f32; 2],
    pub center: [f32; 2],
    pub list: &'a DrawList,
    /// Each sample's row in `list`, or [`NO_ID`](crate::NO_ID).
    pub triangles: &'a [u32],
    pub luma: &'a [f32],
    pub normals: &'a [[f32; 3]],
}

impl Pinhole<'_> {
    /// Twice the area of a sample. A smaller triangle may have neighbours that no sample saw. If it
    /// is the one closest to a ray, it stands in for them.
    pub(crate) const TINY_AREA: f32 = 2.0;
}
