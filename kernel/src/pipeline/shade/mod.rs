//! Works out the attributes of 16 triangles: luma, normals, ids and rank.
//!
//! Only triangles that survive culling get here. So face normals are made from the corners each
//! time, which costs less than reading stored ones for all.

pub(crate) mod channels;
pub(crate) mod light;
pub(crate) mod resolve;
mod rows;
pub(crate) mod shadow;
pub(crate) mod shadow_map;

use self::channels::{Channels, FACE, INCIDENCE, LUMA, NORMAL, OBJECT, PIECE_BITS, RANK};
use self::light::{lambert, luma, scaled_to, to_camera};
use super::frame::{Frame, Instance};
use super::geometry::transform::{Vectors, gather_points};
use crate::lanes::{Floats, Ints, LANES, Lanes, three};

/// Sixteen triangles of one object.
pub(crate) struct Shader<'a, L: Lanes> {
    pub frame: &'a Frame<'a>,
    pub instance: Instance<'a>,
    /// Their indices in the mesh.
    pub triangles: &'a [u32; LANES],
    /// The sign of each one's area on the screen.
    pub sign: Floats<L>,
}

impl<L: Lanes> Shader<'_, L> {
    /// Calls `put` with each channel, corner and value. `normal` is the face's own, as [`to_camera`] gives
    /// it, if `channels` or shadows need that.
    #[inline(always)]
    pub(crate) fn shade(
        &self,
        channels: Channels,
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
        if channels.is_smooth() {
            let normals = mesh.corner_normals().as_flattened();
            for corner in 0..3 {
                let index = |lane: usize| 3 * self.triangles[lane] as usize + corner;
                let normal = to_camera(placement, gather_points(lanes, normals, index));
                self.shade_corner(channels, corner, normal, lit, &mut put);
            }
        } else if channels.needs_face_normal() {
            self.shade_corner(channels, 0, normal, lit, &mut put);
        }
        if channels.has(INCIDENCE) {
            put(INCIDENCE, 0, self.incidence(normal));
        }
        if channels.has(FACE) {
            let faces = match mesh.faces() {
                Some(faces) => lanes.gather(faces, self.triangles),
                None => lanes.load(self.triangles),
            };
            put(FACE, 0, faces);
        }
        if channels.has(OBJECT) {
            put(OBJECT, 0, lanes.splat_int(placement.id as i32).as_floats());
        }
        if channels.has(RANK) {
            put(RANK, 0, rank(lanes.load_ints(self.triangles) + first_triangle as i32).as_floats());
        }
    }

    #[inline(always)]
    fn incidence(&self, face_normal: Vectors<L>) -> Floats<L> {
        lambert(self.frame.uniforms, scaled_to(self.sign, face_normal))
    }

    #[inline(always)]
    fn shade_corner(
        &self,
        channels: Channels,
        corner: usize,
        normal: Vectors<L>,
        lit: Floats<L>,
        put: &mut impl FnMut(usize, usize, Floats<L>),
    ) {
        let (uniforms, seen) = (self.frame.uniforms, scaled_to(self.sign, normal));
        let lambert = lambert(uniforms, seen);
        put(
            LUMA,
            corner,
            if self.frame.defers_light { lambert } else { luma(uniforms, lambert, lit) },
        );
        if channels.has(NORMAL) {
            three!(axis => put(NORMAL + axis, corner, seen[axis]));
        }
    }
}

/// The ranks of whole triangles, from their places in scene order.
#[inline(always)]
pub(crate) fn rank<L: Lanes>(places: Ints<L>) -> Ints<L> {
    (places << PIECE_BITS) ^ i32::MIN
}
