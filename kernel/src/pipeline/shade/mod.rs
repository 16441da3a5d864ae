//! Works out the attributes of 16 triangles: luma, normals, ids and rank.
//!
//! Only triangles that survive culling get here. So face normals are made from the corners each
//! time, which costs less than reading stored ones for all.

mod barycentrics;
pub(crate) mod blend;
pub(crate) mod channels;
pub(crate) mod color;
mod deferred;
mod layers;
pub(crate) mod light;
mod material;
pub(crate) mod parts;
mod points;
mod receiver;
pub(crate) mod resolve;
mod ring;
mod rows;
pub(crate) mod shadow;
pub(crate) mod shadow_map;
pub(crate) mod terms;
mod texture;

use self::channels::{COSINE, Channels, FACE, HEIGHT, LUMA, NORMAL, OBJECT, RANK, rank};
use self::light::{lambert, luma, scaled_to, shadowed, to_camera};
use self::receiver::{Received, Receivers};
use super::frame::{Frame, Instance};
use super::geometry::transform::Vectors;
use crate::lanes::{Floats, LANES, Lanes, gather_points, three};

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
    /// Calls `put` with each channel, corner and value. `normal` is the face's own, as
    /// [`to_camera`] gives it, if `channels` or shadows need that.
    #[inline(always)]
    pub(crate) fn shade(
        &self,
        channels: Channels,
        normal: Vectors<L>,
        mut put: impl FnMut(usize, usize, Floats<L>),
    ) {
        let Instance { mesh, placement, first_triangle, .. } = self.instance;
        let lanes = self.sign.lanes;
        if channels.is_smooth() {
            let normals = mesh.corner_normals().as_flattened();
            let corners = three!(corner => {
                let index = |lane: usize| 3 * self.triangles[lane] as usize + corner;
                scaled_to(self.sign, to_camera(placement, gather_points(lanes, normals, index)))
            });
            let lit = self.shadow(channels, normal, Some(&corners), &mut put);
            three!(corner => self.light(channels, corner, corners[corner], lit, &mut put));
        } else if channels.needs_face_normal() {
            let lit = self.shadow(channels, normal, None, &mut put);
            self.light(channels, 0, scaled_to(self.sign, normal), lit, &mut put);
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

    /// Returns how lit the triangles are as wholes, and puts what their pixels' shadows need.
    #[inline(always)]
    fn shadow(
        &self,
        channels: Channels,
        face_normal: Vectors<L>,
        smooth: Option<&[Vectors<L>; 3]>,
        put: &mut impl FnMut(usize, usize, Floats<L>),
    ) -> Floats<L> {
        let Self { frame, instance, triangles, sign } = *self;
        let Some(shadows) = &frame.shadows else { return sign.lanes.splat(1.0) };
        let (uniforms, solid) = (frame.uniforms, frame.placed.solids[instance.index]);
        let receivers = Receivers { shadows, uniforms, instance, triangles, sign, solid };
        let Received { lit, cosine, heights } =
            receivers.receive(scaled_to(sign, face_normal), smooth);
        if channels.has(COSINE) {
            put(COSINE, 0, cosine);
        }
        if channels.has(HEIGHT) {
            three!(corner => put(HEIGHT, corner, heights[corner]));
        }
        lit
    }

    /// Puts the luma and the `normal` of a corner.
    #[inline(always)]
    fn light(
        &self,
        channels: Channels,
        corner: usize,
        normal: Vectors<L>,
        lit: Floats<L>,
        put: &mut impl FnMut(usize, usize, Floats<L>),
    ) {
        let Frame { uniforms, shadows, .. } = self.frame;
        let lambert = lambert(uniforms, normal);
        let is_deferred = shadows.is_some() && !self.frame.has_face_shadows();
        put(
            LUMA,
            corner,
            if is_deferred { shadowed(lambert, lit) } else { luma(uniforms, lambert, lit) },
        );
        if channels.has(NORMAL) {
            three!(axis => put(NORMAL + axis, corner, normal[axis]));
        }
    }
}
