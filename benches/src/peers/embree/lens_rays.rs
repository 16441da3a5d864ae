//! Embree through a lens, whose rays it is given ready made, in the order of its packets.

use std::array;

use anyhow::Result;
use bytemuck::Zeroable;
use trilane::glam::{DAffine3, DVec2, Vec3};
use trilane::{Camera, DepthKind, EMPTY_DEPTH, NO_ID, Size, View};

use super::bvh::{Bvh, Packet};
use super::caster::{BAND, PACKET_COLUMNS};
use super::float_mode::flushing_to_zero;
use crate::peers::{Setup, World};

/// A scene whose hierarchy is built, and the rays of one lens.
pub(crate) struct LensRays {
    bvh: Bvh,
    /// For each packet, the x of its rays in camera space, then their y and their z.
    rays: Vec<f32>,
    /// These two stay in the order of the packets, which is in Embree's favour.
    ranges: Vec<f32>,
    triangles: Vec<u32>,
}

impl LensRays {
    pub(crate) fn new(setup: Setup, world: &World, mut camera: Camera) -> Result<Self> {
        let mut bvh = Bvh::new(setup)?;
        bvh.load(world);
        bvh.check_errors()?;

        (camera.view, camera.depth) = (DAffine3::IDENTITY, Some(DepthKind::Range));
        let (projector, Size { width, height }) = (camera.projector(setup.size), setup.size);
        let (packet_width, mut rays) = (bvh.packet_width(), Vec::new());
        for top in (0..height as usize).step_by(BAND) {
            for left in (0..width as usize).step_by(PACKET_COLUMNS) {
                let bottom = (top + BAND).min(height as usize);
                for row in (top..bottom).step_by(packet_width / PACKET_COLUMNS) {
                    let packet = Vec::from_iter((0..packet_width).map(|ray| {
                        let (x, y) = (left + ray % PACKET_COLUMNS, row + ray / PACKET_COLUMNS);
                        let found = projector.unproject(DVec2::new(x as f64, y as f64) + 0.5, 1.0);
                        found.map_or(Vec3::Z, |ray| ray.as_vec3())
                    }));
                    rays.extend((0..3).flat_map(|axis| packet.iter().map(move |ray| ray[axis])));
                }
            }
        }
        let count = rays.len() / 3;
        Ok(Self { bvh, rays, ranges: vec![0.0; count], triangles: vec![0; count] })
    }

    /// Finds the range and the triangle of each ray, from where a view stands.
    pub(crate) fn cast(&mut self, view: &View) {
        flushing_to_zero(|| match self.bvh.packet_width() {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: Embree has such packets only on a CPU with AVX-512.
            16 => unsafe { self.cast_with_avx512(view) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: Embree has such packets only on a CPU with AVX.
            8 => unsafe { self.cast_with_avx(view) },
            #[cfg(not(target_arch = "x86_64"))]
            8 => self.cast_in::<8>(view),
            _ => self.cast_in::<4>(view),
        });
    }

    /// How many rays met something in the last frame.
    pub(crate) fn hits(&self) -> usize {
        self.triangles.iter().filter(|&&triangle| triangle != NO_ID).count()
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f")]
    fn cast_with_avx512(&mut self, view: &View) {
        self.cast_in::<16>(view);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx")]
    fn cast_with_avx(&mut self, view: &View) {
        self.cast_in::<8>(view);
    }

    #[inline(always)]
    fn cast_in<const RAYS: usize>(&mut self, View { camera, .. }: &View) {
        let to_world = camera.view.inverse().as_affine3a();
        let rows = to_world.matrix3.transpose().to_cols_array_2d();
        let mut packet = Packet::<RAYS>::zeroed();
        packet.origin = to_world.translation.to_array().map(|origin| [origin; RAYS]);
        (packet.near, packet.mask) = ([camera.near.unwrap_or(0.0) as f32; RAYS], [u32::MAX; RAYS]);
        let rays = self.rays.as_chunks::<RAYS>().0.as_chunks::<3>().0;
        let found = self.ranges.as_chunks_mut().0.iter_mut().zip(self.triangles.as_chunks_mut().0);
        for ([x, y, z], (ranges, triangles)) in rays.iter().zip(found) {
            for (direction, [a, b, c]) in packet.direction.iter_mut().zip(rows) {
                *direction = array::from_fn(|ray| a * x[ray] + b * y[ray] + c * z[ray]);
            }
            packet.far = [EMPTY_DEPTH; RAYS];
            (packet.triangle, packet.geometry) = ([NO_ID; RAYS], [NO_ID; RAYS]);
            self.bvh.intersect(&mut packet);
            (*ranges, *triangles) = (packet.far, packet.triangle);
        }
    }
}
