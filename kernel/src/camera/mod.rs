//! Where a picture is taken from, and through what projection.

mod distortion;
mod framing;
pub mod lens;
mod model;
mod projector;
mod rays;
mod view;

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DMat3, DVec3};

pub use self::framing::Framing;
use self::lens::CameraModel;
pub use self::view::View;
use crate::error::require;
use crate::{Result, Size, with_default_float_mode};

/// A pose, a projection, a lens and the range of depths that is drawn.
///
/// The camera carries the handedness, so a mesh is never mirrored to suit it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// From the world to camera space: x right, y up, z forward.
    pub view: DAffine3,
    /// From camera space to the screen.
    pub projection: Projection,
    /// How the lens bends the projection's rays.
    pub model: CameraModel,
    /// How much of a point's y, measured downwards, is added to its x. It is `K[0][1] / K[0][0]` of
    /// a calibration matrix.
    pub skew: f64,
    /// What depth, `near` and `far` measure. By default it is range in a panorama, and otherwise z.
    pub depth: Option<DepthKind>,
    /// The least depth that is drawn. By default it is 2⁻⁴⁰ of the distance to the scene's
    /// farthest corner, or 0 if orthographic.
    pub near: Option<f64>,
    /// The greatest depth that is drawn. By default there is no far plane.
    pub far: Option<f64>,
    /// A pixel's width divided by its height: 1 for pictures, about 0.5 for a terminal's cells.
    /// A calibrated projection ignores it, having a focal length for each axis.
    pub pixel_aspect: f64,
}

/// How camera space maps to the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A centred perspective.
    Perspective {
        /// The angle from the top of the picture to the bottom, in radians.
        fov_y: f64,
    },
    /// A centred parallel projection.
    Orthographic {
        /// The distance from the top of the picture to the bottom, in the scene's units.
        height: f64,
    },
    /// The perspective of a calibrated camera.
    Pinhole(Intrinsics),
    /// A calibrated parallel projection, whose focal lengths are pixels a unit.
    Orthophoto(Intrinsics),
}

/// What a depth measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthKind {
    /// The distance along the camera's axis. It needs every ray to lean less than 90 degrees.
    Z,
    /// The distance along the pixel's own ray.
    Range,
}

/// Whether depth divides, which decides how it is interpolated across a triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ProjectionKind {
    /// 1/z is linear on the screen.
    #[default]
    Perspective,
    /// z is linear on the screen.
    Orthographic,
}

/// A calibration in pixels, with the first pixel's centre at (0.5, 0.5), as in COLMAP.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics {
    /// The focal length across. A negative one mirrors the picture.
    pub fx: f64,
    /// The focal length down. A negative one turns the picture upside down.
    pub fy: f64,
    /// The principal point, from the left edge.
    pub cx: f64,
    /// The principal point, from the top edge.
    pub cy: f64,
    /// The size that was calibrated. A target of another size shows the same view, rescaled.
    pub size: Size,
}

impl Intrinsics {
    /// Converts from OpenCV's convention, where the first pixel's centre is (0, 0).
    pub fn from_opencv(fx: f64, fy: f64, cx: f64, cy: f64, size: Size) -> Self {
        Self { fx, fy, cx: cx + 0.5, cy: cy + 0.5, size }
    }

    /// Those of an equirectangular picture of the whole sphere.
    pub fn panorama(size: Size) -> Self {
        let (width, height) = (f64::from(size.width), f64::from(size.height));
        Self { fx: width / TAU, fy: height / PI, cx: 0.5 * width, cy: 0.5 * height, size }
    }
}

impl Projection {
    /// Whether depth divides.
    pub fn kind(&self) -> ProjectionKind {
        match self {
            Self::Perspective { .. } | Self::Pinhole(_) => ProjectionKind::Perspective,
            Self::Orthographic { .. } | Self::Orthophoto(_) => ProjectionKind::Orthographic,
        }
    }
}

impl Camera {
    /// A camera whose `view` takes the world to x right, y up, z forward.
    pub fn new(view: DAffine3, projection: Projection) -> Self {
        let model = CameraModel::default();
        Self {
            view,
            projection,
            model,
            skew: 0.0,
            depth: None,
            near: None,
            far: None,
            pixel_aspect: 1.0,
        }
    }

    /// Looks from `eye` at `target` in a left-handed world, such as Direct3D's.
    ///
    /// When the view runs along `up`, the top of the picture is the world's +y instead, or +z
    /// if the view is mostly along y.
    ///
    /// # Errors
    ///
    /// If a vector is not finite, `up` is zero, or `eye` is `target`.
    pub fn look_at_lh(
        eye: impl Into<DVec3>,
        target: impl Into<DVec3>,
        up: impl Into<DVec3>,
        projection: Projection,
    ) -> Result<Self> {
        let view = with_default_float_mode(|| look_at(eye.into(), target.into(), up.into()))?;
        Ok(Self::new(view, projection))
    }

    /// Looks from `eye` at `target` in a right-handed world, as mesh files and OpenGL have.
    ///
    /// # Errors
    ///
    /// As [`Camera::look_at_lh`], which also says what happens when the view runs along `up`.
    pub fn look_at_rh(
        eye: impl Into<DVec3>,
        target: impl Into<DVec3>,
        up: impl Into<DVec3>,
        projection: Projection,
    ) -> Result<Self> {
        let left_handed = Self::look_at_lh(eye, target, up, projection)?;
        Ok(Self::new(mirror(DVec3::X, || left_handed.view), projection))
    }

