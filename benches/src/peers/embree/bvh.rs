//! Embree's device and scene: building, refitting, and tracing one packet.

use std::ffi::{CString, c_char, c_void};
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use trilane::glam::DAffine3;

use crate::peers::library::functions;
use crate::peers::{Geometry, InstructionSet, Setup, World};

type Handle = *mut c_void;

const GEOMETRY_TYPE_TRIANGLE: u32 = 0;
const GEOMETRY_TYPE_INSTANCE: u32 = 121;
const BUFFER_TYPE_INDEX: u32 = 0;
const BUFFER_TYPE_VERTEX: u32 = 1;
const FORMAT_UINT3: u32 = 0x5003;
const FORMAT_FLOAT3: u32 = 0x9003;
const FORMAT_FLOAT3X4_COLUMN_MAJOR: u32 = 0x9234;
const BUILD_QUALITY_LOW: u32 = 0;
const BUILD_QUALITY_HIGH: u32 = 2;
const BUILD_QUALITY_REFIT: u32 = 3;
const SCENE_FLAG_DYNAMIC: u32 = 1;
const RAY_QUERY_FLAG_COHERENT: u32 = 1 << 16;
const FEATURE_FLAG_TRIANGLE: u32 = 1 << 1;
const FEATURE_FLAG_INSTANCE: u32 = 1 << 23;
const DEVICE_PROPERTY_VERSION: u32 = 0;
const DEVICE_PROPERTY_NATIVE_RAY8_SUPPORTED: u32 = 33;
const DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED: u32 = 34;

functions!(Rtc {
    fn rtcAttachGeometry(Handle, Handle) -> u32;
    fn rtcCommitGeometry(Handle);
    fn rtcCommitScene(Handle);
    fn rtcGetDeviceError(Handle) -> u32;
    fn rtcGetDeviceProperty(Handle, u32) -> isize;
    fn rtcIntersect4(*const Valid, Handle, Handle, *mut Arguments);
    fn rtcIntersect8(*const Valid, Handle, Handle, *mut Arguments);
    fn rtcIntersect16(*const Valid, Handle, Handle, *mut Arguments);
    fn rtcNewDevice(*const c_char) -> Handle;
    fn rtcNewGeometry(Handle, u32) -> Handle;
    fn rtcNewScene(Handle) -> Handle;
    fn rtcOccluded1(Handle, Handle, *mut Arguments);
    fn rtcOccluded4(*const Valid, Handle, Handle, *mut Arguments);
    fn rtcOccluded8(*const Valid, Handle, Handle, *mut Arguments);
    fn rtcOccluded16(*const Valid, Handle, Handle, *mut Arguments);
    fn rtcReleaseDevice(Handle);
    fn rtcReleaseGeometry(Handle);
    fn rtcReleaseScene(Handle);
    fn rtcSetGeometryBuildQuality(Handle, u32);
    fn rtcSetGeometryInstancedScene(Handle, Handle);
    fn rtcSetGeometryTransform(Handle, u32, u32, *const f32);
    fn rtcSetNewGeometryBuffer(Handle, u32, u32, u32, usize, usize) -> *mut c_void;
    fn rtcSetSceneBuildQuality(Handle, u32);
    fn rtcSetSceneFlags(Handle, u32);
    fn rtcUpdateGeometryBuffer(Handle, u32, u32);
});

/// A mask of the rays to trace, long enough for any packet.
#[repr(C, align(64))]
struct Valid([i32; 16]);

/// `RTCRayHit4`, `RTCRayHit8` or `RTCRayHit16`.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Packet<const RAYS: usize> {
    pub(super) origin: [[f32; RAYS]; 3],
    pub(super) near: [f32; RAYS],
    pub(super) direction: [[f32; RAYS]; 3],
    time: [f32; RAYS],
    pub(super) far: [f32; RAYS],
    pub(super) mask: [u32; RAYS],
    id_and_flags: [[u32; RAYS]; 2],
    pub(super) normal: [[f32; RAYS]; 3],
    barycentrics: [[f32; RAYS]; 2],
    pub(super) triangle: [u32; RAYS],
    pub(super) geometry: [u32; RAYS],
    instance: [[u32; RAYS]; 2],
}

/// `RTCIntersectArguments`.
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    context_and_callbacks: [Handle; 3],
}

/// One triangle geometry, alone or in instances.
pub(super) struct Bvh {
    rtc: Rtc,
    device: Handle,
    geometry: Handle,
    /// The scene of the geometry.
    mesh: Handle,
    /// The scene of its instances, if it has any.
    instances: Option<Handle>,
    /// Owned by the geometry.
    vertices: *mut [[f32; 3]],
}

