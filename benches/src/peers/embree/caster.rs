//! Makes a frame's rays, in coherent packets of the device's own width, and stores their hits.
//!
//! With AVX2, packets of 4 x 2 pixels that go down bands of 16 rows measured fastest: ahead of
//! 8 x 1 pixels, of packets of 4 or 16 rays, of incoherent packets, and of bands of one packet.

use std::array;

use bytemuck::Zeroable;
use trilane::glam::{Affine3A, Vec3};
use trilane::{EMPTY_DEPTH, NO_ID};

use super::bvh::{Bvh, Packet};
use crate::peers::Eye;

/// The rows of pixels that a thread takes at a time.
pub(super) const BAND: usize = 16;
pub(super) const PACKET_COLUMNS: usize = 4;
pub(super) const MOST_PACKET_ROWS: usize = 4;

/// The rays of one frame. Each advances 1 along the camera's z, so that its length is depth.
pub(super) struct Caster<'a> {
    bvh: &'a Bvh,
    packet_width: usize,
    /// From (column, row, 1) to a direction in the world; its translation is the eye.
    rays: Affine3A,
    near: f32,
    /// Pixels in a row of the buffers.
    stride: usize,
    ids: bool,
}

impl<'a> Caster<'a> {
    pub(super) fn new(bvh: &'a Bvh, eye: &Eye, stride: usize, ids: bool) -> Self {
        let (rays, near) = (eye.rays().as_affine3a(), eye.near as f32);
        Self { bvh, packet_width: bvh.packet_width(), rays, near, stride, ids }
    }

    /// Fills the rows from `top` on. Our code around Embree gets vectors as wide as the packets.
    pub(super) fn cast_band(&self, top: usize, depth: &mut [f32], values: &mut [u32]) {
        match self.packet_width {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: Embree has such packets only on a CPU with AVX-512.
            16 => unsafe { self.cast_with_avx512(top, depth, values) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: Embree has such packets only on a CPU with AVX.
            8 => unsafe { self.cast_with_avx(top, depth, values) },
            #[cfg(not(target_arch = "x86_64"))]
            8 => self.cast::<8>(top, depth, values),
            _ => self.cast::<4>(top, depth, values),
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f")]
    fn cast_with_avx512(&self, top: usize, depth: &mut [f32], values: &mut [u32]) {
        self.cast::<16>(top, depth, values);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx")]
    fn cast_with_avx(&self, top: usize, depth: &mut [f32], values: &mut [u32]) {
        self.cast::<8>(top, depth, values);
    }

    #[inline(always)]
    fn cast<const RAYS: usize>(&self, top: usize, depth: &mut [f32], values: &mut [u32]) {
        let (rows, packet_rows) = (depth.len() / self.stride, RAYS / PACKET_COLUMNS);
        let mut packet = Packet::<RAYS>::zeroed();
        packet.origin = self.rays.translation.to_array().map(|origin| [origin; RAYS]);
        packet.near = [self.near; RAYS];
        packet.mask = [u32::MAX; RAYS];
        let pixel = |ray: usize| {
            Vec3::new((ray % PACKET_COLUMNS) as f32, (top + ray / PACKET_COLUMNS) as f32, 1.0)
        };
        let first: [[f32; RAYS]; 3] = array::from_fn(|axis| {
            array::from_fn(|ray| self.rays.transform_vector3(pixel(ray))[axis])
        });
        let (across, down) = (self.rays.matrix3.x_axis, self.rays.matrix3.y_axis);
        for left in (0..self.stride).step_by(PACKET_COLUMNS) {
            for row in (0..rows).step_by(packet_rows) {
                let shift = (across * left as f32 + down * row as f32).to_array();
                for axis in 0..3 {
                    packet.direction[axis] = array::from_fn(|ray| first[axis][ray] + shift[axis]);
                }
                packet.far = [EMPTY_DEPTH; RAYS];
                packet.triangle = [NO_ID; RAYS];
                packet.geometry = [NO_ID; RAYS];
                self.bvh.intersect(&mut packet);
                let found = if self.ids { packet.triangle } else { luma_bits(&packet) };
                let start = row * self.stride + left;
                self.store(&packet.far, &mut depth[start..]);
                self.store(&found, &mut values[start..]);
            }
        }
    }

    #[inline(always)]
    fn store<T: Copy, const RAYS: usize>(&self, packet: &[T; RAYS], from_corner: &mut [T]) {
        for (row, pixels) in packet.as_chunks::<PACKET_COLUMNS>().0.iter().enumerate() {
            from_corner[row * self.stride..][..PACKET_COLUMNS].copy_from_slice(pixels);
        }
    }
}

/// Lambert's term for a light along z, the cheapest there is. An instance's normal is not turned.
#[inline(always)]
fn luma_bits<const RAYS: usize>(packet: &Packet<RAYS>) -> [u32; RAYS] {
    if packet.geometry == [NO_ID; RAYS] {
        return [0; RAYS];
    }
    let [x, y, z] = &packet.normal;
    array::from_fn(|ray| {
        let length = (x[ray] * x[ray] + y[ray] * y[ray] + z[ray] * z[ray]).sqrt();
        let luma = z[ray].abs() / length;
        if packet.geometry[ray] == NO_ID { 0 } else { luma.to_bits() }
    })
}
