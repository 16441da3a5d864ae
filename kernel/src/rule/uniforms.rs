//! A camera checked and fitted to one scene and one target.
//!
//! Triangles are projected on to a *plane*. That is the target itself, unless a lens bends the rays.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::lens::{Frustum, LONGEST_RAY, LensPlane, skewed_axes};
use super::{FARTHEST, NEAREST, Screen};
use crate::error::{require, require_positive, require_triangles};
use crate::{
    Camera, DepthKind, Error, Intrinsics, Light, Projection, ProjectionKind, Result, Scene, Size,
};

/// The default near plane, as a share of the distance to the scene's farthest corner.
const NEAR_SHARE: f64 = 1.0 / (1_u64 << 40) as f64;

/// Range takes the length of a ray to the plane z = 1, whose square must fit an `f32`.
const STEEPEST_RAY: f64 = 1e18;

/// The constants of one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Uniforms {
    pub screen: Screen,
    pub world_to_camera: DAffine3,
    /// To the plane's own axes, in which it is z = 1. They are the camera's, unless that has a skew
    /// or the plane lies to a side.
    pub world_to_plane: DAffine3,
    /// The rows that take a sample, as `(x - center.x, y - center.y, 1)`, to a ray in camera space.
    pub to_ray: [[f32; 3]; 3],
    pub depth_kind: DepthKind,
    /// The least and greatest depth that a sample may show, if `near` and `far` are not just that.
    pub sample_limits: Option<[f32; 2]>,
    /// Scales the plane's x and y to pixels. Its y is negated, since the screen's y points down.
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
        if camera.depth_kind() == DepthKind::Range {
            let fits = steepest_slope(intrinsics, camera.skew) <= STEEPEST_RAY;
            let requirement = "long enough for range: no ray may have a slope over 1e18";
            require(fits, "the camera's focal length", requirement)?;
        }

        let light = match scene.light {
            Light::World(direction) => camera.view.matrix3 * direction,
            Light::Camera(direction) => direction,
        };
        let light = light.normalize_or_zero();
        require(light != DVec3::ZERO, "the light's direction", "finite and not zero")?;

        let (near, far) = depth_range(scene, camera, &screen)?;
        let (focal, axes) = (DVec2::new(intrinsics.fx, -intrinsics.fy), skewed_axes(camera));
        let skewed = (camera.skew != 0.0).then(|| DAffine3::from_mat3(axes) * camera.view);
        Ok(Self {
            screen,
            world_to_camera: camera.view,
            world_to_plane: skewed.unwrap_or(camera.view),
            to_ray: to_ray(axes, focal),
            depth_kind: camera.depth_kind(),
            sample_limits: None,
            focal,
            center,
            near,
            far,
            light: light.as_vec3().to_array(),
            ambient: scene.ambient,
        })
    }

    /// Those of a draw list, which cannot hold curves.
    pub(crate) fn for_list(scene: &Scene, camera: &Camera, size: Size) -> Result<Self> {
        require(!camera.distorts(), "the camera of a draw list", "free of lens distortion")?;
        Self::new(scene, camera, size)
    }

    /// The same frame of `camera`, on one of the planes of its lens.
    pub(crate) fn on_plane(&self, camera: &Camera, plane: &LensPlane) -> Self {
        let ([left, top, right, bottom], Frustum { axes, focal, center, .. }) =
            (plane.bounds, plane.frustum);
        let origin = [left.floor() - 1.0, top.floor() - 1.0];
        let size = Size::new((right - origin[0]) as u32 + 2, (bottom - origin[1]) as u32 + 2);
        let mut uniforms = Self {
            screen: Screen { size, origin, slack: 1.0, ..self.screen },
            world_to_plane: DAffine3::from_mat3(axes) * camera.view,
            to_ray: to_ray(axes, focal),
            focal,
            center,
            ..*self
        };
        if camera.has_limits() && !uniforms.has_plain_depth() {
            // The clipping planes then only spare work, and must cut nothing within the limits.
            uniforms.sample_limits = Some([self.near, self.far]);
            uniforms.near = (self.near / LONGEST_RAY).max(NEAREST);
            uniforms.far = if self.depth_kind == DepthKind::Range { self.far } else { FARTHEST };
        }
        uniforms
    }

    /// Whether a pixel's depth is just its distance along the plane's axis.
    pub(crate) fn has_plain_depth(&self) -> bool {
        self.depth_kind == DepthKind::Z && self.to_ray[2] == [0.0, 0.0, 1.0]
    }

    /// The rows that take (u, v, depth) to the world.
    pub(crate) fn rows_to_world(&self) -> [[f32; 4]; 3] {
        let DAffine3 { matrix3, translation } =
            self.world_to_plane.inverse() * DAffine3::from_scale(self.focal.recip().extend(1.0));
        [0, 1, 2].map(|row| matrix3.row(row).extend(translation[row]).as_vec4().into())
    }

    /// The length of a step in each of u, v and depth.
    pub(crate) fn units(&self) -> [f32; 3] {
        self.focal.recip().extend(1.0).as_vec3().into()
    }

    /// The screen position of a vertex that a [`Placement`](super::Placement) has moved.
    pub(crate) fn project(&self, [u, v, depth]: [f32; 3]) -> [f32; 2] {
        let scale = if self.screen.is_perspective() { 1.0 / depth } else { 1.0 };
        [u * scale + self.center[0], v * scale + self.center[1]]
    }

    /// The least and the greatest x and y of the window, widened by more than a projection in
    /// `f32` can differ from the `f64` one that clipping makes.
    #[inline(always)]
    pub(crate) fn padded_target(&self) -> ([f32; 2], [f32; 2]) {
        let [x, y] = [0, 1].map(|axis| 1.0 + self.center[axis].abs() / (1 << 20) as f32);
        let [[left, top], [right, bottom]] = self.screen.window();
        ([left - x, top - y], [right + x, bottom + y])
    }

    /// Whether a projected vertex is inside every clipping plane.
    pub(crate) fn contains(&self, [x, y]: [f32; 2], depth: f32) -> bool {
        (self.near..=self.far).contains(&depth) && self.screen.in_guard_band(x, y)
    }
}

/// A bound on x/z and y/z of a pinhole's rays.
fn steepest_slope(Intrinsics { fx, fy, cx, cy, size }: Intrinsics, skew: f64) -> f64 {
    let across = (cx.abs() + f64::from(size.width)) / fx.abs();
    let down = (cy.abs() + f64::from(size.height)) / fy.abs();
    down.max(across + skew.abs() * down)
}

fn to_ray(axes: DMat3, focal: DVec2) -> [[f32; 3]; 3] {
    let matrix = axes.inverse() * DMat3::from_diagonal(focal.recip().extend(1.0));
    matrix.transpose().as_mat3().to_cols_array_2d()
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
    require(camera.skew.is_finite(), "the camera's skew", "finite")?;
    camera.model.check()?;
    let is_perspective = camera.projection.kind() == ProjectionKind::Perspective;
    let what = "a camera with lens distortion";
    require(is_perspective || !camera.distorts(), what, "a perspective one")?;
    require_positive(camera.pixel_aspect, "the pixel aspect")?;
    match camera.projection {
        Projection::Perspective { fov_y } => {
            require(fov_y > 0.0 && fov_y < PI, "the field of view", "between 0 and 180 degrees")
        }
        Projection::Orthographic { height } => require_positive(height, "the orthographic height"),
        Projection::Pinhole(_) | Projection::Orthophoto(_) => Ok(()),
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
