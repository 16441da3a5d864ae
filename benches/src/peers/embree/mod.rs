//! Embree 4, set up in its favour.
//!
//! One flat, high-quality BVH holds the whole scene, and is only refitted when things move.
//! Coherent 4 x 4 packets go through `rtcIntersect16`. Its usual builds cull no back faces.

use std::array;
use std::ffi::{CString, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use trilane::glam::{Affine3A, Vec3};
use trilane::{EMPTY_DEPTH, NO_ID};

use super::library::functions;
use super::{Eye, Peer, Setup, World};

type Handle = *mut c_void;

const GEOMETRY_TYPE_TRIANGLE: u32 = 0;
const BUFFER_TYPE_INDEX: u32 = 0;
const BUFFER_TYPE_VERTEX: u32 = 1;
const FORMAT_UINT3: u32 = 0x5003;
const FORMAT_FLOAT3: u32 = 0x9003;
const BUILD_QUALITY_LOW: u32 = 0;
const BUILD_QUALITY_HIGH: u32 = 2;
const BUILD_QUALITY_REFIT: u32 = 3;
const SCENE_FLAG_DYNAMIC: u32 = 1;
const RAY_QUERY_FLAG_COHERENT: u32 = 1 << 16;
const FEATURE_FLAG_TRIANGLE: u32 = 1 << 1;
const DEVICE_PROPERTY_VERSION: u32 = 0;

/// The side of a packet, in pixels.
const SIDE: usize = 4;
const RAYS: usize = SIDE * SIDE;

functions!(Rtc {
    fn rtcAttachGeometry(Handle, Handle) -> u32;
    fn rtcCommitGeometry(Handle);
    fn rtcCommitScene(Handle);
    fn rtcGetDeviceError(Handle) -> u32;
    fn rtcGetDeviceProperty(Handle, u32) -> isize;
    fn rtcIntersect16(*const Valid, Handle, *mut Packet, *mut Arguments);
    fn rtcNewDevice(*const c_char) -> Handle;
    fn rtcNewGeometry(Handle, u32) -> Handle;
    fn rtcNewScene(Handle) -> Handle;
    fn rtcReleaseDevice(Handle);
    fn rtcReleaseGeometry(Handle);
    fn rtcReleaseScene(Handle);
    fn rtcSetGeometryBuildQuality(Handle, u32);
    fn rtcSetNewGeometryBuffer(Handle, u32, u32, u32, usize, usize) -> *mut c_void;
    fn rtcSetSceneBuildQuality(Handle, u32);
    fn rtcSetSceneFlags(Handle, u32);
    fn rtcUpdateGeometryBuffer(Handle, u32, u32);
});

#[repr(C, align(64))]
struct Valid([i32; RAYS]);

/// `RTCRayHit16`.
#[derive(Zeroable)]
#[repr(C, align(64))]
struct Packet {
    origin: [[f32; RAYS]; 3],
    near: [f32; RAYS],
    direction: [[f32; RAYS]; 3],
    time: [f32; RAYS],
    far: [f32; RAYS],
    mask: [u32; RAYS],
    id_and_flags: [[u32; RAYS]; 2],
    normal: [[f32; RAYS]; 3],
    barycentrics: [[f32; RAYS]; 2],
    triangle: [u32; RAYS],
    geometry: [u32; RAYS],
    instance: [[u32; RAYS]; 2],
}

/// `RTCIntersectArguments`.
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    context_and_callbacks: [Handle; 3],
}

/// A scene of one triangle geometry.
struct Bvh {
    rtc: Rtc,
    device: Handle,
    scene: Handle,
    geometry: Handle,
    /// Owned by the geometry.
    vertices: *mut [[f32; 3]],
}

// SAFETY: shared references only cast rays, which Embree allows from any number of threads.
unsafe impl Sync for Bvh {}

