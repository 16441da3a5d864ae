//! A camera checked and fitted to one scene and one target.

use std::f64::consts::PI;

use glam::{DAffine3, DVec2, DVec3};

use super::{FARTHEST, NEAREST, Screen};
use crate::error::{require, require_positive, require_triangles};
use crate::{Camera, Error, Light, Projection, Result, Scene, Size};

/// The default near plane, as a share of the distance to the scene's farthest corner.
const NEAR_SHARE: f64 = 1.0 / (1_u64 << 40) as f64;

/// The constants of one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uniforms {
    pub screen: Screen,
    pub world_to_camera: DAffine3,
    /// Scales camera x and y to pixels. Its y is negated, since the screen's y points down.
    pub focal: DVec2,
    /// Where the camera's axis meets the screen.
    pub center: [f32; 2],
    pub near: f32,
    pub far: f32,
    /// The unit vector towards the light, in camera space.
    pub light: [f32; 3],
    pub ambient: f32,
}

impl Uniforms {
    pub(crate) fn new(scene: &Scene, camera: &Camera, size: Size) -> Result<Self> {
        let screen = Screen::new(size, camera.projection.kind())?;
        check_scene(scene)?;
        check_camera(camera)?;

        let intrinsics = camera.intrinsics(size);
        let has_focus = [intrinsics.fx, intrinsics.fy].iter().all(|f| f.is_finite() && *f != 0.0);
        require(has_focus, "the camera's focal length", "finite and not zero")?;
        let center = [intrinsics.cx as f32, intrinsics.cy as f32];
        require(center.iter().all(|at| at.is_finite()), "the principal point", "finite")?;

        let light = match scene.light {
            Light::World(direction) => camera.view.matrix3 * direction,
            Light::Camera(direction) => direction,
        };
        let light = light.normalize_or_zero();
        require(light != DVec3::ZERO, "the light's direction", "finite and not zero")?;

        let (near, far) = depth_range(scene, camera, &screen)?;
        Ok(Self {
            screen,
            world_to_camera: camera.view,
            focal: DVec2::new(intrinsics.fx, -intrinsics.fy),
            center,
            near,
            far,
            light: light.as_vec3().to_array(),
            ambient: scene.ambient,
        })
    }

    /// The screen position of a vertex that a [`Placement`](super::Placement) has moved.
    pub(crate) fn project(&self, [u, v, depth]: [f32; 3]) -> [f32; 2] {
        let scale = if self.screen.is_perspective() { 1.0 / depth } else { 1.0 };
        [u * scale + self.center[0], v * scale + self.center[1]]
    }

    /// The least and the greatest x and y of the target, widened by more than a projection in
    /// `f32` can differ from the `f64` one that clipping makes.
    #[inline(always)]
    pub(crate) fn padded_target(&self) -> ([f32; 2], [f32; 2]) {
        let [x, y] = [0, 1].map(|axis| 1.0 + self.center[axis].abs() / (1 << 20) as f32);
        ([-x, -y], [self.screen.size.width as f32 + x, self.screen.size.height as f32 + y])
    }

    /// Whether a projected vertex is inside every clipping plane.
    pub(crate) fn contains(&self, [x, y]: [f32; 2], depth: f32) -> bool {
        (self.near..=self.far).contains(&depth) && self.screen.in_guard_band(x, y)
    }
}

fn check_scene(scene: &Scene) -> Result<()> {
    require((0.0..=1.0).contains(&scene.ambient), "the ambient light", "from 0 to 1")?;
    require_triangles(scene.triangle_count())?;
    match scene.objects.iter().position(|object| !object.transform.is_finite()) {
        Some(index) => Err(Error::Transform(index)),
        None => Ok(()),
    }
}

fn check_camera(camera: &Camera) -> Result<()> {
    let is_pose = camera.view.is_finite() && camera.view.matrix3.determinant().is_normal();
    require(is_pose, "the camera's pose", "finite and invertible")?;
    require(!camera.distorts(), "the camera of a draw list", "free of lens distortion")?;
    require_positive(camera.pixel_aspect, "the pixel aspect")?;
    match camera.projection {
        Projection::Perspective { fov_y } => {
            require(fov_y > 0.0 && fov_y < PI, "the field of view", "between 0 and 180 degrees")
        }
        Projection::Orthographic { height } => require_positive(height, "the orthographic height"),
        Projection::Pinhole(_) => Ok(()),
    }
}

fn depth_range(scene: &Scene, camera: &Camera, screen: &Screen) -> Result<(f32, f32)> {
    let near = match camera.near {
        Some(near) if screen.is_perspective() => {
            require_positive(near, "the near plane")?;
            near.max(NEAREST.into())
        }
        Some(near) => {
            require(near.is_finite(), "the near plane", "finite")?;
            near.max((-FARTHEST).into())
        }
        None if screen.is_perspective() => {
            let squares = scene.corners(camera.view).map(DVec3::length_squared);
            let reach = squares.fold(0.0, f64::max).sqrt();
            require(reach < FARTHEST.into(), "the scene", "within 6e29 units of the camera")?;
            (reach * NEAR_SHARE).max(NEAREST.into())
        }
        None => 0.0,
    };
    let far = camera.far.unwrap_or(f64::INFINITY);
    require(near < FARTHEST.into(), "the near plane", "within 6e29 units of the camera")?;
    require(far > near, "the far plane", "beyond the near plane")?;
    Ok((near as f32, (far as f32).min(FARTHEST)))
}
