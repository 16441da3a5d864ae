//! The user's own moves, on top of whatever camera the scene has.

use std::f64::consts::FRAC_PI_2;

use trilane::glam::{DAffine3, DVec2, DVec3};
use trilane::{Camera, Projection};
use trilane_jobs::shots::about;

/// What one step of zoom multiplies the distance by.
const ZOOM_STEP: f64 = 0.87;

/// The moves are made in camera space, so they feel the same in a world of either handedness.
#[derive(Clone, Copy, Default)]
pub(super) struct Orbit {
    /// Radians to the right and down, as the near side of the scene moves.
    turn: DVec2,
    /// Right and down, as a share of the distance to the pivot.
    pan: DVec2,
    zoom_steps: f64,
}

impl Orbit {
    pub(super) fn turn(&mut self, by: DVec2) {
        self.turn += by;
        self.turn.y = self.turn.y.clamp(-1.3 * FRAC_PI_2, 1.3 * FRAC_PI_2);
    }

    pub(super) fn pan(&mut self, by: DVec2) {
        self.pan += by * self.zoom_factor();
    }

    pub(super) fn zoom(&mut self, steps: f64) {
        self.zoom_steps = (self.zoom_steps + steps).clamp(-40.0, 60.0);
    }

    fn zoom_factor(self) -> f64 {
        libm::pow(ZOOM_STEP, self.zoom_steps)
    }

    /// Moves `camera` around a `pivot` and an `up` axis that are given in the world.
    pub(super) fn apply(self, mut camera: Camera, pivot: DVec3, up: DVec3) -> Camera {
        let pivot = camera.view.transform_point3(pivot);
        let distance = pivot.length();
        // Inside a scene its centre may be anywhere, and a point straight ahead serves better.
        let pivot = if pivot.z > 0.95 * distance { pivot } else { DVec3::Z * distance };
        let up = camera.view.transform_vector3(up).normalize();
        let turn =
            DAffine3::from_rotation_x(-self.turn.y) * DAffine3::from_axis_angle(up, -self.turn.x);

        let mut shift = DVec3::new(self.pan.x, -self.pan.y, 0.0) * distance;
        match &mut camera.projection {
            Projection::Orthographic { height } => *height *= self.zoom_factor(),
            Projection::Orthophoto(grid) => {
                [grid.fx, grid.fy] = [grid.fx, grid.fy].map(|focal| focal / self.zoom_factor());
            }
            _ => shift += pivot * (self.zoom_factor() - 1.0),
        }
        camera.view = DAffine3::from_translation(shift) * about(pivot, turn) * camera.view;
        camera
    }
}