impl Bvh {
    fn new(setup: Setup) -> Result<Self> {
        let rtc = Rtc::load("libembree4.so.4")?;
        let config = CString::new(format!("threads={}", setup.threads))?;
        // SAFETY: the text is terminated, and the other handles come from a device that exists.
        unsafe {
            let device = (rtc.rtcNewDevice)(config.as_ptr());
            ensure!(!device.is_null(), "Embree cannot make a device");
            let scene = (rtc.rtcNewScene)(device);
            let geometry = (rtc.rtcNewGeometry)(device, GEOMETRY_TYPE_TRIANGLE);
            if setup.moving {
                // Only a dynamic scene of low quality heeds its geometry's wish to be refitted.
                (rtc.rtcSetSceneFlags)(scene, SCENE_FLAG_DYNAMIC);
                (rtc.rtcSetSceneBuildQuality)(scene, BUILD_QUALITY_LOW);
                (rtc.rtcSetGeometryBuildQuality)(geometry, BUILD_QUALITY_REFIT);
            } else {
                (rtc.rtcSetSceneBuildQuality)(scene, BUILD_QUALITY_HIGH);
            }
            (rtc.rtcAttachGeometry)(scene, geometry);
            Ok(Self { rtc, device, scene, geometry, vertices: &mut [] })
        }
    }

    /// A buffer of the geometry's own, for `count` triples in `format`.
    fn buffer<T>(&mut self, kind: u32, format: u32, count: usize) -> &mut [[T; 3]] {
        let stride = size_of::<[T; 3]>();
        // SAFETY: the geometry is alive, and keeps the aligned memory that it allocates here.
        unsafe {
            let start =
                (self.rtc.rtcSetNewGeometryBuffer)(self.geometry, kind, 0, format, stride, count);
            assert!(!start.is_null(), "Embree is out of memory");
            start.cast::<[T; 3]>().write_bytes(0, count);
            std::slice::from_raw_parts_mut(start.cast(), count)
        }
    }

    /// Builds the hierarchy around these vertices, or refits it.
    fn commit(&mut self, positions: &[[f32; 3]]) {
        // SAFETY: the handles and the vertex buffer are alive, and no ray is being cast.
        unsafe {
            (*self.vertices).copy_from_slice(positions);
            (self.rtc.rtcUpdateGeometryBuffer)(self.geometry, BUFFER_TYPE_VERTEX, 0);
            (self.rtc.rtcCommitGeometry)(self.geometry);
            (self.rtc.rtcCommitScene)(self.scene);
        }
    }

    fn intersect(&self, packet: &mut Packet) {
        let mut arguments = Arguments {
            flags: RAY_QUERY_FLAG_COHERENT,
            features: FEATURE_FLAG_TRIANGLE,
            context_and_callbacks: [null_mut(); 3],
        };
        // SAFETY: the scene is alive, and the three records have Embree's layout and alignment.
        unsafe { (self.rtc.rtcIntersect16)(&Valid([-1; RAYS]), self.scene, packet, &mut arguments) }
    }
}

impl Drop for Bvh {
    fn drop(&mut self) {
        // SAFETY: this value holds one reference to each.
        unsafe {
            (self.rtc.rtcReleaseGeometry)(self.geometry);
            (self.rtc.rtcReleaseScene)(self.scene);
            (self.rtc.rtcReleaseDevice)(self.device);
        }
    }
}

pub(super) struct Embree {
    bvh: Bvh,
    setup: Setup,
    /// Pixels in a row of the buffers, which are padded to whole packets.
    stride: usize,
    depth: Vec<f32>,
    /// The bits of the luma, or the triangle's number.
    values: Vec<u32>,
}

impl Embree {
    pub(super) fn open(setup: Setup) -> Result<Self> {
        let padded = |side: u32| (side as usize).next_multiple_of(SIDE);
        let stride = padded(setup.size.width);
        let pixels = stride * padded(setup.size.height);
        Ok(Self {
            bvh: Bvh::new(setup)?,
            setup,
            stride,
            depth: vec![0.0; pixels],
            values: vec![0; pixels],
        })
    }
}

impl Peer for Embree {
    fn version(&self) -> String {
        // SAFETY: the device is alive.
        let code = unsafe {
            (self.bvh.rtc.rtcGetDeviceProperty)(self.bvh.device, DEVICE_PROPERTY_VERSION)
        };
        format!("Embree {}.{}.{}", code / 10_000, code / 100 % 100, code % 100)
    }

