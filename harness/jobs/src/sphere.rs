//! Cameras all around a model, as training views need them.

use std::f64::consts::PI;
use std::mem;

use trilane::glam::{DQuat, DVec2, DVec3};
use trilane::{Projection, ProjectionKind, Scene, View, with_default_float_mode};

use crate::error::require;
use crate::message::option;
use crate::shots::{Shot, Subject, aspect_of, clear_slopes};
use crate::{LoadedScene, Result, ViewOptions, Viewpoint};

const MOST_VIEWS: usize = 1_000_000;

/// The share of the picture's narrower side that the ball around the model takes.
const FILL: f64 = 0.95;

/// A ball that holds a model, and the views from all around that see it whole.
///
/// ```
/// use trilane_jobs::trilane::*;
/// use trilane_jobs::{Sphere, Viewpoint};
///
/// let scene = Scene::new([Object::new(primitives::cube(1.0)?)]);
/// let mut viewpoint = Viewpoint::default();
/// viewpoint.size = Some(Size::new(512, 512));
/// assert_eq!(Sphere::around(&scene).views(150, &viewpoint)?.len(), 150);
/// # Ok::<(), trilane_jobs::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sphere {
    /// The ball's centre.
    pub center: DVec3,
    /// The ball's radius.
    pub radius: f64,
    /// How far the cameras are from their target. By default, just far enough to see the ball.
    pub distance: Option<f64>,
}

impl Default for Sphere {
    /// Around any model that is centred, with a longest side of 1.
    fn default() -> Self {
        Self { center: DVec3::ZERO, radius: 0.75_f64.sqrt(), distance: None }
    }
}

impl Sphere {
    /// Around the centre of a scene's box.
    pub fn around(scene: &Scene) -> Self {
        let Some(bounds) = scene.bounds() else { return Self::default() };
        with_default_float_mode(|| {
            // Either radius is enough. The box leaves out vertices that no triangle uses.
            let center = bounds.center();
            let squares = scene.vertices().map(|vertex| vertex.distance_squared(center));
            let radius = squares.fold(0.0, f64::max).sqrt().min(bounds.max.distance(center));
            Self { center, radius, distance: None }
        })
    }

    /// `count` views that are spread evenly, from the top to the bottom. They take all but their
    /// eyes from `viewpoint`, whose target is by default the centre.
    ///
    /// An orthographic projection of a given height keeps it, and so may not see all.
    ///
    /// # Errors
    ///
    /// If the count is past a million, the distance is not positive, the principal point is
    /// outside the picture, or as
    /// [`Viewpoint::view`].
    pub fn views(&self, count: usize, viewpoint: &Viewpoint) -> Result<Vec<View>> {
        require!(count <= MOST_VIEWS, format!("a sphere has at most {MOST_VIEWS} views"));
        with_default_float_mode(|| {
            let target = viewpoint.target.unwrap_or(self.center);
            let radius = self.radius + target.distance(self.center);
            let mut viewpoint = Viewpoint { extrinsics: None, side: None, ..viewpoint.clone() };
            if mem::take(&mut viewpoint.fits_orthographic) {
                let aspect = aspect_of(viewpoint.pixels());
                let height = 2.0 * radius / FILL / aspect.min(1.0);
                viewpoint.projection = Some(Projection::Orthographic { height });
            }
            let from = |offset: DVec3| {
                let (eye, target) = (Some(target + offset), Some(target));
                Viewpoint { eye, target, ..viewpoint.clone() }.view()
            };
            let least = || least_distance(radius, from(radius * DVec3::Z)?);
            let distance = self.distance.map_or_else(least, Ok)?;
            let is_sound = distance.is_finite() && distance > 0.0;
            require!(is_sound, option("distance"), " must be finite and positive");

            let up = viewpoint.up.map_or(DVec3::Y, DVec3::normalize);
            let upright = DQuat::from_rotation_arc(DVec3::Y, up);
            (0..count).map(|n| from(distance * (upright * fibonacci_point(n, count)))).collect()
        })
    }
}

impl Viewpoint {
    /// Its view when there is no model to frame, so that the target is by default the origin.
    ///
    /// # Errors
    ///
    /// If the eye is at the target, or the kernel refuses a setting.
    pub fn view(&self) -> Result<View> {
        let (size, nothing) = (self.pixels(), LoadedScene::new([]));
        let options = ViewOptions { viewpoint: self.clone(), ..ViewOptions::default() };
        let subject = Subject::of_models(nothing, &options);
        let (_, camera) = Shot::new(&subject, &options, aspect_of(size))?.at(None, 0.0)?;
        camera.check(size)?;
        Ok(View::new(camera, size))
    }
}

/// How far a camera such as this must be from the centre of a ball to see all of it.
fn least_distance(radius: f64, View { camera, size, .. }: View) -> Result<f64> {
    if camera.projection.kind() == ProjectionKind::Orthographic {
        return Ok(2.0 * radius);
    }
    // The cone of this slope touches the ball.
    let slope = FILL * clear_slopes(camera, size)?.min_element();
    Ok(radius * (1.0 + slope * slope).sqrt() / slope)
}

/// Equal steps in height cut a sphere into bands of equal area. Each has one point, which is turned
/// from the last by the golden angle so that no two line up. None is on a pole.
fn fibonacci_point(number: usize, count: usize) -> DVec3 {
    let height = 1.0 - (2 * number + 1) as f64 / count as f64;
    let turn = DVec2::from_angle(number as f64 * PI * (3.0 - 5_f64.sqrt()));
    let level = turn * (1.0 - height * height).sqrt();
    DVec3::new(level.y, height, level.x)
}
