//! Works out the paint of 16 triangles: luma, normals, ids and rank.
//!
//! Only triangles that survive culling get here. So face normals are made from the corners each
//! time, which costs less than reading stored ones for all.

use super::frame::{Frame, Instance};
use super::paint::{FACE, INCIDENCE, LUMA, NORMAL, OBJECT, PIECE_BITS, Paint, Planes, RANK};
use super::transform::{Vectors, dot, gather_points};
use crate::lanes::{Floats, Ints, LANES, Lanes, each, three};
use crate::setup::{Placement, SHADOWED, SUNLIT, View};

/// Sixteen triangles of one object.
pub(super) struct Surface<'a, L: Lanes> {
    pub instance: Instance<'a>,
    /// Their indices in the mesh.
    pub triangles: &'a [u32; LANES],
    /// The sign of each one's area on the screen.
    pub sign: Floats<L>,
}

impl<L: Lanes> Surface<'_, L> {
    /// Fills the planes that come from the face's own normal.
    #[inline(always)]
    pub(super) fn paint_flat(&self, frame: &Frame, corners: [Vectors<L>; 3], paint: &mut Paint) {
        let normal = seen_normal(self.instance.placement, face_normal(corners), self.sign);
        if frame.planes.is_smooth() {
            paint[INCIDENCE][0] = lambert(frame.view, normal).store();
        } else {
            self.paint_corner(frame, 0, normal, self.lit(frame), paint);
        }
    }

    /// Fills all of `planes` that [`Surface::paint_flat`] does not.
    #[inline(always)]
    pub(super) fn paint_rest(&self, frame: &Frame, planes: Planes, paint: &mut Paint) {
        let Instance { mesh, placement, first_triangle, .. } = self.instance;
        let lanes = self.sign.lanes;
        if planes.is_smooth() {
            let (normals, lit) = (mesh.corner_normals().as_flattened(), self.lit(frame));
            for corner in 0..3 {
                let index = |lane: usize| 3 * self.triangles[lane] as usize + corner;
                let normal =
                    seen_normal(placement, gather_points(lanes, normals, index), self.sign);
                self.paint_corner(frame, corner, normal, lit, paint);
            }
        }
        if planes.has(FACE) {
            paint[FACE][0] = match mesh.faces() {
                Some(faces) => lanes.gather(faces, self.triangles).store(),
                None => bytemuck::cast(*self.triangles),
            };
        }
        if planes.has(OBJECT) {
            paint[OBJECT][0] = lanes.splat_int(placement.id as i32).store();
        }
        if planes.has(RANK) {
            paint[RANK][0] = rank(lanes.load_ints(self.triangles) + first_triangle as i32).store();
        }
    }

    #[inline(always)]
    fn paint_corner(
        &self,
        frame: &Frame,
        corner: usize,
        normal: Vectors<L>,
        lit: Floats<L>,
        paint: &mut Paint,
    ) {
        let lambert = lambert(frame.view, normal);
        let value = if frame.defers_light { lambert } else { luma(frame.view, lambert, lit) };
        paint[LUMA][corner] = value.store();
        if frame.planes.has(NORMAL) {
            for (plane, axis) in paint[NORMAL..].iter_mut().zip(normal) {
                plane[corner] = axis.store();
            }
        }
    }

    #[inline(always)]
    fn lit(&self, frame: &Frame) -> Floats<L> {
        let lanes = self.sign.lanes;
        match frame.face_shadows {
            Some(map) => {
                lanes.gather(&map.lit_faces[self.instance.first_triangle..], self.triangles)
            }
            None => lanes.splat(1.0),
        }
    }
}

/// The ranks of whole triangles, from their places in scene order.
#[inline(always)]
pub(super) fn rank<L: Lanes>(places: Ints<L>) -> Ints<L> {
    (places << PIECE_BITS) ^ i32::MIN
}

/// `(b - a) × (c - a)`, with the edges first scaled by a power of two so that nothing overflows.
#[inline(always)]
pub(super) fn face_normal<L: Lanes>([a, b, c]: [Vectors<L>; 3]) -> Vectors<L> {
    const EXPONENT: i32 = 0x7f80_0000;
    let [u, v] = each!(end in [b, c] => three!(axis => end[axis] - a[axis]));
    let [x, y, z] = three!(axis => u[axis].abs().max(v[axis].abs().max(f32::MIN_POSITIVE)));
    let scale = ((x.max(y).max(z).bits() & EXPONENT) ^ EXPONENT).as_floats();
    let [[ux, uy, uz], [vx, vy, vz]] = each!(edge in [u, v] => three!(axis => edge[axis] * scale));
    [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx]
}

/// A mesh's normals as unit vectors in camera space, on the side that is seen.
#[inline(always)]
pub(super) fn seen_normal<L: Lanes>(
    placement: &Placement,
    normal: Vectors<L>,
    sign: Floats<L>,
) -> Vectors<L> {
    scaled_to(sign, three!(row => dot(normal, placement.normal[row])))
}

/// `vectors` at length `length`, or zero if they are too short to have a direction.
#[inline(always)]
pub(super) fn scaled_to<L: Lanes>(length: Floats<L>, vectors: Vectors<L>) -> Vectors<L> {
    let [x, y, z] = vectors;
    let square = (x * x + y * y) + z * z;
    let (scale, has_direction) = (length / square.sqrt(), square.gt(0.0));
    three!(axis => (vectors[axis] * scale).when(has_direction, 0.0))
}

#[inline(always)]
fn lambert<L: Lanes>(view: &View, normal: Vectors<L>) -> Floats<L> {
    dot(normal, view.light).max(0.0).min(1.0)
}

#[inline(always)]
pub(super) fn luma<L: Lanes>(view: &View, lambert: Floats<L>, lit: Floats<L>) -> Floats<L> {
    (lambert * (lit * SUNLIT + SHADOWED)) * (1.0 - view.ambient) + view.ambient
}
