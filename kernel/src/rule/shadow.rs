//! The light's own view of the scene, from which the shadow map is drawn (Williams, 1978).
//!
//! Light space is measured in texels on all three axes, so no margin depends on the scene's scale.
//! A point's own plane, followed sideways to a texel's centre, rises by at most `distance · tan θ`,
//! where θ is between its normal and the light. Only a texel that is nearer still casts a shadow.
//! Since a convex object lies wholly behind each of its faces, it never shadows itself.
//!
//! Two kinds of face need another plane than their own:
//!
//! - Near the *terminator* of a smooth surface, a face can turn from the light while its corners'
//!   normals still catch some. Its own plane would let that light through any roof. It takes the
//!   plane through its brightest corner, across that corner's normal. That normal is a mean of those
//!   of the faces there, so a convex object lies behind this plane too.
//! - On the *outline* of a [`Solid`] whose two sides are drawn, a pixel of the inside can win by
//!   rounding. It stands for the outside, so only what is in front of the whole solid shadows it.

use glam::{DAffine3, DVec3};

use super::{Placement, Uniforms};
use crate::error::require;
use crate::{
    Bounds, Camera, Cull, Light, MAX_SIDE, Materials, Mesh, Object, Projection, Result, Scene,
    Shadows, Size,
};

/// The share of direct light that reaches into a shadow.
pub(crate) const SHADOWED: f32 = 0.35;

/// The share of direct light that a shadow takes away.
pub(crate) const UNSHADOWED: f32 = 0.65;

/// How far snapping and rounding can move a surface in the map, in texels.
const PIXEL_MARGIN: f64 = 0.0625;

/// A face's margin is wider, since it need not be quite flat, and one sample darkens all of it.
pub(crate) const FACE_MARGIN: f32 = 0.5;

/// A face is at the terminator if a corner's Lambert term is more than so many times its own.
pub(crate) const TERMINATOR: f32 = 4.0;

/// A corner is taken to be at most so many texels behind the plane of another.
pub(crate) const DEEPEST: f32 = (1 << 20) as f32;

// A shadow that is applied early, by multiplying the Lambert term, leaves a lit face as it was.
const _: () = assert!(SHADOWED + UNSHADOWED == 1.0);

/// A convex solid that is seen from outside, with both sides drawn. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Solid {
    /// The sign of the screen areas that show the inside of a face that is wound outward, or 0.
    pub inside_sign: f32,
    /// The least depth of its box in light space.
    pub front: f32,
}

impl Solid {
    /// The sign of the screen areas that show the inside of one triangle of its `mesh`, or 0.
    #[inline]
    pub(crate) fn inside_sign_of(self, mesh: &Mesh, triangle: usize) -> f32 {
        let winding = (self.inside_sign != 0.0).then(|| mesh.convex_winding()).flatten();
        winding.map_or(0.0, |winding| self.inside_sign * winding.of(triangle))
    }
}

/// The view that a shadow map is drawn from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LightView {
    pub uniforms: Uniforms,
    materials: Materials,
}

/// Takes a pixel and its depth to light space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Receiver {
    /// The rows that take (u, v, depth) to light space.
    pub position: [[f32; 4]; 3],
    /// The margin is `margin[0] + margin[1] · |depth|`: a pixel's depth is less exact far away.
    pub margin: [f32; 2],
    /// The rows that take a step in (u, v, depth) to one in camera space, in texels.
    pub to_texels: [[f32; 3]; 3],
}

