//! From a mesh's coordinates to the screen, a vector of vertices or triangles at a time.
//!
//! Every sum is taken in the order that `docs/raster-rule.md` gives, and none is fused, so that each
//! lane has the reference's bits.

use crate::DepthKind;
use crate::lanes::{Floats, Ints, Mask, Vector, each, three};
use crate::rule::{Screen, Uniforms};

/// A point or a direction in each lane.
pub(crate) type Vectors<L> = [Floats<L>; 3];

#[inline(always)]
pub(crate) fn dot<L: Vector>(vectors: Vectors<L>, [x, y, z]: [f32; 3]) -> Floats<L> {
    (vectors[0] * x + vectors[1] * y) + vectors[2] * z
}

/// The dot product of two vectors in each lane.
#[inline(always)]
pub(crate) fn inner<L: Vector>(a: Vectors<L>, b: Vectors<L>) -> Floats<L> {
    (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn transform_row<L: Vector>(row: &[f32; 4], points: Vectors<L>) -> Floats<L> {
    dot(points, [row[0], row[1], row[2]]) + row[3]
}

#[inline(always)]
pub(crate) fn transform<L: Vector>(rows: &[[f32; 4]; 3], points: Vectors<L>) -> Vectors<L> {
    three!(row => transform_row(&rows[row], points))
}

/// [`Screen::invert`] in lanes.
#[inline(always)]
pub(crate) fn invert<L: Vector>(screen: &Screen, values: Floats<L>) -> Floats<L> {
    let lanes = values.lanes;
    if screen.is_perspective() { lanes.splat(1.0) / values } else { lanes.splat(0.0) - values }
}

/// The (u, v, depth) that samples show at `nearness`.
#[inline(always)]
pub(crate) fn unproject<L: Vector>(
    uniforms: &Uniforms,
    samples: [Floats<L>; 2],
    nearness: Floats<L>,
) -> Vectors<L> {
    let depth = invert(&uniforms.screen, nearness);
    let scale = if uniforms.screen.is_perspective() { depth } else { depth.lanes.splat(1.0) };
    let [u, v] = each!(axis in [0, 1] => (samples[axis] - uniforms.center[axis]) * scale);
    [u, v, depth]
}

/// The depth of the point on each sample's ray that is 1 along the plane's axis.
#[inline(always)]
pub(crate) fn depth_scale<L: Vector>(uniforms: &Uniforms, samples: [Floats<L>; 2]) -> Floats<L> {
    let [x, y] = each!(axis in [0, 1] => samples[axis] - uniforms.center[axis]);
    let ray = three!(row => dot([x, y, x.lanes.splat(1.0)], uniforms.to_ray[row]));
    if uniforms.depth_kind == DepthKind::Range { inner(ray, ray).sqrt() } else { ray[2] }
}

/// A vertex in each lane, on the screen.
#[derive(Clone, Copy)]
pub(crate) struct Projected<L: Vector> {
    pub x: Floats<L>,
    pub y: Floats<L>,
    pub depth: Floats<L>,
    pub nearness: Floats<L>,
}

// The bits of `Projected::outcode`.
const TOO_NEAR: i32 = 1;
const TOO_FAR: i32 = 2;
const LEFT: i32 = 4;
const RIGHT: i32 = 8;
const ABOVE: i32 = 16;
const BELOW: i32 = 32;

impl<L: Vector> Projected<L> {
    #[inline(always)]
    pub(crate) fn new(uniforms: &Uniforms, [u, v, depth]: Vectors<L>) -> Self {
        let nearness = invert(&uniforms.screen, depth);
        let [u, v] =
            if uniforms.screen.is_perspective() { [u * nearness, v * nearness] } else { [u, v] };
        Self { x: u + uniforms.center[0], y: v + uniforms.center[1], depth, nearness }
    }

    /// [`Uniforms::contains`] in lanes.
    #[inline(always)]
    pub(crate) fn is_inside(self, uniforms: &Uniforms) -> Mask<L> {
        let Screen { band_min, band_max, .. } = uniforms.screen;
        (self.depth.ge(uniforms.near) & self.depth.le(uniforms.far))
            & (self.x.ge(band_min[0]) & self.x.le(band_max[0]))
            & (self.y.ge(band_min[1]) & self.y.le(band_max[1]))
    }

    /// A bit for each side of the view that the vertex is surely beyond. A triangle whose corners
    /// share one leaves nothing, however it is clipped.
    #[inline(always)]
    pub(crate) fn outcode(self, uniforms: &Uniforms) -> Ints<L> {
        let lanes = self.x.lanes;
        let ([left, top], [right, bottom]) = uniforms.padded_target();
        let sides = lanes.splat_int(LEFT).when(self.x.lt(left), 0)
            | lanes.splat_int(RIGHT).when(self.x.gt(right), 0)
            | lanes.splat_int(ABOVE).when(self.y.lt(top), 0)
            | lanes.splat_int(BELOW).when(self.y.gt(bottom), 0)
            | lanes.splat_int(TOO_FAR).when(self.depth.gt(uniforms.far), 0);
        lanes.splat_int(TOO_NEAR).when(self.depth.lt(uniforms.near), sides)
    }
}

/// The least and the greatest of three.
#[inline(always)]
pub(crate) fn range<L: Vector>([a, b, c]: [Floats<L>; 3]) -> [Floats<L>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}
