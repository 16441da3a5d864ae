//! The planes that a lens's rays are taken to.

use glam::{DMat3, DVec2, DVec3};

use crate::lanes::{Floats, Lanes, Mask, each, three};
use crate::lens::CameraModel;
use crate::rule::{SUBPIXELS, Screen};
use crate::{Camera, Intrinsics, ProjectionKind, Result, Size};

/// The camera's own plane, and the six faces of a cube.
pub(crate) const MAX_PLANES: usize = 7;

/// The camera's own plane takes rays up to this slope along each axis, which is 72 degrees. Further
/// out, its blocks would be drawn into long streaks, around which boxes are loose.
const OWN_SLOPE: f32 = 3.0;

/// No sample's ray is this many times as long as its distance along its plane's axis.
pub(crate) const LONGEST_RAY: f32 = 8.0;

/// A cube's faces have four times the camera's focal length, so that snapping moves edges less,
/// but must stay within the guard band.
const LONGEST_CUBE_FOCAL: f64 = 8000.0;

/// Samples keep this many pixels away from the edge of the guard band.
const BAND_MARGIN: f32 = 4.0;

/// Adding and subtracting this rounds to a whole number.
const WHOLE: f32 = (3 << 22) as f32;

/// The most that rounding moves a sample, as a share of the numbers that it is made from.
const ROUNDING: f32 = 1.0 / (1 << 20) as f32;

/// A plane, and the rays that it takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frustum {
    /// From camera space to the plane's axes. Both have y up.
    pub axes: DMat3,
    /// Scales the plane's x and y to pixels, with y down.
    pub focal: DVec2,
    pub center: [f32; 2],
    /// The rows of `axes`, for rays that have y down.
    rows: [[f32; 3]; 3],
    slope: f32,
    /// The least and the greatest x and y of a sample.
    room: [[f32; 2]; 2],
}

/// From camera space to the axes of the camera's own plane.
pub(crate) fn skewed_axes(camera: &Camera) -> DMat3 {
    DMat3::from_cols(DVec3::X, DVec3::new(-camera.skew, 1.0, 0.0), DVec3::Z)
}

/// The planes, in the order in which they take rays.
pub(super) fn of(camera: &Camera, size: Size) -> Result<[Frustum; MAX_PLANES]> {
    let Screen { band_min, band_max, .. } = Screen::new(size, ProjectionKind::Perspective)?;
    let room = [band_min.map(|at| at + BAND_MARGIN), band_max.map(|at| at - BAND_MARGIN)];
    let frustum = |axes: DMat3, [fx, fy, cx, cy]: [f64; 4], slope| {
        let rows = (axes * DMat3::from_diagonal(DVec3::new(1.0, -1.0, 1.0))).transpose();
        let (focal, center) = (DVec2::new(fx, -fy), [cx as f32, cy as f32]);
        Frustum { axes, focal, center, rows: rows.as_mat3().to_cols_array_2d(), slope, room }
    };

    let Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(size);
    let own = fx.abs().max(fy.abs());
    let focal = (4.0 * own).min(LONGEST_CUBE_FOCAL);
    let middle = [size.width, size.height].map(|side| f64::from(side) / 2.0);
    let face = |forward: DVec3, up: DVec3| {
        let axes = DMat3::from_cols(up.cross(forward), up, forward).transpose();
        frustum(axes, [focal, focal, middle[0], middle[1]], 1.0)
    };
    let [x, y, z] = DVec3::AXES;
    // Snapping moves a pinhole's corners, but a lens's samples too. A finer plane makes up for that.
    let fineness = if is_like_pinhole(camera, size) { 1.0 } else { (focal / own).clamp(1.0, 2.0) };
    let own = frustum(skewed_axes(camera), [fx * fineness, fy * fineness, cx, cy], OWN_SLOPE);
    Ok([own, face(x, y), face(-x, y), face(y, z), face(-y, z), face(-z, y), face(z, y)])
}

/// Whether the lens moves no corner of the picture by as much as a step of snapping.
fn is_like_pinhole(camera: &Camera, size: Size) -> bool {
    let [lens, pinhole] =
        [*camera, camera.with_model(CameraModel::Pinhole)].map(|it| it.projector(size));
    [[0, 0], [size.width, 0], [0, size.height], [size.width, size.height]].into_iter().all(|at| {
        let corner = DVec2::from(at.map(f64::from));
        let bent = pinhole.ray(corner).and_then(|ray| lens.pixel(ray));
        bent.is_some_and(|bent| bent.distance(corner) * f64::from(SUBPIXELS) < 1.0)
    })
}

impl Frustum {
    /// Rays in the plane's axes, and which of them are within its slope. They come with y down.
    #[inline(always)]
    pub(super) fn turn<L: Lanes>(&self, [x, y, z]: [Floats<L>; 3]) -> ([Floats<L>; 3], Mask<L>) {
        let [across, up, forward] =
            three!(row => (x * self.rows[row][0] + y * self.rows[row][1]) + z * self.rows[row][2]);
        // A skew can shift `across` anywhere, so x itself is bounded too.
        let is_ahead = across.abs().max(up.abs()).max(x.abs()).le(forward * self.slope);
        ([across, up, forward], is_ahead)
    }

    /// Where rays in its axes meet the plane, and which of them do so within the guard band.
    #[inline(always)]
    pub(super) fn meet<L: Lanes>(&self, ray: [Floats<L>; 3]) -> ([Floats<L>; 2], Mask<L>) {
        let [across, up, forward] = ray;
        let at_x = across / forward * self.focal.x as f32 + self.center[0];
        let at_y = up / forward * self.focal.y as f32 + self.center[1];
        let [[left, top], [right, bottom]] = self.room;
        let has_room = (at_x.ge(left) & at_x.le(right)) & (at_y.ge(top) & at_y.le(bottom));
        ([at_x, at_y], has_room)
    }

    /// Puts on a pixel's centre each sample that only rounding has moved from it.
    #[inline(always)]
    pub(super) fn onto_close_centers<L: Lanes>(&self, at: [Floats<L>; 2]) -> [Floats<L>; 2] {
        let centers = each!(axis in [0, 1] => (((at[axis] - 0.5) + WHOLE) - WHOLE) + 0.5);
        let [across, down] = each!(axis in [0, 1] => {
            // A sample is made from rays up to 32 pixels away, and from the plane's centre.
            let scale = at[axis].abs() + (self.center[axis].abs() + 32.0);
            (at[axis] - centers[axis]).abs().le(scale * ROUNDING)
        });
        each!(axis in [0, 1] => centers[axis].when(across & down, at[axis]))
    }
}