impl LightView {
    /// Fits a square map around `scene`, for a picture taken from `view`, if it has shadows.
    pub(crate) fn new(scene: &Scene, uniforms: &Uniforms) -> Result<Option<Self>> {
        if scene.shadows == Shadows::Off {
            return Ok(None);
        }
        let Size { width, height } = uniforms.screen.size;
        let fitting = match width.max(height) {
            ..=256 => 1024,
            257..=2048 => 2048,
            _ => 4096,
        };
        let side = scene.shadow_map_size.unwrap_or(fitting);
        require((4..=MAX_SIDE).contains(&side), "the shadow map's size", "from 4 to 16384")?;

        let towards_light = match scene.light {
            Light::World(direction) => direction,
            Light::Camera(direction) => uniforms.world_to_camera.matrix3.inverse() * direction,
        };
        let projection = Projection::Orthographic { height: side.into() };
        let axes = Camera::look_at_lh(DVec3::ZERO, -towards_light, DVec3::Y, projection)?.view;
        let unit = Bounds { min: DVec3::ZERO, max: DVec3::ONE };
        let bounds = Bounds::around(scene.corners(axes)).unwrap_or(unit);
        let extent = bounds.max - bounds.min;
        // A spare texel on each side keeps the filter on the map. The bound on depth keeps
        // rounding within the margins when the scene is a needle that points at the light.
        let reach = extent.x.max(extent.y).max(extent.z / 8.0);
        let texels_per_unit = if reach > 0.0 { f64::from(side - 2) / reach } else { 1.0 };

        let to_map = DAffine3::from_scale(DVec3::splat(texels_per_unit))
            * DAffine3::from_translation(-bounds.center())
            * axes;
        let camera = Camera::new(to_map, projection).with_near(f64::MIN);
        let mut uniforms = Uniforms::new(&Scene::default(), &camera, Size::new(side, side))?;
        // From snapped corners, every texel holds the depth of a real point of the surface.
        uniforms.screen.sliver_tolerance = -1.0;
        uniforms.light = [0.0, 0.0, -1.0];
        Ok(Some(Self { uniforms, materials: scene.materials }))
    }

    pub(crate) fn side(&self) -> u32 {
        self.uniforms.screen.size.width
    }

    /// What `object` is as a solid, in a picture that has it at `placement`.
    pub(crate) fn solid(
        &self,
        uniforms: &Uniforms,
        object: &Object,
        placement: &Placement,
    ) -> Solid {
        // Through alpha, the inside is really seen.
        let needs = object.mesh.needs();
        let is_closed =
            self.materials == Materials::Ignore || !(needs.alpha_test || needs.blending);
        let is_candidate =
            object.cull == Cull::None && is_closed && object.mesh.convex_winding().is_some();
        let Some(bounds) = object.mesh.bounds().filter(|_| is_candidate) else {
            return Solid::default();
        };
        let [to_camera, to_light] = [uniforms, &self.uniforms].map(|seen_from| {
            let corners = bounds.corners(&(seen_from.world_to_plane * object.transform));
            corners.iter().fold(f64::INFINITY, |least, corner| least.min(corner.z)) as f32
        });
        // Through a cut by the near plane, the inside is really seen.
        let inside_sign = if to_camera > uniforms.near { -placement.front_sign } else { 0.0 };
        Solid { inside_sign, front: to_light }
    }

    pub(crate) fn receiver(&self, uniforms: &Uniforms) -> Receiver {
        let from_pixels = DAffine3::from_scale(uniforms.focal.recip().extend(1.0));
        let to_map = DAffine3::from_scale(self.uniforms.focal.extend(1.0))
            * self.uniforms.world_to_camera
            * uniforms.world_to_plane.inverse()
            * from_pixels;
        let center = [self.uniforms.center[0], self.uniforms.center[1], 0.0];
        let position = std::array::from_fn(|row| {
            let offset = to_map.translation[row] + f64::from(center[row]);
            to_map.matrix3.row(row).extend(offset).to_array().map(|value| value as f32)
        });

        // Snapping moves a surface by a small part of a pixel, and rounding by a part of its depth.
        let snapping = to_map.matrix3.x_axis.length().max(to_map.matrix3.y_axis.length()) / 64.0;
        let rounding = to_map.matrix3.z_axis.length() / 65536.0;
        let margin = if uniforms.screen.is_perspective() {
            [PIXEL_MARGIN, snapping + rounding]
        } else {
            [PIXEL_MARGIN + snapping, rounding]
        };
        let texels_per_unit = to_map.matrix3.z_axis.length() as f32;
        let to_texels = uniforms.to_ray.map(|row| row.map(|value| value * texels_per_unit));
        let margin = margin.map(|value| value as f32);
        Receiver { position, margin, to_texels }
    }
}