// SAFETY: shared references only cast rays, which Embree allows from any number of threads.
unsafe impl Sync for Bvh {}

impl Bvh {
    pub(super) fn new(setup: Setup) -> Result<Self> {
        let rtc = Rtc::load("libembree4.so.4")?;
        let config = CString::new(configuration(setup))?;
        // SAFETY: the text is terminated, and the other handles come from a device that exists.
        unsafe {
            let device = (rtc.rtcNewDevice)(config.as_ptr());
            ensure!(!device.is_null(), "Embree cannot make a device");
            let mesh = (rtc.rtcNewScene)(device);
            let geometry = (rtc.rtcNewGeometry)(device, GEOMETRY_TYPE_TRIANGLE);
            // Only a dynamic scene of low quality heeds the quality that its geometry asks for.
            let dynamic = |quality| {
                (rtc.rtcSetSceneFlags)(mesh, SCENE_FLAG_DYNAMIC);
                (rtc.rtcSetSceneBuildQuality)(mesh, BUILD_QUALITY_LOW);
                (rtc.rtcSetGeometryBuildQuality)(geometry, quality);
            };
            match setup.geometry {
                Geometry::Still => (rtc.rtcSetSceneBuildQuality)(mesh, BUILD_QUALITY_HIGH),
                Geometry::Moving => dynamic(BUILD_QUALITY_REFIT),
                Geometry::New => dynamic(BUILD_QUALITY_LOW),
            }
            (rtc.rtcAttachGeometry)(mesh, geometry);
            Ok(Self { rtc, device, geometry, mesh, instances: None, vertices: &mut [] })
        }
    }

    pub(super) fn version(&self) -> String {
        let code = self.property(DEVICE_PROPERTY_VERSION);
        format!("{}.{}.{}", code / 10_000, code / 100 % 100, code % 100)
    }

    /// The most rays that the device traces together. It takes a wider packet ray by ray.
    pub(super) fn packet_width(&self) -> usize {
        [(DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED, 16), (DEVICE_PROPERTY_NATIVE_RAY8_SUPPORTED, 8)]
            .into_iter()
            .find_map(|(native, rays)| (self.property(native) != 0).then_some(rays))
            .unwrap_or(4)
    }

    pub(super) fn check_errors(&self) -> Result<()> {
        // SAFETY: the device is alive.
        let error = unsafe { (self.rtc.rtcGetDeviceError)(self.device) };
        ensure!(error == 0, "Embree reports error {error}");
        Ok(())
    }

    pub(super) fn load(&mut self, World { positions, triangles, instances, .. }: &World) {
        self.release_instances();
        self.new_buffer(BUFFER_TYPE_INDEX, FORMAT_UINT3, triangles);
        self.vertices = self.new_buffer(BUFFER_TYPE_VERTEX, FORMAT_FLOAT3, positions);
        self.commit();
        self.instances = (!instances.is_empty()).then(|| self.scene_of(instances));
    }

    pub(super) fn refit(&mut self, positions: &[[f32; 3]]) {
        // SAFETY: the geometry and its vertex buffer are alive, and no ray is being cast.
        unsafe {
            (*self.vertices).copy_from_slice(positions);
            (self.rtc.rtcUpdateGeometryBuffer)(self.geometry, BUFFER_TYPE_VERTEX, 0);
        }
        self.commit();
    }

    #[inline(always)]
    pub(super) fn intersect<const RAYS: usize>(&self, packet: &mut Packet<RAYS>) {
        let intersect = match RAYS {
            4 => self.rtc.rtcIntersect4,
            8 => self.rtc.rtcIntersect8,
            16 => self.rtc.rtcIntersect16,
            _ => unreachable!("Embree has no packet of {RAYS} rays"),
        };
        let mut arguments = Arguments {
            flags: RAY_QUERY_FLAG_COHERENT,
            features: FEATURE_FLAG_TRIANGLE | FEATURE_FLAG_INSTANCE,
            context_and_callbacks: [null_mut(); 3],
        };
        let scene = self.instances.unwrap_or(self.mesh);
        // SAFETY: the scene is alive, and the three records have Embree's layout and alignment.
        unsafe { intersect(&Valid([-1; 16]), scene, (&raw mut *packet).cast(), &mut arguments) }
    }