    fn load(&mut self, World { positions, triangles, .. }: &World) {
        self.bvh
            .buffer(BUFFER_TYPE_INDEX, FORMAT_UINT3, triangles.len())
            .copy_from_slice(triangles);
        self.bvh.vertices = self.bvh.buffer(BUFFER_TYPE_VERTEX, FORMAT_FLOAT3, positions.len());
        self.bvh.commit(positions);
    }

    fn move_vertices(&mut self, positions: &[[f32; 3]]) {
        self.bvh.commit(positions);
    }

    fn draw(&mut self, eye: &Eye) {
        let caster = Caster::new(&self.bvh, eye, self.setup.ids);
        let band = SIDE * self.stride;
        let bands =
            Mutex::new(self.depth.chunks_mut(band).zip(self.values.chunks_mut(band)).enumerate());
        let next_band = || bands.lock().ok()?.next();
        let work = || {
            while let Some((index, (depth, values))) = next_band() {
                caster.cast_band(SIDE * index, depth, values);
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.setup.threads {
                scope.spawn(work);
            }
            work();
        });
    }

    fn depth(&self) -> Result<Vec<f32>> {
        // SAFETY: the device is alive.
        let error = unsafe { (self.bvh.rtc.rtcGetDeviceError)(self.bvh.device) };
        ensure!(error == 0, "Embree reports error {error}");
        let rows = self.depth.chunks(self.stride).take(self.setup.size.height as usize);
        Ok(rows.flat_map(|row| &row[..self.setup.size.width as usize]).copied().collect())
    }
}

/// The rays of one frame. Each advances 1 along the camera's z, so that its length is depth.
struct Caster<'a> {
    bvh: &'a Bvh,
    /// From (column, row, 1) to a direction in the world; its translation is the eye.
    rays: Affine3A,
    near: f32,
    ids: bool,
}

impl<'a> Caster<'a> {
    fn new(bvh: &'a Bvh, eye: &Eye, ids: bool) -> Self {
        Self { bvh, rays: eye.rays().as_affine3a(), near: eye.near as f32, ids }
    }

    fn cast_band(&self, top: usize, depth: &mut [f32], values: &mut [u32]) {
        let stride = depth.len() / SIDE;
        let mut packet = Packet::zeroed();
        packet.origin = self.rays.translation.to_array().map(|origin| [origin; RAYS]);
        packet.near = [self.near; RAYS];
        packet.mask = [u32::MAX; RAYS];
        let pixel = |ray: usize| Vec3::new((ray % SIDE) as f32, (top + ray / SIDE) as f32, 1.0);
        let leftmost: [[f32; RAYS]; 3] = array::from_fn(|axis| {
            array::from_fn(|ray| self.rays.transform_vector3(pixel(ray))[axis])
        });
        for left in (0..stride).step_by(SIDE) {
            let shift = (self.rays.matrix3.x_axis * left as f32).to_array();
            packet.direction =
                array::from_fn(|axis| leftmost[axis].map(|value| value + shift[axis]));
            packet.far = [EMPTY_DEPTH; RAYS];
            packet.triangle = [NO_ID; RAYS];
            packet.geometry = [NO_ID; RAYS];
            self.bvh.intersect(&mut packet);
            let found = if self.ids { packet.triangle } else { luma_bits(&packet) };
            for row in 0..SIDE {
                let rays = SIDE * row..SIDE * (row + 1);
                depth[row * stride + left..][..SIDE].copy_from_slice(&packet.far[rays.clone()]);
                values[row * stride + left..][..SIDE].copy_from_slice(&found[rays]);
            }
        }
    }
}

/// Lambert's term for a light along z, the cheapest there is.
fn luma_bits(packet: &Packet) -> [u32; RAYS] {
    let [x, y, z] = &packet.normal;
    array::from_fn(|ray| {
        let length = (x[ray] * x[ray] + y[ray] * y[ray] + z[ray] * z[ray]).sqrt();
        let luma = z[ray].abs() / length;
        if packet.geometry[ray] == NO_ID { 0 } else { luma.to_bits() }
    })
}
