//! Cameras from the matrices of graphics APIs.

use glam::{DAffine3, DMat3, DMat4, DVec4};

use crate::error::require;
use crate::{Camera, Intrinsics, Projection, Result, Size, with_default_float_mode};

/// What a view-projection matrix takes the view to. A matrix alone does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipSpace {
    /// The z of the near plane and of the far plane, after the division by w.
    depths: [f64; 2],
    y_down: bool,
}

impl ClipSpace {
    /// z from -1 to 1, and y up.
    pub const OPENGL: Self = Self { depths: [-1.0, 1.0], y_down: false };
    /// z from 0 to 1, and y up. Metal and WebGPU have the same.
    pub const DIRECT3D: Self = Self { depths: [0.0, 1.0], y_down: false };
    /// z from 0 to 1, and y down.
    pub const VULKAN: Self = Self { depths: [0.0, 1.0], y_down: true };

    /// Each of those, with its name in lower case.
    pub const NAMED: [(&'static str, Self); 3] =
        [("opengl", Self::OPENGL), ("direct3d", Self::DIRECT3D), ("vulkan", Self::VULKAN)];

    /// The same with the near plane at the greatest z.
    #[must_use]
    pub const fn reversed_z(self) -> Self {
        Self { depths: [self.depths[1], self.depths[0]], ..self }
    }
}

const MATRIX: &str = "the view-projection matrix";

/// How far the entries of a matrix that was multiplied out in `f32` may be off, as a share.
const NOISE: f64 = 1e-6;

impl Camera {
    /// The camera that draws what a GPU draws with `matrix`, which takes column vectors from the
    /// world to clip space. Its picture fills a target of any size, as a viewport does.
    ///
    /// The matrix may be perspective or orthographic, of either hand, off-centre, and without a far
    /// plane. Depth is in the world's units, from the eye or, if orthographic, from the near plane.
    ///
    /// ```
    /// use trilane::glam::{DMat4, DVec4};
    /// use trilane::{Camera, occlusion::ClipSpace};
    ///
    /// // Reversed z with no far plane, looking along -z.
    /// let matrix = DMat4::from_cols(DVec4::X, DVec4::Y, DVec4::NEG_W, 0.25 * DVec4::Z);
    /// let camera = Camera::from_view_projection(matrix, ClipSpace::DIRECT3D.reversed_z())?;
    /// assert_eq!((camera.near, camera.far), (Some(0.25), None));
    /// # Ok::<(), trilane::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the matrix is not finite, flattens the view, has an oblique near plane, or orders depth
    /// the other way than `space` does.
    pub fn from_view_projection(matrix: DMat4, space: ClipSpace) -> Result<Self> {
        with_default_float_mode(|| {
            require(matrix.is_finite(), MATRIX, "finite")?;
            let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
            let rows = [x, if space.y_down { -y } else { y }, z];
            // An inverted matrix can have noise where an orthographic one has zeros.
            let is_orthographic = length(w) <= NOISE * NOISE * w.w.abs().min(length(x));
            let camera = if is_orthographic {
                orthographic(rows.map(|row| row / w.w), space.depths)
            } else {
                perspective(rows.map(|row| row / length(w)), w / length(w), space.depths)?
            };
            let is_pose =
                camera.view.is_finite() && camera.view.matrix3.determinant().abs() > NOISE;
            require(is_pose, MATRIX, "invertible").map(|()| camera)
        })
    }
}

/// `forward` gives depth, and each of the other rows is divided by it.
fn perspective([x, y, z]: [DVec4; 3], forward: DVec4, depths: [f64; 2]) -> Result<Camera> {
    // Each row is a multiple of depth, and a rest that is square to it.
    let [(cx, right), (cy, up), (at_infinity, rest)] = [x, y, z].map(|row| {
        let along = row.truncate().dot(forward.truncate());
        (along, row - along * forward)
    });
    let requirement = "one whose near plane is square to the view, with column vectors";
    require(length(rest) <= 100.0 * NOISE * at_infinity.abs().max(NOISE), MATRIX, requirement)?;

    // So z / w is `at_infinity + rest.w / depth`.
    let [near, far] = depths.map(|z| rest.w / (z - at_infinity));
    let has_far = far > 0.0 && (depths[1] - at_infinity).abs() > 0.25 * NOISE * at_infinity.abs();
    let is_ordered = near > 0.0 && rest.w * (depths[0] - depths[1]) > 0.0;
    require(is_ordered, MATRIX, "for the clip space that is named, with z reversed or not")?;

    let intrinsics = fill_target(length(right), length(up), cx, cy);
    let camera = Camera::new(pose([right, up, forward]), Projection::Pinhole(intrinsics));
    Ok(Camera { near: Some(near), far: has_far.then_some(far), ..camera })
}

fn orthographic([x, y, z]: [DVec4; 3], [near, far]: [f64; 2]) -> Camera {
    // 0 on the near plane, and 1 on the far one.
    let depth = (z - near * DVec4::W) / (far - near);
    let projection = Projection::Orthophoto(fill_target(length(x), length(y), 0.0, 0.0));
    Camera::new(pose([x, y, depth]), projection).with_near(0.0).with_far(1.0 / length(depth))
}

/// The intrinsics that spread x and y from -1 to 1 over a target, with y up.
fn fill_target(fx: f64, fy: f64, cx: f64, cy: f64) -> Intrinsics {
    Intrinsics { fx, fy, cx: 1.0 + cx, cy: 1.0 - cy, size: Size::new(2, 2) }
}

/// The view whose x, y and z are these rows, each scaled to the world's units.
fn pose(rows: [DVec4; 3]) -> DAffine3 {
    let [x, y, z] = rows.map(|row| row / length(row));
    let axes = DMat3::from_cols(x.truncate(), y.truncate(), z.truncate()).transpose();
    DAffine3::from_mat3_translation(axes, [x.w, y.w, z.w].into())
}

/// How fast a row grows with distance in the world.
fn length(row: DVec4) -> f64 {
    row.truncate().length()
}