    /// Makes `far` negative for each ray that meets anything. It takes a packet of one ray too.
    #[inline(always)]
    pub(super) fn occlude<const RAYS: usize>(&self, packet: &mut Packet<RAYS>, is_coherent: bool) {
        let arguments = &mut Arguments {
            flags: if is_coherent { RAY_QUERY_FLAG_COHERENT } else { 0 },
            features: FEATURE_FLAG_TRIANGLE | FEATURE_FLAG_INSTANCE,
            context_and_callbacks: [null_mut(); 3],
        };
        let (scene, rays) = (self.instances.unwrap_or(self.mesh), (&raw mut *packet).cast());
        let (rtc, valid) = (&self.rtc, &Valid([-1; 16]));
        // SAFETY: as in `intersect`. A packet starts with the record of its rays alone.
        unsafe {
            match RAYS {
                1 => (rtc.rtcOccluded1)(scene, rays, arguments),
                4 => (rtc.rtcOccluded4)(valid, scene, rays, arguments),
                8 => (rtc.rtcOccluded8)(valid, scene, rays, arguments),
                16 => (rtc.rtcOccluded16)(valid, scene, rays, arguments),
                _ => unreachable!("Embree has no packet of {RAYS} rays"),
            }
        }
    }

    fn property(&self, name: u32) -> isize {
        // SAFETY: the device is alive.
        unsafe { (self.rtc.rtcGetDeviceProperty)(self.device, name) }
    }

    /// Copies triples in `format` to a buffer of the geometry's own.
    fn new_buffer<T: Copy>(&mut self, kind: u32, format: u32, items: &[[T; 3]]) -> *mut [[T; 3]] {
        let (stride, count) = (size_of::<[T; 3]>(), items.len());
        // SAFETY: the geometry is alive, and keeps the aligned memory that it allocates here.
        unsafe {
            let start =
                (self.rtc.rtcSetNewGeometryBuffer)(self.geometry, kind, 0, format, stride, count);
            assert!(!start.is_null(), "Embree is out of memory");
            items.as_ptr().copy_to_nonoverlapping(start.cast(), count);
            std::ptr::slice_from_raw_parts_mut(start.cast(), count)
        }
    }

    fn commit(&mut self) {
        // SAFETY: the handles are alive, and no ray is being cast.
        unsafe {
            (self.rtc.rtcCommitGeometry)(self.geometry);
            (self.rtc.rtcCommitScene)(self.mesh);
        }
    }

    fn scene_of(&self, instances: &[DAffine3]) -> Handle {
        let rtc = &self.rtc;
        // SAFETY: the device and the mesh are alive, each matrix has the 12 values of its format,
        // and the scene keeps a reference to each instance.
        unsafe {
            let scene = (rtc.rtcNewScene)(self.device);
            (rtc.rtcSetSceneBuildQuality)(scene, BUILD_QUALITY_HIGH);
            for transform in instances {
                let instance = (rtc.rtcNewGeometry)(self.device, GEOMETRY_TYPE_INSTANCE);
                let (matrix, format) =
                    (transform.as_affine3a().to_cols_array(), FORMAT_FLOAT3X4_COLUMN_MAJOR);
                (rtc.rtcSetGeometryInstancedScene)(instance, self.mesh);
                (rtc.rtcSetGeometryTransform)(instance, 0, format, matrix.as_ptr());
                (rtc.rtcCommitGeometry)(instance);
                (rtc.rtcAttachGeometry)(scene, instance);
                (rtc.rtcReleaseGeometry)(instance);
            }
            (rtc.rtcCommitScene)(scene);
            scene
        }
    }

    fn release_instances(&mut self) {
        if let Some(scene) = self.instances.take() {
            // SAFETY: this value held one reference to it.
            unsafe { (self.rtc.rtcReleaseScene)(scene) }
        }
    }
}

impl Drop for Bvh {
    fn drop(&mut self) {
        self.release_instances();
        // SAFETY: this value holds one reference to each.
        unsafe {
            (self.rtc.rtcReleaseGeometry)(self.geometry);
            (self.rtc.rtcReleaseScene)(self.mesh);
            (self.rtc.rtcReleaseDevice)(self.device);
        }
    }
}

fn configuration(setup: Setup) -> String {
    // These threads only build. One build that is off the clock may have them all, which zero means.
    let threads = if setup.geometry == Geometry::Still { 0 } else { setup.threads };
    let limit = match setup.instructions {
        InstructionSet::Best => "",
        InstructionSet::Avx2 => ",max_isa=avx2",
        InstructionSet::Sse2 => ",max_isa=sse2",
    };
    format!("threads={threads}{limit}")
}
