//! A camera, and the means to put things where it sees them.

use glam::{DAffine3, DVec3};

use super::dice::Dice;
use crate::{Camera, Intrinsics, Light, Projection, ProjectionKind, Size};

/// Arrangements are built in camera space, at depths of about 1 to 10, and then moved into the world.
pub(super) struct Frustum {
    pub camera: Camera,
    pub size: Size,
    /// From where arrangements are built to the world, which is of any scale and far from its origin.
    pub to_world: DAffine3,
    grid: Intrinsics,
}

impl Frustum {
    pub(super) fn new(dice: &mut Dice, size: Size) -> Self {
        let (extreme, mild) = (dice.magnitude(1e-24, 1e18), dice.magnitude(1e-3, 1e3));
        let unit = dice.pick(&[1.0, 1.0, mild, extreme]);
        let eye = dice.vector() * unit * dice.pick(&[0.0, 5.0, 5.0, 4e6]);
        let handedness = DVec3::new(dice.sign(), 1.0, 1.0);
        let pose = DAffine3::from_scale_rotation_translation(handedness, dice.rotation(), eye);

        let mut camera = Camera::new(pose.inverse(), projection(dice, size));
        camera.pixel_aspect = dice.pick(&[1.0, 1.0, 1.0, 0.5, 1.37]);
        camera.skew = dice.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.1]);
        let grid = camera.intrinsics(size);
        let nearest = match &mut camera.projection {
            Projection::Orthographic { height } => {
                *height *= unit;
                dice.pick(&[-5.0, 0.0])
            }
            _ => dice.pick(&[1e-6, 0.01]),
        };
        let (cutting, far) = (dice.between(1.0, 4.0), dice.between(5.0, 9.0));
        camera.near = dice.one_in(2).then(|| dice.pick(&[nearest, 1.0, cutting]) * unit);
        camera.far = dice.one_in(4).then(|| dice.pick(&[8.0, far]) * unit);
        Self { camera, size, to_world: pose * DAffine3::from_scale(DVec3::splat(unit)), grid }
    }

    /// The point at a screen position and a depth.
    pub(super) fn unproject(&self, [x, y, depth]: [f64; 3]) -> DVec3 {
        let reach = self.reach(depth);
        let Intrinsics { fx, fy, cx, cy, .. } = self.grid;
        DVec3::new((x - cx) / fx * reach, (cy - y) / fy * reach, depth)
    }

    /// The length of so many `pixels` at a depth.
    pub(super) fn length(&self, pixels: f64, depth: f64) -> f64 {
        pixels / self.grid.fy.abs() * self.reach(depth)
    }

    fn reach(&self, depth: f64) -> f64 {
        if self.camera.projection.kind() == ProjectionKind::Perspective { depth } else { 1.0 }
    }
}

fn projection(dice: &mut Dice, size: Size) -> Projection {
    let (width, height) = (f64::from(size.width), f64::from(size.height));
    let (lens, any) = (dice.between(0.4, 1.5), dice.magnitude(0.1, 30.0));
    let focal = width.max(height) * dice.pick(&[lens, lens, 1.0, any]);
    match dice.below(3) {
        0 => Projection::Perspective { fov_y: 2.0 * libm::atan(0.5 * height / focal) },
        1 => Projection::Orthographic { height: 4.0 * height / focal },
        _ => {
            let spread = dice.pick(&[0.0, 0.1, 1.0]);
            let [cx, cy] = [width, height].map(|side| side * (0.5 + dice.between(-spread, spread)));
            let fx = focal * dice.pick(&[1.0, 1.0, 1.0, -1.0]);
            let fy = focal * dice.pick(&[1.0, 1.0, 0.8, -0.8]);
            Projection::Pinhole(Intrinsics { fx, fy, cx, cy, size })
        }
    }
}

pub(super) fn light(dice: &mut Dice) -> Light {
    let any = dice.vector();
    let direction = dice.pick(&[any, any, any, DVec3::Y, DVec3::NEG_Z]);
    dice.pick(&[Light::default(), Light::World(direction), Light::Camera(direction)])
}
