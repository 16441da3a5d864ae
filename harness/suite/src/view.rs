//! Cameras with their sizes and films, and how they are rendered.

use std::f64::consts::TAU;

use trilane::film::{Darkroom, Film};
use trilane::glam::{DAffine3, DQuat, DVec3};
use trilane::{Buffers, Camera, Engine, Outputs, Projection, Renderer, Scene, Size};

use crate::Result;

/// A camera, and the size of its picture.
#[derive(Clone, Copy, Debug)]
pub struct View {
    /// Where from, and through which lens.
    pub camera: Camera,
    /// In pixels.
    pub size: Size,
    /// Supersampling, exposure and distortion.
    pub film: Film,
}

impl View {
    /// A view on plain film.
    pub fn new(camera: Camera, size: Size) -> Self {
        Self { camera, size, film: Film::default() }
    }

    /// Sets the film. While its shutter is open the camera turns, so that there is a blur.
    #[must_use]
    pub fn with_film(self, film: Film) -> Self {
        Self { film, ..self }
    }

    /// The shot whose frame at time 0 is this view of `scene`.
    pub(crate) fn shot<'a>(
        &'a self,
        scene: &'a Scene,
    ) -> impl Fn(f64) -> Result<(&'a Scene, Camera)> {
        move |time| {
            let mut camera = self.camera;
            if time != 0.0 {
                camera.view = DAffine3::from_rotation_y(time) * camera.view;
            }
            Ok((scene, camera))
        }
    }

    /// A right-handed view with a vertical angle of 45 degrees.
    pub fn look_at(eye: DVec3, target: DVec3, up: DVec3, near: f64, size: Size) -> Result<Self> {
        let projection = Projection::Perspective { fov_y: 45f64.to_radians() };
        Ok(Self::new(Camera::look_at_rh(eye, target, up, projection)?.with_near(near), size))
    }
}

/// A renderer with the darkroom that a view's film needs.
pub(crate) struct Studio {
    pub(crate) renderer: Renderer,
    darkroom: Darkroom,
}

impl Studio {
    pub(crate) fn new(engine: Engine, threads: usize) -> Result<Self> {
        Ok(Self { renderer: Renderer::with(engine, threads)?, darkroom: Darkroom::default() })
    }

    /// The scalar reference of every step.
    pub(crate) fn reference() -> Result<Self> {
        Self::new(Engine::Scalar, 1)
    }

    /// Every layer of a view, drawn over values that no frame has.
    pub(crate) fn all_layers(&mut self, scene: &Scene, view: &View) -> Result<Buffers> {
        let mut buffers = soiled_buffers(view.size, Outputs::ALL)?;
        self.render(scene, view, &mut buffers, None)?;
        Ok(buffers)
    }

    /// On plain film and without `coverage`, this is `Renderer::render`.
    pub(crate) fn render(
        &mut self,
        scene: &Scene,
        view: &View,
        buffers: &mut Buffers,
        coverage: Option<&mut [f32]>,
    ) -> Result<()> {
        self.darkroom.develop(
            &mut self.renderer,
            &view.film,
            view.shot(scene),
            0.0,
            buffers,
            coverage,
        )
    }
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
            View::look_at(eye, centre, self.up, diagonal / 200.0, self.size)
        };
        (0..self.count).map(view).collect()
    }
}
