//! Which points a camera sees, by one of Embree's occlusion rays to each.

use anyhow::Result;
use bytemuck::Zeroable;
use trilane::glam::Vec3;
use trilane::{Intrinsics, View};

use super::bvh::{Bvh, Packet};
use super::float_mode::flushing_to_zero;
use crate::peers::{Setup, World};

/// A ray stops short of its point by this share of its length, so that a vertex's own faces do not
/// hide it.
const SHORT: f32 = 1e-4;

/// How rays are handed to Embree. Which is fastest depends on the order of the points.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Packing {
    Single,
    Packets,
    CoherentPackets,
}

/// A scene whose hierarchy is built, at Embree's highest quality.
pub(crate) struct ShadowRays(Bvh);

impl ShadowRays {
    pub(crate) const PACKINGS: [Packing; 3] =
        [Packing::Single, Packing::Packets, Packing::CoherentPackets];

    pub(crate) fn new(setup: Setup, world: &World) -> Result<Self> {
        let mut bvh = Bvh::new(setup)?;
        bvh.load(world);
        bvh.check_errors().map(|()| Self(bvh))
    }

    /// Casts a ray to each point that is in the picture of a perspective view.
    pub(crate) fn cast(
        &self,
        packing: Packing,
        view: &View,
        points: &[[f32; 3]],
        visible: &mut [bool],
    ) {
        let is_coherent = packing == Packing::CoherentPackets;
        flushing_to_zero(|| match (packing, self.0.packet_width()) {
            (Packing::Single, _) => self.cast_in::<1>(is_coherent, view, points, visible),
            (_, 16) => self.cast_in::<16>(is_coherent, view, points, visible),
            (_, 8) => self.cast_in::<8>(is_coherent, view, points, visible),
            _ => self.cast_in::<4>(is_coherent, view, points, visible),
        });
    }

    fn cast_in<const RAYS: usize>(
        &self,
        is_coherent: bool,
        View { camera, size, .. }: &View,
        points: &[[f32; 3]],
        visible: &mut [bool],
    ) {
        let Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(*size);
        let (eye, near) = (camera.view.inverse().translation.as_vec3(), camera.near.unwrap_or(0.0));
        let mut in_picture = points.iter().enumerate().filter_map(|(index, &point)| {
            let at = camera.view.transform_point3(Vec3::from(point).as_dvec3());
            let (x, y) = (cx + fx * at.x / at.z, cy - fy * at.y / at.z);
            let is_inside =
                (0.0..size.width.into()).contains(&x) && (0.0..size.height.into()).contains(&y);
            (is_inside && at.z >= near)
                .then(|| (index, Vec3::from(point) - eye, (near / at.z) as f32))
        });

        let (mut packet, mut indices) = (Packet::<RAYS>::zeroed(), [0; RAYS]);
        (packet.origin, packet.mask) = (eye.to_array().map(|at| [at; RAYS]), [u32::MAX; RAYS]);
        visible.fill(false);
        loop {
            // A ray that ends before it starts is not cast.
            let mut count = 0;
            packet.far = [-1.0; RAYS];
            for (index, direction, near) in in_picture.by_ref().take(RAYS) {
                (0..3).for_each(|axis| packet.direction[axis][count] = direction[axis]);
                (indices[count], packet.near[count], packet.far[count]) =
                    (index, near, 1.0 - SHORT);
                count += 1;
            }
            if count == 0 {
                return;
            }
            self.0.occlude(&mut packet, is_coherent);
            (0..count).for_each(|ray| visible[indices[ray]] = packet.far[ray] >= 0.0);
        }
    }
}
