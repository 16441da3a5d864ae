//! Views for checks and benchmarks, and how they are rendered.

use std::f64::consts::TAU;

use trilane::glam::{DAffine3, DQuat, DVec3};
use trilane::{Buffers, Camera, Engine, Outputs, Projection, Renderer, Scene, Size, View};

use crate::Result;

/// A right-handed view with a vertical angle of 45 degrees.
pub fn look_at(eye: DVec3, target: DVec3, up: DVec3, near: f64, size: Size) -> Result<View> {
    let projection = Projection::Perspective { fov_y: 45f64.to_radians() };
    Ok(View::new(Camera::look_at_rh(eye, target, up, projection)?.with_near(near), size))
}

/// The shot whose frame at time 0 is this view. Its camera turns, so that a shutter sees a blur.
pub(crate) fn shot<'a>(
    scene: &'a Scene,
    view: &'a View,
) -> impl Fn(f64) -> Result<(&'a Scene, Camera)> {
    move |time| {
        let mut camera = view.camera;
        if time != 0.0 {
            camera.view = DAffine3::from_rotation_y(time) * camera.view;
        }
        Ok((scene, camera))
    }
}

/// The scalar reference of every step.
pub(crate) fn reference_renderer() -> Result<Renderer> {
    Ok(Renderer::with(Engine::Scalar, 1)?)
}

/// Draws a view on its film.
pub(crate) fn develop(
    renderer: &mut Renderer,
    scene: &Scene,
    view: &View,
    buffers: &mut Buffers,
) -> Result<()> {
    renderer.develop(&view.film, shot(scene, view), 0.0, buffers)
}

/// Every layer of a view, drawn over values that no frame has.
pub(crate) fn all_layers(renderer: &mut Renderer, scene: &Scene, view: &View) -> Result<Buffers> {
    let mut buffers = soiled_buffers(view.size, Outputs::ALL)?;
    develop(renderer, scene, view, &mut buffers)?;
    Ok(buffers)
}

/// Buffers full of values that no frame has, so that a pixel which is not written shows.
pub(crate) fn soiled_buffers(size: Size, outputs: Outputs) -> Result<Buffers> {
    let mut buffers = Buffers::new(size, outputs)?;
    outputs
        .layers()
        .for_each(|layer| buffers.target().remove(layer).unwrap_or_default().fill(0xfe));
    Ok(buffers)
}

/// Views from a circle around a scene and a little above it.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// How many, evenly spaced.
    pub count: usize,
    /// The size of each.
    pub size: Size,
    /// The circle's axis, a unit vector.
    pub up: DVec3,
    /// From the scene's centre, in diagonals of its box.
    pub distance: f64,
}

impl Orbit {
    /// Around the y axis, with the scene about as high as the picture.
    pub fn new(count: usize, size: Size) -> Self {
        Self { count, size, up: DVec3::Y, distance: 1.0 }
    }

    /// The views of `scene`. Their near planes are at a two-hundredth of its diagonal.
    pub fn around(self, scene: &Scene) -> Result<Vec<View>> {
        let (min, max) = scene.bounds().map_or((-DVec3::ONE, DVec3::ONE), |b| (b.min, b.max));
        let (centre, diagonal) = (min.midpoint(max), min.distance(max));
        let start = (self.up.any_orthonormal_vector() + 0.3 * self.up).normalize();
        let view = |index: usize| {
            // The odd fraction keeps every view off the axes, along which faces line up.
            let turn =
                DQuat::from_axis_angle(self.up, TAU * (index as f64 + 0.37) / self.count as f64);
            let eye = centre + turn * start * diagonal * self.distance;
            look_at(eye, centre, self.up, diagonal / 200.0, self.size)
        };
        (0..self.count).map(view).collect()
    }
}
