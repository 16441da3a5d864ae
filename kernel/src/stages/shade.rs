//! Works out the paint of 16 triangles: luma, normals, ids and rank.
//!
//! Only triangles that survive culling get here. So face normals are made from the corners each
//! time, which costs less than reading stored ones for all.

use super::frame::{Frame, Instance};
use super::paint::{FACE, INCIDENCE, LUMA, NORMAL, OBJECT, PIECE_BITS, Planes, RANK};
use super::transform::{Vectors, dot, gather_points};
use crate::lanes::{Floats, Ints, LANES, Lanes, each, three};
use crate::setup::{Placement, SHADOWED, SUNLIT, View};

/// Sixteen triangles of one object.
pub(super) struct Surface<'a, L: Lanes> {
    pub frame: &'a Frame<'a>,
    pub instance: Instance<'a>,
    /// Their indices in the mesh.
    pub triangles: &'a [u32; LANES],
    /// The sign of each one's area on the screen.
    pub sign: Floats<L>,
}

impl<L: Lanes> Surface<'_, L> {
    /// Calls `put` with each plane, corner and value. `normal` is the face's own, as [`turn`] gives
    /// it, if `planes` or shadows need that.
    #[inline(always)]
    pub(super) fn paint(
        &self,
        planes: Planes,
        normal: Vectors<L>,
        mut put: impl FnMut(usize, usize, Floats<L>),
    ) {
        let Instance { mesh, placement, first_triangle, .. } = self.instance;
        let lanes = self.sign.lanes;
        let lit = match self.frame.face_shadows {
            // A face that turns from the light would lie in its own object's shadow.
            Some(map) => lanes
                .gather(&map.lit_faces[first_triangle..], self.triangles)
                .when(self.incidence(normal).gt(0.0), 1.0),
            None => lanes.splat(1.0),
        };
        if planes.is_smooth() {
            let normals = mesh.corner_normals().as_flattened();
            for corner in 0..3 {
                let index = |lane: usize| 3 * self.triangles[lane] as usize + corner;
                let normal = turn(placement, gather_points(lanes, normals, index));
                self.paint_corner(planes, corner, normal, lit, &mut put);
            }
        } else if planes.needs_face_normal() {
            self.paint_corner(planes, 0, normal, lit, &mut put);
        }
        if planes.has(INCIDENCE) {
            put(INCIDENCE, 0, self.incidence(normal));
        }
        if planes.has(FACE) {
            let faces = match mesh.faces() {
                Some(faces) => lanes.gather(faces, self.triangles),
                None => lanes.load(self.triangles),
            };
            put(FACE, 0, faces);
        }
        if planes.has(OBJECT) {
            put(OBJECT, 0, lanes.splat_int(placement.id as i32).as_floats());
        }
        if planes.has(RANK) {
            put(RANK, 0, rank(lanes.load_ints(self.triangles) + first_triangle as i32).as_floats());
        }
    }

    #[inline(always)]
    fn incidence(&self, face_normal: Vectors<L>) -> Floats<L> {
        lambert(self.frame.view, scaled_to(self.sign, face_normal))
    }

    #[inline(always)]
    fn paint_corner(
        &self,
        planes: Planes,
        corner: usize,
        normal: Vectors<L>,
        lit: Floats<L>,
        put: &mut impl FnMut(usize, usize, Floats<L>),
    ) {
        let (view, seen) = (self.frame.view, scaled_to(self.sign, normal));
        let lambert = lambert(view, seen);
        put(LUMA, corner, if self.frame.defers_light { lambert } else { luma(view, lambert, lit) });
        if planes.has(NORMAL) {
            three!(axis => put(NORMAL + axis, corner, seen[axis]));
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

/// A mesh's normals in camera space, at any length.
#[inline(always)]
pub(super) fn turn<L: Lanes>(placement: &Placement, normal: Vectors<L>) -> Vectors<L> {
    three!(row => dot(normal, placement.normal[row]))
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
