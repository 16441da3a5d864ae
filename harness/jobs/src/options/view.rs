//! The camera, and what happens over time.

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::PathBuf;

use trilane::film::Exposure;
use trilane::glam::{DAffine3, DMat4, DQuat, DVec3};
use trilane::lens::CameraModel;
use trilane::occlusion::ClipSpace;
use trilane::{Camera, DepthKind, Engine, Projection, Renderer, Size, with_default_float_mode};

use crate::shots::DEFAULT_SIZE;
use crate::{Look, Result};

const DEFAULT_DURATION: f64 = 3.0;

/// All that decides a job's frames, but for what is drawn.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ViewOptions {
    /// The camera. With [`ViewOptions::cameras`], only its size, kind of depth, near and far may be
    /// set.
    pub viewpoint: Viewpoint,
    /// A frame for each view of a camera file.
    pub cameras: Option<CameraFile>,
    /// So many frames, from cameras on a [`Sphere`](crate::Sphere) that each see the whole model.
    pub views: Option<NonZeroU32>,
    /// Whether the models are first centred, and scaled to a longest side of 1.
    pub normalize: bool,
    /// The light and the smoothing.
    pub look: Look,
    /// Sequences and motion blur.
    pub time: TimeOptions,
}

impl ViewOptions {
    /// Whether the pictures are meant to line up with a real camera's.
    pub fn is_calibrated(&self) -> bool {
        self.cameras.is_some()
            || matches!(
                self.viewpoint.projection,
                Some(Projection::Pinhole(_) | Projection::Orthophoto(_))
            )
            || self.viewpoint.extrinsics.is_some()
    }
}

/// A camera, as far as it is given. By default it frames the model.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// In pixels, or in cells for text. By default it is the camera file's, the backend's, or
    /// 640x480, which for a panorama is 1024x512.
    pub size: Option<Size>,
    /// Where the camera is.
    pub eye: Option<DVec3>,
    /// The side that it frames the model from, instead of an eye.
    pub side: Option<Side>,
    /// What it looks at. By default that is the model's centre.
    pub target: Option<DVec3>,
    /// Which way is up. By default it is z for STL and 3MF, and otherwise y.
    pub up: Option<DVec3>,
    /// By default, 40 degrees from top to bottom. A [`Projection::Pinhole`] that is given no pose
    /// stands at the origin, in OpenCV's axes.
    pub projection: Option<Projection>,
    /// Whether the projection is instead the orthographic one that the model fills.
    pub fits_orthographic: bool,
    /// How the lens bends the projection's rays.
    pub model: CameraModel,
    /// See [`Camera::skew`](trilane::Camera::skew).
    pub skew: f64,
    /// What depth, near and far measure. By default it is range in a panorama, and otherwise z.
    pub depth_kind: Option<DepthKind>,
    /// OpenCV's world-to-camera matrix, instead of an eye, a target and up.
    pub extrinsics: Option<DAffine3>,
    /// The least depth that is drawn.
    pub near: Option<f64>,
    /// The greatest depth that is drawn.
    pub far: Option<f64>,
}

impl Viewpoint {
    /// Takes the pose, the projection, the near and the far plane of what a GPU draws with `matrix`.
    ///
    /// # Errors
    ///
    /// As [`Camera::from_view_projection`].
    pub fn set_view_projection(&mut self, matrix: DMat4, space: ClipSpace) -> Result<()> {
        let Camera { view, projection, near, far, .. } =
            Camera::from_view_projection(matrix, space)?;
        let y_down = DAffine3::from_scale(DVec3::new(1.0, -1.0, 1.0));
        self.extrinsics = Some(with_default_float_mode(|| y_down * view));
        (self.projection, self.near, self.far) = (Some(projection), near, far);
        Ok(())
    }

    /// The size of pictures that are made of pixels.
    pub(crate) fn pixels(&self) -> Size {
        self.size.or(self.panorama_size()).unwrap_or(DEFAULT_SIZE)
    }

    pub(crate) fn panorama_size(&self) -> Option<Size> {
        (self.model == CameraModel::Equirectangular).then_some(Size::new(1024, 512))
    }
}

/// A side of a model. With y up its front faces +z, and with z up it faces -y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Side {
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
}

impl Side {
    /// The direction towards the camera, and the one that is up in its picture.
    pub(crate) fn axes(self, up: DVec3) -> [DVec3; 2] {
        let [x, y, z] = DVec3::AXES;
        let when_y_is_up = match self {
            Self::Front => [z, y],
            Self::Back => [-z, y],
            Self::Left => [-x, y],
            Self::Right => [x, y],
            Self::Top => [y, -z],
            Self::Bottom => [-y, z],
        };
        when_y_is_up.map(|axis| DQuat::from_rotation_arc(y, up) * axis)
    }
}

/// A `transforms.json`, a `camera_path.json` or a COLMAP model, and how it is read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraFile {
    /// The file or folder.
    pub path: PathBuf,
    /// Divides each view's size and intrinsics, to match the photographs of `images_N`.
    pub downscale: NonZeroU32,
    /// The world that the mesh is in.
    pub world: World,
    /// Whether the file's lens distortion is left out.
    pub ignores_distortion: bool,
}

impl CameraFile {
    /// The file, read as it is.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let (path, downscale) = (path.into(), NonZeroU32::MIN);
        Self { path, downscale, world: World::Saved, ignores_distortion: false }
    }
}

/// The world that a mesh is in, beside a camera file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum World {
    /// The camera file's own.
    #[default]
    Saved,
    /// That before nerfstudio's `applied_transform`.
    Original,
    /// That of this `dataparser_transforms.json`, as `ns-export` leaves a mesh.
    Exported(PathBuf),
}

/// What happens over time. A duration, a rate or a turntable makes a sequence.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TimeOptions {
    /// The length in seconds, by default 3.
    pub duration: Option<f64>,
    /// Frames a second, by default 30.
    pub fps: Option<f64>,
    /// Whether the camera goes once around the scene.
    pub turntable: bool,
    /// Only these frames or views, with the numbers and bytes that they have in the whole.
    pub frames: Option<Range<u64>>,
    /// Blurs what moves.
    pub shutter: Option<Exposure>,
}

impl TimeOptions {
    pub(crate) fn duration(&self) -> f64 {
        self.duration.unwrap_or(DEFAULT_DURATION)
    }
}

/// What changes the time that a job takes, and never its bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Speed {
    /// By default, the fastest.
    pub engine: Option<Engine>,
    /// The most threads, by default one for each core.
    pub threads: Option<usize>,
}

impl Speed {
    /// A renderer with this engine and these threads.
    ///
    /// # Errors
    ///
    /// As [`Renderer::with`].
    pub fn renderer(self) -> Result<Renderer> {
        let threads = self.threads.unwrap_or_else(|| Renderer::new().threads());
        Ok(Renderer::with(self.engine.unwrap_or_else(Engine::best), threads)?)
    }
}
