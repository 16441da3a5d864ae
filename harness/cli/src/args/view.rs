//! VIEW: the camera, the light, and what happens over time.

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum, value_parser};
use trilane::glam::{DAffine3, DMat4, DVec3};
use trilane::lens::Sensor;
use trilane::occlusion::ClipSpace;
use trilane::{Cull, DepthKind, Engine, Materials, Renderer, Shading, Shadows, Size};
use trilane_jobs::Side;

use super::values;

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub(crate) struct ViewArgs {
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub file: CameraFileArgs,
    #[command(flatten)]
    pub look: LookArgs,
    #[command(flatten)]
    pub time: TimeArgs,
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Camera")]
#[command(group(ArgGroup::new("projection").args(["fov", "lens", "ortho", "intrinsics"])))]
pub(crate) struct CameraArgs {
    /// In pixels, or in cells for text; N alone is a square [default: 640x480, or the terminal's]
    #[arg(short, long, alias = "resolution", value_name = "WxH")]
    #[arg(value_parser = values::size, allow_hyphen_values = true)]
    pub size: Option<Size>,

    /// Where the camera is [default: where it frames the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,

    /// The side that it frames the model from [default: the front right, and above]
    #[arg(long = "view", value_name = "SIDE", value_parser = values::side())]
    pub side: Option<Side>,

    /// N frames, from cameras that are spread over a sphere and each see the whole model
    #[arg(long, value_name = "N")]
    pub views: Option<NonZeroU32>,

    /// Centres the model, and scales its longest side to 1
    #[arg(long)]
    pub normalize: bool,

    /// What it looks at [default: the model's centre]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,

    /// Which way is up [default: z for STL and 3MF, otherwise y]
    #[arg(long, value_name = "X,Y,Z|AXIS", value_parser = values::up, allow_hyphen_values = true)]
    pub up: Option<DVec3>,

    /// The vertical angle of view [default: 40]
    #[arg(long, value_name = "DEG", value_parser = values::angle, allow_hyphen_values = true)]
    pub fov: Option<f64>,

    /// A focal length, instead of an angle
    #[arg(long, value_name = "MM", value_parser = values::positive, allow_hyphen_values = true)]
    pub lens: Option<f64>,

    /// The lens's sensor: full-frame (the default), aps-c, medium-format, or millimetres
    #[arg(long, value_name = "NAME|WxH", requires = "lens")]
    #[arg(conflicts_with_all = ["fov", "ortho", "intrinsics", "cameras"])]
    pub sensor: Option<Sensor>,

    /// An orthographic projection that shows this height, or that the model fills
    #[arg(long, value_name = "HEIGHT|fit", value_parser = values::height, allow_hyphen_values = true)]
    pub ortho: Option<values::Height>,

    /// A calibration for --size, as in OpenCV: four numbers, or the 3x3 matrix by rows
    #[arg(long, value_name = "FX,FY,CX,CY", requires = "size")]
    #[arg(value_parser = values::intrinsics, allow_hyphen_values = true)]
    pub intrinsics: Option<[f64; 5]>,

    /// Where --intrinsics has the first pixel's centre: 0 in OpenCV, 0.5 in Open3D [default: 0]
    #[arg(long, value_name = "0|0.5", requires = "intrinsics")]
    #[arg(conflicts_with_all = ["fov", "lens", "ortho", "cameras"])]
    #[arg(value_parser = values::pixel_center, allow_hyphen_values = true)]
    pub pixel_center: Option<f64>,

    /// The lens of --intrinsics, by COLMAP's name, or FISHEYE624 or ORTHOPHOTO. EQUIRECTANGULAR
    /// alone is the whole sphere [default: OPENCV]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["fov", "lens", "ortho", "cameras"])]
    pub camera_model: Option<String>,

    /// The lens's coefficients, in COLMAP's order
    #[arg(long, value_name = "LIST", requires = "intrinsics")]
    #[arg(conflicts_with_all = ["fov", "lens", "ortho", "cameras"])]
    #[arg(value_parser = values::coefficients, allow_hyphen_values = true)]
    pub coefficients: Option<Box<[f64]>>,

    /// World to camera, as in OpenCV (x right, y down, z forward): a 3x4 matrix, by rows
    #[arg(long, value_name = "M", conflicts_with_all = ["eye", "target", "up"])]
    #[arg(value_parser = values::extrinsics, allow_hyphen_values = true)]
    pub extrinsics: Option<DAffine3>,

    /// The whole camera as a GPU has it, from the world to clip space: a 4x4 matrix, by rows
    #[arg(long, value_name = "M", value_parser = values::view_projection, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["eye", "target", "up", "side", "views", "projection", "camera_model"])]
    #[arg(conflicts_with_all = ["extrinsics", "near", "far", "cameras"])]
    pub view_projection: Option<DMat4>,

    /// The clip space of --view-projection. Metal and WebGPU have direct3d's [default: opengl]
    #[arg(long, value_name = "API", requires = "view_projection")]
    #[arg(value_parser = values::choice(ClipSpace::NAMED))]
    pub clip_space: Option<ClipSpace>,

    /// Says that --view-projection takes the near plane to the greatest z
    #[arg(long, requires = "view_projection")]
    pub reversed_z: bool,

    /// Whether depth is along the axis, or along each ray [default: z, but range in a panorama]
    #[arg(long, value_name = "KIND", value_parser = values::depth_kind())]
    pub depth_kind: Option<DepthKind>,

    /// The least depth that is drawn [default: next to the camera]
    #[arg(long, value_name = "Z", value_parser = values::number, allow_hyphen_values = true)]
    pub near: Option<f64>,

    /// The greatest depth that is drawn [default: no limit]
    #[arg(long, value_name = "Z", value_parser = values::number, allow_hyphen_values = true)]
    pub far: Option<f64>,
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Camera files")]
pub(crate) struct CameraFileArgs {
    /// A view for each entry of a transforms.json, a camera_path.json or a COLMAP model folder
    #[arg(long, value_name = "PATH")]
    #[arg(conflicts_with_all = ["eye", "target", "up", "projection", "extrinsics", "duration", "turntable"])]
    pub cameras: Option<PathBuf>,

    /// Divides each view's size and intrinsics, to match the photographs of images_N
    #[arg(long, value_name = "N")]
    pub downscale: Option<NonZeroU32>,

    /// The mesh's world: saved (the default), original (before nerfstudio's applied_transform), or
    /// that of a dataparser_transforms.json, for a mesh from ns-export
    #[arg(long, value_name = "saved|original|FILE")]
    pub world: Option<PathBuf>,

    /// What to do with the file's lens distortion [default: apply]
    #[arg(long)]
    pub distortion: Option<DistortionUse>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum DistortionUse {
    Apply,
    Ignore,
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Look")]
pub(crate) struct LookArgs {
    /// Which faces are left out [default: back for demos, as glTF says but for --views, otherwise none]
    #[arg(long)]
    #[arg(value_parser = values::choice([("back", Cull::Back), ("front", Cull::Front), ("none", Cull::None)]))]
    pub cull: Option<Cull>,

    /// With ignore, every surface is white and solid [default: use]
    #[arg(long, value_parser = values::choice([("use", Materials::Use), ("ignore", Materials::Ignore)]))]
    pub materials: Option<Materials>,

    /// Which normals light a surface, and go into --normals [default: smooth in a preview, otherwise flat]
    #[arg(long, value_parser = values::choice([("flat", Shading::Flat), ("smooth", Shading::Smooth)]))]
    pub shading: Option<Shading>,

    /// How finely shadows are cast [default: face for demos, otherwise off]
    #[arg(long)]
    #[arg(value_parser = values::choice([("off", Shadows::Off), ("face", Shadows::Face), ("pixel", Shadows::Pixel)]))]
    pub shadows: Option<Shadows>,

    /// The shadow map's side [default: 128 for a demo's own shadows, otherwise to suit the picture]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub shadow_map: Option<u32>,

    /// The world's direction towards the light [default: over the camera's shoulder]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true)]
    pub light: Option<DVec3>,

    /// The brightness of unlit faces, from 0 to 1 [default: 0 for demos, otherwise 0.2]
    #[arg(long, value_name = "A", value_parser = values::share, allow_hyphen_values = true)]
    pub ambient: Option<f32>,

    /// Smooths pictures with N x N samples a pixel [default: 3 for a preview, otherwise 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub supersample: Option<u32>,
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Sequences")]
pub(crate) struct TimeArgs {
    /// The length in seconds [default: 3]
    #[arg(long, value_name = "S", value_parser = values::ratio, allow_hyphen_values = true)]
    pub duration: Option<f64>,

    /// Frames a second [default: 30]
    #[arg(long, value_name = "N", value_parser = values::ratio, allow_hyphen_values = true)]
    pub fps: Option<f64>,

    /// Goes once around the scene
    #[arg(long)]
    pub turntable: bool,

    /// Only these frames or views, B excluded, under their numbers in the whole
    #[arg(long, value_name = "A..B", value_parser = values::frames, allow_hyphen_values = true)]
    pub frames: Option<Range<u64>>,

    /// Blurs what moves in this many seconds before each frame, such as 1/30
    #[arg(long, value_name = "S", value_parser = values::ratio, allow_hyphen_values = true)]
    pub shutter: Option<f64>,

    /// The renders that are averaged while the shutter is open [default: 12]
    #[arg(long, value_name = "N", requires = "shutter", value_parser = value_parser!(u32).range(1..))]
    pub exposure_samples: Option<u32>,

    /// Aligns those renders by optical flow
    #[arg(long, requires = "shutter")]
    pub flow: bool,
}

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Speed (never the bytes)")]
pub(crate) struct SpeedArgs {
    /// The instruction set [default: the fastest; check and bench take all]
    #[arg(long, value_parser = values::engine())]
    pub engine: Option<Engine>,

    /// The most threads [default: one for each core; check and bench take several counts]
    #[arg(short = 'j', long, value_name = "N", value_parser = values::threads, allow_hyphen_values = true)]
    pub threads: Option<usize>,
}

impl SpeedArgs {
    pub(crate) fn engine(self) -> Engine {
        self.engine.unwrap_or_else(Engine::best)
    }

    pub(crate) fn threads(self) -> usize {
        self.threads.unwrap_or_else(|| Renderer::new().threads())
    }

    /// The engine that was named, or else all that this CPU can run.
    pub(crate) fn engines(self) -> Vec<Engine> {
        self.engine.map_or_else(|| Engine::available().collect(), |engine| vec![engine])
    }
}
