//! Two transforms to go with glam's.
//!
//! An [`Object`](crate::Object) is placed by a [`DAffine3`]. In a product, the transform on the
//! right is applied first.
//!
//! ```
//! use std::f64::consts::FRAC_PI_2;
//! use trilane::glam::{DAffine3, DVec3, dvec3};
//! use trilane::transforms::{euler, shear};
//!
//! let pose = DAffine3::from_translation(dvec3(0.0, 0.0, 5.0))
//!     * DAffine3::from_axis_angle(DVec3::Y, FRAC_PI_2)
//!     * shear(DVec3::X, 0.5 * DVec3::Y)
//!     * euler(0.0, 0.0, FRAC_PI_2)
//!     * DAffine3::from_scale(DVec3::splat(2.0));
//!
//! // Doubled, turned upright, leant towards x, turned towards -z, and moved.
//! assert!(pose.transform_point3(DVec3::X).abs_diff_eq(dvec3(0.0, 2.0, 4.0), 1e-12));
//! ```

use glam::{DAffine3, DMat3, DVec3};

use crate::with_default_float_mode;

/// Turns by `x` radians about the x axis, then by `y` about y, then by `z` about z. The axes stay
/// fixed in the world.
pub fn euler(x: f64, y: f64, z: f64) -> DAffine3 {
    with_default_float_mode(|| {
        DAffine3::from_rotation_z(z) * DAffine3::from_rotation_y(y) * DAffine3::from_rotation_x(x)
    })
}

/// Slides each point `p` by `along * by.dot(p)`. Volumes are kept if the two are perpendicular.
pub fn shear(along: DVec3, by: DVec3) -> DAffine3 {
    let slide = || DMat3::from_cols(along * by.x, along * by.y, along * by.z);
    with_default_float_mode(|| DAffine3::from_mat3(DMat3::IDENTITY + slide()))
}