    /// Takes OpenCV's and COLMAP's extrinsics: the world to x right, y down, z forward.
    pub fn from_opencv(world_to_camera: DAffine3, projection: Projection) -> Self {
        Self::new(mirror(DVec3::Y, || world_to_camera), projection)
    }

    /// Takes the pose of OpenGL, Blender and NeRF: from x right, y up, z backward to the world.
    pub fn from_opengl(camera_to_world: DAffine3, projection: Projection) -> Self {
        Self::new(mirror(DVec3::Z, || camera_to_world.inverse()), projection)
    }

    /// Sets how the lens bends rays, such as by a [`Distortion`](lens::Distortion).
    #[must_use]
    pub fn with_model(self, model: impl Into<CameraModel>) -> Self {
        Self { model: model.into(), ..self }
    }

    /// Whether straight lines are bent. A [`DrawList`](crate::DrawList) cannot show that.
    pub fn distorts(&self) -> bool {
        self.model.distorts()
    }

    /// Sets the skew.
    #[must_use]
    pub fn with_skew(self, skew: f64) -> Self {
        Self { skew, ..self }
    }

    /// Sets what depth, `near` and `far` measure.
    #[must_use]
    pub fn with_depth_kind(self, kind: DepthKind) -> Self {
        Self { depth: Some(kind), ..self }
    }

    /// For callers that do not mind which kind of depth they get: takes range, if the lens may be too
    /// wide for z and nothing asks for that.
    #[must_use]
    pub fn with_any_depth(self) -> Self {
        let is_narrow = matches!(self.model, CameraModel::Pinhole | CameraModel::OpenCv(_));
        let is_chosen = self.depth.is_some() || self.has_limits();
        if is_narrow || is_chosen { self } else { self.with_depth_kind(DepthKind::Range) }
    }

    pub(crate) fn has_limits(&self) -> bool {
        self.near.is_some() || self.far.is_some()
    }

    /// What depth, `near` and `far` measure. Between parallel rays, range is z.
    pub fn depth_kind(&self) -> DepthKind {
        match (self.projection.kind(), self.depth, self.model) {
            (ProjectionKind::Orthographic, ..) => DepthKind::Z,
            (_, None, CameraModel::Equirectangular) => DepthKind::Range,
            (_, chosen, _) => chosen.unwrap_or(DepthKind::Z),
        }
    }

    /// Sets the least depth that is drawn.
    #[must_use]
    pub fn with_near(self, near: f64) -> Self {
        Self { near: Some(near), ..self }
    }

    /// Sets the greatest depth that is drawn.
    #[must_use]
    pub fn with_far(self, far: f64) -> Self {
        Self { far: Some(far), ..self }
    }

    /// Sets a pixel's width divided by its height.
    #[must_use]
    pub fn with_pixel_aspect(self, pixel_aspect: f64) -> Self {
        Self { pixel_aspect, ..self }
    }

    /// Checks all that a render of `size` would, apart from the scene, and allocates nothing.
    ///
    /// # Errors
    ///
    /// If the size or a setting is out of range.
    pub fn check(&self, size: Size) -> Result<()> {
        crate::rule::Uniforms::new(&crate::Scene::default(), self, size).map(drop)
    }

    /// The projection onto a target of `size`. Without a lens or skew, a point of camera space
    /// lands at `(cx + fx·x/z, cy - fy·y/z)`, without the division if orthographic.
    pub fn intrinsics(&self, size: Size) -> Intrinsics {
        with_default_float_mode(|| {
            let (width, height) = (f64::from(size.width), f64::from(size.height));
            let fy = match self.projection {
                Projection::Perspective { fov_y } => 0.5 * height / libm::tan(0.5 * fov_y),
                Projection::Orthographic { height: extent } => height / extent,
                Projection::Pinhole(given) | Projection::Orthophoto(given) => {
                    let Intrinsics { fx, fy, cx, cy, size: calibrated } = given;
                    let across = width / f64::from(calibrated.width);
                    let down = height / f64::from(calibrated.height);
                    let (fx, fy, cx, cy) = (fx * across, fy * down, cx * across, cy * down);
                    return Intrinsics { fx, fy, cx, cy, size };
                }
            };
            Intrinsics { fx: fy / self.pixel_aspect, fy, cx: 0.5 * width, cy: 0.5 * height, size }
        })
    }
}

fn look_at(eye: DVec3, target: DVec3, up: DVec3) -> Result<DAffine3> {
    require(eye.is_finite() && target.is_finite(), "the camera's eye and target", "finite")?;
    let (forward, up) = ((target - eye).normalize_or_zero(), up.normalize_or_zero());
    require(forward != DVec3::ZERO, "the camera's eye and target", "apart")?;
    require(up != DVec3::ZERO, "the camera's up vector", "finite and not zero")?;

    // Below this sine, the roll would be decided by rounding.
    let along_up = up.cross(forward).length() < 1e-12;
    let spare_up = if forward.y.abs() < 0.75 { DVec3::Y } else { DVec3::Z };
    let right = if along_up { spare_up } else { up }.cross(forward).normalize();
    let axes = DMat3::from_cols(right, forward.cross(right), forward).transpose();
    Ok(DAffine3::from_mat3_translation(axes, -(axes * eye)))
}

/// Turns one axis of camera space round.
fn mirror(axis: DVec3, view: impl FnOnce() -> DAffine3) -> DAffine3 {
    with_default_float_mode(|| DAffine3::from_scale(1.0 - 2.0 * axis) * view())
}
