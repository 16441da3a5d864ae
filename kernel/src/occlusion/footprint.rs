//! Bounds on where anything inside a box can be drawn, 16 boxes at a time.
//!
//! The pipeline's own footprints are exact for a mesh's boxes, because they repeat the transform of
//! its vertices. A caller's box may be drawn with any transform, so it is padded by more than
//! rounding can move a vertex. Its eight corners are then projected, which gives a smaller
//! rectangle than the box around it in camera space does. That looser one is still needed, since
//! the corners of a box that reaches behind the eye say nothing about its picture.

use crate::lanes::{Floats, Lanes, Mask, each, three};
use crate::pipeline::geometry::transform::{Vectors, transform_row};
use crate::rule::Uniforms;

/// What rounding can do to a transformed coordinate, as a share of the sum of its terms' sizes. One
/// transform errs by at most 2⁻²⁴ six times. This allows for ours, for the one that draws the box,
/// and for the latter's terms being a few times as large as ours.
pub(crate) const ROUNDING: f32 = 1.0 / (1 << 19) as f32;

/// A box whose rounding errors add up to this may overflow, and so may be anywhere.
pub(crate) const MOST_ERROR: f32 = (1_u128 << 100) as f32;

/// Where 16 boxes can be on a plane.
#[derive(Clone, Copy)]
pub(super) struct Footprints<L: Lanes> {
    /// The least x and y.
    pub low: [Floats<L>; 2],
    /// The greatest x and y.
    pub high: [Floats<L>; 2],
    /// The least depth, which may be before the near plane.
    pub depth: Floats<L>,
    /// The boxes that have a part between the near and the far plane.
    pub is_in_range: Mask<L>,
}

impl<L: Lanes> Footprints<L> {
    /// Projects the boxes between two `corners`, which `rows` take to (u, v, depth).
    #[inline(always)]
    pub(super) fn new(uniforms: &Uniforms, rows: &[[f32; 4]; 3], corners: [Vectors<L>; 2]) -> Self {
        let ([first, last], one) = (corners, corners[0][0].lanes.splat(1.0));
        // Unlike the greater of two sizes, this keeps a NaN.
        let reach = three!(axis => {
            ((first[axis] + last[axis]).abs() + (first[axis] - last[axis]).abs()) * 0.5
        });
        let error = three!(row => {
            let sizes = each!(column in [0, 1, 2, 3] => rows[row][column].abs());
            transform_row(&sizes, reach) * ROUNDING + f32::MIN_POSITIVE
        });
        let terms = three!(row => three!(axis => {
            [first[axis] * rows[row][axis], last[axis] * rows[row][axis]]
        }));
        let least = three!(row => {
            let [x, y, z] = three!(axis => terms[row][axis][0].min(terms[row][axis][1]));
            (x + y) + z + rows[row][3] - error[row]
        });
        let most = three!(row => {
            let [x, y, z] = three!(axis => terms[row][axis][0].max(terms[row][axis][1]));
            (x + y) + z + rows[row][3] + error[row]
        });

        let (mut low, mut high) = ([least[0], least[1]], [most[0], most[1]]);
        if uniforms.screen.is_perspective() {
            let [near, far] = each!(depth in [least[2], most[2]] => one / depth.max(uniforms.near));
            let (mut lowest, mut highest) = ([one * f32::INFINITY; 2], [one * -f32::INFINITY; 2]);
            for corner in 0..8 {
                let [u, v, depth] = three!(row => {
                    let [x, y, z] = three!(axis => terms[row][axis][corner >> axis & 1]);
                    (x + y) + z + rows[row][3]
                });
                let scale = one / depth;
                let at = [u * scale, v * scale];
                lowest = each!(axis in [0, 1] => at[axis].min(lowest[axis]));
                highest = each!(axis in [0, 1] => at[axis].max(highest[axis]));
            }
            // An error moves x = u / depth by at most (error of u + |x| · error of depth) / depth.
            let is_ahead = least[2].gt(error[2].max(uniforms.near));
            low = each!(axis in [0, 1] => {
                let loose = (low[axis] * near).min(low[axis] * far);
                let slack = (error[axis] + lowest[axis].abs() * error[2]) * near;
                (lowest[axis] - slack).max(loose).when(is_ahead, loose)
            });
            high = each!(axis in [0, 1] => {
                let loose = (high[axis] * near).max(high[axis] * far);
                let slack = (error[axis] + highest[axis].abs() * error[2]) * near;
                (highest[axis] + slack).min(loose).when(is_ahead, loose)
            });
        }

        let (is_finite, center) =
            ((error[0] + error[1] + error[2]).lt(MOST_ERROR), uniforms.center);
        Self {
            low: each!(axis in [0, 1] => (low[axis] + center[axis]).when(is_finite, -f32::INFINITY)),
            high: each!(axis in [0, 1] => (high[axis] + center[axis]).when(is_finite, f32::INFINITY)),
            depth: least[2].when(is_finite, -f32::INFINITY),
            is_in_range: !is_finite | most[2].ge(uniforms.near) & least[2].le(uniforms.far),
        }
    }

    /// The boxes that are in range, and touch the rectangle from `low` to `high`.
    #[inline(always)]
    pub(super) fn touching(self, low: [f32; 2], high: [f32; 2]) -> u16 {
        let [x, y] =
            each!(axis in [0, 1] => self.high[axis].ge(low[axis]) & self.low[axis].le(high[axis]));
        (self.is_in_range & x & y).bits()
    }
}
