//! Normals, and the light that they catch.

use crate::lanes::{Floats, Vector, each, three};
use crate::pipeline::geometry::transform::{Vectors, dot, inner};
use crate::rule::{Placement, SHADOWED, UNSHADOWED, Uniforms};

/// `(b - a) × (c - a)`, with the edges first scaled by a power of two so that nothing overflows.
#[inline(always)]
pub(crate) fn face_normal<L: Vector>([a, b, c]: [Vectors<L>; 3]) -> Vectors<L> {
    let [u, v] = each!(end in [b, c] => three!(axis => end[axis] - a[axis]));
    let scale = edge_scale([u, v]);
    let [[ux, uy, uz], [vx, vy, vz]] = each!(edge in [u, v] => three!(axis => edge[axis] * scale));
    [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx]
}

/// The power of two that brings the greatest part of two edges into [2, 4).
#[inline(always)]
pub(super) fn edge_scale<L: Vector>([u, v]: [Vectors<L>; 2]) -> Floats<L> {
    const EXPONENT: i32 = 0x7f80_0000;
    let [x, y, z] = three!(axis => u[axis].abs().max(v[axis].abs().max(f32::MIN_POSITIVE)));
    ((x.max(y).max(z).bits() & EXPONENT) ^ EXPONENT).as_floats()
}

/// A mesh's normals in camera space, at any length.
#[inline(always)]
pub(crate) fn to_camera<L: Vector>(placement: &Placement, normal: Vectors<L>) -> Vectors<L> {
    three!(row => dot(normal, placement.normal[row]))
}

/// `vectors` at length `length`, or zero if they are too short to have a direction.
#[inline(always)]
pub(crate) fn scaled_to<L: Vector>(length: Floats<L>, vectors: Vectors<L>) -> Vectors<L> {
    let square = inner(vectors, vectors);
    let (scale, has_direction) = (length / square.sqrt(), square.gt(0.0));
    three!(axis => (vectors[axis] * scale).when(has_direction, 0.0))
}

#[inline(always)]
pub(crate) fn lambert<L: Vector>(uniforms: &Uniforms, normal: Vectors<L>) -> Floats<L> {
    dot(normal, uniforms.light).max(0.0).min(1.0)
}

/// What a shadow leaves of the Lambert term.
#[inline(always)]
pub(super) fn shadowed<L: Vector>(lambert: Floats<L>, lit: Floats<L>) -> Floats<L> {
    lambert * (lit * UNSHADOWED + SHADOWED)
}

#[inline(always)]
pub(crate) fn luma<L: Vector>(
    uniforms: &Uniforms,
    lambert: Floats<L>,
    lit: Floats<L>,
) -> Floats<L> {
    shadowed(lambert, lit) * (1.0 - uniforms.ambient) + uniforms.ambient
}
