//! Chooses how each of 16 triangles takes its shadow. `rule/shadow.rs` says why.

use super::light::lambert;
use super::shadow_map::{Points, Shadowing};
use crate::lanes::{Floats, LANES, Lanes, Mask, stage, three};
use crate::pipeline::frame::Instance;
use crate::pipeline::geometry::transform::{Vectors, dot, inner, transform};
use crate::rule::{DEEPEST, FACE_MARGIN, Solid, TERMINATOR, Uniforms};
use crate::scene::mesh::gather::gather_corners;

/// How 16 triangles take shadows.
#[derive(Clone, Copy)]
pub(super) struct Received<L: Lanes> {
    /// How lit each is as a whole.
    pub lit: Floats<L>,
    /// The cosine of the plane by which its pixels may be shadowed further.
    pub cosine: Floats<L>,
    /// How far that plane is in front of each corner, in texels.
    pub heights: [Floats<L>; 3],
}

/// Sixteen triangles of one object, under a shadow map.
pub(super) struct Receivers<'a, L: Lanes> {
    pub shadows: &'a Shadowing<'a>,
    pub uniforms: &'a Uniforms,
    pub instance: Instance<'a>,
    pub triangles: &'a [u32; LANES],
    pub sign: Floats<L>,
    pub solid: Solid,
}

impl<L: Lanes> Receivers<'_, L> {
    /// `flat` is each face's unit normal, and `smooth` its corners', on the side that is seen.
    #[inline(always)]
    pub(super) fn receive(
        &self,
        flat: Vectors<L>,
        smooth: Option<&[Vectors<L>; 3]>,
    ) -> Received<L> {
        let Self { shadows, uniforms, instance, triangles, sign, solid } = *self;
        let (lanes, cosine) = (sign.lanes, lambert(uniforms, flat));
        let lit = match shadows.lit_faces {
            // A face that turns from the light would lie in its own object's shadow.
            Some(lit_faces) => lanes
                .gather(&lit_faces[instance.first_triangle..], triangles)
                .when(cosine.gt(0.0), 1.0),
            None => lanes.splat(1.0),
        };
        let mut received = Received { lit, cosine, heights: [lanes.splat(0.0); 3] };

        if let Some(normals) = smooth {
            let [a, b, c] = three!(corner => lambert(uniforms, normals[corner]));
            let (brightest, greatest) = ([b.gt(a), c.gt(b.max(a))], a.max(b).max(c));
            let chosen = (cosine * TERMINATOR).lt(greatest);
            if chosen.any() {
                stage!(lanes, ShadowTerminator: {
                    self.take_corners_plane(&mut received, chosen, brightest, pick(brightest, *normals), greatest)
                });
            }
        }
        if solid.inside_sign == 0.0 {
            return received;
        }
        let inside_signs = triangles.map(|it| solid.inside_sign_of(instance.mesh, it as usize));
        let is_inside = sign.eq(lanes.load(&inside_signs));
        if is_inside.any() {
            stage!(lanes, ShadowOutline: {
                let [corner, ..] = gather_corners(lanes, instance.mesh.data(), triangles);
                let lit = self.lit_at(corner, lanes.splat(1.0), Some(solid.front));
                received.lit = lit.when(is_inside, received.lit);
                received.cosine = lanes.splat(0.0).when(is_inside, received.cosine);
            });
        }
        received
    }

    /// Gives the `chosen` triangles the plane of their `brightest` corner, with its `normal` and
    /// `cosine`.
    #[inline(always)]
    fn take_corners_plane(
        &self,
        received: &mut Received<L>,
        chosen: Mask<L>,
        brightest: [Mask<L>; 2],
        normal: Vectors<L>,
        cosine: Floats<L>,
    ) {
        let Instance { mesh, placement, .. } = self.instance;
        let corners = gather_corners(cosine.lanes, mesh.data(), self.triangles);
        let origin = pick(brightest, corners);
        if self.shadows.lit_faces.is_some() {
            received.lit = self.lit_at(origin, cosine, None).when(chosen, received.lit);
            return;
        }
        received.cosine = cosine.when(chosen, received.cosine);
        received.heights = three!(corner => {
            let edge = three!(axis => origin[axis] - corners[corner][axis]);
            let moved = three!(row => {
                let [x, y, z, _] = placement.position[row];
                dot(edge, [x, y, z])
            });
            let in_texels = three!(row => dot(moved, self.shadows.receiver.to_texels[row]));
            inner(normal, in_texels).max(0.0).min(DEEPEST).when(chosen, 0.0)
        });
    }

    /// How lit points of the mesh are, on planes of this `cosine`, at their own depth in light space
    /// or at another.
    #[inline(always)]
    fn lit_at(&self, points: Vectors<L>, cosine: Floats<L>, light_depth: Option<f32>) -> Floats<L> {
        let Shadowing { map, receiver, .. } = self.shadows;
        let moved = transform(&self.instance.placement.position, points);
        let [x, y, mut depth] = transform(&receiver.position, moved);
        if let Some(other) = light_depth {
            depth = x.lanes.splat(other);
        }
        let margin = moved[2].abs() * receiver.margin[1] + FACE_MARGIN;
        map.lit_by_nearest([x, y], Points { depth, cosine, margin })
    }
}

/// The third corner's vector where `third` is set, or else the second's or the first's.
#[inline(always)]
fn pick<L: Lanes>([second, third]: [Mask<L>; 2], [a, b, c]: [Vectors<L>; 3]) -> Vectors<L> {
    three!(axis => c[axis].when(third, b[axis].when(second, a[axis])))
}
