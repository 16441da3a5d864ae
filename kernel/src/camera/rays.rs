//! Which ray each pixel sees, in each camera model.
//!
//! Everything here is in OpenCV's axes: x right, y down and z forward. A *point* is a pixel's place
//! after the principal point is taken off and the focal lengths are divided out.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::distortion::{Fold, Polynomial};
use super::model::CameraModel;

/// A model, ready to be asked about many rays.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rays {
    model: CameraModel,
    fold: Fold,
}

impl Rays {
    pub(super) fn new(model: CameraModel) -> Self {
        let model = if model.distorts() { model } else { CameraModel::Pinhole };
        let fold = match model {
            // 89 degrees from the axis.
            CameraModel::OpenCv(distortion) => distortion.fold(57.0),
            CameraModel::Fisheye(fisheye) => fisheye.fold(PI),
            _ => Fold::default(),
        };
        Self { model, fold }
    }

    /// Whether rays repeat with each full turn of a point's x.
    pub(super) fn wraps(&self) -> bool {
        matches!(self.model, CameraModel::Equirectangular)
    }

    /// The ray that lands on `point`. Its length changes smoothly from point to point.
    pub(super) fn ray(&self, point: DVec2) -> Option<DVec3> {
        let square = point.length_squared();
        let ray = match self.model {
            CameraModel::Pinhole => point.extend(1.0),
            CameraModel::OpenCv(distortion) => distortion.undistort(point, self.fold)?.extend(1.0),
            CameraModel::Fisheye(fisheye) => leaning(fisheye.undistort(point, self.fold)?)?,
            CameraModel::Fov { omega } => {
                let ray = leaning(point * omega)?;
                (ray.xy() / (2.0 * libm::tan(0.5 * omega))).extend(ray.z)
            }
            CameraModel::Division { k } => {
                (k * square <= 1.0).then(|| point.extend(1.0 + k * square))?
            }
            CameraModel::Eucm { alpha, beta } => {
                let root = (1.0 - (2.0 * alpha - 1.0) * beta * square).sqrt();
                point.extend((1.0 - alpha * alpha * beta * square) / (alpha * root + 1.0 - alpha))
            }
            CameraModel::Equirectangular => {
                let [(sin_x, cos_x), (sin_y, cos_y)] = point.to_array().map(libm::sincos);
                DVec3::new(sin_x * cos_y, sin_y, cos_x * cos_y)
            }
        };
        ray.is_finite().then_some(ray)
    }

    /// Where a ray of any length lands.
    pub(super) fn point(&self, ray: DVec3) -> Option<DVec2> {
        let (aside, square) = (ray.xy(), ray.xy().length_squared());
        let inside_fold = |point: &DVec2| self.fold.contains(*point);
        let divided = |by: f64| (by > 0.0).then(|| aside / by);
        let point = match self.model {
            CameraModel::Pinhole => divided(ray.z)?,
            CameraModel::OpenCv(it) => {
                Polynomial::distort(&it, divided(ray.z).filter(inside_fold)?)
            }
            CameraModel::Fisheye(fisheye) => fisheye.distort(lean(ray).filter(inside_fold)?),
            CameraModel::Fov { omega } => {
                lean((aside * (2.0 * libm::tan(0.5 * omega))).extend(ray.z))? / omega
            }
            CameraModel::Division { k } => {
                divided(0.5 * (ray.z + (ray.z * ray.z - 4.0 * k * square).sqrt()))?
            }
            CameraModel::Eucm { alpha, beta } => {
                let distance = (beta * square + ray.z * ray.z).sqrt();
                let is_unfolded = alpha * ray.z > (alpha - 1.0) * distance;
                divided(alpha * distance + (1.0 - alpha) * ray.z).filter(|_| is_unfolded)?
            }
            CameraModel::Equirectangular => {
                DVec2::new(libm::atan2(ray.x, ray.z), libm::atan2(ray.y, ray.xz().length()))
            }
        };
        point.is_finite().then_some(point)
    }
}

/// The unit ray that leans from the axis towards `lean`, by its length in radians.
fn leaning(lean: DVec2) -> Option<DVec3> {
    let angle = lean.length();
    let (sin, cos) = libm::sincos(angle);
    (angle <= PI).then(|| (lean.normalize_or_zero() * sin).extend(cos))
}

/// The inverse of [`leaning`]. The ray straight back has none, since it leans every way at once.
fn lean(ray: DVec3) -> Option<DVec2> {
    let direction = ray.xy().normalize_or_zero();
    (direction != DVec2::ZERO || ray.z > 0.0)
        .then(|| direction * libm::atan2(ray.xy().length(), ray.z))
}
