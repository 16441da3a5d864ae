//! From points of the world to pixels, and back.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::rays::Rays;
use crate::with_default_float_mode;
use crate::{Camera, DepthKind, Intrinsics, ProjectionKind, Size};

/// Rounding moves a pixel's position by less than this.
const ROUNDING: f64 = 1e-9;

/// Takes points to pixels and back in `f64`, through a camera's lens.
///
/// The first pixel's centre is at (0.5, 0.5). Neither the picture's edges nor the camera's near and
/// far planes limit it.
///
/// ```
/// use trilane::glam::{DAffine3, DVec3};
/// use trilane::lens::CameraModel;
/// use trilane::{Camera, Intrinsics, Projection, Size};
///
/// let size = Size::new(400, 200);
/// let projection = Projection::Pinhole(Intrinsics::panorama(size));
/// let camera = Camera::from_opencv(DAffine3::IDENTITY, projection);
/// let projector = camera.with_model(CameraModel::Equirectangular).projector(size);
///
/// let (pixel, range) = projector.project(2.0 * DVec3::X).unwrap();
/// assert_eq!((pixel.round().to_array(), range), ([300.0, 100.0], 2.0));
/// assert!(projector.unproject(pixel, range).unwrap().abs_diff_eq(2.0 * DVec3::X, 1e-12));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Projector {
    /// To x right, y down and z forward.
    world_to_camera: DAffine3,
    camera_to_world: DAffine3,
    /// `None` if rays are parallel.
    rays: Option<Rays>,
    focal: DVec2,
    center: DVec2,
    sides: DVec2,
    skew: f64,
    depth_kind: DepthKind,
}

impl Camera {
    /// What takes points to the pixels of a target of `size`, and back.
    pub fn projector(&self, size: Size) -> Projector {
        with_default_float_mode(|| {
            let Intrinsics { fx, fy, cx, cy, .. } = self.intrinsics(size);
            let world_to_camera = DAffine3::from_scale(DVec3::new(1.0, -1.0, 1.0)) * self.view;
            let is_perspective = self.projection.kind() == ProjectionKind::Perspective;
            Projector {
                world_to_camera,
                camera_to_world: world_to_camera.inverse(),
                rays: is_perspective.then(|| Rays::new(self.model)),
                focal: DVec2::new(fx, fy),
                center: DVec2::new(cx, cy),
                sides: DVec2::new(size.width.into(), size.height.into()),
                skew: self.skew,
                depth_kind: self.depth_kind(),
            }
        })
    }
}

impl Projector {
    /// The pixel and the depth of a point of the world, if any pixel's ray passes through it. A
    /// panorama repeats with each full turn, and gives the pixel nearest to the picture's middle.
    pub fn project(&self, point: DVec3) -> Option<(DVec2, f64)> {
        with_default_float_mode(|| {
            let seen = self.world_to_camera.transform_point3(point);
            let (pixel, wraps) = (self.pixel(seen)?, self.rays.as_ref().is_some_and(Rays::wraps));
            Some((if wraps { self.nearest_turn(pixel) } else { pixel }, self.depth_of(seen)))
        })
    }

    /// The point of the world that a pixel shows at `depth`, if a ray reaches the pixel.
    pub fn unproject(&self, pixel: DVec2, depth: f64) -> Option<DVec3> {
        with_default_float_mode(|| {
            let seen = match self.rays {
                Some(_) => self.ray(pixel).map(|ray| ray * (depth / self.depth_of(ray)))?,
                None => self.normalize(pixel).extend(depth),
            };
            Some(self.camera_to_world.transform_point3(seen))
        })
    }

    /// A perspective pixel's ray, with x right, y down and z forward.
    pub(crate) fn ray(&self, pixel: DVec2) -> Option<DVec3> {
        self.rays.as_ref()?.ray(self.normalize(pixel))
    }

    /// The pixel of a point in those axes. A panorama's is within half a turn of the principal point.
    #[inline]
    pub(crate) fn pixel(&self, seen: DVec3) -> Option<DVec2> {
        let DVec2 { x, y } = self.rays.as_ref().map_or(Some(seen.xy()), |rays| rays.point(seen))?;
        Some(DVec2::new(x + self.skew * y, y) * self.focal + self.center)
    }

    pub(crate) fn principal_point(&self) -> DVec2 {
        self.center
    }

    fn nearest_turn(&self, mut pixel: DVec2) -> DVec2 {
        let turn = TAU * self.focal.x;
        pixel.x += turn * ((0.5 * self.sides.x - pixel.x) / turn).round_ties_even();
        // A point on the seam or at a pole must not be rounded out of the picture.
        let inside = pixel.clamp(DVec2::ZERO, self.sides);
        if inside.abs_diff_eq(pixel, ROUNDING) { inside } else { pixel }
    }

    fn normalize(&self, pixel: DVec2) -> DVec2 {
        let DVec2 { x, y } = (pixel - self.center) / self.focal;
        DVec2::new(x - self.skew * y, y)
    }

    fn depth_of(&self, seen: DVec3) -> f64 {
        if self.depth_kind == DepthKind::Range { seen.length() } else { seen.z }
    }
}
